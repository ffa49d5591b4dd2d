"""Tables of people, and columns of dates, as people really save them."""

import csv
import io
import json
import shlex
from datetime import UTC, date, datetime

import polars as pl
import pytest
from helpers import AWKWARD_NAMES, examples, on_terminal, run
from hypothesis import given
from hypothesis import strategies as st

from graphfriends import AmbiguousInput, BadInput, BadUsage, FriendGraph

PAIRS = [("1", "2"), ("2", "3"), ("2", "4")]
EXPECTED = {
    "1": {"display_name": "Ann Lee", "age": 30, "discoverable": True, "seen": date(2026, 10, 13)},
    "3": {"display_name": "Li, Cy", "age": None, "discoverable": False, "seen": date(2026, 1, 2)},
}
RECORDS = [
    {"id": 1, "name": "Ann Lee", "age": 30, "discoverable": True, "seen": "2026-10-13"},
    {"id": 3, "name": "Li, Cy", "age": None, "discoverable": False, "seen": "2026-01-02"},
]
WITHOUT_IDS = {row["id"]: {key: row[key] for key in row if key != "id"} for row in RECORDS}
COLUMNS = {key: [row[key] for row in RECORDS] for key in RECORDS[0]}


def saved(tmp_path, text, name="people.csv"):
    (tmp_path / name).write_bytes(text.encode())
    return tmp_path / name


def read(people, show=tuple(EXPECTED["1"]), **options):
    return FriendGraph.from_files(PAIRS, people=people, **options).attributes(EXPECTED, show)


@pytest.mark.parametrize(
    "text",
    [
        'id,name,age,discoverable,seen\n1,Ann Lee,30,t,2026-10-13\n3,"Li, Cy",,f,2026-01-02\n',
        "\ufeffUser ID;Name;age;Discoverable;seen\r\n1;Ann Lee;30;Yes;13.10.2026\r\n"
        "3; Li, Cy ;;No;02.01.2026\r\n;;;;\r\n",
        "Our members\n\nname\tage\tisDiscoverable\tseen\tid\nAnn Lee\t30.0\t1\t10/13/2026\t1.0\n"
        "Li, Cy\t\\N\t0\t1/2/2026\t3.0",
        '"","id","name","age","discoverable","seen"\n"7",1,"Ann Lee",30,TRUE,13 Oct 2026\n'
        '"8",3,"Li, Cy",NA,FALSE,2 January 2026\n"9",1,"Ann Lee",30,true,2026-10-13\n',
        " id |  name   | age | discoverable |    seen\n----+---------+-----+--------------+------\n"
        "  1 | Ann Lee |  30 | t            | 2026-10-13\n"
        "  3 | Li, Cy  |     | f            | 2026-01-02\n(2 rows)\n",
        "ID,NAME,AGE,DISCOVERABLE,SEEN\n1,Ann Lee,30,t,2026-10-13\n"
        '3,"Li, Cy",,f,2026-01-02\nTotal,,30\n',
        json.dumps(RECORDS),
        json.dumps({"users": RECORDS}),
        json.dumps(WITHOUT_IDS),
        json.dumps({key: dict(enumerate(cells)) for key, cells in COLUMNS.items()}),
        "\n".join(map(json.dumps, RECORDS)),
    ],
)
def test_every_way_of_saving_gives_the_same_people(tmp_path, text):
    assert read(saved(tmp_path, text)) == EXPECTED
    assert FriendGraph.inspect(PAIRS, people=saved(tmp_path, text)).people == 4


@pytest.mark.parametrize("people", [RECORDS, WITHOUT_IDS, COLUMNS, pl.DataFrame(RECORDS)])
def test_python_values(people):
    assert read(people) == EXPECTED


