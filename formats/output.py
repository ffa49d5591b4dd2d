"""Where a table goes, and in which format."""

import codecs
import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Literal, cast, get_args
lazy import bz2
lazy import gzip
lazy import lzma

lazy from rich.console import Console

from graphfriends.formats.files import check_destination, opened_whole
from graphfriends.formats.styles import TextFormat
from graphfriends.formats.text import as_text
from graphfriends.model.errors import BadUsage
from graphfriends.model.options import check_choice
from graphfriends.model.table import Table
lazy from graphfriends.formats.frames import write_parquet
lazy from graphfriends.formats.interchange import write_graphml
lazy from graphfriends.formats.terminal import as_lines
lazy from graphfriends.formats.workbook import write_workbook
lazy from graphfriends.graph.snapshot import Snapshot

Format = Literal["table", "tsv", "csv", "json", "jsonl", "hadoop", "parquet", "xlsx", "graphml"]

EXTENSIONS = {"tsv": "tsv", "txt": "tsv", "": "tsv", "ndjson": "jsonl"} | {
    name: name for name in ("csv", "json", "jsonl", "parquet", "xlsx", "graphml")
}
ONLY_IN_FILES = {"parquet": "Parquet", "xlsx": "A workbook", "graphml": "GraphML"}
COMPRESSIONS = (".gz", ".bz2", ".xz")
OTHER_PACKINGS = (".7z", ".br", ".lz4", ".tar", ".tgz", ".zip", ".zst")


@dataclass(frozen=True)
class Output:
    """A file, or standard output when `path` is None."""

    path: Path | None
    format: Format

    @classmethod
    def choose(
        cls, path: str | Path | None, format: Format | None, is_export: bool = False
    ) -> Output:
        """Settle the format, so that a mistake shows before any work is done."""
        output = cls._chosen(path, format)
        if output.format == "graphml" and not is_export:
            raise BadUsage("GraphML holds a whole graph, so only `export` writes it.")
        return output

    @classmethod
    def _chosen(cls, path: str | Path | None, format: Format | None) -> Output:
        check_choice("format", format, (None, *get_args(Format)))
        if path is None or path == "-":
            if format in ONLY_IN_FILES:
                raise BadUsage(
                    f"{ONLY_IN_FILES[format]} goes to a file: add --output FILE.{format}."
                )
            return cls(None, format or ("table" if sys.stdout.isatty() else "tsv"))
        path = Path(path)
        check_destination(path)
        if path.suffix.lower() in OTHER_PACKINGS:
            raise BadUsage(f"Cannot write {path.suffix}. Use {', '.join(COMPRESSIONS)}.")
        suffix = (Path(path.stem) if path.suffix.lower() in COMPRESSIONS else path).suffix
        chosen = format or EXTENSIONS.get(suffix[1:].lower())
        if chosen is None:
            known = ", ".join(f".{extension}" for extension in sorted(EXTENSIONS) if extension)
            raise BadUsage(f"No format ends in {suffix}. Use {known}, or add --format.")
        if chosen == "xlsx" and path.suffix.lower() in COMPRESSIONS:
            raise BadUsage(f"A workbook is compressed already. Leave out {path.suffix}.")
        return cls(path, cast(Format, chosen))

    @property
    def is_table_on_terminal(self) -> bool:
        return self.path is None and self.format == "table" and sys.stdout.isatty()

    def write(self, table: Table) -> None:
        if self.path is None:
            self._write_to_screen_or_pipe(table)
            return
        with (
            opened_whole(self.path, reader_may_leave=True) as plain,
            _compressing(plain, self.path) as file,
        ):
            if self.format == "parquet":
                is_draft = isinstance(plain.name, str) and Path(plain.name).is_file()
                write_parquet(table, file, Path(plain.name).parent if is_draft else None)
            elif self.format == "xlsx":
                write_workbook(table, file)
            else:
                # Without the mark, spreadsheets read UTF-8 as a legacy encoding.
                file.write(codecs.BOM_UTF8 if self.format == "csv" else b"")
                self._write_text(table, file)

    def write_graph(self, snapshot: Snapshot) -> None:
        assert self.path
        with opened_whole(self.path) as plain, _compressing(plain, self.path) as file:
            write_graphml(snapshot, file)

    def _write_to_screen_or_pipe(self, table: Table) -> None:
        if self.is_table_on_terminal:
            console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
            for line, is_heading in as_lines(table, console.width):
                console.out(line, style="bold" if is_heading and not console.no_color else None)
        else:
            self._write_text(table, sys.stdout.buffer)
        sys.stdout.flush()

    def _write_text(self, table: Table, file: BinaryIO) -> None:
        if self.format == "table":
            file.writelines(f"{line}\n".encode() for line, _ in as_lines(table, None))
        else:
            file.writelines(as_text(table, cast(TextFormat, self.format), file.isatty()))


def _compressing(file: BinaryIO, path: Path) -> AbstractContextManager[Any]:
    match path.suffix.lower():
        case ".gz":
            # With no name and no time in its header, the same rows give the same bytes.
            return gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0)
        case ".bz2":
            return bz2.open(file, "wb")
        case ".xz":
            return lzma.open(file, "wb")
    return nullcontext(file)
