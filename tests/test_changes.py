"""Loading and editing, on a real server."""

from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pytest
from helpers import FRIEND_LISTS, FRIENDS, content, random_pairs, run, same

from graphfriends import BadInput, NotConfirmed, Removed, UnknownPerson
from graphfriends.store import batches, writer
from graphfriends.store.circles import in_circles

RELATIONSHIPS = "MATCH ()-[r:FRIEND]->() RETURN count(r)"


@pytest.fixture(params=["one transaction", "batches"])
def either_way(request, monkeypatch):
    if request.param == "batches":
        monkeypatch.setattr(writer, "ONE_TRANSACTION", 0)


def test_loading_again_changes_nothing(graph, cypher, either_way):
    first, second = graph.load(FRIENDS), graph.load(FRIENDS)
    assert (first.people, first.friendships, first.repeats) == (8, 12, 0)
    assert (first.new_people, first.new_friendships) == (8, 12)
    assert (second.new_people, second.new_friendships) == (0, 0)
    assert cypher(RELATIONSHIPS) == [(12,)]
    assert cypher("MATCH (n) RETURN DISTINCT labels(n), keys(n)") == [(["Person"], ["name"])]


def test_a_friendship_stored_the_other_way_is_not_doubled(graph, cypher, either_way):
    cypher("CREATE (:Person {name: 'b'})-[:FRIEND]->(:Person {name: 'a'})")
    assert graph.load([("a", "b")]).new_friendships == 0
    assert not graph.add("a", "b")
    assert graph.remove("a", "b")
    assert cypher(RELATIONSHIPS) == [(0,)]


def test_bad_input_anywhere_writes_nothing(graph, tmp_path):
    (tmp_path / "bad.csv").write_text('a,b\n"c,d\n')
    with pytest.raises(BadInput):
        graph.load(FRIENDS, tmp_path / "bad.csv")
    assert content(graph) == same([])


def test_a_larger_load_writes_only_what_is_new(graph, cypher, small_batches):
    old, new = random_pairs(90, 400, seed=1), random_pairs(100, 50, seed=2)
    graph.load(old)
    report = graph.load(old + new)
    assert content(graph) == same(old + new)
    assert report.new_friendships == len(same(old + new)[0]) - len(same(old)[0])
    assert cypher(RELATIONSHIPS) == [(report.friendships,)]


@pytest.mark.parametrize(("people", "count"), [(13, 600), (50, 71), (201, 3000)])
def test_two_writers_never_share_a_person(small_batches, people, count):
    low, high = np.random.default_rng(1).integers(people, size=(2, count))
    rounds = list(batches._rounds(low, high, people))
    assert sorted(row for both in rounds for rows in both for row in rows) == list(range(count))
    for one, other in rounds:
        assert len(one) and len(other)
        assert not {*low[one], *high[one]} & {*low[other], *high[other]}


def test_circles_of_friends_are_kept_together():
    circles = np.random.default_rng(1).permutation(60).astype(np.uint32).reshape(6, 10)
    bridges = zip(circles[:-1, 0], circles[1:, 1], strict=True)
    pairs = [*bridges, *(pair for circle in circles for pair in combinations(circle, 2))]
    found = in_circles(*np.array(pairs).T, 60).reshape(6, 10)
    assert set(map(frozenset, found)) == set(map(frozenset, circles))


def test_replace_writes_the_difference(graph, cypher, small_batches):
    old = random_pairs(90, 400, seed=1)
    new = [pair for pair in old if "7" not in pair] + [("new", "1")]
    graph.load(old)
    cypher("MATCH ()-[r:FRIEND]->() SET r.since = 2020")
    report = graph.load(new, replace=True)
    assert content(graph) == same(new)
    assert report.removed == Removed(1, len(same(old)[0] - same(new)[0]), 0)
    assert cypher("MATCH ()-[r:FRIEND]->() WHERE r.since IS NULL RETURN count(r)") == [(1,)]


