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


def test_a_warp_stays_whole_though_its_lanes_search_apart(clean):
    source = """
    #include <memsys.cuh>
    extern "C" __global__ void run(unsigned* together) {
      const unsigned t = blockIdx.x * blockDim.x + threadIdx.x;
      void* held[8] = {};
      unsigned lanes = 0;
      for (unsigned round = 0, x = t; round < 64; round++) {
        lanes += __popc(__activemask());
        x = (x ^ x >> 15) * 0x735a2d97u + round;
        NRT_Free(held[x >> 29]);
        held[x >> 29] = NRT_Allocate(16 << (x >> 20) % 7);
      }
      for (void* block : held) NRT_Free(block);
      together[t] = lanes / 64;
    }"""
    (run,), together = kernels(source, "run"), cupy.zeros(1 << 18, np.uint32)
    run((1 << 10,), (256,), (together,))
    assert together.get().mean() > 24


def test_functions_that_call_each_other_keep_their_local_arrays(clean):
    source = """
    extern "C" __device__ void *NRT_Allocate(size_t), NRT_Free(void*);
    template <int side> __device__ __noinline__ void turn(unsigned char* row, long n, int depth) {
      unsigned char kept[128];
      for (int i = 0; i < n; i++) kept[(i + depth) % n] = row[i] + depth;
      void* block = NRT_Allocate(n);
      if (depth) turn<!side>(row + n, n - 1, depth - 1);
      NRT_Free(block);
      #pragma unroll 1
      for (long i = 0; i < n; i++) row[i] = kept[i];
    }
    extern "C" __global__ void run(unsigned char* rows) {
      turn<0>(rows + threadIdx.x * 1024, 20 + threadIdx.x * 37 % 100, threadIdx.x % 5);
    }"""
    expected = np.random.default_rng(0).integers(0, 200, (256, 1024), np.uint8)
    (run,), rows = kernels(source, "run"), cupy.array(expected)
    run((1,), (256,), (rows,))
    for thread, row in enumerate(expected):
        start, n = 0, 20 + thread * 37 % 100
        for depth in range(thread % 5, -1, -1):
            row[start : start + n] = np.roll(row[start : start + n], depth) + depth
            start, n = start + n, n - 1
    assert (rows.get() == expected).all()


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
