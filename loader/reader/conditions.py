"""The conditions that `--where` takes."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from graphfriends.model.errors import BadUsage
from graphfriends.model.listing import one_or_more

Value = str | int | None
Where = str | Sequence[str] | Mapping[str, Value | Sequence[Value]]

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
                f"In --where {str(self)!r}, {self.operator} needs a number, or a date such as "
                "2026-10-01."
            )
        return moment


def as_moment(text: str) -> datetime | None:
    """Read an ISO date or time. One without a zone counts as UTC."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def conditions_in(where: Where) -> tuple[Condition, ...]:
    if not isinstance(where, Mapping):
        return tuple(map(_parsed, one_or_more("where", where)))
    found = []
    for column, given in where.items():
        if not (values := one_or_more("where", given)):
            raise BadUsage(f"where has no value for {column}, so no row could match.")
        found += [Condition(str(column), "=", "" if v is None else str(v).strip()) for v in values]
    return tuple(found)


def _parsed(given: str) -> Condition:
    parts = re.fullmatch(r"\s*([^=<>]+?)\s*(!=|<=|>=|=|<|>)\s*(.*?)\s*", str(given), re.DOTALL)
    if parts is None:
        raise BadUsage(f"--where takes COLUMN=VALUE, or !=, <, <=, > or >=, not {given!r}.")
    condition = Condition(*parts.groups())
    if condition.operator not in ("=", "!="):
        condition.bound()
    return condition
