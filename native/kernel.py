"""The `@kernel` decorator: a function over arrays that Numba compiles, and that releases the
interpreter lock while it runs.

A kernel takes integers, floats, flat arrays and named tuples of those, and returns an integer. It
may call plain functions of any module, which are compiled into it. Write it as if arrays were bare
pointers, since in one back end they are: no `len`, no slices, no negative indices, no allocation.

`object_code` starts 0.4 s sooner than `numba.njit`, but leans on the insides of Numba and llvmlite.
So it is used only where it has been tested, and `jit` wherever else, or when it fails.
"""

import logging
import os
import platform
import sys
import threading
from array import array
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
lazy import llvmlite

from graphfriends.model.options import check_choice
from graphfriends.native.forks import PerProcess
lazy from graphfriends.native.jit import jitted
lazy from graphfriends.native.object_code import linked

# For each argument: an array's dtype, "int" or "float", or a named tuple's class and signature.
Signature = tuple[Any, ...]

# Each minor version of llvmlite goes with one of Numba.
TESTED = {("linux", "x86_64", "0.50")}

_compiling = PerProcess(threading.Lock)


class kernel[**Arguments]:
    def __init__(self, function: Callable[Arguments, int]) -> None:
        self.interpreted = function
        self._compiled: dict[Signature, tuple[Callable[..., int], bool]] = {}

    def __call__(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> int:
        return int(self.bound(*arguments)())

    def bound(self, *arguments: Any, is_brief: bool = False) -> Callable[[], int]:
        """Fix the arguments. Looking at arrays takes longer than a small question does, and so may
        getting the interpreter lock back: a brief call keeps it."""
        words = array("q")
        signature = _flatten(arguments, words)
        if signature not in self._compiled:
            with _compiling.get():
                if signature not in self._compiled:
                    self._compiled[signature] = self._compile(signature, arguments)
        function, takes_words = self._compiled[signature]
        function = getattr(function, "keeping_lock", function) if is_brief else function
        call = partial(function, *words.buffer_info()[:1] if takes_words else arguments)
        vars(call)["held"] = arguments, words  # an address keeps nothing alive
        return call

    def _compile(self, signature: Signature, example: Any) -> tuple[Callable[..., int], bool]:
        if uses_object_code():
            try:
                return linked(self.interpreted, signature), True
            except Exception as error:
                name = self.interpreted.__name__
                logging.getLogger("graphfriends").info(
                    f"Using numba.njit for {name}: {error!r:.200}"
                )
        return jitted(self.interpreted, example), False


@cache
def uses_object_code() -> bool:
    chosen = os.environ.get("GRAPHFRIENDS_KERNELS") or None
    check_choice("GRAPHFRIENDS_KERNELS", chosen, (None, "njit"))
    version = ".".join(llvmlite.__version__.split(".")[:2])
    return not chosen and (sys.platform, platform.machine(), version) in TESTED


def _flatten(arguments: tuple[Any, ...], words: array[int]) -> Signature:
    """Add each argument to `words` as a number or an address, and return their signature."""
    signature: list[Any] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            if argument.ndim != 1 or not argument.flags.c_contiguous:
                raise TypeError("a kernel needs flat, contiguous arrays")
            signature.append(argument.dtype)
            words.append(argument.ctypes.data)
        elif isinstance(argument, tuple):
            signature.append((type(argument), _flatten(argument, words)))
        elif isinstance(argument, float | np.floating):
            signature.append("float")
            words.frombytes(np.float64(argument).tobytes())
        else:
            signature.append("int")
            words.append(argument.__index__())
    return tuple(signature)
