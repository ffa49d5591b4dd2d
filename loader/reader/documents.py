"""Brings every kind of input to one form: delimited text.

Parquet, JSON, workbooks, data frames and Python values become tab-separated text with a header,
so that columns, filters and names are handled in one place for all of them.
"""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from numbers import Integral
from operator import itemgetter, methodcaller
from typing import Any

import polars as pl

from graphfriends.loader.reader.column_words import Role, role_of
from graphfriends.loader.reader.sources import decoded
from graphfriends.loader.reader.text import Text
from graphfriends.model.errors import BadInput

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


def documents_in(label: str, data: bytes, encoding: str | None) -> Iterator[Document]:
    if data.startswith(b"PAR1") and 0 in data[:1000]:
        yield from_frame(label, _read_by_library(label, "Parquet", pl.read_parquet, data))
    elif data.startswith(b"PK\x03\x04"):
        yield from _sheets(label, data)
    else:
        text = decoded(label, data, encoding)
        if _JSON_START.match(text) or (_JSON_NAME.search(label) and text.strip()):
            yield _from_json(label, text)
        elif _MARKUP_START.match(text):
            raise BadInput(
                f"{label} is XML, HTML, GML, DOT, Pajek or a multiline adjacency list, which is "
                "not read. Save it as an edge list, or load it through networkx in Python."
            )
        else:
            content = data if text.isascii() and len(text) == len(data) else text.encode()
            del text  # the copies of a large file should not all be alive at once
            yield Document(Text(label, content))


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


def from_frame(label: str, frame: pl.DataFrame) -> Document:
    lists = [name for name, dtype in frame.schema.items() if isinstance(dtype, pl.List | pl.Array)]
    if len(lists) > 1:
        lists = [name for name in lists if role_of(name) in (Role.FRIEND, Role.FRIENDS)][:1]
    if lists:
        frame = frame.explode(lists, empty_as_null=True)
    columns = [_as_written(column) for column in frame if not column.dtype.is_nested()]
    if len(columns) < 2:
        raise BadInput(f"{label} needs two columns of names or ids; it has {frame.columns}.")
    text = _as_text(label, pl.DataFrame(columns), header=True)
    return Document(text, is_table=True, has_header=True, has_whole_names=bool(lists))


