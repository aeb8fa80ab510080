"""A chain of array operators is one loop, and means what its operators meant one by one."""

import random

import numpy as np
import pytest
from numba import cuda
from numba.cuda.extending import register_jitable

from memsys._language import switch

import lanes

pytestmark = pytest.mark.usefixtures("optimizing")

CUBE = np.random.default_rng(7).random((8, 8, 8))
NONE, ONE, TRAPS = lanes.Cases(), lanes.Cases(), lanes.Cases()


@NONE
def sums(lane, cube):
    a, b = cube[lane, 0, :lane], cube[0, :lane, 1]
    return (a * 2 + b * b - 1).sum(), np.sum(np.exp(-a)), sum(a - b), (a + 1).prod()


@NONE
def named_and_used_twice(lane, cube):
    d = cube[lane, 0] - cube[lane, 1]
    e = d * d
    return np.sqrt((e + d).sum())


@NONE
def statistics(lane, cube):
    m, v = cube[lane, : lane + 1], cube[0, 0]
    return (m - v).mean(), np.var(m * v), (m.T + 1).std(), np.mean(m > v)


@NONE
def extremes(lane, cube):
    m = cube[lane, : lane + 1]
    return abs(m - 0.5).min(), np.amax(m**2), (m.T * 2).argmax(), np.argmin(-m), (m > 0.9).argmax()


@NONE
def truth(lane, cube):
    a = cube[lane, 0, :lane]
    return (a > 0.9).any(), np.all((a > 0.1) & (a < 0.95)), np.count_nonzero(a > 0.5)


@NONE
def lengths_and_products(lane, cube):
    a, b = cube[lane, 0, :lane], cube[lane, 1, :lane]
    return np.linalg.norm(a - b), (a - b) @ (a + b), np.dot(a, b * 2), (a * 3).dot(b)


@NONE
def choice(lane, cube):
    a = cube[lane, 0]
    return np.where(a > a.mean(), a - 1, 0.0).sum()


@NONE
def assigned(lane, cube):
    m = cube[lane]
    m[0] = m[1] * 2 + m[2]
    m[3:5, 1:] = np.sqrt(m[5, 1:]) + 1
    m[7][...] = m[7] * m[7]
    m[6, ...] = m[0] > 1
    return m


@NONE
def updated(lane, cube):
    m = cube[lane]
    m[lane] += 0.5 * m[lane - 1] - 1
    m[0] *= 2
    v = m[1]
    v -= v * v
    np.add(v * 2, m[2], m[3])
    return m


@ONE
def result(lane, cube):
    return np.tanh(cube[lane, :, :lane] * 2 + cube[0, 0, :lane]) / (1 + cube[lane, :, :1]) ** 2


@ONE
def along_rows(lane, cube):
    return ((cube[lane, :lane] - cube[0, 0]) ** 2).sum(axis=1)


@ONE
def along_the_middle(lane, cube):
    return np.argmax(cube[:lane, :, ::3] * cube[0, :, :1], axis=1)


@ONE
def along_the_last(lane, cube):
    return (cube[lane].T * 2).std(-1)


@pytest.mark.parametrize(
    ("function", "arrays"),
    [*((each, 0) for each in NONE), *((each, 1) for each in ONE)],
    ids=lambda each: getattr(each, "__name__", each),
)
def test_makes_no_other_array(machine, function, arrays):
    machine.check(function, CUBE)
    if isinstance(machine, lanes.Emulated):
        assert machine.watched.allocations == 8 * arrays


@register_jitable
def spoil(a):
    a[:] = -1.0
    return 2.0


@TRAPS
def operand_is_written_between(lane, cube):
    a, b, c = cube[lane, 0].copy(), cube[lane, 1].copy(), cube[lane, 2].copy()
    t = a * 2
    a[0] = 100.0
    u = b + 1
    b *= 3
    return (t + 1).sum(), (u * b).sum(), ((c + 1) * spoil(c) + c).sum()


@TRAPS
def operand_is_renamed_between(lane, cube):
    a, total = cube[lane, 0].copy(), 0.0
    for turn in range(3):
        t = a + turn
        a = cube[lane, turn] * 2
        total += (t * a).sum()
    return total


@TRAPS
def result_lives_on(lane, cube):
    t = cube[lane, 0] * 2
    u = t + 1
    before = np.zeros(8)
    for _ in range(lane):
        now = before + u
        t[0] += (now * 2).sum()
        before = now
    return t, (u * 2).sum(), before


@TRAPS
def result_is_its_own_output(lane, cube):
    t = cube[lane, 0] * 2
    t += t * 3
    u = t - 1
    u[:] = u * u
    return t, u


