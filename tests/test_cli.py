"""How the commands print, fail and end."""

import csv
import errno
import io
import json
import os
import re
import signal
import subprocess
import sys

import polars as pl
import pytest
from helpers import AWKWARD_NAMES, COMMAND, FRIENDS, on_terminal, run, wait_until, write_pairs
from rich.cells import cell_len

from graphfriends import FriendGraph
from graphfriends.formats import text
from graphfriends.formats.files import is_closed_pipe
from graphfriends.native import machine
from graphfriends.native.threads import thread_count
from graphfriends.server import java
from graphfriends.server.settings import page_cache_size

STAR = [("hub", name) for name in AWKWARD_NAMES]


@pytest.fixture
def big_star(tmp_path):
    return write_pairs(tmp_path / "star.txt", [(0, n) for n in range(1, 60_000)])


def test_the_main_job(server, graph):
    assert "8 people and 12 friendships" in run("load", FRIENDS, env=server.env).stdout
    assert on_terminal("suggest", "Lily", env=server.env | {"NO_COLOR": "1"}) == (
        "Lily may know\n"
        "  1. HanMeimei  3 mutual friends: Kate, Lucy, Tim\n"
        "  2. LiLei      1 mutual friend: Tim\n"
    )
    assert "\x1b[1mLily may know" in on_terminal("suggest", "Lily", env=server.env)
    assert run("common", "Lily", "HanMeimei", "LiLei", env=server.env).stdout == "friend\nTim\n"
    assert run("dismiss", "Lily", "LiLei", env=server.env).returncode == 0
    assert "leaves out 1 dismissal" in run("export", env=server.env).stderr
    on_terminal("forget", "Tim", env=server.env, typed=b"n\n")
    assert len(graph.friends("Tim")) == 3
    assert "Erased Tim" in on_terminal("forget", "Tim", env=server.env, typed=b"y\n")


def test_a_question_imports_no_heavy_library(server, graph):
    graph.load(FRIENDS)
    imports = run("suggest", "Lily", env=server.env | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = set(re.findall(r"\| +(\w+)\.", imports))
    assert "neo4j" in loaded
    assert not loaded & {"polars", "numba", "llvmlite", "rich", "pandas", "pyarrow", "requests"}


def test_the_terminal_lines_up_shortens_and_defuses(tmp_path):
    pairs = [(a, f"friend {n}") for n in range(30) for a in ("me", "李雷", "[red]\x1b[2Jx")]
    FriendGraph.from_files(pairs).export(tmp_path / "graph.tsv")
    shown = on_terminal(
        "suggest", "me", "--from", tmp_path / "graph.tsv", env={"NO_COLOR": "1", "COLUMNS": "90"}
    )
    lines = shown.splitlines()[1:]
    assert "[red]\\x1b[2Jx" in lines[0]
    assert len({cell_len(line.partition("30 mutual")[0]) for line in lines}) == 1
    assert all(cell_len(line) <= 90 and re.search(r"and \d+ more$", line) for line in lines)
    for format in ("table", "tsv", "csv", "json", "hadoop"):
        assert "\x1b[2J" not in on_terminal(
            "export", "--from", tmp_path / "graph.tsv", "--format", format
        )
    assert "\x1b" not in run("friends", "[red]\x1b[2J", "--from", tmp_path / "graph.tsv").stderr


@pytest.mark.parametrize("interpreted_cells", [0, 10**9])
def test_every_format_holds_the_same_rows(tmp_path, monkeypatch, interpreted_cells):
    monkeypatch.setattr(text, "INTERPRETED_CELLS", interpreted_cells)
    graph = FriendGraph.from_files(STAR, [("other", name) for name in AWKWARD_NAMES])
    options = {"limit": 2, "rank": "adamic-adar", "via": True}
    rows = graph.suggest_all(**options).to_dicts()

    def written(extension):
        graph.suggest_all(**options, output=tmp_path / f"rows.{extension}")
        return (tmp_path / f"rows.{extension}").read_bytes()

    def table(data, separator):
        kinds = {"position": int, "mutual": int, "score": float, "via": json.loads}
        found = csv.DictReader(io.StringIO(data.decode(), newline=""), delimiter=separator)
        return [
            {title: kinds.get(title, str)(cell) for title, cell in row.items()} for row in found
        ]

    def guarded(value):
        return "'" + value if isinstance(value, str) and value.lstrip("'")[0] in "=+-@" else value

    assert json.loads(written("json")) == rows
    assert list(map(json.loads, written("jsonl").splitlines())) == rows
    assert pl.read_parquet(written("parquet")).to_dicts() == rows
    assert table(written("tsv"), "\t") == rows
    assert written("csv")[:3] == b"\xef\xbb\xbf"
    assert table(written("csv")[3:], ",") == [
        {k: guarded(v) for k, v in row.items()} for row in rows
    ]
    graph.suggest_all(2, output=tmp_path / "rows", format="hadoop")
    assert [line.count("\t") for line in (tmp_path / "rows").read_text().split("\n")[:-1]] == [
        2
    ] * len(rows)


def test_no_rows_is_not_an_error(tmp_path):
    done = run("suggest", "a", "--from", "-", "--format", "json", stdin="a,b\n")
    assert (done.returncode, json.loads(done.stdout)) == (0, [])
    assert "No suggestions for a" in done.stderr
    FriendGraph.from_files([("a", "b")]).suggest_all(via=True, output=tmp_path / "none.parquet")
    assert pl.read_parquet(tmp_path / "none.parquet").schema["via"] == pl.List(pl.String)


def test_exclusion_files_count_every_row(tmp_path):
    file = tmp_path / "blocks.csv"
    file.write_text("user,friend,status\nHanMeimei,Lily,blocked\nLily,Nobody,pending\n")
    arguments = (
        "suggest",
        "Lily",
        "--from",
        FRIENDS,
        "--exclude-pairs",
        file,
        "--limit",
        "1",
        "--format",
        "hadoop",
    )
    assert run(*arguments).stdout == "Lily\tLiLei\t1\n"
    file.write_text("")
    assert run(*arguments).stdout == "Lily\tHanMeimei\t3\n"


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("suggest Lilly --from FILE", 1, "Did you mean Lily"),
        ("load missing.txt", 1, "missing.txt"),
        ("export --from FILE --output missing/graph.csv", 1, "no folder missing"),
        ("suggest", 2, "--all"),
        ("common Lily", 2, "two people"),
        ("common Lily Tom --pairs any", 2, "--all"),
        ("suggest Lily --from FILE --uri bolt://127.0.0.1:1", 2, "--uri"),
        ("suggest Lily --layout pairs", 2, "--from"),
        ("suggest Lily --database other", 2, "--uri"),
        ("suggest Lily --limit 0 --fill popular", 2, "limit"),
        ("suggest Lily --from FILE --spark local", 2, "--all"),
        ("export --format parquet", 2, "--output"),
        ("export --output graph.docx", 2, "--format"),
        ("stats --output graph.graphml", 2, "only `export`"),
        ("draw Lily --output lily.png", 2, ".html"),
        ("load FILE --where status", 2, "COLUMN=VALUE"),
    ],
)
def test_errors_are_a_line_or_two_and_start_no_server(home, arguments, status, words):
    done = run(*(FRIENDS if word == "FILE" else word for word in arguments.split()))
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr
    assert done.stderr.count("\n") <= 2
    assert not home.path.exists()


