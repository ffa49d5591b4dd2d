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
    held = np.zeros((len(snapshot.names), len(attributes)), np.uint32)
    for column, (name, first) in enumerate(_first_traits(snapshot, attributes).items()):
        groups = snapshot.attribute(name).groups
        held[:, column] = np.where(groups > 0, groups + first, 0)
    return held, 1 + sum(len(snapshot.attribute(name).group_of) for name in attributes)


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

    firsts = _first_traits(snapshot, compared(snapshot.attributes))
    return np.array([trait(*item) for item in firsts.items()], np.uint32)


def _first_traits(snapshot: Snapshot, attributes: Sequence[str]) -> dict[str, int]:
    firsts, first = {}, 0
    for name in attributes:
        firsts[name], first = first, first + len(snapshot.attribute(name).group_of)
    return firsts
