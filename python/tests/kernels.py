"""Kernels that are linked on any machine, and run where there is a GPU."""

import numpy as np
from numba import cuda

THREADS = 1 << 14
GRID = THREADS // 256, 256


def triangle(out):
    """Thread i sums an array of i % 50 + 1 numbers, through a view."""
    i = cuda.grid(1)
    numbers = np.empty(i % 50 + 2, np.int64)
    for j in range(len(numbers)):
        numbers[j] = j
    total = 0
    for number in numbers[1:]:
        total += number
    out[i] = total


def run_triangle(kernel, stream=0):
    out = cuda.device_array(THREADS, np.int64, stream=stream)
    kernel[(*GRID, stream)](out)
    found = out.copy_to_host(stream=stream)
    cuda.synchronize()
    n = np.arange(THREADS) % 50 + 1
    np.testing.assert_array_equal(found, n * (n + 1) // 2)


def hold(out, count):
    i = cuda.grid(1)
    numbers = np.empty(count, np.int64)
    numbers[count - 1] = i
    out[i] = numbers[count - 1]


def double(out):
    view = out[cuda.grid(1) :]
    view[0] *= 2


def strings(out):
    i = cuda.grid(1)
    text = ("ab" if i % 2 else "xyz") * (i % 5) + "-end"
    out[i] = len(text) * 1000 + text.find("-") * 10 + (text[::2] == "aa-n")


def fill_rows(rows, start):
    i = cuda.grid(1)
    if i < len(rows) and i % 7:
        row = np.empty(i % 7, np.int32)
        for j in range(len(row)):
            row[j] = start + i + j
        rows[i] = row


def sum_rows(rows, out):
    i = cuda.grid(1)
    out[i] = 0
    for number in rows[i % len(rows)]:
        out[i] += number


def store_views(rows, argument):
    local = cuda.local.array((2, 3), np.float64)
    heap = np.empty((4, 6), np.float64)
    for at in range(24):
        heap[at // 6, at % 6] = at
        local[at % 2, at % 3] = 100 + at % 6
    rows[0] = heap[::-1, 1::2]
    rows[1] = local
    rows[-1] = argument[1:]


def store_at(rows, index):
    rows[index] = np.empty(3, np.int32)


def fight_over_a_slot(rows, torn):
    i = cuda.grid(1)
    row = np.empty(i % 9 + 1, np.int32)
    for j in range(len(row)):
        row[j] = len(row)
    rows[i % 2] = row
    seen = rows[i % 2]
    for number in seen:
        if number != len(seen):
            torn[0] = 1


SCRATCH = r"""
#include <nrt.cuh>
extern "C" __device__ int scratch(long long* result, long long value) {
  NRT_MemInfo* info = NRT_MemInfo_alloc_aligned(24, 32);
  auto* data = static_cast<long long*>(NRT_MemInfo_data_fast(info));
  NRT_incref(info);
  data[2] = value;
  NRT_decref(info);
  *result = data[2] + info->refct;
  NRT_decref(info);
  return 0;
}
"""

# The same, written for CUDA's own heap.
SCRATCH_WITH_NEW = r"""
extern "C" __device__ int scratch(long long* result, long long value) {
  volatile long long* data = new long long[value % 5 + 1];
  data[0] = value;
  *result = data[0] + 1;
  delete[] data;
  return 0;
}
"""


def printing(source, **options):
    """A kernel with no arrays, so that only its C++ shows that it needs the runtime."""
    scratch = cuda.declare_device("scratch", "int64(int64)", link=source)

    def call_scratch(value):
        if scratch(value) != value + 1:
            print("wrong")

    return cuda.jit(call_scratch, **options)
