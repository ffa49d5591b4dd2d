"""Hides some friendships, and tells which suggestions would bring them back."""

from dataclasses import replace

import numpy as np

from graphfriends.graph.csr import Links
from graphfriends.graph.pair_keys import first_of, is_among, pair_key, second_of
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import NO_DATE, Floats, Ids, Longs, Mask
from graphfriends.model.attributes import RULES
from graphfriends.model.errors import BadInput
from graphfriends.model.requests import SuggestRequest
from graphfriends.native.threads import in_order
from graphfriends.ranking.index import GraphIndex
from graphfriends.ranking.pipeline import Ranker
from graphfriends.ranking.rows import Rows


def choose_hidden(count: int, share: float, seed: int, since: Longs | None = None) -> Mask:
    """Pick by place in the order of names, so that every source of one graph hides the same.
    Given dates, pick the newest; the seed then only settles ties, and undated counts as oldest."""
    if count < 2:
        raise BadInput("Evaluating needs at least two friendships: one to hide and one to keep.")
    hidden_count = min(max(round(share * count), 1), count - 1)
    lots = np.random.default_rng(seed).permutation(count)
    if since is None:
        return lots < hidden_count
    dates = np.where(since == NO_DATE, -NO_DATE, since)
    cut_off = np.partition(dates, -hidden_count)[-hidden_count]
    hidden: Mask = dates > cut_off
    tied = np.flatnonzero(dates == cut_off)
    hidden[tied[lots[tied].argsort()[: hidden_count - hidden.sum()]]] = True
    return hidden


class Split:
    """`index` is of the rest alone, so a hidden friendship can enter no degree and no feature.
    Rules and links play no part."""

    def __init__(self, snapshot: Snapshot, hidden: Mask) -> None:
        attributes = {name: one for name, one in snapshot.attributes.items() if name not in RULES}
        rest = replace(snapshot.with_friendships(~hidden), attributes=attributes, links={})
        self.index = GraphIndex(rest)
        self.exclusions = self.index.excluding(SuggestRequest())
        low, high = snapshot.low[hidden], snapshot.high[hidden]
        self._answers = np.sort(np.concatenate([pair_key(low, high), pair_key(high, low)]))
        self.lost = np.bincount(first_of(self._answers), minlength=self.index.size)
        self.people: Ids = np.flatnonzero(self.lost).astype(np.uint32)  # who lost any

    def sample(self, size: int, random: np.random.Generator) -> Ids:
        return np.sort(random.permutation(self.people)[:size])

    def hidden_of(self, people: Ids) -> Links:
        keys = self._answers[np.isin(first_of(self._answers), people, kind="table")]
        return Links(first_of(keys).astype(np.uint32), second_of(keys).astype(np.uint32))

    def are_hits(self, rows: Rows) -> Mask:
        hits: Mask = is_among(pair_key(rows.person, rows.suggestion), self._answers)
        return hits

    def gains(self, rows: Rows) -> Floats:
        """What each row adds to its person's recall."""
        gains: Floats = self.are_hits(rows) / self.lost[rows.person]
        return gains

    def finders(self, request: SuggestRequest, people: Ids) -> Ids:
        """Return each of these people once for every hidden friend who is suggested to them."""
        ranker = Ranker(self.index, request, self.exclusions)

        def among(part: slice) -> Ids:
            rows = ranker.rows(people[part])
            return rows.person[self.are_hits(rows)]

        return np.concatenate([people[:0], *in_order(among, ranker.parts(people))])
