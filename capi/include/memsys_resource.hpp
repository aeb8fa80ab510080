// The pool as a cuda::mr resource, which is what RMM takes. Link libmemsys.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
//   rmm::mr::set_current_device_resource(memsys::resource<rmm::out_of_memory>());
#pragma once

#include <cuda/version>

#if CCCL_VERSION < 3001000 && !defined(LIBCUDACXX_ENABLE_EXPERIMENTAL_MEMORY_RESOURCE)
#error "before CCCL 3.1, cuda::mr needs -DLIBCUDACXX_ENABLE_EXPERIMENTAL_MEMORY_RESOURCE"
#endif

#include <cstddef>
#include <cuda/memory_resource>
#include <memsys_error.hpp>

namespace memsys {

// Copies share the pool, which must outlive them and their memory. A lack of memory throws
// OutOfMemory, made from the message.
template <class OutOfMemory = out_of_memory>
class resource {
  static constexpr std::size_t kAlignment = 256;

 public:
  // It takes the default pool of the current context.
  resource() : pool_(detail::default_pool()) {}
  explicit resource(memsys_pool* pool) noexcept : pool_(pool) {}

  void* allocate(::cuda::stream_ref stream, std::size_t bytes, std::size_t alignment = kAlignment) {
    void* buffer;
    require<OutOfMemory>(memsys_pool_alloc_async(pool_, bytes, alignment, stream.get(), &buffer));
    return buffer;
  }

  void deallocate(::cuda::stream_ref stream, void* buffer, std::size_t, std::size_t = kAlignment) noexcept {
    detail::report_misuse(memsys_pool_free_async(pool_, buffer, stream.get()));
  }

  void* allocate_sync(std::size_t bytes, std::size_t alignment = kAlignment) {
    void* buffer;
    require<OutOfMemory>(memsys_pool_alloc(pool_, bytes, alignment, &buffer));
    return buffer;
  }

  void deallocate_sync(void* buffer, std::size_t, std::size_t = kAlignment) noexcept {
    detail::report_misuse(memsys_pool_free(pool_, buffer));
  }

#if CCCL_VERSION < 3001000
  // The names that the four had then.
  void* allocate_async(std::size_t bytes, std::size_t alignment, ::cuda::stream_ref stream) {
    return allocate(stream, bytes, alignment);
  }

  void deallocate_async(void* buffer, std::size_t bytes, std::size_t, ::cuda::stream_ref stream) noexcept {
    deallocate(stream, buffer, bytes);
  }

  void* allocate(std::size_t bytes, std::size_t alignment) { return allocate_sync(bytes, alignment); }
  void deallocate(void* buffer, std::size_t bytes, std::size_t) noexcept { deallocate_sync(buffer, bytes); }
#endif

  memsys_pool* pool() const noexcept { return pool_; }
  bool operator==(const resource& other) const noexcept { return pool_ == other.pool_; }
  bool operator!=(const resource& other) const noexcept { return pool_ != other.pool_; }

  friend void get_property(const resource&, ::cuda::mr::device_accessible) noexcept {}
#if CCCL_VERSION >= 3002000
  using default_queries = ::cuda::mr::properties_list<::cuda::mr::device_accessible>;
#endif

 private:
  memsys_pool* pool_;
};

}  // namespace memsys
