"""The learned ranking: every engine against the reference, under models of random weights."""

import random
from functools import partial
from itertools import product

import learned_reference
import networkx as nx
import pytest
import reference
from helpers import AWKWARD_NAMES, as_rows, examples, random_model, slow, society, with_dates
from hypothesis import given
from hypothesis import strategies as st
from test_contract import STORE_THEIRS, THEIRS
from test_contract_people import stored_by_hand

from graphfriends import BadInput, FriendGraph
from graphfriends.engines import cypher as cypher_engine
from graphfriends.model.learned import Model

SET_DATES = """UNWIND $rows AS row MATCH (a)-[link]-(b)
    WHERE a[$key] = row[0] AND b[$key] = row[1] SET link.since = row[2]"""


@pytest.fixture(params=["files", "edited", slow("theirs"), "replica"])
def holding(request):
    """Gives a FriendGraph that holds a society with dates, and the reference's graph of it."""
    opened = []

    def hold(rng, held):
        while opened:
            opened.pop().close()
        if request.param == "files":
            held = held._replace(blocks=[], requests=[], dismissals=[])
        dated = with_dates(rng, expected := held.expected())
        if request.param == "files":
            options = {"since": "since", "people": held.records(), "missing": ""}
            return FriendGraph.from_files(dated, **options), expected
        server, cypher = map(request.getfixturevalue, ("server", "cypher"))
        schema = THEIRS if request.param == "theirs" else {}
        stored_by_hand(cypher, held, *(STORE_THEIRS, THEIRS["key"]) if schema else ())
        rows = [(a, b, since) for a, b, since in expected.edges(data="since")]
        cypher(SET_DATES, rows=rows, key=schema.get("key", "name"))
        opened.append(server.open(**schema, replica=request.param == "replica"))
        return opened[-1], expected

    yield hold
    for one in opened:
        one.close()


def some_society(rng):
    names = rng.sample(AWKWARD_NAMES, 24)
    shape = nx.barabasi_albert_graph(22, rng.randint(1, 3), seed=rng)
    return society(rng, names, [(names[a], names[b]) for a, b in shape.edges])


def some_inputs(rng):
    return {
        "shortlist": rng.choice([2, 3, 25]),
        "vouchers": rng.choice([1, 3, 25]),
        "trust": rng.choice([0, 2, 4]),
        "recent_hours": rng.choice([0, 200]),
        "attributes": rng.choice([(), ("age", "city")]),
        "longest_list": rng.choice([3, 5, 3000]),
    }


def some_options(rng):
    return {
        "limit": (limit := rng.choice([0, 1, 2, 4, 10])),
        "offset": rng.choice([0, 0, 2]),
        "min_mutual": rng.choice([1, 1, 1, 2]),
        "fill": rng.choice([None, "popular"]) if limit else None,
        "only": rng.choice([[], [], ["age>=18"]]),
        "same": rng.choice([[], [], [], ["city"]]),
    }


@examples(14)
@given(st.integers(0, 2**32))
def test_suggestions(holding, tmp_path, seed):
    rng, model = random.Random(seed), tmp_path / "model.json"
    graph, expected = holding(rng, some_society(rng))
    network, wanted = random_model(rng, model, **some_inputs(rng)), some_options(rng)
    wanted["rank"], exclude = "learned", rng.sample(sorted(expected), 2)
    ranked = partial(learned_reference.ranked, expected, network)
    rows = reference.suggest_all(expected, lambda _: exclude, ranked=ranked, **wanted)
    assert graph.suggest_all(via=True, model=model, exclude=exclude, **wanted).rows() == rows
    for person in sorted(expected)[::2]:
        answer = reference.suggest(expected, person, excluded=exclude, ranked=ranked, **wanted)
        assert as_rows(graph.suggest(person, model=model, exclude=exclude, **wanted)) == answer


