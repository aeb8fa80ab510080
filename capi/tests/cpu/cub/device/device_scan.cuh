// The one call of CUB that the example makes.
#pragma once

#include <numeric>

namespace cub {
struct DeviceScan {
  template <class T>
  static cudaError_t InclusiveSum(void* scratch, size_t& bytes, T* items, int count) {
    bytes = 1;
    return scratch ? cpu::queue(1, 1, nullptr, [=] { std::partial_sum(items, items + count, items); }) : cudaSuccess;
  }
};
}  // namespace cub
