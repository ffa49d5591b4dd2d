"""The quick back end: keeps a kernel's machine code on disk, and links it without Numba.

Importing Numba and loading its own cache takes longer than most whole jobs.
"""

import ctypes
import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from graphfriends.native.cache import Function, announce_compiling, cache_path
from graphfriends.native.kernel import Signature
lazy from graphfriends.native.compiler import compile_to_object

ENTRY_POINT = "graphfriends_kernel"
CHECKSUM_BYTES = 32


def linked(function: Function, signature: Signature) -> Callable[..., int]:
    """Return a function that takes the address of the arguments' words."""
    code = _machine_code(function, signature)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    address = engine.get_function_address(ENTRY_POINT)
    entry: Any = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(address)
    entry.keeping_lock = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(address)
    entry.engine = engine  # it owns the memory that the code lives in
    return entry  # type: ignore[no-any-return]


def _described(signature: Signature) -> list[Any]:
    """A named tuple is passed by position, so the order of its fields is part of the code."""
    return [(k[0]._fields, _described(k[1])) if isinstance(k, tuple) else k for k in signature]


def _machine_code(function: Function, signature: Signature) -> bytes:
    path = cache_path(function, _described(signature), _host(), llvmlite.__version__)
    with suppress(OSError):
        # A damaged object file would crash the process, so each carries its own checksum.
        stored = path.read_bytes()
        checksum, code = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
        if hashlib.sha256(code).digest() == checksum:
            return code

    announce_compiling()
    code = compile_to_object(function, signature, _target_machine(), ENTRY_POINT)
    with suppress(OSError):  # without a cache, each run compiles
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(hashlib.sha256(code).digest() + code)
    return code


@cache
def _host() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _target_machine() -> Any:
    triple, cpu, features = _host()
    target = llvm.Target.from_triple(triple)
    return target.create_target_machine(cpu=cpu, features=features, opt=3, jit=True)
