"""A first load into the private server, by Neo4j's offline importer and a swap of the store."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

from graphfriends.cypher import marking, scanning, writing
from graphfriends.cypher.statements import Statements
from graphfriends.formats.progress import progress
from graphfriends.graph.snapshot import Snapshot
from graphfriends.server import java, private, settings, staging, swap
from graphfriends.server.home import Home
from graphfriends.store.ownership import CONSTRAINT, MARK_LABEL

# From this many friendships on, importing beats Bolt; from the second, even with a restart.
WORTH_IMPORTING = 100_000
WORTH_RESTARTING = 400_000
# From here on the import runs long enough to repay Java's optimising compiler.
LONG_IMPORT = 3_000_000
COMMIT_SECONDS = 30


def import_if_empty(statements: Statements, snapshot: Snapshot, command: str) -> bool:
    """Load by replacing a private database that holds nothing. Return whether that was done."""
    home = statements.database.home
    if not home or len(snapshot) < (
        WORTH_RESTARTING if swap.has_database(home) else WORTH_IMPORTING
    ):
        return False
    # Under the lock the server cannot be asked: a connection that needs the lock would wait.
    mark = None
    if swap.has_database(home):
        if scanning.overview(statements).nodes:  # this also starts the server, which writes
            return False
        mark = swap.write_mark(home)
        if not _commits_have_ended(statements) or not _is_empty(statements):
            return False

    def is_untouched() -> bool:
        return swap.write_mark(home) == mark if mark else not swap.has_database(home)

    with home.locked():
        if not is_untouched():
            return False
        with staging.staging_folder(home) as folder:
            _build(home, folder, snapshot, command)
            was_running = is_untouched() and private.stop(home)
            # Now nothing can write, and the log shows whether anything has since the check.
            swapped = is_untouched()
            if swapped:
                swap.swap_in(home, folder)
            else:
                logging.getLogger("graphfriends").info("Someone wrote meanwhile; keeping that.")
        private.start(home, announce=not was_running)
    if swapped:
        writing.constrain_names(statements)
        marking.unmark(statements, [snapshot.digest])
    return swapped


def _is_empty(statements: Statements) -> bool:
    has_theirs = any(index.name != CONSTRAINT for index in scanning.indexes(statements))
    return not has_theirs and not scanning.overview(statements).nodes


def _commits_have_ended(statements: Statements) -> bool:
    """Wait a while for the commits that are in the log, and do not yet show in the graph."""
    deadline = time.monotonic() + COMMIT_SECONDS
    under_way = scanning.committing(statements)
    while under_way and time.monotonic() < deadline:
        time.sleep(0.05)
        under_way &= scanning.committing(statements)
    return not under_way


def _build(home: Home, folder: Path, snapshot: Snapshot, command: str) -> None:
    people = snapshot.names.to_frame("name").with_row_index(":ID")
    # The graph is whole once it is swapped in. This mark stands until it has its constraint too.
    fields = {"input": snapshot.digest, "command": command, "partial:boolean": False}
    marker = pl.DataFrame([{":ID": len(people), **fields}])
    friendships = pl.DataFrame({":START_ID": snapshot.low, ":END_ID": snapshot.high})
    has_line_ends = snapshot.names.str.contains("[\r\n]").any() or "\n" in command
    arguments = [
        *("database", "import", "full", swap.DATABASE),
        "--nodes=Person=people.csv",
        f"--nodes={MARK_LABEL}=marker.csv",
        "--relationships=FRIEND=friendships.csv",
        "--id-type=actual",
        "--legacy-style-quoting=false",
        f"--multiline-fields={str(has_line_ends).lower()}",
        "--bad-tolerance=0",
        f"--max-off-heap-memory={settings.page_cache_size()}",
    ]
    with progress("Importing"), ThreadPoolExecutor(1) as pool:
        password = pool.submit(private.ensure_password, home)
        for name, frame in (("people", people), ("marker", marker), ("friendships", friendships)):
            frame.write_csv(folder / f"{name}.csv", quote_style="non_numeric")
        java.run_admin(folder, arguments, short_lived=len(snapshot) < LONG_IMPORT)
        password.result()
