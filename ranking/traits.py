"""The attributes' values as `similar` compares them: each has a number, and a weight for rarity."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from graphfriends.graph.csr import Csr, Links
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import Ids, Longs
from graphfriends.model.attributes import DISPLAY_NAME, RULES, Value, comparable


class Traits(NamedTuple):
    """Trait 0 stands for no value. A person's rank is their place in `popular`."""

    width: int
    held: Ids  # `width` for each person
    weights: Longs
    holders: Csr  # each trait's, as ranks
    popular: Ids
    ranks: Ids


def compared(attributes: Iterable[str]) -> list[str]:
    return sorted(set(attributes) - {DISPLAY_NAME, *RULES})


def held_traits(snapshot: Snapshot, attributes: Sequence[str]) -> tuple[Ids, int]:
    """Return a row of traits for each person, and how many traits there are."""
    held, count = np.zeros((len(snapshot.names), len(attributes)), np.uint32), 1
    for column, attribute in enumerate(map(snapshot.attribute, attributes)):
        held[:, column] = np.where(attribute.groups > 0, attribute.groups + (count - 1), 0)
        count += len(attribute.group_of)
    return held, count


def traits_of(snapshot: Snapshot, popular: Ids) -> Traits:
    held, count = held_traits(snapshot, compared(snapshot.attributes))
    size, width = held.shape
    ranks, columns = (places.astype(np.uint32) for places in np.nonzero(held[popular]))
    holders = Csr.of(count, Links(held[popular[ranks], columns], ranks))
    sizes = np.diff(holders.offsets)
    weights = np.rint(100 * np.log(max(size, 1) / sizes.clip(1))).astype(np.int64) + 1
    weights[0] = 0
    rank_of = np.argsort(popular).astype(np.uint32)
    return Traits(width, held.ravel(), weights, holders, popular, rank_of)


def traits_in(snapshot: Snapshot, values: Mapping[str, Value | None]) -> Ids:
    """Number the values of someone who need not be in the snapshot."""

    def trait(name: str, first: int) -> int:
        group = snapshot.attributes[name].group_of.get(comparable(values.get(name)), 0)
        return group and group + first

    return np.array([trait(*item) for item in _first_traits(snapshot).items()], np.uint32)


def _first_traits(snapshot: Snapshot) -> dict[str, int]:
    firsts, first = {}, 0
    for name in compared(snapshot.attributes):
        firsts[name], first = first, first + len(snapshot.attributes[name].group_of)
    return firsts