def _as_written(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        # pandas turns a column of ids into floats as soon as one is missing.
        column = column.fill_nan(None)
        if ((column == column.floor()) & (column.abs() < EXACT_FLOATS)).all():
            return column.cast(pl.Int64)
    return column.bin.encode("hex") if column.dtype == pl.Binary else column


def from_python(source: Any) -> Document:
    """Take a polars or pandas frame, a networkx graph, a mapping of lists, or pairs."""
    label = f"the {type(source).__name__}"
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return from_frame(label, source.lazy().collect())
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return from_frame(label, pl.DataFrame(_from_pandas(*item) for item in source.items()))
    if hasattr(source, "adjacency"):
        return _from_lists(label, list(source.adjacency()))
    if isinstance(source, Mapping):
        return _from_lists(label, list(source.items()))
    return _from_pairs(label, source.tolist() if hasattr(source, "tolist") else list(source))


def _from_pandas(name: Any, column: Any) -> pl.Series:
    if column.to_numpy().dtype.kind in "iuf":
        return pl.Series(str(name), column.to_numpy())
    return pl.Series(str(name), column.astype("string").fillna("").tolist(), pl.String)


def _names(label: str, values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    for kind in kinds:
        if kind is bool or not issubclass(kind, str | Integral):
            odd = next(value for value in values if type(value) is kind)
            raise BadInput(f"{label}: a person is a string or an integer, not {odd!r:.60}.")
    if kinds - {str}:
        values = [value if value is None else str(value) for value in values]
    try:
        return pl.Series(values, dtype=pl.String)
    except (UnicodeError, TypeError) as error:
        raise BadInput(f"{label}: a name is not valid Unicode.") from error


def _from_columns(label: str, people: pl.Series, friends: pl.Series) -> Document:
    return from_frame(label, pl.DataFrame({"person": people, "friend": friends}))


def _from_pairs(label: str, pairs: list[Any]) -> Document:
    if not all(issubclass(kind, tuple | list) for kind in set(map(type, pairs))) or (
        set(map(len, pairs)) - {2}
    ):
        odd = next(pair for pair in pairs if not isinstance(pair, tuple | list) or len(pair) != 2)
        raise BadInput(f"{label}: each friendship is a pair of two people, not {odd!r:.60}.")
    return _from_columns(label, *(_names(label, list(map(itemgetter(i), pairs))) for i in (0, 1)))


def _from_lists(label: str, lists: list[tuple[Any, Any]]) -> Document:
    def listed(friends: Any) -> list[Any]:
        is_one = isinstance(friends, str) or not isinstance(friends, Iterable)
        return [friends] if is_one else list(friends) or [None]

    friends = list(map(listed, map(itemgetter(1), lists)))
    people = _names(label, list(map(itemgetter(0), lists)))
    repeated = people.repeat_by(pl.Series(map(len, friends), dtype=pl.UInt32)).explode()
    return _from_columns(label, repeated, _names(label, list(chain.from_iterable(friends))))


class _Repeated(list[tuple[str, Any]]):
    """A JSON object with a key twice, which a dict would lose."""


def _json_object(items: list[tuple[str, Any]]) -> Any:
    found = dict(items)
    return found if len(found) == len(items) else _Repeated(items)


def _parsed_json(label: str, text: str) -> Any:
    # Numbers stay as written: a long id must not pass through a float.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=_json_object)
    try:
        try:
            return decoder.decode(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
        return decoder.decode("[" + re.sub(r"(?<=\S)(?=[ \t\r]*\n\s*\S)", ",", text) + "]")
    except json.JSONDecodeError as error:
        raise BadInput(f"{label}, line {error.lineno}: not valid JSON: {error.msg}.") from error
    except RecursionError as error:
        raise BadInput(f"{label}: the JSON is nested too deeply.") from error


def _from_json(label: str, text: str) -> Document:
    value = _parsed_json(label, text)
    if isinstance(value, _Repeated):
        return _from_lists(label, value)
    if isinstance(value, dict):
        return _from_json_object(label, value)
    if not isinstance(value, list):
        raise BadInput(f'{label}: expected records, pairs, or lists such as {{"Ann": ["Bob"]}}.')
    if set(map(type, value)) != {dict}:
        return _from_pairs(label, value)
    if set(map(len, value)) == {1}:
        return _from_lists(label, list(chain.from_iterable(map(dict.items, value))))
    return from_frame(label, _records(label, value))


def _from_json_object(label: str, value: dict[str, Any]) -> Document:
    def holds_rows(member: Any) -> bool:
        return isinstance(member, list) and bool(member) and isinstance(member[0], dict | list)

    tables = {key: member for key, member in value.items() if holds_rows(member)}
    nodes = tables.pop("nodes", [])  # as networkx and D3 write a graph
    if len(tables) == 1:
        (rows,) = tables.values()
        if set(map(type, rows + nodes)) != {dict}:
            return _from_pairs(label, rows)
        alone = [{"source": node["id"]} for node in nodes if "id" in node and "source" in rows[0]]
        return from_frame(label, _records(label, rows + alone))
    if len(value) < 100 and {Role.FRIEND, Role.FRIENDS} & set(map(role_of, value)):
        columns = [list(v) for v in value.values() if isinstance(v, list)]
        if len(columns) < len(value):  # JSON Lines with one line
            return from_frame(label, _records(label, [value]))
        if None not in map(role_of, value) and len(set(map(len, columns))) == 1:
            named = [_names(label, column).alias(key) for key, column in value.items()]
            return from_frame(label, pl.DataFrame(named))
    return _from_lists(label, list(value.items()))


def _records(label: str, records: list[dict[str, Any]]) -> pl.DataFrame:
    columns = []
    for key in dict.fromkeys(chain.from_iterable(records)):
        values = list(map(methodcaller("get", key), records))
        kinds = set(map(type, values)) - {type(None)}
        if kinds <= {bool}:
            columns.append(pl.Series(key, values, pl.Boolean))
        elif kinds == {list} and set(map(type, chain(*filter(None, values)))) <= {str, type(None)}:
            columns.append(pl.Series(key, values, pl.List(pl.String)))
        elif kinds == {str} or role_of(key) not in (None, Role.OTHER):
            columns.append(_names(f"{label}, {key}", values).alias(key))
    return pl.DataFrame(columns)
