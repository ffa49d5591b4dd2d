"""The whole-graph jobs on your own SparkSession. Needs the `spark` extra, on every executor too.

A frame of friendships has the two people in its first two columns, as strings or integers. A
learned ranking takes dates from a column `since`.
"""

from pathlib import Path
from typing import Any, Unpack

lazy from pyspark.sql import DataFrame, SparkSession

from graphfriends.engines.spark import engine
from graphfriends.loader.reader.options import InputKeywords, InputOptions
from graphfriends.model.requests import CommonRequest, Pairs, SuggestKeywords, SuggestRequest

__all__ = ["common_all", "read_friendships", "suggest_all"]


def read_friendships(
    spark: SparkSession, *paths: str | Path, **options: Unpack[InputKeywords]
) -> DataFrame:
    """Read and check files as `load` would. Return `person` and `friend`, which is null for
    someone alone, and `since` if it is given."""
    return engine.read(spark, list(map(str, paths)), InputOptions.of(**options))


def suggest_all(
    friendships: DataFrame,
    limit: int = 10,
    *,
    via: bool = False,
    people: Any = None,
    id: str | None = None,
    **options: Unpack[SuggestKeywords],
) -> DataFrame:
    """Return the rows of `FriendGraph.suggest_all`, in no order across people. `exclude_pairs` and
    `people` take a DataFrame or paths, and `id` names the people's key column."""
    request = SuggestRequest.of(limit, via, **options)
    return engine.suggest_all(friendships, request, InputOptions.of(people=people, id=id))


def common_all(
    friendships: DataFrame,
    pairs: Pairs = "friends",
    *,
    min_mutual: int = 0,
    lists: bool = True,
    people: Any = None,
    id: str | None = None,
) -> DataFrame:
    """Return the rows of `FriendGraph.common_all`, in no order across people."""
    request = CommonRequest(pairs, min_mutual, lists)
    return engine.common_all(friendships, request, InputOptions.of(people=people, id=id))
