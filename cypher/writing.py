"""The statements in `write/`. Each can run twice without harm."""

from typing import Any, NamedTuple

from graphfriends.cypher.statements import Statements, statement

CONSTRAINT = "graphfriends_person_name"


class Nodes(NamedTuple):
    ids: list[int]
    names: list[str]


def _count(graph: Statements, file: str, /, **parameters: Any) -> int:
    """Run a statement whose whole answer is one number."""
    return max(int(tried.records[0][0]) for tried in graph.write(file, **parameters))


def constrain_names(graph: Statements) -> None:
    graph.database.run(statement("write/constrain_names"))


def add_people(graph: Statements, names: list[str]) -> tuple[list[int], int]:
    """Return everyone's node id, and how many were new."""
    tries = graph.write("write/add_people", names=names)
    return tries[-1].records[0]["ids"], max(t.summary.counters.nodes_created for t in tries)


def add_friendships(graph: Statements, people: Nodes, bounds: list[int], friends: Nodes) -> int:
    """Person n's friends are those from `bounds[n]` up to `bounds[n + 1]`."""
    lists = {"bounds": bounds, "friendIds": friends.ids, "friendNames": friends.names}
    return _count(graph, "write/add_friendships", **people._asdict(), **lists)


def add_few(graph: Statements, names: list[str], ends: list[tuple[int, int]]) -> tuple[int, int]:
    """Return how many people and how many friendships were new."""
    tries = [t.summary.counters for t in graph.write("write/add_few", names=names, ends=ends)]
    return max((counters.nodes_created, counters.relationships_created) for counters in tries)


def remove_friendships(graph: Statements, people: list[str], friends: list[str]) -> int:
    return _count(graph, "write/remove_friendships", people=people, friends=friends)


def remove_people(graph: Statements, names: list[str]) -> int:
    return _count(graph, "write/remove_people", names=names)


def unlink_people(graph: Statements, names: list[str], limit: int) -> int:
    return _count(graph, "write/unlink_people", names=names, limit=limit)


def forget(graph: Statements, name: str, limit: int) -> bool:
    """Return whether there is more to erase."""
    last_try = graph.write("write/forget", name=name, limit=limit)[-1]
    return any(row["more"] for row in last_try.records)


def dismiss(graph: Statements, person: str, other: str) -> bool:
    return bool(_count(graph, "write/dismiss", person=person, other=other))


def undismiss(graph: Statements, person: str, other: str) -> bool:
    return bool(_count(graph, "write/undismiss", person=person, other=other))
