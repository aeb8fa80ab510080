// A program makes an object, and its shared library drops it.
#include <memsys.cuh>

#include "expect.h"

void drop_in_library(memsys_runtime* runtime, NRT_MemInfo** object);

__constant__ int weight = 3;
__device__ int destroyed;
__device__ void count(void*, size_t, void*) { destroyed += weight; }
__global__ void make(NRT_MemInfo** object) { *object = NRT_MemInfo_alloc_dtor(8, count); }

int main() {
  memsys_runtime* runtime;
  if (const memsys_status status = memsys_create(nullptr, &runtime)) {
    puts(memsys_last_error());
    return status;
  }
  EXPECT(memsys_attach_program(runtime) == MEMSYS_OK);
  NRT_MemInfo** object;
  cudaMalloc(&object, sizeof *object);
  make<<<1, 1>>>(object);
  drop_in_library(runtime, object);
  EXPECT(memsys_check(runtime, nullptr) == MEMSYS_OK);
  int sum = 0;
  EXPECT(cudaMemcpyFromSymbol(&sum, destroyed, sizeof sum) == cudaSuccess && sum == 3);
  memsys_destroy(runtime);
  return 0;
}
