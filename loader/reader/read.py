"""Reads all the input, checks it, and says how it was read."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from graphfriends.graph.building import Tally, merge
from graphfriends.graph.snapshot import Snapshot
from graphfriends.loader.reader.decide import decide
from graphfriends.loader.reader.dialect import Dialect
from graphfriends.loader.reader.documents import Document, documents_in, from_python
from graphfriends.loader.reader.filters import refuse_doubtful_rows, with_filters
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.parse import CutText, parse
from graphfriends.loader.reader.sources import contents_of
from graphfriends.loader.reader.text import Text, shortened
from graphfriends.model.errors import AmbiguousInput, BadInput
from graphfriends.model.listing import each_source, is_path
from graphfriends.model.results import LoadReport
from graphfriends.model.words import counted
from graphfriends.native.forks import require_polars


@dataclass(frozen=True)
class Reading:
    snapshot: Snapshot
    tally: Tally
    how: tuple[str, ...]  # a line a file
    paths: tuple[str, ...]
    cut_short: tuple[str, ...]  # the pipes whose last line, unlike their others, has no end

    def notes(self) -> tuple[str, ...]:
        return (*self.how, *_oddities(self.snapshot, self.tally))

    def report(self) -> LoadReport:
        return LoadReport(
            people=len(self.snapshot.names),
            friendships=len(self.snapshot),
            repeats=self.tally.repeats,
            self_friendships=self.tally.self_friendships,
            sample=self.tally.sample,
            notes=self.notes(),
        )


def read(sources: Iterable[Any], options: InputOptions) -> Reading:
    """Read paths, lists of paths, and Python values as one graph."""
    require_polars()
    sources = each_source(sources)
    paths = tuple(os.fspath(source) for source in sources if is_path(source))
    how: list[str] = []
    cut_short: list[str] = []
    parts = []
    has_header = False
    for cut_text, dialect in decided(_documents(sources, options, how, cut_short), options):
        parts.append(parse(cut_text, dialect))
        how.append(how_read(cut_text.text.label, dialect, parts[-1].first_row, parts[-1].skipped))
        has_header |= bool(dialect.header)
        del cut_text
    label = ", ".join(paths) or "the input"
    refuse_doubtful_rows(label, (part.seen for part in parts))
    snapshot, tally = merge([part.listed for part in parts])
    filtered = any(part.skipped["filtered row"] for part in parts)
    refuse_emptiness(label, len(snapshot.names), len(snapshot), has_header, filtered, options)
    return Reading(snapshot, tally, tuple(how), paths, tuple(cut_short))


def _documents(
    sources: list[Any], options: InputOptions, how: list[str], cut_short: list[str]
) -> Iterator[Document]:
    for source in sources:
        if not is_path(source):
            yield from_python(source)
            continue
        for content in contents_of(source):
            if content.data is None:
                how.append(f"{content.label}: passed over, by its name")
                continue
            for document in documents_in(content.label, content.data, options.encoding):
                if content.is_piped and not document.is_table and document.text.lacks_last_end():
                    cut_short.append(content.label)
                yield document


def decided(
    documents: Iterable[Document], options: InputOptions
) -> Iterator[tuple[CutText, Dialect]]:
    """Give each document its dialect. One that is unclear alone, as a small part of Hadoop's
    output may be, is weighed together with the others that have no header."""
    unclear: list[tuple[Document, AmbiguousInput]] = []
    pooled: list[Text] = []
    for document in documents:
        cut_text = CutText(document.text)
        try:
            dialect = decide(document, cut_text, options)
        except AmbiguousInput as error:
            if document.is_table:
                raise
            unclear.append((document, error))
            pooled.append(cut_text.text)
            continue
        if not (dialect.header or dialect.preamble or document.is_table):
            pooled.append(cut_text.text)
        has_lines = len(cut_text.lines(dialect)[0]) > 0
        yield cut_text, with_filters(document, dialect, options) if has_lines else dialect
    if not unclear:
        return
    joined = Text("", b"\n".join(text.data[: text.size] for text in pooled))
    try:
        if len(pooled) == 1:
            raise unclear[0][1]
        together = replace(unclear[0][0], text=joined)
        dialect = decide(together, CutText(joined), replace(options, header=False))
    except AmbiguousInput:
        raise unclear[0][1] from None
    for document, doubt in unclear:
        if "--layout" not in doubt.advice:  # other files say nothing of this one's header
            raise doubt
        yield CutText(document.text), with_filters(document, replace(dialect, preamble=0), options)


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
            "separator may be unknown.",
            "If it really lists people only, pass --layout lists.",
        )


def how_read(label: str, dialect: Dialect, first_row: str | None, skipped: Counter[str]) -> str:
    first = "no rows" if first_row is None else f"first row {shortened(first_row)!r}"
    counts = ", ".join(counted(count, what) for what, count in skipped.items())
    return f"{label}: {dialect}; {first}" + (f"; skipped {counts}" if counts else "")


def _oddities(snapshot: Snapshot, tally: Tally) -> Iterator[str]:
    one_sided = len(snapshot) - tally.two_sided
    if 0 < one_sided < tally.two_sided:
        yield (
            f"{counted(one_sided, 'friendship')} listed by one side only, while most are listed "
            "by both. Each counts for both people."
        )
    words = snapshot.names.filter(~snapshot.names.str.contains("^[0-9]+$"))
    if 0 < len(words) * 20 <= len(snapshot.names):
        yield f"All names are numbers except {len(words):,}, such as {shortened(words[0])!r}."
    folded = words.str.normalize("NFKC").str.to_lowercase()
    if (folded != words).any() and (alike := folded.is_duplicated()).any():
        example = " and ".join(words.filter(folded == folded.filter(alike)[0]).head(3))
        yield (
            f"{alike.sum():,} names differ from another only by case or width, such as {example}. "
            "They are different people."
        )
