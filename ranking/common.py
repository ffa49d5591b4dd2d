"""The common friends of many pairs at once."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from graphfriends.graph.csr import Links
from graphfriends.graph.pair_keys import first_of, second_of
from graphfriends.model.arrays import Ids
from graphfriends.model.requests import CommonRequest
from graphfriends.model.table import Block, Table
from graphfriends.native.kernel import kernel
from graphfriends.native.threads import in_order
from graphfriends.ranking import overlap
from graphfriends.ranking.index import GraphIndex
from graphfriends.ranking.rows import cut
from graphfriends.ranking.size import announce_size, most_pairs

_list_shared = kernel(overlap.list_shared)


def common_table(index: GraphIndex, request: CommonRequest, people: Ids | None = None) -> Table:
    """List each pair under its earlier name; with `people`, only the pairs listed under them."""
    find = _friendships if request.pairs == "friends" else _any_pairs
    return Table(request.columns, index.names, find(index, request, people))


def mutual_counts(index: GraphIndex) -> Ids:
    """Return the number of common friends for each friendship, in the snapshot's order."""
    snapshot, friends, visible = index.snapshot, index.friends, index.visible
    shared = np.zeros(len(friends.members), np.uint32)
    longest = int(index.list_sizes.max(initial=0))

    def count(part: slice) -> None:
        marks = index.scratch.array("marks", index.size, np.uint8)
        chosen = index.scratch.array("chosen", longest + 1, np.int64)
        overlap.count_shared(friends, visible, part.start, part.stop, marks, chosen, shared)

    deque(in_order(count, cut(index.list_sizes)), maxlen=0)
    mutual, friendships = np.empty(len(snapshot), np.uint32), Links(snapshot.low, snapshot.high)
    overlap.gather_shared(friendships, len(snapshot), friends.offsets.copy(), shared, mutual)
    return mutual


def shared_friends(index: GraphIndex, people: Ids, others: Ids, mutual: Ids) -> Ids:
    """Return the common friends of each pair, end to end, given how many each has."""
    shared = np.empty(int(mutual.sum()) + 1, np.uint32)
    cursors = index.scratch.array("cursors", index.size, np.uint32)
    marks = index.scratch.array("marks", index.size, np.uint8)
    pairs = overlap.Pairs(people, others, mutual)
    _list_shared(pairs, len(people), index.friends, index.visible, marks, cursors, shared)
    return shared[1:]


def shared_by(index: GraphIndex, pairs: Links) -> tuple[Ids, Ids]:
    """Return how many common friends any pairs have, and those friends, end to end."""
    most = np.minimum(index.list_sizes[pairs.starts], index.list_sizes[pairs.ends])
    mutual, shared = np.empty(len(most), np.uint32), np.empty(int(most.sum()) + 1, np.uint32)
    return mutual, shared[: overlap.intersect(pairs, len(most), index.visible, mutual, shared)]


def _block(
    index: GraphIndex, request: CommonRequest, people: Ids, others: Ids, mutual: Ids
) -> Block:
    block = Block({"person": people, "other": others, "mutual": mutual, "common": mutual})
    return (
        Block(block.cells, shared_friends(index, people, others, mutual))
        if request.lists
        else block
    )


def _friendships(index: GraphIndex, request: CommonRequest, people: Ids | None) -> Iterator[Block]:
    low, high, mutual = index.snapshot.low, index.snapshot.high, mutual_counts(index)
    if request.min_mutual or people is not None:
        kept = mutual >= request.min_mutual
        kept &= people is None or np.isin(low, people, kind="table")
        low, high, mutual = low[kept], high[kept], mutual[kept]
    announce_size(len(low))
    return in_order(
        lambda part: _block(index, request, low[part], high[part], mutual[part]),
        cut(mutual // 2 + 1),
    )


def _any_pairs(index: GraphIndex, request: CommonRequest, people: Ids | None) -> Iterator[Block]:
    chosen = index.everyone() if people is None else people
    paths = index.paths[0][chosen]
    announce_size(most_pairs(index))

    def find(part: slice) -> Block:
        most_rows = int(paths[part].clip(max=index.size).sum()) + 1
        keys, mutual = np.empty(most_rows, np.int64), np.empty(most_rows, np.uint32)
        counts = index.scratch.array("mutual", index.size, np.uint32)
        reached = index.scratch.array("reached", index.size + 1, np.uint32)
        some = chosen[part]
        lists = index.friends, index.visible
        count = overlap.find_pairs(
            some, len(some), *lists, request.min_mutual, counts, reached, keys, mutual
        )
        order = keys[:count].argsort()
        ones, others = (end(keys[order]).astype(np.uint32) for end in (first_of, second_of))
        return _block(index, request, ones, others, mutual[order])

    return in_order(find, cut(paths // 2 + 1))
