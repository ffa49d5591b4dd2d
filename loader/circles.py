"""Orders people so that friends stand near each other.

Neo4j chains a person's relationships, and each transaction rewrites the head of every chain that
it adds to. A batch of friendships within a few circles touches far fewer chains.
"""

import numpy as np

from graphfriends.loader.friendships import Ids, pair_keys

ROUNDS = 6


def in_circles(low: Ids, high: Ids, people: int) -> Ids:
    """Return everyone, circle by circle. In each round, people join the circle that most of their
    friends are in (label propagation)."""
    rng = np.random.default_rng(0)
    voters, friends = np.concatenate([low, high]), np.concatenate([high, low])
    circles = rng.permutation(people).astype(np.uint32)
    for _ in range(ROUNDS):
        ballots, votes = np.unique(pair_keys(voters, circles[friends]), return_counts=True)
        best = np.zeros(people, np.int64)
        np.maximum.at(best, ballots >> 32, pair_keys(votes, ballots.astype(np.uint32)))
        circles = np.where(best > 0, best.astype(np.uint32), circles)
    return np.argsort(circles, kind="stable").astype(np.uint32)
