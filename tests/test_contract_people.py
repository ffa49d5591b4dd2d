"""Attributes, rules and links: every engine against the reference."""

import random
from dataclasses import astuple
from itertools import combinations, product

import networkx as nx
import pytest
import reference
from helpers import AWKWARD_NAMES, RANKS, as_rows, examples, slow, societies, society
from hypothesis import given
from hypothesis import strategies as st
from test_contract import STORE_THEIRS, STORE_UNTIDILY, THEIRS

from graphfriends import BadInput, FriendGraph, UnknownPerson
from graphfriends.cypher.statements import statement
from graphfriends.engines import cypher as cypher_engine
from graphfriends.engines import shortcuts

LINKS = {"blocks": "BLOCKED", "requests": "REQUESTED", "dismissals": "DISMISSED"}
NAMED = "MATCH (a), (b) WHERE NOT a:Dog AND a[$key] = pair[0] AND b[$key] = pair[1]"

options = st.fixed_dictionaries(
    {
        "rank": st.sampled_from(["mutual", *RANKS]),
        "limit": st.sampled_from([1, 3, 10]),
        "offset": st.sampled_from([0, 0, 2]),
        "min_mutual": st.sampled_from([1, 1, 2]),
        "fill": st.sampled_from([None, "popular", "similar"]),
        "only": st.sampled_from([[], [], ["age>=18"], ["city!=OSLO", "age<40"], ["club="]]),
        "same": st.sampled_from([[], [], ["city"], ["city", "age"]]),
    }
)


def stored_by_hand(cypher, held, how=STORE_UNTIDILY, key="name"):
    cypher("MATCH (n) DETACH DELETE n")
    blocked = set(map(frozenset, held.blocks))
    cypher(how, pairs=[pair for pair in held.pairs if frozenset(pair) not in blocked])
    cypher(
        "MATCH (a) WHERE a[$key] IN keys($people) SET a += $people[a[$key]]",
        key=key,
        people=held.people,
    )
    for kind, type in LINKS.items():
        text = f"UNWIND $pairs AS pair {NAMED} CREATE (a)-[:{type}]->(b)"
        cypher(text, pairs=getattr(held, kind), key=key)


@pytest.fixture(params=["files", "stages", slow("loaded"), "edited", slow("theirs"), "replica"])
def holding(request, monkeypatch):
    """Gives a FriendGraph that holds a society, and the reference's graph of what it holds."""
    monkeypatch.setattr("graphfriends.store.marks.SHORTEST_MARK_SECONDS", 0)
    if request.param == "stages":
        monkeypatch.setattr("graphfriends.ranking.pipeline.Ranker._is_fused", False)
    opened = []

    def hold(held):
        while opened:
            opened.pop().close()
        if request.param in ("files", "stages"):
            held = held._replace(blocks=[], requests=[], dismissals=[])
            return FriendGraph.from_files(held.pairs, people=held.records()), held.expected()
        server, cypher = map(request.getfixturevalue, ("server", "cypher"))
        if request.param == "loaded":
            cypher("MATCH (n) DETACH DELETE n")
            opened.append(server.open())
            opened[-1].load(held.pairs, people=held.records())
            for kind in LINKS:
                opened[-1].load(getattr(held, kind), kind=kind)
        elif request.param == "theirs":
            stored_by_hand(cypher, held, STORE_THEIRS, THEIRS["key"])
            opened.append(server.open(**THEIRS))
        else:
            stored_by_hand(cypher, held)
            opened.append(server.open(replica=request.param == "replica"))
        return opened[-1], held.expected()

    yield hold
    for one in opened:
        one.close()


def check_suggestions(graph, expected, people, wanted):
    show = ["city", "age"]
    for person, found in graph.suggest_each(people, show=show, **wanted).items():
        assert as_rows(found) == reference.suggest(expected, person, **wanted)
        for one in found:
            assert one.attributes == {key: expected.nodes[one.name].get(key) for key in show}
    everyone = graph.suggest_all(via=True, show=show, **wanted)
    assert everyone.rows() == reference.suggest_all(expected, show=show, **wanted)


