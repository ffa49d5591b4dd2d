"""Loads that are killed, raced or starved, on a private server."""

import resource
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import psutil
import pytest
from conftest import throw_away
from helpers import (
    AWKWARD_NAMES,
    COMMAND,
    FRIENDS,
    content,
    has_ended,
    in_small_batches,
    kill_server,
    random_pairs,
    run,
    same,
    wait_until,
    write_pairs,
)

from graphfriends import DatabaseError, FriendGraph
from graphfriends.cypher import scanning
from graphfriends.cypher.statements import Statements
from graphfriends.server import private, swap
from graphfriends.server.database import Database
from graphfriends.store import importer, settled

EXAMPLE = [tuple(line.split()) for line in FRIENDS.read_text().splitlines()]


def relationships(home):
    database = Database(home=home)
    try:
        return database.read("MATCH ()-[r:FRIEND]->() RETURN count(r)")[0][0]
    finally:
        database.close()


@pytest.mark.slow
def test_livejournal_from_a_new_home_after_a_killed_import(home, public):
    file = public / "soc-LiveJournal1Adj.txt.gz"
    for kills_children in (False, True):
        with subprocess.Popen([COMMAND, "load", file]) as loader:
            wait_until(lambda: list(home.neo4j.glob("building-*/data/databases/neo4j/*")))
            children = psutil.Process(loader.pid).children()
            for process in (*children, loader) if kills_children else [loader]:
                process.kill()
        if not kills_children:
            wait_until(lambda: not list(home.neo4j.glob("building-*")), seconds=20)
            wait_until(lambda: all(map(has_ended, children)), seconds=20)  # noqa: B023
    assert "Added 49,995 people and 330,798 friendships" in run("load", file).stdout
    assert not list(home.neo4j.glob("building-*"))
    published = (public / "soc-LiveJournal1Adj.top10-sample").read_text().splitlines()
    assert len(published) == 11
    with FriendGraph.open() as stored:
        assert stored.unfinished_loads() == []
        for graph in (stored, FriendGraph.from_files(file)):
            for person, top in map(str.split, published):
                assert [one.name for one in graph.suggest(person)] == top.split(",")


@pytest.mark.slow
def test_the_importer_destroys_nothing(home, monkeypatch):
    monkeypatch.setattr(importer, "WORTH_RESTARTING", 1)
    pairs = list(pairwise(AWKWARD_NAMES))
    builds, build = [], importer._build
    other = Database(home=home)

    def build_while_someone_writes(*arguments):
        builds.append(build(*arguments))
        if len(builds) == 1:
            other.run("CREATE (:Note)")

    monkeypatch.setattr(importer, "_build", build_while_someone_writes)
    with FriendGraph.open() as graph:
        other.run("CREATE INDEX theirs FOR (n:Note) ON n.text")
        graph.load(pairs)
        assert not builds
        graph.clear()
        assert not builds
        other.run("DROP INDEX theirs")

        graph.load(pairs)
        assert (len(builds), content(graph)) == (1, same(pairs))
        assert other.run("MATCH (n:Note) DELETE n RETURN count(*)")[0][0] == 1
        other.run("MATCH (n) DETACH DELETE n")

        before = private.running(home)
        assert graph.load(pairs).new_friendships == len(pairs)
        assert (len(builds), content(graph)) == (2, same(pairs))
        assert private.running(home).uri == before.uri
        # Another client carries on across the swap, and finds the store as a Bolt load leaves it.
        assert other.read("MATCH (n) RETURN DISTINCT labels(n), keys(n)")[0].values() == [
            ["Person"],
            ["name"],
        ]
        assert len(other.read("SHOW CONSTRAINTS")) == 1

        # A large write stands in the log for a while before it shows in the graph.
        other.run("MATCH (n) DETACH DELETE n")
        with ThreadPoolExecutor() as pool:
            write = pool.submit(other.run, "UNWIND range(1, 100000) AS n CREATE (:Note {n: n})")
            wait_until(lambda: scanning.committing(Statements(other)) or write.done())
            graph.load(pairs)
        assert len(builds) == 2
        assert other.read("MATCH (n:Note) RETURN count(n)")[0][0] == 100_000
    other.close()


