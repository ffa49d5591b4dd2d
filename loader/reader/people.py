"""Reads tables of people: which column is the id, and what each of the others holds."""

import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from graphfriends.graph.attribute import Attribute
from graphfriends.graph.building import numbered
from graphfriends.loader.reader.attribute_types import typed
from graphfriends.loader.reader.column_words import Role, plain, role_of
from graphfriends.loader.reader.columns import INTEGER
from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.header import column_index
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.parser import ROUNDED_ID, are_rounded
from graphfriends.loader.reader.people_tables import PeopleTable, people_table
from graphfriends.model.attributes import DISPLAY_NAME, attribute_name, is_rule
from graphfriends.model.errors import AmbiguousInput, BadInput
from graphfriends.model.names import MAX_NAME_BYTES

# Given some names, it returns those whom the graph has, or None if that has nobody.
Known = Callable[[list[str]], list[str] | None]

MOST_ATTRIBUTES = 200
IDS_A_LOOK_UP = 20_000
# With so many rows, rules for nobody in the graph are no accident.
MANY_PEOPLE = 10
_ID_TITLES = ("id", "userid", "personid", "uid", "uuid")
_ROW_KEYS = ("index", "idx", "row", "no", "number", "序号")


@dataclass(frozen=True)
class People:
    names: pl.Series
    attributes: Mapping[str, Attribute]
    how: tuple[str, ...]  # a line a file


def read_people(
    documents: Iterable[Document], options: InputOptions, known: Known, must_match: bool
) -> People:
    """`must_match` says that the graph's friendships are about these same people."""
    tables, frames, how = [], [], []
    for document in documents:
        table = people_table(document, options)
        key = _id_column(table, options, known, must_match)
        columns = _attribute_columns(table, key, options)
        cells = {name: table.column(index) for name, index in columns.items()}
        frames.append(pl.DataFrame({"": _ids(table, key), **cells}))
        tables.append(table)
        how.append(f"{table.label}: people, by the column {table.titles[key] or key + 1}")

    def blame(row: int, problem: str) -> BadInput:
        for table in tables:
            if row < len(table):
                return table.error(row, problem)
            row -= len(table)
        raise IndexError(row)

    frame = pl.concat(frames or [pl.DataFrame(schema={"": pl.String})], how="diagonal")
    ids, *rest = frame.get_columns()
    names, places = numbered(ids)
    attributes = {}
    for column in rest:
        # Each person's first row in a file that has this column.
        rows = column.is_not_null().arg_true().to_numpy()
        first = np.full(len(names), len(ids), np.uint32)
        np.minimum.at(first, places[rows], rows)
        attribute = typed(column.name, column.fill_null("").append(pl.Series([""])), blame)
        differs = attribute.codes[rows] != attribute.codes[first[places[rows]]]
        for row in rows[differs][:1].tolist():
            raise blame(
                row, f"{ids[row]!r} is there twice, with different values for {column.name}"
            )
        attributes[column.name] = attribute.take(first)
    return People(names, attributes, tuple(how))


def _ids(table: PeopleTable, key: int) -> pl.Series:
    ids = _without_decimals(table.column(key))
    problems = {
        "the row has no id": ids == "",
        f"an id is over the limit of {MAX_NAME_BYTES:,} bytes": ids.str.len_bytes()
        > MAX_NAME_BYTES,
        ROUNDED_ID: are_rounded(ids),
    }
    for problem, is_bad in problems.items():
        if is_bad.any():
            raise table.error(is_bad.arg_true()[0], problem)
    return ids


def _without_decimals(ids: pl.Series) -> pl.Series:
    are_floats = ids.str.ends_with(".0").all() and ids.str.contains(INTEGER).all()
    return ids.str.strip_suffix(".0") if are_floats else ids


