"""NumPy functions that numba-cuda lacks, or has in a form that is slow to compile."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from numba.cuda import cgutils, types
from numba.cuda.extending import lower_builtin

from . import seams
from .define import Function, TypingError, implements, is_none, overload, typing
from .seams import around, instead, numpy_support, tuple_setitem

_ELEMENTWISE = types.Array | types.Number | types.Boolean


@instead(seams.inline_closurecall, "_inline_arraycall")
def _keep_the_list(*args: Any) -> bool:
    """That turns `np.array([... for ...])` into a loop on an array, but refuses most iterables."""
    return False


@around(seams.arrayobj, "_attempt_nocopy_reshape")
def _strides_for_shape(stock: Function, *args: Any) -> Any:
    """numba-cuda calls C++ to find them, even for an array in C order, where they are products."""
    _, builder, type_, array, ndim, shape, strides = args
    if type_.layout != "C":
        return stock(*args)
    stride, is_empty = array.itemsize, cgutils.is_null(builder, array.nitems)
    for axis in reversed(range(ndim)):
        slot = cgutils.gep_inbounds(builder, strides, 0, axis)
        builder.store(builder.select(is_empty, array.itemsize, stride), slot)
        stride = builder.mul(stride, builder.load(cgutils.gep_inbounds(builder, shape, 0, axis)))
    return cgutils.true_bit


@typing(np.where)
def _type_where(context: Any, *args: Any) -> Any:
    args = tuple(map(types.unliteral, args))
    ndim = max((getattr(each, "ndim", 0) for each in args), default=0)
    if len(args) != 3 or ndim == 0 or not all(isinstance(each, _ELEMENTWISE) for each in args):
        return None
    items = [getattr(each, "dtype", each) for each in args]
    if not all(isinstance(each, _ELEMENTWISE) for each in items):
        return None
    dtype = np.promote_types(*map(numpy_support.as_dtype, items[1:]))
    layout = "F" if {getattr(each, "layout", "F") for each in args} == {"F"} else "C"
    return types.Array(numpy_support.from_dtype(dtype), ndim, layout)(*args)


class Choice(seams.UfuncKernel):
    """`np.where` for one item."""

    def generate(self, *values: Any) -> Any:
        given, result = self.outer_sig.args, self.outer_sig.return_type
        chosen = (self.cast(values[at], given[at], result) for at in (1, 2))
        return self.builder.select(self.context.is_true(self.builder, given[0], values[0]), *chosen)


@lower_builtin(np.where, types.Any, types.Any, types.Any)
def _where(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """It is a ufunc in all but name."""
    ufunc = SimpleNamespace(nin=3, nout=1)
    return seams.npyimpl.numpy_ufunc_kernel(context, builder, signature, args, ufunc, Choice)


def _are_arrays(items: Any) -> bool:
    return isinstance(items, types.List) and isinstance(items.dtype, types.Array)


def _join(arrays: Any, axis: Any = 0) -> Any:
    if len(arrays) == 0:
        raise ValueError("need at least one array to concatenate")
    first, size = arrays[0], 0
    if not -first.ndim <= axis < first.ndim:
        raise ValueError("axis is out of bounds for the arrays")
    along = axis + first.ndim if axis < 0 else axis
    for each in arrays:
        if tuple_setitem(each.shape, along, first.shape[along]) != first.shape:
            raise ValueError("the arrays' shapes must match, except along the axis")
        size += each.shape[along]
    result, start = np.empty(tuple_setitem(first.shape, along, size), first.dtype), 0
    for each in arrays:
        for at in np.ndindex(each.shape):
            result[tuple_setitem(at, along, start + at[along])] = each[at]
        start += each.shape[along]
    return result


@overload(np.concatenate)
def _concatenate(arrays: Any, axis: Any = 0) -> Any:
    if _are_arrays(arrays) and arrays.dtype.ndim == 0:
        raise TypingError("zero-dimensional arrays cannot be concatenated")
    return _join if _are_arrays(arrays) else None


@overload(np.stack)
def _stack(arrays: Any, axis: Any = 0) -> Any:
    def stack(arrays: Any, axis: Any = 0) -> Any:
        return np.concatenate([np.expand_dims(each, axis) for each in arrays], axis)

    return stack if _are_arrays(arrays) else None


@overload(np.vstack)
def _vstack(tup: Any) -> Any:
    if not _are_arrays(tup):
        return None
    join = np.stack if tup.dtype.ndim == 1 else np.concatenate
    return lambda tup: join(tup)


@overload(np.hstack)
def _hstack(tup: Any) -> Any:
    if not _are_arrays(tup):
        return None
    axis = int(tup.dtype.ndim > 1)
    return lambda tup: np.concatenate(tup, axis)


@overload(np.array)
def _array(object: Any, dtype: Any = None) -> Any:
    if not _are_arrays(object):
        return None
    if is_none(dtype):
        return lambda object, dtype=None: np.stack(object)
    return lambda object, dtype=None: np.stack(object).astype(dtype)


implements(np.copy, types.List | types.BaseTuple)(lambda items: np.array(items))
