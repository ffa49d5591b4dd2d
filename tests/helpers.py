import os
import pty
import random
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import psutil
import pytest
import reference
from hypothesis import settings
from hypothesis import strategies as st

from graphfriends.model.learned import UNIT_WEIGHT, Inputs, Model, Network
from graphfriends.model.rankings import RANKINGS
from graphfriends.server import private

ROOT = Path(__file__).parents[1]
FRIENDS = ROOT / "examples" / "friends.txt"
FRIEND_LISTS = ROOT / "examples" / "friend-lists.txt"
EXPECTED = ROOT / "tests" / "cases"
COMMAND = Path(sys.executable).with_name("graphfriends")
EXTENDED = "EXTENDED_SEED" in os.environ  # set by .ci/extended
RANKS = list(RANKINGS)

AWKWARD_NAMES = [
    *("0", "7", "007", "10", "9", "999999999999999999", "9999999999999999999", "-1", "1e3"),
    *("Lily", "lily", "Zoë", "李雷", "\uff21", "\U0001f600", "\ue000", "null", "NA", "\\N"),
    *("O'Neil", 'Li, "Al"', "a\tb", "two\nlines", "back\\", "\\u0041", "a;b", "a|b", "a:b", "a，b"),
    *("=1+1", "'=x", "@home", "#tag", "% x", "```", "[red]x[/red]", "}) RETURN 1 //", "$name"),
    *("person", "friend", "Mary Ann", "a & b + c # d", "100%25", "x {}", "\x1b[31m", "->", '"'),
]


@st.composite
def pair_lists(draw, names=AWKWARD_NAMES, most_people=40 if EXTENDED else 14):
    """Pairs among few people, so that ties, repeats and self-friendships are common."""
    rng = random.Random(draw(st.integers(0, 2**32)))
    people = rng.sample(names, draw(st.integers(2, most_people)))
    count = rng.randint(len(people), 2 * len(people))
    return [(rng.choice(people), rng.choice(people)) for _ in range(count)]


class Society(NamedTuple):
    """The arguments of `reference.graph_of`."""

    pairs: list
    people: dict
    blocks: list
    requests: list
    dismissals: list

    def expected(self):
        return reference.graph_of(self.pairs, (), *self[1:])

    def records(self):
        return [{"id": name, **values} for name, values in self.people.items()]


def society(rng, names, pairs):
    """Give people random attributes and links. The first has every attribute."""

    def links():
        return [tuple(rng.sample(names, 2)) for _ in range(rng.randint(0, len(names) // 4))]

    people = {
        name: {
            "discoverable": rng.choice([None, True, True, True, False]),
            "friends_visible": rng.choice([None, True, True, False]),
            "city": rng.choice(["Oslo", "oslo", "=Bergen", "李", None][: 5 if place else 1]),
            "age": rng.choice([17, 18, 18, 40, None][: 5 if place else 1]),
            "club": rng.choice(["a", "b", "c", "d", None, None][: 6 if place else 1]),
        }
        for place, name in enumerate(names)
        if not place or rng.random() < 0.9
    }
    made = Society([*pairs, *((name, name) for name in names)], people, links(), links(), links())
    apart = {frozenset(pair) for pair in [*pairs, *made.blocks]}
    return made._replace(requests=[pair for pair in made.requests if frozenset(pair) not in apart])


@st.composite
def societies(draw, names=AWKWARD_NAMES):
    pairs = draw(pair_lists(names))
    named = sorted({name for pair in pairs for name in pair} | {"New", "Newer"})
    return society(random.Random(draw(st.integers(0, 2**32))), named, pairs)


def examples(count):
    """A property's settings: so many examples in CI, and more in .ci/extended."""
    return settings(max_examples=count * (3 if EXTENDED else 1))


def slow(value):
    """A parameter that only .ci/extended runs."""
    return pytest.param(value, marks=pytest.mark.slow)


def run(*arguments, stdin="", env=None, **options):
    return subprocess.run(
        [COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        timeout=240,
        **options,
    )


def in_small_batches(*arguments, setup=""):
    """Return a command whose load lasts long enough to be interrupted."""
    code = f"""from graphfriends.server import database
from graphfriends.store import batches, marks; batches.BATCH_SIZE = 20; {setup}
from graphfriends.cli.main import main; main()"""
    return [sys.executable, "-c", code, *arguments]


def on_terminal(*arguments, env=None, typed=b""):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "COLUMNS": "60", "TERM": "xterm", **(env or {})}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([COMMAND, *arguments], env=environment, **streams):
        os.close(theirs)
        os.write(ours, typed)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


def content(graph):
    """Return a FriendGraph's friendships and people, as `same` compares them."""
    rows = graph.export().select("person", "friend").rows()
    pairs = {frozenset(row) for row in rows if row[1] is not None}
    return pairs, {name for row in rows for name in row} - {None}


def same(pairs, alone=()):
    graph = reference.graph_of(pairs, alone)
    return set(map(frozenset, graph.edges)), set(graph)


def as_rows(suggestions):
    return [(one.name, one.mutual, one.via, one.score) for one in suggestions]


def require(available, what):
    """Extras may be missing on a developer's machine, but never in CI."""
    if not available:
        if os.environ.get("CI"):
            pytest.fail(f"needs {what}")
        pytest.skip(f"needs {what}", allow_module_level=True)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def kill_server(home):
    process = psutil.Process(private.running(home).pid)
    process.kill()
    wait_until(lambda: has_ended(process))


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    return True


def random_pairs(people, count, seed):
    return [
        tuple(map(str, pair))
        for pair in np.random.default_rng(seed).integers(people, size=(count, 2))
    ]


def write_pairs(path, pairs):
    path.write_text("".join(f"{person}\t{friend}\n" for person, friend in pairs))
    return path


def random_model(rng, path, **inputs):
    """Write a model in which every feature moves the score, and return its network."""
    given = Inputs(**inputs)
    most = UNIT_WEIGHT // given.width
    weights = tuple(tuple(rng.randint(-most, most) for _ in range(given.width)) for _ in range(6))
    biases = tuple(rng.randint(0, 2**23) for _ in weights)
    outputs = tuple(rng.randint(-(2**12), 2**12) for _ in weights)
    path.write_text(
        Model("mutual", network := Network(given, weights, biases, outputs, 0)).to_json()
    )
    return network


def with_dates(rng, graph):
    """Date most of a reference graph's friendships, and return them all as a frame."""
    for place, (*_, fields) in enumerate(graph.edges(data=True)):
        since = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=rng.randrange(10**5))
        fields["since"] = None if place % 7 == 6 else since
    schema = {"person": pl.String, "friend": pl.String, "since": pl.Datetime("us", "UTC")}
    rows = [*graph.edges(data="since"), *((name, name, None) for name in graph)]
    return pl.DataFrame(rows, schema, orient="row")
