"""What shows only when several documents are looked at together."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from graphfriends.graph.building import alone
from graphfriends.loader.reader.blocks import parse
from graphfriends.loader.reader.cutting import CutText, all_rows
from graphfriends.loader.reader.decide import decide
from graphfriends.loader.reader.dialect import Dialect
from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.doubt import OnlyPeople, Undecided
from graphfriends.loader.reader.filters import with_filters
from graphfriends.loader.reader.matrix import NotSquare
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.parser import Parsed
from graphfriends.loader.reader.text import Text
from graphfriends.model.errors import AmbiguousInput

POOLED_BYTES = 16 * 10**6
LARGEST_MATRIX_BYTES = 256 * 10**6

PeopleTables = list[tuple[Document, OnlyPeople]]


def decided(
    documents: Iterable[Document], options: InputOptions, people: PeopleTables | None = None
) -> Iterator[tuple[Document, Dialect]]:
    """Give each document its dialect. One whose layout is unclear alone, as a small part of
    Hadoop's output may be, is weighed together with the others that have no header. Tables of
    people are set aside in `people`, if that is given."""
    unclear: list[tuple[Document, Undecided]] = []
    pooled: list[bytes] = []
    sheets: list[tuple[str, bool]] = []
    for document in documents:
        try:
            document, dialect = _decided_alone(document, options)
        except Undecided as doubt:
            document = replace(document, rest=list(document.rest))
            if isinstance(doubt, OnlyPeople) and people is not None:
                people.append((document, doubt))
                continue
            if document.sheet:
                doubt.advice += (
                    " If this sheet holds no friendships, name the one that does with --sheet."
                )
            if not isinstance(document.first, CutText) or {"layout": "lists"} not in doubt.choices:
                raise
            unclear.append((document, doubt))
            pooled.append(_bytes_of(document.first))
            continue
        is_bare = isinstance(document.first, CutText) and not (dialect.header or dialect.preamble)
        if is_bare and sum(map(len, pooled)) < POOLED_BYTES:
            pooled.append(_bytes_of(document.first))
        if document.sheet:
            sheets.append((document.sheet, bool(dialect.header) or dialect.is_matrix))
            _refuse_notes(document.label, sheets)
        is_empty = not (dialect.header or len(all_rows(document.first, dialect)))
        yield document, dialect if is_empty else with_filters(document, dialect, options)
    if unclear:
        dialect = _decided_together(unclear[0], pooled, options)
        yield from ((one, with_filters(one, dialect, options)) for one, _ in unclear)


def _bytes_of(block: object) -> bytes:
    return block.text.data[: block.text.size] if isinstance(block, CutText) else b""


def _decided_alone(document: Document, options: InputOptions) -> tuple[Document, Dialect]:
    try:
        return document, decide(document, options)
    except NotSquare:  # a matrix must be seen whole
        parts = [_bytes_of(document.first)]
        for block in document.rest:
            parts.append(_bytes_of(block))
            if not parts[-1] or sum(map(len, parts)) > LARGEST_MATRIX_BYTES:
                raise
        if len(parts) == 1:
            raise
    whole = replace(document, first=CutText(Text(document.label, b"".join(parts))), rest=())
    return whole, decide(whole, options)


def _decided_together(
    first: tuple[Document, Undecided], pooled: list[bytes], options: InputOptions
) -> Dialect:
    document, doubt = first
    if len(pooled) > 1:
        together = replace(document, first=CutText(Text("", b"\n".join(pooled))))
        try:
            return replace(decide(together, replace(options, header=False)), preamble=0)
        except AmbiguousInput:
            pass
    raise doubt


def _refuse_notes(label: str, sheets: list[tuple[str, bool]]) -> None:
    """Beside a sheet with a header, one without is probably notes."""
    if len({has_header for _, has_header in sheets}) > 1:
        table, notes = (
            next(name for name, has in sheets if has is wanted) for wanted in (True, False)
        )
        raise AmbiguousInput(
            f"{label.rpartition(', sheet ')[0]}: sheet {table} has a header and sheet "
            f"{notes} has none, so one may hold no friendships.",
            f"Choose with --sheet {shlex.quote(table)}",
        )


def people_in(
    table: Document, doubt: OnlyPeople, others: list[Parsed], options: InputOptions
) -> Parsed:
    """Read a table of nodes by whichever of its columns the friendships name people by."""
    named = pl.concat([pl.Series(dtype=pl.String), *(part.edges.names for part in others)]).unique()
    best, most = None, len(named) // 2
    for key in doubt.keys:
        dialect = replace(
            doubt.dialect, person=key, friends=(len(doubt.dialect.header),), friends_run_on=False
        )
        found = parse(replace(table, has_roles=True, rest=()), dialect, options)
        for block in table.rest:
            more = parse(
                replace(table, has_roles=True, first=block, rest=()),
                replace(dialect, preamble=0),
                options,
            )
            found.edges.names.append(more.edges.names)
        if (count := int(named.is_in(found.edges.names.implode()).sum())) > most:
            best, most = found, count
    if best is None:
        raise doubt
    return replace(
        best,
        edges=alone(best.edges.names),
        dialect=replace(best.dialect, friends=()),
    )
