// The neighbours of a million points, as offsets and values. One pass collects each point's in a
// vector, in the thread's own memory or in shared memory. Both are timed beside the usual way, which
// searches twice: to count, and then to fill.
#include <memsys.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_scan.cuh>
#include <memsys_containers.cuh>
#include <new>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#ifndef SIDE
#define SIDE 50
#endif
#ifndef RUNS
#define RUNS 21
#endif

// Whole blocks of points, 8.4 to a cell: 2^20 for a side of 50.
constexpr int kSide = SIDE, kBlock = 256, kPoints = kSide * kSide * kSide * 4096 / 125000 * kBlock;
// A block has at most 48 KiB of static shared memory.
constexpr int kListBlock = 128;

// The points lie in a cube, in the order of their cells of side 1.
struct Cloud {
  const float3* points;
  const int* starts;  // Each cell's first point.
};

// Calls `visit` with each point that is within 1 of point `i`: about 34.
template <class Visit>
__device__ void search(Cloud cloud, int i, Visit visit) {
  const float3 p = cloud.points[i];
  const int x = int(p.x), y = int(p.y), z = int(p.z);
  for (int u = max(x - 1, 0); u < min(x + 2, kSide); ++u) {
    for (int v = max(y - 1, 0); v < min(y + 2, kSide); ++v) {
      const int* column = cloud.starts + (u * kSide + v) * kSide;
      for (int j = column[max(z - 1, 0)], end = column[min(z + 2, kSide)]; j < end; ++j) {
        const float3 q = cloud.points[j];
        const float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
        if (fmaf(dx, dx, fmaf(dy, dy, dz * dz)) < 1) visit(j);
      }
    }
  }
}

__device__ int point() { return blockIdx.x * blockDim.x + threadIdx.x; }

using List = memsys::vector<int, 56>;

__device__ void collect(Cloud cloud, List& found, NRT_MemInfo** rows) {
  search(cloud, point(), [&](int j) { found.push_back(j); });
  __syncwarp();  // Lanes that allocate together share the cost.
  rows[point()] = found.release();
}

__global__ void collect_locally(Cloud cloud, NRT_MemInfo** rows) {
  List found;
  collect(cloud, found, rows);
}

// Every store to local memory goes on to the L2 cache, and one to shared memory does not.
__global__ void collect_in_shared(Cloud cloud, NRT_MemInfo** rows) {
  alignas(List) __shared__ char room[kListBlock][sizeof(List)];
  List& found = *new (room[threadIdx.x]) List;
  collect(cloud, found, rows);
  found.~List();
}

__global__ void count(Cloud cloud, uint64_t* offsets) {
  unsigned found = 0;
  search(cloud, point(), [&](int) { ++found; });
  offsets[point() + 1] = found;
  if (point() == 0) offsets[0] = 0;
}

__global__ void fill(Cloud cloud, const uint64_t* offsets, int* values) {
  int* next = values + offsets[point()];
  search(cloud, point(), [&](int j) { *next++ = j; });
}

static memsys_runtime* runtime;
static memsys_pool* pool;

static void require(memsys_status status) {
  if (status == MEMSYS_OK) return;
  std::fprintf(stderr, "%s\n", memsys_last_error());
  std::exit(status);
}

static void require(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(100);
}

template <class T>
static T* allocate(size_t count) {
  void* block;
  require(memsys_pool_alloc_async(pool, count * sizeof(T), 0, nullptr, &block));
  return static_cast<T*>(block);
}

static void release(void* block) { require(memsys_pool_free_async(pool, block, nullptr)); }

template <void (*kernel)(Cloud, NRT_MemInfo**)>
static memsys_packed one_pass(Cloud cloud) {
  NRT_MemInfo** rows = allocate<NRT_MemInfo*>(kPoints);
  kernel<<<kPoints / kListBlock, kListBlock>>>(cloud, rows);
  memsys_packed lists;
  require(memsys_pack_rows(runtime, pool, rows, kPoints, sizeof(int), nullptr, &lists));
  require(memsys::release_rows(rows, kPoints));
  release(rows);
  return lists;
}

