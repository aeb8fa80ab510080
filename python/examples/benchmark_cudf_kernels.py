"""Times the two kernels of a cuDF string UDF, on CUDA's heap and on memsys's.

One kernel runs the UDF and the other frees its results. They are launched as `Series.apply`
launches them, but on arrays of our own, so libcudf takes no part in the time.
"""

import multiprocessing
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from types import SimpleNamespace

import cudf
import numpy as np
from cudf.core.udf import utils
from cudf.core.udf.scalar_function import SeriesApplyKernel
from numba import cuda
from numba.cuda.types import CPointer, int64, uint8, void

import memsys

ROWS = 1_000_000

# cuDF's `string_view` and `managed_udf_string`.
VIEW = np.dtype([("data", "u8"), ("bytes", "i4"), ("characters", "i4")])
RESULT = np.dtype([("meminfo", "u8"), ("data", "u8"), ("bytes", "i4"), ("capacity", "i4")])


def udf(text):
    # It calls no method of a temporary, which stock cuDF would read after freeing it.
    return text.replace("a", "bb") + "_"


def address_of(array):
    return array.__cuda_array_interface__["data"][0]


def as_buffer(array):
    """What cuDF's kernels take for an array of strings."""
    return SimpleNamespace(ptr=address_of(array))


def offsets_of(sizes):
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def gather(results, offsets, characters):
    row = cuda.grid(1)
    if row < len(offsets) - 1:
        # The second of a result's three words.
        data = results[3 * row + 1]
        for i in range(offsets[row + 1] - offsets[row]):
            characters[offsets[row] + i] = data[i]


class Apply:
    """The steps of `Series(strings).apply(function)`, for a function that returns a string."""

    def __init__(self, function, strings):
        column = SimpleNamespace(dtype=cudf.dtype("str"), mask=None)
        frame = SimpleNamespace(
            dtype=column.dtype,
            _column=column,
            _columns=[column],
            _column_names=[None],
            _dtypes=[(None, column.dtype)],
            _column_labels_and_values=[(None, column)],
        )
        self.make_kernel, _ = SeriesApplyKernel(frame, function, ()).get_kernel()
        self.free_kernel = utils._make_free_string_kernel()
        self.gather = cuda.jit(void(CPointer(CPointer(uint8)), int64[::1], uint8[::1]))(gather)

        encoded = [string.encode() for string in strings]
        self.rows = len(encoded)
        self.characters = cuda.to_device(np.frombuffer(bytearray().join(encoded), np.uint8))
        views = np.empty(self.rows, VIEW)
        views["bytes"] = list(map(len, encoded))
        views["data"] = address_of(self.characters) + offsets_of(views["bytes"])[:-1]
        views["characters"] = -1  # Not counted yet.
        self.views = cuda.to_device(views.view(np.uint8))
        self.results = cuda.to_device(np.zeros(self.rows * RESULT.itemsize, np.uint8))
        self.valid = cuda.to_device(np.zeros(self.rows, np.bool_))

    def make(self):
        output = as_buffer(self.results), self.valid
        self.make_kernel.forall(self.rows)(output, self.rows, as_buffer(self.views), 0)

    def read(self):
        assert self.valid.copy_to_host().all()
        offsets = offsets_of(self.results.copy_to_host().view(RESULT)["bytes"])
        characters = cuda.device_array(int(offsets[-1]), np.uint8)
        # Only a kernel can read CUDA's heap.
        self.gather.forall(self.rows)(address_of(self.results), cuda.to_device(offsets), characters)
        text = characters.copy_to_host().tobytes()
        return [text[start:end].decode(errors="replace") for start, end in pairwise(offsets)]

    def free(self):
        self.free_kernel.forall(self.rows)(as_buffer(self.results), self.rows)


def prepare(allocator, rows=ROWS):
    """Chooses this process's allocator, and compiles. Gives the steps and the right results."""
    if allocator == "memsys":
        memsys.cudf.install()
    else:
        # cuDF's 2 GiB. CUDA's default heap is too small for the results.
        utils.set_malloc_heap_size()
    strings = [f"a row, number {row}" for row in range(rows)]
    apply = Apply(udf, strings)
    for kernel in apply.make_kernel, apply.free_kernel:
        assert memsys.numba.runtime_of(kernel) == allocator
    return apply, list(map(udf, strings))


def milliseconds(apply, expected):
    """The median time of both kernels over two seconds, after a run that is checked."""
    apply.make()
    wrong = sum(got != wanted for got, wanted in zip(apply.read(), expected, strict=True))
    assert not wrong, f"{wrong:,} rows are wrong"
    apply.free()
    cuda.synchronize()
    times = []
    while sum(times) < 2:
        start = time.perf_counter()
        apply.make()
        apply.free()
        cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def measure(allocator):
    prepared = prepare(allocator)
    if allocator == "stock":
        return milliseconds(*prepared)
    with memsys.leak_check():
        return milliseconds(*prepared)


def main():
    times = []
    for allocator in "stock", "memsys":
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            times.append(process.submit(measure, allocator).result())
    stock, ours = times
    print(f"{ROWS:,} rows: stock {stock:.1f} ms, memsys {ours:.2f} ms, {stock / ours:.0f}x")


if __name__ == "__main__":
    main()
