"""Which columns under a header hold the people: every reading is listed, and then tested."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

from graphfriends.loader.reader.column_words import (
    PEOPLE_ROLES,
    REFUSAL,
    Role,
    are_twins,
    plain,
    series_of,
    stem,
)
from graphfriends.loader.reader.columns import CELLS_WEIGHED, INTEGER, Column
from graphfriends.loader.reader.doubt import Choice, OnlyPeople, Undecided
from graphfriends.loader.reader.text import Rows, shortened

MOST_COLUMNS = 60
# Fewer rows may well share no name by chance.
FEW_ROWS, MANY_ROWS = 3, 30
STRONG = 0.5


@dataclass(frozen=True, eq=False)
class Reading:
    person: Column
    friends: tuple[Column, ...]

    @cached_property
    def overlap(self) -> float:
        return self.person.overlap(self.friends[0])

    @property
    def is_proven(self) -> bool:
        """Any small number is someone's id, but text recurs only if it names the same people."""
        return self.person.is_text and self.overlap > 0

    @property
    def is_one_kind(self) -> bool:
        return self.friends[0].kind in (*self.person.kinds, None)

    @property
    def may_be_a_count(self) -> bool:
        """One number for each person, under `friends`, may say how many they have."""
        friends = self.friends[0]
        if friends.role is not Role.FRIENDS or len(friends.cells) < FEW_ROWS:
            return False
        cells = friends.cells.spread(CELLS_WEIGHED).strings()
        are_single = cells.str.contains(INTEGER).all()
        return are_single and self.person.is_distinct and "id" not in plain(friends.title)

    @property
    def mixes_ids_and_names(self) -> bool:
        both = self.person, self.friends[0]
        differ = len({one.is_text for one in both}) == 2 and all(len(one.names) > 1 for one in both)
        return differ and all(len(one.broad_kinds) == 1 for one in both)


# Among readings that the titles allow, each test that some pass rules out the others.
_TESTS: list[Callable[[Reading], bool]] = [
    lambda r: r.is_one_kind or r.is_proven,
    lambda r: r.person.role is not Role.ID or are_twins(r.person.title, r.friends[0].title),
    lambda r: all(stem(one.title).endswith(("id", "ids")) for one in (r.person, r.friends[0])),
    lambda r: r.overlap >= STRONG and not r.friends[0].is_serial,
]


def people_columns(
    rows: Rows, titles: tuple[str, ...], is_exclusion: bool
) -> tuple[int, tuple[int, ...]]:
    """Return the person's column, and the one or more that hold friends."""
    columns = [Column.of(rows, i, title) for i, title in enumerate(titles[:MOST_COLUMNS]) if title]
    usable = [column for column in columns if _may_hold_people(column)]
    titled = list(_by_titles(usable))
    left = (
        _narrowed(titled)
        if titled
        else _by_values(columns if len(columns) == 2 else usable, len(rows))
    )
    if len(left) == 1:
        left += _rivals(left[0], usable)
    if len(left) == 1:
        reading = left[0]
        is_odd = reading.mixes_ids_and_names or (reading.may_be_a_count and len(columns) > 2)
        is_refusal = REFUSAL.match(plain(reading.friends[0].title)) and not is_exclusion
        if not is_refusal and (not is_odd or titles == ("person", "friends")):
            return reading.person.index, tuple(friend.index for friend in reading.friends)

    about = f"{rows.label} has the columns {shortened(', '.join(titles))}"
    alike = [r for r in _pairs(usable) if r.is_one_kind and r.friends[0].kind]
    offered = left + sorted(alike, key=lambda r: -r.overlap) if len(left) < 2 else left
    choices = [_choice(reading, titles) for reading in offered or _pairs(columns[:2])]
    keys = [
        c.index
        for c in columns
        if c.is_distinct
        and c.names.len()
        and (c.role in PEOPLE_ROLES or c is columns[0] or plain(c.title) == "label")
    ]
    if keys and not titled and not any(r.is_proven for r in alike):
        doubt = OnlyPeople(
            f"{about}, and looks like a table of people, with no friendships.",
            *choices,
        )
        doubt.keys = tuple(keys)
        doubt.advice = "Pass it with --people. "
        raise doubt
    raise Undecided(f"{about}, and its values do not show which hold two friends.", *choices)


def _may_hold_people(column: Column) -> bool:
    if plain(column.title) == "blocked":  # a person, or a flag
        return (
            not (len(column.names) and set(column.names) <= {"0", "1"}) and column.kind != "measure"
        )
    if column.role is None and re.match(r"(is|has)[_ A-Z]", column.title):
        return False
    return column.role in PEOPLE_ROLES or (column.role is None and column.kind != "measure")


def _pairs(columns: list[Column]) -> list[Reading]:
    return [Reading(one, (other,)) for one, other in combinations(columns, 2)]


