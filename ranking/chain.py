"""The shortest chain of friends between two people."""

import numpy as np

from graphfriends.model.arrays import Ids
from graphfriends.ranking.index import GraphIndex


def shortest_chain(index: GraphIndex, start: int, end: int) -> Ids:
    """Of several, return the first by the order of names. No private person is a step in it.

    It searches from both ends, a level at a time, on whichever side has fewer lists to walk.
    """
    friends = index.friends
    near, far = sides = [np.array([start], np.uint32)], [np.array([end], np.uint32)]
    while not len(middle := np.intersect1d(near[-1], far[-1], assume_unique=True)):
        levels = min(sides, key=lambda levels: int(index.list_sizes[levels[-1]].sum()))
        reached = friends.lists_of(levels[-1])
        reached = reached[~index.is_private[reached] | (reached == start) | (reached == end)]
        levels.append(_distinct_but_for(reached, np.concatenate(levels[-2:])))
        if not len(levels[-1]):
            return middle
    # Everyone on the far side leads to the end. On the near side, keep only those who do.
    near[-1] = middle
    for depth in reversed(range(1, len(near) - 1)):
        near[depth] = near[depth][np.isin(near[depth], friends.lists_of(near[depth + 1]))]
    chain = [start]
    for level in [*near[1:], *far[-2::-1]]:
        chain.append(np.intersect1d(friends.list_of(chain[-1]), level, assume_unique=True)[0])
    return np.array(chain, np.uint32)


def _distinct_but_for(people: Ids, seen: Ids) -> Ids:
    people = np.sort(people)
    people = people[np.diff(people, prepend=-1) > 0]
    return np.setdiff1d(people, seen, assume_unique=True)
