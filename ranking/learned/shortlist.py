"""For kernels: which of the people around a person are worth a closer look."""

from typing import Any, NamedTuple

import numpy as np

from graphfriends.graph.csr import fetch_list
from graphfriends.model.arrays import Bytes, Longs
from graphfriends.ranking.heap import Heap, beats, push, sort_best_first
from graphfriends.ranking.learned.surroundings import (
    INVERSE,
    PATHS,
    RARITY,
    REACHED,
    SIGNALS,
    STRENGTH,
    TIE,
    VOUCHERS,
    VOUCHING,
    Graph,
    Table,
    Walk,
    mutual_count,
    with_row,
)
from graphfriends.ranking.rows import Barred, is_barred, mark_ruled_out


class Sieve(NamedTuple):
    size: int
    boosts: Longs  # by the number of vouchers
    min_mutual: int
    barred: Barred
    marks: Bytes  # all zero between two people


def hear_vouchers(graph: Graph, table: Table, walk: Walk, heap: Heap) -> Any:
    """Let the likeliest candidates speak for their friends. Return the number of rows in use."""
    (offsets, members), signals = graph.visible, table.signals
    end, rows, strongest = heap.top + choose_vouchers(graph, table, walk, heap), walk.rows, 0
    for place in range(heap.top, end):
        strongest = max(strongest, heap.scores[place])
        fetch_list(graph.visible, heap.people[place])
    for place in range(heap.top, end):
        voucher = np.int64(heap.people[place])
        weight = (heap.scores[place] << 16) // (strongest * np.int64(graph.degrees[voucher]))
        for step in range(offsets[voucher], offsets[voucher + 1]):
            at, rows = with_row(table, rows, members[step])
            signals[at + VOUCHERS] += 1
            signals[at + VOUCHING] += weight
    for place in range(end, heap.top + heap.limit):
        heap.people[place] = walk.person
    for at in range(SIGNALS, walk.rows * SIGNALS, SIGNALS):
        signals[at + REACHED] = signals[at + PATHS] > 0
        signals[at + RARITY] = signals[at + STRENGTH] * INVERSE[1 + signals[at + VOUCHERS]] >> 12
    return rows


def choose_vouchers(graph: Graph, table: Table, walk: Walk, heap: Heap) -> int:
    """Take the strongest candidates whose lists may be walked. Exclusions play no part, so that a
    pair's score is the same in every request."""
    size, worst_strength, worst = 0, np.int64(-1), np.int64(0)
    for row in range(1, walk.rows):
        other, at = np.int64(table.people[row]), row * SIGNALS
        strength = np.int64(table.signals[at + STRENGTH])
        if beats(strength, other, worst_strength, worst):
            is_closed = graph.is_private[other] or graph.degrees[other] > graph.longest_list
            if not (is_closed or other == walk.person or table.signals[at + TIE]):
                size, worst_strength, worst = push(heap, size, strength, other)
    return size


def choose_shortlist(graph: Graph, table: Table, walk: Walk, sieve: Sieve, heap: Heap) -> int:
    """Put it in the heap's place, best first. Those who are reached only through a hub come last,
    in the order of names."""
    (offsets, members), marks = graph.friends, sieve.marks
    mark_ruled_out(graph.friends, sieve.barred, walk.person, marks, 1)
    size, worst_promise, worst = 0, np.int64(-1), np.int64(0)
    for row in range(1, walk.rows):
        other, at = np.int64(table.people[row]), row * SIGNALS
        promise = table.signals[at + STRENGTH] * sieve.boosts[table.signals[at + VOUCHERS]]
        if beats(promise, other, worst_promise, worst) and passes(graph, table, walk, sieve, other):
            size, worst_promise, worst = push(heap, size, promise, other)
    for place in range(walk.hubs + 1 - sieve.min_mutual):  # enough hubs must be left
        hub = table.hubs[place]
        for step in range(offsets[hub], offsets[hub + 1]):
            other = np.int64(members[step])
            if not beats(0, other, worst_promise, worst):
                break
            is_new = not mutual_count(graph, table, place, other)
            if is_new and passes(graph, table, walk, sieve, other):
                size, worst_promise, worst = push(heap, size, np.int64(0), other)
    mark_ruled_out(graph.friends, sieve.barred, walk.person, marks, 0)
    sort_best_first(heap, size)
    return size


def passes(graph: Graph, table: Table, walk: Walk, sieve: Sieve, other: Any) -> Any:
    if sieve.marks[other] or is_barred(sieve.barred, sieve.barred.sought[walk.person], other):
        return False
    return sieve.min_mutual == 1 or mutual_count(graph, table, walk.hubs, other) >= sieve.min_mutual
