"""Reads the graph that a database holds."""

from itertools import chain

import numpy as np
import polars as pl

from graphfriends.cypher import scanning
from graphfriends.cypher.statements import Statements
from graphfriends.formats.progress import progress
from graphfriends.loader.friendships import Friendships, Listed, merge
from graphfriends.native.threads import in_order, thread_count

# One transaction's memory is capped, so people come in blocks of this many ids.
BLOCK_IDS = 5000
MOST_READERS = 4


def stored_graph(graph: Statements) -> Friendships:
    """Blocks are read in separate transactions: an edit made meanwhile may or may not show."""

    def read_block(block: int) -> tuple[np.ndarray, pl.Series, np.ndarray, np.ndarray]:
        ids, names, friends = scanning.people(graph, block * BLOCK_IDS, (block + 1) * BLOCK_IDS - 1)
        sizes = np.fromiter(map(len, friends), np.int64, len(friends))
        friend_ids = np.fromiter(chain.from_iterable(friends), np.int64, sizes.sum())
        return np.array(ids, np.int64), pl.Series(names, dtype=pl.String), sizes, friend_ids

    blocks = []
    scanning.overview(graph)  # waits for a server that is being replaced
    with graph.database.ids_held():
        wanted = scanning.id_blocks(graph, BLOCK_IDS)
        with progress("Reading the graph", len(wanted)) as advance:
            for block in in_order(read_block, wanted, min(thread_count() + 1, MOST_READERS)):
                blocks.append(block)
                advance(1)
    if not blocks:
        return merge([])[0]
    id_parts, name_parts, size_parts, friend_parts = zip(*blocks, strict=True)
    ids, sizes = np.concatenate(id_parts), np.concatenate(size_parts)
    # Node ids may be sparse, so only the blocks in use get a place. The rest lead to nobody.
    nobody = len(ids)
    block_places = np.full(wanted[-1] + 2, len(wanted))
    block_places[wanted] = np.arange(len(wanted))

    def place(ids: np.ndarray) -> np.ndarray:
        block, within = np.divmod(ids, BLOCK_IDS)
        return block_places.take(block, mode="clip") * BLOCK_IDS + within  # type: ignore[no-any-return]

    index_at = np.full((len(wanted) + 1) * BLOCK_IDS, nobody, np.uint32)
    index_at[place(ids)] = np.arange(len(ids))
    friends = np.concatenate([index_at[place(part)] for part in friend_parts])
    people = np.repeat(np.arange(len(ids), dtype=np.uint32), sizes)
    return merge([Listed(pl.concat([*name_parts, pl.Series([""])]), people, friends)])[0]


def stored_links(graph: Statements, type: str) -> tuple[pl.Series, pl.Series]:
    """Return the names at the start and at the end of each relationship of a type."""
    blocks = scanning.links(graph, type)
    starts, ends = (list(chain.from_iterable(block[end] for block in blocks)) for end in (0, 1))
    return pl.Series(starts, dtype=pl.String), pl.Series(ends, dtype=pl.String)
