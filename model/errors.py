"""Every error that graphfriends raises on purpose."""

from collections.abc import Sequence


class GraphFriendsError(Exception):
    """The root of them all. The message names the cause and the next step."""

    exit_status = 1


class BadInput(GraphFriendsError):
    """A file, a row or a name that cannot be read."""


class AmbiguousInput(BadInput):
    """A file with two readings that give different graphs."""


class UnknownPerson(GraphFriendsError):
    """A name that is not in the graph; `near` holds similar names that are."""

    def __init__(self, name: str, near: Sequence[str] = (), advice: str = "") -> None:
        super().__init__(name, near, advice)
        self.advice = advice or "Names must match exactly, case included."
        self.name = name
        self.near = tuple(near)

    def __str__(self) -> str:
        if self.near:
            return f"Nobody is called {self.name!r}. Did you mean {', '.join(self.near)}?"
        return f"Nobody is called {self.name!r}. {self.advice}"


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


class QueryTimeout(DatabaseError):
    """The server ended a query that ran past the graph's `timeout`."""
