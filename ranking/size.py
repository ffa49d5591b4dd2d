"""How large a graph is, and how large each job's output could be."""

import logging
from typing import Any

import numpy as np

from graphfriends.graph.csr import Links
from graphfriends.model.arrays import Ids
from graphfriends.model.requests import SuggestRequest
from graphfriends.model.results import Stats
from graphfriends.native.kernel import kernel
from graphfriends.ranking.index import GraphIndex

ENORMOUS_ROWS = 20_000_000
SMALL_ROW_BYTES = 20


def announce_size(most_rows: int) -> None:
    if most_rows > ENORMOUS_ROWS:
        logging.getLogger("graphfriends").info(
            f"This job writes up to {most_rows:,} rows: about "
            f"{most_rows * SMALL_ROW_BYTES / 1e9:,.1f} GB at {SMALL_ROW_BYTES} bytes a row."
        )


def most_pairs(index: GraphIndex) -> int:
    """Bound the number of pairs with a common friend."""
    return int(np.minimum(index.paths[0] - index.list_sizes, index.size - 1).sum()) // 2


def stats(index: GraphIndex) -> Stats:
    degrees = index.list_sizes if index.size else np.zeros(1)
    candidates = index.most_candidates(index.everyone())
    leaders = index.everyone()
    join_groups(
        Links(index.snapshot.low, index.snapshot.high), len(index.snapshot), leaders, index.size
    )
    groups = np.bincount(leaders[index.list_sizes > 0])
    return Stats(
        people=index.size,
        friendships=len(index.snapshot),
        people_alone=int(np.count_nonzero(index.list_sizes == 0)),
        mean_friends=round(float(degrees.mean()), 3),
        median_friends=float(np.median(degrees)),
        max_friends=int(degrees.max()),
        suggest_all_rows=int(candidates.clip(max=SuggestRequest().limit).sum()),
        suggest_all_unlimited_rows=int(candidates.sum()),
        common_friends_rows=len(index.snapshot),
        common_any_rows=most_pairs(index),
        groups=int(np.count_nonzero(groups)),
        largest_group=int(groups.max(initial=0)),
    )


def leader_of(leaders: Ids, person: Any) -> Any:
    while leaders[person] != person:
        leaders[person] = leaders[leaders[person]]
        person = leaders[person]
    return person


@kernel
def join_groups(friendships: Links, count: int, leaders: Ids, people: int) -> int:
    """Union-find. In the end each person's leader is the first of their group."""
    for place in range(count):
        one = leader_of(leaders, friendships.starts[place])
        other = leader_of(leaders, friendships.ends[place])
        leaders[max(one, other)] = min(one, other)
    for person in range(people):
        leaders[person] = leaders[leaders[person]]
    return 0
