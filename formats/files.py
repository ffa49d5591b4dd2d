"""Files that are written whole or not at all."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from graphfriends.model.errors import GraphFriendsError

MOST_LINKS = 40


def check_destination(path: Path) -> None:
    if path.is_dir() or not path.parent.is_dir():
        cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise GraphFriendsError(f"Cannot write {path}: {cause}.")


@contextmanager
def whole_file(path: Path, mode: int | None = None) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place only if the block ends well. Without
    a `mode`, it has that of the file which it replaces."""
    if path.exists() and not path.is_file():
        yield path  # a pipe or a device, which must not be replaced
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name[:50]}.{os.urandom(4).hex()}.part")
    try:
        draft.touch(mode or 0o666, exist_ok=False)
        if mode is None and path.exists():
            shutil.copymode(path, draft)
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def opened_whole(
    path: Path, mode: int | None = None, reader_may_leave: bool = False
) -> Iterator[BinaryIO]:
    """Open a file in the same way. `/dev/stdout` and its kind are written where they stand."""
    try:
        if (descriptor := descriptor_named(path)) is not None:
            with open(descriptor, "wb", closefd=False) as file:
                yield file
        else:
            with whole_file(path, mode) as draft, draft.open("wb") as file:
                yield file
    except OSError as error:
        if reader_may_leave and is_closed_pipe(error):
            raise  # the reader has all that it wants
        raise GraphFriendsError(f"Cannot write {path}: {error.strerror or error}.") from error


def is_closed_pipe(error: OSError) -> bool:
    """Windows reports it as an invalid argument, which a bad file name also is."""
    is_invalid_write = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and is_invalid_write)


def descriptor_named(path: Path) -> int | None:
    for _ in range(MOST_LINKS):
        folder = os.path.realpath(path.parent)
        if path.name.isdecimal() and folder == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = Path(folder, path.readlink())
    return None
