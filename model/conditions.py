"""The conditions that `--where` and `--only` take."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from graphfriends.model.attributes import NO, YES, Value, as_flag, as_moment, as_text, comparable
from graphfriends.model.errors import BadUsage
from graphfriends.model.listing import one_or_more
from graphfriends.model.misspelling import is_form_of, respellings

Where = str | Sequence[str] | Mapping[str, Value | Sequence[Value | None] | None]

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SYNONYMS = (set(YES), set(NO), {"null", "none", ""})
NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"


class Condition(NamedTuple):
    column: str
    operator: str
    value: str

    def __str__(self) -> str:
        return "".join(self)

    def is_on(self, title: str) -> bool:
        return self.column.casefold() == title.casefold()

    def bound(self) -> float | datetime:
        """Return what `<` and `>` compare with. Text has no order that everyone would expect."""
        if re.fullmatch(NUMBER, self.value):
            return (
                int(self.value)
                if re.fullmatch("[-+]?[0-9]{1,30}", self.value)
                else float(self.value)
            )
        if (moment := as_moment(self.value)) is None:
            raise BadUsage(
                f"In {str(self)!r}, {self.operator} needs a number, or a date such as 2026-10-01."
            )
        return moment


def conditions_in(where: Where, option: str = "where") -> tuple[Condition, ...]:
    if not isinstance(where, Mapping):
        return tuple(_parsed(given, option) for given in one_or_more(option, where))
    found = []
    for column, given in where.items():
        if not (values := one_or_more(option, given)):
            raise BadUsage(f"{option} has no value for {column}, so nothing could match.")
        texts = ("" if value is None else as_text(value).strip() for value in values)
        found += [Condition(str(column), "=", text) for text in texts]
    return tuple(found)


def _parsed(given: str, option: str) -> Condition:
    parts = re.fullmatch(r"\s*([^=<>]+?)\s*(!=|<=|>=|=|<|>)\s*(.*?)\s*", str(given), re.DOTALL)
    if parts is None:
        raise BadUsage(f"--{option} takes COLUMN=VALUE, or !=, <, <=, > or >=, not {given!r}.")
    condition = Condition(*parts.groups())
    if condition.operator in ORDERINGS:
        condition.bound()
    return condition


def is_slip(typed: str, value: str) -> bool:
    """Would whoever typed one value in a condition have meant the other?"""
    are_synonyms = any({typed, value} <= words for words in _SYNONYMS)
    is_listed = value in respellings(typed.replace("|", ",")) and not re.search(r"\d", typed)
    return are_synonyms or is_listed or is_form_of(typed, value)


Test = Callable[[Value | None], bool]


@lru_cache(maxsize=256)
def value_test(conditions: tuple[Condition, ...]) -> Test:
    """A person's value must equal any of the `=` values, and meet every other condition."""
    any_of = [_equality(one.value) for one in conditions if one.operator == "="]
    none_of = [_equality(one.value) for one in conditions if one.operator == "!="]
    all_of = [_range(one) for one in conditions if one.operator in ORDERINGS]
    return lambda value: (
        all(test(value) for test in all_of)
        and not any(test(value) for test in none_of)
        and (not any_of or any(test(value) for test in any_of))
    )


def on_scale(value: Value | None, bound: float | datetime) -> Any:
    """Return a value as a number or a time, like the bound, or None if it is no such thing."""
    if isinstance(bound, datetime):
        if isinstance(value, datetime):
            return value
        return as_moment(str(value)) if isinstance(value, str | date) else None
    if isinstance(value, str):
        return float(value) if re.fullmatch(NUMBER, value) else None
    return None if isinstance(value, bool | date) else value


def _range(condition: Condition) -> Test:
    compare, bound = ORDERINGS[condition.operator], condition.bound()
    return lambda value: (place := on_scale(value, bound)) is not None and compare(place, bound)


def _equality(typed: str) -> Test:
    wanted, flag, moment = comparable(typed), as_flag(typed), as_moment(typed)
    is_plain_flag = wanted in (YES[0], NO[0])

    def test(value: Value | None) -> bool:
        if is_plain_flag or isinstance(value, bool):
            return flag is not None and as_flag(value) == flag
        return value == moment if isinstance(value, datetime) else comparable(value) == wanted

    return test
