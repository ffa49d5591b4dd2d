"""The commands for the private server, and for Neo4j Browser."""

import os
import sys
from collections import deque
from contextlib import closing, suppress
from dataclasses import replace
from typing import Annotated
lazy import webbrowser
lazy from http.client import HTTPConnection

import typer

from graphfriends.cli.options import Connection, Destination, Place
from graphfriends.cli.talk import result, say
from graphfriends.model.errors import DatabaseError
from graphfriends.model.table import Kind, Table
from graphfriends.server.home import LOOPBACK, Home, Instance
lazy from graphfriends.server import private, staging
lazy from graphfriends.server.private import ensure_running, running

ANSWER_SECONDS = 5
STATUS_COLUMNS = {"running": Kind.FLAG, "pid": Kind.COUNT} | dict.fromkeys(
    ("uri", "browser", "home"), Kind.NAME
)


def start(place: Place) -> None:
    """Start it, unless it runs."""
    result(f"Running at {ensure_running(place.chosen()).uri}.")


def run(place: Place) -> None:
    """Start it, and stay in the foreground until it ends, as systemd wants. SIGTERM stops it."""
    home = place.chosen()
    try:
        with home.locked():
            result(f"Running at {private.start(home, announce=False).uri}.")
        private.await_end(home)
    except KeyboardInterrupt:
        stop(place)


def stop(place: Place) -> None:
    """Stop it. The data stays."""
    home, was_running = place.chosen(), False
    if home.neo4j.exists():
        with home.locked():
            was_running = private.stop(home)
            staging.discard_leftovers(home)
    result("Stopped." if was_running else "It was not running.")


def status(
    check: Annotated[
        bool, typer.Option("--check", help="End with status 3 unless it answers.")
    ] = False,
    *,
    place: Place,
    destination: Destination,
) -> None:
    """Whether it runs, and where."""
    home = place.chosen()
    instance = running(home)
    row = {title: getattr(instance, title, None) for title in STATUS_COLUMNS}
    row |= {
        "running": instance is not None,
        "home": os.fsencode(home.path).decode(errors="replace"),
    }
    destination.chosen().write(replace(Table.of(STATUS_COLUMNS, [row]), is_one_record=True))
    if check and not (instance and instance.ready and _answers(instance)):
        raise DatabaseError(
            f"The private Neo4j {'does not answer' if instance else 'is not running'}."
        )


def _answers(instance: Instance) -> bool:
    with (
        suppress(OSError),
        closing(HTTPConnection(LOOPBACK, instance.http_port, ANSWER_SECONDS)) as link,
    ):
        link.request("GET", "/")
        return link.getresponse().status == 200
    return False


def logs(
    lines: Annotated[int, typer.Option("--lines", "-n", min=1, help="How many.")] = 50,
    *,
    place: Place,
) -> None:
    """The end of its log."""
    log = place.chosen().log
    if not log.exists():
        say("There is no log: the private Neo4j has never been started.")
        return
    with log.open(encoding="utf-8", errors="replace") as file:
        for line in deque(file, lines):
            result(line.rstrip().expandtabs())
    say(f"There is more in {log.parent}.")


def password(place: Place) -> None:
    """The password of the user neo4j, for signing in to Browser."""
    found = place.chosen().password()
    if found is None:
        raise DatabaseError("There is no password yet. `graphfriends server start` makes one.")
    result(found)


def token(place: Place) -> None:
    """The token that `serve` asks of its callers."""
    result(place.chosen().token())


def browser(
    person: Annotated[
        str | None,
        typer.Argument(help="Have a query ready that draws this person.", show_default=False),
    ] = None,
    other: Annotated[
        str | None,
        typer.Argument(help="Draw the two, and what joins them.", show_default=False),
    ] = None,
    *,
    connection: Connection,
) -> None:
    """Open Neo4j Browser on this graph."""
    with connection.open() as graph:
        url = graph.browser_url(person, other)
    result(url)
    if connection.uri or (os.environ.get("NEO4J_URI") and not connection.home):
        say("Sign in with that server's password. Its Browser may be on another port.")
    else:
        command = f"graphfriends server password{Home(connection.home).as_option}"
        say(f"Sign in as neo4j, with the password that `{command}` prints.")
    has_display = sys.platform in ("darwin", "win32") or any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    )
    if has_display:
        webbrowser.open(url)
