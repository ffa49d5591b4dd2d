"""Where input comes from: archives, folders, tables, Python values and public data sets."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import networkx as nx
import polars as pl
import pytest
from helpers import content, require, run, same

from graphfriends import BadInput, BadUsage, FriendGraph
from graphfriends.loader.reader import sources, text

TEXT = b"Ann,Bob\nBob,Cy\n"
PAIRS = [("Ann", "Bob"), ("Bob", "Cy")]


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
    done = run("load", "-", "--dry-run", stdin="Bob,Ann\nAnn,Bob\nCy,Cy\n")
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
    import xlsxwriter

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
    monkeypatch.setattr(text, "MAX_LINE_BYTES", 10**6)
    with pytest.raises(BadInput, match="line 1: the line is over 1 MB"):
        read(file)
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
    ],
)
def test_public_data(public, file, people, friendships):
    report = FriendGraph.inspect(public / file)
    assert (report.people, report.friendships) == (people, friendships)
