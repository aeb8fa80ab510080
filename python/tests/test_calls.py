"""Small correct numba programs, at the places where their code meets the runtime's."""

import contextlib

import numpy as np
import pytest
from cuda.bindings import nvjitlink
from numba import cuda
from numba.cuda import types

import memsys

import kernels
import offline

HUGE = 1 << 45
TABLE = np.arange(1.0, 65.0)
BYTES = np.arange(64, dtype=np.uint8)
OPTIONS = [{"lto": True}, {"lto": False}, {"debug": True, "opt": False}]


@cuda.jit(device=True)
def total(n):
    return 0.0 if n == 0 else np.ones(n).sum() + total(n - 1)


def recursion(out, n):
    out[cuda.grid(1)] = total(n) - n * (n + 1) / 2 + 1


def captured_copy(out, n):
    i = cuda.grid(1)
    out[i] = TABLE.copy()[i % 64] == i % 64 + 1 and cuda.const.array_like(TABLE).copy()[n] == n + 1


def copies_between_spaces(out, n):
    i = cuda.grid(1)
    local, shared = cuda.local.array(64, np.uint8), cuda.shared.array(64, np.uint8)
    for j in range(64):
        local[j] = shared[j] = j
    cuda.syncthreads()
    start, end = i % 17, 64 - i // 17 % 9
    copies = (
        BYTES[start:end].copy(),
        local[start:end].copy(),
        shared[start:end].copy(),
        BYTES.copy()[start:end].copy(),
    )
    right = np.zeros(end - start, np.uint8).sum() == 0
    for copy in copies:
        for j in range(len(copy)):
            right &= copy[j] == start + j
    out[i] = right


def changes_type(out, n):
    x = n * 0.5
    half = x
    x = np.ones(n)
    whole = x.sum()
    x = x[::2]
    out[cuda.grid(1)] = whole == 2 * half and x.sum() == (n + 1) // 2


RIGHT = [recursion, captured_copy, copies_between_spaces, changes_type]


def fails_in_the_kernel(out, n):
    held = np.ones(n)
    out[cuda.grid(1)] = np.ones(HUGE).sum() + held.sum()


@cuda.jit(device=True)
def nested(held, n):
    if n == 0:
        return np.ones(HUGE).sum()
    view = np.ones(n + 1)[1:]
    return nested(held, n - 1) + view.sum() + held.sum()


def fails_deep_down(out, n):
    out[cuda.grid(1)] = nested(np.ones(n), n)


def fails_in_a_loop(out, n):
    pair = np.ones(n), np.ones((2, n))
    maybe = np.ones(n) if cuda.grid(1) % 2 else None
    for row in pair[1]:
        for x in np.ones(n):
            out[cuda.grid(1)] = np.ones(HUGE).sum() + row[0] + x + pair[0][0] + (maybe is None)


def fails_within_an_expression(out, n):
    out[cuda.grid(1)] = len(np.concatenate((np.ones(n), np.ones(n), np.ones(HUGE))))


def fails_beside_a_string(out, n):
    text = "ab" * n
    out[cuda.grid(1)] = len(text + "c" * HUGE) + len(text)


FAIL = [
    fails_in_the_kernel,
    fails_deep_down,
    fails_in_a_loop,
    fails_within_an_expression,
    fails_beside_a_string,
]


@pytest.mark.parametrize("function", RIGHT + FAIL)
def test_each_links(installed, function):
    with offline.device():
        kernel = cuda.jit(function)
        kernel.compile(signature := (types.float64[::1], types.int64))
        assert "llvm.mem" not in kernel.inspect_llvm(signature)
        assert memsys.numba.runtime_of(kernel) == "memsys"


@pytest.mark.gpu
@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("function", RIGHT)
def test_it_is_right(clean, function, options):
    kernel = cuda.jit(function, **options)
    for n in 1, 5:
        out = np.zeros(4096)
        kernel[32, 128](out, n)
        assert (out == 1).all()


@pytest.mark.gpu
@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("function", FAIL)
def test_a_thread_that_runs_out_releases_what_it_held(clean, function, options):
    # With debug=True, numba-cuda raises its own MemoryError first.
    with pytest.raises((MemoryError, SystemError)):
        cuda.jit(function, **options)[32, 128](np.zeros(4096), 3)
    with contextlib.suppress(memsys.OutOfMemoryError):
        memsys.check()
    assert memsys.report().live_bytes == 0


