"""The part of `FriendGraph` for looking around: chains, lists of people, and pictures."""

from collections.abc import Iterable
from pathlib import Path
from typing import Unpack, overload

lazy import networkx as nx
lazy import polars as pl

from graphfriends._questions import Questions
from graphfriends.formats.output import Format
from graphfriends.model.conditions import Where
from graphfriends.model.errors import BadUsage
from graphfriends.model.names import Person
from graphfriends.model.requests import PeopleRequest, Sort, SuggestKeywords, SuggestRequest
lazy from graphfriends.formats.interchange import as_networkx
lazy from graphfriends.picture import gathering
lazy from graphfriends.picture.picture import Picture, check_picture_file


class Looking(Questions):
    def path(self, person: Person, other: Person) -> list[str]:
        """Return the shortest chain of friends with its two ends, or nothing if there is none. Of
        several it is the first by the order of names. No private person is a step in it."""
        return self._engine.path(self._engine.name_of(person), self._engine.name_of(other))

    @overload
    def people(
        self,
        *,
        only: Where = (),
        alone: bool = False,
        sort: Sort = "name",
        limit: int = 0,
        show: str | Iterable[str] = (),
    ) -> pl.DataFrame: ...
    @overload
    def people(
        self,
        *,
        only: Where = (),
        alone: bool = False,
        sort: Sort = "name",
        limit: int = 0,
        show: str | Iterable[str] = (),
        output: str | Path,
        format: Format | None = None,
    ) -> None: ...
    def people(
        self,
        *,
        only: Where = (),
        alone: bool = False,
        sort: Sort = "name",
        limit: int = 0,
        show: str | Iterable[str] = (),
        output: str | Path | None = None,
        format: Format | None = None,
    ) -> pl.DataFrame | None:
        """Return everyone with their number of friends, whatever their privacy settings."""
        request = PeopleRequest(alone, sort, limit)
        choice = SuggestRequest.of(0, False, only=only, show=show)
        return self._delivered(lambda: self._engine.people(request, choice), output, format)

    def draw(
        self,
        person: Person | None = None,
        other: Person | None = None,
        *,
        color_by: str | None = None,
        output: str | Path | None = None,
        limit: int = SuggestRequest.limit,
        **options: Unpack[SuggestKeywords],
    ) -> Picture:
        """Return a picture of a person's friends and suggestions, of what joins two people, or of
        the whole graph, and save it if there is an `output`. It obeys the privacy rules. For one
        person it takes the options of `suggest`."""
        engine, request = self._engine, SuggestRequest.of(limit, True, **options)
        names = [engine.name_of(one) for one in (person, other) if one is not None]
        if len(names) != 1 and request != SuggestRequest():
            raise BadUsage("The options of `suggest` go only with the picture of one person.")
        if len(set(names)) < len(names):
            raise BadUsage("Name two different people, or only one.")
        if output is not None:
            check_picture_file(Path(output))
            self._refuse_input(Path(output), [*request.exclude_pairs, options.get("model")])
        match names:
            case [name]:
                scene = gathering.around(engine, name, request)
            case [name, second]:
                scene = gathering.between(engine, name, second)
            case _:
                scene = gathering.whole(engine)
        picture = Picture(gathering.described(engine, scene, color_by))
        if output is not None:
            picture.save(output)
        return picture

    def to_networkx(self) -> nx.Graph:
        """Return everyone, also those alone or private, with their attributes. A friendship that
        has a date has `since`."""
        return as_networkx(self._engine.snapshot())
