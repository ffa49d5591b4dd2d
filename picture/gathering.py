"""Chooses whom a picture shows. It asks only questions that obey the privacy rules."""

from collections import Counter
from dataclasses import replace
from itertools import chain, pairwise, zip_longest

import numpy as np

from graphfriends.engines.engine import Engine
from graphfriends.model.attributes import FRIENDS_VISIBLE, as_text
from graphfriends.model.requests import SuggestRequest
from graphfriends.model.results import Suggestion
from graphfriends.model.words import counted
from graphfriends.picture.scene import Role, Row, Scene

# More than these cannot be read.
MOST_FRIENDS, MOST_SUGGESTIONS = 100, 30
MOST_PEOPLE, MOST_FRIENDSHIPS = 1000, 20_000
# Of so many friends, those who know most of the others are drawn.
FRIENDS_COMPARED = 1000
BEST_CONNECTED_LISTED = 10


def described(engine: Engine, scene: Scene, color_by: str | None) -> Scene:
    """Add the display names, and the values to colour by."""
    people = list(scene.roles)
    scene = replace(scene, display_names=engine.display_names(people))
    if color_by is None:
        return scene
    values = {name: own[color_by] for name, own in engine.attributes(people, [color_by]).items()}
    return replace(scene, colored_by=color_by, values=values)


def around(engine: Engine, person: str, request: SuggestRequest) -> Scene:
    request = replace(
        request, limit=min(request.limit or MOST_SUGGESTIONS + 1, MOST_SUGGESTIONS + 1)
    )
    found = engine.suggest([person], request)[person]
    suggestions, everyone = found[:MOST_SUGGESTIONS], engine.friends(person)
    friends, among = _friends_to_draw(engine, everyone, suggestions)
    roles: dict[str, Role] = {person: "subject"}
    roles |= {one.name: "suggestion" for one in suggestions}
    roles |= dict.fromkeys(friends, "friend")
    rows = [
        Row(one.name, one.mutual, [name for name in one.via if name in roles], _details(one))
        for one in suggestions
    ]
    left_out = []
    if len(everyone) > len(friends):
        left_out.append(
            f"Left out: {counted(len(everyone) - len(friends), 'friend')}. The {len(friends)} who "
            "are drawn lead to the suggestions, or know many of the others."
        )
    if len(found) > len(suggestions):
        left_out.append(f"Left out: the suggestions after the first {MOST_SUGGESTIONS}.")
    return Scene(
        "around",
        "Whom {0} may know",
        f"{counted(len(everyone), 'friend')} and {counted(len(rows), 'suggestion')}",
        roles,
        [*among, *((person, f) for f in friends), *((r.person, f) for r in rows for f in r.via)],
        {"subject": "{0}", "friend": "Friend", "suggestion": "Suggested"},
        ("Suggested", "Mutual friends"),
        rows,
        left_out,
    )


def _friends_to_draw(
    engine: Engine, friends: list[str], suggestions: list[Suggestion]
) -> tuple[list[str], list[tuple[str, str]]]:
    """Return them, and their friendships with each other."""
    # In turns, so that each suggestion keeps some of its mutual friends.
    turns = zip_longest(*(one.via[:MOST_FRIENDS] for one in suggestions))
    leading = list(dict.fromkeys(filter(None, chain.from_iterable(turns))))[:MOST_FRIENDS]
    compared = list(dict.fromkeys([*leading, *friends[:FRIENDS_COMPARED]]))
    among = engine.friendships_among(compared)
    known = Counter(chain.from_iterable(among))
    others = sorted(compared[len(leading) :], key=lambda name: -known[name])
    drawn = dict.fromkeys([*leading, *others][:MOST_FRIENDS])
    return list(drawn), [(a, b) for a, b in among if a in drawn and b in drawn]


def _details(one: Suggestion) -> list[str]:
    return [
        f"{key}: {as_text(value)}" for key, value in one.attributes.items() if value is not None
    ]


def between(engine: Engine, person: str, other: str) -> Scene:
    mutual, steps = engine.common([person, other]), engine.path(person, other)
    if len(steps) > 3:
        return _chain(steps)
    drawn, are_friends = mutual[:MOST_FRIENDS], len(steps) == 2
    summary = counted(len(mutual), "mutual friend") if steps else "No chain of friends joins them"
    ends: dict[str, Role] = {person: "subject", other: "subject"}
    more = counted(len(mutual) - len(drawn), "more mutual friend")
    return Scene(
        "between",
        "{0} and {1}",
        f"They are friends, with {summary}" if are_friends else summary,
        ends | dict.fromkeys(drawn, "friend"),
        [(person, other)] * are_friends + [(end, friend) for friend in drawn for end in ends],
        {"subject": "{0} and {1}", "friend": "Mutual friend"},
        ("Mutual friends",),
        list(map(Row, drawn)),
        [f"Left out: {more}."] * (len(mutual) > len(drawn)),
    )


def _chain(steps: list[str]) -> Scene:
    person, *middle, other = steps
    drawn = middle[:MOST_FRIENDS]
    roles: dict[str, Role] = {person: "subject", **dict.fromkeys(drawn, "friend"), other: "subject"}
    more = counted(len(middle) - len(drawn), "person", "people")
    return Scene(
        "chain",
        "{0} and {1}",
        f"No mutual friend, but a chain of {len(steps) - 1:,} friendships joins them",
        roles,
        [(b, a) if b == other else (a, b) for a, b in pairwise(steps) if a in roles and b in roles],
        {"subject": "{0} and {1}", "friend": "Between them"},
        ("The chain",),
        list(map(Row, roles)),
        [f"Left out: {more} at the end of the chain."] * (len(middle) > len(drawn)),
    )


def whole(engine: Engine) -> Scene:
    everyone = engine.snapshot([FRIENDS_VISIBLE])
    visible = everyone.with_people(~everyone.hidden_by(FRIENDS_VISIBLE))
    size = len(visible.names)
    degrees = np.bincount(visible.low, minlength=size) + np.bincount(visible.high, minlength=size)
    order = np.argsort(-degrees, kind="stable").astype(np.uint32)[:MOST_PEOPLE]
    place = np.full(size, len(order), np.int16)
    place[order] = np.arange(len(order))
    # A friendship is drawn once the later of its two people is.
    later = np.maximum(place[visible.low], place[visible.high])
    totals = np.bincount(later, minlength=len(order))[: len(order)].cumsum()
    order = order[totals <= MOST_FRIENDSHIPS]
    names, is_drawn = visible.names_of(order), later < len(order)
    ends = (visible.names_of(side[is_drawn]) for side in (visible.low, visible.high))
    left_out = []
    if private := len(everyone.names) - size:
        left_out.append(f"Left out as private: {counted(private, 'person', 'people')}.")
    if rest := size - len(names):
        left_out.append(
            f"Left out: {counted(rest, 'person', 'people')}. The {len(names):,} who are drawn have "
            "the most friends."
        )
    return Scene(
        "whole",
        "Who knows whom",
        f"{counted(size, 'person', 'people')} and {counted(len(visible), 'friendship')}",
        dict.fromkeys(names, "friend"),
        list(zip(*ends, strict=True)),
        {"friend": "A person, larger with more friends"},
        ("Best connected", "Friends"),
        list(map(Row, names[:BEST_CONNECTED_LISTED], degrees[order].tolist(), strict=False)),
        left_out,
    )
