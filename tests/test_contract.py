"""Every engine against the reference. Spark joins in through test_spark.py."""

import math
import random
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import reference
from helpers import AWKWARD_NAMES, FRIEND_LISTS, FRIENDS, RANKS, as_rows, examples, pair_lists, slow
from hypothesis import given
from hypothesis import strategies as st

from graphfriends import BadUsage, FriendGraph
from graphfriends.cypher.statements import statement
from graphfriends.engines import cypher as cypher_engine
from graphfriends.engines import shortcuts
from graphfriends.model.names import in_name_order, name_order
from graphfriends.model.rankings import RANKINGS, Ranking

THEIRS = {"label": "App `User`", "relationship": "KNOWS WELL", "key": "user id"}
STORE_THEIRS = """
    UNWIND $pairs AS pair
    MERGE (a:`App ``User``` {`user id`: pair[0]}) MERGE (b:`App ``User``` {`user id`: pair[1]})
    CREATE (a)-[:`KNOWS WELL`]->(b), (b)-[:`KNOWS WELL`]->(a)"""
# As edits in Browser leave it: self-loops, friendships twice, and things that are not people.
STORE_UNTIDILY = """
    UNWIND $pairs AS pair
    MERGE (a:Person {name: pair[0]}) MERGE (b:Person {name: pair[1]})
    MERGE (dog:Dog {name: 'Rex'})
    CREATE (a)-[:FRIEND]->(b), (a)-[:FRIEND]->(dog), (a)-[:FRIEND]->(:Person)"""

options = st.fixed_dictionaries(
    {"rank": st.sampled_from(["mutual", *RANKS]), "min_mutual": st.sampled_from([1, 1, 2])}
).flatmap(
    lambda chosen: st.sampled_from(
        [{"limit": n, **chosen} for n in (0, 1, 2, 10, 20)]
        + [{"limit": 4, "fill": "popular", **chosen}]
    )
)


@pytest.fixture(params=["files", "stages", "loaded", "edited", slow("theirs"), "replica"])
def holding(request, monkeypatch):
    """Gives a FriendGraph that holds some pairs, for each way of keeping them."""
    if request.param == "stages":  # as for a ranking that the fused kernel lacks
        monkeypatch.setattr("graphfriends.ranking.pipeline.Ranker._is_fused", False)
    if request.param in ("files", "stages"):
        yield FriendGraph.from_files
        return
    server, cypher, graph = map(request.getfixturevalue, ("server", "cypher", "graph"))
    opened = []

    def hold(pairs):
        while opened:
            opened.pop().close()
        cypher("MATCH (n) DETACH DELETE n")
        if request.param == "loaded":
            graph.load(pairs)
            return graph
        cypher(STORE_THEIRS if request.param == "theirs" else STORE_UNTIDILY, pairs=pairs)
        schema = THEIRS if request.param == "theirs" else {}
        opened.append(server.open(**schema, replica=request.param == "replica"))
        return opened[-1]

    yield hold
    for one in opened:
        one.close()


def check_suggestions(graph, expected, people, wanted, exclude=(), exclude_pairs=()):
    blocked = reference.graph_of(exclude_pairs, expected)
    exclusions = {"exclude": exclude, "exclude_pairs": list(exclude_pairs) or None}

    def excluded(person):
        return {*exclude, *blocked[person]}

    for person, found in graph.suggest_each(people, **wanted, **exclusions).items():
        assert as_rows(found) == reference.suggest(
            expected, person, excluded=excluded(person), **wanted
        )
    everyone = graph.suggest_all(via=True, **wanted, **exclusions)
    assert everyone.rows() == reference.suggest_all(expected, excluded, **wanted)


@examples(16)
@given(pair_lists(), options, st.data())
def test_suggestions(holding, monkeypatch, pairs, wanted, data):
    monkeypatch.setattr(shortcuts, "HUB_SIZE", data.draw(st.sampled_from([1, 2000])))
    monkeypatch.setattr(cypher_engine, "FIRST_POPULAR", 2)
    expected = reference.graph_of(pairs)
    someone = st.sampled_from([*expected, "Nobody"])
    exclude = data.draw(st.lists(someone, max_size=2))
    exclude_pairs = data.draw(st.lists(st.tuples(someone, someone), max_size=3))
    check_suggestions(holding(pairs), expected, expected, wanted, exclude, exclude_pairs)


