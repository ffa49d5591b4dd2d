"""What a column's values show about it."""

import re
from collections import Counter
from functools import cached_property

import numpy as np
import polars as pl

from graphfriends.loader.reader.column_words import Role, role_of
from graphfriends.loader.reader.dialect import BLANKS, POINTERS
from graphfriends.loader.reader.separators import BRACKETS, DISTINCT_HEADS, union
from graphfriends.loader.reader.text import Rows, Spans

CELLS_WEIGHED = 500
INTEGER = r"^\d+(\.0)?$"
# A `code` is text with a digit in it, as most ids are and few names.
_KINDS = {
    "integer": INTEGER,
    "measure": r"^[-+]?\d*[.,]?\d+([eE][-+]?\d+)?$"
    r"|^\d+[-/.:]\d+[-/.:]\d+|^\d{4}-\d\d$|^\{|^(?i:true|false)$",
    "code": r"\d",
    "word": "",
}
TEXT = {"code", "word"}


class Column:
    def __init__(self, cells: Spans, index: int = 0, title: str = "") -> None:
        self.index, self.title, self.role = index, title, role_of(title)
        self.cells, self._filled = cells, cells[cells.lengths > 0]

    @classmethod
    def of(cls, rows: Rows, index: int, title: str = "") -> Column:
        return cls(rows.column(index), index, title)

    @cached_property
    def _members(self) -> Spans:
        if self.role is not Role.FRIENDS:
            return self._filled
        lists = self._filled.unquoted()
        are_numbers = not any(map(str.isalpha, "".join(lists[:20].strings())))
        return lists.split(union(lists.kinds()) & ~POINTERS & ~(0 if are_numbers else BLANKS)).cells

    @cached_property
    def sample(self) -> pl.Series:
        cells = self._members.spread(CELLS_WEIGHED).strings().str.strip_chars("[]()'\"")
        return cells.filter(cells != "")

    @cached_property
    def names(self) -> pl.Series:
        names = (
            self._members.words().str.strip_chars(BRACKETS + "'\"").str.replace(r"^(\d+)\.0$", "$1")
        )
        return names.filter(names != "")

    @cached_property
    def kinds(self) -> list[str]:
        """The kinds of value in it, the most frequent first."""
        found = (
            next(k for k, pattern in _KINDS.items() if re.search(pattern, cell))
            for cell in self.sample.to_list()
        )
        return [kind for kind, _ in Counter(found).most_common()]

    @property
    def kind(self) -> str | None:
        return self.kinds[0] if self.kinds else None

    @property
    def broad_kinds(self) -> set[str]:
        return {"text" if kind in TEXT else kind for kind in self.kinds}

    @property
    def is_text(self) -> bool:
        return self.kind in TEXT

    @property
    def is_distinct(self) -> bool:
        return len(self.names) >= DISTINCT_HEADS * len(self._filled)

    @cached_property
    def is_serial(self) -> bool:
        """Does it count the rows?"""
        numbers = self.cells[:CELLS_WEIGHED].strings().cast(pl.Int64, strict=False)
        return not numbers.has_nulls() and bool((np.diff(numbers.to_numpy()) == 1).all())

    def determines(self, other: Column) -> bool:
        """Does each of its values go with only one of the other's, as an id does with a name?"""
        both = pl.DataFrame([self.cells.strings().alias("a"), other.cells.strings().alias("b")])
        return both.n_unique() == both["a"].n_unique()

    def overlap(self, other: Column) -> float:
        """The share of the smaller set of names that the larger has too. A column that only
        repeats the other, row for row, has none."""
        mine, theirs = (one.cells[:CELLS_WEIGHED].strings() for one in (self, other))
        if 2 * ((mine == theirs) & (mine != "")).sum() > len(mine):
            return 0
        fewer, more = sorted((self.names, other.names), key=len)
        return int(fewer.is_in(more.implode()).sum()) / max(len(fewer), 1)
