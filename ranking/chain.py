"""The shortest chain of friends between two people."""

import numpy as np

from graphfriends.graph.pair_keys import is_among
from graphfriends.model.arrays import Ids
from graphfriends.ranking.index import GraphIndex


def shortest_chain(index: GraphIndex, start: int, end: int) -> Ids:
    """Of several, return the first by the order of names. No private person is a step in it.

    It searches from both ends, a level at a time, on whichever side has fewer lists to walk.
    """
    friends = index.friends
    near, far = sides = [np.array([start], np.uint32)], [np.array([end], np.uint32)]
    while not len(middle := _in_both(near[-1], far[-1])):
        levels = min(sides, key=lambda levels: int(index.list_sizes[levels[-1]].sum()))
        reached = np.sort(friends.lists_of(levels[-1]))
        is_new = ~index.is_private[reached] | (reached == start) | (reached == end)
        is_new[1:] &= reached[1:] != reached[:-1]
        for seen in levels[-2:]:  # no friend of this level is further back
            is_new[reached.searchsorted(_in_both(seen, reached))] = False
        levels.append(reached[is_new])
        if not len(levels[-1]):
            return middle
    # Everyone on the far side leads to the end. On the near side, keep only those who do.
    near[-1] = middle
    for depth in reversed(range(1, len(near) - 1)):
        leading = np.sort(friends.lists_of(near[depth + 1]))
        near[depth] = near[depth][is_among(near[depth], leading)]
    chain = [start]
    for level in [*near[1:], *far[-2::-1]]:
        chain.append(_in_both(friends.list_of(chain[-1]), level)[0])
    return np.array(chain, np.uint32)


def _in_both(*lists: Ids) -> Ids:
    """For sorted lists. numpy's own would sort them again."""
    shorter, longer = sorted(lists, key=len)
    found: Ids = shorter[is_among(shorter, longer)]
    return found
