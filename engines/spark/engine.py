"""Answers a whole-graph request on Spark."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from graphfriends.engines.spark import block, learning, reading
from graphfriends.engines.spark.arrow import ddl_of, explained, release_with
from graphfriends.engines.spark.exclusions import People
from graphfriends.engines.spark.people import Described
from graphfriends.engines.spark.routing import Blocks
from graphfriends.loader.reader.excluded import without_options
from graphfriends.loader.reader.options import InputOptions
from graphfriends.model.errors import BadUsage
from graphfriends.model.exclusion_check import ExclusionCheck
from graphfriends.model.listing import is_path
from graphfriends.model.names import clean_name
from graphfriends.model.rankings import LEARNED
from graphfriends.model.requests import CommonRequest, SuggestRequest
from graphfriends.ranking.popularity import from_enough_popular

FIRST_POPULAR = 1000


@explained()
def read(spark: SparkSession, paths: Sequence[str], options: InputOptions) -> DataFrame:
    if options.people:
        raise BadUsage("On Spark, people goes to the job.")
    return reading.read_pairs(spark, paths, options)


@explained()
def common_all(friendships: DataFrame, request: CommonRequest, people: InputOptions) -> DataFrame:
    cleaned = reading.cleaned_pairs(friendships)
    blocks = Blocks(cleaned, Described(cleaned, people, SuggestRequest()))
    work = partial(block.common_in_block, request=request)
    ordinary, slices = blocks.run(work, ddl_of(request.columns))
    return release_with(ordinary if slices is None else ordinary.unionByName(slices), *blocks.held)


@explained()
def suggest_all(friendships: DataFrame, request: SuggestRequest, people: InputOptions) -> DataFrame:
    request.refuse_relationships()
    if request.fill == "similar":
        raise BadUsage("On Spark, a list is filled only with the popular.")
    names = list(map(clean_name, request.exclude))
    pairs = [_read_excluded(friendships.sparkSession, source) for source in request.exclude_pairs]
    all_pairs = (
        reduce(DataFrame.union, [p.select("person", "friend") for p in pairs]) if pairs else None
    )
    cleaned = reading.cleaned_pairs(friendships, with_dates=request.rank == LEARNED)
    described = Described(cleaned, people, request)
    if request.rank == LEARNED and not request.model:
        request = replace(request, model=learning.trained_on_driver(described.added_to(cleaned)))
    if inputs := request.network.inputs if request.network else None:
        learning.require_inputs(inputs, cleaned, described)
    needs_degrees = request.ranking.uses_other_degree and not inputs
    with_entries = needs_degrees or not described.is_empty or bool(request.attributes)
    blocks = Blocks(cleaned, described, all_pairs, with_entries, inputs)
    blocks.held += pairs

    directory = People(blocks.cached)
    check = ExclusionCheck(directory)
    check.people(names)
    for source, some in zip(request.exclude_pairs, pairs, strict=True):
        label = str(source) if is_path(source) else "exclude_pairs"
        check.pairs(label, directory.blocks_of(some), "file")

    # Pairs and groups travel with the friend lists. The offset waits until hubs have been merged.
    limit = request.limit and request.most_rows
    for_tasks = replace(
        request,
        limit=limit,
        exclude=tuple(names),
        exclude_pairs=(),
        only=(),
        same=(),
        show={},
        offset=0,
    )
    ranked: Callable[[block.Popular], DataFrame] = partial(_ranked, blocks, for_tasks)
    if inputs:
        ranked = learning.ranker(blocks, described, for_tasks, ddl_of(for_tasks.columns))
    rows = _filled(blocks, for_tasks, ranked) if request.fill else ranked({})
    page = rows.where(F.col("position") > request.offset)
    return release_with(described.shown_with(page), *blocks.held)


def _filled(
    blocks: Blocks, request: SuggestRequest, ranked: Callable[[block.Popular], DataFrame]
) -> DataFrame:
    def is_full(rows: DataFrame) -> bool:
        if rows.count() == blocks.people * request.limit:
            return True
        rows.unpersist()
        return False

    def kept(popular: list[tuple[str, int]]) -> DataFrame:
        return ranked(dict(popular)).persist()

    depth = FIRST_POPULAR + request.limit + len(request.exclude)
    blocks.held.append(rows := from_enough_popular(blocks.popular, depth, kept, is_full))
    return rows


def _read_excluded(spark: SparkSession, source: Any) -> DataFrame:
    if isinstance(source, DataFrame):
        return reading.cleaned_pairs(source)
    if isinstance(source, list | tuple) and not source:
        return spark.createDataFrame([], "person string, friend string")
    if not is_path(source):
        raise BadUsage("On Spark, exclude_pairs takes a Spark DataFrame or paths.")
    with without_options():
        return read(spark, [str(source)], InputOptions(holds="exclusions"))


def _ranked(blocks: Blocks, request: SuggestRequest, popular: block.Popular) -> DataFrame:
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
