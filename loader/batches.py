"""Writes people and friendships over Bolt, in bounded transactions."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphfriends.cypher import scanning, writing
from graphfriends.cypher.statements import Statements
from graphfriends.formats.progress import progress
from graphfriends.loader.circles import in_circles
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
    order = in_circles(low, high, len(needed))
    chosen = order[needed[order]]
    node_ids, places = np.empty((2, len(needed)), np.int64)
    places[chosen] = np.arange(len(chosen))

    def add_people(part: slice) -> int:
        names = graph.names.gather(chosen[part]).to_list()
        node_ids[chosen[part]], added = writing.add_people(statements, names)
        return added

    def nodes(people: Ids) -> writing.Nodes:
        return writing.Nodes(node_ids[people].tolist(), graph.names.gather(people).to_list())

    def add_friendships(rows: Rows) -> int:
        added = 0
        for start in range(0, len(rows), BATCH_SIZE):
            if stopped.is_set():
                break
            batch = rows[start : start + BATCH_SIZE]
            starts = np.flatnonzero(np.diff(places[low[batch]], prepend=-1))
            bounds = [*starts.tolist(), len(batch)]
            owners, friends = nodes(low[batch[starts]]), nodes(high[batch])
            added += writing.add_friendships(statements, owners, bounds, friends)
            advance(len(batch))
        return added

    new_people = sum(in_order(add_people, _parts("Adding people", len(chosen), PEOPLE_A_BATCH), 2))
    new_friendships, stopped = 0, threading.Event()
    with progress("Adding friendships", len(low)) as advance, ThreadPoolExecutor(2) as writers:
        try:
            for shares in _rounds(places[low], places[high], len(chosen)):
                done = as_completed(writers.submit(add_friendships, rows) for rows in shares)
                new_friendships += sum(share.result() for share in done)
        finally:
            stopped.set()  # on an error or an interrupt, the writers end after their batch
    return new_people, new_friendships


def _rounds(owners: Rows, friends: Rows, people: int) -> Iterator[list[Rows]]:
    """Yield rows for two writers at a time, in the order of their owners. The two share no
    person, so they seldom wait for each other.

    People fall into four groups, which meet in three rounds as teams in a league do.
    """
    rows = np.argsort(owners, kind="stable")
    if len(rows) <= BATCH_SIZE:
        yield [rows]
        return
    one, other = ((ends[rows] * 4 // people).astype(np.uint8) for ends in (owners, friends))
    rounds = np.maximum(one ^ other, 1)
    sides = np.where(rounds == 1, one >> 1, np.minimum(one, other))
    for number in (1, 2, 3):
        yield [rows[(rounds == number) & (sides == side)] for side in (0, 1)]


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
