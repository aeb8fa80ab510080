"""`interp`, `convolve`, `correlate` and `diff` of vectors. numba-cuda's are slow to compile."""

import math
from typing import Any

import numpy as np
from numba.cuda import types

from .define import helper, overload
from .products import common_dtype


def _are_vectors(items: Any, *arrays: Any) -> bool:
    return all(
        isinstance(x, types.Array) and x.ndim == 1 and isinstance(x.dtype, items) for x in arrays
    )


@helper
def _interpolate(x: Any, xp: Any, fp: Any) -> Any:
    if len(xp) == 0 or len(xp) != len(fp):
        raise ValueError("xp and fp must have the same length, which is not 0")
    low, high = 0, len(xp) - 1
    if x < xp[0] or high == 0:
        return np.float64(fp[0])
    if x >= xp[high]:
        return np.float64(fp[high])
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if x >= xp[middle] else (low, middle)
    left, right = np.float64(fp[low]), np.float64(fp[high])
    if x == xp[low]:
        return left
    slope = (right - left) / (np.float64(xp[high]) - xp[low])
    result = slope * (x - xp[low]) + left
    # An infinity on one side can make a NaN that the other side does not.
    if math.isnan(result) and not math.isnan(x):
        return left if left == right else slope * (x - xp[high]) + right
    return result


@overload(np.interp)
def _interp(x: Any, xp: Any, fp: Any) -> Any:
    def each(x: Any, xp: Any, fp: Any) -> Any:
        result = np.empty(x.shape)
        for at in np.ndindex(x.shape):
            result[at] = _interpolate(np.float64(x[at]), xp, fp)
        return result

    real = types.Integer | types.Float
    if not _are_vectors(real, xp, fp):
        return None
    if isinstance(x, real):
        return lambda x, xp, fp: _interpolate(np.float64(x), xp, fp)
    return each if isinstance(x, types.Array) and x.ndim and isinstance(x.dtype, real) else None


def _define(function: Any, default: str) -> None:
    is_correlation = function is np.correlate

    @overload(function, prefer_literal=True)
    def choose(a: Any, v: Any, mode: Any = default) -> Any:
        kind = getattr(mode, "literal_value", mode)
        if not _are_vectors(types.Number, a, v) or kind not in ("full", "same", "valid"):
            return None
        dtype, is_full, is_same = common_dtype(a, v), kind == "full", kind == "same"

        def slide(a: Any, v: Any, mode: Any = default) -> Any:
            n, m = len(a), len(v)
            if n == 0 or m == 0:
                raise ValueError("the arrays cannot be empty")
            # The first term of the full result that is wanted, and how many are.
            first, count = min(n, m) - 1, abs(n - m) + 1
            if is_full:
                first, count = 0, n + m - 1
            elif is_same:
                first, count = (first + (is_correlation and n < m)) // 2, max(n, m)
            result = np.empty(count, dtype)
            for at in range(first, first + count):
                total = dtype(0)
                for i in range(max(at - m + 1, 0), min(at + 1, n)):
                    total += a[i] * (v[m - 1 - at + i].conjugate() if is_correlation else v[at - i])
                result[at - first] = total
            return result

        return slide


_define(np.convolve, "full")
_define(np.correlate, "valid")


@overload(np.diff)
def _diff(a: Any) -> Any:
    def diff(a: Any) -> Any:
        result = np.empty(max(len(a) - 1, 0), a.dtype)
        for at in range(len(result)):
            result[at] = a[at + 1] - a[at]
        return result

    return diff if _are_vectors(types.Number, a) else None