@TRAPS
def output_overlaps(lane, cube):
    v, m = cube[lane, 0, :lane].copy(), cube[lane, :lane, :lane].copy()
    v[1:] = v[:-1] * 2 + v[1:]
    v[:] = v[::-1] - v
    v += v[:1] * 2
    m[:] = m.T * 2
    m -= m[:1] + 1
    bits = v.view(np.int64)
    bits[1:] = (v[:-1] > 0) * 1
    return bits, m


@TRAPS
def update_of_another_row(lane, cube):
    m, i = cube[lane].copy(), lane
    row = m[i]
    i = (i + 1) % 8
    row += 1
    m[i] = row
    m[m[:, 0] > 0.5] += 1
    return m


@TRAPS
def not_a_number(lane, cube):
    a = cube[lane, 0].copy()
    a[lane // 2 :: 3] = np.nan if lane % 2 else np.inf
    return (a + 1).min(), (-a).max(), (a * 2).argmin(), (-a).argmax(), (a * np.inf).argmin()


@TRAPS
def huge_and_tiny_lengths(lane, cube):
    a = cube[lane, 0]
    huge, tiny = np.linalg.norm(a * 2.0**600), np.linalg.norm(a * 2.0**-600 * 1j)
    return huge * 2.0**-600, tiny * 2.0**600


@TRAPS
def caught(lane, cube):
    a, b = cube[lane, 0, :lane].copy(), cube[lane, 1, :3].copy()
    try:
        b[:] = a * b + 1
    except ValueError:
        b += 2 * b
    return b


@TRAPS.each
def test_traps(machine, function):
    expect = function
    if function is huge_and_tiny_lengths:
        expect = lambda lane, cube: (np.linalg.norm(cube[lane, 0]),) * 2  # noqa: E731
    machine.check(function, CUBE, expect=expect)


def misfit(lane, cube):
    a, b, out = cube[0, 0, :3].copy(), cube[0, 1, :lane].copy(), np.zeros((2, 3))
    out[1] = b * 2
    return ((a + b) * 0).sum(), out


@pytest.mark.parametrize(
    "function",
    [
        misfit,
        lambda lane, cube: (cube[0, 0, :3].copy() + 1) @ cube[0, 1, :lane],
        lambda lane, cube: (cube[0, 0, :lane].copy() + 1).max(),
        lambda lane, cube: (cube[0, :, :lane].copy() + 1).argmin(axis=1),
    ],
    ids=["misfit", "dot", "empty", "empty axis"],
)
def test_raises_and_releases(machine, function):
    machine.check(function, CUBE, raises=True)


def expression(rng, depth):
    if depth == 0:
        return rng.choice(["a", "b", "c", "a", "b", "a[::-1]", "b[:1]"])
    left, right = expression(rng, depth - 1), expression(rng, rng.randrange(depth))
    forms = [f"({left} {each} {right})" for each in ("+", "*", ">", "!=")]
    forms += [f"({left} {each})" for each in ("* 3", "- 1.5", "** 2", "/ 4", "* n")]
    forms += [f"np.abs({left})", f"np.where(a > 2, {left}, {right})", f"np.square({left})"]
    return rng.choice(forms)


ENDS = "{} {}.sum() {}.prod() np.any({}) {}.all() np.count_nonzero({}) {}.mean() {}.var()".split()
ENDS += "{}.max() np.min({}) {}.argmax() {}.sum(axis=0) {}.min(axis=0) {}.mean(0)".split()


@pytest.mark.parametrize("dtypes", ["f4 f4", "u1 i2", "i8 f8", "u4 ?", "f4 i1"])
def test_is_the_same_as_without(machine, monkeypatch, dtypes):
    rng = random.Random(dtypes)
    results = [end.format(expression(rng, rng.randint(1, 3))) for end in ENDS]
    source = (
        "def function(n, x, y):\n a, b, c = x[: n + 1, :3].T, y[n, : n + 1], y[:3, :1]\n return "
    )
    source += ", ".join(results)
    args = [(CUBE[at] * 5).astype(dtype) for at, dtype in enumerate(dtypes.split())]
    found = []
    for is_on in True, False:
        monkeypatch.setattr(switch, "is_optimizing", is_on)
        exec(source, scope := {"np": np, "__name__": __name__})
        found.append(machine.run(scope["function"], *args))
    assert lanes.RAISED not in found[0]
    lanes.assert_same(*found, rtol=1e-5, where=source)


def waits_between(out):
    shared = cuda.shared.array(32, np.float64)
    shared[cuda.threadIdx.x] = 1.0
    cuda.syncthreads()
    doubled = shared * 2
    cuda.syncthreads()
    shared[cuda.threadIdx.x] = 0.0
    cuda.syncthreads()
    out[cuda.threadIdx.x] = (doubled + shared).sum()


@pytest.mark.gpu
def test_a_chain_does_not_pass_a_barrier(installed):
    out = cuda.device_array(32)
    cuda.jit(waits_between)[1, 32](out)
    assert (out.copy_to_host() == 64).all()
