"""A progress bar, drawn only on a terminal."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

lazy from rich.console import Console
lazy from rich.progress import Progress

_drawing = threading.Lock()
_is_hidden = ContextVar("progress is hidden", default=False)


def hide_progress() -> None:
    """For a thread that works in the background."""
    _is_hidden.set(True)


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yield a function that moves the bar on by some steps."""
    is_watched = sys.stderr and sys.stderr.isatty() and not _is_hidden.get()
    if not (is_watched and _drawing.acquire(blocking=False)):
        yield lambda steps: None
        return
    try:
        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=total)
            yield lambda steps: bar.advance(task, steps)
    finally:
        _drawing.release()
