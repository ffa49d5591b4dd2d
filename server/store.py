"""Builds a database beside the private server's own, and swaps it in.

The caller holds the home's lock throughout.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from graphfriends.server.home import Home
from graphfriends.server.settings import write_settings

DATABASE = "neo4j"
_PARTS = ("databases", "transactions")
_BUILDING, _READY = "building-", "ready-to-swap"


def has_database(home: Home) -> bool:
    return (home.data / "databases" / DATABASE).exists() or (home.neo4j / _READY).exists()


class WriteMark(NamedTuple):
    log: str
    size: int
    modified: int


def write_mark(home: Home) -> WriteMark | None:
    """Describe the newest transaction log, which every write changes. Older ones get pruned."""
    logs = (home.data / "transactions" / DATABASE).glob("neostore.transaction.db.*")
    log = max(logs, key=lambda log: int(log.suffix[1:]), default=None)
    return WriteMark(log.name, log.stat().st_size, log.stat().st_mtime_ns) if log else None


@contextmanager
def building_site(home: Home) -> Iterator[Path]:
    """Yield an empty Neo4j home for the importer."""
    site = Path(tempfile.mkdtemp(prefix=_BUILDING, dir=home.neo4j))
    try:
        write_settings(site)
        yield site
    finally:
        shutil.rmtree(site, ignore_errors=True)


def swap_in(home: Home, site: Path) -> None:
    """Replace the stopped server's database. The first rename decides it; the rest can resume."""
    (site / "data").rename(home.neo4j / _READY)
    finish_swap(home)


def finish_swap(home: Home) -> None:
    """Complete a swap that was cut short, and clear away what killed loads left."""
    ready = home.neo4j / _READY
    for part in _PARTS:
        built, target = ready / part / DATABASE, home.data / part / DATABASE
        if built.exists():
            if target.exists():
                shutil.rmtree(target)
            target.parent.mkdir(parents=True, exist_ok=True)
            built.rename(target)
    for leftover in (ready, *home.neo4j.glob(_BUILDING + "*")):
        shutil.rmtree(leftover, ignore_errors=True)
