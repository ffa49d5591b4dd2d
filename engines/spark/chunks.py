"""Turns what Spark hands a task into documents, each a stretch of one file."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

import polars as pl
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from graphfriends.engines.spark.arrow import Frames
from graphfriends.engines.spark.files import File, key_of, key_of_uri
from graphfriends.loader.reader.cutting import CutText
from graphfriends.loader.reader.decoding import Decoder
from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.folders import folder_columns
from graphfriends.loader.reader.frames import from_frames
from graphfriends.loader.reader.json_shapes import from_json
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.text import Text
from graphfriends.model.errors import BadInput

CHUNK_BYTES = {"text": 64 * 10**6, "json": 16 * 10**6}
CHUNK_ROWS = 10**6
PLACE = ("graphfriends_file", "graphfriends_start")

Files = Mapping[str, File]  # by `key_of`


def opened(spark: SparkSession, files: Sequence[File]) -> tuple[DataFrame, Files]:
    """Return the lines or rows of files of one kind, each with its place."""
    reader, paths = spark.read.option("recursiveFileLookup", True), [f.literal_path for f in files]
    is_table = files[0].kind == "parquet"
    data = reader.parquet(*paths) if is_table else reader.text(paths)
    by_key = {key_of(file.path): file for file in files}
    for key in by_key.keys() - set(map(key_of_uri, data.inputFiles())):
        raise BadInput(f"Spark would pass over {by_key[key].path} because of its name. Rename it.")
    return data.select(
        F.col("_metadata.file_path").alias(PLACE[0]),
        F.col("_metadata.file_block_start").alias(PLACE[1]),
        "*" if is_table else F.col("value").cast("binary").alias("line"),
    ), by_key


def documents(frames: Frames, files: Files, options: InputOptions) -> Iterator[Document]:
    """Only a text that opens its file knows its line numbers."""
    pieces = (
        piece for frame in frames for piece in frame.partition_by(*PLACE, maintain_order=True)
    )
    for (uri, start), split in groupby(pieces, lambda piece: piece.row(0)[:2]):
        file = files[key_of_uri(uri)]
        folders, rows = folder_columns(file.path), (piece.drop(PLACE) for piece in split)
        if file.kind == "parquet":
            yield from tables(file.path, rows, options, folders)
            continue
        for index, chunk in enumerate(_joined(rows, _line_bytes, CHUNK_BYTES[file.kind])):
            text = Decoder(file.path, file.encoding).decode(b"\n".join(chunk["line"].to_list()))
            opens = start == index == 0
            if file.kind == "text":
                yield Document(
                    CutText(Text(file.path, text.encode(), 1 if opens else None)), folders=folders
                )
            elif text.strip():
                yield from_json(file.path, text, options, folders, is_lines=not opens)


def tables(
    label: str, frames: Frames, options: InputOptions, folders: Mapping[str, str]
) -> Iterator[Document]:
    for frame in _joined(frames, len, CHUNK_ROWS):
        yield from_frames(label, [frame], options, folders, first_row=None)


def _line_bytes(frame: pl.DataFrame) -> int:
    return int(frame["line"].bin.size().sum())


def _joined(frames: Frames, size_of: Callable[[pl.DataFrame], int], full: int) -> Frames:
    held, size = [], 0
    for frame in frames:
        held.append(frame)
        if (size := size + size_of(frame)) >= full:
            yield pl.concat(held)
            held, size = [], 0
    if held:
        yield pl.concat(held)
