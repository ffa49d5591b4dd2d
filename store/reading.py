"""Reads the graph that a database holds."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from graphfriends.cypher import scanning
from graphfriends.cypher.statements import Statements
from graphfriends.formats.progress import progress
from graphfriends.graph.building import EdgeList, merge
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import Ids, Longs
from graphfriends.native.forks import require_polars
from graphfriends.native.threads import in_order, thread_count

MOST_READERS = 4


def read_snapshot(statements: Statements, link_types: Collection[str] = ()) -> Snapshot:
    """Blocks are read in separate transactions: an edit made meanwhile may or may not show."""
    require_polars()
    snapshot = statements.database.with_stable_ids(lambda: _read_friendships(statements))
    links = {type: snapshot.links_between(*_read_links(statements, type)) for type in link_types}
    return replace(snapshot, links=links)


def _read_friendships(statements: Statements) -> Snapshot:
    readers = min(thread_count() + 1, MOST_READERS)

    def read_people(block: int) -> tuple[Longs, pl.Series]:
        ids, names = scanning.people(statements, block)
        return np.array(ids, np.int64), pl.Series(names, dtype=pl.String)

    held = scanning.overview(statements)
    with progress("Reading the graph"), ThreadPoolExecutor(1) as pool:
        friendship_blocks = pool.submit(scanning.friendship_blocks, statements, held.friendships)
        blocks = scanning.people_blocks(statements)
        people = list(in_order(read_people, blocks, readers))
        names = pl.concat([*(names for _, names in people), pl.Series([""])])
        index_of = _indexer(blocks, [ids for ids, _ in people], nobody=len(names) - 1)

        def read_friendships(block: int) -> Ids:
            ends = scanning.friendships(statements, block)
            return index_of(np.stack([np.fromiter(ids, np.int64, len(ids)) for ids in ends]))

        parts = list(in_order(read_friendships, friendship_blocks.result(), readers))
    starts, ends = np.concatenate([np.empty((2, 0), np.uint32), *parts], axis=1)
    return merge([EdgeList(names, starts, ends)])[0]


def _indexer(blocks: list[int], ids: list[Longs], nobody: int) -> Callable[[Longs], Ids]:
    """Map node ids to people. Ids may be sparse, so only the blocks in use take room."""
    start_of = np.full(max(blocks, default=0) + 2, len(blocks) * scanning.BLOCK_IDS)
    start_of[blocks] = np.arange(len(blocks)) * scanning.BLOCK_IDS

    def places(ids: Longs) -> Longs:
        starts: Longs = start_of.take(ids // scanning.BLOCK_IDS, mode="clip")
        return starts + ids % scanning.BLOCK_IDS

    index_at = np.full((len(blocks) + 1) * scanning.BLOCK_IDS, nobody, np.uint32)
    index_at[places(np.concatenate([np.empty(0, np.int64), *ids]))] = np.arange(nobody)
    return lambda ids: index_at[places(ids)]


def _read_links(statements: Statements, type: str) -> tuple[pl.Series, pl.Series]:
    """Return the names at the start and at the end of each relationship of a type."""
    blocks = scanning.links(statements, type)
    starts, ends = (list(chain.from_iterable(block[end] for block in blocks)) for end in (0, 1))
    return pl.Series(starts, dtype=pl.String), pl.Series(ends, dtype=pl.String)
