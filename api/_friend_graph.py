"""`FriendGraph`: opening a graph, and changing it."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self, Unpack

lazy import neo4j

from graphfriends._looking import Looking
from graphfriends.engines.engine import Engine
from graphfriends.formats.files import check_destination, opened_whole
from graphfriends.loader.reader.options import InputKeywords, InputOptions
from graphfriends.model.attributes import Value
from graphfriends.model.errors import BadUsage, ReadOnlyGraph
from graphfriends.model.links import BLOCKED, DISMISSED, REQUESTED, LinkKind
from graphfriends.model.listing import is_path
from graphfriends.model.names import Person
from graphfriends.model.requests import EvaluateRequest, attribute_list
from graphfriends.model.results import Backup, Evaluation, LoadReport, Removed
lazy from graphfriends.cypher.statements import Schema, Statements
lazy from graphfriends.engines.cypher import CypherEngine
lazy from graphfriends.engines.memory import MemoryEngine
lazy from graphfriends.engines.replica.engine import ReplicaEngine
lazy from graphfriends.loader.loading import Guard, as_command, load, read_as, require_yes
lazy from graphfriends.loader.reader.read import read
lazy from graphfriends.server.database import Database
lazy from graphfriends.server.home import Home
lazy from graphfriends.store import backup_file, backups
lazy from graphfriends.store.backup_file import read_backup
lazy from graphfriends.store.browser import browser_url
lazy from graphfriends.store.stored_graph import StoredGraph
lazy from graphfriends.store.writer import Writer


class FriendGraph(Looking):
    """A friend graph, from `open` or `from_files`. Threads and forked processes may share one."""

    def __init__(
        self, engine: Engine, stored: StoredGraph | None, inputs: Sequence[str] = ()
    ) -> None:
        super().__init__(engine, inputs)
        self._stored = stored

    @classmethod
    def open(
        cls,
        uri: str | None = None,
        auth: Any = None,
        *,
        database: str | None = None,
        driver: neo4j.Driver | None = None,
        home: str | Path | None = None,
        timeout: float | None = None,
        label: str | None = None,
        relationship: str | None = None,
        key: str | None = None,
        replica: bool = False,
        max_lag: float = 5,
    ) -> Self:
        """Open the graph in a Neo4j: at `uri`, through your own `driver`, at NEO4J_URI, or else
        in the private server, which starts when it is first needed.

        The server ends any statement that runs past `timeout` seconds. `label`, `relationship`
        and `key` name a graph of your own, which is only ever read.

        With `replica`, a copy in memory answers. A write through this graph shows at once, and
        anyone else's within `max_lag` seconds.
        """
        given = {"label": label, "relationship": relationship, "key": key}
        chosen = {
            part: value or os.environ.get(f"GRAPHFRIENDS_{part.upper()}")
            for part, value in given.items()
        }
        schema = Schema(**{part: value for part, value in chosen.items() if value})
        connection = Database(uri, auth, database, driver, Home(home) if home else None, timeout)
        try:
            stored = StoredGraph(Statements(connection, schema))
            if not replica:
                return cls(CypherEngine(stored), stored)
            return cls(ReplicaEngine(stored, max_lag), stored)
        except BaseException:
            connection.close()
            raise

    @classmethod
    def from_files(cls, *sources: Any, **options: Unpack[InputKeywords]) -> Self:
        """Hold a graph in memory, with no database and no Java. It takes what `load` takes."""
        reading = read(sources, chosen := InputOptions.of(**options))
        for note in reading.notes():
            logging.getLogger("graphfriends").info(note)
        paths = [*reading.paths, *filter(is_path, chosen.people)]
        inputs = [path if path == "-" else os.path.abspath(path) for path in paths]
        return cls(MemoryEngine(reading.snapshot), None, inputs)

    @staticmethod
    def inspect(
        *sources: Any, kind: LinkKind | None = None, **options: Unpack[InputKeywords]
    ) -> LoadReport:
        """Report what `load` would read, with no database."""
        return read_as(kind, sources, InputOptions.of(**options)).report()

    def close(self) -> None:
        """Close what `open` opened. The private server keeps running."""
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __str__(self) -> str:
        return str(self._stored or "memory")

    def load(
        self,
        *sources: Any,
        kind: LinkKind | None = None,
        replace: bool = False,
        confirm: bool | Callable[[str], bool] = False,
        max_removed: float | None = None,
        **options: Unpack[InputKeywords],
    ) -> LoadReport:
        """Add people and friendships from paths, pairs, a mapping of lists, a data frame or a
        networkx graph. All the input is read and checked before anything is written.

        `people` takes a table of their attributes, and `since` names a column of dates. With a
        `kind`, the pairs are "blocks", "requests" or "dismissals".

        `replace` makes the graph equal to the input. Removing over a tenth of it needs
        `confirm`: True, or a function that is given the question and answers it. `max_removed`
        takes the place of both: up to that share is removed unasked, and more is refused.
        """
        guard = Guard(str(self._writer), kind, replace, confirm, max_removed)
        with self._changing() as writer:
            return load(writer, sources, InputOptions.of(**options), guard)

    def add(self, person: Person, friend: Person) -> bool:
        """Add one friendship, and its people if need be. Return whether it is new. A block
        between them is an error."""
        with self._changing(person, friend) as writer:
            return writer.add(person, friend)

    def remove(self, person: Person, friend: Person) -> bool:
        """Remove one friendship, and keep both people. Return whether they were friends."""
        with self._changing(person, friend) as writer:
            return writer.remove(person, friend)

    def dismiss(self, person: Person, other: Person, *, undo: bool = False) -> bool:
        """Never suggest `other` to `person`. Return whether that changed anything."""
        with self._changing(person, other) as writer:
            return writer.link(DISMISSED, person, other, undo)

    def block(self, person: Person, other: Person, *, undo: bool = False) -> bool:
        """End their friendship, refuse a new one, and suggest neither to the other. Return whether
        the block is new, or with `undo` whether there was one."""
        with self._changing(person, other) as writer:
            return writer.link(BLOCKED, person, other, undo)

    def request(self, person: Person, other: Person, *, undo: bool = False) -> bool:
        """Note that `person` has asked `other`, so that neither is suggested to the other. Return
        whether that changed anything: between friends, or across a block, it does not."""
        with self._changing(person, other) as writer:
            return writer.link(REQUESTED, person, other, undo)

    def set_person(self, person: Person, /, **values: Value | None) -> bool:
        """Set attributes, adding the person if need be. None or "" removes one. Return whether
        that changed anything."""
        with self._changing(person) as writer:
            return writer.set_person(person, values)

    def forget(self, person: Person) -> None:
        """Erase a person, with every relationship and property that they have. Later loads skip
        them, until `add`, `set_person` or `clear`. It may be repeated."""
        with self._changing(person, reaches_others=True) as writer:
            writer.forget(person)

    def is_forgotten(self, person: Person) -> bool:
        return self._writer.is_forgotten(person)

    def clear(self) -> Removed:
        """Erase all that graphfriends wrote. People who carry anything else stay."""
        with self._changing() as writer:
            return writer.clear()

    def train(
        self,
        *,
        attributes: str | Iterable[str] = (),
        seed: int = 1,
        output: str | Path | None = None,
    ) -> list[Evaluation]:
        """Learn a ranking from this graph, for `rank="learned"`, and keep it with the graph or in
        the file `output`. Only the `attributes` that are named play a part. Return how it did,
        beside the classic rankings, on friendships that it never saw."""
        request = EvaluateRequest(seed=seed, attributes=attribute_list("attributes", attributes))
        if output is not None:
            check_destination(Path(output))
            self._refuse_input(Path(output))
        elif self._stored and not self._stored.is_ours:
            raise ReadOnlyGraph("A graph of your own is only ever read. Add --output FILE.")
        model, results = self._engine.train(request)
        if output is not None:
            with opened_whole(Path(output)) as file:
                file.write(model.to_json().encode())
        elif self._stored:
            with self._changing() as writer:
                writer.keep_model(model)
        if not model.network:
            logging.getLogger("graphfriends").info(
                f"Learning did not beat {model.classic} here, so the model is that ranking."
            )
        return results

    def backup(self, path: str | Path) -> Backup:
        """Save all that graphfriends stored, as it was at one moment, to a file that only its
        owner can read."""
        if self._stored is None or not self._stored.is_ours:
            raise BadUsage(
                "A backup holds what graphfriends stored, and it did not store this graph."
            )
        check_destination(path := Path(path))
        contents = backups.take(self._stored.statements)
        backup_file.write_backup(path, contents)
        return backups.summary(contents.snapshot)

    def restore(self, path: str | Path, *, confirm: bool | Callable[[str], bool] = False) -> Backup:
        """Put a backup in place of the graph. If that has people, it needs `confirm`, as in `load`.
        Whoever has been forgotten since stays so."""

        def approve(people: int, friendships: int) -> None:
            require_yes(
                confirm, f"replace {people:,} people and {friendships:,} friendships in {self}"
            )

        command = as_command(["restore", os.path.abspath(path)])
        with self._changing() as writer:
            return writer.restore(read_backup(Path(path)), command, approve)

    def unfinished_loads(self) -> list[str]:
        """Return a command for each load that is under way or was cut short, to finish it."""
        return self._stored.unfinished_loads() if self._stored else []

    def accept(self) -> int:
        """Take the graph as it is after loads that were cut short. Return how many there were."""
        return self._writer.accept()

    def browser_url(self, person: Person | None = None, other: Person | None = None) -> str:
        """Return the address of Neo4j Browser on this graph, perhaps with a query ready that
        draws a person, their friends and their suggestions, or what joins two people. It holds no
        password."""
        if self._stored is None:
            raise BadUsage("Browser shows a database, and this graph is only in memory.")
        return browser_url(self._stored, [one for one in (person, other) if one is not None])

    def check_writable(self) -> None:
        """Raise `ReadOnlyGraph` unless this graph can be changed."""
        _ = self._writer

    @contextmanager
    def _changing(self, *people: Person, reaches_others: bool = False) -> Iterator[Writer]:
        writer = self._writer
        with self._engine.changing(*people, reaches_others=reaches_others):
            yield writer

    @cached_property
    def _writer(self) -> Writer:
        if self._stored is None:
            raise ReadOnlyGraph("A graph from files cannot be changed. Use FriendGraph.open().")
        return Writer(self._stored)
