"""Writes people and friendships over Bolt, in bounded transactions."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphfriends.formats.progress import progress
from graphfriends.loader.friendships import Friendships
from graphfriends.native.threads import in_order

BATCH_SIZE = 10_000
WRITERS = 2


def _each(label: str, count: int, write: Callable[[slice], int], writers: int) -> int:
    parts = [slice(start, start + BATCH_SIZE) for start in range(0, count, BATCH_SIZE)]
    total = 0
    with progress(label, len(parts)) as advance:
        for changed in in_order(write, parts, writers):
            total += changed
            advance(1)
    return total


def by_name(
    label: str, names: pl.Series, write: Callable[[list[str]], int], writers: int = WRITERS
) -> int:
    return _each(label, len(names), lambda part: write(names[part].to_list()), writers)


def by_person(
    label: str,
    graph: Friendships,
    chosen: NDArray[Any] | slice,
    write: Callable[[list[str], list[list[str]]], int],
) -> int:
    """Pass the chosen friendships to `write`, as people and a list of friends for each."""
    low, high = graph.low[chosen], graph.high[chosen]

    def write_part(part: slice) -> int:
        people, starts = np.unique(low[part], return_index=True)
        friends = graph.names.gather(high[part]).to_list()
        bounds = [*starts.tolist(), len(friends)]
        lists = list(map(friends.__getitem__, map(slice, bounds, bounds[1:])))
        return write(graph.names.gather(people).to_list(), lists)

    return _each(label, len(low), write_part, 1)
