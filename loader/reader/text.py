"""Text as arrays of spans, so that lines and cells are handled all at once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphfriends.loader.reader import scan
from graphfriends.loader.reader.scan import Masks, Offsets
from graphfriends.model.arrays import Bytes, Mask
from graphfriends.model.errors import BadInput
from graphfriends.model.names import PADDING

SLACK = bytes(16)
SHOWN_CHARACTERS = 60
# Each call to polars costs as much as Python takes for this many cells.
FEW_CELLS = 300
_UNCLEAN = r"[^!#-\[\]-~ \x00]|^ | $|\x00 | \x00"


def shortened(text: str) -> str:
    return text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "..."


class Text:
    """Whole lines of one file, as UTF-8. `first_line` is None where their place is unknown.

    In a `literal` one, each cell is exactly what it holds, with no quotes to take off.
    """

    def __init__(
        self, label: str, content: bytes, first_line: int | None = 1, is_literal: bool = False
    ) -> None:
        self.label, self.first_line, self.is_literal = label, first_line, is_literal
        self.size = len(content)
        self.data = content + SLACK
        self.bytes = np.frombuffer(self.data, np.uint8)
        if (nul := content.find(0)) >= 0:
            problem = "has a NUL byte, so it is a binary file or UTF-16"
            raise self.error(nul, problem, "For UTF-16, pass --encoding utf-16.")

    @cached_property
    def most_cells(self) -> int:
        return scan.count_special_bytes(self.bytes, self.size) + 2

    def error(self, offset: int, problem: str, advice: str = "") -> BadInput:
        line = re.compile(rb"[^\r\n\0]{0,400}").match(self.data, offset)
        shown = shortened(line[0].decode(errors="ignore")) if line else ""
        place = self.label
        if self.first_line is not None:
            breaks = [self.data.count(end, 0, offset) for end in (b"\n", b"\r", b"\r\n")]
            place += f", line {self.first_line + breaks[0] + breaks[1] - breaks[2]}"
        return BadInput(f"{place}: {problem}" + (f": {shown!r}." if shown else "."), advice)

    def lines(self, markers: str, name_starts: str = "") -> tuple[Spans, Masks]:
        """Return the lines that are not empty, and the separators on each.

        `markers` start comments; those that also start names need a space after them.
        """
        count, lines, kinds = self._found_lines(markers, name_starts)
        if count < 0:
            raise self.error(-count - 1, "a quote is opened and never closed")
        return lines[:count], kinds[:count]

    def open_quote(self, markers: str) -> int | None:
        """Return the start of the line on which a quote is left open, if one is."""
        count = self._found_lines(markers, "")[0]
        return -count - 1 if count < 0 else None

    def _found_lines(self, markers: str, name_starts: str) -> tuple[int, Spans, Masks]:
        levels = np.zeros(256, np.uint8)
        levels[list(markers.encode())] = 2
        levels[list(name_starts.encode())] = 1
        starts, ends = np.empty((2, self.most_cells), np.uint32)
        kinds = np.empty(self.most_cells, np.uint16)
        count = scan.find_lines(self.bytes, self.size, levels, starts, ends, kinds)
        return count, Spans(self, starts, ends), kinds


@dataclass(frozen=True)
class Spans:
    """Stretches of one text: lines, or cells."""

    text: Text
    starts: Offsets
    ends: Offsets

    @classmethod
    def of(cls, strings: pl.Series, label: str = "", is_literal: bool = False) -> Spans:
        lengths = strings.str.len_bytes().to_numpy()
        ends = (np.cumsum(lengths + 1) - 1).astype(np.uint32)
        content = strings.str.join("\n").cast(pl.Binary).item()
        return cls(Text(label, content, None, is_literal), ends - lengths, ends)

    @classmethod
    def of_joined(cls, lists: pl.Series) -> Spans:
        """Return the members of lists that are joined by NULs."""
        joined = (lists + "\0").str.join("").item().encode()
        ends = np.flatnonzero(np.frombuffer(joined, np.uint8) == 0).astype(np.uint32)
        starts = np.concatenate([[0], ends[:-1] + 1]).astype(np.uint32)[: len(ends)]
        return cls(Text("", joined.replace(b"\0", b"\n")), starts, ends)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: slice | NDArray[Any]) -> Spans:
        starts, ends = (np.ascontiguousarray(edge[chosen]) for edge in (self.starts, self.ends))
        return Spans(self.text, starts, ends)

    @property
    def lengths(self) -> Offsets:
        return self.ends - self.starts

    def raw(self, index: int) -> str:
        return self.text.data[self.starts[index] : self.ends[index]].decode()

    def first_bytes(self) -> NDArray[np.uint8]:
        return np.where(self.ends > self.starts, self.text.bytes[self.starts], 0)

    def spread(self, most: int) -> Spans:
        """Return some spans, evenly from first to last."""
        return self[:: -(-len(self) // most) or 1]

    def kinds(self) -> Masks:
        kinds = np.empty(len(self), np.uint16)
        scan.find_kinds(self.text.bytes, self.starts, self.ends, len(self), kinds)
        return kinds

    def split(self, separators: int, fallback: int = 0) -> Rows:
        firsts = np.empty(len(self) + 1, np.uint32)
        starts, ends = np.empty((2, self.text.most_cells + len(self)), np.uint32)
        spans = (self.text.bytes, self.starts, self.ends, len(self))
        count = scan.split_cells(*spans, separators, fallback, firsts, starts, ends)
        return Rows(self, firsts, Spans(self.text, starts[:count], ends[:count]))

    def words(self) -> pl.Series:
        """Return the distinct names that these cells hold."""
        vocabulary = Vocabulary()
        vocabulary.number(self)
        words = vocabulary.words()
        names = cleaned(words, self.text.is_literal)
        return words if names is words else names.unique(maintain_order=True)

    def strings(self) -> pl.Series:
        """Return the name in each cell."""
        if len(self) <= FEW_CELLS:
            data, edges = self.text.data, zip(self.starts.tolist(), self.ends.tolist(), strict=True)
            cells = pl.Series([data[start:end].decode() for start, end in edges], dtype=pl.String)
            return cleaned(cells, self.text.is_literal)
        names, places = self.distinct()
        return names[places]

    def distinct(self) -> tuple[pl.Series, Offsets]:
        """Return the names in these cells, each spelling once, and every cell's place in them."""
        vocabulary = Vocabulary()
        numbers = vocabulary.number(self)
        return cleaned(vocabulary.words(), self.text.is_literal), numbers

    def unquoted(self) -> Spans:
        """Return the same cells without their quotes, so that they can be split further."""
        is_plain = not self.text.is_literal and scan.QUOTE not in self.first_bytes()
        return self if is_plain else Spans.of(self.strings())


