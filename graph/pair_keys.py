"""A pair of people as one integer, which sorts by the first and then by the second.

The lowest bit is left clear, for a flag. These work on arrays, and on numbers inside kernels.
"""

from typing import Any

import numpy as np


def pair_key(first: Any, second: Any) -> Any:
    return np.int64(first) << 32 | np.int64(second) << 1


def first_of(key: Any) -> Any:
    return key >> 32


def second_of(key: Any) -> Any:
    return (key & 0xFFFFFFFF) >> 1


def is_among(keys: Any, sorted_keys: Any) -> Any:
    if not len(sorted_keys):
        return np.zeros(len(keys), bool)
    return sorted_keys.take(np.searchsorted(sorted_keys, keys), mode="clip") == keys
