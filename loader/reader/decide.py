"""From the evidence in a document, and the user's options, to its dialect."""

import re
from dataclasses import replace

import numpy as np

from graphfriends.loader.reader import scan
from graphfriends.loader.reader.column_words import Role, role_of
from graphfriends.loader.reader.dialect import BLANKS, COMMENT_MARKERS, POINTERS, Dialect, kinds_in
from graphfriends.loader.reader.documents import Document
from graphfriends.loader.reader.header import (
    EXPORTED,
    LINES_SEARCHED,
    Header,
    column_index,
    find_header,
    people_columns,
)
from graphfriends.loader.reader.layout import as_lists, choose_layout, status_columns
from graphfriends.loader.reader.options import InputOptions, Layout
from graphfriends.loader.reader.parse import Sheet
from graphfriends.loader.reader.separators import (
    CELLS_WEIGHED,
    Cells,
    cuts_heads,
    cuts_lone_lines,
    friend_separators,
    main_separator,
    union,
)
from graphfriends.loader.reader.text import Rows, Spans
from graphfriends.model.errors import BadInput

_MATRIX_MARKET = re.compile(r"%+\s*MatrixMarket", re.IGNORECASE)
_KONECT = re.compile(r"%\s*(a?sym|bip)\b")
_RULE = re.compile(r"[-+=|: ]*---[-+=|: ]*")


def decide(document: Document, sheet: Sheet, options: InputOptions) -> Dialect:
    dialect = Dialect(markers="" if document.is_table else COMMENT_MARKERS)
    dialect = replace(dialect, name_starts=_markers_that_start_names(sheet, dialect))
    lines, kinds, comments = sheet.lines(dialect)
    if not len(lines):
        return dialect
    label = lines.text.label
    opening = [comments.raw(i).strip() for i in range(min(len(comments), 100))]
    above = [line for i, line in enumerate(opening) if comments.starts[i] < lines.starts[0]]

    if above and (_MATRIX_MARKET.match(above[0]) or _KONECT.match(above[0])):
        dialect = _after_banner(label, above[0], dialect)
        return _with_filters(label, _with_asked_columns(label, dialect, options), options)

    main = scan.TAB if document.is_table else main_separator(lines, kinds)
    last_comment = above[-1].lstrip(COMMENT_MARKERS) if above else ""
    header = find_header(lines, last_comment, main, options, document.has_header)
    if header:
        dialect = _under_header(document, sheet, header, dialect, options)
    else:
        dialect = replace(dialect, separators=main | (0 if document.is_table else scan.REMARK))
        dialect = _without_header(sheet, replace(dialect, preamble=_titles(lines, main)), options)
    return _with_filters(label, dialect, options)


def _markers_that_start_names(sheet: Sheet, dialect: Dialect) -> str:
    """`#ann` heads a row, and is no comment, in a file that lists friends such as `#bob`."""
    lines, kinds, comments = sheet.lines(dialect)
    if not len(comments) or not len(lines):
        return ""
    tight = comments[~np.isin(lines.text.bytes[comments.starts + 1], list(b" #%`\r\n"))]
    markers = set(tight.first_bytes().tolist()) & set(b"#%")
    if not markers:
        return ""
    cells = lines.split(union(kinds) & ~BLANKS or scan.SPACE).cells
    first_bytes = cells[cells.lengths > 1].first_bytes()
    return "".join(chr(marker) for marker in sorted(markers) if marker in first_bytes)


def _after_banner(label: str, banner: str, dialect: Dialect) -> Dialect:
    if re.search(r"\b(bip|array)\b", banner):
        raise BadInput(f"{label} is a dense or two-sided matrix, not friendships: {banner!r}.")
    has_size_line = bool(_MATRIX_MARKET.match(banner))
    return replace(dialect, separators=scan.TAB | scan.SPACE, preamble=int(has_size_line))


def _with_asked_columns(label: str, dialect: Dialect, options: InputOptions) -> Dialect:
    if not options.columns:
        return dialect
    person = column_index(label, dialect.header, options.columns[0])
    friend = column_index(label, dialect.header, options.columns[1], skip=person)
    if person == friend:
        raise BadInput(f"{label}: --columns names the same column twice.")
    return replace(dialect, person=person, friends=(friend,))


def _with_filters(label: str, dialect: Dialect, options: InputOptions) -> Dialect:
    where = tuple(
        (column_index(label, dialect.header, column), values)
        for column, values in options.conditions().items()
    )
    chosen = {index for index, _ in where}
    open_statuses = tuple(index for index in dialect.statuses if index not in chosen)
    return replace(dialect, where=where, statuses=() if options.exclusions else open_statuses)


