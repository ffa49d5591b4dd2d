"""Cuts people into blocks by work, from the number of people with each number of friends.

A block receives the friend lists of its members and of their friends, each once. Most people go
to a block by a hash of their name. A hub needs too many lists for one task, so it gets several
blocks of its own, each with one slice of every list.
"""

import math
from dataclasses import dataclass

import numpy as np

# The list entries that one task should hold. At this size its Python worker needs 1.4 GB.
BLOCK_ENTRIES = 12_000_000
# A list longer than this share of a block reaches nearly every block however many there are.
SHARED_LIST = 0.01
HUB_SHARE = 0.25


@dataclass(frozen=True)
class Plan:
    blocks: int
    hub_degree: int  # anyone with more friends is a hub
    friend_degree: float  # how many friends a friend has, on average
    budget: int

    def slices(self, degree: int) -> int:
        return math.ceil(2 * degree * self.friend_degree / self.budget)


def plan_blocks(
    people_with: dict[int, int], tasks_at_once: int, budget: int, more_lists: int = 0
) -> Plan:
    """`more_lists` is how many each person needs beside their friends'."""
    degrees = np.array(list(people_with), float)
    people = np.array(list(people_with.values()), float)
    entries = people * degrees
    ordinary = degrees.clip(max=max(SHARED_LIST * budget, 1))
    friend_degree = max(float((entries * ordinary).sum() / max(entries.sum(), 1)), 1)
    needed_by = 1 + degrees * (1 + more_lists * people.sum() / max(entries.sum(), 1))

    def expected_entries(blocks: int) -> float:
        reaches_the_block = 1 - (1 - 1 / blocks) ** needed_by
        return float((people * (ordinary + 1) * reaches_the_block).sum())

    blocks = tasks_at_once
    while blocks < people.sum() and expected_entries(blocks) > budget:
        blocks += max(tasks_at_once, blocks // 10)
    return Plan(blocks, int(HUB_SHARE * budget / friend_degree), friend_degree, budget)
