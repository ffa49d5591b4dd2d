"""The judge of every engine: each question in a few lines of networkx, and none of their code."""

import math
import operator
import re
from collections import Counter
from itertools import combinations

import networkx as nx

NOT_COMPARED = ("display_name", "discoverable", "friends_visible")


def order(name):
    numeric = name.isascii() and name.isdigit() and len(name) <= 18
    return (0, int(name), name) if numeric else (1, 0, name)


def graph_of(pairs, alone=(), people=None, blocks=(), requests=(), dismissals=()):
    """`people` maps names to their attributes. A link is a pair, from the first to the second."""
    graph = nx.Graph(
        list(pairs), blocked=set(blocks), requested=set(requests), dismissed=set(dismissals)
    )
    graph.add_nodes_from(alone)
    for name, values in (people or {}).items():
        graph.add_node(name)
        graph.nodes[name].update({key: v for key, v in values.items() if v is not None})
    graph.remove_edges_from([*nx.selfloop_edges(graph), *blocks])
    return graph


def friends(graph, person):
    return sorted(graph[person], key=order)


def visible(graph, people):
    return [one for one in people if graph.nodes[one].get("friends_visible", True)]


def common(graph, *people):
    shared = set.intersection(*(set(graph[person]) for person in people))
    return sorted(visible(graph, shared), key=order)


def path(graph, person, other):
    passable = graph.subgraph({person, other, *visible(graph, graph)})
    if not nx.has_path(passable, person, other):
        return []
    return min(nx.all_shortest_paths(passable, person, other), key=lambda c: list(map(order, c)))


def relation(graph, person, other):
    both = {(person, other), (other, person)}
    holds = {
        "blocked": both & graph.graph.get("blocked", set()),
        "friend": graph.has_edge(person, other),
        "requested": both & graph.graph.get("requested", set()),
        "dismissed": (person, other) in graph.graph.get("dismissed", ()),
    }
    return next((word for word, is_so in holds.items() if is_so), None)


def value_of(graph, person, key):
    value = graph.nodes[person].get(key)
    return value.lower() if isinstance(value, str) else value


def passes(graph, person, condition):
    """For one condition on text, or on whole numbers."""
    key, sign, typed = re.split("(!=|>=|<|=)", condition)
    value, wanted = (
        value_of(graph, person, key),
        int(typed) if typed.isdigit() else typed.lower() or None,
    )
    compare = {"=": operator.eq, "!=": operator.ne, ">=": operator.ge, "<": operator.lt}[sign]
    return (value is not None or sign in ("=", "!=")) and compare(value, wanted)


def may_be_suggested(graph, person, other, only, same):
    return (
        other != person
        and relation(graph, person, other) is None
        and graph.nodes[other].get("discoverable", True)
        and all(passes(graph, other, condition) for condition in only)
        and all(
            None is not value_of(graph, person, key) == value_of(graph, other, key) for key in same
        )
    )


def similarity(graph, person, voters=100):
    """Return the score of everyone who shares a value with the person."""

    def traits(one):
        return {
            (key, value_of(graph, one, key)) for key in graph.nodes[one] if key not in NOT_COMPARED
        }

    holders = Counter(trait for one in graph for trait in traits(one))
    weight = {
        trait: round(100 * math.log(len(graph) / holders[trait])) + 1 for trait in traits(person)
    }
    vote = {
        other: (1000 * sum(weight[trait] for trait in shared) // sum(weight.values())) ** 3
        for other in by_popularity(graph, set(graph) - {person})
        if (shared := traits(other) & weight.keys())
    }
    most_alike = sorted(visible(graph, vote), key=lambda other: -vote[other])[:voters]
    return {
        other: 5 * own + sum(vote[voter] for voter in most_alike if voter in graph[other])
        for other, own in vote.items()
    }


def by_popularity(graph, people):
    return sorted(people, key=lambda other: (-graph.degree[other], order(other)))


def summed(graph, via, shrink):
    return sum(round(2**40 / shrink(graph.degree[friend])) for friend in via) / 2**40


SCORES = {
    "mutual": lambda graph, a, b, via: len(via),
    "adamic-adar": lambda graph, a, b, via: summed(graph, via, math.log),
    "resource-allocation": lambda graph, a, b, via: summed(graph, via, float),
    "jaccard": lambda graph, a, b, via: len(via) / (len(graph[a]) + len(graph[b]) - len(via)),
}


def suggest(
    graph,
    person,
    limit=10,
    min_mutual=1,
    rank="mutual",
    fill=None,
    excluded=(),
    only=(),
    same=(),
    offset=0,
    ranked=None,
):
    """Return (name, mutual, via, score) for each suggestion. `ranked` stands in for a formula."""

    def allowed(people):
        return {
            one
            for one in people - set(excluded)
            if may_be_suggested(graph, person, one, only, same)
        }

    reached = {other for friend in visible(graph, graph[person]) for other in graph[friend]}
    via = {other: tuple(common(graph, person, other)) for other in allowed(reached)}
    enough = [other for other in via if len(via[other]) >= min_mutual]
    if ranked:
        scores = ranked(person, enough)
    else:
        scores = [(one, round(SCORES[rank](graph, person, one, via[one]), 9)) for one in enough]
        scores.sort(key=lambda row: (-row[1], order(row[0])))
    rows = [(other, len(via[other]), via[other], score) for other, score in scores]
    if fill:
        alike = similarity(graph, person) if fill == "similar" else {}
        strangers = by_popularity(graph, allowed(set(graph) - reached))
        rows += [(one, 0, (), 0) for one in sorted(strangers, key=lambda one: -alike.get(one, -1))]
    return [
        (*row[:3], None if rank == "mutual" else row[3]) for row in rows[offset:][: limit or None]
    ]


def suggest_all(graph, excluded=lambda person: (), show=(), **options):
    return [
        (person, position, name, mutual, *([] if score is None else [score]), list(via), *shown)
        for person in sorted(graph, key=order)
        for position, (name, mutual, via, score) in enumerate(
            suggest(graph, person, excluded=excluded(person), **options),
            1 + options.get("offset", 0),
        )
        for shown in [map(graph.nodes[name].get, show)]
    ]


def score(graph, person, other, rank="mutual"):
    if person not in graph or other not in graph:
        return person, other, "unknown", 0, 0, ()
    via = common(graph, person, other) if person != other else []
    value = round(SCORES[rank](graph, person, other, via), 9) if via else 0
    return person, other, relation(graph, person, other), len(via), value, tuple(via)


def common_all(graph, pairs="friends", min_mutual=0):
    rows = [
        (person, other, len(shared), shared)
        for person, other in combinations(sorted(graph, key=order), 2)
        for shared in [common(graph, person, other)]
        if (graph.has_edge(person, other) if pairs == "friends" else shared)
    ]
    return [row for row in rows if row[2] >= min_mutual]
