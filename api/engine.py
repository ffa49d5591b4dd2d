"""What `FriendGraph` asks of a graph, wherever it is kept."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypedDict

from graphfriends.model.hints import Directory
from graphfriends.model.names import Person
from graphfriends.model.ranking import Fill, Rank, Wanted
from graphfriends.model.results import Suggestion

if TYPE_CHECKING:
    import polars as pl

    from graphfriends.loader.friendships import Friendships

    Links = tuple[pl.Series, pl.Series]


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
    pairs: "list[Friendships]"

    def names_for(self, name: str) -> list[str]:
        return self.names + [other for pairs in self.pairs for other in pairs.friends_of(name)]


class Engine(Directory, Protocol):
    def name_of(self, person: Person) -> str: ...

    def suggest(self, name: str, wanted: Wanted, exclusions: Exclusions) -> list[Suggestion]: ...

    def common(self, names: list[str]) -> list[str]:
        """Return the friends that all of them have: for one person, all their friends."""

    def snapshot(self) -> "Friendships":
        """Return the graph as it is now, even in the middle of a load."""

    def settled(self, types: list[str]) -> "tuple[Friendships, dict[str, Links]]":
        """Return the graph as no load has half changed it, with its links of these types."""

    def close(self) -> None: ...
