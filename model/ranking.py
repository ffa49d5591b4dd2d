"""The rankings, and the options that shape a list of suggestions."""

from dataclasses import dataclass
from typing import Literal, get_args

from graphfriends.model.errors import BadUsage

Rank = Literal["mutual", "adamic-adar", "resource-allocation", "jaccard"]
Fill = Literal["popular"]
Pairs = Literal["friends", "any"]

RANKS: tuple[Rank, ...] = get_args(Rank)
# Terms are summed as integers of this unit, so that the order of summing cannot matter.
TERM_UNIT = 2**40
# Scores travel as integers of this unit: nine decimals.
SCORE_UNIT = 10**9
MAX_COUNT = 2**31 - 1


def check_choice(option: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        listed = ", ".join(repr(choice) for choice in choices)
        raise BadUsage(f"{option} must be one of {listed}, not {value!r}.")


def check_count(option: str, value: int, least: int) -> None:
    if not hasattr(value, "__index__") or not least <= value <= MAX_COUNT:
        raise BadUsage(f"{option} must be a whole number from {least} to {MAX_COUNT:,}.")


@dataclass(frozen=True)
class Wanted:
    """Which suggestions to give. A limit of 0 means all of them."""

    limit: int = 10
    min_mutual: int = 1
    rank: Rank = "mutual"
    fill: Fill | None = None

    def __post_init__(self) -> None:
        check_count("limit", self.limit, 0)
        check_count("min_mutual", self.min_mutual, 1)
        check_choice("rank", self.rank, RANKS)
        check_choice("fill", self.fill, (None, *get_args(Fill)))
        if self.fill and not self.limit:
            raise BadUsage("Filling tops a list up to its limit, so it needs a limit above 0.")


@dataclass(frozen=True)
class WantedPairs:
    """Which pairs to list with their common friends."""

    pairs: Pairs = "friends"
    min_mutual: int = 0

    def __post_init__(self) -> None:
        check_choice("pairs", self.pairs, get_args(Pairs))
        check_count("min_mutual", self.min_mutual, 0)
