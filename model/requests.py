"""What a caller asks for. One such value reaches every engine."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, Unpack, get_args

from graphfriends.model.attributes import RULES, Value, comparable
from graphfriends.model.conditions import Condition, Test, Where, conditions_in, value_test
from graphfriends.model.errors import BadUsage
from graphfriends.model.learned import MOST_ATTRIBUTES, Model, Network
from graphfriends.model.listing import each_source, one_or_more
from graphfriends.model.names import Person
from graphfriends.model.options import MAX_COUNT, check_choice, check_count
from graphfriends.model.rankings import LEARNED, RANKINGS, Rank, Ranking
from graphfriends.model.table import Columns, Kind, shown_columns

Fill = Literal["popular", "similar"]
Pairs = Literal["friends", "any"]
Sort = Literal["name", "friends"]
Hiding = Literal["random", "time"]


class SuggestKeywords(TypedDict, total=False):
    """The fields of `SuggestRequest`, as callers may give them."""

    min_mutual: int
    rank: Rank
    model: str | Path | None
    fill: Fill | None
    exclude: Person | Iterable[Person]
    exclude_pairs: Any
    exclude_relationship: str | Iterable[str]
    only: Where
    same: str | Iterable[str]
    show: str | Iterable[str]
    offset: int


@dataclass(frozen=True)
class SuggestRequest:
    limit: int = 10  # 0 means all
    via: bool = True
    min_mutual: int = 1
    rank: Rank = "mutual"
    fill: Fill | None = None
    exclude: tuple[Person, ...] = ()
    exclude_pairs: tuple[Any, ...] = ()  # sources, which each engine reads in its own way
    exclude_relationship: tuple[str, ...] = ()
    only: tuple[Condition, ...] = ()
    same: tuple[str, ...] = ()
    show: Mapping[str, str] = field(default_factory=dict)  # as asked for, and as stored
    offset: int = 0
    model: Model | None = None  # for the learned ranking; an engine may have its own

    @classmethod
    def of(cls, limit: int, via: bool, **options: Unpack[SuggestKeywords]) -> Self:
        given: dict[str, Any] = dict(options)
        for name in given.keys() & {"exclude", "exclude_relationship"}:
            given[name] = tuple(one_or_more(name, given[name]))
        if "same" in given:
            given["same"] = attribute_list("same", given["same"])
        if "show" in given:
            given["show"] = {name: name for name in attribute_list("show", given["show"])}
        if "only" in given:
            given["only"] = conditions_in(given["only"] or (), "only")
        if (pairs := given.pop("exclude_pairs", None)) is not None:
            given["exclude_pairs"] = tuple(each_source([pairs]))
        if given.get("model") is not None:
            given["model"] = Model.read(given["model"])
        return cls(limit, via, **given)

    def __post_init__(self) -> None:
        check_count("limit", self.limit, 0)
        check_count("min_mutual", self.min_mutual, 1)
        check_count("offset", self.offset, 0)
        check_choice("rank", self.rank, (*RANKINGS, LEARNED))
        if self.model and self.rank != LEARNED:
            raise BadUsage(f"A model serves only the learned ranking. Add --rank {LEARNED}.")
        check_choice("fill", self.fill, (None, *get_args(Fill)))
        if self.fill and not self.limit:
            raise BadUsage("Filling tops a list up to its limit, so it needs a limit above 0.")
        if odd := [type for type in self.exclude_relationship if not isinstance(type, str)]:
            raise BadUsage(f"exclude_relationship takes the names of types, not {odd[0]!r:.60}.")

    @property
    def network(self) -> Network | None:
        return self.model.network if self.model else None

    @property
    def classic(self) -> str:
        """The ranking that scores, unless a network does."""
        return self.model.classic if self.model else self.rank

    @property
    def ranking(self) -> Ranking:
        return RANKINGS[self.classic]

    @property
    def has_score(self) -> bool:
        """A count has no such column, since it would repeat `mutual`."""
        return self.rank == LEARNED or not self.ranking.is_count

    @property
    def most_rows(self) -> int:
        """Those before the offset count too."""
        return min(self.offset + self.limit, MAX_COUNT) if self.limit else MAX_COUNT

    @property
    def attributes(self) -> list[str]:
        """Those that it filters by or shows."""
        filtered = (one.column for one in self.only)
        return list(dict.fromkeys([*filtered, *self.same, *self.show.values()]))

    @cached_property
    def tests(self) -> dict[str, Test]:
        """What `only` asks of each attribute."""

        def test_of(attribute: str) -> Test:
            test = value_test(tuple(one for one in self.only if one.column == attribute))
            return (lambda v: test(True if v is None else v)) if attribute in RULES else test

        return {one.column: test_of(one.column) for one in self.only}

    def admits(self, own: Mapping[str, Value | None], theirs: Mapping[str, Value | None]) -> bool:
        """Does someone pass `only`, and share with the asker what `same` names?"""
        return all(test(theirs[name]) for name, test in self.tests.items()) and all(
            "" != comparable(own[name]) == comparable(theirs[name]) for name in self.same
        )

    @property
    def columns(self) -> Columns:
        return {
            "person": Kind.NAME,
            "position": Kind.COUNT,
            "suggestion": Kind.NAME,
            "mutual": Kind.COUNT,
            **({"score": Kind.SCORE} if self.has_score else {}),
            **({"via": Kind.NAMES} if self.via else {}),
            **shown_columns(self.show),
        }

    def refuse_relationships(self) -> None:
        if self.exclude_relationship:
            raise BadUsage("Files hold no other relationships. Use --exclude-pairs FILE.")


@dataclass(frozen=True)
class CommonRequest:
    """Which pairs to list with their common friends, or without `lists` with only their number."""

    pairs: Pairs = "friends"
    min_mutual: int = 0
    lists: bool = True

    def __post_init__(self) -> None:
        check_choice("pairs", self.pairs, get_args(Pairs))
        check_count("min_mutual", self.min_mutual, 0)

    @property
    def columns(self) -> Columns:
        counts = {"person": Kind.NAME, "other": Kind.NAME, "mutual": Kind.COUNT}
        return counts | ({"common": Kind.NAMES} if self.lists else {})


@dataclass(frozen=True)
class PeopleRequest:
    alone: bool = False
    sort: Sort = "name"
    limit: int = 0  # 0 means all

    def __post_init__(self) -> None:
        check_choice("sort", self.sort, get_args(Sort))
        check_count("limit", self.limit, 0)


@dataclass(frozen=True)
class EvaluateRequest:
    limit: int = 10
    hide: float = 0.1
    seed: int = 1
    split: Hiding = "random"
    attributes: tuple[str, ...] = ()  # those that the learned ranking may use

    def __post_init__(self) -> None:
        check_count("limit", self.limit, 1)
        check_count("seed", self.seed, 0)
        check_choice("split", self.split, get_args(Hiding))
        if len(self.attributes) > MOST_ATTRIBUTES:
            raise BadUsage(f"A ranking learns from at most {MOST_ATTRIBUTES} attributes.")
        if not 0 < self.hide < 1:
            raise BadUsage(f"hide is a share of the friendships, between 0 and 1, not {self.hide}.")


@dataclass(frozen=True)
class Parts:
    """What to read of a stored graph, beside its people."""

    links: Collection[str] = ()
    attributes: Collection[str] = ()
    dates: bool = False
    friendships: bool = True
    only_our_attributes: bool = False  # and the rules, whoever set them


def attribute_list(argument: str, given: str | Iterable[str] | None) -> tuple[str, ...]:
    names = [] if given is None else one_or_more(argument, given)
    if odd := [name for name in names if not isinstance(name, str)]:
        raise BadUsage(f"{argument} takes the names of attributes, not {odd[0]!r:.60}.")
    return tuple(dict.fromkeys(names))
