"""The kernels that find lines, cells and distinct words in UTF-8 text.

The text ends in at least 16 NUL bytes and has no other, so looking a little ahead is always safe.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphfriends.model.arrays import Bytes, Longs
from graphfriends.native.intrinsics import copy_word, load_word, prefetch
from graphfriends.native.kernel import kernel

Masks = NDArray[np.uint16]
Offsets = NDArray[np.uint32]
Words = NDArray[np.uint64]

# The kinds of separator, a bit each. A GAP is several spaces; a REMARK ends the row.
TAB, CONTROL_A, ARROW, PIPE, WIDE_PIPE, SEMICOLON, WIDE_SEMICOLON = (1 << bit for bit in range(7))
COMMA, WIDE_COMMA, COLON, WIDE_COLON, DASH, GAP, SPACE, REMARK = (1 << bit for bit in range(7, 15))
COMMENT = 1 << 15

NUL, HT, LF, CR, BLANK, QUOTE, HASH, BACKTICK = b'\0\t\n\r "#`'
HYPHEN, LESS, EQUALS, GREATER, SLASH, PLUS, TIME_MARK, COLON_SIGN, BAR = b"-<=>/+T:|"
OPEN_BRACKET, OPEN_BRACE, CLOSE_BRACE, APOSTROPHE, ZERO, NINE = b"[{}'09"

# For each byte: 0 if it is plain, else the separator that it is, or LOOK_CLOSER.
LOOK_CLOSER = REMARK
BYTE_KINDS = np.zeros(256, np.uint16)
BYTE_KINDS[list(b'\0\n\r ":-<=\xe2\xe3\xef')] = LOOK_CLOSER
BYTE_KINDS[list(b"\t\x01|;,")] = TAB, CONTROL_A, PIPE, SEMICOLON, COMMA

_WIDE = (int.from_bytes(sign.encode(), "little") for sign in "，、：；｜→↔\u3000")
FULL_COMMA, LIST_COMMA, FULL_COLON, FULL_SEMICOLON, FULL_PIPE, RIGHT, BOTH_WAYS, FULL_SPACE = _WIDE

MIX = np.uint64(0x9E3779B97F4A7C15)
INLINE_BYTES = 11  # a word this short is held whole in its slot of the table
LOOKAHEAD = 16


def widened(value: Any) -> Any:
    return np.int64(value)


def is_digit(byte: Any) -> Any:
    return ZERO <= byte <= NINE


def is_line_end(byte: Any) -> Any:
    return (byte == LF) | (byte == CR) | (byte == NUL)


def three_bytes(text: Bytes, at: int) -> Any:
    return np.int64(load_word(text, at)) & 0xFFFFFF


def follows_hours(text: Bytes, at: int) -> Any:
    """Is this colon after the hours that follow a date, as in `2026-01-05 10:30`?"""
    if at < 3 or not is_digit(text[at - 1]):
        return False
    before = text[at - 3] if is_digit(text[at - 2]) else text[at - 2]
    return (before == BLANK) | (before == TIME_MARK) | (before == PLUS) | (before == HYPHEN)


def in_time_or_address(text: Bytes, at: int) -> Any:
    if text[at + 1] == SLASH and text[at + 2] == SLASH:
        return True
    if not is_digit(text[at + 1]) or not is_digit(text[at + 2]) or is_digit(text[at + 3]):
        return False
    return follows_hours(text, at - 3 if at > 3 and text[at - 3] == COLON_SIGN else at)


def separator_at(text: Bytes, at: int) -> tuple[int, int]:
    """Return the kind and the length of the separator here, spaces aside; or 0 and 1."""
    byte = text[at]
    kind = widened(BYTE_KINDS[byte])
    if kind != LOOK_CLOSER:
        return kind, 1
    if byte == COLON_SIGN:
        return 0 if in_time_or_address(text, at) else COLON, 1
    if byte >= 0x80:
        sign = three_bytes(text, at)
        kind = WIDE_COMMA * ((sign == FULL_COMMA) | (sign == LIST_COMMA))
        kind += WIDE_COLON * (sign == FULL_COLON) + WIDE_SEMICOLON * (sign == FULL_SEMICOLON)
        kind += WIDE_PIPE * (sign == FULL_PIPE) + ARROW * ((sign == RIGHT) | (sign == BOTH_WAYS))
        return kind, 3
    shaft = tip = at + (byte == LESS)
    while tip < shaft + 2 and (text[tip] == HYPHEN or text[tip] == EQUALS):
        tip += 1
    if tip > shaft and text[tip] == GREATER:
        return ARROW, tip + 1 - at
    if byte == HYPHEN and at > 0 and text[at - 1] == BLANK and text[tip] == BLANK:
        return DASH, tip - at
    return 0, 1


def skip_blanks(text: Bytes, at: int, end: int, tabs_too: Any) -> tuple[int, int]:
    """Return where the blanks from here end, and which separator they would make."""
    kind = 0
    while at < end:
        wide = text[at] == 0xE3 and three_bytes(text, at) == FULL_SPACE
        if text[at] == BLANK or wide:
            kind = TAB if kind == TAB else GAP if kind else SPACE
        elif text[at] == HT and tabs_too:
            kind = TAB
        else:
            break
        at += 3 if wide else 1
    return at, kind


def starts_remark(text: Bytes, at: int) -> Any:
    """A comment after the cells, or the attributes that networkx writes there."""
    if text[at] == HASH:
        return text[at + 1] == BLANK
    return text[at] == OPEN_BRACE and (text[at + 1] == CLOSE_BRACE or text[at + 1] == APOSTROPHE)


def after_quotes(text: Bytes, at: int, end: int, may_span_lines: Any) -> int:
    """Return the place after the quote that closes this one, or 0."""
    spans_lines = False
    at += 1
    while at < end:
        if text[at] == QUOTE:
            if text[at + 1] != QUOTE:
                # Otherwise a stray quote would swallow every line up to the next quoted cell.
                return 0 if spans_lines and not BYTE_KINDS[text[at + 1]] else at + 1
            at += 1
        elif is_line_end(text[at]):
            if not may_span_lines:
                return 0
            spans_lines = True
        at += 1
    return 0


def survey(text: Bytes, at: int, end: int) -> tuple[int, int]:
    """Walk to the line's end. Return it (-1 if a quote stays open), and the kinds of separator
    on the way. Blanks beside another separator, or at either end, do not count."""
    kinds = 0
    at = cell_start = skip_blanks(text, at, end, True)[0]
    while True:
        while not BYTE_KINDS[text[at]]:
            at += 1
        if at >= end or is_line_end(text[at]):
            return min(at, end), kinds
        if text[at] == QUOTE:
            closed = after_quotes(text, at, end, True) if at == cell_start else at + 1
            if not closed:
                return -1, kinds
            at = closed
            continue
        at, blanks = skip_blanks(text, at, end, True)
        if at >= end or is_line_end(text[at]):
            continue
        kind, length = separator_at(text, at)
        if kind:
            at = cell_start = skip_blanks(text, at + length, end, True)[0]
            kinds |= 0 if kinds & REMARK else kind
        elif not blanks:
            at += length
        else:
            if kinds and blanks != TAB and starts_remark(text, at):
                blanks = REMARK
            kinds |= 0 if kinds & REMARK else blanks
            if blanks == TAB:
                cell_start = at
            elif text[at] == QUOTE:
                at = after_quotes(text, at, end, False) or at


def is_comment(text: Bytes, at: int, markers: Bytes) -> Any:
    """A marker's level is 2 if it always starts a comment, and 1 if it needs a space after it."""
    marker = text[at]
    spaced = text[at + 1] == BLANK or text[at + 1] == marker or is_line_end(text[at + 1])
    if marker == BACKTICK:
        return markers[marker] > 0 and text[at + 1] == marker and text[at + 2] == marker
    return markers[marker] + spaced >= 2


