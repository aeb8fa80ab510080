"""Natural code beside the workaround that it replaces.

Times are in ms: the median of 7 launches after a first, with the host's part.
"""

import numpy as np
from benchmark_ragged import GRID, ROWS, median_time
from numba import cuda


@cuda.jit(device=True)
def scramble(scratch, seed):
    total = 0.0
    for j in range(len(scratch)):
        scratch[j] = seed + j
    for j in range(len(scratch)):
        total += scratch[(7 * j + seed) % len(scratch)]
    return total


def local_array(i, size):
    total = 0.0
    for turn in range(4):
        total += scramble(cuda.local.array(128, np.float64)[:size], i + turn)
    return total


def empty(i, size):
    total = 0.0
    for turn in range(4):
        total += scramble(np.empty(size), i + turn)
    return total


def loop(i, a, b):
    total = 0.0
    for j in range(a.shape[1]):
        total += a[i, j] * 2 + b[i, j] * b[i, j] - 1
    return total


def expression(i, a, b):
    return (a[i] * 2 + b[i] * b[i] - 1).sum()


def kernel_of(function):
    body = cuda.jit(device=True)(function)

    @cuda.jit
    def kernel(out, args):
        out[cuda.grid(1)] = body(cuda.grid(1), *args)

    return kernel


def measure(function, args):
    kernel, out = kernel_of(function), cuda.device_array(ROWS)
    return median_time(lambda: kernel[GRID](out, args)), out.copy_to_host()


def compare(label, workaround, natural, *args):
    (before, expected), (after, found) = measure(workaround, args), measure(natural, args)
    np.testing.assert_allclose(found, expected, atol=1e-9)
    print(f"| {label} | {before:.2f} | {after:.2f} | {after / before:.2f} |")


if __name__ == "__main__":
    print("| Job | Workaround | Natural | Ratio |")
    print("|---|--:|--:|--:|")
    for size in 8, 32, 128:
        compare(f"Four scratch arrays of {size} doubles", local_array, empty, size)
    rows = [cuda.to_device(np.random.random((ROWS, 32))) for _ in range(2)]
    compare("Arithmetic on rows of 32", loop, expression, *rows)
