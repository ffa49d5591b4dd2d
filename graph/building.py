"""From pairs as some input lists them to a snapshot."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import polars as pl

from graphfriends.graph.csr import LOOKAHEAD, Links
from graphfriends.graph.pair_keys import first_of, pair_key, second_of
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import NO_DATE, NOBODY, Bytes, Ids, Longs
from graphfriends.model.names import MOST_DIGITS, in_name_order
from graphfriends.native.intrinsics import prefetch
from graphfriends.native.kernel import kernel

SAMPLE_SIZE = 5
LISTED_BY_HIGH = 1  # the flag in a pair's key
BOTH_SIDES = 3


@dataclass(frozen=True)
class EdgeList:
    """Pairs by index into `names`. Every name is a person, and may be there twice; an empty one
    stands for nobody."""

    names: pl.Series
    people: Ids
    friends: Ids
    since: Longs | None = None


@dataclass(frozen=True)
class Tally:
    repeats: int
    self_friendships: int
    two_sided: int
    sample: tuple[tuple[str, str], ...]
    sides: Bytes  # for each friendship, a bit if the lower person lists it, and one if the higher


def numbered(names: pl.Series) -> tuple[pl.Series, Ids]:
    """Return the distinct names in their order, and each given name's place among them."""
    name = pl.col("name")
    # Of what parses as an integer, only a sign or too many digits keeps a name from being one.
    is_plain = (name.str.len_bytes() <= MOST_DIGITS) & (name >= "0")
    value = pl.when(is_plain).then(name.cast(pl.Int64, strict=False))
    frame = names.to_frame("name").with_columns(value=value)
    numbers = frame["value"]
    # Sorting by one column is several times as fast, and enough unless `7` meets `007` or `Ann`.
    if not numbers.has_nulls() and not (names.str.starts_with("0") & (names != "0")).any():
        order = numbers.arg_sort()
    elif numbers.null_count() == len(names):
        order = names.arg_sort()
    else:
        order = frame.select(pl.arg_sort_by("value", "name", nulls_last=True)).to_series()
    ordered = names.gather(order)
    is_new = (ordered != ordered.shift(fill_value="")) & (ordered != "")
    places = np.empty(len(names), np.uint32)
    places[order.to_numpy()] = is_new.cum_sum().to_numpy() - 1
    places[(names == "").to_numpy()] = NOBODY
    return ordered.filter(is_new).alias("name"), places


def merge(parts: list[EdgeList]) -> tuple[Snapshot, Tally]:
    """It empties `parts` as it goes, to hold less."""
    names, places = numbered(pl.concat([pl.Series(dtype=pl.String), *(p.names for p in parts)]))
    keys = np.empty(sum(len(part.people) for part in parts), np.int64)
    loops = np.zeros(1, np.int64)
    is_dated = any(part.since is not None for part in parts)
    listed, dates = 0, []
    while parts:
        part = parts.pop(0)
        pairs = Links(part.people, part.friends)
        listed += pack_pairs(pairs, len(pairs.starts), places, keys[listed:], loops)
        dates += [_dates_of_friendships(part, places)] if is_dated else []
        places = places[len(part.names) :]
        del part, pairs
    keys = keys[:listed]
    sample = _first_friendships(names, keys)
    since = _earliest(keys, np.concatenate(dates)) if is_dated else None
    keys.sort()
    (low, high), sides = np.empty((2, listed), np.uint32), np.zeros(listed, np.uint8)
    count = unpack_distinct(keys, listed, Links(low, high), sides)
    two_sided = int(np.count_nonzero(sides == BOTH_SIDES))
    tally = Tally(listed - count - two_sided, int(loops[0]), two_sided, sample, sides[:count])
    return Snapshot(names, low[:count], high[:count], since=since), tally


def _dates_of_friendships(part: EdgeList, places: Ids) -> Longs:
    """Leave out the rows that `pack_pairs` does."""
    people, friends = places[part.people], places[part.friends]
    kept = (people != friends) & (np.maximum(people, friends) != NOBODY)
    return np.full(np.count_nonzero(kept), NO_DATE) if part.since is None else part.since[kept]


