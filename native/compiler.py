"""Turns a kernel into an object file that needs neither Numba nor Python to run."""

import inspect
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, register_jitable, type_callable

from graphfriends.native import intrinsics

_WORD = ir.IntType(64)
_helpers: set[Callable[..., Any]] = set()


def compile_to_object(
    function: Callable[..., int], signature: tuple[str | None, ...], machine: Any, entry_point: str
) -> bytes:
    for helper in function.__globals__.values():
        local = inspect.isfunction(helper) and helper.__module__ == function.__module__
        if local and helper not in _helpers:
            register_jitable(error_model="numpy", forceinline=True)(helper)
            _helpers.add(helper)

    words = (types.CPointer(getattr(types, dtype)) if dtype else types.int64 for dtype in signature)
    # NUMBA_DISABLE_JIT is for debugging an application's own functions; ours must be compiled.
    with patch.object(numba.config, "DISABLE_JIT", False):
        compiled = numba.cfunc(types.int64(*words), error_model="numpy", forceinline=True)(function)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = entry_point
    for other in module.functions:
        if other.name != entry_point and not other.is_declaration:
            other.linkage = "internal"
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1))
    passes.getModulePassManager().run(module, passes)

    # Linking would abort the process on a symbol from Numba's run time, so fail here instead.
    needed = [f.name for f in module.functions if f.is_declaration and f.name[:5] != "llvm."]
    if needed:
        raise TypeError(f"{function.__name__} allocates or raises: it needs {needed}")
    return bytes(machine.emit_object(module))


def _word_at(builder: Any, array: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(array, [index]), _WORD.as_pointer())


def _emit_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array, index = arguments
    index = context.cast(builder, index, signature.args[1], types.int64)
    address = _word_at(builder, array, index)
    flag = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
    for_reading, keep_close, is_data = flag(0), flag(3), flag(1)
    instruction = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
    builder.call(instruction, [address, for_reading, keep_close, is_data])
    return context.get_dummy_value()


def _emit_load_word(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_word_at(builder, *arguments), align=1)


def _emit_copy_word(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    word = _emit_load_word(context, builder, signature, arguments[2:])
    builder.store(word, _word_at(builder, *arguments[:2]), align=1)
    return context.get_dummy_value()


def _emit_insert_descending(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    lanes, order = ir.VectorType(_WORD, 16), ir.VectorType(ir.IntType(32), 16)
    address = builder.bitcast(arguments[0], lanes.as_pointer())
    top = builder.load(address, align=8)
    key = builder.insert_element(lanes(None), arguments[1], ir.IntType(32)(0))
    keys = builder.shuffle_vector(key, key, order([0] * 16))
    # Each lane keeps its own key, or takes the new one, or the one from the lane before.
    before = builder.shuffle_vector(top, keys, order([16, *range(15)]))
    offered = builder.select(builder.icmp_signed("<", before, keys), before, keys)
    merged = builder.select(builder.icmp_signed(">", top, offered), top, offered)
    builder.store(merged, address, align=8)
    return context.get_dummy_value()


_text = (types.CPointer, types.int64)
type_callable(intrinsics.prefetch)(lambda _: lambda array, index: types.none)
type_callable(intrinsics.load_word)(lambda _: lambda text, index: types.uint64)
type_callable(intrinsics.copy_word)(lambda _: lambda target, to, source, start: types.none)
lower_builtin(intrinsics.prefetch, types.CPointer, types.Integer)(_emit_prefetch)
lower_builtin(intrinsics.load_word, *_text)(_emit_load_word)
lower_builtin(intrinsics.copy_word, *_text, *_text)(_emit_copy_word)
type_callable(intrinsics.insert_descending)(lambda _: lambda top, key: types.none)
lower_builtin(intrinsics.insert_descending, *_text)(_emit_insert_descending)
