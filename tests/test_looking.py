"""Lists of people, groups, and graphs for other tools."""

import json
import random
from datetime import UTC, date, datetime
from zipfile import ZipFile

import networkx as nx
import polars as pl
import pytest
from helpers import AWKWARD_NAMES, FRIENDS, ROOT, content, on_terminal, run, society, with_dates

from graphfriends import BadUsage, FriendGraph
from graphfriends.formats import workbook

PEOPLE = ROOT / "examples" / "people.csv"


@pytest.fixture(params=["files", "database"])
def holding(request):
    def hold(*sources, **options):
        if request.param == "files":
            return FriendGraph.from_files(*sources, **options)
        graph = request.getfixturevalue("graph")
        graph.load(*sources, **options)
        return graph

    return hold


def test_people(holding):
    graph = holding(FRIENDS, [("Ann", "Ann")], people=PEOPLE)
    assert graph.people(sort="friends", limit=3).rows() == [
        ("Lily", 5),
        ("HanMeimei", 4),
        ("Kate", 4),
    ]
    assert graph.people(alone=True, show="city").rows() == [("Ann", 0, None)]
    assert graph.people(only=["city=london", "age>15"]).rows() == [("Jim", 2), ("Tom", 2)]
    with pytest.raises(BadUsage, match="sort"):
        graph.people(sort="age")


def test_an_attribute_called_friends_keeps_its_own_column():
    graph = FriendGraph.from_files([("a", "b")], people=[{"id": "a", "friends": "many"}])
    assert graph.people(show="friends", limit=1).to_dicts() == [
        {"person": "a", "friends": 1, "their_friends": "many"}
    ]


@pytest.mark.parametrize("seed", range(5))
def test_groups(seed):
    shape = nx.gnm_random_graph(200, 40 * (seed + 1), seed)
    sizes = [len(group) for group in nx.connected_components(shape) if len(group) > 1]
    stats = FriendGraph.from_files(shape).stats()
    assert (stats.groups, stats.largest_group) == (len(sizes), max(sizes))


def test_the_commands(tmp_path):
    (more := tmp_path / "more.txt").write_text("Ann\tBob\nCy\tCy\n")
    source = "--from", FRIENDS, "--from", more
    assert run("path", "Tom", "LiLei", *source).stdout == (
        "position\tperson\n1\tTom\n2\tKate\n3\tHanMeimei\n4\tLiLei\n"
    )
    apart = run("path", "Tom", "Ann", *source)
    assert (apart.returncode, apart.stdout, "No chain" in apart.stderr) == (
        0,
        "position\tperson\n",
        True,
    )
    assert "graphfriends path" in run("common", "Tom", "LiLei", *source).stderr
    assert run("people", "--alone", *source).stdout == "person\tfriends\nCy\t0\n"
    assert on_terminal("stats", *source).splitlines()[:3] == [
        "11 people and 13 friendships.",
        "They form 2 groups that no friendship joins. The largest has 8 people.",
        "1 person has no friends: `graphfriends people --alone` says who.",
    ]


def test_networkx_and_graphml_keep_everything(holding, tmp_path):
    rng, names = random.Random(1), [name for name in AWKWARD_NAMES if "\x1b" not in name]
    held = society(rng, names, [tuple(rng.sample(names, 2)) for _ in range(30)])
    expected = held._replace(blocks=[]).expected()
    graph = holding(with_dates(rng, expected), since="since", people=held.records(), missing="")
    found = graph.to_networkx()
    assert dict(found.nodes(data=True)) == dict(expected.nodes(data=True))
    assert nx.utils.edges_equal(found.edges(data="since"), expected.edges(data="since"))

    graph.export(file := tmp_path / "graph.graphml")
    read = nx.read_graphml(file)
    assert dict(read.nodes(data=True)) == {n: v | {"label": n} for n, v in found.nodes(data=True)}
    dates = [
        (a, b, text and datetime.fromisoformat(text)) for a, b, text in read.edges(data="since")
    ]
    assert nx.utils.edges_equal(dates, found.edges(data="since"))
    assert content(FriendGraph.from_files(file, missing="")) == content(graph)


def test_what_graphml_cannot_hold(tmp_path):
    graph, file = FriendGraph.from_files([("\x1b[31m", "b")]), tmp_path / "graph.graphml"
    with pytest.raises(BadUsage, match="control character"):
        graph.export(file)
    with pytest.raises(BadUsage, match="only `export`"):
        graph.suggest_all(output=file)
    assert not file.exists()


def test_a_workbook_holds_names_as_text(tmp_path):
    names = [*AWKWARD_NAMES, "<r><t>x</t></r>", "_x0041_", "http://example.org", "{=1}", "TRUE"]
    graph = FriendGraph.from_files([("hub", name) for name in names])
    graph.export(file := tmp_path / "graph.xlsx")
    assert content(FriendGraph.from_files(file, missing="")) == content(graph)
    sheet = ZipFile(file).read("xl/worksheets/sheet1.xml").decode()
    assert not any(markup in sheet for markup in ("<f>", "<v>", "<hyperlink"))


def test_a_workbook_holds_lists_numbers_and_dates(tmp_path):
    values = {
        "born": date(2010, 5, 1),
        "seen": datetime(2026, 1, 1, 8, tzinfo=UTC),
        "card": 10**16 + 1,
    }
    graph = FriendGraph.from_files(FRIENDS, people=[{"id": "HanMeimei", **values}])
    graph.suggest_all(1, via=True, show=list(values), output=(file := tmp_path / "all.xlsx"))
    (row,) = pl.read_excel(file).filter(person="Lily").rows()
    seen = values["seen"].replace(tzinfo=None)
    assert row == (
        "Lily",
        1,
        "HanMeimei",
        3,
        "Kate; Lucy; Tim",
        values["born"],
        seen,
        str(10**16 + 1),
    )


@pytest.mark.parametrize(("limit", "cause"), [("MOST_ROWS", "rows"), ("LONGEST_CELL", "letters")])
def test_what_a_sheet_cannot_hold_is_refused(tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(workbook, limit, 7)
    with pytest.raises(BadUsage, match=cause):
        FriendGraph.from_files(FRIENDS).export(tmp_path / "graph.xlsx")
    assert not list(tmp_path.iterdir())


def test_home_chooses_a_graph_and_a_second_load_says_so(private_server, default_home, tmp_path):
    with FriendGraph.open() as graph:
        graph.clear()
    env = {"GRAPHFRIENDS_HOME": str(tmp_path / "unused"), "NEO4J_URI": "bolt://unused.invalid"}
    home = "--home", default_home.path
    assert "already held" not in run("load", FRIENDS, *home, env=env, check=True).stderr
    assert "already held 8 people" in run("load", "-", *home, stdin="Ann\tBob\n", env=env).stderr
    assert run(*home, "friends", "Ann", env=env).stdout == "friend\nBob\n"
    for words in (*home, "server", "status"), ("server", "status", *home):
        assert json.loads(run(*words, "--format=json", env=env).stdout)[0]["running"]
    mistyped = run("suggest", "Lily", "--home", tmp_path / "nothing")
    assert (mistyped.returncode, "holds no graph" in mistyped.stderr) == (1, True)
    assert not list(tmp_path.iterdir())
