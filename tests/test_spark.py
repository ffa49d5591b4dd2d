"""Spark against the reference, and against one machine."""

import gzip
import os
import random
import sys
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import cycle

import learned_reference
import networkx as nx
import polars as pl
import pytest
import reference
from helpers import (
    AWKWARD_NAMES,
    EXPECTED,
    EXTENDED,
    FRIEND_LISTS,
    RANKS,
    content,
    random_model,
    require,
    run,
    same,
    society,
    with_dates,
)
from test_reader_cases import CASES, READINGS, options_of, write_case

require(find_spec("pyspark"), "the spark extra")
os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"  # a quick start

from pyspark.sql import SparkSession  # noqa: E402

from graphfriends import BadInput, FriendGraph, GraphFriendsError  # noqa: E402
from graphfriends import spark as jobs  # noqa: E402
from graphfriends.engines.spark import (  # noqa: E402
    engine,
    evidence,
    routing,
)
from graphfriends.engines.spark.output import Folder  # noqa: E402
from graphfriends.engines.spark.people import Described  # noqa: E402
from graphfriends.engines.spark.plan import plan_blocks  # noqa: E402
from graphfriends.loader.reader.options import InputOptions  # noqa: E402
from graphfriends.model.requests import SuggestRequest  # noqa: E402

SHAPE = nx.gnm_random_graph(len(AWKWARD_NAMES) - 3, 70, seed=1)
SHAPE.add_edges_from((0, n) for n in range(10, 40))
PAIRS = [(AWKWARD_NAMES[a], AWKWARD_NAMES[b]) for a, b in SHAPE.edges]
GRAPH = reference.graph_of(PAIRS, ["Alone"])
BLOCKED = [(AWKWARD_NAMES[n], AWKWARD_NAMES[(7 * n + 1) % 40]) for n in range(40)]
BLOCKED = [pair for pair in BLOCKED if set(pair) <= set(GRAPH)] + [("7", "Someone who left")]


@pytest.fixture(scope="module")
def spark():
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", False)
    with builder.config("spark.sql.shuffle.partitions", 2).getOrCreate() as session:
        yield session


@pytest.fixture(scope="module")
def friendships(spark, tmp_path_factory):
    file = tmp_path_factory.mktemp("spark") / "graph.parquet"
    FriendGraph.from_files(PAIRS, [("Alone", None)]).export(file)
    return jobs.read_friendships(spark, file)


@pytest.fixture
def tiny_blocks(monkeypatch):
    """So small that the hub is sliced, and the popular people run out."""
    monkeypatch.setattr(routing, "BLOCK_ENTRIES", 55)
    monkeypatch.setattr(engine, "FIRST_POPULAR", 0)


def rows(frame):
    return sorted(map(tuple, frame.collect()))


@pytest.mark.parametrize(
    "wanted",
    [
        *({"rank": rank, "limit": limit} for rank, limit in zip(RANKS, cycle((3, 0, 10, 4)))),
        {"limit": 4, "min_mutual": 2, "fill": "popular"},
    ],
)
def test_suggestions(spark, friendships, tiny_blocks, wanted):
    blocked = reference.graph_of(BLOCKED, GRAPH)
    found = jobs.suggest_all(
        friendships,
        via=True,
        exclude=["lily", 7],
        exclude_pairs=spark.createDataFrame(BLOCKED),
        **wanted,
    )
    expected = reference.suggest_all(
        GRAPH, lambda person: {"lily", "7", *blocked[person]}, **wanted
    )
    assert rows(found) == sorted(expected)


@pytest.mark.parametrize(
    ("block_entries", "inputs", "wanted"),
    [
        (10**6, {"trust": 0}, {"limit": 0}),
        (130, {"trust": 4, "recent_hours": 99, "attributes": ("city",)}, {"only": ["age>=18"]}),
    ],
)
@pytest.mark.slow
def test_a_learned_ranking(spark, monkeypatch, tmp_path, block_entries, inputs, wanted):
    monkeypatch.setattr(routing, "BLOCK_ENTRIES", block_entries)
    monkeypatch.setattr(
        routing, "plan_blocks", lambda *given: replace(plan_blocks(*given), blocks=9)
    )
    rng, model = random.Random(4), tmp_path / "model.json"
    held = society(rng, sorted(GRAPH), PAIRS)._replace(blocks=[], requests=[], dismissals=[])
    dated = with_dates(rng, expected := held.expected())
    network = random_model(rng, model, shortlist=3, vouchers=2, longest_list=6, **inputs)
    wanted = {"rank": "learned", "limit": 3, **wanted}
    given = {"via": True, "model": model, "people": held.records(), **wanted}
    found = jobs.suggest_all(spark.createDataFrame(dated.to_arrow()), **given)
    ranked = partial(learned_reference.ranked, expected, network)
    assert rows(found) == sorted(reference.suggest_all(expected, ranked=ranked, **wanted))
    if network.inputs.recent_hours:
        with pytest.raises(BadInput, match="dates of friendships"):
            jobs.suggest_all(spark.createDataFrame(PAIRS), **given)


