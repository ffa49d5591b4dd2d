"""Which row is the header, if any is."""

import re
from itertools import combinations

import numpy as np

from graphfriends.loader.reader.column_words import PEOPLE_ROLES, Role, are_twins, plain, role_of
from graphfriends.loader.reader.columns import CELLS_WEIGHED, Column
from graphfriends.loader.reader.cutting import without_repeats
from graphfriends.loader.reader.dialect import ANY_SEPARATOR, EXPORTED, EXPORTED_WITH_DATES
from graphfriends.loader.reader.doubt import Undecided
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.text import Rows
from graphfriends.model.errors import BadInput

ROWS_SEARCHED = 20
MOST_TITLES = 2000
# With fewer rows of numbers below it, a row of words may as well be two people.
ROWS_FOR_CONTRAST = 3
# Among so many rows, one pair of people whom nobody else knows is a surprise.
ROWS_FOR_SURPRISE = 20

_is_number = re.compile(r"[(\[{]*[-+]?\d[\d.,:/ TZ+-]*[)\]}]*").fullmatch


def find_header(rows: Rows, options: InputOptions) -> int | None:
    asked = {plain(str(title)) for title in options.columns or ()}
    asked = {
        title for title in asked | {plain(c.column) for c in options.where} if not title.isdigit()
    }
    opening = [] if options.header is False else _full_rows(rows)
    doubtful = None
    for index, titles in opening:
        if tuple(titles) in (EXPORTED, EXPORTED_WITH_DATES) or (
            asked and options.columns and asked <= set(map(plain, titles))
        ):
            return index
        is_first = index == opening[0][0]
        if (asked and options.columns) or not (is_first or any(map(role_of, titles))):
            continue
        verdict = _is_header(titles, rows[index + 1 :], is_first)
        if verdict and _names_nobody(rows[:index], titles, rows[index + 1 :]):
            return index
        doubtful = index if verdict is None and is_first else doubtful
    if opening and (options.header or asked):
        return opening[0][0]
    if doubtful is not None:
        cause = f"{rows.label} has two readings: {rows.shown(doubtful)!r} "
        cause += "is either a header or a friendship."
        raise Undecided(cause, {"header": True}, {"header": False})
    return None


def are_column_words(titles: list[str]) -> bool:
    roles = [role_of(title) for title in titles if title]
    return len(roles) > 1 and (None not in roles or sum(role in PEOPLE_ROLES for role in roles) > 1)


def _full_rows(rows: Rows) -> list[tuple[int, list[str]]]:
    """Return the opening rows that have two cells or more, and perhaps words in them."""
    opening = rows[:ROWS_SEARCHED]
    opening = opening[opening.widths <= MOST_TITLES] if opening.width > MOST_TITLES else opening
    cells, firsts = opening.cells.strings().to_list(), opening.firsts.tolist()
    places = np.flatnonzero(rows.widths[:ROWS_SEARCHED] <= MOST_TITLES).tolist()
    found = [
        (place, cells[start:end])
        for place, start, end in zip(places, firsts, firsts[1:], strict=False)
    ]
    return [(place, row) for place, row in found if sum(map(bool, row)) > 1]


def _is_header(titles: list[str], below: Rows, is_first: bool) -> bool | None:
    """Test one row: None if it reads both ways."""
    words = list(filter(None, titles))
    if any(map(_is_number, words)):
        return None if is_first and _counts_the_rest(words, below) else False
    below = without_repeats(below, tuple(titles))
    columns = [Column.of(below, index, title) for index, title in enumerate(titles[:50]) if title]
    numeric = sum(column.kinds != [] and "text" not in column.broad_kinds for column in columns)
    maybe_people = [column for column in columns if column.role in (None, *PEOPLE_ROLES)]
    if any(_recurs(column.title, below, maybe_people) for column in maybe_people):
        return False
    twins = any(are_twins(*two) for two in combinations(words[:50], 2))
    if not numeric and _is_one_of_a_series(words, columns, twins):
        return False
    if are_column_words(titles) or (numeric and any(map(role_of, words))):
        return True
    if numeric:  # above a single column of numbers, a word may be a missing weight
        return (numeric > 1 and len(below) >= ROWS_FOR_CONTRAST) or None
    if twins:  # `hero1,hero2` is a header, and `Carla,Carlb` might be people
        return any(word[-1].isdigit() or not word.isalpha() for word in words) or None
    has_column_word = any(role_of(word) in PEOPLE_ROLES for word in words)
    return None if has_column_word or _stands_out(columns, len(below)) else False


