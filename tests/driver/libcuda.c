// A stand-in for the driver, with one GPU that runs nothing. With -DSTUB it is the toolkit's stub.
#include <stdlib.h>

#ifdef STUB
int cuDriverGetVersion(int* version) { return 34; }
int cuInit(unsigned flags) { return 34; }
#else
#define WRITE(pointer, value) { *pointer = value; return 0; }

int cuDriverGetVersion(int* version) WRITE(version, atoi(getenv("STAND_IN_VERSION")))
int cuInit(unsigned flags) { return 0; }
int cuDeviceGetCount(int* count) WRITE(count, 1)
int cuDeviceGet(int* device, int ordinal) WRITE(device, 0)
int cuDevicePrimaryCtxRetain(void** context, int device) WRITE(context, (void*)8)
int cuDevicePrimaryCtxRelease_v2(int device) { return 0; }
static unsigned long long context_id = 1;
int cuCtxGetId(void* context, unsigned long long* id) WRITE(id, context_id)
int cuDevicePrimaryCtxReset_v2(int device) { return context_id++, 0; }
int cuCtxGetDevice(int* device) WRITE(device, 0)
int cuCtxPushCurrent_v2(void* context) { return 0; }
int cuCtxPopCurrent_v2(void** context) { return 0; }

// NVRTC asks a driver for the tables of its cache.
int cuGetExportTable() { return 801; }

// Its compute capability is 9.0.
int cuDeviceGetAttribute(int* value, int attribute, int device) WRITE(value, attribute == 75 ? 9 : 0)

// It loads anything, and links nothing.
int cuModuleLoadData(void** module, const void* image) WRITE(module, (void*)8)
int cuLinkCreate_v2() { return 0; }
int cuLinkAddData_v2() { return 209; }

int cuMemHostRegister_v2() { return 0; }
int cuMemHostUnregister() { return 0; }

// As its free memory, it gives the number of ranges that have been given back.
static size_t ranges_freed;
int cuMemAddressReserve(unsigned long long* address) WRITE(address, 1 << 30)
int cuMemAddressFree() { return ranges_freed++, 0; }
int cuMemGetInfo_v2(size_t* free, size_t* total) WRITE(free, ranges_freed)

// It fails with the code that it is given as a size.
int cuMemAlloc_v2(unsigned long long* address, size_t size) { return size; }

int cuGetErrorName(int code, const char** name) {
  *name = code == 917 ? "CUDA_ERROR_STREAM_DETACHED" : NULL;
  return *name == NULL;
}

// No release of CUDA has this status or this mode. The mode must come back as it went out.
int cuStreamIsCapturing(void* stream, int* status) WRITE(status, 77)
static int current_mode = 99;
int cuThreadExchangeStreamCaptureMode(int* mode) {
  int earlier = current_mode;
  current_mode = *mode;
  WRITE(mode, earlier)
}
#endif
