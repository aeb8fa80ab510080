"""No call, drop or garbage collection of memsys spoils a graph capture."""

import gc
import threading
import time

import numpy as np
import pytest

import memsys
from memsys import pool

cupy = pytest.importorskip("cupy")
pytestmark = pytest.mark.gpu

MODES = "Global", "ThreadLocal", "Relaxed"
MAKE = """#include <memsys.cuh>
extern "C" __global__ void make(void** out) { *out = NRT_MemInfo_alloc(64); }"""


def begin(stream, mode):
    stream.begin_capture(getattr(cupy.cuda.runtime, f"streamCaptureMode{mode}"))


def on_another_thread(deed):
    done = []
    thread = threading.Thread(target=lambda: done.append(deed()))
    thread.start()
    thread.join()
    assert done


@pytest.mark.usefixtures("clean")
def test_results_are_read_and_collected_during_a_capture():
    from numba import cuda

    @cuda.jit
    def fill(rows):
        rows[0] = np.ones(3)

    make, out = memsys.cupy.RawKernel(MAKE, "make"), cupy.zeros(1, "u8")
    cycle = []

    def deed():
        assert cycle[0][0].copy_to_host().tolist() == [1, 1, 1]
        cycle[1].__dlpack__(copy=True)
        garbage = [*cycle, memsys.Results(1, "f8")]
        garbage.append(garbage)
        cycle.clear()
        del garbage
        gc.collect()
        memsys.check()
        memsys.trim()
        assert memsys.stats().live_bytes == before

    before = memsys.stats().live_bytes
    for mode in MODES:
        for non_blocking in False, True:
            for run in on_another_thread, lambda deed: deed():
                make((1,), (1,), (out,))
                cycle += memsys.Results(1, "f8"), make.adopt(int(out.get()[0]), np.uint8)
                fill[1, 1](cycle[0])
                stream = cupy.cuda.Stream(non_blocking=non_blocking)
                begin(stream, mode)
                try:
                    run(deed)
                finally:
                    stream.end_capture()


def first_use():
    out = cupy.zeros(1, "u8")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        begin(stream, "Global")
        memsys.cupy.RawKernel(MAKE, "make")((1,), (1,), (out,))
        stream.end_capture().launch()
    assert memsys.report().live_bytes > 0


def test_the_heap_can_be_made_during_a_capture(python):
    python(first_use)


def pool_in_a_capture(mode, external):
    pool.use_in_cupy()
    owner = cupy.cuda.Stream(non_blocking=True)
    with cupy.cuda.ExternalStream(owner.ptr) if external else owner as stream:
        values, result = cupy.arange(1000), cupy.zeros(1000, "i8")
        # This compiles the kernels.
        cupy.multiply(values + 1, 2, out=result)
        result.fill(0)
        begin(stream, mode)
        cupy.multiply(values + 1, 2, out=result)
        for _ in range(300):
            cupy.empty(8)
        on_another_thread(lambda: [cupy.empty(8) for _ in range(300)] and pool.report())
        pool.trim()
        graph = stream.end_capture()
        # The graph still uses its temporary.
        pool.report()
        later = [cupy.zeros(1000, "i8") for _ in range(100)]
        graph.launch()
        np.testing.assert_array_equal(result.get(), np.arange(1, 1001) * 2)
        assert not any(array.get().any() for array in later)
    del later, graph
    # The driver tells of a graph's end on a thread of its own.
    deadline = time.monotonic() + 10
    while pool.report().live_buffers > 2 and time.monotonic() < deadline:
        time.sleep(0.01)
    assert pool.report().live_buffers == 2


@pytest.mark.parametrize("external", [False, True])
@pytest.mark.parametrize("mode", MODES)
def test_the_pool_keeps_a_graphs_memory_for_as_long_as_the_graph(python, mode, external):
    python(pool_in_a_capture, mode, external)
