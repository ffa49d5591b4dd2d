"""Runs statements on any Neo4j: they are retried, and failures become our own errors."""

import copy
import math
import os
import random
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import neo4j
from neo4j import exceptions

from graphfriends.model.errors import BadUsage, DatabaseError
from graphfriends.server import failures, private
from graphfriends.server.connection import Connection
from graphfriends.server.failures import FAILURES, LOST
from graphfriends.server.home import Home
from graphfriends.server.ledger import committing
from graphfriends.server.swap import DATABASE

OLDEST_SERVER = (5, 26)
DEADLOCK_SECONDS = 120
# A cluster takes over 20 seconds to notice that it has lost its leader.
OUTAGE_SECONDS = 30
# For a server that is up but cannot do the work, as when it lacks memory.
TROUBLE_SECONDS = 5
# A client that is suspended before it commits holds its locks for no longer than this. A write that
# really needs longer is tried again with twice the time.
LOCKS_HELD_SECONDS = 20
READ_ATTEMPTS = 5


class Database:
    """Safe to share between threads, and with forked processes."""

    def __init__(
        self,
        uri: str | None = None,
        auth: Any = None,
        database: str | None = None,
        driver: neo4j.Driver | None = None,
        home: Home | None = None,
        timeout: float | None = None,
    ) -> None:
        if timeout is not None and not timeout > 0:
            raise BadUsage("timeout must be a number of seconds above 0.")
        self.timeout = timeout
        self.connection = Connection(uri, auth, driver, home)
        self.home = self.connection.home
        self.name = database or os.environ.get("NEO4J_DATABASE") or None
        if self.home:
            if auth or database not in (None, DATABASE):
                raise BadUsage("A user or a database needs a URI too: --uri, or NEO4J_URI.")
            self.name = DATABASE
            return
        try:
            self._check_server()
        except BaseException:
            self.close()
            raise

    def __str__(self) -> str:
        if self.home:
            return f"the private Neo4j in {self.home.path}"
        where = self.connection.uri or "the given driver's server"
        return f"database {self.name} at {where}" if self.name else where

    def close(self) -> None:
        self.connection.close()

    def read(self, statement: str, **parameters: Any) -> list[neo4j.Record]:
        return self._retried(neo4j.READ_ACCESS, self._query(statement, parameters))

    def run(self, statement: str, **parameters: Any) -> list[neo4j.Record]:
        """Run a statement on the server that takes writes. It may run twice."""
        return self._retried(neo4j.WRITE_ACCESS, self._query(statement, parameters))

    def write(self, statement: str, **parameters: Any) -> list[neo4j.EagerResult]:
        """Like `run`, for a statement that reports what it changed. Return the result of each try
        that may have committed: after a lost reply, the second finds nothing left to change."""
        results: list[neo4j.EagerResult] = []

        def attempt(session: neo4j.Session, timeout: float) -> None:
            with session.begin_transaction(timeout=timeout) as transaction:
                results.append(transaction.run(statement, parameters).to_eager_result())
                try:
                    with committing() as report:
                        transaction.commit()
                        report(session.last_bookmarks().raw_values, _is_change(results[-1]))
                except exceptions.Neo4jError as error:
                    if not isinstance(error, LOST):
                        results.pop()  # the server said that it did not commit
                    raise

        def work(session: neo4j.Session) -> None:
            timeout = self.timeout or LOCKS_HELD_SECONDS
            while True:
                deadline = time.monotonic() + timeout
                try:
                    return attempt(session, timeout)
                except exceptions.Neo4jError as error:
                    is_overdue = time.monotonic() >= deadline
                    if self.timeout or not (is_overdue and failures.timed_out(error, is_overdue)):
                        raise
                timeout *= 2

        self._retried(neo4j.WRITE_ACCESS, work)
        return results

    def run_if_up(self, statement: str, **parameters: Any) -> list[neo4j.Record] | None:
        """Try once, and start no server. Return None if that fails."""
        if driver := self.connection.current_driver():
            with suppress(*FAILURES), self._session(driver, neo4j.WRITE_ACCESS) as session:
                return list(session.run(statement, parameters))
        return None

    def last_commit(self) -> frozenset[str]:
        """Return a value that changes with every commit, from any client."""

        def bookmarks(session: neo4j.Session) -> frozenset[str]:
            session.run("RETURN 1").consume()
            return session.last_bookmarks().raw_values

        return self._retried(neo4j.WRITE_ACCESS, bookmarks)

    def look(self) -> tuple[str, frozenset[str]] | None:
        """Return the id of the store's files and `last_commit`, or None at the first failure."""
        if driver := self.connection.current_driver():
            with suppress(*FAILURES), self._session(driver, neo4j.WRITE_ACCESS) as session:
                ((store,),) = session.run("CALL db.info() YIELD id")
                return store, session.last_bookmarks().raw_values
        return None

    def reconnect(self) -> None:
        """Wait a while for a lost server, which may come back with older data. A private one is
        started only if it crashed."""
        self.connection.forget_bookmarks()
        if not self.home or private.running(self.home) or private.has_crashed(self.home):
            with suppress(DatabaseError):
                self.last_commit()

    def without_timeout(self) -> Database:
        """It shares the connection."""
        patient = copy.copy(self)
        patient.timeout = None
        return patient

    def with_stable_ids[Result](self, read: Callable[[], Result]) -> Result:
        """Run many reads during which no node id comes to mean another node.

        Neo4j reuses no id while a transaction from before its deletion is open. If the connection
        that holds ours is dropped, the reads still stand as long as nothing was written.
        """
        for _ in range(READ_ATTEMPTS):
            before = self.last_commit()
            with self._held_transaction() as is_open:
                was_open, result = is_open(), read()
                if was_open and is_open():
                    return result
            if self.last_commit() == before:
                return result
        raise DatabaseError(
            f"The connection to {self} was dropped in each of {READ_ATTEMPTS} tries to read the "
            "graph while it was being changed. Try again over a steadier link."
        )

    @contextmanager
    def holding(self, statement: str, seconds: float) -> Iterator[None]:
        """Try to keep a statement's locks, for so long at most. It is never committed."""
        session = self._session(self.connection.driver(), neo4j.WRITE_ACCESS)
        try:
            with suppress(*FAILURES):
                session.begin_transaction(timeout=seconds).run(statement).consume()
            yield
        finally:
            with suppress(*FAILURES):
                session.close()

    @contextmanager
    def _held_transaction(self) -> Iterator[Callable[[], bool]]:
        """Try to open a transaction, and yield a test of whether it is open."""
        session, transaction = self._session(self.connection.driver(), neo4j.READ_ACCESS), None
        with suppress(*FAILURES):
            transaction = session.begin_transaction(timeout=0)

        def is_open() -> bool:
            with suppress(*FAILURES):
                return transaction is not None and bool(transaction.run("RETURN 1").single())
            return False

        try:
            yield is_open
        finally:
            with suppress(*FAILURES):
                session.close()

    def _query(
        self, statement: str, parameters: dict[str, Any]
    ) -> Callable[[neo4j.Session], list[neo4j.Record]]:
        query = neo4j.Query(statement, timeout=self.timeout)
        return lambda session: list(session.run(query, parameters))

    def _session(self, driver: neo4j.Driver, access: str) -> neo4j.Session:
        return driver.session(
            database=self.name,
            default_access_mode=access,
            # On a cluster, this makes a read see the writes before it.
            bookmark_manager=None if self.home else driver.execute_query_bookmark_manager,
            notifications_min_severity="OFF",
        )

    def _retried[Result](self, access: str, work: Callable[[neo4j.Session], Result]) -> Result:
        driver = self.connection.driver()
        deadline = time.monotonic() + (self.timeout or math.inf)
        first_failure, pause, has_restarted = None, 0.01, False
        while True:
            try:
                with self._session(driver, access) as session:
                    return work(session)
            except FAILURES as error:
                now = time.monotonic()
                first_failure = first_failure or now
                is_overdue = now >= deadline
                if failures.timed_out(error, is_overdue):
                    raise failures.timeout_in(str(self)) from error
                if "Bookmark" in failures.code_of(error):
                    self.connection.forget_bookmarks()
                if self.home and self.connection.drop_if_stale(driver):
                    # A server that was stopped stays so, as does one that this statement crashes.
                    is_down = private.running(self.home) is None
                    gives_up = is_down and (has_restarted or not private.has_crashed(self.home))
                    has_restarted |= is_down
                else:
                    gives_up = is_overdue or now - first_failure >= self._patience(error)
                if gives_up:
                    raise failures.explained(error, str(self), self.home) from error
            time.sleep(pause * random.random())
            pause = min(2 * pause, 0.5)
            driver = self.connection.driver()

    def _patience(self, error: Exception) -> float:
        if failures.is_deadlock(error):
            return DEADLOCK_SECONDS
        if isinstance(error, LOST) and not self.home:
            return OUTAGE_SECONDS
        was_deleted_meanwhile = failures.code_of(error).endswith("EntityNotFound")
        may_pass = was_deleted_meanwhile or isinstance(error, (*LOST, exceptions.TransientError))
        return TROUBLE_SECONDS if may_pass else 0

    def _check_server(self) -> None:
        """A server that has never answered is not waited for: the address is probably wrong."""
        try:
            driver = self.connection.driver()
            driver.verify_connectivity()  # a statement would wait out two attempts
            with self._session(driver, neo4j.READ_ACCESS) as session:
                agent = session.run("RETURN 1").consume().server.agent
        except (*FAILURES, ValueError) as error:
            raise failures.explained(error, str(self), self.home) from error
        if tuple(map(int, re.findall(r"\d+", agent.partition("/")[2])[:2])) < OLDEST_SERVER:
            raise DatabaseError(f"{self} runs {agent}; Neo4j 5.26 or later is needed.")


def _is_change(result: neo4j.EagerResult) -> bool:
    """Neo4j counts a property that is set to what it was, which is how we take locks. So a
    statement that changes only properties says so, in a column `changed`."""
    counts = result.summary.counters
    made = counts.nodes_created + counts.relationships_created
    deleted = counts.nodes_deleted + counts.relationships_deleted
    return bool(made or deleted or any(record.get("changed") for record in result.records))
