"""Builds friend lists, and measures the work that they hold."""

import numpy as np
from numpy.typing import NDArray

from graphfriends.native.intrinsics import prefetch
from graphfriends.native.kernel import kernel

Ids = NDArray[np.uint32]
Longs = NDArray[np.int64]
LOOKAHEAD = 24


@kernel
def count_owners(owners: Ids, count: int, sizes: Ids) -> int:
    for pair in range(count):
        sizes[owners[pair]] += 1
    return 0


@kernel
def append_members(owners: Ids, members: Ids, count: int, ends: Longs, lists: Ids) -> int:
    """Add each member to the end of its owner's list."""
    for pair in range(count):
        if pair + 2 * LOOKAHEAD < count:
            prefetch(ends, owners[pair + 2 * LOOKAHEAD])
            prefetch(lists, ends[owners[pair + LOOKAHEAD]])
        owner = owners[pair]
        lists[ends[owner]] = members[pair]
        ends[owner] += 1
    return 0


@kernel
def reorder_lists(
    offsets: Longs, friends: Ids, order: Ids, count: int, ends: Longs, lists: Ids
) -> int:
    """Write the same friend lists with their members in `order`."""
    for place in range(count):
        person = order[place]
        for slot in range(offsets[person], offsets[person + 1]):
            lists[ends[friends[slot]]] = person
            ends[friends[slot]] += 1
    return 0


@kernel
def count_paths(
    offsets: Longs, friends: Ids, sizes: Ids, count: int, paths: Longs, longest: Longs
) -> int:
    """For each person, sum the lengths of their friends' lists, and find the longest."""
    for person in range(count):
        total = most = 0
        for slot in range(offsets[person], offsets[person + 1]):
            total += sizes[friends[slot]]
            most = max(most, sizes[friends[slot]])
        paths[person], longest[person] = total, most
    return 0


@kernel
def fill_bitmaps(
    offsets: Longs, friends: Ids, starts: Longs, count: int, bitmaps: NDArray[np.uint8]
) -> int:
    for person in range(count):
        if starts[person] >= 0:
            for slot in range(offsets[person], offsets[person + 1]):
                bitmaps[starts[person] + (friends[slot] >> 3)] |= 1 << (friends[slot] & 7)
    return 0
