"""`memsys.Ragged` inside a numba kernel, where it is a struct of its arrays."""

import operator
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda import types
from numba.cuda.core.errors import TypingError
from numba.cuda.cpython.unsafe.tuple import tuple_setitem
from numba.cuda.extending import make_attribute_wrapper, overload, register_model
from numba.cuda.models import StructModel
from numba.cuda.np.numpy_support import from_dtype

from ._numba_results import require_install

_OFFSETS = types.Array(types.int64, 1, "C", readonly=True)
_SHAPES = types.Array(types.int64, 2, "C", readonly=True)
_BYTES = types.Array(types.uint8, 1, "C", readonly=True)


class RaggedType(types.Type):
    """`parts` has the types of `offsets` and `values`, and of `shapes` if there are any."""

    def __init__(self, name: str, ndim: int, *parts: Any) -> None:
        self.ndim, self.parts = ndim, parts
        super().__init__(name)


class _ShapedType(RaggedType):
    pass


def type_of(strings: RaggedType | None, dtype: Any, ndim: int, has_shapes: bool) -> RaggedType:
    require_install("memsys.Ragged")
    if dtype.kind == "U":
        return RaggedType(f"Ragged(str, {ndim}d)", ndim, _OFFSETS, strings or _BYTES)
    item = from_dtype(dtype)
    if has_shapes:
        name = f"Ragged({item}, {ndim}d, with shapes)"
        return _ShapedType(name, ndim, _OFFSETS, types.Array(item, 1, "C"), _SHAPES)
    return RaggedType(f"Ragged({item}, {ndim}d)", ndim, _OFFSETS, types.Array(item, ndim, "C"))


@register_model(RaggedType)
@register_model(_ShapedType)
class _Model(StructModel):
    def __init__(self, manager: Any, type_: RaggedType) -> None:
        members = zip(("offsets", "values", "shapes"), type_.parts, strict=False)
        super().__init__(manager, type_, list(members))


make_attribute_wrapper(RaggedType, "offsets", "offsets")
make_attribute_wrapper(RaggedType, "values", "values")
make_attribute_wrapper(_ShapedType, "shapes", "shapes")


@cuda.jit(device=True)
def _locate(offsets: Any, index: Any) -> Any:
    """The row's number, and its bounds. Slicing keeps any bounds within the values."""
    at = index + len(offsets) - 1 if index < 0 else index
    if not 0 <= at < len(offsets) - 1:
        raise IndexError("the index of a row of a memsys.Ragged is out of range")
    return at, offsets[at], offsets[at + 1]


@overload(len, target="cuda")
def _len(ragged: Any) -> Any:
    def length(ragged: Any) -> Any:
        return len(ragged.offsets) - 1

    return length if isinstance(ragged, RaggedType) else None


@overload(operator.getitem, target="cuda")
def _getitem(ragged: Any, index: Any) -> Any:
    if not isinstance(ragged, RaggedType):
        return None
    if not isinstance(index, types.Integer):
        raise TypingError(f"in a kernel, {ragged} takes one integer as an index, not {index}")
    from ._ragged_text import decode

    blank = (0,) * ragged.ndim

    def array(ragged: Any, index: Any) -> Any:
        _, start, stop = _locate(ragged.offsets, np.int64(index))
        return ragged.values[start:stop]

    def shaped(ragged: Any, index: Any) -> Any:
        (at, start, stop), shape = _locate(ragged.offsets, np.int64(index)), blank
        for axis in range(len(shape)):
            shape = tuple_setitem(shape, axis, ragged.shapes[at, axis])
        return ragged.values[start:stop].reshape(shape)

    def string(ragged: Any, index: Any) -> Any:
        _, start, stop = _locate(ragged.offsets, np.int64(index))
        return decode(ragged.values[start:stop])

    def strings(ragged: Any, index: Any) -> Any:
        _, start, stop = _locate(ragged.offsets, np.int64(index))
        return [ragged.values[at] for at in range(start, stop)]

    if isinstance(ragged.parts[1], RaggedType):
        return strings
    if isinstance(ragged, _ShapedType):
        return shaped
    return string if ragged.parts[1] == _BYTES else array
