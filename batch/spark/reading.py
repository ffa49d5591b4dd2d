"""Reads friend lists on a cluster: dialects are decided once, and every task parses with them."""

import logging
import os
import pickle
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote
from weakref import WeakValueDictionary

import numpy as np
import polars as pl
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from graphfriends.batch.export import export_table
from graphfriends.batch.spark.arrow import Frames, as_polars, map_partitions, release_with
from graphfriends.formats.frames import as_frames
from graphfriends.loader.friendships import merge
from graphfriends.loader.reader import scan
from graphfriends.loader.reader.decide import decide
from graphfriends.loader.reader.dialect import ANY_SEPARATOR, COMMENT_MARKERS, Dialect
from graphfriends.loader.reader.documents import Document, from_frame
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.parse import Parsed, Sheet, parse
from graphfriends.loader.reader.read import (
    decided,
    how_read,
    refuse_emptiness,
    refuse_mixed_statuses,
)
from graphfriends.loader.reader.sources import PAPERWORK, decoded
from graphfriends.loader.reader.text import Text
from graphfriends.model.errors import BadInput

PAIRS = "person string, friend string"
# All the evidence that reaches the driver, give or take the opening lines of each file.
EVIDENCE_BYTES = 16 * 10**6
OPENING_LINES = 200
CHUNK_BYTES = 64 * 10**6
CHUNK_ROWS = 10**6
FILES_DESCRIBED = 10

_TABLE_FORMATS = {"parquet": r"\.parquet$", "json": r"\.(json|jsonl|ndjson)(\.gz|\.bz2)?$"}
_UNSPLITTABLE = r"\.(zip|xz|xlsx|tar|tgz|tar\.\w+)$"
_already_clean = WeakValueDictionary[int, DataFrame]()


class Summary(NamedTuple):
    """What a task reports of one parsed chunk."""

    label: str
    people: int
    friendships: int
    first_row: str | None
    skipped: Counter[str]
    statuses: dict[str, set[str]]


def read_pairs(spark: SparkSession, paths: Sequence[str], options: InputOptions) -> DataFrame:
    """Return clean pairs, cached: all the input has been read and checked by then."""
    reader = spark.read.option("recursiveFileLookup", True)
    lines = reader.text(list(paths))
    files, label = lines.inputFiles(), ", ".join(paths)
    if odd := [file for file in files if re.search(_UNSPLITTABLE, file, re.IGNORECASE)]:
        raise BadInput(f"Spark cannot read {odd[0]}. Use text (plain, gzip or bzip2) or Parquet.")
    for format, pattern in _TABLE_FORMATS.items():
        if matching := [file for file in files if re.search(pattern, file, re.IGNORECASE)]:
            if len(matching) < len(files):
                raise BadInput(f"{label} mixes {format} with other files. Spark needs one kind.")
            table = reader.options(primitivesAsString=True, mode="FAILFAST").format(format)
            parsed, dialects = _parse_table(table.load(list(paths)), label, options)
            break
    else:
        parsed, dialects = _parse_text(lines, options)
    parsed = _cached(parsed)
    summaries = [pickle.loads(row.summary) for row in parsed.where("summary IS NOT NULL").collect()]
    _report(label, dialects, summaries, options)
    pairs = parsed.where("summary IS NULL").select("person", "friend")
    _already_clean[id(pairs)] = pairs
    return release_with(pairs, parsed)


def cleaned_pairs(pairs: DataFrame) -> DataFrame:
    """Trim and check the names in a frame's first two columns, as loading them would."""
    if _already_clean.get(id(pairs)) is pairs:
        return pairs
    if len(pairs.columns) < 2:
        raise BadInput(f"A frame of friendships needs two columns; this has {pairs.columns}.")
    two = pairs.toDF(*map(str, range(len(pairs.columns)))).select("0", "1").toDF("person", "friend")
    parsed = _cached(_parse_table(two, "the frame", InputOptions())[0])
    return release_with(parsed.where("summary IS NULL").select("person", "friend"), parsed)


def _cached(frame: DataFrame) -> DataFrame:
    # Spark would serve an equal plan from the cache, even if the data had changed since.
    return frame.withColumn("run", F.lit(os.urandom(8))).persist()


def _report(
    label: str, dialects: dict[str, Dialect], summaries: list[Summary], options: InputOptions
) -> None:
    by_file = defaultdict(list)
    for summary in summaries:
        by_file[summary.label].append(summary)
    for file, parts in sorted(by_file.items())[:FILES_DESCRIBED]:
        skipped = sum((part.skipped for part in parts), Counter[str]())
        logging.getLogger("graphfriends").info(
            how_read(file, dialects[file], parts[0].first_row, skipped)
        )
    refuse_mixed_statuses(label, (summary.statuses for summary in summaries))
    refuse_emptiness(
        label,
        sum(summary.people for summary in summaries),
        sum(summary.friendships for summary in summaries),
        any(dialect.header for dialect in dialects.values()),
        any(summary.skipped["filtered row"] for summary in summaries),
        options,
    )


