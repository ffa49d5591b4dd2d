"""Reads all the input, checks it, and says how it was read."""

import hashlib
import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from graphfriends.formats.words import counted
from graphfriends.loader.friendships import Friendships, Tally, merge
from graphfriends.loader.reader.decide import decide
from graphfriends.loader.reader.dialect import Dialect
from graphfriends.loader.reader.documents import Document, documents_in, from_python
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.parse import Sheet, parse
from graphfriends.loader.reader.sources import contents_of
from graphfriends.loader.reader.text import Text, shortened
from graphfriends.model.errors import AmbiguousInput, BadInput
from graphfriends.model.results import LoadReport


@dataclass(frozen=True)
class Reading:
    graph: Friendships
    tally: Tally
    how: tuple[str, ...]  # a line a file
    paths: tuple[str, ...]

    def notes(self) -> tuple[str, ...]:
        return (*self.how, *_oddities(self.graph, self.tally))

    def report(self) -> LoadReport:
        return LoadReport(
            people=len(self.graph.names),
            friendships=len(self.graph),
            repeats=self.tally.repeats,
            self_friendships=self.tally.self_friendships,
            sample=self.tally.sample,
            notes=self.notes(),
        )

    def identity(self) -> str:
        """Name this input so that reading it again gives the same name."""
        if self.paths and all(os.path.isfile(p) or os.path.isdir(p) for p in self.paths):
            return "\n".join(sorted(os.path.abspath(path) for path in self.paths))
        digest = hashlib.sha256(self.graph.low.data)
        digest.update(self.graph.high.data)
        return f"<piped or in-memory data {digest.hexdigest()[:8]}>"


def read(sources: Iterable[Any], options: InputOptions) -> Reading:
    """Read paths, lists of paths, and Python values as one graph."""
    sources = [item for source in sources for item in (source if _is_paths(source) else [source])]
    paths = tuple(os.fspath(source) for source in sources if isinstance(source, str | Path))
    how: list[str] = []
    parts = []
    has_header = False
    for sheet, dialect in decided(_documents(sources, options, how), options):
        parts.append(parse(sheet, dialect))
        how.append(how_read(sheet.text.label, dialect, parts[-1].first_row, parts[-1].skipped))
        has_header |= bool(dialect.header)
        del sheet
    label = ", ".join(paths) or "the input"
    refuse_mixed_statuses(label, (part.statuses for part in parts))
    graph, tally = merge([part.listed for part in parts])
    filtered = any(part.skipped["filtered row"] for part in parts)
    refuse_emptiness(label, len(graph.names), len(graph), has_header, filtered, options)
    return Reading(graph, tally, tuple(how), paths)


def read_exclusions(source: Any) -> Friendships:
    """Read pairs that must not be suggested to each other. Every row counts."""
    reading = read([source], InputOptions(exclusions=True))
    for line in reading.how if reading.paths else ():
        logging.getLogger("graphfriends").info(line)
    return reading.graph


def _is_paths(source: Any) -> bool:
    is_list = isinstance(source, list | tuple) and len(source) > 0
    return is_list and isinstance(source[0], str | Path)


def _documents(sources: list[Any], options: InputOptions, how: list[str]) -> Iterator[Document]:
    for source in sources:
        if not isinstance(source, str | Path):
            if not hasattr(source, "__iter__") and not isinstance(source, pl.LazyFrame):
                raise BadInput(
                    f"Cannot load {source!r:.60}: give a path, pairs, a frame or a graph."
                )
            yield from_python(source)
            continue
        for content in contents_of(source):
            if content.data is None:
                how.append(f"{content.label}: passed over, by its name")
            else:
                yield from documents_in(content.label, content.data, options.encoding)


def decided(
    documents: Iterable[Document], options: InputOptions
) -> Iterator[tuple[Sheet, Dialect]]:
    """Give each document its dialect. One that is unclear alone, as a small part of Hadoop's
    output may be, is weighed together with the others that have no header."""
    unclear: list[tuple[Sheet, AmbiguousInput]] = []
    pooled: list[Text] = []
    for document in documents:
        sheet = Sheet(document.text)
        try:
            dialect = decide(document, sheet, options)
        except AmbiguousInput as error:
            if document.is_table:
                raise
            unclear.append((sheet, error))
            pooled.append(sheet.text)
            continue
        if not (dialect.header or dialect.preamble or document.is_table):
            pooled.append(sheet.text)
        yield sheet, dialect
    if not unclear:
        return
    together = Text("", b"\n".join(text.data[: text.size] for text in pooled))
    try:
        if len(pooled) == 1:
            raise unclear[0][1]
        dialect = decide(Document(together), Sheet(together), replace(options, header=False))
    except AmbiguousInput:
        raise unclear[0][1] from None
    for sheet, doubt in unclear:
        if "--layout" not in str(doubt):  # other files say nothing of this one's header
            raise doubt
        yield sheet, replace(dialect, preamble=0)


def refuse_mixed_statuses(label: str, found: Iterable[dict[str, set[str]]]) -> None:
    values_in = defaultdict[str, set[str]](set)
    for statuses in found:
        for column, values in statuses.items():
            values_in[column] |= values
    for column, values in values_in.items():
        if len(values) > 1:
            listed = sorted(values)[:10]
            raise AmbiguousInput(
                f"{label}: column {column} has several values ({', '.join(map(repr, listed))}), "
                f"so not every row may be a friendship. Choose with --where {column}=VALUE, "
                "once for each value to keep."
            )


def refuse_emptiness(
    label: str,
    people: int,
    friendships: int,
    has_header: bool,
    filtered: bool,
    options: InputOptions,
) -> None:
    if not people and options.exclusions:
        return
    if not people and filtered:
        raise BadInput(f"{label}: no row matches --where.")
    if not people and not has_header:
        raise BadInput(f"{label} is empty: it has no people and no friendships.")
    if not friendships and not has_header and not options.layout:
        raise AmbiguousInput(
            f"{label} gives {counted(people, 'person', 'people')} and not one friendship, so its "
            "separator may be unknown. If it really lists people only, pass --layout lists."
        )


def how_read(label: str, dialect: Dialect, first_row: str | None, skipped: Counter[str]) -> str:
    first = "no rows" if first_row is None else f"first row {shortened(first_row)!r}"
    counts = ", ".join(counted(count, what) for what, count in skipped.items())
    return f"{label}: {dialect}; {first}" + (f"; skipped {counts}" if counts else "")


def _oddities(graph: Friendships, tally: Tally) -> Iterator[str]:
    one_sided = len(graph) - tally.two_sided
    if 0 < one_sided < tally.two_sided:
        yield (
            f"{counted(one_sided, 'friendship')} listed by one side only, while most are listed "
            "by both. Each counts for both people."
        )
    words = graph.names.filter(~graph.names.str.contains("^[0-9]+$"))
    if 0 < len(words) * 20 <= len(graph.names):
        yield f"All names are numbers except {len(words):,}, such as {shortened(words[0])!r}."
    folded = words.str.normalize("NFKC").str.to_lowercase()
    if (folded != words).any() and (alike := folded.is_duplicated()).any():
        example = " and ".join(words.filter(folded == folded.filter(alike)[0]).head(3))
        yield (
            f"{alike.sum():,} names differ from another only by case or width, such as {example}. "
            "They are different people."
        )
