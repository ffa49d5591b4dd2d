"""From the evidence in a document, and the user's options, to its dialect."""

import re
from dataclasses import replace

import numpy as np

from graphfriends.loader.reader import scan
from graphfriends.loader.reader.dialect import BLANKS, COMMENT_MARKERS, Dialect
from graphfriends.loader.reader.documents import Document
from graphfriends.loader.reader.headed import under_header
from graphfriends.loader.reader.header import column_index, find_header
from graphfriends.loader.reader.headless import title_lines, without_header
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.parse import Sheet
from graphfriends.loader.reader.refinements import with_asked_columns
from graphfriends.loader.reader.separators import main_separator, union
from graphfriends.model.errors import BadInput

_MATRIX_MARKET = re.compile(r"%+\s*MatrixMarket", re.IGNORECASE)
_KONECT = re.compile(r"%\s*(a?sym|bip)\b")


def decide(document: Document, sheet: Sheet, options: InputOptions) -> Dialect:
    dialect = Dialect(markers="" if document.is_table else COMMENT_MARKERS)
    dialect = replace(dialect, name_starts=_markers_that_start_names(sheet, dialect))
    lines, kinds, comments = sheet.lines(dialect)
    if not len(lines):
        return dialect
    label = lines.text.label
    opening = [comments.raw(i).strip() for i in range(min(len(comments), 100))]
    above = [line for i, line in enumerate(opening) if comments.starts[i] < lines.starts[0]]

    if above and (_MATRIX_MARKET.match(above[0]) or _KONECT.match(above[0])):
        dialect = _after_banner(label, above[0], dialect)
        return _with_filters(label, with_asked_columns(label, dialect, options), options)

    main = scan.TAB if document.is_table else main_separator(lines, kinds)
    last_comment = above[-1].lstrip(COMMENT_MARKERS) if above else ""
    header = find_header(lines, last_comment, main, options, document.has_header)
    if header:
        dialect = under_header(document, sheet, header, dialect, options)
    else:
        dialect = replace(dialect, separators=main | (0 if document.is_table else scan.REMARK))
        dialect = replace(dialect, preamble=title_lines(lines, main))
        dialect = without_header(sheet, dialect, options)
    return _with_filters(label, dialect, options)


def _markers_that_start_names(sheet: Sheet, dialect: Dialect) -> str:
    """`#ann` heads a row, and is no comment, in a file that lists friends such as `#bob`."""
    lines, kinds, comments = sheet.lines(dialect)
    if not len(comments) or not len(lines):
        return ""
    tight = comments[~np.isin(lines.text.bytes[comments.starts + 1], list(b" #%`\r\n"))]
    markers = set(tight.first_bytes().tolist()) & set(b"#%")
    if not markers:
        return ""
    cells = lines.split(union(kinds) & ~BLANKS or scan.SPACE).cells
    first_bytes = cells[cells.lengths > 1].first_bytes()
    return "".join(chr(marker) for marker in sorted(markers) if marker in first_bytes)


def _after_banner(label: str, banner: str, dialect: Dialect) -> Dialect:
    if re.search(r"\b(bip|array)\b", banner):
        raise BadInput(f"{label} is a dense or two-sided matrix, not friendships: {banner!r}.")
    has_size_line = bool(_MATRIX_MARKET.match(banner))
    return replace(dialect, separators=scan.TAB | scan.SPACE, preamble=int(has_size_line))


def _with_filters(label: str, dialect: Dialect, options: InputOptions) -> Dialect:
    where = tuple(
        (column_index(label, dialect.header, column), values)
        for column, values in options.conditions().items()
    )
    chosen = {index for index, _ in where}
    open_statuses = tuple(index for index in dialect.statuses if index not in chosen)
    return replace(dialect, where=where, statuses=() if options.exclusions else open_statuses)
