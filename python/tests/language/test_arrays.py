import math
import operator

import numpy as np
import pytest
from numba import cuda, njit

from lanes import Cases

RNG = np.random.default_rng(5)
CUBE = RNG.random((8, 8, 8))
case = Cases()


def numbers(dtype):
    values = CUBE[0] * 6 + 1 + (1j * CUBE[1] if np.dtype(dtype).kind == "c" else 0)
    return CUBE[0] > 0.5 if dtype == "?" else values.astype(dtype)


def compiled(expressions):
    scope = {"np": np, "operator": operator, "__name__": __name__}
    source = "def function(lane, x, y):\n a, b = x[:lane, :3].T, y[lane, :lane]\n return "
    exec(source + ", ".join(expressions), scope)
    return scope["function"]


ARITHMETIC = "a + b", "a - b", "a * b", "a / b", "a ** b", "-a", "+a", "a == b", "a != b"
ORDERED = "a // b", "a % b", "a < b", "a <= b", "a > b", "a >= b", "np.abs(a)"
BITWISE = "a & b", "a | b", "a ^ b", "~a"


@pytest.mark.parametrize(
    ("dtypes", "expressions"),
    [
        ("? ?", (*BITWISE, "a + b", "a * b", "a < b")),
        ("u1 u1", (*ARITHMETIC, *ORDERED, *BITWISE, "a << b", "a >> b")),
        ("i2 i8", (*ARITHMETIC, *ORDERED, *BITWISE, "-a // b", "-a % b", "np.divmod(-a, b)")),
        ("f4 f4", (*ARITHMETIC, *ORDERED, "np.exp(a)", "np.sqrt(a)", "np.log1p(a)", "np.rint(a)")),
        ("i4 f8", (*ARITHMETIC, *ORDERED, "np.sqrt(a)", "np.where(b > 3, a, b)")),
        ("c8 f4", (*ARITHMETIC, "np.abs(a)", "np.exp(a)", "np.sqrt(a)")),
        ("c16 c16", (*ARITHMETIC, "np.log(a)", "np.sin(a)", "np.tanh(a)", "np.arccos(a)")),
        ("M8[s] m8[s]", ("a + b", "a - b", "b * 2", "b / b", "a < a[1]")),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_operators(machine, dtypes, expressions):
    function = compiled(expressions)
    # numba divides bytes in single precision, and NumPy in double.
    expect = njit(function) if dtypes == "u1 u1" else function
    machine.check(function, *map(numbers, dtypes.split()), expect=expect)


@case
def in_place(lane, cube):
    c, k = cube[lane, :3, :lane].copy(), np.arange(lane)
    c += cube[0, 0, :lane]
    c *= 2
    c[1] -= c[0]
    c[:, ::2] /= 3.0
    c **= 2
    k <<= 2
    k %= 5
    np.sqrt(c, out=c)
    return c, k, np.add(k, 0.5, out=c[0]), np.multiply(c, k, c)


@case
def overlapping(lane, cube):
    v, m = cube[lane, 0, :lane].copy(), cube[lane, :lane, :lane].copy()
    v[1:] += v[:-1]
    v -= v[::-1]
    np.subtract(v[:-1], v[1:], v[1:])
    m += m.T
    m /= m[:1]
    m[:, :] = m[::-1]
    return v, m


@case
def along_an_axis(lane, cube):
    t, axis = cube[: lane + 1, :3, ::2], lane % 5 - 2
    sums = t.sum(axis=1), t.mean(axis), np.max(t, axis=axis), t.min(axis=0), t[0, 0].prod(axis=0)
    return sums, np.std(t[0], 1), (t > 0.8).any(axis), np.median(t, axis=axis), t.cumsum(axis)


@case
def indexing(lane, cube):
    m = cube[lane, : lane + 1].copy()
    picks = np.argsort(m[:, 0])
    m[m < 0.2] = 0.0
    v = m[0].copy()
    v[v > 0.5] *= 2
    v[picks[:2]] = -1.0
    return m[picks], m[:, picks], v, m[m[:, 1] > 0.5], m[:, None, 0] - m[:, 1], m.argmax(axis=1)


@case
def several_index_arrays(lane, cube):
    m, k = cube[lane].copy(), np.arange(lane)
    m[k, k] = 0.0
    m[k, -1 - k] += cube[0, 0, :lane]
    m[m > 0.9] *= 2
    block = cube[:, :, :2].copy()
    block[k, k[::-1]] += block[0, 0][...]
    m[0] = block.sum(axis=2)[lane // 2] + np.max(m[0, 0])
    grid = k[:, None] + np.zeros(2, np.int64)
    return (
        m,
        m[k, k[::-1]],
        cube[k, 1, k],
        m[m > 0.7],
        m[grid],
        m[0][grid],
        m[k[:, None], k],
        m[[0, lane]],
    )


@case
def from_lists(lane, cube):
    rows = [cube[lane, n, :lane] * n for n in range(3)]
    grid = np.array([[x * y for x in range(lane + 1)] for y, _ in enumerate("ab")])
    nested = np.array([np.array([x + y for x in range(2)]) for y in range(lane + 1)], np.float32)
    joined = np.concatenate(rows), np.stack(rows, -1), np.vstack(rows), np.hstack([grid, grid * 2])
    return grid, nested, joined, (cube[0, 0] * 255).astype(np.uint8).cumsum()


@case
def signals(lane, cube):
    a, v = cube[0, 0, : lane + 1], cube[1, 0, :4] + 1j * cube[1, 1, :4]
    convolved = np.convolve(a, v), np.convolve(a, v, "same"), np.convolve(a, a[:3], "valid")
    correlated = np.correlate(a, v), np.correlate(a, v, "same"), np.correlate(v, a[:3], "full")
    knots, x = np.arange(len(a)), np.array([-1.0, 0.0, 0.5, 1.0, 3.25, 7.0, 9.0, np.nan])
    return convolved, correlated, np.interp(x, knots, a), np.interp(2.5, knots, 1 / (knots - 2.0))


@njit
def cell(x):
    return math.floor(x * 8)


@case
def rounded_indices(lane, cube):
    a = cube[lane, 0]
    return (
        a[math.floor(a[0] * 8)],
        a[cell(a[1])],
        list(range(math.ceil(a[2] * 3))),
        a[math.trunc(1)],
    )


@case
def reductions_of_lists(lane, cube):
    items = [x * x for x in cube[lane, 0, : lane + 1]]
    return np.sum(items), np.mean(items), np.argmax(items), np.linalg.norm(cube[lane], axis=0)


@case.each
def test_arrays(machine, function):
    machine.check(function, CUBE)


def test_a_kernel_that_rounds_to_floats_still_does(machine):
    machine.check(lambda lane: math.floor(1e300 * lane), expect=lambda lane: 1e300 * lane)


def test_a_reshaped_array_has_the_strides_that_it_has_on_the_cpu(machine):
    def function(lane):
        a = np.arange(6 * (lane % 4)).astype(np.int16)
        views = a.reshape(-1, 2, 3), a.reshape(1, -1, 1), a.reshape(3, -1, 2)
        one, fortran = np.array(lane).reshape(1, 1), a.reshape(-1, 1).T.reshape(-1)
        return views, [view.strides for view in views], one, one.strides, fortran, fortran.strides

    machine.check(function, expect=njit(function))


def test_shapes_that_do_not_fit_raise(machine):
    def function(lane):
        out = np.zeros((2, 3))
        out += np.ones(lane % 4)
        return out.max(axis=lane // 3) * np.ones(3)

    machine.check(function, raises=True, lanes=10)


def test_local_arrays_of_any_shape(machine):
    def function(lane):
        row = cuda.local.array(lane - 1, np.int16)
        grid = cuda.local.array((2, lane), np.float64, alignment=16)
        fixed = cuda.local.array(3, np.int16)
        row[:], grid[:], fixed[:] = 1, 2, 3
        return row, grid, fixed

    def expect(lane):
        return np.ones(lane - 1, "i2"), np.full((2, lane), 2.0), np.full(3, 3, "i2")

    machine.check(function, expect=expect, raises=True)
