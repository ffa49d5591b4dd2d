"""Mutual friends and friend suggestions, from friend lists, on Neo4j."""

from typing import TYPE_CHECKING, Any

from graphfriends.model.errors import (
    AmbiguousInput,
    BadInput,
    BadUsage,
    DatabaseError,
    GraphFriendsError,
    NoGraph,
    NotConfirmed,
    QueryTimeout,
    ReadOnlyGraph,
    UnfinishedLoad,
    UnknownPerson,
)
from graphfriends.model.results import (
    Backup,
    Evaluation,
    LoadReport,
    Removed,
    Score,
    Stats,
    Suggestion,
)

if TYPE_CHECKING:
    from graphfriends._friend_graph import FriendGraph

__all__ = [
    "AmbiguousInput",
    "Backup",
    "BadInput",
    "BadUsage",
    "DatabaseError",
    "Evaluation",
    "FriendGraph",
    "GraphFriendsError",
    "LoadReport",
    "NoGraph",
    "NotConfirmed",
    "QueryTimeout",
    "ReadOnlyGraph",
    "Removed",
    "Score",
    "Stats",
    "Suggestion",
    "UnfinishedLoad",
    "UnknownPerson",
]


def __getattr__(name: str) -> Any:
    # Every command and every Spark worker imports this package, and most need only part of it.
    if name == "FriendGraph":
        from graphfriends._friend_graph import FriendGraph

        return FriendGraph
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
