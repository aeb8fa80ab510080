// A shared library with kernels, and so a module, of its own.
#include <memsys.cuh>

#include "expect.h"

static __global__ void drop(NRT_MemInfo** object) { NRT_decref(*object); }

void drop_in_library(memsys_runtime* runtime, NRT_MemInfo** object) {
  EXPECT(memsys_attach_program(runtime) == MEMSYS_OK);
  drop<<<1, 1>>>(object);
  EXPECT(cudaGetLastError() == cudaSuccess);
}
