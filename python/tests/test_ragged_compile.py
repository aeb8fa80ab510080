"""What the compiler makes of kernels that store rows or take a `Ragged`. No GPU is needed."""

import pickle
import re

import numpy as np
import pytest
from numba import cuda
from numba.cuda import types
from numba.cuda.core.errors import NumbaError

from memsys._numba_results import type_of

import offline
from test_ragged_pickle import NUMBERS, STRINGS


@pytest.fixture(autouse=True)
def no_gpu(installed):
    with offline.device():
        yield


def storing(row_of, dtype, ndim=1, **options):
    row_of = cuda.jit(device=True, **options)(row_of)

    def store(rows):
        rows[cuda.grid(1)] = row_of(cuda.grid(1))

    return cuda.jit(**options)(store).compile((type_of(np.dtype(dtype), ndim),))


@pytest.mark.parametrize(
    ("row_of", "dtype", "ndim", "message"),
    [
        (lambda i: [i / 2], "i4", 1, "the dtype must match, and float64 does not convert"),
        (lambda i: [(i, 1j)], "f8", 2, "the dtype must match, and complex128 does not convert"),
        (lambda i: [i], bool, 1, "the dtype must match, and int64 does not convert"),
        (lambda i: [i], "i8", 2, "the ndim must match, and that list has 1"),
        (lambda i: [(i, i)], "i8", 1, "the ndim must match, and that list has 2"),
        (lambda i: [((i, i), (i,))], "i8", 3, "must be of one length"),
        (lambda i: [[i]], "i8", 2, "make one array of it with np.array"),
        (lambda i: ["a"], "i8", 1, "use Results(slots, str, ndim=2)"),
        (lambda i: "a", "u1", 1, "use Results(slots, str)"),
        (lambda i: i, "i8", 1, "cannot hold int64: a row is an array or a list"),
        (lambda i: np.empty(i), "f8", 2, "the dtype and ndim must match"),
        (lambda i: ["a"], str, 1, "with ndim=2 a list of strings"),
        (lambda i: "a", str, 2, "with ndim=1 a row is a string"),
        (lambda i: [i], str, 2, "Results(str, 2d) cannot hold list(int64)"),
    ],
)
def test_a_row_of_the_wrong_kind_is_refused(row_of, dtype, ndim, message):
    with pytest.raises(NumbaError, match=re.escape(message)):
        storing(row_of, dtype, ndim)


def test_a_list_takes_its_type_from_an_item():
    def empty(rows):
        rows[0] = []

    def appended_later(rows):
        found = []
        rows[0] = found
        found.append(1)

    signature = (type_of(np.dtype("i8"), 1),)
    with pytest.raises(NumbaError, match="leave the slot unfilled, or store an empty array"):
        cuda.jit(empty).compile(signature)
    assert cuda.jit(appended_later).compile(signature).library.get_cubin().code


def test_a_list_is_stored_16_bytes_at_a_time():
    assert "st.global.cs.v4.b32" in storing(lambda i: [i] * i, "i4").library.get_asm_str()


def test_a_list_is_stored_under_the_debugger():
    kernel = storing(lambda i: [(i, i)], "f2", 2, debug=True, opt=False)
    assert kernel.library.get_cubin().code


def test_the_compiler_knows_that_a_raggeds_rows_are_not_counted():
    @cuda.jit
    def first(ragged, out):
        out[0] = ragged[1][0] + len(ragged)

    ptx = first.compile(
        (pickle.loads(NUMBERS)._numba_type_, types.int64[::1])
    ).library.get_asm_str()
    # The link removes a change of a count at null.
    assert set(re.findall(r"st\.param\S*\s+\S+ (\S+);", ptx)) <= {"0"}


def test_a_kernel_cannot_slice_a_ragged_or_write_to_its_offsets():
    def sliced(ragged):
        ragged[1:]

    def written(ragged):
        ragged.offsets[0] = 1

    for kernel, message in (sliced, "takes one integer as an index"), (written, "readonly"):
        with pytest.raises(NumbaError, match=message):
            cuda.jit(kernel).compile((pickle.loads(STRINGS)._numba_type_,))
