"""Without a header: is the third cell of a row a friend, or a further column?"""

from dataclasses import replace

import numpy as np
import polars as pl

from graphfriends.loader.reader.column_words import is_status_word
from graphfriends.loader.reader.columns import Column
from graphfriends.loader.reader.dialect import Dialect
from graphfriends.loader.reader.doubt import Undecided
from graphfriends.loader.reader.roles import STRONG, Reading
from graphfriends.loader.reader.text import Rows
from graphfriends.model.errors import AmbiguousInput

# Weights and times take a column or two. Rows wider than this are lists or need a header.
WIDEST_PAIRS = 4
# A number with so many more digits than any id is a time.
FAR_MORE_DIGITS = 4


def as_lists(dialect: Dialect) -> Dialect:
    return replace(dialect, layout="lists", friends_run_on=True)


def choose_layout(rows: Rows, dialect: Dialect, set_off: bool) -> Dialect:
    """`set_off` says that the first cell has a separator of its own, as in `A: B, C`."""
    person, friend = dialect.person, dialect.friends[0]
    if rows.width <= friend + 1:
        return dialect
    widths = rows.widths[rows.widths > friend].astype(np.int64) - friend + 1
    heads, seconds, thirds = (Column.of(rows, index) for index in (person, friend, friend + 1))
    further = Column(rows.columns([friend + 1], onwards=True)[0])
    people_kinds, is_even = heads.broad_kinds | seconds.broad_kinds, widths.min() == widths.max()

    are_names = seconds.broad_kinds == thirds.broad_kinds == {"text"}
    if heads.kinds == ["integer"] and are_names and is_even and not set_off and heads.is_distinct:
        return replace(dialect, person=friend, friends=(friend + 1,))  # after a row's key
    if not thirds.broad_kinds & people_kinds or _are_no_people(thirds, heads, seconds):
        return dialect

    could_be_lists = further.broad_kinds <= people_kinds | thirds.broad_kinds
    if could_be_lists and heads.is_distinct and (set_off or not is_even):
        return as_lists(dialect)
    # Any small number is someone's id, so only text shows that it is a person by recurring.
    recurs = further.sample.is_in(pl.concat([heads.names, seconds.names]).implode()).sum()
    are_people = recurs >= STRONG * len(further.sample) and (
        thirds.kinds != ["integer"] or widths.max() > WIDEST_PAIRS
    )
    if heads.is_distinct:
        is_lists, is_pairs = are_people or _mostly_mutual(rows, heads, thirds), False
    elif set_off:
        is_lists, is_pairs = are_people or thirds.is_text, False
    else:
        is_lists, is_pairs = (
            are_people and not is_even,
            is_even and not (are_people and thirds.is_text),
        )
    has_linking_word = (
        seconds.is_text and len(seconds.names) == 1 < len(widths) and not heads.overlap(seconds)
    )
    if is_lists and could_be_lists and not has_linking_word:
        return as_lists(dialect)
    if is_pairs and not has_linking_word:
        return dialect
    example = rows.shown(int(np.argmax(rows.widths > friend + 1)))
    raise Undecided(
        f"{rows.label} has several readings: in {example!r}, the third cell may be a friend or "
        "a further column.",
        {"layout": "pairs"},
        {"layout": "lists"},
        {"columns": [person + 1 if has_linking_word else friend + 1, friend + 2]},
    )


def refuse_labels(rows: Rows, dialect: Dialect) -> None:
    """`Ann,25` above `Bob,31` says how old they are, and not whom they know."""
    reading = Reading(Column.of(rows, dialect.person), (Column.of(rows, dialect.friends[0]),))
    if reading.mixes_ids_and_names and reading.person.is_distinct:
        raise AmbiguousInput(
            f"{rows.label} has names in one column and numbers in the other, as in "
            f"{rows.shown(0)!r}, so it may hold no friendships.",
            "Leave it out, or if they are people, give it the header "
            + ("person,friend." if dialect.layout == "pairs" else "person,friends."),
        )


def _are_no_people(thirds: Column, *people: Column) -> bool:
    if thirds.kinds == ["integer"]:
        longest_id = max(max(map(len, column.sample), default=0) for column in people)
        return min(map(len, thirds.sample)) >= longest_id + FAR_MORE_DIGITS
    return 2 * sum(map(is_status_word, thirds.sample)) > len(thirds.sample)


def _mostly_mutual(rows: Rows, heads: Column, thirds: Column) -> bool:
    """Do the people in third place list the row's head in turn?"""
    cells, row_of = rows.columns([heads.index + 1], onwards=True)
    names = heads.cells.strings()
    listed = pl.DataFrame({"person": names.gather(row_of), "friend": cells.strings()})
    claims = pl.DataFrame({"friend": names, "person": thirds.cells.strings()}).filter(
        pl.col("person") != "", pl.col("person") != pl.col("friend")
    )
    return 4 * len(claims.join(listed, on=["person", "friend"], how="semi")) > 3 * len(claims)
