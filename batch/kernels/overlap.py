"""Counts and lists the friends that two people share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphfriends.native.intrinsics import prefetch
from graphfriends.native.kernel import kernel

Bytes = NDArray[np.uint8]
Ids = NDArray[np.uint32]
Longs = NDArray[np.int64]

# A list this many times longer than the people sought in it is searched, not walked.
SEARCH_RATIO = 24
LOOKAHEAD = 12


def first_from(friends: Ids, start: Any, end: Any, person: Any) -> Any:
    """Return the first place in a friend list that holds `person` or a later one."""
    while start < end:
        middle = (start + end) >> 1
        start, end = (middle + 1, end) if friends[middle] < person else (start, middle)
    return start


@kernel
def count_shared(
    offsets: Longs, friends: Ids, first: int, end: int, marks: Bytes, chosen: Longs, shared: Ids
) -> int:
    """Count each friendship's common friends, into the slot of whoever has the longer list.

    That list is marked once, and only the shorter one is walked.
    """
    for person in range(first, end):
        start, stop = offsets[person], offsets[person + 1]
        count = 0
        for slot in range(start, stop):
            friend = np.int64(friends[slot])
            marks[friend] = 1
            prefetch(offsets, friends[min(slot + 32, offsets[end] - 1)])
            size = offsets[friend + 1] - offsets[friend]
            chosen[count] = slot
            count += 2 * size + (friend > person) <= 2 * (stop - start)
        for place in range(count):
            prefetch(friends, offsets[friends[chosen[place]]])
            prefetch(friends, offsets[friends[chosen[place]]] + 16)
        for place in range(count):
            friend = np.int64(friends[chosen[place]])
            total = 0
            for step in range(offsets[friend], offsets[friend + 1]):
                total += marks[friends[step]]
            shared[chosen[place]] = total
        for slot in range(start, stop):
            marks[friends[slot]] = 0
    return 0


@kernel
def gather_shared(low: Ids, high: Ids, count: int, slots: Longs, shared: Ids, mutual: Ids) -> int:
    """Read those counts out by friendship. `slots` starts as the offsets, and moves along."""
    for pair in range(count):
        if pair + 48 < count:
            prefetch(slots, high[pair + 48])
            prefetch(shared, slots[high[pair + 24]])
        mutual[pair] = shared[slots[low[pair]]] + shared[slots[high[pair]]]
        slots[low[pair]] += 1
        slots[high[pair]] += 1
    return 0


@kernel
def find_pairs(
    people: Ids,
    count: int,
    offsets: Longs,
    friends: Ids,
    min_mutual: int,
    counts: Ids,
    reached: Ids,
    keys: NDArray[np.uint64],
    mutual: Ids,
) -> int:
    """Write a key for each pair of one of `people` and a later person with common friends."""
    rows = 0
    for index in range(count):
        person = np.int64(people[index])
        found = 0
        for slot in range(offsets[person], offsets[person + 1]):
            end = offsets[friends[slot] + 1]
            for step in range(first_from(friends, offsets[friends[slot]], end, person + 1), end):
                reached[found] = friends[step]
                found += counts[friends[step]] == 0
                counts[friends[step]] += 1
        for place in range(found):
            other = reached[place]
            keys[rows], mutual[rows] = person << 32 | other, counts[other]
            rows += counts[other] >= min_mutual
            counts[other] = 0
    return rows


def is_friend(offsets: Longs, friends: Ids, one: Any, two: Any) -> Any:
    """Search the shorter of the two lists."""
    if offsets[two + 1] - offsets[two] < offsets[one + 1] - offsets[one]:
        one, two = two, one
    place = first_from(friends, offsets[one], offsets[one + 1], two)
    return place < offsets[one + 1] and friends[place] == two


def gather_from_others(rows: Any, offsets: Longs, friends: Ids, marks: Bytes, members: Ids) -> None:
    """Mark the person's friends, and pick them out of each other's list."""
    person, first_row, end_row, others, mutual, written = rows
    start, end = offsets[person], offsets[person + 1]
    for slot in range(start, end):
        marks[friends[slot]] = 1
    for row in range(first_row, end_row):
        other, done = np.int64(others[row]), written + mutual[row]
        is_long = offsets[other + 1] - offsets[other] > SEARCH_RATIO * (end - start)
        step = start if is_long else offsets[other]
        while written < done:
            friend = np.int64(friends[step])
            members[written] = friend
            written += int(is_friend(offsets, friends, friend, other)) if is_long else marks[friend]
            step += 1
    for slot in range(start, end):
        marks[friends[slot]] = 0


def scatter_from_friends(
    rows: Any, offsets: Longs, friends: Ids, cursors: Ids, members: Ids
) -> None:
    """Hand each of the person's friends to the others in that friend's list.

    `cursors` says where each other's next common friend goes. For everyone else it is 0, a
    place that takes the writes which a branch would otherwise have to avoid.
    """
    person, first_row, end_row, others, mutual, written = rows
    for row in range(first_row, end_row):
        cursors[others[row]] = written if mutual[row] else 0
        written += mutual[row]
    for slot in range(offsets[person], offsets[person + 1]):
        friend = np.int64(friends[slot])
        if offsets[friend + 1] - offsets[friend] <= SEARCH_RATIO * (end_row - first_row):
            for step in range(offsets[friend], offsets[friend + 1]):
                cursor = cursors[friends[step]]
                members[cursor] = friend
                cursors[friends[step]] = cursor + (cursor > 0)
            continue
        for row in range(first_row, end_row):
            other = np.int64(others[row])
            if mutual[row] and is_friend(offsets, friends, friend, other):
                members[cursors[other]] = friend
                cursors[other] += 1
    for row in range(first_row, end_row):
        cursors[others[row]] = 0


@kernel
def list_shared(
    people: Ids,
    others: Ids,
    mutual: Ids,
    count: int,
    offsets: Longs,
    friends: Ids,
    marks: Bytes,
    cursors: Ids,
    members: Ids,
) -> int:
    """Write the common friends of each row from `members[1]` on, by whichever way walks fewer
    lists. A person's rows are adjacent, and `mutual` is exact."""
    row, written = 0, 1
    while row < count:
        person, first_row, first_member, wanted = np.int64(people[row]), row, written, 0
        while row < count and people[row] == person:
            prefetch(offsets, others[min(row + 2 * LOOKAHEAD, count - 1)])
            prefetch(friends, offsets[others[min(row + LOOKAHEAD, count - 1)]])
            written += mutual[row]
            wanted += mutual[row] > 0
            row += 1
        rows = (person, first_row, row, others, mutual, first_member)
        if wanted > offsets[person + 1] - offsets[person]:
            scatter_from_friends(rows, offsets, friends, cursors, members)
        elif wanted:
            gather_from_others(rows, offsets, friends, marks, members)
    return 0
