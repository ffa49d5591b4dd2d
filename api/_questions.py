"""The reading half of `FriendGraph`."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack, overload

lazy import polars as pl

from graphfriends.engines.engine import Engine
from graphfriends.formats.output import Format, Output
from graphfriends.loader.reader.overlap import refuse_output_in_input
from graphfriends.loader.reader.values import sides_of
from graphfriends.model.attributes import Value
from graphfriends.model.errors import BadUsage
from graphfriends.model.listing import is_frame, is_path, one_or_more
from graphfriends.model.names import Person
from graphfriends.model.rankings import Rank
from graphfriends.model.requests import (
    CommonRequest,
    EvaluateRequest,
    Hiding,
    Pairs,
    SuggestKeywords,
    SuggestRequest,
    attribute_list,
)
from graphfriends.model.results import Evaluation, Health, Score, Stats, Suggestion
from graphfriends.model.table import Table
lazy from graphfriends.formats.frames import as_frame
lazy from graphfriends.loader.reader.excluded import without_options
lazy from graphfriends.loader.reader.read import read_in_order


class Questions:
    def __init__(self, engine: Engine, inputs: Sequence[str] = ()) -> None:
        self._engine = engine
        self._inputs = inputs  # the paths that it was read from

    def friends(self, person: Person) -> list[str]:
        """Return a person's friends, in the order of names, private or not."""
        return self._engine.friends(self._engine.name_of(person))

    def common(self, person: Person, other: Person, *more: Person) -> list[str]:
        """Return the friends that all of them share, but for the private. They need not be friends
        themselves."""
        names = dict.fromkeys(map(self._engine.name_of, (person, other, *more)))
        return self._engine.common(list(names))

    def attributes(
        self, people: Person | Iterable[Person], show: str | Iterable[str]
    ) -> dict[str, dict[str, Value | None]]:
        """Return some attributes of each of these people, in one round trip."""
        names = list(map(self._engine.name_of, one_or_more("people", people)))
        return self._engine.attributes(names, attribute_list("show", show))

    def display_names(self, people: Iterable[Person]) -> dict[str, str]:
        """Return the `display_name` of those who have one."""
        return self._engine.display_names(
            list(map(self._engine.name_of, one_or_more("people", people)))
        )

    def score(
        self,
        person: Person,
        *others: Person | Iterable[Person],
        rank: Rank = "mutual",
        model: str | Path | None = None,
    ) -> list[Score]:
        """Return how a person stands to each of the others, in their order and in one round trip.
        Another who is unknown has the relation "unknown"."""
        name, listed = (
            self._engine.name_of(person),
            [o for some in others for o in one_or_more("others", some)],
        )
        request = SuggestRequest.of(0, True, rank=rank, model=model)
        rows = self._engine.score([(name, self._engine.name_of(o)) for o in listed], request)
        if all(row.relation == "unknown" for row in rows):
            self._engine.require([name])
        return rows

    def score_pairs(
        self, pairs: Any, *, rank: Rank = "mutual", model: str | Path | None = None
    ) -> list[Score]:
        """Like `score` for pairs, a frame or a file, in which either person may be unknown."""
        request = SuggestRequest.of(0, True, rank=rank, model=model)
        if is_path(pairs) or is_frame(pairs):
            with without_options():
                return self._engine.score(read_in_order(pairs), request)
        sides = (map(self._engine.name_of, side) for side in sides_of(pairs))
        return self._engine.score(list(zip(*sides, strict=True)), request)

    def suggest(
        self, person: Person, limit: int = 10, **options: Unpack[SuggestKeywords]
    ) -> list[Suggestion]:
        """Return whom a person should meet, best first. A limit of 0 gives everyone.

        Options: `rank`, `model` (a file), `min_mutual`, `offset`, `fill` ("popular" or "similar"),
        `show` (attributes), and what applies before the limit: `only` (conditions), `same`
        (attributes), `exclude` (people), `exclude_pairs` (anything that `load` takes) and
        `exclude_relationship` (types).
        """
        found = self._engine.suggest_at_once(person, limit, options)
        if found is None:
            (found,) = self.suggest_each([person], limit, **options).values()
            self._engine.expect(options)
        return found

    def suggest_each(
        self, people: Person | Iterable[Person], limit: int = 10, **options: Unpack[SuggestKeywords]
    ) -> dict[str, list[Suggestion]]:
        """Like `suggest` for several people, reading the exclusions once."""
        request = SuggestRequest.of(limit, True, **options)
        return self._engine.suggest(one_or_more("people", people), request)

    @overload
    def suggest_all(
        self, limit: int = 10, *, via: bool = False, **options: Unpack[SuggestKeywords]
    ) -> pl.DataFrame: ...
    @overload
    def suggest_all(
        self,
        limit: int = 10,
        *,
        via: bool = False,
        output: str | Path,
        format: Format | None = None,
        **options: Unpack[SuggestKeywords],
    ) -> None: ...
    def suggest_all(
        self,
        limit: int = 10,
        *,
        via: bool = False,
        output: str | Path | None = None,
        format: Format | None = None,
        **options: Unpack[SuggestKeywords],
    ) -> pl.DataFrame | None:
        """Return everyone's suggestions as a frame, or stream them to the file `output`."""
        request = SuggestRequest.of(limit, via, **options)
        also_read = *request.exclude_pairs, options.get("model")
        return self._delivered(lambda: self._engine.suggest_all(request), output, format, also_read)

    @overload
    def common_all(
        self, pairs: Pairs = "friends", *, min_mutual: int = 0, lists: bool = True
    ) -> pl.DataFrame: ...
    @overload
    def common_all(
        self,
        pairs: Pairs = "friends",
        *,
        min_mutual: int = 0,
        lists: bool = True,
        output: str | Path,
        format: Format | None = None,
    ) -> None: ...
    def common_all(
        self,
        pairs: Pairs = "friends",
        *,
        min_mutual: int = 0,
        lists: bool = True,
        output: str | Path | None = None,
        format: Format | None = None,
    ) -> pl.DataFrame | None:
        """Return the common friends of every friendship or, with `pairs="any"`, of every pair
        that has some. `lists=False` gives only their number, which is quicker."""
        request = CommonRequest(pairs, min_mutual, lists)
        return self._delivered(lambda: self._engine.common_all(request), output, format)

    @overload
    def export(self) -> pl.DataFrame: ...
    @overload
    def export(self, output: str | Path, format: Format | None = None) -> None: ...
    def export(
        self, output: str | Path | None = None, format: Format | None = None
    ) -> pl.DataFrame | None:
        """Return every friendship once. A person alone has a null friend. If any has a
        date, there is a column `since`. A GraphML file has people's attributes too."""
        if (
            output is not None
            and (chosen := Output.choose(output, format, True)).format == "graphml"
        ):
            self._refuse_input(chosen.path)
            chosen.write_graph(self._engine.snapshot())
            return None
        return self._delivered(self._engine.export, output, format)

    def health(self) -> Health:
        """Return whether the graph can be used just now, and how fresh a replica is."""
        return self._engine.health()

    def stats(self) -> Stats:
        return self._engine.stats()

    def evaluate(
        self,
        limit: int = 10,
        hide: float = 0.1,
        seed: int = 1,
        *,
        split: Hiding = "random",
        attributes: str | Iterable[str] = (),
    ) -> list[Evaluation]:
        """Hide a share of the friendships, in memory only, and measure how many of them each
        ranking finds again. `split="time"` hides the newest. The learned ranking is trained on the
        rest, and on the `attributes` that are named."""
        named = attribute_list("attributes", attributes)
        return self._engine.evaluate(EvaluateRequest(limit, hide, seed, split, named))

    def _delivered(
        self,
        make: Callable[[], Table],
        output: str | Path | None,
        format: Format | None,
        also_read: Iterable[Any] = (),
    ) -> pl.DataFrame | None:
        if output is not None:
            chosen = Output.choose(output, format)
            self._refuse_input(chosen.path, also_read)
            chosen.write(replace(make(), display_names=self._engine.display_names))
            return None
        if format is not None:
            raise BadUsage("A format is for a file: pass output too.")
        return as_frame(make())

    def _refuse_input(self, output: Path | None, also_read: Iterable[Any] = ()) -> None:
        refuse_output_in_input(output, [*self._inputs, *map(os.fspath, filter(is_path, also_read))])
