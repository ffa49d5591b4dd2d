"""A table as an Excel workbook, in which text is never a number, a formula or a link."""

from datetime import UTC, date, datetime
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import xlsxwriter

from graphfriends.model.attributes import as_text
from graphfriends.model.errors import BadUsage
from graphfriends.model.table import Kind, Table

# Excel's own limits.
MOST_ROWS, LONGEST_CELL, MOST_DIGITS, FIRST_YEAR = 2**20 - 1, 2**15 - 1, 15, 1901
WIDTHS = {Kind.NAMES: 60, Kind.COUNT: 11, Kind.SCORE: 11}


def write_workbook(table: Table, file: BinaryIO) -> None:
    blocks, height = [], 0
    for block in table.blocks:
        blocks.append(block)
        if (height := height + block.height) > MOST_ROWS:
            raise BadUsage(f"A sheet holds {MOST_ROWS:,} rows, and these are more. Use .csv.")
    with TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "remove_timezone": True, "tmpdir": scratch}
        with xlsxwriter.Workbook(file, options) as book:
            # So that the same rows give the same bytes.
            book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
            sheet = _Sheet(book, table)
            rows = Table(table.columns, table.names, blocks, values=table.values).records()
            for number, row in enumerate(rows, 1):
                for column, value in enumerate(row.values()):
                    sheet.write(number, column, value)


class _Sheet:
    def __init__(self, book: xlsxwriter.Workbook, table: Table) -> None:
        self._sheet = book.add_worksheet()
        self._text, self._day, self._time = (
            book.add_format({"num_format": form})
            for form in ("@", "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")
        )
        self._sheet.freeze_panes(1, 0)
        for column, (title, kind) in enumerate(table.columns.items()):
            self._sheet.set_column(
                column, column, max(WIDTHS.get(kind, 20), min(len(title) + 2, 40))
            )
            self._write_text(0, column, title, book.add_format({"bold": True}))

    def write(self, row: int, column: int, value: Any) -> None:
        match value:
            case None | []:
                pass
            case list():
                self._write_text(row, column, "; ".join(value), None)
            case bool():
                self._sheet.write_boolean(row, column, value)
            case int() | float() if isinstance(value, float) or abs(value) < 10**MOST_DIGITS:
                self._sheet.write_number(row, column, value)
            case date() if value.year >= FIRST_YEAR:
                form = self._time if isinstance(value, datetime) else self._day
                self._sheet.write_datetime(row, column, value, form)
            case _:
                self._write_text(row, column, as_text(value), self._text)

    def _write_text(self, row: int, column: int, text: str, form: Any) -> None:
        if len(text) > LONGEST_CELL:
            raise BadUsage(
                f"A cell holds {LONGEST_CELL:,} letters, and row {row:,} needs more. Use .csv."
            )
        if text.startswith("<r>"):  # xlsxwriter would take it for markup of its own
            self._sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            self._sheet.write_string(row, column, text, form)
