// Kernels that allocate, stamp, verify and free raw blocks. Each takes one Job.
#include <memsys.cuh>

using u32 = unsigned;
using u64 = unsigned long long;

struct Tally { u64 failed, wrong, done, destroyed; };

struct Job {
  u64* table;
  Tally* tally;
  u64 size;
  u32 threads, octaves, seed, rounds, lanes, slots;
};

#define KERNEL(name)                                           \
  static __device__ void name##_body(const Job& job, u32 t);   \
  extern "C" __global__ void name(Job job) {                   \
    const u32 t = blockIdx.x * blockDim.x + threadIdx.x;       \
    if (t < job.threads && job.lanes >> t % 32 & 1) name##_body(job, t); \
  }                                                            \
  static __device__ void name##_body(const Job& job, u32 t)

static __device__ u32 mix(u32 x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

// `size`, or spread evenly over `octaves` doublings from it. rig.rs has the same function.
static __device__ u64 size_of(const Job& job, u32 id) {
  if (!job.octaves) return job.size;
  const u32 random = mix(id + job.seed * 0x9e3779b9u);
  const u64 low = job.size << (random >> 20) % job.octaves;
  return low + (low * (random & 0xfffff) >> 20);
}

// Visits one word in each 16 bytes of the first 256, then one in each 256, and the last.
template <class Visit>
static __device__ void each_word(u64 block, u64 size, Visit visit) {
  for (u64 at = 0; at + 8 <= size; at += at < 256 ? 16 : 256) visit((volatile u32*)(block + at), at);
  if (size >= 4) visit((volatile u32*)(block + (size & ~3ull) - 4), (size & ~3ull) - 4);
}

static __device__ u64 stamped(const Job& job, u64 size, u32 owner) {
  const u64 block = (u64)NRT_Allocate(size);
  if (!block) atomicAdd(&job.tally->failed, 1);
  else each_word(block, size, [=](volatile u32* word, u64 at) { *word = owner + at; });
  return block;
}

static __device__ void verify_and_free(const Job& job, u64 block, u64 size, u32 owner) {
  u32 wrong = block % 16;
  if (block) each_word(block, size, [&](volatile u32* word, u64 at) { wrong += *word != u32(owner + at); });
  if (wrong) atomicAdd(&job.tally->wrong, wrong);
  NRT_Free((void*)block);
}

KERNEL(hold) { job.table[t] = stamped(job, size_of(job, t), mix(t)); }

// Frees what `hold` got, from other threads. `rounds` keeps one block in that many.
KERNEL(release) {
  const u32 id = job.lanes == ~0u ? t * 2654435761ull % job.threads : t;
  if (job.rounds && mix(id ^ 0x5555) % job.rounds == 0) return;
  verify_and_free(job, job.table[id], size_of(job, id), mix(id));
  job.table[id] = 0;
}

// Lanes sleep for different times, so that parts of a warp are in the heap at once.
KERNEL(churn) {
  for (u32 round = 0; round < job.rounds; round++) {
    const u32 id = round * job.threads + t, owner = mix(id);
    if (owner % 8 == 0) continue;
    const u64 size = size_of(job, id), block = stamped(job, size, owner);
    __nanosleep(owner >> 21);
    verify_and_free(job, block, size, owner);
  }
}

// Allocates until it gets null. The blocks go in the table, whose `slots` they cannot outnumber.
KERNEL(fill) {
  for (u32 round = 0; round < job.slots; round++) {
    const u64 block = (u64)NRT_Allocate(job.size);
    if (!block) return;
    job.table[atomicAdd(&job.tally->done, 1) % job.slots] = block;
  }
}

KERNEL(free_table) {
  NRT_Free((void*)job.table[t]);
  job.table[t] = 0;
}

// A traded block starts with its size, which is also its stamp.
static __device__ void retire(const Job& job, u64 block) {
  if (!block) return;
  const u32 owner = *(volatile u32*)block;
  verify_and_free(job, block, owner & 0xfffff, owner);
}

// Puts a new block in a slot, and frees the one that another thread left there.
KERNEL(trade) {
  u32 done = 0;
  for (u32 round = 0; round < job.rounds; round++) {
    const u32 id = round * job.threads + t, size = size_of(job, id);
    const u64 block = stamped(job, size, size | mix(id) << 20);
    __threadfence();
    const u64 old = atomicExch(job.table + mix(~id + job.seed) % job.slots, block);
    __threadfence();
    retire(job, old);
    done += !!block + !!old;
  }
  atomicAdd(&job.tally->done, done);
}

KERNEL(end_trade) {
  retire(job, job.table[t]);
  job.table[t] = 0;
}

// Runs until the host writes to the table, or for ten seconds.
KERNEL(linger) {
  for (u32 naps = 0; naps < 10000 && !*(volatile u64*)job.table; naps++) __nanosleep(1000000);
}