@dataclass(frozen=True)
class Rows:
    """A table of cells, from text or from anywhere else. Row n has those from `firsts[n]` up to
    `firsts[n + 1]`, and no empty one at its end."""

    lines: Spans
    firsts: Offsets
    cells: Spans
    numbers: Offsets | None = None  # of the rows in a typed table, which has no lines

    @classmethod
    def of(cls, label: str, columns: list[pl.Series], numbers: Offsets) -> Rows:
        cells = Spans.of(pl.concat([pl.Series(dtype=pl.String), *columns]), label, is_literal=True)
        width, height = len(columns), len(numbers)
        starts, ends = (
            np.stack(np.split(edge, max(width, 1)), 1) for edge in (cells.starts, cells.ends)
        )
        widths = np.full(height, width)
        if not (cells.lengths[-height:] > 0).all():
            is_kept = np.logical_or.accumulate((ends > starts)[:, ::-1], axis=1)[:, ::-1]
            starts, ends, widths = starts[is_kept], ends[is_kept], is_kept.sum(axis=1)
        firsts = np.append(0, widths.cumsum()).astype(np.uint32)
        no_lines = Spans(cells.text, *np.zeros((2, height), np.uint32))
        return cls(no_lines, firsts, Spans(cells.text, starts.ravel(), ends.ravel()), numbers)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, chosen: slice | Mask) -> Rows:
        numbers = None if self.numbers is None else self.numbers[chosen]
        if isinstance(chosen, slice):
            start, stop, _ = chosen.indices(len(self))
            firsts = self.firsts[start : max(start, stop) + 1]
            cells = self.cells[firsts[0] : firsts[-1]]
            return Rows(self.lines[chosen], firsts - firsts[0] if start else firsts, cells, numbers)
        firsts = np.append(0, self.widths[chosen].cumsum()).astype(np.uint32)
        return Rows(self.lines[chosen], firsts, self.cells[np.repeat(chosen, self.widths)], numbers)

    @property
    def label(self) -> str:
        return self.cells.text.label

    @property
    def width(self) -> int:
        return int(self.widths.max(initial=0))

    def row(self, index: int) -> list[str]:
        return self.cells[self.firsts[index] : self.firsts[index + 1]].strings().to_list()

    def shown(self, index: int) -> str:
        return shortened(
            self.lines.raw(index)
            if self.numbers is None
            else ", ".join(self[index : index + 1].cells[:30].strings())
        )

    def error(self, index: int, problem: str, advice: str = "") -> BadInput:
        if self.numbers is None:
            return self.lines.text.error(self.lines.starts[index], problem, advice)
        place = f", row {self.numbers[index]}" if self.numbers[index] else ""
        return BadInput(f"{self.label}{place}: {problem}: {self.shown(index)!r}.", advice)

    @cached_property
    def widths(self) -> Offsets:
        return np.diff(self.firsts)

    def column(self, index: int) -> Spans:
        starts, ends = np.empty((2, len(self)), np.uint32)
        cells = (self.cells.starts, self.cells.ends)
        scan.pick_column(self.firsts, *cells, len(self), index, starts, ends)
        return Spans(self.cells.text, starts, ends)

    def columns(self, chosen: Sequence[int], onwards: bool) -> tuple[Spans, Offsets]:
        """Return the cells in these columns, perhaps with all later ones, and the row of each."""
        if len(chosen) == 1 and not onwards:
            present = np.flatnonzero(self.widths > chosen[0]).astype(np.uint32)
            return self.column(chosen[0])[present], present
        rows = np.repeat(np.arange(len(self), dtype=np.uint32), self.widths)
        wanted = np.ones(len(rows), bool) if onwards else np.zeros(len(rows), bool)
        for index in range(max(chosen) + 1):
            wanted[self.firsts[:-1][self.widths > index] + index] = index in chosen
        return self.cells[wanted], rows[wanted]


