"""`dot`, `vdot` and `@`, as loops. numba-cuda's call BLAS."""

import operator
from typing import Any

import numpy as np
from numba.cuda import types

from .define import TypingError, helper, is_none, overload, overload_method
from .seams import numpy_support


def common_dtype(*arrays: Any) -> Any:
    return np.result_type(*(numpy_support.as_dtype(each.dtype) for each in arrays)).type


def _product(a: Any, b: Any) -> Any:
    if not all(isinstance(each, types.Array) and each.ndim in (1, 2) for each in (a, b)):
        raise TypingError(f"dot and @ take arrays of one or two dimensions, not {a} and {b}")
    dtype = common_dtype(a, b)

    def vectors(a: Any, b: Any) -> Any:
        if len(a) != len(b):
            raise ValueError("incompatible array sizes for np.dot(a, b) (vector * vector)")
        total = dtype(0)
        for k in range(len(a)):
            total += a[k] * b[k]
        return dtype(total)

    def matrix_vector(a: Any, b: Any) -> Any:
        if a.shape[1] != len(b):
            raise ValueError("incompatible array sizes for np.dot(a, b) (matrix * vector)")
        result = np.empty(len(a), dtype)
        for i in range(len(a)):
            total = dtype(0)
            for k in range(len(b)):
                total += a[i, k] * b[k]
            result[i] = total
        return result

    def matrices(a: Any, b: Any) -> Any:
        if a.shape[1] != len(b):
            raise ValueError("incompatible array sizes for np.dot(a, b) (matrix * matrix)")
        result = np.empty((len(a), b.shape[1]), dtype)
        for i in range(len(a)):
            for j in range(b.shape[1]):
                total = dtype(0)
                for k in range(len(b)):
                    total += a[i, k] * b[k, j]
                result[i, j] = total
        return result

    codes = {(1, 1): vectors, (2, 1): matrix_vector, (2, 2): matrices}
    return codes.get((a.ndim, b.ndim), lambda a, b: b.T @ a)


@overload(operator.matmul, only=True)
def _matmul(a: Any, b: Any) -> Any:
    return _product(a, b) if isinstance(a, types.Array) else None


@helper
def _store(result: Any, out: Any) -> Any:
    if result.shape != out.shape:
        raise ValueError("incompatible output array size for np.dot(a, b, out)")
    out[...] = result
    return out


@overload(operator.imatmul)
def _matmul_in_place(a: Any, b: Any) -> Any:
    return (lambda a, b: _store(a @ b, a)) if isinstance(a, types.Array) else None


@overload(np.dot, only=True)
@overload(np.matmul)
@overload_method(types.Array, "dot")
def _dot(a: Any, b: Any, out: Any = None) -> Any:
    _product(a, b)
    if is_none(out):
        return lambda a, b, out=None: a @ b
    return lambda a, b, out=None: _store(a @ b, out)


@overload(np.vdot, only=True)
def _vdot(a: Any, b: Any) -> Any:
    if not isinstance(a, types.Array) or not isinstance(b, types.Array):
        raise TypingError(f"np.vdot takes arrays, not {a} and {b}")
    if isinstance(a.dtype, types.Complex):
        return lambda a, b: np.conjugate(a).ravel() @ b.ravel()
    return lambda a, b: a.ravel() @ b.ravel()


@overload(np.outer)
def _outer(a: Any, b: Any) -> Any:
    """numba-cuda's is slow to compile."""
    if not all(
        isinstance(x, types.Array) and x.ndim == 1 and isinstance(x.dtype, types.Number)
        for x in (a, b)
    ):
        return None
    dtype = common_dtype(a, b)

    def outer(a: Any, b: Any) -> Any:
        result = np.empty((len(a), len(b)), dtype)
        for i in range(len(a)):
            for j in range(len(b)):
                result[i, j] = a[i] * b[j]
        return result

    return outer
