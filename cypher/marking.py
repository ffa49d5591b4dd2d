"""The statements on the marks of loads. All go to the server that takes writes, which on a
cluster is the only one that is sure to have the latest."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypedDict

lazy from neo4j import Record

from graphfriends.cypher.statements import Statements, statement


class Fields(TypedDict, total=False):
    exclusive: bool
    partial: bool
    removes: bool
    input: str
    command: str


class Mark(NamedTuple):
    key: str
    exclusive: bool  # no other load may run beside it
    partial: bool  # it may have written some of its changes and not others
    removes: bool  # it is a replacement or a clearing
    input: str | None  # a digest of what it adds
    command: str | None  # what would finish it
    silence: float | None  # seconds since its last sign of life; None once it has ended


def _marks(rows: list[Record]) -> list[Mark]:
    ((found, now),) = rows

    def mark(fields: dict[str, Any]) -> Mark:
        # In stored format 1, a mark may have only an input and a command.
        command = fields.get("command") or ""
        removes = command.endswith((" --replace", " clear")) or "replace=True" in command
        return Mark(
            key=fields.get("run") or fields["input"],
            exclusive=fields.get("exclusive", False),
            partial=fields.get("partial", True),
            removes=fields.get("removes", removes or fields.get("input") == "<clear>"),
            input=fields.get("input"),
            command=command or None,
            silence=(now - fields["beat"]) / 1000 if "beat" in fields else None,
        )

    return [mark(fields) for fields in found if fields.keys() & {"run", "input"}]


def marks(statements: Statements) -> list[Mark]:
    return _marks(statements.database.run(statement("scan/loads")))


def marks_if_up(statements: Statements) -> list[Mark] | None:
    rows = statements.database.run_if_up(statement("scan/loads"))
    return None if rows is None else _marks(rows)


def mark(statements: Statements, run: str, fields: Fields) -> None:
    statements.database.run(statement("write/mark_load"), run=run, fields=fields)


def renew(statements: Statements, run: str, fields: Fields) -> bool:
    """Return whether the mark still stands."""
    return bool(
        statements.database.run(statement("write/renew_load"), run=run, fields=fields)[0][0]
    )


def renew_if_up(statements: Statements, run: str) -> bool:
    rows = statements.database.run_if_up(statement("write/renew_load"), run=run, fields={})
    return bool(rows and rows[0][0])


def expire(statements: Statements, keys: Iterable[str], silence: float) -> None:
    statements.database.run(
        statement("write/expire_loads"), keys=list(keys), silence=1000 * silence
    )


def expire_if_up(statements: Statements, key: str) -> None:
    statements.database.run_if_up(statement("write/expire_loads"), keys=[key], silence=0)


def advise(statements: Statements, keys: Iterable[str], command: str) -> None:
    statements.database.run(statement("write/advise_loads"), keys=list(keys), command=command)


def unmark(statements: Statements, keys: Iterable[str]) -> None:
    statements.database.run(statement("write/unmark_load"), keys=list(keys))


def unmark_if_up(statements: Statements, key: str) -> None:
    statements.database.run_if_up(statement("write/unmark_load"), keys=[key])


def place_gate(statements: Statements) -> None:
    statements.database.run(statement("write/place_gate"), isWanted=True)


def remove_gate_if_up(statements: Statements) -> None:
    statements.database.run_if_up(statement("write/place_gate"), isWanted=False)
