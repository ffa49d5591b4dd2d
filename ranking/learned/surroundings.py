"""For kernels: what one walk finds out about the people around a person.

Each of them gets a row of integer signals. Row 0 is everyone else's, and stays zero. A private
person is never a step, and a hub's list is not walked.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from graphfriends.graph.csr import Csr, fetch_list, is_listed
from graphfriends.model.arrays import Ids, Longs, Mask
from graphfriends.model.learned import LONGEST_LIST

PATHS = 0  # how many paths of two steps lead here
SHARE = 1  # the same, each divided by the degree of the friend on it
STRENGTH = 2  # each divided by its root instead, and weighted by how recent its steps are
TIE = 3  # for a friend: how many friends they share with the person, over the root of their degree
VOUCHERS = 4  # how many of the likeliest candidates have this person as a friend
VOUCHING = 5  # the same, each by their strength over their degree
REACHED = 6  # 1 if any path leads here
RARITY = 7  # strength over vouchers: high for someone who is not everybody's friend
SIGNALS = 8

RECENCY_BITS = 8
OLD = 16  # of 256: what a friendship counts for however old it is
_DEGREES = range(1, LONGEST_LIST + 2)
INVERSE = np.array([0, *(2**15 // degree for degree in _DEGREES)], np.int64)
INVERSE_ROOT = np.array([0, *(math.isqrt(2**24 // degree) for degree in _DEGREES)], np.int64)


class Graph(NamedTuple):
    friends: Csr
    visible: Csr
    is_private: Mask
    degrees: Ids
    longest_list: int  # every hub's degree is one more than this
    vouchers: int
    recent_hours: int  # 0 if dates are not used
    hours: Ids  # when each friendship in `friends` began
    visible_hours: Ids
    attributes: int
    traits: Ids  # so many for each person; 0 for no value


class Table(NamedTuple):
    """Between two people, `row_of` and `signals` are all zero."""

    row_of: Ids  # for each person
    people: Ids  # for each row
    signals: Ids
    words: Longs  # the same memory
    recencies: Ids  # for each friend's row: how recently they met the person
    hubs: Ids  # the person's friends whose lists were not walked


class Walk(NamedTuple):
    person: Any
    rows: Any
    hubs: Any
    now: Any


def with_row(table: Table, rows: Any, person: Any) -> tuple[Any, Any]:
    """Return where a person's signals start, and the new number of rows. It has no branch."""
    row = np.int64(table.row_of[person])
    is_new = np.int64(row == 0)
    row += is_new * rows
    table.row_of[person], table.people[rows] = row, person
    return row * SIGNALS, rows + is_new


def signals_of(table: Table, person: Any) -> Any:
    return np.int64(table.row_of[person]) * SIGNALS


def recency(graph: Graph, now: Any, hour: Any) -> Any:
    age = max(now - np.int64(hour), 0)
    return np.int64((graph.recent_hours << RECENCY_BITS) / (graph.recent_hours + age))


def newest_hour(graph: Graph, person: Any) -> Any:
    newest = np.int64(0)
    for slot in range(graph.visible.offsets[person], graph.visible.offsets[person + 1]):
        newest = max(newest, np.int64(graph.visible_hours[slot]))
    return newest


def walk_from(graph: Graph, table: Table, person: Any) -> Walk:
    (offsets, members), visible, signals = graph.friends, graph.visible, table.signals
    first, last = visible.offsets[person], visible.offsets[person + 1]
    # Ages count from the newest friendship in sight, so that no clock enters a score.
    now = newest_hour(graph, person) if graph.recent_hours else np.int64(0)
    for slot in range(first, last):
        friend = np.int64(visible.members[slot])
        fetch_list(graph.friends, friend)
        if graph.recent_hours and graph.degrees[friend] <= graph.longest_list:
            now = max(now, newest_hour(graph, friend))

    rows, hubs = np.int64(1), np.int64(0)
    for slot in range(first, last):
        friend = np.int64(visible.members[slot])
        degree = graph.degrees[friend]
        if degree > graph.longest_list:
            table.hubs[hubs] = friend
            hubs += 1
            continue
        share, strength = INVERSE[degree], INVERSE_ROOT[degree]
        if graph.recent_hours:
            strength = strength * (OLD + recency(graph, now, graph.visible_hours[slot]))
        for step in range(offsets[friend], offsets[friend + 1]):
            at, rows = with_row(table, rows, members[step])
            signals[at + PATHS] += 1
            signals[at + SHARE] += share
            signals[at + STRENGTH] += (
                1 + (strength * (OLD + recency(graph, now, graph.hours[step])) >> 12)
                if graph.recent_hours
                else strength
            )

    for slot in range(first, last):
        friend = np.int64(visible.members[slot])
        at, rows = with_row(table, rows, friend)
        signals[at + TIE] = (signals[at + PATHS] + 1) * INVERSE_ROOT[graph.degrees[friend]]
        if graph.recent_hours:
            table.recencies[at // SIGNALS] = recency(graph, now, graph.visible_hours[slot])
    return Walk(person, rows, hubs, now)


def clear(table: Table, rows: Any) -> None:
    for row in range(1, rows):
        table.row_of[table.people[row]] = 0
    for place in range(rows * SIGNALS):
        table.signals[place] = 0


def mutual_count(graph: Graph, table: Table, hubs: Any, other: Any) -> Any:
    """Count the paths that were walked, and those through the first so many hubs."""
    mutual = np.int64(table.signals[signals_of(table, other) + PATHS])
    for place in range(hubs):
        mutual += is_listed(graph.friends, other, table.hubs[place])
    return mutual
