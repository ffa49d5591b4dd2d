"""Every error that graphfriends raises on purpose."""

from collections.abc import Sequence
from contextvars import ContextVar

# While this is set, an error quotes no name or value but those that it was given. The service
# sets it, since hints would let a caller list its users.
discreet = ContextVar("discreet", default=False)


def stored(quoted: str, instead: str) -> str:
    """For a message: text that comes from the graph."""
    return instead if discreet.get() else quoted


class GraphFriendsError(Exception):
    """The root of them all. The message names the cause and the next step."""

    exit_status = 1


class BadInput(GraphFriendsError):
    """A file, a row or a name that cannot be read. Whatever names an input option goes in
    `advice`, which is replaced where the input takes no options."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause, advice)
        self.cause, self.advice = cause, advice

    def __str__(self) -> str:
        return f"{self.cause} {self.advice}".rstrip()


class AmbiguousInput(BadInput):
    """A file with two readings that give different graphs."""


class Conflict(BadInput):
    """An edit that a block, or a link that someone else made, stands against."""


class UnknownPerson(GraphFriendsError):
    """A name that is not in the graph; `near` holds similar names that are."""

    def __init__(self, name: str, near: Sequence[str] = (), advice: str = "") -> None:
        near = () if discreet.get() else near
        super().__init__(name, near, advice)
        self.name, self.near, self.advice = name, tuple(near), advice

    def __str__(self) -> str:
        guess = f"Did you mean {', '.join(self.near)}?" if self.near else ""
        help = f"{guess} {self.advice}".strip() or "Names must match exactly, case included."
        return f"Nobody is called {self.name!r}. {help}"


class NoGraph(GraphFriendsError):
    """The database holds no people, or not under the label, type or key that was given."""


class BadUsage(GraphFriendsError, ValueError):
    """Options or arguments that make no sense, alone or together."""

    exit_status = 2


class ReadOnlyGraph(BadUsage):
    """A write to a graph with its own label, relationship type or key."""


class NotConfirmed(BadUsage):
    """A removal that needed a yes and did not get one."""


class DatabaseError(GraphFriendsError):
    """Neo4j cannot be reached, or could not do the work."""

    exit_status = 3


class Forbidden(DatabaseError):
    """The user's role does not allow a statement, or the database is read-only."""


class QueryTimeout(DatabaseError):
    """A query, or the wait for a load, ran past the graph's `timeout`."""


class UnfinishedLoad(DatabaseError):
    """A load was cut short, so the graph is not fit for a whole-graph job."""


class WrongType(DatabaseError):
    """A statement met a stored value that it cannot use."""
