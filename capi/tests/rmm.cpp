// The pool as RMM's resource, through librmm.so.
#include <memsys_resource.hpp>
#include <rmm/device_buffer.hpp>
#include <rmm/mr/failure_callback_resource_adaptor.hpp>
#include <rmm/mr/per_device_resource.hpp>
#include <rmm/mr/statistics_resource_adaptor.hpp>

#include "buffers.h"

using Resource = memsys::resource<rmm::out_of_memory>;
static_assert(cuda::mr::resource_with<Resource, cuda::mr::device_accessible>);

static void adaptors_take_it_as_their_upstream(cuda::stream_ref stream) {
  memsys_pool* pool = new_pool("4M");
  rmm::mr::statistics_resource_adaptor counted{Resource(pool)};
  struct Spill {
    rmm::device_async_resource_ref resource;
    cuda::stream_ref stream;
    void* buffer;
  } spill{counted, stream, counted.allocate(stream, 3 << 20, 256)};
  EXPECT(counted.get_bytes_counter().value == 3 << 20 && stats_of(pool).live_bytes == 3 << 20);

  // This is how cuDF makes room, and it goes by the exception's type.
  const auto make_room = [](size_t, void* data) {
    Spill& spill = *static_cast<Spill*>(data);
    void* buffer = std::exchange(spill.buffer, nullptr);
    if (buffer) spill.resource.deallocate(spill.stream, buffer, 3 << 20, 256);
    return buffer != nullptr;
  };
  rmm::mr::failure_callback_resource_adaptor<> retrying(counted, make_room, &spill);
  void* buffer = retrying.allocate(stream, 3 << 20, 256);
  EXPECT(buffer && !spill.buffer);
  EXPECT_THROW((void)retrying.allocate(stream, 3 << 20, 256), rmm::out_of_memory, "max_size");
  retrying.deallocate(stream, buffer, 3 << 20, 256);
  EXPECT(counted.get_allocations_counter().total == 2 && stats_of(pool).live_bytes == 0);
  memsys_pool_destroy(pool);
}

static void it_can_be_the_device_resource(cuda::stream_ref stream) {
  const rmm::cuda_device_id device{0};
  rmm::mr::set_per_device_resource(device, Resource());
  rmm::device_async_resource_ref current = rmm::mr::get_per_device_resource_ref(device);
  void* buffer = current.allocate_sync(1000, 4096);
  EXPECT(size_t(buffer) % 4096 == 0 && current.allocate(stream, 0, 256) == nullptr);
  EXPECT_FAILURE(memsys_pool_check_leaks(default_pool(), nullptr), MEMSYS_LEAK, "1 of 1000 bytes");
  current.deallocate_sync(buffer, 1000, 4096);

  // librmm.so has a CUDA runtime of its own, which takes no simulated driver.
#ifndef ON_CPU
  const std::vector<char> bytes(5000, 7);
  rmm::device_buffer copy(bytes.data(), bytes.size(), stream);
  copy.resize(9000, stream);
  EXPECT(cudaStreamSynchronize(stream.get()) == cudaSuccess);
  EXPECT(download(static_cast<const char*>(copy.data()), bytes.size()) == bytes);
  EXPECT_FAILURE(memsys_pool_check_leaks(default_pool(), nullptr), MEMSYS_LEAK, "1 of 9000 bytes");
#endif
}

int main() {
  memsys_pool* pool = default_pool();
  const cuda::stream_ref stream{new_stream()};
  adaptors_take_it_as_their_upstream(stream);
  it_can_be_the_device_resource(stream);
  EXPECT(memsys_pool_check_leaks(pool, nullptr) == MEMSYS_OK);
}
