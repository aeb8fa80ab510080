// The pool's C functions.
#include <algorithm>

#include "buffers.h"

static void* take(memsys_pool* pool, size_t bytes, cudaStream_t stream) {
  void* buffer;
  EXPECT(memsys_pool_alloc_async(pool, bytes, 0, stream, &buffer) == MEMSYS_OK && buffer);
  return buffer;
}

static void buffers_are_aligned_and_disjoint() {
  memsys_pool* pool = new_pool();
  std::vector<std::pair<char*, size_t>> spans;
  for (size_t alignment = 1; alignment <= 1 << 22; alignment *= 2) {
    void* buffer;
    EXPECT(memsys_pool_alloc(pool, 1000 + alignment / 3, alignment, &buffer) == MEMSYS_OK);
    EXPECT(size_t(buffer) % std::max<size_t>(alignment, 256) == 0);
    EXPECT(cudaMemset(buffer, 1, 1000 + alignment / 3) == cudaSuccess);
    spans.emplace_back(static_cast<char*>(buffer), 1000 + alignment / 3);
  }
  std::sort(spans.begin(), spans.end());
  for (size_t at = 1; at < spans.size(); ++at) {
    EXPECT(spans[at - 1].first + spans[at - 1].second <= spans[at].first);
  }
  for (auto span : spans) EXPECT(memsys_pool_free(pool, span.first) == MEMSYS_OK);
  const memsys_stats stats = stats_of(pool);
  EXPECT(stats.alloc == spans.size() && stats.free == spans.size() && stats.live_bytes == 0);
  uint64_t returned;
  EXPECT(memsys_pool_trim(pool, &returned) == MEMSYS_OK && returned >= stats.peak_bytes);
  memsys_pool_destroy(pool);
}

static void a_buffer_is_reused_only_after_its_work() {
  memsys_pool* pool = new_pool(nullptr, "64M");
  const cudaStream_t busy = new_stream(), idle = new_stream();
  void *own = take(pool, 4096, busy), *lent = take(pool, 4096, idle), *anywhere = take(pool, 4096, idle);
  {
    const Gate gate(busy);
    EXPECT(memsys_pool_free_async(pool, own, busy) == MEMSYS_OK);
    EXPECT(memsys_pool_free_async(pool, lent, busy) == MEMSYS_OK);
    EXPECT(memsys_pool_free(pool, anywhere) == MEMSYS_OK);
    for (int round = 0; round < 1000; ++round) {
      void* other = take(pool, 4096, idle);
      EXPECT(other != own && other != lent && other != anywhere);
    }
    EXPECT(take(pool, 4096, busy) == own);
  }
  EXPECT(stats_of(pool).free == 3);
  memsys_pool_destroy(pool);
}

static void a_buffer_outlives_its_stream() {
  memsys_pool* pool = new_pool();
  const cudaStream_t first = new_stream();
  void *freed = take(pool, 100, first), *also_freed = take(pool, 100, first);
  take(pool, 100, first);
  EXPECT(cudaStreamDestroy(first) == cudaSuccess);
  // It may well have the first one's handle.
  const cudaStream_t second = new_stream();
  EXPECT(memsys_pool_free_async(pool, freed, second) == MEMSYS_OK);
  EXPECT(memsys_pool_free(pool, also_freed) == MEMSYS_OK && stats_of(pool).live_bytes == 100);
  memsys_pool_destroy(pool);
}

