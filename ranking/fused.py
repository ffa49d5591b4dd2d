"""Candidates, score and top k in one pass: the fast path for the four classic scores.

Five things make it quicker than `stages`. CONTRIBUTING.md has what each one gains.

- Only candidates who are reached twice are looked at one by one. Those reached once are taken from
  the head of each friend's list, which is sorted best first, until one is not good enough.
- A hub's list is not walked. The other candidates are looked up in its bitmap.
- Counters are not cleared between people. Each person counts upwards from a `base` above every
  earlier value: below it means not reached, and exactly `base` means ruled out.
- The walk has no branch.
- On a graph too large for the cache, lists are fetched ahead, and `counters` keeps a walk in it.
"""

from typing import Any, NamedTuple

import numpy as np

from graphfriends.graph.csr import Csr
from graphfriends.model.arrays import Ids, Longs
from graphfriends.model.rankings import Fused, in_score_units, jaccard
from graphfriends.model.requests import SuggestRequest
from graphfriends.native.intrinsics import IDS_A_CACHE_LINE, prefetch
from graphfriends.native.kernel import kernel
from graphfriends.ranking.counters import (
    MOST_SLOTS,
    Counters,
    Walk,
    counter_of,
    rule_out,
    slots_for,
)
from graphfriends.ranking.heap import Heap, beats, push, sort_best_first
from graphfriends.ranking.index import GraphIndex, Hubs, hub_to_skip, in_bitmap
from graphfriends.ranking.rows import Barred, Rows, is_barred

COUNT, SUM, JACCARD = map(int, (Fused.COUNT, Fused.SUM, Fused.JACCARD))
# No term needs more bits, so totals can count up from the same base, shifted by this many.
TERM_BITS = 41
HIGHEST_BASE = 2 ** (62 - TERM_BITS)
# With more people than this, the lists leave the cache; and then the counters do too.
CACHED_LISTS, CACHED_COUNTERS = 1 << 19, 1 << 21
LONGEST_FETCH = 512
NARROW_FRIENDS = 60_000


class Graph(NamedTuple):
    size: int
    friends: Csr
    visible: Csr
    hubs: Hubs
    degrees: Ids


class Scoring(NamedTuple):
    formula: int
    terms: Longs
    best_first: Ids  # the friend lists' members, in the order in which they would score
    limit: int
    min_mutual: int


def best_candidates(
    index: GraphIndex, people: Ids, request: SuggestRequest, barred: Barred
) -> Rows:
    graph, scoring, counters = prepared(index, request)
    rows = Rows.empty(int(np.minimum(index.most_candidates(people), request.most_rows).sum()))
    rank = _rank_with_hashing if index.size > CACHED_COUNTERS else _rank_directly
    count = rank(people, len(people), graph, scoring, barred, counters, rows)
    return rows.take(slice(count))


def prepared(index: GraphIndex, request: SuggestRequest) -> tuple[Graph, Scoring, Counters]:
    """The counters are this thread's."""
    formula, terms, array = request.ranking.fused, index.terms(request.ranking), index.scratch.array
    assert formula is not None
    best_first = index.least_connected_first if formula == JACCARD else index.friends.members
    # Two-byte counters stay in the cache longer, but must be cleared more often.
    is_narrow = index.most_friends < NARROW_FRIENDS and index.size <= CACHED_COUNTERS
    counter = np.iinfo(np.uint16 if is_narrow else np.uint32)
    return (
        Graph(index.size, index.friends, index.visible, index.hubs, index.degrees),
        Scoring(int(formula), terms, best_first, request.most_rows, request.min_mutual),
        Counters(
            array(f"next base {formula}", 1, np.int64),
            min(counter.max, HIGHEST_BASE),
            array(f"counts {formula}", index.size, counter.dtype),
            array(f"totals {formula}", len(terms), np.int64),
            array("owners", min(index.size, MOST_SLOTS), np.uint32),
            array("reached", index.size + 1, np.uint32),
        ),
    )


