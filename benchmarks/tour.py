"""Every command, method and route, on a tiny graph and on two others, one ten times the other."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from statistics import median

import numpy as np
import polars as pl
from measure import HERE, WORK, as_lists, command, generated, heading, new_home, row, shown, timed

from graphfriends import AsyncFriendGraph, FriendGraph, UnknownPerson
from graphfriends.service.routes import ROUTES
from service import served

SUGGESTING = [
    {"rank": "adamic-adar"},
    {"rank": "jaccard"},
    {"only": "age>=30", "same": "city", "show": "age", "offset": 1},
    {"fill": "popular", "min_mutual": 99},
    {"fill": "similar", "min_mutual": 99},
]


def unknown(graph, name):
    with suppress(UnknownPerson):
        graph.suggest(name)


def side_files(file):
    """Return a table of people, and some pairs."""
    names, rng = FriendGraph.from_files(file).people()["person"], np.random.default_rng(1)
    cities, ages = rng.integers([[50], [80]], size=(2, len(names)))
    table = pl.DataFrame({"id": names, "city": "town " + pl.Series(cities).cast(str), "age": ages})
    table.write_csv(people := WORK / "people.csv")
    count = len(names) // 8
    pl.DataFrame({"person": names[:count], "other": names[-count:]}).write_csv(
        pairs := WORK / "pairs.csv"
    )
    return people, pairs


def steps(graph, file, person, other):
    """Yield each title, its command's words, and its method. Either may be missing."""
    people, pairs = side_files(file)

    def step(title, method, *arguments, words=(), **options):
        named = [*title.partition(",")[0].split(), *words, *arguments]
        return title, named, partial(method, *arguments, **options)

    def saving(title, method, name, *arguments):
        output = WORK / name
        return step(title, method, *arguments, words=["--output", output], output=output)

    yield step("load", graph.load, file)
    yield step("load --replace", graph.load, file, replace=True)
    yield step("load --dry-run", FriendGraph.inspect, file)
    yield step("load --people", graph.load, words=[people], people=people)
    yield step("load --as=dismissals", graph.load, pairs, kind="dismissals")
    yield step("suggest", graph.suggest, person)
    for options in SUGGESTING:
        flags = (f"--{name.replace('_', '-')}={value}" for name, value in options.items())
        yield step(f"suggest {' '.join(flags)}", graph.suggest, person, **options)
    yield step("suggest --exclude-pairs", graph.suggest, person, words=[pairs], exclude_pairs=pairs)
    yield "suggest --from", ["suggest", "--from", file, person], None
    yield "an unknown person", None, partial(unknown, graph, person + "x")
    yield step("common", graph.common, person, other)
    yield step("friends", graph.friends, person)
    yield step("score", graph.score, person, other)
    yield step("score --pairs-from", graph.score_pairs, pairs)
    yield step("path", graph.path, person, other)
    yield step("people --sort=friends", graph.people, sort="friends")
    yield saving("draw, a person", graph.draw, "picture.html", person)
    yield saving("draw, two people", graph.draw, "picture.html", person, other)
    yield saving("draw, everyone", graph.draw, "picture.html")
    yield step("suggest --all", graph.suggest_all)
    yield step("common --all", graph.common_all)
    yield step("export", graph.export)
    yield saving("people, .xlsx", graph.people, "people.xlsx")
    yield saving("export, .graphml", graph.export, "graph.graphml")
    yield "to_networkx", None, graph.to_networkx
    yield step("stats", graph.stats)
    if graph.stats().friendships > 1000:
        yield "evaluate", ["evaluate"], None
        yield "train", ["train"], None
        yield step("suggest --rank=learned", graph.suggest, person, rank="learned")
    yield "set", ["set", person, "age=1"], partial(graph.set_person, person, age=2)
    for edit in ("add", "remove", "request", "dismiss", "block"):
        yield step(edit, getattr(graph, edit), person, other)
    yield step("browser", graph.browser_url, person)
    yield step("accept", graph.accept)
    yield step("backup", graph.backup, WORK / "backup")
    yield "restore", ["restore", "--yes", WORK / "backup"], None
    for leaver in ("leaver", "another"):
        graph.add(person, leaver)
    yield "forget", ["forget", "--yes", "leaver"], partial(graph.forget, "another")


def routes(person, other):
    began = time.perf_counter()
    with served(None) as service:
        yield "serve, until it listens", time.perf_counter() - began
        for route in ROUTES:
            names = {"person": other if route.path == "/people" else person, "other": other}
            query = [f"{key}={names[key]}" for key in names if key in route.takes.__struct_fields__]
            query += [f"person={other}"] * (route.path == "/common")
            call = partial(service.call, route.method, f"{route.path}?{'&'.join(query)}")
            yield f"{route.method} {route.path}", median(timed(call)[0] for _ in range(9))
        for path in ("/health", "/metrics", "/openapi.json"):
            yield (
                f"GET {path}",
                median(timed(partial(service.call, "GET", path))[0] for _ in range(9)),
            )


async def awaited(person):
    async with AsyncFriendGraph(FriendGraph.open(replica=True)) as graph:
        began = time.perf_counter()
        for _ in range(1000):
            await graph.suggest(person)
        return (time.perf_counter() - began) / 1000


def visit(file, person, other):
    with new_home(), FriendGraph.open() as graph:
        times = {"load, new home": shown(command("load", file).seconds)}
        for title, words, method in steps(graph, file, person, other):
            # The command goes first, so that the server has planned the method's statements.
            both = [words and command(*words).seconds, method and timed(method)[0]]
            if method and both[1] < 0.5:  # it may have imported something
                both = [words and command(*words).seconds, timed(method)[0]]
            times[title] = " / ".join(shown(seconds or "-") for seconds in both)
        graph.block(person, other, undo=True)
        times["AsyncFriendGraph.suggest, replica"] = f"- / {shown(asyncio.run(awaited(person)))}"
        times |= {title: shown(seconds) for title, seconds in routes(person, other)}
        times["clear"] = shown(command("clear", "--yes").seconds)
        for action in ("status --check", "logs", "password", "token", "stop", "start"):
            times[f"server {action}"] = shown(command("server", *action.split()).seconds)
    return times


def after_growing(file):
    """For ten seconds the server keeps the plans that it made while the graph was tiny."""
    with new_home(), FriendGraph.open() as graph:
        graph.load(HERE.parent / "examples" / "friends.txt")
        graph.stats()
        graph.load(file)
        return shown(timed(graph.stats)[0])


def tour():
    sizes = ("20000 150000 --hub 6000 --seed 11", "200000 1500000 --hub 60000 --seed 12")
    columns = [visit(HERE.parent / "examples" / "friends.txt", "Lily", "LiLei")]
    columns += [visit(as_lists(generated(size + " --names")), "user17", "user18") for size in sizes]
    heading("Command / method", "8 people", "20,000 people", "200,000 people")
    for title in columns[-1]:
        row(f"`{title}`", *(column.get(title, "") for column in columns))
    growing = after_growing(generated("40000 100000 --seed 13"))
    print(f"\nstats, just after growing from 8 people to 40,000: {growing}")
