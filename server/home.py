"""The folder that holds a private server's data, password and state."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import platformdirs
lazy from filelock import FileLock

from graphfriends.formats.files import whole_file
from graphfriends.model.errors import DatabaseError
from graphfriends.server.jars import NEO4J_VERSION

# Format 2 has the same files as 1, and may hold rules, blocks and forgotten people, which a release
# that knows only 1 would ignore.
FORMAT_VERSION = 2
LOOPBACK = "127.0.0.1"
_VERSIONS = {"format": FORMAT_VERSION, "neo4j": NEO4J_VERSION}


@dataclass(frozen=True)
class Instance:
    """One run of the server. `token` is on its command line, which tells it from a reused pid."""

    pid: int
    token: str
    bolt_port: int
    http_port: int
    ready: bool = False
    folder: str = ""  # where it ran, which in a copy of a home is not here

    @property
    def uri(self) -> str:
        return f"bolt://{LOOPBACK}:{self.bolt_port}"

    @property
    def browser(self) -> str:
        return f"http://{LOOPBACK}:{self.http_port}/browser/"


class Home:
    def __init__(self, path: str | Path | None = None) -> None:
        # What a command needs, to mean this home.
        self.as_option = (
            f" --home {shlex.quote(os.path.abspath(os.path.expanduser(path)))}" if path else ""
        )
        chosen = path or os.environ.get("GRAPHFRIENDS_HOME")
        default = platformdirs.user_data_path("graphfriends", appauthor=False)
        self.path = Path(chosen or default).expanduser().absolute()
        # All of ours is in this one folder, so that a home shared with other files is safe.
        self.neo4j = self.path / "private-neo4j"
        self.data = self.neo4j / "data"
        self.log = self.neo4j / "logs" / "console.log"
        self._format_file = self.neo4j / "format.json"
        self._instance_file = self.neo4j / "instance.json"
        self._password_file = self.neo4j / "password"
        self._token_file = self.neo4j / "token"

    @contextmanager
    def locked(self, wait: bool = True) -> Iterator[None]:
        """Hold off every other start, stop or swap, creating the home if need be."""
        try:
            self.check_version()
            self.path.mkdir(parents=True, exist_ok=True)
            if not any(self.path.iterdir()):
                self.path.chmod(0o700)
            self.neo4j.mkdir(0o700, exist_ok=True)
            self.neo4j.chmod(0o700)
            with FileLock(self.neo4j / "lock", blocking=wait):
                if not self.is_current():
                    _write(self._format_file, json.dumps(_VERSIONS))
                yield
        except OSError as error:
            raise DatabaseError(
                f"The private server cannot use {error.filename or self.path}: "
                f"{error.strerror or error}. Fix that, or set GRAPHFRIENDS_HOME to another folder."
            ) from error

    def is_current(self) -> bool:
        return _read_json(self._format_file) == _VERSIONS

    def check_version(self) -> None:
        if not self._format_file.exists():
            return

        def numbers(version: object) -> list[int]:
            return [int(part) for part in re.findall(r"\d+", str(version))]

        found = _read_json(self._format_file)
        if not {"format", "neo4j"} <= found.keys():
            raise DatabaseError(f"{self._format_file} is damaged. Restore it from a backup.")
        newer_format = numbers(found["format"]) > [FORMAT_VERSION]
        if newer_format or numbers(found["neo4j"]) > numbers(NEO4J_VERSION):
            raise DatabaseError(
                f"{self.path} was written by a newer graphfriends (format {found['format']}, Neo4j "
                f"{found['neo4j']}), and is left untouched. Upgrade graphfriends."
            )

    def password(self) -> str | None:
        with suppress(FileNotFoundError):
            return self._password_file.read_text().strip()
        return None

    def save_password(self, password: str) -> None:
        _write(self._password_file, password + "\n")

    def token(self) -> str:
        """Return what `serve` asks of its callers, making it if need be."""
        if chosen := os.environ.get("GRAPHFRIENDS_TOKEN", "").strip():
            return chosen
        if not self._kept_token():
            with self.locked():
                _write(self._token_file, (self._kept_token() or os.urandom(32).hex()) + "\n")
        return self._kept_token()

    def _kept_token(self) -> str:
        return self._token_file.read_text().strip() if self._token_file.exists() else ""

    def last_instance(self) -> Instance | None:
        with suppress(TypeError):
            return Instance(**_read_json(self._instance_file))
        return None

    def save_instance(self, instance: Instance) -> None:
        _write(self._instance_file, json.dumps(asdict(instance)))


def _read_json(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_text()))
    return {}


def _write(path: Path, text: str) -> None:
    with whole_file(path, 0o600) as draft, draft.open("w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
