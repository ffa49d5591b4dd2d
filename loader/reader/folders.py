"""Which files of a folder are input, and what their paths say. Spark goes by the same rules."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePath
from urllib.parse import unquote

from graphfriends.model.errors import BadInput

# Given a path, returns each entry's name and whether it is a folder; or None if it is no folder.
Lister = Callable[[str], list[tuple[str, bool]] | None]

# What data sets are packed with, KONECT's `meta.` and `ent.` files among it.
_PAPERWORK = re.compile(r"(readme|licen[cs]e)(\.|$)|(meta|ent)\.", re.IGNORECASE)
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
# Such a table keeps its deleted rows in its files, and only its log says which they are.
_TABLE_LOGS = {"Delta": r"_delta_log", "Hudi": r"\.hoodie", "Iceberg": r".*\.metadata\.json(\.gz)?"}


def is_hidden(name: str) -> bool:
    return name.startswith(("_", "."))


def is_paperwork(name: str) -> bool:
    return bool(_PAPERWORK.match(name))


def local_entries(path: str) -> list[tuple[str, bool]] | None:
    if not os.path.isdir(path):
        return None
    with os.scandir(path) as entries:
        return [(entry.name, entry.is_dir()) for entry in entries]


def files_in(
    path: str, entries_of: Lister = local_entries, real_path: str | None = None
) -> list[tuple[str, bool]]:
    """Return the files at or below a path, and for each whether it is passed over by its name."""
    files = list(_walk(path, entries_of))
    if any(file.endswith(".parquet") for file, _ in files):
        _refuse_part_of_table(real_path or os.path.realpath(path), entries_of)
    return files


def _walk(path: str, entries_of: Lister) -> Iterator[tuple[str, bool]]:
    entries = entries_of(path)
    if entries is None:
        yield path, False
    for name, is_folder in sorted(entries or ()):
        refuse_table_log(path, name)
        entry = f"{path.rstrip('/')}/{name}"
        if is_hidden(name):
            continue
        if is_folder and not is_paperwork(name):
            yield from _walk(entry, entries_of)
        else:
            yield entry, is_paperwork(name)


def refuse_table_log(place: str, name: str) -> None:
    for kind, pattern in _TABLE_LOGS.items():
        if re.fullmatch(pattern, name):
            raise BadInput(
                f"{place} is part of a table in the {kind} format, whose files still hold the rows "
                "that were deleted. Export the table to plain Parquet, or read it with its own "
                "library and pass the frame in Python."
            )


def _refuse_part_of_table(path: str, entries_of: Lister) -> None:
    above = path.replace(os.sep, "/")
    while above := above.rpartition("/")[0]:
        for name in ("_delta_log", ".hoodie", "metadata"):
            with suppress(OSError):  # we need not be allowed to look above the input
                if (entries := entries_of(f"{above}/{name}")) is not None:
                    for found in (name, *(entry for entry, _ in entries)):
                        refuse_table_log(path, found)


def folder_columns(file: str) -> dict[str, str]:
    """Return the columns that folders such as `status=blocked/` give every row of a file."""
    found = (re.fullmatch(r"([^=]+)=(.*)", name) for name in PurePath(file).parts[:-1])
    return {unquote(f[1]): "" if f[2] == _HIVE_NULL else unquote(f[2]) for f in found if f}
