"""Joins small files that are written alike, since deciding on each takes longer than reading it."""

import io
import os
import re
from collections.abc import Iterable, Iterator

from graphfriends.loader.reader.column_words import role_of
from graphfriends.loader.reader.sources import OPENING_BYTES, Stream

# Up to this many files are each read, and reported, by themselves.
FEW_FILES = 200


def with_small_ones_joined(streams: Iterable[Stream | str]) -> Iterator[Stream | str]:
    alike: dict[object, list[tuple[str, bytes]]] = {}
    for count, stream in enumerate(streams):
        if isinstance(stream, str) or count < FEW_FILES or (likeness := _likeness(stream)) is None:
            yield stream
        else:
            alike.setdefault(likeness, []).append((stream.label, stream.opening))
    for files in alike.values():
        others = f" and {len(files) - 1:,} files like it, end to end" if files[1:] else ""
        yield Stream(
            files[0][0] + others,
            io.BytesIO(b"\n".join(data for _, data in files)),
            lambda size: None,
        )


def _likeness(stream: Stream) -> object:
    """Alike are files of one kind and folder whose lines have one shape, under the same header."""
    data = stream.opening
    if len(data) == OPENING_BYTES or re.search(rb"\0|^\s*[<\[\xef\xfe\xff]", data):
        return None
    lines = data.decode("latin-1").splitlines() or [""]
    is_record = lines[0].startswith("{")
    has_header = not is_record and any(map(role_of, re.findall(r"[^\W\d]+\b", lines[0])))
    shapes = {re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", line)) for line in lines[has_header:]}
    folder, name = os.path.split(stream.label)
    place = (
        folder if "=" in folder else "",
        os.path.splitext(name)[1] if not name[-1].isdigit() else "",
    )
    return (place, lines[0] * has_header, *shapes) if len(shapes) <= 1 else None
