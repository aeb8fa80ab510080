// A stand-in for the driver, whose memory is the host's and whose one kernel is `parameters` of
// src/launches.rs. With -DOLD it cannot be asked for a kernel's parameters, as before CUDA 12.4.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define WRITE(pointer, value) { *pointer = value; return 0; }
#define NOTHING { return 0; }

int cuDriverGetVersion(int* version) WRITE(version, 13000)
int cuInit() NOTHING
int cuDeviceGetCount(int* count) WRITE(count, 1)
int cuDeviceGet(int* device) WRITE(device, 0)
int cuDevicePrimaryCtxRetain(void** context) WRITE(context, (void*)8)
int cuCtxGetId(void* context, uint64_t* id) WRITE(id, 1)
int cuCtxGetDevice(int* device) WRITE(device, 0)
int cuCtxPushCurrent_v2() NOTHING
int cuCtxPopCurrent_v2() NOTHING
int cuThreadExchangeStreamCaptureMode() NOTHING
int cuStreamIsCapturing(void* stream, int* status) WRITE(status, 0)
int cuStreamSynchronize() NOTHING
int cuModuleLoadData(void** module) WRITE(module, (void*)8)
int cuModuleGetFunction(void** function) WRITE(function, (void*)8)

int cuMemAlloc_v2(void** address, size_t size) { return (*address = malloc(size)) ? 0 : 2; }
int cuMemsetD8Async(void* to, unsigned char byte, size_t size) { return !memset(to, byte, size); }
int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t size) { return !memcpy(to, from, size); }
int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t size) { return !memcpy(to, from, size); }

#ifndef OLD
int cuFuncGetParamInfo(void* function, size_t index, size_t* offset, size_t* size) {
  static const size_t sizes[] = {1, 16, 12, 8, 4, 16};
  if (index >= 6) return 1;
  WRITE(size, sizes[index])
}
#endif

int cuLaunchKernel(void* function, int bx, int by, int bz, int tx, int ty, int tz, int shared,
                   void* stream, void** values) {
  struct { uint16_t* start; size_t len; } slice;
  memcpy(&slice, values[1], sizeof slice);
  uint32_t* triple = values[2];
  uint32_t digits[] = {*(uint8_t*)values[0], 0, triple[0], triple[1], triple[2],
                       **(uint16_t**)values[3], *(float*)values[4]}, number = 0;
  if (!slice.start) return 700;
  for (size_t at = 0; at < slice.len; at++) digits[1] += slice.start[at];
  for (int at = 0; at < 7; at++) number = number * 10 + digits[at];
  **(uint32_t**)values[5] += number;
  return 0;
}
