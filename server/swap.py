"""Swaps a database that the importer has built for the private server's own.

The caller holds the home's lock throughout.
"""

import shutil
from pathlib import Path
from typing import NamedTuple

from graphfriends.server.home import Home

DATABASE = "neo4j"
_PARTS = ("databases", "transactions")
_READY = "ready-to-swap"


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


def swap_in(home: Home, staged: Path) -> None:
    """Replace the stopped server's database. The first rename decides it; the rest can resume."""
    (staged / "data").rename(home.neo4j / _READY)
    finish_swap(home)


def finish_swap(home: Home) -> None:
    """Complete a swap that was cut short."""
    ready = home.neo4j / _READY
    for part in _PARTS:
        built, target = ready / part / DATABASE, home.data / part / DATABASE
        if built.exists():
            if target.exists():
                shutil.rmtree(target)
            target.parent.mkdir(parents=True, exist_ok=True)
            built.rename(target)
    shutil.rmtree(ready, ignore_errors=True)
