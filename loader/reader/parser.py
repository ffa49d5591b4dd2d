"""Applies a dialect to blocks of cells. Nothing is decided here, so any part of a file reads the
same."""

import shlex
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from graphfriends.formats.escaping import FORMULA
from graphfriends.graph.building import EdgeList
from graphfriends.loader.reader import scan
from graphfriends.loader.reader.cutting import Block, CutText, all_rows, pair_rows
from graphfriends.loader.reader.dates import ADVICE, DateColumn
from graphfriends.loader.reader.dialect import Dialect
from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.filters import Seen, passing
from graphfriends.loader.reader.flags import values_in
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.scan import Offsets
from graphfriends.loader.reader.separators import BRACKETS
from graphfriends.loader.reader.text import Rows, Spans, Vocabulary, cleaned, shortened
from graphfriends.model.arrays import Integers
from graphfriends.model.errors import BadInput
from graphfriends.model.names import MAX_NAME_BYTES, PADDING

PAIRS_SHOWN = 3
ROUNDED_ID = (
    "an id has been rounded, as by a spreadsheet, so it may stand for several people. Export it "
    "again, with the ids as text"
)
# A spreadsheet keeps 15 digits, and writes a longer number with an exponent or with zeros.
_ROUNDED = r"^\d([.,]\d+[eE]\+?|[eE]\+)(1[1-9]|[2-9]\d)$"
_LONG_ID, _PADDED_ID = r"^\d{18,}$", r"^\d{15}0+$"
_NOBODY = ["none", "null", "nan", "na", "n/a", "#n/a", "nil", "nobody", "no one", "-", "?", "无"]


@dataclass(frozen=True)
class Parsed:
    label: str
    dialect: Dialect
    edges: EdgeList
    first_row: str | None
    skipped: Counter[str]  # by what was skipped, in the singular
    seen: Seen


