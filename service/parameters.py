"""What each route takes. These types check a request, and also describe it in the schema."""

from functools import cache
from typing import Annotated, Any
from urllib.parse import parse_qsl

import msgspec
from msgspec import Meta, Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request

from graphfriends.model.errors import BadUsage
from graphfriends.model.rankings import Rank
from graphfriends.model.requests import Fill

MOST_ROWS = 100_000
MOST_PEOPLE = 1000
MOST_FILTERS = 20
MOST_ATTRIBUTES = 100
MOST_QUERY_BYTES = 60_000
MOST_BODY_BYTES = 250_000

People = Annotated[list[str], Meta(max_length=MOST_PEOPLE)]
Several = Annotated[list[str], Meta(max_length=MOST_FILTERS)]
Rows = Annotated[int, Meta(ge=0, le=MOST_ROWS)]
Profile = Annotated[dict[str, str | int | float | bool | None], Meta(max_length=MOST_ATTRIBUTES)]


class Parameters(Struct, forbid_unknown_fields=True):
    """A mistyped `exclude` would otherwise hide nobody, and look like success."""


class Suggestions(Parameters):
    person: str
    limit: Annotated[Rows, Meta(description="0 gives all.")] = 10
    offset: Rows = 0
    rank: Rank = "mutual"
    min_mutual: Annotated[int, Meta(ge=1)] = 1
    fill: Fill | msgspec.UnsetType = msgspec.UNSET
    exclude: Annotated[People, Meta(description="People never to suggest.")] = []
    exclude_relationship: Several = []
    only: Annotated[Several, Meta(description="Filters, such as age>=18.")] = []
    same: Annotated[Several, Meta(description="Attributes to share.")] = []
    show: Annotated[Several, Meta(description="Of those served. By default all.")] = []


class Common(Parameters):
    person: Annotated[People, Meta(min_length=2)]


class Scores(Parameters):
    person: str
    other: People
    rank: Rank = "mutual"


class Pair(Parameters):
    person: str
    other: str


class Someone(Parameters):
    person: str


def parsed[Kind: Parameters](query: bytes, kind: type[Kind]) -> Kind:
    if len(query) > MOST_QUERY_BYTES:
        raise HTTPException(414, f"The query is over the limit of {MOST_QUERY_BYTES:,} bytes.")
    given: dict[str, Any] = {}
    lists = _lists_in(kind)
    try:
        for name, value in parse_qsl(query.decode(), keep_blank_values=True, errors="strict"):
            if name in lists:
                given.setdefault(name, []).append(value)
            elif given.setdefault(name, value) != value:
                raise BadUsage(f"Give {name!r:.60} only once.")
        return msgspec.convert(given, kind, strict=False)
    except UnicodeError:
        raise BadUsage("The query is not percent-encoded UTF-8.") from None
    except msgspec.ValidationError as error:
        takes = ", ".join(kind.__struct_fields__) or "no parameters"
        raise BadUsage(f"{error!s:.200}. This route takes {takes}.") from None


async def profile_in(request: Request) -> Profile:
    too_large = HTTPException(413, f"The body is over the limit of {MOST_BODY_BYTES:,} bytes.")
    if int(request.headers.get("content-length", 0)) > MOST_BODY_BYTES:
        raise too_large
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MOST_BODY_BYTES:
            raise too_large
    try:
        profile: Profile = msgspec.json.decode(body or b"{}", type=Profile)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BadUsage(f"The body must be one JSON object of attributes. {error!s:.200}.") from None
    return profile


@cache
def _lists_in(kind: type[Parameters]) -> set[str]:
    schema = msgspec.json.schema_components([kind])[1][kind.__name__]
    return {name for name, field in schema["properties"].items() if field.get("type") == "array"}
