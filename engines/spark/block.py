"""What one task does: its block's friend lists are a small graph, and the usual job runs on it."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from graphfriends.engines.spark.arrow import Frames, as_arrow, as_polars
from graphfriends.formats.frames import as_frames
from graphfriends.graph.attribute import Attribute
from graphfriends.graph.building import EdgeList, edge_list, merge, numbered
from graphfriends.graph.csr import Links
from graphfriends.loader.reader.text import Spans, Vocabulary
from graphfriends.model.arrays import NOBODY, Ids
from graphfriends.model.attributes import FRIENDS_VISIBLE
from graphfriends.model.requests import CommonRequest, SuggestRequest
from graphfriends.model.table import NULL
from graphfriends.ranking.audience import Audience
from graphfriends.ranking.common import common_table
from graphfriends.ranking.index import Exclusions, GraphIndex
from graphfriends.ranking.learned.describing import describe
from graphfriends.ranking.learned.ranking import depth
from graphfriends.ranking.pipeline import Ranker, barring

# Lists travel as one string, which Spark moves far faster than an array. No name has a NUL.
JOINER = "\0"

Popular = dict[str, int]  # in order, each with the group that they are offered in


class Known(NamedTuple):
    """What a learned ranking needs to know of people whose lists may not be in the block."""

    names: pl.Series
    attributes: dict[str, Attribute]
    hub_degrees: dict[str, int]


@dataclass(frozen=True)
class Subgraph:
    index: GraphIndex
    members: Ids
    exclusions: Links
    offered: Ids
    sought: Ids
    number: int
    slice: int
    slices: int

    def in_slice(self, names: Iterable[str]) -> list[bool]:
        return [zlib.crc32(name.encode()) % self.slices == self.slice for name in names]

    def excluding(self, request: SuggestRequest, popular: Popular) -> Exclusions:
        snapshot = self.index.snapshot
        # Only a person's own slice knows whether they share a friend with the hub.
        fill = pl.Series(list(compress(popular, self.in_slice(popular))), dtype=pl.String)
        banned = snapshot.ids_of(pl.Series(request.exclude, dtype=pl.String))
        audience = Audience(self.offered, self.sought, lambda: snapshot.ids_of(fill))
        return self.index.excluding(request, banned, [self.exclusions])._replace(audience=audience)


def _subgraph(frames: Frames, also: Popular, known: Known | None = None) -> Subgraph | None:
    """Each row has a `name`, its `degree` and standing, and the `count` names in its `list`; where
    the job needs them, their `degrees`, `groups` and `dates`; and for a member of this block, who
    is `excluded` for them."""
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
    words = pl.concat([vocabulary.words(), pl.Series(list(also), dtype=pl.String)])
    dated = [_dated(table)] if "dates" in table else []
    snapshot, _ = merge([EdgeList(words, np.concatenate(people), listed), *dated])
    ids = snapshot.ids_of(words)
    owner_ids = ids[np.concatenate(owners)]
    degrees, offered, sought = np.zeros((3, len(snapshot.names)), np.uint32)
    for title, values in (("degrees", degrees), ("groups", offered)):
        if title in table.columns:
            values[ids[listed]] = table[title].explode(empty_as_null=False).to_numpy()
    degrees[owner_ids], sought[owner_ids] = table["degree"].to_numpy(), table["sought"].to_numpy()
    offered[ids[len(ids) - len(also) :]] = list(also.values())
    # Only those whose lists are here can be a mutual friend.
    codes = np.full(len(snapshot.names), NULL, np.int32)
    codes[owner_ids[table["is_private"].to_numpy()]] = 0
    snapshot = replace(snapshot, attributes={FRIENDS_VISIBLE: Attribute([False], codes)})
    if known:
        snapshot = snapshot.with_attributes(known.names, known.attributes)
        hubs = snapshot.ids_of(pl.Series(list(known.hub_degrees), dtype=pl.String))
        degrees[hubs[hubs != NOBODY]] = np.array([*known.hub_degrees.values()])[hubs != NOBODY]

    excluded = table.drop_nulls("excluded")
    excluded = excluded.select("name", pl.col("excluded").str.split(JOINER)).explode("excluded")
    return Subgraph(
        GraphIndex(snapshot, degrees),
        members=np.sort(owner_ids[table["is_member"].to_numpy()]),
        exclusions=snapshot.links_between(excluded["name"], excluded["excluded"]),
        offered=offered,
        sought=sought,
        number=table["block"][0],
        slice=table["slice"][0],
        slices=table["slices"][0],
    )


def _dated(table: pl.DataFrame) -> EdgeList:
    entries = table.select("name", "dates").explode("dates").drop_nulls().unnest("dates")
    return edge_list(entries["name"], entries["other"], entries["since"].to_numpy())


def suggest_in_block(
    frames: Frames, request: SuggestRequest, popular: Popular, known: Any = None
) -> Frames:
    """`known` is a broadcast `Known`."""
    if block := _subgraph(frames, popular, known and known.value):
        ranker = Ranker(block.index, request, block.excluding(request, popular))
        yield from as_frames(ranker.table(block.members))


def wanted_by_block(frames: Frames, request: SuggestRequest, known: Any, both: bool) -> Frames:
    """Name the vouchers of the block's members, or with `both` their shortlists too."""
    if not (block := _subgraph(frames, {}, known.value)):
        return
    index, network, excluded = block.index, request.network, block.excluding(request, {})
    assert network
    size, is_wanted = depth(network, request) if both else 0, np.zeros(index.size, bool)
    with barring(index, excluded) as barred:
        for part in Ranker(index, request, excluded).parts(block.members):
            people = block.members[part]
            found = describe(index, network.inputs, people, barred, size, request.min_mutual)
            is_wanted[found.vouchers] = is_wanted[found.rows.suggestion] = True
    names = index.snapshot.names.filter(is_wanted & (index.degrees <= network.inputs.longest_list))
    yield names.to_frame("name").with_columns(block=block.number)


def common_in_block(frames: Frames, request: CommonRequest) -> Frames:
    block = _subgraph(frames, {})
    if block is None:
        return
    for frame in as_frames(common_table(block.index, request, people=block.members)):
        whole = block.slices == 1 or frame.is_empty()
        yield frame if whole else frame.filter(pl.Series(block.in_slice(frame["other"])))


def merge_slices(table: Any, request: SuggestRequest, popular: Popular) -> Any:
    """Rank the best of all a hub's slices as one list."""
    frame = as_polars(table)
    places = {name: place for place, name in enumerate(popular)}
    fill_place = pl.col("suggestion").replace_strict(places, default=-1, return_dtype=pl.Int64)
    ranked = frame.sort(
        pl.when(pl.col("mutual") == 0).then(fill_place).otherwise(-1),
        -pl.col("score" if request.has_score else "mutual"),
        pl.lit(pl.Series(numbered(frame["suggestion"])[1])),
    ).head(request.most_rows)
    return as_arrow(ranked.with_columns(position=pl.int_range(1, pl.len() + 1)), table.schema)