def test_an_enormous_job_says_so_and_head_ends_it(big_star):
    done = subprocess.run(
        [
            "bash",
            "-c",
            'set -o pipefail; "$0" suggest --all --limit 0 --from "$1" | head -2',
            COMMAND,
            big_star,
        ],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stdout.splitlines()[1]) == (0, "1\t1\t2\t1")
    assert "up to 3,599,820,002 rows" in done.stderr
    assert "Error" not in done.stderr


@pytest.mark.parametrize(
    ("name", "how"), [("rows.tsv", signal.SIGINT), ("rows.parquet", signal.SIGTERM)]
)
def test_an_interrupted_output_leaves_the_earlier_file(big_star, tmp_path, name, how):
    file = tmp_path / name
    file.write_text("earlier")
    arguments = [COMMAND, "suggest", "--all", "--limit", "0", "--from", big_star, "--output", file]
    with subprocess.Popen(
        arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as job:
        wait_until(lambda: any(draft.stat().st_size for draft in tmp_path.glob(".*")))
        job.send_signal(how)
    assert (job.returncode, file.read_text()) == (130, "earlier")
    assert set(tmp_path.iterdir()) == {big_star, file}


@pytest.mark.parametrize(
    ("words", "offered"),
    [("su", "suggest"), ("suggest --rank ja", "jaccard"), ("server pa", "password")],
)
def test_shell_completion(words, offered):
    env = {"_GRAPHFRIENDS_COMPLETE": "complete_bash", "COMP_WORDS": f"graphfriends {words}"}
    assert run(env=env | {"COMP_CWORD": str(len(words.split()))}).stdout.split() == [offered]


def test_without_the_spark_extra():
    code = (
        "import sys; sys.modules['pyspark'] = None; from graphfriends.cli.main import main; main()"
    )
    arguments = ["common", "--all", "--from", FRIENDS, "--output", "out", "--spark", "local"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert (done.returncode, 'pip install ".[spark]"' in done.stderr) == (2, True)


def test_an_error_of_the_system_is_named():
    code = """from graphfriends import FriendGraph
def fail(*_, **__): raise OSError("the share has gone")
FriendGraph.inspect = fail
from graphfriends.cli.main import main; main()"""
    command = [sys.executable, "-c", code, "load", "--dry-run", "x"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: the share has gone.\n")


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/pod/app",
            {
                "pod/cpu.max": "50000 100000",
                "pod/app/cpu.max": "max 100000",
                "pod/app/memory.max": str(2**31),
            },
        ),
        (
            "3:cpu,cpuacct:/hidden\n2:memory:/hidden",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": "50000",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": str(2**31),
            },
        ),
    ],
)
def test_a_container_limits_threads_and_memory(tmp_path, monkeypatch, membership, files):
    for name, setting in {**files, "membership": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(setting + "\n")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "cores", machine.cores.__wrapped__)
    assert (thread_count(), page_cache_size()) == (1, "512m")


def test_what_differs_on_windows(monkeypatch):
    invalid = OSError(errno.EINVAL, "Invalid argument")
    assert (java._words_in(r"-Da=b\ c"), is_closed_pipe(invalid)) == (["-Da=b c"], False)
    with monkeypatch.context() as windows:
        windows.setattr(os, "sep", "\\")
        windows.setattr(sys, "platform", "win32")
        words = java._words_in(r'-Da=C:\temp "-Db=C:\my files"')
        closed = is_closed_pipe(invalid), is_closed_pipe(OSError(errno.EINVAL, "Invalid", "a?b"))
    assert (words, closed) == ([r"-Da=C:\temp", r"-Db=C:\my files"], (True, False))
