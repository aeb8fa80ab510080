"""Generated kernels on every route. MEMSYS_GENERATED is how many each gets, 4 if it is not set."""

import os
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from numba.cuda import types

from memsys._numba_results import ResultsType
from memsys.numba import runtime_of

import offline
from generated import routes, steps
from generated.programs import Program

EACH = int(os.environ.get("MEMSYS_GENERATED", "4"))
# A process has one choice of `malloc`, so the batches take turns.
BATCH = 2 if EACH < 20 else 10


@pytest.mark.gpu
@pytest.mark.parametrize("route", routes.ROUTES)
@pytest.mark.parametrize("first", range(0, EACH, BATCH))
def test_generated_kernels_are_right(python, needs, route, first):
    if route == "nvcc":
        needs(
            shutil.which("nvcc") and (routes.BUILT / "libmemsys.so").exists(), "nvcc and libmemsys"
        )
    if route == "rust":
        needs((routes.BUILT / "examples/run_generated").exists(), "cargo build --examples")
    start = list(routes.ROUTES).index(route) * 10_000 + first
    seeds = list(range(start, start + BATCH))
    python(routes.check, route, first // BATCH % 2 == 1, seeds, MEMSYS_BUILT=str(routes.BUILT))


def test_the_model_agrees_with_plain_python():
    for seed in range(60):
        program = Program(seed, "python", True)
        hashes, rows, expected = {}, {}, program.expected().hashes
        local = SimpleNamespace(array=np.empty)
        for tid in 0, 1, 2, 37, 4095:
            cuda = SimpleNamespace(grid=lambda _, tid=tid: tid, local=local)
            scope = {"np": np, "cuda": cuda, "TABLE": steps.TABLE, "linked": lambda _: 0}
            exec(program.python(), scope := {**scope, "device": lambda function: function})
            scope["generated"](hashes, np.append(steps.TABLE, 0), rows)
            assert hashes[tid] == expected[tid], seed


def link(lto, replace_malloc, seeds):
    for seed in seeds:
        with offline.device():
            kernel = routes.numba_kernel(Program(seed, "python", replace_malloc), lto)
            kernel.compile((types.int64[::1], types.int64[::1], ResultsType(types.int64, 1)))
            assert runtime_of(kernel) == "memsys"


@pytest.mark.parametrize("lto", [True, False])
def test_generated_numba_kernels_link(python, lto):
    python(link, lto, not lto, [lto, 2 + lto])