def test_typed_files_and_folders(tmp_path):
    frame = pl.DataFrame(RECORDS).with_columns(pl.col("seen").str.to_date())
    frame.write_excel(tmp_path / "people.xlsx")
    for (flag,), part in frame.partition_by("discoverable", as_dict=True).items():
        (folder := tmp_path / "parts" / f"discoverable={flag}").mkdir(parents=True)
        part.drop("discoverable").with_columns(tags=["a"]).write_parquet(folder / "part")
    two = [frame.select("id", "name", "age"), frame.select("id", "discoverable", "seen")]
    for number, part in enumerate(two):
        part.write_csv(tmp_path / f"{number}.csv")
    for people in ("people.xlsx", "parts"):
        assert read(tmp_path / people) == EXPECTED
    assert read([tmp_path / "0.csv", tmp_path / "1.csv"]) == EXPECTED


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["007", "12"], ["007", "12"]),
        (["1.5", "-2"], [1.5, -2.0]),
        (["+4712345678", "1"], ["+4712345678", "1"]),
        (["12345678901234567890", "1"], ["12345678901234567890", "1"]),
        (["NO", "NO"], ["NO", "NO"]),
        (["NA", "EU"], ["NA", "EU"]),
        (["1,75", "2"], [1.75, 2.0]),
        (["1,234.5", "１６"], [1234.5, 16.0]),
        (["1,234", "2"], ["1,234", "2"]),
        (["t", "f"], [True, False]),
        (["1.2.10", "1.3.0"], ["1.2.10", "1.3.0"]),
        (["2026-10-01", "soon"], ["2026-10-01", "soon"]),
        (
            ["2026-10-01 12:00:00.5+02", "2026-10-01"],
            [datetime(2026, 10, 1, 10, tzinfo=UTC), datetime(2026, 10, 1, tzinfo=UTC)],
        ),
    ],
)
def test_a_column_has_the_type_that_all_its_values_bear_out(cells, values):
    found = [row["x"] for row in read({"id": [1, 3], "x": cells}, "x").values()]
    assert (found, list(map(type, found))) == (values, list(map(type, values)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,city\n1,Oslo\n2,Oslo\n1,Bergen\n", "line 4: '1' is there twice.*city"),
        ("id,discoverable\n1,false\n1,\n", "line 3: '1' is there twice"),
        ("id,discoverable\n1,true\n2,maybe\n", "line 3: in discoverable, 'maybe' is neither"),
        ("id,friends_visible\n1,2\n", "line 2: in friends_visible, '2' is neither"),
        ("id,born\n1,01/01/1990\n2,03/04/1990\n", "line 3: .*reads two ways"),
        ("id,born\n1,13/01/1990\n2,01/13/1990\n", "line 3: .*no date like the others"),
        ("id,born\n1,03/04/05\n", "line 2: .*no date"),
        ("id,born\n1,2026-02-30\n", "line 2: .*no date"),
        ('id,bio\n1,said: "hi\n3,bye" now\n', "line 2: a quote is opened"),
        ("id,city\n1,Oslo\n,Bergen\n", "line 3: the row has no id"),
        ("id,city\n1,Oslo, Norway\n", "line 2: 3 cells under a header of 2"),
        ("id,city\n1,Oslo\n1.23E+17,Oslo\n", "line 3: an id has been rounded"),
        ("id,discoverble\n1,false\n", "Did you mean discoverable"),
        ("id,name,display_name\n1,a,b\n", "both display_name"),
        ("id,discoverable\nu1,false\n", "nobody in the column id, such as 'u1'"),
        ("1,Oslo,false\n3,Bergen,true\n", "needs a header"),
        ("", "is empty"),
    ],
)
def test_a_bad_file_is_refused_with_its_row_and_changes_nothing(
    graph, cypher, tmp_path, text, cause
):
    with pytest.raises(BadInput, match=f"people.csv.*{cause}"):
        graph.load(PAIRS, people=saved(tmp_path, text))
    assert cypher("MATCH (n) RETURN n") == []


def test_the_id_is_the_column_that_names_the_graphs_people(graph, tmp_path):
    file = saved(tmp_path, "id,username,discoverable\n8,ann,true\n9,cy,false\n")
    graph.load([("ann", "bob"), ("bob", "cy")])
    assert graph.load(people=file).new_people == 0
    assert graph.suggest("ann") == []
    assert graph.attributes("cy", "id") == {"cy": {"id": 9}}

    file = saved(tmp_path, "id,code,discoverable\n8,ann,false\n")
    with pytest.raises(AmbiguousInput, match=r"--id code$"):
        graph.load(people=file)
    assert graph.load(people=file, id="code").changed_people == 1
    with pytest.raises(AmbiguousInput, match="--id id or --id user_id"):
        read(saved(tmp_path, "id,user_id,age\n1,3,30\n3,1,40\n"))


def test_one_match_among_many_people_is_enough(monkeypatch):
    monkeypatch.setattr("graphfriends.loader.reader.people.IDS_A_LOOK_UP", 10)
    people = {"id": [*range(100, 157), 3], "discoverable": [False] * 58}
    assert [one.name for one in FriendGraph.from_files(PAIRS, people=people).suggest(1)] == ["4"]


def test_one_file_may_hold_both_people_and_their_friends(tmp_path):
    users = [
        {"id": 2, "friends": [1, 3, 4], "discoverable": True},
        {"id": 3, "friends": [2], "discoverable": False},
    ]
    file = saved(tmp_path, json.dumps(users), "users.json")
    with pytest.raises(BadInput, match="would be passed over"):
        FriendGraph.from_files(file)
    assert [one.name for one in FriendGraph.from_files(file, people=file).suggest(1)] == ["4"]


