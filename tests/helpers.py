import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import strategies as st

import reference

ROOT = Path(__file__).parents[1]
FRIENDS = ROOT / "examples" / "friends.txt"
FRIEND_LISTS = ROOT / "examples" / "friend-lists.txt"
EXPECTED = ROOT / "tests" / "cases"
COMMAND = Path(sys.executable).with_name("graphfriends")
RANKS = ["mutual", "adamic-adar", "resource-allocation", "jaccard"]

AWKWARD_NAMES = [
    *("0", "7", "007", "10", "9", "999999999999999999", "9999999999999999999", "-1", "1e3"),
    *("Lily", "lily", "Zoë", "李雷", "\uff21", "\U0001f600", "\ue000", "null", "NA", "\\N"),
    *("O'Neil", 'Li, "Al"', "a\tb", "two\nlines", "back\\", "\\u0041", "a;b", "a|b", "a:b", "a，b"),
    *("=1+1", "'=x", "@home", "#tag", "% x", "```", "[red]x[/red]", "}) RETURN 1 //", "$name"),
    *("person", "friend", "Mary Ann", "a & b + c # d", "100%25", "x {}", "\x1b[31m", "->", '"'),
]


@st.composite
def pair_lists(draw, names=AWKWARD_NAMES, most_people=12):
    """Pairs among few people, so that ties, repeats and self-friendships are common."""
    people = draw(st.lists(st.sampled_from(names), min_size=2, max_size=most_people, unique=True))
    person = st.sampled_from(people)
    return draw(st.lists(st.tuples(person, person), min_size=1, max_size=3 * most_people))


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


def content(graph):
    """Return a FriendGraph's friendships and people, as `same` compares them."""
    rows = graph.export().rows()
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
