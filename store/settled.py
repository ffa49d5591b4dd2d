"""Reads the whole graph while no load is part of the way through it, or nothing is written."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress

from graphfriends.cypher import marking, scanning
from graphfriends.cypher.marking import Mark
from graphfriends.cypher.statements import Statements, statement
from graphfriends.model.errors import DatabaseError, Forbidden, UnfinishedLoad
from graphfriends.server import staging
from graphfriends.store.marks import SHORTEST_MARK_SECONDS, Turn, await_loads

ATTEMPTS = 5
LOOKS_A_MARK = 4
COMMIT_SECONDS = 30
# Edits are held off for at most this many times the length of one reading, and these seconds.
HOLD_READINGS, HOLD_SECONDS = 10, 20


def read_settled[Result](statements: Statements, read: Callable[[], Result]) -> Result:
    """Wait for a live load, and refuse after a dead one.

    Reading writes nothing, unless a load begins meanwhile. It is then done again, holding off
    further loads if this user may write a mark.
    """
    database = statements.database
    _await_importer(statements)
    for attempt in range(ATTEMPTS):
        if attempt == 1:
            with suppress(Forbidden), Turn(statements, exclusive=True) as turn:
                _refuse_partial(statements, turn.earlier)
                return read()
        _refuse_partial(statements, await_loads(statements, lambda mark: mark.partial))
        before = database.last_commit()
        with _Lookout(statements) as lookout:
            result = read()
        may_have_missed_one = lookout.had_gap and attempt == 0
        if not (lookout.saw_load or may_have_missed_one) or database.last_commit() == before:
            return result
    raise DatabaseError(f"A load began in {database} during each of {ATTEMPTS} tries to read it.")


def read_at_one_moment[Result](statements: Statements, read: Callable[[], Result]) -> Result:
    """Return a reading during which nothing was committed. Neo4j isolates no reader, so beside
    busy writers that takes locking everyone, which makes their edits wait."""
    database, seconds = statements.database, 0.0
    for attempt in range(ATTEMPTS):
        _await_importer(statements)
        _refuse_partial(statements, await_loads(statements, lambda mark: mark.partial))
        limit = HOLD_READINGS * seconds + HOLD_SECONDS
        with _holding_off_edits(statements, limit) if attempt else nullcontext():
            before, started = database.last_commit(), time.monotonic()
            if any(mark.partial for mark in marking.marks(statements)):
                continue
            result = read()
            seconds = time.monotonic() - started
            if commits_have_ended(statements) and database.last_commit() == before:
                return result
    raise DatabaseError(
        f"{database} changed during each of {ATTEMPTS} tries to read it, so no state that "
        "it really had could be saved. Try again when less is being written."
    )


@contextmanager
def _holding_off_edits(statements: Statements, seconds: float) -> Iterator[None]:
    """This only makes a quiet moment likely. A gate that is left behind does no harm."""
    with suppress(Forbidden):
        marking.place_gate(statements)
    try:
        with statements.database.holding(statement("write/lock_people"), seconds):
            commits_have_ended(statements)
            yield
    finally:
        marking.remove_gate_if_up(statements)


def commits_have_ended(statements: Statements) -> bool:
    """Wait a while for the commits that are in the log, and do not yet show in the graph."""
    deadline = time.monotonic() + COMMIT_SECONDS
    under_way = scanning.committing(statements)
    while under_way and time.monotonic() < deadline:
        time.sleep(0.05)
        under_way &= scanning.committing(statements)
    return not under_way


def _await_importer(statements: Statements) -> None:
    home = statements.database.home
    if home and staging.leftovers(home):
        with home.locked():
            pass  # a load by the importer has no mark, and holds this lock


def _refuse_partial(statements: Statements, dead: list[Mark]) -> None:
    if commands := sorted({str(mark.command) for mark in dead if mark.partial}):
        raise UnfinishedLoad(
            f"A load was cut short, so the graph in {statements.database} is incomplete.\n"
            "Take it as it is with `graphfriends accept`, or finish it with: " + "\n".join(commands)
        )


class _Lookout:
    """Looks for marks so often that none can come and go unseen, unless this process stalls."""

    def __init__(self, statements: Statements) -> None:
        self._statements = statements
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._last_look = time.time()
        self.saw_load = self.had_gap = False

    def __enter__(self) -> _Lookout:
        self._thread.start()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._ended.set()
        if failure is None:
            self._thread.join()
            self._look(marking.marks)

    def _watch(self) -> None:
        while not self._ended.wait(SHORTEST_MARK_SECONDS / LOOKS_A_MARK):
            self._look(marking.marks_if_up)

    def _look(self, find: Callable[[Statements], list[Mark] | None]) -> None:
        asked = time.time()
        if (marks := find(self._statements)) is not None:
            self.saw_load |= any(mark.partial for mark in marks)
            self.had_gap |= time.time() - self._last_look > SHORTEST_MARK_SECONDS
            self._last_look = asked
