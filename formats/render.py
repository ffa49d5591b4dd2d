"""The kernel that spells out rows from ready-made pieces of text."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphfriends.model.arrays import Bytes, Longs
from graphfriends.native.intrinsics import copy_word, prefetch
from graphfriends.native.kernel import kernel

# How a column is spelled.
PIECE, INTEGER, DECIMAL, LIST, MOMENT = range(5)
# The pieces that come first; the text before each column follows them, then the row's end.
NULL, LIST_OPEN, LIST_SEPARATOR, LIST_CLOSE, LIST_EMPTY, QUOTE, FIRST_PREFIX = range(7)
LONGEST_NUMBER = 22
ZERO, POINT, DASH, COLON, TIME_MARK, UTC_MARK = b"0.-:TZ"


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


def put_part(out: Bytes, at: int, mark: int, value: Any) -> int:
    out[at] = mark
    return put_digits(out, at + 1, value, 2)


def put_moment(out: Bytes, at: int, seconds: Any) -> int:
    """Write an ISO date, and the time unless it is midnight."""
    # With years that begin in March, each leap day is the last of its year and of its cycle.
    cycle, day = divmod(seconds // 86400 + 306, 146097)
    year = (day - day // 1460 + day // 36524 - day // 146096) // 365
    day -= 365 * year + year // 4 - year // 100
    month = (5 * day + 2) // 153
    at = put_digits(out, at, 400 * cycle + year + (month >= 10), 4)
    at = put_part(out, at, DASH, (month + 2) % 12 + 1)
    at = put_part(out, at, DASH, day - (153 * month + 2) // 5 + 1)
    if seconds % 86400 == 0:
        return at
    at = put_part(out, at, TIME_MARK, seconds // 3600 % 24)
    at = put_part(out, at, COLON, seconds // 60 % 60)
    at = put_part(out, at, COLON, seconds % 60)
    out[at] = UTC_MARK
    return at + 1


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
                if row + 32 < height:
                    prefetch(starts, first_piece + cells[cell + 32])
                    prefetch(pool, starts[first_piece + cells[cell + 16]])
                at = put(out, at, pool, starts, first_piece + value)
            elif spelling == INTEGER:
                at = put_integer(out, at, value)
            elif spelling == DECIMAL:
                at = put_decimal(out, at, value)
            elif spelling == MOMENT:
                at = put_moment(out, put(out, at, pool, starts, QUOTE), value)
                at = put(out, at, pool, starts, QUOTE)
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
