"""A progress bar, drawn only on a terminal."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_drawing = threading.Lock()


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yield a function that moves the bar on by some steps."""
    if not (sys.stderr and sys.stderr.isatty() and _drawing.acquire(blocking=False)):
        yield lambda steps: None
        return
    from rich.console import Console
    from rich.progress import Progress

    try:
        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=total)
            yield lambda steps: bar.advance(task, steps)
    finally:
        _drawing.release()
