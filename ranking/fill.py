"""Tops up short lists with the best-connected people."""

from typing import Any, NamedTuple

import numpy as np

from graphfriends.graph.csr import Csr
from graphfriends.model.arrays import Bytes, Ids
from graphfriends.native.kernel import kernel
from graphfriends.ranking.index import GraphIndex, Hubs, hub_to_skip, in_bitmap
from graphfriends.ranking.rows import Barred, Rows, mark_ruled_out


class Filling(NamedTuple):
    people: Ids
    lengths: Ids  # of their lists so far
    people_count: int
    limit: int
    popular: Ids
    popular_count: int
    only_strangers: bool


def filled(
    index: GraphIndex,
    people: Ids,
    rows: Rows,
    limit: int,
    barred: Barred,
    popular: Ids,
    only_strangers: bool = True,
) -> Rows:
    """The new rows show no mutual friend. `only_strangers` makes that true."""
    lengths = np.diff(np.searchsorted(rows.person, people), append=len(rows.person))
    is_short = lengths < limit
    if not is_short.any():
        return rows
    people, lengths = people[is_short], lengths[is_short].astype(np.uint32)
    filling = Filling(people, lengths, len(people), limit, popular, len(popular), only_strangers)
    added = Rows.empty(len(people) * min(limit, len(popular)))
    marks = index.scratch.array("marks", index.size, np.uint8)
    added = added.take(slice(add_popular(filling, index.friends, index.hubs, barred, marks, added)))
    both = Rows._make(np.concatenate([*columns]) for columns in zip(rows, added, strict=True))
    return both.take(np.argsort(both.person, kind="stable"))


def mark_friends_of_friends(friends: Csr, person: Any, hub: Any, marks: Bytes, value: int) -> None:
    offsets, members = friends
    for slot in range(offsets[person], offsets[person + 1]):
        friend = np.int64(members[slot])
        if friend != hub:
            for step in range(offsets[friend], offsets[friend + 1]):
                marks[members[step]] = value


@kernel
def add_popular(
    filling: Filling, friends: Csr, hubs: Hubs, barred: Barred, marks: Bytes, rows: Rows
) -> int:
    row = 0
    for index in range(filling.people_count):
        person, length = np.int64(filling.people[index]), np.int64(filling.lengths[index])
        hub = -1
        mark_ruled_out(friends, barred, person, marks, 1)
        if filling.only_strangers:
            hub = hub_to_skip(friends, hubs, person)
            mark_friends_of_friends(friends, person, hub, marks, 1)
        for place in range(filling.popular_count):
            if length == filling.limit:
                break
            other = np.int64(filling.popular[place])
            knows_hub = hub >= 0 and in_bitmap(hubs, hubs.starts[hub], other)
            if not (marks[other] or knows_hub or barred.for_all[other]):
                length += 1
                rows.person[row], rows.position[row], rows.suggestion[row] = person, length, other
                rows.mutual[row] = rows.score[row] = 0
                row += 1
        mark_ruled_out(friends, barred, person, marks, 0)
        if filling.only_strangers:
            mark_friends_of_friends(friends, person, hub, marks, 0)
    return row
