"""The graphs, the clocks and the throw-away servers that every part uses."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.read import read
from graphfriends.server import java, private
from graphfriends.server.class_archive import ClassArchive
from graphfriends.server.home import Home
from graphfriends.server.jars import jar_folder

HERE = Path(__file__).parent
COMMAND = Path(sys.executable).with_name("graphfriends")
WORK = Path(tempfile.gettempdir(), "graphfriends-benchmark")
PUBLIC = {
    "LiveJournal": "soc-LiveJournal1Adj.txt.gz",
    "GitHub": "git_edges.csv.gz",
    "Northwestern": "socfb-Northwestern25.edges.gz",
    "Slashdot": "soc-Slashdot0902.txt.gz",
}
GENERATED = {
    "medium": "100000 1000000",
    "hub": "100000 1000000 --hub 50000",
    "large": "1000000 10000000",
}
GRAPHS = [*PUBLIC, *GENERATED]


def generated(arguments):
    WORK.mkdir(exist_ok=True)
    file = WORK / (arguments.replace(" ", "_") + ".txt")
    if not file.exists():
        people, count, *options = arguments.split()
        draft = file.with_suffix(".part")
        subprocess.run(
            [sys.executable, HERE / "make_graph.py", people, count, draft, *options], check=True
        )
        draft.rename(file)
    return file


def file_of(name):
    if name in PUBLIC:
        return Path(os.environ["GRAPHFRIENDS_DATA"], "public", PUBLIC[name])
    return generated(GENERATED[name])


def as_lists(file):
    import polars as pl

    lists = file.with_suffix(".lists")
    if not lists.exists():
        pairs = pl.read_csv(
            file, separator="\t", has_header=False, infer_schema=False, new_columns=["a", "b"]
        )
        grouped = pairs.group_by("a", maintain_order=True).agg(pl.col("b").str.join(","))
        grouped.write_csv(lists, separator="\t", include_header=False)
    return lists


@cache
def graph_of(name):
    return read([file_of(name)], InputOptions()).snapshot


def timed(work, repeats=1):
    """Return the best time, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


class Run(NamedTuple):
    seconds: float
    megabytes: int


def process(*command, repeats=1, limit=float("inf")):
    """Time a whole process at its best, and watch its memory. Past `limit` it is ended."""
    runs = []
    for _ in range(repeats):
        start, peak = time.perf_counter(), 0
        child = psutil.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        while child.poll() is None:
            peak = max(peak, peak_megabytes(child.pid))
            if time.perf_counter() - start > limit:
                child.kill()
                child.wait()
                return Run(float("inf"), peak)
            time.sleep(0.004)
        runs.append(Run(time.perf_counter() - start, peak))
        assert child.returncode == 0, child.stderr.read().decode()
    return min(runs)


def peak_megabytes(pid):
    """Linux's high-water mark. The usual `ru_maxrss` would start at this process's own size."""
    try:
        return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) // 1024
    except OSError, IndexError:
        return 0


def command(*arguments, **options):
    return process(COMMAND, *arguments, **options)


@contextmanager
def new_home():
    """A private server that has never run, with a 1 GB heap."""
    WORK.mkdir(exist_ok=True)
    java.archive_classes()
    for _ in range(300):  # its one build must not run beside anything that is timed
        if ClassArchive(jar_folder()).is_ready():
            break
        time.sleep(1)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        os.environ.update(GRAPHFRIENDS_HOME=folder, GRAPHFRIENDS_HEAP="1g")
        home = Home()
        try:
            yield home
        finally:
            with home.locked():
                private.stop(home)


def shown(cell):
    if not isinstance(cell, float):
        return str(cell)
    if cell == float("inf"):
        return "cut off"
    if cell < 0.001:
        return f"{cell * 1e6:.3g} µs"
    return f"{cell * 1000:.3g} ms" if cell < 0.1 else f"{cell:.3g} s"


def row(*cells):
    print("| " + " | ".join(map(shown, cells)) + " |", flush=True)


def heading(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def ratio(value, at_least=None, at_most=None):
    missed = (at_least and value < at_least) or (at_most and value > at_most)
    return f"{value:.{1 if value >= 3 else 2}f}x" + (" **missed**" if missed else "")
