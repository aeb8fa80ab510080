"""Sharing a device's memory. Each scene fills the device, so it has its own process."""

import contextlib
import ctypes
import functools
import importlib.util
import os
import signal
import sys
import threading
import time

import pytest

import memsys
from memsys import _native, pool, share

from sharing import places

MIB, GIB = 1 << 20, 1 << 30


def nearly_full(**settings):
    """Kernels, and the module of the driver's calls, on a device with 5 GiB free."""
    from sharing import device

    memsys.configure(**settings)
    kernels = device.Kernels()
    memsys.trim()
    device.leave_free(5 * GIB)
    return kernels, device


def allocate(size, may_wait=True):
    return _native.Pool.allocate(size, 0, may_wait)


def a_launch_asks_a_cache_first():
    kernels, device = nearly_full()
    cache = device.Cache().fill(5 * GIB - 300 * MIB)
    kernels.spike(4 * GIB)
    memsys.check()
    assert cache.asks == 1


def a_launch_with_room_asks_nobody():
    kernels, device = nearly_full(headroom="1 gb")
    cache = device.Cache().fill(GIB)
    kernels.spike(GIB)
    memsys.check()
    assert cache.asks == 0


def a_launch_takes_the_pools_idle_memory():
    kernels, _ = nearly_full()
    allocate(5 * GIB - 300 * MIB)
    kernels.spike(4 * GIB)
    memsys.check()
    assert pool.report().mapped_bytes == 0


def the_error_names_the_holders_and_the_next_launch_asks():
    kernels, device = nearly_full(headroom=0)
    cache = device.Cache("A {hoard} of 100%s").fill(2 * GIB)
    allocate(2 * GIB)
    kernels.spike(4 * GIB)
    with pytest.raises(memsys.OutOfMemoryError) as raised:
        memsys.check()
    idle = "holds 2.0 GiB, of which up to 2.0 GiB is idle: call"
    assert f"The pool {idle} memsys.pool.trim()" in str(raised.value)
    assert f"A {{hoard}} of 100%s {idle} hoard.clear()" in str(raised.value)
    assert "MEMSYS_HEADROOM" in str(raised.value) and cache.asks == 0
    kernels.spike(4 * GIB)
    memsys.check()


def a_heap_at_its_limit_asks_nobody():
    kernels, device = nearly_full(max_size="256M", headroom=0)
    cache = device.Cache().fill(GIB)
    for _ in range(2):
        kernels.spike(GIB)
        with pytest.raises(memsys.OutOfMemoryError) as raised:
            memsys.check()
        assert "Hoard" not in str(raised.value) and cache.asks == 0


