"""Small correct CUDA C++ programs, at the places where their code meets the runtime's."""

import numpy as np
import pytest

import memsys

cupy = pytest.importorskip("cupy")
pytestmark = pytest.mark.gpu


def kernels(source, names, **options):
    module = memsys.cupy.RawModule(code=source, **options)
    return map(module.get_function, names.split())


def test_a_destructor_runs_in_its_own_module(clean):
    maker = """
    #include <memsys.cuh>
    __constant__ int weight = 3;
    __device__ void bye(void* data, size_t, void* count) {
      NRT_Free(data);
      atomicAdd((int*)count, weight);
    }
    extern "C" __global__ void make(NRT_MemInfo** table, int* count) {
      table[threadIdx.x] = NRT_MemInfo_new(NRT_Allocate(256), 256, bye, count);
    }"""
    dropper = """
    #include <memsys.cuh>
    extern "C" __global__ void drop(NRT_MemInfo** table) { NRT_decref(table[threadIdx.x]); }"""
    (make,), (drop,) = kernels(maker, "make"), kernels(dropper, "drop")
    table, count = cupy.zeros(128, "u8"), cupy.zeros(1, "i4")
    make((1,), (128,), (table, count))
    drop((1,), (128,), (table,))
    cupy.cuda.runtime.deviceSynchronize()
    assert count.get()[0] == 3 * 128


def test_a_recursive_function_with_a_divergent_loop(clean):
    source = """
    #include <memsys.cuh>
    __device__ __noinline__ long long total(int words, int depth) {
      volatile long long *block = (long long*)NRT_Allocate(8 * words);
      long long sum = 0;
      for (int j = 0; j < words; j++) block[j] = j + 1;
      for (int j = 0; j < words; j++) sum += block[j];
      NRT_Free((void*)block);
      return (depth ? total(words, depth - 1) * 1000 % 1000003 : 0) + sum;
    }
    extern "C" __global__ void run(long long* out) {
      out[threadIdx.x] = total(threadIdx.x % 9 + 1, 1);
    }"""
    (run,), out = kernels(source, "run"), cupy.zeros(256, np.int64)
    run((1,), (256,), (out,))
    words = np.arange(256) % 9 + 1
    assert (out.get() == words * (words + 1) // 2 * 1001).all()


def crash_on_a_null(wait):
    memsys.configure(limit="64M")
    source = 'extern "C" __global__ void unchecked() { *(volatile int*)malloc(1 << 20) = 1; }'
    (unchecked,) = kernels(source, "unchecked", replace_malloc=True)
    out = cupy.zeros(1, np.int32)
    unchecked((4,), (256,), ())
    waits = {"cupy": cupy.cuda.runtime.deviceSynchronize, "copy": out.get, "memsys": memsys.check}
    with pytest.raises(memsys.OutOfMemoryError, match=r"1048576 bytes.*crashed.*ILLEGAL_ADDRESS"):
        waits[wait]()


@pytest.mark.parametrize("wait", ["cupy", "copy", "memsys"])
def test_a_crash_after_a_null_names_memory(python, wait):
    python(crash_on_a_null, wait)
