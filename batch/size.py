"""How large a graph is, and how large each job's output could be."""

import logging

import numpy as np

from graphfriends.batch.network import Network
from graphfriends.model.ranking import Wanted
from graphfriends.model.results import Stats

ENORMOUS_ROWS = 20_000_000
SMALL_ROW_BYTES = 20


def announce_size(most_rows: int) -> None:
    if most_rows > ENORMOUS_ROWS:
        logging.getLogger("graphfriends").info(
            f"This job writes up to {most_rows:,} rows: about "
            f"{most_rows * SMALL_ROW_BYTES / 1e9:,.1f} GB at {SMALL_ROW_BYTES} bytes a row."
        )


def most_pairs(network: Network) -> int:
    """Bound the number of pairs with a common friend."""
    return int(np.minimum(network.paths[0] - network.sizes, network.size - 1).sum()) // 2


def stats(network: Network) -> Stats:
    degrees = network.sizes if network.size else np.zeros(1)
    return Stats(
        people=network.size,
        friendships=len(network.graph),
        people_alone=int(np.count_nonzero(network.sizes == 0)),
        mean_friends=round(float(degrees.mean()), 3),
        median_friends=float(np.median(degrees)),
        max_friends=int(degrees.max()),
        suggest_all_rows=int(network.most_candidates.clip(max=Wanted().limit).sum()),
        suggest_all_unlimited_rows=int(network.most_candidates.sum()),
        common_friends_rows=len(network.graph),
        common_any_rows=most_pairs(network),
    )
