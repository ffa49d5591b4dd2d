"""Loading, replacing and clearing in many transactions, each under a mark."""

import os
from collections.abc import Callable

import numpy as np
import polars as pl

from graphfriends.cypher import marking, scanning
from graphfriends.cypher.marking import Mark
from graphfriends.cypher.statements import Statements
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.results import Loaded, Removed
from graphfriends.store import batches, uniqueness
from graphfriends.store.marks import LEASE_SECONDS, Turn, await_loads
from graphfriends.store.reading import read_snapshot

# Reading a stored friendship costs about this much less than offering it to the server again.
READING_ADVANTAGE = 8
# Finishing a removal that was cut short would also remove what has been loaded since.
REPLACE_ANEW = "graphfriends load --replace FILE..., given all that the graph should hold"

# Given the numbers of people and friendships to remove, and the larger share; raises to refuse.
Approval = Callable[[int, int, float], None]


def add(statements: Statements, snapshot: Snapshot, command: str, is_constrained: bool) -> Loaded:
    size = len(snapshot) + len(snapshot.names)
    with Turn(statements, exclusive=not is_constrained) as turn:
        if not is_constrained:
            uniqueness.refuse_namesakes(statements, snapshot.names)
        new = np.ones(len(snapshot.names), bool), np.ones(len(snapshot), bool)
        held = scanning.overview(statements)
        if size > batches.PEOPLE_A_BATCH and (
            0 < held.people + held.friendships < READING_ADVANTAGE * size
        ):
            new = snapshot.missing_from(read_snapshot(statements))
        added = 0, 0
        if any(mask.any() for mask in new):
            turn.begin_writing(snapshot.digest, command, removes=False)
            added = batches.add(turn.statements, snapshot, *new)
    if turn.earlier:
        _settle_marks(statements, turn.earlier, snapshot, command)
    return Loaded(*added)


def _settle_marks(
    statements: Statements, earlier: list[Mark], snapshot: Snapshot, command: str
) -> None:
    """Drop the marks of the loads that this one has finished, and of no other."""
    held = scanning.overview(statements)
    is_whole_graph = (held.people, held.friendships) == (len(snapshot.names), len(snapshot))

    def is_finished(mark: Mark) -> bool:
        if mark.command is None:  # it has written nothing
            return mark.silence is None or mark.silence >= LEASE_SECONDS
        if mark.removes:
            return is_whole_graph
        # In stored format 1, a mark has no run, and its input is the paths of its files.
        names_the_same_files = os.path.isabs(mark.key) and mark.command == command
        return names_the_same_files or mark.input == snapshot.digest

    finished = {mark.key for mark in earlier if is_finished(mark)}
    # One that is still alive will remove its own mark.
    dead = await_loads(statements, lambda mark: mark.key in finished)
    marking.unmark(statements, (mark.key for mark in dead))
    marking.advise(statements, (mark.key for mark in earlier if mark.removes), REPLACE_ANEW)


def replace(
    statements: Statements,
    snapshot: Snapshot,
    command: str,
    is_constrained: bool,
    approve: Approval,
) -> Loaded:
    with Turn(statements, exclusive=True) as turn:
        if not is_constrained:
            uniqueness.refuse_namesakes(statements, snapshot.names)
        stored = read_snapshot(statements)
        new, old = snapshot.missing_from(stored), stored.missing_from(snapshot)
        leaving = stored.names.filter(old[0])
        people, friendships = (
            batches.remove_people(statements, leaving, forecast=True),
            int(old[1].sum()),
        )
        share = max(people / max(len(stored.names), 1), friendships / max(len(stored), 1))
        approve(people, friendships, share)

        if any(mask.any() for mask in (*new, *old)):
            turn.begin_writing(snapshot.digest, command, removes=True)
        added = batches.add(turn.statements, snapshot, *new)
        count = batches.remove_friendships(turn.statements, stored, old[1])
        removed = _remove_people(turn.statements, leaving, count)
        turn.drop_earlier_marks()
    return Loaded(*added, removed)


def clear(statements: Statements) -> Removed:
    with Turn(statements, exclusive=True) as turn:
        stored = read_snapshot(statements)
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