def the_pool_asks_the_heap_and_then_caches_until_it_is_enough():
    kernels, device = nearly_full(headroom=0)
    caches = [device.Cache(name).fill(GIB + GIB // 2) for name in "ab"]
    kernels.spike(GIB)
    with pytest.raises(memsys.OutOfMemoryError, match=r"b holds 1\.5 GiB"):
        allocate(3 * GIB, may_wait=False)
    for size, asks in (GIB + GIB // 2, [0, 0]), (3 * GIB, [1, 0]):
        allocate(size)
        assert [cache.asks for cache in caches] == asks
    share.unregister("b")
    with pytest.raises(memsys.OutOfMemoryError):
        allocate(4 * GIB)


def a_new_heap_asks_caches():
    from sharing import device

    device.start()
    device.leave_free(GIB)
    cache = device.Cache().fill(GIB - 64 * MIB)
    memsys.configure(initial_size="512M")
    assert memsys.report().mapped_bytes >= 500 * MIB and cache.asks == 1


def a_broken_cache_is_reported_and_passed_over():
    _, device = nearly_full()
    sys.unraisablehook = lambda report: reported.add(report.exc_type)
    reported = set()
    share.register("junk", usage=lambda _: "much", release=print)
    share.register("raises", usage=lambda _: (GIB, GIB), release=lambda _: 1 / 0)
    share.register("recurses", usage=lambda _: (GIB, GIB), release=lambda _: allocate(6 * GIB))
    device.Cache().fill(4 * GIB)
    allocate(4 * GIB)
    assert reported == {TypeError, ZeroDivisionError, memsys.OutOfMemoryError}

    def interrupted(_):
        raise KeyboardInterrupt

    # A shell's background job starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    share.register("raises", usage=lambda _: (GIB, GIB), release=interrupted)
    with pytest.raises(KeyboardInterrupt):
        share.trim_all()
        time.sleep(1)


def a_cache_cannot_change_the_launchs_context():
    kernels, device = nearly_full(headroom="6G")

    def release(_):
        device.call("cuCtxSetCurrent", device.another_context())
        asked.append(_native.heap_id())

    asked = []
    share.register("selects", usage=lambda _: (GIB, GIB), release=release)
    kernels.spike(GIB)
    assert asked == [0] and _native.heap_id() != 0
    memsys.check()


def a_waiting_kernel_needs_no_gil():
    kernels, device = nearly_full(headroom=0, growth_timeout=60)
    device.Cache().fill(4 * GIB)
    kernels.spike(4 * GIB)
    assert ctypes.PyDLL("libcuda.so.1").cuStreamSynchronize(None) == 0
    with pytest.raises(memsys.OutOfMemoryError, match="Hoard holds"):
        memsys.check()


def threads_ask_a_cache_whose_lock_is_held_around_calls_of_memsys():
    kernels, device = nearly_full(headroom="4G")
    lock, finished = threading.RLock(), []

    def usage(_):
        with lock:
            return GIB, GIB

    def release(_):
        with lock:
            pool.trim()
            memsys.report()

    def work(step):
        device.start()
        for _ in range(20):
            with contextlib.suppress(memsys.OutOfMemoryError):
                step()
        finished.append(step)

    def locked():
        with lock:
            share.before_launch()
            allocate(3 * GIB)

    def launch():
        kernels.spike(3 * GIB)
        memsys.check()

    sys.unraisablehook = lambda _: None
    share.register("locked", usage=usage, release=release)
    steps = locked, launch, lambda: allocate(3 * GIB), share.trim_all
    threads = [threading.Thread(target=work, args=[step]) for step in steps]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(finished) == len(steps)


def asking_spoils_no_capture():
    kernels, device = nearly_full(headroom=0)
    kernels.spike(2 * GIB)
    memsys.check()
    cache = device.Cache().fill(2 * GIB)
    with device.capture():
        allocate(4 * GIB)
        share.trim_all()
    assert cache.asks == 1 and device.free_bytes() > 4 * GIB


def idle_memory_goes_back_after_the_delay():
    pool.configure(release_after="50 MS")
    kernels, device = nearly_full(release_after=0.05)
    kernels.spike(2 * GIB)
    allocate(2 * GIB)
    memsys.check()
    device.eventually(lambda: device.free_bytes() > 5 * GIB - 256 * MIB)
    for configure in memsys.configure, pool.configure:
        with pytest.raises(memsys.Error, match="exists already"):
            configure(release_after="never")
    # Neither a child nor the parent is kept from exiting by the clocks.
    if not (child := os.fork()):
        ctypes.CDLL(None).exit(0)
    assert os.waitpid(child, 0)[1] == 0


def idle_memory_goes_back_unless_the_variable_says_never(goes_back):
    kernels, device = nearly_full()
    kernels.spike(2 * GIB)
    allocate(2 * GIB)
    memsys.check()
    if goes_back:
        device.eventually(lambda: device.free_bytes() > 5 * GIB - 256 * MIB)
    else:
        time.sleep(4)
        assert device.free_bytes() < GIB + 256 * MIB


@places.everywhere
@pytest.mark.parametrize(
    "scene",
    [
        a_launch_asks_a_cache_first,
        a_launch_with_room_asks_nobody,
        a_launch_takes_the_pools_idle_memory,
        the_error_names_the_holders_and_the_next_launch_asks,
        a_heap_at_its_limit_asks_nobody,
        the_pool_asks_the_heap_and_then_caches_until_it_is_enough,
        a_new_heap_asks_caches,
        a_broken_cache_is_reported_and_passed_over,
        a_cache_cannot_change_the_launchs_context,
        a_waiting_kernel_needs_no_gil,
        threads_ask_a_cache_whose_lock_is_held_around_calls_of_memsys,
        asking_spoils_no_capture,
        idle_memory_goes_back_after_the_delay,
    ],
)
def test_scene(python, tmp_path, place, scene):
    python(scene, **places.variables(place, tmp_path))


@places.everywhere
@pytest.mark.parametrize("delay", ["", " 0.05 S", "Never"])
def test_the_delay_from_the_environment(python, tmp_path, place, delay):
    variables = places.variables(place, tmp_path)
    scene = idle_memory_goes_back_unless_the_variable_says_never
    python(scene, delay != "Never", MEMSYS_RELEASE_AFTER=delay, **variables)


def the_kernels_compile_and_link():
    from sharing import device

    assert _native.linked_runtime(device.compile_kernels("sm_90")) == "memsys"


def test_the_kernels_that_a_gpu_would_run_compile(python, tmp_path):
    python(the_kernels_compile_and_link, **places.variables("simulator", tmp_path))


def test_bad_input_is_named():
    for configure in memsys.configure, pool.configure:
        for value in "soon", -1, float("nan"):
            with pytest.raises(ValueError, match=r"release_after .* not a delay"):
                configure(release_after=value)
        with pytest.raises(TypeError, match="release_after must be a number of seconds"):
            configure(release_after=True)
    with pytest.raises(ValueError, match=r"headroom .* not a size"):
        memsys.configure(headroom="lots")
    with pytest.raises(TypeError, match="usage must be a function"):
        share.register("x", usage=(1, 2), release=print)
    with pytest.raises(ValueError, match="no cache is registered as 'x'"):
        share.unregister("x")


# With the real CuPy and numba-cuda


@functools.cache
def cupy_table():
    """Made once: CuPy would cut a later one from its idle block, and could then not free that."""
    import cupy

    return cupy.zeros(65536, "u8")


def cupy_spike(count, size):
    import cupy

    from sharing.device import SOURCE

    module = memsys.cupy.RawModule(code=SOURCE.read_text())
    table, count = cupy_table(), cupy.uint64(count)
    module.get_function("hold")((512,), (128,), (table, count, cupy.uint64(size)))
    module.get_function("release")((512,), (128,), (table, count))
    memsys.check()


def fill_cupys_allocator():
    import cupy

    cupy.empty(cupy.cuda.runtime.memGetInfo()[0] - 300 * MIB, "u1")


def the_heap_gets_the_pools_idle_memory():
    memsys.configure(headroom="10%")
    pool.use_in_cupy()
    cupy_spike(128, 16)
    fill_cupys_allocator()
    cupy_spike(65536, 65536)


def the_heap_gets_cupys_idle_memory_at_the_second_try():
    memsys.configure(headroom=0)
    cupy_spike(128, 16)
    fill_cupys_allocator()
    with pytest.raises(memsys.OutOfMemoryError, match=r"CuPy holds .*free_all_blocks"):
        cupy_spike(65536, 65536)
    cupy_spike(65536, 65536)


def free_all_blocks_empties_the_pool():
    import cupy

    fill_cupys_allocator()
    pool.use_in_cupy()
    cupy.empty(4 * GIB, "u1")
    default = cupy.get_default_memory_pool()
    assert isinstance(default, cupy.cuda.MemoryPool) and default.total_bytes() == 0
    default.free_all_blocks()
    assert pool.report().mapped_bytes == 0


@pytest.mark.gpu
@pytest.mark.parametrize(
    "scene",
    [
        the_heap_gets_the_pools_idle_memory,
        the_heap_gets_cupys_idle_memory_at_the_second_try,
        free_all_blocks_empties_the_pool,
    ],
)
def test_with_cupy(python, tmp_path, needs, scene):
    needs(importlib.util.find_spec("cupy"), "CuPy")
    python(scene, **places.variables("gpu", tmp_path))


def the_pool_gets_numbas_pending_frees():
    from numba import cuda

    cuda.current_context()
    _, device = nearly_full()
    kept = cuda.device_array(GIB, "u1")
    cuda.device_array(2 * GIB, "u1")
    with cuda.defer_cleanup():
        with pytest.raises(memsys.OutOfMemoryError, match=r"numba-cuda holds 3\.0 GiB$"):
            allocate(3 * GIB)
        assert device.free_bytes() <= 2 * GIB
    cuda.device_array(2 * GIB, "u1")
    allocate(3 * GIB)
    del kept


@places.everywhere
def test_with_numba(python, tmp_path, place):
    python(the_pool_gets_numbas_pending_frees, **places.variables(place, tmp_path))


def a_numba_launch_asks_a_cache_first():
    import numpy as np
    from numba import cuda

    from sharing import device

    memsys.numba.install()

    @cuda.jit
    def kernel(out, count):
        values = np.empty(count, np.uint8)
        values[out[0]] = 7
        out[0] = values[out[0]]

    out = cuda.to_device(np.zeros(1, np.int64))
    kernel[1, 1](out, 8)
    cache = device.Cache().fill(device.free_bytes() - 300 * MIB)
    kernel[1, 1](out, 4 * GIB)
    assert out.copy_to_host()[0] == 7 and cache.asks == 1 and memsys.report().peak_bytes >= 4 * GIB


@pytest.mark.gpu
def test_a_numba_launch_asks_a_cache_first(python, tmp_path):
    python(a_numba_launch_asks_a_cache_first, **places.variables("gpu", tmp_path))
