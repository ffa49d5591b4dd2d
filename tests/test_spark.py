"""Spark against the reference, and against one machine."""

import gzip
import os
import sys
from importlib.util import find_spec

import networkx as nx
import polars as pl
import pytest
import reference
from helpers import AWKWARD_NAMES, EXPECTED, FRIEND_LISTS, RANKS, require, run

require(find_spec("pyspark"), "the spark extra")
os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"  # a quick start

from pyspark.sql import SparkSession  # noqa: E402

from graphfriends import BadInput, FriendGraph, GraphFriendsError  # noqa: E402
from graphfriends import spark as jobs  # noqa: E402
from graphfriends.batch.spark import jobs as routing  # noqa: E402
from graphfriends.batch.spark import reading  # noqa: E402
from graphfriends.batch.spark.output import Folder  # noqa: E402
from graphfriends.batch.spark.plan import plan_blocks  # noqa: E402

SHAPE = nx.gnm_random_graph(len(AWKWARD_NAMES) - 3, 70, seed=1)
SHAPE.add_edges_from((0, n) for n in range(10, 40))
PAIRS = [(AWKWARD_NAMES[a], AWKWARD_NAMES[b]) for a, b in SHAPE.edges]
GRAPH = reference.graph_of(PAIRS, ["Alone"])
BLOCKED = [(AWKWARD_NAMES[n], AWKWARD_NAMES[(7 * n + 1) % 40]) for n in range(40)]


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
    monkeypatch.setattr(routing, "FIRST_POPULAR", 0)


def rows(frame):
    return sorted(map(tuple, frame.collect()))


@pytest.mark.parametrize(
    "wanted",
    [
        *({"rank": rank, "limit": limit} for rank, limit in zip(RANKS, (3, 0, 10, 4), strict=True)),
        {"limit": 4, "min_mutual": 2, "fill": "popular"},
    ],
)
def test_suggestions(spark, friendships, tiny_blocks, wanted):
    blocked = reference.graph_of(BLOCKED, GRAPH)
    found = jobs.suggest_all(
        friendships,
        via=True,
        exclude=["Lily", 7],
        exclude_pairs=spark.createDataFrame(BLOCKED),
        **wanted,
    )
    expected = reference.suggest_all(
        GRAPH, lambda person: {"Lily", "7", *blocked[person]}, **wanted
    )
    assert rows(found) == sorted(expected)


@pytest.mark.parametrize(("pairs", "min_mutual"), [("friends", 0), ("any", 2)])
def test_common_friends(friendships, tiny_blocks, pairs, min_mutual):
    assert max(routing.Blocks(friendships).hubs.values()) > 1
    found = jobs.common_all(friendships, pairs, min_mutual=min_mutual)
    assert rows(found) == sorted(reference.common_all(GRAPH, pairs, min_mutual))


def test_a_frame_of_your_own_is_cleaned(spark):
    frame = spark.createDataFrame(
        [(1, " 2 "), (2, "1"), (2, "3"), (3, "3"), (4, None)], "a long, b string"
    )
    assert rows(jobs.suggest_all(frame)) == [("1", 1, "3", 1), ("3", 1, "1", 1)]


def test_text_split_over_tasks_reads_as_on_one_machine(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "EVIDENCE_BYTES", 20_000)
    table = "".join(
        f"{n},Zoë{n % 97},Zoë{n % 101},{'accepted' if n % 3 else 'no'}\n" for n in range(3000)
    )
    (tmp_path / "a b.csv").write_bytes(f"Title\nid,user,friend,status\n{table}".encode("cp1252"))
    (tmp_path / "c.gz").write_bytes(gzip.compress(b"status;source;target\naccepted;x;y\n"))
    (tmp_path / "_SUCCESS").touch()
    spark.conf.set("spark.sql.files.maxPartitionBytes", 30_000)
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
    with pytest.raises(GraphFriendsError, match="holds the input"):
        Folder(spark, out, True, [out + "/part-0"])
    Folder(spark, out, True, []).write(spark.range(3), "parquet")
    assert len(pl.read_parquet(tmp_path / "out" / "*.parquet")) == 3
    assert [entry.name for entry in tmp_path.iterdir()] == ["out"]


def test_blocks_grow_in_number_and_not_in_size():
    small, large = (plan_blocks({20: people}, 2, 10**7) for people in (10**5, 10**8))
    assert small.blocks == 2
    assert 10**8 * 21 * 21 / large.blocks == pytest.approx(10**7, rel=0.15)


def test_the_command_on_separate_worker_processes(tmp_path):
    arguments = ("--from", FRIEND_LISTS, "--output", tmp_path / "out", "--format", "hadoop")
    done = run("common", "--all", *arguments, "--spark", "local-cluster[2,1,1024]")
    assert done.returncode == 0, done.stderr
    lines = [
        line for part in (tmp_path / "out").glob("part-*") for line in part.read_text().splitlines()
    ]
    assert sorted(lines) == (EXPECTED / "common-friends.expected").read_text().splitlines()
