// Device memory and streams for the tests in C++.
#pragma once
#include <cuda_runtime_api.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "expect.h"

// ctest takes this exit status for a skip.
inline void exit_without_device(memsys_status status) {
  if (status == MEMSYS_NO_DEVICE) puts(memsys_last_error()), exit(status);
  EXPECT(status == MEMSYS_OK);
}

inline memsys_pool* default_pool() {
  memsys_pool* pool;
  exit_without_device(memsys_pool_get_default(&pool));
  return pool;
}

inline memsys_pool* new_pool(const char* max_size = nullptr, const char* initial_size = nullptr) {
  memsys_pool_options options = {};
  options.max_size = max_size;
  options.initial_size = initial_size;
  options.stats = true;
  memsys_pool* pool;
  exit_without_device(memsys_pool_create(&options, &pool));
  return pool;
}

inline memsys_stats stats_of(memsys_pool* pool) {
  memsys_stats stats;
  EXPECT(memsys_pool_get_stats(pool, &stats) == MEMSYS_OK);
  return stats;
}

// It is never freed.
template <class T>
T* zeroed(size_t count) {
  void* buffer;
  EXPECT(memsys_pool_alloc(default_pool(), count * sizeof(T), 0, &buffer) == MEMSYS_OK);
  EXPECT(cudaMemset(buffer, 0, count * sizeof(T)) == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess);
  return static_cast<T*>(buffer);
}

template <class T>
std::vector<T> download(const T* items, size_t count) {
  std::vector<T> copy(count);
  EXPECT(cudaMemcpy(copy.data(), items, count * sizeof(T), cudaMemcpyDefault) == cudaSuccess);
  return copy;
}

inline cudaStream_t new_stream() {
  cudaStream_t stream;
  EXPECT(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  return stream;
}

// Keeps a stream busy until it is destroyed. Nothing may wait for that stream meanwhile.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) { EXPECT(cudaLaunchHostFunc(stream, hold, this) == cudaSuccess); }

  ~Gate() {
    is_open_ = true;
    await(has_passed_);
  }

 private:
  static void await(const std::atomic<bool>& flag) {
    for (int ms = 0; !flag; ++ms) {
      EXPECT(ms < 60000);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  static void hold(void* gate) {
    await(static_cast<Gate*>(gate)->is_open_);
    static_cast<Gate*>(gate)->has_passed_ = true;
  }

  std::atomic<bool> is_open_{false}, has_passed_{false};
};

#define EXPECT_THROW(statement, Exception, text) \
  do {                                           \
    bool thrown = false;                         \
    try {                                        \
      statement;                                 \
    } catch (const Exception& exception) {       \
      thrown = strstr(exception.what(), text);   \
    }                                            \
    EXPECT(thrown);                              \
  } while (0)
