"""Servers as they are in production: far away, behind TLS, set up by others, and not always up."""

import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import trustme
from helpers import FRIENDS, content, kill_server, random_pairs, same
from proxy import COMMIT, Proxy, once

from graphfriends import DatabaseError, FriendGraph, QueryTimeout, Removed
from graphfriends.server import connection, private
from graphfriends.store.ownership import CONSTRAINT

PAIRS = random_pairs(90, 400, seed=1)
READING_FRIENDSHIPS = b"collect(id(friend))"


def test_a_load_outlasts_an_outage(remote, proxy, graph, small_batches):
    proxy.on_request = once(b"friendIds", lambda: proxy.outage(8))
    assert remote.load(PAIRS).new_friendships == len(same(PAIRS)[0])
    assert (content(graph), graph.unfinished_loads()) == (same(PAIRS), [])


def test_a_timeout_also_bounds_the_wait_for_a_server(server, proxy):
    with FriendGraph.open(proxy.uri, ("neo4j", server.password), timeout=0.5) as graph:
        proxy.outage(4)  # within what is waited out otherwise
        with pytest.raises(DatabaseError, match="Cannot reach"):
            graph.friends("Lily")


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_whole_graph_read_outlasts_a_dropped_connection(remote, proxy, graph, is_edited):
    graph.load(PAIRS)

    def drop():
        if is_edited:
            graph.forget("7")
            graph.add("new", "1")
        proxy.drop()

    proxy.on_request = once(READING_FRIENDSHIPS, drop)
    assert content(remote) == content(graph)


def test_a_lost_reply_changes_no_report(remote, proxy, graph, small_batches):
    def losing_reply_to(statement, change, *arguments):
        sent = []

        def loses_reply(data):
            if statement in data:
                sent.append(threading.current_thread())
            return COMMIT in data and sent == [threading.current_thread()]

        proxy.loses_reply = loses_reply
        result = change(*arguments)
        assert len(sent) > 1
        return result

    assert losing_reply_to(b"MERGE (person", remote.add, "a", "b")
    assert losing_reply_to(b"CREATE (person", remote.dismiss, "a", "b")
    assert losing_reply_to(b"DELETE link", remote.remove, "a", "b")
    people, friendships = len(same(PAIRS)[1]), len(same(PAIRS)[0])
    assert losing_reply_to(b"MERGE (person", remote.load, PAIRS).new_people == people
    assert losing_reply_to(b"DETACH DELETE one", remote.clear) == Removed(people + 2, friendships)
    assert losing_reply_to(b"friendIds", remote.load, PAIRS).new_friendships == friendships


@pytest.mark.slow
def test_a_graph_restarts_a_private_server_that_crashed_and_not_one_that_was_stopped(home):
    with FriendGraph.open() as graph:
        graph.load(FRIENDS)
        kill_server(home)
        assert graph.friends("Jim") == ["Kate", "Lily"]
        private.stop(home)
        with pytest.raises(DatabaseError, match="it was stopped"):
            graph.friends("Jim")
        assert private.running(home) is None


@contextmanager
def instead_of_our_constraint(cypher, create, drop):
    cypher(f"DROP CONSTRAINT {CONSTRAINT} IF EXISTS")
    cypher(create)
    try:
        yield
    finally:
        cypher(drop)


def test_writing_beside_a_plain_index(graph, cypher):
    index = "CREATE INDEX theirs FOR (p:Person) ON p.name"
    with instead_of_our_constraint(cypher, index, "DROP INDEX theirs"):
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(lambda n: graph.add("everyone's friend", n), range(6)))
            list(pool.map(graph.load, [PAIRS, PAIRS]))
        assert cypher("MATCH (p:Person) RETURN count(p) = count(DISTINCT p.name)") == [(True,)]
        assert content(graph) == same(PAIRS + [("everyone's friend", str(n)) for n in range(6)])

        cypher("CREATE (:Person {name: '1'})")
        for write in (lambda: graph.add(1, "x"), lambda: graph.load(PAIRS, [(1, "x")])):
            with pytest.raises(DatabaseError, match="2 people are called '1'"):
                write()
        assert cypher("MATCH (p {name: 'x'}) RETURN p") == []


def test_no_constraint_is_asked_for_where_there_is_one(remote, proxy, cypher):
    theirs = "CREATE CONSTRAINT theirs FOR (p:Person) REQUIRE p.name IS UNIQUE"
    with instead_of_our_constraint(cypher, theirs, "DROP CONSTRAINT theirs"):
        requests = []
        proxy.on_request = requests.append
        remote.add("a", "b")
        remote.load(PAIRS)
        remote.load(FRIENDS, replace=True, confirm=True)
        remote.clear()
    assert b"SHOW INDEXES" in b"".join(requests)
    assert b"CREATE CONSTRAINT" not in b"".join(requests)


def test_a_timeout_behind_a_lock(server, graph, driver):
    graph.load(FRIENDS)
    with driver.session() as session, session.begin_transaction() as holding:
        holding.run("MATCH (p:Person) SET p.name = p.name").consume()
        with server.open(timeout=1) as hasty, pytest.raises(QueryTimeout):
            hasty.add("Jim", "Tom")


def test_a_client_that_stalls_before_its_commit_blocks_nobody(remote, proxy, graph, monkeypatch):
    monkeypatch.setattr("graphfriends.server.database.LOCKS_HELD_SECONDS", 0.5)
    graph.add("a", "b")
    meanwhile = []
    proxy.on_request = once(COMMIT, lambda: meanwhile.append(graph.add("a", "d")))
    assert (remote.add("a", "c"), meanwhile) == (True, [True])
    assert graph.friends("a") == ["b", "c", "d"]


@pytest.mark.parametrize("scheme", ["bolt+s", "neo4j+s"])
def test_an_untrusted_certificate(server, scheme):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with (
        Proxy(server.uri, tls) as proxy,
        pytest.raises(DatabaseError, match=r"not trusted.*SSL_CERT_FILE"),
    ):
        FriendGraph.open(f"{scheme}://{proxy.address}", ("neo4j", server.password))


def test_tls_where_there_is_none(server):
    with pytest.raises(DatabaseError, match="No encrypted connection"):
        FriendGraph.open(server.uri.replace("://", "+s://"), ("neo4j", server.password))


def test_a_slow_link_works_and_a_silent_one_is_called_so(server, proxy, monkeypatch):
    proxy.delay = 1.9  # signing in takes two round trips
    proxy.on_request = once(b"RETURN 1", lambda: setattr(proxy, "delay", 0))
    with FriendGraph.open(proxy.uri, ("neo4j", server.password)) as graph:
        assert graph.add("a", "b")
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for scheme in ("bolt", "neo4j"):
            with pytest.raises(DatabaseError, match="did not answer in time"):
                FriendGraph.open(f"{scheme}://127.0.0.1:{silent.getsockname()[1]}")


def test_a_password_that_must_be_changed(server, cypher):
    cypher("CREATE OR REPLACE USER newcomer SET PASSWORD 'first password' CHANGE REQUIRED")
    with pytest.raises(DatabaseError, match="must be changed"):
        FriendGraph.open(server.uri, ("newcomer", "first password"))
    cypher("DROP USER newcomer")
