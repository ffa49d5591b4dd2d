"""Reads all the input, checks it, and says how it was read."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import polars as pl

from graphfriends.graph.building import BOTH_SIDES, EdgeList, Tally, alone, merge
from graphfriends.graph.snapshot import Snapshot
from graphfriends.loader.reader.attribute_types import described
from graphfriends.loader.reader.blocks import parse
from graphfriends.loader.reader.cutting import Block, CutText
from graphfriends.loader.reader.dialect import Dialect
from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.documents import documents_in
from graphfriends.loader.reader.filters import refuse_doubtful_rows
from graphfriends.loader.reader.frames import from_python
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.parser import Parsed
from graphfriends.loader.reader.people import Known, read_people
from graphfriends.loader.reader.people_tables import people_document
from graphfriends.loader.reader.sides import refuse_one_sided, sides_matter
from graphfriends.loader.reader.small_files import with_small_ones_joined
from graphfriends.loader.reader.sources import streams_of
from graphfriends.loader.reader.text import shortened
from graphfriends.loader.reader.together import PeopleTables, decided, people_in
from graphfriends.model.arrays import Mask
from graphfriends.model.attributes import is_rule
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
    paths: tuple[str, ...]  # of the friendships
    cut_short: tuple[str, ...]  # the pipes whose last line, unlike their others, has no end
    has_header: bool
    listed: Mask | None  # who is in the file of people, if there is one

    def notes(self) -> tuple[str, ...]:
        return (*self.how, *_oddities(self.snapshot, self.tally))

    def report(self) -> LoadReport:
        snapshot = self.snapshot
        return LoadReport(
            people=len(snapshot.names),
            friendships=len(snapshot),
            repeats=self.tally.repeats,
            self_friendships=self.tally.self_friendships,
            sample=self.tally.sample,
            notes=self.notes(),
            attributes={name: described(one) for name, one in snapshot.attributes.items()},
            dated_friendships=snapshot.dated_count,
            links=snapshot.link_count,
        )


def read(
    sources: Iterable[Any],
    options: InputOptions,
    known: Known = lambda _: None,
    are_the_same_people: bool = False,
) -> Reading:
    """Read paths, lists of paths, and Python values as one graph. For a table of people alone,
    `known` tells who is in the graph that it is for, and the flag that some of them must be."""
    require_polars()
    sources = each_source(sources)
    paths = tuple(os.fspath(source) for source in sources if is_path(source))
    label = ", ".join(paths) or "the input"
    how: list[str] = []
    cut_short: list[str] = []
    parts, tables = _parsed(sources, options, how, cut_short)
    has_header = any(part.dialect.header for part in parts)
    filtered = any(part.skipped["filtered row"] for part in parts)
    edges = [parts.pop(0).edges for _ in range(len(parts))]
    people = None
    if options.people:
        # Beside friendships, the options that choose rows and sheets are about those.
        own = replace(options, where=(), sheet=None) if sources else options
        own = replace(own, holds="people", columns=None)
        if any(len(part.people) for part in edges):
            known, are_the_same_people = partial(_named_in, list(edges)), True
        documents = _documents(list(options.people), own, how, cut_short)
        people = read_people(documents, own, known, are_the_same_people)
        how += people.how
        del known
        edges.append(alone(people.names))
    snapshot, tally = merge(edges)
    if sources or not people:
        named = len(snapshot.names) * (len(snapshot) > 0 or not people)
        refuse_emptiness(label, named, len(snapshot), has_header, filtered, options)
    one_sided = len(snapshot) - tally.two_sided
    refuse_one_sided(label, tables, one_sided, tally.two_sided)
    if options.one_sided == "drop":
        how.append(f"Dropped {counted(one_sided, 'friendship')} that only one side lists.")
        snapshot = snapshot.with_friendships(tally.sides == BOTH_SIDES)
        kept = zip(
            snapshot.names_of(snapshot.low[:5]), snapshot.names_of(snapshot.high[:5]), strict=True
        )
        tally = replace(tally, sample=tuple(kept))
    listed = None
    if people:
        snapshot = snapshot.with_attributes(people.names, people.attributes)
        listed = snapshot.names.is_in(people.names.implode()).to_numpy()
    return Reading(snapshot, tally, tuple(how), paths, tuple(cut_short), has_header, listed)


def read_in_order(source: Any) -> list[tuple[str, str]]:
    """Return every pair as it is written, repeats too."""
    require_polars()
    how: list[str] = []
    parts, _ = _parsed(each_source([source]), InputOptions(holds="exclusions"), how, [])
    for line in how if is_path(source) else ():
        logging.getLogger("graphfriends").info(line)
    sides = ((p.edges.names[p.edges.people], p.edges.names[p.edges.friends]) for p in parts)
    return [pair for one, other in sides for pair in zip(one, other, strict=True) if pair[1]]


def _parsed(
    sources: list[Any], options: InputOptions, how: list[str], cut_short: list[str]
) -> tuple[list[Parsed], list[Dialect]]:
    """Also return the dialects of the tables in which a one-sided row may be no friendship."""
    people_tables: PeopleTables = []
    parts, tables = [], []
    for document, dialect in decided(
        _documents(sources, options, how, cut_short), options, people_tables
    ):
        _refuse_rules_passed_over(document, dialect, options)
        parts.append(parse(document, dialect, options))
        tables += [dialect] * sides_matter(document, dialect, options)
        del document
    for table, doubt in people_tables:
        _refuse_rules_passed_over(table, doubt.dialect, replace(options, people=()))
    parts += [people_in(table, doubt, parts, options) for table, doubt in people_tables]
    how += [how_read(part.label, part.dialect, part.first_row, part.skipped) for part in parts]
    label = ", ".join(map(os.fspath, filter(is_path, sources))) or "the input"
    refuse_doubtful_rows(label, (part.seen for part in parts), options.holds)
    return parts, tables


def _refuse_rules_passed_over(document: Document, dialect: Dialect, options: InputOptions) -> None:
    if options.holds == "friendships" and not options.people:
        for title in filter(is_rule, dialect.header):
            raise BadInput(
                f"{document.label}: its column {title} would be passed over, and hide nobody.",
                "Pass a table of people with --people, also if it holds the friendships too.",
            )


def _named_in(edges: list[EdgeList], names: list[str]) -> list[str]:
    named = pl.concat(part.names for part in edges)
    return named.filter(named.is_in(names) & (named != "")).unique().to_list()


def _documents(
    sources: list[Any], options: InputOptions, how: list[str], cut_short: list[str]
) -> Iterator[Document]:
    for source in sources:
        if not is_path(source):
            yield (people_document if options.holds == "people" else from_python)(source, options)
    streams = (stream for source in filter(is_path, sources) for stream in streams_of(source))
    for stream in with_small_ones_joined(streams):
        if isinstance(stream, str):
            how.append(f"{stream}: passed over, by its name")
            continue
        for document in documents_in(stream, options):
            if stream.is_piped and isinstance(document.first, CutText):
                document = replace(
                    document, rest=_noting_a_cut(document.first, document.rest, cut_short)
                )
            yield document


def _noting_a_cut(first: CutText, rest: Iterable[Block], cut_short: list[str]) -> Iterator[Block]:
    last: Block = first
    for last in rest:
        yield last
    assert isinstance(last, CutText)
    has_ends = b"\n" in first.text.data or b"\r" in first.text.data
    if has_ends and last.text.size and last.text.data[last.text.size - 1] not in b"\r\n":
        cut_short.append(first.label)


def refuse_emptiness(
    label: str,
    people: int,
    friendships: int,
    has_header: bool,
    filtered: bool,
    options: InputOptions,
) -> None:
    if not people and options.holds != "friendships":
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
    first = "no rows" if first_row is None else f"first row {first_row!r}"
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
