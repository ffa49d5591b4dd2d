"""The statements in `write/`. Each can run twice without harm."""

from typing import Any, NamedTuple

from graphfriends.cypher.statements import Statements, statement


class Owned(NamedTuple):
    labels: list[str]
    properties: list[str]  # of a person
    links: list[str]


class Nodes(NamedTuple):
    ids: list[int]
    names: list[str]


def _count(statements: Statements, file: str, /, **parameters: Any) -> int:
    """Run a statement whose whole answer is one number."""
    return max(int(tried.records[0][0]) for tried in statements.write(file, **parameters))


def constrain_names(statements: Statements) -> None:
    statements.database.run(statement("write/constrain_names"))


def add_people(statements: Statements, names: list[str]) -> tuple[list[int], int]:
    """Return everyone's node id, and how many were new."""
    tries = statements.write("write/add_people", names=names)
    return tries[-1].records[0]["ids"], max(t.summary.counters.nodes_created for t in tries)


def add_friendships(
    statements: Statements, people: Nodes, bounds: list[int], friends: Nodes
) -> int:
    """Person n's friends are those from `bounds[n]` up to `bounds[n + 1]`."""
    lists = {"bounds": bounds, "friendIds": friends.ids, "friendNames": friends.names}
    return _count(statements, "write/add_friendships", **people._asdict(), **lists)


def add_few(
    statements: Statements, names: list[str], ends: list[tuple[int, int]]
) -> tuple[int, int]:
    """Return how many people and how many friendships were new."""
    tries = [t.summary.counters for t in statements.write("write/add_few", names=names, ends=ends)]
    return max((counters.nodes_created, counters.relationships_created) for counters in tries)


def remove_friendships(statements: Statements, people: list[str], friends: list[str]) -> int:
    return _count(statements, "write/remove_friendships", people=people, friends=friends)


def remove_people(statements: Statements, names: list[str], owned: Owned, forecast: bool) -> int:
    ours = {"labels": owned.labels, "properties": owned.properties}
    return _count(statements, "write/remove_people", names=names, forecast=forecast, **ours)


def unlink_people(statements: Statements, names: list[str], owned: Owned, limit: int) -> int:
    return _count(statements, "write/unlink_people", names=names, types=owned.links, limit=limit)


def forget(statements: Statements, name: str, limit: int) -> bool:
    """Return whether there is more to erase."""
    last_try = statements.write("write/forget", name=name, limit=limit)[-1]
    return any(row["more"] for row in last_try.records)


def dismiss(statements: Statements, person: str, other: str) -> bool:
    return bool(_count(statements, "write/dismiss", person=person, other=other))


def undismiss(statements: Statements, person: str, other: str) -> bool:
    return bool(_count(statements, "write/undismiss", person=person, other=other))
