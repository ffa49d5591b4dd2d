"""Finds the names that a mistyped one could stand for, in a time that no graph's size can raise.

An engine compares the name with its first `PEOPLE_SCANNED` people. If it has more, it also looks
up the name's `slips`.
"""

from collections.abc import Iterable
from string import ascii_lowercase, digits
from typing import NamedTuple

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
    from difflib import SequenceMatcher

    folded = name.casefold()

    def likeness(candidate: str) -> float:
        other = candidate.casefold()
        return max(SequenceMatcher(None, folded, other).ratio(), 0.6 * (folded in other))

    scored = sorted((-likeness(other), name_order(other), other) for other in set(candidates))
    return [other for unlike, _, other in scored[:NEAR_NAMES] if -unlike >= 0.6]
