"""The plain back end: `numba.njit`, through Numba's public interface alone.

With NUMBA_BOUNDSCHECK=1 it checks every index, which is how the tests find a stray one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from unittest.mock import patch

import numba
from numba.extending import overload, register_jitable

from graphfriends.native import intrinsics
from graphfriends.native.cache import Function, announce_compiling, cache_path, helpers_of

OPTIONS = {"error_model": "numpy", "forceinline": True}

_registered: set[Function] = set()


def jitted(function: Function, example: tuple[Any, ...]) -> Callable[..., int]:
    # Numba's cache would not notice a change to a helper in another file, and this folder does.
    folder = cache_path(function, numba.__version__, numba.config.BOUNDSCHECK)
    if not folder.exists():
        announce_compiling()
    with compiling(function), patch.object(numba.config, "CACHE_DIR", str(folder)):
        compiled: Callable[..., int] = numba.njit(nogil=True, **OPTIONS)(function)
        with suppress(OSError):  # without a cache, each run compiles
            folder.mkdir(parents=True, exist_ok=True)
            compiled = numba.njit(nogil=True, cache=True, **OPTIONS)(function)
        # This entry point does not look for the arguments' types again at each call.
        return compiled.compile(tuple(map(numba.typeof, example)))  # type: ignore[attr-defined, no-any-return]


@contextmanager
def compiling(function: Function) -> Iterator[None]:
    """Tell Numba about a kernel's helpers, and have it compile even under NUMBA_DISABLE_JIT, which
    is meant for debugging an application's own functions."""
    with patch.object(numba.config, "DISABLE_JIT", False):
        for helper in set(helpers_of(function)) - _registered:
            if helper.__module__ == intrinsics.__name__:
                _register_for_arrays(helper)
            else:
                register_jitable(**OPTIONS)(helper)
            _registered.add(helper)
        yield


def _register_for_arrays(intrinsic: Function) -> None:
    """For pointers, `compiler.py` has the instruction itself."""

    def implementation(*arguments: Any) -> Function | None:
        return intrinsic if isinstance(arguments[0], numba.types.Array) else None

    overload(intrinsic, jit_options=OPTIONS, strict=False)(implementation)
