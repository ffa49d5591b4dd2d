"""Every change to a stored graph goes through here.

Adding takes one of three ways: Neo4j's importer for a first load into the private server, one
transaction for a few friendships, and otherwise many (`bulk`). Single edits import no polars.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from graphfriends.cypher import marking, scanning, writing
from graphfriends.cypher.statements import Statements
from graphfriends.model.attributes import attribute_name, checked_value
from graphfriends.model.errors import BadInput, BadUsage, Conflict, ReadOnlyGraph
from graphfriends.model.learned import Model
from graphfriends.model.links import BLOCKED, DISMISSED, REQUESTED
from graphfriends.model.names import Person, name_order
from graphfriends.model.results import Backup, Loaded, Removed
from graphfriends.store import forgotten, uniqueness
from graphfriends.store.marks import Turn
from graphfriends.store.ownership import OWNED
from graphfriends.store.stored_graph import StoredGraph
lazy from graphfriends.graph.snapshot import Snapshot
lazy from graphfriends.server import swap
lazy from graphfriends.store import backups, bulk, importer, replacing
lazy from graphfriends.store.backup_file import Contents
lazy from graphfriends.store.replacing import Replacement

_VERBS = {BLOCKED: "block", REQUESTED: "ask", DISMISSED: "dismiss"}
# So few people and friendships are added all or none, and need no mark.
ONE_TRANSACTION = 200


class Writer:
    def __init__(self, stored: StoredGraph) -> None:
        if not stored.is_ours:
            raise ReadOnlyGraph(
                "A graph with its own label, relationship or key is only ever read."
            )
        self._stored, self._statements = stored, stored.statements
        self._is_constrained = False

    def __str__(self) -> str:
        return str(self._stored)

    def known(self, names: list[str]) -> list[str] | None:
        """Return those who are people, or None if the graph has nobody."""
        home = self._statements.database.home
        is_new = home and not swap.has_database(home)  # asking would start it, to no purpose
        if is_new or not scanning.overview(self._statements).people:
            return None
        return self._stored.known(names)

    def load(self, snapshot: Snapshot, command: str, scope: Replacement | None = None) -> Loaded:
        """Add a graph, or with a `scope` also remove what it lacks. `command` is what a user would
        run to finish this, were it cut short."""
        with self._changing(in_bulk=True):
            if importer.import_if_empty(self._statements, snapshot, command):
                removed = Removed() if scope else None
                return Loaded(len(snapshot.names), len(snapshot), removed, snapshot.described_count)
            self._is_constrained = uniqueness.constrain(self._statements)
            earlier = scanning.overview(self._statements).people
            hashes = scanning.forgotten(self._statements)
            kept = forgotten.without(snapshot, hashes)
            loaded = self._write(kept, command, scope)
            forgotten.erase_again(self._statements, kept, hashes)
        skipped = len(snapshot.names) - len(kept.names)
        return replace(loaded, skipped_forgotten=skipped, earlier_people=earlier)

    def restore(
        self, contents: Contents, command: str, approve: Callable[[int, int], None]
    ) -> Backup:
        with self._changing(in_bulk=True):
            return backups.restore(self._statements, contents, command, approve)

    def add(self, person: Person, friend: Person) -> bool:
        names = sorted(self._two(person, friend, "be their own friend"), key=name_order)
        with self._changing(), self._adding(names) as statements:
            added = writing.add_few(statements, names, [(0, 1)], stamps=True)
            if added.people:
                forgotten.allow_back(statements, names)
        if added.blocked:
            raise Conflict(
                f"A block stands between {names[0]!r} and {names[1]!r}, so they cannot be friends. "
                "Take it back first, with `graphfriends block --undo`."
            )
        return bool(added.friendships)

    def set_person(self, person: Person, given: Mapping[str, object]) -> bool:
        name = self._stored.name_of(person)
        values = {
            (key := attribute_name(title)): checked_value(key, v) for title, v in given.items()
        }
        if len(values) < len(given):
            raise BadUsage(f"Two of {', '.join(given)} are the same attribute.")
        with self._changing(), self._adding([name]) as statements:
            is_new, has_changed = writing.set_attributes(statements, [name], [values], force=True)
            if is_new:
                forgotten.allow_back(statements, [name])
        return bool(is_new or has_changed)

    def remove(self, person: Person, friend: Person) -> bool:
        one, other = names = self._two(person, friend, "be their own friend")
        with self._changing():
            return self._had_effect(
                writing.remove_friendships(self._statements, [one], [other]), names
            )

    def link(self, type: str, person: Person, other: Person, undo: bool) -> bool:
        one, two = names = self._two(person, other, f"{_VERBS[type]} themselves")
        if not undo:
            with self._changing() if type == BLOCKED else nullcontext():
                return self._had_effect(
                    writing.add_links(self._statements, type, [one], [two]), names
                )
        removed, theirs = writing.remove_links(self._statements, type, [one], [two], OWNED)
        if theirs:
            raise Conflict(
                f"A {type} from {one!r} to {two!r} still stands, because graphfriends did not "
                "write it. Delete it where it was made."
            )
        return self._had_effect(removed, names)

    def is_forgotten(self, person: Person) -> bool:
        hashes = scanning.forgotten(self._statements)
        return forgotten.among([self._stored.name_of(person)], hashes)[0]

    def forget(self, person: Person) -> None:
        name = self._stored.name_of(person)
        with self._changing():
            if not self.is_forgotten(name):
                self._stored.require([name])
                forgotten.remember(self._statements, name)  # first, for a load that is under way
            forgotten.erase(self._statements, name)

    def keep_model(self, model: Model) -> None:
        writing.keep_model(self._statements, model.to_json())

    def clear(self) -> Removed:
        with self._changing(in_bulk=True):
            return replacing.clear(self._statements)

    def accept(self) -> int:
        with Turn(self._statements, exclusive=True) as turn:
            turn.drop_earlier_marks()
            return sum(mark.command is not None for mark in turn.earlier)

    def _write(self, snapshot: Snapshot, command: str, scope: Replacement | None) -> Loaded:
        statements, is_constrained = self._statements, self._is_constrained
        if scope:
            return replacing.replace_graph(statements, snapshot, command, is_constrained, scope)
        is_plain = not (snapshot.attributes or snapshot.links or snapshot.dated_count)
        is_small = len(snapshot) + len(snapshot.names) <= ONE_TRANSACTION
        if not (is_plain and is_small) or marking.marks(statements):
            return bulk.add(statements, snapshot, command, is_constrained)
        names = snapshot.names.to_list()
        ends = list(zip(snapshot.low.tolist(), snapshot.high.tolist(), strict=True))
        with self._adding(names) as statements:
            added = writing.add_few(statements, names, ends, stamps=False)
        return Loaded(added.people, added.friendships, skipped_blocked=added.blocked)

    @contextmanager
    def _adding(self, names: list[str]) -> Iterator[Statements]:
        """Give the statements with which to add these people, so that none is added twice."""
        self._is_constrained = self._is_constrained or uniqueness.constrain(self._statements)
        if self._is_constrained:
            yield self._statements
            return
        with Turn(self._statements, exclusive=True) as turn:
            uniqueness.refuse_namesakes(self._statements, names)
            yield turn.statements

    @contextmanager
    def _changing(self, in_bulk: bool = False) -> Iterator[None]:
        try:
            yield
        finally:
            self._stored.popular.forget()
            self._stored.loads += in_bulk

    def _had_effect(self, changes: int, names: list[str]) -> bool:
        """Only if it had none can someone be unknown, so only then is that looked up."""
        if not changes:
            self._stored.require(names)
        return bool(changes)

    def _two(self, person: Person, other: Person, what: str) -> list[str]:
        names = [self._stored.name_of(person), self._stored.name_of(other)]
        if names[0] == names[1]:
            raise BadInput(f"Nobody can {what}: both are {names[0]!r}.")
        return names
