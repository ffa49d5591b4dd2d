"""For the fused kernel: where each of one person's candidates is counted.

Everyone has a counter of their own, unless so many would not fit the cache. Then a person's
candidates get the first few counters, by hashing.
"""

from typing import Any, NamedTuple

import numpy as np

from graphfriends.graph.csr import Csr
from graphfriends.model.arrays import Ids, Integers, Longs

MOST_SLOTS, SLOTS_A_PATH = 1 << 17, 8
GOLDEN = 0x9E3779B1


class Counters(NamedTuple):
    next_base: Longs  # one value
    highest_base: int
    counts: Integers
    totals: Longs
    owners: Ids  # of the counters that are found by hashing
    repeated: Ids  # the candidates who were reached twice


class Walk(NamedTuple):
    person: Any
    group: Any
    base: Any
    hub: Any  # the friend whose list is skipped, or -1
    hub_start: Any
    slots: Any  # a power of two, or 0 for no hashing


def slots_for(friends: Csr, barred: Csr, people: int, person: Any, hub: Any) -> Any:
    offsets, members = friends
    needed = 1 + barred.offsets[person + 1] - barred.offsets[person]
    for slot in range(offsets[person], offsets[person + 1]):
        friend = np.int64(members[slot])
        needed += 1 + (offsets[friend + 1] - offsets[friend]) * (friend != hub)
    slots = 1
    while slots < SLOTS_A_PATH * needed:
        slots *= 2
    return slots if slots <= min(MOST_SLOTS, people) else 0


def counter_of(counters: Counters, walk: Walk, other: Any) -> Any:
    """A counter below the base is free."""
    if not walk.slots:
        return other
    slot = (other * GOLDEN >> 15) & (walk.slots - 1)
    # One test and not two, since whether a counter is free cannot be predicted.
    while min(counters.counts[slot] - walk.base + 1, counters.owners[slot] ^ other) > 0:
        slot = (slot + 1) & (walk.slots - 1)
    counters.owners[slot] = other
    return slot


def rule_out(lists: Csr, counters: Counters, walk: Walk) -> None:
    """Like `rows.mark_ruled_out`, for one list."""
    for slot in range(lists.offsets[walk.person], lists.offsets[walk.person + 1]):
        counters.counts[counter_of(counters, walk, np.int64(lists.members[slot]))] = walk.base