class Parser:
    """Takes one document's blocks in their order, and keeps eight bytes a friendship."""

    def __init__(self, document: Document, dialect: Dialect, options: InputOptions) -> None:
        self._label, self._titles, self._has_roles = (
            document.label,
            document.titles,
            document.has_roles,
        )
        self.dialect, self._options = dialect, options
        self._vocabulary, self._names = Vocabulary(), pl.Series(dtype=pl.String)
        self._empty = np.empty(0, np.int64)  # the numbers of the cells that name nobody
        self._people, self._friends = bytearray(), bytearray()  # which grow without a copy
        self._dates = None if dialect.since is None else DateColumn()
        self._first_row: str | None = None
        self._skipped, self._seen = Counter[str](), Seen()

    def add(self, block: Block, is_first: bool = True) -> None:
        dialect = self.dialect if is_first else replace(self.dialect, preamble=0)
        rows = pair_rows(block, dialect, self._titles)
        self._count_skipped(block, dialect, rows)
        rows = self._chosen(rows)
        if dialect.header and not (dialect.friends_run_on or dialect.is_matrix):
            _refuse_wide_rows(rows, len(dialect.header))
        self._note_flags(rows)
        if self._first_row is None and len(rows):
            self._first_row = rows.shown(0)
        self._add_people(rows)

    def _add_people(self, rows: Rows) -> None:
        heads = self._vocabulary.number(rows.column(self.dialect.person))
        cells, row_of = _friends(rows, self.dialect)
        friends = self._vocabulary.number(cells)
        known = len(self._names)
        new = self._clean(self._vocabulary.words(known), cells.text.is_literal)
        self._names.append(new)
        self._empty = np.append(self._empty, known + (new == "").arg_true().to_numpy())

        def refuse(
            numbers: Integers, problem: str, advice: str = "", friends_too: bool = True
        ) -> None:
            if not len(numbers):
                return
            found = (
                np.flatnonzero(np.isin(friends, numbers)) if friends_too else np.empty(0, np.int64)
            )
            found = np.append(
                np.flatnonzero(np.isin(heads, numbers)), found if row_of is None else row_of[found]
            )
            if len(found):
                raise rows.error(int(found.min()), problem, advice)

        def among_new(is_bad: pl.Series) -> Integers:
            return (known + is_bad.arg_true()).to_numpy()

        refuse(
            among_new(new.str.len_bytes() > MAX_NAME_BYTES),
            f"a name is over the limit of {MAX_NAME_BYTES:,} bytes",
        )
        refuse(self._empty, "the row has no first person", friends_too=False)
        if not (self._has_roles or self.dialect.is_export):
            refuse(
                among_new(are_rounded(new)),
                ROUNDED_ID,
            )
            for number in (
                among_new(new.str.to_lowercase().is_in(_NOBODY))
                if not self._options.missing
                else ()
            ):
                if number not in heads and np.count_nonzero(friends == number) > 1:
                    word = self._names[int(number)]
                    advice = f"If it is nobody, pass --missing {shlex.quote(word)}; "
                    advice += "if it is a person, pass --missing ''."
                    refuse(
                        np.array([number]),
                        f"{word!r} is a friend of several people, and may mean nobody",
                        advice,
                    )
        self._people.extend((heads if row_of is None else heads[row_of]).data)
        self._friends.extend(friends.data)
        self._add_dates(rows, row_of)

    def _add_dates(self, rows: Rows, row_of: Offsets | None) -> None:
        if self._dates is None or self.dialect.since is None:
            return
        cells, places = rows.column(self.dialect.since).distinct()
        cells = (
            cells.replace(dict.fromkeys(self._options.missing, ""))
            if self._options.missing
            else cells
        )

        def blame(cell: int, problem: str) -> BadInput:
            return rows.error(int(np.argmax(places == cell)), problem, ADVICE)

        self._dates.add(cells, blame, places if row_of is None else places[row_of])

    def result(self) -> Parsed:
        people, friends = (np.frombuffer(side, np.uint32) for side in (self._people, self._friends))
        edges = EdgeList(
            self._names.rechunk(), people, friends, self._dates.seconds() if self._dates else None
        )
        return Parsed(self._label, self.dialect, edges, self._first_row, +self._skipped, self._seen)

    def _count_skipped(self, block: Block, dialect: Dialect, rows: Rows) -> None:
        if isinstance(block, CutText):
            _, kinds, comments = block.lines(dialect)
            self._skipped["comment line"] += len(comments)
            if dialect.separators & scan.REMARK:
                self._skipped["trailing remark"] += int(np.count_nonzero(kinds & scan.REMARK))
        if not dialect.is_matrix:
            has_header = dialect.has_header_row and dialect.preamble > 0
            self._skipped["heading line"] += len(all_rows(block, dialect)) - len(rows) - has_header

    def _chosen(self, rows: Rows) -> Rows:
        keep = rows.widths > 0
        filled = int(np.count_nonzero(keep))
        columns = [(*rows.column(index).distinct(), found) for index, found in self.dialect.where]
        for value, conditions in self.dialect.folder_where:
            columns.append((pl.Series([value]), np.zeros(len(rows), np.uint32), conditions))
        for values, places, conditions in columns:
            verdicts = passing(values, conditions, self._seen)
            if verdicts.has_nulls() and len(rows):
                row = int(np.argmax(verdicts.is_null().to_numpy()[places]))
                asked = " and ".join(map(str, conditions))
                problem = f"{asked} cannot be judged for {shortened(values[int(places[row])])!r}"
                raise rows.error(
                    row,
                    problem,
                    "It needs numbers with a decimal point, or dates as in 2026-10-01.",
                )
            keep &= verdicts.fill_null(False).to_numpy()[places]
        if columns and (self._has_roles or self.dialect.is_matrix):
            keep |= rows.widths == 1  # a graph's list of nodes
        self._skipped["empty row"] += len(rows) - filled
        self._skipped["filtered row"] += filled - int(np.count_nonzero(keep))
        return rows if keep.all() else rows[keep]

    def _note_flags(self, rows: Rows) -> None:
        dialect, flags = self.dialect, self._seen.flags
        has_friend = rows.column(dialect.friends[0]).lengths > 0 if dialect.flags else None
        for index in dialect.flags:
            assert has_friend is not None
            title = (
                str(index + 1)
                if dialect.is_matrix
                else dialect.column_name(index) or str(index + 1)
            )
            flags.setdefault(title, set()).update(values_in(title, rows.column(index)[has_friend]))
        for title, value in dialect.folder_flags if len(rows) else ():
            flags.setdefault(title, set()).add(value)

    def _clean(self, cells: pl.Series, is_literal: bool) -> pl.Series:
        dialect, names = self.dialect, cleaned(cells, is_literal)
        if dialect.brackets:
            names = cleaned(names.str.strip_chars(BRACKETS + PADDING)).str.replace("^'(.*)'$", "$1")
        elif (
            dialect.separators & (scan.COMMA | scan.SEMICOLON) and names.str.starts_with("'").any()
        ):
            names = names.str.replace(f"^'({FORMULA})", "$1")  # the guard that CSV output adds
        if dialect.has_float_ids:
            names = names.str.replace(r"^(\d+)\.0$", "$1")
        missing = self._options.missing
        return names.replace(dict.fromkeys(missing, "")) if missing else names


def first_pairs(
    document: Document, dialect: Dialect, options: InputOptions
) -> list[tuple[str, str]]:
    """Return a few friendships as a dialect would read them. It raises if the rows do not fit."""
    parser = Parser(document, dialect, replace(options, missing=options.missing or ("",)))
    parser.add(document.first)
    edges = parser.result().edges
    ends = (edges.names.gather(side[: 100 * PAIRS_SHOWN]) for side in (edges.people, edges.friends))
    pairs = dict.fromkeys(
        (shortened(one), shortened(other))
        for one, other in zip(*ends, strict=True)
        if other and other != one
    )
    return list(pairs)[:PAIRS_SHOWN]


def are_rounded(names: pl.Series) -> pl.Series:
    if names.str.len_bytes().max() is None or not names.str.contains(r"^\d.*[eE]|^\d{18}").any():
        return names.clear().cast(pl.Boolean)
    is_long, is_padded = names.str.contains(_LONG_ID), names.str.contains(_PADDED_ID)
    all_padded = is_long.sum() > 1 and is_padded.filter(is_long).all()
    return names.str.contains(_ROUNDED) | (is_long & all_padded)


def _refuse_wide_rows(rows: Rows, width: int) -> None:
    if rows.width > width:
        row = int(np.argmax(rows.widths > width))
        problem = f"{rows.widths[row]} cells under a header of {width}"
        raise rows.error(
            row, problem, "Quote a name that holds the separator, or pass --layout lists."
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
