import numpy as np
import pytest


def matrices(dtype):
    """Well conditioned, with nothing on the diagonal at first, so that pivoting is needed."""
    rng = np.random.default_rng(4)
    values = rng.random((8, 8, 8)) + 1j * rng.random((8, 8, 8))
    for size, matrix in enumerate(values):
        matrix[:size, :size] += 5 * np.eye(size)[::-1]
        matrix[0, 0] *= size < 2
    return (values if np.dtype(dtype).kind == "c" else values.real).astype(dtype)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
def test_solving(machine, dtype):
    def function(lane, values):
        a, b = values[lane, :lane, :lane], values[0, :lane, :2]
        solved = np.linalg.solve(a, b), np.linalg.solve(a.T, b[:, 0]), np.linalg.inv(a)
        factor = np.linalg.cholesky(a @ np.conj(a.T))
        return solved, np.linalg.det(a), np.linalg.slogdet(a), factor

    machine.check(function, matrices(dtype))


@pytest.mark.parametrize("dtypes", [("f8", "f8"), ("f4", "c8"), ("i4", "i8")], ids=str)
def test_products(machine, dtypes):
    def function(lane, left, right):
        a, b = left[lane, :3, :lane], right[lane, :lane, ::2]
        out = a @ b
        np.dot(a[::-1], b, out)
        return a @ b, a @ b[:, 1], a[0] @ b, np.dot(a[1], b[:, 0]), out, np.vdot(b[:, 0], a[2])

    machine.check(function, *map(matrices, dtypes))


@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_norms(machine, dtype):
    def function(lane, values):
        m, norm = values[lane, : lane + 1, :3], np.linalg.norm
        orders = 1.0, -1.0, 2.0, -2.0, np.inf, -np.inf
        vectors = [norm(m[:, 1], order) for order in (*orders, 0.0, 3.0, -0.5)]
        return (
            vectors,
            [norm(m, order) for order in orders],
            norm(m),
            norm(m, "fro"),
            norm(m[0, :0]),
        )

    machine.check(function, matrices(dtype))


@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_least_squares(machine, dtype):
    def function(lane, values):
        a, b = values[lane, : lane + 1, :4].copy(), values[0, : lane + 1, :2]
        if lane % 3 == 2:
            a[:, 2] = 2 * a[:, 0]
        fits = np.linalg.lstsq(a, b, 1e-12), np.linalg.lstsq(a, b[:, 1], 1e-12)
        square = values[lane, : lane + 1, : lane + 1]
        others = np.linalg.matrix_rank(a), np.linalg.eigvalsh(square), np.linalg.cond(square, 1)
        return fits, np.linalg.pinv(a, 1e-12), others

    machine.check(function, matrices(dtype))


def test_a_norm_does_not_overflow(machine):
    def function(lane):
        scale = 10.0 ** (80 * lane - 290)
        return np.linalg.norm(np.array([3.0, 4.0]) * scale) / scale

    machine.check(function, expect=lambda lane: 5.0)


def test_bad_matrices_raise(machine):
    def function(lane):
        singular, wide = np.array([[1.0, 2.0], [2.0, 4.0]]), np.ones((2, 3))
        if lane == 0:
            return np.linalg.inv(singular).sum()
        if lane == 1:
            return np.linalg.solve(np.eye(2), wide[0]).sum()
        if lane == 2:
            return np.linalg.cholesky(singular - 2).sum()
        if lane == 3:
            return np.linalg.det(wide)
        if lane == 4:
            return (wide @ wide).sum()
        if lane == 5:
            return wide[0] @ singular[0]
        return np.linalg.det(singular)

    machine.check(function, raises=True)
