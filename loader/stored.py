"""Reads the graph that a database holds."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphfriends.cypher import scanning
from graphfriends.cypher.statements import Statements
from graphfriends.formats.progress import progress
from graphfriends.loader.friendships import Friendships, Ids, Listed, merge
from graphfriends.native.forks import require_polars
from graphfriends.native.threads import in_order, thread_count

MOST_READERS = 4


def stored_graph(graph: Statements) -> Friendships:
    """Blocks are read in separate transactions: an edit made meanwhile may or may not show."""
    require_polars()
    return graph.database.with_stable_ids(lambda: _read_graph(graph))


def _read_graph(graph: Statements) -> Friendships:
    readers = min(thread_count() + 1, MOST_READERS)

    def read_people(block: int) -> tuple[NDArray[np.int64], pl.Series]:
        ids, names = scanning.people(graph, block)
        return np.array(ids, np.int64), pl.Series(names, dtype=pl.String)

    held = scanning.overview(graph)
    with progress("Reading the graph"), ThreadPoolExecutor(1) as pool:
        friendship_blocks = pool.submit(scanning.friendship_blocks, graph, held.friendships)
        blocks = scanning.people_blocks(graph)
        people = list(in_order(read_people, blocks, readers))
        names = pl.concat([*(names for _, names in people), pl.Series([""])])
        index_of = _indexer(blocks, [ids for ids, _ in people], nobody=len(names) - 1)

        def read_friendships(block: int) -> Ids:
            ends = scanning.friendships(graph, block)
            return index_of(np.stack([np.fromiter(ids, np.int64, len(ids)) for ids in ends]))

        parts = list(in_order(read_friendships, friendship_blocks.result(), readers))
    starts, ends = np.concatenate([np.empty((2, 0), np.uint32), *parts], axis=1)
    return merge([Listed(names, starts, ends)])[0]


def _indexer(
    blocks: list[int], ids: list[NDArray[np.int64]], nobody: int
) -> Callable[[NDArray[np.int64]], Ids]:
    """Map node ids to people. Ids may be sparse, so only the blocks in use take room."""
    room_of = np.full(max(blocks, default=0) + 2, len(blocks) * scanning.BLOCK_IDS)
    room_of[blocks] = np.arange(len(blocks)) * scanning.BLOCK_IDS

    def places(ids: NDArray[np.int64]) -> NDArray[np.int64]:
        rooms: NDArray[np.int64] = room_of.take(ids // scanning.BLOCK_IDS, mode="clip")
        return rooms + (ids & scanning.BLOCK_IDS - 1)

    index_at = np.full((len(blocks) + 1) * scanning.BLOCK_IDS, nobody, np.uint32)
    index_at[places(np.concatenate([np.empty(0, np.int64), *ids]))] = np.arange(nobody)
    return lambda ids: index_at[places(ids)]


def stored_links(graph: Statements, type: str) -> tuple[pl.Series, pl.Series]:
    """Return the names at the start and at the end of each relationship of a type."""
    blocks = scanning.links(graph, type)
    starts, ends = (list(chain.from_iterable(block[end] for block in blocks)) for end in (0, 1))
    return pl.Series(starts, dtype=pl.String), pl.Series(ends, dtype=pl.String)
