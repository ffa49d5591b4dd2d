"""Where each person stands. networkx finds who belongs near whom, from a fixed seed."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.optimize import linear_sum_assignment

from graphfriends.model.arrays import Floats, Integers
from graphfriends.picture.scene import Form, Scene
from graphfriends.picture.spacing import shelved, spaced

SEED, TRIES = 1, 8
ASPECT = 1.5
OVAL = np.array([ASPECT**0.5, ASPECT**-0.5])
# The area that people get, against what their boxes need.
AIR = 2.1
FRIENDS_IN_ONE_RING = 14
SMALL_GROUP = 30
EFFORT = 30_000  # people times iterations
STEPS_A_ROW = 6
GOLDEN = 0.618034

Sizes = Mapping[str, tuple[float, float]]


class Layout(NamedTuple):
    centres: dict[str, Floats]
    circle: Floats | None = None  # the two radii of an oval around the origin, with the friends


def laid_out(scene: Scene, sizes: Sizes) -> Layout:
    if not scene.roles:
        return Layout({})
    graph = nx.Graph()
    graph.add_nodes_from(scene.roles)
    graph.add_edges_from(scene.friendships)
    return _LAYOUTS[scene.form](scene, graph, sizes)


def _apart(wanted: Mapping[str, Floats], sizes: Sizes) -> dict[str, Floats]:
    places = spaced(np.array(list(wanted.values())), np.array([sizes[name] for name in wanted]))
    return dict(zip(wanted, places, strict=True))


def _radius_for(people: list[str], sizes: Sizes) -> float:
    return float(np.sqrt(AIR * sum(np.prod(sizes[name]) for name in people) / np.pi))


def _on_oval(turns: Floats, radii: Floats | float) -> Floats:
    directions = np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])
    places: Floats = directions * np.reshape(radii, (-1, 1)) * OVAL
    return places


def _around(scene: Scene, graph: nx.Graph, sizes: Sizes) -> Layout:
    """The person in the middle, the friends in an oval, and the suggestions outside it."""
    (person,), friends = scene.having("subject"), scene.having("friend")
    friends = _in_a_ring(graph, person, friends)
    steps = np.arange(len(friends))
    radius = max(_radius_for([person, *friends], sizes), 120 + 5 * min(len(friends), 14))
    hole = 1 if len(friends) <= FRIENDS_IN_ONE_RING else 110 / radius
    radii = radius * np.sqrt(hole**2 + (1 - hole**2) * (steps * GOLDEN % 1))
    ring = _on_oval(steps / max(len(friends), 1), radii)
    places = _apart({person: np.zeros(2), **dict(zip(friends, ring, strict=True))}, sizes)
    corners = [(abs(places[name]) + np.divide(sizes[name], 2)) / OVAL for name in places]
    edge = float(np.linalg.norm(corners, axis=1).max())

    suggestions = scene.having("suggestion")
    count = max(len(suggestions), 16)
    seats = _on_oval(np.arange(count) / count, edge + 62)
    distances = [
        sum(
            (np.linalg.norm(seats - places[friend], axis=1) for friend in graph[name]),
            np.zeros(count),
        )
        for name in suggestions
    ]
    chosen = linear_sum_assignment(np.reshape(distances, (-1, count)))[1]
    places |= dict(zip(suggestions, seats[chosen], strict=True))
    return Layout(_apart(places, sizes), edge * OVAL if friends else None)


def _in_a_ring(graph: nx.Graph, person: str, friends: list[str]) -> list[str]:
    """Of a few tries, take the order that keeps closest those who share a line or a suggestion."""
    if len(friends) < 4:
        return friends
    suggestions = [name for name in graph if name != person and name not in friends]
    among, leads = np.hsplit(
        nx.to_numpy_array(graph, friends + suggestions)[: len(friends)], [len(friends)]
    )
    pull = among + 3 * leads / leads.sum(0).clip(1) ** 0.5 @ leads.T
    # The weak pull between all keeps apart groups in one picture.
    pulling = nx.from_numpy_array(pull + 0.1 / len(friends))

    def order_from(seed: int) -> Integers:
        x, y = np.transpose(list(nx.spring_layout(pulling, seed=seed).values()))
        order: Integers = np.arctan2(y, x).argsort(kind="stable")
        return order

    def length(order: Integers) -> float:
        steps = np.subtract.outer(*[order.argsort()] * 2)
        return float((pull * abs(np.sin(np.pi * steps / len(friends)))).sum().round(6))

    return [friends[place] for place in min(map(order_from, range(TRIES)), key=length)]


def _between(scene: Scene, graph: nx.Graph, sizes: Sizes) -> Layout:
    """One at each side, and their mutual friends in columns between them."""
    ends, friends = scene.having("subject"), scene.having("friend")
    columns = max(round(len(friends) ** 0.5 / 2), 1)
    rows = -(-len(friends) // columns)
    step = max((sizes[name][0] for name in friends), default=0) + 24
    side = (columns - 1) * step / 2 + 260
    places = {end: np.array([x, 0.0]) for end, x in zip(ends, (-side, side), strict=True)}
    for number, name in enumerate(friends):
        column, row = divmod(number, rows)
        level = row - (rows - 1) / 2
        if graph.has_edge(*ends):  # keep their own line clear
            level = row - rows // 2 + (row >= rows // 2)
        places[name] = np.array([(column - (columns - 1) / 2) * step, level * 56])
    return Layout(_apart(places, sizes))


def _chain(scene: Scene, graph: nx.Graph, sizes: Sizes) -> Layout:
    """Left to right, and back again in the next row."""
    step, places = max(width for width, _ in sizes.values()) + 70, {}
    for number, name in enumerate(scene.roles):
        row, column = divmod(number, STEPS_A_ROW)
        places[name] = np.array(
            [(STEPS_A_ROW - 1 - column if row % 2 else column) * step, row * 100]
        )
    return Layout(places)


def _whole(scene: Scene, graph: nx.Graph, sizes: Sizes) -> Layout:
    """Each group by itself, the largest first."""
    place_of = {name: place for place, name in enumerate(scene.roles)}
    members = (sorted(group, key=place_of.__getitem__) for group in nx.connected_components(graph))
    groups = [_group(graph, group, sizes) for group in sorted(members, key=len, reverse=True)]
    bounds = np.array([bounds_of(group, sizes, margin=12) for group in groups])
    shifts = shelved(bounds[:, 1] - bounds[:, 0], ASPECT) - bounds[:, 0]
    return Layout(
        {
            name: place + shift
            for group, shift in zip(groups, shifts, strict=True)
            for name, place in group.items()
        }
    )


def _group(graph: nx.Graph, people: list[str], sizes: Sizes) -> dict[str, Floats]:
    if len(people) == 1:
        return {people[0]: np.zeros(2)}
    # A view of the subgraph would list its people in the order of a set.
    group = nx.from_scipy_sparse_array(nx.to_scipy_sparse_array(graph, people))
    if len(people) <= SMALL_GROUP:
        found = nx.kamada_kawai_layout(group)
    else:
        found = nx.spring_layout(
            group, iterations=min(EFFORT // len(people), 100), seed=SEED, method="energy"
        )
    places = np.array(list(found.values()))
    places -= places.mean(0)
    places = places @ np.linalg.svd(places, full_matrices=False).Vh.T  # its long side lies flat
    # Radii by rank spread a dense core, and bring in those who would stand far out.
    lengths = np.linalg.norm(places, axis=1) + 1e-9
    even = np.sqrt((lengths.argsort().argsort() + 0.5) / len(people))
    radii = (even + (lengths / np.quantile(lengths, 0.9)).clip(max=1.15)) / 2
    radius = _radius_for(people, sizes)
    radius = max(radius, 95 * min(len(people), SMALL_GROUP) ** 0.45 - 80)
    wanted = places * (radius * radii / lengths)[:, None] * OVAL
    return _apart(dict(zip(people, wanted, strict=True)), sizes)


def bounds_of(centres: Mapping[str, Floats], sizes: Sizes, margin: float) -> Floats:
    """Return the top left corner and the bottom right one."""
    places = np.array(list(centres.values()) or [np.zeros(2)])
    halves = np.array([sizes[name] for name in centres] or [(0, 0)]) / 2 + margin
    return np.array([(places - halves).min(0), (places + halves).max(0)])


_LAYOUTS: dict[Form, Callable[[Scene, nx.Graph, Sizes], Layout]] = {
    "around": _around,
    "between": _between,
    "chain": _chain,
    "whole": _whole,
}
