"""Suggestions and scores by a network: shortlist, features, score, top k."""

import numpy as np

from graphfriends.graph.csr import Links
from graphfriends.graph.pair_keys import first_of, pair_key, second_of
from graphfriends.model.arrays import Ids, Longs
from graphfriends.model.learned import Network
from graphfriends.model.requests import SuggestRequest
from graphfriends.native.kernel import kernel
from graphfriends.ranking.heap import Heap, beats, push, sort_best_first
from graphfriends.ranking.index import GraphIndex
from graphfriends.ranking.learned.describing import describe
from graphfriends.ranking.learned.network import scores
from graphfriends.ranking.rows import Barred, Rows


def depth(network: Network, request: SuggestRequest) -> int:
    """Return how many candidates a person needs: whole shortlists, one after another."""
    return request.most_rows + -request.most_rows % network.inputs.shortlist


def learned_rows(
    index: GraphIndex, people: Ids, network: Network, request: SuggestRequest, barred: Barred
) -> Rows:
    size = depth(network, request)
    rows, features, _ = describe(index, network.inputs, people, barred, size, request.min_mutual)
    scored = rows._replace(score=scores(network, features))
    return first_rows(scored, network.inputs.shortlist, request.most_rows)


def learned_scores(index: GraphIndex, pairs: Links, network: Network, barred: Barred) -> Longs:
    found = describe(index, network.inputs, np.unique(pairs.starts), barred, 0, also=pairs)
    in_order = np.empty(len(pairs.starts), np.int64)
    in_order[pairs.starts.argsort(kind="stable")] = scores(network, found.features)
    return in_order


def first_rows(rows: Rows, shortlist: int, limit: int) -> Rows:
    """Sort each shortlist by itself, so that a longer answer starts with the shorter one."""
    count = len(rows.person)
    best = Rows.empty(count)
    kept = keep_best(rows, count, shortlist, limit, np.empty(count, np.int64), best)
    return best.take(slice(kept))


@kernel
def keep_best(rows: Rows, count: int, shortlist: int, limit: int, keys: Longs, best: Rows) -> int:
    """In the heap, a key is a suggestion and its place in `rows`."""
    kept = start = 0
    while start < count:
        before, end = np.int64(rows.position[start]) - 1, start
        heap = Heap(best.score, keys, kept, min(shortlist, limit - before))
        size, worst_score, worst = 0, np.int64(-1), np.int64(0)
        while end < count and end - start < shortlist and rows.person[end] == rows.person[start]:
            key = pair_key(rows.suggestion[end], end - start)
            if beats(rows.score[end], key, worst_score, worst):
                size, worst_score, worst = push(heap, size, rows.score[end], key)
            end += 1
        sort_best_first(heap, size)
        for position in range(before + 1, before + size + 1):
            best.person[kept], best.position[kept] = rows.person[start], position
            best.suggestion[kept] = first_of(keys[kept])
            best.mutual[kept] = rows.mutual[start + second_of(keys[kept])]
            # A later shortlist's scores are held below an earlier one's.
            if before and beats(best.score[kept], keys[kept], best.score[kept - 1], keys[kept - 1]):
                best.score[kept] = max(best.score[kept - 1] - 1, 0)
            kept += 1
        start = end
    return kept
