"""numba-cuda-mlir's arrays are right and are freed. The CPU runs each kernel's final LLVM IR on a
heap that poisons what is freed, and a GPU runs the kernel itself."""

import os
import random

import numpy as np
import pytest

cuda = pytest.importorskip("numba_cuda_mlir.cuda", exc_type=ModuleNotFoundError)

import memsys  # noqa: E402

import mlir_rig  # noqa: E402

pytestmark = pytest.mark.usefixtures("installed")

A, B = np.arange(20.0), np.arange(20.0) % 3 + 1


def temporary(a, b, n):
    return (a + b).sum() + n


def temporaries_in_a_loop(a, b, n):
    total = 0.0
    for i in range(n):
        total += (a * i + b).sum()
    return total


def carried(a, b, n):
    x = a + b
    for _ in range(n):
        x = x * 0.5 + b
    return x.sum()


def three_generations(a, b, n):
    old, middle, new = a + 0.0, b + 0.0, a + b
    for _ in range(n):
        old, middle, new = middle, new, (old + middle + new) / 3
    return old.sum() + 2 * middle.sum() + 3 * new.sum()


def kept_now_and_then(a, b, n):
    kept = a + 0.0
    for i in range(n):
        x = b * i
        if i % 7 == 2:
            kept = x
    return kept.sum()


def set_only_in_the_loop(a, b, n):
    for i in range(n + 4):
        x = b * i
        if i == 2:
            kept = x
    return kept.sum()


def kept_by_a_view(a, b, n):
    view, total = a[1:], 0.0
    for i in range(n):
        x = a + i
        total += view[0] + view[3]
        view = x[i % 5 :]
    return total


def nested_loops(a, b, n):
    total = 0.0
    for i in range(n):
        outer = a + i
        for j in range(3):
            total += (outer * j).sum()
    return total


def small_and_carried(a, b, n):
    pair = a[:2] + b[:2]
    for _ in range(n):
        pair = pair[::-1] + b[1:3] * pair.sum() / 100
    return pair[0]


def leaves_early(a, b, n):
    x = a + b
    for i in range(n):
        x = x + 1
        if i == 5:
            return x[3]
    return x[0]


def two_dimensions(a, b, n):
    ones = np.ones((4, 5), np.float64)
    grid = ones + ones
    for i in range(n):
        grid = np.sqrt(grid) + ones * b[i % 3]
    return grid.max() + grid.transpose()[1, 2]


def sums_that_start_unset(a, b, n):
    total = 0.0
    for i in range(n + 1):
        total += np.mean(a + i) + np.var(b)
    return total


PROGRAMS = (
    sums_that_start_unset,
    temporary,
    temporaries_in_a_loop,
    carried,
    three_generations,
    kept_now_and_then,
    set_only_in_the_loop,
    kept_by_a_view,
    nested_loops,
    small_and_carried,
    leaves_early,
    two_dimensions,
)


def kernel_of(function, **options):
    function = cuda.jit(device=True, **options)(function)

    @cuda.jit(**options)
    def kernel(a, b, out):
        i = cuda.grid(1)
        out[i] = function(a, b, i % 40)

    return kernel


def expected(function, threads):
    return np.resize([function(A, B, n) for n in range(40)], threads)


@pytest.mark.parametrize("function", PROGRAMS)
def test_arrays_are_right_and_freed_as_the_thread_goes(function):
    out = np.zeros(40)
    program = mlir_rig.Program(kernel := kernel_of(function), A, B, out)
    heap = program.launch(len(out), A, B, out)
    np.testing.assert_allclose(out, expected(function, len(out)))
    assert (heap.blocks, set(heap.endings)) == ({}, {"return"})
    # Thread i goes round i times.
    assert 0 < heap.peak == program.launch(20, A, B, out).peak
    assert memsys.numba.runtime_of(kernel) == "memsys"
    assert b"\0malloc\0" not in program.result.metadata["cubin"]


def generated(seed):
    """Arrays and views that pass between variables, in loops and branches."""
    rng = random.Random(seed)

    def statements(depth):
        for _ in range(rng.randint(2, 4)):
            x, y, z = (rng.choice("pqrs") for _ in range(3))
            simple = [
                f"{x} = ({y} + {z}) * 0.5",
                f"{x} = {y} - b",
                f"{x} = {y}",
                f"{x}, {y} = {y}, {x}",
                f"{x} = {y}[::-1]",
                f"{x}[turn % 20] = turn",
                f"total += {x}[turn % 20] + ({y}[3:] + {z}[:-3]).sum()",
            ]
            nested = [f"for _ in range({rng.randint(2, 4)}):", f"if turn % {rng.randint(2, 5)}:"]
            yield (line := rng.choice(simple + nested * (depth > 0) * 2))
            if line in nested:
                yield from (f"    {inner}" for inner in statements(depth - 1))
            yield "turn += 1"

    lines = [
        "p, q, r, s = (a + a)[::1], (a + b)[::1], (b + b)[::1], (a - b)[::1]",
        "total, turn = 0.0, 0",
        "for _ in range(6):",
        *(f"    {line}" for line in statements(2)),
        "out[0] = total + p.sum() + 2 * q[1] + 3 * r[2] + 4 * s.sum()",
    ]
    return "\n    ".join(["def kernel(a, b, out):", *lines])


