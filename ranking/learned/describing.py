"""Runs the feature kernel on a graph."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from graphfriends.graph.csr import Csr, Links
from graphfriends.model.arrays import NO_DATE, Ids, Longs
from graphfriends.model.learned import LONGEST_SHORTLIST, Inputs
from graphfriends.model.table import UNIX_EPOCH
from graphfriends.ranking.edited import LIST
from graphfriends.ranking.index import GraphIndex
from graphfriends.ranking.learned import features
from graphfriends.ranking.learned.features import Asked, Described, Features
from graphfriends.ranking.learned.shortlist import Sieve
from graphfriends.ranking.learned.surroundings import SIGNALS, Graph, Table
from graphfriends.ranking.rows import Barred, Rows
from graphfriends.ranking.traits import held_traits

HOUR = 3600


class Description(NamedTuple):
    rows: Rows  # `position` is the place in the shortlist, or 0
    features: Features  # a row for each
    vouchers: Ids


def describe(
    index: GraphIndex,
    inputs: Inputs,
    people: Ids,
    barred: Barred,
    size: int,
    min_mutual: int = 1,
    also: Links | None = None,
) -> Description:
    """Describe a shortlist of `size` for each person, and then their pairs in `also`."""
    graph, traits = index.remembered(inputs, lambda: _graph(index, inputs))
    array, count = index.scratch.array, len(people)
    table = Table(
        array("row of", index.size, np.uint32),
        array("person in row", index.size + 2, np.uint32),
        signals := array("signals", (index.size + 1) * SIGNALS, np.uint32),
        signals.view(np.int64),
        array("recencies", index.size + 1, np.uint32),
        array("hubs", index.size, np.uint32),
    )
    marks = array("marks", index.size, np.uint8)
    sieve = Sieve(size, _boosts(inputs.trust), min_mutual, barred, marks)
    others = Csr(np.zeros(count + 1, np.int64), np.empty(0, np.uint32))
    if also:
        others = Csr.of(count, Links(people.searchsorted(also.starts).astype(np.uint32), also.ends))
    most = int(index.most_candidates(people).clip(max=size).sum()) + len(others.members)
    out = Described(
        Rows.empty(most),
        inputs.width,
        np.empty(most * inputs.width, np.int16),
        np.empty(count * inputs.vouchers, np.uint32),
        np.empty(count * inputs.vouchers, np.int64),
        array(f"holders {inputs.attributes}", traits, np.uint32),
    )
    found = slice(features.describe(Asked(people, count, others), graph, table, sieve, out))
    index.edited.refuse(LIST, out.vouchers, out.rows.suggestion[found])
    return Description(
        out.rows.take(found), out.features.reshape(-1, inputs.width)[found], out.vouchers
    )


def _graph(index: GraphIndex, inputs: Inputs) -> tuple[Graph, int]:
    snapshot = index.snapshot
    hours = visible_hours = np.empty(0, np.uint32)
    if inputs.recent_hours:
        hours = _listed_hours(index)
        visible_hours = index.only_visible(hours).members
    traits, count = held_traits(snapshot, inputs.attributes)
    graph = Graph(
        index.friends,
        index.visible,
        index.is_private.view(np.uint8),
        np.minimum(index.degrees, inputs.longest_list + 1),
        inputs.longest_list,
        inputs.vouchers,
        inputs.recent_hours,
        hours,
        visible_hours,
        len(inputs.attributes),
        traits.ravel(),
    )
    return graph, count


def _listed_hours(index: GraphIndex) -> Ids:
    """Return the hour since the year 1 of each friend-list entry. Undated counts as oldest."""
    snapshot = index.snapshot
    since = np.full(len(snapshot), NO_DATE) if snapshot.since is None else snapshot.since
    hours = np.where(since == NO_DATE, 0, since // HOUR + UNIX_EPOCH // HOUR).astype(np.uint32)
    return Csr.of(index.size, Links(snapshot.high, hours), Links(snapshot.low, hours)).members


@cache
def _boosts(trust: int) -> Longs:
    counts = range(1, LONGEST_SHORTLIST + 2)
    return np.array([math.isqrt(math.isqrt(count**trust << 32)) for count in counts])