@pytest.mark.slow
def test_without_a_model_it_trains_as_one_machine_would(spark, monkeypatch, tmp_path):
    monkeypatch.setattr("graphfriends.ranking.learned.training.PEOPLE_WANTED", 1000)
    shape = nx.powerlaw_cluster_graph(600, 4, 0.4, seed=1)
    with_dates(random.Random(1), nx.relabel_nodes(shape, str)).write_csv(file := tmp_path / "f.csv")
    found = jobs.suggest_all(jobs.read_friendships(spark, file, since="since"), 2, rank="learned")
    on_one = FriendGraph.from_files(file, since="since").suggest_all(2, rank="learned")
    assert rows(found) == sorted(on_one.rows())


@pytest.mark.parametrize(("pairs", "min_mutual"), [("friends", 0), ("any", 2)])
def test_common_friends(friendships, tiny_blocks, pairs, min_mutual):
    assert (
        max(
            routing.Blocks(
                friendships, Described(friendships, InputOptions(), SuggestRequest())
            ).hubs.values()
        )
        > 1
    )
    found = jobs.common_all(friendships, pairs, min_mutual=min_mutual)
    assert rows(found) == sorted(reference.common_all(GRAPH, pairs, min_mutual))


def test_a_frame_of_your_own_is_cleaned(spark):
    frame = spark.createDataFrame(
        [(1, " 2 "), (2, "1"), (2, "3"), (3, "3"), (4, None)], "a long, b string"
    )
    assert rows(jobs.suggest_all(frame)) == [("1", 1, "3", 1), ("3", 1, "1", 1)]


@pytest.fixture
def small_splits(spark, monkeypatch):
    monkeypatch.setattr(evidence, "EVIDENCE_BYTES", 20_000)
    spark.conf.set("spark.sql.files.maxPartitionBytes", 30_000)
    yield
    spark.conf.unset("spark.sql.files.maxPartitionBytes")


def reads_as_one_machine(spark, *paths, **options):
    """Return whether Spark read it. It may refuse, but never give another graph."""
    try:
        found = rows(jobs.read_friendships(spark, *paths, **options).fillna(""))
    except GraphFriendsError:
        return False
    on_spark = same([row for row in found if row[1]], [row[0] for row in found])
    assert on_spark == content(FriendGraph.from_files(*paths, **options))
    return True


@pytest.mark.parametrize("case", CASES if EXTENDED else CASES[::6], ids=lambda case: case["name"])
def test_every_input_case(spark, tmp_path, case):
    file, options = write_case(case, tmp_path), options_of(case)
    is_plain = (
        case["file"].endswith((".csv", ".txt"))
        and "grid" not in case["file"]
        and case.get("encoding", "utf-8") == "utf-8"
    )
    assert reads_as_one_machine(spark, file, **options) or not (
        is_plain and "friendships" in case and "or_refused_with" not in case
    )


@pytest.mark.parametrize("text", [text for text, _ in READINGS[:: 1 if EXTENDED else 12]])
def test_every_dialect(spark, tmp_path, text):
    (tmp_path / "friends").write_bytes(text.encode())
    assert (
        reads_as_one_machine(spark, tmp_path) or "matrix" in FriendGraph.inspect(tmp_path).notes[0]
    )


def test_sides_are_compared_across_tasks(spark, tmp_path):
    for name, rows in (("a", "1,2\n2,3\n3,4\n"), ("b", "2,1\n3,2\n")):
        (tmp_path / name).write_text("user,friend\n" + rows)
    with pytest.raises(BadInput, match="1 pair listed by one side only, and 2 by both"):
        jobs.read_friendships(spark, tmp_path)
    assert reads_as_one_machine(spark, tmp_path, one_sided="drop")