def _titles(lines: Spans, main: int) -> int:
    """Count the opening lines that are a title: set apart from the rows, and naming nobody."""
    opening = lines[:LINES_SEARCHED]
    rows = opening.split(main)
    data = lines.text.data
    gaps = (data[end:start] for end, start in zip(opening.ends, opening.starts[1:], strict=False))
    apart = [
        index + 1
        for index, gap in enumerate(gaps)
        if re.search(rb"\n\s*\n|\r\r", gap) or rows.widths[index + 1] == 0
    ]
    count = apart[0] if apart else 1
    if len(lines) <= count or (not apart and main & BLANKS):
        return 0
    above, below = lines[:count].split(main), lines[count:].spread(100 * CELLS_WEIGHED).split(main)
    texts = [lines.raw(index) for index in range(count)]
    if apart and not main & BLANKS:
        # Export details come as `key, value`, and give themselves away by a date or a colon.
        reads_as_title = above.widths.max() <= 1 or re.search(r"\d{4}-\d\d|: ", "".join(texts))
    elif apart:
        reads_as_title = count == 1 and above.widths[0] > below.widths.max() == 2
    else:
        is_sentence = re.search(r"\w \w|^sep=", texts[0]) and above.widths[0] <= 1
        reads_as_title = is_sentence and not union(below.cells.kinds()) & BLANKS
    if not reads_as_title or below.widths.max() < 2:
        return 0
    named = lines[:count].split(main | scan.SPACE | union(lines[:count].kinds())).cells.words()
    named = named.append(above.cells.words())
    return 0 if below.cells.words().is_in(named.filter(named != "").implode()).any() else count


def _cells(rows: Rows, dialect: Dialect, all_friends: bool) -> Cells:
    heads, was_cut = rows.column(dialect.person), rows.widths > 1
    # `Mary Ann,` has its separator, so it is a person and no row in another dialect.
    uncut = np.flatnonzero(rows.widths == 1)
    rest = Spans(heads.text, rows.cells.ends[rows.firsts[uncut]], rows.lines.ends[uncut])
    was_cut[uncut] = (rest.kinds() != 0) | (rest.first_bytes() == scan.HT)
    friends = rows.columns(dialect.friends, onwards=all_friends)[0]
    filled = heads.lengths > 0
    return Cells(heads[was_cut & filled], friends, heads[~was_cut & filled])


def _has_other_separators(sheet: Sheet, dialect: Dialect) -> bool:
    kinds = sheet.lines(dialect)[1][dialect.preamble :]
    used = dialect.separators | (scan.GAP if dialect.separators & scan.SPACE else 0)
    return bool(union(kinds) & ~used)


def _with_mixed_lines(sheet: Sheet, dialect: Dialect, layout: Layout | None) -> Dialect:
    """Add the separators that some lines use in place of the main one."""
    cells = _cells(sheet.rows(dialect), dialect, all_friends=False)
    for kind in cells.present():
        if not dialect.header and cuts_heads(cells, kind):
            dialect = replace(dialect, separators=dialect.separators | kind)
        elif cuts_lone_lines(cells, kind, layout):
            dialect = replace(dialect, fallback=dialect.fallback | kind)
        else:
            continue
        cells = _cells(sheet.rows(dialect), dialect, all_friends=False)
    return dialect


def _with_lists_in_cells(sheet: Sheet, dialect: Dialect, layout: Layout | None) -> Dialect:
    """Find what separates the friends that share one cell, quoted or under a header."""
    found = _cells(sheet.rows(dialect), dialect, dialect.friends_run_on)
    cells = Cells(found.heads.unquoted(), found.friends.unquoted(), found.lone)
    if not layout and not cells.heads_are_distinct:
        return dialect
    within = 0
    used = scan.TAB  # whatever the columns' separator, it may stand in a quoted cell too
    while kind := friend_separators(cells, used | within, layout, needs_proof=True):
        within |= kind
        cells = replace(cells, friends=cells.friends.split(kind).cells)
    return replace(dialect, layout="lists", within_cells=within) if within else dialect


