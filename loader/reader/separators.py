"""Decides which characters separate people, and which are part of their names.

One rule serves every kind. A character is part of names if the people who head lines have it,
and a separator if cutting at it gives people whom the file names elsewhere, or numbers.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from graphfriends.loader.reader import scan
from graphfriends.loader.reader.dialect import ANY_SEPARATOR, BLANKS, POINTERS, kinds_in
from graphfriends.loader.reader.doubt import Undecided
from graphfriends.loader.reader.options import Layout
from graphfriends.loader.reader.scan import Masks
from graphfriends.loader.reader.text import Spans, shortened

CELLS_WEIGHED = 1000
BRACKETS = "[](){}"
# In lists a person heads one line. A few repeats do not make them pairs.
DISTINCT_HEADS = 0.9


def union(masks: Masks) -> int:
    return int(np.bitwise_or.reduce(masks)) & ANY_SEPARATOR


def main_separator(lines: Spans, kinds: Masks) -> int:
    """Return the separator that most lines have. Spaces count only where little else does."""
    present = kinds_in(union(kinds))
    if len(present) < 2:
        return [*present, scan.TAB][0]
    lines_with = {kind: np.count_nonzero(kinds & kind) for kind in present}
    with_any = np.count_nonzero(kinds & ANY_SEPARATOR)
    marks = [kind for kind in present if not kind & BLANKS and lines_with[kind] * 5 >= with_any]
    if not marks:
        return scan.GAP if lines_with.get(scan.GAP) == with_any else scan.SPACE
    most = max(lines_with[kind] for kind in marks)
    tied = [kind for kind in marks if lines_with[kind] == most]
    if scan.TAB in marks and lines_with[scan.TAB] * 2 >= most:
        return scan.TAB
    sample = lines.spread(CELLS_WEIGHED)
    for kind in tied:
        # `A:B,C` is cut once by its colon, which stands first.
        rows = sample.split(kind)
        heads = rows.column(0)[rows.widths > 1]
        if rows.widths.max() <= 2 and not union(heads.kinds()) & sum(tied):
            return kind
    if tied[0] == scan.COLON and lines_with.get(scan.SPACE) == with_any:
        words = sample.split(scan.SPACE)
        if all((words.column(index).kinds() & scan.COLON).all() for index in (0, 1)):
            return scan.SPACE  # as in `user:1 user:2`
    return tied[0]


@dataclass(frozen=True)
class Cells:
    """The cells that hold people, by their place in the row."""

    heads: Spans
    friends: Spans
    lone: Spans  # the whole of a line that was not cut

    @cached_property
    def kinds(self) -> tuple[Masks, Masks, Masks]:
        return self.heads.kinds(), self.friends.kinds(), self.lone.kinds()

    @cached_property
    def head_names(self) -> pl.Series:
        return self.heads.words()

    @property
    def heads_are_distinct(self) -> bool:
        return len(self.head_names) >= DISTINCT_HEADS * len(self.heads)

    def present(self) -> list[int]:
        found = kinds_in(union(np.array(list(map(union, self.kinds)), np.uint16)))
        blanks = [scan.SPACE] if sum(found) & BLANKS else []
        return [kind for kind in found if not kind & BLANKS] + blanks


@dataclass(frozen=True)
class _Trial:
    """What comes of cutting some cells at one kind of separator."""

    example: str
    pieces: pl.Series
    widest: int
    share: float  # of the cells in that place, those that have the separator
    known: float  # of the pieces, those that are whole names elsewhere
    wholes_recur: bool

    @cached_property
    def numeric(self) -> bool:
        return len(self.pieces) > 0 and self.pieces.str.contains(r"^-?[\d.]+$").all()


def _mask(kind: int) -> int:
    return BLANKS if kind == scan.SPACE else kind


def _trial(cells: Cells, place: int, kind: int) -> _Trial | None:
    places = (cells.heads, cells.friends, cells.lone)
    mask = _mask(kind)
    having = places[place][cells.kinds[place] & mask != 0]
    if not len(having):
        return None
    sample = having.spread(CELLS_WEIGHED)
    # Later kinds may cut the same cells, and should not make these pieces look unknown.
    rows = sample.split(kind | (union(sample.kinds()) & ~BLANKS & ~POINTERS))
    pieces = rows.cells.strings().str.strip_chars(BRACKETS + "'\"")
    pieces = pieces.filter(pieces != "")
    without = [spans[kinds & mask == 0] for spans, kinds in zip(places, cells.kinds, strict=True)]
    if other_pointers := union(cells.kinds[0]) & POINTERS & ~kind:
        without[0] = without[0].split(other_pointers).cells
    wholes = pl.concat(spans.words() for spans in without).str.strip_chars(BRACKETS)
    known = pieces.is_in(wholes.implode()).sum() / max(len(pieces), 1)
    if place == 1 and len(cells.head_names) > 1:  # many friends have no line of their own
        known = max(known, cells.head_names.is_in(pieces.implode()).sum() / len(cells.head_names))
    others = cells.friends.words() if place != 1 else cells.head_names
    return _Trial(
        example=sample.strings()[0],
        pieces=pieces,
        widest=int(rows.widths.max()),
        share=len(having) / len(places[place]),
        known=float(known),
        wholes_recur=sample.words().is_in(others.implode()).any(),
    )


def cuts_heads(cells: Cells, kind: int) -> bool:
    """Does `kind` stand in first cells only because some lines use another separator?"""
    trial = _trial(cells, 0, kind)
    if trial is None or trial.wholes_recur:
        return False
    if kind == scan.SPACE:
        return trial.numeric
    return trial.known >= 0.75 or (trial.share < 0.5 and (trial.known >= 0.5 or trial.numeric))


def cuts_lone_lines(cells: Cells, kind: int, layout: Layout | None) -> bool:
    """Is a line without the main separator a row in another dialect, or one person?"""
    trial = _trial(cells, 2, kind)
    in_names = union(cells.kinds[0]) & _mask(kind)
    if trial is None or trial.wholes_recur or (in_names and trial.known < 1):
        return False
    if kind != scan.SPACE or trial.numeric or trial.known >= 0.5:
        return True
    if layout is None and not union(cells.kinds[1]) & BLANKS:
        raise _two_readings(cells, trial, "pairs", "lists")
    return layout == "pairs"


def cuts_friends(
    cells: Cells, kind: int, used: int, layout: Layout | None, needs_proof: bool
) -> bool | None:
    """Does `kind` stand between friends? None if the file does not show."""
    trial = None if union(cells.kinds[0]) & _mask(kind) else _trial(cells, 1, kind)
    if trial is None or trial.wholes_recur:
        return False
    if trial.numeric and cells.head_names.str.contains(r"^\W?[\d.]+$").all():
        return True
    if layout == "pairs":
        return False
    is_list = cells.heads_are_distinct or layout == "lists"
    if trial.known > 0.5:
        return True if is_list or kind != scan.SPACE else None
    if kind & POINTERS or (needs_proof and not layout):
        return False
    if kind != scan.SPACE:
        if layout or used & POINTERS or (is_list and (trial.known or trial.widest > 2)):
            return True
        # Only `Smith, John` is written like a list.
        if ", " not in trial.example and is_list:
            return True
        return None if is_list or trial.known else False
    has_list_separator = len(kinds_in(used)) > 1
    if has_list_separator or not is_list:
        return False
    if layout:
        return True
    return False if not trial.known and trial.share <= 0.5 else None


def friend_separators(cells: Cells, used: int, layout: Layout | None, needs_proof: bool) -> int:
    """Return the first kind that stands between friends, or 0. With `needs_proof`, as under a
    header or in quotes, a cell is one name unless the file shows otherwise."""
    for kind in cells.present():
        cuts = not kind & used and cuts_friends(cells, kind, used, layout, needs_proof)
        if cuts is None and not needs_proof:
            trial = _trial(cells, 1, kind)
            assert trial
            raise _two_readings(cells, trial, "lists", "pairs")
        if cuts:
            return kind
    return 0


def _two_readings(cells: Cells, trial: _Trial, several: Layout, one: Layout) -> Undecided:
    cause = f"{cells.heads.text.label} has two readings: {shortened(trial.example)!r} "
    cause += "is either one name or several."
    return Undecided(cause, {"layout": one}, {"layout": several})
