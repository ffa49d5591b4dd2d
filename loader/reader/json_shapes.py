"""The shapes in which programs write a graph as JSON, each brought to a table."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

import polars as pl

from graphfriends.loader.reader.column_words import PEOPLE_ROLES, Role, are_twins, role_of
from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.frames import from_frames, from_sides, typed_column
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.values import (
    MOST_COLUMNS,
    Sides,
    is_columns,
    sides_of_lists,
    sides_of_pairs,
)
from graphfriends.model.errors import BadInput

Record = dict[str, Any]
Shape = list[Record] | Sides

# A table may have this many empty cells for each full one.
MOST_EMPTY = 50
# The keys of Facebook's and Instagram's "download your information".
_ACCOUNT_DOWNLOAD = re.compile(r"friends_v\d|following_v\d|relationships_\w+|string_list_data")


class _Repeated(list[tuple[str, Any]]):
    """An object with a key twice, which a dict would lose."""


def from_json(
    label: str, text: str, options: InputOptions, folders: Mapping[str, str], is_lines: bool = False
) -> Document:
    """`is_lines` says that the text is some of the lines of a larger file."""
    has_person_in_path = any(role_of(title) in PEOPLE_ROLES for title in folders)
    value = _parsed(label, text, is_lines)
    if options.holds == "people":
        value = people_as_records(value)
    shape = _shape_of(label, value, has_person_in_path or options.holds == "people")
    if isinstance(shape, tuple):
        return replace(from_sides(label, shape), folders=folders)
    return from_frames(
        label, [records_frame(label, shape)], options, folders, first_row=None if is_lines else 1
    )


def people_as_records(value: Any) -> Any:
    """Open out `{"Ann": {"city": "Oslo"}}`, and take a lone record for a list of one."""
    if not isinstance(value, dict) or not value:
        return value
    if not all(isinstance(fields, Mapping) for fields in value.values()):
        return value if list in map(type, value.values()) else [value]
    is_by_column = all(
        str(key).isdecimal() for key in next(iter(value.values())) or ["none"]
    )  # pandas
    return value if is_by_column else [{"id": key, **fields} for key, fields in value.items()]


def records_frame(label: str, records: list[Record]) -> pl.DataFrame:
    keys = dict.fromkeys(chain.from_iterable(records))
    if len(keys) * len(records) > MOST_EMPTY * sum(map(len, records)) + 10**4:
        raise BadInput(
            f"{label} is no table: its {len(records):,} records have {len(keys):,} different keys."
        )
    columns = {key: [record.get(key) for record in records] for key in keys}
    return pl.DataFrame(
        typed_column(label, str(key), _without_objects(cells)) for key, cells in columns.items()
    )


def _without_objects(cells: list[Any]) -> list[Any]:
    """Where a person is written as an object, take its id."""

    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(plain, value)) if value and isinstance(value[0], dict) else value
        return value.get(_id_key(value)) if isinstance(value, dict) else value

    return list(map(plain, cells)) if {dict, list} & set(map(type, cells)) else cells


def _id_key(record: Record) -> str:
    people = [key for key in record if role_of(key) in PEOPLE_ROLES]
    return min(people, key=lambda key: not key.lower().endswith("id"), default="label")


def _parsed(label: str, text: str, is_lines: bool) -> Any:
    def as_object(items: list[tuple[str, Any]]) -> Any:
        found = dict(items)
        return found if len(found) == len(items) else _Repeated(items)

    # Numbers stay as written: a long id must not pass through a float.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=as_object)
    try:
        if not is_lines:
            value, end = decoder.raw_decode(text, len(text) - len(text.lstrip()))
            if not text[end:].strip():
                return value
        return decoder.decode("[" + re.sub(r"(?<=\S)(?=[ \t\r]*\n\s*\S)", ",", text) + "]")
    except json.JSONDecodeError as error:
        place = label if is_lines else f"{label}, line {error.lineno}"
        raise BadInput(f"{place}: not valid JSON: {error.msg}.") from error
    except RecursionError as error:
        raise BadInput(f"{label}: the JSON is nested too deeply.") from error


def _are_all(values: Any, kind: type) -> bool:
    return set(map(type, values)) == {kind}


def _shape_of(label: str, value: Any, has_person_in_path: bool = False) -> Shape:
    if not isinstance(value, dict | list):
        raise BadInput(f'{label}: expected records, pairs, or lists such as {{"Ann": ["Bob"]}}.')
    opening = value if isinstance(value, dict) else value[0] if _are_all(value[:1], dict) else {}
    if any(map(_ACCOUNT_DOWNLOAD.fullmatch, list(opening)[:MOST_COLUMNS])):
        raise BadInput(
            f"{label} is one account's download. It lists that person's friends, but not whose "
            "they are, nor who else knows whom."
        )
    if isinstance(value, _Repeated):
        return sides_of_lists(value)
    if isinstance(value, dict):
        return _object_shape(label, value)
    if not _are_all(value, dict):
        return sides_of_pairs(label, value)
    records = _unwrapped(value)
    if set(map(len, records)) == {1} and not has_person_in_path:
        (key, *others) = dict.fromkeys(chain.from_iterable(records))
        if others or role_of(key) is None:
            return sides_of_lists(list(chain.from_iterable(map(dict.items, records))))
    return records


def _unwrapped(records: list[Record]) -> list[Record]:
    """Cytoscape keeps each element's fields under `data`."""
    is_wrapped = all(isinstance(record.get("data"), dict) for record in records)
    return [record["data"] for record in records] if is_wrapped else records


