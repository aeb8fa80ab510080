// memsys for host code in C and C++. Link libmemsys. Kernels include memsys.cuh.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// Generated from capi/src: MEMSYS_BLESS=1 cargo test -p memsys-capi --test header
#pragma once

#include <stdbool.h>
#include <stdint.h>

// CUmodule, CUfunction and CUstream point to these. cudaStream_t is CUstream.
struct CUmod_st;
struct CUfunc_st;
struct CUstream_st;

// What a call came to. Later releases may add codes. `memsys_last_error` has the details.
typedef enum memsys_status {
  // It worked.
  MEMSYS_OK = 0,
  // An allocation in a kernel returned null, or there was no memory to start the heap with.
  MEMSYS_OUT_OF_MEMORY = 1,
  // A kernel misused the heap.
  MEMSYS_FAULT = 2,
  // An argument, an option or an environment variable cannot be used.
  MEMSYS_INVALID = 3,
  // The module was not linked with this release's nrt.ptx.
  MEMSYS_NOT_LINKED = 4,
  // Stats were asked for while they were off.
  MEMSYS_STATS_DISABLED = 5,
  // There is no CUDA driver or GPU, or the driver is too old.
  MEMSYS_NO_DEVICE = 6,
  // A call to the CUDA driver failed.
  MEMSYS_DRIVER = 7,
  // Anything else, such as a bug in memsys.
  MEMSYS_OTHER = 8,
} memsys_status;

// A heap and its stats in one CUDA context. Any thread may use it.
typedef struct memsys_runtime memsys_runtime;

// How to set a runtime up. Zero it first: a zero field comes from the environment, or is the
// default. Sizes are text, such as "512M", "1.5 gb" or "25%".
typedef struct memsys_options {
  // The size that the heap starts with.
  const char *initial;
  // The size that it may grow to.
  const char *limit;
  // The size of a heap that does not grow.
  const char *fixed;
  // How long a kernel waits for the heap to grow.
  uint32_t growth_timeout_ms;
  // Start with stats on.
  bool stats;
  // Catch misuse of the heap, at a cost.
  bool checked;
  // For later releases.
  uint64_t reserved[8];
} memsys_options;

// The counters. Bytes are those of whole blocks.
typedef struct memsys_stats {
  // Blocks allocated.
  uint64_t alloc;
  // Blocks freed.
  uint64_t free;
  // MemInfos made.
  uint64_t mi_alloc;
  // MemInfos destroyed.
  uint64_t mi_free;
  // The bytes of the live blocks.
  uint64_t live_bytes;
  // The most that `live_bytes` has been, to within about 4 MiB.
  uint64_t peak_bytes;
} memsys_stats;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Makes a runtime in the current context, which must outlive it. With none current, it takes
// GPU 0's, as the CUDA runtime API does. `options` may be null. On failure `*runtime` is null.
enum memsys_status memsys_create(const struct memsys_options *options,
                                 struct memsys_runtime **runtime);

// Waits for the context's kernels, and frees the heap. It takes null.
void memsys_destroy(struct memsys_runtime *runtime);

// Binds a module of the runtime's context that was linked with nrt.ptx. It may be unloaded once
// no live object has a destructor in it. Its kernels must not run after `memsys_destroy`.
enum memsys_status memsys_attach_module(struct memsys_runtime *runtime, struct CUmod_st *module);

// Binds the module that holds `function`, which must stay loaded until `memsys_destroy` unbinds
// it. `memsys_attach_program` calls this.
enum memsys_status memsys_attach_function(struct memsys_runtime *runtime,
                                          struct CUfunc_st *function);

// Waits for `stream`, and reports a failed allocation or a fault in any kernel so far. Each is
// reported once, and the heap stays usable.
enum memsys_status memsys_check(struct memsys_runtime *runtime, struct CUstream_st *stream);

// Turns stats on or off for later work on `stream`.
enum memsys_status memsys_set_stats(struct memsys_runtime *runtime,
                                    struct CUstream_st *stream,
                                    bool on);

// Waits for `stream`, and writes the counters. Stats must be on.
enum memsys_status memsys_get_stats(struct memsys_runtime *runtime,
                                    struct CUstream_st *stream,
                                    struct memsys_stats *stats);

// Waits for `stream`, and returns the heap's empty memory to the driver. Unless `bytes` is null,
// it writes how much.
enum memsys_status memsys_trim(struct memsys_runtime *runtime,
                               struct CUstream_st *stream,
                               uint64_t *bytes);

// The text of this thread's last failure, or "". It is valid until the thread's next failure.
const char *memsys_last_error(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#ifdef __CUDACC__
namespace memsys {
namespace detail {
// It is linked into the program's module, and so shows which module that is.
template <typename T>
__global__ void anchor() {}
}  // namespace detail
}  // namespace memsys

// Binds the program's own kernels, under the CUDA runtime API: all that were device-linked with
// the calling file. They get null from the heap once the runtime is destroyed.
template <typename T = void>
memsys_status memsys_attach_program(memsys_runtime *runtime) {
  cudaFunction_t anchor = nullptr;
  // If this fails, the null is reported.
  cudaGetFuncBySymbol(&anchor, reinterpret_cast<const void *>(memsys::detail::anchor<T>));
  return memsys_attach_function(runtime, anchor);
}
#endif
