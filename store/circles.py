"""Orders people so that friends stand near each other.

Neo4j chains a person's relationships, and each transaction rewrites the head of every chain that
it adds to. A batch of friendships within a few circles touches far fewer chains.
"""

import numpy as np

from graphfriends.graph.pair_keys import first_of, pair_key, second_of
from graphfriends.model.arrays import Ids

ROUNDS = 6


def in_circles(low: Ids, high: Ids, people: int) -> Ids:
    """Return everyone, circle by circle. In each round, people join the circle that most of their
    friends are in (label propagation)."""
    rng = np.random.default_rng(0)
    voters, friends = np.concatenate([low, high]), np.concatenate([high, low])
    circles = rng.permutation(people)
    for _ in range(ROUNDS):
        ballots, votes = np.unique(pair_key(voters, circles[friends]), return_counts=True)
        best = np.zeros(people, np.int64)
        np.maximum.at(best, first_of(ballots), pair_key(votes, second_of(ballots)))
        circles = np.where(best > 0, second_of(best), circles)
    return np.argsort(circles, kind="stable").astype(np.uint32)
