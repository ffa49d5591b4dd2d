"""Every change to a stored graph goes through here.

Adding takes one of three ways: Neo4j's importer for a first load into the private server, one
transaction for a few friendships, and otherwise many (`bulk`). Single edits import no polars.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from graphfriends.cypher import marking, writing
from graphfriends.model.errors import BadInput, ReadOnlyGraph
from graphfriends.model.names import Person, name_order
from graphfriends.model.results import Loaded, Removed
from graphfriends.store import uniqueness
from graphfriends.store.marks import Turn
from graphfriends.store.stored_graph import StoredGraph

if TYPE_CHECKING:
    from graphfriends.graph.snapshot import Snapshot
    from graphfriends.store.bulk import Approval

# So few people and friendships are added all or none, and need no mark.
ONE_TRANSACTION = 200
LINKS_A_TRANSACTION = 20_000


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

    def load(self, snapshot: "Snapshot", command: str, approve: "Approval | None" = None) -> Loaded:
        """Add a graph, or with `approve` also remove what it lacks. `command` is what a user would
        run to finish this, were it cut short."""
        from graphfriends.store import bulk, importer

        with self._changing():
            if importer.import_if_empty(self._statements, snapshot, command):
                return Loaded(len(snapshot.names), len(snapshot), Removed() if approve else None)
            is_constrained = self._is_constrained = uniqueness.constrain(self._statements)
            if approve:
                return bulk.replace(self._statements, snapshot, command, is_constrained, approve)
            is_small = len(snapshot) + len(snapshot.names) <= ONE_TRANSACTION
            if is_small and not marking.marks(self._statements):
                ends = list(zip(snapshot.low.tolist(), snapshot.high.tolist(), strict=True))
                return self._add_few(snapshot.names.to_list(), ends)
            return bulk.add(self._statements, snapshot, command, is_constrained)

    def add(self, person: Person, friend: Person) -> bool:
        names = sorted(self._two(person, friend, "be their own friend"), key=name_order)
        with self._changing():
            self._is_constrained = self._is_constrained or uniqueness.constrain(self._statements)
            return bool(self._add_few(names, [(0, 1)]).new_friendships)

    def remove(self, person: Person, friend: Person) -> bool:
        one, other = names = self._two(person, friend, "be their own friend")
        self._stored.require(names)
        with self._changing():
            return bool(writing.remove_friendships(self._statements, [one], [other]))

    def dismiss(self, person: Person, other: Person, undo: bool) -> bool:
        names = self._two(person, other, "dismiss themselves")
        self._stored.require(names)
        return (writing.undismiss if undo else writing.dismiss)(self._statements, *names)

    def forget(self, person: Person) -> None:
        name = self._stored.name_of(person)
        self._stored.require([name])
        with self._changing():
            while writing.forget(self._statements, name, LINKS_A_TRANSACTION):
                pass

    def clear(self) -> Removed:
        from graphfriends.store import bulk

        with self._changing():
            return bulk.clear(self._statements)

    def accept(self) -> int:
        with Turn(self._statements, exclusive=True) as turn:
            turn.drop_earlier_marks()
            return sum(mark.command is not None for mark in turn.earlier)

    def _add_few(self, names: list[str], ends: list[tuple[int, int]]) -> Loaded:
        if self._is_constrained:
            return Loaded(*writing.add_few(self._statements, names, ends))
        with Turn(self._statements, exclusive=True) as turn:
            uniqueness.refuse_namesakes(self._statements, names)
            return Loaded(*writing.add_few(turn.statements, names, ends))

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            yield
        finally:
            self._stored.popular.forget()

    def _two(self, person: Person, other: Person, what: str) -> list[str]:
        names = [self._stored.name_of(person), self._stored.name_of(other)]
        if names[0] == names[1]:
            raise BadInput(f"Nobody can {what}: both are {names[0]!r}.")
        return names
