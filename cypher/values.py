"""Neo4j's property values as attributes."""

import math
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

from graphfriends.model.arrays import NO_DATE
from graphfriends.model.attributes import Value, as_moment, in_utc

Values = dict[str, Value | None]


def as_value(stored: Any) -> Value | None:
    """What is no attribute's type, such as a list on a graph of your own, becomes text."""
    if stored is None or isinstance(stored, str | int):
        return stored
    if isinstance(stored, dict):  # as scan/people.cypher sends a date
        text = stored["iso"].partition("[")[0]
        return in_utc(datetime.fromisoformat(text)) if "T" in text else date.fromisoformat(text)
    if isinstance(stored, float) and math.isfinite(stored):
        return stored
    native = stored.to_native() if hasattr(stored, "to_native") else stored
    if isinstance(native, date):
        return in_utc(native) if isinstance(native, datetime) else native
    return str(stored)


def as_values(names: Iterable[str], stored: list[Any]) -> Values:
    return dict(zip(names, map(as_value, stored), strict=True))


def as_seconds(stored: Any) -> int:
    """Read a friendship's date as scan/dated_friendships.cypher does."""
    value = as_value(stored)
    moment = as_moment(value.isoformat()) if isinstance(value, date) else None
    return math.floor(moment.timestamp()) if moment else NO_DATE
