"""Finds the names that a mistyped one could stand for, in a time that no graph's size can raise.

The name is compared with the first `PEOPLE_SCANNED` people, and its `slips` are looked up.
"""

from collections.abc import Iterable
from string import ascii_lowercase, digits
from typing import NamedTuple, Protocol
lazy from difflib import SequenceMatcher

from graphfriends.model.errors import UnknownPerson, discreet
from graphfriends.model.names import name_order

PEOPLE_SCANNED = 20_000
NAMES_COMPARED = 200
NEAR_NAMES = 3
# Longer names are pasted, not typed.
LONGEST_TYPED = 50


class Hints(NamedTuple):
    folded: str
    head: str
    tail: str
    length: int

    def fit(self, name: str) -> bool:
        folded = name.lower()
        ends_alike = folded.startswith(self.head) or folded.endswith(self.tail)
        return self.folded in folded or (ends_alike and abs(len(folded) - self.length) <= 1)


class Directory(Protocol):
    """The people of a graph, wherever it is kept."""

    def known(self, names: list[str]) -> list[str]:
        """Return those of the names that are people."""

    def scan(self, hints: Hints, people: int) -> list[str]:
        """Among the first so many people, return the names that fit."""


def candidates(directory: Directory, names: Iterable[str]) -> set[str]:
    """Return the people who are worth comparing with any of these names."""
    names = [name for name in names if not is_id(name)]
    scanned = (directory.scan(near_hints(name), PEOPLE_SCANNED) for name in names)
    one_slip_away = [slip for name in names for slip in slips(name)]
    return set(directory.known(one_slip_away) if names else ()).union(*scanned)


def unknown_person(directory: Directory, name: str) -> UnknownPerson:
    return UnknownPerson(
        name, [] if discreet.get() else nearest(name, candidates(directory, [name]))
    )


def fitting(hints: Hints, names: Iterable[str]) -> list[str]:
    """Scan names that are at hand."""
    found = sorted(filter(hints.fit, names), key=lambda name: name.lower() != hints.folded)
    return found[:NAMES_COMPARED]


def is_id(name: str) -> bool:
    """An id gets no hint, because a similar one is just somebody else."""
    return name.isdecimal()


def near_hints(name: str) -> Hints:
    """Describe the names worth comparing with a mistyped one, cheaply enough for a scan.

    One slip leaves either half of a name as it was, and changes its length by one at most.
    """
    folded = name.lower()
    half = max(1, (len(folded) - 1) // 2)
    return Hints(folded, folded[:half], folded[-half:], len(folded))


def slips(name: str) -> list[str]:
    """Return the name in other cases, and with one character dropped, added, changed or moved."""
    found = {name.lower(), name.upper(), name.title(), name.capitalize()}
    for spelling in {name, name.title()} if len(name) <= LONGEST_TYPED else ():
        for place in range(len(spelling) + 1):
            before, rest = spelling[:place], spelling[place:]
            here, after = rest[:1], rest[1:]
            found |= {before + after, before + after[:1] + here + after[1:]}
            found.add(before + here.swapcase() + after)
            for other in ascii_lowercase + digits + " " + here:
                typed = other.upper() if here.isupper() else other
                found |= {before + typed + after, before + other + rest}
    return list(found - {name, ""})


def nearest(name: str, candidates: Iterable[str]) -> list[str]:
    """Return the few candidates that `name` could be a slip for, best first."""
    folded = name.casefold()

    def likeness(candidate: str) -> float:
        other = candidate.casefold()
        return max(SequenceMatcher(None, folded, other).ratio(), 0.6 * (folded in other))

    scored = sorted((-likeness(other), name_order(other), other) for other in set(candidates))
    return [other for unlike, _, other in scored[:NEAR_NAMES] if -unlike >= 0.6]
