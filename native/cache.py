"""Where compiled kernels are kept, and what makes one stale."""

import hashlib
import inspect
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

Function = Callable[..., Any]


def helpers_of(function: Function) -> list[Function]:
    """Return the plain functions that a kernel calls, directly or not."""
    found = [function]
    for caller in found:
        called = filter(inspect.isfunction, _globals_of(caller))
        found += [helper for helper in called if helper not in found]
    return found[1:]


def cache_path(function: Function, *settings: object) -> Path:
    """The name changes with any code or constant that goes into the kernel, and with our own."""
    parts = [function, *helpers_of(function)]
    key = hashlib.sha256(repr(settings).encode())
    for source in sorted(
        {*map(inspect.getfile, parts), *map(str, Path(__file__).parent.glob("*.py"))}
    ):
        key.update(_digest(source))
    for value in (value for part in parts for value in _globals_of(part)):
        if isinstance(value, int | float | np.generic | np.ndarray):
            key.update(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())
    folder = platformdirs.user_cache_path("graphfriends", appauthor=False) / "kernels"
    return folder / f"{function.__name__}-{key.hexdigest()[:24]}"


@cache
def announce_compiling() -> None:
    logging.getLogger("graphfriends").info(
        "Compiling for this machine, which takes a few seconds. Later runs skip this."
    )


@cache
def _digest(file: str) -> bytes:
    return hashlib.sha256(Path(file).read_bytes()).digest()


def _globals_of(function: Function) -> list[Any]:
    scope = function.__globals__
    return [scope[name] for name in function.__code__.co_names if name in scope]