@kernel
def count_special_bytes(text: Bytes, size: int) -> int:
    """Bound the number of lines and cells: each ends at such a byte."""
    count = 0
    for at in range(size):
        byte = text[at]
        count += (
            (byte < ZERO) | (byte >= COLON_SIGN) & (byte <= EQUALS) | (byte == BAR) | (byte > 0xE1)
        )
    return count


@kernel
def find_lines(
    text: Bytes, size: int, markers: Bytes, starts: Offsets, ends: Offsets, kinds: Masks
) -> int:
    """Record each line that is not empty, and return their number. An open quote on the line
    at offset n returns -n - 1."""
    at = lines = 0
    while at < size:
        start = at
        first = skip_blanks(text, at, size, False)[0]
        if markers[text[first]] and is_comment(text, first, markers):
            while not is_line_end(text[at]):
                at += 1
            found = COMMENT
        else:
            at, found = survey(text, at, size)
            if at < 0:
                return -start - 1
        starts[lines], ends[lines], kinds[lines] = start, at, found
        lines += at > first
        at += 1
    return lines


@kernel
def find_kinds(text: Bytes, starts: Offsets, ends: Offsets, count: int, kinds: Masks) -> int:
    for span in range(count):
        kinds[span] = survey(text, widened(starts[span]), widened(ends[span]))[1]
    return 0


def next_cut(text: Bytes, at: int, end: int, separators: int, is_first: Any) -> tuple[int, int]:
    """Return where the cell that starts here ends, and where the next starts (-1 for none)."""
    start = at
    while True:
        while not BYTE_KINDS[text[at]]:
            at += 1
        if at >= end:
            return end, -1
        if text[at] == QUOTE:
            opens = at == start or BYTE_KINDS[text[at - 1]] or text[at - 1] == OPEN_BRACKET
            at = (after_quotes(text, at, end, True) if opens else 0) or at + 1
            continue
        cell_end = at
        at, blanks = skip_blanks(text, at, end, not separators & TAB)
        if at >= end:
            return cell_end, -1
        kind, length = separator_at(text, at)
        if kind & separators:
            return cell_end, at + length
        if not blanks:
            at += length
        elif (
            separators & REMARK and starts_remark(text, at) and (separators & SPACE or not is_first)
        ):
            return cell_end, -1
        elif separators & (SPACE if blanks == SPACE else SPACE | GAP):
            return cell_end, at


