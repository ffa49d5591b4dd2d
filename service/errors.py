"""Every failure as JSON: its cause, and a `kind` that a program can test."""

import logging
import traceback
from http import HTTPStatus
from typing import Any, TypedDict

import msgspec
from starlette.exceptions import HTTPException
from starlette.responses import Response

from graphfriends.model import errors

# The first that fits counts.
STATUSES = {
    errors.UnknownPerson: 404,
    errors.ReadOnlyGraph: 405,
    errors.Conflict: 409,
    errors.BadInput: 400,
    errors.BadUsage: 400,
    errors.QueryTimeout: 504,
    errors.GraphFriendsError: 503,
}


class Failure(TypedDict):
    error: str
    kind: str


class Json(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return msgspec.json.encode(content)


def response_to(error: Exception) -> Json:
    if isinstance(error, HTTPException):
        kind = HTTPStatus(error.status_code).name.title().replace("_", "")
        return Json(Failure(error=error.detail, kind=kind), error.status_code, error.headers)
    for family, status in STATUSES.items():
        if isinstance(error, family):
            return Json(Failure(error=str(error), kind=type(error).__name__), status)
    # Its message may hold a name, so only its place is logged.
    place = "".join(traceback.format_tb(error.__traceback__)[-3:])
    logging.getLogger("graphfriends").error(
        f"A request failed with {type(error).__name__}: {place}"
    )
    return response_to(HTTPException(500, f"The service failed with {type(error).__name__}."))
