// What the tests use of CUDA C++ and of its runtime API, for the host's compiler and the simulated
// driver of tests/simulator. A kernel's threads run on a few of the CPU's, in warps of one lane.
#pragma once

#define ON_CPU
#define __device__
#define __host__
#define __global__
// No test shares it between threads.
#define __shared__ static thread_local
#define __forceinline__ inline
// memsys.cuh then has no inline PTX.
#define __CUDACC_DEBUG__

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <memsys.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <tuple>

// tests/simulator/src/hosted.rs
extern "C" CUresult simulatorLaunch(CUmodule module, unsigned threads, CUstream stream,
                                    void (*kernel)(void*, unsigned), void (*end)(void*), void* data);

inline thread_local uint3 threadIdx, blockIdx, blockDim, gridDim;

using std::max;
using std::min;

inline void __syncwarp() {}

template <class T, class U>
T atomicAdd(T* at, U value) {
  return __atomic_fetch_add(at, value, __ATOMIC_RELAXED);
}

template <class T, class U>
T atomicCAS(T* at, U expected, U value) {
  return __sync_val_compare_and_swap(at, expected, value);
}

namespace cpu {

inline cudaError_t status(CUresult result) { return static_cast<cudaError_t>(result); }

inline CUmodule program() {
  static const CUmodule module = [] {
    CUmodule loaded = nullptr;
    cuModuleLoadData(&loaded, "");
    return loaded;
  }();
  return module;
}

inline cudaError_t queue(unsigned blocks, unsigned threads, cudaStream_t stream, std::function<void()> body) {
  if (blocks == 0 || threads == 0 || threads > 1024) return cudaErrorInvalidConfiguration;
  struct Launch {
    unsigned blocks, threads;
    std::function<void()> body;
  };
  const auto run = [](void* data, unsigned index) {
    const Launch& launch = *static_cast<Launch*>(data);
    gridDim.x = launch.blocks, blockDim.x = launch.threads;
    blockIdx.x = index / launch.threads, threadIdx.x = index % launch.threads;
    launch.body();
  };
  const auto end = [](void* data) { delete static_cast<Launch*>(data); };
  return status(simulatorLaunch(program(), blocks * threads, stream, run, end, new Launch{blocks, threads, body}));
}

// CMakeLists.txt turns `kernel<<<shape>>>(arguments)` into `cpu::launch(kernel, shape)(arguments)`.
template <class... Args>
auto launch(void (*kernel)(Args...), unsigned blocks, unsigned threads, size_t = 0, cudaStream_t stream = nullptr) {
  return [=](Args... args) { return queue(blocks, threads, stream, [=] { kernel(args...); }); };
}

}  // namespace cpu

template <class... Args>
cudaError_t cudaLaunchKernel(void (*kernel)(Args...), dim3 blocks, dim3 threads, void** values, size_t,
                             cudaStream_t stream) {
  const auto next = [&] { return *values++; };
  return std::apply(cpu::launch(kernel, blocks.x, threads.x, 0, stream),
                    std::tuple<Args...>{*static_cast<Args*>(next())...});
}

inline memsys_status memsys_attach_program(memsys_runtime* runtime) {
  return memsys_attach_module(runtime, cpu::program());
}

extern "C" {
inline cudaError_t cudaGetLastError() { return cudaSuccess; }
inline const char* cudaGetErrorString(cudaError_t) { return "the simulated driver failed"; }

inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cpu::status(cuStreamCreate(stream, flags));
}

inline cudaError_t cudaStreamDestroy(cudaStream_t stream) { return cpu::status(cuStreamDestroy(stream)); }
inline cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return cpu::status(cuStreamSynchronize(stream)); }

inline cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return cpu::status(cuStreamBeginCapture(stream, static_cast<CUstreamCaptureMode>(mode)));
}

inline cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return cpu::status(cuStreamEndCapture(stream, graph));
}

inline cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return cpu::queue(1, 1, stream, [=] { function(data); });
}

// No test needs more of it than a wait for the default stream.
inline cudaError_t cudaDeviceSynchronize() { return cudaStreamSynchronize(nullptr); }

inline cudaError_t cudaMemset(void* to, int byte, size_t size) {
  return cpu::status(cuMemsetD8Async(reinterpret_cast<CUdeviceptr>(to), byte, size, nullptr));
}

inline cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind) {
  if (size == 0) return cudaSuccess;
  return cpu::status(cuMemcpyHtoDAsync(reinterpret_cast<CUdeviceptr>(to), from, size, nullptr));
}
}
