"""What one task does: its block's friend lists are a small graph, and the usual job runs on it."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from graphfriends.batch.common import common_table
from graphfriends.batch.kernels.lists import Ids
from graphfriends.batch.network import Network
from graphfriends.batch.spark.arrow import Frames, as_arrow, as_polars
from graphfriends.batch.suggest import Excluded, Ranker
from graphfriends.formats.frames import as_frames
from graphfriends.loader.friendships import Listed, merge, numbered
from graphfriends.loader.reader.text import Spans, Vocabulary
from graphfriends.model.ranking import Wanted, WantedPairs

# Lists travel as one string, which Spark moves far faster than an array. No name has a NUL.
JOINER = "\0"


@dataclass(frozen=True)
class Subgraph:
    network: Network
    members: Ids
    exclusions: tuple[Ids, Ids]
    slice: int
    slices: int

    def in_slice(self, names: Iterable[str]) -> list[bool]:
        return [zlib.crc32(name.encode()) % self.slices == self.slice for name in names]


def _subgraph(frames: Frames, also: list[str]) -> Subgraph | None:
    """Each row has a `name`, its `degree`, and the `count` names in its `list`; for Jaccard also
    their `degrees`; and for a member of this block, who is `excluded` for them."""
    vocabulary = Vocabulary()
    owners, people, friends, rows = [], [], [], []
    for frame in frames:
        lists = frame["list"].filter(frame["count"] > 0)
        owners.append(vocabulary.number(Spans.of(frame["name"])))
        people.append(np.repeat(owners[-1], frame["count"].to_numpy()))
        friends.append(vocabulary.number(Spans.of_joined(lists)))
        rows.append(frame.drop("list"))
    if not rows:
        return None
    table, listed = pl.concat(rows), np.concatenate(friends)
    words = pl.concat([vocabulary.words(), pl.Series(also, dtype=pl.String)])
    graph, _ = merge([Listed(words, np.concatenate(people), listed)])
    ids = graph.ids_of(words)
    owner_ids = ids[np.concatenate(owners)]
    degrees = np.zeros(len(graph.names), np.uint32)
    if "degrees" in table.columns:
        degrees[ids[listed]] = table["degrees"].explode(empty_as_null=False).to_numpy()
    degrees[owner_ids] = table["degree"].to_numpy()

    excluded = table.with_columns(id=owner_ids).drop_nulls("excluded")
    excluded = excluded.select("id", pl.col("excluded").str.split(JOINER)).explode("excluded")
    return Subgraph(
        Network(graph, degrees),
        members=np.sort(owner_ids[table["is_member"].to_numpy()]),
        exclusions=(np.array(excluded["id"], np.uint32), graph.ids_of(excluded["excluded"])),
        slice=table["slice"][0],
        slices=table["slices"][0],
    )


def suggest_in_block(
    frames: Frames, wanted: Wanted, via: bool, banned: list[str], popular: list[str]
) -> Frames:
    block = _subgraph(frames, popular)
    if block is None:
        return
    graph = block.network.graph
    # Only a person's own slice knows whether they share a friend with the hub.
    fill = pl.Series(popular, dtype=pl.String).filter(
        pl.Series(block.in_slice(popular), dtype=pl.Boolean)
    )
    excluded = Excluded(graph.ids_of(pl.Series(banned, dtype=pl.String)), (block.exclusions,))
    ranker = Ranker(block.network, wanted, excluded, graph.ids_of(fill))
    yield from as_frames(ranker.table(block.members, via))


def common_in_block(frames: Frames, wanted: WantedPairs) -> Frames:
    block = _subgraph(frames, [])
    if block is None:
        return
    for frame in as_frames(common_table(block.network, wanted, people=block.members)):
        whole = block.slices == 1 or frame.is_empty()
        yield frame if whole else frame.filter(pl.Series(block.in_slice(frame["other"])))


def merge_slices(table: Any, wanted: Wanted, popular: list[str]) -> Any:
    """Rank the best of all a hub's slices as one list."""
    frame = as_polars(table)
    places = {name: place for place, name in enumerate(popular)}
    fill_place = pl.col("suggestion").replace_strict(places, default=-1, return_dtype=pl.Int64)
    ranked = frame.sort(
        pl.when(pl.col("mutual") == 0).then(fill_place).otherwise(-1),
        -pl.col("mutual" if wanted.rank == "mutual" else "score"),
        pl.lit(pl.Series(numbered(frame["suggestion"])[1])),
    ).head(wanted.limit or len(frame))
    return as_arrow(ranked.with_columns(position=pl.int_range(1, pl.len() + 1)), table.schema)
