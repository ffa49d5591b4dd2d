"""A table for people to read: aligned, and shortened to fit."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from rich.cells import cell_len

from graphfriends.formats.escaping import inert
from graphfriends.model.attributes import as_text
from graphfriends.model.table import Kind, Table
from graphfriends.model.words import counted

# Columns are sized a page at a time, so that endless output starts at once.
PAGE_ROWS = 1000
GAP = "  "
SHORTEST_LIST = 30


def as_lines(table: Table, width: int | None) -> Iterator[tuple[str, bool]]:
    """Yield each line, and whether it is a heading. Without a width, lists stay whole."""
    if table.is_one_record:
        yield from _facts(next(iter(table.records())))
    elif "suggestion" in table.columns:
        yield from _suggestions(table, width)
    else:
        yield from _grid(table, width)


def _pages(table: Table) -> Iterator[list[dict[str, Any]]]:
    """In a column, a display name stands before the name. In a list, it stands alone."""
    rows = iter(table.records())
    singles, lists = (_titles(table, kind) for kind in (Kind.NAME, Kind.NAMES))
    while page := list(islice(rows, PAGE_ROWS)):
        names = {row[title] for row in page for title in singles} - {None}
        names.update(*(row[title] for row in page for title in lists))
        shown = table.display_names(list(names)) if table.display_names else {}
        for row in page if shown else ():
            row |= {t: f"{shown[row[t]]} ({row[t]})" for t in singles if row[t] in shown}
            row |= {title: [shown.get(name, name) for name in row[title]] for title in lists}
        yield page


def _titles(table: Table, wanted: Kind) -> list[str]:
    return [title for title, kind in table.columns.items() if kind is wanted]


def _shown(value: Any, kind: Kind | None = None) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if kind in (Kind.VALUE, Kind.MOMENT):
        return inert(as_text(value).removesuffix("T00:00:00Z" * (kind is Kind.MOMENT)))
    if isinstance(value, float):
        return f"{value:,.4f}".rstrip("0").rstrip(".") if value >= 0.001 else f"{value:.2g}"
    return f"{value:,}" if isinstance(value, int) else inert(value)


def _padded(text: str, width: int, to_right: bool = False) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if to_right else text + padding


def _ending_in_list(line: str, names: Sequence[str], width: int | None) -> str:
    room = max(width - cell_len(line), SHORTEST_LIST) if width else None
    shown = [inert(name) for name in names[:room]]
    while True:
        left_out = len(names) - len(shown)
        listed = ", ".join(shown) + (f" and {left_out:,} more" if left_out else "")
        if room is None or len(shown) <= 1 or cell_len(listed) <= room:
            return (line + listed).rstrip()
        shown.pop()


def _facts(row: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    width = max(map(len, row))
    for title, value in row.items():
        yield f"{title:{width}}{GAP}{value if title == 'pid' and value else _shown(value)}", False


def _suggestions(table: Table, width: int | None) -> Iterator[tuple[str, bool]]:
    titles = ["suggestion", *_titles(table, Kind.VALUE), *_titles(table, Kind.SCORE)]
    person = None
    for page in _pages(table):
        shown = [[_shown(row[title], table.columns[title]) for title in titles] for row in page]
        widths = [max(map(cell_len, column)) for column in zip(*shown, strict=True)]
        for row, cells in zip(page, shown, strict=True):
            if row["person"] != person:
                person = row["person"]
                yield f"{inert(person)} may know", True
            line = f"{row['position']:>3}. "
            for title, cell, room in zip(titles, cells, widths, strict=True):
                line += "score " * (title == "score") + _padded(cell, room) + GAP
            line += counted(row["mutual"], "mutual friend")
            via = row.get("via")
            yield _ending_in_list(line + ": ", via, width) if via else line, False


def _grid(table: Table, width: int | None) -> Iterator[tuple[str, bool]]:
    plain = {title: kind for title, kind in table.columns.items() if kind is not Kind.NAMES}
    listed = next((title for title in table.columns if title not in plain), "")
    headings = {title: inert(title) for title in plain}
    widths = {title: cell_len(heading) for title, heading in headings.items()}

    def aligned(cells: dict[str, str]) -> str:
        return "".join(
            _padded(cells[title], widths[title], kind is Kind.COUNT) + GAP
            for title, kind in plain.items()
        )

    for number, page in enumerate(_pages(table)):
        shown = [{title: _shown(row[title], kind) for title, kind in plain.items()} for row in page]
        for title in plain:
            widths[title] = max(widths[title], *(cell_len(cells[title]) for cells in shown))
        if not number:
            yield (aligned(headings) + listed).rstrip(), True
        for row, cells in zip(page, shown, strict=True):
            yield _ending_in_list(aligned(cells), row.get(listed, ()), width), False
