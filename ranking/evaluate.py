"""Measures the rankings by hiding friendships and seeing how many come back as suggestions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from graphfriends.graph.csr import Csr
from graphfriends.graph.pair_keys import first_of, is_among, pair_key
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import Ids, Mask
from graphfriends.model.errors import BadInput
from graphfriends.model.rankings import RANKINGS
from graphfriends.model.requests import SuggestRequest
from graphfriends.model.results import Evaluation
from graphfriends.native.threads import in_order
from graphfriends.ranking.fill import Strangers, filled, popular_rows
from graphfriends.ranking.index import GraphIndex
from graphfriends.ranking.pipeline import Ranker, barring
from graphfriends.ranking.rows import Rows, cut


def choose_hidden(count: int, share: float, seed: int) -> Mask:
    """Pick by place in the order of names, so that every source of one graph hides the same."""
    if count < 2:
        raise BadInput("Evaluating needs at least two friendships: one to hide and one to keep.")
    hidden_count = min(max(round(share * count), 1), count - 1)
    return np.random.default_rng(seed).permutation(count) < hidden_count


def evaluate(snapshot: Snapshot, hidden: Mask, limit: int) -> list[Evaluation]:
    """Average over the people who lost a friendship. Degrees come from the rest alone."""
    index = GraphIndex(replace(snapshot.with_friendships(~hidden), attributes={}, links={}))
    low, high = snapshot.low[hidden], snapshot.high[hidden]
    answers = np.sort(np.concatenate([pair_key(low, high), pair_key(high, low)]))
    lost = np.bincount(first_of(answers), minlength=index.size)
    people, nobody = np.flatnonzero(lost).astype(np.uint32), index.excluding(SuggestRequest())

    def measure(name: str, suggest: Callable[[Ids], Rows], parts: list[slice]) -> Evaluation:
        def finders(part: slice) -> Ids:
            rows = suggest(people[part])
            found: Ids = rows.person[is_among(pair_key(rows.person, rows.suggestion), answers)]
            return found

        hits = np.bincount(np.concatenate(list(in_order(finders, parts))), minlength=index.size)[
            people
        ]
        shares = (hits / limit, hits / lost[people], hits > 0)
        return Evaluation(name, *(round(float(share.mean()), 9) for share in shares))

    # As a baseline, the popular need not be strangers.
    no_lists = Csr(np.zeros(index.size + 1, np.int64), np.empty(0, np.uint32))

    def most_popular(some: Ids) -> Rows:
        with barring(index, nobody) as barred:
            anyone = Strangers.of(index, barred)._replace(visible=no_lists)
            more = partial(popular_rows, anyone, nobody.audience.pools)
            return filled(some, Rows.empty(0), limit, more)

    rankers = {
        rank: Ranker(index, SuggestRequest(limit, False, rank=rank), nobody) for rank in RANKINGS
    }
    results = [measure(rank, one.rows, one.parts(people)) for rank, one in rankers.items()]
    return [*results, measure("popular", most_popular, cut(np.full(len(people), limit)))]
