"""Tells what a file is by its content, and gives it as blocks of cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import polars as pl
lazy import fastexcel

from graphfriends.loader.reader.cutting import CutText
from graphfriends.loader.reader.decoding import Decoder, blocks_of
from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.folders import folder_columns
from graphfriends.loader.reader.frames import from_frames
from graphfriends.loader.reader.graph_formats import from_graph_format, graph_format
from graphfriends.loader.reader.json_shapes import MOST_EMPTY, from_json
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.sources import ZIP, Allowance, Stream
from graphfriends.loader.reader.text import Rows
from graphfriends.model.errors import BadInput

_JSON_NAME = re.compile(r"\.(json|jsonl|ndjson)(\.\w{2,3})?$", re.IGNORECASE)
_JSON_START = re.compile(r'\s*(\{\s*"[^"\n]*"\s*:|\[\s*[\[{]|\[\s*\]\s*$)')
PARQUET_ROWS = 250_000
# The library reads a sheet as one rectangle, which one far cell makes enormous.
FREE_SHEET_CELLS = 5 * 10**6


def documents_in(stream: Stream, options: InputOptions) -> Iterator[Document]:
    label, folders = stream.label, folder_columns(stream.label)
    if is_parquet(stream.opening):
        data = stream.read()
        allowance = Allowance(label, len(data))
        yield from_frames(label, _parquet_frames(label, data), options, folders, allowance)
        return
    if stream.opening.startswith(ZIP):
        for name, rows in _sheets(label, stream.read(), options.sheet):
            yield Document(rows, sheet=name, folders=folders)
        return
    if 0 in stream.opening[:100]:  # a format that we refuse by name need not be text
        graph_format(label, stream.opening.decode("latin-1"))
    kind = text_kind(label, Decoder(label, options.encoding).decode(stream.opening, is_last=False))
    if kind == "text":
        blocks = map(CutText, blocks_of(stream, options.encoding))
        yield Document(next(blocks), blocks, folders=folders)
        return
    text = Decoder(label, options.encoding).decode(stream.read())
    if kind == "json":
        yield from_json(label, text, options, folders)
    else:
        yield from_graph_format(label, kind, text, options, folders)


def is_parquet(opening: bytes) -> bool:
    return opening.startswith(b"PAR1") and 0 in opening[:1000]


def text_kind(label: str, opening: str) -> str:
    """Return "json", "text" for delimited text, or the name of a graph format."""
    if _JSON_START.match(opening) or (_JSON_NAME.search(label) and opening.strip()):
        return "json"
    return graph_format(label, opening) or "text"


@contextmanager
def _read_by_library(label: str, kind: str) -> Iterator[None]:
    try:
        yield
    except BadInput:
        raise
    except (Exception, pl.exceptions.PanicException) as error:  # these readers share no root error
        cause = str(error).partition("\n")[0]
        raise BadInput(f"{label} is not a sound {kind} file: {cause}") from error


def _parquet_frames(label: str, data: bytes) -> Iterator[pl.DataFrame]:
    with _read_by_library(label, "Parquet"):
        table = pl.scan_parquet(io.BytesIO(data))
        height = table.select(pl.len()).collect().item()
        Allowance(label, len(data)).spend(2 * height * len(table.collect_schema()))
        yield from (
            table.collect_batches(chunk_size=PARQUET_ROWS)
            if height > PARQUET_ROWS
            else [table.collect()]
        )


def _sheets(label: str, data: bytes, wanted: str | None) -> Iterator[tuple[str, Rows]]:
    with _read_by_library(label, "xlsx"):
        _refuse_enormous_sheet(label, data)
        book = fastexcel.read_excel(data)
        names = [n for n in book.sheet_names if wanted is None or n.casefold() == wanted.casefold()]
        if not names:
            raise BadInput(
                f"{label} has no sheet {wanted!r}. It has {', '.join(book.sheet_names)}."
            )
        for name in names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            if sheet.width:
                numbers = np.arange(1, len(sheet) + 1, dtype=np.uint32)
                columns = [column.fill_null("") for column in sheet]
                yield name, Rows.of(f"{label}, sheet {name}", columns, numbers)


def _refuse_enormous_sheet(label: str, data: bytes) -> None:
    archive = zipfile.ZipFile(io.BytesIO(data))
    Allowance(label, len(data)).spend(sum(member.file_size for member in archive.infolist()))
    for name in filter(re.compile(r"(?i)xl/.*sheet.*\.xml$").match, archive.namelist()):
        # A cell that is only styled closes itself, and takes no room.
        tags = (
            pl.Series([archive.read(name).decode(errors="replace")])
            .str.extract_all(r"<(\w+:)?c\s[^>]*[^/]>")
            .explode()
        )
        places = (
            tags.str.extract_groups(r"""\sr=["']([A-Za-z]+)(\d+)""").struct.unnest().drop_nulls()
        )
        if len(places):
            letters = max(
                places["1"].unique().str.to_uppercase(), key=lambda found: (len(found), found)
            )
            width = sum(
                (ord(letter) - ord("@")) * 26**place
                for place, letter in enumerate(reversed(letters))
            )
            height = max(map(int, places["2"].unique()))
            if width * height > FREE_SHEET_CELLS + MOST_EMPTY * len(places):
                raise BadInput(
                    f"{label} has a sheet that reaches to {letters}{height}, with only "
                    f"{len(places):,} cells filled. Delete the cells that lie far from the table."
                )
