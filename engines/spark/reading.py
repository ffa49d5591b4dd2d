"""Reads friend lists on a cluster, to the same graph as on one machine or to a refusal.

A text file's dialect is decided once, from samples. Each stretch of a table is decided by itself,
and then all the stretches of a file must agree.
"""

import logging
import os
import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np
import polars as pl
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from graphfriends.engines.spark import chunks
from graphfriends.engines.spark.arrow import Frames, map_partitions, release_with
from graphfriends.engines.spark.evidence import dialects_of
from graphfriends.engines.spark.files import File, FileSystems
from graphfriends.formats.frames import as_frames
from graphfriends.graph.building import BOTH_SIDES, merge
from graphfriends.graph.export import export_table
from graphfriends.loader.reader.blocks import parse
from graphfriends.loader.reader.column_words import Role, role_of
from graphfriends.loader.reader.cutting import CutText
from graphfriends.loader.reader.dialect import Dialect
from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.filters import Seen, refuse_doubtful_rows
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.read import how_read, refuse_emptiness
from graphfriends.loader.reader.separators import union
from graphfriends.loader.reader.sides import refuse_one_sided, sides_matter
from graphfriends.loader.reader.text import Rows
from graphfriends.loader.reader.together import decided
from graphfriends.model.errors import AmbiguousInput, BadInput
from graphfriends.native.threads import in_order

PARSED = "person string, friend string, since long, sides int, summary binary"
NO_MOMENT = pl.lit(None, pl.Int64)
FILES_DESCRIBED = 10
FILES_AT_ONCE = 16

_already_clean = WeakValueDictionary[int, DataFrame]()


class Summary(NamedTuple):
    """What a task reports of one parsed stretch."""

    label: str
    dialect: Dialect
    uncut: int  # the separators that it left standing in its friends' cells
    people: int
    friendships: int
    first_row: str | None
    skipped: Counter[str]
    seen: Seen
    sides_matter: bool


def read_pairs(spark: SparkSession, paths: Sequence[str], options: InputOptions) -> DataFrame:
    """Return clean pairs, cached: all the input has been read and checked by then."""
    systems, alike = FileSystems(spark), defaultdict(list)
    inspect = partial(systems.inspected, encoding=options.encoding)
    for file in in_order(inspect, systems.files(paths), FILES_AT_ONCE):
        alike[file.kind, file.schema].append(file)
    parts = [_parsed_files(spark, files, options) for files in alike.values()]
    parsed = _cached(reduce(DataFrame.union, parts or [spark.createDataFrame([], PARSED)]))
    summaries = [pickle.loads(row.summary) for row in parsed.where("summary IS NOT NULL").collect()]
    _report(", ".join(paths), summaries, options)
    rows = parsed.where("summary IS NULL")
    pairs = _by_sides(", ".join(paths), rows, summaries, options)
    pairs = _selected(pairs, options)
    _already_clean[id(pairs)] = pairs
    return release_with(pairs, parsed)


def cleaned_pairs(pairs: DataFrame, with_dates: bool = False) -> DataFrame:
    """Trim and check the names in a frame's first two columns, as loading them would. Dates are
    those of a further column `since`."""
    if _already_clean.get(id(pairs)) is pairs:
        return pairs
    if len(pairs.columns) < 2:
        raise BadInput(f"A frame of friendships needs two columns; this has {pairs.columns}.")
    places, options = [0, 1], InputOptions()
    if with_dates and "since" in pairs.columns[2:]:
        places, options = [0, 1, pairs.columns.index("since", 2)], InputOptions(since="since")
    numbered = pairs.toDF(*map(str, range(len(pairs.columns))))
    chosen = numbered.select(*map(str, places)).toDF(*["person", "friend", "since"][: len(places)])
    documents = partial(chunks.tables, "the frame", options=options, folders={})
    parsed = _cached(_parsed_tables(chosen, documents, options))
    return release_with(_selected(parsed.where("summary IS NULL"), options), parsed)


def _selected(rows: DataFrame, options: InputOptions) -> DataFrame:
    dates = [] if options.since is None else [F.timestamp_seconds("since").alias("since")]
    return rows.select("person", "friend", *dates)


def _cached(frame: DataFrame) -> DataFrame:
    # Spark would serve an equal plan from the cache, even if the data had changed since.
    return frame.withColumn("run", F.lit(os.urandom(8))).persist()


def _parsed_files(spark: SparkSession, alike: list[File], options: InputOptions) -> DataFrame:
    data, files = chunks.opened(spark, alike)
    if alike[0].kind != "text":
        return _parsed_tables(
            data, partial(chunks.documents, files=files, options=options), options
        )
    dialects = dialects_of(data, files, options)

    def work(frames: Frames) -> Frames:
        for document in chunks.documents(frames, files, options):
            assert isinstance(document.first, CutText)
            dialect = dialects[document.label]
            dialect = dialect if document.first.text.first_line else replace(dialect, preamble=0)
            yield from _pairs_and_summary(document, dialect, options)

    return map_partitions(data, work, PARSED)


