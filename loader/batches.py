"""Writes people and friendships over Bolt, in bounded transactions."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphfriends.cypher import scanning, writing
from graphfriends.cypher.statements import Statements
from graphfriends.formats.progress import progress
from graphfriends.loader.friendships import Friendships

# Larger batches are quicker, and this size still fits a small heap many times over.
BATCH_SIZE = 40_000
PEOPLE_A_BATCH = 10_000

Mask = NDArray[np.bool_]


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
    new_people = new_friendships = 0
    for part in _parts("Adding people", len(chosen), PEOPLE_A_BATCH):
        names = graph.names.gather(chosen[part]).to_list()
        node_ids[chosen[part]], added = writing.add_people(statements, names)
        new_people += added

    def nodes(people: NDArray[np.uint32]) -> writing.Nodes:
        return writing.Nodes(node_ids[people].tolist(), graph.names.gather(people).to_list())

    for part in _parts("Adding friendships", len(low), BATCH_SIZE):
        owners, starts = np.unique(low[part], return_index=True)
        bounds = [*starts.tolist(), len(low[part])]
        new_friendships += writing.add_friendships(
            statements, nodes(owners), bounds, nodes(high[part])
        )
    return new_people, new_friendships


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
