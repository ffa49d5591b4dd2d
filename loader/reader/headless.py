"""Completes the dialect of a document that has no header."""

import re
from dataclasses import replace

from graphfriends.loader.reader import scan
from graphfriends.loader.reader.dialect import BLANKS, POINTERS, Dialect, kinds_in
from graphfriends.loader.reader.header import LINES_SEARCHED
from graphfriends.loader.reader.layout import as_lists, choose_layout, status_columns
from graphfriends.loader.reader.options import InputOptions, Layout
from graphfriends.loader.reader.parse import CutText
from graphfriends.loader.reader.refinements import (
    cells_of,
    has_other_separators,
    with_asked_columns,
    with_brackets,
    with_lists_in_cells,
    with_mixed_lines,
)
from graphfriends.loader.reader.separators import CELLS_WEIGHED, friend_separators, union
from graphfriends.loader.reader.text import Rows, Spans, shortened
from graphfriends.model.errors import AmbiguousInput


def title_lines(lines: Spans, main: int) -> int:
    """Count the opening lines that are a title: set apart from the rows, and naming nobody."""
    opening = lines[:LINES_SEARCHED]
    rows = opening.split(main)
    data = lines.text.data
    gaps = (data[end:start] for end, start in zip(opening.ends, opening.starts[1:], strict=False))
    apart = [
        index + 1
        for index, gap in enumerate(gaps)
        if re.search(rb"\n\s*\n|\r\r", gap) or rows.widths[index + 1] == 0
    ]
    count = apart[0] if apart else 1
    if len(lines) <= count or (not apart and main & BLANKS):
        return 0
    above, below = lines[:count].split(main), lines[count:].spread(100 * CELLS_WEIGHED).split(main)
    texts = [lines.raw(index) for index in range(count)]
    if apart and not main & BLANKS:
        # Export details come as `key, value`, and give themselves away by a date or a colon.
        reads_as_title = above.widths.max() <= 1 or re.search(r"\d{4}-\d\d|: ", "".join(texts))
    elif apart:
        reads_as_title = count == 1 and above.widths[0] > below.widths.max() == 2
    else:
        is_sentence = re.search(r"\w \w|^sep=", texts[0]) and above.widths[0] <= 1
        reads_as_title = is_sentence and not union(below.cells.kinds()) & BLANKS
    if not reads_as_title or below.widths.max() < 2:
        return 0
    named = lines[:count].split(main | scan.SPACE | union(lines[:count].kinds())).cells.words()
    named = named.append(above.cells.words())
    return 0 if below.cells.words().is_in(named.filter(named != "").implode()).any() else count


def without_header(cut_text: CutText, dialect: Dialect, options: InputOptions) -> Dialect:
    label = cut_text.text.label
    if options.columns:
        dialect = with_asked_columns(label, dialect, options)
    else:
        dialect = _past_empty_columns(cut_text.rows(dialect), dialect)
    layout = options.layout or ("pairs" if options.columns or options.where else None)
    dialect = with_brackets(cut_text, dialect)
    if has_other_separators(cut_text, dialect):
        dialect = with_mixed_lines(cut_text, dialect, layout)
    between_columns = dialect.separators | dialect.fallback

    def with_friend_separators(dialect: Dialect, layout: Layout | None) -> Dialect:
        while has_other_separators(cut_text, dialect) and (
            kind := friend_separators(
                cells_of(cut_text.rows(dialect), dialect, dialect.friends_run_on),
                dialect.separators & ~scan.REMARK,
                layout,
                needs_proof=dialect.friends_run_on,
            )
        ):
            # The fallback cuts only lines with no main separator, and such a line may now have one.
            dialect = replace(dialect, separators=dialect.separators | dialect.fallback | kind)
        return dialect

    if layout == "lists":
        dialect = with_friend_separators(as_lists(dialect), layout)
    else:
        is_narrow = cut_text.rows(dialect).widths.max(initial=0) <= dialect.friends[0] + 1
        dialect = with_friend_separators(dialect, layout or (None if is_narrow else "pairs"))
    if not layout:
        several_kinds = len(kinds_in(dialect.separators)) > 1 and not between_columns & BLANKS
        added = dialect.separators & ~between_columns
        set_off = several_kinds and bool(added or dialect.separators & POINTERS)
        dialect = choose_layout(cut_text.rows(dialect), dialect, set_off)
        if dialect.friends_run_on:
            dialect = with_friend_separators(dialect, None)
    if dialect.layout == "pairs":
        dialect = replace(
            dialect, statuses=status_columns(cut_text.rows(dialect), dialect.friends[0])
        )
    is_narrow = cut_text.rows(dialect).widths.max(initial=0) <= dialect.friends[0] + 1
    if layout != "pairs" and is_narrow and b'"' in cut_text.text.data:
        dialect = with_lists_in_cells(cut_text, dialect, layout)
    if (
        dialect.layout == "pairs"
        and not layout
        and options.header is None
        and not options.exclusions
    ):
        _refuse_doubtful_title(cut_text.rows(dialect))
    return dialect


def _refuse_doubtful_title(rows: Rows) -> None:
    """One word above nothing but pairs is a title or a person alone, unless the pairs name it."""
    if len(rows) < 2 or rows.widths[0] != 1 or rows.widths[1:].min() < 2:
        return
    word = rows.cells[:1].strings()[0]
    is_bare = word == rows.lines.raw(0).strip(" ")
    if is_bare and not word.isdecimal() and word not in rows.cells[1:].words():
        raise AmbiguousInput(
            f"{rows.lines.text.label} has two readings: its first line, {shortened(word)!r}, is "
            "either a title or a person with no friends.",
            "Put # before a title, or pass --layout pairs to keep the person.",
        )


def _past_empty_columns(rows: Rows, dialect: Dialect) -> Dialect:
    """A spreadsheet's table need not start in its first column."""
    filled = (
        index
        for index in range(min(int(rows.widths.max(initial=0)), 50))
        if (rows.column(index).lengths > 0).any()
    )
    if len(rows) and rows.widths[0] > 1 and (rows.cells[:2].lengths > 0).all():
        return dialect
    person = next(filled, 0)
    return replace(dialect, person=person, friends=(next(filled, person + 1),))
