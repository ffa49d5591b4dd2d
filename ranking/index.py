"""What the kernels need of a graph. It is made once a graph, as each part is first used."""

import threading
import weakref
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from graphfriends.graph.csr import LOOKAHEAD, Csr, Links, fetch_list
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import NOBODY, Bytes, Ids, Longs, Mask
from graphfriends.model.attributes import FRIENDS_VISIBLE
from graphfriends.model.learned import Inputs
from graphfriends.model.links import BOTH_WAYS, LINK_TYPES
from graphfriends.model.rankings import Ranking
from graphfriends.model.requests import SuggestRequest
from graphfriends.native.intrinsics import prefetch
from graphfriends.native.kernel import kernel
from graphfriends.ranking.audience import Audience, groups_of
from graphfriends.ranking.edited import Edited
from graphfriends.ranking.traits import Traits, traits_of

# A shorter list is walked faster than its bitmap would pay off.
SMALLEST_HUB = 64
KINDS_REMEMBERED = 16


class Hubs(NamedTuple):
    """The longest friend lists again, as a bit for each person."""

    starts: Longs  # of each person's bitmap; -1 for those who have none
    bitmaps: Bytes


class Exclusions(NamedTuple):
    """Who must not be suggested. This is made once a request."""

    people: Ids  # to anyone
    pairs: Csr  # to each person
    audience: Audience


class Scratch(threading.local):
    """Working arrays, one of each a thread, that start as zeros."""

    def array(self, name: str, size: int, dtype: DTypeLike) -> NDArray[Any]:
        if name not in self.__dict__:
            self.__dict__[name] = np.zeros(size, dtype)
        found: NDArray[Any] = self.__dict__[name]
        return found


