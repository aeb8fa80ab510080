"""Ragged output in one pass, beside counting, scanning and filling. It needs CuPy and pyarrow.

Times are in ms: the median of 7 runs after a first, with the host's part.
"""

import statistics
import time

import numpy as np
from numba import cuda

import memsys

memsys.numba.install()

ROWS = 1 << 20
GRID = ROWS // 256, 256


@cuda.jit(device=True)
def is_wanted(i, j, effort):
    """True for about a quarter of the candidates."""
    state = np.uint32(i * 40503 + j)
    for _ in range(effort):
        state = np.uint32(np.uint32(state ^ state >> np.uint32(15)) * np.uint32(0x2C1B3C6D))
    return state < np.uint32(1 << 30)


@cuda.jit
def count(candidates, effort, counts):
    i, found = cuda.grid(1), 0
    for j in range(candidates[i]):
        found += is_wanted(i, j, effort)
    counts[i + 1] = found


@cuda.jit
def fill(candidates, effort, offsets, values):
    i = cuda.grid(1)
    at = offsets[i]
    for j in range(candidates[i]):
        if is_wanted(i, j, effort):
            values[at] = j
            at += 1


@cuda.jit
def collect(candidates, effort, rows):
    i = cuda.grid(1)
    rows[i] = [np.int32(j) for j in range(candidates[i]) if is_wanted(i, j, effort)]


def median_time(job):
    times = []
    for _ in range(8):
        cuda.synchronize()
        start = time.perf_counter()
        job()
        cuda.synchronize()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def compare(label, candidates, effort):
    import cupy
    import pyarrow

    candidates = cuda.to_device(candidates)

    def two_passes():
        counts = cupy.zeros(ROWS + 1, np.int64)
        count[GRID](candidates, effort, counts)
        offsets = counts.cumsum()
        values = cupy.empty(int(offsets[-1]), np.int32)
        fill[GRID](candidates, effort, offsets, values)
        return offsets, values

    def one_pass():
        rows = memsys.Results(ROWS, np.int32)
        collect[GRID](candidates, effort, rows)
        return rows.flatten()

    def two_passes_to_arrow():
        return pyarrow.LargeListArray.from_arrays(*(part.get() for part in two_passes()))

    def one_pass_to_arrow():
        return one_pass().to_arrow()

    assert one_pass_to_arrow() == two_passes_to_arrow()
    jobs = two_passes, one_pass, two_passes_to_arrow, one_pass_to_arrow
    print("|", label, "|", " | ".join(f"{median_time(job):.2f}" for job in jobs), "|")


if __name__ == "__main__":
    even = np.full(ROWS, 128, np.int32)
    print("| Rows | Two passes | A list | Two passes, to Arrow | A list, to Arrow |")
    print("|---|--:|--:|--:|--:|")
    compare("About 32 items each, cheap to find", even, 2)
    compare("The same, ten times the work", even, 20)
    compare("Eight of 250,000 among them", np.where(np.arange(ROWS) % 2**17, even, 10**6), 2)
