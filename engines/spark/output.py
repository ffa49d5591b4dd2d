"""Writes a job's rows as a folder of parts, whole or not at all."""

import os
import re
from collections.abc import Sequence

import polars as pl
from pyspark.sql import DataFrame, SparkSession

from graphfriends.engines.spark.arrow import Frames, map_partitions
from graphfriends.engines.spark.files import FileSystems
from graphfriends.formats.frames import as_table
from graphfriends.formats.text import as_text
from graphfriends.loader.reader.overlap import is_within
from graphfriends.model.errors import BadUsage, GraphFriendsError

# What Spark and Hadoop write, with the checksums that they keep beside it.
_JOB_FILE = re.compile(r"\.?(part-([mr]-)?\d{5}|_(SUCCESS|started_|committed_))")


def _as_hadoop_text(frames: Frames) -> Frames:
    for frame in frames:
        if text := b"".join(as_text(as_table(frame), "hadoop")).decode():
            yield pl.DataFrame({"value": [text[:-1]]})  # Spark ends the last line


class Folder:
    """A place on any file system that Spark knows. It is checked before any work is done."""

    def __init__(
        self, spark: SparkSession, path: str, overwrite: bool, inputs: Sequence[str]
    ) -> None:
        self._systems = systems = FileSystems(spark)
        real = systems.real(path)
        self._files, self._path = systems.located(real)
        self._overwrite = overwrite
        if any(
            f"{systems.real(file)}/".startswith(real.rstrip("/") + "/")
            for file in systems.files(inputs)
        ):
            raise BadUsage(f"{path} holds the input, so it cannot be the output.")
        for given in inputs:
            folders = map(systems.real, systems.expanded(given))
            if systems.matches(given, real) or any(is_within(real, folder) for folder in folders):
                raise BadUsage(
                    f"{path} is within the input, {given}, so the next run would read it as "
                    "friendships. Write it somewhere else."
                )
        self._refuse_to_replace()

    def _refuse_to_replace(self) -> None:
        if not self._files.exists(self._path):
            return
        if not self._overwrite:
            raise GraphFriendsError(f"{self} exists. Choose another folder, or pass --overwrite.")
        entries = self._systems.entries(str(self))
        if entries is None or any(
            is_folder or not _JOB_FILE.match(name) for name, is_folder in entries
        ):
            raise GraphFriendsError(
                f"{self} holds something other than a job's parts, so it is not replaced. Choose "
                "another folder."
            )

    def __str__(self) -> str:
        return str(self._path)

    def write(self, rows: DataFrame, format: str) -> None:
        name = f"_{self._path.getName()}-{os.urandom(4).hex()}"
        draft = self._systems.located(f"{self._path.getParent()}/{name}")[1]
        try:
            if format == "hadoop":
                map_partitions(rows, _as_hadoop_text, "value string").write.text(str(draft))
            else:
                rows.write.parquet(str(draft))
            self._refuse_to_replace()
            if self._overwrite:
                self._files.delete(self._path, True)
            if self._files.exists(self._path) or not self._files.rename(draft, self._path):
                raise GraphFriendsError(f"Cannot move the finished job to {self._path}.")
        finally:
            self._files.delete(draft, True)
