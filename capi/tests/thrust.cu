// Thrust on the pool. On the CPU, Thrust's device system is its serial one.
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/sort.h>

#include <algorithm>
#include <memsys_thrust.hpp>

#include "buffers.h"

template <class T>
using Vector = thrust::device_vector<T, memsys::thrust_allocator<T>>;

static void a_vector_needs_no_setup() {
  memsys_pool* pool = default_pool();
  {
    Vector<int> values(1000, 7);
    values.push_back(8);
    EXPECT(values.front() == 7 && values.back() == 8 && values.get_allocator().pool() == pool);
    EXPECT_FAILURE(memsys_pool_check_leaks(pool, nullptr), MEMSYS_LEAK, "1 of 8000 bytes");
  }
  EXPECT(memsys_pool_check_leaks(pool, nullptr) == MEMSYS_OK);
}

static void memory_goes_back_to_its_own_pool() {
  memsys_pool *first = new_pool("4M"), *second = new_pool();
  {
    Vector<int> one(10, 1, memsys::thrust_allocator<char>(first));
    Vector<int> two(20, 2, memsys::thrust_allocator<int>(second));
    Vector<int> copy = one;
    one.swap(two);
    EXPECT(one.get_allocator().pool() == second && one[19] == 2);
    copy = one;
    one = std::move(two);
    EXPECT(copy.get_allocator().pool() == second && one.get_allocator().pool() == first);

    EXPECT_THROW(one.resize(2 << 20), std::bad_alloc, "the pool is out of memory");
    EXPECT_THROW(one.get_allocator().allocate(SIZE_MAX / 4 + 2), memsys::out_of_memory, "exceeds");
    EXPECT(one.size() == 10 && one[9] == 1);
  }
  for (memsys_pool* pool : {first, second}) {
    EXPECT(stats_of(pool).alloc > 0 && stats_of(pool).live_bytes == 0);
    memsys_pool_destroy(pool);
  }
  EXPECT_THROW(memsys::thrust_allocator<int>(static_cast<memsys_pool*>(nullptr)).allocate(1), memsys::error,
               "pool is null");
}

static void an_algorithm_takes_its_scratch_from_the_pool() {
  memsys_pool* pool = new_pool();
  const cudaStream_t stream = new_stream();
  std::vector<int> expected(100000);
  for (size_t at = 0; at < expected.size(); ++at) expected[at] = at * 7919 % 10007;
  Vector<int> values(expected.begin(), expected.end());
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);

  memsys::thrust_allocator<char> scratch(pool, stream);
#ifdef __CUDACC__
  thrust::sort(thrust::cuda::par(scratch).on(stream), values.begin(), values.end());
#else
  thrust::sort(thrust::device(scratch), values.begin(), values.end());
#endif
  std::sort(expected.begin(), expected.end());
  EXPECT(download(values.data().get(), values.size()) == expected);
  const memsys_stats stats = stats_of(pool);
  EXPECT(stats.peak_bytes >= expected.size() * sizeof(int) && stats.live_bytes == 0);
  memsys_pool_destroy(pool);
}

int main() {
  a_vector_needs_no_setup();
  memory_goes_back_to_its_own_pool();
  an_algorithm_takes_its_scratch_from_the_pool();
}
