// Two different programs, by whether SECOND is defined. Each destructor needs its own module's
// constants, and the first's needs more registers and stack than the second's kernels have.
#include <memsys.cuh>
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

struct Node {
  NRT_MemInfo* next;
  unsigned long long* sum;
};

#ifdef SECOND
__constant__ unsigned weight[2] = {0, 1 << 20};
__device__ void drop_node(void* data) {
  NRT_decref(static_cast<Node*>(data)->next);
  atomicAdd(static_cast<Node*>(data)->sum, weight[1]);
}
__device__ NRT_MemInfo* node() { return NRT_MemInfo_new_varsize_dtor(sizeof(Node), drop_node); }
#else
__constant__ unsigned weight[1] = {1};
__device__ volatile unsigned zeros[64];
__device__ __noinline__ unsigned hungry() {
  volatile unsigned frame[512];
  unsigned live[64], sum = 0;
  for (int k = 0; k < 64; k++) live[k] = zeros[k];
  for (int k = 0; k < 512; k++) frame[k] = 0;
  for (int k = 0; k < 64; k++) sum += live[k] * frame[k];
  return sum;
}
__device__ void drop_node(void* data, size_t, void*) {
  NRT_decref(static_cast<Node*>(data)->next);
  atomicAdd(static_cast<Node*>(data)->sum, weight[0] + hungry());
}
__device__ NRT_MemInfo* node() {
  return THREAD % 2 ? NRT_MemInfo_alloc_dtor(sizeof(Node), drop_node)
                    : NRT_MemInfo_alloc_dtor_safe(sizeof(Node), drop_node);
}
#endif

// Puts `count` nodes before each thread's chain.
extern "C" __global__ void extend(NRT_MemInfo** chains, unsigned long long* sum, size_t count) {
  while (count--) {
    NRT_MemInfo* head = node();
    *static_cast<Node*>(head->data) = {chains[THREAD], sum};
    chains[THREAD] = head;
  }
}

extern "C" __global__ void drop(NRT_MemInfo** chains) {
  THREAD % 3 ? memsys::decref(chains[THREAD]) : NRT_MemInfo_call_dtor(chains[THREAD]);
  chains[THREAD] = nullptr;
}

#ifndef SECOND
// Adds one to the sum, if its frame is whole.
extern "C" __global__ void large_frame(NRT_MemInfo**, unsigned long long* sum) {
  volatile int frame[4096];
  for (int k = 0; k < 4096; k++) frame[k] = k;
  NRT_decref(NRT_MemInfo_alloc(64));
  atomicAdd(sum, frame[threadIdx.x] == threadIdx.x);
}
#endif