def _id_column(table: PeopleTable, options: InputOptions, known: Known, must_match: bool) -> int:
    """Ids that match nobody would leave every rule without effect, so the graph must bear out
    the titles."""
    titled = _titled_ids(table.titles)
    if options.id is not None:
        titled = [column_index(table.label, table.titles, options.id)]
    likeliest = _likeliest(table.titles, titled)
    borne_out = [index for index in likeliest if _may_match(table, index, known)]
    borne_out = borne_out or [
        i for i in titled if i not in likeliest and _may_match(table, i, known)
    ]
    if len(borne_out) == 1:
        return borne_out[0]

    columns = range(min(len(table.titles), MOST_ATTRIBUTES))
    distinct = (i for i in columns if i not in titled and table.column(i).is_unique().all())
    others = borne_out or [index for index in distinct if _may_match(table, index, known)]
    if borne_out or len(likeliest) != 1:
        cause = f"{table.label} needs a header that shows which column holds each person's id. "
        cause += f"Its first row is {', '.join(table.titles)!s:.100}."
        raise AmbiguousInput(cause, _choices(table, others or likeliest or [0]))

    (key,) = likeliest
    is_risky = bool(others) or (len(table) >= MANY_PEOPLE and any(map(is_rule, table.titles)))
    if not must_match and (options.id is not None or not is_risky):
        return key
    cause = f"{table.label}: nobody in the column {table.titles[key]}, such as "
    cause += f"{table.column(key)[0]!r}, is a person of this graph."
    if_new = "" if must_match else f"{_choices(table, [key])} if they are all new. "
    if others:
        raise AmbiguousInput(cause, if_new + _choices(table, others))
    raise BadInput(cause, if_new + "Write the ids as the friendships do.")


def _may_match(table: PeopleTable, index: int, known: Known) -> bool:
    """Is anyone in this column a person of the graph, or has one of the two nobody yet?"""
    ids = _without_decimals(table.column(index)).unique(maintain_order=True)
    parts = -(-len(ids) // IDS_A_LOOK_UP)
    return not parts or any(known(ids.gather_every(parts, n).to_list()) != [] for n in range(parts))


def _choices(table: PeopleTable, columns: list[int]) -> str:
    titles = (table.titles[index] or str(index + 1) for index in columns[:4])
    return "Pass " + " or ".join(f"--id {shlex.quote(title)}" for title in titles)


def _titled_ids(titles: tuple[str, ...]) -> list[int]:
    roles = (Role.ID, Role.PERSON)
    return [i for i, t in enumerate(titles) if role_of(t) in roles and plain(t) not in _ROW_KEYS]


def _likeliest(titles: tuple[str, ...], columns: list[int]) -> list[int]:
    """An id goes before a name, and `user_id` beside `id` is unclear."""
    ids = [index for index in columns if plain(titles[index]) in _ID_TITLES]
    return ids or [i for i in columns if plain(titles[i]).endswith("id")] or columns


def _attribute_columns(table: PeopleTable, key: int, options: InputOptions) -> dict[str, int]:
    """The rules are taken whatever `--attributes` says."""
    chosen = [index for index, title in enumerate(table.titles) if title]
    if options.attributes is not None:
        has_own = DISPLAY_NAME in table.titles
        asked = ("name" if a == DISPLAY_NAME and not has_own else a for a in options.attributes)
        wanted = {column_index(table.label, table.titles, title) for title in asked}
        chosen = [index for index in chosen if index in wanted or is_rule(table.titles[index])]
    columns: dict[str, int] = {}
    for index in (index for index in chosen if index not in (key, table.lists)):
        try:
            name = attribute_name(table.titles[index])
        except BadInput as error:
            raise BadInput(f"{table.label}: {error}") from None
        if columns.setdefault(name, index) != index:
            raise AmbiguousInput(
                f"{table.label}: the columns {table.titles[columns[name]]} and "
                f"{table.titles[index]} are both {name}.",
                "Choose with --attributes.",
            )
    if len(columns) > MOST_ATTRIBUTES:
        raise BadInput(
            f"{table.label} has {len(columns):,} attributes, and the limit is {MOST_ATTRIBUTES}.",
            "Choose with --attributes.",
        )
    return columns
