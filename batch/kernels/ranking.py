"""Ranks each person's friends of friends.

Walking the friends' lists counts the paths to each candidate. Only those reached twice are then
looked at one by one. Those reached once are taken from the head of each list, which is sorted
best first, and the first that is not good enough ends that list.

A hub's list is not walked at all: the other candidates are looked up in its bitmap, and it only
supplies candidates from its head. So the result is exact, and a hub's friends cost little.

`counts` is never cleared between people. Each person counts upwards from a `base` above every
earlier value: below it means not reached, and exactly `base` means excluded.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphfriends.native.intrinsics import insert_descending, prefetch
from graphfriends.native.kernel import kernel

Bytes = NDArray[np.uint8]
Ids = NDArray[np.uint32]
Longs = NDArray[np.int64]
Counters = NDArray[np.unsignedinteger[Any]]

MUTUAL, WEIGHTED, JACCARD, POPULAR = range(4)
# Up to this many of the best are kept in vector registers, each as one key; more go in a heap.
SHORT_LIST = 16
# The first candidates usually make that list, so testing them first would only mispredict.
UNTESTED = 48
# With more people than this, their counters no longer stay in a core's own cache.
CACHED_PEOPLE = 300_000
# No weight needs more bits, so `sums` can count up from the same base, shifted.
WEIGHT_BITS = 41
HIGHEST_BASE = 2 ** (62 - WEIGHT_BITS)


def billionths(total: Any) -> Any:
    """Round a sum in units of 2^-40 to nine decimals, half to even: total * 5^9 / 2^31."""
    low = (total & 0x7FFFFFFF) * 5**9
    rounded = (total >> 31) * 5**9 + (low >> 31)
    return rounded + ((low & 0x7FFFFFFF) + (rounded & 1) > 2**30)


def jaccard(mutual: Any, degree: Any, other_degree: Any) -> Any:
    return np.int64(np.rint(mutual * 1e9 / (np.int64(degree) + other_degree - mutual)))


def beats(score: Any, person: Any, other_score: Any, other: Any) -> Any:
    return (score > other_score) | ((score == other_score) & (person < other))


def in_bitmap(bitmaps: Bytes, start: Any, person: Any) -> Any:
    return np.int64(bitmaps[start + (person >> 3)] >> (person & 7)) & 1


def sift_down(scores: Longs, people: Ids, top: int, size: int, score: Any, person: Any) -> None:
    """Put a candidate in place of the worst one, at the top of the heap."""
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        at = top + child
        if child + 1 < size:
            child += beats(scores[at], people[at], scores[at + 1], people[at + 1])
        if beats(scores[top + child], people[top + child], score, person):
            break
        scores[top + place], people[top + place] = scores[top + child], people[top + child]
        place = child
    scores[top + place], people[top + place] = score, person


def keep(best: Any, held: int, score: Any, person: Any) -> tuple[int, Any, Any]:
    """Add a candidate to the best so far. Return their number, and the one to beat from now on.

    A key has `id_bits` for the person, below the score. Without any, the heap is used.
    """
    keys, id_bits, scores, people, top, limit = best
    if id_bits:
        last_id = (1 << id_bits) - 1
        insert_descending(keys, score << id_bits | last_id - person)
        return held, keys[limit - 1] >> id_bits, last_id - (keys[limit - 1] & last_id)
    if held == limit:
        sift_down(scores, people, top, held, score, person)
    else:
        place = held
        while place:
            above = top + (place - 1) // 2
            if beats(score, person, scores[above], people[above]):
                break
            scores[top + place], people[top + place] = scores[above], people[above]
            place = above - top
        scores[top + place], people[top + place] = score, person
    if held + 1 < limit:
        return held + 1, np.int64(-1), np.int64(0)
    return limit, scores[top], np.int64(people[top])


def write_best(best: Any, held: int) -> int:
    """Leave the best in the output, in order, and return their number."""
    keys, id_bits, scores, people, top, limit = best
    last_id = (1 << id_bits) - 1
    for size in range(held - 1, 0, -1):
        score, person = scores[top + size], people[top + size]
        scores[top + size], people[top + size] = scores[top], people[top]
        sift_down(scores, people, top, size, score, person)
    while id_bits and held < limit and keys[held] >= 0:
        scores[top + held] = keys[held] >> id_bits
        people[top + held] = last_id - (keys[held] & last_id)
        held += 1
    return held


def fetch_counters(offsets: Longs, friends: Ids, person: Any, hub: Any, counts: Counters) -> None:
    """Ask for all the counters at once, so that their cache misses overlap."""
    for slot in range(offsets[person], offsets[person + 1]):
        friend = np.int64(friends[slot])
        for step in range(offsets[friend], offsets[friend + (friend != hub)]):
            prefetch(counts, friends[step])


def hub_to_skip(offsets: Longs, friends: Ids, hub_starts: Longs, person: Any) -> Any:
    """Return the friend whose list is longer than all the others together, if it has a bitmap."""
    hub, longest, total = -1, 0, 0
    for slot in range(offsets[person], offsets[person + 1]):
        friend = np.int64(friends[slot])
        size = offsets[friend + 1] - offsets[friend]
        total += size
        prefetch(friends, offsets[friend])
        prefetch(friends, offsets[friend] + 16)
        hub, longest = (friend, size) if size > longest else (hub, longest)  # type: ignore[assignment]
    return hub if 2 * longest > total and hub_starts[hub] >= 0 else -1


def walk(
    offsets: Longs,
    friends: Ids,
    person: Any,
    hub: Any,
    bitmaps: Bytes,
    hub_start: Any,
    weights: Longs,
    base: Any,
    counts: Counters,
    sums: Longs,
    repeated: Ids,
    skipping: bool,
    weighing: bool,
) -> int:
    """Count the paths to each candidate, and return how many were reached more than once.

    The last two arguments are constants at each call, so the loop has no branch.
    """
    found = 0
    for slot in range(offsets[person], offsets[person + 1]):
        friend = np.int64(friends[slot])
        if skipping and friend == hub:
            continue
        weight = weights[friend] if weighing else 0
        for step in range(offsets[friend], offsets[friend + 1]):
            candidate = np.int64(friends[step])
            via_hub = in_bitmap(bitmaps, hub_start, candidate) if skipping else 0
            before = max(np.int64(counts[candidate]), base + via_hub)
            counts[candidate] = before + 1
            if weighing:
                sums[candidate] = max(sums[candidate], base << WEIGHT_BITS) + weight
            repeated[found] = candidate
            found += before == base + 1
    return found


@kernel
def rank_candidates(
    people: Ids,
    count: int,
    offsets: Longs,
    friends: Ids,
    hub_starts: Longs,
    bitmaps: Bytes,
    method: int,
    degrees: Ids,
    weights: Longs,
    best_first: Ids,
    limit: int,
    min_mutual: int,
    banned: Bytes,
    any_banned: int,
    excluded_offsets: Longs,
    excluded: Ids,
    popular: Ids,
    popular_count: int,
    counts: Counters,
    highest_count: int,
    everyone: int,
    id_bits: int,
    keys: Longs,
    next_base: Longs,
    sums: Longs,
    repeated: Ids,
    out_people: Ids,
    out_positions: Ids,
    out_suggestions: Ids,
    out_mutual: Ids,
    out_scores: Longs,
) -> int:
    """Write the best candidates of each of `people`, and return the number of rows."""
    rows = 0
    for index in range(count):
        person = np.int64(people[index])
        first, end = offsets[person], offsets[person + 1]
        if next_base[0] + end - first + 1 > highest_count:
            for other in range(everyone):
                counts[other] = 0
            for other in range(everyone if method == WEIGHTED else 0):
                sums[other] = 0
            next_base[0] = 1
        base = next_base[0]
        next_base[0] += end - first + 1

        upcoming = np.int64(people[min(index + 1, count - 1)])
        for slot in range(offsets[upcoming], offsets[upcoming + 1]):
            prefetch(offsets, friends[slot])

        hub = hub_to_skip(offsets, friends, hub_starts, person) if method != POPULAR else -1
        hub_start = hub_starts[hub] if hub >= 0 else 0
        if everyone > CACHED_PEOPLE and method != POPULAR:
            fetch_counters(offsets, friends, person, hub, counts)
        state = (
            offsets,
            friends,
            person,
            hub,
            bitmaps,
            hub_start,
            weights,
            base,
            counts,
            sums,
            repeated,
        )
        if method == POPULAR:
            found = 0
        elif method == WEIGHTED:
            found = walk(*state, True, True) if hub >= 0 else walk(*state, False, True)
        else:
            found = walk(*state, True, False) if hub >= 0 else walk(*state, False, False)

        counts[person] = base
        for slot in range(first, end):
            counts[friends[slot]] = base
        for slot in range(excluded_offsets[person], excluded_offsets[person + 1]):
            counts[excluded[slot]] = base

        # Friends are often reached twice. Dropping them here takes no branch.
        eligible = 0
        for place in range(found):
            repeated[eligible] = repeated[place]
            eligible += counts[repeated[place]] >= base + min_mutual

        highest_score = (end - first) * 1_500_000_000 if method == WEIGHTED else 2**31
        is_short = limit <= SHORT_LIST and highest_score >> (63 - id_bits) == 0
        best = (keys, id_bits * is_short, out_scores, out_suggestions, rows, limit)
        for lane in range(SHORT_LIST):
            keys[lane] = -1
        held, bar, bar_person = 0, np.int64(-1), np.int64(0)
        for place in range(eligible):
            candidate = np.int64(repeated[place])
            score = mutual = counts[candidate] - base
            if method == WEIGHTED:
                via_hub = weights[hub] * in_bitmap(bitmaps, hub_start, candidate) if hub >= 0 else 0
                score = billionths(sums[candidate] - (base << WEIGHT_BITS) + via_hub)
            elif method == JACCARD:
                score = jaccard(mutual, degrees[person], degrees[candidate])
            may_win = (is_short & (place < UNTESTED)) | beats(score, candidate, bar, bar_person)
            if may_win and not (any_banned and banned[candidate]):
                held, bar, bar_person = keep(best, held, score, candidate)

        singles_can_win = min_mutual == 1 and method != POPULAR and (method != MUTUAL or bar <= 1)
        for slot in range(first, end if singles_can_win else first):
            friend = np.int64(friends[slot])
            score = billionths(weights[friend]) if method == WEIGHTED else 1
            for step in range(offsets[friend], offsets[friend + 1]):
                candidate = np.int64(best_first[step])
                if method == JACCARD:
                    score = jaccard(1, degrees[person], degrees[candidate])
                if not beats(score, candidate, bar, bar_person):
                    # Rounding can tie two large degrees, and then a later name may still win.
                    if (
                        method == JACCARD
                        and jaccard(1, degrees[person], degrees[candidate] + 1) == bar
                    ):
                        continue
                    break
                is_single = (
                    counts[candidate] < base if friend == hub else counts[candidate] == base + 1
                )
                if is_single and not (any_banned and banned[candidate]):
                    held, bar, bar_person = keep(best, held, score, candidate)
        held = write_best(best, held)
        for row in range(rows, rows + held):
            out_mutual[row] = max(counts[out_suggestions[row]] - base, 1)

        for place in range(popular_count):
            if held == limit:
                break
            stranger = np.int64(popular[place])
            via_hub = in_bitmap(bitmaps, hub_start, stranger) if hub >= 0 else 0
            if counts[stranger] < base and not via_hub and not banned[stranger]:
                row = rows + held
                out_suggestions[row], out_mutual[row], out_scores[row] = stranger, 0, 0
                held += 1
        for position in range(held):
            out_people[rows + position], out_positions[rows + position] = person, position + 1
        rows += held
    return rows
