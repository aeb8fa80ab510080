// memsys for host code in C and C++. Link libmemsys. Kernels include memsys.cuh.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// Generated from capi/src: MEMSYS_BLESS=1 cargo test -p memsys-capi --test header
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// CUmodule, CUfunction and CUstream point to these. cudaStream_t is CUstream.
struct CUmod_st;
struct CUfunc_st;
struct CUstream_st;

// What a call came to. Later releases may add codes. `memsys_last_error` has the details.
typedef enum memsys_status {
  // It worked.
  MEMSYS_OK = 0,
  // An allocation in a kernel returned null, or a pool or a new heap could get no memory.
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
  // A leak check found blocks that were not freed.
  MEMSYS_LEAK = 9,
} memsys_status;

// A stream-ordered pool of device memory in one CUDA context, for the buffers that the host
// passes to kernels. Any thread may use it.
typedef struct memsys_pool memsys_pool;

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

// How to set a pool up. Zero it first, as with `memsys_options`.
typedef struct memsys_pool_options {
  // The memory to take at once.
  const char *initial_size;
  // The most memory to hold.
  const char *max_size;
  // Start with stats on.
  bool stats;
  // Describe each buffer to tools such as compute-sanitizer.
  bool nvtx;
  // For later releases.
  uint64_t reserved[8];
} memsys_pool_options;

// The live blocks of one size.
typedef struct memsys_size {
  // In a heap, the size of a whole block. In a pool, the size that was requested.
  uint64_t bytes;
  // How many are live.
  uint64_t count;
} memsys_size;

// A heap or a pool at one moment. Only the library makes one, and later releases may add fields.
typedef struct memsys_report {
  // The device memory that it holds.
  uint64_t mapped_bytes;
  // The most that `mapped_bytes` may be.
  uint64_t limit_bytes;
  // The bytes of the live blocks.
  uint64_t live_bytes;
  // The number of live blocks.
  uint64_t live_blocks;
  // The longest stretch of free memory.
  uint64_t largest_free_bytes;
  // Each size that has live blocks, smallest first.
  const struct memsys_size *sizes;
  // The number of those sizes.
  size_t size_count;
  // A description for people.
  const char *text;
} memsys_report;

// Rows one after another, in device memory. Row `i` is the items from `offsets[i]` up to
// `offsets[i + 1]`. Free both buffers into the pool that they came from.
typedef struct memsys_packed {
  // One more than there are rows. The first is zero.
  uint64_t *offsets;
  // The items, or null if there are none.
  void *values;
  // How many items there are.
  uint64_t items;
} memsys_packed;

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
// it.
enum memsys_status memsys_attach_function(struct memsys_runtime *runtime,
                                          struct CUfunc_st *function);

// For `memsys_attach_program` alone. `symbol` is null, or a host address in the function's file.
enum memsys_status _memsys_attach_program(struct memsys_runtime *runtime,
                                          struct CUfunc_st *function,
                                          const void *symbol,
                                          bool relocatable);

// Call this before a launch on a device that pools may have filled, since a running kernel cannot
// get their memory. If less than MEMSYS_HEADROOM is free, or a request has failed for want of
// device memory, it waits while they give back what is idle. Otherwise it does nothing.
enum memsys_status memsys_before_launch(struct memsys_runtime *runtime);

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

// Makes a pool in the context that `memsys_create` would take. It needs no runtime. `options` may
// be null. On failure `*pool` is null.
enum memsys_status memsys_pool_create(const struct memsys_pool_options *options,
                                      struct memsys_pool **pool);

// Gives that context's default pool, which the first call makes with the environment's options.
// It lasts as long as the process. On failure `*pool` is null.
enum memsys_status memsys_pool_get_default(struct memsys_pool **pool);

// Waits for the context's work, and frees the pool with all its buffers. It leaves null and a
// default pool alone.
void memsys_pool_destroy(struct memsys_pool *pool);

// Allocates a buffer for work on any stream. It is aligned to 256, or to `alignment` if that is
// more, which must be zero or a power of two. `*buffer` is null for no bytes, and on failure.
enum memsys_status memsys_pool_alloc(struct memsys_pool *pool,
                                     size_t bytes,
                                     size_t alignment,
                                     void **buffer);

