"""The statements in `ask/`: questions about one person or a few."""

from collections.abc import Sequence
from typing import NamedTuple

from graphfriends.cypher.statements import Statements
from graphfriends.model.hints import NAMES_COMPARED, Hints
from graphfriends.model.requests import SuggestRequest

Key = str | int


class Row(NamedTuple):
    name: str
    mutual: int
    via: list[str]
    score: float


class Ranked(NamedTuple):
    name: str
    relationships: int
    friends: int


def _options(request: SuggestRequest, exclude: list[str]) -> dict[str, object]:
    types = list(request.exclude_relationship)
    return {
        "limit": request.most_rows,
        "minMutual": request.min_mutual,
        "exclude": exclude,
        "excludeTypes": types,
    }


def suggest(
    statements: Statements, name: Key, request: SuggestRequest, exclude: list[str]
) -> tuple[list[Row], int]:
    """Return the rows and, if there are any, how many friends the person has."""
    rows = statements.read(
        "ask/suggest", name=name, rank=request.rank, **_options(request, exclude)
    )
    found = [Row(row["suggestion"], row["mutual"], row["via"], row["score"]) for row in rows]
    if any(row.score is None for row in found):
        raise NotImplementedError(f"ask/suggest.cypher has no score for {request.rank}")
    return found, rows[0]["ownFriends"] if rows else 0


def shortlist(
    statements: Statements, name: Key, request: SuggestRequest, exclude: list[str], hub_size: int
) -> tuple[list[Row] | None, bool]:
    """Return the rows, and whether people with one mutual friend were left out. The rows are
    None if the count was misled by a doubled relationship, or by something that is no person."""
    found = statements.read(
        "ask/shortlist", name=name, hubSize=hub_size, **_options(request, exclude)
    )
    rows, near_hub = found[0] if found else ([], False)
    rows = [Row(other, paths, list(set(via) - {None}), paths) for other, paths, via in rows]
    is_exact = all(row.name is not None and len(row.via) == row.mutual for row in rows)
    return rows if is_exact else None, near_hub


def friends(statements: Statements, name: Key) -> list[str] | None:
    rows = statements.read("ask/friends", name=name)
    return list(rows[0]["friends"]) if rows else None


def common(statements: Statements, names: Sequence[Key]) -> tuple[list[str], list[str]]:
    """Return who of them exists, and the friends that those share."""
    row = statements.read("ask/common", names=list(names))[0]
    return row["found"], row["common"]


def known(statements: Statements, names: Sequence[Key]) -> list[str]:
    return list(statements.read("ask/known", names=list(names))[0]["found"])


def similar_names(statements: Statements, hints: Hints, scanned: int) -> list[str]:
    rows = statements.read(
        "ask/similar_names", scanned=scanned, limit=NAMES_COMPARED, **hints._asdict()
    )
    return [row["name"] for row in rows]


def popular(statements: Statements, limit: int) -> list[Ranked]:
    return [Ranked(*row) for row in statements.read("ask/popular", limit=limit)]


def strangers(
    statements: Statements, name: Key, names: Sequence[Key], limit: int, types: Sequence[str]
) -> list[str]:
    rows = statements.read(
        "ask/strangers", name=name, names=list(names), limit=limit, excludeTypes=list(types)
    )
    return [row["stranger"] for row in rows]
