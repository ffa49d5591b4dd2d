"""A list of people for each person, in compressed sparse row (CSR) form."""

from typing import Any, NamedTuple

import numpy as np

from graphfriends.graph.pair_keys import first_of, pair_key, second_of
from graphfriends.model.arrays import Ids, Longs, Mask, read_only
from graphfriends.native.intrinsics import IDS_A_CACHE_LINE, prefetch
from graphfriends.native.kernel import kernel

LOOKAHEAD = 24


class Links(NamedTuple):
    """Directed pairs of people."""

    starts: Ids
    ends: Ids

    @classmethod
    def joined(cls, *parts: Links) -> Links:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def both_ways(self) -> Links:
        """Each once, and sorted."""
        return Links.joined(self, self.reversed()).distinct()

    def reversed(self) -> Links:
        return Links(self.ends, self.starts)

    def distinct(self) -> Links:
        keys = np.unique(pair_key(*self))
        return Links(first_of(keys).astype(np.uint32), second_of(keys).astype(np.uint32))

    def take(self, chosen: Mask | slice) -> Links:
        return Links(self.starts[chosen], self.ends[chosen])


class Csr(NamedTuple):
    """Person p's list is `members[offsets[p]:offsets[p + 1]]`."""

    offsets: Longs
    members: Ids

    @classmethod
    def of(cls, people: int, *links: Links) -> Csr:
        """List each link's end under its start, in the order given."""
        sizes = np.zeros(people, np.uint32)
        for starts, _ in links:
            count_starts(starts, len(starts), sizes)
        offsets = np.zeros(people + 1, np.int64)
        np.cumsum(sizes, out=offsets[1:])
        filling = Csr(offsets.copy(), np.empty(offsets[-1], np.uint32))
        for some in links:
            append_ends(some, len(some.starts), filling)
        read_only(offsets, filling.members)
        return cls(offsets, filling.members)

    def list_of(self, person: int) -> Ids:
        return self.members[self.offsets[person] : self.offsets[person + 1]]

    def lists_of(self, people: Ids) -> Ids:
        """End to end."""
        starts, ends = self.offsets[people], self.offsets[1:][people]
        shifts = np.repeat(ends - (ends - starts).cumsum(), ends - starts)
        members: Ids = self.members[np.arange(len(shifts)) + shifts]
        return members

    def places(self, links: Links) -> Longs:
        """In sorted lists, find where each link's end is in its start's list, or would go."""
        places = np.empty(len(links.starts), np.int64)
        find_places(self, links, len(places), places)
        return places

    def holds(self, links: Links) -> Mask:
        places = self.places(links)
        found: Mask = places < self.offsets[1:][links.starts]
        found[found] = self.members[places[found]] == links.ends[found]
        return found


def fetch_list(lists: Csr, owner: Any) -> None:
    prefetch(lists.members, lists.offsets[owner])
    prefetch(lists.members, lists.offsets[owner] + IDS_A_CACHE_LINE)


def first_from(members: Ids, start: Any, end: Any, person: Any) -> Any:
    """Return the first place in a sorted list that holds `person` or a later one."""
    while start < end:
        middle = (start + end) >> 1
        start, end = (middle + 1, end) if members[middle] < person else (start, middle)
    return start


def is_listed(lists: Csr, owner: Any, member: Any) -> Any:
    offsets, members = lists
    place = first_from(members, offsets[owner], offsets[owner + 1], member)
    return place < offsets[owner + 1] and members[place] == member


@kernel
def find_places(lists: Csr, links: Links, count: int, places: Longs) -> int:
    offsets, members = lists
    for link in range(count):
        owner = np.int64(links.starts[link])
        places[link] = first_from(members, offsets[owner], offsets[owner + 1], links.ends[link])
    return 0


@kernel
def count_starts(starts: Ids, count: int, sizes: Ids) -> int:
    for link in range(count):
        sizes[starts[link]] += 1
    return 0


@kernel
def append_ends(links: Links, count: int, filling: Csr) -> int:
    """Here each offset is where that list's next member goes."""
    offsets, members = filling
    for link in range(count):
        if link + 2 * LOOKAHEAD < count:
            prefetch(offsets, links.starts[link + 2 * LOOKAHEAD])
            prefetch(members, offsets[links.starts[link + LOOKAHEAD]])
        start = links.starts[link]
        members[offsets[start]] = links.ends[link]
        offsets[start] += 1
    return 0
