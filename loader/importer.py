"""A first load into the private server through Neo4j's offline importer."""

import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

from graphfriends.cypher import scanning, writing
from graphfriends.cypher.statements import Statements
from graphfriends.formats.progress import progress
from graphfriends.loader.friendships import Friendships
from graphfriends.server import java, private, store
from graphfriends.server.home import Home

# From this many friendships on, importing beats Bolt; from the second, even with a restart.
WORTH_IMPORTING = 200_000
WORTH_RESTARTING = 600_000
# From here on the import runs long enough to repay Java's optimising compiler.
LONG_IMPORT = 3_000_000


def import_if_empty(statements: Statements, graph: Friendships, input: str, command: str) -> bool:
    """Replace the private database, if it holds nothing at all. Return whether that was done."""
    home = statements.database.home
    if home is None or len(graph) < (
        WORTH_RESTARTING if store.has_database(home) else WORTH_IMPORTING
    ):
        return False
    # Under the lock the server cannot be asked: a connection that needs the lock would wait.
    marks = None
    if store.has_database(home):
        scanning.overview(statements)  # a start writes to the log too
        marks = store.write_marks(home)
        foreign = [
            index for index in scanning.indexes(statements) if index.name != writing.CONSTRAINT
        ]
        if foreign or scanning.overview(statements).nodes:
            return False

    def is_untouched() -> bool:
        return store.write_marks(home) == marks if marks else not store.has_database(home)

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
                logging.getLogger("graphfriends").info("Someone wrote meanwhile; adding to that.")
        private.start(home, announce=not was_running)
    return swapped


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
        f"--max-off-heap-memory={java.memory_size('GRAPHFRIENDS_PAGECACHE', 0.25, 32_768)}",
    ]
    with progress("Importing"), ThreadPoolExecutor(1) as pool:
        password = pool.submit(private.ensure_password, home)
        for name, frame in (("people", people), ("marker", marker), ("friendships", friendships)):
            frame.write_csv(site / f"{name}.csv", quote_style="non_numeric")
        java.run_admin(site, arguments, short_lived=len(graph) < LONG_IMPORT)
        password.result()