@examples(14)
@given(societies(), options, st.sampled_from([1, 2000]))
def test_suggestions(holding, monkeypatch, held, wanted, hub_size):
    monkeypatch.setattr(shortcuts, "HUB_SIZE", hub_size)
    monkeypatch.setattr(shortcuts, "FIRST_SURPLUS", 1)
    monkeypatch.setattr(cypher_engine, "FIRST_POPULAR", 2)
    graph, expected = holding(held)
    check_suggestions(graph, expected, expected, wanted)


@examples(8)
@given(societies(), st.sampled_from(RANKS))
def test_common_friends_and_scores(holding, held, rank):
    graph, expected = holding(held)
    people = list(expected)
    for person, other in combinations(people[:5], 2):
        assert graph.common(person, other) == reference.common(expected, person, other)
        assert graph.path(person, other) == reference.path(expected, person, other)
    assert graph.path(people[0], people[0]) == people[:1]
    assert graph.friends(people[0]) == reference.friends(expected, people[0])
    assert graph.common(people[0], people[0]) == reference.common(expected, people[0])
    for which in ("friends", "any"):
        assert graph.common_all(which).rows() == reference.common_all(expected, which)
    pairs = [*product([*people, "Nobody"], repeat=2), (people[0], people[1])]
    scores = [reference.score(expected, *pair, rank) for pair in pairs]
    assert list(map(astuple, graph.score_pairs(pairs, rank=rank))) == scores
    assert list(map(astuple, graph.score(people[0], people, rank=rank))) == scores[: len(people)]


@pytest.mark.parametrize("private_hub", [False, True])
def test_a_graph_with_hubs_and_more_people_than_vote(holding, monkeypatch, private_hub):
    monkeypatch.setattr(shortcuts, "HUB_SIZE", 50)
    shape, rng = nx.gnm_random_graph(260, 330, seed=2), random.Random(2)
    for hub, size in ((0, 180), (1, 70)):
        shape.add_edges_from((hub, friend) for friend in rng.sample(range(2, 260), size))
    held = society(rng, list(map(str, shape)), [(str(a), str(b)) for a, b in shape.edges])
    held.people["0"]["friends_visible"] = not private_hub
    graph, expected = holding(held)
    for wanted in (
        {"limit": 5, "same": ["club"]},
        {"limit": 5, "rank": "jaccard", "only": ["age>=18"]},
        {"limit": 8, "min_mutual": 3, "fill": "similar"},
    ):
        check_suggestions(graph, expected, sorted(expected)[:10], wanted)
    assert graph.common_all().rows() == reference.common_all(expected)


