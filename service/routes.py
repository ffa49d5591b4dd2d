"""What each route does. The application and the schema are both made from `ROUTES`."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypedDict

from starlette.exceptions import HTTPException

from graphfriends._awaitable import AsyncFriendGraph
from graphfriends.model.errors import BadUsage, QueryTimeout
from graphfriends.model.listing import split
from graphfriends.model.rankings import LEARNED
from graphfriends.model.requests import SuggestKeywords
from graphfriends.model.results import Score, Suggestion
from graphfriends.service import parameters
from graphfriends.service.parameters import MOST_ROWS, Parameters, Profile

# An answer with more rows than this takes much memory and time, so few are made at once.
MANY_ROWS, LARGE_AT_ONCE = 1000, 2


class Suggested(TypedDict):
    """Someone to meet. `via` holds the mutual friends. A date is ISO 8601 text."""

    name: str
    mutual: int
    via: list[str]
    score: float | None
    attributes: Profile


class Changed(TypedDict):
    changed: bool


class Forgotten(TypedDict):
    forgotten: bool


@dataclass(frozen=True)
class Service:
    graph: AsyncFriendGraph
    show: Sequence[str]
    model: str | None
    timeout: float
    large_answers: asyncio.Semaphore = field(
        default_factory=lambda: asyncio.Semaphore(LARGE_AT_ONCE)
    )

    def prepare(self) -> None:
        """The first request would otherwise wait for an index, and perhaps for the compiler."""
        self.graph.expect(**_options(self, parameters.Suggestions("")))

    async def in_time[Result](self, work: Awaitable[Result]) -> Result:
        """A database that stands still enforces no timeout of its own."""
        try:
            return await asyncio.wait_for(work, self.timeout)
        except TimeoutError:
            raise QueryTimeout(
                f"There was no answer within {self.timeout:g} seconds. An edit may still be "
                "stored, and is safe to repeat."
            ) from None

    def model_for(self, rank: str) -> str | None:
        return self.model if rank == LEARNED else None


async def suggestions(service: Service, asked: parameters.Suggestions) -> list[Suggestion]:
    options = _options(service, asked)
    found = service.graph.suggest_at_once(asked.person, asked.limit, **options)
    if found is not None:
        return found
    if 0 < asked.limit <= MANY_ROWS - asked.offset:
        return await service.in_time(service.graph.suggest(asked.person, asked.limit, **options))
    return await service.in_time(_many_suggestions(service, asked, options))


def _options(service: Service, asked: parameters.Suggestions) -> SuggestKeywords:
    options = SuggestKeywords(
        rank=asked.rank, min_mutual=asked.min_mutual, offset=asked.offset, exclude=asked.exclude
    )
    if shown := split(*asked.show) or service.show:
        if refused := [name for name in shown if name not in service.show]:
            raise HTTPException(403, f"{refused[0]!r:.60} is not among those of `serve --show`.")
        options["show"] = shown
    if asked.fill:
        options["fill"] = asked.fill
    if asked.only:
        options["only"] = asked.only
    if asked.same:
        options["same"] = split(*asked.same) or ()
    if asked.exclude_relationship:
        options["exclude_relationship"] = asked.exclude_relationship
    if model := service.model_for(asked.rank):
        options["model"] = model
    return options


async def _many_suggestions(
    service: Service, asked: parameters.Suggestions, options: SuggestKeywords
) -> list[Suggestion]:
    limit = asked.limit or (0 if asked.fill else MOST_ROWS + 1)  # a fill refuses 0
    async with service.large_answers:
        found = await service.graph.suggest(asked.person, limit, **options)
    if len(found) > MOST_ROWS:
        raise BadUsage(f"There are over {MOST_ROWS:,} suggestions. Give a limit.")
    return found


async def common(service: Service, asked: parameters.Common) -> list[str]:
    return await service.in_time(service.graph.common(*asked.person))


async def scores(service: Service, asked: parameters.Scores) -> list[Score]:
    model = service.model_for(asked.rank)
    return await service.in_time(
        service.graph.score(asked.person, asked.other, rank=asked.rank, model=model)
    )


async def edit(
    method: Callable[..., Awaitable[bool]], service: Service, asked: parameters.Pair, /, **how: bool
) -> Changed:
    has_changed = await service.in_time(method(service.graph, asked.person, asked.other, **how))
    return Changed(changed=has_changed)


async def set_person(service: Service, asked: parameters.Someone, profile: Profile) -> Changed:
    return Changed(changed=await service.in_time(service.graph.set_person(asked.person, **profile)))


async def forget(service: Service, asked: parameters.Someone) -> Forgotten:
    await service.in_time(service.graph.forget(asked.person))
    return Forgotten(forgotten=True)


class Route(NamedTuple):
    method: str
    path: str
    summary: str
    handler: Callable[..., Awaitable[Any]]
    takes: type[Parameters]
    returns: Any
    has_profile: bool = False


def _edit(method: str, path: str, summary: str, call: Any, **how: bool) -> Route:
    return Route(method, path, summary, partial(edit, call, **how), parameters.Pair, Changed)


_graph = AsyncFriendGraph
ROUTES = [
    Route(
        "GET",
        "/suggestions",
        "Whom a person should meet",
        suggestions,
        parameters.Suggestions,
        list[Suggested],
    ),
    Route("GET", "/common", "The friends that people share", common, parameters.Common, list[str]),
    Route(
        "GET", "/scores", "How a person stands to others", scores, parameters.Scores, list[Score]
    ),
    _edit("POST", "/friendships", "Add a friendship, and its people if new", _graph.add),
    _edit("DELETE", "/friendships", "Remove a friendship", _graph.remove),
    _edit("POST", "/blocks", "The person blocks the other", _graph.block),
    _edit("DELETE", "/blocks", "Lift a block", _graph.block, undo=True),
    _edit("POST", "/requests", "The person has asked the other", _graph.request),
    _edit("DELETE", "/requests", "Withdraw a request", _graph.request, undo=True),
    _edit("POST", "/dismissals", "Never suggest the other to the person", _graph.dismiss),
    _edit("DELETE", "/dismissals", "Take a dismissal back", _graph.dismiss, undo=True),
    Route(
        "PUT",
        "/people",
        "Set attributes; null removes one",
        set_person,
        parameters.Someone,
        Changed,
        True,
    ),
    Route("DELETE", "/people", "Erase a person", forget, parameters.Someone, Forgotten),
]
