"""Adding a graph in many transactions, under a mark."""

import os
from dataclasses import replace

import numpy as np

from graphfriends.cypher import marking, scanning, writing
from graphfriends.cypher.marking import Mark
from graphfriends.cypher.statements import Statements
from graphfriends.graph.difference import Difference
from graphfriends.graph.pair_keys import is_among, pair_key
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import Mask
from graphfriends.model.links import BLOCKED, REQUESTED
from graphfriends.model.requests import Parts
from graphfriends.model.results import Loaded
from graphfriends.store import batches, uniqueness
from graphfriends.store.marks import LEASE_SECONDS, Turn, await_loads
from graphfriends.store.reading import read_links, read_snapshot

# Reading a stored friendship costs about this much less than offering it to the server again.
READING_ADVANTAGE = 8
WORTH_COMPARING = 10_000
# Finishing a removal that was cut short would also remove what has been loaded since.
REPLACE_ANEW = "graphfriends load --replace FILE..., given all that the graph should hold"
# This starts a mark's input if that holds more than friendships. Other input never finishes it.
WITH_MORE = "+"


def add(statements: Statements, snapshot: Snapshot, command: str, is_constrained: bool) -> Loaded:
    size = (
        len(snapshot) + len(snapshot.names) * (1 + len(snapshot.attributes)) + snapshot.link_count
    )
    with Turn(statements, exclusive=not is_constrained) as turn:
        if not is_constrained:
            uniqueness.refuse_namesakes(statements, snapshot.names)
        new, held = Difference.everything(snapshot), scanning.overview(statements)
        if not held.friendships:
            new = replace(new, dates=np.zeros(len(snapshot), bool))
        parts = parts_of(snapshot)
        to_read = held.people + held.friendships * parts.friendships
        if size > WORTH_COMPARING and 0 < to_read < READING_ADVANTAGE * size:
            new = Difference.between(snapshot, read_snapshot(statements, parts))
        if new:
            turn.begin_writing(input_of(snapshot), command, removes=False)
        loaded = write(turn.statements, snapshot, new)
    if turn.earlier:
        _settle_marks(statements, turn.earlier, snapshot, command)
    return loaded


def parts_of(snapshot: Snapshot) -> Parts:
    is_dated = snapshot.since is not None
    return Parts(list(snapshot.links), list(snapshot.attributes), is_dated, len(snapshot) > 0)


def input_of(snapshot: Snapshot, lists_people: bool = False) -> str:
    return WITH_MORE * bool(snapshot.attributes or snapshot.links or lists_people) + snapshot.digest


def has_more(mark: Mark) -> bool:
    return (mark.input or "").startswith(WITH_MORE)


def write(
    statements: Statements, snapshot: Snapshot, new: Difference, any_date: bool = False
) -> Loaded:
    """Rules and blocks come before friendships, so that they hold from the start."""
    tokens = scanning.tokens(statements)
    if unknown := [name for name in snapshot.attributes if name not in tokens.keys]:
        writing.name_attributes(statements, unknown)
    described, changed = batches.set_attributes(statements, snapshot, new.attributes)
    people, linked, new_links = new.people & ~new.attributes, 0, 0
    if new.links:
        linked, _ = batches.add(statements, snapshot, people, np.zeros(len(snapshot), bool))
        people = np.zeros_like(people)
    for type, links in new.links.items():
        new_links += batches.add_links(statements, snapshot, type, links)

    blocked = np.zeros(len(snapshot), bool)
    if new.friendships.any() and (BLOCKED in tokens.types or new.links):
        blocked = new.friendships & _blocked(statements, snapshot)
    if snapshot.dated_count:
        writing.mark_dated(statements, True)
    added, friendships = batches.add(statements, snapshot, people, new.friendships & ~blocked)
    if new.friendships.any() and (REQUESTED in tokens.types or new.links):
        batches.end_requests(statements)
    return Loaded(
        new_people=described + linked + added,
        new_friendships=friendships,
        changed_people=changed,
        changed_dates=batches.set_dates(statements, snapshot, new.dates, any_date),
        new_links=new_links,
        skipped_blocked=int(blocked.sum()),
    )


def _blocked(statements: Statements, snapshot: Snapshot) -> Mask:
    """This only counts them. The statement that adds a friendship looks for a block itself."""
    blocks = snapshot.links_between(*read_links(statements, BLOCKED))
    keys = np.sort(pair_key(np.minimum(*blocks), np.maximum(*blocks)))
    found: Mask = is_among(snapshot.keys(), keys)
    return found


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
            return is_whole_graph and not has_more(mark)
        # In stored format 1, a mark has no run, and its input is the paths of its files.
        names_the_same_files = os.path.isabs(mark.key) and mark.command == command
        return names_the_same_files or mark.input == input_of(snapshot)

    finished = {mark.key for mark in earlier if is_finished(mark)}
    # One that is still alive will remove its own mark.
    dead = await_loads(statements, lambda mark: mark.key in finished)
    marking.unmark(statements, (mark.key for mark in dead))
    stale = (mark.key for mark in earlier if mark.removes and not has_more(mark))
    marking.advise(statements, stale, REPLACE_ANEW)
