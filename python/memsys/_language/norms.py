"""`np.linalg.norm`."""

import math
from typing import Any

import numpy as np
from numba.cuda import types

from .define import TypingError, helper, is_none, overload
from .linalg import dtypes_of, length
from .reductions import with_last
from .singular import singular_values


@helper
def _vector_norm(x: Any, order: Any) -> Any:
    if order == 2 or len(x) == 0:
        return length(x)
    total = math.inf if order == -math.inf else 0.0
    for item in x:
        size = np.float64(abs(item))
        if order == 0:
            total += size != 0
        elif abs(order) != math.inf:
            total += size if order == 1 else size**order
        elif size != size or (size > total if order > 0 else size < total):
            total = size
    return total if order in (0.0, 1.0, math.inf, -math.inf) else total ** (1 / order)


@helper
def _matrix_norm(x: Any, order: Any) -> Any:
    if abs(order) == 2:
        return _vector_norm(singular_values(x), order * math.inf)
    if abs(order) != 1 and abs(order) != math.inf:
        raise ValueError("the order of a matrix norm must be None, 'fro', ±1, ±2 or ±inf")
    sums = np.empty(x.shape[1] if abs(order) == 1 else len(x))
    for i in range(len(sums)):
        sums[i] = _vector_norm(x[:, i] if abs(order) == 1 else x[i, :], 1.0)
    return _vector_norm(sums, order * math.inf)


@overload(np.linalg.norm, only=True, prefer_literal=True)
def _norm(x: Any, ord: Any = None, axis: Any = None) -> Any:
    def of_vectors(x: Any, ord: Any = None, axis: Any = None) -> Any:
        view = with_last(x, axis)
        result = np.empty(view.shape[:-1], real)
        for at in np.ndindex(result.shape):
            result[at] = np.linalg.norm(view[at], ord)
        return result

    if not is_none(axis) and getattr(x, "ndim", 0) > 1:
        _, real = dtypes_of("norm", (x.ndim,), x)
        return of_vectors
    _, real = dtypes_of("norm", (1, 2), x)
    constant = getattr(ord, "literal_value", None)
    if is_none(ord) or (x.ndim, constant) == (2, "fro"):
        return lambda x, ord=None, axis=None: real(length(x))
    if not isinstance(ord, types.Integer | types.Float):
        raise TypingError(f"np.linalg.norm does not take the order {constant or ord}")
    norm = _vector_norm if x.ndim == 1 else _matrix_norm
    return lambda x, ord=None, axis=None: real(norm(x, float(ord)))
