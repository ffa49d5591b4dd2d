"""Loads statements from their files, for our own graph or for one under other names."""

import re
from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

lazy from neo4j import EagerResult, Record

from graphfriends.model.errors import BadUsage, DatabaseError

if TYPE_CHECKING:  # as the type of a field, a lazy import would load it
    from graphfriends.server.database import Database

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Schema:
    """What the people, their friendships and their key are called."""

    label: str = "Person"
    relationship: str = "FRIEND"
    key: str = "name"

    def __post_init__(self) -> None:
        for identifier in astuple(self):
            escaped(identifier)

    @property
    def is_ours(self) -> bool:
        return self == OURS


def escaped(identifier: str) -> str:
    # Cypher reads \u escapes before anything else, so one could spell a closing backtick.
    if not identifier or re.search(r"\0|\\[uU]", identifier):
        raise BadUsage(f"{identifier!r} cannot be a label, a relationship type or a key.")
    return "`" + identifier.replace("`", "``") + "`"


OURS = Schema()


@cache
def statement(file: str, schema: Schema = OURS, link: str = "DISMISSED") -> str:
    """Return a file's statement, with the schema's identifiers in place of ours.

    `name` is a person's key only in `:Person {name:`, and on a variable that the statement gives
    the label `:Person` somewhere.
    """
    text = re.sub(r"(?m)^ *//.*\n", "", (FOLDER / f"{file}.cypher").read_text("utf-8"))
    swaps = {
        "Person": schema.label,
        "FRIEND": schema.relationship,
        "DISMISSED": link,
        "name": schema.key,
    }
    keys = [rf"(?<=\b{person}\.)name" for person in set(re.findall(r"(\w+):Person\b", text))]
    places = "|".join(["(?<=:)(?:Person|FRIEND|DISMISSED)", r"(?<=:Person \{)name", *keys])
    return re.sub(
        rf"(?:{places})\b",
        lambda found: found[0] if swaps[found[0]] == found[0] else escaped(swaps[found[0]]),
        text,
    )


@dataclass(frozen=True)
class Statements:
    """Runs statements on one graph."""

    database: Database
    schema: Schema = OURS
    before_write: Callable[[], None] = lambda: None
    # Under the home's lock, a read that had to start the server would wait for ever.
    holds_lock: bool = False

    def read(self, file: str, /, **parameters: Any) -> list[Record]:
        read = self.database.run_if_up if self.holds_lock else self.database.read
        if (rows := read(statement(file, self.schema), **parameters)) is None:
            raise DatabaseError(f"Lost {self.database}. What was stored is whole; try again.")
        return rows

    def write(self, file: str, link: str = "DISMISSED", /, **parameters: Any) -> list[EagerResult]:
        """Return the result of each try that may have committed."""
        self.before_write()
        return self.database.write(statement(file, OURS, link), **parameters)
