"""Makes a database hold a graph: by adding to what is there, or by replacing it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphfriends.cypher import scanning, writing
from graphfriends.cypher.statements import Statements
from graphfriends.loader import batches
from graphfriends.loader.friendships import Friendships, pair_keys
from graphfriends.loader.importer import import_if_empty
from graphfriends.loader.pair_keys import NOBODY
from graphfriends.loader.stored import stored_graph
from graphfriends.model.results import Removed

# Reading a stored friendship costs about this much less than offering it to the server again.
READING_ADVANTAGE = 8
LARGE_REMOVAL = 0.1


@dataclass(frozen=True)
class Loaded:
    new_people: int
    new_friendships: int
    removed: Removed | None = None


def _missing_from(other: Friendships, graph: Friendships) -> tuple[pl.Series, NDArray[np.bool_]]:
    """Return the people of `graph`, and a mask of its friendships, that `other` lacks."""
    ids = other.ids_of(graph.names)
    # Both are numbered in the order of names, so the lower person stays the lower.
    keys = pair_keys(ids[graph.low], ids[graph.high])
    known = np.append(other.keys(), np.iinfo(np.int64).max)
    return graph.names.filter(ids == NOBODY), known[np.searchsorted(known, keys)] != keys


def load(
    statements: Statements,
    graph: Friendships,
    input: str,
    command: str,
    confirm_removal: Callable[[int, int], None] | None = None,
) -> Loaded:
    """Add a graph. With `confirm_removal`, also remove what it lacks; that is called with the
    numbers of people and friendships before a large removal, and raises to refuse it."""
    replacing = confirm_removal is not None
    if import_if_empty(statements, graph, input, command):
        writing.constrain_names(statements)
        writing.unmark_load(statements, input)
        return Loaded(len(graph.names), len(graph), Removed() if replacing else None)

    new_people, new_friendships = graph.names, np.ones(len(graph), bool)
    held = scanning.overview(statements)
    size = len(graph) + len(graph.names)
    is_comparable = batches.BATCH_SIZE < size and (
        0 < held.people + held.friendships < READING_ADVANTAGE * size
    )
    if replacing or is_comparable:
        stored = stored_graph(statements)
        new_people, new_friendships = _missing_from(stored, graph)
    if confirm_removal:
        old_people, old_friendships = _missing_from(graph, stored)
        old = len(old_people), int(old_friendships.sum())
        if old[0] > LARGE_REMOVAL * len(stored.names) or old[1] > LARGE_REMOVAL * len(stored):
            confirm_removal(*old)

    writing.constrain_names(statements)
    writing.mark_load(statements, input, command)
    add_people = partial(writing.add_people, statements)
    add_friendships = partial(writing.add_friendships, statements)
    people_added = batches.by_name("Adding people", new_people, add_people)
    added = batches.by_person("Adding friendships", graph, new_friendships, add_friendships)
    removed = None
    if replacing:
        remove = partial(writing.remove_friendships, statements)
        count = batches.by_person("Removing friendships", stored, old_friendships, remove)
        removed = _remove_people(statements, old_people, count)
    # After a replacement, no earlier load is left to finish.
    writing.unmark_load(statements, None if replacing else input)
    return Loaded(people_added, added, removed)


def clear(statements: Statements) -> Removed:
    stored = stored_graph(statements)
    if len(stored.names):
        writing.constrain_names(statements)
        writing.mark_load(statements, "<clear>", "graphfriends clear")

    def unlink(names: list[str]) -> int:
        # A few at a time, so that going round again does not revisit many who are done.
        for start in range(0, len(names), 1000):
            some, limit = names[start : start + 1000], 2 * batches.BATCH_SIZE
            while writing.unlink_people(statements, some, limit) == limit:
                pass
        return 0

    batches.by_name("Removing friendships", stored.names, unlink, writers=1)
    removed = _remove_people(statements, stored.names, len(stored))
    writing.unmark_load(statements, None)
    return removed


def _remove_people(statements: Statements, names: pl.Series, friendships: int) -> Removed:
    count = batches.by_name("Removing people", names, partial(writing.remove_people, statements))
    return Removed(count, friendships, kept_people=len(names) - count)