def _object_shape(label: str, value: Record) -> Shape:
    if isinstance(value.get("elements"), dict):  # Cytoscape
        value = value["elements"]
    if isinstance(value.get("columns"), list) and _are_all(value.get("data") or [], list):  # pandas
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    tables = {
        key: rows
        for key, rows in value.items()
        if isinstance(rows, list) and rows and isinstance(rows[0], dict | list)
    }
    nodes = next((tables.pop(key) for key in ("nodes", "vertices") if key in tables), [])
    is_record = len(value) < MOST_COLUMNS and any(
        role_of(k) in (Role.PERSON, Role.ID) for k in value
    )
    if len(tables) == 1 and not (is_record and not nodes):
        ((key, rows),) = tables.items()
        if _are_all(nodes, dict) and key == "adjacency":  # networkx
            return sides_of_lists(
                [(n.get("id"), _without_objects(row)) for n, row in zip(nodes, rows, strict=False)]
            )
        if _are_all(nodes + rows, dict) and nodes:
            return _node_link(_unwrapped(nodes), _unwrapped(rows))
        return _shape_of(label, rows)
    if is_columns(value):
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    if value and _are_all(value.values(), dict):
        return _nested_shape(label, value)
    titles = list(value)[:MOST_COLUMNS]
    has_friends = any(role_of(title) in (Role.FRIEND, Role.FRIENDS) for title in titles)
    if has_friends and not _are_all(value.values(), list):
        return [value]  # JSON Lines with one line
    return sides_of_lists(list(zip(value, _without_objects(list(value.values())), strict=True)))


def _node_link(nodes: list[Record], links: list[Record]) -> list[Record]:
    """As networkx and D3 write a graph. Links name nodes by their id, or else by position."""
    ends = next(([a, b] for a, b in (("source", "target"), ("from", "to")) if a in links[0]), [])
    if not ends:
        return links
    key = "id" if "id" in nodes[0] else _id_key(nodes[0])
    ids = [str(node.get(key, place)) for place, node in enumerate(nodes)]
    used = {str(link.get(end)) for link in links for end in ends}
    at_place = {str(place): id for place, id in enumerate(ids)}
    if used <= at_place.keys() and not used <= set(ids):
        links = [link | {end: at_place[str(link[end])] for end in ends} for link in links]
    return links + [{ends[0]: id} for id in ids]


def _nested_shape(label: str, value: dict[str, Record]) -> Shape:
    """An object of objects has its titles on the outside, on the inside, or nowhere."""

    def are_titles(keys: list[str]) -> bool:
        has_friends = any(role_of(key) in (Role.FRIEND, Role.FRIENDS) for key in keys)
        return has_friends or any(are_twins(*two) for two in pairwise(keys))

    if len(value) == 1 and (wrapper := next(iter(value))) in ("graph", "data", "friends"):
        return _shape_of(label, value[wrapper])
    inner = list(dict.fromkeys(chain.from_iterable(value.values())))
    cells = [cell for record in value.values() for cell in record.values()]
    is_indexed = len(value) < MOST_COLUMNS and all(map(str.isdecimal, inner))
    if is_indexed and not any(map(str.isdecimal, value)) and dict not in map(type, cells):
        return [
            {title: column.get(row) for title, column in value.items()} for row in inner
        ]  # pandas
    has_fields = len(inner) < MOST_COLUMNS and not value.keys() & inner
    if has_fields and (list in map(type, cells) or are_titles(inner)):
        return [
            {"id" if "id" not in record else "key": key, **record} for key, record in value.items()
        ]
    if len(value) == 1 and has_fields and _are_all(cells, dict):
        return _shape_of(label, next(iter(value.values())))
    records: list[Record] = [{"source": key} for key in value]
    for key, friends in value.items():
        for friend, tie in friends.items():
            fields = tie if isinstance(tie, dict) else {"tie": tie}
            records.append({**fields, "source": key, "target": friend})
    return records