def test_a_large_removal_needs_a_yes(graph, server):
    graph.load(FRIENDS)
    before = content(graph)
    with pytest.raises(NotConfirmed, match="12 friendships and 8 people"):
        graph.load(FRIEND_LISTS, replace=True)
    for command in (["load", "--replace", FRIEND_LISTS], ["clear"], ["forget", "Lily"]):
        done = run(*command, env=server.env)
        assert (done.returncode, server.uri in done.stderr, "--yes" in done.stderr) == (
            2,
            True,
            True,
        )
    assert content(graph) == before
    assert graph.unfinished_loads() == []
    assert server.uri in run("load", "--replace", "--yes", FRIEND_LISTS, env=server.env).stdout
    assert graph.stats().people == 6


def test_other_data_outlives_replace_and_clear(graph, cypher, small_batches):
    graph.load(FRIENDS, [("hub", n) for n in range(200)])
    graph.dismiss("Lily", "LiLei")
    cypher("""MATCH (a {name: 'Tom'}), (b {name: 'Jim'}), (c {name: 'Kate'}),
        (d {name: 'Tim'}), (e {name: 'Lucy'})
        SET a.age = 30, b:Admin
        CREATE (c)-[:WORKS_AT {since: 1}]->(:Firm {name: 'Lily'}),
        (d)-[:FRIEND]->(:Dog), (e)-[:FRIEND]->(e)""")
    others = """MATCH (n) WHERE n.age = 30 OR labels(n) <> ['Person']
        RETURN labels(n), properties(n),
        [(n)<-[r]-(m) WHERE NOT n:Person | [type(r), r.since, m.name]]"""
    before = cypher(others)

    assert graph.load([("x", "y")], replace=True, confirm=True).removed == Removed(203, 212, 6)
    assert content(graph) == same([("x", "y")], ["Tom", "Jim", "Kate", "Tim", "Lily", "LiLei"])
    graph.load(FRIENDS, [("hub", n) for n in range(200)])
    assert [one.name for one in graph.suggest("Lily")] == ["HanMeimei"]

    assert graph.clear() == Removed(207, 213, 4)
    assert content(graph) == same([], ["Tom", "Jim", "Kate", "Tim"])
    assert cypher(others) == before
    graph.forget("Kate")
    assert cypher("MATCH (n) WHERE n:Firm OR n.name = 'Kate' RETURN labels(n)") == [(["Firm"],)]


def test_single_edits(graph, monkeypatch):
    assert graph.add(1, " Zoe\u0308 ")
    assert not graph.add("Zoë", "1")
    assert graph.add(1, 2)
    assert graph.dismiss(2, "Zoë")
    assert (graph.suggest(2), graph.suggest("Zoë")[0].name) == ([], "2")
    assert graph.dismiss(2, "Zoë", undo=True)
    assert graph.suggest(2)[0].name == "Zoë"
    assert graph.remove(2, 1)
    assert not graph.remove(2, 1)
    assert graph.friends(2) == []
    graph.load([("Zoë", n) for n in range(3, 9)])
    monkeypatch.setattr("graphfriends.store.forgotten.LINKS_A_TRANSACTION", 2)
    graph.forget("Zoë")
    assert content(graph) == same([], map(str, range(1, 9)))
    for edit in (graph.remove, graph.dismiss):
        with pytest.raises(UnknownPerson):
            edit(1, "Zoë")
    for bad in ((1, "1"), (1, ""), (1, "x" * 1001), (1, None), (1, "a\0")):
        with pytest.raises(BadInput):
            graph.add(*bad)


def test_loads_and_adds_at_once_give_exactly_the_union(server, graph, cypher, small_batches):
    parts = [random_pairs(60, 500, seed) for seed in range(3)]
    parts += [[pair[::-1] for pair in part] for part in parts]
    parts += [part[start : start + 60] for part in parts[2:4] for start in (0, 60)]
    singles = [pair[::-1] for pair in parts[0][:150] if pair[0] != pair[1]]

    def load(part):
        with server.open() as own:
            return own.load(part).new_friendships

    with ThreadPoolExecutor(12) as pool:
        counts = [pool.map(load, parts), pool.map(lambda pair: graph.add(*pair), singles)]
        new = sum(map(sum, counts))
    union = same(pair for part in parts for pair in part)
    assert content(graph) == union
    assert cypher(RELATIONSHIPS) == [(len(union[0]),)] == [(new,)]
    assert graph.unfinished_loads() == []
