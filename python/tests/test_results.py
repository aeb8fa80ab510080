"""Arrays that kernels leave for the host."""

import gc

import numpy as np
import pytest
from numba import cuda

import memsys

import kernels
from kernels import GRID, THREADS

pytestmark = [pytest.mark.gpu, pytest.mark.usefixtures("clean")]

fill_rows = cuda.jit(kernels.fill_rows)


def filled(slots, start=0):
    rows = memsys.Results(slots, np.int32)
    fill_rows[GRID](rows, start)
    return rows


def test_rows_reach_the_host_and_later_kernels():
    rows, sums = filled(THREADS), np.zeros(THREADS, np.int64)
    expected = [np.arange(i, i + i % 7) for i in range(THREADS)]
    assert [len(row) for row in rows] == [len(row) for row in expected]
    for i in 0, 1, 6, 7, -1:
        np.testing.assert_array_equal(rows[i].copy_to_host(), expected[i])
    cuda.jit(kernels.sum_rows)[GRID](rows, sums)
    np.testing.assert_array_equal(sums, [row.sum() for row in expected])


def test_a_row_outlives_its_slot_and_its_table():
    rows = filled(8)
    old = rows[3]
    fill_rows[GRID](rows, 100)
    new = rows[3]
    del rows
    filled(THREADS, -1)
    assert (list(old.copy_to_host()), list(new.copy_to_host())) == ([3, 4, 5], [103, 104, 105])


def test_views_keep_their_strides_and_other_memory_is_copied():
    rows, argument = memsys.Results(3, np.float64, ndim=2), np.arange(6.0).reshape(3, 2)
    cuda.jit(kernels.store_views)[1, 1](rows, argument)
    expected = np.arange(24).reshape(4, 6)[::-1, 1::2], [[100, 104, 102], [103, 101, 105]]
    for row, wanted in zip(rows, (*expected, argument[1:]), strict=True):
        np.testing.assert_array_equal(row.copy_to_host(), wanted)
    assert rows[0].strides == (-48, 16)


def test_threads_may_share_a_slot():
    torn = np.zeros(1, np.int64)
    cuda.jit(kernels.fight_over_a_slot)[4, 128](memsys.Results(2, np.int32), torn)
    assert torn[0] == 0


def test_an_index_out_of_range_is_raised_and_loses_nothing():
    rows = filled(4)
    cuda.jit(kernels.store_at)[1, 1](rows, 4)
    with pytest.raises(IndexError, match="a kernel used index 4 of results that have 4 slots"):
        list(rows)
    assert [len(row) for row in rows] == [0, 1, 2, 3]
    with pytest.raises(IndexError, match="index -5 of 4 slots"):
        rows[-5]
    assert list(filled(0)) == []


def test_numba_takes_a_row_with_no_copy():
    row = filled(8)[5]
    double = cuda.jit(kernels.double)
    double[1, 5](row)
    double[1, 5](cuda.as_cuda_array(row))
    assert list(row.copy_to_host()) == [20, 24, 28, 32, 36]
    with pytest.raises(TypeError, match="call its copy_to_host"):
        np.asarray(row)


@pytest.mark.parametrize(
    ("library", "importer"),
    [("cupy", "asarray"), ("cupy", "from_dlpack"), ("torch", "from_dlpack")],
)
def test_other_libraries_take_a_row_with_no_copy(library, importer):
    take = getattr(pytest.importorskip(library), importer)
    rows = filled(8)
    theirs = take(rows[3])
    assert theirs.__cuda_array_interface__["data"] == rows[3].__cuda_array_interface__["data"]
    assert take(rows[0]).tolist() == []
    rows[3].__dlpack__()
    del rows
    gc.collect()
    assert memsys.report().live_bytes > 0
    assert theirs.tolist() == [3, 4, 5]
