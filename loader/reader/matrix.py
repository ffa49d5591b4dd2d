"""A grid with a row and a column for each person, as pairs."""

import numpy as np
import polars as pl

from graphfriends.loader.reader.text import Rows
from graphfriends.model.errors import BadInput

SMALLEST = 3
_MARKS = {
    "x": "1",
    "yes": "1",
    "true": "1",
    "✓": "1",
    "": "0",
    "-": "0",
    "na": "0",
    "no": "0",
    "false": "0",
}


class NotSquare(BadInput):
    """A grid of 0 and 1 with the wrong number of rows: perhaps only its first block."""


def matrix_pairs(rows: Rows, titles: tuple[str, ...] | None) -> Rows | None:
    """Return a row for each tie and for each person, or None if this is no adjacency matrix."""
    if titles is None:
        rows = rows[int(np.argmax(rows.widths > 1)) :] if len(rows) else rows  # past any titles
    top = (
        list(titles)
        if titles is not None
        else rows.row(0)
        if len(rows) and rows.widths[0] < 10**5
        else []
    )
    if len(top) < SMALLEST:
        return None
    body = rows if titles is not None else rows[1:]
    side = body.column(0)[: len(top) + 1].strings().to_list()
    for labels in (top[1:], top):  # with a corner, or without as R writes it
        if (
            len(body) == len(labels)
            and sorted(side) == sorted(labels)
            and len(set(labels) - {""}) == len(labels)
        ):
            return _pairs(
                body, side, labels, first_column=1, needs_proof=any(map(str.isdecimal, labels))
            )
    if len(body) == len(top) == body.width and len(set(top)) == len(top):
        return _pairs(body, top, top, first_column=0)
    if (
        titles is None
        and len(rows) in (rows.width, rows.width - 1)
        and rows.widths.min() == rows.width
    ):
        has_side = len(rows) < rows.width
        names = rows.column(0).strings().to_list() if has_side else list(map(str, range(len(rows))))
        return (
            _pairs(rows, names, names, first_column=int(has_side))
            if len(set(names)) == len(names) >= SMALLEST
            else None
        )
    is_wide = len(body) > 1 and body.widths.min() > 2 * SMALLEST
    if is_wide and set(body[:50].columns([1], onwards=True)[0].words()) == {"0", "1"}:
        raise NotSquare(
            f"{rows.label} is a matrix of 0 and 1, but not one with the same people down its side "
            "and along its top. Save the friendships as pairs."
        )
    return None


def _pairs(
    body: Rows, side: list[str], top: list[str], first_column: int, needs_proof: bool = True
) -> Rows | None:
    """Proof is that the values are 0 and 1, or symmetric with an empty diagonal."""
    cells, row_of = body.columns([first_column], onwards=True)
    words, places = cells.distinct()
    values = (
        words.str.to_lowercase()
        .replace(_MARKS)
        .str.replace(",", ".")
        .cast(pl.Float64, strict=False)
    )
    if values.has_nulls() or body.width > len(top) + first_column:
        return None
    ties = values.fill_nan(0).to_numpy()[places]
    column_of = np.arange(len(row_of)) - np.searchsorted(row_of, row_of)
    ones, others, ties = row_of[ties != 0].astype(np.int64), column_of[ties != 0], ties[ties != 0]
    if needs_proof and not (set(values) <= {0, 1} and (values == 0).any()):
        keys, mirrored = ones * len(top) + others, others * len(top) + ones
        order = np.argsort(mirrored)
        if (ones == others).any() or (keys != mirrored[order]).any() or (ties != ties[order]).any():
            return None
    sides, tops = pl.Series(side, dtype=pl.String), pl.Series(top, dtype=pl.String)
    nothing = pl.Series([""] * len(side))
    columns = [
        sides.gather(ones).append(sides),
        tops.gather(others).append(nothing),
        pl.Series(ties).cast(pl.String).append(nothing),
    ]
    return Rows.of(body.label, columns, np.zeros(len(columns[0]), np.uint32))
