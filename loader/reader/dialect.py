"""How one file is written: all that parsing needs to know."""

from dataclasses import dataclass

from graphfriends.loader.reader import scan
from graphfriends.loader.reader.options import Layout
from graphfriends.model.conditions import Condition

# In the order in which they are taken for the main separator.
SEPARATOR_NAMES = {
    scan.TAB: "tabs",
    scan.CONTROL_A: "Ctrl-A",
    scan.ARROW: "arrows",
    scan.PIPE: "pipes",
    scan.WIDE_PIPE: "pipes",
    scan.SEMICOLON: "semicolons",
    scan.WIDE_SEMICOLON: "semicolons",
    scan.COMMA: "commas",
    scan.WIDE_COMMA: "commas",
    scan.COLON: "colons",
    scan.WIDE_COLON: "colons",
    scan.DASH: "dashes",
    scan.GAP: "spaces",
    scan.SPACE: "spaces",
}
ANY_SEPARATOR = sum(SEPARATOR_NAMES)
BLANKS = scan.GAP | scan.SPACE
# These set a person off from a list; the others also stand between its members.
POINTERS = scan.ARROW | scan.COLON | scan.WIDE_COLON | scan.DASH
COMMENT_MARKERS = "#%`"
EXPORTED = ("person", "friend")
EXPORTED_WITH_DATES = (*EXPORTED, "since")


def kinds_in(mask: int) -> list[int]:
    return [kind for kind in SEPARATOR_NAMES if kind & mask]


def separator_names(mask: int) -> str:
    return " and ".join(dict.fromkeys(SEPARATOR_NAMES[kind] for kind in kinds_in(mask)))


@dataclass(frozen=True)
class Dialect:
    layout: Layout = "pairs"
    separators: int = 0  # none, in a typed table
    fallback: int = 0  # cuts the lines that have none of `separators`
    within_cells: int = 0  # cuts a cell that holds a whole list
    brackets: bool = False  # rows or lists are wrapped in them
    person: int = 0
    friends: tuple[int, ...] = (1,)
    friends_run_on: bool = False  # every later column is a friend too
    since: int | None = None
    header: tuple[str, ...] = ()
    has_header_row: bool = False  # and not only titles, from a comment or a typed table
    is_matrix: bool = False
    is_dated_export: bool = False
    has_float_ids: bool = False  # 2.0 stands for 2
    preamble: int = 0  # lines before the data, comments aside
    name_starts: str = ""  # the comment markers that also start names
    where: tuple[tuple[int, tuple[Condition, ...]], ...] = ()
    flags: tuple[int, ...] = ()  # columns that could say that a row is no friendship
    # The same two for the columns that folders name, which have one value for the whole file.
    folder_where: tuple[tuple[str, tuple[Condition, ...]], ...] = ()  # by value
    folder_flags: tuple[tuple[str, str], ...] = ()  # title and value

    @property
    def is_export(self) -> bool:
        """Under the header that `export` writes, every cell is exactly one name."""
        return self.header == EXPORTED or self.is_dated_export

    def column_name(self, index: int) -> str:
        return self.header[index] if index < len(self.header) else str(index + 1)

    def __str__(self) -> str:
        if self.is_matrix:
            return "an adjacency matrix"
        parts: list[str] = [self.layout]
        if used := separator_names(self.separators | self.fallback | self.within_cells):
            parts.append(f"separated by {used}")
        if self.header or self.person:
            names = [self.column_name(index) for index in (self.person, *self.friends)]
            parts.append(f"columns {' and '.join(names)}")
        if self.since is not None:
            parts.append(f"dates in {self.column_name(self.since)}")
        return ", ".join(parts)
