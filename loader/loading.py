"""From sources into a store, with the guards against a `--replace` that would erase by accident."""

import dataclasses
import os
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.read import Reading, read
from graphfriends.model.errors import BadInput, BadUsage, NotConfirmed
from graphfriends.model.results import LoadReport
from graphfriends.store.writer import Writer

LARGE_REMOVAL = 0.1


def load(
    writer: Writer, sources: Iterable[Any], options: InputOptions, guard: "Guard"
) -> LoadReport:
    reading = read(sources, options)
    if guard.replace:
        _refuse_failed_dump(reading)
    command = _command_to_finish(reading, options, guard)
    loaded = writer.load(reading.snapshot, command, guard.approve if guard.replace else None)
    return dataclasses.replace(reading.report(), **vars(loaded))


def _command_to_finish(reading: Reading, options: InputOptions, guard: "Guard") -> str:
    paths = [os.path.abspath(path) if os.path.exists(path) else path for path in reading.paths]
    if not paths:
        return f"graph.load(...{', replace=True' if guard.replace else ''}), with the same data"
    words = ["graphfriends", "load", *paths, *options.as_arguments(), *guard.as_arguments()]
    return os.fsencode(shlex.join(words)).decode(errors="replace")


def _refuse_failed_dump(reading: Reading) -> None:
    if not len(reading.snapshot.names):
        raise BadInput(
            f"{', '.join(reading.paths) or 'The input'} holds nobody, so replacing would erase the "
            "whole graph. If that is what you want, run `graphfriends clear`."
        )
    for label in reading.cut_short:
        raise BadInput(
            f"{label} stops in the middle of a line, so it may have been cut short, and nothing "
            "was replaced. If it is whole, end its last line, or save it as a file."
        )


@dataclass(frozen=True)
class Guard:
    where: str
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
        return ["--replace", *limit] if self.replace else []

    def approve(self, people: int, friendships: int, share: float) -> None:
        removal = f"remove {friendships:,} friendships and {people:,} people from {self.where}"
        if self.max_removed is not None:
            if share > self.max_removed:
                raise NotConfirmed(
                    f"Nothing changed: this would {removal}. That is a share of {share:.3g}, and "
                    f"--max-removed allows {self.max_removed:g}."
                )
        elif share > LARGE_REMOVAL:
            ask = self.confirm
            if not (ask(f"This would {removal}.") if callable(ask) else ask):
                raise NotConfirmed(f"Nothing changed: it takes confirm=True to {removal}.")
