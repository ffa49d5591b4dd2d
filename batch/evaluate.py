"""Measures the rankings by hiding friendships and seeing how many come back as suggestions."""

import numpy as np
from numpy.typing import NDArray

from graphfriends.batch.network import Network
from graphfriends.batch.suggest import Ranker
from graphfriends.loader.friendships import Friendships, pair_keys
from graphfriends.model.errors import BadInput, BadUsage
from graphfriends.model.ranking import RANKS, Wanted, check_count
from graphfriends.model.results import Evaluation


def check_evaluation(limit: int, hide: float, seed: int) -> None:
    check_count("limit", limit, 1)
    check_count("seed", seed, 0)
    if not 0 < hide < 1:
        raise BadUsage(f"hide is a share of the friendships, between 0 and 1, not {hide}.")


def choose_hidden(count: int, share: float, seed: int) -> NDArray[np.bool_]:
    """Pick by place in the order of names, so that every source of one graph hides the same."""
    if count < 2:
        raise BadInput("Evaluating needs at least two friendships: one to hide and one to keep.")
    hidden_count = min(max(round(share * count), 1), count - 1)
    return np.random.default_rng(seed).permutation(count) < hidden_count


def evaluate(graph: Friendships, hidden: NDArray[np.bool_], limit: int) -> list[Evaluation]:
    """Average over the people who lost a friendship. Degrees come from the rest alone."""
    network = Network(Friendships(graph.names, graph.low[~hidden], graph.high[~hidden]))
    low, high = graph.low[hidden], graph.high[hidden]
    answers = np.sort(np.concatenate([pair_keys(low, high), pair_keys(high, low)]))
    lost = np.bincount(answers >> 32, minlength=network.size)
    people = np.flatnonzero(lost).astype(np.uint32)

    def measure(name: str, ranker: Ranker) -> Evaluation:
        found = [np.empty(0, np.int64)]
        for block in ranker.blocks(people):
            keys = pair_keys(block.cells["person"], block.cells["suggestion"])
            nearest = answers[np.searchsorted(answers, keys).clip(max=len(answers) - 1)]
            found.append(keys[nearest == keys] >> 32)
        hits = np.bincount(np.concatenate(found), minlength=network.size)[people]
        shares = (hits / limit, hits / lost[people], hits > 0)
        return Evaluation(name, *(round(float(share.mean()), 9) for share in shares))

    baseline = Ranker(network, Wanted(limit, fill="popular"), only_popular=True)
    results = [measure(rank, Ranker(network, Wanted(limit, rank=rank))) for rank in RANKS]
    return [*results, measure("popular", baseline)]
