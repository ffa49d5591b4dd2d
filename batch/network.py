"""A graph as compressed friend lists, with what the jobs derive from them."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from graphfriends.batch.kernels import lists
from graphfriends.batch.kernels.lists import Ids, Longs
from graphfriends.loader.friendships import Friendships
from graphfriends.native.threads import thread_count

# A shorter list is walked faster than its bitmap would pay off.
SMALLEST_HUB = 64
# One block's rows, so that the blocks under way fit in a few tens of megabytes.
BLOCK_WEIGHT = 1 << 18
SMALLEST_BLOCK = 1 << 13


class Lists(NamedTuple):
    offsets: Longs
    members: Ids

    @classmethod
    def of(cls, people: int, *sides: tuple[Ids, Ids]) -> "Lists":
        """Group members by their owner, keeping their order. A side is owners and members."""
        sizes = np.zeros(people, np.uint32)
        for owners, _ in sides:
            lists.count_owners(owners, len(owners), sizes)
        offsets = np.zeros(people + 1, np.int64)
        np.cumsum(sizes, out=offsets[1:])
        grouped, ends = np.empty(offsets[-1], np.uint32), offsets.copy()
        for owners, members in sides:
            lists.append_members(owners, members, len(owners), ends, grouped)
        return cls(offsets, grouped)


class Network:
    """`degrees` is for a part of a larger graph, where some people's lists are incomplete."""

    def __init__(self, graph: Friendships, degrees: Ids | None = None) -> None:
        self.graph = graph
        self.size = len(graph.names)
        # Earlier friends go in first, so each list comes out sorted.
        sides = ((graph.high, graph.low), (graph.low, graph.high))
        self.offsets, self.friends = Lists.of(self.size, *sides)
        self.sizes = np.diff(self.offsets).astype(np.uint32)
        self.degrees = self.sizes if degrees is None else degrees

    @property
    def names(self) -> Sequence[str]:
        return cast(Sequence[str], self.graph.names)

    def everyone(self) -> Ids:
        return np.arange(self.size, dtype=np.uint32)

    def friends_of(self, person: int) -> Ids:
        return self.friends[self.offsets[person] : self.offsets[person + 1]]

    @cached_property
    def paths(self) -> tuple[Longs, Longs]:
        """For each person, the total length of their friends' lists, and the longest."""
        paths, longest = np.empty((2, self.size), np.int64)
        lists.count_paths(self.offsets, self.friends, self.sizes, self.size, paths, longest)
        return paths, longest

    @cached_property
    def most_candidates(self) -> Longs:
        candidates: Longs = self.paths[0].clip(max=self.size - 1) - self.sizes
        return candidates

    @cached_property
    def popular(self) -> Ids:
        return np.argsort(~self.degrees, kind="stable").astype(np.uint32)

    @cached_property
    def least_connected_first(self) -> Ids:
        """The friend lists, each sorted by its members' degrees."""
        order = np.argsort(self.degrees, kind="stable").astype(np.uint32)
        ordered = np.empty_like(self.friends)
        ends = self.offsets.copy()
        lists.reorder_lists(self.offsets, self.friends, order, self.size, ends, ordered)
        return ordered

    @cached_property
    def hub_bitmaps(self) -> tuple[Longs, NDArray[np.uint8]]:
        """Where each hub's bitmap starts (-1 for others), and the bitmaps."""
        hubs = np.flatnonzero(self.sizes >= max(SMALLEST_HUB, self.size // 256))
        width = self.size // 8 + 1
        most = len(self.friends) // width + 8  # together, a quarter of the lists' memory
        hubs = hubs[np.argsort(~self.sizes[hubs], kind="stable")[:most]]
        starts = np.full(self.size, -1, np.int64)
        starts[hubs] = np.arange(len(hubs)) * width
        bitmaps = np.zeros(len(hubs) * width, np.uint8)
        lists.fill_bitmaps(self.offsets, self.friends, starts, self.size, bitmaps)
        return starts, bitmaps


class Scratch(threading.local):
    """Working arrays, one of each a thread, that start as zeros."""

    def array(self, name: str, size: int, dtype: DTypeLike) -> NDArray[Any]:
        if name not in self.__dict__:
            self.__dict__[name] = np.zeros(size, dtype)
        return cast(NDArray[Any], self.__dict__[name])


def cut(weights: NDArray[np.integer[Any]]) -> list[slice]:
    """Cut people into blocks of about equal weight: small enough to hold, and to share out."""
    if not len(weights):
        return []
    totals = np.cumsum(weights, dtype=np.int64)
    weight = int(np.clip(totals[-1] // (8 * thread_count()), SMALLEST_BLOCK, BLOCK_WEIGHT))
    ends = np.searchsorted(totals, np.arange(weight, totals[-1], weight), side="right")
    bounds = sorted({0, *ends.tolist(), len(weights)})
    return list(map(slice, bounds, bounds[1:]))
