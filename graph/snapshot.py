"""A graph at one moment: the form in which it is loaded, compared and computed on."""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType

import numpy as np
import polars as pl

from graphfriends.graph.attribute import Attribute
from graphfriends.graph.csr import Csr, Links
from graphfriends.graph.name_table import NameTable
from graphfriends.graph.pair_keys import is_among, pair_key
from graphfriends.model.arrays import NO_DATE, NOBODY, Ids, Longs, Mask, read_only
from graphfriends.model.attributes import stored_flag
from graphfriends.model.names import name_order
from graphfriends.model.table import NULL

FEW_NAMES = 100


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Immutable. People are numbered in the order of names. Each friendship is there once, as
    `low` < `high`, sorted by both."""

    names: pl.Series
    low: Ids
    high: Ids
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    since: Longs | None = None  # when each friendship began, or NO_DATE
    links: Mapping[str, Links] = field(default_factory=dict)  # other relationships, by type

    def __post_init__(self) -> None:
        dates = [] if self.since is None else [self.since]
        if any(len(one.codes) != len(self.names) for one in self.attributes.values()) or any(
            len(one) != len(self) for one in dates
        ):
            raise ValueError("a column needs one value for each person, or each friendship")
        ends = (ends for links in self.links.values() for ends in links)
        read_only(self.low, self.high, *dates, *ends)
        for name in ("attributes", "links"):
            object.__setattr__(self, name, MappingProxyType(dict(getattr(self, name))))

    def __len__(self) -> int:
        return len(self.low)

    @cached_property
    def friends(self) -> Csr:
        """Everyone's friends, in the order of names."""
        upwards = Links(self.low, self.high)
        return Csr.of(len(self.names), upwards.reversed(), upwards)

    @cached_property
    def digest(self) -> str:
        """The same for the same graph, however it was written."""
        found = hashlib.sha256(self.names.str.join("\0").item().encode())
        found.update(self.low.data)
        found.update(self.high.data)
        found.update(b"" if self.since is None else self.since.data)
        for name, attribute in sorted(self.attributes.items()):
            found.update(repr((name, attribute.values)).encode() + attribute.codes.tobytes())
        for type, links in sorted(self.links.items()):
            found.update(type.encode() + np.sort(pair_key(*links)).tobytes())
        return found.hexdigest()

    @property
    def dates(self) -> Longs:
        """Of the friendships that have one."""
        return np.empty(0, np.int64) if self.since is None else self.since[self.since != NO_DATE]

    @cached_property
    def dated_count(self) -> int:
        return 0 if self.since is None else int(np.count_nonzero(self.since != NO_DATE))

    @property
    def described_count(self) -> int:
        """How many people have any attribute."""
        has_any = np.zeros(len(self.names), bool)
        for attribute in self.attributes.values():
            has_any |= attribute.codes != NULL
        return int(np.count_nonzero(has_any))

    @property
    def link_count(self) -> int:
        return sum(len(links.starts) for links in self.links.values())

    def attribute(self, name: str) -> Attribute:
        return self.attributes.get(name) or Attribute.empty(len(self.names))

    def hidden_by(self, rule: str) -> Mask:
        """Return who has this rule set to false. A value that is neither is an error."""
        attribute = self.attribute(rule)
        is_hidden = np.zeros(len(self.names), bool)
        for code, value in enumerate(attribute.values):
            if (has_it := attribute.codes == code).any():
                is_hidden[has_it] = not stored_flag(self.names[int(has_it.argmax())], rule, value)
        return is_hidden

    def keys(self) -> Longs:
        keys: Longs = pair_key(self.low, self.high)
        return keys

    def are_friends(self, pairs: Links) -> Mask:
        return self.friends.holds(pairs)

    def are_linked(self, type: str, pairs: Links) -> Mask:
        """In their direction."""
        found: Mask = is_among(pair_key(*pairs), self._link_keys[type])
        return found

    @cached_property
    def _link_keys(self) -> dict[str, Longs]:
        return {type: np.sort(pair_key(*links)) for type, links in self.links.items()}

    @cached_property
    def name_table(self) -> NameTable | None:
        """Once it has been made, it also serves `known_ids`."""
        return NameTable.of(self.names)

    def place_for(self, name: str) -> int:
        return bisect_left(self.names, name_order(name), key=name_order)

    def id_of(self, name: str) -> int | None:
        place = self.place_for(name)
        return place if place < len(self.names) and self.names[place] == name else None

    def names_of(self, ids: Ids) -> list[str]:
        """`gather` would plan a query, which takes longer than a small question."""
        return self.names[ids].to_list()

    def known_ids(self, names: Iterable[str]) -> Ids:
        """Return the numbers of those who are here. It needs none of polars' threads."""
        table: NameTable | None = vars(self).get("name_table")
        if table:
            return table.known_ids(list(names))
        return np.array([id for id in map(self.id_of, names) if id is not None], np.uint32)

    def numbered(self, names: Iterable[str]) -> dict[str, int]:
        """Like `known_ids`, by name."""
        ids = self.known_ids(names)
        return dict(zip(self.names_of(ids), ids.tolist(), strict=True))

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

    def links_from(self, other: Snapshot) -> Links:
        """Return another snapshot's friendships, as far as their people are here."""
        ids = self.ids_of(other.names)
        return _among_known(ids[other.low], ids[other.high])

    def with_friendships(self, kept: Mask) -> Snapshot:
        since = None if self.since is None else self.since[kept]
        return replace(self, low=self.low[kept], high=self.high[kept], since=since)

    def with_people(self, kept: Mask) -> Snapshot:
        if kept.all():
            return self
        old_ids = np.flatnonzero(kept).astype(np.uint32)
        ids = np.where(kept, kept.cumsum() - 1, NOBODY).astype(np.uint32)
        rest = self.with_friendships(kept[self.low] & kept[self.high])
        return Snapshot(
            self.names.filter(kept),
            ids[rest.low],
            ids[rest.high],
            {name: attribute.take(old_ids) for name, attribute in self.attributes.items()},
            rest.since,
            {type: _among_known(ids[a], ids[b]) for type, (a, b) in self.links.items()},
        )

    def with_empty(self, attributes: Iterable[str]) -> Snapshot:
        """Say that nobody has these, where it says nothing of them."""
        return replace(
            self, attributes={**{a: self.attribute(a) for a in attributes}, **self.attributes}
        )

    def with_attributes(self, names: pl.Series, attributes: Mapping[str, Attribute]) -> Snapshot:
        """Take attributes whose rows belong to these names."""
        if not attributes:
            return self
        rows = np.full(len(self.names), NOBODY, np.uint32)
        ids = self.ids_of(names)
        rows[ids[ids != NOBODY]] = np.flatnonzero(ids != NOBODY)
        return replace(self, attributes={name: one.take(rows) for name, one in attributes.items()})


def _among_known(starts: Ids, ends: Ids) -> Links:
    known = (starts != NOBODY) & (ends != NOBODY)
    return Links(starts[known], ends[known])
