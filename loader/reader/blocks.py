"""Reads a document by the reading of its first block, which each later block must bear out."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from graphfriends.graph.building import merge
from graphfriends.loader.reader.column_words import Role, role_of
from graphfriends.loader.reader.cutting import Block, CutText, all_rows
from graphfriends.loader.reader.decide import decide
from graphfriends.loader.reader.dialect import Dialect
from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.filters import with_filters
from graphfriends.loader.reader.layout import WIDEST_PAIRS
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.parser import Parsed, Parser
from graphfriends.loader.reader.separators import union
from graphfriends.loader.reader.text import Rows, Text
from graphfriends.model.errors import BadInput
from graphfriends.native.threads import in_order


def parse(document: Document, dialect: Dialect, options: InputOptions) -> Parsed:
    parser = Parser(document, dialect, options)
    parser.add(document.first)
    seen = None

    def cut_ahead(block: Block) -> Block:
        with suppress(BadInput):  # it is raised again in its turn, if the dialect still holds
            all_rows(block, parser.dialect)
        return block

    for block in in_order(cut_ahead, document.rest, threads=1):
        seen = seen or _shapes(document.first, dialect)
        if not (shapes := _shapes(block, parser.dialect)) <= seen:
            parser.dialect = _decided_again(document, block, parser.dialect, options)
            seen |= shapes
        parser.add(block, is_first=False)
    return parser.result()


def _shapes(block: Block, dialect: Dialect) -> set[tuple[str, int]]:
    """Return all that a reading rests on and a later block could change."""
    if isinstance(block, Rows):
        is_plural = role_of(dialect.column_name(dialect.friends[0])) is Role.FRIENDS
        return {("cells", union(block.column(dialect.friends[0]).kinds()) if is_plural else 0)}
    _, kinds, comments = block.lines(dialect)
    widths = np.bincount(all_rows(block, dialect).widths.clip(max=WIDEST_PAIRS + 1))
    return {
        *(("separators", kind) for kind in np.flatnonzero(np.bincount(kinds)).tolist()),
        *(("width", width) for width in np.flatnonzero(widths).tolist()),
        *(("comment", byte) for byte in np.unique(block.text.bytes[comments.starts + 1]).tolist()),
    }


def _decided_again(
    document: Document, block: Block, dialect: Dialect, options: InputOptions
) -> Dialect:
    """Decide with the new block too. That must not change what has been read."""
    first, both = document.first, block
    if isinstance(first, CutText) and isinstance(block, CutText):
        both = CutText(
            Text(
                first.label,
                first.text.data[: first.text.size] + block.text.data[: block.text.size],
                None,
            )
        )
    evidence = replace(document, first=both, rest=())
    again = with_filters(evidence, decide(evidence, options), options)
    opening = replace(document, rest=())
    if (
        again != dialect
        and len({merge([parse(opening, one, options).edges])[0].digest for one in (again, dialect)})
        > 1
    ):
        raise BadInput(
            f"{document.label} starts as {dialect}, but further on reads as {again}.",
            "Choose with --layout, or split the file where it changes.",
        )
    return replace(again, flags=tuple(sorted({*again.flags, *dialect.flags})))
