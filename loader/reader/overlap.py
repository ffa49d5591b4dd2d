"""Keeps a job's output apart from its input."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from graphfriends.loader.reader.folders import files_in, is_hidden
from graphfriends.model.errors import BadInput, BadUsage


def refuse_output_in_input(output: Path | None, inputs: Iterable[str]) -> None:
    """Compare the files themselves, whatever links lead to them. None is standard output."""
    written = _identity(output or 1)
    for given in inputs:
        if output and is_within(os.path.realpath(output), os.path.realpath(given)):
            raise BadUsage(
                f"{output} is inside the input folder {given}, so the next run would read it as "
                "friendships. Write it somewhere else."
            )
        if written and written in map(_identity, _files(given)):
            name = "standard input" if given == "-" else given
            raise BadUsage(
                f"The output would overwrite its input, {name}. Write it somewhere else."
            )


def is_within(path: str, folder: str) -> bool:
    """Would reading the folder read this path? Both are free of links."""
    above = folder.rstrip(os.sep + "/").replace(os.sep, "/") + "/"
    path = path.replace(os.sep, "/")
    return path.startswith(above) and not any(map(is_hidden, path[len(above) :].split("/")))


def _files(given: str) -> list[str | int]:
    with suppress(OSError, BadInput):  # reading it will say what is wrong
        return [0] if given == "-" else [file for file, _ in files_in(given)]
    return []


def _identity(file: str | Path | int) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(file)
        return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
    return None
