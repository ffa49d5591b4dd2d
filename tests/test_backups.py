"""Backing up, restoring, and opening what an earlier release stored."""

import itertools
import json
import os
import random
import subprocess
import tarfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import polars as pl
import pytest
from helpers import (
    AWKWARD_NAMES,
    COMMAND,
    EXPECTED,
    FRIENDS,
    content,
    random_pairs,
    run,
    same,
    wait_until,
)

from graphfriends import (
    Backup,
    BadInput,
    DatabaseError,
    FriendGraph,
    GraphFriendsError,
    NotConfirmed,
    UnfinishedLoad,
)
from graphfriends.server.database import Database
from graphfriends.store import backups, batches, importer
from graphfriends.store.backup_file import read_backup

NODES = """MATCH (n) RETURN labels(n), n {.*, graphfriends_attributes: COLLECT {
    UNWIND n.graphfriends_attributes AS key RETURN key ORDER BY key }} ORDER BY n.name, n.hash"""
LINKS = """MATCH (a)-[r]-(b) WHERE type(r) = 'FRIEND' OR startNode(r) = a
    RETURN a.name, type(r), b.name, properties(r) ORDER BY a.name, type(r), b.name"""
# Neo4j packs a short name into fewer bits than grep would find.
SECRET = "Zebediah Quixote, who asked that every byte of his name be erased (李雷)"


def everything(cypher):
    return list(map(tuple, cypher(NODES))), list(map(tuple, cypher(LINKS)))


def fill(graph):
    rows = [
        (a, b, f"{2000 + n}-01-02T03:04:05Z")
        for n, (a, b) in enumerate(itertools.pairwise(AWKWARD_NAMES))
    ]
    frame = pl.DataFrame(rows, ["a", "b", "at"], orient="row")
    graph.load(frame, columns=["a", "b"], since="at", missing="")
    graph.load(FRIENDS, [("Alone", None)])
    values = {
        "n": 1,
        "x": 1.5,
        "ok": True,
        "day": date(1, 2, 3),
        "at": datetime(2026, 1, 1, 1, 1, 1, 5, UTC),
    }
    graph.set_person("Lily", **values, discoverable=False, bio='two\nlines, "quoted" \\')
    graph.set_person("Tom", n="one", **{"a:b (c); {d}`": "=1"})
    graph.set_person("Jim", n=2)
    graph.block("Tom", "Lily"), graph.request("Jim", "LiLei"), graph.dismiss("Kate", "Tim")
    graph.add(SECRET, "Lily"), graph.set_person(SECRET, bio=SECRET + " lives here")
    graph.forget(SECRET)


def files_with(text, folder):
    found = subprocess.run(["grep", "-rla", text, folder], capture_output=True, text=True)
    return found.stdout.splitlines()


def test_a_backup_restores_whole_on_another_server_and_in_place(home, graph, cypher, tmp_path):
    fill(graph)
    before, file = everything(cypher), tmp_path / "graph.backup"
    file.touch(0o644)
    assert graph.backup(file) == Backup(graph.stats().people, graph.stats().friendships, 3)
    assert file.stat().st_mode & 0o777 == 0o600
    with zipfile.ZipFile(file) as archive:
        assert not [name for name in archive.namelist() if SECRET.encode() in archive.read(name)]

    assert run("restore", file).returncode == 0  # into a new home, so it does not ask
    other = Database(home=home)
    assert everything(other.read) == before
    other.close()

    graph.load(
        random_pairs(20, 30, 1), people={"Kate": {"age": 5, "friends_visible": False}, 1: {}}
    )
    graph.set_person("Lily", n=7, discoverable=None), graph.block("Tom", "Lily", undo=True)
    graph.add("Tom", "Lily"), graph.block("Kate", "Lily"), graph.add("Jim", "LiLei")
    with pytest.raises(NotConfirmed, match="replace"):
        graph.restore(file)
    graph.restore(file, confirm=True)
    assert everything(cypher) == before


