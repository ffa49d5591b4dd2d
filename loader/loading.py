"""Makes a database hold a graph: by adding to what is there, or by replacing it."""

import os
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from graphfriends.cypher import marking, scanning
from graphfriends.cypher.marking import Mark
from graphfriends.cypher.statements import Statements
from graphfriends.loader import batches, uniqueness
from graphfriends.loader.friendships import Friendships, pair_keys
from graphfriends.loader.importer import import_if_empty
from graphfriends.loader.marks import LEASE_SECONDS, Turn, await_loads
from graphfriends.loader.pair_keys import NOBODY
from graphfriends.loader.stored import stored_graph
from graphfriends.model.results import Removed

# Reading a stored friendship costs about this much less than offering it to the server again.
READING_ADVANTAGE = 8
# So few people and friendships are added all or none, and need no mark.
ONE_TRANSACTION = 200
# Finishing a removal that was cut short would also remove what has been loaded since.
REPLACE_ANEW = "graphfriends load --replace FILE..., given all that the graph should hold"

# Given the numbers of people and friendships to remove, and the larger share; raises to refuse.
Approval = Callable[[int, int, float], None]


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


def load(statements: Statements, graph: Friendships, command: str) -> Loaded:
    """Add a graph. `command` is what a user would run to finish this, were it cut short."""
    if import_if_empty(statements, graph, command):
        return Loaded(len(graph.names), len(graph))
    is_constrained = uniqueness.constrain(statements)
    size = len(graph) + len(graph.names)
    if size <= ONE_TRANSACTION and not marking.marks(statements):
        ends = list(zip(graph.low.tolist(), graph.high.tolist(), strict=True))
        return Loaded(*uniqueness.add_few(statements, graph.names.to_list(), ends, is_constrained))

    with Turn(statements, exclusive=not is_constrained) as turn:
        if not is_constrained:
            uniqueness.refuse_namesakes(statements, graph.names)
        new = np.ones(len(graph.names), bool), np.ones(len(graph), bool)
        held = scanning.overview(statements)
        if size > batches.PEOPLE_A_BATCH and (
            0 < held.people + held.friendships < READING_ADVANTAGE * size
        ):
            new = _missing_from(stored_graph(statements), graph)
        added = 0, 0
        if any(mask.any() for mask in new):
            turn.begin_writing(graph.digest, command, removes=False)
            added = batches.add(turn.statements, graph, *new)
    if turn.earlier:
        _settle_marks(statements, turn.earlier, graph, command)
    return Loaded(*added)


def _settle_marks(
    statements: Statements, earlier: list[Mark], graph: Friendships, command: str
) -> None:
    """Drop the marks of the loads that this one has finished, and of no other."""
    held = scanning.overview(statements)
    is_whole_graph = (held.people, held.friendships) == (len(graph.names), len(graph))

    def is_finished(mark: Mark) -> bool:
        if mark.command is None:  # it has written nothing
            return mark.silence is None or mark.silence >= LEASE_SECONDS
        if mark.removes:
            return is_whole_graph
        # In stored format 1, a mark has no run, and its input is the paths of its files.
        names_the_same_files = os.path.isabs(mark.key) and mark.command == command
        return names_the_same_files or mark.input == graph.digest

    finished = {mark.key for mark in earlier if is_finished(mark)}
    # One that is still alive will remove its own mark.
    dead = await_loads(statements, lambda mark: mark.key in finished)
    marking.unmark(statements, (mark.key for mark in dead))
    marking.advise(statements, (mark.key for mark in earlier if mark.removes), REPLACE_ANEW)


def replace(statements: Statements, graph: Friendships, command: str, approve: Approval) -> Loaded:
    """Add a graph, and remove what it lacks."""
    if import_if_empty(statements, graph, command):
        return Loaded(len(graph.names), len(graph), Removed())
    is_constrained = uniqueness.constrain(statements)
    with Turn(statements, exclusive=True) as turn:
        if not is_constrained:
            uniqueness.refuse_namesakes(statements, graph.names)
        stored = stored_graph(statements)
        new, old = _missing_from(stored, graph), _missing_from(graph, stored)
        leaving = stored.names.filter(old[0])
        people, friendships = batches.count_removable(statements, leaving), int(old[1].sum())
        share = max(people / max(len(stored.names), 1), friendships / max(len(stored), 1))
        approve(people, friendships, share)

        if any(mask.any() for mask in (*new, *old)):
            turn.begin_writing(graph.digest, command, removes=True)
        added = batches.add(turn.statements, graph, *new)
        count = batches.remove_friendships(turn.statements, stored, old[1])
        removed = _remove_people(turn.statements, leaving, count)
        turn.drop_earlier_marks()
    return Loaded(*added, removed)


def clear(statements: Statements) -> Removed:
    with Turn(statements, exclusive=True) as turn:
        stored = stored_graph(statements)
        if len(stored.names):
            uniqueness.constrain(statements)  # for its index
            turn.begin_writing("<clear>", "graphfriends clear", removes=True)
        batches.unlink(turn.statements, stored.names)
        removed = _remove_people(turn.statements, stored.names, len(stored))
        turn.drop_earlier_marks()
    return removed


def _remove_people(statements: Statements, names: pl.Series, friendships: int) -> Removed:
    count = batches.remove_people(statements, names)
    return Removed(count, friendships, kept_people=len(names) - count)
