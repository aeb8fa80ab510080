// A recursion with a local array. It goes through a second function if MUTUAL is defined, and has
// its address taken if TAKEN is.

__device__ __noinline__ void back(char* bytes, long n);

__device__ __noinline__ void turn(char* bytes, long n) {
  char kept[128];
  for (int i = 0; i < n; i++) kept[i * 7 % 128] = bytes[i];
#ifdef MUTUAL
  if (n) back(bytes + n, n - 1);
#else
  if (n) turn(bytes + n, n - 1);
#endif
#pragma unroll 1
  for (long i = 0; i < n; i++) bytes[i] = kept[i];
}

__device__ __noinline__ void back(char* bytes, long n) {
  turn(bytes, n);
  ++*bytes;
}

#ifdef TAKEN
__device__ auto* taken = turn;
#endif

extern "C" __global__ void kernel(char* bytes) { turn(bytes, threadIdx.x); }
