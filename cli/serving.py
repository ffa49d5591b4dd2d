"""The commands for the private server, and for Neo4j Browser."""

import os
import sys
from collections import deque
from dataclasses import replace
from typing import Annotated

import typer

from graphfriends.cli.options import Connection, Destination
from graphfriends.cli.talk import result, say
from graphfriends.model.errors import DatabaseError
from graphfriends.model.table import Kind, Table
from graphfriends.server.home import Home

STATUS_COLUMNS = {"running": Kind.FLAG, "pid": Kind.COUNT} | dict.fromkeys(
    ("uri", "browser", "home"), Kind.NAME
)


def start() -> None:
    """Start it, unless it runs."""
    from graphfriends.server.private import ensure_running

    result(f"Running at {ensure_running(Home()).uri}.")


def stop() -> None:
    """Stop it. The data stays."""
    from graphfriends.server import private, staging

    home, was_running = Home(), False
    if home.neo4j.exists():
        with home.locked():
            was_running = private.stop(home)
            staging.discard_leftovers(home)
    result("Stopped." if was_running else "It was not running.")


def status(destination: Destination) -> None:
    """Whether it runs, and where."""
    from graphfriends.server.private import running

    home = Home()
    instance = running(home)
    row = {title: getattr(instance, title, None) for title in STATUS_COLUMNS}
    row |= {
        "running": instance is not None,
        "home": os.fsencode(home.path).decode(errors="replace"),
    }
    destination.chosen().write(replace(Table.of(STATUS_COLUMNS, [row]), is_one_record=True))


def logs(
    lines: Annotated[int, typer.Option("--lines", "-n", min=1, help="How many.")] = 50,
) -> None:
    """The end of its log."""
    log = Home().log
    if not log.exists():
        say("There is no log: the private Neo4j has never been started.")
        return
    with log.open(encoding="utf-8", errors="replace") as file:
        for line in deque(file, lines):
            result(line.rstrip().expandtabs())
    say(f"There is more in {log.parent}.")


def password() -> None:
    """The password of the user neo4j, for signing in to Browser."""
    found = Home().password()
    if found is None:
        raise DatabaseError("There is no password yet. `graphfriends server start` makes one.")
    result(found)


def browser(
    person: Annotated[
        str | None,
        typer.Argument(help="Have a query ready that draws this person.", show_default=False),
    ] = None,
    *,
    connection: Connection,
) -> None:
    """Open Neo4j Browser on this graph."""
    with connection.open() as graph:
        url = graph.browser_url(person)
    result(url)
    if connection.uri or os.environ.get("NEO4J_URI"):
        say("Sign in with that server's password. Its Browser may be on another port.")
    else:
        say("Sign in as neo4j, with the password that `graphfriends server password` prints.")
    has_display = sys.platform in ("darwin", "win32") or any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    )
    if has_display:
        import webbrowser

        webbrowser.open(url)
