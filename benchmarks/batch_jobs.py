"""The whole-graph jobs on one machine."""

import filecmp
import sys
from functools import partial
from statistics import geometric_mean

import numpy as np
import polars as pl
from measure import (
    GRAPHS,
    HERE,
    PUBLIC,
    WORK,
    command,
    file_of,
    generated,
    graph_of,
    heading,
    process,
    ratio,
    row,
    timed,
)
from peers.graphblas_counts import masked_product, matrix_of, values_in
from peers.polars_jobs import factors, top_ten

from graphfriends import FriendGraph
from graphfriends.model.rankings import RANKINGS
from graphfriends.model.requests import SuggestRequest
from graphfriends.ranking.common import mutual_counts
from graphfriends.ranking.index import GraphIndex
from graphfriends.ranking.pipeline import Ranker


def side_by_side(ours, theirs, rounds):
    """Alternate the two, so that a slow spell of the machine hits both."""
    results = [(timed(ours), timed(theirs)) for _ in range(rounds)]
    best = (min(result[side][0] for result in results) for side in (0, 1))
    return *best, results[-1][0][1], results[-1][1][1]


def our_top_ten(indexes):
    index = indexes.pop()  # unused so far, so whatever it caches is timed too
    return list(
        Ranker(index, request := SuggestRequest(via=False), index.excluding(request))
        .table(index.everyone())
        .blocks
    )


def kernels():
    heading("Graph", "Top 10", "sparse_dot_topn", "Ratio", "Counts", "GraphBLAS", "Ratio")
    gains = []
    for name in GRAPHS:
        graph, rounds = graph_of(name), {"large": 2, "hub": 2}.get(name, 7)
        indexes = [GraphIndex(graph) for _ in range(rounds + 2)]
        our_top_ten(indexes)
        left, right = factors(graph.low, graph.high, len(graph.names))
        ours, theirs, blocks, top = side_by_side(
            partial(our_top_ten, indexes), partial(top_ten, left, right), rounds
        )
        # The peer breaks ties as it likes, so the counts are compared and not the people.
        assert np.array_equal(np.concatenate([block.cells["mutual"] for block in blocks]), top.data)
        gains += [theirs / ours] * (name != "hub")

        size, sides = len(graph.names), (graph.low, graph.high)
        friends = matrix_of(np.concatenate(sides), np.concatenate(sides[::-1]), size)
        product = partial(masked_product, friends, matrix_of(*sides, size), size)
        counting, masking, counts, masked = side_by_side(
            partial(mutual_counts, indexes[0]), product, rounds + 1
        )
        assert np.array_equal(counts[counts > 0], values_in(masked))
        gain = ratio(theirs / ours, 25 if name == "hub" else 3)
        row(name, ours, theirs, gain, counting, masking, ratio(masking / counting, 4))
    print(f"\nGeometric mean without hub: {ratio(geometric_mean(gains), 5)}")


def as_pairs(name):
    """The peers read only plain pairs, so everyone gets that file."""
    if name not in PUBLIC:
        return file_of(name)
    WORK.mkdir(exist_ok=True)
    pairs = FriendGraph.from_files(file_of(name)).export().drop_nulls()
    pairs.write_csv(WORK / name, separator="\t", include_header=False)
    return WORK / name


def same_rows(job, peer, ours, theirs):
    if (job, peer) != ("suggest", "polars"):
        return filecmp.cmp(ours, theirs, shallow=False)
    frames = [pl.read_csv(file, separator="\t").drop("suggestion") for file in (ours, theirs)]
    return frames[0].equals(frames[1])


def commands():
    heading(
        "Job", "Graph", "graphfriends", "Memory", "polars script", "DuckDB", "Ratio to the better"
    )
    top_ten_times = {}
    for job in ("suggest", "common"):
        for name in GRAPHS:
            file, out, repeats = as_pairs(name), WORK / "ours.tsv", 2 if name == "large" else 3
            ours = command(job, "--all", "--from", file, "--output", out, repeats=repeats)
            peers, limit = {}, 120
            for peer in ("polars", "duckdb"):
                script = (
                    sys.executable,
                    HERE / "peers" / f"{peer}_jobs.py",
                    job,
                    file,
                    WORK / "peer.tsv",
                )
                peers[peer] = process(*script, limit=limit).seconds
                if peers[peer] < 3:
                    peers[peer] = min(peers[peer], process(*script, repeats=2).seconds)
                assert peers[peer] > limit or same_rows(job, peer, out, WORK / "peer.tsv")
                limit = min(limit, 1.2 * peers[peer] + 1)  # only the better one matters
            gain = ratio(min(peers.values()) / ours.seconds, 2 if name == "large" else 1)
            row(job, name, ours.seconds, f"{ours.megabytes} MB", *peers.values(), gain)
            top_ten_times.setdefault(name, ours.seconds)
    slowdown = top_ten_times["hub"] / top_ten_times["medium"]
    print(f"\nTop 10, hub against medium: {ratio(slowdown, at_most=1.5)}")
    unlimited = command("suggest", "--all", "--limit", 0, "--from", file_of("medium"))
    print(f"--limit 0 on medium: {unlimited.seconds:.2f} s, {unlimited.megabytes} MB")


def options():
    def suggest(name, *arguments):
        return command("suggest", "--all", "--from", file_of(name), *arguments, repeats=3).seconds

    heading("Graph", *RANKINGS)
    for name in (*PUBLIC, "hub"):
        default, *others = (suggest(name, "--rank", rank) for rank in RANKINGS)
        row(name, default, *(ratio(other / default, at_most=2) for other in others))

    excluding = suggest("medium", "--exclude-pairs", generated("100000 1150000 --seed 2"))
    print(f"\nA million excluded pairs: {ratio(excluding / suggest('medium'), at_most=1.5)}")
