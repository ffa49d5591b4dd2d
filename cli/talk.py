"""What commands say on standard error, and what they ask."""

import logging
import sys

import typer

from graphfriends.formats.escaping import inert
from graphfriends.model.errors import NotConfirmed


def say(message: str) -> None:
    """Names and files are quoted in messages, so nothing in one may act on the terminal."""
    print(*map(inert, message.split("\n")), sep="\n", file=sys.stderr, flush=True)


def result(message: str) -> None:
    print(inert(message), flush=True)


def confirm(warning: str, yes: bool) -> bool:
    if yes:
        return True
    if not sys.stdin or not sys.stdin.isatty():
        raise NotConfirmed(
            f"{warning}\nNothing changed: there is no terminal to ask on. Add --yes."
        )
    if not typer.confirm(f"{inert(warning)} Go on?", err=True):
        raise NotConfirmed("Nothing changed.")
    return True


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(inert(record.getMessage()))
