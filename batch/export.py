"""Every friendship once, and every person who has none."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from graphfriends.batch.network import BLOCK_WEIGHT
from graphfriends.loader.friendships import Friendships
from graphfriends.model.table import EXPORT_COLUMNS, NULL, Block, Table


def export_table(graph: Friendships) -> Table:
    is_alone = np.ones(len(graph.names), bool)
    is_alone[graph.low] = is_alone[graph.high] = False
    alone = np.flatnonzero(is_alone).astype(np.uint32)
    places = np.searchsorted(graph.low, alone)
    people = np.insert(graph.low, places, alone)
    friends = np.insert(graph.high.view(np.int32), places, NULL)
    parts = (slice(start, start + BLOCK_WEIGHT) for start in range(0, len(people), BLOCK_WEIGHT))
    blocks = (Block({"person": people[part], "friend": friends[part]}) for part in parts)
    return Table(EXPORT_COLUMNS, cast(Sequence[str], graph.names), blocks)