static void a_graph_keeps_its_buffers() {
  memsys_pool* pool = new_pool(nullptr, "16M");
  const cudaStream_t stream = new_stream();
  void* before = take(pool, 4096, stream);
  EXPECT(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  void* within = take(pool, 4096, stream);
  EXPECT(memsys_pool_free_async(pool, within, stream) == MEMSYS_OK);
  EXPECT(memsys_pool_free_async(pool, before, stream) == MEMSYS_OK);
  cudaGraph_t graph;
  EXPECT(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  EXPECT(stats_of(pool).live_bytes == 8192 && memsys_pool_check_leaks(pool, nullptr) == MEMSYS_OK);
  memsys_pool_destroy(pool);
}

static void bad_requests_lose_nothing() {
  memsys_pool *pool = new_pool(" 8 mib"), *other = new_pool();
  char* held = static_cast<char*>(take(pool, 6 << 20, nullptr));
  void* buffer = held;
  EXPECT_FAILURE(memsys_pool_alloc(pool, 4 << 20, 0, &buffer), MEMSYS_OUT_OF_MEMORY, "max_size");
  EXPECT(buffer == nullptr);
  EXPECT(memsys_pool_alloc(pool, SIZE_MAX, 4096, &buffer) == MEMSYS_OUT_OF_MEMORY);
  EXPECT_FAILURE(memsys_pool_alloc(pool, 8, 48, &buffer), MEMSYS_INVALID, "48 is no power of two");
  EXPECT_FAILURE(memsys_pool_alloc(pool, 8, 0, nullptr), MEMSYS_INVALID, "buffer is null");
  EXPECT(memsys_pool_alloc(pool, 0, 0, &buffer) == MEMSYS_OK && !buffer);
  EXPECT(memsys_pool_free(pool, nullptr) == MEMSYS_OK);
  EXPECT_FAILURE(memsys_pool_free(pool, held + 256), MEMSYS_INVALID, "not a live buffer");
  EXPECT_FAILURE(memsys_pool_free(other, held), MEMSYS_INVALID, "not a live buffer");
  EXPECT(memsys_pool_free(pool, held) == MEMSYS_OK);
  EXPECT_FAILURE(memsys_pool_free_async(pool, held, nullptr), MEMSYS_INVALID, "freed already");
  // It has to wait for the buffer that was freed with no stream.
  take(pool, 7 << 20, nullptr);

  memsys_stats stats;
  EXPECT(memsys_pool_set_stats(pool, false) == MEMSYS_OK);
  EXPECT_FAILURE(memsys_pool_get_stats(pool, &stats), MEMSYS_STATS_DISABLED, "memsys_pool_set_stats");
  memsys_pool_destroy(pool);
  memsys_pool_destroy(other);

  memsys_pool_options options = {};
  options.initial_size = "2M", options.max_size = "1M";
  EXPECT_FAILURE(memsys_pool_create(&options, &pool), MEMSYS_INVALID, "at least its initial size");
  EXPECT(pool == nullptr);
}

static void reports_show_leaks() {
  memsys_pool* pool = new_pool("64M");
  take(pool, 1000, nullptr);
  memsys_report *before, *after;
  EXPECT(memsys_pool_get_report(pool, &before) == MEMSYS_OK);
  EXPECT(memsys_pool_check_leaks(pool, before) == MEMSYS_OK);
  EXPECT_FAILURE(memsys_pool_check_leaks(pool, nullptr), MEMSYS_LEAK, "1 block leaked");

  void* leaked[] = {take(pool, 1000, nullptr), take(pool, 24, nullptr), take(pool, 24, nullptr)};
  EXPECT_FAILURE(memsys_pool_check_leaks(pool, before), MEMSYS_LEAK, "1 of 1000 bytes, 2 of 24 bytes");
  EXPECT(memsys_pool_get_report(pool, &after) == MEMSYS_OK);
  for (void* buffer : leaked) EXPECT(memsys_pool_free(pool, buffer) == MEMSYS_OK);
  EXPECT(memsys_pool_check_leaks(pool, before) == MEMSYS_OK);
  memsys_pool_destroy(pool);

  // A report outlives its pool.
  EXPECT(after->live_blocks == 4 && after->live_bytes == 2048 && after->limit_bytes == 64 << 20);
  EXPECT(after->largest_free_bytes > 0 && after->largest_free_bytes < after->mapped_bytes);
  EXPECT(after->size_count == 2 && after->sizes[0].bytes == 24 && after->sizes[1].count == 2);
  EXPECT(strstr(after->text, "live in 4 buffers"));
  memsys_report_destroy(before);
  memsys_report_destroy(after);
}

static void threads_share_the_default_pool() {
  memsys_pool* const pool = default_pool();
  memsys_pool_destroy(pool);
  std::vector<std::thread> threads;
  for (size_t index = 0; index < 4; ++index) {
    threads.emplace_back([=] {
      EXPECT(default_pool() == pool);
      const cudaStream_t stream = new_stream();
      for (size_t round = 1; round < 1000; ++round) {
        void* buffer = take(pool, round * 64 + index, stream);
        EXPECT((round % 3 ? memsys_pool_free_async(pool, buffer, stream) : memsys_pool_free(pool, buffer)) == MEMSYS_OK);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT(memsys_pool_check_leaks(pool, nullptr) == MEMSYS_OK);
}

int main() {
  buffers_are_aligned_and_disjoint();
  a_buffer_is_reused_only_after_its_work();
  a_buffer_outlives_its_stream();
  a_graph_keeps_its_buffers();
  bad_requests_lose_nothing();
  reports_show_leaks();
  threads_share_the_default_pool();
}
