"""From the evidence in a document, and the user's options, to its dialect."""

import re
from dataclasses import replace

import numpy as np

from graphfriends.loader.reader import scan
from graphfriends.loader.reader.column_words import PEOPLE_ROLES, role_of
from graphfriends.loader.reader.dialect import BLANKS, COMMENT_MARKERS, Dialect
from graphfriends.loader.reader.documents import Document
from graphfriends.loader.reader.headed import under_header
from graphfriends.loader.reader.header import find_header
from graphfriends.loader.reader.headless import title_lines, without_header
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.parse import CutText
from graphfriends.loader.reader.refinements import with_asked_columns
from graphfriends.loader.reader.separators import main_separator, union
from graphfriends.model.errors import BadInput

_MATRIX_MARKET = re.compile(r"%+\s*MatrixMarket", re.IGNORECASE)
_KONECT = re.compile(r"%\s*(a?sym|bip)\b")


def decide(document: Document, cut_text: CutText, options: InputOptions) -> Dialect:
    """`filters.with_filters` completes it."""
    # A condition on a folder's column says nothing of the file's own header.
    in_file = tuple(c for c in options.where if not any(map(c.is_on, document.folders)))
    options = replace(options, where=in_file)
    dialect = Dialect(markers="" if document.is_table else COMMENT_MARKERS)
    dialect = replace(dialect, name_starts=_markers_that_start_names(cut_text, dialect))
    lines, kinds, comments = cut_text.lines(dialect)
    if not len(lines):
        return dialect
    label = lines.text.label
    opening = [comments.raw(i).strip() for i in range(min(len(comments), 100))]
    above = [line for i, line in enumerate(opening) if comments.starts[i] < lines.starts[0]]

    if above and (_MATRIX_MARKET.match(above[0]) or _KONECT.match(above[0])):
        dialect = _after_banner(label, above[0], dialect)
        return with_asked_columns(label, dialect, options)

    main = scan.TAB if document.is_table else main_separator(lines, kinds)
    last_comment = above[-1].lstrip(COMMENT_MARKERS) if above else ""
    header = find_header(lines, last_comment, main, options, document.has_header)
    if not options.columns and not document.has_header:
        _refuse_person_in_folder(document, header.titles if header else ())
    if header:
        dialect = under_header(document, cut_text, header, dialect, options)
    else:
        dialect = replace(dialect, separators=main | (0 if document.is_table else scan.REMARK))
        dialect = replace(dialect, preamble=title_lines(lines, main))
        dialect = without_header(cut_text, dialect, options)
    return dialect


def _markers_that_start_names(cut_text: CutText, dialect: Dialect) -> str:
    """`#ann` heads a row, and is no comment, in a file that lists friends such as `#bob`."""
    lines, kinds, comments = cut_text.lines(dialect)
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


def _refuse_person_in_folder(document: Document, titles: tuple[str, ...]) -> None:
    """Under `user_id=7/`, the lines may hold only the other half of each friendship."""
    if sum(role_of(title) in PEOPLE_ROLES for title in titles) < 2:
        for title in document.folders:
            if role_of(title) in PEOPLE_ROLES:
                raise BadInput(
                    f"{document.text.label} is under a folder {title}=..., which may name one of "
                    "its people. That is read only for Parquet and JSON.",
                    "If both people are in the file, name their columns, as in --columns 1,2.",
                )