class GraphIndex:
    """`degrees` is for a part of a larger graph, where some people's lists are incomplete."""

    def __init__(self, snapshot: Snapshot, degrees: Ids | None = None) -> None:
        self.snapshot = snapshot
        self.size = len(snapshot.names)
        self.friends = snapshot.friends
        self.list_sizes = np.diff(self.friends.offsets).astype(np.uint32)
        self.degrees = self.list_sizes if degrees is None else np.maximum(degrees, self.list_sizes)
        self.most_friends = int(self.list_sizes.max(initial=0))
        self.scratch = Scratch()
        self.edited = Edited.nobody(self.size)
        self._terms: dict[Ranking, Longs] = {}
        self._remembered: dict[object, object] = {}

    @property
    def names(self) -> Sequence[str]:
        return cast(Sequence[str], self.snapshot.names)

    def everyone(self) -> Ids:
        return np.arange(self.size, dtype=np.uint32)

    def excluding(
        self, request: SuggestRequest, people: Ids | None = None, pairs: Sequence[Links] = ()
    ) -> Exclusions:
        """Add to the graph's own links and rules. Without pairs or a new filter, that takes no
        time with its size."""
        people = np.empty(0, np.uint32) if people is None else people[people != NOBODY]
        apart = self._with_links(pairs) if pairs else self._linked
        return Exclusions(people, apart, self._audience(request))

    def fit_for(self, inputs: Inputs) -> Self:
        """Raise unless the graph has what a model learned from."""
        snapshot = self.snapshot
        inputs.require(
            lambda: snapshot.dated_count > 0, lambda a: bool(snapshot.attribute(a).values)
        )
        return self

    def terms(self, ranking: Ranking) -> Longs:
        """What each person adds to a total by being a mutual friend. Empty if there is no sum."""
        if ranking not in self._terms:
            terms = np.empty(0, np.int64)
            if ranking.term:
                terms = ranking.terms(np.arange(self.degrees.max(initial=0) + 1))[self.degrees]
            self._terms[ranking] = terms
        return self._terms[ranking]

    def remembered[Made](self, key: object, make: Callable[[], Made]) -> Made:
        """Keep what some requests need of the graph, for the latest few kinds of request."""
        if (made := self._remembered.get(key)) is None:
            is_full = len(self._remembered) >= KINDS_REMEMBERED
            made = make()
            self._remembered = {**({} if is_full else self._remembered), key: made}
        return cast(Made, made)

    @cached_property
    def is_private(self) -> Mask:
        return self.snapshot.hidden_by(FRIENDS_VISIBLE)

    @cached_property
    def visible(self) -> Csr:
        """Everyone's friends who may be a mutual friend. A walk's first step is always these."""
        return self.only_visible(self.friends.members)

    def only_visible(self, entries: Ids) -> Csr:
        """Given a value for each entry of the friend lists, keep those of `visible`."""
        if not self.is_private.any():
            return Csr(self.friends.offsets, entries)
        kept = Csr(np.zeros(self.size + 1, np.int64), np.empty(len(entries) + 1, np.uint32))
        count = keep_visible(self.friends, self.size, self.is_private.view(np.uint8), entries, kept)
        return Csr(kept.offsets, kept.members[:count])

    @cached_property
    def traits(self) -> Traits:
        return traits_of(self.snapshot, self.popular)

    @cached_property
    def paths(self) -> tuple[Longs, Longs]:
        """For each person, the total length of their friends' lists, and the longest."""
        paths, longest = np.empty((2, self.size), np.int64)
        count_paths(self.friends, self.list_sizes, self.size, paths, longest)
        return paths, longest

    def most_candidates(self, people: Ids) -> Longs:
        if len(people) == 1:  # counting everyone's paths would take far longer than their answer
            paths = np.array([self.list_sizes[self.friends.list_of(people[0])].sum()], np.int64)
        else:
            paths = self.paths[0][people]
        return cast(Longs, paths.clip(max=self.size - 1) - self.list_sizes[people])

    @cached_property
    def popular(self) -> Ids:
        return self._most_first(self.degrees)

    @cached_property
    def least_connected_first(self) -> Ids:
        """The members of the friend lists, with each list sorted by degree."""
        order = np.argsort(self.degrees, kind="stable").astype(np.uint32)
        filling = Csr(self.friends.offsets.copy(), np.empty_like(self.friends.members))
        reorder_lists(self.friends, order, self.size, filling)
        return filling.members

    @cached_property
    def hubs(self) -> Hubs:
        people = np.flatnonzero(self.list_sizes >= max(SMALLEST_HUB, self.size // 256))
        width = self.size // 8 + 1
        most = len(self.friends.members) // width + 8  # together, a quarter of the lists' memory
        people = people[self._most_first(self.list_sizes[people])[:most]]
        hubs = Hubs(np.full(self.size, -1, np.int64), np.zeros(len(people) * width, np.uint8))
        hubs.starts[people] = np.arange(len(people)) * width
        fill_bitmaps(self.friends, self.size, hubs)
        return hubs

    @cached_property
    def _linked(self) -> Csr:
        return self._with_links([])

    def _with_links(self, pairs: Sequence[Links]) -> Csr:
        links = self.snapshot.links
        forwards = (links[type] for type in LINK_TYPES if type in links)
        backwards = (links[type].reversed() for type in BOTH_WAYS if type in links)
        return Csr.of(self.size, *pairs, *forwards, *backwards)

    def _audience(self, request: SuggestRequest) -> Audience:
        index = weakref.proxy(self)  # a cycle would keep an outdated graph in memory
        return self.remembered(
            (request.only, request.same),
            lambda: Audience(*groups_of(self.snapshot, request), lambda: index.popular),
        )

    @staticmethod
    def _most_first(counts: Ids) -> Ids:
        return np.argsort(-counts.astype(np.int64), kind="stable").astype(np.uint32)


def hub_to_skip(friends: Csr, visible: Csr, hubs: Hubs, person: Any) -> Any:
    """Return the friend whose list is longer than all the others together, if it has a bitmap, or
    else -1. The others are about to be walked, so this also starts fetching them."""
    offsets = friends.offsets
    hub, longest, total = np.int64(-1), np.int64(0), 0
    for slot in range(visible.offsets[person], visible.offsets[person + 1]):
        friend = np.int64(visible.members[slot])
        size = offsets[friend + 1] - offsets[friend]
        total += size
        fetch_list(friends, friend)
        hub, longest = (friend, size) if size > longest else (hub, longest)
    return hub if 2 * longest > total and hubs.starts[hub] >= 0 else -1


def in_bitmap(hubs: Hubs, start: Any, person: Any) -> Any:
    return np.int64(hubs.bitmaps[start + (person >> 3)] >> (person & 7)) & 1


@kernel
def reorder_lists(friends: Csr, order: Ids, count: int, filling: Csr) -> int:
    """Write the same friend lists with their members in `order`."""
    for place in range(count):
        person = order[place]
        for slot in range(friends.offsets[person], friends.offsets[person + 1]):
            friend = friends.members[slot]
            filling.members[filling.offsets[friend]] = person
            filling.offsets[friend] += 1
    return 0


@kernel
def keep_visible(friends: Csr, count: int, is_private: Bytes, entries: Ids, kept: Csr) -> int:
    written = 0
    for person in range(count):
        for slot in range(friends.offsets[person], friends.offsets[person + 1]):
            kept.members[written] = entries[slot]
            written += is_private[friends.members[slot]] == 0
        kept.offsets[person + 1] = written
    return written


@kernel
def count_paths(friends: Csr, sizes: Ids, count: int, paths: Longs, longest: Longs) -> int:
    offsets, members = friends
    for person in range(count):
        total = most = 0
        for slot in range(offsets[person], offsets[person + 1]):
            prefetch(sizes, members[min(slot + LOOKAHEAD, offsets[count] - 1)])
            total += sizes[members[slot]]
            most = max(most, sizes[members[slot]])
        paths[person], longest[person] = total, most
    return 0


@kernel
def fill_bitmaps(friends: Csr, count: int, hubs: Hubs) -> int:
    offsets, members = friends
    for person in range(count):
        if hubs.starts[person] >= 0:
            for slot in range(offsets[person], offsets[person + 1]):
                hubs.bitmaps[hubs.starts[person] + (members[slot] >> 3)] |= 1 << (members[slot] & 7)
    return 0
