"""`FriendGraph`: opening a graph, and changing it."""

import dataclasses
import logging
import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from graphfriends.cypher import marking, writing
from graphfriends.cypher.statements import Schema, Statements
from graphfriends.database_engine import DatabaseEngine
from graphfriends.loader import uniqueness
from graphfriends.loader.marks import Turn
from graphfriends.loader.reader.options import InputKeywords, InputOptions
from graphfriends.model.errors import BadInput, ReadOnlyGraph
from graphfriends.model.names import Person, name_order
from graphfriends.model.results import LoadReport, Removed
from graphfriends.questions import Questions

if TYPE_CHECKING:
    import neo4j

    from graphfriends.loader.reader.read import Reading

LINKS_A_TRANSACTION = 20_000


class FriendGraph(Questions):
    """A friend graph, from `open` or `from_files`. Threads and forked processes may share one."""

    @classmethod
    def open(
        cls,
        uri: str | None = None,
        auth: Any = None,
        *,
        database: str | None = None,
        driver: "neo4j.Driver | None" = None,
        home: str | Path | None = None,
        timeout: float | None = None,
        label: str | None = None,
        relationship: str | None = None,
        key: str | None = None,
    ) -> Self:
        """Open the graph in a Neo4j: at `uri`, through your own `driver`, at NEO4J_URI, or else
        in the private server, which starts when it is first needed.

        The server ends any statement that runs past `timeout` seconds. `label`, `relationship`
        and `key` name a graph of your own, which is only ever read.
        """
        from graphfriends.server.database import Database
        from graphfriends.server.home import Home

        given = {"label": label, "relationship": relationship, "key": key}
        chosen = {
            part: value or os.environ.get(f"GRAPHFRIENDS_{part.upper()}")
            for part, value in given.items()
        }
        schema = Schema(**{part: value for part, value in chosen.items() if value})
        connection = Database(uri, auth, database, driver, Home(home) if home else None, timeout)
        try:
            return cls(DatabaseEngine(Statements(connection, schema)))
        except BaseException:
            connection.close()
            raise

    @classmethod
    def from_files(cls, *sources: Any, **options: Unpack[InputKeywords]) -> Self:
        """Hold a graph in memory, with no database and no Java. It takes what `load` takes."""
        from graphfriends.memory_engine import MemoryEngine

        reading = _read(sources, options)
        for note in reading.notes():
            logging.getLogger("graphfriends").info(note)
        inputs = [path if path == "-" else os.path.abspath(path) for path in reading.paths]
        return cls(MemoryEngine(reading.graph), inputs)

    @staticmethod
    def inspect(*sources: Any, **options: Unpack[InputKeywords]) -> LoadReport:
        """Report what `load` would read, with no database."""
        return _read(sources, options).report()

    def close(self) -> None:
        """Close what `open` opened. The private server keeps running."""
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __str__(self) -> str:
        engine = self._engine
        return str(engine.statements.database) if isinstance(engine, DatabaseEngine) else "memory"

    def load(
        self,
        *sources: Any,
        replace: bool = False,
        confirm: bool | Callable[[str], bool] = False,
        max_removed: float | None = None,
        **options: Unpack[InputKeywords],
    ) -> LoadReport:
        """Add people and friendships from paths, pairs, a mapping of lists, a data frame or a
        networkx graph. All the input is read and checked before anything is written.

        `replace` makes the graph equal to the input. Removing over a tenth of it needs
        `confirm`: True, or a function that is given the question and answers it. `max_removed`
        takes the place of both: up to that share is removed unasked, and more is refused.
        """
        from graphfriends.loader import loading, replacing

        with self._writing() as engine:
            guard = replacing.Guard(str(self), replace, confirm, max_removed)
            reading = _read(sources, options)
            command = _command_to_finish(reading, InputOptions.of(**options), guard.as_arguments())
            if replace:
                replacing.refuse_failed_dump(reading)
                loaded = loading.replace(engine.statements, reading.graph, command, guard.approve)
            else:
                loaded = loading.load(engine.statements, reading.graph, command)
        return dataclasses.replace(reading.report(), **vars(loaded))

    def add(self, person: Person, friend: Person) -> bool:
        """Add one friendship, and its people if need be. Return whether it is new."""
        with self._writing() as engine:
            names = sorted(self._two(person, friend, "be their own friend"), key=name_order)
            is_constrained = engine.constrain_once()
            return bool(uniqueness.add_few(engine.statements, names, [(0, 1)], is_constrained)[1])

    def remove(self, person: Person, friend: Person) -> bool:
        """Remove one friendship, and keep both people. Return whether they were friends."""
        with self._writing() as engine:
            one, other = self._two(person, friend, "be their own friend")
            engine.require([one, other])
            return bool(writing.remove_friendships(engine.statements, [one], [other]))

    def dismiss(self, person: Person, other: Person, *, undo: bool = False) -> bool:
        """Never suggest `other` to `person`. Return whether that changed anything."""
        with self._writing() as engine:
            names = self._two(person, other, "dismiss themselves")
            engine.require(list(names))
            return (writing.undismiss if undo else writing.dismiss)(engine.statements, *names)

    def forget(self, person: Person) -> None:
        """Erase a person, with every relationship and property that they have."""
        with self._writing() as engine:
            name = engine.name_of(person)
            engine.require([name])
            while writing.forget(engine.statements, name, LINKS_A_TRANSACTION):
                pass

    def clear(self) -> Removed:
        """Erase all friendships and dismissals, and the people who carry nothing else."""
        from graphfriends.loader.loading import clear

        with self._writing() as engine:
            return clear(engine.statements)

    def unfinished_loads(self) -> list[str]:
        """Return a command for each load that is under way or was cut short, to finish it."""
        engine = self._engine
        if isinstance(engine, DatabaseEngine) and engine.statements.schema.is_ours:
            return sorted({m.command for m in marking.marks(engine.statements) if m.command})
        return []

    def accept(self) -> int:
        """Take the graph as it is after loads that were cut short. Return how many there were."""
        with self._writing() as engine, Turn(engine.statements, exclusive=True) as turn:
            turn.drop_earlier_marks()
            return sum(mark.command is not None for mark in turn.earlier)

    def browser_url(self, person: Person | None = None) -> str:
        """Return the address of Neo4j Browser on this graph, perhaps with a query ready that
        draws a person, their friends and their suggestions. It holds no password."""
        from graphfriends.browser import browser_url

        return browser_url(self._engine, person)

    def check_writable(self) -> None:
        """Raise `ReadOnlyGraph` unless this graph can be changed."""
        self._writable()

    def _writable(self) -> DatabaseEngine:
        engine = self._engine
        if not isinstance(engine, DatabaseEngine):
            raise ReadOnlyGraph("A graph from files cannot be changed. Use FriendGraph.open().")
        if not engine.statements.schema.is_ours:
            raise ReadOnlyGraph(
                "A graph with its own label, relationship or key is only ever read."
            )
        return engine

    @contextmanager
    def _writing(self) -> Iterator[DatabaseEngine]:
        engine = self._writable()
        try:
            yield engine
        finally:
            engine.popular.forget()

    def _two(self, person: Person, other: Person, what: str) -> tuple[str, str]:
        names = self._engine.name_of(person), self._engine.name_of(other)
        if names[0] == names[1]:
            raise BadInput(f"Nobody can {what}: both are {names[0]!r}.")
        return names


def _read(sources: tuple[Any, ...], options: InputKeywords) -> "Reading":
    from graphfriends.loader.reader.read import read

    return read(sources, InputOptions.of(**options))


def _command_to_finish(reading: "Reading", options: InputOptions, replacing: list[str]) -> str:
    paths = [os.path.abspath(path) if os.path.exists(path) else path for path in reading.paths]
    if not paths:
        return f"graph.load(...{', replace=True' if replacing else ''}), with the same data"
    flags = [*options.as_arguments(), *replacing]
    return os.fsencode(shlex.join(["graphfriends", "load", *paths, *flags])).decode(
        errors="replace"
    )
