"""Keeps a copy in step with its database, on two threads of its own.

One looks at the database a few times a second, and so renews the copy's lease. The other makes the
next copy: from the last one after our own edits, and from a whole reading after anyone else's.
A reading counts only if nobody else wrote during it, so each copy is a state that the graph had.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from graphfriends.engines.replica.copy import Copy
from graphfriends.formats.progress import hide_progress
from graphfriends.graph.patching import patched
from graphfriends.model.errors import GraphFriendsError, discreet
from graphfriends.model.names import Person
from graphfriends.server.ledger import Ledger
from graphfriends.store.following import Edit, Source

LOOKS_A_LAG, LONGEST_BETWEEN_LOOKS = 4, 0.5
# After making a copy, the thread rests so many times as long as that took.
REST_AFTER_PATCH, REST_AFTER_READING = 15, 2
# Each reading that fails doubles the rest, up to so many seconds.
LONGEST_REST = 60
# A reading waits until nobody has written for as long as the last one took, or for so many seconds.
LONGEST_QUIET = 2


class Follower:
    def __init__(self, source: Source, max_lag: float, name_of: Callable[[Person], str]) -> None:
        self._source, self._max_lag, self._name_of = source, max_lag, name_of
        self._between_looks = min(max_lag / LOOKS_A_LAG, LONGEST_BETWEEN_LOOKS)
        self.latest: Copy | None = None
        self.whole_reads = 0
        self._ledger, self._store = Ledger(), ""
        self._edits: list[Edit] = []  # those that the latest copy may lack
        self._lock = threading.Lock()
        self._has_work, self._closed = threading.Event(), threading.Event()
        self._reached_at = self._written_at = -math.inf
        self._foreign = self._failed_readings = 0
        self._reading_seconds = 0.0

    def start(self) -> None:
        """Return with a copy, unless others are writing."""
        self._source.database.last_commit()  # it starts a private server, or says what is wrong
        self._source.prepare_for_edits()
        self._look()
        threading.Thread(target=self._watch, name="graphfriends watcher", daemon=True).start()
        self._make(self._read)
        threading.Thread(target=self._build, name="graphfriends replica", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._has_work.set()
        self.latest = None

    def current(self) -> Copy | None:
        copy = self.latest
        if copy is None or copy.is_withdrawn:
            return None
        return copy if time.monotonic() < copy.current_at + self._max_lag else None

    def reaches_database(self) -> bool:
        return time.monotonic() < self._reached_at + max(self._max_lag, 2 * LONGEST_BETWEEN_LOOKS)

    @contextmanager
    def editing(self, edit: Edit) -> Iterator[None]:
        """From its start until a copy has it, the database answers whatever it may change."""
        with self._lock:
            self._edits.append(edit)
            if self.latest:
                self.latest.note(edit)
        try:
            with self._ledger.claiming():
                yield
        finally:
            with self._lock:
                edit.has_ended = True
                # A copy that lacks an earlier write cannot show this one in a state that there was.
                if self.latest and not self._is_followed(self.latest):
                    self.latest.is_withdrawn = True
            self._has_work.set()

    @contextmanager
    def rewriting(self) -> Iterator[None]:
        try:
            yield
        finally:
            with self._lock:
                self._ledger.lose_track()
                if self.latest:
                    self.latest.is_withdrawn = True

    def _is_followed(self, copy: Copy) -> bool:
        return copy.foreign == self._ledger.balance.foreign

    def _watch(self) -> None:
        while not self._closed.wait(self._between_looks):
            with suppress(GraphFriendsError):
                if not self._look():
                    self._source.database.reconnect()
            self._has_work.set()

    def _look(self) -> bool:
        asked = time.monotonic()
        with self._ledger.watching() as report:
            store, bookmarks = self._source.database.look() or ("", None)
            if bookmarks is None or store != self._store:
                self._ledger.lose_track()  # what comes back may be other data, with the same count
            report(bookmarks or (), False)
        is_new, self._store = store != self._store, store
        if store and is_new:
            return self._look()
        self._reached_at = asked if store else -math.inf
        with self._lock:
            foreign, complete_at = self._ledger.balance
            if foreign != self._foreign:
                self._foreign, self._written_at = foreign, asked
            if self.latest and self.latest.foreign == foreign:
                self.latest.current_at = complete_at
        return bool(store)

    def _build(self) -> None:
        hide_progress()
        while self._has_work.wait() and not self._closed.is_set():
            self._has_work.clear()
            with self._lock:
                edits = [edit for edit in self._edits if edit.has_ended]
                self._edits = [edit for edit in self._edits if not edit.has_ended]
            self._catch_up(edits)

    def _catch_up(self, edits: list[Edit]) -> None:
        copy, began = self.latest, time.thread_time()  # waiting for others is no work
        if copy and self._is_followed(copy):
            if edits and not self._make(lambda: self._patch(copy, edits)):
                self._ledger.lose_track()  # no later patch may build on this copy
            self._closed.wait(REST_AFTER_PATCH * (time.thread_time() - began))
        elif self._quiet_for(min(self._reading_seconds, LONGEST_QUIET)) and self.reaches_database():
            self._read_and_rest()

    def _read_and_rest(self) -> None:
        began = time.monotonic()
        self._failed_readings = 0 if self._make(self._read) else self._failed_readings + 1
        rest = REST_AFTER_READING * self._reading_seconds
        rest = max(rest, min(rest * 2 ** min(self._failed_readings, 20), LONGEST_REST))
        was_disturbed = self._failed_readings == 1 and self._written_at > began
        until = time.monotonic() + rest
        while (left := until - time.monotonic()) > 0:
            if self._closed.wait(min(left, self._between_looks)):
                return
            # The last writes of a load or a restore spoil one reading, and need no long rest.
            if was_disturbed and self._quiet_for(LONGEST_QUIET):
                return

    def _quiet_for(self, seconds: float) -> bool:
        return time.monotonic() >= self._written_at + seconds

    def _read(self) -> Copy | None:
        self._look()
        foreign, began = self._ledger.balance.foreign, time.monotonic()
        self.whole_reads += 1
        try:
            found = self._source.everything()
        finally:
            if self.whole_reads > 1:  # the first also compiles, and has statements planned
                self._reading_seconds = time.monotonic() - began
        return found and Copy(*found, self._name_of, foreign)

    def _patch(self, copy: Copy, edits: list[Edit]) -> Copy:
        snapshot = patched(copy.index.snapshot, self._source.after(edits))
        return Copy(snapshot, copy.model, self._name_of, copy.foreign)

    def _make(self, make: Callable[[], Copy | None]) -> bool:
        """Return whether there is a new copy. Whatever goes wrong, Cypher answers instead."""
        token = discreet.set(True)
        try:
            copy = make()
            return copy is not None and self._look() and self._publish(copy)
        except Exception as error:
            if not self._closed.is_set():
                cause = error if isinstance(error, GraphFriendsError) else type(error).__name__
                logging.getLogger("graphfriends").warning(
                    f"The replica could not be renewed, so Cypher answers for now: {cause}"
                )
            return False
        finally:
            discreet.reset(token)

    def _publish(self, copy: Copy) -> bool:
        if not self._is_followed(copy):
            return False
        copy.prepare_like(self.latest)
        with self._lock:
            foreign, complete_at = self._ledger.balance
            if foreign != copy.foreign or self._closed.is_set():
                return False
            for edit in self._edits:
                copy.note(edit)
            copy.current_at, self.latest = complete_at, copy
        return True
