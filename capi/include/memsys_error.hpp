// A memsys_status as a C++ exception.
// SPDX-License-Identifier: MIT OR Apache-2.0
#pragma once

#include <memsys.h>

#include <cstdio>
#include <new>
#include <stdexcept>

namespace memsys {

// Any failure but a lack of memory.
class error : public std::runtime_error {
 public:
  error(memsys_status status, const char* text) : std::runtime_error(text), status_(status) {}
  memsys_status status() const noexcept { return status_; }

 private:
  memsys_status status_;
};

class out_of_memory : public std::bad_alloc {
 public:
  explicit out_of_memory(const char* text) : text_(text) {}
  const char* what() const noexcept override { return text_.what(); }

 private:
  std::runtime_error text_;  // Unlike a string, it is copied without throwing.
};

// Throws unless the call that gave `status` worked: memsys::require(memsys_check(runtime, stream)).
template <class OutOfMemory = out_of_memory>
void require(memsys_status status) {
  if (status == MEMSYS_OUT_OF_MEMORY) throw OutOfMemory(memsys_last_error());
  if (status != MEMSYS_OK) throw error(status, memsys_last_error());
}

namespace detail {

// A free cannot throw, so a misuse is printed. A failure of the driver is not: it is usual while a
// program ends, and otherwise the next allocation meets it too.
inline void report_misuse(memsys_status status) noexcept {
  if (status == MEMSYS_INVALID) std::fprintf(stderr, "memsys: %s\n", memsys_last_error());
}

inline memsys_pool* default_pool() {
  memsys_pool* pool;
  require(memsys_pool_get_default(&pool));
  return pool;
}

}  // namespace detail
}  // namespace memsys
