"""Tops up short lists with people who share no friend with the person."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from graphfriends.graph.csr import Csr
from graphfriends.model.arrays import Bytes, Ids
from graphfriends.native.kernel import kernel
from graphfriends.ranking.index import GraphIndex, Hubs, hub_to_skip, in_bitmap
from graphfriends.ranking.rows import Barred, Rows, is_barred, mark_ruled_out


class ShortLists(NamedTuple):
    people: Ids
    size: int
    starts: Ids  # of each one's rows in `listed`
    lengths: Ids
    listed: Ids
    limit: int


class Strangers(NamedTuple):
    """What tells who may fill a person's list."""

    friends: Csr
    visible: Csr  # whose friends are no strangers
    hubs: Hubs
    barred: Barred
    marks: Bytes  # all zero between two people

    @classmethod
    def of(cls, index: GraphIndex, barred: Barred) -> Strangers:
        marks = index.scratch.array("marks", index.size, np.uint8)
        return cls(index.friends, index.visible, index.hubs, barred, marks)


def filled(people: Ids, rows: Rows, limit: int, more: Callable[[ShortLists], Rows]) -> Rows:
    starts = np.searchsorted(rows.person, people).astype(np.uint32)
    lengths = np.diff(starts, append=np.uint32(len(rows.person)))
    if not (is_short := lengths < limit).any():
        return rows
    people, listed = people[is_short], np.ascontiguousarray(rows.suggestion)
    added = more(
        ShortLists(people, len(people), starts[is_short], lengths[is_short], listed, limit)
    )
    both = Rows._make(np.concatenate([*columns]) for columns in zip(rows, added, strict=True))
    return both.take(np.argsort(both.person, kind="stable"))


def popular_rows(strangers: Strangers, pools: Csr, short: ShortLists) -> Rows:
    rows = Rows.empty(short.size * min(short.limit, len(pools.members)))
    return rows.take(slice(add_popular(short, strangers, pools, rows)))


def mark_known(strangers: Strangers, person: Any, value: int) -> Any:
    """Mark who is no stranger, but for the friends of a hub. Return that hub, or -1."""
    friends, visible, hubs, barred, marks = strangers
    hub = hub_to_skip(friends, visible, hubs, person)
    mark_ruled_out(friends, barred, person, marks, value)
    for slot in range(visible.offsets[person], visible.offsets[person + 1]):
        friend = np.int64(visible.members[slot])
        if friend != hub:
            for step in range(friends.offsets[friend], friends.offsets[friend + 1]):
                marks[friends.members[step]] = value
    return hub


def may_fill(strangers: Strangers, group: Any, hub: Any, other: Any) -> Any:
    knows_hub = hub >= 0 and in_bitmap(strangers.hubs, strangers.hubs.starts[hub], other)
    return not (strangers.marks[other] or knows_hub or is_barred(strangers.barred, group, other))


def mark_listed(short: ShortLists, index: int, marks: Bytes, value: int) -> None:
    for row in range(short.starts[index], short.starts[index] + short.lengths[index]):
        marks[short.listed[row]] = value


@kernel
def add_popular(short: ShortLists, strangers: Strangers, pools: Csr, rows: Rows) -> int:
    row = 0
    for index in range(short.size):
        person, length = np.int64(short.people[index]), np.int64(short.lengths[index])
        group, hub = strangers.barred.sought[person], mark_known(strangers, person, 1)
        mark_listed(short, index, strangers.marks, 1)
        for place in range(pools.offsets[group], pools.offsets[group + 1]):
            if length == short.limit:
                break
            other = np.int64(pools.members[place])
            if may_fill(strangers, group, hub, other):
                length += 1
                rows.person[row], rows.position[row], rows.suggestion[row] = person, length, other
                rows.mutual[row] = rows.score[row] = 0
                row += 1
        mark_known(strangers, person, 0)
        mark_listed(short, index, strangers.marks, 0)
    return row
