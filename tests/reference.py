"""The judge of every engine: each question in a few lines of networkx, and none of their code."""

import math
from itertools import combinations

import networkx as nx


def order(name):
    numeric = name.isascii() and name.isdigit() and len(name) <= 18
    return (0, int(name), name) if numeric else (1, 0, name)


def graph_of(pairs, alone=()):
    graph = nx.Graph(list(pairs))
    graph.add_nodes_from(alone)
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    return graph


def common(graph, *people):
    return sorted(set.intersection(*(set(graph[person]) for person in people)), key=order)


def summed(graph, via, shrink):
    return sum(round(2**40 / shrink(graph.degree[friend])) for friend in via) / 2**40


SCORES = {
    "mutual": lambda graph, a, b, via: len(via),
    "adamic-adar": lambda graph, a, b, via: summed(graph, via, math.log),
    "resource-allocation": lambda graph, a, b, via: summed(graph, via, float),
    "jaccard": lambda graph, a, b, via: len(via) / len({*graph[a], *graph[b]}),
}


def suggest(graph, person, limit=10, min_mutual=1, rank="mutual", fill=None, excluded=()):
    """Return (name, mutual, via, score) for each suggestion."""
    ruled_out = {person, *graph[person], *excluded}
    reached = {other for friend in graph[person] for other in graph[friend]}
    rows = [
        (other, len(via), tuple(via), round(SCORES[rank](graph, person, other, via), 9))
        for other in reached - ruled_out
        if len(via := common(graph, person, other)) >= min_mutual
    ]
    rows.sort(key=lambda row: (-row[3], order(row[0])))
    if fill:
        strangers = set(graph) - ruled_out - reached
        popular = sorted(strangers, key=lambda other: (-graph.degree[other], order(other)))
        rows += [(other, 0, (), 0) for other in popular]
    return [(*row[:3], None if rank == "mutual" else row[3]) for row in rows[: limit or None]]


def suggest_all(graph, excluded=lambda person: (), **options):
    return [
        (person, position, name, mutual, *([] if score is None else [score]), list(via))
        for person in sorted(graph, key=order)
        for position, (name, mutual, via, score) in enumerate(
            suggest(graph, person, excluded=excluded(person), **options), 1
        )
    ]


def common_all(graph, pairs="friends", min_mutual=0):
    rows = [
        (person, other, len(shared), shared)
        for person, other in combinations(sorted(graph, key=order), 2)
        for shared in [common(graph, person, other)]
        if (graph.has_edge(person, other) if pairs == "friends" else shared)
    ]
    return [row for row in rows if row[2] >= min_mutual]
