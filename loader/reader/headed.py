"""Completes the dialect of a document that has a header."""

import re
from dataclasses import replace

from graphfriends.loader.reader import scan
from graphfriends.loader.reader.column_words import Role, role_of
from graphfriends.loader.reader.dialect import Dialect
from graphfriends.loader.reader.documents import Document
from graphfriends.loader.reader.header import EXPORTED, Header, people_columns
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.parse import CutText
from graphfriends.loader.reader.refinements import (
    has_other_separators,
    with_asked_columns,
    with_brackets,
    with_lists_in_cells,
    with_mixed_lines,
)
from graphfriends.loader.reader.separators import union

_RULE = re.compile(r"[-+=|: ]*---[-+=|: ]*")


def under_header(
    document: Document, cut_text: CutText, header: Header, dialect: Dialect, options: InputOptions
) -> Dialect:
    lines = cut_text.lines(dialect)[0]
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
        dialect = with_asked_columns(label, dialect, options)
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
    if has_other_separators(cut_text, dialect) and not document.is_table:
        dialect = with_mixed_lines(cut_text, dialect, layout or "pairs")
    if layout == "lists":
        dialect = with_lists_in_cells(cut_text, with_brackets(cut_text, dialect), layout)
    elif not layout and titles != EXPORTED and _may_hold_lists(cut_text, dialect):
        dialect = with_lists_in_cells(cut_text, dialect, None)
    return dialect


def _may_hold_lists(cut_text: CutText, dialect: Dialect) -> bool:
    friends = cut_text.rows(dialect).column(dialect.friends[0])
    quoted = scan.QUOTE in friends.first_bytes()
    return quoted or (has_other_separators(cut_text, dialect) and bool(union(friends.kinds())))