@pytest.mark.slow
def test_a_restore_on_the_private_server_leaves_no_byte_of_someone_forgotten(home, tmp_path):
    with FriendGraph.open() as graph:
        graph.load(FRIENDS, [(SECRET, "Lily")])
        graph.backup(tmp_path / "before")
        graph.forget(SECRET)
        assert files_with(SECRET, home.path)
        assert run("restore", tmp_path / "before").returncode == 2
        done = run("restore", tmp_path / "before", "--yes")
        assert "Skipped 1 person who had been forgotten since" in done.stdout
        assert files_with(SECRET, home.path) == []
        assert files_with("HanMeimei", home.path)
        assert graph.load([(SECRET, "Tom")]).skipped_forgotten == 1
        assert (graph.stats().people, graph.stats().friendships) == (8, 12)

        graph.add("Later", "Lily")
        before = content(graph)
        with subprocess.Popen([COMMAND, "restore", tmp_path / "before", "--yes"]) as restoring:
            wait_until(lambda: list(home.neo4j.glob("building-*/data")))
            restoring.kill()
        wait_until(lambda: not list(home.neo4j.glob("building-*")))
        assert content(graph) == before


@pytest.mark.slow
def test_what_must_outlive_a_restore_does_so_though_it_comes_during_one(
    home, tmp_path, monkeypatch
):
    build, other = importer._build, Database(home=home)
    with FriendGraph.open() as graph:
        graph.load(FRIENDS)
        graph.backup(file := tmp_path / "backup")
        for edit in (lambda: graph.forget("Lily"), lambda: other.run("CREATE (:Note)")):
            monkeypatch.setattr(importer, "_build", lambda *given, e=edit: (build(*given), e()))
            graph.restore(file, confirm=True)
            assert (graph.stats().people, graph.is_forgotten("Lily")) == (7, True)
        assert len(other.read("MATCH (note:Note) RETURN note")) == 1
    other.close()


def test_a_home_of_format_1_opens_whole(home, tmp_path, caplog):
    """Release 0.1.0 wrote it, from examples/friends.txt and a dismissal. The rest was added in
    Cypher: two properties, a BLOCKED, and a `since` on one friendship."""
    with tarfile.open(EXPECTED / "home-format-1.tar.xz") as archive:
        archive.extractall(home.path, filter="data")
    theirs = """MATCH (n) WHERE n.age = 30 OR n.city = 'Oslo' OR (n)-[:BLOCKED {reason: 'spam'}]->()
        RETURN n.name ORDER BY n.name"""
    with FriendGraph.open() as graph:
        database = graph._stored.statements.database
        assert content(graph) == same(map(str.split, FRIENDS.read_text().splitlines()))
        assert json.loads((home.neo4j / "format.json").read_text())["format"] == 2
        assert [one.name for one in graph.suggest("Lily")] == ["HanMeimei"]
        assert graph.score("Tom", "Jim")[0].relation == "blocked"
        assert graph.export().columns == ["person", "friend"]

        before = everything(database.read)
        graph.backup(tmp_path / "backup")
        graph.add("Later", "Lily")
        graph.restore(tmp_path / "backup", confirm=True)
        assert "restored in place" in caplog.text
        assert everything(database.read) == before

        graph.set_person("Tom", height=180), graph.set_person("Lily", age=20)
        assert graph.clear().kept == ("Jim", "Kate", "Tom")
        assert [row[0] for row in database.read(theirs)] == ["Jim", "Kate", "Tom"]
        assert graph.attributes("Tom", ["age", "height"]) == {"Tom": {"age": 30, "height": None}}


def test_a_backup_into_a_closed_pipe_is_an_error(graph):
    graph.load(FRIENDS)
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb"), pytest.raises(GraphFriendsError, match="Cannot write"):
        graph.backup(f"/dev/fd/{writing}")


