"""A table for people to read: aligned, and shortened to fit."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from rich.cells import cell_len

from graphfriends.formats.escaping import inert
from graphfriends.model.table import Kind, Table
from graphfriends.model.words import counted

# Columns are sized a page at a time, so that endless output starts at once.
PAGE_ROWS = 1000
GAP = "  "
SHORTEST_LIST = 30


def as_lines(table: Table, width: int | None) -> Iterator[tuple[str, bool]]:
    """Yield each line, and whether it is a heading. Without a width, lists stay whole."""
    rows = iter(table.records())
    if table.is_one_record:
        yield from _facts(next(rows))
    elif "suggestion" in table.columns:
        yield from _suggestions(rows, width)
    else:
        yield from _grid(table, rows, width)


def _shown(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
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


def _suggestions(rows: Iterator[dict[str, Any]], width: int | None) -> Iterator[tuple[str, bool]]:
    while page := list(islice(rows, PAGE_ROWS)):
        name_width = max(cell_len(inert(row["suggestion"])) for row in page)
        score_width = max(len(_shown(row.get("score"))) for row in page)
        for row in page:
            if row["position"] == 1:
                yield f"{inert(row['person'])} may know", True
            line = f"{row['position']:>3}. {_padded(inert(row['suggestion']), name_width)}{GAP}"
            if "score" in row:
                line += f"score {_padded(_shown(row['score']), score_width)}{GAP}"
            line += counted(row["mutual"], "mutual friend")
            via = row.get("via")
            yield _ending_in_list(line + ": ", via, width) if via else line, False


def _grid(
    table: Table, rows: Iterator[dict[str, Any]], width: int | None
) -> Iterator[tuple[str, bool]]:
    plain = {title: kind for title, kind in table.columns.items() if kind is not Kind.NAMES}
    listed = next((title for title in table.columns if title not in plain), "")
    widths = {title: len(title) for title in plain}

    def aligned(cells: dict[str, str]) -> str:
        return "".join(
            _padded(cells[title], widths[title], kind is Kind.COUNT) + GAP
            for title, kind in plain.items()
        )

    started = False
    while page := list(islice(rows, PAGE_ROWS)):
        shown = [{title: _shown(row[title]) for title in plain} for row in page]
        for title in plain:
            widths[title] = max(widths[title], *(cell_len(cells[title]) for cells in shown))
        if not started:
            yield (aligned({title: title for title in plain}) + listed).rstrip(), True
            started = True
        for row, cells in zip(page, shown, strict=True):
            yield _ending_in_list(aligned(cells), row.get(listed, ()), width), False
