"""Training: what it finds, what it must never see, and where its model is kept."""

import json
import random
from dataclasses import replace
from datetime import date, timedelta

import networkx as nx
import numpy as np
import polars as pl
import pytest
from helpers import (
    EXPECTED,
    FRIENDS,
    RANKS,
    on_terminal,
    random_model,
    random_pairs,
    run,
    write_pairs,
)

from graphfriends import BadInput, BadUsage, Evaluation, FriendGraph, ReadOnlyGraph
from graphfriends.cli.learning import verdict
from graphfriends.graph.csr import Links
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.read import read
from graphfriends.model.arrays import NO_DATE
from graphfriends.model.learned import Model
from graphfriends.model.requests import EvaluateRequest
from graphfriends.ranking import evaluate
from graphfriends.ranking.learned import training
from graphfriends.ranking.splits import choose_hidden

# Friends meet within groups of 40, too sparsely for mutual friends alone to tell the groups.
GROUPS = nx.random_partition_graph([40] * 25, 0.14, 0.003, seed=1)
PAIRS = [(f"user{a}", f"user{b}") for a, b in GROUPS.edges]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(training, "PEOPLE_WANTED", 2500)


def recalls(results):
    return {one.rank: one.recall for one in results}


def gain(results):
    return recalls(results)["learned"] / max(recalls(results)[rank] for rank in RANKS)


def snapshot_of(pairs):
    return read([pairs], InputOptions()).snapshot


def test_it_beats_every_classic_ranking_and_is_repeatable(tmp_path, monkeypatch):
    results = FriendGraph.from_files(PAIRS).train(output=tmp_path / "one.json")
    assert gain(results) > 1.1
    assert results == FriendGraph.from_files(PAIRS).evaluate()
    monkeypatch.setenv("GRAPHFRIENDS_THREADS", "1")
    shuffled = FriendGraph.from_files(random.Random(1).sample(PAIRS, len(PAIRS)))
    shuffled.train(output=tmp_path / "same.json")
    shuffled.train(output=tmp_path / "other.json", seed=2)
    one, same, other = ((tmp_path / f"{n}.json").read_text() for n in ("one", "same", "other"))
    assert one == same != other
    assert "user" not in one

    asked = FriendGraph.from_files(PAIRS)  # with no model, it trains first
    kept = asked.suggest_all(rank="learned", model=tmp_path / "one.json")
    assert asked.suggest_all(rank="learned").equals(kept)


def test_a_hidden_friendship_has_no_part_in_the_model(monkeypatch):
    whole = snapshot_of(PAIRS)
    hidden = choose_hidden(len(whole), 0.1, 1)
    model, results = evaluate.train(whole, EvaluateRequest())

    # Put other friendships in the place of those that were hidden, and hide them instead.
    kept = whole.with_friendships(~hidden)
    pairs = list(zip(*map(kept.names_of, (kept.low, kept.high)), strict=True))
    others = [(f"user{a}", f"user{b}") for a, b in random_pairs(1000, 400, seed=2)]
    changed = snapshot_of([*pairs, *others, *((name, name) for name in whole.names)])
    is_other = ~kept.are_friends(Links(changed.low, changed.high))
    monkeypatch.setattr(evaluate, "choose_hidden", lambda *_: is_other)
    same_model, other_results = evaluate.train(changed, EvaluateRequest())
    assert model.network and same_model == model
    assert recalls(other_results)["learned"] < recalls(results)["learned"] / 5


def test_on_a_random_graph_it_does_no_better_than_chance():
    people, friendships = 600, 6000
    graph = FriendGraph.from_files(random_pairs(people, friendships, seed=3))
    (learned,) = (one for one in graph.evaluate() if one.rank == "learned")
    strangers = people - 1 - 2 * 0.9 * friendships / people
    by_chance, found = (
        2 * 0.1 * friendships * 10 / strangers,
        learned.precision * 10 * learned.people,
    )
    assert abs(found - by_chance) < 3 * by_chance**0.5