@examples(6)
@given(st.integers(0, 2**32))
def test_scores_of_any_pair(holding, monkeypatch, tmp_path, seed):
    rng, model = random.Random(seed), tmp_path / "model.json"
    graph, expected = holding(rng, some_society(rng))
    network = random_model(rng, model, **some_inputs(rng))
    people = [*rng.sample(sorted(expected), 6), "Nobody"]
    pairs = rng.sample(list(product(people, repeat=2)), 40)

    def row(person, other):
        *start, _, via = reference.score(expected, person, other)
        is_pair = person != other and "Nobody" not in (person, other)
        return (*start, is_pair and learned_reference.score(expected, network, person, other), via)

    for most in (500, 1):
        monkeypatch.setattr(cypher_engine, "MOST_NEIGHBOURHOODS", most)
        found = graph.score_pairs(pairs, rank="learned", model=model)
        assert [tuple(vars(one).values()) for one in found] == [row(*pair) for pair in pairs]


@pytest.mark.parametrize("classic", ["mutual", "jaccard"])
def test_a_model_that_is_a_classic_ranking(holding, tmp_path, classic):
    rng, model = random.Random(1), tmp_path / "model.json"
    graph, expected = holding(rng, some_society(rng))
    model.write_text(Model(classic).to_json())

    def ranked(person, others):
        scores = [(one, reference.score(expected, person, one, classic)[4]) for one in others]
        return sorted(scores, key=lambda row: (-row[1], reference.order(row[0])))

    wanted = {"rank": "learned", "limit": 3}
    rows = reference.suggest_all(expected, ranked=ranked, **wanted)
    assert graph.suggest_all(via=True, model=model, **wanted).rows() == rows
    person, _, other, mutual, score, via = rows[0]
    first = graph.suggest(person, model=model, **wanted)[0]
    assert as_rows([first]) == [(other, mutual, tuple(via), score)]
    assert graph.score(person, other, rank="learned", model=model)[0].score == score


def test_swapping_a_private_persons_friends_changes_no_score(holding, tmp_path):
    """Numbers of friends count private ones too, so the swap keeps each number as it is."""
    rng, model = random.Random(3), tmp_path / "model.json"
    random_model(rng, model, shortlist=25, vouchers=25, trust=4)
    pairs = [("me", "z"), ("z", "v"), ("z", "w"), ("z", "p"), ("me", "p"), ("z", "q"), ("v", "w")]
    held = society(rng, ["me", "z", "v", "w", "p", "q"], pairs)
    held = held._replace(blocks=[], requests=[], dismissals=[])
    held = held._replace(people={name: {"friends_visible": name not in "pq"} for name in "pqz"})
    answers = []
    for secrets in ([("p", "v"), ("q", "w")], [("p", "w"), ("q", "v")]):
        graph, _ = holding(rng, held._replace(pairs=pairs + secrets))
        found = graph.suggest("me", rank="learned", model=model)
        answers.append([one for one in found if one.name != "q"])
    assert answers[0] == answers[1] and len(answers[0]) == 2


@pytest.mark.parametrize(
    ("needs", "message"),
    [({"recent_hours": 5}, "dates of friendships"), ({"attributes": ("dorm",)}, "has: dorm")],
)
@pytest.mark.parametrize("is_stored", [False, True])
def test_a_model_that_needs_what_the_graph_lacks(graph, tmp_path, needs, message, is_stored):
    model, pairs = tmp_path / "model.json", [("a", "b"), ("b", "c")]
    random_model(random.Random(1), model, shortlist=5, vouchers=5, trust=0, **needs)
    graph.load(pairs)
    asked = graph if is_stored else FriendGraph.from_files(pairs)
    for question in (
        asked.suggest_all,
        partial(asked.suggest, "a"),
        partial(asked.score, "a", "c"),
    ):
        with pytest.raises(BadInput, match=message):
            question(rank="learned", model=model)

    # That the people nearby lack it is no error.
    graph.load(with_dates(random.Random(1), nx.Graph([("x", "y")])), since="since")
    graph.set_person("x", dorm=4)
    assert [one.name for one in graph.suggest("a", rank="learned", model=model)] == ["c"]
