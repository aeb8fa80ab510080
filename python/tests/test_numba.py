"""numba kernels on the heap."""

import pickle
import runpy
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from cuda.bindings import driver
from numba import cuda

import memsys
from memsys.numba import runtime_of

import kernels
from kernels import GRID, THREADS, run_triangle

pytestmark = pytest.mark.gpu

TOO_MANY = 1 << 45


@contextmanager
def served(blocks):
    """Proves that the heap gave exactly this many blocks, and got them all back."""
    before = memsys.stats()
    yield
    after = memsys.stats()
    assert (after.alloc - before.alloc, after.free - before.free) == (blocks, blocks)


@pytest.mark.parametrize(
    "options",
    [
        {"lto": True},
        {"lto": False},
        {"debug": True, "opt": False},
        {"lineinfo": True},
        {"max_registers": 32},
        {"launch_bounds": (1024, 2)},
    ],
    ids=str,
)
def test_options(clean, options):
    kernel = cuda.jit(kernels.triangle, **options)
    with served(THREADS):
        run_triangle(kernel)
    assert runtime_of(kernel) == "memsys"


def test_any_stream_and_thread(clean):
    kernel = cuda.jit(kernels.triangle)
    makers = cuda.stream, cuda.stream, cuda.per_thread_default_stream, cuda.legacy_default_stream
    with served(4 * THREADS), ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda make: run_triangle(kernel, make()), makers))


def test_the_heap_grows_for_full_blocks_and_trims(clean):
    out = cuda.device_array(1 << 18, np.int64)
    cuda.jit(kernels.hold)[256, 1024](out, 1000)
    np.testing.assert_array_equal(out.copy_to_host(), np.arange(1 << 18))
    grown = memsys.report()
    assert grown.mapped_bytes > 32 << 20
    assert memsys.trim() == grown.mapped_bytes - memsys.report().mapped_bytes > 0


def test_strings(clean):
    out, expected = np.zeros(THREADS, np.int64), []
    cuda.jit(kernels.strings)[GRID](out)
    for i in range(THREADS):
        text = ("ab" if i % 2 else "xyz") * (i % 5) + "-end"
        expected.append(len(text) * 1000 + text.find("-") * 10 + (text[::2] == "aa-n"))
    np.testing.assert_array_equal(out, expected)


def run_scratch(source, lto):
    scratch = cuda.declare_device("scratch", "int64(int64)", link=cuda.CUSource(source))

    @cuda.jit(lto=lto)
    def kernel(out):
        out[cuda.grid(1)] = scratch(cuda.grid(1))

    out = np.zeros(THREADS, np.int64)
    with served(THREADS):
        kernel[GRID](out)
    np.testing.assert_array_equal(out, np.arange(THREADS) + 1)


@pytest.mark.parametrize("lto", [True, False])
def test_linked_cpp(clean, lto):
    run_scratch(kernels.SCRATCH, lto)


def run_new_and_delete():
    for lto in True, False:
        run_scratch(kernels.SCRATCH_WITH_NEW, lto)


def test_replacing_malloc(python):
    python(run_new_and_delete, MEMSYS_NUMBA="1", MEMSYS_NUMBA_MALLOC="yes", MEMSYS_STATS="1")


def run_cached(runtime, hits):
    kernel = cuda.jit(cache=True)(kernels.triangle)
    run_triangle(kernel)
    assert (runtime_of(kernel), kernel.stats.cache_hits.total()) == (runtime, hits)
    assert runtime == "stock" or memsys.stats().alloc == THREADS


def test_the_disk_cache_after_the_stock_runtime(python):
    python(run_cached, "stock", 0, NUMBA_CUDA_ENABLE_NRT="1")
    python(run_cached, "memsys", 0, MEMSYS_NUMBA="1", MEMSYS_STATS="1")
    python(run_cached, "memsys", 1, MEMSYS_NUMBA="1", MEMSYS_STATS="1")


def write_pickle():
    kernel = cuda.jit(kernels.triangle)
    run_triangle(kernel)
    Path("pickle").write_bytes(pickle.dumps((kernel, *kernel.overloads.items())))


@pytest.mark.parametrize("variable", ["MEMSYS_NUMBA", "NUMBA_CUDA_ENABLE_NRT"])
def test_unpickled_kernels(clean, python, tmp_path, variable):
    python(write_pickle, **{variable: "1"})
    from_source, (signature, compiled) = pickle.loads((tmp_path / "pickle").read_bytes())
    from_cubin = cuda.jit(kernels.triangle)
    from_cubin.add_overload(compiled, signature)
    from_cubin.disable_compile()
    for kernel in from_source, from_cubin:
        with served(THREADS):
            run_triangle(kernel)


def survive_a_reset():
    kernel, rows = cuda.jit(kernels.triangle), memsys.Results(4, np.int32)
    run_triangle(kernel)
    fill = cuda.jit(kernels.fill_rows)
    fill[1, 4](rows, 10)
    cuda.current_context().reset()
    memsys.configure(limit="1G")
    run_triangle(kernel)
    assert (memsys.stats().alloc, memsys.report().limit_bytes) == (THREADS, 1 << 30)
    assert list(rows[2].copy_to_host()) == [12, 13]
    with pytest.raises(memsys.Error, match="one CUDA context, with no reset between"):
        fill[1, 4](rows, 10)


