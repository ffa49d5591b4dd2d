"""The common friends of many pairs at once."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from graphfriends.batch.kernels import overlap
from graphfriends.batch.kernels.lists import Ids
from graphfriends.batch.network import Network, Scratch, cut
from graphfriends.batch.size import announce_size, most_pairs
from graphfriends.model.ranking import WantedPairs
from graphfriends.model.table import PAIR_COLUMNS, Block, Kind, Table
from graphfriends.native.threads import in_order


def mutual_counts(network: Network) -> Ids:
    """Return the number of common friends for each friendship, in the graph's order."""
    graph, scratch = network.graph, Scratch()
    shared = np.zeros(len(network.friends), np.uint32)
    longest = int(network.sizes.max(initial=0))

    def count(part: slice) -> None:
        marks = scratch.array("marks", network.size, np.uint8)
        chosen = scratch.array("chosen", longest + 1, np.int64)
        lists = (network.offsets, network.friends)
        overlap.count_shared(*lists, part.start, part.stop, marks, chosen, shared)

    deque(in_order(count, cut(network.sizes)), maxlen=0)
    mutual = np.empty(len(graph), np.uint32)
    overlap.gather_shared(graph.low, graph.high, len(graph), network.offsets.copy(), shared, mutual)
    return mutual


def shared_friends(
    network: Network, scratch: Scratch, people: Ids, others: Ids, mutual: Ids
) -> Ids:
    """Return the common friends of each pair, end to end, given how many each has."""
    members = np.empty(int(mutual.sum()) + 1, np.uint32)
    cursors = scratch.array("cursors", network.size, np.uint32)
    marks = scratch.array("marks", network.size, np.uint8)
    lists = (network.offsets, network.friends)
    overlap.list_shared(people, others, mutual, len(people), *lists, marks, cursors, members)
    return members[1:]


def common_table(
    network: Network, wanted: WantedPairs, lists: bool = True, people: Ids | None = None
) -> Table:
    """List each pair under its earlier name; with `people`, only the pairs listed under them."""
    scratch = Scratch()

    def block(persons: Ids, others: Ids, mutual: Ids) -> Block:
        cells = Block({"person": persons, "other": others, "mutual": mutual, "common": mutual})
        if not lists:
            return cells
        return Block(cells.cells, shared_friends(network, scratch, persons, others, mutual))

    def friend_blocks() -> Iterator[Block]:
        rows = network.graph.low, network.graph.high, mutual_counts(network)
        if wanted.min_mutual or people is not None:
            kept = rows[2] >= wanted.min_mutual
            kept &= people is None or np.isin(rows[0], people, kind="table")
            rows = rows[0][kept], rows[1][kept], rows[2][kept]
        announce_size(len(rows[0]))
        return in_order(lambda part: block(*(row[part] for row in rows)), cut(rows[2] // 2 + 1))

    def any_blocks() -> Iterator[Block]:
        chosen = network.everyone() if people is None else people
        paths = network.paths[0][chosen]
        announce_size(most_pairs(network))

        def find(part: slice) -> Block:
            most_rows = int(paths[part].clip(max=network.size).sum()) + 1
            keys, mutual = np.empty(most_rows, np.uint64), np.empty(most_rows, np.uint32)
            count = overlap.find_pairs(
                chosen[part],
                len(chosen[part]),
                network.offsets,
                network.friends,
                wanted.min_mutual,
                scratch.array("counts", network.size, np.uint32),
                scratch.array("reached", network.size + 1, np.uint32),
                keys,
                mutual,
            )
            order = keys[:count].argsort()
            keys = keys[order]
            return block((keys >> 32).astype(np.uint32), keys.astype(np.uint32), mutual[order])

        return in_order(find, cut(paths // 2 + 1))

    columns = {title: kind for title, kind in PAIR_COLUMNS.items() if lists or kind != Kind.NAMES}
    blocks = friend_blocks() if wanted.pairs == "friends" else any_blocks()
    return Table(columns, network.names, blocks)
