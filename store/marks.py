"""How loads take turns, and how everyone knows that one is under way or was cut short.

A job of many transactions keeps a mark in the database, and renews it every second. A mark that
has been silent for `LEASE_SECONDS` belongs to a dead job. The next job that it stands in the way
of makes that final, so a job that was only suspended finds out, and stops.
"""

import logging
import math
import os
import random
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Self

from graphfriends.cypher import marking
from graphfriends.cypher.marking import Fields, Mark
from graphfriends.cypher.statements import Statements
from graphfriends.model.errors import DatabaseError, QueryTimeout

LEASE_SECONDS = 10.0
BEATS_A_LEASE = 10
POLL_SECONDS = 0.1
# After an outage every mark has been silent, so its job gets this many polls to reconnect.
GRACE_POLLS = 15
# A mark stands at least this long, so that a whole-graph read cannot overlook it.
SHORTEST_MARK_SECONDS = 0.2


def await_loads(statements: Statements, matters: Callable[[Mark], bool]) -> list[Mark]:
    """Wait until no load that matters is alive. Return the marks of those that died."""
    database = statements.database
    deadline = time.monotonic() + (database.timeout or math.inf)
    silent_polls, has_said = 0, False
    while True:
        found = list(filter(matters, marking.marks(statements)))
        silence = min((mark.silence for mark in found if mark.silence is not None), default=None)
        if silence is None or (silence >= LEASE_SECONDS and silent_polls >= GRACE_POLLS):
            return found
        silent_polls = silent_polls + 1 if silence >= LEASE_SECONDS else 0
        if time.monotonic() > deadline:
            raise QueryTimeout(f"A load is under way in {database}, and outlasted the timeout.")
        if not has_said:
            logging.getLogger("graphfriends").warning("Waiting for a load that is under way.")
            has_said = True
        time.sleep(POLL_SECONDS)


class Turn:
    """Entering waits for the jobs that this one may not run beside, and then holds them off.
    Writes through `statements` fail once this job has been given up for dead."""

    def __init__(self, statements: Statements, exclusive: bool) -> None:
        self._unguarded = statements
        self.statements = replace(statements, before_write=self._check)
        self.earlier: list[Mark] = []  # the other marks that stood when the turn began
        self._run = os.urandom(8).hex()
        self._fields: Fields = {"exclusive": exclusive, "partial": False}
        self._renewed = self._began_writing = 0.0  # by the wall clock, which counts a suspension
        self._ended = threading.Event()

    def __enter__(self) -> Self:
        try:
            self._acquire()
        except BaseException:
            self._abandon()
            raise
        threading.Thread(target=self._keep_alive, daemon=True).start()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with ExitStack() as unless_finished:
            unless_finished.callback(self._abandon)
            if failure is None:
                time.sleep(max(0, self._began_writing + SHORTEST_MARK_SECONDS - time.time()))
                self._check()
                marking.unmark(self._unguarded, [self._run])
                self._ended.set()
                unless_finished.pop_all()

    def drop_earlier_marks(self, is_settled: Callable[[Mark], bool] = lambda _: True) -> None:
        """For an exclusive job that leaves nothing of those loads to finish."""
        if settled := [mark.key for mark in self.earlier if is_settled(mark)]:
            self._check()
            marking.unmark(self._unguarded, settled)

    def begin_writing(self, input: str, command: str, removes: bool) -> None:
        self._fields |= {"partial": True, "input": input, "command": command, "removes": removes}
        self._renew()
        self._began_writing = time.time()

    def _acquire(self) -> None:
        def is_rival(mark: Mark) -> bool:
            return mark.silence is not None and (mark.exclusive or self._fields["exclusive"])

        while True:
            # Each marks before it looks, so of two that start together at least one sees the other.
            self._renewed = time.time()
            marking.mark(self._unguarded, self._run, self._fields)
            self.earlier = [m for m in marking.marks(self._unguarded) if m.key != self._run]
            if not any(map(is_rival, self.earlier)):
                return
            marking.unmark(self._unguarded, [self._run])
            if dead := await_loads(self._unguarded, is_rival):
                marking.expire(self._unguarded, (mark.key for mark in dead), LEASE_SECONDS)
            time.sleep(POLL_SECONDS * random.random())

    def _abandon(self) -> None:
        self._ended.set()
        end = marking.expire_if_up if self._fields["partial"] else marking.unmark_if_up
        end(self._unguarded, self._run)

    def _keep_alive(self) -> None:
        while not self._ended.wait(LEASE_SECONDS / BEATS_A_LEASE):
            now = time.time()
            if marking.renew_if_up(self._unguarded, self._run):
                self._renewed = now

    def _check(self) -> None:
        if time.time() - self._renewed > LEASE_SECONDS / 2:
            self._renew()

    def _renew(self) -> None:
        now = time.time()
        if not marking.renew(self._unguarded, self._run, self._fields):
            # A batch may have landed since, so leave a mark that the other job will not remove.
            self._run = os.urandom(8).hex()
            marking.mark(self._unguarded, self._run, self._fields)
            raise DatabaseError(
                f"This job was out of touch with {self._unguarded.database} for so long that "
                "another took over. Run it again."
            )
        self._renewed = now
