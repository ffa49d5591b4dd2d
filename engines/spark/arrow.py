"""Runs functions on polars frames inside Spark tasks, and brings their errors back."""

import json
import os
import re
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import polars as pl
import pyarrow as pa
from py4j.protocol import Py4JError
from pyspark import TaskContext
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from graphfriends.model import errors
from graphfriends.model.table import Columns, Kind

Frames = Iterable[pl.DataFrame]

OURS = "graphfriends raised "


_TYPES = {
    Kind.NAME: "string",
    Kind.COUNT: "long",
    Kind.SCORE: "double",
    Kind.NAMES: "array<string>",
}


def ddl_of(columns: Columns) -> str:
    return ", ".join(f"{title} {_TYPES[kind]}" for title, kind in columns.items())


def as_polars(batch: Any) -> pl.DataFrame:
    return cast(pl.DataFrame, pl.from_arrow(batch))


def as_arrow(frame: pl.DataFrame, schema: Any) -> Any:
    return frame.select(schema.names).to_arrow().cast(schema)


def arrow_schema(ddl: str) -> Any:
    return to_arrow_schema(cast(StructType, StructType.fromDDL(ddl)))


def map_partitions(data: DataFrame, work: Callable[[Frames], Frames], ddl: str) -> DataFrame:
    schema = arrow_schema(ddl)

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        task = TaskContext.get()
        os.environ["GRAPHFRIENDS_THREADS"] = str(max(1, int(task.cpus())) if task else 1)
        try:
            for frame in work(map(as_polars, batches)):
                yield from as_arrow(frame, schema).to_batches()
        except errors.GraphFriendsError as error:
            raise RuntimeError(OURS + json.dumps(_described(error))) from None

    return data.mapInArrow(run, ddl)


def _described(error: errors.GraphFriendsError) -> list[Any]:
    kind = next(kind for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
    parts = (error.cause, error.advice) if isinstance(error, errors.BadInput) else error.args
    return [kind.__name__, *parts]


def release_with(result: DataFrame, *cached: DataFrame) -> DataFrame:
    """Free caches once the result is dropped. Frames made from it would only compute again."""
    for frame in cached:
        weakref.finalize(result, _unpersist, frame).atexit = False
    return result


def _unpersist(frame: DataFrame) -> None:
    if frame.sparkSession.sparkContext._jsc is not None:  # the session has not been stopped
        frame.unpersist()


@contextmanager
def explained() -> Iterator[None]:
    """Spark reports a task's error as text; raise ours again, and name the cause of any other."""
    try:
        yield
    except (PySparkException, Py4JError) as error:
        text = str(error)
        if ours := re.search(f"{OURS}(.+)", text):
            kind, *arguments = json.loads(ours[1])
            raise getattr(errors, kind)(*arguments) from error
        causes = re.findall(r"(?m)^(?:Caused by)?:? ?[\w.]+(?:Error|Exception): (.+)", text)
        cause = causes[-1] if causes else text.strip().partition("\n")[0]
        raise errors.GraphFriendsError(f"Spark failed: {cause[:400]}") from error
