"""The kernel that spells out rows from ready-made pieces of text."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphfriends.model.arrays import Bytes, Longs
from graphfriends.native.intrinsics import copy_word, prefetch
from graphfriends.native.kernel import kernel

# How a column is spelled.
PIECE, INTEGER, DECIMAL, LIST = range(4)
# The pieces that come first; the text before each column follows them, then the row's end.
NULL, LIST_OPEN, LIST_SEPARATOR, LIST_CLOSE, LIST_EMPTY, FIRST_PREFIX = range(6)
LONGEST_NUMBER = 21
ZERO, POINT = b"0."


def put(out: Bytes, at: int, pool: Bytes, starts: Longs, piece: int) -> int:
    start = starts[piece]
    length: int = starts[piece + 1] - start - 1
    copy_word(out, at, pool, start)
    done = 8
    while done < length:
        copy_word(out, at + done, pool, start + done)
        done += 8
    return at + length


def put_digits(out: Bytes, at: int, value: Any, width: int) -> int:
    for place in range(width):
        out[at + width - 1 - place] = ZERO + value % 10
        value //= 10
    return at + width


def put_integer(out: Bytes, at: int, value: Any) -> int:
    width, rest = 1, value
    while rest >= 10:
        width, rest = width + 1, rest // 10
    return put_digits(out, at, value, width)


def put_decimal(out: Bytes, at: int, billionths: Any) -> int:
    at = put_integer(out, at, billionths // 10**9)
    out[at] = POINT
    end = put_digits(out, at + 1, billionths % 10**9, 9)
    while end > at + 2 and out[end - 1] == ZERO:
        end -= 1
    return end


@kernel
def render_rows(
    cells: Longs,
    height: int,
    width: int,
    spellings: Longs,
    first_pieces: Longs,
    members: NDArray[np.uint32],
    pool: Bytes,
    starts: Longs,
    out: Bytes,
) -> int:
    """Write the rows into `out` and return their length. `cells` holds column after column."""
    at = member = 0
    for row in range(height):
        for column in range(width):
            at = put(out, at, pool, starts, FIRST_PREFIX + column)
            cell = column * height + row
            value, spelling, first_piece = cells[cell], spellings[column], first_pieces[column]
            if value < 0:
                at = put(out, at, pool, starts, NULL)
            elif spelling == PIECE:
                if row + 16 < height:
                    prefetch(starts, first_piece + cells[cell + 16])
                    prefetch(pool, starts[first_piece + cells[cell + 8]])
                at = put(out, at, pool, starts, first_piece + value)
            elif spelling == INTEGER:
                at = put_integer(out, at, value)
            elif spelling == DECIMAL:
                at = put_decimal(out, at, value)
            elif value == 0:
                at = put(out, at, pool, starts, LIST_EMPTY)
            else:
                for place in range(value):
                    at = put(out, at, pool, starts, LIST_SEPARATOR if place else LIST_OPEN)
                    at = put(out, at, pool, starts, first_piece + members[member + place])
                member += value
                at = put(out, at, pool, starts, LIST_CLOSE)
        at = put(out, at, pool, starts, FIRST_PREFIX + width)
    return at