def run_out_half_way():
    """Some threads get the first of a result's two arrays, and not the second."""
    memsys.configure(fixed="64M")
    memsys.numba.install()

    @cuda.jit
    def kernel(out, grid):
        rows, columns = np.nonzero(grid)
        cuda.syncthreads()
        out[cuda.grid(1)] = rows[-1] + columns[-1]

    for _ in range(2):
        with pytest.raises(memsys.OutOfMemoryError):
            kernel[64, 256](np.zeros(1 << 14), np.ones((32, 32)))
        assert memsys.report().live_bytes == 0


@pytest.mark.gpu
def test_a_half_built_result_is_released(python):
    python(run_out_half_way)


def item_size(out):
    out[0] = TABLE.itemsize + TABLE.nbytes


def test_a_constant_array_knows_its_size(installed):
    with offline.device():
        kernel = cuda.jit(item_size)
        kernel.compile(signature := (types.int64[::1],))
        assert ", 520;" in kernel.inspect_asm(signature)


RECURSIVE_CPP = """
#include <nrt.cuh>
__device__ __noinline__ long long total(int words, int depth) {
  volatile long long* block = (long long*)NRT_Allocate(8 * words);
  long long sum = 0;
  for (int j = 0; j < words; j++) block[j] = j + 1;
  for (int j = 0; j < words; j++) sum += block[j];
  NRT_Free((void*)block);
  return (depth ? total(words, depth - 1) * 1000 % 1000003 : 0) + sum;
}
extern "C" __device__ int linked(long long* out, long long words) {
  *out = total(words, words > 0);
  return 0;
}"""


def calling_recursive_cpp(lto):
    linked = cuda.declare_device("linked", "int64(int64)", link=cuda.CUSource(RECURSIVE_CPP))

    def kernel(out):
        out[cuda.grid(1)] = linked(cuda.grid(1) % 9 + 1)

    return cuda.jit(kernel, lto=lto)


@pytest.mark.parametrize("lto", [True, False])
@pytest.mark.parametrize("in_cpp", [True, False])
def test_recursion_is_linked_again(installed, lto, in_cpp):
    signature = (types.int64[::1],) if in_cpp else (types.float64[::1], types.int64)
    with offline.device():
        kernel = calling_recursive_cpp(lto) if in_cpp else cuda.jit(recursion, lto=lto)
        kernel.compile(signature)
        library = kernel.overloads[signature].library
        cured = bytes(library.get_cubin().code)
        library._memsys_cure = None
        library._cubin_cache.clear()
        plain = bytes(library.get_cubin().code)
    assert (cured == plain) == (nvjitlink.version() >= (13, 4))


@pytest.mark.gpu
@pytest.mark.parametrize("lto", [True, False])
def test_linked_recursion_is_right(clean, lto):
    out, words = np.zeros(256, np.int64), np.arange(256) % 9 + 1
    calling_recursive_cpp(lto)[1, 256](out)
    assert (out == words * (words + 1) // 2 * 1001).all()


def copy_a_byte(job):
    source, target, i, j = job
    target[j] = source[i]


def test_only_arrays_lose_their_first_pointer(installed):
    pointer = types.CPointer(types.uint8)
    signature = (types.Tuple((pointer, pointer, types.int64, types.int64)),)
    with offline.device():
        kernel = cuda.jit(copy_a_byte)
        kernel.compile(signature)
        ptx = kernel.inspect_asm(signature)
    assert "ld.global.u8" in ptx
    assert "trap" not in ptx


def link_with_too_many_registers():
    from memsys import _numba_link

    memsys.numba.install(replace_malloc=True)
    _numba_link.MALLOC_REGISTERS = 40
    for lto in True, False:
        kernel = kernels.printing(cuda.CUSource(kernels.SCRATCH_WITH_NEW), lto=lto)
        with offline.device(), pytest.raises(Exception, match="needs_nrt_within_32_registers"):
            kernel.compile((types.int64,))


def test_the_link_checks_mallocs_registers(python):
    python(link_with_too_many_registers)


@pytest.mark.gpu
def test_readers_and_writers_of_one_slot_all_get_through(clean):
    @cuda.jit
    def kernel(rows, done, seen):
        i = cuda.grid(1)
        if i % 64 == 0:
            rows[0] = np.full(i % 5 + 1, i % 5 + 1, np.int32)
            cuda.atomic.add(done, 0, 1)
            return
        # Readers that never pause must not keep a writer out.
        for _ in range(10_000):
            row = rows[0]
            if len(row):
                seen[i] = row.sum() == len(row) ** 2
                break

    done, seen = np.zeros(1, np.int32), np.zeros(1 << 15, bool)
    kernel[128, 256](memsys.Results(1, np.int32), done, seen)
    assert done[0] == 512
    assert seen.sum() == len(seen) - 512
