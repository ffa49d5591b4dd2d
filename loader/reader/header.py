"""Finds a file's header, and the columns that hold the people."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np
import polars as pl

from graphfriends.loader.reader import scan
from graphfriends.loader.reader.column_words import (
    PEOPLE_ROLES,
    Role,
    are_twins,
    plain,
    role_of,
    stem,
)
from graphfriends.loader.reader.dialect import ANY_SEPARATOR, kinds_in
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.text import Rows, Spans, shortened
from graphfriends.model.errors import AmbiguousInput, BadInput

EXPORTED = ("person", "friend")
LINES_SEARCHED = 20
ROWS_COMPARED = 200
LONGEST_HEADER = 5000
# With fewer rows of numbers below it, a row of words may as well be two people.
ROWS_FOR_CONTRAST = 3
NUMBER = r"^[-+]?\d[\d.,:/ TZ+-]*$"


@dataclass(frozen=True)
class Header:
    line: int  # among the lines that are not comments; -1 for a header in a comment
    separator: int
    titles: tuple[str, ...]
    numeric: tuple[bool, ...]  # which columns hold numbers


def find_header(
    lines: Spans, comment: str, separators: int, options: InputOptions, is_certain: bool
) -> Header | None:
    """Return the first of the opening lines that is a header. `comment` stands above them all."""
    if options.header is False:
        return None
    asked = [plain(str(title)) for title in options.columns or ()]
    asked += [plain(condition.column) for condition in options.where]
    asked = [title for title in asked if not title.isdigit()]
    doubtful = first_full = None
    for header in _candidates(lines, comment, separators, is_certain or bool(options.header)):
        roles = [role_of(title) for title in header.titles if title]
        if header.line >= 0 and len(roles) > 1:
            first_full = first_full or header
        if is_certain or header.titles == EXPORTED:
            return header
        if asked and options.columns:
            if set(asked) <= set(map(plain, header.titles)):
                return header
        elif len(roles) > 1 and not any(re.match(NUMBER, title) for title in header.titles):
            verdict = _is_header(header, roles, lines)
            if verdict and _only_titles_above(header, lines):
                return header
            if verdict is None and header is first_full:
                doubtful = header
    if options.header or asked:
        return doubtful or first_full
    if doubtful:
        raise AmbiguousInput(
            f"{lines.text.label} has two readings: {shortened(lines.raw(doubtful.line))!r} is "
            "either a header or a friendship.",
            "Choose with --header or --no-header.",
        )
    return None


def _candidates(lines: Spans, comment: str, separators: int, at_any_cost: bool) -> Iterator[Header]:
    opening = [
        (index, lines[index : index + 1])
        for index in range(min(len(lines), LINES_SEARCHED))
        if at_any_cost or _may_be_header(lines, index)
    ]
    if comment and len(comment) <= LONGEST_HEADER and comment.count('"') % 2 == 0:
        opening.append((-1, Spans.of(pl.Series([comment]))))
    for index, line in opening:
        present = int(line.kinds()[0])
        # The rows below may be cut by what the header is not, and then it is no header of theirs.
        for kind in kinds_in(separators & present) or kinds_in(present & ~scan.SPACE)[:1]:
            titles = tuple(line.split(kind).cells.strings())
            if at_any_cost or index <= 0 or any(map(role_of, titles)):
                below = lines[index + 1 :].spread(ROWS_COMPARED).split(kind)
                if index >= 0 or len(titles) == below.widths.max(initial=0):
                    yield Header(index, kind, titles, _numeric_columns(below, len(titles)))


def _may_be_header(lines: Spans, index: int) -> bool:
    length = lines.ends[index] - lines.starts[index]
    return bool(length <= LONGEST_HEADER and re.search(r"[^\W\d]", lines.raw(index)))


def _numeric_columns(rows: Rows, count: int) -> tuple[bool, ...]:
    def is_numeric(index: int) -> bool:
        cells = rows.column(index).strings().str.strip_chars("[]{}")
        filled = cells.filter(cells != "")
        return len(filled) > 0 and filled.str.contains(NUMBER).all()

    return tuple(map(is_numeric, range(count)))


def _is_header(header: Header, roles: list[Role | None], lines: Spans) -> bool | None:
    """Weigh one line: None if it reads both ways."""
    twins = any(are_twins(*two) for two in combinations(filter(None, header.titles[:50]), 2))
    people = sum(role in PEOPLE_ROLES for role in roles)
    contrast = any(header.numeric)
    all_known = None not in roles or people >= 2
    if header.line < 0:
        return all_known
    if not (twins or contrast or any(roles)) or _recurs(header, lines):
        return False
    marks = [int(mark) for title in header.titles for mark in re.findall(r"\d{1,9}", title)]
    if twins and min(marks, default=0) > 1:  # columns are numbered from the start
        return False
    if marks and not contrast and _stem_recurs(header, lines):
        return False
    if all_known or (contrast and any(roles)):
        return True
    if contrast:
        # Above a single column of numbers, a word may be a missing weight.
        return (sum(header.numeric) > 1 and len(lines) - header.line > ROWS_FOR_CONTRAST) or None
    if twins:  # `hero1,hero2` is a header, and `Carla,Carlb` might be people
        return any(title[-1:].isdigit() or not title.isalpha() for title in header.titles) or None
    return None if people else False


def _recurs(header: Header, lines: Spans) -> bool:
    """Is one of the titles also a cell further down, the header's own repeats aside?"""
    text, start = lines.text, int(lines.ends[header.line])
    titles = [title for title in header.titles if title and role_of(title) in (None, *PEOPLE_ROLES)]
    if all(text.data.find(title.encode(), start) < 0 for title in titles):
        return False
    below = without_line(lines[header.line + 1 :], lines.raw(header.line))
    rows = below.split(header.separator)
    columns = [index for index, title in enumerate(header.titles) if title in titles]
    return rows.columns(columns, onwards=False)[0].words().is_in(titles).any()


