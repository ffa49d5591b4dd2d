"""The statements in `ask/`: questions about one person or a few."""

from collections.abc import Sequence
from typing import NamedTuple

from graphfriends.cypher.statements import Statements
from graphfriends.model.hints import NAMES_COMPARED, Hints
from graphfriends.model.ranking import Wanted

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


def suggest(
    graph: Statements, name: Key, wanted: Wanted, limit: int, exclude: list[str], types: list[str]
) -> tuple[list[Row], int]:
    """Return the rows and, if there are any, how many friends the person has."""
    options = {"minMutual": wanted.min_mutual, "exclude": exclude, "excludeTypes": types}
    rows = graph.read("ask/suggest", name=name, limit=limit, rank=wanted.rank, **options)
    found = [Row(row["suggestion"], row["mutual"], row["via"], row["score"]) for row in rows]
    return found, rows[0]["ownFriends"] if rows else 0


def shortlist(
    graph: Statements,
    name: Key,
    wanted: Wanted,
    hub_size: int,
    exclude: list[str],
    types: list[str],
) -> tuple[list[Row] | None, bool]:
    """Return the rows, and whether people with one mutual friend were left out. The rows are
    None if the count was misled by a doubled relationship, or by something that is no person."""
    options = {"minMutual": wanted.min_mutual, "exclude": exclude, "excludeTypes": types}
    found = graph.read("ask/shortlist", name=name, limit=wanted.limit, hubSize=hub_size, **options)
    rows, near_hub = found[0] if found else ([], False)
    rows = [Row(other, paths, list(set(via) - {None}), paths) for other, paths, via in rows]
    is_exact = all(row.name is not None and len(row.via) == row.mutual for row in rows)
    return rows if is_exact else None, near_hub


def friends(graph: Statements, name: Key) -> list[str] | None:
    rows = graph.read("ask/friends", name=name)
    return list(rows[0]["friends"]) if rows else None


def common(graph: Statements, names: Sequence[Key]) -> tuple[list[str], list[str]]:
    """Return who of them exists, and the friends that those share."""
    row = graph.read("ask/common", names=list(names))[0]
    return row["found"], row["common"]


def known(graph: Statements, names: Sequence[Key]) -> list[str]:
    return list(graph.read("ask/known", names=list(names))[0]["found"])


def similar_names(graph: Statements, hints: Hints, scanned: int) -> list[str]:
    rows = graph.read("ask/similar_names", scanned=scanned, limit=NAMES_COMPARED, **hints._asdict())
    return [row["name"] for row in rows]


def popular(graph: Statements, limit: int) -> list[Ranked]:
    return [Ranked(*row) for row in graph.read("ask/popular", limit=limit)]


def strangers(
    graph: Statements, name: Key, names: Sequence[Key], limit: int, types: list[str]
) -> list[str]:
    rows = graph.read(
        "ask/strangers", name=name, names=list(names), limit=limit, excludeTypes=types
    )
    return [row["stranger"] for row in rows]
