"""Applies a dialect to text. Nothing is decided here, so any part of a file reads the same."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from graphfriends.formats.escaping import FORMULA
from graphfriends.graph.building import EdgeList
from graphfriends.loader.reader import scan
from graphfriends.loader.reader.dialect import Dialect
from graphfriends.loader.reader.filters import Seen, passing
from graphfriends.loader.reader.header import without_line
from graphfriends.loader.reader.scan import Masks, Offsets
from graphfriends.loader.reader.separators import BRACKETS
from graphfriends.loader.reader.text import Rows, Spans, Text, Vocabulary, cleaned, shortened
from graphfriends.model.names import MAX_NAME_BYTES, PADDING

_ROW_COUNT = re.compile(r"\(\d+ rows?\)")  # how psql ends a table


class CutText:
    """A text, and its latest cutting into lines and rows, which parsing usually finds ready."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self._lines: dict[object, tuple[Spans, Masks, Spans]] = {}
        self._rows: dict[object, Rows] = {}

    def lines(self, dialect: Dialect) -> tuple[Spans, Masks, Spans]:
        """Return the lines that are not comments, their separators, and the comments."""
        key = (dialect.markers, dialect.name_starts)
        if key not in self._lines:
            lines, kinds = self.text.lines(*key)
            comments = np.flatnonzero(kinds == scan.COMMENT)
            only_on_top = not len(comments) or comments[-1] == len(comments) - 1
            data = slice(len(comments), None) if only_on_top else kinds != scan.COMMENT
            self._lines = {key: (lines[data], kinds[data], lines[comments])}
        return self._lines[key]

    def rows(self, dialect: Dialect) -> Rows:
        key = (dialect.name_starts, dialect.preamble, dialect.separators, dialect.fallback)
        if key not in self._rows:
            self._rows.clear()
            lines = without_line(self.lines(dialect)[0][dialect.preamble :], dialect.header_line)
            if dialect.header_line and len(lines) and _ROW_COUNT.fullmatch(lines.raw(-1)):
                lines = lines[:-1]
            self._rows[key] = lines.split(dialect.separators, dialect.fallback)
        return self._rows[key]


@dataclass(frozen=True)
class Parsed:
    listed: EdgeList
    first_row: str | None
    skipped: Counter[str]  # by what was skipped, in the singular
    seen: Seen


def parse(cut_text: CutText, dialect: Dialect) -> Parsed:
    lines, kinds, comments = cut_text.lines(dialect)
    rows = cut_text.rows(dialect)
    skipped = Counter(
        {
            "comment line": len(comments),
            "heading line": len(lines) - len(rows) - bool(dialect.header and dialect.preamble),
            "empty row": len(rows) - int(np.count_nonzero(rows.widths)),
        }
    )
    if dialect.separators & scan.REMARK:
        skipped["trailing remark"] = int(np.count_nonzero(kinds & scan.REMARK))
    seen = Seen()
    if dialect.where or dialect.folder_where or skipped["empty row"]:
        rows = _chosen_rows(rows, dialect, seen)
        skipped["filtered row"] = len(cut_text.rows(dialect)) - len(rows) - skipped["empty row"]
    if dialect.header and not dialect.friends_run_on:
        _refuse_wide_rows(rows, len(dialect.header))
    for index in dialect.statuses:
        seen.statuses[dialect.column_name(index)] = set(
            rows.column(index).words().str.to_lowercase()
        )
    for title, value in dialect.folder_statuses if len(rows) else ():
        seen.statuses.setdefault(title, set()).add(value)
    first_row = rows.lines.raw(0) if len(rows) else None
    return Parsed(_listed(rows, dialect), first_row, +skipped, seen)


def _chosen_rows(rows: Rows, dialect: Dialect, seen: Seen) -> Rows:
    keep = rows.widths > 0
    columns = [(*rows.column(index).distinct(), conditions) for index, conditions in dialect.where]
    for value, conditions in dialect.folder_where:
        columns.append((pl.Series([value]), np.zeros(len(rows), np.uint32), conditions))
    for values, places, conditions in columns:
        verdicts = passing(values, conditions, seen)
        if verdicts.has_nulls():
            row = np.argmax(verdicts.is_null().to_numpy()[places])
            asked = " and ".join(map(str, conditions))
            problem = f"{asked} cannot be judged for {shortened(values[int(places[row])])!r}"
            advice = "It needs numbers with a decimal point, or dates as in 2026-10-01."
            raise rows.lines.text.error(rows.lines.starts[row], problem, advice)
        keep &= verdicts.to_numpy()[places]
    return rows.lines[keep].split(dialect.separators, dialect.fallback)


def _refuse_wide_rows(rows: Rows, width: int) -> None:
    if rows.widths.max(initial=0) > width:
        row = np.argmax(rows.widths > width)
        raise rows.lines.text.error(
            rows.lines.starts[row],
            f"{rows.widths[row]} cells under a header of {width}",
            "Quote a name that holds the separator, or pass --layout lists.",
        )


def _friends(rows: Rows, dialect: Dialect) -> tuple[Spans, Offsets | None]:
    """Return the friends' cells, and the row of each unless every row has one."""
    if dialect.layout == "pairs":
        return rows.column(dialect.friends[0]), None
    cells, row_of = rows.columns(dialect.friends, dialect.friends_run_on)
    if not dialect.within_cells:
        return cells, row_of
    lists = cells.unquoted().split(dialect.within_cells)
    return lists.cells, np.repeat(row_of, lists.widths)


def _listed(rows: Rows, dialect: Dialect) -> EdgeList:
    vocabulary = Vocabulary()
    heads = vocabulary.number(rows.column(dialect.person))
    cells, row_of = _friends(rows, dialect)
    friends = vocabulary.number(cells)
    names = _names(vocabulary.words(), dialect)

    def refuse(bad_names: pl.Series, problem: str, friends_too: bool) -> None:
        if not bad_names.any():
            return
        is_bad = bad_names.to_numpy()
        bad_rows = np.flatnonzero(is_bad[heads])
        if friends_too:
            bad_cells = np.flatnonzero(is_bad[friends])
            bad_rows = np.concatenate(
                [bad_rows, bad_cells if row_of is None else row_of[bad_cells]]
            )
        if len(bad_rows):
            raise rows.lines.text.error(rows.lines.starts[bad_rows.min()], problem)

    too_long = names.str.len_bytes() > MAX_NAME_BYTES
    refuse(too_long, f"a name is over the limit of {MAX_NAME_BYTES:,} bytes", friends_too=True)
    refuse(names == "", "the row has no first person", friends_too=False)
    return EdgeList(names, heads if row_of is None else heads[row_of], friends)


def _names(cells: pl.Series, dialect: Dialect) -> pl.Series:
    if dialect.brackets:
        bare = cleaned(cleaned(cells).str.strip_chars(BRACKETS + PADDING))
        return bare.str.replace("^'(.*)'$", "$1")
    names = cleaned(cells)
    if dialect.separators & (scan.COMMA | scan.SEMICOLON) and names.str.starts_with("'").any():
        return names.str.replace(f"^'({FORMULA})", "$1")  # the guard that CSV output adds
    return names
