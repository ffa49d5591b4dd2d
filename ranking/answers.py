"""Answers about a few people, by name, from a graph in memory: all of it, or the part around them.

They need none of polars' threads, so they also work after a fork.
"""

from collections.abc import Sequence

import numpy as np

from graphfriends.graph.csr import Links
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import Integers
from graphfriends.model.learned import Network
from graphfriends.model.rankings import SCORE_UNIT
from graphfriends.model.requests import SuggestRequest
from graphfriends.model.results import Suggestion, suggestions_of
from graphfriends.ranking.index import Exclusions, GraphIndex
from graphfriends.ranking.learned.ranking import learned_scores
from graphfriends.ranking.pairs import Pair
from graphfriends.ranking.pipeline import Ranker, barring


def suggestions_in(
    index: GraphIndex, person: int, request: SuggestRequest, excluded: Exclusions
) -> list[Suggestion]:
    cells, via = Ranker(index, request, excluded).block(np.array([person], np.uint32))
    others = cells["suggestion"]
    names = tuple(index.snapshot.names_of(np.concatenate([others, via])))
    found = suggestions_of(names, cells["mutual"].tolist())
    add_columns(found, index.snapshot, request, others, cells["score"])
    return found


def add_columns(
    found: list[Suggestion],
    snapshot: Snapshot,
    request: SuggestRequest,
    people: Integers,
    scores: Integers,
) -> None:
    """Give new suggestions the score and the attributes that were asked for."""
    if request.has_score:
        for one, score in zip(found, scores.tolist(), strict=True):
            vars(one)["score"] = score / SCORE_UNIT
    for asked, stored in request.show.items():
        for one, value in zip(found, snapshot.attribute(stored).at(people), strict=True):
            one.attributes[asked] = value


def scores_in(index: GraphIndex, pairs: Sequence[Pair], network: Network) -> dict[Pair, float]:
    known, ends = numbered_pairs(index.snapshot, pairs)
    with barring(index, index.excluding(SuggestRequest())) as barred:
        scores = learned_scores(index, ends, network, barred) / SCORE_UNIT
    return dict(zip(known, scores.tolist(), strict=True))


def numbered_pairs(snapshot: Snapshot, pairs: Sequence[Pair]) -> tuple[list[Pair], Links]:
    """Leave out those with someone unknown."""
    id_of = snapshot.numbered({name for pair in pairs for name in pair})
    known = [(one, other) for one, other in pairs if one in id_of and other in id_of]
    return known, Links(*(np.array([id_of[p[end]] for p in known], np.uint32) for end in (0, 1)))
