"""Ranks one person's suggestions in Neo4j, by the cheapest statement that is provably exact."""

import math
import re
from dataclasses import replace
from itertools import islice

from graphfriends.cypher import asking
from graphfriends.cypher.asking import Found, Key
from graphfriends.cypher.statements import Statements
from graphfriends.model.names import name_order
from graphfriends.model.options import MAX_COUNT
from graphfriends.model.rankings import SCORE_UNIT
from graphfriends.model.requests import SuggestRequest

# A shorter list is walked faster than its members are looked up in it.
HUB_SIZE = 2000
FIRST_SURPLUS, GROWTH = 2.5, 16

# Neo4j may compare strings by UTF-16 units, which puts these in another order than code points.
_ORDERED_DIFFERENTLY = re.compile("[\ue000-\U0010ffff]")


def best_rows(
    statements: Statements, key: Key, request: SuggestRequest, exclude: list[str]
) -> Found:
    """Filters are judged here and not in Cypher, so ask for more rows until enough have passed."""
    wanted = request.most_rows
    if not (request.only or request.same):
        return _first_rows(statements, key, request, exclude)
    depth = math.ceil(FIRST_SURPLUS * wanted)
    while True:
        deeper = replace(request, limit=depth if depth < MAX_COUNT else 0, offset=0, fill=None)
        found = _first_rows(statements, key, deeper, exclude)
        passing = (row for row in found.rows if request.admits(found.own, row.values))
        passed = list(islice(passing, wanted))
        if len(passed) >= wanted or len(found.rows) < depth:
            return found._replace(rows=passed)
        depth *= GROWTH


def _first_rows(
    statements: Statements, key: Key, request: SuggestRequest, exclude: list[str]
) -> Found:
    found = None
    if request.limit:
        shortcut = _by_counting_paths if request.ranking.is_count else _without_single_mutual
        found = shortcut(statements, key, request, exclude)
    found = found or asking.suggest(statements, key, request, exclude)

    last_names = "".join(row.name for row in found.rows if row.score == found.rows[-1].score)
    if len(found.rows) == request.most_rows and _ORDERED_DIFFERENTLY.search(last_names):
        found = asking.suggest(statements, key, replace(request, limit=0, fill=None), exclude)
    rows = sorted(found.rows, key=lambda row: (-row.score, name_order(row.name)))
    return found._replace(rows=rows[: request.most_rows])


def _by_counting_paths(
    statements: Statements, key: Key, request: SuggestRequest, exclude: list[str]
) -> Found | None:
    found, near_hub = asking.shortlist(statements, key, request, exclude, HUB_SIZE)
    if near_hub and request.min_mutual == 1 and found and len(found.rows) < request.most_rows:
        found, _ = asking.shortlist(statements, key, request, exclude, MAX_COUNT)
    return found


def _without_single_mutual(
    statements: Statements, key: Key, request: SuggestRequest, exclude: list[str]
) -> Found | None:
    """Most candidates have one mutual friend. Where a score is costly, try without them."""
    bound = request.ranking.best_with_one_mutual
    if bound is None or request.min_mutual > 1:
        return None
    found = asking.suggest(statements, key, replace(request, min_mutual=2), exclude)
    is_full = len(found.rows) == request.most_rows
    return (
        found if is_full and found.rows[-1].score > bound(found.friends) + 1 / SCORE_UNIT else None
    )
