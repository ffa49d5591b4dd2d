"""The pairs that a network learns from. A hit is a pair whose friendship was hidden."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphfriends.graph.csr import Links
from graphfriends.graph.pair_keys import is_among, pair_key
from graphfriends.model.arrays import Floats, Ids, Longs, Mask
from graphfriends.model.learned import Inputs
from graphfriends.native.threads import in_order
from graphfriends.ranking.learned.describing import Description, describe
from graphfriends.ranking.learned.features import Features
from graphfriends.ranking.pipeline import barring
from graphfriends.ranking.splits import Split

PEOPLE_A_PART = 250
# Past this place in a shortlist only some misses are kept, and each stands for several.
KEPT_PLACES = 30
# So it is with people whose shortlist holds no hidden friend.
KEPT_WITHOUT_HIT = 0.2
# `score` takes any pair, so every so many people also bring pairs from beyond their shortlist.
FAR_EVERY = 4
FAR_HIT_WEIGHT, FAR_MISS_WEIGHT = 0.2, 100


class Lesson(NamedTuple):
    split: Split
    people: Ids  # some of those who lost a friendship


class Examples(NamedTuple):
    features: Features
    is_hit: Mask
    lists: Longs  # numbers each shortlist, from 1; 0 for a pair from beyond one
    copies: Floats  # how many pairs of its list each stands for
    weights: Floats


def shortlists(lesson: Lesson, inputs: Inputs, also: Links | None = None) -> Iterator[Description]:
    split, people = lesson

    def described(start: int) -> Description:
        some = people[start : start + PEOPLE_A_PART]
        theirs = also and also.take((also.starts >= some[0]) & (also.starts <= some[-1]))
        with barring(split.index, split.exclusions) as barred:
            return describe(split.index, inputs, some, barred, inputs.shortlist, also=theirs)

    return in_order(described, range(0, len(people), PEOPLE_A_PART))


def examples_from(lessons: list[Lesson], inputs: Inputs, random: np.random.Generator) -> Examples:
    parts, lists = [], 0
    for lesson in lessons:
        for described in shortlists(lesson, inputs, _far_pairs(lesson, random)):
            parts.append(_thinned(described, lesson.split, lists, random))
            lists += PEOPLE_A_PART
    return Examples._make(map(np.concatenate, zip(*parts, strict=True)))


def _far_pairs(lesson: Lesson, random: np.random.Generator) -> Links:
    """Return some people's hidden friends, someone three steps away, and someone by chance."""
    index, people = lesson.split.index, lesson.people[::FAR_EVERY]
    walkers = ends = people[index.list_sizes[people] > 0]
    for _ in range(3):
        places = random.integers(index.list_sizes[ends], dtype=np.int64)
        ends = index.friends.members[index.friends.offsets[ends] + places]
    anyone = random.integers(index.size, size=len(people), dtype=np.uint32)
    hidden = lesson.split.hidden_of(people)
    pairs = Links(
        np.concatenate([hidden.starts, walkers, people]),
        np.concatenate([hidden.ends, ends, anyone]),
    ).distinct()
    return pairs.take((pairs.starts != pairs.ends) & ~index.snapshot.are_friends(pairs))


def _thinned(found: Description, split: Split, lists: int, random: np.random.Generator) -> Examples:
    rows, is_hit, is_far = found.rows, split.are_hits(found.rows), found.rows.position == 0
    keys = pair_key(rows.person, rows.suggestion)
    places = np.unique(rows.person, return_inverse=True)[1]
    has_hit = np.bincount(places, is_hit & ~is_far) > 0
    list_chance = np.where(has_hit, 1, KEPT_WITHOUT_HIT)
    is_list_kept = random.random(len(has_hit)) < list_chance
    chance = np.where(is_hit | is_far, 1, KEPT_PLACES / rows.position.clip(KEPT_PLACES))
    kept = is_list_kept[places] & (random.random(len(chance)) < chance)
    kept[is_far] = ~is_among(keys[is_far], np.sort(keys[~is_far]))
    weights = np.where(is_hit, FAR_HIT_WEIGHT, FAR_MISS_WEIGHT)
    # Recall is a mean over people, so someone who lost many friendships must not count for all.
    weights = np.where(is_far, weights, 1 / list_chance[places]) / np.sqrt(split.lost[rows.person])
    numbers = np.where(is_far, 0, lists + places + 1)
    return Examples._make(c[kept] for c in (found.features, is_hit, numbers, 1 / chance, weights))