@examples(10)
@given(pair_lists(), st.integers(0, 2))
def test_common_friends(holding, pairs, min_mutual):
    graph, expected = holding(pairs), reference.graph_of(pairs)
    people = list(expected)[:5]
    for person in people:
        assert graph.friends(person) == reference.friends(expected, person)
    for group in [*combinations(people, 2), *combinations(people, 3)]:
        assert graph.common(*group) == reference.common(expected, *group)
    for which in ("friends", "any"):
        rows = reference.common_all(expected, which, min_mutual)
        assert graph.common_all(which, min_mutual=min_mutual).rows() == rows
        assert graph.common_all(which, min_mutual=min_mutual, lists=False).rows() == [
            r[:3] for r in rows
        ]


@pytest.mark.parametrize(
    ("shape", "person", "answer"),
    [
        (nx.path_graph(5), 2, [("0", 1), ("4", 1)]),
        (nx.star_graph(3), 1, [("2", 1), ("3", 1)]),
        (nx.star_graph(3), 0, []),
        (nx.complete_graph(4), 0, []),
        (nx.cycle_graph(4), 0, [("2", 2)]),
    ],
)
def test_graphs_that_can_be_checked_by_eye(holding, shape, person, answer):
    graph = holding([(str(a), str(b)) for a, b in shape.edges])
    assert [(one.name, one.mutual) for one in graph.suggest(person)] == answer


def test_the_example(holding):
    graph = holding([tuple(line.split()) for line in FRIENDS.read_text().splitlines()])
    assert as_rows(graph.suggest("Lily")) == [
        ("HanMeimei", 3, ("Kate", "Lucy", "Tim"), None),
        ("LiLei", 1, ("Tim",), None),
    ]


def test_both_ways_of_sorting_names_keep_the_one_order():
    expected = sorted(AWKWARD_NAMES, key=reference.order)
    assert in_name_order(set(AWKWARD_NAMES)) == sorted(AWKWARD_NAMES, key=name_order) == expected


@pytest.mark.parametrize("limit", [1, 2])
def test_a_tie_at_the_limit_goes_by_code_point(holding, limit):
    tied = ["\ue000", "\uff21", "\U0001f600"]
    graph = holding([("me", "via"), *(("via", name) for name in reversed(tied))])
    for fill in (None, "popular"):
        assert [one.name for one in graph.suggest("me", limit, fill=fill)] == tied[:limit]


@pytest.mark.parametrize("rank", RANKS)
def test_a_graph_with_hubs(holding, monkeypatch, rank):
    monkeypatch.setattr(shortcuts, "HUB_SIZE", 50)
    shape, rng = nx.gnm_random_graph(260, 330, seed=1), random.Random(1)
    for hub, size in ((0, 180), (1, 70)):
        shape.add_edges_from((hub, friend) for friend in rng.sample(range(2, 260), size))
    pairs = [(str(a), str(b)) for a, b in shape.edges]
    graph, expected = holding(pairs), reference.graph_of(pairs)
    people = sorted(expected)[:12]
    for wanted in ({"limit": 3}, {"limit": 25}, {"limit": 5, "min_mutual": 2, "fill": "popular"}):
        check_suggestions(graph, expected, people, {"rank": rank, **wanted}, exclude=["2", "3"])
    assert graph.common_all().rows() == reference.common_all(expected)


@pytest.mark.parametrize(("others", "best"), [(1, "two"), (2, "one"), (3, "one")])
def test_by_jaccard_one_mutual_friend_can_beat_two(holding, others, best):
    # `one` scores 1/2, and `two` scores 2/3, 2/4 or 2/5.
    pairs = [("me", "a"), ("me", "b"), ("one", "a"), ("two", "a"), ("two", "b")]
    graph = holding(pairs + [("two", str(n)) for n in range(others)])
    assert graph.suggest("me", 1, rank="jaccard")[0].name == best


def test_a_score_halfway_between_two_roundings(holding):
    # 1 / 1024 is 0.0009765625.
    graph = holding([("hub", str(n)) for n in range(1024)])
    assert graph.suggest(0, 1, rank="resource-allocation")[0].score == 0.000976562


