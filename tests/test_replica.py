"""A replica answers as its database would, and follows it."""

import asyncio
import gc
import logging
import os
import random
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import networkx as nx
import pytest
import reference
from helpers import (
    EXTENDED,
    FRIENDS,
    RANKS,
    as_rows,
    kill_server,
    random_model,
    random_pairs,
    wait_until,
)

from graphfriends import (
    AsyncFriendGraph,
    BadUsage,
    Conflict,
    DatabaseError,
    FriendGraph,
    UnknownPerson,
)
from graphfriends.engines.replica.follower import Follower
from graphfriends.store.following import Source

MAX_LAG = 0.3
SEED = int(os.environ.get("EXTENDED_SEED", 1))
BY_HAND = [
    "MATCH (a:Person {name: $a}), (b:Person {name: $b}) CREATE (a)-[:FRIEND]->(b)",
    "MATCH (:Person {name: $a})-[link]-() WITH link LIMIT 1 DELETE link",
    "MATCH (a:Person {name: $a}) SET a.friends_visible = false",
    "MATCH (a:Person {name: $a}) DETACH DELETE a",
]


def stored(cypher):
    """The reference's graph of what the database holds."""
    people = dict(cypher("MATCH (p:Person) RETURN p.name, p {.*, name: null}"))
    links = cypher("MATCH (a:Person)-[link]->(b:Person) RETURN type(link), a.name, b.name")
    pairs, *rest = (
        [(a, b) for type, a, b in links if type == wanted]
        for wanted in ("FRIEND", "BLOCKED", "REQUESTED", "DISMISSED")
    )
    expected = reference.graph_of(pairs, (), people, (), *rest[1:])
    expected.graph["blocked"] = set(rest[0])
    return expected


def edit_at_random(rng, graph, names):
    a, b = rng.sample(names, 2)
    with suppress(Conflict, UnknownPerson):
        rng.choice(
            [
                *[lambda: graph.add(a, b)] * 5,
                *[lambda: graph.remove(a, rng.choice([*graph.friends(a), b]))] * 3,
                lambda: graph.block(a, b, undo=rng.random() < 0.2),
                lambda: graph.request(a, b, undo=rng.random() < 0.2),
                lambda: graph.dismiss(a, b, undo=rng.random() < 0.2),
                lambda: graph.set_person(a, discoverable=rng.random() < 0.5),
                lambda: graph.set_person(a, friends_visible=rng.random() < 0.5),
                lambda: graph.set_person(a, city=rng.choice(["Oslo", "Lima", None])),
                lambda: graph.forget(a),
            ]
        )()


def some_question(rng, names):
    """Return how to ask a graph, and how to ask the reference."""
    a, b = rng.sample(names, 2)
    options = {
        "limit": rng.choice([1, 3, 10]),
        "rank": rng.choice(["mutual"] * 6 + RANKS),
        "fill": rng.choice([None] * 5 + ["popular"]),
        "only": rng.choice([[]] * 5 + [["city=Oslo"]]),
    }
    questions = [
        (
            lambda graph: as_rows(graph.suggest(a, **options)),
            lambda held: reference.suggest(held, a, **options) if a in held else None,
        ),
        (
            lambda graph: graph.common(a, b),
            lambda held: reference.common(held, a, b) if a in held and b in held else None,
        ),
        (
            lambda graph: graph.score(a, b)[0].relation,
            lambda held: reference.score(held, a, b)[2] if a in held else None,
        ),
    ]
    return rng.choices(questions, [8, 1, 1])[0]


def answer(ask, graph):
    with suppress(UnknownPerson):
        return ask(graph)


def seeded(graph, people, seed):
    shape = nx.powerlaw_cluster_graph(people, 3, 0.5, seed)
    graph.load(shape.edges, people=[{"id": 0, "city": "Oslo"}, {"id": 1, "city": "Lima"}])
    graph.add("anchor", "0")
    graph.set_person("anchor", city="Oslo")
    return [*map(str, range(people)), "Ann", "李雷", "a/b", "100000"]


def names_of(suggestions):
    return [one.name for one in suggestions]


def await_memory(replica):
    wait_until(lambda: replica.health().answers_from == "memory", 60)