def test_a_commit_that_never_ends_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(settled, "COMMIT_SECONDS", 0.1)
    monkeypatch.setattr(scanning, "committing", lambda statements: {"stuck"})
    assert not settled.commits_have_ended(None)


@pytest.mark.slow
def test_a_copy_of_a_running_home_gets_its_own_server(home, tmp_path):
    assert run("load", FRIENDS).returncode == 0
    original = private.running(home)
    with throw_away(tmp_path / "copy") as copy:
        subprocess.run(["cp", "-a", home.path, copy.path], check=True)
        in_copy = {"GRAPHFRIENDS_HOME": str(copy.path)}
        assert run("server", "stop", env=in_copy).stdout == "It was not running.\n"
        assert relationships(home) == 12
        private.stop(home)
        assert "removed 8 people" in run("clear", "--yes", env=in_copy).stdout
        assert private.running(copy).bolt_port != original.bolt_port
    assert relationships(home) == 12


@pytest.mark.parametrize("already_moved", [[], ["databases"]])
def test_a_swap_that_was_cut_short_is_finished(home, already_moved):
    for part in ("databases", "transactions"):
        new = home.data if part in already_moved else home.neo4j / "ready-to-swap"
        for place, age in ((home.data, "old"), (new, "new")):
            (place / part / "neo4j").mkdir(parents=True, exist_ok=True)
            (place / part / "neo4j" / "file").write_text(age)
    swap.finish_swap(home)
    assert [file.read_text() for file in home.neo4j.rglob("file")] == ["new", "new"]


@pytest.mark.slow
def test_kills_and_a_failing_disk_lose_nothing(home, tmp_path):
    pairs = random_pairs(2000, 20_000, seed=1)
    file = write_pairs(tmp_path / "my friends.txt", pairs)
    assert run("load", FRIENDS).returncode == 0

    def check_and_get_the_advice():
        done = run("suggest", "Lily")
        assert "HanMeimei\t3" in done.stdout
        return shlex.split(done.stderr.partition("finish it with: graphfriends")[2])

    for victim in ("server", "loader"):
        before = relationships(home)
        with subprocess.Popen(
            in_small_batches("load", file), stderr=subprocess.PIPE, text=True
        ) as loader:
            wait_until(lambda: relationships(home) > before)  # noqa: B023
            loader.kill() if victim == "loader" else run("server", "stop")
            message = loader.stderr.read()
        if victim == "server":
            assert (loader.returncode, "it was stopped" in message) == (3, True)
        assert check_and_get_the_advice() == ["load", str(file)]

    kill_server(home)
    assert check_and_get_the_advice() == ["load", str(file)]

    # No file may grow: every write fails, as on a full disk.
    log_size = swap.write_mark(home).size
    server = psutil.Process(private.running(home).pid)
    server.rlimit(resource.RLIMIT_FSIZE, (log_size + 100_000,) * 2)
    done = run("load", file)
    assert (done.returncode, "cannot write to the disk" in done.stderr) == (3, True), done.stderr
    run("server", "stop")

    assert run(*check_and_get_the_advice()).returncode == 0
    assert run("suggest", "Lily").stderr == ""
    with FriendGraph.open() as graph:
        assert content(graph) == same(EXAMPLE + pairs)
    assert relationships(home) == len(same(EXAMPLE + pairs)[0])


@pytest.mark.slow
def test_a_server_out_of_memory(home, monkeypatch):
    monkeypatch.setenv("GRAPHFRIENDS_HEAP", "150m")
    monkeypatch.setattr("graphfriends.store.batches.BATCH_SIZE", 10**7)
    monkeypatch.setattr("graphfriends.server.database.TROUBLE_SECONDS", 0)
    with FriendGraph.open() as graph:
        graph.load(FRIENDS)
        with pytest.raises(DatabaseError, match=r"(?s)ut of memory.*GRAPHFRIENDS_HEAP"):
            graph.load(
                [
                    (a.ljust(900, "x"), b.ljust(900, "x"))
                    for a, b in random_pairs(900, 250_000, seed=1)
                ]
            )
        assert graph.common("Lily", "HanMeimei") == ["Kate", "Lucy", "Tim"]
        assert len(graph.unfinished_loads()) == 1
