"""Times a string UDF of cuDF on CUDA's heap, and then on memsys's."""

import statistics
import time

import cudf
from cudf.core.udf.utils import set_malloc_heap_size
from numba import cuda

import memsys

ROWS = 1_000_000


def udf(text):
    # It calls no method of a temporary, which stock cuDF would read after freeing it.
    return text.replace("a", "bb") + "_"


def milliseconds(series, expected):
    """The median time of a whole `apply`, after one that compiles."""
    assert series.apply(udf).to_arrow().to_pylist() == expected
    times = []
    for _ in range(5):
        cuda.synchronize()
        start = time.perf_counter()
        series.apply(udf)
        cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def main():
    # CUDA's default heap is too small for the results.
    set_malloc_heap_size()
    strings = [f"a row, number {row}" for row in range(ROWS)]
    series, expected = cudf.Series(strings), list(map(udf, strings))
    stock = milliseconds(series, expected)
    memsys.cudf.install()
    with memsys.leak_check():
        ours = milliseconds(series, expected)
    print(f"{ROWS:,} rows: stock {stock:.1f} ms, memsys {ours:.2f} ms, {stock / ours:.0f}x")


if __name__ == "__main__":
    main()
