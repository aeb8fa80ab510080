"""The pool under CuPy and numba-cuda. An allocator is global, so each scene has its own process."""

import importlib.util
import pickle
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest

import memsys
from memsys import pool

MIB = 1 << 20
needs_cupy = pytest.mark.skipif(not importlib.util.find_spec("cupy"), reason="CuPy is missing")

LATE_WRITE = """
extern "C" __global__ void late_write(int *values) {
    for (long long start = clock64(); clock64() - start < 400000000;) {}
    values[0] = 99;
}
"""


def cupy_late_write():
    import cupy

    kernel = cupy.RawKernel(LATE_WRITE, "late_write")
    kernel.compile()
    return lambda values: kernel((1,), (1,), (values,))


def cupy_arrays():
    import cupy

    pool.configure(max_size="64 mb", stats=True)
    pool.use_in_cupy()
    values = cupy.arange(1000, dtype="i8")
    assert int((values * 2).sum()) == 999_000
    assert cupy.empty(0).get().size == 0
    assert (pool.stats().live_bytes, pool.report().live_buffers) == (8000, 1)
    assert cupy.get_default_memory_pool().total_bytes() == 0

    with pytest.raises(memsys.OutOfMemoryError, match=r"64\.0 MiB requested.*limit 64\.0 MiB"):
        cupy.empty(64 * MIB, "u1")
    with pytest.raises(memsys.Error, match="exists already"):
        pool.configure(max_size="1g")
    for _ in range(3):
        cycle = [cupy.empty(40 * MIB, "u1")]
        cycle.append(cycle)
        del cycle

    sums = []
    thread = threading.Thread(target=lambda: sums.append(int(cupy.arange(5, dtype="i8").sum())))
    thread.start()
    thread.join()
    assert sums == [10]

    del values
    cupy.empty(64 * MIB, "u1")
    assert pool.stats().alloc == pool.stats().free
    assert (pool.trim(), pool.report().mapped_bytes) == (64 * MIB, 0)
    pool.configure(stats=False)
    with pytest.raises(memsys.Error, match="disabled"):
        pool.stats()


