"""`--where`, and the columns that folders name."""

import shutil

import polars as pl
import pytest
from helpers import content, run, same

from graphfriends import BadInput, BadUsage, FriendGraph

TABLE = """user,friend,status,score,met at
0,1,accepted,2,2026-01-05
0,2,Blocked,0.0,2026-03-01 10:00:00+02
0,3,pending,10,
0,4,,-1,2025-12-31T23:59:59
0,9007199254740993,accepted,,2026-03-01
"""
LONG_ID = 9007199254740993


def friends(tmp_path, *where):
    (tmp_path / "table.csv").write_text(TABLE)
    graph = FriendGraph.from_files(tmp_path / "table.csv", where=[*where, "status!=unheard of"])
    return list(map(int, graph.friends(0)))


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        (["status!=blocked"], [1, 3, 4, LONG_ID]),
        (["STATUS != blocked", "status!=pending", "status!="], [1, LONG_ID]),
        (["status="], [4]),
        (["status=pending", "status=blocked", "score>0"], [3]),
        (["score!=0"], [1, 3, 4, LONG_ID]),
        (["score>=2"], [1, 3]),
        (["score>-1", "score<10"], [1, 2]),
        (["4<=0.5"], [2, 4]),
        (["friend>9007199254740992"], [LONG_ID]),
        (["met at>=2026-01-05"], [1, 2, LONG_ID]),
        (["met at>2026-03-01T07:59Z"], [2]),
        (["met at<2026-01-01"], [4]),
    ],
)
def test_operators(tmp_path, where, kept):
    assert friends(tmp_path, *where) == kept


@pytest.mark.parametrize(
    ("condition", "error", "words"),
    [
        ("status!=blokced", BadInput, "Did you mean 'status!=blocked'"),
        ("status!='blocked'", BadInput, "Did you mean"),
        ("status!==blocked", BadInput, "Did you mean"),
        ("status!=blocked,pending", BadInput, "once for each"),
        ("status!=NULL", BadInput, "Did you mean 'status!='"),
        ("status<>blocked", BadUsage, "needs a number"),
        ("status~=blocked", BadInput, "no column"),
        ("met_at=", BadInput, "no column"),
        ("status>1", BadInput, "line 2.*'accepted'"),
        ("score<2026-01-01", BadInput, "line 2"),
        ("score>", BadUsage, "needs a number"),
    ],
)
def test_a_condition_that_would_fail_open(tmp_path, condition, error, words):
    with pytest.raises(error, match=words):
        friends(tmp_path, condition)


def test_through_the_command_and_as_a_mapping():
    done = run("friends", "0", "--from", "-", "--where", "status!=blocked", stdin=TABLE)
    assert done.stdout.split() == ["friend", "1", "3", "4", str(LONG_ID)]
    frame = pl.DataFrame({"user": [0, 0], "friend": [1, 2], "is_active": [True, None]})
    assert FriendGraph.from_files(frame, where={"is_active": None}).friends(0) == ["2"]
    assert FriendGraph.from_files(frame, where={"is_active": True}).friends(0) == ["1"]
    with pytest.raises(BadInput, match="no column"):
        FriendGraph.from_files(frame, where={"is_active!": True})


WRITERS = {
    "parquet": pl.DataFrame.write_parquet,
    "csv": pl.DataFrame.write_csv,
    "headless": lambda frame, path: frame.write_csv(path, include_header=False),
    "jsonl": pl.DataFrame.write_ndjson,
}


def write_parts(folder, kind, parts):
    for name, columns in parts.items():
        (folder / name).mkdir(parents=True)
        WRITERS[kind](pl.DataFrame(columns), folder / name / f"part-0.{kind}")
    return folder


@pytest.mark.parametrize("kind", WRITERS)
def test_folders_are_columns(tmp_path, kind):
    parts = {
        "day=1/status=accepted": {"user": [1], "friend": [2]},
        "day=1/status=blocked": {"user": [1], "friend": [3]},
        "day=2/status=on%20hold": {"user": [1], "friend": [4]},
        "day=2/status=__HIVE_DEFAULT_PARTITION__": {"user": [1], "friend": [5]},
    }
    write_parts(tmp_path, kind, parts)
    for given in ([tmp_path], tmp_path.glob("*/*/*"), [tmp_path / "day=1/status=blocked"]):
        with pytest.raises(BadInput, match="--where status="):
            FriendGraph.from_files(*given)
    for where, kept in (
        (["status=accepted"], ["2"]),
        (["status=on hold", "status="], ["4", "5"]),
        (["status!=blocked", "day<2"], ["2"]),
    ):
        assert FriendGraph.from_files(tmp_path, where=where).friends(1) == kept


def test_a_column_that_is_in_the_folders_and_in_the_files(tmp_path):
    rows = {"user": [1, 1, 1], "friend": [2, 3, 4], "status": ["accepted", "blocked", "pending"]}
    pl.DataFrame(rows).write_parquet(tmp_path / "table", partition_by="status")
    graph = FriendGraph.from_files(tmp_path / "table", where="status!=blocked")
    assert graph.friends(1) == ["2", "4"]


@pytest.mark.parametrize("kind", WRITERS)
def test_folders_that_name_the_person(tmp_path, kind):
    write_parts(tmp_path, kind, {"user_id=1": {"friend_id": [2, 3], "weight": [8, 9]}})
    if kind in ("parquet", "jsonl"):
        assert content(FriendGraph.from_files(tmp_path)) == same([("1", "2"), ("1", "3")])
    else:
        with pytest.raises(BadInput, match="user_id="):
            FriendGraph.from_files(tmp_path)


@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/0.json", "Delta"),
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/hoodie.properties", "Hudi"),
    ],
)
def test_a_table_with_a_log_is_refused(tmp_path, log, kind):
    table = write_parts(tmp_path / "table", "parquet", {"data": {"user": [1], "friend": [2]}})
    (table / log).parent.mkdir()
    (table / log).write_text("{}")
    archive = shutil.make_archive(tmp_path / "packed", "zip", table)
    for given in (tmp_path / "table", table / "data", table / "data/part-0.parquet", archive):
        with pytest.raises(BadInput, match=f"{kind} format"):
            FriendGraph.from_files(given)
