"""A list of people for each person, in compressed sparse row (CSR) form."""

from typing import NamedTuple

import numpy as np

from graphfriends.graph.pair_keys import first_of, pair_key, second_of
from graphfriends.model.arrays import Ids, Longs, Mask, read_only
from graphfriends.native.intrinsics import prefetch
from graphfriends.native.kernel import kernel

LOOKAHEAD = 24


class Links(NamedTuple):
    """Directed pairs of people."""

    starts: Ids
    ends: Ids

    def reversed(self) -> "Links":
        return Links(self.ends, self.starts)

    def distinct(self) -> "Links":
        keys = np.unique(pair_key(*self))
        return Links(first_of(keys).astype(np.uint32), second_of(keys).astype(np.uint32))

    def take(self, chosen: Mask | slice) -> "Links":
        return Links(self.starts[chosen], self.ends[chosen])


class Csr(NamedTuple):
    """Person p's list is `members[offsets[p]:offsets[p + 1]]`."""

    offsets: Longs
    members: Ids

    @classmethod
    def of(cls, people: int, *links: Links) -> "Csr":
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
