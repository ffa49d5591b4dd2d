"""Every friendship once, and every person who has none."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.table import BLOCK_ROWS, EXPORT_COLUMNS, NULL, Block, Table


def export_table(snapshot: Snapshot) -> Table:
    is_alone = np.ones(len(snapshot.names), bool)
    is_alone[snapshot.low] = is_alone[snapshot.high] = False
    alone = np.flatnonzero(is_alone).astype(np.uint32)
    places = np.searchsorted(snapshot.low, alone)
    people = np.insert(snapshot.low, places, alone)
    friends = np.insert(snapshot.high.view(np.int32), places, NULL)
    parts = (slice(start, start + BLOCK_ROWS) for start in range(0, len(people), BLOCK_ROWS))
    blocks = (Block({"person": people[part], "friend": friends[part]}) for part in parts)
    return Table(EXPORT_COLUMNS, cast(Sequence[str], snapshot.names), blocks)
