"""Fills a list with people who share the person's attributes.

Someone's likeness is the share of the person's trait weights that they have too. Each of the most
alike casts a vote, the cube of their likeness, for all their friends. A candidate's score is those
votes and several times their own: a newcomer gets to know the circles of people like them.
"""

from typing import Any, NamedTuple

import numpy as np

from graphfriends.model.arrays import NOBODY, Bytes, Ids, Longs
from graphfriends.native.kernel import kernel
from graphfriends.ranking.fill import ShortLists, Strangers, mark_known, may_fill
from graphfriends.ranking.heap import Heap, beats, push, sort_best_first
from graphfriends.ranking.index import GraphIndex
from graphfriends.ranking.rows import Rows
from graphfriends.ranking.traits import Traits

VOTERS = 100
OWN_VOTES = 5
# In `Work.weights`, this makes the likeness negative for all who have that trait.
DONE = -(2**40)


class Work(NamedTuple):
    weights: Longs  # for each trait: its weight if the person has it, or else 0
    votes: Longs  # for each person: 0, or one more than their votes
    reached: Ids
    is_private: Bytes
    best: Heap


class Asker(NamedTuple):
    person: Any  # NOBODY for someone who is not in the snapshot
    group: Any
    hub: Any
    first_trait: int
    total: Any  # of their traits' weights


def similar_rows(
    index: GraphIndex, strangers: Strangers, short: ShortLists, held: Ids | None = None
) -> Rows:
    """`held` gives the people's traits, if they are not the snapshot's."""
    traits, array = index.traits, index.scratch.array
    rows = Rows.empty(short.size * min(short.limit, index.size))
    if not traits.width or not index.size:
        return rows.take(slice(0))
    own = traits.held.reshape(-1, traits.width)[short.people] if held is None else held[None]
    rarest_first = np.take_along_axis(own, np.argsort(-traits.weights[own], axis=1), axis=1)
    room = max(VOTERS, min(short.limit, index.size))
    work = Work(
        array("trait weights", len(traits.weights), np.int64),
        array("totals", index.size, np.int64),
        array("reached", index.size + 1, np.uint32),
        index.is_private.view(np.uint8),
        Heap(np.empty(room, np.int64), np.empty(room, np.uint32), 0, room),
    )
    return rows.take(slice(add_similar(short, rarest_first.ravel(), strangers, traits, work, rows)))


def shared_weight(traits: Traits, work: Work, other: Any) -> Any:
    total = np.int64(0)
    for place in range(other * traits.width, (other + 1) * traits.width):
        total += work.weights[traits.held[place]]
    return total


def vote(asker: Asker, weight: Any) -> Any:
    likeness = 1000 * weight // asker.total
    return likeness * likeness * likeness


def weigh(traits: Traits, own: Ids, first: int, work: Work, factor: int) -> Any:
    total = np.int64(0)
    for place in range(first, first + traits.width):
        work.weights[own[place]] = factor * traits.weights[own[place]]
        total += traits.weights[own[place]]
    return total


def find_most_alike(
    asker: Asker,
    own: Ids,
    strangers: Strangers,
    traits: Traits,
    work: Work,
    limit: Any,
    to_vote: bool,
) -> int:
    """Leave their votes and ranks in `work.best`, and return how many they are. The holders of a
    trait are walked, best connected first, only while one with all the later traits could win."""
    heap = Heap(work.best.scores, work.best.people, 0, limit)
    size, worst_score, worst, left = 0, np.int64(-1), np.int64(0), asker.total
    for place in range(asker.first_trait, asker.first_trait + traits.width):
        trait, most = own[place], vote(asker, left)
        for slot in range(traits.holders.offsets[trait], traits.holders.offsets[trait + 1]):
            rank = np.int64(traits.holders.members[slot])
            if not beats(most, rank, worst_score, worst):
                break
            other = np.int64(traits.popular[rank])
            weight = shared_weight(traits, work, other)
            if weight <= 0 or not beats(vote(asker, weight), rank, worst_score, worst):
                continue
            may_vote = other != asker.person and not work.is_private[other]
            if may_vote if to_vote else may_fill(strangers, asker.group, asker.hub, other):
                size, worst_score, worst = push(heap, size, vote(asker, weight), rank)
        work.weights[trait] = DONE if trait else 0
        left -= traits.weights[trait]
    weigh(traits, own, asker.first_trait, work, 1)
    return size


def reach(work: Work, count: int, other: Any, votes: Any) -> int:
    is_new = work.votes[other] == 0
    work.reached[count] = other
    work.votes[other] += votes + is_new
    return count + int(is_new)


def keep_best(
    asker: Asker, own: Ids, strangers: Strangers, traits: Traits, work: Work, heap: Heap
) -> int:
    """Only those who get a vote, and the most alike, can have the best scores."""
    offsets, members = strangers.friends
    count = 0
    for place in range(find_most_alike(asker, own, strangers, traits, work, VOTERS, True)):
        voter = traits.popular[work.best.people[place]]
        for slot in range(offsets[voter], offsets[voter + 1]):
            count = reach(work, count, members[slot], work.best.scores[place])
    for place in range(find_most_alike(asker, own, strangers, traits, work, heap.limit, False)):
        count = reach(work, count, traits.popular[work.best.people[place]], 0)

    size, worst_score, worst = 0, np.int64(-1), np.int64(0)
    for place in range(count):
        other = np.int64(work.reached[place])
        weight, rank = shared_weight(traits, work, other), np.int64(traits.ranks[other])
        score = work.votes[other] + OWN_VOTES * vote(asker, weight)
        work.votes[other] = 0
        may_win = weight > 0 and beats(score, rank, worst_score, worst)
        if may_win and may_fill(strangers, asker.group, asker.hub, other):
            size, worst_score, worst = push(heap, size, score, rank)
    sort_best_first(heap, size)
    return size


@kernel
def add_similar(
    short: ShortLists, own: Ids, strangers: Strangers, traits: Traits, work: Work, rows: Rows
) -> int:
    row = 0
    for index in range(short.size):
        person, length = np.int64(short.people[index]), np.int64(short.lengths[index])
        total = weigh(traits, own, index * traits.width, work, 1)
        if total == 0:
            continue
        group, hub = np.int64(0), np.int64(-1)
        if person != NOBODY:
            group, hub = np.int64(strangers.barred.sought[person]), mark_known(strangers, person, 1)
        asker = Asker(person, group, hub, index * traits.width, total)
        heap = Heap(rows.score, rows.suggestion, row, short.limit - length)
        for position in range(keep_best(asker, own, strangers, traits, work, heap)):
            rows.person[row], rows.position[row] = person, length + position + 1
            rows.suggestion[row] = traits.popular[rows.suggestion[row]]
            rows.mutual[row] = rows.score[row] = 0
            row += 1
        weigh(traits, own, index * traits.width, work, 0)
        if person != NOBODY:
            mark_known(strangers, person, 0)
    return row
