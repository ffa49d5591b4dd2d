"""One person's suggestions in microseconds: one call into the kernels, from names to names.

It runs the same kernels as `pipeline`, on arrays that were looked at beforehand, and declines
whatever would take long or needs another stage.
"""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from graphfriends.graph.csr import fetch_list
from graphfriends.graph.name_table import NameTable, look_up, packed
from graphfriends.model.arrays import Bytes, Ids, Longs
from graphfriends.model.requests import SuggestRequest
from graphfriends.model.results import Suggestion, suggestions_of
from graphfriends.native.intrinsics import prefetch
from graphfriends.native.kernel import kernel
from graphfriends.ranking.answers import add_columns
from graphfriends.ranking.counters import Counters
from graphfriends.ranking.edited import LIST, UNTOLD, Edited, flags_near, may_displace, steps_read
from graphfriends.ranking.fused import COUNT, Graph, Scoring, prepared, rank_people
from graphfriends.ranking.index import GraphIndex, hub_to_skip
from graphfriends.ranking.overlap import Pairs, list_shared
from graphfriends.ranking.pipeline import barring
from graphfriends.ranking.rows import Barred, Rows

MOST_ROWS = 1000
MOST_NAMES = 1 << 13
MOST_BYTES = 1 << 17
# Walking so many takes under a millisecond, for which an event loop may be held.
MOST_PATHS = 200_000
DECLINED = -1
NAMES, ROWS = 0, 1


class Desk(NamedTuple):
    """One thread's arrays."""

    text: Bytes  # packed names: the person and the excluded, and then the answer
    people: Ids  # the same, numbered
    rows: Rows
    sizes: Longs  # how many NAMES are given; and ROWS: the most, and then those found
    marks: Bytes
    cursors: Ids


class _Bound(NamedTuple):
    answer: Callable[[], int]
    rows: Rows
    # Views, because Python reads them sooner than arrays.
    text: memoryview
    mutual: memoryview
    sizes: memoryview


class AtOnce:
    """Serves requests that differ from this one only in their limit, offset and `exclude`."""

    def __init__(self, index: GraphIndex, names: NameTable, request: SuggestRequest) -> None:
        self._index, self._names, self._request = index, names, request
        self._exclusions = index.excluding(request)
        self._has_columns = request.has_score or bool(request.show)
        self._threads = threading.local()
        self._bind()

    def suggest(self, names: list[str], limit: int, offset: int) -> list[Suggestion] | None:
        """`names` are the person and those to exclude."""
        asked, request = packed(names), self._request
        if offset + limit > MOST_ROWS or len(names) > MOST_NAMES or len(asked) > MOST_BYTES:
            return None
        bound: _Bound | None = getattr(self._threads, "bound", None)
        answer, rows, text, mutual, sizes = bound or self._bind()
        text[: len(asked)] = asked
        sizes[NAMES], sizes[ROWS] = len(names), offset + limit
        length, count = answer(), sizes[ROWS]
        if length == DECLINED or (request.fill and count < offset + limit):
            return None
        spelled = tuple(str(text[:length], "utf-8").split("\0"))
        found = suggestions_of(spelled, mutual[:count].tolist())
        if self._has_columns:
            people, scores = rows.suggestion[:count], rows.score[:count]
            add_columns(found, self._index.snapshot, request, people, scores)
        return found[offset:] if offset else found

    def _bind(self) -> _Bound:
        index, rows = self._index, Rows.empty(MOST_ROWS)
        desk = Desk(
            np.empty(MOST_BYTES, np.uint8),
            np.empty(MOST_NAMES, np.uint32),
            rows,
            np.zeros(2, np.int64),
            index.scratch.array("marks", index.size, np.uint8),
            index.scratch.array("cursors", index.size, np.uint32),
        )
        with barring(index, self._exclusions) as barred:
            ranking = *prepared(index, self._request), barred
        steps = steps_read(self._request.ranking)
        call = answer.bound(self._names, index.edited, steps, *ranking, desk, is_brief=True)
        views = (array.data for array in (desk.text, rows.mutual, desk.sizes))
        self._threads.bound = bound = _Bound(call, rows, *views)
        return bound


@kernel
def answer(
    names: NameTable,
    edited: Edited,
    steps: int,
    graph: Graph,
    scoring: Scoring,
    counters: Counters,
    barred: Barred,
    desk: Desk,
) -> int:
    """Write the suggestions' names, and then those of their mutual friends. Return the length."""
    people, rows, count, limit = desk.people, desk.rows, desk.sizes[NAMES], desk.sizes[ROWS]
    if look_up(names, desk.text, count, people):
        return DECLINED
    person = np.int64(people[0])
    if paths_to_walk(names, graph, person) > MOST_PATHS:
        return DECLINED
    near = flags_near(edited, graph.friends, person, steps) if edited.is_anyone[0] else 0
    if near & LIST and (near & UNTOLD or edited.flags[person] or scoring.formula != COUNT):
        return DECLINED

    limited = Scoring(scoring.formula, scoring.terms, scoring.best_first, limit, scoring.min_mutual)
    for place in range(count):
        barred.for_all[people[place]] = 1
    desk.sizes[ROWS] = height = rank_people(
        people, 1, graph, limited, barred, counters, rows, False
    )
    for place in range(count):
        barred.for_all[people[place]] = 0
    if near & LIST and (
        height < limit
        or may_displace(
            edited, graph.friends, person, rows.score[limit - 1], rows.suggestion[limit - 1]
        )
    ):
        return DECLINED

    shared = 0
    for row in range(height):
        shared += rows.mutual[row]
        prefetch(names.starts, rows.suggestion[row])
        fetch_list(graph.visible, rows.suggestion[row])
    if shared >= MOST_NAMES:
        return DECLINED
    pairs = Pairs(rows.person, rows.suggestion, rows.mutual)
    list_shared(pairs, height, graph.friends, graph.visible, desk.marks, desk.cursors, people)
    length = spell(names, rows.suggestion, 0, height, desk.text, 0)
    return spell(names, people, 1, shared + 1, desk.text, length)


def paths_to_walk(names: NameTable, graph: Graph, person: Any) -> Any:
    (offsets, members), sizes = graph.visible, graph.friends.offsets
    hub, paths = hub_to_skip(graph.friends, graph.visible, graph.hubs, person), 0
    for slot in range(offsets[person], offsets[person + 1]):
        friend = np.int64(members[slot])
        prefetch(names.starts, friend)
        paths += sizes[friend + 1] - sizes[friend] if friend != hub else 0
    return paths


def spell(names: NameTable, people: Ids, first: int, end: int, text: Bytes, length: int) -> int:
    for place in range(first, end):
        prefetch(names.text, names.starts[people[place]])
    for place in range(first, end):
        start, stop = names.starts[people[place]], names.starts[people[place] + 1]
        if length == DECLINED or length + stop - start > MOST_BYTES:
            return DECLINED
        for at in range(start, stop):
            text[length] = names.text[at]
            length += 1
    return length
