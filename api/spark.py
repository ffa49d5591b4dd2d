"""The whole-graph jobs on your own SparkSession. Needs the `spark` extra, on every executor too.

A frame of friendships has the two people in its first two columns, as strings or integers.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, Unpack

from graphfriends.batch.spark import jobs, reading  # first: it says how to install Spark

# isort: split
from pyspark.sql import DataFrame, SparkSession

from graphfriends.batch.spark.arrow import explained
from graphfriends.batch.spark.exclusions import People
from graphfriends.loader.reader.excluded import without_options
from graphfriends.loader.reader.options import InputKeywords, InputOptions
from graphfriends.loader.reader.values import is_path
from graphfriends.model.errors import BadUsage
from graphfriends.model.exclusion_check import ExclusionCheck
from graphfriends.model.listing import one_or_more
from graphfriends.model.names import Person, clean_name
from graphfriends.model.ranking import Fill, Pairs, Rank, Wanted, WantedPairs

__all__ = ["common_all", "read_friendships", "suggest_all"]


def read_friendships(
    spark: SparkSession, *paths: str | Path, **options: Unpack[InputKeywords]
) -> DataFrame:
    """Read and check files as `load` would. Return `person` and `friend`, which is null for
    someone alone."""
    with explained():
        return reading.read_pairs(spark, list(map(str, paths)), InputOptions.of(**options))


def suggest_all(
    friendships: DataFrame,
    limit: int = 10,
    *,
    min_mutual: int = 1,
    rank: Rank = "mutual",
    fill: Fill | None = None,
    exclude: Person | Iterable[Person] = (),
    exclude_pairs: DataFrame | str | Path | Sequence[str | Path] | None = None,
    via: bool = False,
) -> DataFrame:
    """Return the rows of `FriendGraph.suggest_all`, in no order across people."""
    wanted = Wanted(limit, min_mutual, rank, fill)
    banned = list(map(clean_name, one_or_more("exclude", exclude)))
    with explained():
        excluded = _excluded(friendships.sparkSession, exclude_pairs)
        all_excluded = reduce(DataFrame.union, excluded.values()) if excluded else None
        blocks = jobs.Blocks(reading.cleaned_pairs(friendships), all_excluded, rank == "jaccard")
        blocks.held += excluded.values()
        people = People(blocks.cached)
        check = ExclusionCheck(people)
        check.people(banned)
        for label, pairs in excluded.items():
            check.pairs(label, people.blocks_of(pairs), "file")
        return jobs.suggestions(blocks, wanted, via, banned)


def _excluded(spark: SparkSession, given: Any) -> dict[str, DataFrame]:
    if isinstance(given, DataFrame):
        return {"exclude_pairs": reading.cleaned_pairs(given)}
    paths = [] if given is None else one_or_more("exclude_pairs", given)
    if not all(map(is_path, paths)):
        raise BadUsage("On Spark, exclude_pairs takes a Spark DataFrame or paths.")
    with without_options():
        options = InputOptions(exclusions=True)
        return {str(path): reading.read_pairs(spark, [str(path)], options) for path in paths}


def common_all(
    friendships: DataFrame, pairs: Pairs = "friends", *, min_mutual: int = 0
) -> DataFrame:
    """Return the rows of `FriendGraph.common_all`, in no order across people."""
    wanted = WantedPairs(pairs, min_mutual)
    with explained():
        return jobs.common_friends(jobs.Blocks(reading.cleaned_pairs(friendships)), wanted)
