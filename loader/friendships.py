"""Clean, numbered friendships: the form in which a graph is loaded, compared and computed on."""

import hashlib
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphfriends.loader.pair_keys import NOBODY, pack_pairs, unpack_distinct
from graphfriends.model.names import MOST_DIGITS, name_order
from graphfriends.model.table import Integers

Ids = NDArray[np.uint32]
SAMPLE_SIZE = 5
FEW_NAMES = 100


@dataclass(frozen=True)
class Listed:
    """Pairs as some input lists them, by index into `names`.

    Every name is a person, and may be there twice; an empty one stands for nobody.
    """

    names: pl.Series
    people: Ids
    friends: Ids

    @classmethod
    def of(cls, people: pl.Series, friends: pl.Series) -> "Listed":
        places = np.arange(2 * len(people), dtype=np.uint32)
        names = pl.concat([people.alias(""), friends.alias("")]).fill_null("")
        return cls(names, places[: len(people)], places[len(people) :])


@dataclass(frozen=True, eq=False)
class Friendships:
    """People are numbered in the order of names. Each friendship is there once, as `low` <
    `high`, sorted by both."""

    names: pl.Series
    low: Ids
    high: Ids

    def __len__(self) -> int:
        return len(self.low)

    @cached_property
    def digest(self) -> str:
        """The same for the same people and friendships, however they were written."""
        found = hashlib.sha256(self.names.str.join("\0").item().encode())
        found.update(self.low.data)
        found.update(self.high.data)
        return found.hexdigest()

    def keys(self) -> NDArray[np.int64]:
        return pair_keys(self.low, self.high)

    def id_of(self, name: str) -> int | None:
        place = bisect_left(self.names, name_order(name), key=name_order)
        return place if place < len(self.names) and self.names[place] == name else None

    def friends_of(self, name: str) -> list[str]:
        person = self.id_of(name)
        if person is None:
            return []
        friends = np.concatenate([self.low[self.high == person], self.high[self.low == person]])
        return self.names.gather(friends).to_list()

    def ids_of(self, names: pl.Series) -> Ids:
        """Return each name's number, or NOBODY."""
        if len(names) <= FEW_NAMES:  # a join would first hash everyone
            ids = map(self.id_of, names)
            return np.array([NOBODY if id is None else id for id in ids], np.uint32)
        known = self.names.to_frame("name").with_row_index()
        found = names.to_frame("name").join(known, on="name", how="left", maintain_order="left")
        return np.ascontiguousarray(found["index"].fill_null(NOBODY).to_numpy())


@dataclass(frozen=True)
class Tally:
    repeats: int
    self_friendships: int
    two_sided: int
    sample: tuple[tuple[str, str], ...]


def pair_keys(first: Integers, second: Integers) -> NDArray[np.int64]:
    keys = first.astype(np.int64) << 32
    keys |= second
    return keys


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


def merge(parts: Sequence[Listed]) -> tuple[Friendships, Tally]:
    names, places = numbered(pl.concat([pl.Series(dtype=pl.String), *(p.names for p in parts)]))
    keys = np.empty(sum(len(part.people) for part in parts), np.uint64)
    loops = np.zeros(1, np.int64)
    listed = first_name = 0
    for part in parts:
        pairs = (part.people, part.friends, len(part.people))
        listed += pack_pairs(*pairs, places[first_name:], keys[listed:], loops)
        first_name += len(part.names)
    keys = keys[:listed]
    sample = _first_friendships(names, keys)
    keys.sort()
    low, high = np.empty((2, listed), np.uint32)
    two_sided = np.zeros(1, np.int64)
    count = unpack_distinct(keys, listed, low, high, two_sided)
    tally = Tally(listed - count, int(loops[0]), int(two_sided[0]), sample)
    return Friendships(names, low[:count], high[:count]), tally


def merge_few(pairs: list[tuple[str, str]]) -> Friendships:
    """Like `merge` for clean names, without polars' threads."""
    names = sorted({name for pair in pairs for name in pair}, key=name_order)
    id_of = {name: place for place, name in enumerate(names)}
    ends = {tuple(sorted((id_of[one], id_of[other]))) for one, other in pairs if one != other}
    low, high = np.array(sorted(ends), np.uint32).reshape(-1, 2).T.copy()
    return Friendships(pl.Series(names, dtype=pl.String), low, high)


def _first_friendships(names: pl.Series, keys: NDArray[np.uint64]) -> tuple[tuple[str, str], ...]:
    distinct: dict[int, int] = {}
    for key in keys[: 100 * SAMPLE_SIZE].tolist():
        distinct.setdefault(key >> 1, key & 1)
    pairs = []
    for key, is_reversed in islice(distinct.items(), SAMPLE_SIZE):
        low, high = names[key >> 31], names[key & (2**31 - 1)]
        pairs.append((high, low) if is_reversed else (low, high))
    return tuple(pairs)
