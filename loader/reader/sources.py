"""From paths to contents: folders, standard input, archives and encodings."""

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
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO, Any

import webencodings

from graphfriends.loader.reader.folders import files_in, is_hidden, is_paperwork, refuse_table_log
from graphfriends.loader.reader.text import MAX_TEXT_BYTES, too_large
from graphfriends.model.errors import BadInput, BadUsage

STANDARD_INPUT = "standard input"
# Real friend lists shrink 3 to 30 times. Past this size and ratio an archive is a bomb.
FREE_UNPACKED_BYTES = 200 * 10**6
MAX_UNPACK_RATIO = 200
MAX_NESTING = 3

_DECOMPRESSORS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
# A pipe that is read a second time is empty, which would pass for a file with no rows.
_drained: set[tuple[int, int]] = set()


@dataclass(frozen=True)
class Content:
    """One unpacked file; `data` is None for one that is passed over."""

    label: str
    data: bytes | None
    is_piped: bool = False


def contents_of(path: str | Path) -> Iterator[Content]:
    label = os.fspath(path)
    try:
        if label == "-":
            yield from _contents(STANDARD_INPUT, sys.stdin.buffer, is_shared=True)
            return
        for label, is_passed_over in files_in(os.fspath(path)):
            if is_passed_over:
                yield Content(label, None)
                continue
            with open(label, "rb") as file:
                yield from _contents(label, file, is_shared=False)
    except OSError as error:
        cause = error.strerror or error
        raise BadInput(f"Cannot read {error.filename or label}: {cause}.") from error


def _contents(label: str, file: IO[bytes], is_shared: bool) -> Iterator[Content]:
    """`is_shared` says that other readers of this file start where we stop."""
    status = None
    with suppress(io.UnsupportedOperation):  # a program may have replaced standard input
        status = os.fstat(file.fileno())
    size = status.st_size if status and stat.S_ISREG(status.st_mode) else 0
    if size > MAX_TEXT_BYTES:
        raise too_large(label)
    # A pipe or a device has no size, and perhaps no end.
    data = file.read() if size else _read_within(file, MAX_TEXT_BYTES, label)
    is_piped = not status or stat.S_ISFIFO(status.st_mode) or stat.S_ISSOCK(status.st_mode)
    if status and (is_shared or is_piped):
        identity = status.st_dev, status.st_ino
        if data:
            _drained.add(identity)
        elif identity in _drained:
            raise BadUsage(f"Cannot read {label} a second time. Give one of the two as a file.")
    for content in _unpacked(label, data):
        yield replace(content, is_piped=is_piped)


def _read_within(file: IO[bytes], limit: int, label: str) -> bytes:
    buffer = io.BytesIO()
    while chunk := file.read(1 << 24):
        buffer.write(chunk)
        if buffer.tell() > MAX_TEXT_BYTES:
            raise too_large(label)
        if buffer.tell() > limit:
            raise BadInput(
                f"{label} unpacks to over {MAX_UNPACK_RATIO} times its size, which is past the "
                "limit. If it is sound, unpack it yourself."
            )
    return buffer.getvalue()


def _unpacked(label: str, data: bytes) -> Iterator[Content]:
    room = max(FREE_UNPACKED_BYTES, MAX_UNPACK_RATIO * len(data))

    def unpack(label: str, data: bytes, depth: int) -> Iterator[Content]:
        nonlocal room
        members = _members(label, data)
        if members is None:
            yield Content(label, data)
            return
        if depth == MAX_NESTING:
            raise BadInput(f"{label} has archives nested more than {MAX_NESTING} deep.")
        for name, file in members:
            path = PurePosixPath(name)
            inner_label = f"{label}/{name}" if name else label
            for part in path.parts:
                refuse_table_log(label, part)
            if is_paperwork(path.name):
                yield Content(inner_label, None)
            elif not any(map(is_hidden, path.parts)):
                inner = _read_within(file, room, inner_label)
                room -= len(inner)
                yield from unpack(inner_label, inner, depth + 1)

    try:
        yield from unpack(label, data, 0)
    except (*_DAMAGE, RuntimeError, ValueError) as error:  # zipfile's for passwords and bad names
        raise BadInput(f"{label} is damaged, truncated or locked: {error}.") from error


def is_packed(opening: bytes) -> bool:
    is_compressed = any(re.match(magic, opening) for magic in _DECOMPRESSORS)
    return is_compressed or opening.startswith(_ZIP) or _is_tar(opening)


def _is_tar(data: bytes) -> bool:
    return data[257:263] in (b"ustar\0", b"ustar ") and 0 in data[:257]


def _members(label: str, data: bytes) -> Iterator[tuple[str, IO[bytes]]] | None:
    """Return what is packed in `data`, or None if it is no archive."""
    for magic, decompress in _DECOMPRESSORS.items():
        if re.match(magic, data):
            return iter([("", decompress(io.BytesIO(data)))])
    if data.startswith(_ZIP):
        archive = zipfile.ZipFile(io.BytesIO(data))
        if "xl/workbook.xml" in archive.namelist():
            if sum(member.file_size for member in archive.infolist()) > MAX_TEXT_BYTES:
                raise too_large(label)
            return None
        return ((m.filename, archive.open(m)) for m in archive.infolist() if not m.is_dir())
    if _is_tar(data):
        bundle = tarfile.TarFile(fileobj=io.BytesIO(data))
        return ((m.name, file) for m in bundle if m.isfile() and (file := bundle.extractfile(m)))
    return None


def decoded(label: str, data: bytes, encoding: str | None) -> str:
    try:
        text: str = webencodings.decode(data, encoding or "utf-8", errors="strict")[0]
    except LookupError as error:
        raise BadUsage(
            f"{encoding!r} is not an encoding. Try cp1252, gb18030 or utf-16."
        ) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(
            f"{label}, line {line}: not {encoding or 'UTF-8'} text.",
            "Unless it is a binary file, name its encoding: --encoding cp1252 (Western) or "
            "--encoding gb18030 (Chinese).",
        ) from error
    return text
