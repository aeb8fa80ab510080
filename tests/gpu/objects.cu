// Kernels about MemInfo and checked mode. This text follows blocks.cu.

#define EXPECT(condition) if (!(condition)) atomicMax(&job.tally->wrong, __LINE__)

// Every owner's write must be visible here, and this must run once.
static __device__ void sum_owners(void* data, size_t size, void* tally) {
  u64 sum = 0;
  for (size_t i = 0; i < size / 4; i++) sum += ((u32*)data)[i];
  atomicAdd(&((Tally*)tally)->done, sum);
  atomicAdd(&((Tally*)tally)->destroyed, 1);
}

KERNEL(make_objects) {
  NRT_MemInfo* mi = NRT_MemInfo_alloc_dtor(job.size, sum_owners);
  for (u32 i = 0; i < job.size / 4; i++) ((u32*)mi->data)[i] = job.seed * i;
  mi->dtor_info = job.tally;
  job.table[t] = (u64)mi;
}

// With an odd seed a warp's lanes share an object, and with an even one they do not.
static __device__ NRT_MemInfo* object_of(const Job& job, u32 t, u32* cell) {
  const u32 owners = job.size / 4;
  *cell = job.seed % 2 ? t % owners : t / job.slots;
  return (NRT_MemInfo*)job.table[job.seed % 2 ? t / owners : t % job.slots];
}

KERNEL(join) {
  u32 cell;
  NRT_MemInfo* mi = object_of(job, t, &cell);
  if (cell) job.seed & 2 ? memsys::incref(mi) : NRT_incref(mi);
}

KERNEL(leave) {
  u32 cell;
  NRT_MemInfo* mi = object_of(job, t, &cell);
  if (mix(t) % 16 == 0) __nanosleep(mix(t) >> 22);
  ((u32*)mi->data)[cell] = 1;
  job.seed & 2 ? memsys::decref(mi) : NRT_decref(mi);
}

KERNEL(arrays) { NRT_decref(NRT_MemInfo_alloc_aligned(size_of(job, t), 32)); }

KERNEL(double_data) { ((u32*)job.table)[t] *= 2; }

static __device__ u64 noted[3];
static __device__ void note(void* data, size_t size, void* info) {
  noted[0] = (u64)data, noted[1] = size, noted[2] = (u64)info;
}
static __device__ void note_element(void* data) { noted[0] = *(u64*)data; }

// For one thread. It makes 21 blocks and 15 MemInfos, and leaves none.
KERNEL(contract) {
  NRT_incref(nullptr), NRT_decref(nullptr), NRT_Free(nullptr), NRT_dealloc(nullptr);
  const u32 alignments[] = {1, 24, 32, 100, 4096};
  for (u32 align : alignments) {
    NRT_MemInfo* mi = NRT_MemInfo_alloc_aligned(0, align);
    EXPECT(mi->refct == 1 && mi->size == 0 && (u64)mi->data % align == 0 && mi->data >= mi + 1);
    EXPECT(NRT_MemInfo_data_fast(mi) == mi->data);
    NRT_decref(mi);
  }
  NRT_MemInfo* mi = NRT_MemInfo_new((void*)64, 5, note, (void*)7);
  NRT_incref(mi), NRT_decref(mi);
  EXPECT(mi->refct == 1 && noted[0] == 0);
  NRT_decref(mi);
  EXPECT(noted[0] == 64 && noted[1] == 5 && noted[2] == 7);

  // As cuDF does: a MemInfo at the start of a raw block, whose destructor is set later.
  mi = (NRT_MemInfo*)NRT_Allocate_External(100);
  NRT_MemInfo_init(mi, mi + 1, 0, nullptr, (void*)9);
  mi->dtor = note;
  NRT_MemInfo_call_dtor(mi);
  EXPECT(noted[2] == 9);

  mi = NRT_MemInfo_new_varsize_dtor(8, note_element);
  *(u64*)mi->data = 11;
  EXPECT(NRT_MemInfo_varsize_realloc(mi, 200000) == mi->data && mi->size == 200000);
  EXPECT(!NRT_MemInfo_varsize_realloc(mi, ~0ull) && mi->size == 200000);
  NRT_decref(mi);
  EXPECT(noted[0] == 11);

  mi = NRT_MemInfo_new_varsize(8);
  void* old = mi->data;
  EXPECT(NRT_MemInfo_varsize_alloc(mi, 16) != old);
  NRT_MemInfo_varsize_free(mi, old);
  NRT_decref(mi);

  mi = NRT_MemInfo_alloc_safe(300);
  EXPECT(*(unsigned char*)mi->data == 0xcb);
  NRT_decref(mi);
  NRT_decref(NRT_MemInfo_alloc_safe_aligned(1, 64));
  NRT_decref(NRT_MemInfo_alloc_dtor_safe(13, note));
  EXPECT(noted[1] == 13);
  NRT_MemInfo_destroy(NRT_MemInfo_alloc_dtor(14, note));
  NRT_dealloc(NRT_MemInfo_alloc_dtor(15, note));
  EXPECT(noted[1] == 13);
  memsys::decref(NRT_MemInfo_alloc(1 << 20));
  NRT_Free(NRT_Allocate(0)), NRT_Free(NRT_Allocate(65537));

  // Sums must not wrap, and failures are not counted.
  EXPECT(!NRT_MemInfo_alloc(~0ull - 8) && !NRT_MemInfo_alloc_aligned(~0ull - 99, 4096));
  EXPECT(!NRT_Allocate(~0ull) && !NRT_MemInfo_new_varsize(1ull << 60));
}

static __device__ __noinline__ void make_through(NRT_MemInfo** result) { *result = NRT_MemInfo_alloc(8); }

// As numba returns an array from a function that is not inlined.
KERNEL(returned) {
  NRT_MemInfo* mi = nullptr;
  make_through(&mi);
  memsys::incref(mi);
  EXPECT(*(volatile size_t*)&mi->refct == 2);
  memsys::decref(mi), memsys::decref(mi);
}

// Thread 300 commits fault number `seed`, and says with which pointer.
KERNEL(misuse) {
  if (blockIdx.x != 1) return;
  NRT_MemInfo* mi = NRT_MemInfo_alloc(job.size);
  char* block = (char*)NRT_Allocate(job.size);
  // Nobody may take a freed block before it is misused.
  __syncthreads();
  if (t == 300) {
    job.table[0] = (u64)block;
    switch (job.seed) {
      case 1: NRT_Free(block); break;
      case 2: NRT_Free((void*)(job.table[0] = (u64)job.tally)); break;
      case 3: NRT_Free((void*)(job.table[0] += 16)); break;
      case 4: NRT_decref((NRT_MemInfo*)(job.table[0] = (u64)mi)); break;
      case 5: block[job.size] = 0; break;
    }
  }
  NRT_Free(block);
  memsys::decref(mi);
}

KERNEL(read_freed) {
  volatile u64* block = (u64*)NRT_Allocate(64);
  block[1] = 1;
  NRT_Free((void*)block);
  job.table[0] = block[1];
}
