"""What a learned ranking needs on Spark: a model, and more friend lists in each block."""

from collections.abc import Callable
from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from graphfriends.engines.spark import block
from graphfriends.engines.spark.arrow import as_polars
from graphfriends.engines.spark.people import Described
from graphfriends.engines.spark.routing import Blocks
from graphfriends.graph.building import edge_list, merge
from graphfriends.model.arrays import NO_DATE
from graphfriends.model.attributes import FRIENDS_VISIBLE
from graphfriends.model.errors import BadUsage
from graphfriends.model.learned import Inputs, Model
from graphfriends.model.requests import EvaluateRequest, SuggestRequest
from graphfriends.ranking.evaluate import train

# Spark's default limit on a result is 1 GB.
MOST_ROWS_COLLECTED = 10_000_000


def trained_on_driver(pairs: DataFrame) -> Model:
    if pairs.count() > MOST_ROWS_COLLECTED:
        raise BadUsage(
            f"Training runs on one machine, and Spark brings it at most {MOST_ROWS_COLLECTED:,} "
            "friendships. Run `graphfriends train --output FILE` on a part of the graph, such as "
            "one region, and pass --model FILE."
        )
    if is_dated := "since" in pairs.columns:
        pairs = pairs.withColumn("since", F.unix_seconds("since"))
    frame = as_polars(pairs.toArrow())
    since = frame["since"].fill_null(NO_DATE).to_numpy() if is_dated else None
    snapshot, _ = merge([edge_list(frame["person"], frame["friend"], since)])
    return train(snapshot, EvaluateRequest())[0]


def require_inputs(inputs: Inputs, pairs: DataFrame, described: Described) -> None:
    inputs.require(
        lambda: "since" in pairs.columns and not pairs.dropna().isEmpty(),
        lambda name: bool(described.snapshot.attribute(name).values),
    )


def ranker(
    blocks: Blocks, described: Described, request: SuggestRequest, ddl: str
) -> Callable[[block.Popular], DataFrame]:
    """Each pass before the last finds out which further lists each block needs."""
    assert request.network
    inputs, people = request.network.inputs, described.snapshot
    attributes = {name: people.attribute(name) for name in (FRIENDS_VISIBLE, *inputs.attributes)}
    known = blocks.cached.sparkSession.sparkContext.broadcast(
        block.Known(people.names, attributes, blocks.degrees_over(inputs.longest_list))
    )

    def wanted(both: bool, also: DataFrame | None = None) -> DataFrame:
        work = partial(block.wanted_by_block, request=request, known=known, both=both)
        return blocks.run(work, "name string, block int", also)[0]

    def ranked(popular: block.Popular) -> DataFrame:
        work = partial(block.suggest_in_block, request=request, popular=popular, known=known)
        if blocks.fits_one_block:
            return blocks.run(work, ddl, "all")[0]
        return blocks.run(work, ddl, wanted(True, wanted(False) if inputs.trust else None))[0]

    return ranked