def _parsed_tables(
    data: DataFrame, documents: Callable[[Frames], Iterable[Document]], options: InputOptions
) -> DataFrame:
    def work(frames: Frames) -> Frames:
        for document, dialect in decided(documents(frames), options):
            yield from _pairs_and_summary(document, dialect, options)

    return map_partitions(data, work, PARSED)


def _pairs_and_summary(document: Document, dialect: Dialect, options: InputOptions) -> Frames:
    label, first = document.label, document.first
    if dialect.is_matrix:
        raise BadInput(f"Spark cannot read {label}, which is a matrix. Export it to Parquet first.")
    parsed = parse(document, dialect, options)
    snapshot, tally = merge([parsed.edges])
    if isinstance(first, CutText) and snapshot.names.str.contains("\n", literal=True).any():
        raise BadInput(f"{label} has a name with a line end, which Spark reads only from a table.")
    done = 0
    for frame in as_frames(export_table(snapshot)):
        sides, has_friend = np.zeros(len(frame), np.int32), frame["friend"].is_not_null().to_numpy()
        sides[has_friend] = tally.sides[done : (done := done + int(has_friend.sum()))]
        since = pl.col("since").dt.epoch("s") if "since" in frame else NO_MOMENT
        yield frame.with_columns(since=since, sides=sides, summary=pl.lit(None, pl.Binary))
    uncut = 0
    if isinstance(first, Rows):
        friends = first.columns(dialect.friends, onwards=False)[0]
        uncut = union(friends.unquoted().kinds()) & ~parsed.dialect.within_cells
    sizes, matter = (len(snapshot.names), len(snapshot)), sides_matter(document, dialect, options)
    summary = Summary(
        label, parsed.dialect, uncut, *sizes, parsed.first_row, parsed.skipped, parsed.seen, matter
    )
    nothing = pl.lit(None, pl.String)
    yield pl.select(
        person=nothing,
        friend=nothing,
        since=NO_MOMENT,
        sides=pl.lit(0),
        summary=pl.lit(pickle.dumps(summary)),
    )


def _by_sides(
    label: str, rows: DataFrame, summaries: list[Summary], options: InputOptions
) -> DataFrame:
    """A friendship's two sides may be in different tasks, so this takes a shuffle."""
    tables = [summary.dialect for summary in summaries if summary.sides_matter]
    if not tables and options.one_sided != "drop":
        return rows
    pairs = (
        rows.dropna(subset="friend")
        .groupBy("person", "friend")
        .agg((F.bit_or("sides") == BOTH_SIDES).alias("is_mutual"), F.min("since").alias("since"))
    )
    if tables:
        counts = {
            row.is_mutual: row["count"] for row in pairs.groupBy("is_mutual").count().collect()
        }
        refuse_one_sided(label, tables, counts.get(False, 0), counts.get(True, 0))
        return rows
    people = rows.selectExpr(
        "explode(array(person, friend)) AS person", "string(NULL) AS friend"
    ).dropna(subset="person")
    return pairs.where("is_mutual").unionByName(people.distinct(), allowMissingColumns=True)


def _report(label: str, summaries: list[Summary], options: InputOptions) -> None:
    by_file = defaultdict(list)
    for summary in summaries:
        by_file[summary.label].append(summary)
    for file, parts in sorted(by_file.items())[:FILES_DESCRIBED]:
        skipped = sum((part.skipped for part in parts), Counter[str]())
        logging.getLogger("graphfriends").info(
            how_read(file, parts[0].dialect, parts[0].first_row, skipped)
        )
    for file, parts in by_file.items():
        _refuse_disagreement(file, parts)
    refuse_doubtful_rows(label, (summary.seen for summary in summaries))
    refuse_emptiness(
        label,
        sum(summary.people for summary in summaries),
        sum(summary.friendships for summary in summaries),
        any(summary.dialect.header for summary in summaries),
        any(summary.skipped["filtered row"] for summary in summaries),
        options,
    )


def _refuse_disagreement(file: str, parts: list[Summary]) -> None:
    def titles(dialect: Dialect) -> tuple[str, ...]:
        people = map(dialect.column_name, (dialect.person, *dialect.friends))
        flags = map(dialect.column_name, dialect.flags)
        return (*people, *sorted(title for title in flags if role_of(title) is Role.STATUS))

    cut = reduce(int.__or__, (part.dialect.within_cells for part in parts))
    if len({titles(part.dialect) for part in parts}) > 1 or any(p.uncut & cut for p in parts):
        readings = "; or ".join(sorted({str(part.dialect) for part in parts}))
        raise AmbiguousInput(
            f"{file} does not read the same way throughout: {readings}.",
            "Give every record the same keys, or choose with --columns and --layout.",
        )
