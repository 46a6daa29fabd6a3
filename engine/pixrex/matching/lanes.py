"""A 1,024-bit value for numba kernels: one bit an image, held in SIMD registers.

numba has no vector type, and its vectorizer gives up on short loops over arrays that may overlap.
These few intrinsics name the vector outright, and LLVM maps it onto whatever the processor has.

Image `i` of a block is bit `i // 128` of byte `i % 128`, so a shift and a mask turn a plane into
128 consecutive byte-wide counters. After an edit here, delete the cached kernels in __pycache__.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

WORDS = 16
BYTES = 8 * WORDS
BLOCK = 8 * BYTES  # images

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, WORDS)
_Emitter = Callable[..., Any]


class _PlaneType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Plane")


_PLANE = _PlaneType()
register_model(_PlaneType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, array_type: Any, array: Any, row: Any, of: Any) -> Any:
    """A pointer to vector number `row` of a contiguous array."""
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(builder.bitcast(data, of.as_pointer()), [row])


def _spread(builder: Any, word: Any) -> Any:
    first = builder.insert_element(ir.Constant(_VECTOR, None), word, _WORD(0))
    return builder.shuffle_vector(
        first, first, ir.Constant(ir.VectorType(ir.IntType(32), WORDS), None)
    )


def _repeated(typing: Any, word: Any) -> tuple[Any, _Emitter]:
    """A plane that holds the same word throughout."""
    return _PLANE(types.int64), lambda context, builder, signature, values: _spread(
        builder, *values
    )


def _load(typing: Any, planes: Any, row: Any) -> tuple[Any, _Emitter]:
    """planes[row]"""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, row = values
        return builder.load(_address(context, builder, planes, array, row, _VECTOR), align=8)

    return _PLANE(planes, types.intp), emit


def _store(typing: Any, planes: Any, row: Any, plane: Any) -> tuple[Any, _Emitter]:
    """planes[row] = plane"""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        array, row, plane = values
        builder.store(plane, _address(context, builder, planes, array, row, _VECTOR), align=8)

    return types.void(planes, types.intp, _PLANE), emit


def _add_bytes(typing: Any, totals: Any, group: Any, plane: Any) -> tuple[Any, _Emitter]:
    """Add a plane's bytes to group number `group` of as many float32 totals."""
    floats = ir.VectorType(ir.FloatType(), BYTES)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        array, group, plane = values
        address = _address(context, builder, totals, array, group, floats)
        counts = builder.uitofp(builder.bitcast(plane, ir.VectorType(ir.IntType(8), BYTES)), floats)
        builder.store(builder.fadd(builder.load(address, align=4), counts), address, align=4)

    return types.void(totals, types.intp, _PLANE), emit


def _define_operators(instruction: str, *operators: Callable[[Any, Any], Any]) -> None:
    """Let operators work word by word, between planes or between a plane and a number."""

    def apply(typing: Any, left: Any, right: Any) -> tuple[Any, _Emitter]:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            other = values[1] if right == _PLANE else _spread(builder, values[1])
            return getattr(builder, instruction)(values[0], other)

        return _PLANE(_PLANE, _PLANE if right == _PLANE else types.int64), emit

    applied = intrinsic(apply)

    def choose(left: Any, right: Any) -> _Emitter | None:
        return (lambda left, right: applied(left, right)) if left == _PLANE else None

    for function in operators:
        overload(function, strict=False)(choose)


repeated = intrinsic(_repeated)
load = intrinsic(_load)
store = intrinsic(_store)
add_bytes = intrinsic(_add_bytes)

_define_operators("and_", operator.and_, operator.iand)
_define_operators("or_", operator.or_, operator.ior)
_define_operators("xor", operator.xor, operator.ixor)
_define_operators("add", operator.add, operator.iadd)
_define_operators("lshr", operator.rshift)
