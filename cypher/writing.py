"""The statements in `write/`. Each can run twice without harm."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from graphfriends.cypher.statements import Statements, statement
from graphfriends.cypher.values import Values
from graphfriends.model.links import BLOCKED, DISMISSED, REQUESTED
from graphfriends.model.names import name_order

_LINKING = {BLOCKED: "write/block", REQUESTED: "write/request", DISMISSED: "write/dismiss"}


class Owned(NamedTuple):
    labels: list[str]
    properties: list[str]  # of a person, beside the attributes that are listed on them
    links: list[str]
    marked_links: list[str]  # of these types, only those with our mark


class Few(NamedTuple):
    people: int
    friendships: int
    blocked: int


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
    statements: Statements,
    people: Nodes,
    bounds: list[int],
    friends: Nodes,
    dates: list[int | None],
) -> int:
    """Person n's friends are those from `bounds[n]` up to `bounds[n + 1]`."""
    lists = {"bounds": bounds, "friendIds": friends.ids, "friendNames": friends.names}
    return _count(statements, "write/add_friendships", **people._asdict(), **lists, dates=dates)


def add_few(
    statements: Statements, names: list[str], ends: list[tuple[int, int]], stamps: bool
) -> Few:
    tries = statements.write("write/add_few", names=names, ends=ends, stamps=stamps)
    counts = ((t.summary.counters, t.records[0]["blocked"]) for t in tries)
    return max(
        Few(new.nodes_created, new.relationships_created, blocked) for new, blocked in counts
    )


def date_friendships(
    statements: Statements,
    people: list[str],
    friends: list[str],
    dates: list[int | None],
    exact: bool,
) -> int:
    lists = {"people": people, "friends": friends, "dates": dates}
    return _count(statements, "write/date_friendships", **lists, exact=exact)


def keep_model(statements: Statements, json: str | None) -> None:
    statements.write("write/keep_model", json=json)


def mark_dated(statements: Statements, is_dated: bool) -> None:
    statements.write("write/mark_dated", isDated=is_dated)


def remove_friendships(statements: Statements, people: list[str], friends: list[str]) -> int:
    return _count(statements, "write/remove_friendships", people=people, friends=friends)


def set_attributes(
    statements: Statements, names: list[str], changes: list[Values], force: bool
) -> tuple[int, int]:
    """Return how many people were new, and how many had an attribute changed."""
    tries = statements.write("write/set_attributes", names=names, changes=changes, force=force)
    return max((t.summary.counters.nodes_created, t.records[0]["changed"]) for t in tries)


def name_attributes(statements: Statements, attributes: list[str]) -> None:
    statements.write("write/name_attributes", attributes=attributes)


def name_tokens(statements: Statements, labels: list[str], types: list[str]) -> None:
    statements.write("write/name_tokens", labels=labels, types=types)


def remove_people(
    statements: Statements, names: list[str], owned: Owned, rules: Sequence[str], forecast: bool
) -> list[str]:
    """Return who was kept. A forecast takes the `owned` links for gone."""
    tries = statements.write(
        "write/remove_people",
        names=names,
        labels=owned.labels,
        properties=owned.properties,
        rules=list(rules),
        forecast=forecast,
        types=owned.links if forecast else [],
        markedTypes=owned.marked_links if forecast else [],
    )
    return list(tries[-1].records[0]["kept"])


def unlink_people(statements: Statements, names: list[str], owned: Owned, limit: int) -> int:
    types = {"types": owned.links, "markedTypes": owned.marked_links}
    return _count(statements, "write/unlink_people", names=names, **types, limit=limit)


def forget(statements: Statements, name: str, limit: int) -> bool:
    """Return whether there is more to erase."""
    last_try = statements.write("write/forget", name=name, limit=limit)[-1]
    return any(row["more"] for row in last_try.records)


def remember_forgotten(statements: Statements, hashes: Iterable[tuple[str, str]]) -> None:
    statements.write("write/remember_forgotten", hashes=list(hashes))


def drop_forgotten(statements: Statements, hashes: list[str] | None, limit: int) -> int:
    return _count(statements, "write/drop_forgotten", hashes=hashes, limit=limit)


def add_links(statements: Statements, type: str, people: list[str], others: list[str]) -> int:
    earlier = [min(pair, key=name_order) for pair in zip(people, others, strict=True)]
    return _count(statements, _LINKING[type], people=people, others=others, earlier=earlier)


def remove_links(
    statements: Statements, type: str, people: list[str], others: list[str], owned: Owned
) -> tuple[int, int]:
    """Return how many were removed, and how many were kept because they are not ours."""
    lists = {"people": people, "others": others, "onlyMarked": type in owned.marked_links}
    tries = statements.write("write/remove_links", type, **lists)
    return max((removed, kept) for ((removed, kept),) in (t.records for t in tries))


def end_requests(statements: Statements, limit: int) -> int:
    return _count(statements, "write/end_requests", limit=limit)
