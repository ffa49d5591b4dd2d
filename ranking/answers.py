"""Answers about a few people, by name, from a graph in memory: all of it, or the part around them.

They need none of polars' threads, so they also work after a fork.
"""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

from graphfriends.graph.csr import Links
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import Integers
from graphfriends.model.attributes import Value
from graphfriends.model.learned import Network
from graphfriends.model.rankings import SCORE_UNIT
from graphfriends.model.requests import SuggestRequest
from graphfriends.model.results import Suggestion
from graphfriends.ranking.index import Exclusions, GraphIndex
from graphfriends.ranking.learned.ranking import learned_scores
from graphfriends.ranking.pairs import Pair
from graphfriends.ranking.pipeline import Ranker, barring


def suggestions_in(
    index: GraphIndex, person: int, request: SuggestRequest, excluded: Exclusions
) -> list[Suggestion]:
    cells, via = Ranker(index, request, excluded).block(np.array([person], np.uint32))
    others, counts, scores = (cells[title] for title in ("suggestion", "mutual", "score"))
    names = iter(index.snapshot.names_of(np.concatenate([others, via])))
    suggested, has_score = list(islice(names, len(others))), request.has_score
    shown = values_at(index.snapshot, others, request.show)
    return [
        Suggestion(
            other,
            mutual,
            tuple(islice(names, mutual)),
            score / SCORE_UNIT if has_score else None,
            values,
        )
        for other, mutual, score, values in zip(
            suggested, counts.tolist(), scores.tolist(), shown, strict=True
        )
    ]


def scores_in(index: GraphIndex, pairs: Sequence[Pair], network: Network) -> dict[Pair, float]:
    known, ends = numbered_pairs(index.snapshot, pairs)
    with barring(index, index.excluding(SuggestRequest())) as barred:
        scores = learned_scores(index, ends, network, barred) / SCORE_UNIT
    return dict(zip(known, scores.tolist(), strict=True))


def numbered_pairs(snapshot: Snapshot, pairs: Sequence[Pair]) -> tuple[list[Pair], Links]:
    """Leave out those with someone unknown."""
    ids = snapshot.known_ids({name for pair in pairs for name in pair})
    id_of = dict(zip(snapshot.names_of(ids), ids.tolist(), strict=True))
    known = [(one, other) for one, other in pairs if one in id_of and other in id_of]
    return known, Links(*(np.array([id_of[p[end]] for p in known], np.uint32) for end in (0, 1)))


def values_at(
    snapshot: Snapshot, people: Integers, attributes: Mapping[str, str]
) -> list[dict[str, Value | None]]:
    rows: list[dict[str, Value | None]] = [{} for _ in range(len(people))]
    for asked, stored in attributes.items():
        for row, value in zip(rows, snapshot.attribute(stored).at(people), strict=True):
            row[asked] = value
    return rows
