"""Sends each block the friend lists that it needs, and runs a job on each."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any, Literal

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from graphfriends.engines.spark import block
from graphfriends.engines.spark.arrow import Frames, map_partitions
from graphfriends.engines.spark.people import Described
from graphfriends.engines.spark.plan import BLOCK_ENTRIES, plan_blocks
from graphfriends.model.arrays import NOBODY
from graphfriends.model.learned import Inputs
from graphfriends.model.names import NUMERIC_NAME

# Spark groups this many friendships in one task without strain.
PAIRS_A_PARTITION = 500_000
BOTH_WAYS = "stack(2, person, friend, friend, person) AS (name, other)"


def _lists_of(pairs: DataFrame, partitions: int) -> DataFrame:
    entries = pairs.selectExpr(BOTH_WAYS).where("name IS NOT NULL").repartition(partitions, "name")
    return entries.groupBy("name").agg(F.collect_set("other").alias("friends"))


def _dates_of(pairs: DataFrame) -> DataFrame:
    entries = pairs.dropna().selectExpr(BOTH_WAYS, "unix_seconds(since) AS since")
    return entries.groupBy("name").agg(F.collect_list(F.struct("other", "since")).alias("dates"))


def _share(name: Column, shares: Column | int) -> Column:
    return F.pmod(F.crc32(name), shares).cast("int")


class Blocks:
    """A graph's friend lists, routed. `pairs` and `excluded` hold clean names."""

    def __init__(
        self,
        pairs: DataFrame,
        described: Described,
        excluded: DataFrame | None = None,
        with_entries: bool = False,
        inputs: Inputs | None = None,
    ) -> None:
        """`inputs` are a learned ranking's, which needs whole lists and more of them."""
        tasks_at_once = pairs.sparkSession.sparkContext.defaultParallelism
        partitions = max(tasks_at_once, pairs.count() // PAIRS_A_PARTITION)
        lists = _lists_of(described.added_to(pairs), partitions)
        self.cached = described.joined_to(lists.withColumn("degree", F.size("friends"))).persist()
        self.held = [self.cached, pairs, *([] if excluded is None else [excluded])]
        people_with = {row[0]: row[1] for row in self.cached.groupBy("degree").count().collect()}
        self.people = sum(people_with.values())
        more_lists = inputs.shortlist + inputs.vouchers if inputs else 0
        self.plan = plan_blocks(people_with, tasks_at_once, BLOCK_ENTRIES, more_lists)
        self.fits_one_block = sum(d * count for d, count in people_with.items()) <= BLOCK_ENTRIES
        self.hubs: dict[str, int] = {}
        if max(people_with, default=0) > self.plan.hub_degree and not inputs:
            hubs = self.degrees_over(self.plan.hub_degree)
            self.hubs = {name: self.plan.slices(degree) for name, degree in hubs.items()}

        self.with_entries = with_entries
        self.lists = described.joined_to(self._with_entries()) if with_entries else self.cached
        if excluded is None:
            self.lists = self.lists.withColumn("excluded", F.lit(None).cast("string"))
        else:
            others = _lists_of(excluded, partitions)
            joined = others.select("name", F.array_join("friends", block.JOINER).alias("excluded"))
            self.lists = self.lists.join(joined.hint("merge"), "name", "left")
        self._is_dated = bool(inputs and inputs.recent_hours)
        if self._is_dated:
            self.lists = self.lists.join(_dates_of(pairs).hint("merge"), "name", "left")

    def degrees_over(self, degree: int) -> dict[str, int]:
        found = self.cached.where(F.col("degree") > degree).select("name", "degree")
        return {row.name: row.degree for row in found.collect()}

    def _with_entries(self) -> DataFrame:
        """For a job that needs each candidate's degree or group: everyone tells their friends."""
        told = self.cached.select(
            F.explode_outer("friends").alias("owner"),
            F.struct("name", "degree", "offered").alias("entry"),
        )
        is_alone = F.col("owner").isNull()
        grouped = told.groupBy(F.coalesce("owner", "entry.name").alias("name")).agg(
            F.collect_list(F.when(~is_alone, F.col("entry"))).alias("entries")
        )
        return grouped.select(
            "name",
            "entries",
            F.col("entries.name").alias("friends"),
            F.size("entries").alias("degree"),
        )

    def popular(self, count: int) -> list[tuple[str, int]]:
        """Return the best-connected who may be suggested, each with their group."""
        name = F.col("name")
        value = F.when(name.rlike(rf"\A{NUMERIC_NAME}\z"), name.try_cast("long"))
        offered = self.cached.where(F.col("offered") != NOBODY)
        ordered = offered.orderBy(F.desc("degree"), value.asc_nulls_last(), name)
        return [(n, group) for n, group in ordered.select("name", "offered").limit(count).collect()]

    def _payload(self, is_member: Column, keeps: Callable[[Column], Column] | None) -> list[Any]:
        names = F.filter("friends", keeps) if keeps else F.col("friends")
        columns = [
            *("block", "slice", "slices", "name", "degree", "is_private", "sought"),
            is_member.alias("is_member"),
            F.size(names).alias("count"),
            F.array_join(names, block.JOINER).alias("list"),
            F.when(is_member, F.col("excluded")).alias("excluded"),
        ]
        if self.with_entries:
            entries = F.filter("entries", lambda e: keeps(e["name"])) if keeps else F.col("entries")
            columns += [entries["degree"].alias("degrees"), entries["offered"].alias("groups")]
        return [*columns, *["dates"] * self._is_dated]

    def run(
        self,
        work: Callable[[Frames], Frames],
        ddl: str,
        also: DataFrame | Literal["all"] | None = None,
    ) -> tuple[DataFrame, DataFrame | None]:
        """Return the rows of ordinary people, and those of the hubs' slices. Each row of `also`
        has a `block`, and a `name` whose list it needs beside the usual ones."""
        name, count, lists = F.col("name"), self.plan.blocks, self.lists
        hubs = F.lit(list(self.hubs)).cast("array<string>")
        needed_by = F.array_append("friends", name)
        light = F.array_except(needed_by, hubs) if self.hubs else needed_by
        targets = F.array_distinct(F.transform(light, lambda other: _share(other, count)))
        if isinstance(also, DataFrame):
            wanted = also.groupBy("name").agg(F.collect_set("block").alias("wanted_by"))
            lists = lists.join(wanted.hint("merge"), "name", "left")
            targets = F.coalesce(F.array_union(targets, "wanted_by"), targets)
        routed = lists.select(
            "*",
            F.explode(F.lit(list(range(count))) if isinstance(also, str) else targets).alias(
                "block"
            ),
            F.lit(0).alias("slice"),
            F.lit(1).alias("slices"),
        )
        is_member = (_share(name, count) == F.col("block")) & ~F.array_contains(hubs, name)
        sent = routed.select(*self._payload(is_member, None)).repartitionById(count, "block")
        ordinary = map_partitions(sent, work, ddl)
        if not self.hubs:
            return ordinary, None

        first_blocks = list(accumulate(self.hubs.values(), initial=0))
        place = F.array_position(hubs, F.col("hub")).cast("int")
        routed = (
            self.lists.withColumn("hub", F.explode(F.array_intersect(needed_by, hubs)))
            .withColumn("slices", F.element_at(F.lit(list(self.hubs.values())), place))
            .withColumn("slice", F.explode(F.sequence(F.lit(0), F.col("slices") - 1)))
            .withColumn("block", F.element_at(F.lit(first_blocks), place) + F.col("slice"))
        )
        is_hub = name == F.col("hub")
        payload = self._payload(
            is_hub, lambda other: is_hub | (_share(other, F.col("slices")) == F.col("slice"))
        )
        sent = routed.select(*payload).repartitionById(first_blocks[-1], "block")
        return ordinary, map_partitions(sent, work, ddl)