@pytest.mark.parametrize("is_patched", [True, False])
def test_its_own_edits_show_at_once_and_need_no_reading(
    server, graph, cypher, monkeypatch, is_patched
):
    monkeypatch.setattr("graphfriends.engines.replica.follower.REST_AFTER_PATCH", 0)
    if not is_patched:  # so that it must know which of its answers still hold
        monkeypatch.setattr(Follower, "_catch_up", lambda self, edits: None)
    rng, names = random.Random(SEED), seeded(graph, 60 if is_patched else 300, SEED)
    with server.open(replica=True) as replica:
        asked = 0
        for _ in range((120 if is_patched else 40) if EXTENDED else 30):
            edit_at_random(rng, replica, names)
            held = stored(cypher)
            for ask, judge in (some_question(rng, names) for _ in range(10)):
                assert answer(ask, replica) == judge(held)
                asked += 1
        health = replica.health()
    assert health.whole_reads == 1
    assert 0 < health.database_answers < asked


def test_no_answer_is_older_than_the_lag(server, graph, cypher):
    rng, names = random.Random(SEED), seeded(graph, 30, SEED)
    with server.open(replica=True, max_lag=MAX_LAG) as replica:
        held, earlier = stored(cypher), []
        for _ in range(100 if EXTENDED else 25):
            writer = rng.choice([replica, graph, None])
            if writer:
                edit_at_random(rng, writer, names)
            else:
                cypher(rng.choice(BY_HAND), **dict(zip("ab", rng.sample(names, 2), strict=True)))
            earlier.append((time.monotonic(), held))
            held = stored(cypher)
            if writer is replica and not nx.utils.graphs_equal(held, earlier[-1][1]):
                earlier.clear()
            time.sleep(rng.choice([0, 0, 0, MAX_LAG, 2 * MAX_LAG]))
            for ask, judge in (some_question(rng, names) for _ in range(6)):
                oldest = time.monotonic() - MAX_LAG
                allowed = [held, *(state for ended, state in earlier if ended > oldest)]
                assert answer(ask, replica) in list(map(judge, allowed))
        await_memory(replica)
        assert replica.health().whole_reads > 1


def test_threads_that_edit_together_leave_it_exact(server, graph, cypher, tmp_path):
    names = seeded(graph, 60, SEED)
    model, inputs = tmp_path / "model.json", {"shortlist": 25, "vouchers": 25, "trust": 2}
    random_model(random.Random(SEED), model, **inputs, attributes=("city",))

    def work(seed):
        rng = random.Random(seed)
        for _ in range(15):
            edit_at_random(rng, replica, names)
            answer(some_question(rng, names)[0], replica)

    with server.open(replica=True) as replica:
        with ThreadPoolExecutor() as pool:
            list(pool.map(work, range(SEED, SEED + 4)))
        held = stored(cypher)
        for person in held:
            assert as_rows(replica.suggest(person)) == reference.suggest(held, person)
        for person in list(held)[:8]:
            learned = {"rank": "learned", "model": model}
            assert replica.suggest(person, **learned) == graph.suggest(person, **learned)


def test_a_load_through_it_shows_at_once(server, graph):
    with server.open(replica=True) as replica:
        replica.load(FRIENDS)
        assert names_of(replica.suggest("Lily")) == ["HanMeimei", "LiLei"]
        await_memory(replica)
        replica.clear()
        with pytest.raises(UnknownPerson):
            replica.suggest("Lily")


def test_a_database_that_never_rests_is_not_read_without_pause(server, graph, cypher):
    graph.load(random_pairs(3000, 20_000, seed=1))
    with server.open(replica=True, max_lag=MAX_LAG) as replica:
        began, turn = time.monotonic(), 0
        while time.monotonic() < began + 3:
            cypher("CREATE (:Noise)")
            turn += 1
        health = replica.health()
        assert (health.ready, health.answers_from) == (True, "database")
        assert health.whole_reads <= 5 < turn
        assert replica.suggest("7") == graph.suggest("7")
        await_memory(replica)


def test_one_spoiled_reading_is_soon_repeated(server, graph, monkeypatch):
    def disturbed(source):
        patch.undo()
        graph.block("Lily", "HanMeimei")
        return source.everything()

    graph.load(FRIENDS)
    monkeypatch.setattr("graphfriends.engines.replica.follower.REST_AFTER_READING", 10**6)
    with server.open(replica=True, max_lag=MAX_LAG) as replica, monkeypatch.context() as patch:
        patch.setattr(Source, "everything", disturbed)
        graph.add("Ann", "Bob")
        wait_until(lambda: replica.health().whole_reads == 3, 30)
        await_memory(replica)
        assert names_of(replica.suggest("Lily")) == ["LiLei"]


