"""The statements in `scan/`: what a database holds, and all of a graph in blocks."""

from typing import NamedTuple

from graphfriends.cypher.statements import Statements, statement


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


class People(NamedTuple):
    ids: list[int]
    names: list[str]
    friends: list[list[int]]


def overview(graph: Statements) -> Overview:
    return Overview(*graph.read("scan/overview")[0])


def unfinished_loads(graph: Statements) -> list[str]:
    return sorted(graph.read("scan/unfinished_loads")[0]["commands"])


def vocabulary(graph: Statements) -> Vocabulary:
    return Vocabulary(*graph.read("scan/vocabulary")[0])


def indexes(graph: Statements) -> list[Index]:
    return [Index(*row) for row in graph.read("scan/indexes")]


def id_blocks(graph: Statements, size: int) -> list[int]:
    return sorted(graph.read("scan/id_blocks", size=size)[0]["blocks"])


def people(graph: Statements, first: int, last: int) -> People:
    return People(*graph.read("scan/people", first=first, last=last)[0])


def links(graph: Statements, type: str) -> list[tuple[list[str], list[str]]]:
    rows = graph.database.read(statement("scan/links", graph.schema, type))
    return [(row["people"], row["others"]) for row in rows]
