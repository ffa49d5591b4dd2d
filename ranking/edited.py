"""Which parts of a graph in memory have been edited in the database since.

An answer that reads none of them is still exact.
"""

from typing import Any, NamedTuple

import numpy as np

from graphfriends.graph.csr import Csr, is_listed
from graphfriends.model.arrays import NOBODY, Bytes, Ids, Longs
from graphfriends.model.rankings import Ranking
from graphfriends.native.kernel import kernel
from graphfriends.ranking.heap import beats

LIST = 1  # their friends or links have changed, or a friend's attributes
PERSON = 2  # their own attributes have, or they are gone
UNTOLD = 4  # their list has changed in a way that the entries do not tell
MOST_ENTRIES = 4096


class Outdated(Exception):
    """Only the database has this answer."""


class Edited(NamedTuple):
    """It only ever grows, so readers need no lock. An entry says that someone may have joined a
    list, or left it."""

    flags: Bytes  # for each person
    is_anyone: Bytes  # one value
    entries: Longs  # one value: how many there are
    owners: Ids
    members: Ids  # NOBODY for a newcomer
    gains: Ids  # how many entries so far are about that member

    @classmethod
    def nobody(cls, people: int) -> Edited:
        counts = np.zeros(1, np.uint8), np.zeros(1, np.int64)
        return cls(np.zeros(people, np.uint8), *counts, *np.empty((3, MOST_ENTRIES), np.uint32))

    def mark(self, flag: int, people: Ids | int) -> None:
        self.is_anyone[0] = 1
        self.flags[people] |= flag

    def enter(self, owner: int, member: int, gains: int) -> None:
        if has_room := (entry := self.entries[0]) < MOST_ENTRIES:
            self.owners[entry], self.members[entry], self.gains[entry] = owner, member, gains
            self.entries[0] += 1
        self.mark(LIST if has_room else LIST | UNTOLD, owner)

    def refuse(self, flag: int, *people: Ids) -> None:
        if self.is_anyone[0] and any((self.flags[some] & flag).any() for some in people):
            raise Outdated

    def refuse_near(self, friends: Csr, person: int, steps: int) -> None:
        if self.is_anyone[0] and _flags_near(self, friends, person, steps) & LIST:
            raise Outdated


def steps_read(ranking: Ranking) -> int:
    """How far from a person are the people whose lists, or their lengths, decide an answer?"""
    return 2 if ranking.uses_other_degree else 1


def flags_near(edited: Edited, friends: Csr, person: Any, steps: int) -> int:
    offsets, members = friends
    found = np.int64(edited.flags[person])
    for slot in range(offsets[person], offsets[person + 1]):
        friend = np.int64(members[slot])
        found |= edited.flags[friend]
        for step in range(offsets[friend], offsets[friend + 1] if steps > 1 else 0):
            found |= edited.flags[members[step]]
    return int(found)


_flags_near = kernel(flags_near)


def may_displace(edited: Edited, friends: Csr, person: Any, fewest: Any, last: Any) -> bool:
    """By mutual friends, could anyone who joined or left a friend's list be ahead of the last row?
    Mostly not, which spares all the friends of someone whose list changes all the time."""
    for entry in range(edited.entries[0]):
        if is_listed(friends, person, edited.owners[entry]):
            other, most = np.int64(edited.members[entry]), np.int64(edited.gains[entry])
            for slot in range(friends.offsets[person], friends.offsets[person + 1]):
                most += other != NOBODY and is_listed(friends, other, friends.members[slot])
            if beats(most, other if other != NOBODY else -1, fewest, last):
                return True
    return False
