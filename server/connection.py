"""Which Neo4j to use, and this process's driver for it."""

import os
import re
import threading
from dataclasses import dataclass, field
from typing import Any

import neo4j
from neo4j import exceptions

from graphfriends.model.errors import BadUsage, DatabaseError
from graphfriends.native.forks import PerProcess
from graphfriends.server import private
from graphfriends.server.home import Home

USER = "neo4j"
# Signing in takes several round trips, and a cluster's driver does it twice.
CONNECT_SECONDS = 15.0
RETIRING_SECONDS = 5


@dataclass
class _Link:
    driver: neo4j.Driver | None = None
    token: str | None = None  # of the private server that the driver points at
    lock: threading.Lock = field(default_factory=threading.Lock)


class Connection:
    """To a URI, through the caller's driver, or else to the private server in `home`, which starts
    when it is first needed. Threads may share one, and a forked process gets its own driver."""

    def __init__(
        self, uri: str | None, auth: Any, driver: neo4j.Driver | None, home: Home | None
    ) -> None:
        if sum(given is not None for given in (uri, driver, home)) > 1:
            raise BadUsage("Give only one of uri, driver and home.")
        self.uri = uri or (None if driver or home else os.environ.get("NEO4J_URI"))
        if self.uri and "@" in self.uri:
            raise BadUsage("Leave the user and password out of the URI; see NEO4J_PASSWORD.")
        self.home = None if self.uri or driver else home or Home()
        self.user = USER if self.home else auth[0] if isinstance(auth, tuple) else login()[0]
        self._auth = auth or login()
        self._is_borrowed = driver is not None
        self._link = PerProcess(_Link)
        self._link.get().driver = driver
        self._closed = False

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
        if (driver := self.current_driver()) and not self._is_borrowed:
            driver.close()

    def current_driver(self) -> neo4j.Driver | None:
        return self._link.get().driver

    def forget_bookmarks(self) -> None:
        """A database that was put back to an earlier state would never reach them."""
        if (driver := self.current_driver()) and not self._is_borrowed:
            manager = driver.execute_query_bookmark_manager
            manager.update_bookmarks(manager.get_bookmarks(), [])

    def driver(self) -> neo4j.Driver:
        if self._closed:
            raise BadUsage("This graph is closed.")
        link = self._link.get()
        with link.lock:
            if link.driver is None and self.home:
                instance = private.ensure_running(self.home)
                link.driver = _new_driver(instance.uri, (USER, self.home.password()))
                link.token = instance.token
            elif link.driver is None and self.uri:
                link.driver = _new_driver(self.uri, self._auth)
            elif link.driver is None:
                raise BadUsage(
                    "This graph's driver was made before this process was forked, and sharing its "
                    "connections would mix up people's answers. Make the driver after the fork, or "
                    "open the graph by its URI."
                )
            return link.driver

    def drop_if_stale(self, driver: neo4j.Driver) -> bool:
        """Let go of a driver whose private server has ended or been replaced, as by a first load.
        Return whether it had."""
        if self.home is None:
            return False
        link, instance = self._link.get(), private.running(self.home)
        if instance and instance.ready and instance.token == link.token:
            return driver is not link.driver
        with self.home.locked():
            pass  # a stop, a start or a swap that was under way has now finished
        with link.lock:
            if link.driver is driver:
                link.driver = None
                _close_later(driver)  # other threads may still hold it
        return True


def login(user: str | None = None) -> tuple[str, str]:
    return user or os.environ.get("NEO4J_USERNAME") or USER, os.environ.get("NEO4J_PASSWORD", "")


def _close_later(driver: neo4j.Driver) -> None:
    closer = threading.Timer(RETIRING_SECONDS, driver.close)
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
