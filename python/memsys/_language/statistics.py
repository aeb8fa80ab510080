"""Medians and quantiles, by sorting. numba-cuda's select, which is quadratic at worst."""

import math
from typing import Any

import numpy as np
from numba.cuda import types

from .define import TypingError, helper, overload
from .sorting import heapsort


@helper
def _ordered(a: Any, skip_nan: Any) -> Any:
    """A sorted copy in doubles, and the number of them to use. A NaN that counts leaves none."""
    items, count = np.empty(a.size), 0
    for item in a.flat:
        if item == item:
            items[count] = item
            count += 1
    heapsort(items[:count])
    return items, count if skip_nan or count == a.size else 0


@helper
def _quantile(items: Any, count: Any, fraction: Any) -> Any:
    if not 0 <= fraction <= 1:
        raise ValueError("percentiles must be in the range [0, 100], and quantiles in [0, 1]")
    if count == 0:
        return math.nan
    rank = (count - 1) * fraction
    below = int(rank)
    low, high, part = items[below], items[min(below + 1, count - 1)], rank - below
    return low + (high - low) * part if part < 0.5 else high - (high - low) * (1 - part)


def _is_real(a: Any) -> bool:
    real = types.Integer | types.Float | types.Boolean
    return isinstance(a, types.Array) and isinstance(a.dtype, real)


def _define_median(function: Any, skip_nan: bool) -> None:
    @overload(function)
    def choose(a: Any) -> Any:
        def median(a: Any) -> Any:
            items, count = _ordered(a, skip_nan)
            if count == 0:
                return math.nan
            middle = count // 2
            return items[middle] if count % 2 else (items[middle - 1] + items[middle]) / 2

        return median if _is_real(a) else None


def _define_quantile(function: Any, skip_nan: bool, whole: float) -> None:
    @overload(function, only=True)
    def choose(a: Any, q: Any) -> Any:
        if not isinstance(a, types.Array):
            return lambda a, q: function(np.asarray(a), q)
        if not _is_real(a):
            raise TypingError(f"np.{function.__name__} takes real numbers, not {a.dtype}")

        def one(a: Any, q: Any) -> Any:
            items, count = _ordered(a, skip_nan)
            return _quantile(items, count, q / whole)

        def several(a: Any, q: Any) -> Any:
            items, count = _ordered(a, skip_nan)
            wanted = np.asarray(q)
            result = np.empty(wanted.size)
            for at, each in enumerate(wanted.flat):
                result[at] = _quantile(items, count, each / whole)
            return result

        if isinstance(q, types.Array) and q.ndim == 0:
            return lambda a, q: function(a, q.item())
        return one if isinstance(q, types.Number | types.Boolean) else several


_define_median(np.median, False)
_define_median(np.nanmedian, True)
_define_quantile(np.percentile, False, 100.0)
_define_quantile(np.nanpercentile, True, 100.0)
_define_quantile(np.quantile, False, 1.0)
_define_quantile(np.nanquantile, True, 1.0)
