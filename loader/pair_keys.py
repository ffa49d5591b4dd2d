"""The kernels that make friendships sortable: one integer each, and back.

A key holds the lower person's number, then the higher one's, then one bit for who listed whom.
"""

import numpy as np
from numpy.typing import NDArray

from graphfriends.native.kernel import kernel

Ids = NDArray[np.uint32]
NOBODY = 2**32 - 1


@kernel
def pack_pairs(
    people: Ids,
    friends: Ids,
    count: int,
    places: Ids,
    keys: NDArray[np.uint64],
    loops: NDArray[np.int64],
) -> int:
    """Return the number of keys written. Self-friendships are counted in `loops[0]` instead."""
    written = own = 0
    for pair in range(count):
        person, friend = np.int64(places[people[pair]]), np.int64(places[friends[pair]])
        low, high = min(person, friend), max(person, friend)
        keys[written] = low << 32 | high << 1 | (person > friend)
        written += int((low != high) & (high != NOBODY))
        own += int((low == high) & (high != NOBODY))
    loops[0] += own
    return written


@kernel
def unpack_distinct(
    keys: NDArray[np.uint64], count: int, low: Ids, high: Ids, two_sided: NDArray[np.int64]
) -> int:
    """Return the number of distinct friendships in sorted keys."""
    written = both_ways = 0
    previous = np.int64(-1)
    for place in range(count):
        key = np.int64(keys[place])
        low[written], high[written] = key >> 32, (key & 0xFFFFFFFF) >> 1
        written += int(key >> 1 != previous >> 1)
        both_ways += int(key ^ previous == 1)
        previous = key
    two_sided[0] = both_ways
    return written
