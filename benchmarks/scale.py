"""87 million friendships. EARLIER_GRAPHFRIENDS may name another release's command, to compare."""

import filecmp
import os
import threading
from contextlib import contextmanager, suppress
from functools import partial
from statistics import median

import psutil
from measure import (
    COMMAND,
    WORK,
    generated,
    heading,
    new_home,
    peak_megabytes,
    process,
    ratio,
    row,
    timed,
)

from graphfriends import FriendGraph

HUGE = "10000000 100000000"
PEOPLE = [str(number) for number in range(1, 10**7, 4999)]


@contextmanager
def all_our_processes():
    """Yield a list that gets their most memory together, Java's included."""
    peak, ended = [0], threading.Event()

    def watch():
        while not ended.wait(0.5):
            with suppress(psutil.Error):
                children = psutil.Process().children(recursive=True)
                peak[0] = max(peak[0], sum(child.memory_info().rss for child in children) >> 20)

    threading.Thread(target=watch, daemon=True).start()
    yield peak
    ended.set()


def shown(run):
    return f"{run.seconds:.0f} s, {run.megabytes / 1024:.1f} GB"


def scale():
    file = generated(HUGE)
    commands = [COMMAND, *filter(None, [os.environ.get("EARLIER_GRAPHFRIENDS")])]
    heading("Work", "This release", "The earlier one", "Ratio")
    runs, outputs = [], [WORK / f"top-{side}.tsv" for side in range(len(commands))]
    for command, output in zip(commands, outputs, strict=True):
        for graph in generated("3000000 6000000"), file:  # the first compiles
            run = process(command, "suggest", "--all", "--from", graph, "--output", output)
        runs.append(run)
    assert filecmp.cmp(outputs[0], outputs[-1], shallow=False)
    row("Top 10 for everyone", *map(shown, runs), ratio(runs[-1].seconds / runs[0].seconds, 1.5))
    for output in outputs:
        output.unlink()

    with new_home():
        with all_our_processes() as peak:
            run = process(COMMAND, "load", file)
        row("First load", shown(run), f"with Java {peak[0] / 1024:.1f} GB")
        from_a_replica()


def from_a_replica():
    seconds, replica = timed(partial(FriendGraph.open, replica=True))
    with replica, FriendGraph.open() as stored:
        row("Opening a replica", f"{seconds:.0f} s, {peak_megabytes(os.getpid()) / 1024:.1f} GB")
        people = replica._engine.known(PEOPLE)
        runs = [[timed(partial(g.suggest, one)) for one in people] for g in (replica, stored)]
        assert [found for _, found in runs[0]] == [found for _, found in runs[1]]
        for source, run in zip(("the replica", "Neo4j"), runs, strict=True):
            row(f"`suggest` from {source}", median(seconds for seconds, _ in run))


def scale_jobs():
    heading("Work", "Time and memory")
    source, model, nowhere = ("--from", generated(HUGE)), WORK / "model.json", "--output=/dev/null"
    learned = "--rank=learned", "--model", model
    for title, words in (
        ("common --all", ["common", "--all", nowhere]),
        ("train", ["train", "--output", model]),
        ("suggest --all --rank learned", ["suggest", "--all", *learned, nowhere]),
    ):
        row(f"`{title}`", shown(process(COMMAND, *words, *source)))
