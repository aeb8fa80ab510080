"""How long a kernel of ordinary Python takes to compile, each in a new process, and to run."""

import heapq
import statistics
import subprocess
import sys
import time

import numpy as np
from numba import cuda

import memsys

THREADS = 1 << 18


def arithmetic(row):
    return (2.0 * row + row * row - 1.0).sum()


def sort(row):
    return np.sort(row)[1]


def solve(row):
    return np.linalg.solve(row[:16].reshape(4, 4), row[16:20])[0]


def comprehension(row):
    return sum([x * x for x in row if x > 0.5])


def heap(row):
    items = list(row)
    heapq.heapify(items)
    return heapq.heappop(items) + heapq.heappop(items)


def measure(function):
    memsys.numba.install()
    device = cuda.jit(device=True)(function)

    @cuda.jit
    def kernel(rows, out):
        i = cuda.grid(1)
        out[i] = device(rows[i])

    rows = np.random.default_rng(0).random((THREADS, 32))
    args, start = (cuda.to_device(rows), cuda.device_array(THREADS)), time.perf_counter()
    kernel[THREADS // 128, 128](*args)
    compiling, times = time.perf_counter() - start, []
    np.testing.assert_allclose(args[1].copy_to_host()[:99], [function(row) for row in rows[:99]])
    for _ in range(7):
        before, after = cuda.event(), cuda.event()
        before.record()
        kernel[THREADS // 128, 128](*args)
        after.record()
        after.synchronize()
        times.append(before.elapsed_time(after))
    print(f"| {function.__name__} | {compiling:.1f} | {statistics.median(times):.2f} |")


if __name__ == "__main__":
    CASES = {f.__name__: f for f in (arithmetic, sort, solve, comprehension, heap)}
    if len(sys.argv) > 1:
        measure(CASES[sys.argv[1]])
    else:
        print("| Kernel | Compile, s | Run, ms |\n|---|--:|--:|", flush=True)
        for name in CASES:
            subprocess.run([sys.executable, __file__, name], check=True)
