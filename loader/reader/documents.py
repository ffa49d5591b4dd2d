"""Brings every kind of input to one form: delimited text.

Parquet, JSON, workbooks, data frames and Python values become tab-separated text with a header,
so that columns, filters and names are handled in one place for all of them.
"""

import io
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import methodcaller
from typing import Any

import polars as pl

from graphfriends.loader.reader.column_words import PEOPLE_ROLES, Role, role_of
from graphfriends.loader.reader.folders import folder_columns
from graphfriends.loader.reader.sources import decoded
from graphfriends.loader.reader.text import Text
from graphfriends.loader.reader.values import (
    MOST_COLUMNS,
    Sides,
    is_columns,
    label_of,
    sides_of,
    sides_of_lists,
    sides_of_pairs,
)
from graphfriends.model.errors import BadInput
from graphfriends.model.names import check_person

_JSON_NAME = re.compile(r"\.(json|jsonl|ndjson)(\.\w{2,3})?$", re.IGNORECASE)
_JSON_START = re.compile(r'\s*(\{\s*"[^"\n]*"\s*:|\[\s*[\[{]|\[\s*\]\s*$)')
_MARKUP_START = re.compile(
    r"\s*(<\?xml|<!doctype|<html|<graphml|<gexf|graph\s*\[|(di)?graph\s*\w*\s*\{|\*vertices\s)"
    r"|(#.*\n){0,9}\S+ \d+\r?\n\S+ \{",
    re.IGNORECASE,
)
EXACT_FLOATS = 2**53


@dataclass(frozen=True)
class Document:
    text: Text
    is_table: bool = False  # made here, so tabs separate and nothing is a comment
    has_header: bool = False
    has_whole_names: bool = False  # no cell holds a list
    folders: Mapping[str, str] = field(default_factory=dict)  # the columns that its path gives


def documents_in(label: str, data: bytes, encoding: str | None) -> Iterator[Document]:
    folders = folder_columns(label)
    if is_parquet(data):
        yield from_frame(label, _read_by_library(label, "Parquet", pl.read_parquet, data), folders)
    elif data.startswith(b"PK\x03\x04"):
        yield from (replace(sheet, folders=folders) for sheet in _sheets(label, data))
    elif is_json(label, text := decoded(label, data, encoding)):
        yield from_json(label, text, folders)
    else:
        content = data if text.isascii() and len(text) == len(data) else text.encode()
        del text  # the copies of a large file should not all be alive at once
        yield Document(Text(label, content), folders=folders)


def is_parquet(opening: bytes) -> bool:
    return opening.startswith(b"PAR1") and 0 in opening[:1000]


def is_json(label: str, opening: str) -> bool:
    """Tell JSON from delimited text, and refuse text of any other kind."""
    if _JSON_START.match(opening) or (_JSON_NAME.search(label) and opening.strip()):
        return True
    if _MARKUP_START.match(opening):
        raise BadInput(
            f"{label} is XML, HTML, GML, DOT, Pajek or a multiline adjacency list, which is "
            "not read. Save it as an edge list, or load it through networkx in Python."
        )
    return False


def _read_by_library(label: str, kind: str, read: Any, data: bytes, **options: Any) -> Any:
    try:
        return read(io.BytesIO(data), **options)
    except (Exception, pl.exceptions.PanicException) as error:  # these readers share no root error
        cause = str(error).partition("\n")[0]
        raise BadInput(f"{label} is not a sound {kind} file: {cause}") from error


def _sheets(label: str, data: bytes) -> Iterator[Document]:
    options = {"has_header": False, "infer_schema_length": 0, "drop_empty_rows": False}
    sheets = _read_by_library(
        label, "xlsx", pl.read_excel, data, sheet_id=0, raise_if_empty=False, **options
    )
    for name, sheet in sheets.items():
        if sheet.width:
            text = _as_text(f"{label}, sheet {name}", sheet, header=False)
            yield Document(text, is_table=True)


def _as_text(label: str, frame: pl.DataFrame, header: bool) -> Text:
    buffer = io.BytesIO()
    # Unquoted, that name would read as a dump's NULL.
    looks_null = any((column == "\\N").any() for column in frame if column.dtype == pl.String)
    quoting: Any = "non_numeric" if looks_null else "necessary"
    frame.write_csv(buffer, separator="\t", include_header=header, quote_style=quoting)
    return Text(label, buffer.getvalue())


def from_frame(
    label: str, frame: pl.DataFrame, folders: Mapping[str, str] | None = None
) -> Document:
    # A table may be split into folders by one of its two people.
    frame = frame.with_columns(
        pl.repeat(value, pl.len()).alias(title)
        for title, value in (folders or {}).items()
        if role_of(title) in PEOPLE_ROLES and title not in frame.columns
    )
    lists = [name for name, dtype in frame.schema.items() if isinstance(dtype, pl.List | pl.Array)]
    if len(lists) > 1:
        lists = [name for name in lists if role_of(name) in (Role.FRIEND, Role.FRIENDS)][:1]
    if lists:
        frame = frame.explode(lists, empty_as_null=True)
    columns = [_as_written(label, column) for column in frame if not column.dtype.is_nested()]
    if len(columns) < 2:
        raise BadInput(f"{label} needs two columns of names or ids; it has {frame.columns}.")
    text = _as_text(label, pl.DataFrame(columns), header=True)
    return Document(
        text, is_table=True, has_header=True, has_whole_names=bool(lists), folders=folders or {}
    )


