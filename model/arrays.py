"""The kinds of array that graphs are held in."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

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

Value = TypeVar("Value")


def read_only(*arrays: NDArray[Any]) -> None:
    for array in arrays:
        array.flags.writeable = False


class derived(Generic[Value]):
    """Like `functools.cached_property`, which before Python 3.12 holds one lock for all graphs,
    and keeps it for ever in a process that is forked meanwhile."""

    def __init__(self, make: Callable[[Any], Value]) -> None:
        self._make = make

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value: Value = vars(instance).setdefault(self._make.__name__, self._make(instance))
        return value
