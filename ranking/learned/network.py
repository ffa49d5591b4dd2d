"""Scores features with a network, in integers, so that the bytes are the same everywhere."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphfriends.model.arrays import Longs
from graphfriends.model.learned import Network
from graphfriends.model.rankings import SCORE_UNIT
from graphfriends.native.kernel import kernel
from graphfriends.ranking.learned.features import Features

# The network gives the base-2 logarithm of the odds, times 2 to the power of this.
OUTPUT_BITS = 36
LOWEST_POWER, HIGHEST_POWER, FRACTION_BITS = -30, 10, 16
TILE_ROWS = 512


class Layers(NamedTuple):
    width: int
    units: int
    weights: NDArray[np.int16]
    biases: Longs
    outputs: Longs
    offset: int


class Tile(NamedTuple):
    columns: Features
    totals: NDArray[np.int32]


def scores(network: Network, features: Features) -> Longs:
    """Return a score between 0 and SCORE_UNIT for each row."""
    found = np.empty(len(features), np.int64)
    columns = np.empty(TILE_ROWS * network.inputs.width, np.int16)
    tile = Tile(columns, np.empty(TILE_ROWS, np.int32))
    score_rows(_layers(network), features.ravel(), len(features), tile, found)
    return found


@lru_cache(4)
def _layers(network: Network) -> Layers:
    weights = np.array(network.weights, np.int16).ravel()
    biases, outputs = np.array([network.biases, network.outputs], np.int64)
    return Layers(network.inputs.width, len(biases), weights, biases, outputs, network.offset)


@kernel
def score_rows(layers: Layers, features: Features, count: int, tile: Tile, found: Longs) -> int:
    """The innermost loops run along the rows, where the processor does many at once."""
    width, (columns, totals) = layers.width, tile
    for start in range(0, count, TILE_ROWS):
        size = min(TILE_ROWS, count - start)
        for row in range(size):
            found[start + row] = layers.offset
            for place in range(width):
                columns[place * TILE_ROWS + row] = features[(start + row) * width + place]
        for unit in range(layers.units):
            for row in range(size):
                totals[row] = layers.biases[unit]
            for place in range(width):
                weight = layers.weights[unit * width + place]
                for row in range(size):
                    totals[row] += weight * columns[place * TILE_ROWS + row]
            output = layers.outputs[unit]
            for row in range(size):
                found[start + row] += max(np.int64(totals[row]), 0) * output
        for row in range(start, start + size):
            found[row] = as_chance(found[row])
    return 0


def as_chance(output: Any) -> Any:
    """Return odds / (1 + odds). Between two powers of 2, the odds rise in a straight line."""
    power = output >> OUTPUT_BITS - FRACTION_BITS
    power = min(max(power, LOWEST_POWER << FRACTION_BITS), HIGHEST_POWER << FRACTION_BITS)
    whole, fraction = power >> FRACTION_BITS, power & (1 << FRACTION_BITS) - 1
    odds = (1 << FRACTION_BITS) + fraction << whole - LOWEST_POWER >> FRACTION_BITS
    return SCORE_UNIT - (SCORE_UNIT << -LOWEST_POWER) // (odds + (1 << -LOWEST_POWER))
