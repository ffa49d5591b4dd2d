"""Every friendship once, and every person who has none."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import NO_DATE, Integers
from graphfriends.model.table import (
    EXPORT_COLUMNS,
    NULL,
    UNIX_EPOCH,
    Kind,
    Table,
    blocks_of,
)


def export_table(snapshot: Snapshot) -> Table:
    is_alone = np.ones(len(snapshot.names), bool)
    is_alone[snapshot.low] = is_alone[snapshot.high] = False
    alone = np.flatnonzero(is_alone).astype(np.uint32)
    places = np.searchsorted(snapshot.low, alone)
    columns = EXPORT_COLUMNS
    cells: dict[str, Integers] = {
        "person": np.insert(snapshot.low, places, alone),
        "friend": np.insert(snapshot.high.view(np.int32), places, NULL),
    }
    if snapshot.since is not None and snapshot.dated_count:
        moments = np.where(snapshot.since == NO_DATE, NULL, snapshot.since + UNIX_EPOCH)
        columns, cells["since"] = columns | {"since": Kind.MOMENT}, np.insert(moments, places, NULL)
    return Table(columns, cast(Sequence[str], snapshot.names), blocks_of(cells))
