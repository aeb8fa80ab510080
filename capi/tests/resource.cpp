// The pool behind the type-erased references of the toolkit's own cuda::mr.
#include <memsys_resource.hpp>

#include "buffers.h"

using cuda::mr::device_accessible;

int main() {
  memsys_pool* pool = new_pool("4M");
  memsys::resource resource(pool);
  const cuda::stream_ref stream{new_stream()};
#if CCCL_VERSION < 3001000
  static_assert(cuda::mr::async_resource_with<memsys::resource<>, device_accessible>);
  cuda::mr::async_resource_ref<device_accessible> erased{resource};
  void *ordered = erased.allocate_async(100, 1024, stream), *plain = erased.allocate(200, 8);
  EXPECT_THROW((void)erased.allocate_async(8 << 20, 8, stream), std::bad_alloc, "out of memory");
  erased.deallocate_async(ordered, 100, 1024, stream);
  erased.deallocate(plain, 200, 8);
#else
  static_assert(cuda::mr::resource_with<memsys::resource<>, device_accessible>);
  void *ordered = resource.allocate(stream, 100, 1024), *plain = resource.allocate_sync(200, 8);
  EXPECT_THROW(resource.allocate(stream, 8 << 20, 8), std::bad_alloc, "out of memory");
  resource.deallocate(stream, ordered, 100, 1024);
  resource.deallocate_sync(plain, 200, 8);
#endif
  EXPECT(ordered && size_t(ordered) % 1024 == 0 && plain);
  EXPECT(stats_of(pool).alloc == 2 && stats_of(pool).free == 2);
  EXPECT(resource == memsys::resource(pool) && resource != memsys::resource());
  memsys_pool_destroy(pool);
}
