"""Reductions along an `axis`, each by the code that reduces a whole array."""

from typing import Any

import numpy as np
from numba.cuda import types

from .define import Function, TypingError, bind, helper, implements, is_none, overload, resolve
from .seams import cuda_target, tuple_setitem


@helper
def with_last(a: Any, axis: Any) -> Any:
    """A view in which `axis` is the last, and the others keep their order."""
    if not -a.ndim <= axis < a.ndim:
        raise ValueError("axis is out of bounds for the array")
    moved, order = axis + a.ndim if axis < 0 else axis, a.shape
    for at in range(a.ndim - 1):
        order = tuple_setitem(order, at, at + (at >= moved))
    return a.transpose(tuple_setitem(order, a.ndim - 1, moved))


def along(a: Any, axis: Any, reduce: Function) -> Function:
    """A function of an array and an axis, given their types."""
    if not isinstance(a, types.Array) or a.ndim == 0 or not isinstance(axis, types.Integer):
        raise TypingError(f"a reduction takes an array and one integer axis, not {a} and {axis}")
    row = a.copy(ndim=1, layout="A")
    dtype = resolve(cuda_target.typing_context, reduce, row).return_type

    def rows(a: Any, axis: Any) -> Any:
        view = with_last(a, axis)
        result = np.empty(view.shape[:-1], dtype)
        for at in np.ndindex(result.shape):
            result[at] = reduce(view[at])
        return result

    def whole(a: Any, axis: Any) -> Any:
        if axis not in (0, -1):
            raise ValueError("axis is out of bounds for the array")
        return reduce(a)

    return helper(rows if a.ndim > 1 else whole)


def _give_an_axis(reduce: Function) -> None:
    @overload(reduce)
    def with_axis(a: Any, axis: Any) -> Any:
        if is_none(axis):
            return lambda a, axis: reduce(a)
        code = along(a, axis, reduce)
        return lambda a, axis: code(a, axis)


def _take_more_than_arrays(reduce: Function) -> None:
    implements(reduce, types.Number | types.Boolean)(lambda item: reduce(np.full(1, item)))
    implements(reduce, types.List)(lambda items: reduce(np.array(items)))


def _accumulate_along_an_axis(accumulate: Function) -> None:
    @overload(accumulate)
    def with_axis(a: Any, axis: Any = None, dtype: Any = None) -> Any:
        if not is_none(dtype):
            return lambda a, axis=None, dtype=None: accumulate(a.astype(dtype), axis).astype(dtype)
        if not isinstance(a, types.Array):
            return None
        # numba-cuda's would wrap around.
        if a.dtype in (types.uint8, types.uint16, types.uint32):
            return lambda a, axis=None, dtype=None: accumulate(a.astype(np.uint64), axis)
        if axis is None:
            return None
        if is_none(axis):
            return lambda a, axis=None, dtype=None: accumulate(a)
        item = resolve(cuda_target.typing_context, accumulate, a).return_type.dtype

        def rows(a: Any, axis: Any = None, dtype: Any = None) -> Any:
            result = np.empty(a.shape, item)
            source, target = with_last(a, axis), with_last(result, axis)
            for at in np.ndindex(source.shape[:-1]):
                target[at][:] = accumulate(source[at])
            return result

        return rows


_METHODS = "all", "any", "max", "mean", "min", "prod", "std", "var"
_FUNCTIONS = "amax amin median nanmax nanmean nanmedian nanmin nanprod nanstd nansum nanvar ptp"
for _name in (*_METHODS, *_FUNCTIONS.split()):
    _give_an_axis(getattr(np, _name))
for _name in (*_METHODS, *_FUNCTIONS.split(), "argmax", "argmin", "cumprod", "cumsum", "sum"):
    _take_more_than_arrays(getattr(np, _name))
for _name in "cumprod", "cumsum":
    _accumulate_along_an_axis(getattr(np, _name))
for _name in (*_METHODS, "cumprod", "cumsum"):
    bind(types.Array, _name, getattr(np, _name))
