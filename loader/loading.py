"""From sources into a store, with the guards against a `--replace` that would erase by accident."""

import os
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, get_args

import numpy as np

from graphfriends.graph.building import as_directed
from graphfriends.loader.reader.options import InputOptions, absolute
from graphfriends.loader.reader.people import Known
from graphfriends.loader.reader.read import Reading, read
from graphfriends.model.errors import BadInput, BadUsage, NotConfirmed
from graphfriends.model.exclusion_check import MANY_PAIRS, PAIRS_A_BLOCK
from graphfriends.model.links import TYPE_OF, LinkKind
from graphfriends.model.listing import is_path
from graphfriends.model.options import check_choice
from graphfriends.model.results import LoadReport
from graphfriends.store.replacing import Replacement
from graphfriends.store.writer import Writer

LARGE_REMOVAL = 0.1


def load(writer: Writer, sources: Sequence[Any], options: InputOptions, guard: Guard) -> LoadReport:
    reading = read_as(guard.kind, sources, options, writer.known)
    snapshot, scope = reading.snapshot, None
    if guard.replace:
        _refuse_failed_dump(reading, options, guard.kind)
        scope = Replacement(bool(sources) and not guard.kind, bool(options.people), guard.approve)
        snapshot = snapshot if reading.listed is None else snapshot.with_people(reading.listed)
    loaded = writer.load(snapshot, _command_to_finish(reading, options, guard), scope)
    unlisted = len(reading.snapshot.names) - len(snapshot.names)
    return replace(reading.report(), **vars(loaded), skipped_unlisted=unlisted)


def read_as(
    kind: LinkKind | None,
    sources: Sequence[Any],
    options: InputOptions,
    known: Known = lambda _: None,
) -> Reading:
    """Read friendships and people, or links of one kind in the direction written."""
    check_choice("kind", kind, (None, *get_args(LinkKind)))
    if not sources and (kind or not options.people):
        raise BadUsage("Name what to load: friendships, --people FILE, or both.")
    if kind is None:
        return read(sources, options, known)
    if options.people or options.since is not None or options.one_sided:
        raise BadUsage(f"--people, --since and --one-sided do not go with --as {kind}.")
    reading = read(sources, replace(options, holds=kind))
    pairs, links = reading.snapshot, as_directed(reading.snapshot, reading.tally.sides)
    names = pairs.names.gather_every(len(pairs.names) // PAIRS_A_BLOCK + 1).to_list()
    if len(pairs) >= MANY_PAIRS and known(names) == []:
        raise BadInput(
            f"None of these {kind} is about a person of this graph: {names[0]!r}, for one, is "
            "unknown. Write the names as the graph has them, or load the people first."
        )
    people = pairs.with_friendships(np.zeros(len(pairs), bool))
    snapshot = replace(people, links={TYPE_OF[kind]: links})
    return replace(reading, snapshot=snapshot, tally=replace(reading.tally, two_sided=0))


def as_command(words: Iterable[str]) -> str:
    return os.fsencode(shlex.join(["graphfriends", *words])).decode(errors="replace")


def _command_to_finish(reading: Reading, options: InputOptions, guard: Guard) -> str:
    if reading.paths or any(map(is_path, options.people)):
        paths = map(absolute, reading.paths)
        return as_command(["load", *paths, *options.as_arguments(), *guard.as_arguments()])
    given = {
        "people=...": options.people,
        f"kind={guard.kind!r}": guard.kind,
        "replace=True": guard.replace,
    }
    return f"graph.load({', '.join(['...', *filter(given.get, given)])}), with the same data"


def _refuse_failed_dump(reading: Reading, options: InputOptions, kind: LinkKind | None) -> None:
    """A table of links may well be empty, but a dump of one still has its header."""
    label = ", ".join(map(str, [*reading.paths, *filter(is_path, options.people)])) or "The input"
    is_empty = not len(reading.snapshot.names)
    if kind and is_empty and reading.paths and not reading.has_header:
        raise BadInput(
            f"{label} is empty, as after a failed dump. If there are no {kind}, give it a header."
        )
    lists_nobody = reading.listed is not None and not reading.listed.any()
    if (is_empty or lists_nobody) and not kind:
        raise BadInput(
            f"{label} holds nobody, so replacing would erase the whole graph. If that is what you "
            "want, run `graphfriends clear`."
        )
    for label in reading.cut_short:
        raise BadInput(
            f"{label} stops in the middle of a line, so it may have been cut short, and nothing "
            "was replaced. If it is whole, end its last line, or save it as a file."
        )


@dataclass(frozen=True)
class Guard:
    where: str
    kind: LinkKind | None
    replace: bool
    confirm: bool | Callable[[str], bool]
    max_removed: float | None

    def __post_init__(self) -> None:
        if self.max_removed is not None:
            if not self.replace:
                raise BadUsage("--max-removed goes with --replace: other loads remove nothing.")
            if not isinstance(self.max_removed, Real) or not 0 <= self.max_removed <= 1:
                raise BadUsage(f"--max-removed is a share from 0 to 1, not {self.max_removed!r}.")

    def as_arguments(self) -> list[str]:
        limit = [] if self.max_removed is None else [f"--max-removed={self.max_removed}"]
        return (["--as", self.kind] if self.kind else []) + (
            ["--replace", *limit] if self.replace else []
        )

    def approve(self, people: int, friendships: int, links: int, share: float) -> None:
        what = (
            f"{links:,} {self.kind}"
            if self.kind
            else f"{friendships:,} friendships and {people:,} people"
        )
        removal = f"remove {what} from {self.where}"
        if self.max_removed is not None:
            if share > self.max_removed:
                raise NotConfirmed(
                    f"Nothing changed: this would {removal}. That is a share of {share:.3g}, and "
                    f"--max-removed allows {self.max_removed:g}."
                )
        elif share > LARGE_REMOVAL:
            require_yes(self.confirm, removal)


def require_yes(confirm: bool | Callable[[str], bool], action: str) -> None:
    if not (confirm(f"This would {action}.") if callable(confirm) else confirm):
        raise NotConfirmed(f"Nothing changed: it takes confirm=True to {action}.")
