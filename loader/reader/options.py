"""What a user can say about their files, where the files do not say it themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, Unpack, get_args

from graphfriends.loader.reader.conditions import Condition, Where, conditions_in
from graphfriends.model.errors import BadUsage
from graphfriends.model.listing import one_or_more
from graphfriends.model.options import check_choice

Layout = Literal["pairs", "lists"]
OneSided = Literal["keep", "drop"]


class InputKeywords(TypedDict, total=False):
    layout: Layout | None
    columns: Sequence[str | int] | None
    header: bool | None
    where: Where
    encoding: str | None
    one_sided: OneSided | None
    sheet: str | None
    missing: str | Sequence[str] | None


@dataclass(frozen=True)
class InputOptions:
    """Columns, also in `where`, go by name or by position from 1."""

    layout: Layout | None = None
    columns: Sequence[str | int] | None = None
    header: bool | None = None
    where: tuple[Condition, ...] = ()
    encoding: str | None = None
    one_sided: OneSided | None = None
    sheet: str | None = None
    missing: tuple[str, ...] = ()
    # A list of pairs to exclude counts every row, and may well be empty.
    exclusions: bool = False

    def __post_init__(self) -> None:
        check_choice("layout", self.layout, (None, *get_args(Layout)))
        check_choice("one_sided", self.one_sided, (None, *get_args(OneSided)))
        if self.columns is not None and (isinstance(self.columns, str) or len(self.columns) < 2):
            raise BadUsage("columns takes the person's column, and then one or more for friends.")

    @classmethod
    def of(cls, **given: Unpack[InputKeywords]) -> "InputOptions":
        parsed: dict[str, Any] = {**given, "where": conditions_in(given.get("where") or ())}
        missing = given.get("missing")
        parsed["missing"] = (
            () if missing is None else tuple(map(str, one_or_more("missing", missing)))
        )
        return cls(**parsed)

    def as_arguments(self) -> list[str]:
        """Return the same options as a command line gives them."""
        columns = ",".join(map(str, self.columns or ()))
        once = {"layout": self.layout, "columns": columns, "encoding": self.encoding}
        once |= {"one-sided": self.one_sided, "sheet": self.sheet}
        valued = [(name, value) for name, value in once.items() if value]
        valued += [("where", str(condition)) for condition in self.where]
        valued += [("missing", word) for word in self.missing]
        arguments = [word for name, value in valued for word in (f"--{name}", value)]
        return arguments + {None: [], True: ["--header"], False: ["--no-header"]}[self.header]
