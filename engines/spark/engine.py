"""Answers a whole-graph request on Spark."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from graphfriends.engines.spark import block, reading
from graphfriends.engines.spark.arrow import ddl_of, explained, release_with
from graphfriends.engines.spark.exclusions import People
from graphfriends.engines.spark.routing import Blocks
from graphfriends.loader.reader.excluded import without_options
from graphfriends.loader.reader.options import InputOptions
from graphfriends.model.errors import BadUsage
from graphfriends.model.exclusion_check import ExclusionCheck
from graphfriends.model.listing import is_path
from graphfriends.model.names import clean_name
from graphfriends.model.requests import CommonRequest, SuggestRequest
from graphfriends.ranking.popularity import from_enough_popular

FIRST_POPULAR = 1000


@explained()
def read(spark: SparkSession, paths: Sequence[str], options: InputOptions) -> DataFrame:
    return reading.read_pairs(spark, paths, options)


@explained()
def common_all(friendships: DataFrame, request: CommonRequest) -> DataFrame:
    blocks = Blocks(reading.cleaned_pairs(friendships))
    work = partial(block.common_in_block, request=request)
    ordinary, slices = blocks.run(work, ddl_of(request.columns))
    return release_with(ordinary if slices is None else ordinary.unionByName(slices), *blocks.held)


@explained()
def suggest_all(friendships: DataFrame, request: SuggestRequest) -> DataFrame:
    request.refuse_relationships()
    names = list(map(clean_name, request.exclude))
    pairs = [_read_excluded(friendships.sparkSession, source) for source in request.exclude_pairs]
    all_pairs = reduce(DataFrame.union, pairs) if pairs else None
    blocks = Blocks(
        reading.cleaned_pairs(friendships), all_pairs, request.ranking.uses_other_degree
    )
    blocks.held += pairs

    people = People(blocks.cached)
    check = ExclusionCheck(people)
    check.people(names)
    for source, some in zip(request.exclude_pairs, pairs, strict=True):
        check.pairs(
            str(source) if is_path(source) else "exclude_pairs", people.blocks_of(some), "file"
        )

    # The pairs travel with the friend lists, and tasks could not be sent a DataFrame.
    request = replace(request, exclude=tuple(names), exclude_pairs=())
    if not request.fill:
        return release_with(_ranked(blocks, request, []), *blocks.held)

    def is_full(rows: DataFrame) -> bool:
        if rows.count() == blocks.people * request.limit:
            return True
        rows.unpersist()
        return False

    depth = FIRST_POPULAR + request.limit + len(names)
    rows = from_enough_popular(
        blocks.popular, depth, lambda popular: _ranked(blocks, request, popular).persist(), is_full
    )
    return release_with(rows.select("*"), rows, *blocks.held)


def _read_excluded(spark: SparkSession, source: Any) -> DataFrame:
    if isinstance(source, DataFrame):
        return reading.cleaned_pairs(source)
    if isinstance(source, list | tuple) and not source:
        return spark.createDataFrame([], "person string, friend string")
    if not is_path(source):
        raise BadUsage("On Spark, exclude_pairs takes a Spark DataFrame or paths.")
    with without_options():
        return read(spark, [str(source)], InputOptions(exclusions=True))


def _ranked(blocks: Blocks, request: SuggestRequest, popular: list[str]) -> DataFrame:
    ddl = ddl_of(request.columns)
    ordinary, slices = blocks.run(
        partial(block.suggest_in_block, request=request, popular=popular), ddl
    )
    if slices is None:
        return ordinary
    merged = slices.groupBy("person").applyInArrow(
        lambda table: block.merge_slices(table, request, popular), ddl
    )
    return ordinary.unionByName(merged)
