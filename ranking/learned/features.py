"""The features of a person and a candidate. Training, every engine and `score` run this kernel."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphfriends.graph.csr import Csr, fetch_list
from graphfriends.model.arrays import Ids, Longs
from graphfriends.native.intrinsics import IDS_A_CACHE_LINE, prefetch
from graphfriends.native.kernel import kernel
from graphfriends.ranking.heap import Heap
from graphfriends.ranking.learned.shortlist import Sieve, choose_shortlist, hear_vouchers
from graphfriends.ranking.learned.surroundings import (
    RECENCY_BITS,
    SHARE,
    SIGNALS,
    STRENGTH,
    TIE,
    VOUCHERS,
    VOUCHING,
    Graph,
    Table,
    Walk,
    clear,
    mutual_count,
    newest_hour,
    recency,
    signals_of,
    walk_from,
)
from graphfriends.ranking.rows import Rows

Features = NDArray[np.int16]
LOG_BITS = 8
_LOG_FRACTIONS = np.rint(np.log2(1 + np.arange(256) / 256) * 2**LOG_BITS).astype(np.int64)


class Asked(NamedTuple):
    people: Ids
    size: int
    others: Csr  # for each of them, whom to describe beside the shortlist


class Described(NamedTuple):
    rows: Rows  # `position` is the place in the shortlist, or 0
    width: int
    features: Features  # so many for each row
    vouchers: Ids  # so many for each person, who stands in for any that they lack
    strengths: Longs
    holders: Ids  # of each trait among the person's friends; all zero between two people


@kernel
def describe(asked: Asked, graph: Graph, table: Table, sieve: Sieve, out: Described) -> int:
    rows, row = out.rows, 0
    for index in range(asked.size):
        walk = walk_from(graph, table, np.int64(asked.people[index]))
        vouchers = Heap(out.strengths, out.vouchers, index * graph.vouchers, graph.vouchers)
        listed, used = 0, hear_vouchers(graph, table, walk, vouchers)
        if sieve.size:
            shortlist = Heap(rows.score, rows.suggestion, row, sieve.size)
            listed = choose_shortlist(graph, table, walk, sieve, shortlist)
        end = row + listed
        for slot in range(asked.others.offsets[index], asked.others.offsets[index + 1]):
            rows.suggestion[end] = asked.others.members[slot]
            end += 1
        for place in range(row, end):
            fetch_list(graph.visible, rows.suggestion[place])

        count_holders(graph, walk.person, out.holders, 1)
        for place in range(row, end):
            other = np.int64(rows.suggestion[place])
            rows.person[place] = walk.person
            rows.position[place] = place - row + 1 if place - row < listed else 0
            rows.mutual[place] = mutual = mutual_count(graph, table, walk.hubs, other)
            write_features(graph, table, walk, other, mutual, out, place * out.width)
        count_holders(graph, walk.person, out.holders, -1)
        clear(table, used)
        row = end
    return row


def count_holders(graph: Graph, person: Any, holders: Ids, change: int) -> None:
    for column in range(graph.attributes):
        for slot in range(graph.visible.offsets[person], graph.visible.offsets[person + 1]):
            friend = np.int64(graph.visible.members[slot])
            holders[graph.traits[friend * graph.attributes + column]] += change


def logarithm(value: Any) -> Any:
    """Return log2(1 + value) in 256ths, from the bits of a float: the same on every machine."""
    bits = np.float64(value + 1).view(np.int64) >> 44
    return ((bits >> 8) - 1023 << LOG_BITS) + _LOG_FRACTIONS[bits & 255]


def put(features: Features, start: Any, values: Any) -> Any:
    for value in values:
        features[start] = logarithm(value)
        start += 1
    return start


def write_features(
    graph: Graph, table: Table, walk: Walk, other: Any, mutual: Any, out: Described, start: Any
) -> None:
    first = graph.visible.offsets[other]
    last = graph.visible.offsets[other + 1] if graph.degrees[other] <= graph.longest_list else first
    start = put(out.features, start, of_structure(graph, table, walk, other, mutual, first, last))
    if graph.recent_hours:
        start = put(out.features, start, of_time(graph, table, walk, first, last))
    for column in range(graph.attributes):
        values = of_attribute(graph, out.holders, walk.person, other, column, first, last)
        start = put(out.features, start, values)


def of_structure(
    graph: Graph, table: Table, walk: Walk, other: Any, mutual: Any, first: Any, last: Any
) -> Any:
    # Two signals share a word, so four additions sum all eight.
    one = two = three = four = np.int64(0)
    for step in range(first, last):
        prefetch(graph.visible.members, step + 2 * IDS_A_CACHE_LINE)
        at = signals_of(table, graph.visible.members[step]) // 2
        one += table.words[at]
        two += table.words[at + 1]
        three += table.words[at + 2]
        four += table.words[at + 3]
    signals, theirs = table.signals, signals_of(table, other)
    return (
        np.int64(graph.degrees[walk.person]),
        walk.rows - 1,
        np.int64(signals[signals_of(table, walk.person) + SHARE]),
        np.int64(graph.degrees[other]),
        mutual,
        np.int64(signals[theirs + SHARE]),
        np.int64(signals[theirs + STRENGTH]),
        np.int64(signals[theirs + VOUCHERS]),
        np.int64(signals[theirs + VOUCHING]),
        *halves(one),
        *halves(two),
        *halves(three),
        *halves(four),
    )


def halves(word: Any) -> tuple[Any, Any]:
    return word & 0xFFFFFFFF, word >> 32 & 0xFFFFFFFF


def of_time(graph: Graph, table: Table, walk: Walk, first: Any, last: Any) -> Any:
    newest = activity = theirs = ours = both = onward = newest_mutual = np.int64(0)
    for step in range(first, last):
        at, hour = signals_of(table, graph.visible.members[step]), graph.visible_hours[step]
        recent, is_mutual = recency(graph, walk.now, hour), table.signals[at + TIE] > 0
        our_recent = np.int64(table.recencies[at // SIGNALS]) * is_mutual
        newest = max(newest, np.int64(hour))
        activity += recent * recent >> RECENCY_BITS
        theirs += recent * is_mutual
        ours += our_recent
        both += recent * our_recent
        onward += recent * table.signals[at + STRENGTH]
        newest_mutual = max(newest_mutual, our_recent)
    own_newest = recency(graph, walk.now, newest_hour(graph, walk.person))
    their_newest = recency(graph, walk.now, newest)
    return own_newest, their_newest, activity, theirs, ours, both, onward, newest_mutual


def of_attribute(
    graph: Graph, holders: Ids, person: Any, other: Any, column: int, first: Any, last: Any
) -> Any:
    traits, width = graph.traits, graph.attributes
    ours, theirs = traits[person * width + column], traits[other * width + column]
    alike = np.int64(0)
    for step in range(first, last if ours else first):
        alike += traits[np.int64(graph.visible.members[step]) * width + column] == ours
    are_known = np.int64(ours > 0 and theirs > 0)
    return are_known, are_known * (ours == theirs), np.int64(holders[theirs]) * (theirs > 0), alike
