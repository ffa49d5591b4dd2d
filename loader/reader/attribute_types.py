"""What a column of people's attributes holds. It has one type, which all its values bear out."""

from collections.abc import Sequence
from datetime import date, datetime

import numpy as np
import polars as pl

from graphfriends.graph.attribute import Attribute
from graphfriends.loader.reader.dates import ADVICE, Blame, DateColumn
from graphfriends.model.attributes import (
    DECIMAL_NUMBER,
    DISPLAY_NAME,
    MAX_VALUE_BYTES,
    NO,
    RULES,
    WHOLE_NUMBER,
    YES,
    Value,
    as_flag,
)
from graphfriends.model.errors import BadInput
from graphfriends.model.table import NULL
from graphfriends.model.words import counted

SECONDS_A_DAY = 86_400
# Among numbers, dates or flags, these are no value.
_GAPS = ["na", "n/a", "#n/a", "nan", "nat", "null", "none"]
_DAY = (
    r"^(\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d"
    r"|\d\d?[ -]\p{L}{3,9}[ -]\d{4}|\p{L}{3,9} \d\d?,? \d{4})($|[ T日])"
)
_TYPE_NAMES = {
    str: "text",
    int: "whole numbers",
    float: "numbers",
    bool: "true or false",
    date: "dates",
    datetime: "times",
}


def typed(name: str, cells: pl.Series, blame: Blame) -> Attribute:
    """`blame` is given a row."""
    texts = cells.filter(cells != "").unique(maintain_order=True)

    def blame_text(text: str, problem: str) -> BadInput:
        return blame((cells == text).arg_true()[0], f"in {name}, {problem}")

    for text in texts.filter(texts.str.len_bytes() > MAX_VALUE_BYTES):
        raise blame_text(text, f"a value is over the limit of {MAX_VALUE_BYTES:,} bytes")
    if name in RULES:
        for text in (text for text in texts if as_flag(text) is None):
            raise blame_text(text, f"{text!r} is neither true nor false")
        values = pl.Series(map(as_flag, texts), dtype=pl.Boolean)
    else:
        filled = texts.filter(~texts.str.to_lowercase().is_in(_GAPS))
        converted = None
        if name != DISPLAY_NAME and len(filled):
            converted = _converted(filled, lambda place, why: blame_text(filled[place], why))
        texts, values = (texts, texts) if converted is None else (filled, converted)
    distinct = values.unique(maintain_order=True)
    codes = _places(values, distinct)
    return Attribute(distinct.to_list(), np.append(codes, np.int32(NULL))[_places(cells, texts)])


def _places(cells: pl.Series, distinct: pl.Series) -> np.typing.NDArray[np.int32]:
    known = distinct.to_frame("cell").with_row_index()
    found = cells.to_frame("cell").join(known, on="cell", how="left", maintain_order="left")
    return found["index"].cast(pl.Int32).fill_null(NULL).to_numpy()


def _converted(texts: pl.Series, blame: Blame) -> pl.Series | None:
    if len(texts) < 20:
        words = set(texts.str.to_lowercase())
        # Alone, `F` may be a grade and `NO` a country.
        if words <= {YES[0], NO[0]} or words in map(set, zip(YES[:-1], NO[:-1], strict=True)):
            return texts.str.to_lowercase().is_in(YES)
    numbers = _as_plain_numbers(texts)
    whole = numbers.str.strip_suffix(".0")  # pandas writes 2 so, in a column that has a gap
    if whole.str.contains(f"^({WHOLE_NUMBER})$").all():
        return whole.cast(pl.Int64)
    if numbers.str.contains(f"^({DECIMAL_NUMBER})$").all():
        return numbers.cast(pl.Float64)
    return _dates(texts, blame) if texts.str.contains(_DAY).all() else None


def _as_plain_numbers(texts: pl.Series) -> pl.Series:
    """Take out what a spreadsheet's locale put in, if the column shows which marks are which."""
    if not texts.head(1).str.contains(r"^[-\d]").all():
        return texts
    texts = texts.str.normalize("NFKC")
    fitting = []
    for thousands, point in ((",", "."), (".", ",")):
        pattern = rf"^-?(\d+|\d{{1,3}}([{thousands} ]\d{{3}})+)([{point}]\d+)?$"
        if texts.str.contains(pattern).all():
            fitting.append((f"[{thousands} ]", point))
    if len(fitting) != 1 or not texts.str.contains(",", literal=True).any():
        return texts
    return texts.str.replace_all(fitting[0][0], "").str.replace(fitting[0][1], ".", literal=True)


def _dates(texts: pl.Series, blame: Blame) -> pl.Series:
    def with_advice(place: int, problem: str) -> BadInput:
        return BadInput(blame(place, problem).cause, ADVICE)

    column = DateColumn()
    column.add(texts, with_advice)
    seconds = column.seconds()
    moments = (pl.Series(seconds) * 10**6).cast(pl.Datetime("us", "UTC"))
    # A spreadsheet's dates come as midnights.
    return moments if (seconds % SECONDS_A_DAY).any() else moments.dt.date()


def described(attribute: Attribute) -> str:
    values: Sequence[Value] = attribute.values
    people = counted(int(np.count_nonzero(attribute.codes != NULL)), "person", "people")
    return f"{_TYPE_NAMES[type(values[0])]}, {people}" if values else "empty"
