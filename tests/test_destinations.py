"""Where output may go, and what it must leave alone."""

import bz2
import gzip
import lzma
import os
import shutil
import subprocess

import polars as pl
import pytest
from helpers import COMMAND, FRIENDS, content, run

from graphfriends import BadUsage, FriendGraph


def shell(script, folder):
    environment = os.environ | {"PATH": f"{COMMAND.parent}:{os.environ['PATH']}"}
    return subprocess.run(["bash", "-c", script], cwd=folder, env=environment, capture_output=True)


@pytest.mark.parametrize(
    "command",
    [
        "suggest Lily --from in/f.txt -o in/../in/f.txt",
        "stats --from link.txt -o in/f.txt",
        "common --all --from in/f.txt -o link.txt",
        "friends Lily --from hard.txt -o in/f.txt",
        "export --from links -o in/f.txt",
        "export --from - -o in/f.txt < in/f.txt",
        "export --from in/f.txt >> in/f.txt",
        f"suggest --all --from {FRIENDS} --exclude-pairs in/f.txt -o in/f.txt",
        "export --from in -o in/new.tsv",
        "export --from in -o alias/new.tsv",
    ],
)
def test_output_never_lands_in_the_input(tmp_path, command):
    shell(f"mkdir in links; cp {FRIENDS} in/f.txt; ln in/f.txt hard.txt", tmp_path)
    shell("ln -s in/f.txt link.txt; ln -s ../in/f.txt links/f.txt; ln -s in alias", tmp_path)
    done = shell(f"graphfriends {command}", tmp_path)
    assert (done.returncode, b"somewhere else" in done.stderr) == (2, True)
    assert [file.read_bytes() for file in (tmp_path / "in").iterdir()] == [FRIENDS.read_bytes()]


def test_the_same_in_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = shutil.copy(FRIENDS, tmp_path)
    graph = FriendGraph.from_files(".")
    monkeypatch.chdir(FRIENDS.parent)
    with pytest.raises(BadUsage):
        graph.export(file)
    with pytest.raises(BadUsage):
        FriendGraph.from_files(FRIENDS).suggest_all(exclude_pairs=[file], output=file)
    graph.export(tmp_path / "_hidden.tsv")  # a name that reading the folder passes over


def test_standard_output_by_its_name_is_written_where_it_stands(tmp_path):
    command = f"graphfriends friends Jim --from {FRIENDS} -o"
    shell(f"echo first > log; {command} /dev/stdout >> log", tmp_path)
    shell(f"({command} /dev/fd/3; echo last >&3) 3> other", tmp_path)
    assert (tmp_path / "log").read_text() == "first\nfriend\nKate\nLily\n"
    assert (tmp_path / "other").read_text() == "friend\nKate\nLily\nlast\n"
    piped = shell(f"{command} /dev/stdout --format parquet", tmp_path).stdout
    assert pl.read_parquet(piped)["friend"].to_list() == ["Kate", "Lily"]


@pytest.mark.parametrize("format", ["tsv", "csv", "parquet"])
@pytest.mark.parametrize(("suffix", "library"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_name_gives_a_compressed_file(tmp_path, format, suffix, library):
    graph, packed = FriendGraph.from_files(FRIENDS), tmp_path / f"out.{format}.{suffix}"
    graph.export(packed)
    graph.export(tmp_path / "plain", format)
    assert library.decompress(packed.read_bytes()) == (tmp_path / "plain").read_bytes()
    assert content(FriendGraph.from_files(packed)) == content(graph)
    with pytest.raises(BadUsage, match=r"\.gz"):
        graph.export(tmp_path / "out.zst", format)


def test_csv_quotes_what_some_spreadsheets_cut_at():
    done = run("friends", "a", "--from", "-", "--format", "csv", stdin='[["a", "Ann;=1+1"]]')
    assert done.stdout == 'friend\n"Ann;=1+1"\n'
