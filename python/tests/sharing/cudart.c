// Enough of the CUDA runtime, over the simulated driver, for PyTorch's allocator, streams, copies
// and captures. It is preloaded. torch's own kernels do nothing. The two APIs' errors agree.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define GIVE(pointer, value) { *(pointer) = (value); return cudaSuccess; }
#define AS(call) { return start(), (cudaError_t)(call); }
#define NOTHING { return cudaSuccess; }
#define API cudaError_t

static void start(void) {
  CUcontext context;
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
}

API cudaGetLastError(void) NOTHING
API cudaPeekAtLastError(void) NOTHING
API cudaDriverGetVersion(int* version) AS(cuDriverGetVersion(version))
API cudaGetDeviceCount(int* count) AS(cuDeviceGetCount(count))
API cudaGetDevice(int* device) AS(cuCtxGetDevice(device))
API cudaSetDevice(int device) AS(device ? cudaErrorInvalidDevice : cudaSuccess)
API cudaDeviceSynchronize(void) AS(cuCtxSynchronize())
API cudaDeviceGetStreamPriorityRange(int* least, int* most) { *least = 0; GIVE(most, -1) }

API cudaGetDeviceProperties(struct cudaDeviceProp* properties, int device) {
  *properties = (struct cudaDeviceProp){.name = "Simulator", .major = 9, .warpSize = 32};
  return (cudaError_t)cuDeviceTotalMem(&properties->totalGlobalMem, device);
}

API cudaMemGetInfo(size_t* left, size_t* total) AS(cuMemGetInfo(left, total))
API cudaMalloc(void** address, size_t size) AS(cuMemAlloc((CUdeviceptr*)address, size))
API cudaFree(void* address) AS(address ? cuMemFree((CUdeviceptr)address) : 0)
API cudaHostAlloc(void** address, size_t size, unsigned flags) GIVE(address, malloc(size))
API cudaPointerGetAttributes(struct cudaPointerAttributes* all, const void* address) GIVE(&all->type, cudaMemoryTypeUnregistered)
API cudaMemcpyAsync(void* to, const void* from, size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
    AS(cuMemcpyDtoHAsync(to, (CUdeviceptr)from, size, stream))
API cudaMemsetAsync(void* to, int byte, size_t size, cudaStream_t stream)
    AS(cuMemsetD8Async((CUdeviceptr)to, byte, size, stream))
API cudaMemcpy(void* to, const void* from, size_t size, enum cudaMemcpyKind kind)
    AS(cudaMemcpyAsync(to, from, size, kind, 0))
API cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** values, size_t shared, cudaStream_t stream) NOTHING
API __cudaGetKernel(void** handle, const void* kernel) GIVE(handle, (void*)kernel)
API __cudaLaunchKernel(void) NOTHING

API cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) AS(cuStreamCreate(stream, flags))
API cudaStreamQuery(cudaStream_t stream) AS(cuStreamQuery(stream))
API cudaStreamSynchronize(cudaStream_t stream) AS(cuStreamSynchronize(stream))
API cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) AS(cuStreamWaitEvent(stream, event, flags))
API cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) AS(cuEventCreate(event, flags))
API cudaEventDestroy(cudaEvent_t event) AS(cuEventDestroy(event))
API cudaEventRecord(cudaEvent_t event, cudaStream_t stream) AS(cuEventRecord(event, stream))
API cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) AS(cuEventRecord(event, stream))
API cudaEventQuery(cudaEvent_t event) AS(cuEventQuery(event))
API cudaEventSynchronize(cudaEvent_t event) AS(cuEventSynchronize(event))

API cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode* mode) AS(cuThreadExchangeStreamCaptureMode((void*)mode))
API cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) AS(cuStreamBeginCapture(stream, (int)mode))
API cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) AS(cuStreamEndCapture(stream, graph))
API cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus* status) AS(cuStreamIsCapturing(stream, (void*)status))
API cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus* status, unsigned long long* id,
                             cudaGraph_t* graph, const cudaGraphNode_t** nodes,
#if CUDART_VERSION >= 13000
                             const cudaGraphEdgeData** edges,
#endif
                             size_t* count) {
  if (id) *id = 1;
  return cudaStreamIsCapturing(stream, status);
}
API cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) GIVE(count, 1)
API cudaGraphInstantiateWithFlags(cudaGraphExec_t* runnable, cudaGraph_t graph, unsigned long long flags) GIVE(runnable, (void*)graph)
API cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) NOTHING
API cudaGraphExecDestroy(cudaGraphExec_t runnable) NOTHING
API cudaGraphDestroy(cudaGraph_t graph) NOTHING
