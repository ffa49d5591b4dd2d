"""Downloads Neo4j Community as the jars that `jars.txt` pins, once a user."""

import hashlib
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import platformdirs
lazy import requests
lazy from jgo.constants import MAVEN_CENTRAL_URL
lazy from requests.adapters import HTTPAdapter, Retry

from graphfriends.formats.files import whole_file
from graphfriends.formats.progress import progress
from graphfriends.model.errors import DatabaseError
lazy from graphfriends.native.threads import in_order

NEO4J_VERSION = "5.26.30"
BROWSER_VERSION = "5.24.0"
PARALLEL_DOWNLOADS = 8
TIMEOUT_SECONDS = 30


class Jar(NamedTuple):
    sha256: str
    size: int
    path: str  # within a Maven repository

    @property
    def file_name(self) -> str:
        # Two groups may use one artifact name.
        return f"{self.sha256[:8]}-{self.path.rpartition('/')[2]}"


def pinned_jars() -> list[Jar]:
    lines = Path(__file__).with_name("jars.txt").read_text().splitlines()
    return [Jar(sha256, int(size), path) for sha256, size, path in map(str.split, lines)]


def pins_digest() -> str:
    return hashlib.sha256(repr(pinned_jars()).encode()).hexdigest()[:8]


def jar_folder() -> Path:
    """Return a folder that holds exactly the pinned jars, downloading what it lacks."""
    cache = platformdirs.user_cache_path("graphfriends", appauthor=False)
    folder = cache / f"neo4j-{NEO4J_VERSION}-{pins_digest()}"
    fetch_missing(pinned_jars(), folder)
    return folder


def fetch_missing(jars: list[Jar], folder: Path) -> None:
    def is_there(jar: Jar) -> bool:
        file = folder / jar.file_name
        return file.exists() and file.stat().st_size == jar.size

    missing = [jar for jar in jars if not is_there(jar)]
    if not missing:
        return
    repository = (os.environ.get("GRAPHFRIENDS_MAVEN_URL") or MAVEN_CENTRAL_URL).rstrip("/")
    size = sum(jar.size for jar in missing)
    logging.getLogger("graphfriends").warning(
        f"Downloading Neo4j Community {NEO4J_VERSION} ({size / 1e6:.0f} MB, GPL-3.0) to {folder}"
    )
    folder.mkdir(parents=True, exist_ok=True)
    with requests.Session() as session, progress("Downloading Neo4j", size) as advance:
        retry = Retry(total=3, backoff_factor=0.3, status_forcelist=(429, 500, 502, 503, 504))
        session.mount(repository, HTTPAdapter(max_retries=retry))

        def fetch(jar: Jar) -> None:
            try:
                _download(session, f"{repository}/{jar.path}", jar, folder, advance)
            except requests.RequestException as error:
                cause = type(error).__name__ if error.response is None else error.response.reason
                raise DatabaseError(
                    f"Cannot download {jar.path} ({cause}). Check the network, or name a Maven "
                    "mirror in GRAPHFRIENDS_MAVEN_URL."
                ) from error

        largest_first = sorted(missing, key=lambda jar: -jar.size)
        list(in_order(fetch, largest_first, PARALLEL_DOWNLOADS))


def _download(
    session: requests.Session, url: str, jar: Jar, folder: Path, advance: Callable[[int], None]
) -> None:
    digest = hashlib.sha256()
    with (
        session.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response,
        whole_file(folder / jar.file_name) as draft,
        draft.open("wb") as file,
    ):
        response.raise_for_status()
        for chunk in response.iter_content(1 << 18):
            digest.update(chunk)
            file.write(chunk)
            advance(len(chunk))
            if file.tell() > jar.size:
                break
        if digest.hexdigest() != jar.sha256:
            raise DatabaseError(
                f"{jar.path} does not match its pinned SHA-256, so it was not kept. Try again, or "
                "name another Maven mirror in GRAPHFRIENDS_MAVEN_URL."
            )
