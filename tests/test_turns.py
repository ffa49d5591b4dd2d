"""Loads that overlap or are cut short, and what the whole-graph jobs make of them."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from helpers import (
    FRIENDS,
    content,
    in_small_batches,
    random_pairs,
    run,
    same,
    wait_until,
    write_pairs,
)
from proxy import once

from graphfriends import BadInput, BadUsage, NotConfirmed, QueryTimeout, UnfinishedLoad
from graphfriends.cypher import writing
from graphfriends.store import marks

OLD, NEW = random_pairs(90, 400, seed=1), random_pairs(90, 400, seed=2)
MARKS = "MATCH (load:GraphfriendsLoad) RETURN load"


@contextmanager
def interrupted_in(monkeypatch, step):
    """Let one batch through, and then press Ctrl-C."""
    write = getattr(writing, step)

    def write_and_stop(*arguments):
        write(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(writing, step, write_and_stop)
        yield


@pytest.fixture
def slow_batches(monkeypatch, small_batches):
    add = writing.add_friendships
    monkeypatch.setattr(writing, "add_friendships", lambda *given: time.sleep(0.2) or add(*given))


def test_whole_graph_jobs_wait_for_a_live_load(server, graph, slow_batches):
    with ThreadPoolExecutor() as pool:
        load = pool.submit(graph.load, OLD)
        wait_until(graph.unfinished_loads)
        with server.open(timeout=0.2) as hasty, pytest.raises(QueryTimeout):
            hasty.export()
        assert content(graph) == same(OLD)
        load.result()


def test_a_load_that_comes_and_goes_during_a_read(graph, remote, proxy):
    graph.load(OLD)
    others = [(a, f"new {b}") for a, b in NEW]
    replace = lambda: graph.load(others, replace=True, confirm=True)  # noqa: E731
    proxy.on_request = once(b"collect(id(friend))", replace)
    assert content(remote) == same(others)


def test_after_a_dead_load_they_refuse(server, graph, monkeypatch, small_batches, tmp_path):
    file = write_pairs(tmp_path / "old.txt", OLD)
    with interrupted_in(monkeypatch, "add_friendships"):
        graph.load(file)
    for job in (graph.suggest_all, graph.common_all, graph.export, graph.evaluate):
        with pytest.raises(UnfinishedLoad):
            job()
    done = run("export", env=server.env)
    assert (done.returncode, done.stdout) == (3, "")
    assert done.stderr.endswith(f"accept`, or finish it with: graphfriends load {file}\n")
    assert "A load is unfinished" in run("stats", env=server.env).stderr

    assert "1 unfinished load" in run("accept", env=server.env).stdout
    assert set() < content(graph)[0] < same(OLD)[0]


def test_only_the_same_data_finishes_a_load(graph, cypher, monkeypatch, small_batches, tmp_path):
    file = tmp_path / "table.csv"
    rows = [f"{a},{b},{'a' if n % 2 else 'b'}\n" for n, (a, b) in enumerate(OLD)]
    file.write_text("user,friend,status\n" + "".join(rows))
    renamed = [(f"x{a}", f"x{b}") for a, b in OLD]
    for unfinished, different in (
        (lambda: graph.load(file, where="status=a"), lambda: graph.load(file, where="status=b")),
        (lambda: graph.load(renamed), lambda: graph.load([(a + "!", b + "!") for a, b in renamed])),
        (lambda: graph.load(NEW, replace=True, confirm=True), lambda: graph.load(NEW)),
    ):
        with interrupted_in(monkeypatch, "add_friendships"):
            unfinished()
        different()
        assert len(graph.unfinished_loads()) == 1
        unfinished()
        assert cypher(MARKS) == []


def test_a_load_after_an_interrupted_clear(graph, monkeypatch, small_batches):
    graph.load(OLD)
    with interrupted_in(monkeypatch, "unlink_people"):
        graph.clear()
    assert graph.unfinished_loads() == ["graphfriends clear"]
    graph.load(OLD)
    assert (graph.unfinished_loads(), content(graph)) == ([], same(OLD))

    with interrupted_in(monkeypatch, "unlink_people"):
        graph.clear()
    graph.load(FRIENDS)  # part of the old graph is still there
    (advice,) = graph.unfinished_loads()
    assert ("clear" in advice, "--replace" in advice) == (False, True)


def test_a_mark_in_stored_format_1(graph, cypher):
    command = f"graphfriends load {FRIENDS}"
    cypher("CREATE (:GraphfriendsLoad {input: $i, command: $c})", i=str(FRIENDS), c=command)
    assert graph.unfinished_loads() == [command]
    with pytest.raises(UnfinishedLoad):
        graph.export()
    graph.load(FRIENDS)
    assert cypher(MARKS) == []


def test_replacements_run_one_at_a_time(graph, cypher, slow_batches):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda pairs: graph.load(pairs, replace=True, confirm=True), [OLD, NEW]))
    assert content(graph) in (same(OLD), same(NEW))
    assert cypher(MARKS) == []


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_a_silent_replacement_is_taken_over(server, graph, monkeypatch, tmp_path, how):
    monkeypatch.setattr(marks, "LEASE_SECONDS", 2)
    file = write_pairs(tmp_path / "big.txt", random_pairs(500, 5000, seed=3))
    command = in_small_batches(
        "load", "--replace", file, setup="marks.LEASE_SECONDS = database.LOCKS_HELD_SECONDS = 2"
    )
    with subprocess.Popen(command, env=os.environ | server.env) as first:
        wait_until(graph.unfinished_loads)
        first.send_signal(how)
        try:
            with pytest.raises(UnfinishedLoad):
                graph.export()
            graph.load(NEW, replace=True, confirm=True)
            assert content(graph) == same(NEW)
        finally:
            first.send_signal(signal.SIGCONT)
    if how == signal.SIGSTOP:
        assert (first.returncode, len(graph.unfinished_loads())) == (3, 1)


def test_a_failed_dump_replaces_nothing(server, graph):
    graph.load(FRIENDS)
    before = content(graph)
    for dump, words in (("user,friend\n", "graphfriends clear"), ("10,20\n30,4", "cut short")):
        done = run("load", "-", "--replace", "--yes", stdin=dump, env=server.env)
        assert (done.returncode, words in done.stderr) == (1, True)
    with pytest.raises(BadInput, match="holds nobody"):
        graph.load([], replace=True, confirm=True)
    assert content(graph) == before
    for dump in ("1,2", "[[1, 2],\n[2, 1]]", "1,2\r2,1\r"):
        assert run("load", "-", "--replace", "--yes", stdin=dump, env=server.env).returncode == 0
        assert content(graph) == same([("1", "2")])


def test_max_removed(server, graph, tmp_path):
    star = [("0", str(n)) for n in range(1, 11)]
    graph.load(star)
    with pytest.raises(NotConfirmed, match=r"share of 0\.3"):
        graph.load(star[3:], replace=True, confirm=True, max_removed=0.25)
    for mistake in ({"max_removed": 0.5}, {"max_removed": 25, "replace": True}):
        with pytest.raises(BadUsage, match="max-removed"):
            graph.load(star, **mistake)
    assert content(graph) == same(star)
    file = write_pairs(tmp_path / "fewer.txt", star[3:])
    assert run("load", file, "--replace", "--max-removed", "30%", env=server.env).returncode == 0
    assert content(graph) == same(star[3:])
