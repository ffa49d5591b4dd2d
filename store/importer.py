"""A first load or a restore on the private server, by Neo4j's offline importer and a swap of the
store."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

from graphfriends.cypher import marking, scanning, writing
from graphfriends.cypher.statements import Statements
from graphfriends.formats.progress import progress
from graphfriends.graph.snapshot import Snapshot
from graphfriends.server import java, private, settings, staging, swap
from graphfriends.server.home import Home
from graphfriends.store import batches, bulk, import_files
from graphfriends.store.forgotten import Hashes
from graphfriends.store.ownership import CONSTRAINT
from graphfriends.store.settled import commits_have_ended

# From this many friendships on, importing beats Bolt; from the second, even with a restart.
WORTH_IMPORTING = 100_000
WORTH_RESTARTING = 400_000
# From here on the import runs long enough to repay Java's optimising compiler.
LONG_IMPORT = 3_000_000


def import_if_empty(statements: Statements, snapshot: Snapshot, command: str) -> bool:
    """Load by replacing a private database that holds nothing. Return whether that was done."""
    home = statements.database.home
    size = len(snapshot) + len(snapshot.names) * len(snapshot.attributes)
    if not home or size < (WORTH_RESTARTING if swap.has_database(home) else WORTH_IMPORTING):
        return False
    if snapshot.links:  # a block or a request may cancel another
        return False
    # Under the lock the server cannot be asked: a connection that needs the lock would wait.
    mark = None
    if swap.has_database(home):
        if scanning.overview(statements).nodes:  # this also starts the server, which writes
            return False
        mark = swap.write_mark(home)
        if not commits_have_ended(statements) or not _is_empty(statements):
            return False

    def is_untouched() -> bool:
        return swap.write_mark(home) == mark if mark else not swap.has_database(home)

    return import_graph(statements, snapshot, set(), command, is_untouched)


def import_graph(
    statements: Statements,
    snapshot: Snapshot,
    hashes: Hashes,
    command: str,
    may_swap: Callable[[], bool],
) -> bool:
    """Put a new store in place of the private server's. Return whether that was done."""
    home = statements.database.home
    assert home
    imported, has_more = import_files.importable(snapshot)
    # The mark stands until the graph has its constraint, and whatever the importer cannot take.
    input = bulk.input_of(snapshot)
    mark = {"input": input, "command": command, "partial:boolean": bool(has_more.any())}
    with home.locked():
        if not may_swap():
            return False
        with staging.staging_folder(home) as folder:
            _build(home, folder, imported, import_files.node_tables(imported, hashes, mark))
            was_running = may_swap() and private.stop(home)
            # Now nothing can write, and the log shows whether anything has since the check.
            swapped = may_swap()
            if swapped:
                swap.swap_in(home, folder)
            else:
                logging.getLogger("graphfriends").info("Someone wrote meanwhile; keeping that.")
        private.start(home, announce=not was_running)
    if swapped:
        writing.constrain_names(statements)
        if snapshot.attributes:
            writing.name_attributes(statements, list(snapshot.attributes))
            batches.set_attributes(statements, snapshot, has_more)
        marking.unmark(statements, [input])
    return swapped


def has_their_indexes(statements: Statements) -> bool:
    return any(index.name != CONSTRAINT for index in scanning.indexes(statements))


def _is_empty(statements: Statements) -> bool:
    return not has_their_indexes(statements) and not scanning.overview(statements).nodes


def _build(home: Home, folder: Path, snapshot: Snapshot, nodes: import_files.Tables) -> None:
    relationships = import_files.relationship_tables(snapshot)
    texts = (table.select(pl.selectors.string()) for table in nodes.values())
    has_line_ends = any(column.str.contains("[\r\n]").any() for table in texts for column in table)
    arguments = [
        *("database", "import", "full", swap.DATABASE),
        *(f"--nodes={label}={label}.csv" for label in nodes),
        *(f"--relationships={type}={type}.csv" for type in relationships),
        "--id-type=actual",
        "--legacy-style-quoting=false",
        f"--multiline-fields={str(has_line_ends).lower()}",
        "--bad-tolerance=0",
        f"--max-off-heap-memory={settings.page_cache_size()}",
    ]
    with progress("Importing"), ThreadPoolExecutor(1) as pool:
        password = pool.submit(private.ensure_password, home)
        for name, table in (nodes | relationships).items():
            table.write_csv(
                folder / f"{name}.csv", quote_style="non_numeric", datetime_format="%FT%T%.fZ"
            )
        java.run_admin(folder, arguments, short_lived=len(snapshot) < LONG_IMPORT)
        password.result()
