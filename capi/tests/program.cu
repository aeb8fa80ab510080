// The API on a GPU, under the CUDA runtime. The argument is the path of nrt.ptx.
#include <cuda.h>

#include <memsys.cuh>

#include "expect.h"

__device__ unsigned served;

__global__ void allocate(size_t size) {
  NRT_MemInfo* info = NRT_MemInfo_alloc(size);
  if (info) atomicAdd(&served, 1);
  memsys::decref(info);
}

__global__ void free_a_stranger() { NRT_Free(&served); }

static unsigned serve(unsigned blocks, size_t size, cudaStream_t stream = nullptr) {
  unsigned count = 0;
  EXPECT(cudaMemcpyToSymbol(served, &count, sizeof count) == cudaSuccess);
  allocate<<<blocks, 1024, 0, stream>>>(size);
  EXPECT(cudaGetLastError() == cudaSuccess);
  EXPECT(cudaMemcpyFromSymbol(&count, served, sizeof count) == cudaSuccess);
  return count;
}

// The test is linked with no libcuda, so that it starts on a machine with none.
#define DRIVER(name) driver<decltype(name)>(#name)
template <typename Function>
static Function* driver(const char* name) {
  void* function;
  EXPECT(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault) == cudaSuccess);
  return reinterpret_cast<Function*>(function);
}

static void attach_modules(memsys_runtime* runtime, const char* nrt_ptx) {
  CUmodule linked, bare;
  EXPECT(DRIVER(cuModuleLoad)(&linked, nrt_ptx) == CUDA_SUCCESS);
  EXPECT(memsys_attach_module(runtime, linked) == MEMSYS_OK);
  // Only a bound module has a heap to report to.
  CUfunction release;
  NRT_MemInfo one_owner = {1}, *stranger;
  void* arguments[] = {&stranger};
  cudaMalloc(&stranger, sizeof one_owner);
  cudaMemcpy(stranger, &one_owner, sizeof one_owner, cudaMemcpyHostToDevice);
  DRIVER(cuModuleGetFunction)(&release, linked, "NRT_MemInfo_release");
  DRIVER(cuLaunchKernel)(release, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
  EXPECT_FAILURE(memsys_check(runtime, nullptr), MEMSYS_FAULT, "not from this heap");
  EXPECT(DRIVER(cuModuleUnload)(linked) == CUDA_SUCCESS);

  const char* empty = ".version 7.0\n.target sm_75\n.address_size 64\n.entry k() { ret; }\n";
  EXPECT(DRIVER(cuModuleLoadData)(&bare, empty) == CUDA_SUCCESS);
  EXPECT_FAILURE(memsys_attach_module(runtime, bare), MEMSYS_NOT_LINKED, "link nrt.ptx");
  EXPECT_FAILURE(memsys_attach_module(runtime, nullptr), MEMSYS_INVALID, "module is null");
}

int main(int, char** arguments) {
  memsys_runtime *first, *second;
  if (const memsys_status status = memsys_create(nullptr, &first)) {
    puts(memsys_last_error());
    return status;
  }
  EXPECT(serve(1, 64) == 0);
  EXPECT(memsys_attach_program(first) == MEMSYS_OK);

  cudaStream_t stream;
  memsys_stats stats;
  cudaStreamCreate(&stream);
  EXPECT_FAILURE(memsys_get_stats(first, stream, &stats), MEMSYS_STATS_DISABLED, "disabled");
  EXPECT(memsys_set_stats(first, stream, true) == MEMSYS_OK);
  EXPECT(serve(256, 16000, stream) == 256 * 1024);
  EXPECT(memsys_get_stats(first, stream, &stats) == MEMSYS_OK);
  EXPECT(stats.mi_alloc == 256 * 1024 && stats.free == 256 * 1024 && stats.live_bytes == 0);
  uint64_t returned = 0;
  EXPECT(memsys_trim(first, stream, &returned) == MEMSYS_OK && returned > 0);

  EXPECT(serve(1, size_t{1} << 50) == 0);
  EXPECT_FAILURE(memsys_check(first, nullptr), MEMSYS_OUT_OF_MEMORY, "largest of 1024");
  free_a_stranger<<<1, 1>>>();
  EXPECT_FAILURE(memsys_check(first, nullptr), MEMSYS_FAULT, "not from this heap");
  EXPECT(memsys_check(first, nullptr) == MEMSYS_OK);
  attach_modules(first, arguments[1]);

  // The program moves to a second heap, and stays there when the first goes.
  memsys_options options = {};
  options.fixed = "16M";
  EXPECT(memsys_create(&options, &second) == MEMSYS_OK);
  EXPECT(memsys_attach_program(second) == MEMSYS_OK);
  memsys_destroy(first);
  EXPECT(serve(1, 64) == 1024);
  memsys_destroy(second);
  EXPECT(serve(1, 64) == 0);

  // A reset leaves a destroyed context current.
  EXPECT(cudaDeviceReset() == cudaSuccess);
  EXPECT(memsys_create(nullptr, &first) == MEMSYS_OK);
  EXPECT(memsys_attach_program(first) == MEMSYS_OK);
  EXPECT(serve(1, 64) == 1024);
  EXPECT(cudaDeviceReset() == cudaSuccess);
  EXPECT_FAILURE(memsys_check(first, nullptr), MEMSYS_DRIVER, "destroyed or reset");
  memsys_destroy(first);
  return 0;
}