def survive_a_close():
    kernel, rows = cuda.jit(kernels.triangle), memsys.Results(4, np.int32)
    run_triangle(kernel)
    cuda.jit(kernels.fill_rows)[1, 4](rows, 10)
    row = rows[2]
    cuda.close()
    with pytest.raises(memsys.Error, match="destroyed or reset"):
        row.copy_to_host()
    # numba-cuda does not start the context again by itself.
    driver.cuDevicePrimaryCtxRetain(0)
    run_triangle(kernel)
    assert memsys.stats().alloc == THREADS


@pytest.mark.parametrize("scenario", [survive_a_reset, survive_a_close])
def test_a_context_reset(python, scenario):
    python(scenario, MEMSYS_NUMBA="1", MEMSYS_STATS="1")


def use_rtsys():
    from numba.cuda.memory_management import rtsys

    assert memsys.stats().alloc == 0
    run_triangle(cuda.jit(kernels.triangle))
    assert rtsys.get_allocation_stats() == (THREADS,) * 4
    rtsys.print_memsys()
    rtsys.memsys_disable_stats()
    with pytest.raises(memsys.Error, match="NRT stats are disabled"):
        memsys.stats()


def test_rtsys_and_its_variable(python):
    assert f"alloc {THREADS}," in python(use_rtsys, MEMSYS_NUMBA="1", NUMBA_CUDA_NRT_STATS="1").out


def test_only_stats_can_change_on_a_live_heap(clean):
    def set_limit():
        with pytest.raises(memsys.Error, match="heap exists already"):
            memsys.configure(limit="1G")

    cuda.current_context()
    set_limit()
    # A new thread has no context, and so gets GPU 0's heap.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(set_limit).result()


def wait_for_event(out, stream):
    event = cuda.event()
    event.record(stream)
    event.synchronize()


def poll_event(out, stream):
    event = cuda.event()
    event.record(stream)
    while not event.query():
        pass


def test_out_of_memory_is_raised_once_at_each_kind_of_wait(clean):
    kernel, stream = cuda.jit(kernels.hold), cuda.stream()
    out = cuda.device_array(32, np.int64)
    for wait in [
        lambda out, stream: cuda.synchronize(),
        lambda out, stream: stream.synchronize(),
        lambda out, stream: out.copy_to_host(),
        lambda out, stream: out[0],
        lambda out, stream: memsys.check(),
        wait_for_event,
        poll_event,
    ]:
        kernel[1, 32, stream](out, TOO_MANY)
        with pytest.raises(memsys.OutOfMemoryError, match="the largest of 32 that did"):
            wait(out, stream)
        wait(out, stream)
    with pytest.raises(MemoryError):
        kernel[1, 32](np.zeros(32, np.int64), TOO_MANY)


def test_a_launch_does_not_wait(clean):
    @cuda.jit
    def wait_for_host(flag, out):
        numbers = np.empty(1, np.int64)
        # Gives up after some seconds, should the launch wait for it.
        for tries in range(5000):
            numbers[0] = tries
            if cuda.atomic.add(flag, 0, 0):
                break
            cuda.nanosleep(1_000_000)
        out[0] = numbers[0]

    flag, out, stream = (
        cuda.mapped_array(1, np.int32),
        cuda.device_array(1, np.int64),
        cuda.stream(),
    )
    flag[0] = 0
    wait_for_host[1, 1, stream](flag, out)
    flag[0] = 1
    assert out.copy_to_host()[0] < 4999


def fill_the_heap():
    memsys.configure(limit="64 mb")
    memsys.numba.install()

    @cuda.jit
    def keep(rows):
        rows[cuda.grid(1)] = np.empty(1000, np.float64)

    rows = memsys.Results(THREADS, np.float64)
    keep[GRID](rows)
    with pytest.raises(memsys.OutOfMemoryError, match="full and at its limit"):
        rows[0]
    assert 7000 < sum(len(row) > 0 for row in rows) < 8192
    del rows
    run_triangle(cuda.jit(kernels.triangle))
    cuda.jit(kernels.hold)[1, 1](cuda.device_array(1, np.int64), TOO_MANY)


def test_a_full_heap_recovers_and_the_last_failure_is_printed(python):
    assert "memsys: never checked: out of device heap" in python(fill_the_heap).err


def test_the_leak_check_names_the_blocks(installed):
    rows = memsys.Results(7, np.int32)
    with pytest.raises(memsys.LeakError, match="6 blocks leaked"), memsys.leak_check():
        cuda.jit(kernels.fill_rows)[1, 7](rows, 0)
    report = memsys.report()
    assert sum(size.blocks for size in report.classes) == 6
    assert report.live_bytes == sum(size.blocks * size.block_bytes for size in report.classes)
    assert "block bytes" in str(report)


def test_the_ragged_example(clean, capsys):
    runpy.run_path(str(Path(__file__).parents[1] / "examples/ragged.py"), run_name="__main__")
    assert "the sampled rows match" in capsys.readouterr().out
