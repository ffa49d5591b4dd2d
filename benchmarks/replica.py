"""One person's suggestions from memory, beside Redis and Cypher. It needs `redis-server`."""

import ast
import subprocess
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np
import redis
from database import someone
from measure import HERE, file_of, graph_of, heading, new_home, ratio, row

from graphfriends import FriendGraph, Suggestion

# The sides take turns, each with so many people at a time.
TURN = 100


@contextmanager
def in_redis(name):
    """Yield its `suggest`. A Unix socket and hiredis are its quickest client."""
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "socket")
        flags = ["--port", "0", "--unixsocket", socket, "--save", "", "--dir", folder]
        with subprocess.Popen(["redis-server", *flags], stdout=subprocess.DEVNULL) as server:
            try:
                while not socket.exists():
                    time.sleep(0.05)
                client, graph = redis.Redis(unix_socket_path=str(socket)), graph_of(name)
                names = graph.names.to_numpy()
                for first in range(0, len(names), 10_000):
                    pipeline = client.pipeline(transaction=False)
                    for person in range(first, min(first + 10_000, len(names))):
                        pipeline.sadd(names[person], *names[graph.friends.list_of(person)])
                    pipeline.execute()
                script = client.script_load((HERE / "peers" / "suggest.lua").read_text())
                yield partial(ask_redis, client, script)
            finally:
                server.terminate()


def ask_redis(client, script, person, exclude):
    words = iter(client.evalsha(script, 0, person, *exclude).decode().split())
    return [(name, count := int(next(words)), list(islice(words, count))) for name in words]


def medians(people, *sides, check=lambda asked, *answers: None):
    """Each call excludes two people of its own. The first half warms the servers up."""
    asked = [
        (person, [people[place - 1], people[place - 2]]) for place, person in enumerate(people)
    ]
    times = [[] for _ in sides]
    for first in range(0, len(asked), TURN):
        answers = [[] for _ in sides]
        for side, ask in enumerate(sides):
            for person, exclude in asked[first : first + TURN]:
                start = time.perf_counter()
                found = ask(person, exclude=exclude)
                times[side].append(time.perf_counter() - start)
                answers[side].append(repr(found))
        check(asked[first], *answers)
    return [median(some[len(some) // 2 :]) for some in times]


def are_the_same(asked, *answers):
    *ours, by_redis = answers
    rows = map(ast.literal_eval, by_redis)
    expected = [
        [Suggestion(n, m, tuple(sorted(via, key=int))) for n, m, via in some] for some in rows
    ]
    assert all(some == list(map(repr, expected)) for some in ours)


def is_as_in(graph, asked, learned, _):
    person, exclude = asked
    assert learned[0] == repr(graph.suggest(person, rank="learned", exclude=exclude))


def replica():
    heading("Work", "Time", "Beside", "Its time", "Ratio")
    for name in ("medium", "large"):
        people = someone(name, 4000)
        with new_home(), FriendGraph.open() as cypher, in_redis(name) as peer:
            cypher.load(file_of(name))
            files = FriendGraph.from_files(file_of(name))
            cypher.train()
            with FriendGraph.open(replica=True) as copy:
                sides = copy.suggest, files.suggest, cypher.suggest, peer
                *ours, in_cypher, by_redis = medians(people, *sides, check=are_the_same)
                for source, seconds in zip(("a replica", "files"), ours, strict=True):
                    row(
                        f"From {source}, {name}",
                        seconds,
                        "Redis",
                        by_redis,
                        ratio(by_redis / seconds, 10),
                    )
                    row("", "", "our Cypher", in_cypher, ratio(in_cypher / seconds, 30))
                sides = partial(copy.suggest, rank="learned"), cypher.suggest
                learned, in_cypher = medians(people[:1000], *sides, check=partial(is_as_in, cypher))
                row(
                    f"`learned` from a replica, {name}",
                    learned,
                    "`mutual` in Cypher",
                    in_cypher,
                    ratio(in_cypher / learned, 2),
                )
                assert copy.health().database_answers == 0
    beside_the_hub()


def beside_the_hub():
    whole, people = graph_of("hub"), someone("hub", 6000)
    friends = set(whole.friends_of(whole.names[int(np.diff(whole.friends.offsets).argmax())]))
    graph = FriendGraph.from_files(file_of("hub"))
    (near,) = medians([person for person in people if person in friends], graph.suggest)
    (far,) = medians([person for person in people if person not in friends], graph.suggest)
    row(
        "A friend of the hub",
        near,
        "an ordinary person",
        far,
        ratio(near / far, at_most=3) + " the time",
    )
