"""What only the whole-graph jobs have to get right."""

import threading
import tracemalloc
from dataclasses import replace

import networkx as nx
import numpy as np
import polars as pl
import pytest
import reference
from helpers import EXPECTED, FRIEND_LISTS, FRIENDS, RANKS, as_rows, random_pairs, run

from graphfriends import BadInput, BadUsage, FriendGraph, Suggestion
from graphfriends.engines.memory import MemoryEngine
from graphfriends.graph.attribute import Attribute
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.read import read
from graphfriends.model.requests import SuggestRequest
from graphfriends.ranking import fused
from graphfriends.ranking.evaluate import measure
from graphfriends.ranking.splits import Split, choose_hidden


def test_the_original_common_friends_job():
    done = run("common", "--all", "--from", FRIEND_LISTS, "--format", "hadoop")
    assert done.stdout == (EXPECTED / "common-friends.expected").read_text()


def test_the_original_second_degree_job():
    rows = run("suggest", "--all", "--from", FRIENDS, "--format", "hadoop").stdout.splitlines()
    assert len(rows) == 28
    assert set((EXPECTED / "second-degree.published-part").read_text().splitlines()) < set(rows)


def test_the_published_common_friends_of_any_pair(public):
    published = []
    for line in (public / "two-files.any-pairs").read_text().split():
        pair, shared = (part.strip("([])").split(",") for part in line.split("],["))
        published.append((*pair, len(shared), sorted(shared)))
    assert FriendGraph.from_files(public / "two-files").common_all("any").rows() == published


def test_counts_past_65535():
    crowd = np.arange(2, 70_002)
    pairs = pl.DataFrame({"person": np.repeat([0, 1], len(crowd)), "friend": np.tile(crowd, 2)})
    graph = FriendGraph.from_files(pairs)
    (top,) = graph.suggest(0)
    assert (top.name, top.mutual, len(top.via)) == ("1", 70_000, 70_000)
    assert graph.suggest(0, rank="resource-allocation")[0].score == 35_000
    both = FriendGraph.from_files(pairs, [(0, 1)]).common_all(min_mutual=2)
    assert both.select("mutual", pl.col("common").list.len()).rows() == [(70_000, 70_000)]


def test_jaccard_scores_that_only_rounding_ties():
    # 1/40,000 and 1/40,001 are far enough apart to differ, but 1/40,001 and 1/40,002 are not.
    crowd = [("me", f"f{n}") for n in range(40_000)]
    pairs = [*crowd, ("f0", "z"), ("z", "z1"), ("f0", "a"), ("a", "a1"), ("a", "a2")]
    expected = reference.suggest(reference.graph_of(pairs), "me", 1, rank="jaccard")
    assert expected[0][0] == "a"
    assert as_rows(FriendGraph.from_files(pairs).suggest("me", 1, rank="jaccard")) == expected


