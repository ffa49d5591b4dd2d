"""Reads the graph that a database holds."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from graphfriends.cypher import scanning
from graphfriends.cypher.statements import Statements
from graphfriends.cypher.values import as_value
from graphfriends.formats.progress import progress
from graphfriends.graph.attribute import Attribute
from graphfriends.graph.building import EdgeList, merge
from graphfriends.graph.csr import Links
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import NO_DATE, Ids, Longs
from graphfriends.model.requests import Parts
from graphfriends.native.forks import require_polars
from graphfriends.native.threads import in_order, thread_count

MOST_READERS = 4


def read_snapshot(statements: Statements, parts: Parts) -> Snapshot:
    """Blocks are read in separate transactions: an edit made meanwhile may or may not show."""
    require_polars()
    database = statements.database
    if parts.attributes or parts.dates:
        keys = scanning.tokens(statements).keys
        attributes = [name for name in sorted(parts.attributes) if name in keys]
        parts = replace(parts, attributes=attributes, dates=parts.dates and "since" in keys)
    if not parts.links:
        return database.with_stable_ids(lambda: _read_graph(statements, parts))

    def read_all_links() -> dict[str, tuple[pl.Series, pl.Series]]:
        in_use = scanning.tokens(statements).types
        return {type: read_links(statements, type) for type in parts.links if type in in_use}

    before = database.last_commit()
    with ThreadPoolExecutor(1) as pool:
        meanwhile = pool.submit(read_all_links)
        snapshot = database.with_stable_ids(lambda: _read_graph(statements, parts))
        found = meanwhile.result()
    if database.last_commit() != before:  # a friendship may have ended by a block that was not seen
        found = read_all_links()
    links = {type: snapshot.links_between(*ends) for type, ends in found.items()}
    none = Links(*np.empty((2, 0), np.uint32))
    return replace(snapshot, links=dict.fromkeys(parts.links, none) | links)


def _read_graph(statements: Statements, parts: Parts) -> Snapshot:
    readers, keys = min(thread_count() + 1, MOST_READERS), list(parts.attributes)

    def read_people(block: int) -> tuple[Longs, pl.Series, list[Attribute]]:
        ids, names, columns = scanning.people(statements, block, keys, parts.only_our_attributes)
        attributes = [Attribute.of(map(as_value, column)) for column in columns]
        return np.array(ids, np.int64), pl.Series(names, dtype=pl.String), attributes

    def find_friendships() -> list[int]:
        held = scanning.overview(statements).friendships
        return scanning.friendship_blocks(statements, held) if parts.friendships else []

    with progress("Reading the graph"), ThreadPoolExecutor(1) as pool:
        friendship_blocks = pool.submit(find_friendships)
        blocks = scanning.people_blocks(statements)
        people = list(in_order(read_people, blocks, readers))
        names = pl.concat([*(names for _, names, _ in people), pl.Series([""])])
        index_of = _indexer(blocks, [ids for ids, _, _ in people], nobody=len(names) - 1)

        def read_friendships(block: int) -> tuple[Ids, Longs]:
            lists = scanning.friendships(statements, block, parts.dates)
            columns = np.stack([np.fromiter(cells, np.int64, len(cells)) for cells in lists])
            return index_of(columns[:2]), columns[2:].flatten()

        found = list(in_order(read_friendships, friendship_blocks.result(), readers))
    starts, ends = np.concatenate([np.empty((2, 0), np.uint32), *(e for e, _ in found)], axis=1)
    since = np.concatenate([np.empty(0, np.int64), *(dates for _, dates in found)])
    edges = EdgeList(names, starts, ends, since if (since != NO_DATE).any() else None)
    attributes = {
        key: Attribute.joined([columns[place] for _, _, columns in people])
        for place, key in enumerate(keys)
    }
    return merge([edges])[0].with_attributes(names[:-1], attributes)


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


def read_links(
    statements: Statements, type: str, only_marked: bool = False
) -> tuple[pl.Series, pl.Series]:
    """Return the names at the start and at the end of each relationship of a type."""
    blocks = scanning.links(statements, type, only_marked)
    starts, ends = (list(chain.from_iterable(block[end] for block in blocks)) for end in (0, 1))
    return pl.Series(starts, dtype=pl.String), pl.Series(ends, dtype=pl.String)
