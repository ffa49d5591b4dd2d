"""How large a graph is, and how large each job's output could be."""

import logging

import numpy as np

from graphfriends.model.requests import SuggestRequest
from graphfriends.model.results import Stats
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
    )