@pytest.mark.parametrize("seed", range(int(os.environ.get("MEMSYS_GENERATED", 4))))
def test_a_generated_kernel_agrees_with_numpy(seed):
    exec(source := generated(seed), names := {})
    out, wanted = np.zeros(1), np.zeros(1)
    names["kernel"](A, B, wanted)
    heap = mlir_rig.Program(cuda.jit(names["kernel"]), A, B, out).launch(1, A, B, out)
    np.testing.assert_allclose(out, wanted, err_msg=source)
    assert not heap.blocks


def test_shapes_and_scalars_are_not_on_the_heap():
    out = np.zeros(1)
    assert mlir_rig.Program(kernel_of(temporary), A, B, out).launch(1, A, B, out).allocations == 1


def test_a_thread_that_runs_out_anywhere_stops_and_frees_all():
    @cuda.jit
    def kernel(a, b, out):
        x = a + b
        for _ in range(3):
            x = x * 0.5 + b
        out[0] = x.sum()

    out = np.zeros(1)
    program = mlir_rig.Program(kernel, A, B, out)
    needed = program.launch(1, A, B, out).allocations
    assert needed >= 7
    for budget in range(needed):
        out[0] = -1
        heap = program.launch(1, A, B, out, budget=budget)
        assert (heap.blocks, heap.endings, out[0]) == ({}, ["exit"], -1)
    assert program.launch(1, A, B, out, budget=0, bound=False).endings == ["trap"]


def test_a_thread_that_raises_frees_all():
    @cuda.jit
    def kernel(a, out):
        x = a + 1.0
        if x[0] > 0:
            raise ValueError
        out[0] = x[1]

    out = np.zeros(1)
    heap = mlir_rig.Program(kernel, A, out).launch(1, A, out)
    assert (heap.blocks, out[0]) == ({}, 0) and heap.allocations


def test_an_array_that_escapes_lasts_as_long_as_its_thread():
    @cuda.jit
    def kernel(a, out):
        pair = a + 0.0, a + 0.0
        for i in range(6):
            pair = pair[1], pair[i % 2] + 1.0
        out[0] = pair[0].sum() + pair[1].sum()

    out, wanted = np.zeros(1), np.zeros(1)
    heap = mlir_rig.Program(kernel, A, out).launch(1, A, out)
    kernel.py_func(A, wanted)
    assert (heap.blocks, out) == ({}, wanted)


def test_a_recursive_function_allocates():
    @cuda.jit(device=True)
    def descend(a, n):
        x = a + 1.0
        if n == 0:
            return x.sum()
        return descend(x, n - 1) + x[0]

    @cuda.jit
    def kernel(a, out):
        out[0] = descend(a, 4)

    out = np.zeros(1)
    program = mlir_rig.Program(kernel, A, out)
    heap = program.launch(1, A, out)
    assert (heap.blocks, out[0]) == ({}, (A + 5).sum() + 1 + 2 + 3 + 4)
    heap = program.launch(1, A, out, budget=3)
    assert (heap.blocks, heap.endings) == ({}, ["exit"])


def test_strings_use_the_runtimes_objects():
    # What each method of a string allocates with. The methods take long to compile.
    from numba_cuda_mlir.numba_cuda.cpython.unicode import _malloc_string

    @cuda.jit
    def kernel(out):
        out[cuda.grid(1)] = _malloc_string(1, 1, 5, 1) == "four"

    out = np.ones(2, np.int64)
    program = mlir_rig.Program(kernel, out)
    heap = program.launch(2, out)
    assert (list(out), heap.blocks) == ([0, 0], {}) and heap.allocations
    assert memsys.numba.runtime_of(kernel) == "memsys"
    assert program.launch(2, out, budget=0).endings == ["exit"] * 2


@pytest.mark.gpu
@pytest.mark.parametrize("function", PROGRAMS)
def test_arrays_are_right_and_freed_on_a_gpu(clean, function):
    a, b, out = cuda.to_device(A), cuda.to_device(B), cuda.device_array(1 << 16)
    kernel_of(function)[256, 256](a, b, out)
    np.testing.assert_allclose(out.copy_to_host(), expected(function, len(out)))
