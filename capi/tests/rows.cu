// Rows that kernels make: packing them, and the heap's reports and leak checks.
#include <memsys_containers.cuh>

#include "buffers.h"

// Its size is no power of two.
struct Item {
  unsigned short row, column, check;
};

__host__ __device__ unsigned length_of(unsigned row) { return row == 77 ? 40000 : row * 7 % 23; }

__global__ void make_rows(NRT_MemInfo** rows, unsigned count) {
  const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= count) return;
  memsys::vector<Item, 8> items;
  for (unsigned column = 0; column < length_of(row); ++column) {
    items.push_back({uint16_t(row), uint16_t(column), uint16_t(row ^ column)});
  }
  rows[row] = items.release();
}

__global__ void make_one(memsys::shared_ptr<char[]>* row, size_t bytes) {
  *row = memsys::make_shared<char[]>(bytes);
}

static memsys_runtime* runtime;
static memsys_pool* pool;

static void release(const memsys_packed& packed, cudaStream_t stream) {
  EXPECT(memsys_pool_free_async(pool, packed.offsets, stream) == MEMSYS_OK);
  EXPECT(memsys_pool_free_async(pool, packed.values, stream) == MEMSYS_OK);
}

static void expect_no_leaks(cudaStream_t stream) {
  EXPECT(memsys_check_leaks(runtime, stream, nullptr) == MEMSYS_OK);
  EXPECT(memsys_pool_check_leaks(pool, nullptr) == MEMSYS_OK);
}

static void rows_are_packed(unsigned count, cudaStream_t stream) {
  NRT_MemInfo** rows = count ? zeroed<NRT_MemInfo*>(count) : nullptr;
  make_rows<<<count / 64 + 1, 64, 0, stream>>>(rows, count);
  memsys_packed packed;
  EXPECT(memsys_pack_rows(runtime, pool, rows, count, sizeof(Item), stream, &packed) == MEMSYS_OK);
  // The second finds every entry null.
  for (int round = 0; round < 2; ++round) EXPECT(memsys::release_rows(rows, count, stream) == cudaSuccess);
  EXPECT(cudaStreamSynchronize(stream) == cudaSuccess);

  const std::vector<uint64_t> offsets = download(packed.offsets, count + 1);
  const std::vector<Item> values = download(static_cast<Item*>(packed.values), packed.items);
  EXPECT(offsets[0] == 0 && offsets[count] == packed.items && !packed.values == !packed.items);
  for (unsigned row = 0; row < count; ++row) {
    EXPECT(offsets[row + 1] - offsets[row] == length_of(row));
    for (unsigned column = 0; column < length_of(row); ++column) {
      const Item item = values[offsets[row] + column];
      EXPECT(item.row == row && item.column == column && item.check == (row ^ column));
    }
  }
  release(packed, stream);
  expect_no_leaks(stream);
}