def rank_people(
    people: Ids,
    count: int,
    graph: Graph,
    scoring: Scoring,
    barred: Barred,
    counters: Counters,
    rows: Rows,
    may_hash: bool,
) -> int:
    row = 0
    for index in range(count):
        person = np.int64(people[index])
        if graph.size > CACHED_LISTS and index + 2 < count:
            fetch_ahead(graph.friends, np.int64(people[index + 1]), np.int64(people[index + 2]))
        base = take_base(graph, scoring, counters, person)
        hub = hub_to_skip(graph.friends, graph.visible, graph.hubs, person)
        hub_start = graph.hubs.starts[hub] if hub >= 0 else 0
        slots = (
            slots_for(graph.friends, barred.for_each, graph.size, person, hub) if may_hash else 0
        )
        walk = Walk(person, barred.sought[person], base, hub, hub_start, slots)
        # Constant flags give each of these four calls a loop of its own, with no test in it.
        if scoring.formula == SUM and hub >= 0:
            repeated = count_mutual(graph, scoring, counters, walk, True, True)
        elif scoring.formula == SUM:
            repeated = count_mutual(graph, scoring, counters, walk, False, True)
        elif hub >= 0:
            repeated = count_mutual(graph, scoring, counters, walk, True, False)
        else:
            repeated = count_mutual(graph, scoring, counters, walk, False, False)
        counters.counts[counter_of(counters, walk, person)] = base
        rule_out(graph.friends, counters, walk)
        rule_out(barred.for_each, counters, walk)

        heap = Heap(rows.score, rows.suggestion, row, scoring.limit)
        best = keep_best_repeated(graph, scoring, barred, counters, walk, repeated, heap)
        size = keep_best_single(graph, scoring, barred, counters, walk, best, heap)
        sort_best_first(heap, size)
        for position in range(size):
            rows.person[row], rows.position[row] = person, position + 1
            # One who is reached only through the hub was never counted.
            counter = counter_of(counters, walk, np.int64(rows.suggestion[row]))
            rows.mutual[row] = max(counters.counts[counter] - base, 1)
            row += 1
    return row


# Two kernels, so that the usual one has no test of `may_hash` in its loops.
@kernel
def _rank_directly(
    people: Ids,
    count: int,
    graph: Graph,
    scoring: Scoring,
    barred: Barred,
    counters: Counters,
    rows: Rows,
) -> int:
    return rank_people(people, count, graph, scoring, barred, counters, rows, False)


@kernel
def _rank_with_hashing(
    people: Ids,
    count: int,
    graph: Graph,
    scoring: Scoring,
    barred: Barred,
    counters: Counters,
    rows: Rows,
) -> int:
    return rank_people(people, count, graph, scoring, barred, counters, rows, True)


def fetch_ahead(friends: Csr, following: Any, after_that: Any) -> None:
    offsets, members = friends
    for slot in range(offsets[after_that], offsets[after_that + 1]):
        prefetch(offsets, members[slot])
    for slot in range(offsets[following], offsets[following + 1]):
        start, end = offsets[members[slot]], offsets[members[slot] + 1] + IDS_A_CACHE_LINE - 1
        for step in range(start, min(end, start + LONGEST_FETCH), IDS_A_CACHE_LINE):
            prefetch(members, step)


def take_base(graph: Graph, scoring: Scoring, counters: Counters, person: Any) -> Any:
    span = graph.friends.offsets[person + 1] - graph.friends.offsets[person] + 1
    if counters.next_base[0] + span > counters.highest_base:
        for other in range(graph.size):
            counters.counts[other] = 0
        for other in range(graph.size if scoring.formula == SUM else 0):
            counters.totals[other] = 0
        counters.next_base[0] = 0
    base = counters.next_base[0] + 1
    counters.next_base[0] += span
    return base


