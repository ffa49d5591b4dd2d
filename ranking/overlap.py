"""Counts and lists the friends that two people share."""

from typing import Any, NamedTuple

import numpy as np

from graphfriends.graph.csr import Csr, Links, fetch_list, first_from, is_listed
from graphfriends.graph.pair_keys import pair_key
from graphfriends.model.arrays import Bytes, Ids, Longs
from graphfriends.native.intrinsics import prefetch
from graphfriends.native.kernel import kernel

# A list this many times longer than the people sought in it is searched, not walked.
SEARCH_RATIO = 24
LOOKAHEAD = 12


class Pairs(NamedTuple):
    """A person's pairs are adjacent, and `mutual` is exact."""

    people: Ids
    others: Ids
    mutual: Ids


class Run(NamedTuple):
    """One person's pairs, and where their common friends go."""

    person: Any
    first: int
    end: int
    first_member: Any


def mark_list(lists: Csr, person: Any, marks: Bytes, value: int) -> None:
    for slot in range(lists.offsets[person], lists.offsets[person + 1]):
        marks[lists.members[slot]] = value


@kernel
def count_shared(
    friends: Csr, visible: Csr, first: int, end: int, marks: Bytes, chosen: Longs, shared: Ids
) -> int:
    """Count each friendship's common friends, into the slot of whoever has the longer list.

    That list is marked once, and only the shorter one is walked.
    """
    offsets, members = friends
    for person in range(first, end):
        start, stop = offsets[person], offsets[person + 1]
        count = 0
        mark_list(visible, person, marks, 1)
        for slot in range(start, stop):
            friend = np.int64(members[slot])
            prefetch(offsets, members[min(slot + 32, offsets[end] - 1)])
            size = offsets[friend + 1] - offsets[friend]
            chosen[count] = slot
            # Of two lists that are equally long, the later person's counts as the longer.
            count += (size < stop - start) | ((size == stop - start) & (friend < person))
        for place in range(count):
            fetch_list(friends, members[chosen[place]])
        for place in range(count):
            friend = np.int64(members[chosen[place]])
            total = 0
            for step in range(offsets[friend], offsets[friend + 1]):
                total += marks[members[step]]
            shared[chosen[place]] = total
        mark_list(visible, person, marks, 0)
    return 0


@kernel
def gather_shared(friendships: Links, count: int, slots: Longs, shared: Ids, mutual: Ids) -> int:
    """Read those counts out by friendship. `slots` starts as the offsets, and moves along."""
    low, high = friendships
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
    friends: Csr,
    visible: Csr,
    min_mutual: int,
    counts: Ids,
    reached: Ids,
    keys: Longs,
    mutual: Ids,
) -> int:
    """Write a key for each pair of one of `people` and a later person with common friends."""
    offsets, members = friends
    rows = 0
    for index in range(count):
        person = np.int64(people[index])
        found = 0
        for slot in range(visible.offsets[person], visible.offsets[person + 1]):
            start, end = offsets[visible.members[slot]], offsets[visible.members[slot] + 1]
            for step in range(first_from(members, start, end, person + 1), end):
                reached[found] = members[step]
                found += counts[members[step]] == 0
                counts[members[step]] += 1
        for place in range(found):
            other = reached[place]
            keys[rows], mutual[rows] = pair_key(person, other), counts[other]
            rows += counts[other] >= min_mutual
            counts[other] = 0
    return rows


def is_friend(friends: Csr, one: Any, two: Any) -> Any:
    """Search the shorter of the two lists."""
    offsets = friends.offsets
    is_shorter = offsets[one + 1] - offsets[one] <= offsets[two + 1] - offsets[two]
    return is_listed(friends, one, two) if is_shorter else is_listed(friends, two, one)


def gather_from_others(pairs: Pairs, run: Run, visible: Csr, marks: Bytes, shared: Ids) -> None:
    """Mark the person's friends, and pick them out of each other's list."""
    offsets, members = visible
    start, end, written = offsets[run.person], offsets[run.person + 1], run.first_member
    mark_list(visible, run.person, marks, 1)
    for row in range(run.first, run.end):
        other, done = np.int64(pairs.others[row]), written + pairs.mutual[row]
        is_long = offsets[other + 1] - offsets[other] > SEARCH_RATIO * (end - start)
        step = start if is_long else offsets[other]
        while written < done:
            friend = np.int64(members[step])
            shared[written] = friend
            written += int(is_listed(visible, other, friend)) if is_long else marks[friend]
            step += 1
    mark_list(visible, run.person, marks, 0)


def scatter_from_friends(
    pairs: Pairs, run: Run, friends: Csr, visible: Csr, cursors: Ids, shared: Ids
) -> None:
    """Hand each of the person's friends to the others in that friend's list.

    `cursors` says where each other's next common friend goes. For everyone else it is 0, and
    `shared[0]` takes their writes, which spares a branch.
    """
    offsets, members = friends
    _, others, mutual = pairs
    written = run.first_member
    for row in range(run.first, run.end):
        cursors[others[row]] = written if mutual[row] else 0
        written += mutual[row]
    for slot in range(visible.offsets[run.person], visible.offsets[run.person + 1]):
        friend = np.int64(visible.members[slot])
        if offsets[friend + 1] - offsets[friend] <= SEARCH_RATIO * (run.end - run.first):
            for step in range(offsets[friend], offsets[friend + 1]):
                cursor = cursors[members[step]]
                shared[cursor] = friend
                cursors[members[step]] = cursor + (cursor > 0)
            continue
        for row in range(run.first, run.end):
            other = np.int64(others[row])
            if mutual[row] and is_friend(friends, friend, other):
                shared[cursors[other]] = friend
                cursors[other] += 1
    for row in range(run.first, run.end):
        cursors[others[row]] = 0


def list_shared(
    pairs: Pairs, count: int, friends: Csr, visible: Csr, marks: Bytes, cursors: Ids, shared: Ids
) -> int:
    """Write each pair's common friends from `shared[1]` on, by whichever way walks fewer lists."""
    offsets, members = visible
    people, others, mutual = pairs
    row, written = 0, 1
    while row < count:
        person, first_row, first_member, others_to_walk = np.int64(people[row]), row, written, 0
        while row < count and people[row] == person:
            prefetch(offsets, others[min(row + 2 * LOOKAHEAD, count - 1)])
            prefetch(members, offsets[others[min(row + LOOKAHEAD, count - 1)]])
            written += mutual[row]
            others_to_walk += mutual[row] > 0
            row += 1
        run = Run(person, first_row, row, first_member)
        if others_to_walk > offsets[person + 1] - offsets[person]:
            scatter_from_friends(pairs, run, friends, visible, cursors, shared)
        elif others_to_walk:
            gather_from_others(pairs, run, visible, marks, shared)
    return 0


@kernel
def intersect(pairs: Links, count: int, visible: Csr, mutual: Ids, shared: Ids) -> int:
    """Count and list the common friends of any pairs, by searching the longer list of each."""
    offsets, members = visible
    written = 0
    for row in range(count):
        near, far = np.int64(pairs.starts[row]), np.int64(pairs.ends[row])
        if offsets[far + 1] - offsets[far] < offsets[near + 1] - offsets[near]:
            near, far = far, near
        first = written
        for slot in range(offsets[near], offsets[near + 1] if near != far else 0):
            shared[written] = members[slot]
            written += int(is_listed(visible, far, members[slot]))
        mutual[row] = written - first
    return written
