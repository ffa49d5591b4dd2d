"""Mutual friends and friend suggestions, from friend lists, on Neo4j."""

from graphfriends.model.errors import (
    AmbiguousInput,
    BadInput,
    BadUsage,
    Conflict,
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
    Health,
    LoadReport,
    Removed,
    Score,
    Stats,
    Suggestion,
)
lazy from graphfriends._awaitable import AsyncFriendGraph
lazy from graphfriends._friend_graph import FriendGraph
lazy from graphfriends.picture.picture import Picture

__all__ = [
    "AmbiguousInput",
    "AsyncFriendGraph",
    "Backup",
    "BadInput",
    "BadUsage",
    "Conflict",
    "DatabaseError",
    "Evaluation",
    "FriendGraph",
    "GraphFriendsError",
    "Health",
    "LoadReport",
    "NoGraph",
    "NotConfirmed",
    "Picture",
    "QueryTimeout",
    "ReadOnlyGraph",
    "Removed",
    "Score",
    "Stats",
    "Suggestion",
    "UnfinishedLoad",
    "UnknownPerson",
]
