"""Runs pieces of work on all cores and hands back their results in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor

from graphfriends.model.errors import BadUsage
from graphfriends.native import machine


def thread_count() -> int:
    chosen = os.environ.get("GRAPHFRIENDS_THREADS")
    if not chosen:
        return machine.cores()
    if not chosen.isdecimal() or int(chosen) < 1:
        raise BadUsage(f"GRAPHFRIENDS_THREADS must be a number from 1 up, not {chosen!r}.")
    return int(chosen)


def in_order[Piece, Result](
    work: Callable[[Piece], Result], pieces: Iterable[Piece], threads: int | None = None
) -> Iterator[Result]:
    """Like `map`, but in parallel, and never far ahead of the consumer, to bound memory."""
    if isinstance(pieces, Sized) and len(pieces) == 1:
        yield from map(work, pieces)  # starting a thread would take longer than a small question
        return
    threads = threads or thread_count()
    pool = ThreadPoolExecutor(threads)
    started: deque[Future[Result]] = deque()
    try:
        for piece in pieces:
            started.append(pool.submit(work, piece))
            if len(started) > threads + 1:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