static memsys_packed two_passes(Cloud cloud) {
  memsys_packed lists = {allocate<uint64_t>(kPoints + 1), nullptr, 0};
  count<<<kPoints / kBlock, kBlock>>>(cloud, lists.offsets);
  size_t bytes = 0;
  require(cub::DeviceScan::InclusiveSum(nullptr, bytes, lists.offsets, kPoints + 1));
  char* scratch = allocate<char>(bytes);
  require(cub::DeviceScan::InclusiveSum(scratch, bytes, lists.offsets, kPoints + 1));
  release(scratch);
  require(cudaMemcpy(&lists.items, lists.offsets + kPoints, sizeof lists.items, cudaMemcpyDefault));
  lists.values = allocate<int>(lists.items);
  fill<<<kPoints / kBlock, kBlock>>>(cloud, lists.offsets, static_cast<int*>(lists.values));
  return lists;
}

template <class T>
static const T* upload(const std::vector<T>& items) {
  T* copy = allocate<T>(items.size());
  require(cudaMemcpy(copy, items.data(), items.size() * sizeof(T), cudaMemcpyDefault));
  return copy;
}

template <class T>
static std::vector<T> download(const void* items, size_t count) {
  std::vector<T> copy(count);
  require(cudaMemcpy(copy.data(), items, count * sizeof(T), cudaMemcpyDefault));
  return copy;
}

static Cloud scatter() {
  std::mt19937 random;
  std::uniform_real_distribution<float> along(0, kSide - 1e-3f);
  std::vector<float3> points(kPoints);
  for (float3& p : points) p = {along(random), along(random), along(random)};
  const auto cell = [](float3 p) { return (int(p.x) * kSide + int(p.y)) * kSide + int(p.z); };
  std::sort(points.begin(), points.end(), [&](float3 a, float3 b) { return cell(a) < cell(b); });
  std::vector<int> starts(kSide * kSide * kSide + 1);
  for (float3 p : points) ++starts[cell(p) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return {upload(points), upload(starts)};
}

struct Outcome {
  std::vector<uint64_t> offsets;
  std::vector<int> values;
  double ms;  // The median of the runs, by the host's clock.
};

static Outcome measure(memsys_packed (*job)(Cloud), Cloud cloud) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> ms;
  memsys_packed lists = {};
  while (ms.size() < RUNS) {
    release(lists.offsets);
    release(lists.values);
    const Clock::time_point start = Clock::now();
    lists = job(cloud);
    require(cudaDeviceSynchronize());
    ms.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
  }
  require(cudaGetLastError());
  std::sort(ms.begin(), ms.end());
  return {download<uint64_t>(lists.offsets, kPoints + 1), download<int>(lists.values, lists.items),
          ms[ms.size() / 2]};
}

int main() {
  require(memsys_create(nullptr, &runtime));
  require(memsys_attach_program(runtime));
  require(memsys_pool_get_default(&pool));

  const Cloud cloud = scatter();
  const Outcome twice = measure(two_passes, cloud);
  std::printf("two passes: %.3f ms for %zu neighbours\n", twice.ms, twice.values.size());
  bool agree = true;
  for (auto [place, job] : {std::pair{"local", one_pass<collect_locally>},
                            std::pair{"shared", one_pass<collect_in_shared>}}) {
    const Outcome once = measure(job, cloud);
    const bool is_right = once.offsets == twice.offsets && once.values == twice.values;
    std::printf("one pass, in %s memory: %.3f ms, %.2f times, and they %s\n", place, once.ms,
                once.ms / twice.ms, is_right ? "agree" : "DIFFER");
    agree &= is_right;
  }
  require(memsys_check_leaks(runtime, nullptr, nullptr));

  memsys_destroy(runtime);
  return agree ? 0 : 100;
}
