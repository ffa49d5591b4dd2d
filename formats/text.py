"""A table as a stream of UTF-8 in one of the text formats."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from graphfriends.formats import render
from graphfriends.formats.styles import Style, TextFormat, style_of
from graphfriends.model import attributes
from graphfriends.model.attributes import Value
from graphfriends.model.table import Block, Kind, Table
from graphfriends.native.threads import in_order

# Up to this many cells, interpreting the kernel is quicker than linking it.
INTERPRETED_CELLS = 2000
# No format escapes a name that has only these characters and is not padded.
PLAIN_BYTES = bytes(filter(lambda byte: re.match(rb"[\w./\xff]", bytes([byte])), range(256)))
# Pieces are kept apart by a byte that UTF-8 never uses.
BREAK, BREAK_TEXT = b"\xff", "\udcff"

_SPELLINGS = {
    Kind.NAME: render.PIECE,
    Kind.FLAG: render.PIECE,
    Kind.COUNT: render.INTEGER,
    Kind.SCORE: render.DECIMAL,
    Kind.NAMES: render.LIST,
    Kind.VALUE: render.PIECE,
    Kind.MOMENT: render.MOMENT,
}


def as_text(
    table: Table, format: TextFormat, on_terminal: bool = False
) -> Iterator[bytes | memoryview]:
    style = style_of(format, table.columns, on_terminal)
    renderer = _Renderer(table, style)
    yield style.opening.encode()
    skip = len(style.between_rows)  # it stands before every row but the first
    for text in in_order(renderer.render, (block for block in table.blocks if block.height)):
        yield text[skip:]
        skip = 0
    yield style.closing.encode()


def _joined(pieces: Sequence[str]) -> bytes:
    return (BREAK_TEXT.join(pieces) + BREAK_TEXT).encode(errors="surrogateescape")


def _spelled(names: Sequence[str], spell: Callable[[str], str]) -> bytes:
    """Spell every name; where all are plain, as ids are, without a call for each."""
    joined = _joined(names)
    if joined.translate(None, PLAIN_BYTES):
        return _joined([spell(name) for name in names])
    before, after = spell("x").encode().split(b"x")
    return before + joined[:-1].replace(BREAK, after + BREAK + before) + after + BREAK


def _spelled_values(values: Sequence[Value], style: Style) -> bytes:
    def spell(value: Value) -> str:
        text = attributes.as_text(value)
        return text if isinstance(value, int | float) else style.name(text)

    texts = [value for value in values if isinstance(value, str)]
    if len(texts) == len(values):
        return _spelled(texts or [""], style.name)
    return _joined(list(map(spell, values)))


class _Renderer:
    """Holds every piece of text that a row can contain, each escaped once."""

    def __init__(self, table: Table, style: Style) -> None:
        self.titles = list(style.prefixes)
        kinds = [table.columns[title] for title in self.titles]
        first_prefix, *prefixes = style.prefixes.values()
        fixed = [style.null, *style.brackets, "[]", style.quote, style.between_rows + first_prefix]
        fixed += [*prefixes, style.row_end, "false", "true"]
        names = list(table.names) or [""]
        parts = [_joined(fixed), _spelled(names, style.name)]
        if Kind.NAMES in kinds:
            parts.append(_spelled(names, style.member))
        first_piece = {
            Kind.FLAG: len(fixed) - 2,
            Kind.NAME: len(fixed),
            Kind.NAMES: len(fixed) + len(names),
        }
        first_pieces = {title: first_piece.get(table.columns[title], 0) for title in self.titles}
        name_pieces = slice(len(fixed), len(fixed) + len(names) * (len(parts) - 1))
        self.first_values: dict[str, int] = {}
        pieces = name_pieces.stop
        for title, values in table.values.items():
            parts.append(_spelled_values(values, style))
            self.first_values[title], pieces = pieces, pieces + (len(values) or 1)
        # numpy's own memory has large pages, which makes a look-up among millions much quicker.
        self.pool = np.concatenate([np.frombuffer(part, np.uint8) for part in [*parts, bytes(8)]])
        self.starts = np.concatenate([[0], np.flatnonzero(self.pool == BREAK[0]) + 1])
        self.lengths = np.diff(self.starts)
        self.spellings = np.array([_SPELLINGS[kind] for kind in kinds])
        self.first_pieces = np.array(list((first_pieces | self.first_values).values()))
        longest = int(self.lengths[name_pieces].max())
        self.row_bytes = len(parts[0]) + len(kinds) * max(longest, render.LONGEST_NUMBER)
        self.member_bytes = longest + len(style.brackets[1])

    def render(self, block: Block) -> memoryview:
        cells = np.concatenate([block.cells[title] for title in self.titles], dtype=np.int64)
        # An upper bound; pages that are never written cost nothing.
        room = block.height * self.row_bytes + len(block.members) * self.member_bytes + 8
        for title, first in self.first_values.items():
            room += int(self.lengths[first + block.cells[title]].sum())
        out = np.empty(room, np.uint8)
        small = len(cells) + len(block.members) <= INTERPRETED_CELLS
        length = (render.render_rows.interpreted if small else render.render_rows)(
            cells,
            block.height,
            len(self.titles),
            self.spellings,
            self.first_pieces,
            block.members,
            self.pool,
            self.starts,
            out,
        )
        return out.data[:length]
