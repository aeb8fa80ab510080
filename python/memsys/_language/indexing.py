"""The kinds of advanced indexing that numba-cuda lacks."""

import operator
from typing import Any

import numpy as np
from numba.cuda import types

from .define import Function, generic, helper, overload
from .seams import around, arrayobj


def _holds(index: Any, items: Any) -> bool:
    return isinstance(index, types.Array | types.List) and isinstance(index.dtype, items)


def _is_mask(a: Any, index: Any) -> bool:
    """One of several dimensions, over the whole array."""
    return _holds(index, types.Boolean) and getattr(index, "ndim", 1) == a.ndim > 1


def _are_coordinates(a: Any, index: Any) -> bool:
    """An index for each of the first axes, of which several are arrays."""
    if not isinstance(index, types.BaseTuple) or len(index) > a.ndim:
        return False
    arrays = [each for each in index if not isinstance(each, types.Integer)]
    return len(arrays) > 1 and all(_holds(each, types.Integer) for each in arrays)


@around(arrayobj.FancyIndexer, "__init__")
def _refuse_others(stock: Function, indexer: Any, *args: Any) -> None:
    """numba-cuda would take every pair of their items."""
    if sum(isinstance(each, types.Array) for each in args[4]) > 1:
        raise NotImplementedError("several index arrays, with a slice or a mask")
    stock(indexer, *args)


@generic
def _rows(a: Any, index: Any) -> Any:
    """Numbers the parts of `a` that the coordinates pick, as if those axes were one."""

    def combine(a: Any, index: Any) -> Any:
        size, last = a.shape[len(index) - 1], np.asarray(index[-1]).astype(np.intp)
        for at in np.ndindex(last.shape):
            if not -size <= last[at] < size:
                raise IndexError("index is out of bounds")
            last[at] += size if last[at] < 0 else 0
        return _rows(a, index[:-1]) * size + last

    return combine if len(index) else lambda a, index: 0


@generic
def _offsets(a: Any, index: Any) -> Any:
    """Where the items that `index` picks are in `a.flat`, in the shape of the result."""

    def of_mask(a: Any, index: Any) -> Any:
        if a.shape != index.shape:
            raise IndexError("the mask's shape is not that of the array")
        return np.flatnonzero(index)

    def of_rows(a: Any, index: Any) -> Any:
        rows, shape, size = _rows(a, index), a.shape[count:], 1
        for each in shape:
            size *= each
        offsets = np.empty(rows.shape + shape, np.intp)
        for at in range(offsets.size):
            offsets.flat[at] = rows.flat[at // size] * size + at % size
        return offsets

    if isinstance(index, types.Array):
        return of_mask
    count = len(index)
    return of_rows if count < a.ndim else lambda a, index: _rows(a, index)


@helper
def _gather(a: Any, index: Any) -> Any:
    offsets = _offsets(a, index)
    result = np.empty(offsets.shape, a.dtype)
    for at, offset in np.ndenumerate(offsets):
        result[at] = a.flat[offset]
    return result


@overload(operator.getitem)
def _getitem(a: Any, index: Any) -> Any:
    if not isinstance(a, types.Array):
        return None
    if _is_mask(a, index) or _are_coordinates(a, index):
        return _gather
    if isinstance(index, types.List):
        return lambda a, index: a[np.array(index)]
    if index == types.none:
        return lambda a, index: a[None, ...]
    if index == types.ellipsis:
        return lambda a, index: a
    if _holds(index, types.Integer) and index.ndim > 1:
        return lambda a, index: a[index.flatten()].reshape(index.shape + a.shape[1:])
    return None


@overload(operator.setitem)
def _setitem(a: Any, index: Any, value: Any) -> Any:
    def scatter(a: Any, index: Any, value: Any) -> None:
        offsets = _offsets(a, index)
        values = np.empty(offsets.shape, a.dtype)
        values[:] = value
        for at, offset in np.ndenumerate(offsets):
            a.flat[offset] = values[at]

    def by_list(a: Any, index: Any, value: Any) -> None:
        a[np.array(index)] = value

    if not isinstance(a, types.Array) or not a.mutable:
        return None
    if _is_mask(a, index) or _are_coordinates(a, index):
        return scatter
    return by_list if isinstance(index, types.List) else None
