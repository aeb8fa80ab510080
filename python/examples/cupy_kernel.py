"""A CUDA C++ kernel that allocates, launched on CuPy arrays."""

import cupy

import memsys.cupy

SOURCE = r"""
#include <memsys.cuh>

// Lists the prime factors of each number, in an array of the right size.
extern "C" __global__ void factorise(const int* numbers, int count, NRT_MemInfo** factors) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  NRT_MemInfo* list = factors[i] = NRT_MemInfo_new_varsize(0);
  for (int rest = numbers[i], factor = 2, found = 0; rest > 1;) {
    if (rest % factor) {
      ++factor;
      continue;
    }
    int* data = static_cast<int*>(NRT_MemInfo_varsize_realloc(list, (found + 1) * sizeof(int)));
    if (!data) return;  // The host raises memsys.OutOfMemoryError.
    data[found++] = factor;
    rest /= factor;
  }
}
"""

factorise = memsys.cupy.RawKernel(SOURCE, "factorise")
numbers = cupy.array([97, 360, 1001, 65536], cupy.int32)
addresses = cupy.zeros(len(numbers), cupy.uint64)
factorise((1,), (32,), (numbers, cupy.int32(len(numbers)), addresses))

for number, address in zip(numbers.get(), addresses.get(), strict=True):
    factors = cupy.asarray(factorise.adopt(address, cupy.int32))
    print(number, "=", " x ".join(map(str, factors.get())))
