"""Processor instructions that kernels can ask for. `compiler.py` gives their machine code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def prefetch(array: NDArray[Any], index: Any) -> None:
    """Start fetching `array[index]` from memory. Only a hint, so any index is safe."""


def load_word(text: NDArray[np.uint8], index: Any) -> Any:
    """Return the eight bytes from `index` on as one unsigned integer, the first byte lowest."""
    return text[index : index + 8].view(np.uint64)[0]


def copy_word(target: NDArray[np.uint8], to: Any, source: NDArray[np.uint8], start: Any) -> None:
    """Copy eight bytes. Both arrays need that much slack at their end."""
    target[to : to + 8] = source[start : start + 8]


def insert_descending(top: NDArray[np.int64], key: Any) -> None:
    """Put `key` in its place among 16 descending ones and drop the last, without a branch."""
    top[:16] = np.sort(np.append(top[:16], key))[:0:-1]
