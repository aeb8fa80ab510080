// The kernels of the tests of sharing. tests/simulator has the same ones for the CPU.
#include <memsys.cuh>

using u64 = unsigned long long;

#define FOR_EACH(at, count) \
  for (u64 at = blockIdx.x * blockDim.x + threadIdx.x; at < count; at += gridDim.x * blockDim.x)

extern "C" __global__ void hold(u64** table, u64 count, u64 size) {
  FOR_EACH(at, count) if ((table[at] = (u64*)NRT_Allocate(size))) *table[at] = at;
}

extern "C" __global__ void release(u64** table, u64 count) {
  FOR_EACH(at, count) {
    if (table[at] && *table[at] != at) __trap();
    NRT_Free(table[at]);
  }
}

// It runs until the host opens the gate, or for about a minute.
extern "C" __global__ void write_late(volatile char* gate, char* to) {
  for (int pause = 0; pause < 60000 && !*gate; pause++) __nanosleep(1000000);
  *to = 1;
}
