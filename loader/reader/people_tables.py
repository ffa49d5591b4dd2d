"""Files and Python values with a row for each person, as columns of text under their titles."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from graphfriends.loader.reader import scan
from graphfriends.loader.reader.cutting import CutText, all_rows, data_rows
from graphfriends.loader.reader.dialect import COMMENT_MARKERS, Dialect, kinds_in
from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.filters import Seen, passing, refuse_doubtful_rows
from graphfriends.loader.reader.frames import from_frames, from_python, typed_column
from graphfriends.loader.reader.header import ROWS_SEARCHED, column_index
from graphfriends.loader.reader.json_shapes import people_as_records, records_frame
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.text import Rows
from graphfriends.loader.reader.values import label_of
from graphfriends.model.attributes import is_rule
from graphfriends.model.errors import BadInput
from graphfriends.model.listing import is_collection, is_frame, listed

# A colon or a dash in a header is part of a title, and a space only separates if nothing else does.
_SEPARATORS = scan.TAB | scan.CONTROL_A | scan.PIPE | scan.SEMICOLON | scan.COMMA | scan.WIDE_COMMA


@dataclass(frozen=True)
class PeopleTable:
    label: str
    titles: tuple[str, ...]
    blocks: list[Rows]
    folders: Mapping[str, str]  # further columns, with one value throughout
    missing: tuple[str, ...]
    lists: int | None  # a column whose cells are lists

    def __len__(self) -> int:
        return sum(map(len, self.blocks))

    def column(self, index: int) -> pl.Series:
        if index >= len(self.titles) - len(self.folders):
            return pl.repeat(self.folders[self.titles[index]], len(self), eager=True)
        cells = pl.concat(rows.column(index).strings() for rows in self.blocks)
        return cells.replace(dict.fromkeys(self.missing, "")) if self.missing else cells

    def error(self, row: int, problem: str, advice: str = "") -> BadInput:
        for rows in self.blocks:
            if row < len(rows):
                return rows.error(row, problem, advice)
            row -= len(rows)
        raise IndexError(row)


def people_document(source: Any, options: InputOptions) -> Document:
    """Take a frame, records, a mapping of columns, or a mapping of each person's attributes."""
    label = f"people ({label_of(source)})"
    if is_frame(source):
        return from_python(source, options)
    if isinstance(source, Mapping) and source and all(map(_is_column, source.values())):
        columns = [typed_column(label, str(title), list(cells)) for title, cells in source.items()]
        if len(set(map(len, columns))) > 1:
            raise BadInput(f"{label}: its columns are not equally long.")
        return from_frames(label, [pl.DataFrame(columns)], options)
    records = people_as_records(dict(source)) if isinstance(source, Mapping) else source
    records = listed(label, records) if is_collection(records) else [records]
    if not all(isinstance(record, Mapping) for record in records):
        raise BadInput(f"{label}: give a path, a frame, or a mapping for each person.")
    frame = records_frame(label, records) if records else pl.DataFrame(schema={"id": pl.String})
    return from_frames(label, [frame], options)


def _is_column(value: object) -> bool:
    return is_collection(value) and not isinstance(value, Mapping)


def people_table(document: Document, options: InputOptions) -> PeopleTable:
    if document.has_roles:
        raise BadInput(f"{document.label} holds pairs or lists, and not a row for each person.")
    dialect = _with_header(document)
    folders = {title: v for title, v in document.folders.items() if title not in dialect.header}
    titles = (*dialect.header, *folders)
    blocks = list(_filled_rows(document, dialect))
    table = PeopleTable(document.label, titles, blocks, folders, options.missing, document.exploded)
    return _chosen(table, options)


def _with_header(document: Document) -> Dialect:
    """The header is the first row with several cells. Any above it are a title."""
    if document.titles is not None:
        return Dialect(header=document.titles)
    block, dialect = document.first, Dialect(name_starts=COMMENT_MARKERS)
    if isinstance(block, CutText):
        kinds = block.lines(dialect)[1][:ROWS_SEARCHED].tolist()
        found = [kind & _SEPARATORS for kind in kinds if kind & _SEPARATORS]
        spaces = kinds_in(kinds[-1] & (scan.GAP | scan.SPACE)) if kinds and kinds[0] else []
        dialect = replace(dialect, separators=[*kinds_in(found[0] if found else 0), *spaces, 0][0])
    opening = all_rows(block, dialect)[:ROWS_SEARCHED]
    rows = [opening.row(index) for index in range(len(opening))]
    widths = [min(sum(map(bool, row)), 2) for row in rows]
    if not any(widths):
        raise BadInput(f"{document.label} is empty: it has no header and no people.")
    index = widths.index(max(widths))
    titles = tuple(rows[index])
    # A last row called Total is no person, unless it has a value in the column given here.
    rule = next((place for place, title in enumerate(titles) if is_rule(title)), len(titles))
    return replace(dialect, header=titles, friends=(rule,), has_header_row=True, preamble=index + 1)


def _filled_rows(document: Document, dialect: Dialect) -> Iterator[Rows]:
    for block in chain([document.first], document.rest):
        rows = data_rows(
            block, dialect if block is document.first else replace(dialect, preamble=0)
        )
        if rows.width > len(dialect.header):
            row = int((rows.widths > len(dialect.header)).argmax())
            problem = f"{rows.widths[row]} cells under a header of {len(dialect.header)}"
            raise rows.error(row, problem, "Quote a value that holds the separator.")
        if isinstance(block, CutText) and len(rows.cells):
            _refuse_stray_quote(rows)
        yield rows if (rows.widths > 0).all() else rows[rows.widths > 0]


def _refuse_stray_quote(rows: Rows) -> None:
    """A quote in the middle of a value must not swallow the people up to the next one."""
    cells = rows.cells
    line_ends = np.flatnonzero(np.isin(cells.text.bytes, list(b"\r\n")))
    before = (np.searchsorted(cells.starts, line_ends, side="right") - 1).clip(0)
    is_inside = (cells.starts[before] < line_ends) & (line_ends < cells.ends[before])
    for cell in before[is_inside & (cells.first_bytes()[before] != scan.QUOTE)][:1]:
        row = int(np.searchsorted(rows.firsts, cell, side="right")) - 1
        raise rows.error(row, "a quote is opened and not closed", "Quote the whole value.")


def _chosen(table: PeopleTable, options: InputOptions) -> PeopleTable:
    seen, keep = Seen(), pl.repeat(True, len(table), eager=True)
    place = {
        one: column_index(table.label, table.titles, one.column, loosely=False)
        for one in options.where
    }
    for index in set(place.values()):
        conditions = [one for one in place if place[one] == index]
        verdicts = passing(table.column(index), conditions, seen)
        if verdicts.has_nulls():
            asked = " and ".join(map(str, conditions))
            raise table.error(verdicts.is_null().arg_true()[0], f"{asked} cannot be judged")
        keep &= verdicts
    refuse_doubtful_rows(table.label, [seen])
    if keep.all():
        return table
    blocks, start = [], 0
    for rows in table.blocks:
        blocks.append(rows[keep[start : (start := start + len(rows))].to_numpy()])
    return replace(table, blocks=blocks)
