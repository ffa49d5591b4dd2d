"""A graph at one moment: the form in which it is loaded, compared and computed on."""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType

import numpy as np
import polars as pl

from graphfriends.graph.csr import Csr, Links
from graphfriends.graph.pair_keys import is_among, pair_key
from graphfriends.model.arrays import NOBODY, Ids, Longs, Mask, derived, read_only
from graphfriends.model.names import name_order

FEW_NAMES = 100


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Immutable. People are numbered in the order of names. Each friendship is there once, as
    `low` < `high`, sorted by both."""

    names: pl.Series
    low: Ids
    high: Ids
    person_columns: Mapping[str, pl.Series] = field(default_factory=dict)
    friendship_columns: Mapping[str, pl.Series] = field(default_factory=dict)
    links: Mapping[str, Links] = field(default_factory=dict)  # other relationships, by type

    def __post_init__(self) -> None:
        heights = ((self.person_columns, len(self.names)), (self.friendship_columns, len(self)))
        if any(len(column) != height for columns, height in heights for column in columns.values()):
            raise ValueError("a column needs one value for each person, or each friendship")
        read_only(self.low, self.high, *(ends for links in self.links.values() for ends in links))
        for name in ("person_columns", "friendship_columns", "links"):
            object.__setattr__(self, name, MappingProxyType(dict(getattr(self, name))))

    def __len__(self) -> int:
        return len(self.low)

    @derived
    def friends(self) -> Csr:
        """Everyone's friends, in the order of names."""
        upwards = Links(self.low, self.high)
        return Csr.of(len(self.names), upwards.reversed(), upwards)

    @derived
    def digest(self) -> str:
        """The same for the same people and friendships, however they were written."""
        found = hashlib.sha256(self.names.str.join("\0").item().encode())
        found.update(self.low.data)
        found.update(self.high.data)
        return found.hexdigest()

    def keys(self) -> Longs:
        keys: Longs = pair_key(self.low, self.high)
        return keys

    def id_of(self, name: str) -> int | None:
        place = bisect_left(self.names, name_order(name), key=name_order)
        return place if place < len(self.names) and self.names[place] == name else None

    def names_of(self, ids: Ids) -> list[str]:
        """`gather` would plan a query, which takes longer than a small question."""
        return self.names[ids].to_list()

    def known_ids(self, names: Iterable[str]) -> Ids:
        """Return the numbers of those who are here. It needs none of polars' threads."""
        return np.array([id for id in map(self.id_of, names) if id is not None], np.uint32)

    def ids_of(self, names: pl.Series) -> Ids:
        """Return each name's number, or NOBODY."""
        if len(names) <= FEW_NAMES:  # a join would first hash everyone
            ids = map(self.id_of, names)
            return np.array([NOBODY if id is None else id for id in ids], np.uint32)
        known = self.names.to_frame("name").with_row_index()
        found = names.to_frame("name").join(known, on="name", how="left", maintain_order="left")
        return np.ascontiguousarray(found["index"].fill_null(NOBODY).to_numpy())

    def friends_of(self, name: str) -> list[str]:
        person = self.id_of(name)
        return [] if person is None else self.names_of(self.friends.list_of(person))

    def links_between(self, starts: pl.Series, ends: pl.Series) -> Links:
        """Number pairs of names, leaving out those with someone who is not here."""
        return _among_known(self.ids_of(starts), self.ids_of(ends))

    def links_from(self, other: "Snapshot") -> Links:
        """Return another snapshot's friendships, as far as their people are here."""
        ids = self.ids_of(other.names)
        return _among_known(ids[other.low], ids[other.high])

    def missing_from(self, other: "Snapshot") -> tuple[Mask, Mask]:
        """Return masks of the people and of the friendships that another snapshot lacks."""
        ids = other.ids_of(self.names)
        # Both are numbered in the order of names, so the lower person stays the lower.
        return ids == NOBODY, ~is_among(pair_key(ids[self.low], ids[self.high]), other.keys())

    def with_friendships(self, kept: Mask) -> "Snapshot":
        columns = {title: column.filter(kept) for title, column in self.friendship_columns.items()}
        return replace(self, low=self.low[kept], high=self.high[kept], friendship_columns=columns)


def _among_known(starts: Ids, ends: Ids) -> Links:
    known = (starts != NOBODY) & (ends != NOBODY)
    return Links(starts[known], ends[known])
