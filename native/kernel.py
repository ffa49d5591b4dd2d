"""The `@kernel` decorator, which keeps a function's machine code on disk.

Importing Numba and loading its own cache takes longer than most whole jobs, so Numba is imported
only to compile. Later runs link the cached object file with llvmlite and call it through ctypes,
which also releases the interpreter lock.

A kernel takes integers and flat arrays, and returns an integer. Arrays arrive as bare pointers:
no `len`, no slices, no negative indices, no allocation. It may call the plain functions of its own
module and of `native.intrinsics`, and only those two files key the cache.
"""

import ctypes
import hashlib
import inspect
import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Generic, ParamSpec

import numpy as np
import platformdirs

from graphfriends.native.forks import PerProcess

Arguments = ParamSpec("Arguments")
Signature = tuple[str | None, ...]  # an array's dtype, or None for an integer

ENTRY_POINT = "graphfriends_kernel"

_llvm_lock = PerProcess(threading.Lock)


class kernel(Generic[Arguments]):
    def __init__(self, function: Callable[Arguments, int]) -> None:
        self.interpreted = function
        self._linked: dict[Signature, Any] = {}

    def __call__(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> int:
        signature = tuple(a.dtype.name if isinstance(a, np.ndarray) else None for a in arguments)
        if signature not in self._linked:
            with _llvm_lock.get():
                if signature not in self._linked:
                    self._linked[signature] = _link(self._machine_code(signature), signature)
        return int(self._linked[signature](*map(_as_word, arguments)))

    def _machine_code(self, signature: Signature) -> bytes:
        import llvmlite

        here = Path(__file__)
        sources = (inspect.getfile(self.interpreted), here.with_name("compiler.py"))
        key = hashlib.sha256(repr((signature, _host(), llvmlite.__version__)).encode())
        for source in sources:
            key.update(Path(source).read_bytes())
        folder = platformdirs.user_cache_path("graphfriends", appauthor=False) / "kernels"
        path = folder / f"{self.interpreted.__name__}-{key.hexdigest()[:24]}"
        with suppress(OSError):
            # A damaged object file would crash the process, so each carries its own checksum.
            stored = path.read_bytes()
            if hashlib.sha256(stored[32:]).digest() == stored[:32]:
                return stored[32:]

        _announce_compiling()
        from graphfriends.native.compiler import compile_to_object

        code = compile_to_object(self.interpreted, signature, _target_machine(), ENTRY_POINT)
        with suppress(OSError):  # without a cache, each run compiles
            os.makedirs(folder, exist_ok=True)
            path.write_bytes(hashlib.sha256(code).digest() + code)
        return code


def _as_word(argument: Any) -> int:
    if not isinstance(argument, np.ndarray):
        return int(argument)
    if not argument.flags.c_contiguous:
        raise TypeError("a kernel needs contiguous arrays")
    return int(argument.ctypes.data)


@cache
def _announce_compiling() -> None:
    logging.getLogger("graphfriends").info(
        "Compiling for this machine, which takes a few seconds. Later runs skip this."
    )


@cache
def _host() -> tuple[str, str, str]:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _target_machine() -> Any:
    import llvmlite.binding as llvm

    triple, cpu, features = _host()
    target = llvm.Target.from_triple(triple)
    return target.create_target_machine(cpu=cpu, features=features, opt=3, jit=True)


def _link(code: bytes, signature: Signature) -> Any:
    import llvmlite.binding as llvm

    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    words = (ctypes.c_void_p if dtype else ctypes.c_int64 for dtype in signature)
    function: Any = ctypes.CFUNCTYPE(ctypes.c_int64, *words)(
        engine.get_function_address(ENTRY_POINT)
    )
    function.engine = engine  # it owns the memory that the code lives in
    return function
