"""The statements in `ask/`: questions about one person or a few."""

from collections.abc import Sequence
from typing import NamedTuple

from graphfriends.cypher.statements import Statements
from graphfriends.model.names import NAMES_COMPARED, near_hints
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
) -> list[Row]:
    options = {"minMutual": wanted.min_mutual, "exclude": exclude, "excludeTypes": types}
    rows = graph.read("ask/suggest", name=name, limit=limit, rank=wanted.rank, **options)
    return [Row(row["suggestion"], row["mutual"], row["via"], row["score"]) for row in rows]


def shortlist(
    graph: Statements,
    name: Key,
    wanted: Wanted,
    hub_size: int,
    exclude: list[str],
    types: list[str],
) -> tuple[list[Row], bool]:
    """Return rows whose `mutual` counts paths, and whether a hub's list was left out."""
    options = {"minMutual": wanted.min_mutual, "exclude": exclude, "excludeTypes": types}
    found = graph.read("ask/shortlist", name=name, limit=wanted.limit, hubSize=hub_size, **options)
    return (
        (
            [Row(other, paths, via, paths) for other, paths, via in found[0]["rows"]],
            found[0]["skippedHub"],
        )
        if found
        else ([], False)
    )


def friends(graph: Statements, name: Key) -> list[str] | None:
    rows = graph.read("ask/friends", name=name)
    return list(rows[0]["friends"]) if rows else None


def common(graph: Statements, names: Sequence[Key]) -> tuple[list[str], list[str]]:
    """Return who of them exists, and the friends that those share."""
    row = graph.read("ask/common", names=list(names))[0]
    return row["found"], row["common"]


def known(graph: Statements, names: Sequence[Key]) -> list[str]:
    return list(graph.read("ask/known", names=list(names))[0]["found"])


def similar_names(graph: Statements, name: str) -> list[str]:
    rows = graph.read("ask/similar_names", limit=NAMES_COMPARED, **near_hints(name)._asdict())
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
