"""One attribute of everyone in a snapshot."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphfriends.model.arrays import NOBODY, Floats, Ids, Integers, Mask, read_only
from graphfriends.model.attributes import Value, comparable
from graphfriends.model.conditions import ORDERINGS, Condition, Test, on_scale
from graphfriends.model.table import FIRST_MOMENT, NULL

Codes = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Attribute:
    """Each value is kept once. They are Python's own, because in Neo4j one attribute may hold
    several types, and so that a question needs none of polars' threads."""

    values: Sequence[Value]
    codes: Codes  # each person's place in `values`, or NULL

    def __post_init__(self) -> None:
        read_only(self.codes)

    @classmethod
    def of(cls, cells: Iterable[Value | None]) -> Attribute:
        code_of: dict[Any, int] = {(type(None), None): NULL}  # by type too, since 1 == True
        codes = [code_of.setdefault((type(cell), cell), len(code_of) - 1) for cell in cells]
        return cls([value for _, value in code_of][1:], np.array(codes, np.int32))

    @classmethod
    def joined(cls, parts: Sequence[Attribute]) -> Attribute:
        """Put the people of several one after the other."""
        every_value = cls.of(value for part in parts for value in part.values)
        codes, start = [np.empty(0, np.int32)], 0
        for part in parts:
            own = every_value.codes[start : (start := start + len(part.values))]
            codes.append(np.append(own, np.int32(NULL))[part.codes])
        return cls(every_value.values, np.concatenate(codes))

    @classmethod
    def empty(cls, people: int) -> Attribute:
        return cls([], np.broadcast_to(np.int32(NULL), people))

    def at(self, people: Integers) -> list[Value | None]:
        return [None if code == NULL else self.values[code] for code in self.codes[people].tolist()]

    def take(self, people: Ids) -> Attribute:
        """Return it for these people, of whom any may be NOBODY."""
        places = np.where(people == NOBODY, len(self.codes), people)
        return Attribute(self.values, np.append(self.codes, np.int32(NULL))[places])

    def with_values(self, changes: Mapping[int, Value | None]) -> Attribute:
        """Return it with these people's values changed: the very same, if none is."""
        before = self.at(np.array(list(changes), np.uint32))
        if [(type(v), v) for v in before] == [(type(v), v) for v in changes.values()]:
            return self
        rows = np.arange(len(self.codes), dtype=np.uint32)
        rows[list(changes)] = np.arange(len(changes)) + len(self.codes)
        return Attribute.joined([self, Attribute.of(changes.values())]).take(rows).compacted()

    def compacted(self) -> Attribute:
        """Drop the values that nobody has."""
        used, codes = np.unique(np.append(self.codes, np.int32(NULL)), return_inverse=True)
        return Attribute(
            [self.values[code] for code in used[1:].tolist()], codes[:-1].astype(np.int32) - 1
        )

    def where(self, test: Test) -> Mask:
        return np.array([*map(test, self.values), test(None)], bool)[self.codes]

    def within(self, ranges: Sequence[Condition], test: Test) -> Mask:
        """Like `where`, for a test that only compares with these bounds. A bound such as "a month
        ago" is new at every call, so floats decide all but their own ties."""
        passes, are_tied = np.ones(len(self.values), bool), np.zeros(len(self.values), bool)
        for condition in ranges:
            bound = condition.bound()
            scale = self._moments if isinstance(bound, datetime) else self._numbers
            passes &= ORDERINGS[condition.operator](scale, _as_float(bound))
            are_tied |= scale == _as_float(bound)
        passes[are_tied] = [test(self.values[code]) for code in np.flatnonzero(are_tied).tolist()]
        return np.append(passes, False)[self.codes]

    @cached_property
    def _numbers(self) -> Floats:
        return np.array([_as_float(on_scale(value, 0)) for value in self.values])

    @cached_property
    def _moments(self) -> Floats:
        return np.array([_as_float(on_scale(value, FIRST_MOMENT)) for value in self.values])

    def differs_from(self, other: Attribute) -> Mask:
        code_of = {(type(value), value): code for code, value in enumerate(self.values)}
        as_ours = [code_of.get((type(value), value), len(code_of)) for value in other.values]
        differs: Mask = np.array([*as_ours, NULL])[other.codes] != self.codes
        return differs

    @cached_property
    def group_of(self) -> dict[str, int]:
        """Numbers the values that count as the same, from 1, by their `comparable` text."""
        texts = dict.fromkeys(["", *map(comparable, self.values)])
        return {text: group for group, text in enumerate(texts)}

    @cached_property
    def groups(self) -> Ids:
        """Each person's group, or 0 for no value."""
        groups = [self.group_of[comparable(value)] for value in self.values]
        return np.array([*groups, 0], np.uint32)[self.codes]


def _as_float(place: float | datetime | None) -> float:
    if place is None:
        return math.nan
    return place.timestamp() if isinstance(place, datetime) else float(place)