def test_the_rules_are_never_passed_over(tmp_path):
    graph = FriendGraph.from_files(PAIRS, people=RECORDS, attributes="age")
    assert [one.name for one in graph.suggest(1)] == ["4"]
    with pytest.raises(BadInput, match="Nobody has the attribute 'seen'"):
        graph.suggest(1, show="seen")
    table = saved(tmp_path, "id,name,discoverable\n1,Ann,true\n2,Bob,true\n#3,Cy,false\n")
    with pytest.raises(BadInput, match=r"discoverable would be passed over.*--people"):
        FriendGraph.from_files(PAIRS, table)
    graph = FriendGraph.from_files([("1", "2"), ("2", "#3")], people=table)
    assert graph.suggest(1) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"only": "stauts!=banned"}, "Did you mean status"),
        ({"only": "status!=bannd"}, "Did you mean 'status!=banned'"),
        ({"only": "status>5"}, "cannot be judged"),
        ({"same": "nothing_of_the_kind"}, "Nobody has the attribute"),
        ({"show": "statu"}, "Did you mean status"),
    ],
)
def test_a_filter_that_is_plainly_a_mistake(graph, options, cause):
    people = {"id": [3, 4], "status": ["banned", "ok"], "left_at": [None, None]}
    graph.load(PAIRS, people=people)
    for engine in (graph, FriendGraph.from_files(PAIRS, people=people)):
        for ask in (lambda: engine.suggest(1, **options), lambda: engine.suggest_all(**options)):  # noqa: B023
            with pytest.raises(BadInput, match=cause):
                ask()
        assert [one.name for one in engine.suggest(1, only=["STATUS!=Banned", "left_at="])] == ["4"]


@pytest.mark.parametrize(
    ("only", "names"),
    [
        ("seen>=2026-10-01", "3"),
        ("seen<2026-10-01T00:00:01+00:00", "3 4"),
        ("seen=2026-10-01", "3"),
        ("born<2000-01-01", "4"),
        ("verified=yes", "3"),
        ("verified!=1", "4 5"),
        ("height>1.7", "4"),
        ({"height": [1.7, None]}, "3 5"),
        ("discoverable=true", "3 4 5"),
    ],
)
def test_filters_on_each_type(graph, only, names):
    people = {
        3: {
            "seen": datetime(2026, 10, 1),
            "born": date(2000, 1, 1),
            "verified": True,
            "height": 1.7,
        },
        4: {
            "seen": datetime(2026, 9, 30, 23),
            "born": date(1999, 1, 1),
            "verified": False,
            "height": 2,
        },
    }
    graph.load([*PAIRS, (2, 5)], people=people)
    for engine in (graph, FriendGraph.from_files([*PAIRS, (2, 5)], people=people)):
        assert [one.name for one in engine.suggest(1, only=only)] == names.split()
        everyone = engine.suggest_all(only=only).filter(person="1")
        assert everyone["suggestion"].to_list() == names.split()


def test_names_and_values_stay_text_in_every_output(server, graph, cypher):
    titles = [
        name
        for name in AWKWARD_NAMES
        if "," not in name and name not in ("person", "friend", "$name")
    ]
    values = dict(zip(titles, AWKWARD_NAMES[::-1], strict=False))
    graph.add(1, 2), graph.add(2, 3), graph.set_person(3, **values, position="=CEO", n=-1)
    assert cypher("MATCH (n) RETURN count(n)") == [(3,)]
    expected = {**values, "their_position": "=CEO", "n": -1}
    for who in (["1"], ["--all"]):
        command = ["suggest", *who, "--show", ",".join([*titles, "position", "n"])]
        row = json.loads(run(*command, "--format=json", env=server.env).stdout)[0]
        assert {title: row[title] for title in expected} == expected
    header, row, _ = csv.reader(io.StringIO(run(*command, "--format=csv", env=server.env).stdout))
    assert row[-2:] == ["'=CEO", "-1"]
    assert not [cell for cell in header + row[:-1] if cell.startswith(tuple("=+-@"))]
    for format in ("table", "tsv", "json"):
        shown = on_terminal(*command, f"--format={format}", env=server.env | {"NO_COLOR": "1"})
        assert "=CEO" in shown
        assert "\x1b" not in shown


def test_a_terminal_shows_display_names(tmp_path):
    people = saved(tmp_path, "id,name,city\n1,Ann,Oslo\n2,Bob,\n3,Cy,Bergen\n")
    source = ["--from", saved(tmp_path, "1,2\n2,3\n2,4\n", "pairs.csv"), "--people", people]

    def shown(command):
        return on_terminal(*shlex.split(command), *source, env={"NO_COLOR": "1"}).splitlines()

    assert shown("suggest 1 --show City") == [
        "Ann (1) may know",
        "  1. Cy (3)  Bergen  1 mutual friend: Bob",
        "  2. 4               1 mutual friend: Bob",
    ]
    assert shown("suggest 1 --offset 1") == ["Ann (1) may know", "  2. 4  1 mutual friend: Bob"]
    assert shown("suggest --all --via")[1].endswith("1 mutual friend: Bob")
    assert shown("common 1 3") == ["friend", "Bob (2)"]
    assert (
        run("friends", 2, "--show=city", *source).stdout
        == "friend\tcity\n1\tOslo\n3\tBergen\n4\t\n"
    )
    assert run("suggest", 1, *source, "-o", people).returncode == 2