class Vocabulary:
    """Numbers distinct words in the order in which they first appear."""

    def __init__(self) -> None:
        self._pool = np.zeros(len(SLACK), np.uint8)
        self._known = np.zeros(1, np.int64)
        self._pool_starts = np.zeros(1, np.int64)
        self._resize(12)

    def number(self, spans: Spans) -> Offsets:
        used = self._pool_starts[self._known[0]]
        room = used + spans.text.size + len(spans) + len(SLACK)
        if room > len(self._pool):
            self._pool, old = np.empty(used + room, np.uint8), self._pool
            self._pool[:used] = old[:used]
        numbers = np.empty(len(spans), np.uint32)
        done = 0
        while True:
            rest = spans[done:]
            done += self._add(spans.text.bytes, rest.starts, rest.ends, numbers[done:])
            if done == len(spans):
                return numbers
            self._resize(self._bits + (3 if self._bits < 21 else 1))

    def words(self, first: int = 0) -> pl.Series:
        count = int(self._known[0])
        joined = str(self._pool[self._pool_starts[first] : self._pool_starts[count]].data, "utf-8")
        if count - first <= FEW_CELLS:
            return pl.Series(joined.split("\0")[:-1], dtype=pl.String)
        return pl.Series([joined]).str.split("\0").explode().head(count - first)

    def _add(self, text: Bytes, starts: Offsets, ends: Offsets, numbers: Offsets) -> int:
        state = (self._table, self._bits, self._pool, self._pool_starts, self._known)
        return scan.number_words(text, starts, ends, len(starts), *state, numbers)

    def _resize(self, bits: int) -> None:
        bounds = self._pool_starts[: self._known[0] + 1].astype(np.uint32)
        words = self._pool[: int(bounds[-1]) + len(SLACK)].copy()
        self._bits = bits
        self._table = np.zeros(2 << bits, np.uint64)
        self._pool_starts = np.zeros((1 << bits - 1) + 1, np.int64)
        self._known[0] = 0
        self._add(words, bounds[:-1], bounds[1:] - 1, np.empty(len(bounds), np.uint32))


def cleaned(cells: pl.Series, is_literal: bool = False) -> pl.Series:
    """Turn cells into names: unquoted, trimmed and in NFC. A dump's NULL, `\\N`, is empty."""
    if len(cells) <= FEW_CELLS:
        is_clean = not re.search(_UNCLEAN, "\0".join(cells.to_list()))
    else:
        is_clean = not cells.str.join("\0").str.contains(_UNCLEAN).item()
    if is_clean:
        return cells
    if is_literal:
        return cells.str.strip_chars(PADDING).str.normalize("NFC")
    cell = pl.first().str.strip_chars(PADDING)
    quoted = cell.str.contains(r'^"(?:[^"]|"")*"$')
    inside = (
        cell.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
    )
    name = pl.when(quoted).then(inside).when(cell != "\\N").then(cell).otherwise(pl.lit(""))
    return cells.to_frame().select(name.str.strip_chars(PADDING).str.normalize("NFC")).to_series()