def test_where_nothing_can_be_learned_the_model_is_a_classic_ranking(tmp_path, caplog):
    tree = FriendGraph.from_files([(n, n // 3) for n in range(1, 700)])
    with caplog.at_level("INFO", "graphfriends"):
        tree.train(output=tmp_path / "model.json")
    assert Model.read(tmp_path / "model.json") == Model("mutual")
    assert "did not beat mutual" in caplog.text


def test_pairs_without_a_mutual_friend_get_a_useful_score():
    graph, rng = FriendGraph.from_files(PAIRS), random.Random(1)
    pairs = [
        (a, b)
        for a in rng.sample(range(1000), 60)
        for b, steps in nx.shortest_path_length(GROUPS, a).items()
        if steps == 3
    ]
    named = [(f"user{a}", f"user{b}") for a, b in pairs]
    scores = np.array([one.score for one in graph.score_pairs(named, rank="learned")])
    in_one_group = np.array([a // 40 == b // 40 for a, b in pairs])
    assert (scores[in_one_group, None] > scores[~in_one_group]).mean() > 0.75


def test_attributes_count_only_when_named(tmp_path):
    people = [{"id": f"user{n}", "Club": f"club{n // 40}", "discoverable": True} for n in GROUPS]
    graph = FriendGraph.from_files(PAIRS, people=people)
    unnamed = graph.train(output=tmp_path / "plain.json")
    assert unnamed == FriendGraph.from_files(PAIRS).train()
    named = graph.train(attributes="club", output=tmp_path / "clubs.json")
    assert gain(named) > gain(unnamed) + 0.05
    assert Model.read(tmp_path / "clubs.json").network.inputs.attributes == ("Club",)
    assert "club1" not in (tmp_path / "clubs.json").read_text()
    for attribute, message in (("clubs", "Did you mean Club"), ("display_name", "Nobody has")):
        with pytest.raises(BadInput, match=message):
            graph.train(attributes=attribute)
    with pytest.raises(BadUsage, match="who may be shown"):
        graph.evaluate(attributes="discoverable")


def test_with_dates_it_learns_what_comes_next(tmp_path):
    # Everyone's next friend is a friend of their latest.
    rng, shape = random.Random(1), nx.gnm_random_graph(500, 2500, seed=1)
    rows, latest = [(a, b, date(2020, 1, 1)) for a, b in shape.edges], {}
    for step in range(3000):
        person = rng.randrange(500)
        through = latest.get(person) or rng.choice(list(shape[person]) or [0])
        if not shape.has_edge(person, other := rng.choice(list(shape[through]))):
            shape.add_edge(person, other)
            rows.append((person, other, date(2021, 1, 1) + timedelta(step // 10)))
            latest[person] = other
    frame = pl.DataFrame(rows, ["person", "friend", "since"], orient="row")
    graph = FriendGraph.from_files(frame, since="since")
    results = graph.train(output=tmp_path / "model.json")
    assert gain(results) > 1.5
    assert results == graph.evaluate(split="time")
    assert Model.read(tmp_path / "model.json").network.inputs.recent_hours > 24
    with pytest.raises(BadInput, match="--since"):
        FriendGraph.from_files(PAIRS).evaluate(split="time")


def test_the_newest_are_hidden():
    since = np.array([5, NO_DATE, 9, 7, 7, 7, 1, NO_DATE, 2, 3])
    hidden = [choose_hidden(10, 0.2, seed, since) for seed in range(20)]
    assert {tuple(np.flatnonzero(one)) for one in hidden} == {(2, 3), (2, 4), (2, 5)}


def test_a_small_graph():
    for arguments in (["train"], ["suggest", "Lily", "--rank", "learned"]):
        done = run(*arguments, "--from", FRIENDS)
        assert (done.returncode, "too small to learn from" in done.stderr) == (1, True)
    done = run("evaluate", "--from", FRIENDS)
    assert "learned is left out" in done.stderr
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["rank", *RANKS, "popular"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:200], "is damaged"),
        (lambda text: "", "is damaged"),
        (lambda text: "[1]", "is no model"),
        (lambda text: "[" * 10**5, "is no model"),
        (lambda text: text.replace('"offset": 0', '"offset": 7'), "has changed"),
        (lambda text: text.replace('"biases"', '"other"'), "is damaged"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer graphfriends"),
    ],
)
def test_a_damaged_or_newer_model(tmp_path, change, message):
    model, graph = tmp_path / "model.json", FriendGraph.from_files(FRIENDS)
    random_model(random.Random(1), model, shortlist=5, vouchers=5, trust=0)
    model.write_text(json.dumps(json.loads(text := model.read_text()), indent=2), "utf-8-sig")
    assert graph.suggest("Lily", rank="learned", model=model)
    model.write_text(change(text))
    with pytest.raises(BadInput, match=message):
        graph.suggest("Lily", rank="learned", model=model)


def test_a_model_of_format_1_gives_the_scores_that_it_gave():
    graph = FriendGraph.from_files(FRIENDS)
    found = graph.suggest("Tom", rank="learned", model=EXPECTED / "model-format-1.json")
    assert [(one.name, one.score) for one in found] == [
        ("Lucy", 0.052371972),
        ("Tim", 0.052325296),
        ("HanMeimei", 0.043254797),
        ("Jim", 0.031577431),
    ]


def test_numbers_that_would_take_a_kernel_out_of_bounds(tmp_path):
    network = random_model(random.Random(1), tmp_path / "model", shortlist=5, vouchers=5, trust=0)
    for inputs in ({"shortlist": 0}, {"vouchers": 10**6}, {"attributes": ("a",)}, {"trust": 0.5}):
        odd = replace(network, inputs=replace(network.inputs, **inputs))
        with pytest.raises(BadInput, match="do not fit together"):
            Model.from_json(Model("mutual", odd).to_json(), "It")


def test_the_stored_model(graph, server, tmp_path):
    graph.load(PAIRS)
    with pytest.raises(BadInput, match="Run `graphfriends train`"):
        graph.suggest("user1", rank="learned")
    in_memory = FriendGraph.from_files(PAIRS)
    assert graph.train() == in_memory.train()
    answer = in_memory.suggest("user1", rank="learned")
    with server.open() as another:
        assert another.suggest("user1", rank="learned") == answer

    graph.backup(tmp_path / "backup")
    graph.load(PAIRS[1:], replace=True)
    assert graph.suggest("user1", rank="learned")
    graph.clear()
    graph.load(PAIRS)
    with pytest.raises(BadInput, match="no learned ranking"):
        graph.suggest_all(rank="learned")
    graph.restore(tmp_path / "backup", confirm=True)
    assert graph.suggest("user1", rank="learned") == answer


def test_a_graph_of_your_own_keeps_no_model(server, cypher):
    cypher("CREATE (:User {name: 'a'})-[:FRIEND]->(:User {name: 'b'})")
    with server.open(label="User") as theirs:
        with pytest.raises(ReadOnlyGraph, match="--output"):
            theirs.train()
        with pytest.raises(BadInput, match="--model FILE"):
            theirs.suggest("a", rank="learned")


def test_the_commands(graph, server, tmp_path):
    file, model = write_pairs(tmp_path / "friends.tsv", PAIRS), tmp_path / "model.json"
    graph.load(file, people=[{"id": f"user{n}", "club": n // 40} for n in GROUPS])
    shown = on_terminal("train", "--attributes", "club", env=server.env | {"COLUMNS": "200"})
    assert "recall_error" in shown and "the learned ranking found" in shown.splitlines()[-1]
    assert "score" in run("suggest", "user1", "--rank", "learned", env=server.env).stdout

    trained = run("train", "--from", file, "--output", model)
    assert (
        trained.stdout.split("\n")[0] == "rank\tprecision\trecall\thit_rate\tpeople\trecall_error"
    )
    for question in (["suggest", "user1"], ["suggest", "--all"], ["score", "user1", "user99"]):
        asked = [*question, "--rank", "learned", "--model", model]
        assert run(*asked, env=server.env).stdout == run(*asked, "--from", file).stdout != ""
    for arguments, message in (
        (["suggest", "user1", "--model", model], "Add --rank learned"),
        (["suggest", "--all", "--rank", "learned", "--model", model, "-o", model], "overwrite"),
        (["train", "--output", file], "overwrite"),
    ):
        done = run(*arguments, "--from", file)
        assert (done.returncode, message in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("classic", "learned", "words"),
    [
        (
            0.2,
            0.3,
            "found 30% of a person's hidden friends in 10 suggestions: 50% more than mutual",
        ),
        (0.2, 0.21, "may be chance"),
        (0.2, 0.1, "The best ranking here is mutual: on average it found 20%"),
        (0, 0, "No ranking found any"),
    ],
)
def test_the_sentence_for_a_manager(classic, learned, words):
    found = dict.fromkeys(RANKS, classic) | {"learned": learned}
    assert words in verdict([Evaluation(r, 0, x, 0, 99, 0.02) for r, x in found.items()], 10)