def _pairs_and_summary(label: str, parsed: Parsed) -> Frames:
    graph, _ = merge([parsed.listed])
    for frame in as_frames(export_table(graph)):
        yield frame.with_columns(summary=pl.lit(None, pl.Binary))
    summary = Summary(
        label, len(graph.names), len(graph), parsed.first_row, parsed.skipped, parsed.statuses
    )
    row = {"person": [None], "friend": [None], "summary": [pickle.dumps(summary)]}
    yield pl.DataFrame(row, {"person": pl.String, "friend": pl.String, "summary": pl.Binary})


def _joined(frames: Frames, is_full: Callable[[list[pl.DataFrame]], bool]) -> Frames:
    held = []
    for frame in frames:
        held.append(frame)
        if is_full(held):
            yield pl.concat(held)
            held = []
    if held:
        yield pl.concat(held)


def _parse_table(
    table: DataFrame, label: str, options: InputOptions
) -> tuple[DataFrame, dict[str, Dialect]]:
    needs_evidence = table.columns != ["person", "friend"]
    sample = from_frame(label, as_polars(table.limit(10_000 * needs_evidence).toArrow()))
    dialect = decide(sample, Sheet(sample.text), options)

    def work(frames: Frames) -> Frames:
        for frame in _joined(frames, lambda held: sum(map(len, held)) >= CHUNK_ROWS):
            text = from_frame(label, frame).text
            text.first_line = None
            yield from _pairs_and_summary(label, parse(Sheet(text), dialect))

    return map_partitions(table, work, PAIRS + ", summary binary"), {label: dialect}


def _texts(frames: Frames, encoding: str | None) -> Iterator[Text]:
    """Join a task's lines into texts. Only one that opens its file knows its line numbers."""
    pieces = (
        piece
        for frame in frames
        for piece in frame.partition_by("file", "start", maintain_order=True)
    )
    for (file, start), split in groupby(pieces, lambda piece: piece.row(0)[:2]):
        label = unquote(file)
        if PAPERWORK.match(PurePosixPath(label).name):
            continue
        chunks = _joined(
            split, lambda held: sum(f["line"].bin.size().sum() for f in held) > CHUNK_BYTES
        )
        for index, chunk in enumerate(chunks):
            content = decoded(label, b"\n".join(chunk["line"].to_list()), encoding).encode()
            yield Text(label, content, first_line=1 if start == index == 0 else None)


def _evidence(frames: Frames, encoding: str | None, budget: int) -> Frames:
    """Keep each text's opening, one line of every shape, and all the lines of some people.

    People are chosen by a hash, so that samples from different tasks show who repeats.
    """
    for text in _texts(frames, encoding):
        sample = text.data[: text.size]
        if text.size > budget:
            lines, kinds = text.lines(COMMENT_MARKERS)
            heads = lines.split(ANY_SEPARATOR).column(0).strings().hash().to_numpy()
            chosen = heads < np.uint64(2**64 * budget // text.size)
            chosen[np.unique(kinds, return_index=True)[1]] = True
            chosen &= kinds != scan.COMMENT
            chosen[:OPENING_LINES] |= text.first_line == 1
            kept = lines[chosen]
            sample = b"\n".join(map(text.data.__getitem__, map(slice, kept.starts, kept.ends)))
        row = {"file": [text.label], "opens": [text.first_line == 1], "sample": [sample]}
        yield pl.DataFrame(row)


def _parse_text(lines: DataFrame, options: InputOptions) -> tuple[DataFrame, dict[str, Dialect]]:
    lines = lines.select(
        F.col("_metadata.file_path").alias("file"),
        F.col("_metadata.file_block_start").alias("start"),
        F.col("value").cast("binary").alias("line"),
    )
    budget = EVIDENCE_BYTES // max(lines.rdd.getNumPartitions(), len(lines.inputFiles()), 1)
    gather = partial(_evidence, encoding=options.encoding, budget=budget)
    found = map_partitions(lines, gather, "file string, opens boolean, sample binary").collect()
    found.sort(key=lambda row: (row.file, not row.opens))
    samples = (
        Document(Text(file, b"\n".join(row.sample for row in rows), first_line=None))
        for file, rows in groupby(found, lambda row: str(row.file))
    )
    dialects = {sheet.text.label: dialect for sheet, dialect in decided(samples, options)}

    def work(frames: Frames) -> Frames:
        for text in _texts(frames, options.encoding):
            dialect = dialects[text.label]
            dialect = dialect if text.first_line else replace(dialect, preamble=0)
            yield from _pairs_and_summary(text.label, parse(Sheet(text), dialect))

    return map_partitions(lines, work, PAIRS + ", summary binary"), dialects
