"""Candidates, score and top k, one after the other. This serves any ranking in the table."""

from typing import NamedTuple

import numpy as np

from graphfriends.graph.csr import Csr
from graphfriends.model.arrays import Ids, Longs
from graphfriends.model.rankings import Overlap, Ranking
from graphfriends.model.requests import SuggestRequest
from graphfriends.native.kernel import kernel
from graphfriends.ranking.index import GraphIndex
from graphfriends.ranking.rows import Barred, Rows, is_barred, mark_ruled_out


class Tallies(NamedTuple):
    """For each person, and all zero between two walks."""

    mutual: Ids
    totals: Longs
    reached: Ids


def candidates(index: GraphIndex, people: Ids, request: SuggestRequest, barred: Barred) -> Rows:
    """Return every friend of a friend who may be suggested, with the total as their score."""
    rows, array = Rows.empty(int(index.most_candidates(people).sum())), index.scratch.array
    tallies = Tallies(
        array("mutual", index.size, np.uint32),
        array("totals", index.size, np.int64),
        array("reached", index.size + 1, np.uint32),
    )
    terms = index.terms(request.ranking)
    count = find_candidates(
        people, len(people), index.friends, index.visible, terms, len(terms), barred, tallies, rows
    )
    rows = rows.take(slice(count))
    return rows.take(rows.mutual >= request.min_mutual)


def scored(index: GraphIndex, rows: Rows, ranking: Ranking) -> Rows:
    degree, other_degree = (
        index.degrees[who].astype(np.int64) for who in (rows.person, rows.suggestion)
    )
    overlap = Overlap(rows.mutual.astype(np.int64), rows.score, degree, other_degree)
    return rows._replace(score=ranking.scores(overlap))


def top_k(rows: Rows, limit: int) -> Rows:
    rows = rows.take(np.lexsort((rows.suggestion, -rows.score, rows.person)))
    position = 1 + np.arange(len(rows.person)) - np.searchsorted(rows.person, rows.person)
    return rows._replace(position=position.astype(np.uint32)).take(position <= limit)


@kernel
def find_candidates(
    people: Ids,
    count: int,
    friends: Csr,
    visible: Csr,
    terms: Longs,
    has_terms: int,
    barred: Barred,
    tallies: Tallies,
    rows: Rows,
) -> int:
    offsets, members = friends
    mutual, totals, reached = tallies
    row = 0
    for index in range(count):
        person, found = np.int64(people[index]), 0
        for slot in range(visible.offsets[person], visible.offsets[person + 1]):
            friend = np.int64(visible.members[slot])
            for step in range(offsets[friend], offsets[friend + 1]):
                reached[found] = other = members[step]
                found += mutual[other] == 0
                mutual[other] += 1
                totals[other] += terms[friend] if has_terms else 0
        mark_ruled_out(friends, barred, person, mutual, 0)
        for place in range(found):
            other = reached[place]
            if mutual[other] and not is_barred(barred, barred.sought[person], other):
                rows.person[row], rows.suggestion[row] = person, other
                rows.mutual[row], rows.score[row] = mutual[other], totals[other]
                row += 1
            mutual[other] = totals[other] = 0
    return row