def _earliest(keys: Longs, dates: Longs) -> Longs:
    """Return a date for each distinct friendship, in their order."""
    order = keys.argsort()
    starts = np.flatnonzero(np.diff(keys[order] | LISTED_BY_HIGH, prepend=-1))
    return np.minimum.reduceat(dates[order], starts)


def edge_list(people: pl.Series, friends: pl.Series, since: Longs | None = None) -> EdgeList:
    """Take two columns of clean names. A null is nobody."""
    rows = np.arange(len(people), dtype=np.uint32)
    return EdgeList(pl.concat([people, friends]).fill_null(""), rows, rows + len(rows), since)


def alone(names: pl.Series) -> EdgeList:
    return EdgeList(names, *np.empty((2, 0), np.uint32))


def as_directed(snapshot: Snapshot, sides: Bytes) -> Links:
    """Return the pairs in each direction in which they were listed."""
    upwards, downwards = (sides & 1 << flag > 0 for flag in (0, LISTED_BY_HIGH))
    return Links(
        np.concatenate([snapshot.low[upwards], snapshot.high[downwards]]),
        np.concatenate([snapshot.high[upwards], snapshot.low[downwards]]),
    )


def merge_few(pairs: list[tuple[str, str]]) -> Snapshot:
    lists = defaultdict(list)
    for person, friend in pairs:
        lists[person].append(friend)
    return from_lists(lists)[0]


def from_lists(
    lists: Mapping[str, list[str]], since: list[int] | None = None
) -> tuple[Snapshot, dict[str, int]]:
    """Like `merge` for clean names, without polars' threads. `since` has a date for each entry.
    Return each name's number too."""
    listed = list(chain.from_iterable(lists.values()))
    names = in_name_order({*lists, *listed})
    id_of = dict(zip(names, range(len(names)), strict=True))
    friends = np.fromiter(map(id_of.__getitem__, listed), np.int64, len(listed))
    people = np.repeat(np.array([*map(id_of.get, lists)], int), [*map(len, lists.values())])
    is_pair = people != friends
    keys = pair_key(np.minimum(people, friends), np.maximum(people, friends))[is_pair]
    dates = None if since is None else _earliest(keys, np.array(since, np.int64)[is_pair])
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) > 0]
    low, high = (end(keys).astype(np.uint32) for end in (first_of, second_of))
    return Snapshot(pl.Series(names, dtype=pl.String), low, high, since=dates), id_of


@kernel
def pack_pairs(pairs: Links, count: int, places: Ids, keys: Longs, loops: Longs) -> int:
    """Return the number of keys written. Self-friendships are counted in `loops[0]` instead."""
    written = own = 0
    for pair in range(count):
        if pair + LOOKAHEAD < count:
            prefetch(places, pairs.starts[pair + LOOKAHEAD])
            prefetch(places, pairs.ends[pair + LOOKAHEAD])
        person, friend = np.int64(places[pairs.starts[pair]]), np.int64(places[pairs.ends[pair]])
        low, high = min(person, friend), max(person, friend)
        keys[written] = pair_key(low, high) | LISTED_BY_HIGH * (person > friend)
        written += int((low != high) & (high != NOBODY))
        own += int((low == high) & (high != NOBODY))
    loops[0] += own
    return written


@kernel
def unpack_distinct(keys: Longs, count: int, distinct: Links, sides: Bytes) -> int:
    """Return the number of distinct friendships in sorted keys."""
    last, previous = -1, np.int64(-1)
    for place in range(count):
        key = keys[place]
        last += int(key | LISTED_BY_HIGH != previous | LISTED_BY_HIGH)
        distinct.starts[last], distinct.ends[last] = first_of(key), second_of(key)
        sides[last] |= 1 << (key & LISTED_BY_HIGH)
        previous = key
    return last + 1


def _first_friendships(names: pl.Series, keys: Longs) -> tuple[tuple[str, str], ...]:
    distinct: dict[frozenset[str], tuple[str, str]] = {}
    for key in keys[: 100 * SAMPLE_SIZE].tolist():
        low, high = names[first_of(key)], names[second_of(key)]
        distinct.setdefault(
            frozenset((low, high)), (high, low) if key & LISTED_BY_HIGH else (low, high)
        )
    return tuple(islice(distinct.values(), SAMPLE_SIZE))
