"""Decides whether the third cell of a row without a header is a friend or a further column."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphfriends.loader.reader.column_words import STATUS_VALUES
from graphfriends.loader.reader.dialect import Dialect
from graphfriends.loader.reader.separators import BRACKETS, DISTINCT_HEADS
from graphfriends.loader.reader.text import Rows, Spans, shortened
from graphfriends.model.errors import AmbiguousInput, BadInput

ROWS_WEIGHED = 2000
# Weights and times take a column or two. Rows wider than this are lists or need a header.
WIDEST_PAIRS = 4
_SHAPES = {
    "integer": r"^\d+$",
    "measure": r"^[-+]?\d*[.,]?\d+([eE][-+]?\d+)?$|^\d+[-/.:]\d+[-/.:]\d+|^\{|^(?i:true|false)$",
}


def _shapes(cells: pl.Series) -> set[str]:
    cells = cells.str.strip_chars("[]()")
    cells = cells.filter(cells != "")
    found = set()
    for shape, pattern in _SHAPES.items():
        matches = cells.str.contains(pattern)
        found |= {shape} if matches.any() else set()
        cells = cells.filter(~matches)
    return found | ({"text"} if len(cells) else set())


def _sample(cells: Spans) -> pl.Series:
    return cells[cells.lengths > 0].spread(ROWS_WEIGHED).strings()


def as_lists(dialect: Dialect) -> Dialect:
    return replace(dialect, layout="lists", friends_run_on=True)


def status_columns(rows: Rows, after: int) -> tuple[int, ...]:
    """Without a header, a status column shows by its values."""
    further = range(after + 1, min(int(rows.widths.max(initial=0)), after + 20))
    values = {index: _sample(rows.column(index)) for index in further}
    return tuple(
        index
        for index, cells in values.items()
        if 2 * cells.str.contains(STATUS_VALUES.pattern).sum() > len(cells)
    )


def choose_layout(rows: Rows, dialect: Dialect, set_off: bool) -> Dialect:
    """`set_off` says that the first cell has a separator of its own, as in `A: B, C`."""
    person, (friend,) = dialect.person, dialect.friends
    widths = rows.widths[rows.widths > friend].astype(np.int64) - friend + 1
    if widths.max(initial=0) <= 2:
        return dialect
    heads, seconds, thirds = (rows.column(index) for index in (person, friend, friend + 1))
    head_shapes, second_shapes, third_shapes = (
        _shapes(_sample(cells)) for cells in (heads, seconds, thirds)
    )
    head_names = heads[rows.widths > 0].words()
    distinct = len(head_names) >= DISTINCT_HEADS * np.count_nonzero(rows.widths)
    constant = widths.min() == widths.max()
    _refuse_matrix(rows, widths)

    if head_shapes == {"integer"} and second_shapes == third_shapes == {"text"} and constant:
        if distinct and not set_off:  # a row id before the two people
            return replace(dialect, person=friend, friends=(friend + 1,))
    elif not third_shapes & (head_shapes | second_shapes):
        return dialect
    if friend + 1 in status_columns(rows, friend):
        return dialect

    some = rows.lines[rows.widths > friend + 1].spread(ROWS_WEIGHED)
    some_rows = some.split(dialect.separators, dialect.fallback)
    further = _sample(some_rows.columns([friend + 1], onwards=True)[0]).str.strip_chars(BRACKETS)
    mixed_columns = not _shapes(further) <= head_shapes | second_shapes | third_shapes
    if distinct and not mixed_columns and (set_off or not constant):
        return as_lists(dialect)

    second_names = seconds[rows.widths > friend].words()
    linking_word = len(second_names) == 1 < len(widths) and second_names[0] not in head_names
    if linking_word and constant and widths[0] == 3 and second_shapes == {"text"}:
        raise _two_readings(rows, dialect)  # as in `Ann knows Bob`
    people = pl.concat([head_names, second_names])
    named_elsewhere = further.is_in(people.implode()).sum() / max(len(further), 1)
    # Any small number is someone's id, so only text shows that it is a person by recurring.
    friendly = named_elsewhere >= 0.5 and (
        third_shapes != {"integer"} or widths.max() > WIDEST_PAIRS
    )
    third_is_text = "text" in third_shapes

    if not distinct and constant and not set_off and not (friendly and third_is_text):
        return dialect
    if distinct:
        is_lists = friendly or _mostly_mutual(rows, heads, thirds)
    else:  # some people head several lines
        is_lists = (friendly or third_is_text) if set_off else (friendly and not constant)
    if is_lists and not mixed_columns:
        return as_lists(dialect)
    raise _two_readings(rows, dialect)


def _mostly_mutual(rows: Rows, heads: Spans, thirds: Spans) -> bool:
    """Do the people in third place list the row's head in turn?"""
    cells, row_of = rows.columns([1], onwards=True)
    names = heads.strings()
    listed = pl.DataFrame({"person": names.gather(row_of), "friend": cells.strings()})
    claims = pl.DataFrame({"friend": names, "person": thirds.strings()}).filter(
        pl.col("person") != "", pl.col("person") != pl.col("friend")
    )
    return 4 * len(claims.join(listed, on=["person", "friend"], how="semi")) > 3 * len(claims)


def _refuse_matrix(rows: Rows, widths: NDArray[np.int64]) -> None:
    square = widths.min() == widths.max() and len(widths) in (widths[0], widths[0] - 1)
    if square and len(widths) > 2 and set(rows.columns([1], onwards=True)[0].words()) == {"0", "1"}:
        raise BadInput(
            f"{rows.lines.text.label} looks like an adjacency matrix, which is not read.",
            "Save it as an edge list, or pass --layout if it is pairs or lists.",
        )


def _two_readings(rows: Rows, dialect: Dialect) -> AmbiguousInput:
    row = int(np.argmax(rows.widths > dialect.friends[0] + 1))
    columns = (dialect.person, dialect.friends[0], dialect.friends[0] + 1)
    head, second, third = (shortened(rows.column(i)[row : row + 1].strings()[0]) for i in columns)
    return AmbiguousInput(
        f"{rows.lines.text.label} has two readings. In {shortened(rows.lines.raw(row))!r}, either "
        f"{head} knows {second} and {third} is a further column, or {head} knows both {second} and "
        f"{third}.",
        "Choose the first with --layout pairs or the second with --layout lists, or name the two "
        "people's columns, as in --columns 2,3.",
    )
