"""Reads a column of dates. Every cell must fit one reading: day first, or month first."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import polars as pl

from graphfriends.model.arrays import NO_DATE, Integers, Longs, Mask
from graphfriends.model.errors import AmbiguousInput, BadInput

# Given a cell's place and what is wrong with it, this makes the error that names its row.
Blame = Callable[[int, str], BadInput]

_PLAIN_DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"),
    *("%d %B %Y", "%d-%B-%Y", "%B %d, %Y", "%B %d %Y"),
)
_DAY_FIRST, _MONTH_FIRST = (
    tuple(mark.join(parts) for mark in "/.-") for parts in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"))
)
_MONTHS = ("%Y-%m", "%Y/%m", "%m/%Y", "%B %Y", "%Y年%m月")
_TIMES = ("", " %T%.f", " %T%.f%#z", " %T%.f %#z", " %R", " %R%#z", " %I:%M:%S %p", " %I:%M %p")
_NUMBER = r"^-?[0-9]{1,19}(\.[0-9]*)?$"
# The years 1000 to 9999. An earlier one was written with too few digits.
_FIRST, _LAST = -30_610_224_000, 253_402_300_799
# Numbers that a spreadsheet counts the days from 1954 to 2064 with.
_SPREADSHEET_DAYS = range(20_000, 60_000)
ADVICE = "Write dates as in 2026-10-01."


class DateColumn:
    """Takes a column block by block, and gives Unix seconds."""

    def __init__(self) -> None:
        self._readings: dict[tuple[str, ...], list[Longs]] = {_DAY_FIRST: [], _MONTH_FIRST: []}
        self._numbers: list[Mask] = []
        self._two_ways: BadInput | None = None
        self._days_or_seconds: BadInput | None = None

    def add(self, cells: pl.Series, blame: Blame, places: Integers | slice = slice(None)) -> None:
        """`places` repeats or reorders the cells."""
        is_number = cells.str.contains(_NUMBER)
        seconds = _from_numbers(cells, is_number)
        texts = cells.str.replace(r"(\d)T(\d)", "$1 $2").str.replace(" ?(Z|UTC|GMT)$", "+00")
        is_text = ((cells != "") & ~is_number).to_numpy()
        read, failures = _by_each_reading(texts, is_text, seconds, list(self._readings))
        if not read:
            raise blame(max(failures), f"{cells[max(failures)]!r} is no date like the others")
        self._readings = {days: [*self._readings[days], read[days][places]] for days in read}
        self._numbers.append(is_number.to_numpy()[places])
        if len(read) > 1 and not self._two_ways:
            for place in np.flatnonzero(read[_DAY_FIRST] != read[_MONTH_FIRST])[:1].tolist():
                problem = f"{cells[place]!r} reads two ways, with the day first or the month"
                self._two_ways = blame(place, problem)
        if is_number.any() and not self._days_or_seconds:
            place = int(is_number.to_numpy().argmax())
            problem = f"{cells[place]!r} reads two ways, as a spreadsheet's days or as seconds"
            self._days_or_seconds = blame(place, problem)

    def seconds(self) -> Longs:
        if len(self._readings) > 1 and self._two_ways:
            raise AmbiguousInput(self._two_ways.cause, ADVICE)
        seconds = np.concatenate([np.empty(0, np.int64), *next(iter(self._readings.values()))])
        is_number = np.concatenate([np.empty(0, bool), *self._numbers])
        if self._days_or_seconds and len(numbers := seconds[is_number]):
            if int(numbers.min()) in _SPREADSHEET_DAYS and int(numbers.max()) in _SPREADSHEET_DAYS:
                raise AmbiguousInput(self._days_or_seconds.cause, ADVICE)
            seconds[is_number] = _as_calendar(numbers)
        return seconds


def _from_numbers(cells: pl.Series, is_number: pl.Series) -> Longs:
    """A number too large for seconds counts thousandths of them, millionths or billionths."""
    seconds = np.full(len(cells), NO_DATE)
    if is_number.any():
        whole = cells.filter(is_number).str.replace(r"\..*", "").cast(pl.Int128)
        numbers = whole.clip(-NO_DATE, NO_DATE).cast(pl.Int64).to_numpy()
        unit = 1000 ** np.searchsorted([10**11, 10**14, 10**17], np.abs(numbers), side="right")
        seconds[is_number.to_numpy()] = numbers // unit
    return seconds.clip(_FIRST)


def _as_calendar(numbers: Longs) -> Longs:
    """If all are written like 2026, 202610 or 20261001, they are no seconds."""
    days = numbers
    for short in (10**4, 10**6):
        days = np.where(days < short, days * 100 + 1, days)
    if not ((days >= 1900_00_00) & (days < 2100_00_00)).all():
        return numbers
    dates = _parsed(pl.Series(days).cast(pl.String), "%Y%m%d")
    return numbers if (dates == NO_DATE).any() else dates


def _by_each_reading(
    texts: pl.Series, is_text: Mask, start: Longs, readings: list[tuple[str, ...]]
) -> tuple[dict[tuple[str, ...], Longs], list[int]]:
    """Return the seconds under each reading that fits, and where each other fails."""
    plain, is_left = start.copy(), is_text.copy()
    read, failures = {}, []
    _fill(texts, plain, is_left, _PLAIN_DAYS)
    for days in readings:
        seconds, is_unread = (plain.copy(), is_left.copy()) if is_left.any() else (plain, is_left)
        _fill(texts, seconds, is_unread, days + _PLAIN_DAYS)
        if is_unread.any():
            failures.append(int(is_unread.argmax()))
        else:
            read[days] = seconds
    return read, failures


def _fill(texts: pl.Series, seconds: Longs, is_left: Mask, days: tuple[str, ...]) -> None:
    """Read all that are written like the first cell left, until that one is no date."""
    while is_left.any() and (format := _format_of(texts[int(is_left.argmax())], days)):
        found = _parsed(texts.filter(is_left), format)
        seconds[is_left] = found
        is_left[is_left] = found == NO_DATE


@lru_cache(maxsize=64)
def _format_of(text: str, days: tuple[str, ...]) -> str | None:
    formats = [day + time for day in days for time in _TIMES] + list(_MONTHS)
    return next((one for one in formats if _parsed(pl.Series([text]), one)[0] != NO_DATE), None)


def _parsed(texts: pl.Series, format: str) -> Longs:
    if "%d" not in format:
        texts, format = texts + " 1", format + " %d"
    moments = texts.str.to_datetime(format, time_unit="ms", strict=False, cache=False)
    seconds = moments.dt.epoch("s").fill_null(NO_DATE).to_numpy()
    return np.where((seconds >= _FIRST) & (seconds <= _LAST), seconds, NO_DATE)