def test_a_damaged_or_newer_file_changes_nothing(graph, tmp_path):
    graph.load(FRIENDS, people={"Lily": {"age": 20}})
    graph.backup(file := tmp_path / "backup")
    data, whole, rng = file.read_bytes(), read_backup(file).snapshot.digest, random.Random(1)
    refused = 0
    for place in rng.sample(range(len(data)), 300):
        file.write_bytes(
            data[:place] + bytes([data[place] ^ 1 << rng.randrange(8)]) + data[place + 1 :]
        )
        try:
            assert read_backup(file).snapshot.digest == whole
        except BadInput:
            refused += 1
    assert refused > 100

    graph.add("Later", "Lily")
    before = content(graph)
    for damaged in (data[:-30], b"", FRIENDS.read_bytes()):
        file.write_bytes(damaged)
        with pytest.raises(BadInput, match="damaged, or is no backup"):
            graph.restore(file, confirm=True)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("manifest.json", '{"kind": "graphfriends backup", "format": 2}')
    with pytest.raises(BadInput, match="newer graphfriends"):
        graph.restore(file, confirm=True)
    assert content(graph) == before


def test_elsewhere_a_restore_that_is_cut_short_is_unfinished(graph, tmp_path, monkeypatch):
    graph.load(FRIENDS)
    graph.backup(file := tmp_path / "backup")
    before = content(graph)
    graph.add("Later", "Lily")
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(batches, "remove_friendships", lambda *_: 1 / 0)
        graph.restore(file, confirm=True)
    for job in (graph.export, lambda: graph.backup(tmp_path / "other")):
        with pytest.raises(UnfinishedLoad, match="graphfriends restore"):
            job()
    graph.restore(file, confirm=True)
    assert content(graph) == before


def test_beside_a_busy_writer_a_backup_is_a_state_that_the_graph_had(graph, driver, tmp_path):
    """Each step of the writer moves a number on in a friendship and in two attributes at once."""
    graph.load([(n, None) for n in range(50)], people={0: {"step": 0}, 49: {"step": 0}})
    graph.add("hub", 0)
    step = """MATCH (hub:Person {name: 'hub'})-[old]-(), (a:Person {name: '0'})
        MATCH (b:Person {name: '49'}), (next:Person {name: toString($step % 50)})
        SET a.step = $step, b.step = $step DELETE old CREATE (hub)-[:FRIEND]->(next)"""
    ended, steps = threading.Event(), []

    def write():
        while not ended.is_set():
            driver.execute_query(step, step=len(steps) + 1)  # it retries after a deadlock
            steps.append(None)

    writer = threading.Thread(target=write)
    writer.start()
    try:
        for _ in range(5):
            seen = len(steps)
            wait_until(lambda: len(steps) > seen + 5)  # noqa: B023
            graph.backup(tmp_path / "backup")
            saved = read_backup(tmp_path / "backup").snapshot
            (number,) = saved.attribute("step").values
            assert saved.friends_of("hub") == [str(number % 50)]
    finally:
        ended.set()
        writer.join()


def test_a_backup_holds_off_those_who_only_add_new_people(graph, cypher, tmp_path):
    ended, numbers = threading.Event(), itertools.count()

    def sign_up():
        while not ended.is_set():
            graph.add(f"a{next(numbers)}", f"b{next(numbers)}")
            graph.set_person(f"c{next(numbers)}", age=1)

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(sign_up) for _ in range(3)]
        try:
            wait_until(lambda: next(numbers) > 100 and graph.stats().friendships > 10)
            saved = graph.backup(tmp_path / "backup")
        finally:
            ended.set()
    assert [writer.result() for writer in writers] == [None] * 3
    described = read_backup(tmp_path / "backup").snapshot.described_count
    assert saved.people == 2 * saved.friendships + described
    assert cypher("MATCH (n:!Person) RETURN n") == []


def test_a_backup_says_when_it_could_get_no_such_state(graph, cypher, tmp_path, monkeypatch):
    graph.load(FRIENDS)
    read = backups.read_snapshot
    monkeypatch.setattr(
        backups, "read_snapshot", lambda *given: cypher("CREATE ()") or read(*given)
    )
    with pytest.raises(DatabaseError, match="changed during each"):
        graph.backup(tmp_path / "backup")
    assert not (tmp_path / "backup").exists()
