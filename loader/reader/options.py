"""What a user can say about their files, where the files do not say it themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, Unpack, get_args

from graphfriends.loader.reader.conditions import Condition, Where, conditions_in
from graphfriends.model.errors import BadUsage
from graphfriends.model.options import check_choice

Layout = Literal["pairs", "lists"]


class InputKeywords(TypedDict, total=False):
    layout: Layout | None
    columns: Sequence[str | int] | None
    header: bool | None
    where: Where
    encoding: str | None


@dataclass(frozen=True)
class InputOptions:
    """Columns, also in `where`, go by name or by position from 1."""

    layout: Layout | None = None
    columns: Sequence[str | int] | None = None
    header: bool | None = None
    where: tuple[Condition, ...] = ()
    encoding: str | None = None
    # A list of pairs to exclude counts every row, and may well be empty.
    exclusions: bool = False

    def __post_init__(self) -> None:
        check_choice("layout", self.layout, (None, *get_args(Layout)))
        if self.columns is not None and (isinstance(self.columns, str) or len(self.columns) != 2):
            raise BadUsage("columns takes two columns: the person's, then the friend's.")

    @classmethod
    def of(cls, **given: Unpack[InputKeywords]) -> "InputOptions":
        parsed: dict[str, Any] = {**given, "where": conditions_in(given.get("where") or ())}
        return cls(**parsed)

    def as_arguments(self) -> list[str]:
        """Return the same options as a command line gives them."""
        columns = self.columns and ",".join(map(str, self.columns))
        valued = {"layout": self.layout, "columns": columns, "encoding": self.encoding}
        arguments = [f"--{name}={value}" for name, value in valued.items() if value]
        arguments += [f"--where={condition}" for condition in self.where]
        return arguments + {None: [], True: ["--header"], False: ["--no-header"]}[self.header]
