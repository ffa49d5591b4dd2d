"""Writes people and friendships over Bolt, in bounded transactions."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphfriends.cypher import scanning, writing
from graphfriends.cypher.statements import Statements
from graphfriends.formats.progress import progress
from graphfriends.loader.friendships import Friendships, Ids
from graphfriends.native.threads import in_order

# Larger batches are quicker, and two of this size still fit a small heap many times over.
BATCH_SIZE = 20_000
PEOPLE_A_BATCH = 10_000

Mask = NDArray[np.bool_]
Rows = NDArray[np.int64]


def _parts(label: str, count: int, size: int) -> Iterator[slice]:
    with progress(label, count) as advance:
        for start in range(0, count, size):
            yield slice(start, start + size)
            advance(size)


def add(
    statements: Statements, graph: Friendships, people: Mask, friendships: Mask
) -> tuple[int, int]:
    """Offer the chosen people and friendships to the database. Return how many were new."""
    low, high = graph.low[friendships], graph.high[friendships]
    needed = people.copy()
    needed[low] = needed[high] = True
    chosen = np.flatnonzero(needed)
    node_ids = np.empty(len(graph.names), np.int64)

    def add_people(part: slice) -> int:
        names = graph.names.gather(chosen[part]).to_list()
        node_ids[chosen[part]], added = writing.add_people(statements, names)
        return added

    def nodes(people: Ids) -> writing.Nodes:
        return writing.Nodes(node_ids[people].tolist(), graph.names.gather(people).to_list())

    def add_friendships(batch: Rows) -> int:
        owners, starts = np.unique(low[batch], return_index=True)
        bounds = [*starts.tolist(), len(batch)]
        return writing.add_friendships(statements, nodes(owners), bounds, nodes(high[batch]))

    new_people = sum(in_order(add_people, _parts("Adding people", len(chosen), PEOPLE_A_BATCH), 2))
    new_friendships = 0
    with progress("Adding friendships", len(low)) as advance:
        for batches in _side_by_side(low, high, len(graph.names)):
            new_friendships += sum(in_order(add_friendships, batches, 2))
            advance(sum(map(len, batches)))
    return new_people, new_friendships


def _side_by_side(low: Ids, high: Ids, people: int) -> Iterator[list[Rows]]:
    """Yield batches two at a time that share no person, so that their writers do not deadlock.

    People fall into four groups, which meet in three rounds as teams in a league do.
    """
    if len(low) <= BATCH_SIZE:
        yield from [[np.arange(len(low))]] if len(low) else []
        return
    low_group, high_group = ((ends // (people // 4 + 1)).astype(np.uint8) for ends in (low, high))
    rounds = np.maximum(low_group ^ high_group, 1)
    sides = np.where(rounds == 1, low_group >> 1, low_group & 1)
    for number in (1, 2, 3):
        both = [np.flatnonzero((rounds == number) & (sides == side)) for side in (0, 1)]
        for start in range(0, max(map(len, both)), BATCH_SIZE):
            yield [rows[start : start + BATCH_SIZE] for rows in both if start < len(rows)]


def remove_friendships(statements: Statements, graph: Friendships, chosen: Mask) -> int:
    low, high = graph.low[chosen], graph.high[chosen]
    return sum(
        writing.remove_friendships(
            statements,
            graph.names.gather(low[part]).to_list(),
            graph.names.gather(high[part]).to_list(),
        )
        for part in _parts("Removing friendships", len(low), PEOPLE_A_BATCH)
    )


def unlink(statements: Statements, names: pl.Series) -> None:
    """Remove all the friendships and dismissals among these people."""
    # Few people at a time, so that going round again does not revisit many who are done.
    for part in _parts("Removing friendships", len(names), PEOPLE_A_BATCH // 10):
        while writing.unlink_people(statements, names[part].to_list(), BATCH_SIZE) == BATCH_SIZE:
            pass


def count_removable(statements: Statements, names: pl.Series) -> int:
    parts = _parts("Checking people", len(names), PEOPLE_A_BATCH)
    return sum(scanning.removable(statements, names[part].to_list()) for part in parts)


def remove_people(statements: Statements, names: pl.Series) -> int:
    parts = _parts("Removing people", len(names), PEOPLE_A_BATCH)
    return sum(writing.remove_people(statements, names[part].to_list()) for part in parts)
