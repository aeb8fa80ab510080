"""`np.linalg` for the small matrices of one thread. numba-cuda's calls LAPACK."""

import math
from typing import Any

import numpy as np
from numba.cuda import types

from .define import TypingError, helper, overload
from .products import common_dtype

LinAlgError = np.linalg.LinAlgError


def dtypes_of(name: str, ndims: tuple[int, ...], *arrays: Any) -> tuple[Any, Any]:
    """The dtype in which to compute, and its real counterpart."""
    for each in arrays:
        if not isinstance(each, types.Array) or each.ndim not in ndims:
            wanted = " or ".join(map(str, ndims))
            raise TypingError(f"np.linalg.{name} takes arrays of {wanted} dimensions, not {each}")
    dtype = common_dtype(*arrays)
    dtype = dtype if issubclass(dtype, np.inexact) else np.float64
    return dtype, np.finfo(dtype).dtype.type


@helper
def _eliminate(a: Any, b: Any) -> Any:
    """Gaussian elimination with partial pivoting, in place.

    It leaves `a` upper triangular, and gives the sign of its permutation, or 0 if it is singular.
    """
    n, sign = len(a), 1
    if a.shape[1] != n:
        raise LinAlgError("Last 2 dimensions of the array must be square.")
    for k in range(n):
        pivot, largest = k, -1.0
        for i in range(k, n):
            size = abs(a[i, k].real) + abs(a[i, k].imag)
            if not size < math.inf:
                raise LinAlgError("Array must not contain infs or NaNs.")
            if size > largest:
                pivot, largest = i, size
        if largest == 0:
            return 0
        if pivot != k:
            sign = -sign
            for j in range(k, n):
                a[k, j], a[pivot, j] = a[pivot, j], a[k, j]
            for j in range(b.shape[1]):
                b[k, j], b[pivot, j] = b[pivot, j], b[k, j]
        for i in range(k + 1, n):
            factor = a[i, k] / a[k, k]
            for j in range(k + 1, n):
                a[i, j] -= factor * a[k, j]
            for j in range(b.shape[1]):
                b[i, j] -= factor * b[k, j]
    return sign


@helper
def _solve_in_place(a: Any, b: Any) -> None:
    if len(b) != len(a):
        raise LinAlgError("Incompatible array sizes, system is not dimensionally valid.")
    if _eliminate(a, b) == 0:
        raise LinAlgError("Matrix is singular to machine precision.")
    for j in range(b.shape[1]):
        for i in range(len(a) - 1, -1, -1):
            total = b[i, j]
            for k in range(i + 1, len(a)):
                total -= a[i, k] * b[k, j]
            b[i, j] = total / a[i, i]


@overload(np.linalg.solve, only=True)
def _solve(a: Any, b: Any) -> Any:
    dtypes_of("solve", (2,), a)
    dtype, _ = dtypes_of("solve", (1, 2), a, b)

    def vector(a: Any, b: Any) -> Any:
        x = b.astype(dtype)
        _solve_in_place(a.astype(dtype), x[:, None])
        return x

    def matrix(a: Any, b: Any) -> Any:
        x = b.astype(dtype)
        _solve_in_place(a.astype(dtype), x)
        return x

    return vector if b.ndim == 1 else matrix


@overload(np.linalg.inv, only=True)
def _inv(a: Any) -> Any:
    dtype, _ = dtypes_of("inv", (2,), a)

    def inv(a: Any) -> Any:
        x = np.empty((len(a), len(a)), dtype)
        for i in range(len(a)):
            for j in range(len(a)):
                x[i, j] = 1 if i == j else 0
        _solve_in_place(a.astype(dtype), x)
        return x

    return inv


@overload(np.linalg.det, only=True)
def _det(a: Any) -> Any:
    dtype, _ = dtypes_of("det", (2,), a)

    def det(a: Any) -> Any:
        upper = a.astype(dtype)
        # In double precision, so that a partial product of singles does not overflow.
        product = 1.0 * _eliminate(upper, upper[:, :0])
        for i in range(len(a)):
            product *= upper[i, i]
        return dtype(product)

    return det


@overload(np.linalg.slogdet, only=True)
def _slogdet(a: Any) -> Any:
    dtype, real = dtypes_of("slogdet", (2,), a)

    def slogdet(a: Any) -> Any:
        upper = a.astype(dtype)
        sign, total = dtype(_eliminate(upper, upper[:, :0])), 0.0
        if sign == 0:
            return sign, real(-math.inf)
        for i in range(len(a)):
            sign *= upper[i, i] / abs(upper[i, i])
            total += math.log(abs(upper[i, i]))
        return sign, real(total)

    return slogdet


@overload(np.linalg.cholesky, only=True)
def _cholesky(a: Any) -> Any:
    dtype, _ = dtypes_of("cholesky", (2,), a)

    def cholesky(a: Any) -> Any:
        if a.shape[1] != len(a):
            raise LinAlgError("Last 2 dimensions of the array must be square.")
        lower = a.astype(dtype)
        for i in range(len(a)):
            for j in range(i + 1):
                total = lower[i, j]
                for k in range(j):
                    total -= lower[i, k] * lower[j, k].conjugate()
                if j < i:
                    lower[i, j], lower[j, i] = total / lower[j, j], 0
                elif total.real > 0:
                    lower[i, i] = math.sqrt(total.real)
                else:
                    raise LinAlgError("Matrix is not positive definite.")
        return lower

    return cholesky


@overload(np.linalg.matrix_power, only=True)
def _matrix_power(a: Any, n: Any) -> Any:
    dtype, _ = dtypes_of("matrix_power", (2,), a)
    is_exact, own = dtype is not common_dtype(a), common_dtype(a)

    def power(a: Any, n: Any) -> Any:
        if a.shape[1] != len(a):
            raise LinAlgError("Last 2 dimensions of the array must be square.")
        if n < 0 and is_exact:
            raise ValueError("a negative power needs a matrix of floats")
        square = np.linalg.inv(a).astype(own) if n < 0 else a.copy()
        result, left = np.identity(len(a), own), np.uint64(abs(n))
        while left:
            if left & np.uint64(1):
                result = result @ square
            left >>= np.uint64(1)
            if left:
                square = square @ square
        return result

    return power if isinstance(n, types.Integer) else None


@helper
def needs_scaling(largest: Any) -> Any:
    """Whether squares up to that of `largest` leave the range of a double."""
    return 0 < largest < math.inf and not 1e-140 < largest < 1e140


@helper
def length(x: Any) -> Any:
    """The Euclidean norm. It is scaled only if the plain sum of squares leaves the range."""
    total, largest = 0.0, 0.0
    for item in x.flat:
        size = np.float64(abs(item))
        total += size * size
        largest = max(largest, size)
    if not needs_scaling(largest):
        return math.sqrt(total)
    total = 0.0
    for item in x.flat:
        total += (abs(item) / largest) ** 2
    return largest * math.sqrt(total)
