"""A connection to any Neo4j: statements are retried, and failures become our own errors."""

import os
import random
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
from neo4j import exceptions

from graphfriends.model.errors import BadUsage, DatabaseError
from graphfriends.server import private
from graphfriends.server.failures import FAILURES, LOST, code_of, explained, timed_out
from graphfriends.server.home import Home
from graphfriends.server.store import DATABASE

USER = "neo4j"
OLDEST_SERVER = (5, 26)
CONNECT_SECONDS = 3.5
DEADLOCK_SECONDS = 120
OUTAGE_SECONDS = 5

Taken = TypeVar("Taken")


class Database:
    """Safe to share between threads. `home` is set for the private server, which starts on the
    first statement."""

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
        if sum(given is not None for given in (uri, driver, home)) > 1:
            raise BadUsage("Give only one of uri, driver and home.")
        self.timeout = timeout
        self.uri = uri or (None if driver or home else os.environ.get("NEO4J_URI"))
        self.home = None if self.uri or driver else home or Home()
        self.name = database or os.environ.get("NEO4J_DATABASE") or None
        self._driver, self._owns_driver = driver, driver is None
        self.user = USER if self.home else auth[0] if isinstance(auth, tuple) else login()[0]
        self._lock = threading.Lock()
        self._token: str | None = None  # of the private server that the driver points at
        self._closed = False
        if self.home:
            if auth or database not in (None, DATABASE):
                raise BadUsage("A user or a database needs a URI too: --uri, or NEO4J_URI.")
            self.name = DATABASE
            return
        if self.uri:
            if "@" in self.uri:
                raise BadUsage("Leave the user and password out of the URI; see NEO4J_PASSWORD.")
            self._driver = _new_driver(self.uri, auth or login())
        try:
            self._check_server()
        except BaseException:
            self.close()
            raise

    def __str__(self) -> str:
        if self.home:
            return f"the private Neo4j in {self.home.path}"
        where = self.uri or "the given driver's server"
        return f"database {self.name} at {where}" if self.name else where

    def addresses(self) -> tuple[str, str | None]:
        """Return the server's URI, and that of its Browser where we know it."""
        if self.home:
            instance = private.ensure_running(self.home)
            return instance.uri, instance.browser
        if not self.uri:
            raise BadUsage("A graph opened through a driver does not know its address.")
        return self.uri, None

    def close(self) -> None:
        self._closed = True
        if self._driver and self._owns_driver:
            self._driver.close()

    def run(self, statement: str, **parameters: Any) -> neo4j.EagerResult:
        """Run a statement that writes. It may run twice, so it must be idempotent."""
        return self._retried(
            statement, parameters, neo4j.WRITE_ACCESS, neo4j.Result.to_eager_result
        )

    def read(self, statement: str, **parameters: Any) -> list[neo4j.Record]:
        return self._retried(statement, parameters, neo4j.READ_ACCESS, list[neo4j.Record])

    @contextmanager
    def ids_held(self) -> Iterator[None]:
        """Neo4j reuses no node id while a transaction from before its deletion is open."""
        session = self._session(self._connected(), neo4j.READ_ACCESS)
        try:
            with session, session.begin_transaction(timeout=0) as transaction:
                transaction.run("RETURN 1").consume()
                yield
        except FAILURES as error:
            raise explained(error, str(self), self.home) from error

    def _session(self, driver: neo4j.Driver, access: str) -> neo4j.Session:
        return driver.session(
            database=self.name,
            default_access_mode=access,
            # On a cluster, this makes a read see the writes before it.
            bookmark_manager=None if self.home else driver.execute_query_bookmark_manager,
            notifications_min_severity="OFF",
        )

    def _retried(
        self,
        text: str,
        parameters: dict[str, Any],
        access: str,
        take: Callable[[neo4j.Result], Taken],
    ) -> Taken:
        query = neo4j.Query(text, timeout=self.timeout)
        first_failure, pause = None, 0.01
        while True:
            driver = self._connected()
            try:
                with self._session(driver, access) as session:
                    return take(session.run(query, parameters))
            except FAILURES as error:
                if self.home and self._restarted(self.home, driver, error):
                    continue
                first_failure = first_failure or time.monotonic()
                if time.monotonic() - first_failure >= self._patience(error):
                    raise explained(error, str(self), self.home) from error
            time.sleep(pause * random.random())
            pause = min(2 * pause, 0.5)

    def _patience(self, error: Exception) -> float:
        if "Deadlock" in code_of(error):
            return DEADLOCK_SECONDS
        if self.home and self._driver is None:
            return 0
        passing = isinstance(error, (*LOST, exceptions.TransientError)) and not timed_out(error)
        return OUTAGE_SECONDS if passing else 0

    def _connected(self) -> neo4j.Driver:
        if self._closed:
            raise BadUsage("This graph is closed.")
        driver = self._driver
        if driver is not None:
            return driver
        assert self.home
        with self._lock:
            if self._driver is None:
                instance = private.ensure_running(self.home)
                self._driver = _new_driver(instance.uri, (USER, self.home.password()))
                self._token = instance.token
            return self._driver

    def _restarted(self, home: Home, driver: neo4j.Driver, error: Exception) -> bool:
        """Has another server taken over, as after a first load? If none runs, this statement
        fails and the next one starts it."""
        if "Deadlock" in code_of(error) or timed_out(error):
            return False
        instance = private.running(home)
        if instance and instance.ready and instance.token == self._token:
            return driver is not self._driver
        with home.locked():
            instance = private.running(home)
        with self._lock:
            if self._driver is driver:
                self._driver = None  # other threads may still hold it, so it closes later
                _retire(driver)
        return instance is not None

    def _check_server(self) -> None:
        try:
            self._connected().verify_connectivity()  # a statement would wait out two attempts
            with self._session(self._connected(), neo4j.READ_ACCESS) as session:
                agent = session.run("RETURN 1").consume().server.agent
        except (*FAILURES, ValueError) as error:
            raise explained(error, str(self), self.home) from error
        if tuple(map(int, re.findall(r"\d+", agent.partition("/")[2])[:2])) < OLDEST_SERVER:
            raise DatabaseError(f"{self} runs {agent}; Neo4j 5.26 or later is needed.")


def login(user: str | None = None) -> tuple[str, str]:
    return user or os.environ.get("NEO4J_USERNAME") or USER, os.environ.get("NEO4J_PASSWORD", "")


def _retire(driver: neo4j.Driver) -> None:
    closer = threading.Timer(OUTAGE_SECONDS, driver.close)
    closer.daemon = True
    closer.start()


def _new_driver(uri: str, auth: Any) -> neo4j.Driver:
    try:
        if not re.match(r"(bolt|neo4j)(\+s|\+ssc)?://", uri):
            raise ValueError(uri)
        return neo4j.GraphDatabase.driver(
            uri,
            auth=auth,
            connection_timeout=CONNECT_SECONDS,
            connection_acquisition_timeout=CONNECT_SECONDS,
            max_connection_pool_size=-1,  # a thread never waits for another's connection
            telemetry_disabled=True,
        )
    except (exceptions.ConfigurationError, ValueError) as error:
        raise DatabaseError(
            f"{uri!r} is not a Neo4j address. It should look like bolt://HOST:7687 or "
            "neo4j+s://HOST."
        ) from error
