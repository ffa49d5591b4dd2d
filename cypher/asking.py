"""The statements in `ask/`: questions about one person or a few."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from graphfriends.cypher.statements import Statements
from graphfriends.cypher.values import Values, as_value, as_values
from graphfriends.model.arrays import NO_DATE
from graphfriends.model.attributes import Value
from graphfriends.model.hints import NAMES_COMPARED, Hints
from graphfriends.model.requests import SuggestRequest

Key = str | int


class Row(NamedTuple):
    name: str
    mutual: int
    via: list[str]
    score: float
    values: Values


class Found(NamedTuple):
    rows: list[Row]
    own: Values  # the asker's, if there are rows
    friends: int = 0  # how many the asker has, if there are rows


class Tie(NamedTuple):
    person: str
    other: str
    is_friend: bool
    types: list[str]
    via: list[str]


class FriendList(NamedTuple):
    degree: int
    friends: list[str]  # none, if they were too many
    private: list[str]
    undiscoverable: list[str]
    values: list[list[Value | None]]  # for each attribute: the friends', and then the person's
    since: list[int]


class Ranked(NamedTuple):
    name: str
    relationships: int
    friends: int


def _options(request: SuggestRequest, exclude: list[str]) -> dict[str, object]:
    types = list(request.exclude_relationship)
    return {
        "limit": request.most_rows,
        "minMutual": request.min_mutual,
        "exclude": exclude,
        "excludeTypes": types,
        "attributes": request.attributes,
    }


def suggest(
    statements: Statements, name: Key, request: SuggestRequest, exclude: list[str]
) -> Found:
    records = statements.read(
        "ask/suggest", name=name, rank=request.classic, **_options(request, exclude)
    )
    if not records:
        return Found([], {})
    keys = request.attributes
    rows = [
        Row(
            row["suggestion"],
            row["mutual"],
            row["via"],
            row["score"],
            as_values(keys, row["attributes"]),
        )
        for row in records
    ]
    if any(row.score is None for row in rows):
        raise NotImplementedError(f"ask/suggest.cypher has no score for {request.rank}")
    return Found(rows, as_values(keys, records[0]["ownAttributes"]), records[0]["ownFriends"])


def shortlist(
    statements: Statements, name: Key, request: SuggestRequest, exclude: list[str], hub_size: int
) -> tuple[Found | None, bool]:
    """Return the rows, and whether people with one mutual friend were left out. The rows are
    None if the count was misled by a doubled relationship, or by something that is no person."""
    records = statements.read(
        "ask/shortlist", name=name, hubSize=hub_size, **_options(request, exclude)
    )
    if not records:
        return Found([], {}), False
    (listed, near_hub, own), keys = records[0], request.attributes
    rows = [
        Row(other, paths, list(set(via) - {None}), paths, as_values(keys, values) if keys else {})
        for other, paths, via, values in listed
    ]
    is_exact = all(row.name is not None and len(row.via) == row.mutual for row in rows)
    return Found(rows, as_values(keys, own)) if is_exact else None, near_hub


def score(
    statements: Statements, others_of: Mapping[Key, list[Key]], with_degrees: bool
) -> tuple[list[Tie], dict[str, int]]:
    lists = {"names": list(others_of), "others": list(others_of.values())}
    ((ties, degrees),) = statements.read("ask/score", **lists, withDegrees=with_degrees)
    return list(map(Tie._make, ties)), dict(degrees)


def lists(
    statements: Statements,
    names: Sequence[Key],
    with_friends: bool,
    longest: int,
    attributes: Sequence[str],
    with_dates: bool,
) -> dict[str, FriendList]:
    ((found,),) = statements.read(
        "ask/lists",
        names=list(names),
        withFriends=with_friends,
        longest=longest,
        attributes=list(attributes),
        withDates=with_dates,
        noDate=NO_DATE,
    )

    def friend_list(degree: int, friends: list[str], *rest: Any) -> FriendList:
        private, undiscoverable, columns, dates = rest
        earliest = dict(sorted(dates, key=itemgetter(1), reverse=True))
        since = [earliest.get(friend, NO_DATE) for friend in friends] if with_dates else []
        values = [list(map(as_value, column)) for column in columns]
        return FriendList(degree, friends, private, undiscoverable, values, since)

    return {name: friend_list(*fields) for name, *fields in found}


def unwanted(statements: Statements, name: Key, request: SuggestRequest) -> list[str]:
    types = list(request.exclude_relationship)
    return list(statements.read("ask/unwanted", name=name, excludeTypes=types)[0]["unwanted"])


def attributes(
    statements: Statements, names: Sequence[Key], keys: Sequence[str]
) -> dict[str, Values]:
    ((people,),) = statements.read("ask/attributes", names=list(names), attributes=list(keys))
    return {name: as_values(keys, values) for name, values in people}


def friends(statements: Statements, name: Key) -> list[str] | None:
    rows = statements.read("ask/friends", name=name)
    return list(rows[0]["friends"]) if rows else None


def common(statements: Statements, names: Sequence[Key]) -> tuple[list[str], list[str]]:
    """Return who of them exists, and the friends that those share."""
    row = statements.read("ask/common", names=list(names))[0]
    return row["found"], row["common"]


def chains(
    statements: Statements, name: Key, other: Key, most: int
) -> tuple[int, list[tuple[str, str]]]:
    """Return how many shortest chains were found, and their steps."""
    ((count, steps),) = statements.read("ask/chains", name=name, other=other, most=most)
    return count, list(map(tuple, steps))


def among(statements: Statements, names: Sequence[Key]) -> list[tuple[str, str]]:
    return list(map(tuple, statements.read("ask/among", names=list(names))[0]["friendships"]))


def known(statements: Statements, names: Sequence[Key]) -> list[str]:
    return list(statements.read("ask/known", names=list(names))[0]["found"])


def similar_names(statements: Statements, hints: Hints, scanned: int) -> list[str]:
    rows = statements.read(
        "ask/similar_names", scanned=scanned, limit=NAMES_COMPARED, **hints._asdict()
    )
    return [row["name"] for row in rows]


def popular(statements: Statements, limit: int) -> list[Ranked]:
    return [Ranked(*row) for row in statements.read("ask/popular", limit=limit)]


def strangers(
    statements: Statements, name: Key, names: Sequence[Key], limit: int, request: SuggestRequest
) -> list[Row]:
    keys, types = request.attributes, list(request.exclude_relationship)
    rows = statements.read(
        "ask/strangers",
        name=name,
        names=list(names),
        limit=limit,
        excludeTypes=types,
        attributes=keys,
    )
    return [Row(other, 0, [], 0.0, as_values(keys, values)) for other, values in rows]
