"""What a user can say about their files, where the files do not say it themselves."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, Unpack, get_args

from graphfriends.model.conditions import Condition, Where, conditions_in
from graphfriends.model.errors import BadUsage
from graphfriends.model.links import LinkKind
from graphfriends.model.listing import each_source, is_path, one_or_more
from graphfriends.model.options import check_choice
from graphfriends.model.requests import attribute_list

Layout = Literal["pairs", "lists"]
OneSided = Literal["keep", "drop"]
# A list of exclusions counts every row.
Holds = Literal["friendships", "exclusions", "people"] | LinkKind


class InputKeywords(TypedDict, total=False):
    layout: Layout | None
    columns: Sequence[str | int] | None
    header: bool | None
    where: Where
    encoding: str | None
    one_sided: OneSided | None
    sheet: str | None
    missing: str | Sequence[str] | None
    since: str | int | None
    people: Any
    id: str | int | None
    attributes: str | Sequence[str] | None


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
    since: str | int | None = None
    people: tuple[Any, ...] = ()  # sources, as for friendships
    id: str | int | None = None
    attributes: tuple[str, ...] | None = None
    holds: Holds = "friendships"

    def __post_init__(self) -> None:
        check_choice("layout", self.layout, (None, *get_args(Layout)))
        check_choice("one_sided", self.one_sided, (None, *get_args(OneSided)))
        if self.columns is not None and (isinstance(self.columns, str) or len(self.columns) < 2):
            raise BadUsage("columns takes the person's column, and then one or more for friends.")
        if not self.people and (self.id is not None or self.attributes is not None):
            raise BadUsage("--id and --attributes are about a file of people: add --people FILE.")

    @classmethod
    def of(cls, **given: Unpack[InputKeywords]) -> InputOptions:
        parsed: dict[str, Any] = {**given, "where": conditions_in(given.get("where") or ())}
        missing = given.get("missing")
        parsed["missing"] = (
            () if missing is None else tuple(map(str, one_or_more("missing", missing)))
        )
        people, attributes = given.get("people"), given.get("attributes")
        parsed["people"] = () if people is None else tuple(each_source([people]))
        parsed["attributes"] = (
            None if attributes is None else attribute_list("attributes", attributes)
        )
        return cls(**parsed)

    def as_arguments(self) -> list[str]:
        """Return the same options as a command line gives them."""
        columns = ",".join(map(str, self.columns or ()))
        once: dict[str, object] = {
            "layout": self.layout,
            "columns": columns,
            "encoding": self.encoding,
        }
        once |= {"one-sided": self.one_sided, "sheet": self.sheet, "since": self.since}
        once |= {"id": self.id, "attributes": ",".join(self.attributes or ())}
        valued = [(name, str(value)) for name, value in once.items() if value]
        valued += [("people", absolute(path)) for path in filter(is_path, self.people)]
        valued += [("where", str(condition)) for condition in self.where]
        valued += [("missing", word) for word in self.missing]
        arguments = [word for name, value in valued for word in (f"--{name}", value)]
        return arguments + {None: [], True: ["--header"], False: ["--no-header"]}[self.header]


def absolute(path: str) -> str:
    return os.path.abspath(path) if os.path.exists(path) else os.fspath(path)
