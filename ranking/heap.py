"""For kernels: the best candidates so far, as a heap in the output rows, with the worst on top."""

from typing import Any, NamedTuple

import numpy as np

from graphfriends.model.arrays import Integers, Longs


class Heap(NamedTuple):
    scores: Longs
    people: Integers
    top: int  # its first place in those arrays
    limit: Any


def beats(score: Any, person: Any, other_score: Any, other: Any) -> Any:
    return (score > other_score) | ((score == other_score) & (person < other))


def push(heap: Heap, size: int, score: Any, person: Any) -> tuple[int, Any, Any]:
    """Add a candidate, in place of the worst if it is full. Return the new size, and the score
    and the person that the next must beat."""
    scores, people, top, limit = heap
    if size == limit:
        replace_worst(heap, size, score, person)
    else:
        place = size
        while place:
            parent = (place - 1) // 2
            if beats(score, person, scores[top + parent], people[top + parent]):
                break
            scores[top + place], people[top + place] = scores[top + parent], people[top + parent]
            place = parent
        scores[top + place], people[top + place] = score, person
    if size + 1 < limit:
        return size + 1, np.int64(-1), np.int64(0)
    return limit, scores[top], np.int64(people[top])


def replace_worst(heap: Heap, size: int, score: Any, person: Any) -> None:
    scores, people, top, _ = heap
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        left = top + child
        if child + 1 < size:
            child += beats(scores[left], people[left], scores[left + 1], people[left + 1])
        if beats(scores[top + child], people[top + child], score, person):
            break
        scores[top + place], people[top + place] = scores[top + child], people[top + child]
        place = child
    scores[top + place], people[top + place] = score, person


def sort_best_first(heap: Heap, size: int) -> None:
    scores, people, top, _ = heap
    for last in range(size - 1, 0, -1):
        score, person = scores[top + last], people[top + last]
        scores[top + last], people[top + last] = scores[top], people[top]
        replace_worst(heap, last, score, person)
