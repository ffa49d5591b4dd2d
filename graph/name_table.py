"""Everyone's names as bytes, with a hash table, so that a kernel can take names and give them.

A dictionary of a million names would take six times the memory, and a second to make.
"""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
lazy import polars as pl

from graphfriends.model.arrays import NOBODY, Bytes, Ids, Longs
from graphfriends.native.kernel import kernel

# Other threads get the interpreter between two blocks.
NAMES_A_BLOCK = 1 << 13
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def packed(names: Sequence[str]) -> bytes:
    """Each name in UTF-8, and a NUL after it."""
    return "\0".join([*names, ""]).encode()


class NameTable(NamedTuple):
    text: Bytes  # packed
    starts: Longs
    slots: Ids  # open addressing; NOBODY where free
    mask: int
    seed: int  # random, so that nobody can choose names that collide

    @classmethod
    def of(cls, names: pl.Series) -> NameTable | None:
        """Return None if a name holds a NUL, as one that someone else stored may."""
        firsts = range(0, len(names), NAMES_A_BLOCK)
        blocks = (packed(names.slice(first, NAMES_A_BLOCK).to_list()) for first in firsts)
        text = np.frombuffer(b"".join(blocks), np.uint8)
        starts = np.append(0, np.flatnonzero(text == 0) + 1)
        if len(starts) != len(names) + 1:
            return None
        slots = np.full(2 << len(names).bit_length(), NOBODY, np.uint32)
        table = cls(text, starts, slots, len(slots) - 1, int.from_bytes(os.urandom(7)))
        fill_slots(table, len(names))
        return table

    def known_ids(self, names: list[str]) -> Ids:
        names = [name for name in names if "\0" not in name]
        ids = np.empty(len(names), np.uint32)
        _look_up(self, np.frombuffer(packed(names), np.uint8), len(names), ids)
        return ids.compress(ids != NOBODY)


def slot_for(table: NameTable, text: Bytes, start: Any) -> tuple[Any, Any]:
    """Return the slot of the name at `start`, or the free one that it would get, and its end."""
    mixed, end = np.uint64(table.seed), start
    while text[end]:
        mixed = (mixed ^ np.uint64(text[end])) * MULTIPLIER
        mixed ^= mixed >> np.uint64(32)
        end += 1
    slot = np.int64(mixed >> np.uint64(1)) & table.mask
    while table.slots[slot] != NOBODY:
        theirs, ours = table.starts[table.slots[slot]], start
        while ours < end and table.text[theirs] == text[ours]:
            theirs, ours = theirs + 1, ours + 1
        if ours == end and not table.text[theirs]:
            break
        slot = (slot + 1) & table.mask
    return slot, end


@kernel
def fill_slots(table: NameTable, count: int) -> int:
    for person in range(count):
        table.slots[slot_for(table, table.text, table.starts[person])[0]] = person
    return 0


def look_up(table: NameTable, text: Bytes, count: int, ids: Ids) -> int:
    """Number so many packed names, and return how many are unknown."""
    start, unknown = np.int64(0), 0
    for place in range(count):
        slot, end = slot_for(table, text, start)
        ids[place], start = table.slots[slot], end + 1
        unknown += ids[place] == NOBODY
    return unknown


_look_up = kernel(look_up)
