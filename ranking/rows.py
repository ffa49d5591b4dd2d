"""What passes between the stages of ranking."""

from typing import Any, NamedTuple

import numpy as np

from graphfriends.graph.csr import Csr
from graphfriends.model.arrays import Bytes, Ids, Integers, Longs, Mask
from graphfriends.model.table import BLOCK_ROWS
from graphfriends.native.threads import thread_count

SMALLEST_BLOCK = 1 << 13


class Rows(NamedTuple):
    """Suggestions, sorted by person."""

    person: Ids
    position: Ids
    suggestion: Ids
    mutual: Ids
    score: Longs

    @classmethod
    def empty(cls, count: int) -> Rows:
        person, position, suggestion, mutual = np.empty((4, count), np.uint32)
        return cls(person, position, suggestion, mutual, np.empty(count, np.int64))

    def take(self, chosen: slice | Mask | Integers) -> Rows:
        return Rows._make(column[chosen] for column in self)


class Barred(NamedTuple):
    """A request's exclusions, as kernels take them."""

    for_all: Bytes  # a flag for each person
    for_each: Csr
    offered: Ids  # these two are an `Audience`'s
    sought: Ids


def is_barred(barred: Barred, group: Any, other: Any) -> Any:
    """For kernels: is someone barred for all, or not in the group that is sought?"""
    return barred.for_all[other] or barred.offered[other] != group


def mark_ruled_out(friends: Csr, barred: Barred, person: Any, marks: Any, value: Any) -> None:
    """For kernels: mark a person, their friends, and those barred for them alone."""
    marks[person] = value
    for slot in range(friends.offsets[person], friends.offsets[person + 1]):
        marks[friends.members[slot]] = value
    for slot in range(barred.for_each.offsets[person], barred.for_each.offsets[person + 1]):
        marks[barred.for_each.members[slot]] = value


def cut(weights: Integers) -> list[slice]:
    """Cut people into blocks of about equal weight: small enough to hold, and to share out."""
    if not len(weights):
        return []
    totals = np.cumsum(weights, dtype=np.int64)
    weight = int(np.clip(totals[-1] // (8 * thread_count()), SMALLEST_BLOCK, BLOCK_ROWS))
    ends = np.searchsorted(totals, np.arange(weight, totals[-1], weight), side="right")
    bounds = sorted({0, *ends.tolist(), len(weights)})
    return list(map(slice, bounds, bounds[1:], strict=False))
