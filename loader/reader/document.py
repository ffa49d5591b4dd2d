"""One file, sheet or Python value, as blocks of cells."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from graphfriends.loader.reader.cutting import Block


@dataclass(frozen=True)
class Document:
    first: Block
    rest: Iterable[Block] = ()  # it can be walked once, and only before the next document
    titles: tuple[str, ...] | None = None  # of a typed table; text and sheets have theirs in a row
    has_roles: bool = False  # its two columns are known to be a person and a friend
    exploded: int | None = None  # the column that held lists, and now has a member a row
    sheet: str | None = None
    folders: Mapping[str, str] = field(default_factory=dict)  # the columns that its path gives

    @property
    def label(self) -> str:
        return self.first.label
