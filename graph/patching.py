"""The snapshot that follows from another, once a few people and pairs have changed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphfriends.graph.csr import Csr, Links
from graphfriends.graph.pair_keys import pair_key
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import NO_DATE, NOBODY, Ids, Longs, read_only
from graphfriends.model.attributes import Value
from graphfriends.model.links import FRIEND
from graphfriends.model.names import name_order


class Relationship(NamedTuple):
    start: str
    end: str
    type: str
    since: int


@dataclass(frozen=True)
class Patch:
    """How some people and pairs are now, whatever they were before."""

    people: Mapping[str, Mapping[str, Value | None] | None]  # None for those who are gone
    pairs: Collection[tuple[str, str]]
    surrounded: Collection[str]  # every pair with one of these counts too
    relationships: Sequence[Relationship]  # all that those pairs have


def patched(snapshot: Snapshot, patch: Patch) -> Snapshot:
    """It copies the arrays that change, and sorts none."""
    present = {name: values for name, values in patch.people.items() if values is not None}
    snapshot = _with_newcomers(snapshot, present.keys() - snapshot.numbered(present).keys())
    named = {name for one in patch.relationships for name in one[:2]}
    id_of = snapshot.numbered(named.union(patch.people))

    def between(pairs: Iterable[Sequence[Any]]) -> Links:
        ends = [(id_of[a], id_of[b]) for a, b, *_ in pairs if a in id_of and b in id_of]
        return Links(*np.array(ends, np.uint32).reshape(-1, 2).T.copy())

    pairs = between(patch.pairs).both_ways()
    surrounded = snapshot.known_ids(patch.surrounded)
    links = {
        type: Links.joined(
            _outside(some, pairs, surrounded),
            between(one for one in patch.relationships if one.type == type),
        )
        for type, some in snapshot.links.items()
    }
    attributes = dict(snapshot.attributes)
    for key in attributes.keys() | {key for values in present.values() for key in values}:
        changes = {id_of[name]: values.get(key) for name, values in present.items()}
        attributes[key] = snapshot.attribute(key).with_values(changes)

    lists = map(snapshot.friends.list_of, surrounded.tolist())
    around = (Links(np.full_like(f, one), f) for one, f in zip(surrounded, lists, strict=True))
    since = _earliest_dates(patch, id_of)
    edited, friends = _with_friendships(snapshot, Links.joined(pairs, *around), since)
    edited = replace(edited, attributes=attributes, links=links)
    vars(edited).update(friends=friends, name_table=snapshot.name_table)  # not derived again
    kept = np.ones(len(edited.names), bool)
    kept[edited.known_ids(patch.people.keys() - present.keys())] = False
    return edited.with_people(kept)


def _outside(links: Links, pairs: Links, people: Ids) -> Links:
    is_inside = np.isin(pair_key(*links), pair_key(*pairs))
    return links.take(~(is_inside | np.isin(links.starts, people) | np.isin(links.ends, people)))


def _earliest_dates(patch: Patch, id_of: Mapping[str, int]) -> dict[tuple[int, int], int]:
    since: dict[tuple[int, int], int] = {}
    for start, end, type, date in patch.relationships:
        if type == FRIEND and start != end and start in id_of and end in id_of:
            pair = min(id_of[start], id_of[end]), max(id_of[start], id_of[end])
            since[pair] = min(date, since.get(pair, NO_DATE))
    return dict(sorted(since.items()))


def _with_newcomers(snapshot: Snapshot, names: Iterable[str]) -> Snapshot:
    if not (new := sorted(names, key=name_order)):
        return snapshot
    size, places = len(snapshot.names), list(map(snapshot.place_for, new))
    old_ids = np.insert(np.arange(size, dtype=np.uint32), places, NOBODY)
    ids = np.flatnonzero(old_ids != NOBODY).astype(np.uint32)
    rows = np.insert(np.arange(size), places, np.arange(len(new)) + size)
    return Snapshot(
        pl.concat([snapshot.names, pl.Series(new)], rechunk=True).gather(rows),
        ids[snapshot.low],
        ids[snapshot.high],
        {name: attribute.take(old_ids) for name, attribute in snapshot.attributes.items()},
        snapshot.since,
        {type: Links(ids[a], ids[b]) for type, (a, b) in snapshot.links.items()},
    )


def _with_friendships(
    snapshot: Snapshot, pairs: Links, since: Mapping[tuple[int, int], int]
) -> tuple[Snapshot, Csr]:
    """Of these pairs, only those in `since` are friends. Return the friend lists too."""
    friends, size = snapshot.friends, len(snapshot.names)
    added = Links(*np.array(list(since), np.uint32).reshape(-1, 2).T.copy())
    pairs = Links.joined(pairs, added).both_ways()
    removed = pairs.take(friends.holds(pairs))
    if not (len(removed.starts) or since):
        return snapshot, friends

    upwards = _Splice.of_sorted(snapshot, removed.take(removed.starts < removed.ends), added)
    dates, old_dates = np.array(list(since.values()), np.int64), snapshot.since
    if old_dates is None and (dates != NO_DATE).any():
        old_dates = np.full(len(snapshot), NO_DATE)
    edited = replace(
        snapshot,
        low=upwards.applied(snapshot.low, added.starts),
        high=upwards.applied(snapshot.high, added.ends),
        since=None if old_dates is None else upwards.applied(old_dates, dates),
    )

    added = added.both_ways()
    members = _Splice(*map(friends.places, (removed, added))).applied(friends.members, added.ends)
    growth = np.zeros(size + 1, np.int64)
    np.add.at(growth[1:], added.starts, 1)
    np.add.at(growth[1:], removed.starts, -1)
    friends = Csr(friends.offsets + growth.cumsum(), members)
    read_only(*friends)
    return edited, friends


class _Splice(NamedTuple):
    """Places in a column, as it was."""

    removed: Longs
    inserted: Longs

    @classmethod
    def of_sorted(cls, snapshot: Snapshot, removed: Links, added: Links) -> _Splice:
        def place(low: np.uint32, high: np.uint32) -> int:
            first, end = (snapshot.low.searchsorted(low, side) for side in ("left", "right"))
            return int(first + snapshot.high[first:end].searchsorted(high))

        return cls(
            *(
                np.array(list(map(place, *links, strict=True)), np.int64)
                for links in (removed, added)
            )
        )

    def applied(self, column: NDArray[Any], values: NDArray[Any]) -> NDArray[Any]:
        """Like `np.delete` and `np.insert`, in a fifth of the time."""
        cuts = [(place, 0, values[row : row + 1]) for row, place in enumerate(self.inserted)]
        cuts += [(place, 1, values[:0]) for place in self.removed]
        pieces, start = [], 0
        for place, skipped, new in sorted(cuts, key=lambda cut: cut[:2]):
            pieces += [column[start:place], new]
            start = place + skipped
        return np.concatenate([*pieces, column[start:]])
