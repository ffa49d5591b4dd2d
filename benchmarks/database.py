"""Loads and queries, beside the usual ways of doing them, on the same server settings."""

import os
import shutil
import sys
from contextlib import contextmanager
from functools import partial
from statistics import median

import numpy as np
import polars as pl
from measure import (
    HERE,
    WORK,
    command,
    file_of,
    graph_of,
    heading,
    new_home,
    process,
    ratio,
    row,
    timed,
)

from graphfriends import FriendGraph
from graphfriends.cypher.statements import statement
from graphfriends.server import java, private
from graphfriends.server.database import Database

MERGE = "MERGE (a:Person {name: row[0]}) MERGE (b:Person {name: row[1]}) MERGE (a)-[:FRIEND]-(b)"
TEXTBOOK = """
    MATCH (me:Person {name: $name})-[:FRIEND]-(f)-[:FRIEND]-(c)
    WHERE c <> me AND NOT (me)-[:FRIEND]-(c)
    RETURN c.name AS name, count(DISTINCT f) AS mutual, collect(DISTINCT f.name) AS via
    ORDER BY mutual DESC, toInteger(name) LIMIT 10"""
# pandas and pyarrow are hidden, as in a default install; the driver would import them.
BARE_SCRIPT = """
import sys
sys.modules.update(pandas=None, pyarrow=None)
import neo4j
auth = "neo4j", open(sys.argv[2]).read().strip()
with neo4j.GraphDatabase.driver(sys.argv[1], auth=auth) as driver:
    driver.execute_query("RETURN 1")"""


def rows_of(name):
    return pl.read_csv(file_of(name), separator="\t", has_header=False, infer_schema=False)


@contextmanager
def running_server():
    with new_home() as home:
        database = Database(home=home)
        database.run(statement("write/constrain_names"))
        yield database
        database.close()


def check(database, name):
    held = database.read(statement("scan/overview"))[0]
    assert (held["people"], held["friendships"]) == (len(graph_of(name).names), len(graph_of(name)))


def merge_by_unwind(database, name):
    for rows in rows_of(name).iter_slices(10_000):
        database.run("UNWIND $rows AS row " + MERGE, rows=rows.rows())
    check(database, name)


def merge_by_load_csv(database, name):
    shutil.copy(file_of(name), database.home.neo4j / "import" / "pairs.tsv")
    source = "LOAD CSV FROM 'file:///pairs.tsv' AS row FIELDTERMINATOR '\\t'"
    database.run(f"{source} CALL (row) {{ {MERGE} }} IN TRANSACTIONS OF 10000 ROWS")
    check(database, name)


def merged(name, *ways):
    """Return the faster way's first load and reload, each way on a new server that has started."""
    results = []
    for way in ways:
        with running_server() as database:
            first = timed(partial(way, database, name))[0]
            results.append(
                (first, timed(partial(way, database, name))[0] if name == "medium" else 0)
            )
    return tuple(map(min, zip(*results, strict=True)))


def first_load(name):
    with new_home() as home:
        seconds = command("load", file_of(name)).seconds
        check(Database(home=home), name)
    return seconds


def by_importer(name):
    with new_home() as home:
        with home.locked():
            private.ensure_password(home)
        graph_of(name).names.to_frame("name:ID").write_csv(home.neo4j / "people.csv")
        pairs = rows_of(name)
        pairs.columns = [":START_ID", ":END_ID"]
        pairs.write_csv(home.neo4j / "pairs.csv")
        files = [
            "--nodes=Person=people.csv",
            "--relationships=FRIEND=pairs.csv",
            "--id-type=string",
        ]
        database = Database(home=home)

        def load():
            java.run_admin(
                home.neo4j, ["database", "import", "full", "neo4j", *files], short_lived=False
            )
            database.run(statement("write/constrain_names"))

        seconds = timed(load)[0]
        check(database, name)
    return seconds


def compare(work, ours, peer, theirs, target):
    row(work, ours, peer, theirs, ratio(theirs / ours, target))


def loads():
    heading("Work", "graphfriends", "Peer", "Its time", "Ratio")
    merging, merging_again = merged("medium", merge_by_load_csv, merge_by_unwind)
    compare("First load, medium", first_load("medium"), "batched MERGE", merging, 4)
    os.environ["GRAPHFRIENDS_JAVA_OPTIONS"] = "-Xshare:off"
    compare("The same, with no class archive yet", first_load("medium"), "the same", merging, 4)
    del os.environ["GRAPHFRIENDS_JAVA_OPTIONS"]
    compare("First load, large", first_load("large"), "importer", by_importer("large"), 1.5)
    for name, theirs in (("hub", merged("hub", merge_by_load_csv)[0]), ("medium", merging)):
        with running_server() as database:
            database.run("CREATE (:Note)")  # so the importer is not used
            compare(
                f"Over Bolt, {name}",
                command("load", file_of(name)).seconds,
                "batched MERGE",
                theirs,
                2.5,
            )
            check(database, name)
            if name == "hub":
                continue
            rows, changed = rows_of(name), WORK / "changed.txt"
            share = len(rows) // 200
            new = rows[:share].with_columns(pl.last().reverse())
            pl.concat([rows[share:], new]).write_csv(changed, separator="\t", include_header=False)
            for work, arguments in (
                ("Reload", [file_of(name)]),
                ("Replace, 1% changed", ["--replace", changed]),
            ):
                compare(
                    f"{work}, medium",
                    command("load", *arguments).seconds,
                    "MERGE again",
                    merging_again,
                    8,
                )


