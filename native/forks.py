"""What a forked process must not share with its parent: sockets, locks and polars' threads."""

import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from graphfriends.model.errors import BadUsage

NAMING_SECONDS = 0.2

_polars_started_in: int | None = None


class PerProcess[Value]:
    """A value that each process makes for itself. It goes by the process id, because some web
    servers fork without running Python's hooks."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make = make
        self._by_pid: dict[int, Value] = {}
        self._inherited: list[Value] = []  # kept, so that no finalizer touches a parent's socket

    def get(self) -> Value:
        pid = os.getpid()
        if pid not in self._by_pid:
            self._by_pid.setdefault(pid, self._make())
            for ancestor in self._by_pid.keys() - {pid}:
                with suppress(KeyError):  # another thread was first
                    self._inherited.append(self._by_pid.pop(ancestor))
        return self._by_pid[pid]


def require_polars() -> None:
    """Call before work that needs polars' thread pool, which would wait for ever after a fork."""
    global _polars_started_in
    if _polars_started_in not in (None, os.getpid()):
        raise BadUsage(
            "This process was forked after polars had started its threads, so it cannot read files "
            "or frames, load, or run whole-graph jobs. Questions about a person work. Do the rest "
            "before the fork, or open the graph after it (gunicorn without --preload, or "
            "multiprocessing's spawn)."
        )
    _polars_started_in = os.getpid()


def _notice_polars_threads() -> None:
    """The application may have started them by its own use of polars."""
    global _polars_started_in
    deadline = time.monotonic() + NAMING_SECONDS
    while _polars_started_in is None and "polars" in sys.modules:
        threads = dict(_native_threads())
        if any(re.match(r"polars-\d|async-executor", name) for name in threads):
            _polars_started_in = os.getpid()
        elif not any(threads.values()) or time.monotonic() > deadline:
            return
        time.sleep(0.001)


def _native_threads() -> Iterator[tuple[str, bool]]:
    """Yield each one's name, and whether it waits to run: a new thread has yet to name itself."""
    ours = {str(thread.native_id) for thread in threading.enumerate()}
    for task in Path("/proc/self/task").glob("*"):
        with suppress(OSError):
            name, _, state = (task / "stat").read_text().partition("(")[2].rpartition(") ")
            if task.name not in ours:
                yield f"{name} {task.name}", state.startswith("R")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_notice_polars_threads)