def test_a_refresh_that_fails_gives_no_old_answer(server, graph, monkeypatch, caplog):
    def fail(_):
        raise MemoryError("Lily")

    graph.load(FRIENDS)
    with server.open(replica=True, max_lag=MAX_LAG) as replica, monkeypatch.context() as patch:
        patch.setattr(Source, "everything", fail)
        graph.block("Lily", "HanMeimei")
        wait_until(lambda: "MemoryError" in caplog.text)
        time.sleep(MAX_LAG)
        assert names_of(replica.suggest("Lily")) == ["LiLei"]
        assert replica.health().answers_from == "database"
        assert "Lily" not in caplog.text
        patch.undo()
        await_memory(replica)
        assert names_of(replica.suggest("Lily")) == ["LiLei"]


def test_without_its_database_it_fails_and_then_recovers(server, graph, proxy):
    graph.load(FRIENDS)
    login = proxy.uri, ("neo4j", server.password)
    with FriendGraph.open(*login, replica=True, max_lag=MAX_LAG, timeout=1) as replica:
        proxy.is_down = True
        proxy.drop()
        graph.block("Lily", "HanMeimei")
        time.sleep(MAX_LAG)
        with pytest.raises(DatabaseError):
            replica.suggest("Lily")
        assert (replica.health().ready, replica.health().answers_from) == (False, "nowhere")
        proxy.is_down = False
        await_memory(replica)
        assert names_of(replica.suggest("Lily")) == ["LiLei"]


@pytest.mark.slow
def test_it_follows_a_crash_and_a_restore(home, tmp_path):
    with FriendGraph.open() as graph:
        graph.load(FRIENDS)
        graph.backup(tmp_path / "backup")
        with FriendGraph.open(replica=True, max_lag=MAX_LAG) as replica:
            replica.block("Lily", "HanMeimei")
            kill_server(home)
            time.sleep(MAX_LAG)
            assert names_of(replica.suggest("Lily")) == ["LiLei"]
            await_memory(replica)
            assert names_of(replica.suggest("Lily")) == ["LiLei"]
            graph.restore(tmp_path / "backup", confirm=True)
            assert names_of(replica.suggest("Lily")) == ["HanMeimei", "LiLei"]
            await_memory(replica)
            assert names_of(replica.suggest("Lily")) == ["HanMeimei", "LiLei"]


def test_an_old_copy_is_freed_without_the_collector(server, graph):
    graph.load(FRIENDS)
    gc.disable()
    try:
        with server.open(replica=True) as replica:
            replica.suggest("Lily", fill="popular")
            first = weakref.ref(replica._engine._follower.latest.index)
            replica.add("Lily", "LiLei")
            wait_until(lambda: first() is None, 20)
    finally:
        gc.enable()


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_after_a_fork_cypher_answers(server, graph, caplog):
    graph.load(FRIENDS)
    with server.open(replica=True) as replica, caplog.at_level(logging.WARNING):
        replica.suggest("Lily")
        graph.block("Lily", "HanMeimei")
        if not (child := os.fork()):
            try:
                os._exit(names_of(replica.suggest("Lily")) != ["LiLei"] or not caplog.text)
            finally:
                os._exit(2)
        assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("max_lag", [0, -1, float("inf"), float("nan"), "5"])
def test_the_lag_is_a_number_of_seconds(server, max_lag):
    with pytest.raises(BadUsage, match="max_lag"):
        server.open(replica=True, max_lag=max_lag)


def test_awaitable_calls_leave_the_loop_free(server, graph, proxy):
    async def use():
        opened = FriendGraph.open(proxy.uri, ("neo4j", server.password), replica=True)
        async with AsyncFriendGraph(opened) as friends:
            assert names_of(await friends.suggest("Lily")) == ["HanMeimei", "LiLei"]
            proxy.delay = 0.2
            blocking = asyncio.create_task(friends.block("Lily", "HanMeimei"))
            await asyncio.sleep(0.01)
            assert not blocking.done()
            assert await blocking
            proxy.delay = 0
            assert names_of(await friends.suggest("Lily")) == ["LiLei"]
            assert await friends.common("Lily", "LiLei") == ["Tim"]
            with pytest.raises(UnknownPerson):
                await friends.suggest("Nobody")

    graph.load(FRIENDS)
    asyncio.run(use())
