"""Writes a job's rows as a folder of parts, whole or not at all."""

import os
from collections.abc import Sequence
from typing import Any

import polars as pl
from pyspark.sql import DataFrame, SparkSession

from graphfriends.batch.spark.arrow import Frames, map_partitions
from graphfriends.formats.frames import as_table
from graphfriends.formats.text import as_text
from graphfriends.model.errors import BadUsage, GraphFriendsError


def _as_hadoop_text(frames: Frames) -> Frames:
    for frame in frames:
        if text := b"".join(as_text(as_table(frame), "hadoop")).decode():
            yield pl.DataFrame({"value": [text[:-1]]})  # Spark ends the last line


class Folder:
    """A place on any file system that Spark knows. It is checked before any work is done."""

    def __init__(
        self, spark: SparkSession, path: str, overwrite: bool, inputs: Sequence[str]
    ) -> None:
        # pyspark has no file system calls of its own.
        context: Any = spark.sparkContext
        self._path_type = context._jvm.org.apache.hadoop.fs.Path

        def located(name: str) -> tuple[Any, Any]:
            files = self._path_type(name).getFileSystem(context._jsc.hadoopConfiguration())
            return files, files.makeQualified(self._path_type(name))

        self._files, self._path = located(path)
        self._overwrite = overwrite
        if any(
            f"{located(name)[1]}/".startswith(f"{self._path}".rstrip("/") + "/") for name in inputs
        ):
            raise BadUsage(f"{path} holds the input, so it cannot be the output.")
        if self._files.exists(self._path) and not overwrite:
            raise GraphFriendsError(f"{path} exists. Choose another folder, or pass --overwrite.")

    def __str__(self) -> str:
        return str(self._path)

    def write(self, rows: DataFrame, format: str) -> None:
        name = f"_{self._path.getName()}-{os.urandom(4).hex()}"
        draft = self._path_type(self._path.getParent(), name)
        try:
            if format == "hadoop":
                map_partitions(rows, _as_hadoop_text, "value string").write.text(str(draft))
            else:
                rows.write.parquet(str(draft))
            if self._overwrite:
                self._files.delete(self._path, True)
            if self._files.exists(self._path) or not self._files.rename(draft, self._path):
                raise GraphFriendsError(f"Cannot move the finished job to {self._path}.")
        finally:
            self._files.delete(draft, True)
