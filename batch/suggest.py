"""Suggestions for many people at once."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from graphfriends.batch.common import shared_friends
from graphfriends.batch.kernels import ranking
from graphfriends.batch.kernels.lists import Ids, Longs
from graphfriends.batch.network import Lists, Network, Scratch, cut
from graphfriends.batch.size import announce_size
from graphfriends.loader.pair_keys import NOBODY
from graphfriends.model.ranking import MAX_COUNT, TERM_UNIT, Rank, Wanted
from graphfriends.model.table import Block, Table, suggestion_columns
from graphfriends.native.threads import in_order

# Walking this many paths takes about as long as writing one row.
PATHS_A_ROW = 32
# Two-byte counters stay in the cache; they serve unless someone has nearly 65,535 friends.
NARROW_COUNTS = 60_000

_METHODS = {"mutual": ranking.MUTUAL, "jaccard": ranking.JACCARD}


def _nobody() -> Ids:
    return np.empty(0, np.uint32)


@dataclass(frozen=True)
class Excluded:
    """Who must not be suggested: `banned` to anyone, and each side's others to its people."""

    banned: Ids = field(default_factory=_nobody)
    sides: tuple[tuple[Ids, Ids], ...] = ()


def _weights(degrees: Ids, rank: Rank) -> Longs:
    """What each person adds to a score by being a mutual friend."""
    if rank in _METHODS:
        return np.empty(0, np.int64)
    sizes = np.arange(degrees.max(initial=0) + 1).clip(2)  # with fewer, nobody is a mutual friend
    terms = 1 / np.log(sizes) if rank == "adamic-adar" else 1 / sizes
    weights: Longs = np.rint(terms * TERM_UNIT).astype(np.int64)[degrees]
    return weights


def _known(people: Ids, others: Ids) -> tuple[Ids, Ids]:
    both = (people != NOBODY) & (others != NOBODY)
    return people[both], others[both]


class Ranker:
    """`popular` is the order to fill in; `only_popular` ignores mutual friends, as a baseline."""

    def __init__(
        self,
        network: Network,
        wanted: Wanted,
        excluded: Excluded | None = None,
        popular: Ids | None = None,
        only_popular: bool = False,
    ) -> None:
        excluded = excluded or Excluded()
        self.network, self.wanted = network, wanted
        self.limit = wanted.limit or MAX_COUNT
        self.method = (
            ranking.POPULAR if only_popular else _METHODS.get(wanted.rank, ranking.WEIGHTED)
        )
        self.weights = _weights(network.degrees, wanted.rank)
        by_degree = self.method == ranking.JACCARD
        self.best_first = network.least_connected_first if by_degree else network.friends
        self.banned = np.zeros(network.size, np.uint8)
        self.banned[excluded.banned[excluded.banned != NOBODY]] = 1
        self.any_banned = len(excluded.banned) > 0
        self.excluded = Lists.of(network.size, *(_known(*side) for side in excluded.sides))
        self.popular = _nobody()
        if wanted.fill:
            self.popular = network.popular if popular is None else popular
        narrow = network.sizes.max(initial=0) < NARROW_COUNTS
        self.counter = np.iinfo(np.uint16 if narrow else np.uint32)
        self.hub_bitmaps = network.hub_bitmaps
        self.scratch = Scratch()

    def table(self, people: Ids, via: bool) -> Table:
        columns = suggestion_columns(self.wanted.rank, via)
        return Table(columns, self.network.names, self.blocks(people, via))

    def blocks(self, people: Ids, via: bool = False) -> Iterator[Block]:
        network = self.network
        candidates = network.size if self.wanted.fill else network.most_candidates[people]
        rows = np.broadcast_to(np.minimum(candidates, self.limit), people.shape)
        paths, longest = (counts[people] for counts in network.paths)
        weights = 1 + rows + (paths - longest) // PATHS_A_ROW
        if via:
            weights += np.minimum(paths, rows * network.sizes[people]) // 4
        announce_size(int(rows.sum()))

        def block(part: slice) -> Block:
            return self._block(people[part], int(rows[part].sum()), via)

        return in_order(block, cut(weights))

    def _block(self, people: Ids, most_rows: int, via: bool) -> Block:
        network, scratch = self.network, self.scratch.array
        persons, positions, suggestions, mutual = np.empty((4, most_rows), np.uint32)
        scores = np.empty(most_rows, np.int64)
        next_base = scratch("next_base", 1, np.int64)
        next_base[0] = max(next_base[0], 1)
        rows = ranking.rank_candidates(
            people,
            len(people),
            network.offsets,
            network.friends,
            *self.hub_bitmaps,
            self.method,
            network.degrees,
            self.weights,
            self.best_first,
            self.limit,
            self.wanted.min_mutual,
            self.banned,
            self.any_banned,
            *self.excluded,
            self.popular,
            len(self.popular),
            scratch("counts", network.size, self.counter.dtype),
            min(self.counter.max, ranking.HIGHEST_BASE),
            network.size,
            network.size.bit_length(),
            np.empty(ranking.SHORT_LIST, np.int64),
            next_base,
            scratch("sums", len(self.weights), np.int64),
            scratch("repeated", network.size + 1, np.uint32),
            persons,
            positions,
            suggestions,
            mutual,
            scores,
        )
        persons, suggestions, mutual = persons[:rows], suggestions[:rows], mutual[:rows]
        block = Block(
            {
                "person": persons,
                "position": positions[:rows],
                "suggestion": suggestions,
                "mutual": mutual,
                "score": scores[:rows],
                "via": mutual,
            }
        )
        if not via:
            return block
        return Block(
            block.cells, shared_friends(network, self.scratch, persons, suggestions, mutual)
        )
