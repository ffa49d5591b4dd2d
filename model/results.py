"""What the questions and the changes return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from graphfriends.model.attributes import Value

Relation = Literal["friend", "blocked", "requested", "dismissed", "unknown"]


@dataclass(frozen=True)
class Suggestion:
    """Someone to meet. `via` holds the mutual friends; `score` is None when ranked by `mutual`;
    `attributes` has those that `show` named."""

    name: str
    mutual: int
    via: tuple[str, ...]
    score: float | None = None
    attributes: dict[str, Value | None] = field(default_factory=dict, repr=False, hash=False)


def suggestions_of(names: tuple[str, ...], counts: list[int]) -> list[Suggestion]:
    """`names` has those who are suggested, and then each one's mutual friends. A frozen class's
    own `__init__` would take longer than finding them did."""
    found, start = [], len(counts)
    for row, mutual in enumerate(counts):
        found.append(one := object.__new__(Suggestion))
        fields = one.__dict__
        fields["name"], fields["mutual"] = names[row], mutual
        fields["via"] = names[start : (start := start + mutual)]
        fields["score"], fields["attributes"] = None, {}
    return found


@dataclass(frozen=True)
class Score:
    """How two given people stand to each other."""

    person: str
    other: str
    relation: Relation | None
    mutual: int
    score: float
    via: tuple[str, ...]


@dataclass(frozen=True)
class Removed:
    """What a removal took away, and whom it kept because they carry other data."""

    people: int = 0
    friendships: int = 0
    kept_people: int = 0
    kept: tuple[str, ...] = field(default=(), repr=False, compare=False)


@dataclass(frozen=True)
class Loaded:
    """The fields of a `LoadReport` that only a database can give."""

    new_people: int = 0
    new_friendships: int = 0
    removed: Removed | None = None
    changed_people: int = 0
    changed_dates: int = 0
    new_links: int = 0
    removed_links: int = 0
    skipped_blocked: int = 0
    skipped_forgotten: int = 0
    earlier_people: int = 0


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
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)  # what each holds
    dated_friendships: int = 0
    links: int = 0  # blocks, requests or dismissals
    new_links: int | None = None
    removed_links: int = 0
    changed_people: int = 0  # whose attributes were written
    changed_dates: int = 0  # of friendships that were there already
    skipped_blocked: int = 0  # friendships
    skipped_forgotten: int = 0  # people
    skipped_unlisted: int = 0  # people whom the people file of a replacement lacks
    earlier_people: int = 0  # whom the graph held before


@dataclass(frozen=True)
class Backup:
    """What a backup holds. After a restore, `skipped_forgotten` people were left out of it."""

    people: int
    friendships: int
    links: int
    skipped_forgotten: int = 0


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
    groups: int = 0  # of two people or more, which no friendship joins to each other
    largest_group: int = 0


@dataclass(frozen=True)
class Evaluation:
    """How well one ranking, or the baseline `popular`, found hidden friendships again. The figures
    are means over so many `people`, and `recall_error` is a standard error."""

    rank: str
    precision: float
    recall: float
    hit_rate: float
    people: int = 0
    recall_error: float = 0.0


@dataclass(frozen=True)
class Health:
    """`ready` means that every question can be answered, and every edit stored. `lag` is how many
    seconds ago the copy in memory was last known to be current, if there is one."""

    ready: bool
    answers_from: Literal["memory", "database", "nowhere"]
    lag: float | None = None
    whole_reads: int = 0  # how often the replica has read the whole graph, or tried to
    database_answers: int = 0  # how often Cypher has answered in its place
