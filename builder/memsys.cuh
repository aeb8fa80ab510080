// memsys for CUDA C++: the NRT functions of nrt.ptx. Compile with -rdc=true and link nrt.ptx.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// A function that allocates returns null on failure, and the host's next check reports it.
// Every MemInfo pointer may be null.
#pragma once

// Under -G nothing is inline: unoptimised, the fast paths need more registers than a kernel with
// launch bounds may have.
#ifdef __CUDACC_DEBUG__
#define MEMSYS_INLINE
#else
#define MEMSYS_INLINE __forceinline__
#endif

using NRT_dtor_function = void (*)(void* data, size_t size, void* info);
using NRT_element_dtor_function = void (*)(void* data);

struct NRT_MemInfo {
  size_t refct;
  NRT_dtor_function dtor;
  void* dtor_info;
  void* data;
  size_t size;
};

extern "C" {

// Raw blocks, aligned to 16.
__device__ MEMSYS_INLINE void* NRT_Allocate(size_t size);
__device__ void* NRT_Allocate_External(size_t size);
__device__ MEMSYS_INLINE void NRT_Free(void* block);

// An object with one owner, and its data in the same block. The _safe ones fill the first 256
// bytes of the data with 0xCB at the start and with 0xDE at the end.
__device__ NRT_MemInfo* NRT_MemInfo_alloc(size_t size);
__device__ NRT_MemInfo* NRT_MemInfo_alloc_aligned(size_t size, unsigned align);
__device__ NRT_MemInfo* NRT_MemInfo_alloc_dtor(size_t size, NRT_dtor_function dtor);
__device__ NRT_MemInfo* NRT_MemInfo_alloc_safe(size_t size);
__device__ NRT_MemInfo* NRT_MemInfo_alloc_safe_aligned(size_t size, unsigned align);
__device__ NRT_MemInfo* NRT_MemInfo_alloc_dtor_safe(size_t size, NRT_dtor_function dtor);

// An object for data that lies elsewhere. For init, `mi` is the start of an NRT_Allocate block.
__device__ NRT_MemInfo* NRT_MemInfo_new(void* data, size_t size, NRT_dtor_function dtor, void* info);
__device__ void NRT_MemInfo_init(NRT_MemInfo* mi, void* data, size_t size, NRT_dtor_function dtor,
                                 void* info);

// An object whose data is a block of its own. varsize_alloc leaves the old block to varsize_free;
// varsize_realloc moves the contents and frees it. If either fails, nothing changes.
__device__ NRT_MemInfo* NRT_MemInfo_new_varsize(size_t size);
__device__ NRT_MemInfo* NRT_MemInfo_new_varsize_dtor(size_t size, NRT_element_dtor_function dtor);
__device__ void* NRT_MemInfo_varsize_alloc(NRT_MemInfo* mi, size_t size);
__device__ void* NRT_MemInfo_varsize_realloc(NRT_MemInfo* mi, size_t size);
__device__ void NRT_MemInfo_varsize_free(NRT_MemInfo* mi, void* data);

__device__ void* NRT_MemInfo_data_fast(NRT_MemInfo* mi);
__device__ void NRT_incref(NRT_MemInfo* mi);
__device__ void NRT_decref(NRT_MemInfo* mi);

// call_dtor runs the destructor and frees the object; the other two only free it.
__device__ void NRT_MemInfo_call_dtor(NRT_MemInfo* mi);
__device__ void NRT_MemInfo_destroy(NRT_MemInfo* mi);
__device__ void NRT_dealloc(NRT_MemInfo* mi);
}

#undef MEMSYS_INLINE

// A call into PTX is never inlined. These do what NRT_incref and NRT_decref do, in place, which
// matters where counts change often or are mostly null.
namespace memsys {
__device__ __forceinline__ void incref(NRT_MemInfo* mi);
__device__ __forceinline__ void decref(NRT_MemInfo* mi);
}  // namespace memsys

// The rest is no API.

#ifdef __CUDACC_DEBUG__

__device__ __forceinline__ void memsys::incref(NRT_MemInfo* mi) { NRT_incref(mi); }
__device__ __forceinline__ void memsys::decref(NRT_MemInfo* mi) { NRT_decref(mi); }

#else

// The heap's stages, which kernels/src/heap/mod.rs describes.
extern "C" {
__device__ size_t NRT_stage_allocate_beside(size_t size, unsigned kind, size_t progress);
__device__ size_t NRT_stage_allocate_again(size_t size, unsigned kind, size_t progress);
__device__ size_t NRT_stage_allocate_slot(size_t size, unsigned kind, size_t progress);
__device__ size_t NRT_stage_allocate_last(size_t size, unsigned kind, size_t progress);
__device__ void NRT_stage_free_last(void* block, unsigned kind, unsigned remaining);
__device__ unsigned NRT_stage_destroy(NRT_MemInfo* mi);
__device__ void NRT_stage_destroy_last(NRT_MemInfo* mi, unsigned remaining);
}

namespace memsys {
namespace detail {
// The first stages, as the PTX that Rust compiled them to. They are at the end of the file.
__device__ __forceinline__ unsigned stage_company(size_t);
__device__ __forceinline__ size_t stage_allocate(size_t size);
__device__ __forceinline__ unsigned stage_rejoin(size_t company);
__device__ __forceinline__ unsigned stage_free(size_t block);
__device__ __forceinline__ unsigned stage_incref(size_t mi);
__device__ __forceinline__ unsigned stage_decref(size_t mi);
}  // namespace detail
}  // namespace memsys

// nrt.ptx defines these two as well. Inlined, they save no registers to local memory.
// The numbers are the states of a Progress, in kernels/src/heap/mod.rs.
extern "C" __device__ __forceinline__ void* NRT_Allocate(size_t size) {
  const unsigned company = memsys::detail::stage_company(0);
  size_t progress = memsys::detail::stage_allocate(size);
  if (progress % 16) {
    if (progress % 16 != 1) progress = NRT_stage_allocate_beside(size, 0, progress);
    if (progress % 16 > 1) progress = NRT_stage_allocate_again(size, 0, progress);
    if (progress % 16 == 1) progress = NRT_stage_allocate_slot(size, 0, progress);
    if (progress % 16) progress = NRT_stage_allocate_last(size, 0, progress);
  }
  memsys::detail::stage_rejoin(company);
  return reinterpret_cast<void*>(progress);
}

extern "C" __device__ __forceinline__ void NRT_Free(void* block) {
  const unsigned remaining = memsys::detail::stage_free(reinterpret_cast<size_t>(block));
  if (remaining) NRT_stage_free_last(block, 0, remaining);
}

__device__ __forceinline__ void memsys::incref(NRT_MemInfo* mi) {
  if (mi) detail::stage_incref(reinterpret_cast<size_t>(mi));
}

__device__ __forceinline__ void memsys::decref(NRT_MemInfo* mi) {
  if (!mi || !detail::stage_decref(reinterpret_cast<size_t>(mi))) return;
  if (const unsigned remaining = NRT_stage_destroy(mi)) NRT_stage_destroy_last(mi, remaining);
}

#endif