def dates_of(tmp_path, *cells, **options):
    rows = "".join(f'a,b{place},"{cell}"\n' for place, cell in enumerate(cells))
    file = saved(tmp_path, "source,target,when\n" + rows, "dated.csv")
    return FriendGraph.from_files(file, since="when", **options).export()["since"].to_list()


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *(
            (cell, (2026, 10, 13))
            for cell in ("2026-10-13", "2026/10/13", "13/10/2026", "10/13/2026")
        ),
        *((cell, (2026, 10, 13)) for cell in ("20261013", "Oct 13, 2026", "2026年10月13日")),
        *((cell, (2026, 10, 1)) for cell in ("2026-10", "202610", "10/2026", "October 2026")),
        ("2026", (2026, 1, 1)),
        *(
            (cell, (2026, 10, 13, 14, 5))
            for cell in (
                *("2026-10-13T14:05:00Z", "2026-10-13 16:05:00.123456+02", "2026-10-13 14:05"),
                *("2026-10-13T09:05:00-05:00", "10/13/2026 2:05 PM", "2026-10-13 14:05:00 UTC"),
                *("1791900300", "1791900300.5", "1791900300000", "1791900300000000000"),
            )
        ),
    ],
)
def test_dates_times_months_and_epoch_numbers(tmp_path, cell, moment):
    assert dates_of(tmp_path, cell, "") == [datetime(*moment, tzinfo=UTC), None]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/01/2026", "03/04/2026"], "line 3: '03/04/2026' reads two ways"),
        (["2026-01-01", "soon"], "line 3: 'soon' is no date"),
        (["46000"], "line 2: '46000' reads two ways"),
    ],
)
def test_a_date_that_cannot_be_read(tmp_path, cells, cause):
    with pytest.raises(BadInput, match=cause):
        dates_of(tmp_path, *cells)


def test_a_late_row_settles_which_comes_first(tmp_path, monkeypatch):
    monkeypatch.setattr("graphfriends.loader.reader.decoding.BLOCK_BYTES", 9000)
    found = dates_of(tmp_path, *["03/04/2026"] * 2000, "13/04/2026")
    assert {moment.month for moment in found} == {4}


def test_the_earliest_of_repeats_wins(tmp_path):
    file = saved(tmp_path, "a b 1700000300\nb a 1700000100\na b\nc c 5\nb c 1700000200\n")
    rows = FriendGraph.from_files(file, [("c", "d")], since=None, layout="pairs").export()
    assert rows.columns == ["person", "friend"]
    since = FriendGraph.from_files(file, since=3).export()["since"]
    assert since.dt.epoch("s").to_list() == [1700000100, 1700000200]
    for column, cause in ((2, "holds people"), (4, "no column")):
        with pytest.raises(BadInput, match=cause):
            FriendGraph.from_files(file, since=column)
    with pytest.raises(BadUsage, match="--people"):
        FriendGraph.from_files(file, id="id")


@examples(10)
@given(
    st.lists(
        st.datetimes(datetime(1000, 1, 1)) | st.dates(date(1000, 1, 1)), min_size=1, max_size=9
    ),
    st.sampled_from(["csv", "tsv", "json", "jsonl", "parquet"]),
)
def test_exported_dates_read_back(tmp_path, moments, format):
    texts = [moment.isoformat()[:19] for moment in moments]
    friends = [*map(str, range(len(texts))), "undated", None]
    frame = pl.DataFrame(
        {"a": ["me"] * (len(texts) + 1) + ["x"], "b": friends, "c": [*texts, None, None]}
    )
    graph = FriendGraph.from_files(frame, columns=["a", "b"], since="c")
    expected = [datetime.fromisoformat(text).replace(tzinfo=UTC) for text in texts]
    assert graph.export()["since"].to_list() == [*expected, None, None]
    graph.export(tmp_path / f"graph.{format}")
    assert FriendGraph.from_files(tmp_path / f"graph.{format}").export().equals(graph.export())


def test_a_since_that_export_did_not_write_is_no_date_unless_named(tmp_path):
    file = saved(tmp_path, "person,friend,since\nAnn,Bob,school\nBob,Cy,2021\n")
    assert FriendGraph.from_files(file).export().rows() == [("Ann", "Bob"), ("Bob", "Cy")]