def test_files_are_known_by_content_and_paths_taken_as_they_stand(spark, tmp_path):
    (tmp_path / "f[1].csv").write_text("a,b\n")
    (tmp_path / "f1.csv").write_text("c,d\n")
    assert rows(jobs.read_friendships(spark, tmp_path / "f[1].csv")) == [("a", "b")]
    assert rows(jobs.read_friendships(spark, tmp_path / "f?.csv")) == [("c", "d")]
    (tmp_path / "part-00000").write_text('{"user": 1, "friend": 2}\n{"user": 2, "friend": 3}\n')
    pl.DataFrame({"user": [5], "friend": [6]}).write_parquet(tmp_path / "000000_0")
    pl.DataFrame({"target": ["x"], "w": [1.5], "source": ["y"]}).write_parquet(
        tmp_path / "50% #é.parquet"
    )
    (tmp_path / "README.md").write_text("not, people\n")
    assert reads_as_one_machine(spark, tmp_path)

    (tmp_path / "_hidden.csv").write_text("e,f\n")
    (tmp_path / "packed").write_bytes(gzip.compress(b"g,h\n"))
    (tmp_path / "wide").write_bytes("i,j\nk,l".encode("utf-16"))
    (tmp_path / "broken").write_bytes(b'source,target\r\n"two\r\nlines",m\r\n')
    for name in ("_hidden.csv", "packed", "wide", "broken"):
        assert not reads_as_one_machine(spark, tmp_path / "f1.csv", tmp_path / name)


def test_a_status_in_one_part_or_in_a_folder(spark, tmp_path):
    for status, friend in (("accepted", 2), ("blocked", 3)):
        (tmp_path / f"status={status}").mkdir()
        part = pl.DataFrame({"user": [1], "friend": [friend]})
        part.write_parquet(tmp_path / f"status={status}" / "part-0.parquet")
        part.write_csv(tmp_path / f"status={status}" / "part-1", include_header=False)
    with pytest.raises(BadInput, match="--where status="):
        jobs.read_friendships(spark, tmp_path)
    assert reads_as_one_machine(spark, tmp_path, where="status!=blocked")

    folder = tmp_path / "status=accepted"
    rows = {"user": [1, 1], "friend": [4, 5], "state": ["accepted", "blocked"]}
    pl.DataFrame(rows).write_parquet(folder / "part-2.parquet")
    with pytest.raises(BadInput, match="--where state="):
        jobs.read_friendships(spark, folder)
    (tmp_path / "_delta_log").mkdir()
    for given in (tmp_path, folder):
        with pytest.raises(BadInput, match="Delta"):
            jobs.read_friendships(spark, given)


@pytest.mark.parametrize(
    ("line", "last", "is_read"),
    [
        ('{{"user": {0}, "friend": {1}}}', '{"friend": 1, "user": 0}', True),
        ('{{"user": {0}, "friends": "{1}"}}', '{"user": 0, "friends": "1;2"}', True),
        ('{{"user": {0}, "friend": {1}}}', '{"user": 0, "friend": 1, "status": "blocked"}', False),
        ("{0} {1}", "7 8 9 10", None),
        ("u{0},u{1}", "#u1,u2\nu3,#u1", True),
    ],
)
@pytest.mark.slow
def test_a_large_file_whose_last_line_differs(spark, tmp_path, small_splits, line, last, is_read):
    lines = [line.format(n, n * 7 % 8000) for n in range(8000)]
    (tmp_path / "part-0").write_text("\n".join([*lines, last]))
    assert is_read in (reads_as_one_machine(spark, tmp_path), None)


def test_exclusions_are_checked(spark, friendships, tmp_path):
    (tmp_path / "nobody.csv").write_text("300.0,301.0\n")
    (tmp_path / "unclear.csv").write_text("name,pet\nAnn,Bob\n")
    for options, words in (
        ({"exclude": "Mary Anne"}, "Did you mean Mary Ann"),
        ({"exclude": friendships}, "one column"),
        ({"exclude_pairs": tmp_path / "nobody.csv"}, "would exclude nobody"),
        ({"exclude_pairs": tmp_path / "unclear.csv"}, "person,friend"),
        ({"exclude_pairs": [("7", "9")]}, "DataFrame or paths"),
    ):
        with pytest.raises(GraphFriendsError, match=words):
            jobs.suggest_all(friendships, **options)


@pytest.mark.slow
def test_text_split_over_tasks_reads_as_on_one_machine(spark, tmp_path, small_splits):
    table = "".join(
        f"{n},Zoë{n % 97},Zoë{n % 101},{'accepted' if n % 3 else 'no'}\n" for n in range(3000)
    )
    (tmp_path / "a b.csv").write_bytes(f"Title\nid,user,friend,status\n{table}".encode("cp1252"))
    (tmp_path / "c.gz").write_bytes(gzip.compress(b"status;source;target\naccepted;x;y\n"))
    (tmp_path / "_SUCCESS").touch()
    options = {"where": {"status": "accepted"}, "encoding": "cp1252"}
    found = jobs.read_friendships(spark, tmp_path, **options)
    assert found.rdd.getNumPartitions() > 2
    assert set(rows(found.dropna())) == set(
        FriendGraph.from_files(tmp_path, **options).export().drop_nulls().rows()
    )
    with pytest.raises(BadInput, match="--where"):
        jobs.read_friendships(spark, tmp_path, encoding="cp1252")
    with pytest.raises(BadInput, match="--encoding"):
        jobs.read_friendships(spark, tmp_path)


