"""From a document's first block, and the user's options, to its one reading or to a refusal."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import polars as pl

from graphfriends.loader.reader import scan
from graphfriends.loader.reader.column_words import PEOPLE_ROLES, Role, role_of
from graphfriends.loader.reader.columns import CELLS_WEIGHED, INTEGER, Column
from graphfriends.loader.reader.cutting import Block, CutText, all_rows, data_rows
from graphfriends.loader.reader.dialect import (
    BLANKS,
    COMMENT_MARKERS,
    EXPORTED_WITH_DATES,
    Dialect,
    kinds_in,
)
from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.doubt import Choice, OnlyPeople, Undecided
from graphfriends.loader.reader.header import are_column_words, column_index, find_header
from graphfriends.loader.reader.headless import title_rows, without_header
from graphfriends.loader.reader.matrix import matrix_pairs
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.parser import first_pairs
from graphfriends.loader.reader.refinements import (
    has_other_separators,
    markers_that_start_names,
    with_brackets,
    with_lists_in_cells,
    with_mixed_lines,
)
from graphfriends.loader.reader.roles import people_columns
from graphfriends.loader.reader.separators import main_separator
from graphfriends.loader.reader.text import Rows, Spans
from graphfriends.model.errors import BadInput

CHOICES_SHOWN = 4
NO_CHOICE = "If it has two columns of people, name them with --columns."

_MATRIX_MARKET = re.compile(r"%+\s*MatrixMarket", re.IGNORECASE)
_AS_EXPORTED = r"^(\d{4}-\d\d-\d\d([T ][\d:.]+(Z|\+00:00))?)?$"
_KONECT = re.compile(r"%\s*(a?sym|bip)\b")


def decide(document: Document, options: InputOptions) -> Dialect:
    """`filters.with_filters` completes it."""
    # A condition on a folder's column says nothing of the file's own header.
    in_file = tuple(c for c in options.where if not any(map(c.is_on, document.folders)))
    options = replace(options, where=in_file)
    try:
        return _reading(document, options)
    except Undecided as doubt:
        working = dict(_working(document, options, doubt.choices, {}))
        shown = "".join(list(working.values())[:CHOICES_SHOWN])
        doubt.advice += f"If one of these is right, pass it:{shown}" if shown else NO_CHOICE
        raise


def _working(
    document: Document, options: InputOptions, choices: tuple[Choice, ...], earlier: Choice
) -> Iterator[tuple[Dialect, str]]:
    """Yield each choice that settles the reading, with the first friendships that it gives."""
    for choice in (earlier | one for one in choices[: 2 * CHOICES_SHOWN]):
        chosen = replace(options, **choice)
        with suppress(BadInput):
            try:
                dialect = _reading(document, chosen)
            except Undecided as next_doubt:
                if not earlier:
                    yield from _working(document, options, next_doubt.choices, choice)
                continue
            pairs = ", ".join(map(" -- ".join, first_pairs(document, dialect, chosen)))
            arguments = shlex.join(InputOptions(**choice).as_arguments())
            yield dialect, f"\n  {arguments}  reads {pairs or 'no friendship'}"


def _reading(document: Document, options: InputOptions) -> Dialect:
    block, dialect, comment = document.first, Dialect(), ""
    if document.has_roles:
        return _with_asked_columns(block, Dialect(header=document.titles or ()), options)
    if isinstance(block, CutText):
        dialect = replace(dialect, name_starts=markers_that_start_names(block))
        lines, kinds, comments = block.lines(dialect)
        if not len(lines):
            return dialect
        above = [
            comments.raw(i).strip()
            for i in range(min(len(comments), 100))
            if comments.starts[i] < lines.starts[0]
        ]
        if above and (_MATRIX_MARKET.match(above[0]) or _KONECT.match(above[0])):
            return _with_asked_columns(
                block, _after_banner(block.label, above[0], dialect), options
            )
        dialect = replace(dialect, separators=main_separator(lines, kinds))
        comment = above[-1].lstrip(COMMENT_MARKERS) if above else ""

    if not (options.layout or options.columns) and matrix_pairs(
        all_rows(block, dialect), document.titles
    ):
        return replace(dialect, is_matrix=True, header=document.titles or ())
    dialect = _with_header(document, dialect, comment, options)
    if not options.columns and document.titles is None:
        _refuse_person_in_folder(document, dialect.header)
    if dialect.header == EXPORTED_WITH_DATES and not options.columns:
        dates = data_rows(block, dialect).column(2).spread(CELLS_WEIGHED).strings()
        dialect = replace(dialect, is_dated_export=dates.str.contains(_AS_EXPORTED).all())
    if dialect.header:
        dialect = _under_header(document, dialect, options)
    else:
        if isinstance(block, CutText):
            dialect = replace(
                dialect, separators=dialect.separators | scan.REMARK * block.has_remarks()
            )
        dialect = replace(
            dialect, preamble=title_rows(all_rows(block, dialect), dialect.separators)
        )
        if options.since is not None:  # so a further cell is no friend
            options = replace(options, layout=options.layout or "pairs")
        dialect = without_header(block, _with_asked_columns(block, dialect, options), options)
    return replace(dialect, has_float_ids=_has_float_ids(block, dialect))


def _with_header(
    document: Document, dialect: Dialect, comment: str, options: InputOptions
) -> Dialect:
    block = document.first
    if document.titles is not None:
        return replace(dialect, header=document.titles)
    candidates = [dialect]
    if isinstance(block, CutText):  # the rows may be cut by what the header is not
        own = int(block.lines(dialect)[1][0])
        if not own & dialect.separators:
            candidates += [
                replace(dialect, separators=kind) for kind in kinds_in(own & ~BLANKS)[:1]
            ]
    for candidate in candidates:
        rows = all_rows(block, candidate)
        if (index := find_header(rows, options)) is not None:
            titles, below = rows.row(index), rows[index + 1 :]
            if _has_row_names(below, titles):
                titles.insert(0, "")  # R gives its row names no title
            return replace(candidate, header=tuple(titles), has_header_row=True, preamble=index + 1)
    if comment and options.header is not False and comment.count('"') % 2 == 0:
        line = Spans.of(pl.Series([comment]))
        own = int(line.kinds()[0])
        for kind in kinds_in(own & dialect.separators) or kinds_in(own & ~scan.SPACE)[:1]:
            titles, candidate = line.split(kind).row(0), replace(dialect, separators=kind)
            if are_column_words(titles) and len(titles) == all_rows(block, candidate).width:
                return replace(candidate, header=tuple(titles))
    return dialect


def _has_row_names(rows: Rows, titles: list[str]) -> bool:
    if (
        not len(rows)
        or (rows.widths != len(titles) + 1).any()
        or role_of(titles[-1]) is Role.FRIENDS
    ):
        return False
    is_quoted = rows.cells[:1].first_bytes()[0] == scan.QUOTE
    return Column.of(rows, 0).kinds == ["integer"] and (
        is_quoted or (Column.of(rows, 0).is_serial and Column.of(rows, 1).is_text)
    )


def _under_header(document: Document, dialect: Dialect, options: InputOptions) -> Dialect:
    block, titles = document.first, dialect.header
    if options.columns:
        dialect = _with_asked_columns(block, dialect, options)
    elif not dialect.is_export:
        try:
            person, friends = people_columns(
                data_rows(block, dialect), titles, options.holds != "friendships"
            )
        except OnlyPeople as people:
            people.dialect = dialect
            raise
        dialect = replace(dialect, person=person, friends=friends)
    is_plural = role_of(titles[dialect.friends[0]]) is Role.FRIENDS
    layout = (
        "lists" if len(dialect.friends) > 1 else options.layout or ("lists" if is_plural else None)
    )
    if layout == "lists":
        dialect = replace(
            dialect, layout=layout, friends_run_on=dialect.friends[-1] == len(titles) - 1
        )
    if has_other_separators(block, dialect):
        dialect = with_mixed_lines(block, dialect, layout or "pairs")
    # A typed cell is one name, unless its title says that it is a list.
    is_whole = document.titles is not None and (document.exploded is not None or not is_plural)
    if is_whole or options.layout == "pairs" or (dialect.is_export and not layout):
        return dialect
    is_one_each = len(dialect.friends) > 1 and not is_plural
    dialect = with_brackets(block, dialect) if layout else dialect
    return with_lists_in_cells(
        block, dialect, None if is_one_each else layout, is_typed=document.titles is not None
    )


def _with_asked_columns(block: Block, dialect: Dialect, options: InputOptions) -> Dialect:
    found: tuple[int, ...] = ()
    for column in options.columns or ():
        found += (column_index(block.label, dialect.header, column, taken=found),)
    if len(set(found)) < len(found):
        raise BadInput(f"{block.label}: --columns names the same column twice.")
    if len(found) > 2:
        dialect = replace(dialect, layout="lists")
    return replace(dialect, person=found[0], friends=found[1:]) if found else dialect


def _has_float_ids(block: Block, dialect: Dialect) -> bool:
    """pandas writes 2 as 2.0 throughout a column that has a gap."""
    rows = data_rows(block, dialect)
    if dialect.is_export or b".0" not in rows.cells.text.data:
        return False
    samples = [Column.of(rows, index).sample for index in (dialect.person, *dialect.friends)]
    are_floats = {sample.str.ends_with(".0").all() for sample in samples if len(sample)}
    return True in are_floats and all(sample.str.contains(INTEGER).all() for sample in samples)


def _after_banner(label: str, banner: str, dialect: Dialect) -> Dialect:
    if re.search(r"\b(bip|array)\b", banner):
        raise BadInput(f"{label} is a dense or two-sided matrix, not friendships: {banner!r}.")
    has_size_line = bool(_MATRIX_MARKET.match(banner))
    return replace(dialect, separators=scan.TAB | scan.SPACE, preamble=int(has_size_line))


def _refuse_person_in_folder(document: Document, titles: tuple[str, ...]) -> None:
    """Under `user_id=7/`, the lines may hold only the other half of each friendship."""
    if sum(role_of(title) in PEOPLE_ROLES for title in titles) < 2:
        for title in document.folders:
            if role_of(title) in PEOPLE_ROLES:
                raise BadInput(
                    f"{document.label} is under a folder {title}=..., which may name one of its "
                    "people. That is read only for Parquet and JSON.",
                    "If both people are in the file, name their columns, as in --columns 1,2.",
                )
