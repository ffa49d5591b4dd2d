"""Ranks one person's suggestions in Neo4j, by the cheapest statement that is provably exact."""

import re
from dataclasses import replace

from graphfriends.cypher import asking
from graphfriends.cypher.asking import Key, Row
from graphfriends.cypher.statements import Statements
from graphfriends.model.names import name_order
from graphfriends.model.ranking import MAX_COUNT, SCORE_UNIT, Wanted

# A shorter list is walked faster than its members are looked up in it.
HUB_SIZE = 2000

# Neo4j may compare strings by UTF-16 units, which puts these in another order than code points.
_ORDERED_DIFFERENTLY = re.compile("[\ue000-\U0010ffff]")


def ranked(
    graph: Statements, key: Key, wanted: Wanted, exclude: list[str], types: list[str]
) -> list[Row]:
    def in_full(wanted: Wanted, limit: int) -> tuple[list[Row], int]:
        return asking.suggest(graph, key, wanted, limit, exclude, types)

    rows = None
    if wanted.limit and wanted.rank == "mutual":
        rows, near_hub = asking.shortlist(graph, key, wanted, HUB_SIZE, exclude, types)
        if near_hub and wanted.min_mutual == 1 and rows is not None and len(rows) < wanted.limit:
            rows, _ = asking.shortlist(graph, key, wanted, MAX_COUNT, exclude, types)
    elif wanted.limit and wanted.rank == "jaccard" and wanted.min_mutual == 1:
        # Each candidate's friends must be counted. Most have one mutual friend, and so score at
        # most 1 / the person's friends, which is seldom enough.
        rows, friends = in_full(replace(wanted, min_mutual=2), wanted.limit)
        if len(rows) < wanted.limit or rows[-1].score <= 1 / friends + 1 / SCORE_UNIT:
            rows = None
    if rows is None:
        rows, _ = in_full(wanted, wanted.limit or MAX_COUNT)

    last_names = "".join(row.name for row in rows if row.score == rows[-1].score)
    if len(rows) == wanted.limit and _ORDERED_DIFFERENTLY.search(last_names):
        rows, _ = in_full(wanted, MAX_COUNT)
    rows.sort(key=lambda row: (-row.score, name_order(row.name)))
    return rows[: wanted.limit or None]
