"""Finds input on any file system that Spark knows, by the rules that hold on one machine.

pyspark has no file system calls of its own, so these go to Hadoop's.
"""

import codecs
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

from graphfriends.loader.reader.documents import is_parquet, text_kind
from graphfriends.loader.reader.folders import files_in, is_hidden
from graphfriends.loader.reader.sources import is_packed
from graphfriends.model.errors import BadInput

OPENING_BYTES = 8192
_WILDCARD = re.compile(r"[\\*?\[\]{}]")


@dataclass(frozen=True)
class File:
    path: str
    kind: Literal["text", "json", "parquet"]
    encoding: str | None = None
    schema: str = ""  # a Parquet file's columns

    @property
    def literal_path(self) -> str:
        """Spark takes every path for a pattern."""
        return _WILDCARD.sub(r"\\\g<0>", self.path)


def key_of(path: str) -> str:
    """Name a file the same way from Hadoop's spelling of its path, and from a URI."""
    return path.partition(":")[2].lstrip("/")


def key_of_uri(uri: str) -> str:
    parts = urlsplit(uri)
    return unquote(parts.netloc + parts.path).lstrip("/")


class FileSystems:
    def __init__(self, spark: SparkSession) -> None:
        session: Any = spark
        self._apache = session._jvm.org.apache
        self._settings = session._jsparkSession.sessionState().newHadoopConf()
        self._path_type = self._apache.hadoop.fs.Path

    def located(self, name: str) -> tuple[Any, Any]:
        """Return a path's file system, and the whole path."""
        path = self._path_type(name)
        try:
            system = path.getFileSystem(self._settings)
        except Exception as error:  # pyspark gives Java's errors types of its own
            if not re.search("ClassNotFound|No FileSystem for scheme", str(error)):
                raise
            version = self._apache.hadoop.util.VersionInfo.getVersion()
            raise BadInput(
                f"Spark has no connector for {name}.",
                f"For s3a://, start it with --packages org.apache.hadoop:hadoop-aws:{version}; "
                "the page on Spark says how.",
            ) from error
        return system, system.makeQualified(path)

    def real(self, name: str) -> str:
        """Return the whole path, with any symbolic links followed."""
        path = str(self.located(name)[1])
        scheme, _, rest = path.partition(":")
        return f"file:{os.path.realpath(rest)}" if scheme == "file" else path

    def entries(self, name: str) -> list[tuple[str, bool]] | None:
        system, path = self.located(name)
        try:
            if not system.isDirectory(path):
                return None
            return [(e.getPath().getName(), e.isDirectory()) for e in system.listStatus(path)]
        except Py4JJavaError as error:
            raise OSError(0, error.java_exception.getMessage(), name) from error

    def expanded(self, given: str) -> list[str]:
        """A path that exists is meant as it stands, and any other as a pattern."""
        system, path = self.located(given)
        if system.exists(path):
            return [str(path)]
        matches = [match.getPath() for match in system.globStatus(path) or ()]
        if found := [str(match) for match in matches if not is_hidden(match.getName())]:
            return found
        raise BadInput(f"Cannot read {given}: No such file or directory.")

    def matches(self, pattern: str, name: str) -> bool:
        system, path = self.located(pattern)
        if system.exists(path):
            return False
        glob = self._apache.hadoop.fs.GlobPattern(self.real(pattern))
        return bool(glob.matches(name) or glob.matches(f"{name}/part-0"))

    def files(self, paths: Iterable[str]) -> list[str]:
        roots = [root for given in paths for root in self.expanded(given)]
        found = (pair for root in roots for pair in files_in(root, self.entries, self.real(root)))
        return list(dict.fromkeys(file for file, is_passed_over in found if not is_passed_over))

    def inspected(self, name: str, encoding: str | None) -> File:
        """Tell what a file is by its content, and refuse what cannot be cut into lines or rows."""
        system, path = self.located(name)
        codec = self._apache.hadoop.io.compress.CompressionCodecFactory(self._settings).getCodec(
            path
        )
        stream = system.open(path)
        try:
            opening = bytes(
                (codec.createInputStream(stream) if codec else stream).readNBytes(OPENING_BYTES)
            )
        finally:
            stream.close()
        if is_parquet(opening) and not codec:
            footer = self._apache.parquet.hadoop.ParquetFileReader.readFooter(self._settings, path)
            return File(name, "parquet", schema=footer.getFileMetaData().getSchema().toString())
        is_wide = opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or 0 in opening
        if is_wide or is_packed(opening):
            raise BadInput(
                f"Spark cannot read {name}. Use Parquet, or text in an encoding that extends "
                "ASCII: plain, or compressed and named .gz or .bz2."
            )
        if opening.startswith(codecs.BOM_UTF8):
            encoding = "utf-8"  # Spark drops the mark before a task can see it
        kind: Any = text_kind(name, opening.decode("utf-8-sig", "replace"))
        if kind not in ("json", "text"):
            raise BadInput(
                f"Spark cannot read {name}, which is {kind}. Export it to Parquet first."
            )
        return File(name, kind, encoding)
