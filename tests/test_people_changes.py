"""Attributes, links, dates and forgetting, on a real server."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta

import polars as pl
import pytest
from helpers import FRIENDS, content, random_pairs, run, same

from graphfriends import BadInput, BadUsage, NotConfirmed, UnfinishedLoad, UnknownPerson
from graphfriends.store import batches, bulk, reading, writer

PEOPLE = "MATCH (p:Person) RETURN p.name, p {.*, name: null, graphfriends_attributes: null}"
LINKS = "MATCH (a)-[r:!FRIEND]->(b) RETURN a.name, type(r), b.name ORDER BY a.name, type(r), b.name"


@pytest.fixture(params=["one transaction", "offered", "compared"])
def any_way(request, monkeypatch):
    if request.param != "one transaction":
        monkeypatch.setattr(writer, "ONE_TRANSACTION", 0)
    if request.param == "compared":
        monkeypatch.setattr(bulk, "WORTH_COMPARING", 0)
        monkeypatch.setattr(bulk, "READING_ADVANTAGE", 1000)


def attributes(cypher):
    found = {name: {k: v for k, v in row.items() if v is not None} for name, row in cypher(PEOPLE)}
    return {name: values for name, values in found.items() if values}


def suggested(graph, person):
    return [one.name for one in graph.suggest(person, fill="popular")]


def test_set(server, graph, cypher):
    typed = "age=30", "zip=007", "Discoverable=no", "name=42", "born=1990-01-02", "ok=True", "x=a=b"
    assert run("set", "Ann", *typed, env=server.env).returncode == 0
    expected = {"age": 30, "zip": "007", "discoverable": False, "display_name": "42"}
    expected |= {"born": date(1990, 1, 2), "ok": True, "x": "a=b"}
    assert graph.attributes("Ann", expected) == {"Ann": expected}
    assert not graph.set_person("Ann", age=30, city=None)
    assert graph.set_person("Ann", **dict.fromkeys(expected, ""))
    assert cypher("MATCH (n) RETURN keys(n)") == [(["name"],)]
    for bad in ({"discoverable": "maybe"}, {"friend_visible": False}, {"x": [1]}, {"x": "a\0"}):
        with pytest.raises(BadInput):
            graph.set_person("Bob", **bad)
    assert run("set", "Bob", "age", env=server.env).returncode == 2
    assert graph.stats().people == 1


def test_a_reload_writes_only_the_difference(graph, cypher, any_way):
    people = {"id": ["Lily", "Tom", "Jim", "New"], "age": [20, 30, 40, None], "city": ["Oslo"] * 4}
    first = graph.load(FRIENDS, people=people)
    assert (first.new_people, first.changed_people) == (9, 4)
    assert first.attributes == {"age": "whole numbers, 3 people", "city": "text, 4 people"}
    cypher("MATCH (p {name: 'New'}) SET p.age = 99")
    assert graph.load(FRIENDS, people=people).changed_people == 0
    assert graph.load(people=people | {"age": [21, None, 40, None]}).changed_people == 2
    ages = {name: values.get("age") for name, values in attributes(cypher).items()}
    assert ages == {"Lily": 21, "Tom": None, "Jim": 40, "New": 99}


def test_an_unchanged_reload_offers_nothing(graph, monkeypatch, small_batches):
    pairs = pl.DataFrame(random_pairs(60, 200, 1), ["a", "b"], orient="row").with_columns(at=2020)
    people = {"id": range(60), "seen": [datetime(2026, 1, 1, n % 24) for n in range(60)]}
    given = {"columns": ["a", "b"], "since": "at", "people": people}
    graph.load(pairs, **given)
    graph.load([(n, n + 1) for n in range(40)], kind="dismissals")
    monkeypatch.setattr("graphfriends.store.marks.Turn.begin_writing", pytest.fail)
    for replace in (False, True):
        assert graph.load(pairs, replace=replace, **given).changed_people == 0
        assert (
            graph.load(
                [(n, n + 1) for n in range(40)], kind="dismissals", replace=replace
            ).new_links
            == 0
        )


def test_a_block(server, graph, cypher, any_way):
    graph.load(FRIENDS)
    assert graph.block("Tom", "Lily")
    assert not graph.block("Tom", "Lily")
    assert "Tom" not in graph.friends("Lily") + suggested(graph, "Lily")
    assert "Lily" not in suggested(graph, "Tom")
    assert not graph.request("Lily", "Tom")
    done = run("add", "Lily", "Tom", env=server.env)
    assert (done.returncode, "block" in done.stderr) == (1, True)
    for replace in (False, True):
        report = graph.load(FRIENDS, replace=replace)
        assert (report.new_friendships, report.skipped_blocked) == (0, 1)
    assert not graph.block("Lily", "Tom", undo=True)
    assert "no longer blocks" in run("block", "Tom", "Lily", "--undo", env=server.env).stdout
    assert graph.load(FRIENDS).new_friendships == 1

    cypher("MATCH (a {name: 'Jim'}), (b {name: 'Tom'}) CREATE (a)-[:BLOCKED]->(b)")
    with pytest.raises(BadInput, match="did not write it"):
        graph.block("Jim", "Tom", undo=True)
    with pytest.raises(UnknownPerson):
        graph.block("Jim", "Nobody")


def test_becoming_friends_or_a_block_ends_a_request(server, graph, cypher, any_way):
    graph.load(FRIENDS)
    assert all(graph.request("LiLei", other) for other in ("Lily", "Tom", "Jim", "Kate"))
    assert "LiLei" not in suggested(graph, "Lily")
    assert "'friend' already" in run("request", "LiLei", "Tim", env=server.env).stdout
    graph.add("Lily", "LiLei"), graph.load([("Tom", "LiLei")]), graph.block("Jim", "LiLei")
    assert cypher(LINKS) == [("Jim", "BLOCKED", "LiLei"), ("LiLei", "REQUESTED", "Kate")]
    assert graph.request("LiLei", "Kate", undo=True)


def test_a_block_and_a_friendship_never_stand_together(server, graph, cypher):
    pairs = [(f"a{n}", f"b{n}") for n in range(150)]
    graph.load([(name, None) for pair in pairs for name in pair])

    def add(pair):
        try:
            return graph.add(*pair)
        except BadInput:
            return False

    with ThreadPoolExecutor(8) as pool:
        jobs = [
            pool.submit(edit, p) for p in pairs for edit in (add, lambda p: graph.block(*p[::-1]))
        ]
        jobs.append(pool.submit(graph.load, pairs))
        assert len([job.result() for job in jobs]) == 301
    assert cypher("MATCH ()-[r]->() RETURN type(r), count(*)") == [("BLOCKED", 150)]


def test_a_block_during_a_whole_graph_job_does_not_make_a_suggestion(graph, monkeypatch):
    graph.load([("a", "b"), ("b", "c"), ("a", "c")])
    graph.dismiss("b", "a")
    links_were_read, read_links, read_graph = (
        threading.Event(),
        reading.read_links,
        reading._read_graph,
    )

    def noting(*arguments):
        found = read_links(*arguments)
        links_were_read.set()
        return found

    def after_a_block(*arguments):
        assert links_were_read.wait(60)
        graph.block("a", "c")
        return read_graph(*arguments)

    monkeypatch.setattr(reading, "read_links", noting)
    monkeypatch.setattr(reading, "_read_graph", after_a_block)
    assert graph.suggest_all().rows() == []


def test_links_in_bulk(server, graph, cypher, tmp_path):
    graph.load(FRIENDS)
    graph.dismiss("Jim", "Tim")
    cypher("MATCH (a {name: 'Jim'}), (b {name: 'Tom'}) CREATE (a)-[:BLOCKED]->(b)")
    others = cypher(LINKS)
    file = tmp_path / "blocks.csv"
    file.write_text("blocker,blocked\nTom,Lily\nLily,Tom\nTom,Later\n")
    done = run("load", file, "--as", "blocks", env=server.env)
    assert "Added 3 blocks and 1 person" in done.stdout
    ours = [("Lily", "BLOCKED", "Tom"), ("Tom", "BLOCKED", "Later"), ("Tom", "BLOCKED", "Lily")]
    assert (cypher(LINKS), graph.stats().friendships) == (others + ours, 11)

    file.write_text("blocker,blocked\n")
    with pytest.raises(NotConfirmed, match="remove 3 blocks"):
        graph.load(file, kind="blocks", replace=True)
    assert graph.load(file, kind="blocks", replace=True, confirm=True).removed_links == 3
    assert (cypher(LINKS), graph.stats().people, graph.stats().friendships) == (others, 9, 11)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("user,friend,status\nLily,Tom,accepted\nLily,Jim,blocked\n", "--where status=blocked"),
        ("user,friend,status\nLily,Tom,accepted\n", "does not say that any row"),
        ("user,friend,blocked_at\nLily,Tom,\nLily,Jim,2026-01-01\n", "--where 'blocked_at!='"),
        ("user,friend,is_blocked\nLily,Tom,f\nLily,Jim,t\n", "--where is_blocked=t"),
        ("user,friend,unblocked_at\nLily,Tom,\nLily,Jim,2026-01-01\n", "--where unblocked_at="),
        ("".join(f"u{n},u{n + 1}\n" for n in range(10)), "None of these blocks"),
        ("", "failed dump"),
    ],
)
def test_links_that_are_plainly_a_mistake(graph, cypher, tmp_path, text, cause):
    graph.load(FRIENDS)
    (tmp_path / "links.csv").write_text(text)
    with pytest.raises(BadInput, match=cause):
        graph.load(tmp_path / "links.csv", kind="blocks", replace=True)
    with pytest.raises(BadUsage):
        graph.load(FRIENDS, kind="friends")
    assert (cypher(LINKS), graph.stats().friendships) == ([], 12)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("blocks", "user_id,blocked_user_id,blocked_at\n2,1,2026-01-01\n"),
        ("blocks", "blocked_id,blocker_id,status\n1,2,blocked\n"),
        ("requests", "id,requester_id,addressee_id,status\n77,2,1,pending\n"),
        ("dismissals", "user_id,dismissed_id,dismissed_at\n2,1,2026-01-01\n"),
        ("dismissals", "2\t1\n"),
    ],
)
def test_tables_of_links_as_applications_keep_them(graph, cypher, tmp_path, kind, text):
    (tmp_path / "links.csv").write_text(text)
    graph.load(tmp_path / "links.csv", kind=kind)
    assert [(one, other) for one, _, other in cypher(LINKS)] == [("2", "1")]


def test_dates(graph, cypher, any_way):
    def load(*rows, **options):
        frame = pl.DataFrame(rows, ["source", "target", "year"], orient="row")
        return graph.load(frame, since="year", **options)

    def years():
        return {a + b: since and since.year for a, b, since in graph.export().rows()}

    graph.add("a", "b")
    assert graph.export().columns == ["person", "friend"]
    assert load(("b", "a", 2020), ("b", "c", 2021), ("c", "d", None)).changed_dates >= 1
    assert load(("a", "b", 2025), ("b", "c", 2019)).changed_dates == 1
    graph.load([("d", "e")])
    assert years() == {"ab": 2020, "bc": 2019, "cd": None, "de": None}
    graph.add("a", "e")
    stamped = graph.export().filter(person="a", friend="e")["since"].item()
    assert abs(stamped - datetime.now(UTC)) < timedelta(minutes=5)

    graph.load([("a", "b"), ("b", "c"), ("c", "d")], replace=True, confirm=True)
    cypher("MATCH ({name: 'c'})-[r]-({name: 'd'}) SET r.since = 'school'")
    load(("a", "b", 2025), ("b", "c", None), ("c", "d", 2020), replace=True)
    assert years() == {"ab": 2025, "bc": None, "cd": None}
    graph.clear()
    assert cypher("MATCH (n) RETURN n") == []


def test_replace_keeps_opt_outs_and_names_whom_it_kept(server, graph, cypher, tmp_path):
    people = {"Lily": {"age": 20}, "Tom": {"age": 30}, "Jim": {"discoverable": False}}
    graph.load(FRIENDS, people=people)
    graph.block("Tim", "Kate")
    (tmp_path / "new.csv").write_text("Lily,Lucy\n")
    done = run("load", tmp_path / "new.csv", "--replace", "--yes", env=server.env)
    assert "Kept 3 people who have other data: Jim, Kate, Tim." in done.stdout
    assert attributes(cypher) == {"Lily": {"age": 20}, "Jim": {"discoverable": False}}


@pytest.mark.parametrize("friendships", [[], [FRIENDS]])
def test_with_people_replace_removes_deleted_accounts(graph, cypher, friendships):
    names = ["HanMeimei", "Jim", "Kate", "LiLei", "Lily", "Lucy", "Tim", "Tom"]
    graph.load(FRIENDS, people={"id": names, "age": range(8), "city": ["Oslo"] * 8})
    graph.dismiss("Lily", "LiLei"), graph.block("LiLei", "Jim"), graph.dismiss("Lily", "HanMeimei")
    graph.set_person("Jim", discoverable=False, mood="fine")
    cypher("MATCH (p) WHERE p.name IN ['Tom', 'Kate'] SET p.theirs = 1")
    staying = [name for name in names if name not in ("LiLei", "Tom")]
    given = {"people": {"id": staying, "city": ["Oslo"] * 6}, "replace": True}
    with pytest.raises(NotConfirmed, match="4 friendships and 1 people"):
        graph.load(*friendships, **given)
    report = graph.load(*friendships, **given, confirm=True)
    assert (report.removed.kept, report.skipped_unlisted) == (("Tom",), 2 * len(friendships))
    pairs = [line.split() for line in FRIENDS.read_text().splitlines()]
    assert content(graph) == same([p for p in pairs if set(p) <= set(staying)], ["Tom"])
    assert cypher(LINKS) == [("Lily", "DISMISSED", "HanMeimei")]
    assert attributes(cypher) == {name: {"city": "Oslo"} for name in staying} | {
        "Jim": {"city": "Oslo", "discoverable": False},
        "Kate": {"city": "Oslo", "theirs": 1},
        "Tom": {"theirs": 1},
    }
    with pytest.raises(BadInput, match="holds nobody"):
        graph.load(*friendships, people=[], replace=True, confirm=True)


def test_clear_removes_what_we_wrote_and_nothing_else(graph, cypher):
    graph.load(FRIENDS)
    cypher("""MATCH (a {name: 'Jim'}), (b {name: 'Tom'}), (c {name: 'Kate'})
        SET c.age = 50 CREATE (a)-[:BLOCKED]->(b)""")
    graph.load(people={"id": ["Kate", "Lily", "Jim"], "age": [50, 20, 30], "city": ["Oslo"] * 3})
    graph.block("Lily", "Tim"), graph.request("Tom", "Lucy"), graph.forget("LiLei")
    assert graph.clear().kept == ("Jim", "Kate", "Tom")
    assert (attributes(cypher), cypher(LINKS)) == (
        {"Kate": {"age": 50}},
        [("Jim", "BLOCKED", "Tom")],
    )
    assert cypher("MATCH (n) UNWIND keys(n) AS key RETURN DISTINCT key ORDER BY key") == [
        ("age",),
        ("name",),
    ]
    assert graph.load(FRIENDS).skipped_forgotten == 0


def test_no_load_brings_back_someone_forgotten(server, graph, cypher, any_way):
    graph.load(FRIENDS)
    assert [run("forget", "Lily", "--yes", env=server.env).returncode for _ in "12"] == [0, 0]
    graph.forget("Lily"), graph.forget("Tom")
    with pytest.raises(UnknownPerson):
        graph.forget("Lilly")
    before = content(graph)
    for report in (
        graph.load(FRIENDS),
        graph.load(FRIENDS, replace=True),
        graph.load(people={"Lily": {"age": 20}, "Tom": {"age": 30}}, id="id"),
        graph.load([("Jim", "Lily"), ("Tom", "Jim")], kind="blocks"),
    ):
        assert report.skipped_forgotten == 2
    assert content(graph) == before
    assert "Lily" not in str(cypher("MATCH (n) RETURN properties(n)"))
    graph.add("Lily", "Jim"), graph.set_person("Tom")
    assert (graph.load(FRIENDS).skipped_forgotten, graph.stats().friendships) == (0, 12)


def test_someone_forgotten_during_a_load_stays_forgotten(graph, monkeypatch):
    graph.add("Lily", "Tom")
    write = writer.Writer._write

    def forget_first(*arguments):
        graph.forget("Lily")
        return write(*arguments)

    monkeypatch.setattr(writer.Writer, "_write", forget_first)
    graph.load(FRIENDS)
    assert "Lily" not in content(graph)[1]


def test_only_the_same_load_finishes_one_of_rules_that_was_cut_short(graph, monkeypatch):
    graph.load(FRIENDS)
    people = {"Tom": {"discoverable": False}}
    with monkeypatch.context() as broken, pytest.raises(subprocess.SubprocessError):
        broken.setattr(batches, "set_attributes", lambda *_: subprocess.check_call("false"))
        graph.load(people=people)
    graph.load(FRIENDS, replace=True)
    with pytest.raises(UnfinishedLoad, match="people="):
        graph.suggest_all()
    graph.load(people=people)
    assert "Tom" not in graph.suggest_all()["suggestion"]


def test_filling_a_large_graph_takes_an_older_order_and_current_rules(graph, monkeypatch):
    monkeypatch.setattr("graphfriends.engines.recent.ALWAYS_CURRENT", 0)
    clubs = {"Tom": {"club": "chess"}, "Jim": {"club": "chess"}, "Tim": {"club": "go"}}
    graph.load(FRIENDS, people=clubs)
    assert len(graph.suggest("LiLei", fill="similar")) == 5
    monkeypatch.setattr("graphfriends.store.reading.read_snapshot", pytest.fail)
    graph.set_person("New", club="Chess")
    assert [one.name for one in graph.suggest("New", 3, fill="similar")] == ["Jim", "Tom", "Lily"]
    graph.set_person("Jim", discoverable=False), graph.block("Lily", "New")
    assert [one.name for one in graph.suggest("New", 2, fill="similar")] == ["Tom", "HanMeimei"]


def test_score(server, graph, proxy, remote, tmp_path):
    graph.load(FRIENDS)
    done = run("score", "Lily", "HanMeimei", "Tom", "Nobody", env=server.env)
    assert done.stdout.splitlines() == [
        "person\tother\trelation\tmutual\tscore\tvia",
        'Lily\tHanMeimei\t\t3\t3.0\t"[""Kate"",""Lucy"",""Tim""]"',
        'Lily\tTom\tfriend\t1\t1.0\t"[""Kate""]"',
        "Lily\tNobody\tunknown\t0\t0.0\t[]",
    ]
    (tmp_path / "pairs.csv").write_text("user,other\nLily,HanMeimei\nLily,Tom\nLily,Nobody\n")
    assert (
        run("score", "--pairs-from", tmp_path / "pairs.csv", "--from", FRIENDS).stdout
        == done.stdout
    )
    assert run("score", "Nobody", "Lily", env=server.env).returncode == 1

    remote.friends("Lily")
    statements = []
    proxy.on_request = lambda data: statements.append(data) if b"MATCH" in data else None
    assert remote.score("Lily", ["HanMeimei"] * 50, rank="jaccard")[49].score == 0.5
    assert len(statements) == 1
