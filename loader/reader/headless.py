"""Completes the dialect of a document that has no header."""

import re
from dataclasses import replace

from graphfriends.loader.reader.cutting import Block, data_rows
from graphfriends.loader.reader.dialect import ANY_SEPARATOR, BLANKS, POINTERS, Dialect, kinds_in
from graphfriends.loader.reader.doubt import Undecided
from graphfriends.loader.reader.header import ROWS_SEARCHED
from graphfriends.loader.reader.layout import as_lists, choose_layout, refuse_labels
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.refinements import (
    has_other_separators,
    with_brackets,
    with_friend_separators,
    with_lists_in_cells,
    with_mixed_lines,
)
from graphfriends.loader.reader.separators import union
from graphfriends.loader.reader.text import Rows


def title_rows(rows: Rows, separators: int) -> int:
    """Count the opening rows that are a title: set apart from the rest, and naming nobody."""
    lines, data = rows.lines[:ROWS_SEARCHED], rows.lines.text.data
    gaps = (data[end:start] for end, start in zip(lines.ends, lines.starts[1:], strict=False))
    apart = [
        i for i, gap in enumerate(gaps, 1) if re.search(rb"\n\s*\n|\r\r", gap) or not rows.widths[i]
    ]
    count, by_spaces = apart[0] if apart else 1, separators & BLANKS
    if sizes := _size_rows(rows):
        return sizes
    above, below = rows[:count], rows[count:]
    if below.width < 2 or (not apart and (by_spaces or above.width > 1)):
        return 0
    text = "".join(map(above.shown, range(count)))
    reads_as_title: object
    if not apart:
        reads_as_title = re.search(r"\w \w|^sep=", text) and not union(below.cells.kinds()) & BLANKS
    elif by_spaces:
        reads_as_title = count == 1 and above.width > below.width == 2
    else:  # export details come as `key, value`, and give themselves away by a date or a colon
        reads_as_title = above.width <= 1 or re.search(r"\d{4}-\d\d|: ", text)
    named = {*above.cells.words(), *above.cells.unquoted().split(ANY_SEPARATOR).cells.words()} - {
        ""
    }
    return count if reads_as_title and not below.cells.words().is_in(list(named)).any() else 0


def _size_rows(rows: Rows) -> int:
    """Count the opening rows that only give the number of people, or of the friendships below."""
    count = next((index for index, width in enumerate(rows.widths[:3]) if width != 1), 0)
    if not count or rows[count:].widths.min() < 2:
        return 0
    below = rows[count:]
    sizes = {str(len(below)), str(len(below.columns([0, 1], onwards=False)[0].words()))}
    return count if len(below) > 3 and rows.row(count - 1)[0] in sizes else 0


def without_header(block: Block, dialect: Dialect, options: InputOptions) -> Dialect:
    if len(dialect.friends) > 1:
        return dialect
    if not options.columns:
        dialect = _past_empty_columns(data_rows(block, dialect), dialect)
    layout = options.layout or ("pairs" if options.columns or options.where else None)
    dialect = with_brackets(block, dialect)
    if has_other_separators(block, dialect):
        dialect = with_mixed_lines(block, dialect, layout)
    between_columns = dialect.separators | dialect.fallback

    def is_narrow() -> bool:
        return data_rows(block, dialect).width <= dialect.friends[0] + 1

    if layout == "lists":
        dialect = with_friend_separators(block, as_lists(dialect), layout)
    else:
        dialect = with_friend_separators(
            block, dialect, layout or (None if is_narrow() else "pairs")
        )
    if not layout:
        several_kinds = len(kinds_in(dialect.separators)) > 1 and not between_columns & BLANKS
        set_off = several_kinds and bool(dialect.separators & (~between_columns | POINTERS))
        dialect = choose_layout(data_rows(block, dialect), dialect, set_off)
        if dialect.friends_run_on:
            dialect = with_friend_separators(block, dialect, None)
    if layout != "pairs" and is_narrow():
        dialect = with_lists_in_cells(block, dialect, layout, is_typed=False)
    if not layout and options.holds == "friendships":
        refuse_labels(data_rows(block, dialect), dialect)
        if dialect.layout == "pairs" and options.header is None:
            _refuse_doubtful_title(data_rows(block, dialect))
    return dialect


def _refuse_doubtful_title(rows: Rows) -> None:
    """One word above nothing but pairs is a title or a person alone, unless the pairs name it."""
    if len(rows) < 2 or rows.widths[0] != 1 or rows.widths[1:].min() < 2:
        return
    (word,) = rows.row(0)
    if not word.isdecimal() and word not in rows.cells[1:].words():
        raise Undecided(
            f"{rows.label} has two readings: its first line, {rows.shown(0)!r}, is either a "
            "title or a person with no friends. Put # before a title.",
            {"layout": "pairs"},
        )


def _past_empty_columns(rows: Rows, dialect: Dialect) -> Dialect:
    """A spreadsheet's table need not start in its first column."""
    if len(rows) and rows.widths[0] > 1 and (rows.cells[:2].lengths > 0).all():
        return dialect
    filled = (index for index in range(min(rows.width, 50)) if rows.column(index).lengths.any())
    person = next(filled, 0)
    return replace(dialect, person=person, friends=(next(filled, person + 1),))