@pytest.mark.parametrize("rank", RANKS)
def test_counters_are_reused_safely_over_many_people(rank):
    shape = nx.relabel_nodes(nx.powerlaw_cluster_graph(9000, 8, 0.3, seed=2), str)
    graph = FriendGraph.from_files(shape)
    hub = max(shape, key=shape.degree)
    expected = reference.suggest(shape, hub, rank=rank)
    for _ in range(2**16 // shape.degree[hub] + 2):  # until they are cleared
        assert as_rows(graph.suggest(hub, rank=rank)) == expected
    found = graph.suggest_all(rank=rank, via=True)
    for person in list(shape)[100::300]:
        rows = found.filter(pl.col("person") == person).select("suggestion", "mutual").rows()
        assert rows == [row[:2] for row in reference.suggest(shape, person, rank=rank)]


def test_any_number_of_threads_gives_the_same_bytes(tmp_path, monkeypatch):
    graph = FriendGraph.from_files(nx.powerlaw_cluster_graph(3000, 5, 0.3, seed=3))
    outputs = set()
    for threads in ("1", "2", "7"):
        monkeypatch.setenv("GRAPHFRIENDS_THREADS", threads)
        graph.suggest_all(0, rank="adamic-adar", via=True, output=tmp_path / "a.tsv")
        graph.common_all("any", output=tmp_path / "b.json")
        outputs.add(((tmp_path / "a.tsv").read_bytes(), (tmp_path / "b.json").read_bytes()))
    assert len(outputs) == 1


def test_stats_bound_every_job():
    graph = FriendGraph.from_files(FRIENDS, [("Solo", None)])
    stats = graph.stats()
    assert (stats.people, stats.friendships, stats.people_alone, stats.max_friends) == (9, 12, 1, 5)
    assert (stats.mean_friends, stats.median_friends) == (2.667, 2)
    assert stats.suggest_all_rows >= len(graph.suggest_all())
    assert stats.suggest_all_unlimited_rows >= len(graph.suggest_all(0)) == 28
    assert stats.common_friends_rows == len(graph.common_all())
    assert stats.common_any_rows >= len(graph.common_all("any"))


def measured(pairs, hidden_pairs, limit):
    graph = read([pairs + hidden_pairs], InputOptions()).snapshot
    names = zip(graph.names.gather(graph.low), graph.names.gather(graph.high), strict=True)
    hidden = np.array([pair in hidden_pairs for pair in names])
    split = Split(graph, hidden)
    results = measure(split, split.people, limit, None)
    return {e.rank: (e.precision, e.recall, e.hit_rate, e.people, e.recall_error) for e in results}


def test_evaluation_of_a_case_worked_on_paper():
    # Kept: the square a-b-c-d, and the tail d-e-f. Hidden: a-c and a-f.
    # By mutual friends a gets c, e (1 of 2 found); c gets a, e (1 of 1); f gets d (0 of 1).
    # By popularity (d, a, b, c, e, f) a gets c, e; c gets a, e; f gets d, a (1 of 1).
    kept = [tuple(pair) for pair in ("ab", "bc", "cd", "ad", "de", "ef")]
    found = measured(kept, [("a", "c"), ("a", "f")], limit=2)
    assert found["mutual"] == pytest.approx((1 / 3, 1 / 2, 2 / 3, 3, 0.5 / 3**0.5))
    assert found["popular"] == pytest.approx((1 / 2, 5 / 6, 1, 3, 1 / 6))


def test_hidden_friendships_leak_into_no_degree():
    shape = nx.relabel_nodes(nx.powerlaw_cluster_graph(120, 4, 0.5, seed=4), "{:03}".format)
    pairs = [tuple(sorted(pair)) for pair in shape.edges]
    kept, hidden = pairs[::2], pairs[1::2]
    rest, lost = reference.graph_of(kept, shape), nx.Graph(hidden)
    found = measured(kept, hidden, limit=3)
    popular = sorted(rest, key=lambda person: (-rest.degree[person], person))
    tops = {
        r: {p: [s[0] for s in reference.suggest(rest, p, 3, rank=r)] for p in lost} for r in RANKS
    }
    tops["popular"] = {p: [o for o in popular if o != p and o not in rest[p]][:3] for p in lost}
    for rank, top in tops.items():
        recall = np.mean([len(set(top[p]) & set(lost[p])) / lost.degree[p] for p in lost])
        assert found[rank][1] == pytest.approx(recall)


def test_hiding_is_seeded():
    assert choose_hidden(1000, 0.1, 1).sum() == 100
    assert (choose_hidden(1000, 0.1, 1) == choose_hidden(1000, 0.1, 1)).all()
    assert (choose_hidden(1000, 0.1, 1) != choose_hidden(1000, 0.1, 2)).any()
    with pytest.raises(BadUsage, match="between 0 and 1"):
        FriendGraph.from_files(FRIENDS).evaluate(hide=10)
    with pytest.raises(BadInput, match="two friendships"):
        FriendGraph.from_files([("a", "b")]).evaluate()


def test_a_question_starts_no_thread_and_allocates_nothing_the_size_of_the_graph(monkeypatch):
    people = np.arange(200_000)
    graph = FriendGraph.from_files(pl.DataFrame({"person": people, "friend": people + 1}))
    options = {"rank": "adamic-adar", "fill": "popular", "limit": 3}
    graph.suggest(5, **options)
    monkeypatch.delattr(threading.Thread, "start")
    tracemalloc.start()
    found = graph.suggest(50, exclude=[48, 1], **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ([one.name for one in found], peak < len(people) // 4) == (["52", "2", "3"], True)
    assert graph.suggest(50)[0].name == "48"


def test_a_snapshot_is_immutable_and_carries_its_columns():
    bare = read([[("a", "b"), ("b", "c")]], InputOptions()).snapshot
    since, ages = np.array([2020, 2021]), {"age": Attribute.of([30, 40, 50])}
    dismissed = {"DISMISSED": bare.links_between(pl.Series(["a", "a"]), pl.Series(["c", "gone"]))}
    snapshot = replace(bare, attributes=ages, since=since, links=dismissed)
    later = snapshot.with_friendships(np.array([False, True]))
    assert later.since.tolist() == [2021]
    assert (later.attribute("age").at([2]), later.friends_of("b")) == ([50], ["c"])
    assert MemoryEngine(snapshot).suggest(["a", "c"], SuggestRequest()) == {
        "a": [],
        "c": [Suggestion("a", 1, ("b",))],
    }
    with pytest.raises(ValueError, match="one value for each"):
        replace(bare, attributes={"age": Attribute.of([30])})
    with pytest.raises(ValueError, match="read-only"):
        snapshot.low[0] = 2
    with pytest.raises(TypeError):
        snapshot.links["BLOCKED"] = dismissed["DISMISSED"]


@pytest.mark.parametrize("rank", RANKS)
def test_the_ways_of_a_vast_graph_change_no_row(monkeypatch, rank):
    """Among so many, some walks hash their counters, and others are too long for that."""
    pairs = [
        *nx.powerlaw_cluster_graph(4000, 3, 0.6, 1).edges,
        *((0, n) for n in range(1, 4000, 3)),
    ]
    graph = FriendGraph.from_files(pairs, people=[{"id": 5, "friends_visible": False}])
    options = {"rank": rank, "exclude": [7], "exclude_pairs": random_pairs(4000, 3000, seed=1)}
    expected = graph.suggest_all(**options)
    monkeypatch.setattr("graphfriends.ranking.fused.CACHED_COUNTERS", 0)
    assert graph.suggest_all(**options).equals(expected)


def test_more_mutual_friends_than_two_bytes_can_count():
    graph = FriendGraph.from_files([(end, n) for end in "ab" for n in range(70_000)])
    for _ in range(fused.HIGHEST_BASE // 70_000 + 2):  # until the counters are cleared
        assert [(one.name, one.mutual) for one in graph.suggest("a")] == [("b", 70_000)]
