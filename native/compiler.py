"""Turns a kernel into an object file that needs neither Numba nor Python to run."""

import inspect
import itertools
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from graphfriends.native import intrinsics
from graphfriends.native.cache import Function
from graphfriends.native.jit import OPTIONS, compiling
from graphfriends.native.kernel import Signature

_WORD = ir.IntType(64)
_NUMBERS = {"int": types.int64, "float": types.float64}


def compile_to_object(
    function: Function, signature: Signature, machine: Any, entry_point: str
) -> bytes:
    with compiling(function):
        entry = _taking_words(numba.njit(**OPTIONS)(function), signature)
        compiled = numba.cfunc(types.int64(types.CPointer(types.int64)), **OPTIONS)(entry)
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


def _taking_words(function: Function, signature: Signature) -> Function:
    """C has no named tuples, and ctypes is slow for each argument. So write a function that puts
    them together from one array, as in `lambda words: function(Csr(cast(words[0], ...)))`."""
    scope: dict[str, Any] = {"function": function, "cast": _cast}
    places = itertools.count()

    def spelled(kind: Any) -> str:
        if isinstance(kind, tuple):
            scope[kind[0].__name__] = kind[0]
            return f"{kind[0].__name__}({', '.join(map(spelled, kind[1]))})"
        place, is_number = next(places), isinstance(kind, str)
        scope[f"type{place}"] = (
            _NUMBERS[kind] if is_number else types.CPointer(numba.from_dtype(kind))
        )
        return f"cast(words[{place}], type{place})"

    entry: Function = eval(f"lambda words: function({', '.join(map(spelled, signature))})", scope)
    return entry


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _cast(typing: Any, word: Any, kind: Any) -> Any:
    """Take a word's bits for an address or a number."""
    target = kind.instance_type

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        convert = builder.inttoptr if isinstance(target, types.CPointer) else builder.bitcast
        return convert(arguments[0], context.get_value_type(target))

    return target(word, kind), emit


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


def _define(intrinsic: Function, result: Any, arguments: tuple[Any, ...], emit: Function) -> None:
    def typer(*given: Any) -> Any:
        return result if isinstance(given[0], types.CPointer) else None

    typer.__signature__ = inspect.signature(intrinsic)  # type: ignore[attr-defined]
    type_callable(intrinsic)(lambda _: typer)
    lower_builtin(intrinsic, *arguments)(emit)


_PLACE = (types.CPointer, types.int64)
_define(intrinsics.prefetch, types.none, (types.CPointer, types.Integer), _emit_prefetch)
_define(intrinsics.load_word, types.uint64, _PLACE, _emit_load_word)
_define(intrinsics.copy_word, types.none, (*_PLACE, *_PLACE), _emit_copy_word)
