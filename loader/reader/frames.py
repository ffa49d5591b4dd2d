"""Typed tables as cells. Each cell stays whole, and every column keeps its title and its place."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from graphfriends.loader.reader.column_words import PEOPLE_ROLES, Role, are_twins, role_of
from graphfriends.loader.reader.dialect import EXPORTED
from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.sources import Allowance
from graphfriends.loader.reader.text import Rows
from graphfriends.loader.reader.values import Sides, is_columns, label_of, sides_of
from graphfriends.model.errors import BadInput
from graphfriends.model.names import check_person

BLOCK_CELLS = 10**6
EXACT_FLOATS = 2**53


def from_frames(
    label: str,
    frames: Iterable[pl.DataFrame],
    options: InputOptions,
    folders: Mapping[str, str] | None = None,
    allowance: Allowance | None = None,
    first_row: int | None = 1,
) -> Document:
    """Take the stretches of one table, of which there is at least one."""
    stretches = (_with_folder_people(frame, folders or {}) for frame in frames)
    first = next(stretches)
    lists = _friend_lists(first, options)

    def blocks() -> Iterator[Rows]:
        done = 0
        for stretch in chain([first], stretches):
            height = max(BLOCK_CELLS // max(stretch.width, 1), 1)
            for frame in stretch.iter_slices(height) if len(stretch) else [stretch]:
                numbers = np.arange(len(frame), dtype=np.uint32) + done + (first_row or 0)
                done += len(frame)
                yield _as_rows(label, frame, lists, numbers * (first_row is not None), allowance)

    rest, titles = blocks(), tuple(first.columns)
    exploded = titles.index(lists) if lists else None
    return Document(next(rest), rest, titles, exploded=exploded, folders=folders or {})


def from_sides(label: str, sides: Sides) -> Document:
    frame = pl.DataFrame(names_column(label, *side) for side in zip(EXPORTED, sides, strict=True))
    return replace(from_frames(label, [frame], InputOptions(), first_row=None), has_roles=True)


def from_python(source: Any, options: InputOptions) -> Document:
    """Take a polars or pandas frame, a mapping of columns, or what `sides_of` takes."""
    label = label_of(source)
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        frame = source.lazy().collect()
    elif hasattr(source, "iloc") and hasattr(source, "columns"):
        frame = pl.DataFrame(_from_pandas(label, *item) for item in source.items())
    elif is_columns(source):
        frame = pl.DataFrame(
            typed_column(label, title, list(values)) for title, values in source.items()
        )
    else:
        return from_sides(label, sides_of(source))
    return from_frames(label, [frame], options)


def names_column(label: str, title: str, values: list[Any]) -> pl.Series:
    for kind in set(map(type, values)) - {type(None), str}:
        check_person(next(value for value in values if type(value) is kind), label)
    return typed_column(label, title, values)


def typed_column(label: str, title: str, values: list[Any]) -> pl.Series:
    """Take Python values as text or as lists of it. Any other nested value is left empty."""

    def text(value: Any) -> str | None:
        if value is None or value != value or isinstance(value, dict | list):
            return None
        is_whole = isinstance(value, float) and value.is_integer() and abs(value) < EXACT_FLOATS
        return str(int(value) if is_whole else value)

    def is_list(kind: type) -> bool:
        return issubclass(kind, list | tuple | set | np.ndarray)

    kinds = set(map(type, values)) - {type(None)}
    try:
        if any(map(is_list, kinds)):
            lists = [list(map(text, v if is_list(type(v)) else [v])) for v in values]
            return pl.Series(title, lists, pl.List(pl.String))
        plain = str if kinds == {int} and None not in values else text
        return pl.Series(title, values if kinds <= {str} else list(map(plain, values)), pl.String)
    except (UnicodeError, TypeError) as error:
        raise BadInput(f"{label}: a name is not valid Unicode.") from error


def _from_pandas(label: str, title: Any, column: Any) -> pl.Series:
    if column.dtype.kind in "iufb" and isinstance(column.dtype, np.dtype):
        return pl.Series(str(title), column.to_numpy())
    return typed_column(
        label, str(title), column.astype(object).where(column.notna(), None).tolist()
    )


def _with_folder_people(frame: pl.DataFrame, folders: Mapping[str, str]) -> pl.DataFrame:
    """A table may be split into folders by one of its two people."""
    people = [t for t in folders if role_of(t) in PEOPLE_ROLES and t not in frame.columns]
    return (
        frame.with_columns(pl.repeat(folders[t], pl.len()).alias(t) for t in people)
        if people
        else frame
    )


def _friend_lists(frame: pl.DataFrame, options: InputOptions) -> str | None:
    """Return the column of lists that holds the friends, if one does."""
    lists = [
        title for title, dtype in frame.schema.items() if isinstance(dtype, pl.List | pl.Array)
    ]
    if not lists:
        return None
    if options.columns:
        asked = {str(column).casefold() for column in options.columns}
        return next(
            (t for t in lists if {t.casefold(), str(frame.columns.index(t) + 1)} & asked), None
        )
    titled = [title for title in frame.columns if role_of(title) in (Role.FRIEND, Role.FRIENDS)]
    others = [title for title in frame.columns if title not in lists][:50]
    if titled or any(are_twins(one, two) for one in others for two in others if one < two):
        return next((title for title in titled if title in lists), None)

    def shared(title: str) -> int:
        members = _as_text(frame[title].explode()).replace("", None).drop_nulls()
        return max(
            (int(members.is_in(_as_text(frame[t]).implode()).sum()) for t in others), default=0
        )

    best = max(lists, key=shared)
    return best if shared(best) or frame.width == 2 else None


def _as_rows(
    label: str, frame: pl.DataFrame, lists: str | None, numbers: Any, allowance: Allowance | None
) -> Rows:
    if lists:
        members = frame[lists].cast(pl.List(frame[lists].dtype.inner))  # type: ignore[attr-defined]
        lengths = members.list.len().fill_null(0).clip(1).to_numpy()
        if allowance:
            allowance.spend(int(lengths.sum()) * frame.width)
        numbers = np.repeat(numbers, lengths)
        frame = frame.with_columns(members).explode(lists, empty_as_null=True)
    # Numbers are most of the work, and polars turns several columns into text at once.
    columns = list(map(_as_text, frame.with_columns(pl.selectors.integer().cast(pl.String))))
    if allowance:
        allowance.spend(sum(int(c.str.len_bytes().cast(pl.Int64).sum()) + len(c) for c in columns))
    for column in (
        text for text, given in zip(columns, frame, strict=True) if not given.dtype.is_numeric()
    ):
        if (has_nul := column.str.contains("\0", literal=True)).any():
            raise BadInput(
                f"{label}: {column.name} holds a NUL, in {column.filter(has_nul)[0]!r:.60}."
            )
    return Rows.of(label, columns, numbers.astype(np.uint32))


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Object:  # as polars holds UUIDs
        column = typed_column(column.name, column.name, column.to_list())
    if column.dtype == pl.Binary:
        column = column.bin.encode("hex")
    elif column.dtype.is_float():
        # pandas turns a column of ids into floats as soon as one is missing.
        column = column.fill_nan(None)
        if ((column == column.floor()) & (column.abs() < EXACT_FLOATS)).all():
            column = column.cast(pl.Int64)
    elif column.dtype == pl.Duration:
        column = column.dt.total_seconds()
    elif column.dtype.is_nested():
        column = pl.Series(column.name, dtype=pl.String).extend_constant(None, len(column))
    return column.cast(pl.String).fill_null("")
