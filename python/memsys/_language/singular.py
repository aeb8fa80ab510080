"""What follows from the singular values of a small matrix: `lstsq`, `pinv`, ranks and conditions.

The factors themselves are not offered, since their signs would differ from LAPACK's.
"""

import math
from typing import Any

import numpy as np
from numba.cuda import types

from .define import generic, helper, is_none, overload
from .linalg import LinAlgError, dtypes_of, length

_EPSILON = float(np.finfo(np.float64).eps)
# Jacobi's method takes about ten, even for a large matrix.
_SWEEPS = 60


@helper
def _orthogonalise(work: Any, width: Any) -> None:
    """One-sided Jacobi: rotates pairs of rows until their first `width` columns are orthogonal."""
    for _ in range(_SWEEPS):
        is_done = True
        for p in range(len(work)):
            for q in range(p):
                alpha, beta, gamma = 0.0, 0.0, work[p, 0] * 0
                for k in range(width):
                    alpha += abs(work[p, k]) ** 2
                    beta += abs(work[q, k]) ** 2
                    gamma += work[p, k].conjugate() * work[q, k]
                if abs(gamma) <= _EPSILON * max(math.sqrt(alpha * beta), _EPSILON**2):
                    continue
                is_done, zeta = False, (beta - alpha) / (2 * abs(gamma))
                tangent = math.copysign(1, zeta) / (abs(zeta) + math.hypot(1.0, zeta))
                cosine = 1 / math.hypot(1.0, tangent)
                sine = cosine * tangent * gamma / abs(gamma)
                for k in range(work.shape[1]):
                    x, y = work[p, k], work[q, k]
                    work[p, k], work[q, k] = (
                        cosine * x - sine.conjugate() * y,
                        sine * x + cosine * y,
                    )
        if is_done:
            break


@generic
def _decompose(a: Any) -> Any:
    """Gives `u, s, v` in double precision, with `a[i, j] == sum(u[:, i] * s * v[:, j])`."""
    dtype = np.complex128 if isinstance(a.dtype, types.Complex) else np.float64

    def decompose(a: Any) -> Any:
        is_tall = a.shape[0] > a.shape[1]
        count, width, scale = min(a.shape), max(a.shape), length(a)
        if not scale < math.inf:
            raise LinAlgError("Array must not contain infs or NaNs.")
        work, values = np.zeros((count, width + count), dtype), np.empty(count)
        for i in range(count):
            work[i, width + i] = 1
            for k in range(width if scale > 0 else 0):
                work[i, k] = (a[k, i] if is_tall else a[i, k]) / scale
        _orthogonalise(work, width)
        for i in range(count):
            size = length(work[i, :width])
            values[i] = size * scale
            for k in range(width if size > 0 else 0):
                work[i, k] /= size
            for k in range(width, width + count):
                work[i, k] = work[i, k].conjugate()
        long, short = work[:, :width], work[:, width:]
        return (long, values, short) if is_tall else (short, values, long)

    return decompose


@helper
def singular_values(a: Any) -> Any:
    """The largest first."""
    values = _decompose(a)[1]
    values[::-1].sort()
    return values


@helper
def _pseudo_inverse(a: Any, rcond: Any) -> Any:
    """It also gives the rank and the singular values."""
    u, values, v = _decompose(a)
    result, rank, least = np.zeros((a.shape[1], len(a)), u.dtype), 0, 0.0
    for value in values:
        least = max(least, rcond * value)
    for k, value in enumerate(values):
        if value > least:
            rank += 1
            for j, i in np.ndindex(result.shape):
                result[j, i] += (u[k, i] * v[k, j]).conjugate() / value
    values[::-1].sort()
    return result, rank, values


@overload(np.linalg.pinv, only=True)
def _pinv(a: Any, rcond: Any = 1e-15) -> Any:
    dtype, _ = dtypes_of("pinv", (2,), a)
    return lambda a, rcond=1e-15: _pseudo_inverse(a, float(rcond))[0].astype(dtype)


@overload(np.linalg.lstsq, only=True)
def _lstsq(a: Any, b: Any, rcond: Any = None) -> Any:
    dtypes_of("lstsq", (2,), a)
    dtype, real = dtypes_of("lstsq", (1, 2), a, b)
    epsilon, is_vector = float(np.finfo(real).eps), b.ndim == 1
    if not is_none(rcond):
        limit = helper(lambda a, rcond: epsilon if rcond < 0 else float(rcond))
    else:
        limit = helper(lambda a, rcond: epsilon * max(a.shape))

    def lstsq(a: Any, b: Any, rcond: Any = None) -> Any:
        if len(a) != len(b):
            raise LinAlgError("Incompatible array sizes, system is not dimensionally valid.")
        inverse, rank, values = _pseudo_inverse(a, limit(a, rcond))
        x = inverse @ b
        columns = 1 if is_vector else b.shape[-1]
        residuals = np.zeros(columns if rank == a.shape[1] < len(a) else 0, real)
        if len(residuals):
            for at, fitted in enumerate((a @ x).flat):
                residuals[at % columns] += abs(fitted - b.flat[at]) ** 2
        return x.astype(dtype), residuals, rank, values.astype(real)

    return lstsq


@overload(np.linalg.matrix_rank, only=True)
def _matrix_rank(A: Any, tol: Any = None) -> Any:
    _, real = dtypes_of("matrix_rank", (1, 2), A)
    epsilon = float(np.finfo(real).eps)
    if A.ndim == 1:
        return lambda A, tol=None: int(length(A) > 0)
    if is_none(tol):
        return lambda A, tol=None: _pseudo_inverse(A, epsilon * max(A.shape))[1]
    return lambda A, tol=None: (singular_values(A) > tol).sum()


@overload(np.linalg.cond, only=True)
def _cond(x: Any, p: Any = None) -> Any:
    _, real = dtypes_of("cond", (2,), x)

    def cond(x: Any, p: Any = None) -> Any:
        if x.size == 0:
            raise LinAlgError("cond is not defined on empty arrays")
        if abs(p) == 2:
            values = singular_values(x)
            ratio = values[0] / values[-1] if values[-1] else math.inf
            return real(ratio if p == 2 else 1 / ratio)
        if np.linalg.det(x) == 0:
            return real(math.inf)
        return real(np.linalg.norm(x, p) * np.linalg.norm(np.linalg.inv(x), p))

    return (lambda x, p=None: np.linalg.cond(x, 2)) if is_none(p) else cond


@overload(np.linalg.eigvalsh, only=True)
def _eigvalsh(a: Any) -> Any:
    dtype, real = dtypes_of("eigvalsh", (2,), a)
    wide = np.promote_types(dtype, np.float64).type

    def eigvalsh(a: Any) -> Any:
        """Once shifted until none is negative, they are the singular values."""
        if a.shape[1] != len(a):
            raise LinAlgError("Last 2 dimensions of the array must be square.")
        whole = a.astype(wide)
        for i in range(len(a)):
            for j in range(i):
                whole[j, i] = whole[i, j].conjugate()
        shift = length(whole)
        for i in range(len(a)):
            whole[i, i] = whole[i, i].real + shift
        return (singular_values(whole)[::-1] - shift).astype(real)

    return eigvalsh
