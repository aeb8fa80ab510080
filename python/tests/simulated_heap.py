"""Tests for `simulated` alone, which look at the emulator's heap."""

import numpy as np
import pytest
from numba import cuda

import memsys

import emulator
from test_ragged import plain

pytestmark = pytest.mark.usefixtures("installed")


def test_a_thread_that_runs_out_of_memory_leaks_nothing_and_stores_no_part_of_a_row():
    @cuda.jit
    def store(numbers, words, size):
        numbers[0] = [size, size]
        words[0] = ["ééé", "b"]
        words[1] = ["c"]

    whole, seen = [[3, 3], ["ééé", "b"], ["c"]], set()
    for budget in range(10):
        numbers, words = memsys.Results(1, np.int32), memsys.Results(2, str, 2)
        emulator.heap.budget = emulator.heap.allocations + budget
        store[1, 1](numbers, words, 3)
        rows = plain(numbers.flatten()) + plain(words.flatten())
        stored = sum(map(bool, rows))
        assert rows == whole[:stored] + [[]] * (3 - stored)
        seen.add(stored)
    assert seen == {0, 1, 2, 3}


def test_a_table_takes_one_exact_block_for_a_row_and_a_ragged_none():
    @cuda.jit
    def store(rows):
        i = cuda.grid(1)
        rows[i] = list(range(i))

    rows = memsys.Results(4, np.complex128)
    store[1, 4](rows)
    ragged = rows.flatten()
    assert sorted(size for _, size in emulator.heap.blocks.values()) == [16, 32, 48]
    del rows
    assert not emulator.heap.blocks
    assert plain(ragged) == [[], [0], [0, 1], [0, 1, 2]]


def test_a_row_keeps_no_more_than_its_page():
    @cuda.jit
    def store(rows):
        for i in 0, 5000, len(rows) - 1:
            rows[i] = [i]

    rows = memsys.Results(9000, np.int64)
    store[1, 1](rows)
    row = rows[5000]
    del rows
    assert (len(emulator.heap.blocks), plain([row])) == (1, [[5000]])