@kernel
def split_cells(
    text: Bytes,
    starts: Offsets,
    ends: Offsets,
    count: int,
    separators: int,
    fallback: int,
    firsts: Offsets,
    cell_starts: Offsets,
    cell_ends: Offsets,
) -> int:
    """Cut each span into trimmed cells, less the empty ones at its end. A span without any of
    `separators` is cut at `fallback`. Return the number of cells."""
    cells = 0
    for span in range(count):
        firsts[span] = first = kept = cells
        at, end, active = widened(starts[span]), widened(ends[span]), separators
        while at >= 0:
            if BYTE_KINDS[text[at]]:
                at = skip_blanks(text, at, end, not active & TAB)[0]
            cell_end, following = next_cut(text, at, end, active, cells == first)
            if following < 0 and cells == first and fallback & ~active:
                active |= fallback
                continue
            cell_starts[cells], cell_ends[cells] = at, cell_end
            cells += 1
            if cell_end > at and not (cell_end == at + 2 and text[at] == text[at + 1] == QUOTE):
                kept = cells
            at = following
        cells = kept
    firsts[count] = cells
    return cells


@kernel
def pick_column(
    firsts: Offsets,
    cell_starts: Offsets,
    cell_ends: Offsets,
    count: int,
    column: int,
    starts: Offsets,
    ends: Offsets,
) -> int:
    """Copy out one cell of each row; a row too short gives an empty one."""
    for row in range(count):
        cell = firsts[row] + column
        present = cell < firsts[row + 1]
        starts[row] = cell_starts[cell] if present else 0
        ends[row] = cell_ends[cell] if present else 0
    return 0


def leading_bytes(text: Bytes, at: Any, length: Any) -> Any:
    word = load_word(text, at)
    return word if length >= 8 else word & ((np.uint64(1) << np.uint64(8 * length)) - np.uint64(1))


def word_key(text: Bytes, start: Any, length: Any) -> tuple[Any, Any]:
    """Return 96 bits that are a short word itself, and a fingerprint of a longer one."""
    head = leading_bytes(text, start, length)
    if length <= INLINE_BYTES:
        return head, leading_bytes(text, start + 8, max(length - 8, 0))
    for done in range(8, length, 8):
        head = (head ^ (head >> np.uint64(29))) * MIX + leading_bytes(
            text, start + done, length - done
        )
    return head, np.uint64(0xFF000000 | (length & 0xFFFFFF))


def slot_of(head: Any, tail: Any, bits: int) -> Any:
    mixed = head * MIX + tail
    return np.int64(((mixed ^ (mixed >> np.uint64(32))) * MIX) >> np.uint64(64 - bits))


def same_bytes(text: Bytes, start: Any, pool: Bytes, other: Any, length: Any) -> Any:
    for done in range(0, length, 8):
        if leading_bytes(text, start + done, length - done) != leading_bytes(
            pool, other + done, length - done
        ):
            return False
    return pool[other + length] == NUL


@kernel
def number_words(
    text: Bytes,
    starts: Offsets,
    ends: Offsets,
    count: int,
    table: Words,
    bits: int,
    pool: Bytes,
    pool_starts: Longs,
    known: Longs,
    numbers: Offsets,
) -> int:
    """Give each span the number of its word, adding new words to `pool`, each ended by a NUL.

    `table` is an open-addressing hash table of two words a slot. `known[0]` counts its entries.
    Return how many spans were done: fewer than `count` once it is half full.
    """
    words = known[0]
    for span in range(count):
        if span + LOOKAHEAD < count:
            start = np.int64(starts[span + LOOKAHEAD])
            head, tail = word_key(text, start, ends[span + LOOKAHEAD] - start)
            prefetch(table, 2 * slot_of(head, tail, bits))
        start = np.int64(starts[span])
        length = ends[span] - start
        head, tail = word_key(text, start, length)
        slot = slot_of(head, tail, bits)
        while True:
            entry = table[2 * slot + 1]
            number = np.int64(entry >> np.uint64(32)) - 1
            if number < 0 or (
                table[2 * slot] == head
                and entry & np.uint64(0xFFFFFFFF) == tail
                and (
                    length <= INLINE_BYTES
                    or same_bytes(text, start, pool, pool_starts[number], length)
                )
            ):
                break
            slot = (slot + 1) & ((1 << bits) - 1)
        if number < 0:
            if 2 * words >= 1 << bits:
                return span
            number, place = words, pool_starts[words]
            for done in range(0, length, 8):
                copy_word(pool, place + done, text, start + done)
            pool[place + length] = NUL
            known[0] = words = words + 1
            pool_starts[words] = place + length + 1
            table[2 * slot], table[2 * slot + 1] = head, (np.uint64(words) << np.uint64(32)) | tail
        numbers[span] = number
    return count
