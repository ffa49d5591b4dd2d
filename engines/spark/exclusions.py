"""Holds a job's exclusions to the same checks as on one machine."""

from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from graphfriends.model import hints
from graphfriends.model.exclusion_check import PAIRS_A_BLOCK


class People:
    """A `hints.Directory` over a frame with everyone's `name`."""

    def __init__(self, lists: DataFrame) -> None:
        self._names = lists.select("name")
        self._first: list[str] | None = None

    def known(self, names: list[str]) -> list[str]:
        asked = self._names.sparkSession.createDataFrame(pa.table({"name": names}))
        return [row.name for row in self._names.join(F.broadcast(asked), "name", "semi").collect()]

    def scan(self, near: hints.Hints, people: int) -> list[str]:
        if self._first is None:
            self._first = [row.name for row in self._names.limit(people).collect()]
        return hints.fitting(near, self._first)

    def blocks_of(self, excluded: DataFrame) -> Iterator[list[tuple[str, str]]]:
        """Yield some of the pairs, and then one that is two people of the graph, if any is."""
        pairs = excluded.dropna()
        yield [(one, other) for one, other in pairs.limit(PAIRS_A_BLOCK).collect()]
        for column in pairs.columns:
            pairs = pairs.join(self._names.toDF(column), column, "semi")
        yield [(one, other) for one, other in pairs.limit(1).collect()]
