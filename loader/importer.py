"""Replaces the private server's store with one from Neo4j's offline importer: for a first load,
and to clear."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import polars as pl

from graphfriends.cypher import scanning, writing
from graphfriends.cypher.statements import Statements
from graphfriends.formats.progress import progress
from graphfriends.loader.friendships import Friendships, merge
from graphfriends.model.errors import QueryTimeout
from graphfriends.server import java, private, settings, store
from graphfriends.server.home import Home

# From this many friendships on, importing beats Bolt; from the second, even with a restart.
WORTH_IMPORTING = 100_000
WORTH_RESTARTING = 400_000
# From here on the import runs long enough to repay Java's optimising compiler.
LONG_IMPORT = 3_000_000


def import_if_empty(statements: Statements, graph: Friendships, input: str, command: str) -> bool:
    """Load by replacing a private database that holds nothing. Return whether that was done."""
    home = statements.database.home
    worth = WORTH_RESTARTING if home and store.has_database(home) else WORTH_IMPORTING
    return len(graph) >= worth and _replace_store(
        statements, graph, input, command, lambda: not scanning.overview(statements).nodes
    )


def clear_if_only_friends(statements: Statements, size: int, input: str, command: str) -> bool:
    """Clear by replacing a private database that holds nothing else. Return whether it was."""

    def has_only_friends() -> bool:
        with suppress(QueryTimeout):  # batches are short enough for a graph's timeout
            return scanning.only_friends(statements)
        return False

    return size >= WORTH_RESTARTING and _replace_store(
        statements, merge([])[0], input, command, has_only_friends
    )


def _replace_store(
    statements: Statements,
    graph: Friendships,
    input: str,
    command: str,
    is_disposable: Callable[[], bool],
) -> bool:
    home = statements.database.home
    if home is None:
        return False
    # Under the lock the server cannot be asked: a connection that needs the lock would wait.
    mark = None
    if store.has_database(home):
        scanning.overview(statements)  # a start writes to the log too
        mark = store.write_mark(home)
        _await_commits(statements)
        has_theirs = any(index.name != writing.CONSTRAINT for index in scanning.indexes(statements))
        if has_theirs or not is_disposable():
            return False

    def is_untouched() -> bool:
        return store.write_mark(home) == mark if mark else not store.has_database(home)

    with home.locked():
        if not is_untouched():
            return False
        with store.building_site(home) as site:
            _build(home, site, graph, input, command)
            was_running = is_untouched() and private.stop(home)
            # Now nothing can write, and the log shows whether anything has since the check.
            swapped = is_untouched()
            if swapped:
                store.swap_in(home, site)
            else:
                logging.getLogger("graphfriends").info("Someone wrote meanwhile; keeping that.")
        private.start(home, announce=not was_running)
    if swapped:
        writing.constrain_names(statements)
        writing.unmark_load(statements, input)
    return swapped


def _await_commits(statements: Statements) -> None:
    under_way = scanning.committing(statements)
    while under_way:
        time.sleep(0.05)
        under_way &= scanning.committing(statements)


def _build(home: Home, site: Path, graph: Friendships, input: str, command: str) -> None:
    people = graph.names.to_frame("name").with_row_index(":ID")
    marker = pl.DataFrame({":ID": [len(people)], "input": [input], "command": [command]})
    friendships = pl.DataFrame({":START_ID": graph.low, ":END_ID": graph.high})
    has_line_ends = graph.names.str.contains("[\r\n]").any() or "\n" in input + command
    arguments = [
        *("database", "import", "full", store.DATABASE),
        "--nodes=Person=people.csv",
        "--nodes=GraphfriendsLoad=marker.csv",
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
            frame.write_csv(site / f"{name}.csv", quote_style="non_numeric")
        java.run_admin(site, arguments, short_lived=len(graph) < LONG_IMPORT)
        password.result()
