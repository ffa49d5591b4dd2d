"""Where input comes from: archives, folders, tables, Python values and public data sets."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from contextlib import nullcontext

import networkx as nx
import numpy as np
import polars as pl
import pytest
import xlsxwriter
from helpers import content, require, run, same

from graphfriends import AmbiguousInput, BadInput, BadUsage, FriendGraph
from graphfriends.loader.reader import decoding, sources

TEXT = b"Ann,Bob\nBob,Cy\n"
PAIRS = [("Ann", "Bob"), ("Bob", "Cy")]
EXAMPLE = nx.Graph({"Bob": ["Ann", "Cy"], "Di": []})


def read(*given, **options):
    return content(FriendGraph.from_files(*given, **options))


def zipped(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("set/edges.csv", data)
        archive.writestr("set/README.html", "<html>about this")
        archive.writestr("__MACOSX/set/._edges.csv", b"\0\5")
    return buffer.getvalue()


def tarred(data):
    buffer, member = io.BytesIO(), tarfile.TarInfo("./set/out.set")
    member.size = len(data)
    with tarfile.open(fileobj=buffer, mode="w:bz2") as bundle:
        bundle.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


PACKERS = [gzip.compress, bz2.compress, lzma.compress, zipped, tarred]


@pytest.mark.parametrize("pack", PACKERS)
def test_archives_whole_and_truncated(tmp_path, pack):
    file = tmp_path / "download"
    file.write_bytes(pack(TEXT))
    assert read(file) == same(PAIRS)
    file.write_bytes(pack(TEXT)[:-12])
    with pytest.raises(BadInput, match=r"download.* truncated"):
        read(file)


def test_a_folder_of_parts_shares_evidence(tmp_path):
    parts = {
        "part-0": "1 2 3\n2 1\n",
        "part-1": "4 5 6\n",
        "part-2": "",
        "_SUCCESS": "x y",
        ".crc": "\0",
    }
    for name, part in parts.items():
        (tmp_path / name).write_text(part)
    assert read(tmp_path) == same([("1", "2"), ("1", "3"), ("4", "5"), ("4", "6")])


def test_statuses_are_compared_across_files(tmp_path):
    for status in ("accepted", "blocked"):
        (tmp_path / status).write_text(f"user,friend,status\n1,2,{status}\n")
    with pytest.raises(BadInput, match="--where"):
        read(tmp_path)


def test_standard_input_and_a_dry_run(home):
    done = run("load", "-", "--dry-run", stdin="Bob,Ann\nAnn,Bob\nAnn,Bob\nCy,Cy\n")
    assert "3 people and 1 friendship (1 repeat, 1 self-friendship)" in done.stdout
    assert "Bob -- Ann" in done.stdout
    assert "standard input: pairs, separated by commas; first row 'Bob,Ann'" in done.stderr
    assert not home.path.exists()


@pytest.mark.parametrize(
    "document",
    [
        '{"Ann": ["Bob"], "Bob": ["Ann", "Cy"], "Di": []}',
        '{"Bob": ["Ann"], "Bob": "Cy", "Di": null}',
        '[["Ann", "Bob"], ["Bob", "Cy"], ["Di", null]]',
        '[{"name": "Bob", "tags": ["x"], "friends": ["Ann", "Cy"]}, {"name": "Di", "friends": []}]',
        '{"a1": "Ann", "a2": "Bob", "at": {"x": 1}}\r\n\r\n'
        '{"a1": "Bob", "a2": "Cy"}\n{"a1": "Di"}\n',
        json.dumps(nx.node_link_data(nx.Graph({"Bob": ["Ann", "Cy"], "Di": []}), edges="links")),
        json.dumps(nx.adjacency_data(EXAMPLE)),
        json.dumps(nx.cytoscape_data(EXAMPLE)),
        json.dumps(nx.to_dict_of_dicts(EXAMPLE)),
        '{"Bob": {"Ann": true, "Cy": true}, "Di": {}}',
        '{"columns": ["user", "friend"], "data": [["Ann", "Bob"], ["Bob", "Cy"], ["Di", null]]}',
        '{"0": {"user": "Bob", "friend": "Ann"}, "1": {"user": "Bob", "friend": "Cy"},'
        ' "2": {"user": "Di"}}',
        '[{"id": "Bob", "friends": [{"id": "Ann", "age": 3}, {"id": "Cy"}]}, {"id": "Di"}]',
        '{"nodes": [{"name": "Bob"}, {"name": "Ann"}, {"name": "Cy"}, {"name": "Di"}],'
        ' "links": [{"source": 0, "target": 1}, {"source": 0, "target": 2}]}',
    ],
)
def test_json(tmp_path, document):
    (tmp_path / "data").write_text(document)
    assert read(tmp_path / "data") == same(PAIRS, ["Di"])


def test_json_keeps_long_ids_and_names_a_bad_line(tmp_path):
    file = tmp_path / "data.jsonl"
    file.write_text('{"source": 99999999999999999998, "target": "007"}\n')
    assert read(file) == same([("99999999999999999998", "007")])
    file.write_text('{"source": 1, "target": 2}\n{"source": 1, "target": }\n')
    with pytest.raises(BadInput, match="line 2"):
        read(file)


def test_a_workbook_with_a_title_and_numbers(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "club.xlsx") as book:
        sheet = book.add_worksheet()
        for index, row in enumerate(
            [["Our club"], [], ["User", "Friend"], [4398046511192, "007"], [1, 2]]
        ):
            sheet.write_row(index, 1, row)
        book.add_worksheet()
    assert read(tmp_path / "club.xlsx") == same([("4398046511192", "007"), ("1", "2")])


def test_parquet_with_a_status_and_with_lists(tmp_path):
    file = tmp_path / "data.parquet"
    rows = {"id": [1, 2], "user_id": [5, 5], "friend_id": [6, 7], "status": ["accepted", "no"]}
    pl.DataFrame(rows).write_parquet(file)
    assert read(file, where={"status": "accepted"}) == same([("5", "6")])
    pl.DataFrame({"name": ["a", "d"], "friends": [["b, c"], []]}).write_parquet(file)
    assert read(file) == same([("a", "b, c")], ["d"])
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(BadInput, match="Parquet"):
        read(file)


@pytest.mark.parametrize(
    "source",
    [
        [(1, " 2 "), ("2", 3), (4, None)],
        {1: [2], 3: {2}, 4: []},
        nx.DiGraph({1: [2], 3: [2], 4: []}),
        pl.DataFrame({"x": [1, 2, 4], "y": [2.0, 3.0, float("nan")]}),
        pl.LazyFrame({"person": [2, 4], "friends": ["1;3", None]}),
    ],
)
def test_python_values(source):
    assert read(source) == same([("1", "2"), ("2", "3")], ["4"])


def test_a_pandas_frame():
    from importlib.util import find_spec

    require(find_spec("pandas"), "pandas, from the spark extra")
    import pandas as pd

    frame = pd.DataFrame({"source": ["a", "b"], "target": [1, None]})
    assert read(frame) == same([("a", "1")], ["b"])


@pytest.mark.parametrize(
    "source", [[(1, 2, 3)], [(1.5, 2)], [(True, 2)], [("", "a")], [("\ud800", "a")], 7]
)
def test_bad_python_values(source):
    with pytest.raises(BadInput):
        read(source)


def test_missing_and_binary_files(tmp_path):
    with pytest.raises(BadInput, match=r"nope\.txt: No such file"):
        read(tmp_path / "nope.txt")
    (tmp_path / "photo").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    with pytest.raises(BadInput, match=r"photo, line 1.*binary"):
        read(tmp_path / "photo")
    with pytest.raises(BadUsage, match="not an encoding"):
        read(tmp_path / "photo", encoding="klingon")


def test_limits(tmp_path, monkeypatch):
    file = tmp_path / "data"
    file.write_text("hub:" + ",".join(map(str, range(10**6))))
    assert FriendGraph.inspect(file).friendships == 10**6
    monkeypatch.setattr(decoding, "MAX_LINE_BYTES", 10**6)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 10**5)
    with pytest.raises(BadInput, match="line 1: the line is over 1 MB"):
        read(file)
    monkeypatch.undo()
    monkeypatch.setattr(sources, "FREE_UNPACKED_BYTES", 10**6)
    file.write_bytes(gzip.compress(b"a" * 10**7))
    with pytest.raises(BadInput, match="unpacks to over"):
        read(file)


def test_the_report_notes_what_looks_wrong():
    both_ways = [(1, 2), (2, 1), (2, 3), (3, 2), (3, 4)]
    assert "1 friendship listed by one side" in FriendGraph.inspect(both_ways).notes[1]
    assert len(FriendGraph.inspect([(1, 2), (2, 3)]).notes) == 1
    assert "'NULL'" in FriendGraph.inspect([(n, "NULL") for n in range(30)]).notes[1]


@pytest.mark.parametrize(
    ("file", "people", "friendships"),
    [
        ("soc-LiveJournal1Adj.txt.gz", 49_995, 330_798),
        ("facebook_combined.txt.gz", 4039, 88_234),
        ("soc-Slashdot0902.txt.gz", 82_168, 504_230),
        ("git_edges.csv.gz", 37_700, 289_003),
        ("socfb-Northwestern25.edges.gz", 10_567, 488_337),
        ("socfb-Caltech36.mtx", 769, 16_656),
        ("out.moreno_oz_oz", 217, 1839),
        ("person_knows_person_0_0.csv", 184, 825),
        ("quaker-edges.csv", 96, 162),
        ("marvel-unimodal-edges.csv", 327, 9891),
        ("friends.adjlist", 8, 9),
        ("karate.adjlist", 34, 78),
        ("two-files", 6, 9),
        ("colon-lists.txt", 14, 41),
        ("facebook-wosn-monthly.csv.gz", 60_730, 606_175),
        ("JohnsHopkins55.friends.csv.gz", 5180, 186_586),
    ],
)
def test_public_data(public, file, people, friendships):
    report = FriendGraph.inspect(public / file)
    assert (report.people, report.friendships) == (people, friendships)


def test_a_public_table_of_people_beside_its_friendships(public):
    report = FriendGraph.inspect(*public.glob("JohnsHopkins55.*"))
    assert (report.people, report.friendships) == (5180, 186_586)
    with pytest.raises(BadInput, match="table of people"):
        FriendGraph.inspect(public / "JohnsHopkins55.people.csv.gz")


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gml, nx.write_gexf, nx.write_pajek])
def test_what_networkx_writes(tmp_path, write):
    shape = nx.relabel_nodes(EXAMPLE, {"Ann": "Zoë Li"})
    write(shape, tmp_path / "graph")
    assert read(tmp_path / "graph") == same(shape.edges, shape)
    nx.set_edge_attributes(
        shape, {("Bob", "Cy"): "blocked", ("Bob", "Zoë Li"): "accepted"}, "status"
    )
    write(shape, tmp_path / "graph")
    with pytest.raises(BadInput, match="--where"):
        read(tmp_path / "graph")
    assert read(tmp_path / "graph", where="status=accepted") == same([("Bob", "Zoë Li")], shape)


def test_a_typed_cell_stays_whole_and_an_error_names_its_row(tmp_path):
    file = tmp_path / "data.parquet"
    rows = {"name": ["Mary", "Ann", "Bob"], "friends": ["Bob", "Bob", "Mary Ann"]}
    pl.DataFrame(rows).write_parquet(file)
    assert ("Mary Ann" in read(file)[1], len(read(file)[0])) == (True, 3)
    pl.DataFrame({"name": ["a", "b", None], "friends": [["b", "c"], ["c"], ["a"]]}).write_parquet(
        file
    )
    with pytest.raises(BadInput, match=r"data\.parquet, row 3: the row has no first person"):
        read(file)


def test_sheets(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "club.xlsx") as book:
        for name, rows in {
            "People": [["Id", "Age"], ["Ann", 30], ["Bob", 31], ["Cy", 32], ["Di", 33]],
            "Ties": [["From", "To"], *PAIRS],
            "Notes": [["Made by", "the club"], ["Ask", "the secretary"]],
        }.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    with pytest.raises(BadInput, match="--sheet Ties"):
        read(tmp_path / "club.xlsx")
    assert read(tmp_path / "club.xlsx", sheet="ties") == same(PAIRS)
    with pytest.raises(BadInput, match="It has People, Ties, Notes"):
        read(tmp_path / "club.xlsx", sheet="Other")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_blocks_read_as_the_whole_file_does(tmp_path, monkeypatch, line_end, encoding):
    friends = [f"李{n // 2}" if n % 7 else f'"two{line_end}lines"' for n in range(300)]
    rows = [f"李{n},{friend},{n}" for n, friend in enumerate(friends)]
    file = tmp_path / "data.csv"
    file.write_bytes(
        line_end.join(["source,target,weight", *rows, "Mary Ann;李1"]).encode(encoding)
    )
    whole = read(file)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 211)
    assert (read(file), len(whole[0])) == (whole, 301)


@pytest.mark.parametrize(
    ("opening", "line", "last", "words"),
    [
        ("", "{0},{1},9.5", ",5", "line 301: the row has no first"),
        ("", "{0} {1}", "{0} 2 3 4 5 6", None),
        ("user,friend,kind\n", "{0},{1},accepted", "1,2,blocked", "--where"),
        ("user,friend,x\n", "{0},{1},1", "1,2,0", "--where"),
    ],
)
def test_a_later_block_must_bear_the_reading_out(tmp_path, monkeypatch, opening, line, last, words):
    lines = [line.format(n, n + 1) for n in range(300)]
    (tmp_path / "data").write_text(opening + "\n".join([*lines, last.format(999)]))
    whole = None if words else read(tmp_path / "data")
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 500)
    with pytest.raises(BadInput, match=words) if words else nullcontext():
        assert read(tmp_path / "data") == whole


def test_a_matrix_of_several_blocks(tmp_path, monkeypatch):
    shape = nx.gnm_random_graph(40, 100, seed=1)
    np.savetxt(tmp_path / "grid", nx.to_numpy_array(shape), "%d")
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 500)
    assert read(tmp_path / "grid") == read(shape)


def test_many_small_files_are_decided_together(tmp_path):
    for n in range(1000):
        (tmp_path / f"{n}.csv").write_text(
            "user,friend\n" * (n % 2) + f"{n},{n + 1}\n{n},{n + 2}\n"
        )
    report = FriendGraph.inspect(tmp_path)
    assert (report.people, report.friendships, len(report.notes)) == (1002, 2000, 202)


def test_small_files_that_would_take_enormous_room(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Ann", "Bob"])
        sheet.write("XFD1048576", "far")
    many = pl.select(user=pl.repeat(1, 60_000_000, dtype=pl.Int8), friend=pl.lit(2, pl.Int8))
    many.write_parquet(tmp_path / "rows.parquet")
    long = pl.select(user=pl.repeat("x" * 900, 300_000).cast(pl.Categorical), friend=pl.lit("y"))
    long.write_parquet(tmp_path / "long.parquet")
    (tmp_path / "keys.json").write_text(
        json.dumps([{f"a{n}": 1, f"b{n}": 2} for n in range(40_000)])
    )
    for name, words in (
        ("far.xlsx", "XFD1048576"),
        ("rows.parquet", "unpacks to over"),
        ("long.parquet", "unpacks to over"),
        ("keys.json", "80,000 different keys"),
    ):
        with pytest.raises(BadInput, match=words):
            read(tmp_path / name)


SURVEY = """\
2027-01-05 09:01,Ann,Zoë,Li,Tom
2027-01-05 09:02,Zoë,Ann,Ida,
2027-01-05 09:02,Li,Tom,Ann,Ida
2027-01-05 09:03,Tom,Li,Zoë,
2027-01-05 09:04,Ida,Zoë,Li,"""


@pytest.mark.parametrize("choices", [2, 3])
@pytest.mark.parametrize("title", ["Your name", "What is your name?", "你的姓名", "Wie heißt du?"])
def test_the_answers_to_a_form(tmp_path, title, choices):
    rows = [line.split(",")[: 2 + choices] for line in SURVEY.splitlines()]
    titles = ["Timestamp", title, *(f"Friend {n + 1}" for n in range(choices))]
    (file := tmp_path / "form.csv").write_text("\n".join(map(",".join, [titles, *rows])))
    if title.startswith("Wie") and choices == 2:  # or two friends, and who introduced them
        with pytest.raises(AmbiguousInput, match="Wie heißt du"):
            FriendGraph.from_files(file)
    else:
        pairs = [(row[1], friend) for row in rows for friend in row[2:] if friend]
        assert content(FriendGraph.from_files(file)) == same(pairs)


def test_a_row_number_is_no_person_beside_few_ids():
    table = pl.DataFrame({"friend_id": [5001] * 3, "kolom": [5004, 5003, 5003], "row": [1, 2, 3]})
    with pytest.raises(AmbiguousInput, match="kolom"):
        FriendGraph.from_files(table, one_sided="keep")
