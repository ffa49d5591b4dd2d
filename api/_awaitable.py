"""`AsyncFriendGraph`: the same calls, for an event loop."""

import asyncio
import contextvars
import functools
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate, Self, Unpack

from graphfriends._friend_graph import FriendGraph
from graphfriends.model.names import Person
from graphfriends.model.requests import SuggestKeywords
from graphfriends.model.results import Suggestion

# Each kind of work has its own, so that edits which wait for the database hold up no question.
THREADS = {"questions": 16, "edits": 8, "health": 1}


def _awaitable[**Arguments, Result](
    method: Callable[Concatenate[FriendGraph, Arguments], Result], pool: str = "questions"
) -> Callable[Concatenate[AsyncFriendGraph, Arguments], Coroutine[Any, Any, Result]]:
    @functools.wraps(method)
    async def call(
        self: AsyncFriendGraph, /, *arguments: Arguments.args, **options: Arguments.kwargs
    ) -> Result:
        work = functools.partial(method, self.graph, *arguments, **options)
        context, loop = contextvars.copy_context(), asyncio.get_running_loop()
        return await loop.run_in_executor(self._pools[pool], context.run, work)

    return call


class AsyncFriendGraph:
    """Wraps a `FriendGraph`. A suggestion that is at hand is given on the loop itself, and all else
    on threads. An edit that is cancelled once it has begun still runs to its end."""

    def __init__(self, graph: FriendGraph) -> None:
        self.graph = graph
        self._pools = {kind: ThreadPoolExecutor(count, kind) for kind, count in THREADS.items()}

    def expect(self, **options: Unpack[SuggestKeywords]) -> None:
        """Prepare now for suggestions with these options, as the first of them otherwise does."""
        self.graph._engine.expect(options)

    def suggest_at_once(
        self, person: Person, limit: int = 10, **options: Unpack[SuggestKeywords]
    ) -> list[Suggestion] | None:
        """Return what `suggest` would, or None if that would have to wait."""
        return self.graph._engine.suggest_at_once(person, limit, options)

    async def suggest(
        self, person: Person, limit: int = 10, **options: Unpack[SuggestKeywords]
    ) -> list[Suggestion]:
        found = self.suggest_at_once(person, limit, **options)
        return await self._suggest(person, limit, **options) if found is None else found

    _suggest = _awaitable(FriendGraph.suggest)
    suggest_each = _awaitable(FriendGraph.suggest_each)
    common = _awaitable(FriendGraph.common)
    friends = _awaitable(FriendGraph.friends)
    path = _awaitable(FriendGraph.path)
    score = _awaitable(FriendGraph.score)
    score_pairs = _awaitable(FriendGraph.score_pairs)
    attributes = _awaitable(FriendGraph.attributes)
    display_names = _awaitable(FriendGraph.display_names)
    health = _awaitable(FriendGraph.health, "health")
    add = _awaitable(FriendGraph.add, "edits")
    remove = _awaitable(FriendGraph.remove, "edits")
    block = _awaitable(FriendGraph.block, "edits")
    request = _awaitable(FriendGraph.request, "edits")
    dismiss = _awaitable(FriendGraph.dismiss, "edits")
    set_person = _awaitable(FriendGraph.set_person, "edits")
    forget = _awaitable(FriendGraph.forget, "edits")

    async def close(self) -> None:
        """Finish the calls that are under way, and close the graph."""
        for pool in self._pools.values():
            await asyncio.to_thread(pool.shutdown)
        await asyncio.to_thread(self.graph.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
