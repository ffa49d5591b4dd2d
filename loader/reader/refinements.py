"""Finds the further separators of a file: on some of its lines, or within its cells."""

import re
from dataclasses import replace

import numpy as np

from graphfriends.loader.reader import scan
from graphfriends.loader.reader.column_words import Role, role_of
from graphfriends.loader.reader.cutting import Block, CutText, data_rows
from graphfriends.loader.reader.dialect import BLANKS, Dialect
from graphfriends.loader.reader.options import Layout
from graphfriends.loader.reader.separators import (
    CELLS_WEIGHED,
    Cells,
    cuts_heads,
    cuts_lone_lines,
    friend_separators,
    union,
)
from graphfriends.loader.reader.text import Rows, Spans


def markers_that_start_names(cut_text: CutText) -> str:
    """`#ann` heads a row, and is no comment, in a file that lists friends such as `#bob`."""
    lines, kinds, comments = cut_text.lines(Dialect())
    tight = comments[~np.isin(lines.text.bytes[comments.starts + 1], list(b" #%`\r\n"))]
    markers = set(tight.first_bytes().tolist()) & set(b"#%")
    if not markers or not len(lines):
        return ""
    cells = lines.split(union(kinds) & ~BLANKS or scan.SPACE).cells
    first_bytes = cells[cells.lengths > 1].first_bytes()
    return "".join(chr(marker) for marker in sorted(markers) if marker in first_bytes)


def cells_of(rows: Rows, dialect: Dialect, all_friends: bool) -> Cells:
    heads, was_cut = rows.column(dialect.person), rows.widths > 1
    # `Mary Ann,` has its separator, so it is a person and no row in another dialect.
    uncut = np.flatnonzero(rows.widths == 1)
    ends = rows.lines.ends[uncut]
    rest = Spans(heads.text, np.minimum(rows.cells.ends[rows.firsts[uncut]], ends), ends)
    was_cut[uncut] = rows.numbers is not None or (rest.kinds() != 0) | (
        rest.first_bytes() == scan.HT
    )
    friends = rows.columns(dialect.friends, onwards=all_friends)[0]
    filled = heads.lengths > 0
    return Cells(heads[was_cut & filled], friends, heads[~was_cut & filled])


def has_other_separators(block: Block, dialect: Dialect) -> bool:
    """Does a text have separators that the dialect does not cut at?"""
    if not isinstance(block, CutText):
        return False
    kinds = block.lines(dialect)[1][dialect.preamble :]
    used = dialect.separators | (scan.GAP if dialect.separators & scan.SPACE else 0)
    return bool(union(kinds) & ~used)


def with_mixed_lines(block: Block, dialect: Dialect, layout: Layout | None) -> Dialect:
    """Add the separators that some lines use in place of the main one."""
    cells = cells_of(data_rows(block, dialect), dialect, all_friends=False)
    for kind in cells.present():
        if not dialect.header and cuts_heads(cells, kind):
            dialect = replace(dialect, separators=dialect.separators | kind)
        elif cuts_lone_lines(cells, kind, layout):
            dialect = replace(dialect, fallback=dialect.fallback | kind)
        else:
            continue
        cells = cells_of(data_rows(block, dialect), dialect, all_friends=False)
    return dialect


def with_friend_separators(block: Block, dialect: Dialect, layout: Layout | None) -> Dialect:
    """Add the separators that stand between friends, on lines with no header above them."""
    while has_other_separators(block, dialect):
        cells = cells_of(data_rows(block, dialect), dialect, dialect.friends_run_on)
        used = dialect.separators & ~scan.REMARK
        if not (kind := friend_separators(cells, used, layout, needs_proof=dialect.friends_run_on)):
            break
        # The fallback cuts only lines with no main separator, and such a line may now have one.
        dialect = replace(dialect, separators=dialect.separators | dialect.fallback | kind)
    return dialect


def with_lists_in_cells(
    block: Block, dialect: Dialect, layout: Layout | None, is_typed: bool
) -> Dialect:
    """Find what separates the friends that share one cell: quoted, under a header or in a sheet."""
    is_plain = isinstance(block, CutText) and b'"' not in block.text.data
    if is_plain and not (dialect.header and has_other_separators(block, dialect)):
        return dialect
    found = cells_of(data_rows(block, dialect), dialect, dialect.friends_run_on)
    cells = Cells(found.heads.unquoted(), found.friends.unquoted(), found.lone)
    if not union(cells.kinds[1]) or not (layout or cells.heads_are_distinct):
        return dialect
    # Under a title for one friend, a few cells that could be cut are names.
    title = dialect.column_name(dialect.friends[0])
    is_singular = not layout and title.isascii() and role_of(title) is Role.FRIEND
    if is_singular and 2 * np.count_nonzero(cells.kinds[1]) <= len(cells.friends):
        return dialect
    # Whatever the columns' separator, it may stand in a quoted cell too.
    within, ruled_out = (
        0,
        scan.TAB | (scan.SPACE if is_typed and not _are_numbers(cells.heads) else 0),
    )
    while kind := friend_separators(cells, ruled_out | within, layout, needs_proof=True):
        within |= kind
        cells = replace(cells, friends=cells.friends.split(kind).cells)
    return replace(dialect, layout="lists", within_cells=within) if within else dialect


def _are_numbers(cells: Spans) -> bool:
    return cells.spread(CELLS_WEIGHED).strings().str.contains(r"^\d+$").all()


def with_brackets(block: Block, dialect: Dialect) -> Dialect:
    """Is every row written like `(1, 2)`, or every list like `[2, 3]`?"""
    rows = data_rows(block, dialect)[:CELLS_WEIGHED]
    rows = rows[rows.widths > 1]
    if not len(rows) or not re.search(r"[\])}]", "".join(rows.row(0))):
        return dialect
    people = [rows.column(index).strings() for index in (dialect.person, dialect.friends[0])]
    opens = people[0].str.contains(r"^[\[({]") | people[1].str.contains(r"^[\[({]")
    closes = np.logical_or.reduceat(
        rows.cells.strings().str.contains(r"[\])}]").to_numpy(), rows.firsts[:-1]
    )
    return replace(dialect, brackets=bool((opens.to_numpy() & closes).all()))