def _recurs(title: str, below: Rows, columns: list[Column]) -> bool:
    start = 0 if below.numbers is not None or not len(below.cells) else int(below.cells.starts[0])
    is_in_text = below.cells.text.data.find(title.encode(), start) >= 0
    if not is_in_text and title.isascii() and '"' not in title:
        return False
    return any(title in column.cells.words() for column in columns) or (
        role_of(title) is None
        and title in below.cells.unquoted().split(ANY_SEPARATOR).cells.words()
    )


def _is_one_of_a_series(words: list[str], columns: list[Column], are_twins: bool) -> bool:
    """Columns are numbered from the start, and below `user1,user2` no `user7` is a person."""
    marks = [int(mark) for word in words for mark in re.findall(r"\d{1,9}", word)]
    stems = list(set(re.findall(r"[^\W\d]+(?=\d)", " ".join(words))))
    others = (column.sample.str.extract(r"^(.*?)\d+").is_in(stems).any() for column in columns)
    return bool(marks) and ((are_twins and min(marks) > 1) or any(others))


def _stands_out(columns: list[Column], height: int) -> bool:
    """Is a row that names nobody below it written unlike all the rest, or the only such row?"""

    def looks(name: str) -> tuple[bool, ...]:
        return name[0].islower(), "@" in name, any(map(str.isdigit, name)), name.isupper()

    def is_odd(column: Column) -> bool:
        return looks(column.title) not in map(looks, column.sample)

    if height >= 2 and all(map(is_odd, columns[:2])):
        return True
    if any(is_odd(column) for column in columns if len(column.sample) >= ROWS_FOR_CONTRAST):
        return True
    if not ROWS_FOR_SURPRISE <= height <= 100 * CELLS_WEIGHED:
        return False
    names = columns[0].cells.strings().append(columns[1].cells.strings())
    return not names.is_unique().to_numpy().reshape(2, -1).all(axis=0).any()


def _counts_the_rest(numbers: list[str], below: Rows) -> bool:
    """Some files open with their numbers of people and of friendships."""
    if len(numbers) != 2 or numbers[1] != str(len(below)) or len(below) <= ROWS_FOR_CONTRAST:
        return False
    return numbers[0] == str(len(below.columns([0, 1], onwards=False)[0].words()))


def _names_nobody(above: Rows, titles: list[str], below: Rows) -> bool:
    """Rows above a header are dropped, so they must not name anyone who appears below it."""
    if not len(above):
        return True
    named = [
        word for word in above[above.widths > 1].cells.words() if word and not _is_number(word)
    ]
    in_header = any(title in named and role_of(title) is not Role.FRIENDS for title in titles)
    return len(below) > 0 and not in_header and not below.cells.words().is_in(named).any()


def column_index(
    label: str,
    titles: tuple[str, ...],
    wanted: str | int,
    taken: tuple[int, ...] = (),
    loosely: bool = True,
) -> int:
    """Find a column by its title or its position. `loosely` overlooks punctuation, beside case."""
    folded = plain if loosely else str.casefold
    for matches in (str(wanted).__eq__, lambda title: folded(title) == folded(str(wanted))):
        for index, title in enumerate(titles):
            if index not in taken and matches(title) and not isinstance(wanted, int):
                return index
    if str(wanted).isdecimal() and 0 < int(wanted) <= (len(titles) or 10**6):
        return int(wanted) - 1
    known = f"Its columns are {', '.join(titles)}" if titles else "Without a header, count from 1"
    raise BadInput(f"{label} has no column {wanted!r}. {known}.")
