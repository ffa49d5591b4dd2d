"""Suggestions, for one person or for everyone: candidates, score, top k, fill."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from graphfriends.graph.attribute import Attribute
from graphfriends.model.arrays import Ids, Integers, Longs
from graphfriends.model.rankings import SCORE_UNIT
from graphfriends.model.requests import SuggestRequest
from graphfriends.model.table import Block, Table, shown_title
from graphfriends.native.threads import in_order
from graphfriends.ranking.common import shared_friends
from graphfriends.ranking.fill import Strangers, filled, popular_rows
from graphfriends.ranking.fused import best_candidates
from graphfriends.ranking.index import Exclusions, GraphIndex
from graphfriends.ranking.rows import Barred, Rows, cut
from graphfriends.ranking.size import announce_size
lazy from graphfriends.ranking.learned.ranking import depth, learned_rows
lazy from graphfriends.ranking.similar import similar_rows
lazy from graphfriends.ranking.stages import candidates, scored, top_k

# Walking this many paths takes about as long as writing one row.
PATHS_A_ROW = 32


@dataclass(frozen=True)
class Ranker:
    """One request on one graph. `people` are always given in ascending order."""

    index: GraphIndex
    request: SuggestRequest
    exclusions: Exclusions

    def rows(self, people: Ids) -> Rows:
        index, request = self.index, self.request
        with barring(index, self.exclusions) as barred:
            if request.network:
                rows = learned_rows(index, people, request.network, request, barred)
            else:
                rows = self._classic_rows(people, barred)
            if request.fill:
                rows = self._filled(people, rows, Strangers.of(index, barred))
        return rows.take(rows.position > request.offset) if request.offset else rows

    def _classic_rows(self, people: Ids, barred: Barred) -> Rows:
        index, request = self.index, self.request
        if self._is_fused:  # the same three stages, in one pass
            rows = best_candidates(index, people, request, barred)
        else:
            found = candidates(index, people, request, barred)
            rows = top_k(scored(index, found, request.ranking), request.most_rows)
        is_shown_count = request.has_score and request.ranking.is_count
        return rows._replace(score=rows.score * SCORE_UNIT) if is_shown_count else rows

    def _filled(self, people: Ids, rows: Rows, strangers: Strangers) -> Rows:
        limit, pools = self.request.most_rows, self.exclusions.audience.pools
        if self.request.fill == "similar":
            rows = filled(people, rows, limit, partial(similar_rows, self.index, strangers))
        return filled(people, rows, limit, partial(popular_rows, strangers, pools))

    def block(self, people: Ids) -> Block:
        rows = self.rows(people)
        cells: dict[str, Integers] = {**rows._asdict(), "via": rows.mutual}
        cells |= {title: one.codes[rows.suggestion] for title, one in self._shown.items()}
        if not self.request.via:
            return Block(cells)
        return Block(cells, shared_friends(self.index, rows.person, rows.suggestion, rows.mutual))

    def table(self, people: Ids) -> Table:
        blocks = in_order(lambda part: self.block(people[part]), self.parts(people))
        values = {title: attribute.values for title, attribute in self._shown.items()}
        return Table(self.request.columns, self.index.names, blocks, values=values)

    def parts(self, people: Ids) -> list[slice]:
        """Cut people into blocks, by an estimate of each one's time and memory."""
        index, request = self.index, self.request
        most = index.size if request.fill else index.most_candidates(people)
        rows = np.broadcast_to(np.minimum(most, request.most_rows), people.shape)
        announce_size(int(rows.sum()))
        paths, longest = (counts[people] for counts in index.paths)
        weights: Longs = 1 + rows + (paths - longest) // PATHS_A_ROW
        if request.network:
            weights += index.most_candidates(people).clip(max=depth(request.network, request))
            weights += request.network.inputs.vouchers // 4
        elif not self._is_fused:
            weights += index.most_candidates(people)
        if request.via:
            weights += np.minimum(paths, rows * index.list_sizes[people]) // 4
        return cut(weights)

    @cached_property
    def _shown(self) -> dict[str, Attribute]:
        return {
            shown_title(asked): self.index.snapshot.attribute(stored)
            for asked, stored in self.request.show.items()
        }

    @property
    def _is_fused(self) -> bool:
        return self.request.ranking.fused is not None


@contextmanager
def barring(index: GraphIndex, exclusions: Exclusions) -> Iterator[Barred]:
    """The flags are set and cleared, so that a request allocates nothing the size of the graph."""
    flags = index.scratch.array("barred", index.size, np.uint8)
    try:
        flags[exclusions.people] = 1
        audience = exclusions.audience
        yield Barred(flags, exclusions.pairs, audience.offered, audience.sought)
    finally:
        flags[exclusions.people] = 0
