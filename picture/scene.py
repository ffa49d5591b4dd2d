"""What a picture shows, before anything has a place or a colour."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from graphfriends.model.attributes import Value
from graphfriends.ranking.pairs import Pair

Form = Literal["around", "between", "chain", "whole"]
Role = Literal["subject", "friend", "suggestion"]


class Row(NamedTuple):
    person: str
    friends: int | None = None
    via: Sequence[str] = ()
    details: Sequence[str] = ()


@dataclass(frozen=True)
class Scene:
    """`title` and the legend's words may hold `{0}` and `{1}`, for the subjects' labels."""

    form: Form
    title: str
    summary: str
    roles: Mapping[str, Role]  # the most important first, and a chain in its order
    friendships: Sequence[Pair]
    legend: Mapping[Role, str]
    headings: Sequence[str]  # of the table: for its people, and perhaps for their counts
    rows: Sequence[Row]
    left_out: Sequence[str] = ()
    display_names: Mapping[str, str] = field(default_factory=dict)
    colored_by: str | None = None
    values: Mapping[str, Value | None] = field(default_factory=dict)  # of that attribute

    def having(self, role: Role) -> list[str]:
        return [name for name, theirs in self.roles.items() if theirs == role]
