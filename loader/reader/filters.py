"""Which rows are friendships: `--where`, and the columns that must not be passed over."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import polars as pl

from graphfriends.loader.reader.column_words import Role, is_status_word, role_of
from graphfriends.loader.reader.cutting import pair_rows
from graphfriends.loader.reader.dialect import EXPORTED, Dialect
from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.flags import could_be_flag, doubt_about
from graphfriends.loader.reader.header import column_index
from graphfriends.loader.reader.options import Holds, InputOptions
from graphfriends.model.attributes import as_moment
from graphfriends.model.conditions import NUMBER, ORDERINGS, Condition, is_slip
from graphfriends.model.errors import AmbiguousInput, BadInput

# A column with more values than this is no status, and a value that it lacks is no slip.
FEW_VALUES = 1000
MOST_FLAGS = 20


@dataclass(frozen=True)
class Seen:
    """The values that some rows had, to be judged together with those of all the others."""

    flags: dict[str, set[str]] = field(default_factory=dict)
    beside_unwanted: dict[Condition, set[str]] = field(default_factory=dict)  # for each `!=`


def with_filters(document: Document, dialect: Dialect, options: InputOptions) -> Dialect:
    """Find each condition's column: in the file, or in the names of the folders above it."""
    in_file: dict[int, list[Condition]] = defaultdict(list)
    in_folders: dict[str, list[Condition]] = defaultdict(list)
    for condition in options.where:
        folder = next(filter(condition.is_on, document.folders), None)
        if folder is None or any(map(condition.is_on, dialect.header)):
            titles = () if dialect.is_matrix else dialect.header
            index = column_index(document.label, titles, condition.column, loosely=False)
            in_file[index].append(condition)
        else:
            in_folders[folder].append(condition)

    flags, folder_flags = [], []
    if options.holds != "exclusions":
        rows = pair_rows(document.first, dialect, document.titles)
        taken, is_of_person = (
            {dialect.person, *dialect.friends, *in_file},
            dialect.layout == "lists" or document.exploded is not None,
        )
        last = (
            dialect.friends[0]
            if dialect.friends_run_on
            else max(len(dialect.header), min(rows.width, MOST_FLAGS))
        )
        for index in set(range(3 if dialect.is_matrix else last)) - taken:
            title = (
                dialect.header[index]
                if index < len(dialect.header) and not dialect.is_matrix
                else ""
            )
            is_row_name = not title and index < dialect.person
            if not is_row_name and could_be_flag(title, rows.column(index), is_of_person):
                flags.append(index)
        folder_flags = [
            (title, value)
            for title, value in document.folders.items()
            if (role_of(title) is Role.STATUS or is_status_word(value))
            and not any(condition.is_on(title) for condition in options.where)
        ]
    return replace(
        dialect,
        where=tuple((index, tuple(found)) for index, found in in_file.items()),
        folder_where=tuple((document.folders[t], tuple(found)) for t, found in in_folders.items()),
        flags=tuple(sorted(flags)),
        folder_flags=tuple(folder_flags),
        since=_date_column(document, dialect, options),
    )


def _date_column(document: Document, dialect: Dialect, options: InputOptions) -> int | None:
    if options.since is None:
        return len(EXPORTED) if dialect.is_dated_export and options.holds == "friendships" else None
    index = column_index(document.label, dialect.header, options.since)
    is_a_friend = index in dialect.friends or (
        dialect.friends_run_on and index > dialect.friends[0]
    )
    if dialect.is_matrix or index == dialect.person or is_a_friend:
        raise BadInput(
            f"{document.label}: --since {options.since} names a column that holds people.",
            "Name the people's columns with --columns.",
        )
    if not dialect.header and index >= pair_rows(document.first, dialect, None).width:
        raise BadInput(f"{document.label} has no column {options.since!r}.")
    return index


def passing(cells: pl.Series, conditions: Sequence[Condition], seen: Seen) -> pl.Series:
    """Which cells equal any of the `=` values, and meet every other condition? Null for a cell
    that `<` or `>` cannot compare."""
    values = _comparable(cells)
    wanted = _comparable(pl.Series([condition.value for condition in conditions]))
    equals = wanted.filter(pl.Series([condition.operator == "=" for condition in conditions]))
    verdicts = [values.is_in(equals.implode())] if len(equals) else []
    for condition, value in zip(conditions, wanted, strict=True):
        if condition.operator == "!=":
            verdicts.append(values != value)
            few = values.head(FEW_VALUES) if verdicts[-1].all() else [value]
            seen.beside_unwanted.setdefault(condition._replace(value=value), set()).update(few)
        elif condition.operator != "=":
            verdicts.append(_in_range(cells, condition))
    return pl.select(pl.all_horizontal(map(pl.lit, verdicts))).to_series()


def _comparable(cells: pl.Series) -> pl.Series:
    """Case does not matter, and `1.0` is `1`."""
    lower = cells.str.to_lowercase().str.replace(r"^(-?[0-9]+\.[0-9]*?)0+$", "$1")
    return lower.str.replace(r"^(-?[0-9]+)\.$", "$1")


def _in_range(cells: pl.Series, condition: Condition) -> pl.Series:
    compare, bound = ORDERINGS[condition.operator], condition.bound()
    if isinstance(bound, datetime):
        moments = map(as_moment, cells)
        verdicts = pl.Series(
            [moment and compare(moment, bound) for moment in moments], dtype=pl.Boolean
        )
    else:
        numbers = cells.str.extract(f"^({NUMBER})$")
        verdicts = compare(numbers.cast(pl.Float64), float(bound))
        if isinstance(bound, int):  # a long id would lose digits as a float
            exactly = compare(
                numbers.cast(pl.Int128, strict=False), pl.Series([bound], dtype=pl.Int128)
            )
            verdicts = exactly.zip_with(exactly.is_not_null(), verdicts)
    return verdicts & (cells != "")


def refuse_doubtful_rows(label: str, seen: Iterable[Seen], holds: Holds = "friendships") -> None:
    flags = defaultdict[str, set[str]](set)
    beside_unwanted = defaultdict[Condition, set[str]](set)
    for part in seen:
        for column, values in part.flags.items():
            flags[column] |= values
        for condition, values in part.beside_unwanted.items():
            beside_unwanted[condition] |= values
    for column, values in flags.items():
        if doubt := doubt_about(column, {value.lower() for value in values}, holds):
            some = ", ".join(map(repr, sorted(values)[:10]))
            raise AmbiguousInput(
                f"{label}: column {column} {doubt[0]} ({some}).",
                f"Choose the {holds}, as in --where {shlex.quote(column + doubt[1])}",
            )
    for condition, values in beside_unwanted.items():
        if condition.value not in values:
            for meant in sorted(value for value in values if is_slip(condition.value, value)):
                raise BadInput(
                    f"{label}: --where {str(condition)!r} leaves out no row. Did you mean "
                    f"{str(condition._replace(value=meant))!r}? Give it once for each value."
                )