def test_a_folder_is_not_overwritten_unasked(spark, tmp_path):
    out = str(tmp_path / "out")
    Folder(spark, out, False, []).write(spark.range(1), "parquet")
    with pytest.raises(GraphFriendsError, match="--overwrite"):
        Folder(spark, out, False, [])
    (tmp_path / "link").symlink_to(next(tmp_path.glob("out/part-*")))
    for given in (out + "/part-*", f"{tmp_path}/o?t", f"{tmp_path}/link", str(tmp_path)):
        with pytest.raises(GraphFriendsError, match="holds the input"):
            Folder(spark, out, True, [given])
    for given in (out, f"{out}/*"):
        with pytest.raises(GraphFriendsError, match="the next run"):
            Folder(spark, f"{out}/new", False, [given])
    for mine in (tmp_path, tmp_path / "link"):
        with pytest.raises(GraphFriendsError, match="other than a job's parts"):
            Folder(spark, str(mine), True, [])
    (tmp_path / "link").unlink()
    Folder(spark, out, True, []).write(spark.range(3), "parquet")
    assert len(pl.read_parquet(tmp_path / "out" / "*.parquet")) == 3
    assert [entry.name for entry in tmp_path.iterdir()] == ["out"]


def test_blocks_grow_in_number_and_not_in_size():
    small, large = (plan_blocks({20: people}, 2, 10**7) for people in (10**5, 10**8))
    assert small.blocks == 2
    assert 10**8 * 21 * 21 / large.blocks == pytest.approx(10**7, rel=0.15)


@pytest.mark.slow
def test_the_command_on_separate_worker_processes(tmp_path):
    arguments = ("--from", FRIEND_LISTS, "--output", tmp_path / "out", "--format", "hadoop")
    done = run("common", "--all", *arguments, "--spark", "local-cluster[2,1,1024]")
    assert done.returncode == 0, done.stderr
    lines = [
        line for part in (tmp_path / "out").glob("part-*") for line in part.read_text().splitlines()
    ]
    assert sorted(lines) == (EXPECTED / "common-friends.expected").read_text().splitlines()


HELD = society(random.Random(3), list(GRAPH), PAIRS)._replace(blocks=[], requests=[], dismissals=[])
HELD.people["Newcomer"] = {"city": "Oslo", "age": 18}


@pytest.mark.parametrize(
    "wanted",
    [
        {"limit": 3, "offset": 1, "only": ["age>=18"], "show": ["city", "age"]},
        {"limit": 4, "rank": "jaccard", "same": ["city"], "fill": "popular"},
    ],
)
def test_rules_and_filters(spark, friendships, tiny_blocks, wanted):
    people = spark.createDataFrame(pl.DataFrame(HELD.records()).to_arrow())
    found = jobs.suggest_all(friendships, via=True, people=people, **wanted)
    assert rows(found) == sorted(reference.suggest_all(HELD.expected(), **wanted))


def test_private_people_are_no_common_friends(spark, friendships, tiny_blocks, tmp_path):
    pl.DataFrame(HELD.records()).write_parquet(tmp_path / "people.parquet")
    found = jobs.common_all(friendships, "any", people=(tmp_path / "people.parquet").as_uri())
    assert rows(found) == sorted(reference.common_all(HELD.expected(), "any"))
    with pytest.raises(BadInput, match="nobody in the column id"):
        jobs.common_all(friendships, people=[{"id": "someone else", "friends_visible": False}])
    with pytest.raises(GraphFriendsError, match="people goes to the job"):
        jobs.read_friendships(spark, FRIEND_LISTS, people=tmp_path / "people.parquet")
    with pytest.raises(BadInput, match="Nobody has the attribute 'city'"):
        jobs.suggest_all(friendships, same="city")


@pytest.mark.parametrize("scheme", ["s3a", "unheard-of"])
def test_a_missing_connector_is_named(spark, scheme):
    with pytest.raises(BadInput, match=r"no connector.*hadoop-aws:\d"):
        jobs.read_friendships(spark, f"{scheme}://bucket.invalid/friends")
