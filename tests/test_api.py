"""Opening a graph, its errors, and graphs that are not ours."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

import polars as pl
import pytest
from helpers import FRIENDS, RANKS, run, wait_until
from proxy import once

from graphfriends import (
    BadUsage,
    DatabaseError,
    FriendGraph,
    NoGraph,
    QueryTimeout,
    ReadOnlyGraph,
    UnknownPerson,
)
from graphfriends.cypher import asking

USERS = {"label": "User", "relationship": "KNOWS", "key": "id"}


@pytest.fixture
def users(cypher):
    cypher("""CREATE (a:User {id: 9})-[:KNOWS]->(b:User {id: 2})-[:KNOWS]->(c:User {id: 10}),
        (b)-[:KNOWS]->(d:User {id: -5})-[:MUTED]->(a), (:User {id: 77})""")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("lily", "Lily"), ("Lilly", "Lily"), ("Meimei", "HanMeimei"), ("Cate", "Kate")],
)
def test_an_unknown_person_gets_near_names(graph, typed, meant):
    graph.load(FRIENDS)
    for engine in (graph, FriendGraph.from_files(FRIENDS)):
        for ask in (engine.suggest, engine.friends, lambda name: engine.common("Tom", name)):  # noqa: B023
            with pytest.raises(UnknownPerson) as raised:
                ask(typed)
            assert (raised.value.name, raised.value.near[0]) == (typed, meant)


def test_slips_are_found_beyond_the_people_that_are_scanned(graph, monkeypatch):
    monkeypatch.setattr("graphfriends.model.hints.PEOPLE_SCANNED", 0)
    graph.load(FRIENDS)
    slips = ["hanmeimei", "HanMeimie", "HanMemei", "HanMeimeii", "NanMeimei", "HanMeimei?"]
    for engine in (graph, FriendGraph.from_files(FRIENDS)):
        for typed, near in [*((slip, ("HanMeimei",)) for slip in slips), ("Meimei", ())]:
            with pytest.raises(UnknownPerson) as raised:
                engine.friends(typed)
            assert raised.value.near == near


def test_an_empty_database_says_what_to_do(graph):
    with pytest.raises(UnknownPerson, match="graphfriends load"):
        graph.suggest("Lily")


def test_a_driver_of_your_own_stays_open(driver, graph):
    with FriendGraph.open(driver=driver) as borrowed:
        borrowed.add("a", "b")
    assert driver.execute_query("MATCH (p:Person) RETURN count(p)").records[0][0] == 2
    with pytest.raises(BadUsage, match="closed"):
        borrowed.friends("a")


def test_a_server_that_cannot_be_used_is_one_line(server, home):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        failures = [
            ({"NEO4J_PASSWORD": "not it"}, "Wrong user or password"),
            ({"NEO4J_DATABASE": "nope"}, "There is no database nope"),
            ({"NEO4J_URI": f"neo4j://127.0.0.1:{closed.getsockname()[1]}"}, "Cannot reach"),
            ({"NEO4J_URI": "http://127.0.0.1"}, "not a Neo4j address"),
        ]
        for change, words in failures:
            done = run("suggest", "Lily", env=server.env | change)
            assert (done.returncode, done.stderr.count("\n"), words in done.stderr) == (
                3,
                1,
                True,
            ), done.stderr
    assert not home.path.exists()
    assert "secret" not in run("stats", "--uri", "bolt://neo4j:secret@127.0.0.1:1").stderr


def test_the_server_enforces_a_timeout(server, cypher):
    # Enough paths for a query to outlast its timeout.
    cypher("""UNWIND range(0, 599) AS n CREATE (p:Person {name: toString(n)})
        WITH collect(p) AS all
        UNWIND all[..300] AS a UNWIND all[300..] AS b CREATE (a)-[:FRIEND]->(b)""")
    cypher(
        "MATCH (a:Person {name: '0'}), (b:Person {name: '1'}) "
        "UNWIND range(1, 30000) AS n CREATE (a)-[:FRIEND]->(b)"
    )
    with server.open(timeout=0.001) as graph, pytest.raises(QueryTimeout) as raised:
        for _ in range(200):  # the server looks at the clock only now and then
            graph.suggest("300", rank="jaccard")
    assert isinstance(raised.value, DatabaseError)
    cypher("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS")


def test_threads_share_one_graph_while_it_changes(graph):
    graph.load(FRIENDS)
    questions = [(name, rank) for name in ("Lily", "Tom", "LiLei") for rank in RANKS]

    def ask(question, graph=graph):
        return graph.suggest(question[0], 2, rank=question[1], fill="popular")

    def toggle():
        while not is_done.is_set():
            assert graph.add("Lily", "HanMeimei") and graph.remove("Lily", "HanMeimei")

    states = (
        FriendGraph.from_files(FRIENDS),
        FriendGraph.from_files(FRIENDS, [("Lily", "HanMeimei")]),
    )
    is_done = threading.Event()
    with ThreadPoolExecutor(16) as pool:
        in_memory = list(pool.map(ask, questions * 10, [states[0]] * 10 * len(questions)))
        writer = pool.submit(toggle)
        try:
            found = set()

            def has_seen_both():
                found.update(pool.map(lambda _: tuple(graph.common("Lily", "Kate")), range(50)))
                return len(found) > 1

            wait_until(has_seen_both)
            elsewhere = list(pool.map(lambda _: ask(("Jim", "mutual")), range(50)))
        finally:
            is_done.set()
        writer.result()
    assert found == {tuple(state.common("Lily", "Kate")) for state in states}
    assert {answer[0].name for answer in elsewhere} <= {
        ask(("Jim", "mutual"), s)[0].name for s in states
    }
    assert in_memory == list(map(ask, questions)) * 10


def test_filling_scans_once_until_the_graph_changes(graph, monkeypatch):
    graph.load(FRIENDS, [("Newcomer", None)])
    scans, scan = [], asking.popular
    monkeypatch.setattr(asking, "popular", lambda *arguments: scans.append(1) or scan(*arguments))
    assert graph.suggest("Newcomer") == []
    for _ in range(3):
        found = graph.suggest("Newcomer", 2, fill="popular", exclude="HanMeimei")
        assert [(one.name, one.mutual) for one in found] == [("Lily", 0), ("Kate", 0)]
    assert len(scans) == 1
    graph.load([("Star", n) for n in range(9)])
    assert graph.suggest("Newcomer", 1, fill="popular")[0].name == "Star"


def test_popularity_that_was_read_during_a_write_is_not_kept(graph, remote, proxy):
    graph.load([("a", "b"), ("y", "z"), ("Newcomer", None)])

    def most_popular():
        return remote.suggest("Newcomer", 1, fill="popular")[0].name

    proxy.on_request = once(b"MERGE (person", most_popular)
    remote.add("z", "x")
    assert most_popular() == "z"


def test_one_person_is_not_several():
    graph = FriendGraph.from_files([(1, 2), (2, 12)])
    assert list(graph.suggest_each("12")) == list(graph.suggest_each(12)) == ["12"]


def test_uuids_are_people(graph):
    a, b, c = (UUID(int=n) for n in range(3))
    graph.load([(a, b)], {b: [c]})
    in_memory = FriendGraph.from_files(pl.DataFrame({"person": [a, b], "friend": [b, c]}))
    for engine in (graph, in_memory):
        assert [one.name for one in engine.suggest(a)] == [str(c)]
        assert engine.suggest(a, exclude=c) == engine.suggest(a, exclude_pairs=[(c, a)]) == []


def test_integer_keys(server, cypher, users, caplog):
    with server.open(**USERS) as graph:
        assert "no index on User.id" in caplog.text
        assert [one.name for one in graph.suggest(9)] == ["10", "-5"]
        assert [one.name for one in graph.suggest("9", exclude=10)] == ["-5"]
        unblocked = graph.suggest(9, exclude_relationship="MUTED", fill="popular")
        assert [one.name for one in unblocked] == ["10", "77"]
        assert graph.common(10, -5) == ["2"]
        assert graph.export().rows() == [("2", "9"), ("2", "10"), ("2", "-5"), ("77", None)]
        assert len(graph.evaluate(hide=0.3)) == 5
        graph.suggest(9, exclude_relationship="SNOOZED")
        assert "No SNOOZED relationship exists" in caplog.text
        with pytest.raises(UnknownPerson):
            graph.friends("09")
    cypher("CREATE CONSTRAINT user_id FOR (u:User) REQUIRE u.id IS UNIQUE")
    mapping = {f"GRAPHFRIENDS_{part.upper()}": value for part, value in USERS.items()}
    done = run("friends", "10", env=server.env | mapping)
    cypher("DROP CONSTRAINT user_id")
    assert (done.stdout, done.stderr) == ("friend\n2\n", "")


def test_their_graph_is_only_read(server, cypher, users):
    state = "MATCH (n) RETURN n.id, COUNT { (n)--() }"
    before = cypher(state), cypher("SHOW INDEXES YIELD name")
    with server.open(**USERS) as graph:
        writes = [(graph.load, [FRIENDS]), (graph.clear, []), (graph.forget, [9])]
        for write, arguments in writes + [
            (edit, [9, 2]) for edit in (graph.add, graph.remove, graph.dismiss)
        ]:
            with pytest.raises(ReadOnlyGraph):
                write(*arguments)
    assert (cypher(state), cypher("SHOW INDEXES YIELD name")) == before


def test_a_wrong_identifier_names_the_right_ones(server, graph, users):
    for ask in (lambda: graph.suggest(9), graph.suggest_all, graph.stats):
        with pytest.raises(NoGraph, match="Its labels are User"):
            ask()
    for change, words in (
        ({"key": "uid"}, "from: id"),
        ({"relationship": "LIKES"}, "KNOWS, MUTED"),
    ):
        with pytest.raises(NoGraph, match=words):
            server.open(**USERS | change)
    with pytest.raises(BadUsage):
        server.open(label="x\\u0060) DETACH DELETE (n")
