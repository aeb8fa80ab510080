// The pool as an allocator for Thrust. Link libmemsys.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
//   thrust::device_vector<int, memsys::thrust_allocator<int>> values(count);
//   memsys::thrust_allocator<char> scratch(stream);
//   thrust::sort(thrust::cuda::par(scratch).on(stream), values.begin(), values.end());
#pragma once

#include <thrust/device_ptr.h>
#include <thrust/device_reference.h>

#include <cstddef>
#include <cstdint>
#include <memsys_error.hpp>
#include <type_traits>

namespace memsys {

// With no stream it stands in for cudaMalloc and cudaFree: any stream may use its memory, and may
// still be doing so when that is freed. With one, it allocates and frees in that stream's order,
// which is faster, and all use of the memory must lie between the two. The stream must then outlive
// the memory, as the pool always must.
template <class T>
class thrust_allocator {
 public:
  using value_type = T;
  using pointer = thrust::device_ptr<T>;
  using const_pointer = thrust::device_ptr<const T>;
  using reference = thrust::device_reference<T>;
  using const_reference = thrust::device_reference<const T>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;

  // Memory must go back to the pool that gave it.
  using propagate_on_container_copy_assignment = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  template <class U>
  struct rebind {
    using other = thrust_allocator<U>;
  };

  // These two take the default pool of the current context.
  thrust_allocator() : thrust_allocator(detail::default_pool()) {}
  explicit thrust_allocator(CUstream_st* stream) : thrust_allocator(detail::default_pool(), stream) {}

  explicit thrust_allocator(memsys_pool* pool) noexcept : pool_(pool) {}
  thrust_allocator(memsys_pool* pool, CUstream_st* stream) noexcept
      : pool_(pool), stream_(stream), has_stream_(true) {}

  template <class U>
  thrust_allocator(const thrust_allocator<U>& other) noexcept
      : pool_(other.pool_), stream_(other.stream_), has_stream_(other.has_stream_) {}

  pointer allocate(size_type count) const {
    const size_type bytes = count > max_size() ? SIZE_MAX : count * sizeof(T);
    void* buffer;
    require(has_stream_ ? memsys_pool_alloc_async(pool_, bytes, alignof(T), stream_, &buffer)
                        : memsys_pool_alloc(pool_, bytes, alignof(T), &buffer));
    return pointer(static_cast<T*>(buffer));
  }

  void deallocate(pointer items, size_type) const noexcept {
    detail::report_misuse(has_stream_ ? memsys_pool_free_async(pool_, items.get(), stream_)
                                      : memsys_pool_free(pool_, items.get()));
  }

  size_type max_size() const noexcept { return SIZE_MAX / sizeof(T); }
  memsys_pool* pool() const noexcept { return pool_; }

  template <class U>
  bool operator==(const thrust_allocator<U>& other) const noexcept {
    return pool_ == other.pool_ && stream_ == other.stream_ && has_stream_ == other.has_stream_;
  }

  template <class U>
  bool operator!=(const thrust_allocator<U>& other) const noexcept {
    return !(*this == other);
  }

 private:
  template <class U>
  friend class thrust_allocator;

  memsys_pool* pool_;
  CUstream_st* stream_ = nullptr;
  bool has_stream_ = false;
};

}  // namespace memsys
