// Kernels that know nothing of memsys, with malloc replaced.
#include <cuda/std/cstdlib>
#include <new>

#include "expect.h"

struct alignas(512) Wide {
  int value;
};

__device__ void* blocks[6];

__global__ void allocate_every_way() {
  blocks[0] = malloc(8);
  blocks[1] = new int;
  blocks[2] = new Wide[3];
  blocks[3] = __nv_aligned_device_malloc(8, 4096);
  blocks[4] = cuda::std::aligned_alloc(256, 256);
  cudaMalloc(&blocks[5], 8);
}

__global__ void free_every_way() {
  free(blocks[0]);
  delete static_cast<int*>(blocks[1]);
  delete[] static_cast<Wide*>(blocks[2]);
  free(blocks[3]);
  cuda::std::free(blocks[4]);
  cudaFree(blocks[5]);
}

// It cannot be sized by the linker, and its frame alone is many times CUDA's default stack.
__device__ __noinline__ int recurse(int depth) {
  volatile int* one = new int(1);
  const int sum = *one + (depth ? recurse(depth - 1) * recurse(0) : 0);
  delete one;
  return sum;
}

__global__ void large_frame_beside_recursion(int* out) {
  volatile int frame[5000];
  for (int k = 0; k < 5000; k++) frame[k] = k;
  atomicAdd(out, recurse(threadIdx.x % 8) == 1 + threadIdx.x % 8 && frame[threadIdx.x] == threadIdx.x);
}

__global__ void unchecked() { *static_cast<volatile int*>(malloc(size_t{1} << 50)) = 1; }

int main() {
  memsys_runtime* runtime;
  if (const memsys_status status = memsys_create(nullptr, &runtime)) {
    puts(memsys_last_error());
    return status;
  }
  EXPECT(memsys_attach_program(runtime) == MEMSYS_OK);
  EXPECT(memsys_set_stats(runtime, nullptr, true) == MEMSYS_OK);

  memsys_stats stats;
  allocate_every_way<<<1, 1>>>();
  free_every_way<<<1, 1>>>();
  EXPECT(memsys_check(runtime, nullptr) == MEMSYS_OK);
  EXPECT(memsys_get_stats(runtime, nullptr, &stats) == MEMSYS_OK);
  EXPECT(stats.alloc == 6 && stats.free == 6 && stats.live_bytes == 0);

  int *out, right = 0;
  cudaMalloc(&out, sizeof right);
  cudaMemset(out, 0, sizeof right);
  large_frame_beside_recursion<<<64, 256>>>(out);
  EXPECT(cudaMemcpy(&right, out, sizeof right, cudaMemcpyDeviceToHost) == cudaSuccess);
  EXPECT(right == 64 * 256);

  unchecked<<<4, 256>>>();
  EXPECT_FAILURE(memsys_check(runtime, nullptr), MEMSYS_OUT_OF_MEMORY, "1125899906842624 bytes");
  EXPECT_FAILURE(memsys_check(runtime, nullptr), MEMSYS_DRIVER, "ILLEGAL_ADDRESS");
  memsys_destroy(runtime);
  return 0;
}