def _under_header(
    document: Document, sheet: Sheet, header: Header, dialect: Dialect, options: InputOptions
) -> Dialect:
    lines = sheet.lines(dialect)[0]
    label, titles, preamble = lines.text.label, header.titles, header.line + 1
    dialect = replace(
        dialect,
        separators=header.separator,
        header=titles,
        header_line=lines.raw(header.line) if preamble and not document.has_header else "",
        preamble=preamble + bool(len(lines) > preamble and _RULE.fullmatch(lines.raw(preamble))),
        statuses=tuple(i for i, title in enumerate(titles) if role_of(title) is Role.STATUS),
    )
    if options.columns:
        dialect = _with_asked_columns(label, dialect, options)
    else:
        person, friends = people_columns(label, header)
        dialect = replace(dialect, person=person, friends=friends)
    plural = role_of(titles[dialect.friends[0]]) is Role.FRIENDS or len(dialect.friends) > 1
    layout = options.layout or ("lists" if plural else None)
    if layout == "lists":
        is_last = dialect.friends[-1] == len(titles) - 1
        dialect = replace(dialect, layout=layout, friends_run_on=is_last)
    if document.has_whole_names:
        return dialect
    if _has_other_separators(sheet, dialect) and not document.is_table:
        dialect = _with_mixed_lines(sheet, dialect, layout or "pairs")
    if layout == "lists":
        dialect = _with_lists_in_cells(sheet, _with_brackets(sheet, dialect), layout)
    elif not layout and titles != EXPORTED and _may_hold_lists(sheet, dialect):
        dialect = _with_lists_in_cells(sheet, dialect, None)
    return dialect


def _may_hold_lists(sheet: Sheet, dialect: Dialect) -> bool:
    friends = sheet.rows(dialect).column(dialect.friends[0])
    quoted = scan.QUOTE in friends.first_bytes()
    return quoted or (_has_other_separators(sheet, dialect) and bool(union(friends.kinds())))


def _with_brackets(sheet: Sheet, dialect: Dialect) -> Dialect:
    """Is every row written like `(1, 2)`, or every list like `[2, 3]`?"""
    lines = sheet.lines(dialect)[0][dialect.preamble :].spread(CELLS_WEIGHED)
    if not len(lines) or not re.search(r"[\])}]", lines.raw(0)):
        return dialect
    rows = lines.split(dialect.separators, dialect.fallback)
    opens = np.zeros(len(rows), bool)
    for column in (dialect.person, dialect.friends[0]):
        opens |= rows.column(column).strings().str.contains(r"^[\[({]").to_numpy()
    closes = lines.strings().str.contains(r"[\])}]").to_numpy()
    return replace(dialect, brackets=bool((opens & closes)[rows.widths > 1].all()))


def _without_header(sheet: Sheet, dialect: Dialect, options: InputOptions) -> Dialect:
    label = sheet.text.label
    if options.columns:
        dialect = _with_asked_columns(label, dialect, options)
    else:
        dialect = _past_empty_columns(sheet.rows(dialect), dialect)
    layout = options.layout or ("pairs" if options.columns or options.where else None)
    dialect = _with_brackets(sheet, dialect)
    if _has_other_separators(sheet, dialect):
        dialect = _with_mixed_lines(sheet, dialect, layout)
    between_columns = dialect.separators | dialect.fallback

    def with_friend_separators(dialect: Dialect, layout: Layout | None) -> Dialect:
        while _has_other_separators(sheet, dialect) and (
            kind := friend_separators(
                _cells(sheet.rows(dialect), dialect, dialect.friends_run_on),
                dialect.separators & ~scan.REMARK,
                layout,
                needs_proof=dialect.friends_run_on,
            )
        ):
            # A line cut by the fallback has no main separator, and must not gain one this way.
            dialect = replace(dialect, separators=dialect.separators | dialect.fallback | kind)
        return dialect

    if layout == "lists":
        dialect = with_friend_separators(as_lists(dialect), layout)
    else:
        is_narrow = sheet.rows(dialect).widths.max(initial=0) <= dialect.friends[0] + 1
        dialect = with_friend_separators(dialect, layout or (None if is_narrow else "pairs"))
    if not layout:
        several_kinds = len(kinds_in(dialect.separators)) > 1 and not between_columns & BLANKS
        added = dialect.separators & ~between_columns
        set_off = several_kinds and bool(added or dialect.separators & POINTERS)
        dialect = choose_layout(sheet.rows(dialect), dialect, set_off)
        if dialect.friends_run_on:
            dialect = with_friend_separators(dialect, None)
    if dialect.layout == "pairs":
        dialect = replace(dialect, statuses=status_columns(sheet.rows(dialect), dialect.friends[0]))
    is_narrow = sheet.rows(dialect).widths.max(initial=0) <= dialect.friends[0] + 1
    if layout != "pairs" and is_narrow and b'"' in sheet.text.data:
        dialect = _with_lists_in_cells(sheet, dialect, layout)
    return dialect


def _past_empty_columns(rows: Rows, dialect: Dialect) -> Dialect:
    """A spreadsheet's table need not start in its first column."""
    filled = (
        index
        for index in range(min(int(rows.widths.max(initial=0)), 50))
        if (rows.column(index).lengths > 0).any()
    )
    if len(rows) and rows.widths[0] > 1 and (rows.cells[:2].lengths > 0).all():
        return dialect
    person = next(filled, 0)
    return replace(dialect, person=person, friends=(next(filled, person + 1),))
