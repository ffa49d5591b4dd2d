"""Fits the network with scikit-learn, and turns it into integers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from sklearn.neural_network import MLPClassifier
lazy from threadpoolctl import threadpool_limits

from graphfriends.model.learned import LARGEST_BIAS, LARGEST_OUTPUT, UNIT_WEIGHT, Inputs, Network
from graphfriends.ranking.learned.examples import Examples
from graphfriends.ranking.learned.network import OUTPUT_BITS

UNITS, ROUNDS, BATCH, FIRST_RATE = 32, 20, 256, 0.01
FEWEST_HITS, ROWS_IN_CACHE = 20, 16_000
# Weights are held small by this much, over the number of hits: a small graph is easily memorised.
RESTRAINT = 1000
# Each round takes up to so many hits, and so many misses: mostly those that look like hits.
HITS_A_ROUND, MISSES_A_ROUND, MISSES_A_HIT = 12_000, 100_000, 16
# Directions in which the features vary by less than this, a quarter of a doubling, stay small.
SMALLEST_SPREAD = 64
# The higher this is, the less a list is scaled to its own number of hits.
PRIOR_HITS = 0.3


def fit(
    inputs: Inputs, examples: Examples, random: np.random.Generator, rounds: int = ROUNDS
) -> Network | None:
    """Return None if too few hidden friendships were shortlisted to learn anything."""
    if (hits := np.count_nonzero(examples.is_hit & (examples.lists > 0))) < FEWEST_HITS:
        return None
    seed = int(random.integers(2**32))
    decay = RESTRAINT / hits
    network = MLPClassifier(UNITS, alpha=decay, learning_rate_init=FIRST_RATE, random_state=seed)
    with threadpool_limits(1):  # so that no sum depends on the number of cores
        mean, whitening = _whitening(examples.features)
        features = (examples.features - mean) @ whitening
        chances = np.full(len(features), examples.is_hit.mean())
        for done in range(rounds):
            taken, weights = _round(examples, chances, random)
            network.batch_size = min(BATCH, len(weights))
            network.partial_fit(features[taken], examples.is_hit[taken], weights, [False, True])
            network._optimizer.learning_rate_init = FIRST_RATE * (1 - (done + 1) / rounds)
            if done % 2 == 0:
                parts = np.array_split(features, 1 + len(features) // ROWS_IN_CACHE)
                chances = np.concatenate([network.predict_proba(part)[:, 1] for part in parts])
        return _in_integers(inputs, network, mean, whitening)


def _whitening(features: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The features move together, and what tells pairs apart is in their differences."""
    sample = features[:: 1 + len(features) // 50_000]
    variances, axes = np.linalg.eigh(np.cov(sample.T))
    whitening = axes / np.sqrt(variances + SMALLEST_SPREAD**2) @ axes.T
    return sample.mean(axis=0).astype(np.float32), whitening.astype(np.float32)


def _round(examples: Examples, chances: NDArray[Any], random: np.random.Generator) -> Any:
    """Return which examples to take, and their weights.

    The misses of a list are scaled so that its chances add up to its hits. That makes the loss
    listwise: what counts is the order within a list, and not how sociable its person is.
    """
    _, is_hit, lists, copies, weights = examples
    hits, expected = np.bincount(lists, is_hit), np.bincount(lists, chances * copies)
    scales = (hits + PRIOR_HITS) / (expected + PRIOR_HITS)
    scales[0] = 1
    weights = weights * np.where(is_hit, 1, copies * scales[lists])
    interest = np.sqrt(weights * chances)
    misses = min(MISSES_A_HIT * hits.sum(), MISSES_A_ROUND)
    share = np.where(is_hit, HITS_A_ROUND / hits.sum(), interest * misses / interest.sum())
    taken = random.random(len(share)) < share
    return taken, (weights[taken] / share[taken].clip(max=1)).astype(np.float32)


def _in_integers(inputs: Inputs, network: Any, mean: Any, whitening: Any) -> Network:
    """Each hidden unit is scaled up as far as its weights fit, and its output scaled back."""
    weights = (whitening.astype(float) @ network.coefs_[0]).T
    scales = (UNIT_WEIGHT - inputs.width) / np.abs(weights).sum(axis=1).clip(1e-4)
    whole = np.rint(weights * scales[:, None])
    biases = (network.intercepts_[0] * scales - whole @ mean).clip(-LARGEST_BIAS, LARGEST_BIAS)
    unit = 2**OUTPUT_BITS / np.log(2)
    outputs = (network.coefs_[1][:, 0] * unit / scales).clip(-LARGEST_OUTPUT, LARGEST_OUTPUT)

    def integers(values: NDArray[Any]) -> tuple[int, ...]:
        return tuple(np.rint(values).astype(np.int64).tolist())

    offset = round(float(network.intercepts_[1][0]) * unit)
    return Network(inputs, tuple(map(integers, whole)), integers(biases), integers(outputs), offset)