def _stem_recurs(header: Header, lines: Spans) -> bool:
    """Below `user1,user2`, a `user7` shows that these are people."""
    stems = set(re.findall(r"[^\W\d]+(?=\d)", " ".join(header.titles)))
    others = without_line(lines[:ROWS_COMPARED], lines.raw(header.line))
    words = others.split(ANY_SEPARATOR).cells.words()
    return words.str.extract(r"^(.*?)\d+$").is_in(list(stems)).any()


def _only_titles_above(header: Header, lines: Spans) -> bool:
    """Lines above a header are dropped, so they must not name anyone who appears below it."""
    if header.line <= 0:
        return True
    if header.line == len(lines) - 1:
        return False
    above = lines[: header.line].split(header.separator)
    named = above.cells[np.repeat(above.widths > 1, above.widths)].words()
    named = named.filter((named != "") & ~named.str.contains(NUMBER))
    below = lines[header.line + 1 :].spread(100 * ROWS_COMPARED).split(header.separator)
    return (
        not below.cells.words().is_in(named.implode()).any()
        and not named.is_in(header.titles).any()
    )


def without_line(lines: Spans, unwanted: str) -> Spans:
    """Drop the lines that equal `unwanted`: files joined end to end repeat their header."""
    if not unwanted or not len(lines):
        return lines
    needle = unwanted.encode()
    found = re.compile(re.escape(needle)).finditer(lines.text.data, int(lines.starts[0]))
    ends = [match.end() for match in found]
    if not ends:
        return lines
    # The slack lets a byte order mark stand before the repeat.
    return lines[
        ~(np.isin(lines.ends, ends) & np.isin(lines.lengths, (len(needle), len(needle) + 3)))
    ]


def column_index(
    label: str, titles: tuple[str, ...], wanted: str | int, skip: int = -1, loosely: bool = True
) -> int:
    """Find a column by its title or its position. `loosely` overlooks punctuation, beside case."""
    folded = plain if loosely else str.casefold
    for matches in (str(wanted).__eq__, lambda title: folded(title) == folded(str(wanted))):
        for index, title in enumerate(titles):
            if index != skip and matches(title) and not isinstance(wanted, int):
                return index
    if str(wanted).isdecimal() and 0 < int(wanted) <= (len(titles) or 10**6):
        return int(wanted) - 1
    known = f"Its columns are {', '.join(titles)}" if titles else "Without a header, count from 1"
    raise BadInput(f"{label} has no column {wanted!r}. {known}.")


def people_columns(label: str, header: Header) -> tuple[int, tuple[int, ...]]:
    """Return the person's column, and the one or more that hold friends."""
    titles = header.titles
    roles = {index: role_of(title) for index, title in enumerate(titles) if title}
    named = [index for index, role in roles.items() if role in PEOPLE_ROLES]
    friends = [index for index in named if roles[index] in (Role.FRIEND, Role.FRIENDS)]
    people = [index for index in named if roles[index] is Role.PERSON]

    def ending(index: int) -> str:
        return "id" if stem(titles[index]).endswith(("id", "ids")) else "name"

    def fit(pair: tuple[int, int]) -> tuple[object, ...]:
        person, friend = pair
        return (
            header.numeric[person] == header.numeric[friend],
            roles[friend] is Role.FRIENDS or roles[person] is not Role.FRIEND,
            stem(titles[person]) != "id" or plain(titles[person]) != "id",
            ending(person) == ending(friend),
            ending(person) == "id",
            -person,
            -friend,
        )

    pairs = [
        (person, friend)
        for person, friend in permutations(list(roles)[:50], 2)
        if (person < friend and are_twins(titles[person], titles[friend]))
        or (person in named and person not in friends and friend in friends)
    ]
    if pairs:
        person, friend = max(pairs, key=fit)
        alike = [index for index in friends if stem(titles[index]) == stem(titles[friend])]
        return person, tuple(alike) if len(alike) > 1 and person not in alike else (friend,)
    unexplained = [i for i, role in roles.items() if role is None or role in PEOPLE_ROLES[:3]]
    unexplained += [i for i in roles if plain(titles[i]) == "blocked" and len(unexplained) == 1]
    if len(roles) == 2 and not (Role.ID in roles.values() and None not in roles.values()):
        unexplained = list(roles)
    if len(unexplained) == 2 and not (len(people) == 2 and ending(people[0]) != ending(people[1])):
        return unexplained[0], (unexplained[1],)
    raise AmbiguousInput(
        f"{label}: cannot tell which two of the columns {shortened(', '.join(titles))} hold the "
        "people.",
        "Name them with --columns A,B.",
    )
