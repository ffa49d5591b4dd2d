"""Makes a database hold a graph: by adding to what is there, or by replacing it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from graphfriends.cypher import scanning, writing
from graphfriends.cypher.statements import Statements
from graphfriends.loader import batches
from graphfriends.loader.friendships import Friendships, pair_keys
from graphfriends.loader.importer import clear_if_only_friends, import_if_empty
from graphfriends.loader.pair_keys import NOBODY
from graphfriends.loader.stored import stored_graph
from graphfriends.model.results import Removed

# Reading a stored friendship costs about this much less than offering it to the server again.
READING_ADVANTAGE = 8
LARGE_REMOVAL = 0.1
# So few people and friendships are added all or none, and need no mark.
ONE_TRANSACTION = 200
CLEAR_MARK = ("<clear>", "graphfriends clear")


@dataclass(frozen=True)
class Loaded:
    new_people: int
    new_friendships: int
    removed: Removed | None = None


def _missing_from(other: Friendships, graph: Friendships) -> tuple[batches.Mask, batches.Mask]:
    """Return masks of the people and the friendships of `graph` that `other` lacks."""
    ids = other.ids_of(graph.names)
    # Both are numbered in the order of names, so the lower person stays the lower.
    keys = pair_keys(ids[graph.low], ids[graph.high])
    known = np.append(other.keys(), np.iinfo(np.int64).max)
    return ids == NOBODY, known[np.searchsorted(known, keys)] != keys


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
        return Loaded(len(graph.names), len(graph), Removed() if replacing else None)

    size = len(graph) + len(graph.names)
    if size <= ONE_TRANSACTION and not replacing:
        writing.constrain_names(statements)
        ends = list(zip(graph.low.tolist(), graph.high.tolist(), strict=True))
        added = writing.add_few(statements, graph.names.to_list(), ends)
        writing.unmark_load(statements, input)
        return Loaded(*added)

    new_people, new_friendships = np.ones(len(graph.names), bool), np.ones(len(graph), bool)
    held = scanning.overview(statements)
    is_comparable = size > batches.PEOPLE_A_BATCH and (
        0 < held.people + held.friendships < READING_ADVANTAGE * size
    )
    if replacing or is_comparable:
        stored = stored_graph(statements)
        new_people, new_friendships = _missing_from(stored, graph)
    if confirm_removal:
        old_people, old_friendships = _missing_from(graph, stored)
        leaving = stored.names.filter(old_people)
        old = batches.count_removable(statements, leaving), int(old_friendships.sum())
        if old[0] > LARGE_REMOVAL * len(stored.names) or old[1] > LARGE_REMOVAL * len(stored):
            confirm_removal(*old)

    writing.constrain_names(statements)
    writing.mark_load(statements, input, command)
    added = batches.add(statements, graph, new_people, new_friendships)
    removed = None
    if replacing:
        count = batches.remove_friendships(statements, stored, old_friendships)
        removed = _remove_people(statements, leaving, count)
    # After a replacement, no earlier load is left to finish.
    writing.unmark_load(statements, None if replacing else input)
    return Loaded(*added, removed)


def clear(statements: Statements) -> Removed:
    stored = stored_graph(statements)
    if clear_if_only_friends(statements, len(stored), *CLEAR_MARK):
        return Removed(len(stored.names), len(stored))
    if len(stored.names):
        writing.constrain_names(statements)
        writing.mark_load(statements, *CLEAR_MARK)
    batches.unlink(statements, stored.names)
    removed = _remove_people(statements, stored.names, len(stored))
    writing.unmark_load(statements, None)
    return removed


def _remove_people(statements: Statements, names: pl.Series, friendships: int) -> Removed:
    count = batches.remove_people(statements, names)
    return Removed(count, friendships, kept_people=len(names) - count)
