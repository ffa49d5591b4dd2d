"""Making the stored graph equal to a snapshot, in what the snapshot speaks for; and clearing it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from graphfriends.cypher import marking, scanning, writing
from graphfriends.cypher.marking import Mark
from graphfriends.cypher.statements import Statements
from graphfriends.graph.difference import Difference
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.attributes import RULES
from graphfriends.model.links import LINK_TYPES
from graphfriends.model.requests import Parts
from graphfriends.model.results import Loaded, Removed
from graphfriends.store import batches, bulk, forgotten, uniqueness
from graphfriends.store.marks import Turn
from graphfriends.store.ownership import OWNED
from graphfriends.store.reading import read_links, read_snapshot


@dataclass(frozen=True)
class Replacement:
    """What the input lists in full, beside the kinds of link that it holds."""

    friendships: bool
    people: bool  # who exists, with all their attributes
    # It is given the numbers of people, friendships and links to remove, and the largest share
    # of any. It raises to refuse.
    approve: Callable[[int, int, int, float], None]


def replace_graph(
    statements: Statements,
    snapshot: Snapshot,
    command: str,
    is_constrained: bool,
    scope: Replacement,
) -> Loaded:
    input = bulk.input_of(snapshot, scope.people)
    is_whole = scope.friendships and scope.people and len(snapshot.links) == len(LINK_TYPES)
    # Without a list of who exists, an opt-out or a link keeps someone, who may well come back.
    owned = OWNED if scope.people else OWNED._replace(links=["FRIEND"], marked_links=[])
    rules = () if scope.people else RULES

    def finishes(mark: Mark) -> bool:
        is_the_same = mark.command in (None, command) or mark.input == input
        return is_the_same or is_whole or (scope.friendships and not bulk.has_more(mark))

    with Turn(statements, exclusive=True) as turn:
        if not is_constrained:
            uniqueness.refuse_namesakes(statements, snapshot.names)
        # A rule is changed only by a file that has its column.
        ours = [a for a in _our_attributes(statements) if a not in RULES] if scope.people else []
        snapshot = snapshot.with_empty(ours)
        stored = read_snapshot(statements, _parts_to_compare(snapshot, scope))
        new = Difference.between(snapshot, stored, any_date=True)
        stored = _with_only_our_links(statements, stored)
        old = _to_remove(stored, snapshot, scope)
        leaving = stored.names.filter(old.people)
        staying = batches.remove_people(statements, leaving, owned, rules, forecast=True)
        _ask(scope, stored, len(leaving) - len(staying), old, list(snapshot.links))

        if new or old:
            turn.begin_writing(input, command, removes=True)
        # Additions come first, unless an old block or friendship could keep one out.
        counts = _remove_pairs(turn.statements, stored, old) if is_whole else None
        loaded = bulk.write(turn.statements, snapshot, new, any_date=True)
        friendships, links = counts or _remove_pairs(turn.statements, stored, old)
        kept = batches.remove_people(turn.statements, leaving, owned, rules)
        batches.remove_attributes(turn.statements, kept, ours)
        if snapshot.since is not None and not snapshot.dated_count:
            writing.mark_dated(turn.statements, False)
        turn.drop_earlier_marks(finishes)
    removed = Removed(len(leaving) - len(kept), friendships, len(kept), tuple(kept))
    return replace(loaded, removed=removed, removed_links=links)


def _parts_to_compare(snapshot: Snapshot, scope: Replacement) -> Parts:
    links = LINK_TYPES if scope.people else list(snapshot.links)
    return replace(
        bulk.parts_of(snapshot), links=links, friendships=scope.friendships or scope.people
    )


def _remove_pairs(statements: Statements, stored: Snapshot, old: Difference) -> tuple[int, int]:
    friendships = batches.remove_friendships(statements, stored, old.friendships)
    links = sum(batches.remove_links(statements, stored, *some) for some in old.links.items())
    return friendships, links


def _our_attributes(statements: Statements) -> list[str]:
    return scanning.attribute_names(statements, only_ours=True)


def _with_only_our_links(statements: Statements, stored: Snapshot) -> Snapshot:
    marked = {
        type: stored.links_between(*read_links(statements, type, only_marked=True))
        for type, links in stored.links.items()
        if type in OWNED.marked_links and len(links.starts)
    }
    return replace(stored, attributes={}, since=None, links={**stored.links, **marked})


def _to_remove(stored: Snapshot, snapshot: Snapshot, scope: Replacement) -> Difference:
    old = Difference.between(stored, snapshot)
    leaves = old.people & (scope.people or scope.friendships)
    friendships = old.friendships if scope.friendships else leaves[stored.low] | leaves[stored.high]
    theirs = {
        type: links.take(leaves[links.starts] | leaves[links.ends])
        for type, links in stored.links.items()
    }
    return replace(old, people=leaves, friendships=friendships, links={**theirs, **old.links})


def _ask(
    scope: Replacement, stored: Snapshot, people: int, old: Difference, types: list[str]
) -> None:
    links = sum(len(old.links[type].starts) for type in types)
    held = sum(len(stored.links[type].starts) for type in types)
    friendships = int(np.count_nonzero(old.friendships))
    shares = (people, len(stored.names)), (friendships, len(stored)), (links, held)
    scope.approve(people, friendships, links, max(part / max(whole, 1) for part, whole in shares))


def clear(statements: Statements) -> Removed:
    with Turn(statements, exclusive=True) as turn:
        stored = read_snapshot(statements, Parts())
        names = stored.names
        if len(names):
            uniqueness.constrain(statements)  # for its index
            turn.begin_writing("<clear>", "graphfriends clear", removes=True)
        batches.unlink(turn.statements, names)
        kept = batches.remove_people(turn.statements, names, OWNED)
        batches.remove_attributes(turn.statements, kept, _our_attributes(statements))
        writing.mark_dated(turn.statements, False)
        writing.keep_model(turn.statements, None)
        forgotten.drop_all(turn.statements)
        marking.remove_gate_if_up(statements)
        turn.drop_earlier_marks()
    return Removed(len(names) - len(kept), len(stored), len(kept), tuple(kept))
