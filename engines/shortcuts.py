"""Ranks one person's suggestions in Neo4j, by the cheapest statement that is provably exact."""

import re
from dataclasses import replace

from graphfriends.cypher import asking
from graphfriends.cypher.asking import Key, Row
from graphfriends.cypher.statements import Statements
from graphfriends.model.names import name_order
from graphfriends.model.options import MAX_COUNT
from graphfriends.model.rankings import SCORE_UNIT
from graphfriends.model.requests import SuggestRequest

# A shorter list is walked faster than its members are looked up in it.
HUB_SIZE = 2000

# Neo4j may compare strings by UTF-16 units, which puts these in another order than code points.
_ORDERED_DIFFERENTLY = re.compile("[\ue000-\U0010ffff]")


def best_rows(
    statements: Statements, key: Key, request: SuggestRequest, exclude: list[str]
) -> list[Row]:
    rows = None
    if request.limit:
        shortcut = _by_counting_paths if request.ranking.is_count else _without_single_mutual
        rows = shortcut(statements, key, request, exclude)
    if rows is None:
        rows, _ = asking.suggest(statements, key, request, exclude)

    last_names = "".join(row.name for row in rows if row.score == rows[-1].score)
    if len(rows) == request.limit and _ORDERED_DIFFERENTLY.search(last_names):
        rows, _ = asking.suggest(statements, key, replace(request, limit=MAX_COUNT), exclude)
    rows.sort(key=lambda row: (-row.score, name_order(row.name)))
    return rows[: request.most_rows]


def _by_counting_paths(
    statements: Statements, key: Key, request: SuggestRequest, exclude: list[str]
) -> list[Row] | None:
    rows, near_hub = asking.shortlist(statements, key, request, exclude, HUB_SIZE)
    if near_hub and request.min_mutual == 1 and rows is not None and len(rows) < request.limit:
        rows, _ = asking.shortlist(statements, key, request, exclude, MAX_COUNT)
    return rows


def _without_single_mutual(
    statements: Statements, key: Key, request: SuggestRequest, exclude: list[str]
) -> list[Row] | None:
    """Most candidates have one mutual friend. Where a score is costly, try without them."""
    bound = request.ranking.best_with_one_mutual
    if bound is None or request.min_mutual > 1:
        return None
    rows, friends = asking.suggest(statements, key, replace(request, min_mutual=2), exclude)
    is_safe = len(rows) == request.limit and rows[-1].score > bound(friends) + 1 / SCORE_UNIT
    return rows if is_safe else None
