// The host's half of a generated program. Its arguments: stats, the stack limit, blocks and width.
#include <memsys.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

extern "C" memsys_status drop_all(memsys_runtime*, int blocks, int width, long long* memory);

static void check(memsys_status status) {
  if (status) exit((fputs(memsys_last_error(), stderr), 1));
}

int main(int, char** arguments) {
  const int blocks = atoi(arguments[3]), width = atoi(arguments[4]);
  cudaDeviceSetLimit(cudaLimitStackSize, atoi(arguments[2]));
  memsys_runtime* runtime;
  check(memsys_create(nullptr, &runtime));
  check(memsys_attach_program(runtime));
  check(memsys_set_stats(runtime, nullptr, atoi(arguments[1])));

  std::vector<long long> words(1 + 2 * blocks * width);
  long long* memory;
  cudaMalloc(&memory, 8 * words.size());
  cudaMemset(memory, 0, 8 * words.size());
  generated<<<blocks, width>>>(memory);
  check(drop_all(runtime, blocks, width, memory));
  check(memsys_check(runtime, nullptr));
  cudaMemcpy(words.data(), memory, 8 * words.size(), cudaMemcpyDeviceToHost);

  memsys_stats stats;
  check(memsys_set_stats(runtime, nullptr, true));
  check(memsys_get_stats(runtime, nullptr, &stats));
  printf("%lu %lu %lu %lu %lu", stats.alloc, stats.free, stats.mi_alloc, stats.mi_free, stats.live_bytes);
  for (long long word : words) printf(" %lld", word);
  memsys_destroy(runtime);
}
