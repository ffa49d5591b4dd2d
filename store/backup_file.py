"""The file that a backup is kept in: a zip archive, whose checksums show any damage.

`manifest.json` has the format's version. People are numbered by their place in `names.json`, and
the `.npy` arrays refer to them so. A date is `{"iso": ...}`.
"""

import json
import os
import zipfile
from datetime import date
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphfriends.cypher.values import as_value
from graphfriends.formats.files import opened_whole
from graphfriends.graph.attribute import Attribute
from graphfriends.graph.building import numbered
from graphfriends.graph.csr import Links
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.errors import BadInput
from graphfriends.model.links import LINK_TYPES
from graphfriends.model.table import NULL
from graphfriends.store.forgotten import Hashes

KIND, FORMAT_VERSION = "graphfriends backup", 1
OWNER_ONLY = 0o600


class Contents(NamedTuple):
    snapshot: Snapshot
    forgotten: Hashes
    model: str | None = None  # its JSON, which has a version of its own


def write_backup(path: Path, contents: Contents) -> None:
    with opened_whole(path, OWNER_ONLY) as file:
        _write(file, contents)
        file.flush()
        if os.path.isfile(file.fileno()):
            os.fsync(file.fileno())


def _write(file: IO[bytes], contents: Contents) -> None:
    snapshot = contents.snapshot
    documents = {
        "manifest": {"kind": KIND, "format": FORMAT_VERSION, "dated": snapshot.since is not None},
        "names": snapshot.names.to_list(),
        "attributes": {name: one.values for name, one in snapshot.attributes.items()},
        "forgotten": sorted(contents.forgotten),
        "model": contents.model,
    }
    arrays: dict[str, NDArray[Any]] = {
        "FRIEND": np.stack([snapshot.low, snapshot.high]),
        **{type: np.stack(links) for type, links in snapshot.links.items()},
        **{f"attribute-{n}": one.codes for n, one in enumerate(snapshot.attributes.values())},
        **({} if snapshot.since is None else {"since": snapshot.since}),
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, document in documents.items():
            archive.writestr(f"{name}.json", json.dumps(document, default=_tagged))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def _tagged(value: date) -> dict[str, str]:
    return {"iso": value.isoformat()}


def read_backup(path: Path) -> Contents:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            if manifest["kind"] != KIND:
                raise ValueError("it is another program's")
            if manifest["format"] > FORMAT_VERSION:
                raise BadInput(
                    f"{path} was written by a newer graphfriends (backup format "
                    f"{manifest['format']}). Upgrade graphfriends."
                )
            return _read(archive)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
    except BadInput, MemoryError:
        raise
    except Exception as error:  # zipfile, zlib, json and numpy share no root error
        raise BadInput(
            f"{path} is damaged, or is no backup: {error!s:.100}. Nothing changed."
        ) from error


def _read(archive: zipfile.ZipFile) -> Contents:
    def document(name: str) -> Any:
        return json.loads(archive.read(f"{name}.json"))

    def array(name: str, dtype: type, least: int, beyond: int) -> Any:
        with archive.open(f"{name}.npy") as member:
            found = np.lib.format.read_array(member, allow_pickle=False)
            has_more = member.read(1)  # the checksum is tested at the end
        if has_more or found.dtype != dtype or ((found < least) | (found >= beyond)).any():
            raise ValueError(f"{name} does not fit the rest")
        return found

    names = pl.Series("name", document("names"), pl.String)
    pairs = {
        type: Links(*array(type, np.uint32, 0, len(names))) for type in ("FRIEND", *LINK_TYPES)
    }
    attributes = {
        name: Attribute(
            list(map(_value, values)), array(f"attribute-{n}", np.int32, NULL, len(values))
        )
        for n, (name, values) in enumerate(document("attributes").items())
    }
    is_dated = document("manifest")["dated"]
    since = array("since", np.int64, -(2**63), 2**63) if is_dated else None
    snapshot = Snapshot(names, *pairs.pop("FRIEND"), attributes, since, pairs)
    is_sorted = (np.diff(snapshot.keys()) > 0).all() and (snapshot.low < snapshot.high).all()
    if not (is_sorted and numbered(names)[0].equals(names)):
        raise ValueError("it is out of order")
    hashes = {(salt, hash) for salt, hash in document("forgotten")}
    return Contents(snapshot, hashes, document("model"))


def _value(written: Any) -> Any:
    return as_value(written) if isinstance(written, dict) else written
