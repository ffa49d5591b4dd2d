"""The statements in `scan/`: what a database holds, and all of a graph in blocks."""

from typing import NamedTuple

from graphfriends.cypher.statements import Schema, Statements, statement

# One transaction's memory is capped, so a graph is read in blocks of this many ids.
BLOCK_IDS = 2**15
# With this many ids to a friendship, finding the blocks in use beats reading all of them.
SPARSE = 2


class Overview(NamedTuple):
    nodes: int
    people: int
    friendships: int


class Vocabulary(NamedTuple):
    labels: list[str]
    types: list[str]
    properties: list[list[str]]  # of one person, if there is any
    keys: list[object]  # of one person, if any has a key


class Index(NamedTuple):
    name: str
    type: str
    entity: str
    labels: list[str]
    properties: list[str]
    constraint: str | None

    def is_on_key(self, schema: Schema) -> bool:
        covered = self.entity, self.labels, self.properties
        return self.type in ("RANGE", "TEXT") and covered == ("NODE", [schema.label], [schema.key])


class People(NamedTuple):
    ids: list[int]
    names: list[str]


def overview(statements: Statements) -> Overview:
    return Overview(*statements.read("scan/overview")[0])


def committing(statements: Statements) -> set[str]:
    return set(statements.read("scan/committing")[0]["ids"])


def vocabulary(statements: Statements) -> Vocabulary:
    return Vocabulary(*statements.read("scan/vocabulary")[0])


def indexes(statements: Statements) -> list[Index]:
    return [Index(*row) for row in statements.read("scan/indexes")]


def people_blocks(statements: Statements) -> list[int]:
    return sorted(statements.read("scan/people_blocks", size=BLOCK_IDS)[0]["blocks"])


def friendship_blocks(statements: Statements, friendships: int) -> list[int]:
    """Return blocks that hold every friendship. Only where ids are sparse does that take a scan."""
    last = max((row["last"] for row in statements.read("scan/last_friendship")), default=-1)
    if last < SPARSE * friendships:
        return list(range(last // BLOCK_IDS + 1))
    return sorted(statements.read("scan/friendship_blocks", size=BLOCK_IDS)[0]["blocks"])


def _bounds(block: int) -> dict[str, int]:
    return {"first": block * BLOCK_IDS, "last": (block + 1) * BLOCK_IDS - 1}


def people(statements: Statements, block: int) -> People:
    return People(*statements.read("scan/people", **_bounds(block))[0])


def friendships(statements: Statements, block: int) -> tuple[list[int], list[int]]:
    row = statements.read("scan/friendships", **_bounds(block))[0]
    return row["people"], row["friends"]


def links(statements: Statements, type: str) -> list[tuple[list[str], list[str]]]:
    rows = statements.database.read(statement("scan/links", statements.schema, type))
    return [(row["people"], row["others"]) for row in rows]
