"""The best-connected people in Neo4j. Finding them scans the graph, so they are remembered."""

import threading
import time

from graphfriends.cypher import asking
from graphfriends.cypher.statements import Statements
from graphfriends.model.names import name_order
from graphfriends.native.forks import PerProcess

REMEMBERED_SECONDS = 300


class Popular:
    def __init__(self, statements: Statements) -> None:
        self._statements = statements
        self._names: list[str] = []
        self._is_everyone = False
        self._expires = 0.0
        self._lock = PerProcess(threading.Lock)

    def forget(self) -> None:
        self._expires = 0

    def first(self, count: int) -> list[str]:
        """Return so many of the best-connected, or everyone."""
        with self._lock.get():
            if time.monotonic() > self._expires:
                self._names, self._is_everyone = [], False
                self._expires = time.monotonic() + REMEMBERED_SECONDS
            limit = 2 * count
            while len(self._names) < count and not self._is_everyone:
                rows = asking.popular(self._statements, limit)
                self._is_everyone = len(rows) < limit
                # Anyone not returned has at most as many friends as the last has relationships.
                floor = -1 if self._is_everyone else rows[-1].relationships
                rows.sort(key=lambda row: (-row.friends, name_order(row.name)))
                self._names = [row.name for row in rows if row.friends > floor]
                limit *= 4
            return self._names[:count]
