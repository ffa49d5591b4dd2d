"""Steps that refine a dialect from the rows it gives, with or without a header."""

import re
from dataclasses import replace

import numpy as np

from graphfriends.loader.reader import scan
from graphfriends.loader.reader.dialect import Dialect
from graphfriends.loader.reader.header import column_index
from graphfriends.loader.reader.options import InputOptions, Layout
from graphfriends.loader.reader.parse import CutText
from graphfriends.loader.reader.separators import (
    CELLS_WEIGHED,
    Cells,
    cuts_heads,
    cuts_lone_lines,
    friend_separators,
    union,
)
from graphfriends.loader.reader.text import Rows, Spans
from graphfriends.model.errors import BadInput


def with_asked_columns(label: str, dialect: Dialect, options: InputOptions) -> Dialect:
    if not options.columns:
        return dialect
    person = column_index(label, dialect.header, options.columns[0])
    friend = column_index(label, dialect.header, options.columns[1], skip=person)
    if person == friend:
        raise BadInput(f"{label}: --columns names the same column twice.")
    return replace(dialect, person=person, friends=(friend,))


def cells_of(rows: Rows, dialect: Dialect, all_friends: bool) -> Cells:
    heads, was_cut = rows.column(dialect.person), rows.widths > 1
    # `Mary Ann,` has its separator, so it is a person and no row in another dialect.
    uncut = np.flatnonzero(rows.widths == 1)
    rest = Spans(heads.text, rows.cells.ends[rows.firsts[uncut]], rows.lines.ends[uncut])
    was_cut[uncut] = (rest.kinds() != 0) | (rest.first_bytes() == scan.HT)
    friends = rows.columns(dialect.friends, onwards=all_friends)[0]
    filled = heads.lengths > 0
    return Cells(heads[was_cut & filled], friends, heads[~was_cut & filled])


def has_other_separators(cut_text: CutText, dialect: Dialect) -> bool:
    kinds = cut_text.lines(dialect)[1][dialect.preamble :]
    used = dialect.separators | (scan.GAP if dialect.separators & scan.SPACE else 0)
    return bool(union(kinds) & ~used)


def with_mixed_lines(cut_text: CutText, dialect: Dialect, layout: Layout | None) -> Dialect:
    """Add the separators that some lines use in place of the main one."""
    cells = cells_of(cut_text.rows(dialect), dialect, all_friends=False)
    for kind in cells.present():
        if not dialect.header and cuts_heads(cells, kind):
            dialect = replace(dialect, separators=dialect.separators | kind)
        elif cuts_lone_lines(cells, kind, layout):
            dialect = replace(dialect, fallback=dialect.fallback | kind)
        else:
            continue
        cells = cells_of(cut_text.rows(dialect), dialect, all_friends=False)
    return dialect


def with_lists_in_cells(cut_text: CutText, dialect: Dialect, layout: Layout | None) -> Dialect:
    """Find what separates the friends that share one cell, quoted or under a header."""
    found = cells_of(cut_text.rows(dialect), dialect, dialect.friends_run_on)
    cells = Cells(found.heads.unquoted(), found.friends.unquoted(), found.lone)
    if not layout and not cells.heads_are_distinct:
        return dialect
    within = 0
    used = scan.TAB  # whatever the columns' separator, it may stand in a quoted cell too
    while kind := friend_separators(cells, used | within, layout, needs_proof=True):
        within |= kind
        cells = replace(cells, friends=cells.friends.split(kind).cells)
    return replace(dialect, layout="lists", within_cells=within) if within else dialect


def with_brackets(cut_text: CutText, dialect: Dialect) -> Dialect:
    """Is every row written like `(1, 2)`, or every list like `[2, 3]`?"""
    lines = cut_text.lines(dialect)[0][dialect.preamble :].spread(CELLS_WEIGHED)
    if not len(lines) or not re.search(r"[\])}]", lines.raw(0)):
        return dialect
    rows = lines.split(dialect.separators, dialect.fallback)
    opens = np.zeros(len(rows), bool)
    for column in (dialect.person, dialect.friends[0]):
        opens |= rows.column(column).strings().str.contains(r"^[\[({]").to_numpy()
    closes = lines.strings().str.contains(r"[\])}]").to_numpy()
    return replace(dialect, brackets=bool((opens & closes)[rows.widths > 1].all()))
