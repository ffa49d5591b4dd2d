"""The statements in `scan/`: what a database holds, and all of a graph in blocks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from graphfriends.cypher.statements import Schema, Statements, statement
from graphfriends.cypher.values import Values, as_seconds, as_value, as_values
from graphfriends.model.arrays import NO_DATE
from graphfriends.model.attributes import Value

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
    attributes: list[list[Any]]  # for `as_value`


class Tokens(NamedTuple):
    keys: list[str]
    types: list[str]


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


def people(
    statements: Statements, block: int, attributes: Sequence[str], only_ours: bool
) -> People:
    wanted = {"attributes": list(attributes), "onlyOurs": only_ours}
    return People(*statements.read("scan/people", **_bounds(block), **wanted)[0])


def friendships(statements: Statements, block: int, with_dates: bool) -> list[list[int]]:
    """Return the node ids of the people and of their friends, and perhaps the dates."""
    if with_dates:
        return list(statements.read("scan/dated_friendships", **_bounds(block), noDate=NO_DATE)[0])
    return list(statements.read("scan/friendships", **_bounds(block))[0])


def links(
    statements: Statements, type: str, only_marked: bool
) -> list[tuple[list[str], list[str]]]:
    text = statement("scan/links", statements.schema, type)
    rows = statements.database.read(text, onlyMarked=only_marked)
    return [(row["people"], row["others"]) for row in rows]


def edited(
    statements: Statements, names: list[str], pairs: list[tuple[str, str]], around: list[str]
) -> tuple[dict[str, Values], list[tuple[str, str, str, int]]]:
    """Return the properties of those who exist; and each relationship's ends, type and date."""
    ((links, people),) = statements.read("scan/edited", names=names, pairs=pairs, around=around)
    values = {name: as_values(stored, list(stored.values())) for name, stored in people}
    return values, [(start, end, type, as_seconds(since)) for start, end, type, since in links]


def tokens(statements: Statements) -> Tokens:
    return Tokens(*statements.read("scan/tokens")[0])


def attribute_names(statements: Statements, only_ours: bool) -> list[str]:
    return sorted(statements.read("scan/attribute_names", onlyOurs=only_ours)[0]["names"])


def values(statements: Statements, attribute: str, people: int, limit: int) -> list[Value]:
    ((found,),) = statements.read("scan/values", attribute=attribute, people=people, limit=limit)
    return [value for value in map(as_value, found) if value is not None]


def unclear_rules(statements: Statements) -> list[tuple[str, str, Value | None]]:
    rows = statements.read("scan/unclear_rules")
    return [(name, rule, as_value(value)) for name, rule, value in rows]


def forgotten(statements: Statements) -> set[tuple[str, str]]:
    """Return each salt and hash."""
    return {(salt, hash) for salt, hash in statements.read("scan/forgotten")[0]["hashes"]}


def salts(statements: Statements) -> list[str]:
    return sorted(statements.read("scan/salts")[0]["salts"])


def anything_else(statements: Statements, labels: list[str], properties: list[str]) -> bool:
    return bool(statements.read("scan/anything_else", labels=labels, properties=properties)[0][0])


def has_dates(statements: Statements) -> bool:
    return bool(statements.read("scan/any_date")[0]["found"])


def model(statements: Statements) -> str | None:
    ((json,),) = statements.read("scan/model")
    return None if json is None else str(json)
