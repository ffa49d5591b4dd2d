"""Scores given pairs, from what any engine has found out about them."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from graphfriends.model.links import BLOCKED, DISMISSED, FRIEND, REQUESTED
from graphfriends.model.rankings import SCORE_UNIT, Overlap, Ranking
from graphfriends.model.results import Relation, Score

Pair = tuple[str, str]

# Of several that hold, the first is given.
RELATIONS: dict[str, Relation] = {
    BLOCKED: "blocked",
    FRIEND: "friend",
    REQUESTED: "requested",
    DISMISSED: "dismissed",
}


class Tie(NamedTuple):
    types: Collection[str]  # of the relationships that count for the first person
    via: tuple[str, ...]


class Ties(NamedTuple):
    between: Mapping[Pair, Tie]  # only where both people are known
    degrees: Mapping[str, int]  # of those with a mutual friend and of those friends, if need be


def scored_pairs(pairs: Sequence[Pair], ties: Ties, scores: Mapping[Pair, float]) -> list[Score]:
    def row(pair: Pair) -> Score:
        if (tie := ties.between.get(pair)) is None:
            return Score(*pair, "unknown", 0, 0.0, ())
        relation = next((word for type, word in RELATIONS.items() if type in tie.types), None)
        return Score(*pair, relation, len(tie.via), scores.get(pair, 0.0), tie.via)

    return list(map(row, pairs))


def classic_scores(ties: Ties, ranking: Ranking) -> dict[Pair, float]:
    via = {pair: tie.via for pair, tie in ties.between.items() if tie.via}
    if ranking.is_count or not via:
        return {pair: float(len(friends)) for pair, friends in via.items()}
    mutual = np.array(list(map(len, via.values())))
    terms = ranking.terms(np.array([ties.degrees[one] for some in via.values() for one in some]))
    degrees = np.array([[ties.degrees[one] for one in pair] for pair in via]).T
    totals = np.add.reduceat(terms, mutual.cumsum() - mutual)
    scores = ranking.scores(Overlap(mutual, totals, *degrees)) / SCORE_UNIT
    return dict(zip(via, scores.tolist(), strict=True))
