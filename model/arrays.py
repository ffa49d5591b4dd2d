"""The kinds of array that graphs are held in."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ids = NDArray[np.uint32]  # people, by their place in the order of names; also counts of people
Longs = NDArray[np.int64]
Integers = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

NOBODY = 2**32 - 1
# Dates are Unix seconds. This is later than any, so the earliest of several is their minimum.
NO_DATE = 2**63 - 1


def read_only(*arrays: NDArray[Any]) -> None:
    for array in arrays:
        array.flags.writeable = False
