"""Takes "one value or several" from a Python caller, in a way that cannot come out empty or wrong
unnoticed."""

import inspect
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from graphfriends.model.errors import BadUsage

# Iterators that we have read, while their owners still hold them. Most allow no weak reference.
_used: dict[int, Iterator[Any]] = {}


def is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def is_frame(value: object) -> bool:
    return hasattr(type(value), "columns")


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def each_source(sources: Iterable[Any]) -> list[Any]:
    """Open out the sources that are lists of paths."""
    found: list[Any] = []
    for source in sources:
        is_paths = isinstance(source, list | tuple) and len(source) > 0 and is_path(source[0])
        found += source if is_paths else [source]
    return found


def split(*lists: str | None) -> list[str] | None:
    """Take values that were given with commas, or by repeating an option."""
    if not (given := [listed for listed in lists if listed is not None]):
        return None
    return [one.strip() for listed in given for one in listed.split(",") if one.strip()]


def one_or_more(argument: str, values: Any) -> list[Any]:
    """Return a value, or those of a collection or of a table with one column."""
    if is_frame(values) or (isinstance(values, Mapping) and _holds_columns(values)):
        columns = list(values.keys() if isinstance(values, Mapping) else values.columns)
        if len(columns) != 1 or not hasattr(type(values), "__len__"):
            raise BadUsage(f"{argument} takes a list or one column, not a table of {columns}.")
        column = values[columns[0]]
        return listed(argument, column.values() if isinstance(column, Mapping) else column)
    return listed(argument, values) if is_collection(values) else [values]


def _holds_columns(mapping: Mapping[Any, Any]) -> bool:
    return any(
        is_collection(value) and not isinstance(value, Mapping) for value in mapping.values()
    )


def listed(argument: str, values: Iterable[Any]) -> list[Any]:
    """Like `list`, but an iterator that has been used up is an error."""
    if not isinstance(values, Iterator):
        return list(values)
    _drop_abandoned()
    is_closed = inspect.isgenerator(values) and values.gi_frame is None
    found = list(values)
    if not found and (is_closed or id(values) in _used):
        raise BadUsage(f"{argument} is an iterator that has been used up. Pass a list.")
    if found and not inspect.isgenerator(values):
        _used[id(values)] = values
    return found


def _drop_abandoned() -> None:
    for key in list(_used):
        if sys.getrefcount(_used.get(key)) <= 2:  # ours, and the argument's
            _used.pop(key, None)