def count_mutual(
    graph: Graph, scoring: Scoring, counters: Counters, walk: Walk, has_hub: bool, is_sum: bool
) -> int:
    """Count the paths to each candidate, and return how many were reached more than once."""
    offsets, members = graph.friends
    counts, totals, repeated = counters.counts, counters.totals, counters.repeated
    person, base, hub, hub_start = walk.person, walk.base, walk.hub, walk.hub_start
    found = 0
    for slot in range(graph.visible.offsets[person], graph.visible.offsets[person + 1]):
        friend = np.int64(graph.visible.members[slot])
        if has_hub and friend == hub:
            continue
        term = scoring.terms[friend] if is_sum else 0
        for step in range(offsets[friend], offsets[friend + 1]):
            other = np.int64(members[step])
            knows_hub = in_bitmap(graph.hubs, hub_start, other) if has_hub else 0
            counter = counter_of(counters, walk, other)
            before = max(np.int64(counts[counter]), base + knows_hub)
            counts[counter] = before + 1
            if is_sum:
                totals[counter] = max(totals[counter], base << TERM_BITS) + term
            repeated[found] = other
            found += before == base + 1
    return found


def rounded_jaccard(graph: Graph, mutual: Any, person: Any, other_degree: Any) -> Any:
    return np.int64(np.rint(jaccard(mutual, np.int64(graph.degrees[person]), other_degree)))


def keep_best_repeated(
    graph: Graph,
    scoring: Scoring,
    barred: Barred,
    counters: Counters,
    walk: Walk,
    repeated: int,
    heap: Heap,
) -> tuple[int, Any, Any]:
    """Return what `push` does."""
    size, worst_score, worst = 0, np.int64(-1), np.int64(0)
    for place in range(repeated):
        other = np.int64(counters.repeated[place])
        counter = counter_of(counters, walk, other)
        score = mutual = counters.counts[counter] - walk.base
        if scoring.formula == SUM:
            total = counters.totals[counter] - (walk.base << TERM_BITS)
            if walk.hub >= 0:
                total += scoring.terms[walk.hub] * in_bitmap(graph.hubs, walk.hub_start, other)
            score = in_score_units(total)
        elif scoring.formula == JACCARD:
            score = rounded_jaccard(graph, mutual, walk.person, graph.degrees[other])
        may_win = beats(score, other, worst_score, worst) & (mutual >= scoring.min_mutual)
        if may_win and not is_barred(barred, walk.group, other):
            size, worst_score, worst = push(heap, size, score, other)
    return size, worst_score, worst


def keep_best_single(
    graph: Graph,
    scoring: Scoring,
    barred: Barred,
    counters: Counters,
    walk: Walk,
    best: tuple[int, Any, Any],
    heap: Heap,
) -> int:
    """Go on with the candidates who have one mutual friend, and return the heap's size."""
    offsets = graph.friends.offsets
    size, worst_score, worst = best
    if scoring.min_mutual > 1 or (scoring.formula == COUNT and worst_score > 1):
        return size
    for slot in range(graph.visible.offsets[walk.person], graph.visible.offsets[walk.person + 1]):
        friend = np.int64(graph.visible.members[slot])
        score = in_score_units(scoring.terms[friend]) if scoring.formula == SUM else 1
        for step in range(offsets[friend], offsets[friend + 1]):
            other = np.int64(scoring.best_first[step])
            if scoring.formula == JACCARD:
                score = rounded_jaccard(graph, 1, walk.person, graph.degrees[other])
            if beats(score, other, worst_score, worst):
                count = counters.counts[counter_of(counters, walk, other)]
                is_single = count < walk.base if friend == walk.hub else count == walk.base + 1
                if is_single and not is_barred(barred, walk.group, other):
                    size, worst_score, worst = push(heap, size, score, other)
                continue
            # Rounding can give the next degree the same score, and an earlier name there would win.
            may_tie = scoring.formula == JACCARD and worst_score == rounded_jaccard(
                graph, 1, walk.person, graph.degrees[other] + 1
            )
            if not may_tie:
                break
    return size