def _by_titles(columns: list[Column]) -> Iterator[Reading]:
    grouped: set[Column] = set()
    for person, friend in permutations(columns, 2):
        if friend.role in (Role.FRIEND, Role.FRIENDS):
            numbered = tuple(
                other for other in columns if series_of(other.title) == series_of(friend.title)
            )
            may_choose = (
                person.role is Role.PERSON
                # In `id,friend1,friend2` the id is a row's.
                or (person.role is Role.ID and len(numbered) != 2)
                or (len(numbered) > 2 and _may_have_answered(person, friend))
            )
            if friend is numbered[0] and may_choose:
                grouped.update(numbered)
                yield Reading(person, numbered)
    for one, other in combinations(columns, 2):
        if not {one, other} <= grouped and are_twins(one.title, other.title):
            yield Reading(one, (other,))


def _may_have_answered(column: Column, friend: Column) -> bool:
    """In a survey, under whatever title, each row is by another of the people who are named."""
    reading = Reading(column, (friend,))
    return (
        column.role is None
        and column.is_distinct
        and reading.is_proven
        and reading.overlap >= STRONG
    )


def _narrowed(readings: list[Reading]) -> list[Reading]:
    def is_beaten(reading: Reading) -> bool:
        rivals = (other for other in readings if other.friends == reading.friends)
        return not reading.overlap and any(rival.is_proven for rival in rivals)

    if len(readings) > 1:
        readings = [reading for reading in readings if not is_beaten(reading)]
    people = {reading.person for reading in readings}
    if (
        len(readings) > 1
        and len(people) == 1
        and readings[0].person.is_distinct
        and all(r.is_proven for r in readings)
    ):
        return [
            Reading(readings[0].person, tuple(friend for r in readings for friend in r.friends))
        ]  # a survey
    for test in _TESTS:
        if len(readings) > 1:
            readings = list(filter(test, readings)) or readings
    return readings


def _rivals(reading: Reading, columns: list[Column]) -> Iterator[Reading]:
    """Yield the readings that the values favour, whatever the titles say."""
    person, friend = reading.person, reading.friends[0]
    others = [column for column in columns if column not in (person, *reading.friends)]
    for other in others if others and not reading.overlap else ():
        for rival in (Reading(other, reading.friends), Reading(person, (other,))):
            if (rival.is_one_kind and not reading.is_one_kind) or (
                rival.is_proven and rival.overlap >= STRONG
            ):
                yield rival
    if person.role is friend.role is Role.FRIEND:
        answering = (other for other in others if _may_have_answered(other, person))
        yield from (Reading(other, (person, friend)) for other in answering)
    # A column that counts the rows may be their key, whatever it is called.
    for key, mate in (
        ((person, friend), (friend, person)) if friend.role is not Role.FRIENDS else ()
    ):
        if others and key.kind == "integer" and key.is_serial and len(reading.friends) == 1:
            varied = (one for one in others if not (_may_be_a_flag(one, key) or one.is_serial))
            yield from (Reading(other, (mate,)) for other in varied if other.kind == mate.kind)
    # Words may only be display names, which several people share.
    for rival in _pairs(others) if person.kind == "word" else ():
        ids = rival.person, rival.friends[0]
        are_ids = (a.determines(person) and b.determines(friend) for a, b in (ids, ids[::-1]))
        if rival.is_one_kind and any(are_ids):
            yield rival


def _may_be_a_flag(column: Column, key: Column) -> bool:
    """Beside a mere `id` or `row`, even one or two long numbers may be the people."""
    are_long = key.role is Role.ID and (column.names.str.len_bytes() > 1).any()
    return len(column.names) <= 2 and not are_long


def _by_values(columns: list[Column], height: int) -> list[Reading]:
    without_keys = [
        column for column in columns if column.role is not Role.ID or not column.is_distinct
    ]
    readings = _pairs(without_keys if len(without_keys) > 1 else columns)
    linked = [r for r in readings if r.overlap and (r.is_one_kind or r.is_proven)]
    if linked and linked[0].person.is_distinct and all(r.is_proven for r in linked):
        friends = tuple(
            r.friends[0] for r in linked if r.person is linked[0].person and r.overlap >= STRONG
        )
        if len(friends) > 1 and {r.friends[0] for r in linked} <= set(friends):
            return [Reading(linked[0].person, friends)]  # a survey
    if len(linked) == 1 and linked[0].is_proven:
        return linked
    alike = [
        r for r in readings if r.person.is_text == r.friends[0].is_text or not r.friends[0].kind
    ]
    if len(alike) != 1 or (
        not (reading := alike[0]).overlap and not all(map(_may_hold_people, columns))
    ):
        return []
    if reading.person.role is Role.ID and reading.friends[0].role is not None:
        return []
    is_chance = height < FEW_ROWS or (height < MANY_ROWS and not reading.person.is_distinct)
    return alike if reading.overlap or (is_chance and len(columns) == 2) else []


def _choice(reading: Reading, titles: tuple[str, ...]) -> Choice:
    def named(column: Column) -> str:
        is_plain = titles.count(column.title) == 1 and not column.title.isdecimal()
        return column.title if is_plain and "," not in column.title else str(column.index + 1)

    return {"columns": [named(column) for column in (reading.person, *reading.friends)]}