def cupy_streams():
    import cupy
    from cupy.cuda import Stream, runtime

    pool.configure(max_size=2 * MIB)
    pool.use_in_cupy()
    late_write = cupy_late_write()

    def is_quiet():
        with Stream(non_blocking=True):
            whole = cupy.zeros(MIB // 2, "i4")
            runtime.deviceSynchronize()
            return whole.get()[0] == 0

    for make in [lambda: Stream(non_blocking=True), lambda: Stream.null, lambda: Stream.ptds]:
        with make():
            values = cupy.empty(MIB // 2, "i4")
            late_write(values)
        del values
        assert is_quiet()

    handle = runtime.streamCreateWithFlags(runtime.streamNonBlocking)
    with cupy.cuda.ExternalStream(handle):
        values = cupy.empty(MIB // 2, "i4")
        late_write(values)
    runtime.streamDestroy(handle)
    del values
    assert is_quiet()


def cupy_graph():
    import cupy

    pool.use_in_cupy()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        values = cupy.asarray(np.arange(1000))
        # This compiles the kernels.
        (values + 1) * 2
        stream.begin_capture()
        result = (values + 1) * 2
        graph = stream.end_capture()
        later = [cupy.zeros(1000, "i8") for _ in range(1000)]
        graph.launch()
        np.testing.assert_array_equal(result.get(), np.arange(1, 1001) * 2)
        assert not any(array.get().any() for array in later)


def cupy_contract():
    import cupy
    from cupy.cuda import runtime, texture

    pool.configure(max_size="1G")
    pool.use_in_cupy()
    channel = texture.ChannelFormatDescriptor(32, 0, 0, 0, runtime.cudaChannelFormatKindFloat)
    for array in [cupy.zeros(size, "f4") for size in (16, 16, 65, 16)]:
        assert array.data.ptr % cupy.cuda.Device().attributes["TextureAlignment"] == 0
        resource = texture.ResourceDescriptor(
            runtime.cudaResourceTypeLinear, arr=array, chDesc=channel, sizeInBytes=array.nbytes
        )
        assert texture.TextureObject(resource, texture.TextureDescriptor()).ptr
        # Only `cudaMalloc`'s memory has one, and that is also what peer access covers.
        assert len(runtime.ipcGetMemHandle(array.data.ptr)) == 64

    with pytest.raises(cupy.cuda.memory.OutOfMemoryError, match=r"limit 1\.0 GiB") as caught:
        cupy.empty(2048 * MIB, "u1")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, memsys.OutOfMemoryError) and str(copy) == str(caught.value)


def cupy_fills_the_limit():
    import cupy

    pool.configure(max_size="1G")
    pool.use_in_cupy()
    streams, random = (
        [cupy.cuda.Stream(non_blocking=True) for _ in range(8)],
        np.random.default_rng(1),
    )
    mixed = random.integers(MIB // 2, 20 * MIB, 1000) // 512 * 512
    for sizes in [16 * MIB] * 64, [5 * MIB // 2] * 409, mixed[mixed.cumsum() <= 1024 * MIB]:
        arrays = []
        for index, size in enumerate(sizes):
            with streams[index % 8]:
                arrays.append(cupy.empty(int(size), "u1"))
        assert pool.report().live_bytes == sum(sizes)
        del arrays
        pool.trim()


def cupy_throw_away_streams():
    import cupy

    pool.use_in_cupy()
    cupy.full(4, 0)
    alive, arrays = weakref.WeakSet(), []
    for index in range(2000):
        with cupy.cuda.Stream(non_blocking=True) as stream:
            alive.add(stream)
            arrays.append(cupy.full(4, index))
    cupy.cuda.runtime.deviceSynchronize()
    assert len(alive) <= 4 and pool.report().mapped_bytes <= 8 * MIB
    assert [int(array[3]) for array in arrays] == list(range(2000))
    del arrays
    assert pool.report().live_bytes == 0


def numba_kernels():
    from numba import cuda

    @cuda.jit
    def add(values, amount, naps):
        for _ in range(naps):
            cuda.nanosleep(1_000_000)
        values[cuda.grid(1)] += amount

    return cuda, add


def numba_arrays():
    pool.configure(max_size="8M", stats=True)
    pool.use_in_numba()
    cuda, add = numba_kernels()
    values = cuda.to_device(np.arange(256))
    add[1, 256](values, 5, 0)
    tail = values[250:]
    del values
    assert pool.stats().live_bytes == 2048
    assert tail.copy_to_host().tolist() == list(range(255, 261))
    assert cuda.device_array(0).copy_to_host().size == 0
    assert cuda.pinned_array(4).shape == (4,)
    assert cuda.current_context().get_memory_info().free > 0
    pool.use_in_numba()

    with pytest.raises(memsys.OutOfMemoryError, match=r"limit 8\.0 MiB"):
        cuda.device_array(8 * MIB, "u1")
    del tail
    for _ in range(600):
        cuda.device_array(100)
    with cuda.defer_cleanup():
        cuda.device_array(6 * MIB, "u1")
        with pytest.raises(memsys.OutOfMemoryError):
            cuda.device_array(6 * MIB, "u1")
    cuda.device_array(6 * MIB, "u1")
    assert pool.stats().live_bytes == 0


def numba_streams():
    pool.configure(max_size=2 * MIB)
    pool.use_in_numba()
    cuda, add = numba_kernels()
    zeros, first, second = np.zeros(MIB // 4, "i8"), cuda.stream(), cuda.stream()
    values = cuda.to_device(zeros, stream=first)
    add[1, 1, first](values, 99, 200)
    del values
    values = cuda.to_device(zeros, stream=second)
    cuda.synchronize()
    assert values.copy_to_host()[0] == 0


def numba_reset():
    pool.use_in_numba()
    from cuda.bindings import driver
    from numba import cuda

    survivor = cuda.to_device(np.arange(4))
    cuda.device_array(256 * MIB, "u1")
    cuda.current_context().reset()
    assert (pool.report().live_bytes, pool.report().mapped_bytes) == (0, 0)
    cuda.close()
    # numba-cuda does not start the context again by itself.
    driver.cuDevicePrimaryCtxRetain(0)
    assert cuda.to_device(np.arange(3)).copy_to_host().tolist() == [0, 1, 2]
    del survivor
    assert pool.report().live_bytes == 0


def double_shared(handle):
    with pickle.loads(bytes.fromhex(handle)) as values:
        values.copy_to_device(values.copy_to_host() * 2)


def numba_shares_with_another_process():
    pool.use_in_numba()
    from numba import cuda

    first, second = cuda.to_device(np.arange(4)), cuda.to_device(np.arange(4, 8))
    handle = pickle.dumps(second.get_ipc_handle()).hex()
    code = f"import test_pool; test_pool.double_shared({handle!r})"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=100)
    assert [*first.copy_to_host(), *second.copy_to_host()] == [0, 1, 2, 3, 8, 10, 12, 14]


def numba_by_environment():
    cuda, add = numba_kernels()
    values = cuda.to_device(np.arange(3))
    add[1, 3](values, 1, 0)
    assert (values.copy_to_host().tolist(), pool.stats().live_bytes) == ([1, 2, 3], 24)
    assert pool.report().limit_bytes == 16 * MIB


def numba_too_late():
    from numba import cuda

    cuda.device_array(1)
    with pytest.raises(memsys.Error, match="NUMBA_CUDA_MEMORY_MANAGER"):
        pool.use_in_numba()


def both_libraries():
    import cupy

    pool.configure(max_size=2 * MIB)
    pool.use_in_cupy()
    pool.use_in_numba()
    cuda, _ = numba_kernels()
    late_write, stream = cupy_late_write(), cuda.stream()
    with cupy.cuda.Stream(non_blocking=True):
        late_write(cupy.empty(MIB // 2, "i4"))
    values = cuda.to_device(np.zeros(MIB // 2, "i4"), stream=stream)
    cuda.synchronize()
    assert values.copy_to_host()[0] == 0
    del values
    assert cupy.empty(2 * MIB, "u1").nbytes == pool.report().mapped_bytes


@pytest.mark.gpu
@needs_cupy
@pytest.mark.parametrize(
    "scene",
    [
        cupy_arrays,
        cupy_streams,
        cupy_graph,
        cupy_contract,
        cupy_fills_the_limit,
        cupy_throw_away_streams,
        both_libraries,
    ],
)
def test_cupy(python, scene):
    python(scene)


@pytest.mark.gpu
@pytest.mark.parametrize(
    "scene",
    [numba_arrays, numba_streams, numba_reset, numba_too_late, numba_shares_with_another_process],
)
def test_numba(python, scene):
    python(scene)


@pytest.mark.gpu
def test_the_environment_chooses_the_pool(python):
    python(
        numba_by_environment,
        NUMBA_CUDA_MEMORY_MANAGER="memsys.pool",
        MEMSYS_POOL_MAX_SIZE="16 MB",
        MEMSYS_STATS="1",
    )


def numba_accepts_the_manager():
    from numba.cuda.cudadrv import driver

    driver._ensure_memory_manager()
    chosen = driver._memory_manager
    pool.use_in_numba()
    assert chosen is driver._memory_manager and chosen.__module__ == "memsys._pool_numba"


def test_numba_accepts_the_manager_before_any_gpu_is_used(python):
    python(numba_accepts_the_manager, NUMBA_CUDA_MEMORY_MANAGER="memsys.pool")


def without_a_gpu():
    with pytest.raises(memsys.Error, match=r"no CUDA (driver|device)"):
        pool.report()


def test_a_missing_gpu_is_a_clear_error(python):
    python(without_a_gpu, CUDA_VISIBLE_DEVICES="")


def test_a_bad_size_is_named():
    with pytest.raises(ValueError, match='max_size is "lots"'):
        pool.configure(max_size="lots")
    with pytest.raises(TypeError, match="initial_size"):
        pool.configure(initial_size=[1])
