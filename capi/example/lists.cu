// An ordinary CUDA program, whose `new` and `delete` run on memsys. It holds far more than CUDA's
// own 8 MB heap, and sets no size.
#include <memsys.h>

#include <cstdio>
#include <cstdlib>

struct Node {
  Node* next;
  unsigned value;
};

constexpr unsigned kThreads = 1 << 20;

__global__ void build(Node** lists) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  lists[i] = nullptr;
  for (unsigned value = 1; value <= i % 16; ++value)
    if (Node* node = new Node{lists[i], value}) lists[i] = node;
}

__global__ void consume(Node** lists, unsigned long long* total) {
  unsigned sum = 0;
  for (Node *next, *node = lists[blockIdx.x * blockDim.x + threadIdx.x]; node; node = next) {
    sum += node->value;
    next = node->next;
    delete node;
  }
  atomicAdd(total, sum);
}

static void require(memsys_status status) {
  if (status == MEMSYS_OK) return;
  std::fprintf(stderr, "%s\n", memsys_last_error());
  std::exit(status);
}

int main() {
  memsys_options options = {};
  options.stats = true;
  memsys_runtime* runtime;
  require(memsys_create(&options, &runtime));
  require(memsys_attach_program(runtime));

  Node** lists;
  unsigned long long *total, sum = 0;
  cudaMalloc(&lists, kThreads * sizeof *lists);
  cudaMalloc(&total, sizeof sum);
  cudaMemset(total, 0, sizeof sum);
  build<<<kThreads / 256, 256>>>(lists);
  consume<<<kThreads / 256, 256>>>(lists, total);
  require(memsys_check(runtime, nullptr));  // Fails if any `new` did.
  cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost);

  memsys_stats stats;
  require(memsys_get_stats(runtime, nullptr, &stats));
  std::printf("sum %llu from %lu nodes, %lu freed, peak %lu MiB\n", sum, stats.alloc, stats.free,
              stats.peak_bytes >> 20);
  memsys_destroy(runtime);
  return sum == kThreads / 16 * 680ull ? 0 : 100;
}
