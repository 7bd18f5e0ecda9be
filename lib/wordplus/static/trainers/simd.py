"""Sixteen floats as one numba value.

The kernel updates seven rows of two matrices in one loop. The compiler cannot prove that they
do not overlap, so it would not vectorise that loop by itself. These are LLVM's generic vectors,
which it lowers to AVX-512, AVX2, SSE or NEON as the processor allows.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from wordplus.storage import source_code

_SOURCE = source_code.of_library(["static/trainers"])

LANES = 16
_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FLAGS = ("contract", "reassoc", "nsz")  # allows fused multiply-add, and keeps NaN meaningful


def compiled(function: Any) -> Any:
    """numba's `njit`, for a function that inlines those of other files.

    numba's cache watches only a function's own file. But it goes by the function's name, so the hash goes into that.
    """
    function.__qualname__ += f"_{_SOURCE}"
    return njit(function, nogil=True, cache=True)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, numba_type: models.PrimitiveModel(manager, numba_type, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """`array[index : index + 16]` of a flat float32 array, unchecked."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.none(array, types.intp, _lanes), build


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for the cache line at `array[index]` to write to, so that another core gives it up in the same trip."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, _INT(1), _INT(2), _INT(1)])

    return types.none(array, types.intp), build


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)([0] * LANES))

    return _lanes(types.float32), build


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _VECTOR])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.call(function, [ir.FloatType()(0), arguments[0]], fastmath=_FLAGS)

    return types.float32(_lanes), build


@intrinsic
def fetch_add(_: Any, array: Any, amount: Any) -> Any:
    """Add to a uint64 array's first number, in one step that no other thread can split. Returns what it was."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", data, arguments[1], "monotonic")

    return types.uint64(array, types.uint64), build


def _define(operators: list[Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=_FLAGS)

        return _lanes(_lanes, _lanes), build

    def for_lanes(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if left == right == _lanes else None

    for one in operators:
        overload(one, strict=False)(for_lanes)


_define([operator.add, operator.iadd], "fadd")
_define([operator.sub], "fsub")
_define([operator.mul], "fmul")
