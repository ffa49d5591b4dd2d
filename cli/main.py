"""The `graphfriends` program: how it starts and how it ends."""

import gc
import io
import logging
import os
import signal
import sys
from contextlib import suppress

from graphfriends.model.errors import GraphFriendsError
lazy from graphfriends.cli.application import application
lazy from graphfriends.cli.talk import Notices, say

INTERRUPTED = 130


def _prepare_process() -> None:
    # Imports make many objects and little garbage, and nothing here multiplies matrices.
    gc.set_threshold(500_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Ending through an exception removes half-written files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logging.getLogger("neo4j").addHandler(logging.NullHandler())  # its failures reach us as errors


def _run() -> int:
    logger = logging.getLogger("graphfriends")
    logger.setLevel(logging.INFO)
    logger.addHandler(Notices())
    try:
        application(*sys.argv[1:2])(prog_name="graphfriends")
    except SystemExit as end:
        return int(end.code or 0)
    except GraphFriendsError as error:
        say(f"Error: {error}")
        return error.exit_status
    except MemoryError:
        say("Error: out of memory.")
        return 1
    except OSError as error:
        cause = error.strerror or str(error) or type(error).__name__
        say(f"Error: {cause}" + (f": {error.filename}." if error.filename else "."))
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def main() -> None:
    _prepare_process()
    status = _run()
    with suppress(OSError):  # each command has flushed its own output, and reported any failure
        print(end="", flush=True)
    os._exit(status)  # taking the interpreter apart would add a tenth to a short command