def large_merge():
    """Apart from the rest, because the peer takes ten minutes."""
    heading("Work", "graphfriends", "Peer", "Its time", "Ratio")
    compare(
        "First load, large",
        first_load("large"),
        "batched MERGE",
        merged("large", merge_by_load_csv)[0],
        20,
    )


def compare_suggestions(work, graph, database, names, target):
    """The first half warms both up. They take turns to go first, which finds a cold cache."""
    times = [], [], []
    for turn, name in enumerate(names):
        asks = (
            partial(graph.suggest, name),
            partial(database.read, TEXTBOOK, name=name),
            partial(database.read, "RETURN $name", name=name),
        )
        found = {side: timed(asks[side]) for side in (turn % 2, 1 - turn % 2, 2)}
        ours = [(one.name, one.mutual, set(one.via)) for one in found[0][1]]
        assert ours == [(other, mutual, set(via)) for other, mutual, via in found[1][1]]
        for side in found:
            times[side].append(found[side][0])
    ours, theirs, idle = (median(side[len(names) // 2 :]) for side in times)
    compare(work, ours, "textbook Cypher", theirs, target)
    if "ordinary" in work:
        row("the same round trip, with no work", idle, "the same", theirs, ratio(theirs / idle))


def someone(name, count):
    return graph_of(name).names.sample(count, seed=1).to_list()


def queries():
    heading("Work", "graphfriends", "Peer", "Its time", "Ratio")
    with new_home() as home, FriendGraph.open() as graph:
        graph.load(file_of("hub"))
        database = Database(home=home)
        pairs = graph_of("hub")
        hub = pairs.names[int(np.bincount(np.concatenate([pairs.low, pairs.high])).argmax())]
        friends = graph.friends(hub)
        ordinary = sorted(set(someone("hub", 6000)) - {hub, *friends})
        compare_suggestions("suggest, ordinary, hub graph", graph, database, ordinary, 2.5)
        compare_suggestions("suggest, the hub's friends", graph, database, friends[::250], 5)
        compare_suggestions("suggest, the hub", graph, database, [hub] * 8, 2.5)
        others = ordinary[:1000]
        for _ in range(2):
            plain, *with_hub = (
                median(timed(partial(graph.common, *pair))[0] for pair in zip(*people, strict=True))
                for people in (
                    (others, others[::-1]),
                    ([hub] * 1000, others),
                    (others, [hub] * 1000),
                )
            )
        row(
            "common with the hub",
            max(with_hub),
            "two ordinary people",
            plain,
            ratio(max(with_hub) / plain, at_most=2) + " the time",
        )

        graph.load(HERE.parent / "examples" / "friends.txt")
        login = (private.running(home).uri, home.neo4j / "password")
        ours = command("suggest", "Lily", repeats=10).seconds
        bare = process(sys.executable, "-c", BARE_SCRIPT, *login, repeats=10).seconds
        row(
            "`suggest Lily`, piped",
            ours,
            "bare script",
            bare,
            ratio(ours / bare, at_most=1.5) + " the time",
        )

    with new_home() as home, FriendGraph.open() as graph:
        graph.load(file_of("large"))
        compare_suggestions(
            "suggest, ordinary, large", graph, Database(home=home), someone("large", 3000), 2.5
        )
        stored, direct = (
            command(
                "suggest", "--all", *source, "--output", WORK / f"{len(source)}.tsv", repeats=2
            ).seconds
            for source in ([], ["--from", file_of("large")])
        )
        assert (WORK / "0.tsv").read_bytes() == (WORK / "2.tsv").read_bytes()
        row(
            "`suggest --all`, large",
            stored,
            "from the file",
            direct,
            ratio(stored / direct, at_most=2) + " the time",
        )
        for count in range(2):
            (WORK / "ten.txt").write_text("".join(f"{n}\tnew{count}\n" for n in range(10)))
            row(
                f"Ten rows into large, load {count + 1}",
                command("load", WORK / "ten.txt").seconds,
                "",
                "",
                "",
            )
        row("Replace, large", command("load", "--replace", file_of("large")).seconds, "", "", "")
        row("Clear, large", command("clear", "--yes").seconds, "", "", "")
        assert graph.stats().people == 0