// Likewise, for work that is queued on `stream` from now on, or that comes after such work.
enum memsys_status memsys_pool_alloc_async(struct memsys_pool *pool,
                                           size_t bytes,
                                           size_t alignment,
                                           struct CUstream_st *stream,
                                           void **buffer);

// Frees a buffer after the work that is queued so far on all streams. It takes a null buffer. It
// does not wait: once many have gathered, or memory is short, an allocation waits for them all.
enum memsys_status memsys_pool_free(struct memsys_pool *pool, void *buffer);

// Frees a buffer after the work that is queued so far on `stream`, which must come after every
// other use of it. If it was allocated for that stream, the stream can reuse it at once. If not, or
// if `stream` is refused, it is freed as by `memsys_pool_free`.
enum memsys_status memsys_pool_free_async(struct memsys_pool *pool,
                                          void *buffer,
                                          struct CUstream_st *stream);

// Waits for the work behind the freed buffers, and returns the pool's empty memory to the driver.
// Unless `bytes` is null, it writes how much.
enum memsys_status memsys_pool_trim(struct memsys_pool *pool, uint64_t *bytes);

// Turns the pool's stats on or off.
enum memsys_status memsys_pool_set_stats(struct memsys_pool *pool, bool on);

// Writes the pool's counters. Stats must be on. Bytes are those requested, with what an alignment
// above 256 adds, and there are no MemInfos.
enum memsys_status memsys_pool_get_stats(struct memsys_pool *pool, struct memsys_stats *stats);

// Waits for `stream`, and describes the heap. It needs no stats, and is exact if no kernel is
// using the heap. Give the result to `memsys_report_destroy`. On failure `*report` is null.
enum memsys_status memsys_get_report(struct memsys_runtime *runtime,
                                     struct CUstream_st *stream,
                                     struct memsys_report **report);

// Likewise for a pool. It waits for the context's work if buffers were freed with no stream.
enum memsys_status memsys_pool_get_report(struct memsys_pool *pool, struct memsys_report **report);

// Frees a report. It takes null.
void memsys_report_destroy(struct memsys_report *report);

// Does what `memsys_check` does. Then it gives `MEMSYS_LEAK` if the heap has more blocks of some
// size than its report `since` had, or with a null `since`, any block.
enum memsys_status memsys_check_leaks(struct memsys_runtime *runtime,
                                      struct CUstream_st *stream,
                                      const struct memsys_report *since);

// Gives `MEMSYS_LEAK` if the pool has more buffers of some size than its report `since` had, or
// with a null `since`, any buffer. It waits for nothing.
enum memsys_status memsys_pool_check_leaks(struct memsys_pool *pool,
                                           const struct memsys_report *since);

// Copies rows into offsets and values from `pool`. `rows` is `count` `NRT_MemInfo*`, or
// `memsys::shared_ptr`, in device memory. A row is as many whole items of `item_bytes` as its
// MemInfo's size holds, and null is an empty one.
//
// It waits for `stream` to learn the total, and fails as `memsys_check` does, so a row that could
// not be allocated does not pass for an empty one. The copy is then queued on `stream`, and the
// rows, which stay the caller's, must last until it has run. On failure `*packed` is zero.
enum memsys_status memsys_pack_rows(struct memsys_runtime *runtime,
                                    struct memsys_pool *pool,
                                    const void *rows,
                                    size_t count,
                                    size_t item_bytes,
                                    struct CUstream_st *stream,
                                    struct memsys_packed *packed);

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
static __global__ void anchor() {}
}  // namespace detail
}  // namespace memsys

// Binds the program's own kernels, under the CUDA runtime API: all that were device-linked with
// the calling file. They get null from the heap once the runtime is destroyed.
// It is static, or a program's copy would stand in for that of each shared library.
template <typename T = void>
static memsys_status memsys_attach_program(memsys_runtime *runtime) {
  cudaFunction_t anchor = nullptr;
  const void *symbol = reinterpret_cast<const void *>(memsys::detail::anchor<T>);
  // If this fails, the null is reported.
  cudaGetFuncBySymbol(&anchor, symbol);
#ifdef __CUDACC_RDC__
  return _memsys_attach_program(runtime, anchor, symbol, true);
#else
  return _memsys_attach_program(runtime, anchor, symbol, false);
#endif
}
#endif
