"""Taking all that graphfriends stored out of a database, and putting it into one."""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from graphfriends.cypher import scanning, writing
from graphfriends.cypher.statements import Statements
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import NO_DATE
from graphfriends.model.attributes import RULES
from graphfriends.model.links import LINK_TYPES
from graphfriends.model.requests import Parts
from graphfriends.model.results import Backup
from graphfriends.server import private, swap
from graphfriends.store import forgotten, importer, uniqueness
from graphfriends.store.backup_file import Contents
from graphfriends.store.marks import await_loads
from graphfriends.store.ownership import OTHER_LABELS, OWNED
from graphfriends.store.reading import read_snapshot
from graphfriends.store.replacing import Replacement, replace_graph
from graphfriends.store.settled import read_at_one_moment


def take(statements: Statements) -> Contents:
    """A rule or a link that someone else wrote is taken too, since it counts in answers."""

    def read() -> Contents:
        attributes = {*RULES, *scanning.attribute_names(statements, only_ours=True)}
        parts = Parts(LINK_TYPES, attributes, dates=True, only_our_attributes=True)
        snapshot = read_snapshot(statements, parts)
        return Contents(snapshot, scanning.forgotten(statements), scanning.model(statements))

    snapshot, hashes, model = read_at_one_moment(statements, read)
    # A `forget` may have been part of the way through.
    return Contents(_without_traces(forgotten.without(snapshot, hashes)), hashes, model)


def _without_traces(snapshot: Snapshot) -> Snapshot:
    """Drop the values that nobody has, the attributes that are left empty, and doubled links."""
    used = {name: attribute.compacted() for name, attribute in snapshot.attributes.items()}
    links = {type: links.distinct() for type, links in snapshot.links.items()}
    return replace(snapshot, attributes={n: a for n, a in used.items() if a.values}, links=links)


def summary(snapshot: Snapshot, skipped: int = 0) -> Backup:
    return Backup(len(snapshot.names), len(snapshot), snapshot.link_count, skipped)


def restore(
    statements: Statements, contents: Contents, command: str, approve: Callable[[int, int], None]
) -> Backup:
    """Whoever has been forgotten since the backup stays so. `approve` is given the numbers of
    people and friendships that are there now, and raises to refuse."""
    home, hashes = statements.database.home, set(contents.forgotten)
    is_all_ours, mark = home is not None, None
    if not home or swap.has_database(home):
        held = scanning.overview(statements)
        if held.people:
            approve(held.people, held.friendships)
        await_loads(statements, lambda _: True)
        mark = swap.write_mark(home) if home else None
        is_all_ours = is_all_ours and not _holds_anything_else(statements)
        hashes |= scanning.forgotten(statements)
    snapshot = _without_traces(forgotten.without(contents.snapshot, hashes))
    if not (is_all_ours and _restore_by_swap(statements, snapshot, hashes, command, mark)):
        if home:
            logging.getLogger("graphfriends").warning(
                "The database also holds data or indexes that graphfriends did not write. To keep "
                "them it is restored in place, so deleted bytes may stay in its files."
            )
        _restore_in_place(statements, snapshot, hashes, command)
    writing.keep_model(statements, contents.model)
    forgotten.erase_again(statements, snapshot, hashes)
    return summary(snapshot, len(contents.snapshot.names) - len(snapshot.names))


def _restore_by_swap(
    statements: Statements,
    snapshot: Snapshot,
    hashes: forgotten.Hashes,
    command: str,
    checked_at: swap.WriteMark | None,
) -> bool:
    """Building takes a while. An erasure made meanwhile is carried over, and anyone else's data
    calls the swap off."""
    home, locked = statements.database.home, replace(statements, holds_lock=True)
    late: forgotten.Hashes = set()
    is_all_ours = True

    def may_swap() -> bool:
        nonlocal is_all_ours
        if home and is_all_ours and private.running(home) and swap.write_mark(home) != checked_at:
            is_all_ours = not _holds_anything_else(locked)
            late.update(scanning.forgotten(locked))
        return is_all_ours

    if swapped := importer.import_graph(statements, snapshot, hashes, command, may_swap):
        forgotten.add(statements, late)
    return swapped


def _holds_anything_else(statements: Statements) -> bool:
    return importer.has_their_indexes(statements) or scanning.anything_else(
        statements, OTHER_LABELS, OWNED.properties
    )


def _restore_in_place(
    statements: Statements, snapshot: Snapshot, hashes: forgotten.Hashes, command: str
) -> None:
    since = np.full(len(snapshot), NO_DATE) if snapshot.since is None else snapshot.since
    whole = replace(snapshot.with_empty(RULES), since=since)
    is_constrained = uniqueness.constrain(statements)
    forgotten.add(statements, hashes)
    everything = Replacement(friendships=True, people=True, approve=lambda *_: None)
    replace_graph(statements, whole, command, is_constrained, everything)
