"""A block of text, cut into rows of cells as a dialect says."""

import re

import numpy as np

from graphfriends.loader.reader import scan
from graphfriends.loader.reader.dialect import COMMENT_MARKERS, Dialect
from graphfriends.loader.reader.matrix import matrix_pairs
from graphfriends.loader.reader.scan import Masks
from graphfriends.loader.reader.text import Rows, Spans, Text

# What a database's client draws around a table, and prints below it.
_FRAME = re.compile(r"[-+=|: ]*---[-+=|: ]*|\(\d+ rows?\)|\d+ rows? in set.*")
_TOTAL = re.compile(r"(?i)((grand |sub)?totals?|sum|summe|gesamt|合计|总计):?")
MOST_FRAME_LINES = 3


class CutText:
    """It keeps its latest cutting, which parsing usually finds ready."""

    def __init__(self, text: Text) -> None:
        self.text, self.label = text, text.label
        self._lines: dict[str, tuple[Spans, Masks, Spans]] = {}
        self._rows: dict[object, Rows] = {}

    def lines(self, dialect: Dialect) -> tuple[Spans, Masks, Spans]:
        """Return the lines that are not comments, their separators, and the comments."""
        if dialect.name_starts not in self._lines:
            lines, kinds = self.text.lines(COMMENT_MARKERS, dialect.name_starts)
            comments = np.flatnonzero(kinds == scan.COMMENT)
            only_on_top = not len(comments) or comments[-1] == len(comments) - 1
            data = slice(len(comments), None) if only_on_top else kinds != scan.COMMENT
            self._lines = {dialect.name_starts: (lines[data], kinds[data], lines[comments])}
        return self._lines[dialect.name_starts]

    def has_remarks(self) -> bool:
        """Could a row end in a comment? If not, it need not be cut again to look for one."""
        return b"# " in self.text.data or b"{" in self.text.data

    def all_rows(self, dialect: Dialect) -> Rows:
        key = (dialect.name_starts, dialect.separators, dialect.fallback)
        if key not in self._rows:
            self._rows.clear()
            self._rows[key] = self.lines(dialect)[0].split(dialect.separators, dialect.fallback)
        return self._rows[key]


Block = CutText | Rows


def all_rows(block: Block, dialect: Dialect) -> Rows:
    return block if isinstance(block, Rows) else block.all_rows(dialect)


def data_rows(block: Block, dialect: Dialect) -> Rows:
    """Leave out the titles, the header and its repeats, and what a table is framed with."""
    rows = all_rows(block, dialect)[dialect.preamble :]
    if not dialect.has_header_row:
        return rows
    for _ in range(MOST_FRAME_LINES):
        if len(rows) and _FRAME.fullmatch(rows.lines.raw(0)):
            rows = rows[1:]
        if len(rows) and (_FRAME.fullmatch(rows.lines.raw(-1)) or _ends_in_total(rows, dialect)):
            rows = rows[:-1]
    return without_repeats(rows, dialect.header)


def pair_rows(block: Block, dialect: Dialect, titles: tuple[str, ...] | None) -> Rows:
    """The same, but for a matrix its ties."""
    pairs = matrix_pairs(all_rows(block, dialect), titles) if dialect.is_matrix else None
    return data_rows(block, dialect) if pairs is None else pairs


def _ends_in_total(rows: Rows, dialect: Dialect) -> bool:
    last = rows[-1:]
    if last.width < 2 or last.column(dialect.friends[0]).lengths[0] or dialect.is_export:
        return False
    return bool(_TOTAL.fullmatch(next(filter(None, last.row(0)), "")))


def without_repeats(rows: Rows, header: tuple[str, ...]) -> Rows:
    """Files that are joined end to end repeat their header."""
    titled = [index for index, title in enumerate(header) if title][:2]
    if not titled or not len(rows.cells):
        return rows
    start = 0 if rows.numbers is not None else int(rows.cells.starts[0])
    if any(rows.cells.text.data.find(header[index].encode(), start) < 0 for index in titled):
        return rows
    are_titles = [(rows.column(index).strings() == header[index]).to_numpy() for index in titled]
    return rows[~np.logical_and.reduce(are_titles)]
