"""From paths to streams of bytes: folders, standard input and archives."""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from graphfriends.loader.reader.folders import files_in, is_hidden, is_paperwork, refuse_table_log
from graphfriends.model.errors import BadInput, BadUsage

STANDARD_INPUT = "standard input"
OPENING_BYTES = 1 << 16
# Real friend lists shrink 3 to 30 times. Past this size and ratio a file is a bomb.
FREE_UNPACKED_BYTES = 200 * 10**6
MAX_UNPACK_RATIO = 200
MAX_NESTING = 3

_DECOMPRESSORS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
# zipfile raises the last two for passwords and bad names.
_DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
    RuntimeError,
    ValueError,
)
# A pipe that is read a second time is empty, which would pass for a file with no rows.
_drained: set[tuple[int, int]] = set()


class Allowance:
    """How much one file may unpack to, given how much of it has been read."""

    def __init__(self, label: str, packed: int = 0) -> None:
        self._label, self._packed, self._unpacked = label, packed, 0

    def earn(self, size: int) -> None:
        self._packed += size

    def spend(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > max(FREE_UNPACKED_BYTES, MAX_UNPACK_RATIO * self._packed):
            raise BadInput(
                f"{self._label} unpacks to over {MAX_UNPACK_RATIO} times its size, which is past "
                "the limit. If it is sound, save it as plain text."
            )


class Stream:
    """One unpacked file, to be read once and before the next. Its `opening` can be looked at."""

    def __init__(
        self, label: str, file: Any, count: Callable[[int], None], is_piped: bool = False
    ) -> None:
        self.label, self.is_piped = label, is_piped
        self._file, self._count = file, count
        self.opening = self._unread = self._take(OPENING_BYTES)

    def read(self, size: int = -1) -> bytes:
        if size < 0:
            return b"".join(iter(lambda: self.read(1 << 24), b""))
        data, self._unread = self._unread[:size], self._unread[size:]
        return data + self._take(size - len(data)) if len(data) < size else data

    def _take(self, size: int) -> bytes:
        with _damage_named(self.label):
            data: bytes = self._file.read(size)
        self._count(len(data))
        return data


@contextmanager
def _damage_named(label: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise BadInput(f"{label} is damaged, truncated or locked: {error}.") from error


def streams_of(path: str | Path) -> Iterator[Stream | str]:
    """Yield each file, or just its label if it is passed over by its name."""
    label = os.fspath(path)
    try:
        if label == "-":
            yield from _opened(STANDARD_INPUT, sys.stdin.buffer, is_shared=True)
            return
        for label, is_passed_over in files_in(os.fspath(path)):
            if is_passed_over:
                yield label
                continue
            with open(label, "rb") as file:
                yield from _opened(label, file, is_shared=False)
    except OSError as error:
        cause = error.strerror or error
        raise BadInput(f"Cannot read {error.filename or label}: {cause}.") from error


def _opened(label: str, file: Any, is_shared: bool) -> Iterator[Stream | str]:
    """`is_shared` says that other readers of this file start where we stop."""
    status = None
    with suppress(io.UnsupportedOperation):  # a program may have replaced standard input
        status = os.fstat(file.fileno())
    is_piped = not status or stat.S_ISFIFO(status.st_mode) or stat.S_ISSOCK(status.st_mode)
    allowance = Allowance(label)
    stream = Stream(label, file, allowance.earn, is_piped)
    if status and (is_shared or is_piped):
        identity = status.st_dev, status.st_ino
        if stream.opening:
            _drained.add(identity)
        elif identity in _drained:
            raise BadUsage(f"Cannot read {label} a second time. Give one of the two as a file.")
    return _unpacked(stream, allowance, depth=0)


def is_packed(opening: bytes) -> bool:
    is_tar = opening[257:263] in (b"ustar\0", b"ustar ") and 0 in opening[:257]
    return is_tar or opening.startswith(ZIP) or any(re.match(m, opening) for m in _DECOMPRESSORS)


def _unpacked(stream: Stream, allowance: Allowance, depth: int) -> Iterator[Stream | str]:
    if not is_packed(stream.opening):
        yield stream
        return
    if depth == MAX_NESTING:
        raise BadInput(f"{stream.label} has archives nested more than {MAX_NESTING} deep.")
    for name, file in _members(stream):
        if name is None:
            yield Stream(stream.label, file, lambda size: None)
            continue
        path, label = PurePosixPath(name), f"{stream.label}/{name}" if name else stream.label
        for part in path.parts:
            refuse_table_log(stream.label, part)
        if is_paperwork(path.name):
            yield label
        elif not any(map(is_hidden, path.parts)):
            inner = Stream(label, file, allowance.spend, stream.is_piped)
            yield from _unpacked(inner, allowance, depth + 1)


def _members(stream: Stream) -> Iterator[tuple[str | None, Any]]:
    """Yield each member's name, which is empty in a compressed file and None for a workbook."""
    with _damage_named(stream.label):
        for magic, decompress in _DECOMPRESSORS.items():
            if re.match(magic, stream.opening):
                yield "", decompress(stream)
                return
        if not stream.opening.startswith(ZIP):
            with tarfile.open(fileobj=stream, mode="r|") as bundle:  # type: ignore[call-overload]
                yield from ((m.name, bundle.extractfile(m)) for m in bundle if m.isfile())
            while stream.read(1 << 20):
                pass  # a checksum at the end may show damage
            return
        data = stream.read()
        archive = zipfile.ZipFile(io.BytesIO(data))
        if "xl/workbook.xml" in archive.namelist():
            yield None, io.BytesIO(data)
        else:
            yield from ((m.filename, archive.open(m)) for m in archive.infolist() if not m.is_dir())
