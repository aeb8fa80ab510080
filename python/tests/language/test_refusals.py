"""What a kernel cannot use fails when it is compiled, with the line, the name and the cure."""

import random
import runpy

import numpy as np
import pytest
from numba import cuda, types
from numba.core.errors import NumbaError, TypingError
from numba.cuda.extending import overload

import offline

SOURCE = """import math, random, numpy as np
from numba import cuda, typed, vectorize; twice = vectorize(lambda x: 2 * x)
def kernel(m):
    a = m[0]
    {}
"""


@pytest.fixture(autouse=True)
def no_gpu(installed):
    with offline.device():
        yield


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("a[0] = np.random.random()", "np.random.random is not supported.*numba.cuda.random"),
        ("np.random.seed(1)", "np.random.seed is not supported.*numba.cuda.random"),
        ("a[0] = random.gauss(0, 1)", "random.gauss is not supported.*numba.cuda.random"),
        ("a[0] = random.random()", "random.random is not supported.*numba.cuda.random"),
        ("a[:] = np.linalg.svd(m)[1]", "np.linalg.svd is not supported.*lstsq.*on the host"),
        ("a[:] = np.gradient(a)", "numpy.gradient is not supported.*as a loop"),
        ("a[0] = math.factorial(3)", "math.factorial is not supported.*as a loop"),
        ("a[0] = sum(x for x in a)", "generator expression is not supported.*square brackets"),
        ("a[0] = len({a: 1})", "cannot be a key.*numbers, strings or tuples"),
        ("a[0] = {1: 2}['x']", "cannot be a key of dict.*must be int64"),
        ("d = {0: a}; d[1] = m[:, 0]", "cannot be a value of dict"),
        ("a[0] = twice(a[1])", "vectorized function .* is not supported.*@njit"),
        ("k = np.arange(2); m[None][:, k, k]", "several index arrays|more than one non-scalar"),
        ("a[0] = len(f'{a[1]:,d}')", "cannot format float64 as ',d'"),
        ("[1].append('x')", "a list of int64 cannot hold unicode_type"),
        ("np.sort(m, axis=0)", "last axis alone; transpose"),
        ("a[0] = (m[None] @ m).sum()", "one or two dimensions"),
        ("cuda.local.array(len(a), np.int8, alignment=64)", "alignment of 8, 16 or 32"),
        ("a[0] = max(a, keys=1)", "No implementation.*max.*keys"),
        ("a[0] = len(a.tobytes())", "tobytes"),
    ],
)
def test_refused(tmp_path, line, said):
    (path := tmp_path / "mine.py").write_text(SOURCE.format(line))
    kernel = cuda.jit(runpy.run_path(str(path))["kernel"])
    with pytest.raises(NumbaError, match=f"(?s){said}") as caught:
        kernel.compile((types.float64[:, ::1],))
    assert 'mine.py", line 5' in str(caught.value)


def test_either_typing_error_can_be_caught():
    from numba.cuda.core.errors import TypingError as CudaTypingError

    def kernel(a):
        a[0] = len(a[0])

    with pytest.raises(TypingError) as caught:
        cuda.jit(kernel).compile((types.float64[::1],))
    assert isinstance(caught.value, CudaTypingError)


def test_an_extension_lifts_a_refusal():
    @overload(random.triangular)
    def triangular():
        return lambda: 0.4375

    def kernel(a):
        a[0] = random.triangular()

    ptx, _ = cuda.compile_ptx(kernel, (types.float64[::1],), cc=(9, 0))
    assert str(np.float64(0.4375).view(np.int64)) in ptx


def test_the_c_abi_takes_a_dict_and_no_try():
    def missing(n):
        return {1: 5}[2] + n

    def catching(n):
        try:
            return [1][n]
        except IndexError:
            return 0

    options = {"device": True, "abi": "c", "cc": (9, 0)}
    ptx, _ = cuda.compile_ptx(missing, (types.int64,), **options)
    assert "NRT_MemInfo_new_varsize" in ptx
    with pytest.raises(NumbaError, match="`try` in a function with the C ABI"):
        cuda.compile_ptx(catching, (types.int64,), **options)
