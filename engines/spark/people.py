"""A job's table of people. The driver reads it, and sends on only what it means for the job."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import polars as pl
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from graphfriends.engines.memory import HeldPeople
from graphfriends.engines.spark.arrow import as_polars
from graphfriends.engines.spark.exclusions import People
from graphfriends.engines.spark.files import FileSystems
from graphfriends.formats.frames import as_series
from graphfriends.graph.snapshot import Snapshot
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.read import read
from graphfriends.model.arrays import NOBODY
from graphfriends.model.attribute_check import AttributeCheck
from graphfriends.model.attributes import FRIENDS_VISIBLE
from graphfriends.model.listing import is_path
from graphfriends.model.requests import SuggestRequest
from graphfriends.model.table import NULL, shown_title
from graphfriends.ranking.audience import groups_of


class Described:
    """Everyone's standing: `is_private`, and the groups `offered` and `sought` of an `Audience`."""

    def __init__(self, pairs: DataFrame, options: InputOptions, request: SuggestRequest) -> None:
        self._spark = pairs.sparkSession
        self.snapshot = snapshot = _read(pairs, options)
        self.request = AttributeCheck(HeldPeople(snapshot)).checked(request)
        # One more person, with no attributes, stands for all whom the table lacks.
        ids = np.append(np.arange(len(snapshot.names), dtype=np.uint32), np.uint32(NOBODY))
        attributes = {name: one.take(ids) for name, one in snapshot.attributes.items()}
        names = pl.concat([snapshot.names, pl.Series([""])])
        everyone = replace(snapshot, names=names, attributes=attributes)
        offered, sought = (groups.astype(np.int64) for groups in groups_of(everyone, self.request))
        is_private = everyone.hidden_by(FRIENDS_VISIBLE)
        self._standing = pl.DataFrame(
            {"name": names, "is_private": is_private, "offered": offered, "sought": sought}
        )
        self._frame = self._on_cluster(self._standing[:-1]) if len(snapshot.names) else None

    @property
    def is_empty(self) -> bool:
        return self._frame is None

    def added_to(self, pairs: DataFrame) -> DataFrame:
        """Add those who have no friends."""
        if self._frame is None:
            return pairs
        return pairs.unionByName(self._frame.selectExpr("name AS person"), allowMissingColumns=True)

    def joined_to(self, people: DataFrame) -> DataFrame:
        _, *defaults = self._standing.row(-1, named=True).items()
        if self._frame is None:
            return people.withColumns({title: _literal(value) for title, value in defaults})
        joined = people.join(self._frame.hint("merge"), "name", "left")
        return joined.withColumns({t: F.coalesce(t, _literal(value)) for t, value in defaults})

    def shown_with(self, rows: DataFrame) -> DataFrame:
        if not self.request.show:
            return rows
        columns = {"suggestion": self.snapshot.names}
        for place, attribute in enumerate(map(self.snapshot.attribute, self.request.show.values())):
            codes = pl.Series(np.array(attribute.codes)).replace(NULL, None)
            columns[f"shown_{place}"] = as_series(attribute.values).gather(codes)
        joined = rows.join(self._on_cluster(pl.DataFrame(columns)), "suggestion", "left")
        shown = (F.col(f"shown_{n}").alias(shown_title(a)) for n, a in enumerate(self.request.show))
        ordered = joined.repartition("person").sortWithinPartitions("person", "position")
        return ordered.select(*rows.columns, *shown)

    def _on_cluster(self, frame: pl.DataFrame) -> DataFrame:
        return self._spark.createDataFrame(frame.to_arrow())


def _literal(value: int) -> Column:
    return F.lit(value) if isinstance(value, bool) else F.lit(value).cast("long")


def _read(pairs: DataFrame, options: InputOptions) -> Snapshot:
    if not options.people:
        return Snapshot(pl.Series(dtype=pl.String), *np.empty((2, 0), np.uint32))
    named = People(pairs.selectExpr("explode(array(person, friend)) AS name").dropna().distinct())
    with TemporaryDirectory() as folder:
        sources = (_at_hand(pairs.sparkSession, one, Path(folder)) for one in options.people)
        local = replace(options, people=tuple(one for some in sources for one in some))
        reading = read([], local, named.known, are_the_same_people=True)
    for line in reading.how:
        logging.getLogger("graphfriends").info(line)
    return reading.snapshot


def _at_hand(spark: SparkSession, source: Any, folder: Path) -> list[Any]:
    """Collect a DataFrame, and fetch the files that are not on this machine."""
    if isinstance(source, DataFrame):
        return [as_polars(source.toArrow())]
    if not is_path(source) or os.path.exists(source):
        return [source]
    systems, copies = FileSystems(spark), []
    for file in systems.files([os.fspath(source)]):
        copies.append(folder / urlsplit(file).path.lstrip("/"))  # its folders may name columns
        system, path = systems.located(file)
        system.copyToLocalFile(False, path, systems.located(f"file:{copies[-1]}")[1], True)
    return copies
