"""How one file is written: all that parsing needs to know."""

from dataclasses import dataclass

from graphfriends.loader.reader import scan
from graphfriends.loader.reader.conditions import Condition
from graphfriends.loader.reader.options import Layout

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


def kinds_in(mask: int) -> list[int]:
    return [kind for kind in SEPARATOR_NAMES if kind & mask]


def separator_names(mask: int) -> str:
    return " and ".join(dict.fromkeys(SEPARATOR_NAMES[kind] for kind in kinds_in(mask)))


@dataclass(frozen=True)
class Dialect:
    layout: Layout = "pairs"
    separators: int = scan.TAB
    fallback: int = 0  # cuts the lines that have none of `separators`
    within_cells: int = 0  # cuts a cell that holds a whole list
    brackets: bool = False  # rows or lists are wrapped in them
    person: int = 0
    friends: tuple[int, ...] = (1,)
    friends_run_on: bool = False  # every later column is a friend too
    header: tuple[str, ...] = ()
    header_line: str = ""
    preamble: int = 0  # lines before the data, comments aside
    markers: str = COMMENT_MARKERS
    name_starts: str = ""  # the comment markers that also start names
    where: tuple[tuple[int, tuple[Condition, ...]], ...] = ()
    statuses: tuple[int, ...] = ()  # columns that must not hold several values
    # The same two for the columns that folders name, which have one value for the whole file.
    folder_where: tuple[tuple[str, tuple[Condition, ...]], ...] = ()  # by value
    folder_statuses: tuple[tuple[str, str], ...] = ()  # title and value

    def column_name(self, index: int) -> str:
        return self.header[index] if index < len(self.header) else str(index + 1)

    def __str__(self) -> str:
        parts: list[str] = [self.layout]
        if used := separator_names(self.separators | self.fallback | self.within_cells):
            parts.append(f"separated by {used}")
        if self.header or self.person:
            names = [self.column_name(index) for index in (self.person, *self.friends)]
            parts.append(f"columns {' and '.join(names)}")
        return ", ".join(parts)