@examples(8)
@given(societies(), st.integers(0, 2**32))
def test_whom_a_private_person_knows_changes_nothing_for_others(holding, held, seed):
    rng = random.Random(seed)
    names = sorted(held.expected())
    asker, private = rng.sample(names, 2)
    held.people.setdefault(private, {})["friends_visible"] = False
    rest = [name for name in names if name not in (asker, private)]

    def seen(knows):
        pairs = [
            pair for pair in held.pairs if private not in pair or set(pair) <= {asker, private}
        ]
        pairs += [(asker, private), *((private, other) for other in knows)]
        graph, _ = holding(held._replace(pairs=pairs, requests=[]))
        everyone = graph.suggest_all(0, via=True).filter(person=asker).rows()
        common = [graph.common(asker, other) for other in rest]
        return graph.suggest(asker, 0), everyone, graph.score(asker, rest), common

    assert seen(rest) == seen(rng.sample(rest, len(rest) // 2)) == seen([])


def names_in(value):
    if isinstance(value, list | tuple):
        return set().union(*map(names_in, value))
    return {node["name"] for node in getattr(value, "nodes", [value]) if hasattr(node, "labels")}


@examples(8)
@given(societies([name for name in AWKWARD_NAMES if max(name) < "\U00010000"]))
def test_the_files_for_browser_obey_the_rules(cypher, held):
    stored_by_hand(cypher, held, STORE_UNTIDILY.replace(", (a)-[:FRIEND]->(:Person)", ""))
    cypher("MATCH (dog:Dog) DETACH DELETE dog")
    expected = held.expected()
    rows = [(row[0], row[2], row[3]) for row in reference.suggest_all(expected, limit=3)]
    assert cypher(statement("whole_graph/suggest_all"), limit=3) == rows
    for which in ("friends", "any"):
        found = cypher(statement("whole_graph/common_all"), pairs=which)
        assert found == reference.common_all(expected, which)
    for name, other in combinations(list(expected)[:4], 2):
        (drawn,) = cypher(statement("explore/suggestions_picture"), name=name)
        suggested = {row[0] for row in reference.suggest(expected, name)}
        assert (names_in(drawn[2]), names_in(drawn)) == (
            suggested,
            {name, *expected[name], *suggested},
        )
        drawn = cypher(statement("explore/mutual_friends_picture"), name=name, other=other)
        between = names_in(drawn) - {name, other}
        if len(chain := reference.path(expected, name, other)) > 3:
            assert len(reference.visible(expected, between)) == len(between) == len(chain) - 2
        else:
            assert between == set(reference.common(expected, name, other))
        open_to_them = expected.subgraph({name, other, *reference.visible(expected, expected)})
        steps = nx.shortest_path_length(open_to_them, name).get(other)
        chains = cypher(statement("explore/shortest_chain"), name=name, other=other)
        assert [length for _, length in chains] == ([] if steps is None else [steps])
        lines = cypher(statement("explore/circle"), name=name, limit=100)
        among_friends = {
            n for a, _, b in lines if b and name not in names_in([a, b]) for n in names_in([a, b])
        }
        assert among_friends == set(reference.visible(expected, among_friends))


@pytest.mark.parametrize("value", ["maybe", "", 0, 2, 0.5, [False]])
@pytest.mark.parametrize(("name", "rule"), [("via", "friends_visible"), ("other", "discoverable")])
def test_a_rule_that_is_neither_true_nor_false_gives_no_answer(graph, cypher, name, rule, value):
    graph.load([("me", "via"), ("via", "other")])
    cypher("MATCH (p {name: $name}) SET p += $values", name=name, values={rule: value})
    questions = [graph.suggest_all, *(lambda r=rank: graph.suggest("me", rank=r) for rank in RANKS)]
    if rule == "friends_visible":
        questions += [graph.common_all, lambda: graph.common("me", "other")]
        questions += [lambda: graph.score("me", "other")]
    for question in questions:
        with pytest.raises(BadInput, match=f"'{name}' has {rule}"):
            question()
    assert len(graph.export()) == graph.stats().friendships == 2

    cypher("MATCH (p {name: $name}) SET p += $values", name=name, values={rule: "False"})
    assert graph.suggest("me") == graph.suggest_all().filter(person="me").rows() == []


@pytest.mark.parametrize("most_chains", [3, 50_000])
def test_long_chains_with_many_ties(holding, monkeypatch, most_chains):
    monkeypatch.setattr(cypher_engine, "MOST_CHAINS", most_chains)
    rng = random.Random(most_chains)
    names = rng.sample(AWKWARD_NAMES, 42)
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(6, 7))
    graph, expected = holding(society(rng, names, [(names[a], names[b]) for a, b in grid.edges]))
    for person, other in (rng.sample(names, 2) for _ in range(25)):
        assert graph.path(person, other) == reference.path(expected, person, other)
    with pytest.raises(UnknownPerson):
        graph.path(names[0], "Nobody")


def test_a_chain_is_never_sought_by_trying_every_path(cypher, driver):
    """With a condition that it cannot apply while searching, Neo4j plans just that."""
    plan = driver.execute_query("EXPLAIN " + statement("ask/chains"), name="a", other="b", most=1)
    assert "ShortestPath" in str(plan.summary.plan)
    assert "VarLengthExpand" not in str(plan.summary.plan)