static void a_failure_packs_nothing_and_keeps_the_rows() {
  auto* rows = zeroed<memsys::shared_ptr<char[]>>(2);
  memsys_packed packed;
  const auto pack = [&](memsys_pool* to, const void* table, size_t item_bytes) {
    memset(&packed, 1, sizeof packed);
    const memsys_status status = memsys_pack_rows(runtime, to, table, 2, item_bytes, nullptr, &packed);
    EXPECT(status == MEMSYS_OK || (!packed.offsets && !packed.values && !packed.items));
    return status;
  };
  make_one<<<1, 1>>>(rows, 3 << 20);
  // A row that a kernel could not allocate must not pass for an empty one.
  make_one<<<1, 1>>>(rows + 1, size_t{1} << 50);
  EXPECT_FAILURE(pack(pool, rows, 1), MEMSYS_OUT_OF_MEMORY, "out of device heap");

  memsys_pool* small = new_pool("2M");
  EXPECT_FAILURE(pack(small, rows, 1), MEMSYS_OUT_OF_MEMORY, "the pool is out of memory");
  EXPECT(memsys_pool_check_leaks(small, nullptr) == MEMSYS_OK);
  memsys_pool_destroy(small);

  EXPECT_FAILURE(pack(nullptr, rows, 1), MEMSYS_INVALID, "pool is null");
  EXPECT_FAILURE(pack(pool, nullptr, 1), MEMSYS_INVALID, "rows is null");
  EXPECT_FAILURE(pack(pool, reinterpret_cast<char*>(rows) + 4, 1), MEMSYS_INVALID, "aligned to 8");
  EXPECT_FAILURE(pack(pool, rows, 0), MEMSYS_INVALID, "item_bytes is zero");
#ifdef __CUDACC__
  NRT_MemInfo* on_host[2] = {};
  EXPECT_FAILURE(pack(pool, on_host, 1), MEMSYS_INVALID, "not device memory");
#endif
  EXPECT(memsys_pack_rows(runtime, pool, rows, SIZE_MAX, 1, nullptr, &packed) == MEMSYS_OUT_OF_MEMORY);

  const cudaStream_t stream = new_stream();
  cudaGraph_t graph;
  EXPECT(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  EXPECT_FAILURE(memsys_pack_rows(runtime, pool, rows, 2, 1, stream, &packed), MEMSYS_INVALID, "captured");
  EXPECT(cudaStreamEndCapture(stream, &graph) == cudaSuccess);

  EXPECT(pack(pool, rows, 4) == MEMSYS_OK && packed.items == 3 << 18);
  release(packed, nullptr);
  EXPECT(memsys::release_rows(rows, 2) == cudaSuccess);
  expect_no_leaks(nullptr);
}

static void reports_show_leaks() {
  auto* rows = zeroed<memsys::shared_ptr<char[]>>(3);
  memsys_report *before, *after;
  // With its MemInfo, each is 48 bytes longer.
  make_one<<<1, 1>>>(rows, 16);
  EXPECT(memsys_get_report(runtime, nullptr, &before) == MEMSYS_OK);
  EXPECT(memsys_check_leaks(runtime, nullptr, before) == MEMSYS_OK);
  make_one<<<1, 1>>>(rows + 1, 16);
  make_one<<<1, 1>>>(rows + 2, 100000);
  EXPECT_FAILURE(memsys_check_leaks(runtime, nullptr, before), MEMSYS_LEAK, "1 of 102400 bytes, 1 of 64 bytes");
  EXPECT_FAILURE(memsys_check_leaks(runtime, nullptr, nullptr), MEMSYS_LEAK, "3 blocks leaked");

  EXPECT(memsys_get_report(runtime, nullptr, &after) == MEMSYS_OK);
  EXPECT(after->live_blocks == 3 && after->live_bytes == 102400 + 128 && after->size_count == 2);
  EXPECT(after->sizes[0].bytes == 64 && after->sizes[0].count == 2 && strstr(after->text, "fragmentation"));
  EXPECT(after->live_bytes < after->mapped_bytes && after->mapped_bytes <= after->limit_bytes);

  EXPECT(memsys::release_rows(rows + 1, 2) == cudaSuccess);
  EXPECT(memsys_check_leaks(runtime, nullptr, before) == MEMSYS_OK);
  memsys_report_destroy(before);
  memsys_report_destroy(after);
}

#ifdef ON_CPU
__global__ void spike(size_t bytes) { memsys::free(memsys::malloc(bytes)); }

// It fills the device, which a real one may share with other programs.
static void a_launch_gets_the_pools_idle_memory() {
  size_t left, total;
  void* buffer;
  EXPECT(cuMemGetInfo(&left, &total) == CUDA_SUCCESS);
  EXPECT(memsys_pool_alloc(pool, left - (100 << 20), 0, &buffer) == MEMSYS_OK);
  EXPECT(memsys_pool_free(pool, buffer) == MEMSYS_OK);
  spike<<<1, 1>>>(400 << 20);
  EXPECT_FAILURE(memsys_check(runtime, nullptr), MEMSYS_OUT_OF_MEMORY, "memsys_pool_trim");
  EXPECT(memsys_before_launch(runtime) == MEMSYS_OK);
  spike<<<1, 1>>>(400 << 20);
  EXPECT(memsys_check(runtime, nullptr) == MEMSYS_OK);
}
#endif

int main() {
  pool = new_pool();
  EXPECT(memsys_create(nullptr, &runtime) == MEMSYS_OK && memsys_attach_program(runtime) == MEMSYS_OK);
  for (const unsigned count : {0, 1, 33, 5000}) {
    rows_are_packed(count, nullptr);
    rows_are_packed(count, new_stream());
  }
  a_failure_packs_nothing_and_keeps_the_rows();
  reports_show_leaks();
#ifdef ON_CPU
  a_launch_gets_the_pools_idle_memory();
#endif
  memsys_pool_destroy(pool);
  memsys_destroy(runtime);
}
