"""Python's pairs and mappings as two lists, of people and of their friends. It needs no polars."""

from collections.abc import Iterable, Mapping, Sized
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

from graphfriends.loader.reader.column_words import Role, role_of
from graphfriends.model.errors import BadInput
from graphfriends.model.listing import is_collection, listed

Sides = tuple[list[Any], list[Any]]

MOST_COLUMNS = 100


def label_of(source: Any) -> str:
    return f"the {type(source).__name__}"


def sides_of(source: Any) -> Sides:
    """Take a networkx graph, a mapping of lists, or pairs."""
    if hasattr(source, "adjacency"):
        return sides_of_lists(list(source.adjacency()))
    if isinstance(source, Mapping) and not _is_edge_view(source):
        return sides_of_lists(list(source.items()))
    if not isinstance(source, Iterable):
        raise BadInput(f"Cannot load {source!r:.60}: give a path, pairs, a frame or a graph.")
    label = label_of(source)
    pairs = source.tolist() if hasattr(source, "tolist") else listed(label, source)
    return sides_of_pairs(label, pairs)


def _is_edge_view(source: Mapping[Any, Any]) -> bool:
    """networkx's `graph.edges` maps pairs to their attributes."""
    return isinstance(next(iter(source), None), tuple)


def sides_of_pairs(label: str, pairs: list[Any]) -> Sides:
    are_rows = all(issubclass(kind, tuple | list) for kind in set(map(type, pairs)))
    if not are_rows or set(map(len, pairs)) - {2}:
        odd = next(pair for pair in pairs if not isinstance(pair, tuple | list) or len(pair) != 2)
        raise BadInput(f"{label}: each friendship is a pair of two people, not {odd!r:.60}.")
    return list(map(itemgetter(0), pairs)), list(map(itemgetter(1), pairs))


def sides_of_lists(lists: list[tuple[Any, Any]]) -> Sides:
    def members(friends: Any) -> list[Any]:
        if isinstance(friends, list):
            return friends or [None]
        return (
            listed("A list of friends", friends) or [None] if is_collection(friends) else [friends]
        )

    friends = list(map(members, map(itemgetter(1), lists)))
    people = map(repeat, map(itemgetter(0), lists), map(len, friends), strict=True)
    return list(chain.from_iterable(people)), list(chain.from_iterable(friends))


def may_be_columns(source: Any) -> bool:
    """Is this a mapping of a few titles to lists that are equally long?"""
    if not isinstance(source, Mapping) or not 1 < len(source) < MOST_COLUMNS:
        return False
    are_lists = all(is_collection(v) and isinstance(v, Sized) for v in source.values())
    are_titles = all(isinstance(key, str) for key in source)
    return are_titles and are_lists and len(set(map(len, source.values()))) == 1


def is_columns(source: Any) -> bool:
    """Is it one whose titles are all column words, one of them for friends?"""
    if not may_be_columns(source) or any(isinstance(v, Mapping | set) for v in source.values()):
        return False
    roles = set(map(role_of, source))
    return None not in roles and bool(roles & {Role.FRIEND, Role.FRIENDS})
