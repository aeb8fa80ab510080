"""Times numba kernels on the stock runtime and on memsys, each in a process of its own."""

import json
import os
import subprocess
import sys
import time
from functools import partial

import numpy as np
from cuda.bindings import driver
from numba import cuda

import memsys

FEW, MANY = 1 << 18, 1 << 24
ROUNDS, SLICES, LAUNCHES = 4, 64, 7


def temporaries(result, length):
    thread, checksum = cuda.grid(1), 0.0
    for turn in range(ROUNDS):
        scratch = np.empty(length, np.float64)
        for k in range(length):
            scratch[k] = thread + turn + k
        # Out of order, so that the compiler must keep the array.
        for k in range(length):
            checksum += scratch[(thread + 7 * k) % length]
    result[thread] = checksum


@cuda.jit(inline="always")
def sum_of_heads(source, thread):
    checksum = 0.0
    for turn in range(SLICES):
        tail = source[turn % 8 :]
        if thread & turn:
            tail = tail[1:]
        checksum += tail[0]
    return checksum


def own_views(result, length):
    source = np.empty(length, np.float64)
    for k in range(length):
        source[k] = k
    result[cuda.grid(1)] = sum_of_heads(source, cuda.grid(1))


def argument_views(result, source):
    result[cuda.grid(1)] = sum_of_heads(source, cuda.grid(1))


def saxpy(result, source):
    thread = cuda.grid(1)
    result[thread] = 2 * source[thread] + 1


def cases():
    """Each one's name, kernel, threads and argument, and what its first threads must write."""
    thread, turn = np.arange(4096), np.arange(SLICES)
    heads = (turn % 8 + (thread[:, None] & turn != 0)).sum(axis=1)
    ramp = cuda.to_device(np.arange(MANY, dtype=np.float64))
    for length in 8, 32:
        checksum = ROUNDS * length * (thread + (ROUNDS + length - 2) / 2)
        yield f"Temporaries of {length} doubles", temporaries, FEW, length, checksum
    yield "Views of an allocated array", own_views, FEW, 16, heads
    yield "Views of an argument", argument_views, MANY, ramp, heads
    yield "saxpy", saxpy, MANY, ramp, 2 * thread + 1


def launch_ms(launch):
    start, end = cuda.event(), cuda.event()
    start.record()
    launch()
    end.record()
    end.synchronize()
    return start.elapsed_time(end)


def measure(runtime):
    cuda.current_context()
    if runtime == "memsys":
        memsys.numba.install()
    else:
        # On CUDA's default heap, the stock runtime silently gives wrong answers.
        driver.cuCtxSetLimit(driver.CUlimit.CU_LIMIT_MALLOC_HEAP_SIZE, 1 << 30)
    times, first_launches = {}, []
    for name, function, threads, argument, expected in cases():
        kernel, result = cuda.jit(function), cuda.to_device(np.full(threads, np.nan))
        start = time.perf_counter()
        kernel[1, 1](result, argument)
        cuda.synchronize()
        first_launches.append(1e3 * (time.perf_counter() - start))
        launch = partial(kernel[threads // 256, 256], result, argument)
        times[name] = np.median([launch_ms(launch) for _ in range(LAUNCHES)])
        found = result.copy_to_host()
        assert not np.isnan(found).any(), f"{name}: some threads wrote nothing"
        np.testing.assert_array_equal(found[: len(expected)], expected, name)
        assert memsys.numba.runtime_of(kernel) in (runtime, None)
    times["First launch of the first kernel"] = first_launches[0]
    times["First launch of a further one that allocates"] = np.mean(first_launches[1:3])
    print(json.dumps(times))


def compare():
    variables = {"NUMBA_CUDA_ENABLE_NRT": "1", "NUMBA_DISABLE_PERFORMANCE_WARNINGS": "1"}
    environment = {**os.environ, **variables, "MEMSYS_NUMBA": "0"}
    stock, ours = (
        json.loads(subprocess.check_output([sys.executable, __file__, runtime], env=environment))
        for runtime in ("stock", "memsys")
    )
    print("| Kernel | Stock, ms | memsys, ms | Speed-up |\n|---|--:|--:|--:|")
    for name, time_ms in ours.items():
        print(f"| {name} | {stock[name]:.4g} | {time_ms:.4g} | {stock[name] / time_ms:.3g}x |")


if __name__ == "__main__":
    measure(sys.argv[1]) if len(sys.argv) > 1 else compare()