@pytest.mark.parametrize(
    ("rank", "scorer"),
    [
        ("adamic-adar", nx.adamic_adar_index),
        ("resource-allocation", nx.resource_allocation_index),
        ("jaccard", nx.jaccard_coefficient),
    ],
)
def test_the_reference_agrees_with_networkx(rank, scorer):
    graph = nx.relabel_nodes(nx.karate_club_graph(), str)
    ours = {(p, row[0]): row[3] for p in graph for row in reference.suggest(graph, p, 0, rank=rank)}
    assert len(ours) > 500
    assert ours == pytest.approx({(a, b): s for a, b, s in scorer(graph, list(ours))}, abs=1e-6)


# These files order names in Cypher alone, which can differ from us above U+FFFF.
@examples(10)
@given(pair_lists([name for name in AWKWARD_NAMES if max(name) < "\U00010000"]))
def test_whole_graph_jobs_in_cypher(cypher, pairs):
    cypher("MATCH (n) DETACH DELETE n")
    cypher(STORE_UNTIDILY.replace(", (a)-[:FRIEND]->(:Person)", ""), pairs=pairs)
    expected = reference.graph_of(pairs)
    rows = [(row[0], row[2], row[3]) for row in reference.suggest_all(expected, limit=3)]
    assert cypher(statement("whole_graph/suggest_all"), limit=3) == rows
    for which in ("friends", "any"):
        assert cypher(statement("whole_graph/common_all"), pairs=which) == reference.common_all(
            expected, which
        )


def test_dismissals_and_other_relationships_exclude(graph, cypher):
    graph.load(FRIENDS, FRIEND_LISTS)
    graph.dismiss("Lily", "HanMeimei")
    cypher("MATCH (a {name: 'Jim'}), (b {name: 'Tom'}) CREATE (a)-[:`HAS BLOCKED`]->(b)")
    expected = reference.graph_of(graph.export().rows())
    excluded = {"Lily": ["HanMeimei"], "Jim": ["Tom"], "Tom": ["Jim"]}
    for rank in RANKS:
        wanted = {"limit": 6, "rank": rank, "fill": "popular"}
        options = {"exclude_relationship": "HAS BLOCKED", **wanted}
        rows = reference.suggest_all(expected, lambda person: excluded.get(person, ()), **wanted)
        assert graph.suggest_all(via=True, **options).rows() == rows
        for person in expected:
            answer = reference.suggest(
                expected, person, excluded=excluded.get(person, ()), **wanted
            )
            assert as_rows(graph.suggest(person, **options)) == answer


def test_a_new_ranking_needs_only_its_entry_its_cypher_and_its_line(graph, monkeypatch):
    def cosine(pair):
        return pair.mutual * 1e9 / np.sqrt(pair.degree * pair.other_degree)

    def in_reference(graph, a, b, via):
        return len(via) / math.sqrt(graph.degree[a] * graph.degree[b])

    with pytest.raises(BadUsage, match="rank must be one of"):
        graph.suggest("Lily", rank="cosine")
    monkeypatch.setitem(RANKINGS, "cosine", Ranking(cosine))
    graph.load(FRIENDS)
    expected = reference.graph_of(graph.export().rows())
    with pytest.raises(KeyError):
        reference.suggest(expected, "Lily", rank="cosine")
    with pytest.raises(NotImplementedError):
        graph.suggest("Lily", rank="cosine")

    monkeypatch.setitem(reference.SCORES, "cosine", in_reference)
    line = """WHEN 'cosine' THEN round(mutual * 1e9
        / sqrt(degree * COUNT { (candidate)-[:FRIEND]-() }), 0, 'HALF_EVEN') / 1e9 END AS score"""
    monkeypatch.setattr(
        "graphfriends.cypher.statements.statement",
        lambda *given: statement(*given).replace("END AS score", line),
    )
    for engine in (graph, FriendGraph.from_files(FRIENDS)):
        check_suggestions(
            engine, expected, expected, {"rank": "cosine", "limit": 4, "fill": "popular"}
        )
        assert engine.evaluate()[-2].rank == "cosine"


@pytest.mark.parametrize("rank", ["mutual", "adamic-adar"])
def test_a_long_answer_beside_a_hub_fits_a_small_heap(graph, rank):
    pairs = [("hub", n) for n in range(15_000)] + [(n, f"far {n}") for n in range(3000)]
    graph.load(pairs)
    held = FriendGraph.from_files(pairs)
    for person in ("hub", 1):
        assert graph.suggest(person, 3000, rank=rank) == held.suggest(person, 3000, rank=rank)
