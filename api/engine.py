"""What `FriendGraph` asks of a graph, wherever it is kept."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypedDict

from graphfriends.model.names import Person
from graphfriends.model.ranking import Fill, Rank, Wanted
from graphfriends.model.results import Suggestion

if TYPE_CHECKING:
    import polars as pl

    from graphfriends.loader.friendships import Friendships


class SuggestKeywords(TypedDict, total=False):
    min_mutual: int
    rank: Rank
    fill: Fill | None
    exclude: Person | Iterable[Person]
    exclude_pairs: Any
    exclude_relationship: str | Iterable[str]


@dataclass(frozen=True)
class Exclusions:
    names: list[str]
    types: list[str]
    pairs: "Friendships | None"


class Engine(Protocol):
    def name_of(self, person: Person) -> str: ...

    def suggest(self, name: str, wanted: Wanted, exclusions: Exclusions) -> list[Suggestion]: ...

    def common(self, names: list[str]) -> list[str]:
        """Return the friends that all of them have: for one person, all their friends."""

    def snapshot(self) -> "Friendships": ...

    def links(self, type: str) -> "tuple[pl.Series, pl.Series]": ...

    def close(self) -> None: ...
