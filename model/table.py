"""Rows on their way out: blocks of integers, with the names kept once beside them."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from graphfriends.model.arrays import Ids, Integers
from graphfriends.model.attributes import Value
from graphfriends.model.rankings import SCORE_UNIT

NULL = -1
# A time is written as the seconds since this one, so that none is negative.
FIRST_MOMENT = datetime(1, 1, 1, tzinfo=UTC)
UNIX_EPOCH = -int(FIRST_MOMENT.timestamp())
# So that the blocks under way fit in a few tens of megabytes.
BLOCK_ROWS = 1 << 18


class Kind(Enum):
    NAME = auto()  # an index into the table's names
    COUNT = auto()
    SCORE = auto()  # in units of SCORE_UNIT
    FLAG = auto()
    NAMES = auto()  # the length of the row's list; only one column can be this
    VALUE = auto()  # an index into that column's values
    MOMENT = auto()


Columns = dict[str, Kind]

FRIEND_COLUMNS: Columns = {"friend": Kind.NAME}
PATH_COLUMNS: Columns = {"position": Kind.COUNT, "person": Kind.NAME}
EXPORT_COLUMNS: Columns = {"person": Kind.NAME, "friend": Kind.NAME}
SCORE_COLUMNS: Columns = {
    "person": Kind.NAME,
    "other": Kind.NAME,
    "relation": Kind.VALUE,
    "mutual": Kind.COUNT,
    "score": Kind.SCORE,
    "via": Kind.NAMES,
}
_OUR_TITLES = ("person", "position", "suggestion", "mutual", "score", "via", "friend", "common")


def shown_title(attribute: str, ours: Container[str] = _OUR_TITLES) -> str:
    """An attribute's column must not take the place of one of ours."""
    return f"their_{attribute}" if attribute.replace("their_", "") in ours else attribute


def shown_columns(attributes: Iterable[str]) -> Columns:
    return dict.fromkeys(map(shown_title, attributes), Kind.VALUE)


class Block(NamedTuple):
    """Some rows: an array a column, and the members of all their lists, end to end."""

    cells: dict[str, Integers]
    members: Ids = np.empty(0, np.uint32)

    @property
    def height(self) -> int:
        return len(next(iter(self.cells.values())))


def blocks_of(cells: Mapping[str, Integers]) -> Iterator[Block]:
    for start in range(0, len(cells["person"]), BLOCK_ROWS):
        yield Block({title: column[start : start + BLOCK_ROWS] for title, column in cells.items()})


@dataclass(frozen=True)
class Table:
    """Rows that may be far too many to hold. `blocks` can be walked once."""

    columns: Columns
    names: Sequence[str]
    blocks: Iterable[Block]
    is_one_record: bool = False  # so a terminal shows it a field a line
    values: Mapping[str, Sequence[Value]] = field(default_factory=dict)
    # For a terminal: given some names, it returns the display names of those who have one.
    display_names: Callable[[list[str]], Mapping[str, str]] | None = None

    @classmethod
    def of(cls, columns: Columns, records: Iterable[dict[str, Any]]) -> Table:
        """Make a table from rows that are already Python values."""
        index_of: dict[str, int] = {}
        members: list[int] = []

        values: dict[str, list[Value]] = {
            t: [] for t, kind in columns.items() if kind is Kind.VALUE
        }

        def encode(title: str, kind: Kind, value: Any) -> int:
            if value is None:
                return NULL
            if kind is Kind.VALUE:
                values[title].append(value)
                return len(values[title]) - 1
            if kind is Kind.NAME:
                return index_of.setdefault(value, len(index_of))
            if kind is Kind.NAMES:
                members.extend(encode(title, Kind.NAME, name) for name in value)
                return len(value)
            return int(round(value * SCORE_UNIT) if kind is Kind.SCORE else value)

        rows = [[encode(t, kind, row[t]) for t, kind in columns.items()] for row in records]
        by_column = np.array(rows, np.int64).reshape(-1, len(columns)).T
        block = Block(dict(zip(columns, by_column, strict=True)), np.array(members, np.uint32))
        return cls(columns, list(index_of), [block], values=values)

    @classmethod
    def of_records(cls, records: Sequence[Any]) -> Table:
        """Make a table from dataclasses that hold only text and numbers."""
        rows = list(map(asdict, records))
        kinds = {str: Kind.NAME, int: Kind.COUNT, float: Kind.SCORE}
        return cls.of({title: kinds[type(value)] for title, value in rows[0].items()}, rows)

    def records(self) -> Iterable[dict[str, Any]]:
        """Yield each row as Python values."""
        for block in self.blocks:
            members = iter(block.members.tolist())
            for row in zip(*(block.cells[title].tolist() for title in self.columns), strict=True):
                yield {
                    title: self._decode(title, value, members)
                    for title, value in zip(self.columns, row, strict=True)
                }

    def _decode(self, title: str, value: int, members: Any) -> Any:
        kind = self.columns[title]
        if value == NULL:
            return None
        if kind is Kind.VALUE:
            return self.values[title][value]
        if kind is Kind.MOMENT:
            return FIRST_MOMENT + timedelta(seconds=value)
        if kind is Kind.NAME:
            return self.names[value]
        if kind is Kind.NAMES:
            return [self.names[next(members)] for _ in range(value)]
        if kind is Kind.SCORE:
            return value / SCORE_UNIT
        return bool(value) if kind is Kind.FLAG else value
