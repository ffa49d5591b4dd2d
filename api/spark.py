"""The whole-graph jobs on your own SparkSession. Needs the `spark` extra, on every executor too.

A frame of friendships has the two people in its first two columns, as strings or integers.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from graphfriends.batch.spark import jobs, reading
from graphfriends.batch.spark.arrow import explained
from graphfriends.loader.reader.options import InputKeywords, InputOptions
from graphfriends.model.names import Person, clean_name
from graphfriends.model.ranking import Fill, Pairs, Rank, Wanted, WantedPairs

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

__all__ = ["common_all", "read_friendships", "suggest_all"]


def read_friendships(
    spark: "SparkSession", *paths: str | Path, **options: Unpack[InputKeywords]
) -> "DataFrame":
    """Read and check files as `load` would. Return `person` and `friend`, which is null for
    someone alone."""
    with explained():
        return reading.read_pairs(spark, list(map(str, paths)), InputOptions(**options))


def suggest_all(
    friendships: "DataFrame",
    limit: int = 10,
    *,
    min_mutual: int = 1,
    rank: Rank = "mutual",
    fill: Fill | None = None,
    exclude: Person | Iterable[Person] = (),
    exclude_pairs: "DataFrame | str | Path | Sequence[str | Path] | None" = None,
    via: bool = False,
) -> "DataFrame":
    """Return the rows of `FriendGraph.suggest_all`, in no order across people."""
    wanted = Wanted(limit, min_mutual, rank, fill)
    banned = list(map(clean_name, [exclude] if isinstance(exclude, str | int) else exclude))
    with explained():
        if isinstance(exclude_pairs, str | Path):
            exclude_pairs = [exclude_pairs]
        if isinstance(exclude_pairs, Sequence):
            paths, options = list(map(str, exclude_pairs)), InputOptions(exclusions=True)
            exclude_pairs = reading.read_pairs(friendships.sparkSession, paths, options)
        excluded = None if exclude_pairs is None else reading.cleaned_pairs(exclude_pairs)
        blocks = jobs.Blocks(reading.cleaned_pairs(friendships), excluded, rank == "jaccard")
        return jobs.suggestions(blocks, wanted, via, banned)


def common_all(
    friendships: "DataFrame", pairs: Pairs = "friends", *, min_mutual: int = 0
) -> "DataFrame":
    """Return the rows of `FriendGraph.common_all`, in no order across people."""
    wanted = WantedPairs(pairs, min_mutual)
    with explained():
        return jobs.common_friends(jobs.Blocks(reading.cleaned_pairs(friendships)), wanted)
