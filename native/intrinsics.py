"""Processor instructions that kernels can ask for. `compiler.py` gives their machine code, and the
bodies here do the same for the plain back end."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

IDS_A_CACHE_LINE = 16


def prefetch(array: NDArray[Any], index: Any) -> None:
    """Start fetching `array[index]` from memory. Only a hint, so any index is safe."""


def load_word(text: NDArray[np.uint8], index: Any) -> Any:
    """Return the eight bytes from `index` on as one unsigned integer, the first byte lowest."""
    word = np.uint64(0)
    for place in range(8):
        word |= np.uint64(text[index + place]) << np.uint64(8 * place)
    return word


def copy_word(target: NDArray[np.uint8], to: Any, source: NDArray[np.uint8], start: Any) -> None:
    """Copy eight bytes. Both arrays need that much slack at their end."""
    for place in range(8):
        target[to + place] = source[start + place]
