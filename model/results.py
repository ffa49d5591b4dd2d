"""What the questions and the changes return."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Suggestion:
    """Someone to meet. `via` holds the mutual friends; `score` is None when ranked by `mutual`."""

    name: str
    mutual: int
    via: tuple[str, ...]
    score: float | None = None


@dataclass(frozen=True)
class Removed:
    """What a removal took away, and how many people it kept because they carry other data."""

    people: int = 0
    friendships: int = 0
    kept_people: int = 0


@dataclass(frozen=True)
class Loaded:
    new_people: int
    new_friendships: int
    removed: Removed | None = None


@dataclass(frozen=True)
class LoadReport:
    """What the input held and what was new. The `new_` counts are None after a dry run."""

    people: int
    friendships: int
    repeats: int
    self_friendships: int
    sample: tuple[tuple[str, str], ...]
    notes: tuple[str, ...]
    new_people: int | None = None
    new_friendships: int | None = None
    removed: Removed | None = None


@dataclass(frozen=True)
class Stats:
    """The size of a graph, and the most rows that each whole-graph job could write."""

    people: int
    friendships: int
    people_alone: int
    mean_friends: float
    median_friends: float
    max_friends: int
    suggest_all_rows: int
    suggest_all_unlimited_rows: int
    common_friends_rows: int
    common_any_rows: int


@dataclass(frozen=True)
class Evaluation:
    """How well one ranking, or the baseline `popular`, found hidden friendships again."""

    rank: str
    precision: float
    recall: float
    hit_rate: float
