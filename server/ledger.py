"""Tells whether anyone else has written to a database.

Neo4j Community has no change feed. But a bookmark holds the number of the latest commit, so if
that has risen by exactly as many as we made, nobody else has made any. Every doubt counts as
someone else's commit.
"""

import base64
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import NamedTuple

Report = Callable[[Collection[str], bool], None]

# The ledger in which this thread's commits count as ours.
_claiming: ContextVar[Ledger | None] = ContextVar("claiming", default=None)


class Balance(NamedTuple):
    foreign: int  # it rises when someone else has committed, or may have
    complete_at: float  # it accounts for every commit before this time


def position_in(bookmarks: Collection[str]) -> tuple[object, int]:
    """Return a database's id and its latest commit. A bookmark of another form is taken for an id,
    so that every commit looks like another database."""
    with suppress(ValueError):
        (bookmark,) = bookmarks
        # PackStream: a list of the id's 16 bytes and an integer, and an empty list.
        packed = base64.b64decode(bookmark.removeprefix("FB:"), validate=True)
        head, number = packed[:3], packed[19:-1]
        sizes = {0xC9: 3, 0xCA: 5, 0xCB: 9}
        if head == b"\x91\xcc\x10" and number and len(number) == sizes.get(number[0], 1):
            return packed[3:19], int.from_bytes(number[1:] or number)
    return frozenset(bookmarks), 0


class Ledger:
    def __init__(self) -> None:
        self.balance = Balance(0, -float("inf"))
        self._lock = threading.Lock()
        self._era = 0  # a report from an earlier one is of no use
        self._database: object = None
        self._latest = self._explained = self._under_way = 0

    def lose_track(self) -> None:
        with self._lock:
            self._begin_era(None, 0)

    @contextmanager
    def claiming(self) -> Iterator[None]:
        token = _claiming.set(self)
        try:
            yield
        finally:
            _claiming.reset(token)

    @contextmanager
    def watching(self, commits: int = 0) -> Iterator[Report]:
        """Put this around a look at the database, or around a commit. Report the bookmarks after
        it, and whether it surely changed something: one that does not gets no number."""
        with self._lock:
            self._under_way += commits
            began, era, latest = time.monotonic(), self._era, self._latest
        seen: list[tuple[tuple[object, int], bool]] = []
        try:
            yield lambda bookmarks, is_change: seen.append((position_in(bookmarks), is_change))
        finally:
            with self._lock:
                self._under_way -= commits
                for (database, number), is_change in seen if era == self._era else ():
                    if database == self._database and number >= latest:
                        self._explained += is_change
                        self._settle(number, began)
                    else:
                        self._begin_era(database, number)
                        self.balance = self.balance._replace(complete_at=began)

    def _settle(self, number: int, began: float) -> None:
        foreign, complete_at = self.balance
        self._latest = max(self._latest, number)
        if self._explained > self._latest:
            self._begin_era(None, 0)
            return
        # Each commit of ours that has yet to report may account for one.
        if (others := self._latest - self._explained - self._under_way) > 0:
            foreign, self._explained = foreign + 1, self._explained + others
        is_complete = self._explained == self._latest
        self.balance = Balance(foreign, max(complete_at, began) if is_complete else complete_at)

    def _begin_era(self, database: object, number: int) -> None:
        self._era += 1
        self._database, self._latest, self._explained = database, number, number
        self.balance = self.balance._replace(foreign=self.balance.foreign + 1)


@contextmanager
def committing() -> Iterator[Report]:
    """`watching`, if this thread's commits are being claimed."""
    if ledger := _claiming.get():
        with ledger.watching(commits=1) as report:
            yield report
    else:
        yield lambda bookmarks, is_change: None
