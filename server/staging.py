"""The folder in which the importer builds a store. It holds everyone's names, so it must not
outlive its load, even one that is killed."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graphfriends.server import java
from graphfriends.server.home import Home
from graphfriends.server.settings import write_settings

_PREFIX = "building-"
# Its standard input closes when the load ends, however that happens.
_WATCHDOG = f"""
import pathlib, sys
sys.stdin.read()
from {__name__} import discard
discard(pathlib.Path(sys.argv[1]))"""


@contextmanager
def staging_folder(home: Home) -> Iterator[Path]:
    """Yield an empty Neo4j home for the importer. The caller holds the home's lock."""
    discard_leftovers(home)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=home.neo4j))
    with subprocess.Popen(
        [sys.executable, "-P", "-c", _WATCHDOG, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watchdog:
        try:
            write_settings(folder)
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            watchdog.kill()


def discard(folder: Path) -> None:
    for importer in java.processes(java.ADMIN_TOKEN, folder):
        java.end(importer, seconds=0)
    shutil.rmtree(folder, ignore_errors=True)


def leftovers(home: Home) -> list[Path]:
    return list(home.neo4j.glob(_PREFIX + "*"))


def discard_leftovers(home: Home) -> None:
    """For when the watchdog died too, as in a power cut. The caller holds the home's lock."""
    for folder in leftovers(home):
        discard(folder)