def _as_written(label: str, column: pl.Series) -> pl.Series:
    if column.dtype == pl.Object:  # as polars holds UUIDs
        return _names(label, column.to_list()).alias(column.name)
    if column.dtype.is_float():
        # pandas turns a column of ids into floats as soon as one is missing.
        column = column.fill_nan(None)
        if ((column == column.floor()) & (column.abs() < EXACT_FLOATS)).all():
            return column.cast(pl.Int64)
    return column.bin.encode("hex") if column.dtype == pl.Binary else column


def from_python(source: Any) -> Document:
    """Take a polars or pandas frame, a mapping of columns, or what `sides_of` takes."""
    label = label_of(source)
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return from_frame(label, source.lazy().collect())
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return from_frame(label, pl.DataFrame(_from_pandas(*item) for item in source.items()))
    return from_frame(
        label,
        _columns(label, source) if is_columns(source) else _two_columns(label, sides_of(source)),
    )


def _from_pandas(name: Any, column: Any) -> pl.Series:
    if column.to_numpy().dtype.kind in "iuf":
        return pl.Series(str(name), column.to_numpy())
    return pl.Series(str(name), column.astype("string").fillna("").tolist(), pl.String)


def _names(label: str, values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    for kind in kinds:
        check_person(next(value for value in values if type(value) is kind), label)
    if kinds - {str}:
        values = [value if value is None else str(value) for value in values]
    try:
        return pl.Series(values, dtype=pl.String)
    except (UnicodeError, TypeError) as error:
        raise BadInput(f"{label}: a name is not valid Unicode.") from error


def _two_columns(label: str, sides: Sides) -> pl.DataFrame:
    return pl.DataFrame({"person": _names(label, sides[0]), "friend": _names(label, sides[1])})


def _columns(label: str, columns: Mapping[str, Any]) -> pl.DataFrame:
    return _typed(label, ((title, list(values)) for title, values in columns.items()))


class _Repeated(list[tuple[str, Any]]):
    """A JSON object with a key twice, which a dict would lose."""


def _json_object(items: list[tuple[str, Any]]) -> Any:
    found = dict(items)
    return found if len(found) == len(items) else _Repeated(items)


def _parsed_json(label: str, text: str, is_lines: bool) -> Any:
    # Numbers stay as written: a long id must not pass through a float.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=_json_object)
    try:
        try:
            if not is_lines:
                return decoder.decode(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
        return decoder.decode("[" + re.sub(r"(?<=\S)(?=[ \t\r]*\n\s*\S)", ",", text) + "]")
    except json.JSONDecodeError as error:
        raise BadInput(f"{label}, line {error.lineno}: not valid JSON: {error.msg}.") from error
    except RecursionError as error:
        raise BadInput(f"{label}: the JSON is nested too deeply.") from error


def from_json(
    label: str, text: str, folders: Mapping[str, str], is_lines: bool = False
) -> Document:
    """`is_lines` says that the text is some of the lines of a larger file."""
    return from_frame(
        label, _json_frame(label, _parsed_json(label, text, is_lines), folders), folders
    )


def _json_frame(label: str, value: Any, folders: Mapping[str, str]) -> pl.DataFrame:
    if isinstance(value, _Repeated):
        return _two_columns(label, sides_of_lists(value))
    if isinstance(value, dict):
        return _json_object_frame(label, value)
    if not isinstance(value, list):
        raise BadInput(f'{label}: expected records, pairs, or lists such as {{"Ann": ["Bob"]}}.')
    if set(map(type, value)) != {dict}:
        return _two_columns(label, sides_of_pairs(label, value))
    has_person_in_path = any(role_of(title) in PEOPLE_ROLES for title in folders)
    if set(map(len, value)) == {1} and not has_person_in_path:
        lists = list(chain.from_iterable(map(dict.items, value)))
        return _two_columns(label, sides_of_lists(lists))
    return _records(label, value)


def _json_object_frame(label: str, value: dict[str, Any]) -> pl.DataFrame:
    def holds_rows(member: Any) -> bool:
        return isinstance(member, list) and bool(member) and isinstance(member[0], dict | list)

    tables = {key: member for key, member in value.items() if holds_rows(member)}
    nodes = tables.pop("nodes", [])  # as networkx and D3 write a graph
    if len(tables) == 1:
        (rows,) = tables.values()
        if set(map(type, rows + nodes)) != {dict}:
            return _two_columns(label, sides_of_pairs(label, rows))
        alone = [{"source": node["id"]} for node in nodes if "id" in node and "source" in rows[0]]
        return _records(label, rows + alone)
    if is_columns(value):
        return _columns(label, value)
    names_friends = len(value) < MOST_COLUMNS and {Role.FRIEND, Role.FRIENDS} & set(
        map(role_of, value)
    )
    if names_friends and not all(isinstance(member, list) for member in value.values()):
        return _records(label, [value])  # JSON Lines with one line
    return _two_columns(label, sides_of_lists(list(value.items())))


def _records(label: str, records: list[dict[str, Any]]) -> pl.DataFrame:
    keys = dict.fromkeys(chain.from_iterable(records))
    return _typed(label, ((key, list(map(methodcaller("get", key), records))) for key in keys))


def _typed(label: str, columns: Iterator[tuple[str, list[Any]]]) -> pl.DataFrame:
    typed = []
    for title, values in columns:
        kinds = set(map(type, values)) - {type(None)}
        if kinds <= {bool}:
            typed.append(pl.Series(title, values, pl.Boolean))
        elif kinds == {list} and set(map(type, chain(*filter(None, values)))) <= {str, type(None)}:
            typed.append(pl.Series(title, values, pl.List(pl.String)))
        elif kinds <= {str, int} or role_of(title) not in (None, Role.OTHER):
            typed.append(_names(f"{label}, {title}", values).alias(title))
    return pl.DataFrame(typed)
