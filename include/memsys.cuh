// Generated from builder/memsys.cuh and the Rust source by `cargo xtask ptx`.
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

#ifndef __CUDACC_DEBUG__
extern "C" { extern __device__ __align__(128) char NRT_binding_3[4096]; }

__device__ __forceinline__ unsigned memsys::detail::stage_company(size_t a) {
  unsigned result;
  asm volatile(R"({
	.reg .pred 	ms_p<4>;
	.reg .b32 	ms_r<10>;
	.reg .b64 	ms_rd<2>;
	activemask.b32 ms_r5;
	setp.eq.b32 	ms_p1, ms_r5, -1;
	mov.b32 	ms_r9, -1;
	@ms_p1 bra 	memsys_BB25_4;
	add.s32 	ms_r1, ms_r5, -1;
	and.b32 	ms_r2, ms_r5, ms_r1;
	setp.eq.b32 	ms_p2, ms_r2, 0;
	mov.b32 	ms_r9, 0;
	@ms_p2 bra 	memsys_BB25_4;
	mov.u32 ms_r3, %%laneid;
	cvt.u64.u32 	ms_rd1, ms_r3;
	{ .reg .pred p; .reg .b32 peers; match.all.sync.b64 peers|p, ms_rd1, ms_r5; selp.u32 ms_r4, 1, 0, p; }
	setp.ne.b32 	ms_p3, ms_r4, 0;
	@ms_p3 bra 	memsys_BB25_4;
	mov.u32 ms_r6, %%lanemask_lt;
	mov.u32 ms_r7, %%lanemask_ge;
	or.b32 	ms_r8, ms_r7, ms_r6;
	and.b32 	ms_r9, ms_r8, ms_r5;
memsys_BB25_4:
	mov.b32 %0, ms_r9;
	bra memsys_end;
memsys_end:
})"
    : "=r"(result) : "l"(a) : "memory");
  return result;
}

__device__ __forceinline__ size_t memsys::detail::stage_allocate(size_t a) {
  size_t result;
  asm volatile(R"({
	.reg .pred 	ms_p<62>;
	.reg .b32 	ms_r<375>;
	.reg .b64 	ms_rd<111>;
	cvt.u64.u64 ms_rd5, %1;
	mov.u32 ms_r25, %%smid;
	cvta.to.global.u64 ms_rd6, %2;
	shl.b32 	ms_r26, ms_r25, 7;
	and.b32 	ms_r27, ms_r26, 3968;
	cvt.u64.u32 	ms_rd12, ms_r27;
	add.s64 	ms_rd9, ms_rd6, ms_rd12;
	ld.global.nc.v2.u64 {ms_rd7, ms_rd8}, [ms_rd9];
	ld.global.nc.v2.u64 {ms_rd10, ms_rd11}, [ms_rd9+16];
	setp.gt.u64 	ms_p3, ms_rd5, 4096;
	cvt.u32.u64 	ms_r28, ms_rd8;
	setp.eq.b32 	ms_p4, ms_r28, 0;
	or.pred 	ms_p5, ms_p3, ms_p4;
	mov.b64 	ms_rd109, 2;
	@ms_p5 bra 	memsys_BB24_51;
	cvt.u32.u64 	ms_r35, ms_rd5;
	max.u32 	ms_r36, ms_r35, 1;
	add.s32 	ms_r37, ms_r36, -1;
	or.b32 	ms_r30, ms_r37, 15;
	bfind.u32 ms_r29, ms_r30;
	add.s32 	ms_r38, ms_r29, -2;
	shl.b32 	ms_r39, ms_r38, 2;
	and.b32 	ms_r40, ms_r38, 31;
	shr.u32 	ms_r41, ms_r30, ms_r40;
	add.s32 	ms_r42, ms_r39, ms_r41;
	add.s32 	ms_r43, ms_r42, -11;
	min.u32 	ms_r1, ms_r43, 32;
	mov.u32 ms_r31, %%smid;
	shl.b32 	ms_r44, ms_r31, 7;
	and.b32 	ms_r45, ms_r44, 3968;
	add.s32 	ms_r46, ms_r45, 384;
	cvt.u64.u32 	ms_rd14, ms_r46;
	add.s64 	ms_rd13, ms_rd7, ms_rd14;
	ld.relaxed.gpu.global.v2.u32 {ms_r32, ms_r33}, [ms_rd13];
	activemask.b32 ms_r34;
	setp.ne.b32 	ms_p6, ms_r34, -1;
	and.b32 	ms_r358, ms_r1, 3;
	shr.u32 	ms_r359, ms_r1, 2;
	cvt.u32.u64 	ms_r360, ms_rd11;
	shr.u64 	ms_rd104, ms_rd11, 32;
	shl.b32 	ms_r361, ms_r1, 4;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r362}, ms_rd8; }
	shr.u64 	ms_rd105, ms_rd8, 48;
	shl.b32 	ms_r363, ms_r1, 2;
	@ms_p6 bra 	memsys_BB24_12;
	bra.uni 	memsys_BB24_2;
memsys_BB24_12:
	add.s32 	ms_r47, ms_r34, -1;
	and.b32 	ms_r48, ms_r34, ms_r47;
	setp.eq.b32 	ms_p7, ms_r48, 0;
	@ms_p7 bra 	memsys_BB24_14;
	mov.u32 ms_r49, %%laneid;
	cvt.u64.u32 	ms_rd15, ms_r49;
	{ .reg .pred p; .reg .b32 peers; match.all.sync.b64 peers|p, ms_rd15, ms_r34; selp.u32 ms_r50, 1, 0, p; }
	setp.eq.b32 	ms_p8, ms_r50, 0;
	@ms_p8 bra 	memsys_BB24_20;
memsys_BB24_14:
	and.b32 	ms_r165, ms_r361, 48;
	mov.b64 	ms_rd39, 658663170978353152;
	shr.u64 	ms_rd40, ms_rd39, ms_r165;
	cvt.u32.u64 	ms_r166, ms_rd40;
	and.b32 	ms_r167, ms_r166, 8174;
	shr.u32 	ms_r11, ms_r167, ms_r359;
	bfind.u32 ms_r152, ms_r11;
	min.u32 	ms_r168, ms_r152, 5;
	mov.u32 ms_r153, %%laneid;
	shr.u32 	ms_r169, ms_r153, ms_r168;
	or.b32 	ms_r170, ms_r358, 4;
	add.s32 	ms_r171, ms_r359, 2;
	shl.b32 	ms_r12, ms_r170, ms_r171;
	mov.u32 ms_r154, %%warpid;
	cvt.u32.u64 	ms_r172, ms_rd105;
	and.b32 	ms_r173, ms_r362, 65535;
	bfe.u32 	ms_r174, ms_r362, 13, 3;
	mad.lo.s32 	ms_r175, ms_r174, 29, 6;
	and.b32 	ms_r176, ms_r175, 31;
	sub.s32 	ms_r177, 5, ms_r168;
	shl.b32 	ms_r178, ms_r154, ms_r177;
	or.b32 	ms_r179, ms_r178, ms_r169;
	shl.b32 	ms_r180, ms_r12, 1;
	add.s32 	ms_r181, ms_r180, -1;
	shr.u32 	ms_r156, ms_r181, 9;
	bfind.u32 ms_r155, ms_r156;
	add.s32 	ms_r182, ms_r155, 1;
	and.b32 	ms_r183, ms_r182, 31;
	mov.b32 	ms_r184, -1;
	shl.b32 	ms_r185, ms_r184, ms_r183;
	not.b32 	ms_r186, ms_r185;
	and.b32 	ms_r187, ms_r179, ms_r186;
	shr.u32 	ms_r188, ms_r173, ms_r176;
	mov.u32 ms_r157, %%smid;
	mad.lo.s32 	ms_r189, ms_r187, ms_r172, ms_r157;
	and.b32 	ms_r190, ms_r189, ms_r188;
	mad.lo.s32 	ms_r191, ms_r190, 188, ms_r363;
	add.s32 	ms_r192, ms_r191, 12672;
	cvt.u64.u32 	ms_rd41, ms_r192;
	add.s64 	ms_rd38, ms_rd7, ms_rd41;
	ld.relaxed.gpu.global.u32 ms_r158, [ms_rd38];
	setp.ne.b32 	ms_p21, ms_r158, 0;
	add.s32 	ms_r193, ms_r158, -1;
	mov.u32 ms_r159, %%nctaid.x;
	mov.u32 ms_r160, %%nctaid.y;
	mov.u32 ms_r161, %%nctaid.z;
	mul.lo.s32 	ms_r194, ms_r160, ms_r159;
	mul.lo.s32 	ms_r195, ms_r194, ms_r161;
	mov.u32 ms_r162, %%ntid.x;
	mov.u32 ms_r163, %%ntid.y;
	mov.u32 ms_r164, %%ntid.z;
	mul.lo.s32 	ms_r196, ms_r163, ms_r162;
	mul.lo.s32 	ms_r197, ms_r196, ms_r164;
	mul.wide.u32 	ms_rd42, ms_r197, ms_r195;
	setp.gt.u64 	ms_p22, ms_rd42, 131071;
	shr.u32 	ms_r198, ms_r193, 12;
	setp.le.u32 	ms_p23, ms_r198, ms_r33;
	or.pred 	ms_p24, ms_p23, ms_p22;
	and.pred 	ms_p25, ms_p21, ms_p24;
	mov.b64 	ms_rd107, 0;
	mov.b32 	ms_r367, 0;
	@ms_p25 bra 	memsys_BB24_19;
	bra.uni 	memsys_BB24_15;
memsys_BB24_19:
	shl.b32 	ms_r199, ms_r193, 5;
	add.s32 	ms_r200, ms_r199, ms_r360;
	cvt.u64.u32 	ms_rd43, ms_r200;
	add.s64 	ms_rd44, ms_rd7, ms_rd43;
	mov.b64 	ms_rd45, 1099511627777;
	atom.acquire.gpu.global.add.u64 ms_rd107, [ms_rd44], ms_rd45;
	mov.b32 	ms_r367, ms_r158;
memsys_BB24_15:
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r201}, ms_rd107; }
	and.b32 	ms_r202, ms_r201, 127;
	add.s32 	ms_r203, ms_r1, 1;
	setp.ne.b32 	ms_p26, ms_r202, ms_r203;
	cvt.u32.u64 	ms_r204, ms_rd107;
	setp.le.u32 	ms_p27, ms_r11, ms_r204;
	or.pred 	ms_p28, ms_p26, ms_p27;
	@ms_p28 bra 	memsys_BB24_53;
	bra.uni 	memsys_BB24_16;
memsys_BB24_53:
	shl.b32 	ms_r213, ms_r367, 4;
	or.b32 	ms_r214, ms_r213, 2;
	cvt.u64.u32 	ms_rd109, ms_r214;
	bra.uni 	memsys_BB24_32;
memsys_BB24_2:
	and.b32 	ms_r227, ms_r361, 48;
	mov.b64 	ms_rd61, 658663170978353152;
	shr.u64 	ms_rd62, ms_rd61, ms_r227;
	cvt.u32.u64 	ms_r228, ms_rd62;
	and.b32 	ms_r229, ms_r228, 8174;
	shr.u32 	ms_r216, ms_r229, ms_r359;
	bfind.u32 ms_r215, ms_r216;
	min.u32 	ms_r230, ms_r215, 5;
	mov.u32 ms_r217, %%laneid;
	shr.u32 	ms_r231, ms_r217, ms_r230;
	shl.b32 	ms_r232, ms_r231, 8;
	or.b32 	ms_r219, ms_r232, ms_r1;
	mov.b32 	ms_r220, -1;
	match.any.sync.b32 ms_r218, ms_r219, ms_r220;
	or.b32 	ms_r233, ms_r358, 4;
	add.s32 	ms_r234, ms_r359, 2;
	shl.b32 	ms_r2, ms_r233, ms_r234;
	popc.b32 	ms_r3, ms_r218;
	setp.gt.u32 	ms_p32, ms_r3, 4;
	selp.b32 	ms_r235, ms_r3, 2, ms_p32;
	mov.u32 ms_r221, %%warpid;
	cvt.u32.u64 	ms_r236, ms_rd105;
	setp.gt.u32 	ms_p33, ms_r3, 8;
	and.b32 	ms_r237, ms_r362, 65535;
	bfe.u32 	ms_r238, ms_r362, 13, 3;
	mad.lo.s32 	ms_r239, ms_r238, 29, 6;
	and.b32 	ms_r240, ms_r239, 31;
	selp.b32 	ms_r241, 0, ms_r240, ms_p33;
	sub.s32 	ms_r242, 5, ms_r230;
	shl.b32 	ms_r243, ms_r221, ms_r242;
	or.b32 	ms_r244, ms_r243, ms_r231;
	mad.lo.s32 	ms_r245, ms_r235, ms_r2, -1;
	shr.u32 	ms_r223, ms_r245, 9;
	bfind.u32 ms_r222, ms_r223;
	add.s32 	ms_r246, ms_r222, 1;
	and.b32 	ms_r247, ms_r246, 31;
	shl.b32 	ms_r248, ms_r220, ms_r247;
	not.b32 	ms_r249, ms_r248;
	and.b32 	ms_r250, ms_r244, ms_r249;
	shr.u32 	ms_r251, ms_r237, ms_r241;
	mov.u32 ms_r224, %%smid;
	mad.lo.s32 	ms_r252, ms_r250, ms_r236, ms_r224;
	and.b32 	ms_r253, ms_r252, ms_r251;
	mad.lo.s32 	ms_r254, ms_r253, 188, ms_r363;
	add.s32 	ms_r255, ms_r254, 12672;
	cvt.u64.u32 	ms_rd63, ms_r255;
	add.s64 	ms_rd60, ms_rd7, ms_rd63;
	ld.relaxed.gpu.global.u32 ms_r225, [ms_rd60];
	mov.u32 ms_r226, %%lanemask_lt;
	and.b32 	ms_r256, ms_r226, ms_r218;
	setp.ne.b32 	ms_p34, ms_r256, 0;
	mov.b64 	ms_rd106, 0;
	mov.b32 	ms_r364, 0;
	@ms_p34 bra 	memsys_BB24_4;
	setp.ne.b32 	ms_p35, ms_r225, 0;
	add.s32 	ms_r4, ms_r225, -1;
	mov.u32 ms_r257, %%nctaid.x;
	mov.u32 ms_r258, %%nctaid.y;
	mov.u32 ms_r259, %%nctaid.z;
	mul.lo.s32 	ms_r263, ms_r258, ms_r257;
	mul.lo.s32 	ms_r264, ms_r263, ms_r259;
	mov.u32 ms_r260, %%ntid.x;
	mov.u32 ms_r261, %%ntid.y;
	mov.u32 ms_r262, %%ntid.z;
	mul.lo.s32 	ms_r265, ms_r261, ms_r260;
	mul.lo.s32 	ms_r266, ms_r265, ms_r262;
	mul.wide.u32 	ms_rd64, ms_r266, ms_r264;
	setp.gt.u64 	ms_p36, ms_rd64, 131071;
	shr.u32 	ms_r267, ms_r4, 12;
	setp.le.u32 	ms_p37, ms_r267, ms_r33;
	or.pred 	ms_p38, ms_p37, ms_p36;
	and.pred 	ms_p39, ms_p35, ms_p38;
	@ms_p39 bra 	memsys_BB24_11;
	bra.uni 	memsys_BB24_4;
memsys_BB24_11:
	shl.b32 	ms_r268, ms_r4, 5;
	add.s32 	ms_r269, ms_r268, ms_r360;
	cvt.u64.u32 	ms_rd67, ms_r269;
	add.s64 	ms_rd65, ms_rd7, ms_rd67;
	cvt.u64.u32 	ms_rd68, ms_r3;
	shl.b64 	ms_rd69, ms_rd68, 40;
	or.b64 	ms_rd66, ms_rd69, ms_rd68;
	atom.acquire.gpu.global.add.u64 ms_rd106, [ms_rd65], ms_rd66;
	mov.b32 	ms_r364, ms_r225;
memsys_BB24_4:
	neg.s32 	ms_r273, ms_r218;
	and.b32 	ms_r271, ms_r218, ms_r273;
	bfind.u32 ms_r270, ms_r271;
	shfl.sync.idx.b32 ms_r272, ms_r364, ms_r270, 31, ms_r220;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r274}, ms_rd106; }
	and.b32 	ms_r365, ms_r274, -256;
	and.b32 	ms_r275, ms_r274, 127;
	add.s32 	ms_r276, ms_r1, 1;
	setp.eq.b32 	ms_p40, ms_r275, ms_r276;
	@ms_p40 bra 	memsys_BB24_52;
	bra.uni 	memsys_BB24_5;
memsys_BB24_52:
	cvt.u32.u64 	ms_r277, ms_rd106;
	max.u32 	ms_r278, ms_r216, ms_r277;
	sub.s32 	ms_r279, ms_r278, ms_r277;
	min.u32 	ms_r280, ms_r3, ms_r279;
	or.b32 	ms_r365, ms_r280, ms_r365;
memsys_BB24_5:
	mov.b32 	ms_r283, -1;
	shfl.sync.idx.b32 ms_r281, ms_r365, ms_r270, 31, ms_r283;
	mov.u32 ms_r282, %%lanemask_lt;
	add.s32 	ms_r5, ms_r272, -1;
	and.b32 	ms_r284, ms_r282, ms_r218;
	popc.b32 	ms_r6, ms_r284;
	and.b32 	ms_r7, ms_r281, 255;
	shr.u32 	ms_r285, ms_r281, 8;
	add.s32 	ms_r286, ms_r6, ms_r285;
	max.u32 	ms_r287, ms_r216, 1;
	rem.u32 	ms_r8, ms_r286, ms_r287;
	and.b32 	ms_r9, ms_r8, 63;
	min.u32 	ms_r10, ms_r9, ms_r6;
	setp.eq.b32 	ms_p41, ms_r10, 0;
	setp.gt.u32 	ms_p42, ms_r7, ms_r6;
	and.pred 	ms_p1, ms_p42, ms_p41;
	bar.warp.sync ms_r283;
	mov.b32 	ms_r366, 0;
	@ms_p1 bra 	memsys_BB24_6;
	bra.uni 	memsys_BB24_7;
memsys_BB24_6:
	sub.s32 	ms_r288, ms_r7, ms_r6;
	sub.s32 	ms_r289, ms_r216, ms_r8;
	min.u32 	ms_r290, ms_r289, ms_r288;
	neg.s32 	ms_r291, ms_r290;
	and.b32 	ms_r292, ms_r291, 31;
	shr.u32 	ms_r293, ms_r283, ms_r292;
	cvt.u64.u32 	ms_rd73, ms_r293;
	shl.b64 	ms_rd72, ms_rd73, ms_r9;
	add.s64 	ms_rd74, ms_rd104, ms_rd7;
	mul.wide.u32 	ms_rd75, ms_r5, 512;
	add.s64 	ms_rd76, ms_rd74, ms_rd75;
	shr.u32 	ms_r294, ms_r8, 3;
	and.b32 	ms_r295, ms_r294, 1016;
	cvt.u64.u32 	ms_rd77, ms_r295;
	add.s64 	ms_rd71, ms_rd76, ms_rd77;
	atom.acquire.gpu.global.or.b64 ms_rd70, [ms_rd71], ms_rd72;
	shr.u64 	ms_rd78, ms_rd70, ms_r9;
	cvt.u32.u64 	ms_r366, ms_rd78;
memsys_BB24_7:
	bar.warp.sync ms_r283;
	mov.u32 ms_r296, %%lanemask_lt;
	shl.b32 	ms_r302, ms_r296, 1;
	or.b32 	ms_r303, ms_r302, 1;
	selp.b32 	ms_r298, 1, 0, ms_p1;
	{ .reg .pred p; setp.ne.u32 p, ms_r298, 0; vote.sync.ballot.b32 ms_r297, p, ms_r283; }
	and.b32 	ms_r304, ms_r297, ms_r303;
	and.b32 	ms_r300, ms_r304, ms_r218;
	bfind.u32 ms_r299, ms_r300;
	shfl.sync.idx.b32 ms_r301, ms_r366, ms_r299, 31, ms_r283;
	@ms_p42 bra 	memsys_BB24_9;
	bra.uni 	memsys_BB24_8;
memsys_BB24_9:
	and.b32 	ms_r307, ms_r10, 31;
	shr.u32 	ms_r308, ms_r301, ms_r307;
	and.b32 	ms_r309, ms_r308, 1;
	setp.ne.b32 	ms_p43, ms_r309, 0;
	@ms_p43 bra 	memsys_BB24_31;
	bra.uni 	memsys_BB24_10;
memsys_BB24_31:
	shl.b32 	ms_r310, ms_r272, 4;
	or.b32 	ms_r311, ms_r310, 1;
	cvt.u64.u32 	ms_rd109, ms_r311;
	bra.uni 	memsys_BB24_32;
memsys_BB24_16:
	shr.u64 	ms_rd46, ms_rd107, 40;
	cvt.u32.u64 	ms_r205, ms_rd46;
	max.u32 	ms_r206, ms_r11, 1;
	rem.u32 	ms_r13, ms_r205, ms_r206;
	add.s32 	ms_r207, ms_r367, -1;
	and.b32 	ms_r208, ms_r13, 63;
	setp.eq.b32 	ms_p29, ms_r11, ms_r13;
	selp.b64 	ms_rd50, 4294967295, 1, ms_p29;
	shl.b64 	ms_rd49, ms_rd50, ms_r208;
	add.s64 	ms_rd51, ms_rd104, ms_rd7;
	mul.wide.u32 	ms_rd52, ms_r207, 512;
	add.s64 	ms_rd53, ms_rd51, ms_rd52;
	shr.u32 	ms_r209, ms_r13, 3;
	and.b32 	ms_r210, ms_r209, 1016;
	cvt.u64.u32 	ms_rd54, ms_r210;
	add.s64 	ms_rd48, ms_rd53, ms_rd54;
	atom.acquire.gpu.global.or.b64 ms_rd47, [ms_rd48], ms_rd49;
	shr.u64 	ms_rd55, ms_rd47, ms_r208;
	and.b64 	ms_rd56, ms_rd55, 1;
	setp.ne.b64 	ms_p30, ms_rd56, 0;
	not.pred 	ms_p31, ms_p30;
	@ms_p31 bra 	memsys_BB24_17;
	shl.b32 	ms_r211, ms_r367, 4;
	or.b32 	ms_r212, ms_r211, 1;
	cvt.u64.u32 	ms_rd109, ms_r212;
	bra.uni 	memsys_BB24_32;
memsys_BB24_8:
	shl.b32 	ms_r305, ms_r272, 4;
	or.b32 	ms_r306, ms_r305, 2;
	cvt.u64.u32 	ms_rd109, ms_r306;
	bra.uni 	memsys_BB24_32;
memsys_BB24_20:
	mov.u32 ms_r51, %%lanemask_lt;
	mov.u32 ms_r52, %%lanemask_ge;
	or.b32 	ms_r65, ms_r52, ms_r51;
	and.b32 	ms_r58, ms_r65, ms_r34;
	and.b32 	ms_r66, ms_r361, 48;
	mov.b64 	ms_rd17, 658663170978353152;
	shr.u64 	ms_rd18, ms_rd17, ms_r66;
	cvt.u32.u64 	ms_r67, ms_rd18;
	and.b32 	ms_r68, ms_r67, 8174;
	shr.u32 	ms_r54, ms_r68, ms_r359;
	bfind.u32 ms_r53, ms_r54;
	min.u32 	ms_r69, ms_r53, 5;
	mov.u32 ms_r55, %%laneid;
	shr.u32 	ms_r70, ms_r55, ms_r69;
	shl.b32 	ms_r71, ms_r70, 8;
	or.b32 	ms_r57, ms_r71, ms_r1;
	match.any.sync.b32 ms_r56, ms_r57, ms_r58;
	or.b32 	ms_r72, ms_r358, 4;
	add.s32 	ms_r73, ms_r359, 2;
	shl.b32 	ms_r14, ms_r72, ms_r73;
	popc.b32 	ms_r15, ms_r56;
	setp.gt.u32 	ms_p9, ms_r15, 4;
	selp.b32 	ms_r74, ms_r15, 2, ms_p9;
	mov.u32 ms_r59, %%warpid;
	cvt.u32.u64 	ms_r75, ms_rd105;
	setp.gt.u32 	ms_p10, ms_r15, 8;
	and.b32 	ms_r76, ms_r362, 65535;
	bfe.u32 	ms_r77, ms_r362, 13, 3;
	mad.lo.s32 	ms_r78, ms_r77, 29, 6;
	and.b32 	ms_r79, ms_r78, 31;
	selp.b32 	ms_r80, 0, ms_r79, ms_p10;
	sub.s32 	ms_r81, 5, ms_r69;
	shl.b32 	ms_r82, ms_r59, ms_r81;
	or.b32 	ms_r83, ms_r82, ms_r70;
	mad.lo.s32 	ms_r84, ms_r74, ms_r14, -1;
	shr.u32 	ms_r61, ms_r84, 9;
	bfind.u32 ms_r60, ms_r61;
	add.s32 	ms_r85, ms_r60, 1;
	and.b32 	ms_r86, ms_r85, 31;
	mov.b32 	ms_r87, -1;
	shl.b32 	ms_r88, ms_r87, ms_r86;
	not.b32 	ms_r89, ms_r88;
	and.b32 	ms_r90, ms_r83, ms_r89;
	shr.u32 	ms_r91, ms_r76, ms_r80;
	mov.u32 ms_r62, %%smid;
	mad.lo.s32 	ms_r92, ms_r90, ms_r75, ms_r62;
	and.b32 	ms_r93, ms_r92, ms_r91;
	mad.lo.s32 	ms_r94, ms_r93, 188, ms_r363;
	add.s32 	ms_r95, ms_r94, 12672;
	cvt.u64.u32 	ms_rd19, ms_r95;
	add.s64 	ms_rd16, ms_rd7, ms_rd19;
	ld.relaxed.gpu.global.u32 ms_r63, [ms_rd16];
	mov.u32 ms_r64, %%lanemask_lt;
	and.b32 	ms_r96, ms_r64, ms_r56;
	setp.ne.b32 	ms_p11, ms_r96, 0;
	mov.b64 	ms_rd108, 0;
	mov.b32 	ms_r368, 0;
	@ms_p11 bra 	memsys_BB24_22;
	setp.ne.b32 	ms_p12, ms_r63, 0;
	add.s32 	ms_r16, ms_r63, -1;
	mov.u32 ms_r97, %%nctaid.x;
	mov.u32 ms_r98, %%nctaid.y;
	mov.u32 ms_r99, %%nctaid.z;
	mul.lo.s32 	ms_r103, ms_r98, ms_r97;
	mul.lo.s32 	ms_r104, ms_r103, ms_r99;
	mov.u32 ms_r100, %%ntid.x;
	mov.u32 ms_r101, %%ntid.y;
	mov.u32 ms_r102, %%ntid.z;
	mul.lo.s32 	ms_r105, ms_r101, ms_r100;
	mul.lo.s32 	ms_r106, ms_r105, ms_r102;
	mul.wide.u32 	ms_rd20, ms_r106, ms_r104;
	setp.gt.u64 	ms_p13, ms_rd20, 131071;
	shr.u32 	ms_r107, ms_r16, 12;
	setp.le.u32 	ms_p14, ms_r107, ms_r33;
	or.pred 	ms_p15, ms_p14, ms_p13;
	and.pred 	ms_p16, ms_p12, ms_p15;
	@ms_p16 bra 	memsys_BB24_30;
	bra.uni 	memsys_BB24_22;
memsys_BB24_30:
	shl.b32 	ms_r108, ms_r16, 5;
	add.s32 	ms_r109, ms_r108, ms_r360;
	cvt.u64.u32 	ms_rd23, ms_r109;
	add.s64 	ms_rd21, ms_rd7, ms_rd23;
	cvt.u64.u32 	ms_rd24, ms_r15;
	shl.b64 	ms_rd25, ms_rd24, 40;
	or.b64 	ms_rd22, ms_rd25, ms_rd24;
	atom.acquire.gpu.global.add.u64 ms_rd108, [ms_rd21], ms_rd22;
	mov.b32 	ms_r368, ms_r63;
memsys_BB24_22:
	neg.s32 	ms_r113, ms_r56;
	and.b32 	ms_r111, ms_r56, ms_r113;
	bfind.u32 ms_r110, ms_r111;
	shfl.sync.idx.b32 ms_r112, ms_r368, ms_r110, 31, ms_r58;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r114}, ms_rd108; }
	and.b32 	ms_r369, ms_r114, -256;
	and.b32 	ms_r115, ms_r114, 127;
	add.s32 	ms_r116, ms_r1, 1;
	setp.eq.b32 	ms_p17, ms_r115, ms_r116;
	@ms_p17 bra 	memsys_BB24_54;
	bra.uni 	memsys_BB24_23;
memsys_BB24_54:
	cvt.u32.u64 	ms_r117, ms_rd108;
	max.u32 	ms_r118, ms_r54, ms_r117;
	sub.s32 	ms_r119, ms_r118, ms_r117;
	min.u32 	ms_r120, ms_r15, ms_r119;
	or.b32 	ms_r369, ms_r120, ms_r369;
memsys_BB24_23:
	shfl.sync.idx.b32 ms_r121, ms_r369, ms_r110, 31, ms_r58;
	mov.u32 ms_r122, %%lanemask_lt;
	add.s32 	ms_r17, ms_r112, -1;
	and.b32 	ms_r123, ms_r122, ms_r56;
	popc.b32 	ms_r18, ms_r123;
	and.b32 	ms_r19, ms_r121, 255;
	shr.u32 	ms_r124, ms_r121, 8;
	add.s32 	ms_r125, ms_r18, ms_r124;
	max.u32 	ms_r126, ms_r54, 1;
	rem.u32 	ms_r20, ms_r125, ms_r126;
	and.b32 	ms_r21, ms_r20, 63;
	min.u32 	ms_r22, ms_r21, ms_r18;
	setp.eq.b32 	ms_p18, ms_r22, 0;
	setp.gt.u32 	ms_p19, ms_r19, ms_r18;
	and.pred 	ms_p2, ms_p19, ms_p18;
	bar.warp.sync ms_r58;
	mov.b32 	ms_r370, 0;
	@ms_p2 bra 	memsys_BB24_24;
	bra.uni 	memsys_BB24_25;
memsys_BB24_24:
	sub.s32 	ms_r127, ms_r19, ms_r18;
	sub.s32 	ms_r128, ms_r54, ms_r20;
	min.u32 	ms_r129, ms_r128, ms_r127;
	neg.s32 	ms_r130, ms_r129;
	and.b32 	ms_r131, ms_r130, 31;
	mov.b32 	ms_r132, -1;
	shr.u32 	ms_r133, ms_r132, ms_r131;
	cvt.u64.u32 	ms_rd29, ms_r133;
	shl.b64 	ms_rd28, ms_rd29, ms_r21;
	add.s64 	ms_rd30, ms_rd104, ms_rd7;
	mul.wide.u32 	ms_rd31, ms_r17, 512;
	add.s64 	ms_rd32, ms_rd30, ms_rd31;
	shr.u32 	ms_r134, ms_r20, 3;
	and.b32 	ms_r135, ms_r134, 1016;
	cvt.u64.u32 	ms_rd33, ms_r135;
	add.s64 	ms_rd27, ms_rd32, ms_rd33;
	atom.acquire.gpu.global.or.b64 ms_rd26, [ms_rd27], ms_rd28;
	shr.u64 	ms_rd34, ms_rd26, ms_r21;
	cvt.u32.u64 	ms_r370, ms_rd34;
memsys_BB24_25:
	bar.warp.sync ms_r58;
	mov.u32 ms_r136, %%lanemask_lt;
	shl.b32 	ms_r142, ms_r136, 1;
	or.b32 	ms_r143, ms_r142, 1;
	selp.b32 	ms_r138, 1, 0, ms_p2;
	{ .reg .pred p; setp.ne.u32 p, ms_r138, 0; vote.sync.ballot.b32 ms_r137, p, ms_r58; }
	and.b32 	ms_r144, ms_r137, ms_r143;
	and.b32 	ms_r140, ms_r144, ms_r56;
	bfind.u32 ms_r139, ms_r140;
	shfl.sync.idx.b32 ms_r141, ms_r370, ms_r139, 31, ms_r58;
	@ms_p19 bra 	memsys_BB24_27;
	bra.uni 	memsys_BB24_26;
memsys_BB24_27:
	and.b32 	ms_r147, ms_r22, 31;
	shr.u32 	ms_r148, ms_r141, ms_r147;
	and.b32 	ms_r149, ms_r148, 1;
	setp.ne.b32 	ms_p20, ms_r149, 0;
	@ms_p20 bra 	memsys_BB24_29;
	bra.uni 	memsys_BB24_28;
memsys_BB24_29:
	shl.b32 	ms_r150, ms_r112, 4;
	or.b32 	ms_r151, ms_r150, 1;
	cvt.u64.u32 	ms_rd109, ms_r151;
	bra.uni 	memsys_BB24_32;
memsys_BB24_17:
	cvt.u64.u32 	ms_rd1, ms_r207;
	shl.b64 	ms_rd57, ms_rd1, 16;
	add.s64 	ms_rd58, ms_rd57, ms_rd10;
	mul.wide.u32 	ms_rd59, ms_r13, ms_r12;
	add.s64 	ms_rd109, ms_rd58, ms_rd59;
	bra.uni 	memsys_BB24_32;
memsys_BB24_10:
	mul.wide.u32 	ms_rd79, ms_r5, 65536;
	add.s64 	ms_rd80, ms_rd79, ms_rd10;
	mul.wide.u32 	ms_rd81, ms_r8, ms_r2;
	add.s64 	ms_rd109, ms_rd80, ms_rd81;
	bra.uni 	memsys_BB24_32;
memsys_BB24_26:
	shl.b32 	ms_r145, ms_r112, 4;
	or.b32 	ms_r146, ms_r145, 2;
	cvt.u64.u32 	ms_rd109, ms_r146;
	bra.uni 	memsys_BB24_32;
memsys_BB24_28:
	mul.wide.u32 	ms_rd35, ms_r17, 65536;
	add.s64 	ms_rd36, ms_rd35, ms_rd10;
	mul.wide.u32 	ms_rd37, ms_r20, ms_r14;
	add.s64 	ms_rd109, ms_rd36, ms_rd37;
memsys_BB24_32:
	setp.eq.b32 	ms_p44, ms_r32, 0;
	and.b64 	ms_rd82, ms_rd109, 15;
	setp.ne.b64 	ms_p45, ms_rd82, 0;
	or.pred 	ms_p46, ms_p44, ms_p45;
	@ms_p46 bra 	memsys_BB24_51;
	or.b32 	ms_r313, ms_r358, 4;
	add.s32 	ms_r314, ms_r359, 2;
	shl.b32 	ms_r374, ms_r313, ms_r314;
	activemask.b32 ms_r312;
	setp.ne.b32 	ms_p47, ms_r312, -1;
	@ms_p47 bra 	memsys_BB24_38;
	bra.uni 	memsys_BB24_34;
memsys_BB24_38:
	add.s32 	ms_r315, ms_r312, -1;
	and.b32 	ms_r316, ms_r312, ms_r315;
	setp.eq.b32 	ms_p48, ms_r316, 0;
	mov.pred 	ms_p61, -1;
	mov.b32 	ms_r373, 0;
	mov.b64 	ms_rd110, 1;
	@ms_p48 bra 	memsys_BB24_43;
	mov.u32 ms_r317, %%laneid;
	cvt.u64.u32 	ms_rd83, ms_r317;
	{ .reg .pred p; .reg .b32 peers; match.all.sync.b64 peers|p, ms_rd83, ms_r312; selp.u32 ms_r318, 1, 0, p; }
	setp.ne.b32 	ms_p49, ms_r318, 0;
	@ms_p49 bra 	memsys_BB24_43;
	mov.u32 ms_r319, %%lanemask_lt;
	mov.u32 ms_r320, %%lanemask_ge;
	or.b32 	ms_r322, ms_r320, ms_r319;
	and.b32 	ms_r372, ms_r322, ms_r312;
	shr.u32 	ms_r24, ms_r374, 4;
	cvt.u64.u32 	ms_rd84, ms_r24;
	match.all.sync.b64 ms_r321, ms_rd84, ms_r372;
	setp.ne.b32 	ms_p50, ms_r321, 0;
	@ms_p50 bra 	memsys_BB24_42;
	mov.u32 ms_r323, %%laneid;
	and.b32 	ms_r324, ms_r323, 31;
	mov.b32 	ms_r325, 1;
	shl.b32 	ms_r372, ms_r325, ms_r324;
memsys_BB24_42:
	popc.b32 	ms_r327, ms_r372;
	mul.lo.s32 	ms_r328, ms_r327, ms_r24;
	mov.u32 ms_r326, %%lanemask_lt;
	and.b32 	ms_r329, ms_r326, ms_r372;
	setp.eq.b32 	ms_p61, ms_r329, 0;
	shl.b32 	ms_r374, ms_r328, 4;
	cvt.u64.u32 	ms_rd110, ms_r327;
	bra.uni 	memsys_BB24_43;
memsys_BB24_34:
	shr.u32 	ms_r23, ms_r374, 4;
	cvt.u64.u32 	ms_rd85, ms_r23;
	mov.b32 	ms_r335, -1;
	match.all.sync.b64 ms_r330, ms_rd85, ms_r335;
	setp.ne.b32 	ms_p51, ms_r330, 0;
	@ms_p51 bra 	memsys_BB24_36;
	bra.uni 	memsys_BB24_35;
memsys_BB24_36:
	shl.b32 	ms_r371, ms_r23, 5;
	bra.uni 	memsys_BB24_37;
memsys_BB24_35:
	mov.u32 ms_r331, %%laneid;
	mov.u32 ms_r332, %%laneid;
	xor.b32 	ms_r334, ms_r332, 1;
	shfl.sync.idx.b32 ms_r333, ms_r23, ms_r334, 31, ms_r335;
	add.s32 	ms_r338, ms_r333, ms_r23;
	mov.u32 ms_r336, %%laneid;
	xor.b32 	ms_r339, ms_r336, 2;
	shfl.sync.idx.b32 ms_r337, ms_r338, ms_r339, 31, ms_r335;
	add.s32 	ms_r342, ms_r337, ms_r338;
	mov.u32 ms_r340, %%laneid;
	xor.b32 	ms_r343, ms_r340, 4;
	shfl.sync.idx.b32 ms_r341, ms_r342, ms_r343, 31, ms_r335;
	add.s32 	ms_r346, ms_r341, ms_r342;
	mov.u32 ms_r344, %%laneid;
	xor.b32 	ms_r347, ms_r344, 8;
	shfl.sync.idx.b32 ms_r345, ms_r346, ms_r347, 31, ms_r335;
	add.s32 	ms_r350, ms_r345, ms_r346;
	mov.u32 ms_r348, %%laneid;
	xor.b32 	ms_r351, ms_r348, 16;
	shfl.sync.idx.b32 ms_r349, ms_r350, ms_r351, 31, ms_r335;
	add.s32 	ms_r371, ms_r349, ms_r350;
memsys_BB24_37:
	mov.u32 ms_r352, %%lanemask_lt;
	setp.eq.b32 	ms_p61, ms_r352, 0;
	shr.u32 	ms_r373, ms_r371, 18;
	shl.b32 	ms_r374, ms_r371, 4;
	mov.b64 	ms_rd110, 32;
memsys_BB24_43:
	not.pred 	ms_p52, ms_p61;
	@ms_p52 bra 	memsys_BB24_51;
	and.b32 	ms_r354, ms_r374, 4194288;
	cvt.u64.u32 	ms_rd88, ms_r354;
	mov.u32 ms_r353, %%smid;
	shl.b32 	ms_r355, ms_r353, 7;
	and.b32 	ms_r356, ms_r355, 3968;
	add.s32 	ms_r357, ms_r356, 384;
	cvt.u64.u32 	ms_rd92, ms_r357;
	add.s64 	ms_rd93, ms_rd7, ms_rd92;
	add.s64 	ms_rd87, ms_rd93, 8192;
	atom.relaxed.gpu.global.add.u64 ms_rd86, [ms_rd87], ms_rd88;
	add.s64 	ms_rd90, ms_rd93, 8;
	ld.relaxed.gpu.global.u64 ms_rd89, [ms_rd90];
	add.s64 	ms_rd91, ms_rd93, 4096;
	red.relaxed.gpu.global.add.u64 [ms_rd91], ms_rd110;
	setp.ne.b32 	ms_p53, ms_r373, 0;
	@ms_p53 bra 	memsys_BB24_55;
	bra.uni 	memsys_BB24_45;
memsys_BB24_55:
	cvt.u64.u32 	ms_rd95, ms_r373;
	add.s64 	ms_rd94, ms_rd93, 4112;
	red.relaxed.gpu.global.add.u64 [ms_rd94], ms_rd95;
memsys_BB24_45:
	add.s64 	ms_rd2, ms_rd86, ms_rd88;
	add.s64 	ms_rd96, ms_rd86, -131072;
	setp.lt.u64 	ms_p54, ms_rd96, -262144;
	add.s64 	ms_rd3, ms_rd2, 131072;
	setp.lt.u64 	ms_p55, ms_rd3, 262144;
	or.pred 	ms_p56, ms_p54, ms_p55;
	@ms_p56 bra 	memsys_BB24_46;
	bra.uni 	memsys_BB24_48;
memsys_BB24_46:
	setp.gt.s64 	ms_p59, ms_rd2, ms_rd89;
	and.pred 	ms_p60, ms_p55, ms_p59;
	@ms_p60 bra 	memsys_BB24_47;
	bra.uni 	memsys_BB24_51;
memsys_BB24_47:
	red.relaxed.gpu.global.max.u64 [ms_rd90], ms_rd2;
	bra.uni 	memsys_BB24_51;
memsys_BB24_48:
	mov.b64 	ms_rd98, 0;
	atom.relaxed.gpu.global.exch.b64 ms_rd97, [ms_rd87], ms_rd98;
	setp.lt.s64 	ms_p57, ms_rd97, 1;
	@ms_p57 bra 	memsys_BB24_56;
	add.s64 	ms_rd100, ms_rd7, 312;
	ld.relaxed.gpu.global.u64 ms_rd99, [ms_rd100];
	add.s64 	ms_rd102, ms_rd7, 304;
	atom.relaxed.gpu.global.add.u64 ms_rd101, [ms_rd102], ms_rd97;
	add.s64 	ms_rd4, ms_rd101, ms_rd97;
	setp.gt.s64 	ms_p58, ms_rd4, ms_rd99;
	@ms_p58 bra 	memsys_BB24_50;
	bra.uni 	memsys_BB24_51;
memsys_BB24_50:
	red.relaxed.gpu.global.max.u64 [ms_rd100], ms_rd4;
	bra.uni 	memsys_BB24_51;
memsys_BB24_56:
	add.s64 	ms_rd103, ms_rd7, 304;
	red.relaxed.gpu.global.add.u64 [ms_rd103], ms_rd97;
memsys_BB24_51:
	mov.b64 %0, ms_rd109;
	bra memsys_end;
memsys_end:
})"
    : "=l"(result) : "l"(a), "l"(NRT_binding_3) : "memory");
  return result;
}

__device__ __forceinline__ unsigned memsys::detail::stage_rejoin(size_t a) {
  unsigned result;
  asm volatile(R"({
	.reg .pred 	ms_p<6>;
	.reg .b32 	ms_r<11>;
	cvt.u32.u64 ms_r4, %1;
	mov.u32 ms_r2, %%lanemask_lt;
	mov.u32 ms_r3, %%lanemask_ge;
	setp.ne.b32 	ms_p1, ms_r4, -1;
	@ms_p1 bra 	memsys_BB29_5;
	bra.uni 	memsys_BB29_1;
memsys_BB29_5:
	or.b32 	ms_r5, ms_r3, ms_r2;
	and.b32 	ms_r1, ms_r5, ms_r4;
	setp.ne.b32 	ms_p2, ms_r1, 0;
	@ms_p2 bra 	memsys_BB29_7;
	bra.uni 	memsys_BB29_6;
memsys_BB29_7:
	bar.warp.sync ms_r1;
	bra.uni 	memsys_BB29_6;
memsys_BB29_1:
	activemask.b32 ms_r6;
	setp.eq.b32 	ms_p3, ms_r6, -1;
	@ms_p3 bra 	memsys_BB29_6;
	mov.b32 	ms_r7, -1;
	bar.warp.sync ms_r7;
	activemask.b32 ms_r8;
	setp.eq.b32 	ms_p4, ms_r8, -1;
	@ms_p4 bra 	memsys_BB29_6;
	bar.warp.sync ms_r7;
	activemask.b32 ms_r9;
	setp.eq.b32 	ms_p5, ms_r9, -1;
	@ms_p5 bra 	memsys_BB29_6;
	mov.b32 	ms_r10, -1;
	bar.warp.sync ms_r10;
memsys_BB29_6:
	bra memsys_end;
memsys_end:
})"
    : "=r"(result) : "l"(a) : "memory");
  return result;
}

__device__ __forceinline__ unsigned memsys::detail::stage_free(size_t a) {
  unsigned result;
  asm volatile(R"({
	.reg .pred 	ms_p<90>;
	.reg .b16 	ms_rs<4>;
	.reg .b32 	ms_r<336>;
	.reg .b64 	ms_rd<178>;
	cvt.u64.u64 ms_rd7, %1;
	setp.eq.b64 	ms_p3, ms_rd7, 0;
	mov.b32 	ms_r335, 0;
	@ms_p3 bra 	memsys_BB27_93;
	mov.u32 ms_r21, %%smid;
	cvta.to.global.u64 ms_rd8, %2;
	shl.b32 	ms_r24, ms_r21, 7;
	and.b32 	ms_r25, ms_r24, 3968;
	cvt.u64.u32 	ms_rd14, ms_r25;
	add.s64 	ms_rd10, ms_rd8, ms_rd14;
	ld.global.nc.v2.u64 {ms_rd9, ms_rd12}, [ms_rd10];
	ld.global.nc.v2.u64 {ms_rd13, ms_rd11}, [ms_rd10+16];
	mov.u32 ms_r22, %%lanemask_lt;
	shr.u32 	ms_r26, ms_r22, 31;
	cvt.u64.u32 	ms_rd15, ms_r26;
	add.s64 	ms_rd1, ms_rd7, ms_rd15;
	activemask.b32 ms_r23;
	setp.ne.b32 	ms_p4, ms_r23, -1;
	shr.u64 	ms_rd173, ms_rd12, 32;
	cvt.u32.u64 	ms_r310, ms_rd11;
	shr.u64 	ms_rd174, ms_rd11, 32;
	sub.s64 	ms_rd175, ms_rd1, ms_rd13;
	and.b64 	ms_rd176, ms_rd12, 4294967295;
	@ms_p4 bra 	memsys_BB27_25;
	bra.uni 	memsys_BB27_2;
memsys_BB27_25:
	add.s32 	ms_r27, ms_r23, -1;
	and.b32 	ms_r28, ms_r23, ms_r27;
	setp.eq.b32 	ms_p5, ms_r28, 0;
	@ms_p5 bra 	memsys_BB27_27;
	mov.u32 ms_r29, %%laneid;
	cvt.u64.u32 	ms_rd16, ms_r29;
	{ .reg .pred p; .reg .b32 peers; match.all.sync.b64 peers|p, ms_rd16, ms_r23; selp.u32 ms_r30, 1, 0, p; }
	setp.eq.b32 	ms_p6, ms_r30, 0;
	@ms_p6 bra 	memsys_BB27_48;
memsys_BB27_27:
	shr.u64 	ms_rd3, ms_rd175, 16;
	setp.ge.u64 	ms_p31, ms_rd3, ms_rd176;
	fence.acq_rel.gpu;
	mov.b32 	ms_r319, -1;
	mov.b32 	ms_r317, 47;
	mov.b32 	ms_r330, 0;
	mov.b32 	ms_r318, ms_r330;
	@ms_p31 bra 	memsys_BB27_29;
	cvt.u32.u64 	ms_r319, ms_rd3;
	mov.u32 ms_r119, %%smid;
	shl.b32 	ms_r121, ms_r119, 7;
	and.b32 	ms_r122, ms_r121, 3968;
	add.s32 	ms_r123, ms_r122, 384;
	cvt.u64.u32 	ms_rd66, ms_r123;
	add.s64 	ms_rd62, ms_rd9, ms_rd66;
	ld.relaxed.gpu.global.u32 ms_r120, [ms_rd62];
	shl.b64 	ms_rd67, ms_rd3, 5;
	add.s64 	ms_rd68, ms_rd67, ms_rd11;
	and.b64 	ms_rd69, ms_rd68, 4294967295;
	add.s64 	ms_rd64, ms_rd69, ms_rd9;
	mov.b64 	ms_rd65, -1;
	atom.acquire.gpu.global.add.u64 ms_rd63, [ms_rd64], ms_rd65;
	cvt.u32.u64 	ms_r318, ms_rd63;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r124}, ms_rd63; }
	and.b32 	ms_r125, ms_r124, 127;
	shl.b32 	ms_r126, ms_r120, 8;
	or.b32 	ms_r330, ms_r125, ms_r126;
	and.b64 	ms_rd70, ms_rd63, 549755813888;
	setp.eq.b64 	ms_p32, ms_rd70, 0;
	selp.b32 	ms_r317, 47, 48, ms_p32;
memsys_BB27_29:
	and.b32 	ms_r329, ms_r330, 255;
	add.s32 	ms_r328, ms_r329, -1;
	setp.lt.u32 	ms_p33, ms_r328, 47;
	mov.b32 	ms_r128, 15;
	bfind.u32 ms_r127, ms_r128;
	add.s32 	ms_r129, ms_r127, -2;
	shl.b32 	ms_r130, ms_r129, 2;
	and.b32 	ms_r131, ms_r129, 31;
	shr.u32 	ms_r132, ms_r128, ms_r131;
	add.s32 	ms_r133, ms_r130, ms_r132;
	add.s32 	ms_r134, ms_r133, -11;
	min.u32 	ms_r135, ms_r134, 32;
	selp.b32 	ms_r8, ms_r328, ms_r135, ms_p33;
	setp.gt.u32 	ms_p34, ms_r8, 32;
	@ms_p34 bra 	memsys_BB27_31;
	bra.uni 	memsys_BB27_30;
memsys_BB27_31:
	sub.s32 	ms_r320, 48, ms_r8;
	bra.uni 	memsys_BB27_32;
memsys_BB27_2:
	shr.u64 	ms_rd2, ms_rd175, 16;
	setp.ge.u64 	ms_p49, ms_rd2, ms_rd176;
	setp.lt.u64 	ms_p50, ms_rd2, ms_rd176;
	mov.b32 	ms_r177, -1;
	bar.warp.sync ms_r177;
	fence.acq_rel.gpu;
	cvt.u32.u64 	ms_r178, ms_rd2;
	selp.b32 	ms_r176, ms_r178, -1, ms_p50;
	match.any.sync.b32 ms_r175, ms_r176, ms_r177;
	mov.pred 	ms_p1, 0;
	mov.b32 	ms_r312, 47;
	mov.b32 	ms_r311, 0;
	mov.b32 	ms_r313, ms_r311;
	@ms_p49 bra 	memsys_BB27_4;
	mov.u32 ms_r179, %%lanemask_lt;
	and.b32 	ms_r180, ms_r179, ms_r175;
	setp.eq.b32 	ms_p51, ms_r180, 0;
	mov.b32 	ms_r313, ms_r311;
	@ms_p51 bra 	memsys_BB27_94;
	bra.uni 	memsys_BB27_4;
memsys_BB27_94:
	mov.u32 ms_r181, %%smid;
	shl.b32 	ms_r183, ms_r181, 7;
	and.b32 	ms_r184, ms_r183, 3968;
	add.s32 	ms_r185, ms_r184, 384;
	cvt.u64.u32 	ms_rd111, ms_r185;
	add.s64 	ms_rd107, ms_rd9, ms_rd111;
	ld.relaxed.gpu.global.u32 ms_r182, [ms_rd107];
	popc.b32 	ms_r186, ms_r175;
	shl.b64 	ms_rd112, ms_rd2, 5;
	add.s64 	ms_rd113, ms_rd112, ms_rd11;
	and.b64 	ms_rd114, ms_rd113, 4294967295;
	add.s64 	ms_rd109, ms_rd9, ms_rd114;
	cvt.u64.u32 	ms_rd115, ms_r186;
	neg.s64 	ms_rd110, ms_rd115;
	atom.acquire.gpu.global.add.u64 ms_rd108, [ms_rd109], ms_rd110;
	cvt.u32.u64 	ms_r313, ms_rd108;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r187}, ms_rd108; }
	and.b32 	ms_r188, ms_r187, 127;
	shl.b32 	ms_r189, ms_r182, 8;
	or.b32 	ms_r311, ms_r188, ms_r189;
	and.b64 	ms_rd116, ms_rd108, 549755813888;
	setp.eq.b64 	ms_p52, ms_rd116, 0;
	selp.b32 	ms_r312, 47, 48, ms_p52;
	mov.pred 	ms_p1, -1;
memsys_BB27_4:
	neg.s32 	ms_r194, ms_r175;
	and.b32 	ms_r191, ms_r175, ms_r194;
	bfind.u32 ms_r190, ms_r191;
	shfl.sync.idx.b32 ms_r330, ms_r311, ms_r190, 31, ms_r177;
	and.b32 	ms_r329, ms_r330, 255;
	add.s32 	ms_r328, ms_r329, -1;
	setp.lt.u32 	ms_p53, ms_r328, 47;
	mov.b32 	ms_r193, 15;
	bfind.u32 ms_r192, ms_r193;
	add.s32 	ms_r195, ms_r192, -2;
	shl.b32 	ms_r196, ms_r195, 2;
	and.b32 	ms_r197, ms_r195, 31;
	shr.u32 	ms_r198, ms_r193, ms_r197;
	add.s32 	ms_r199, ms_r196, ms_r198;
	add.s32 	ms_r200, ms_r199, -11;
	min.u32 	ms_r201, ms_r200, 32;
	selp.b32 	ms_r1, ms_r328, ms_r201, ms_p53;
	cvt.u32.u64 	ms_r202, ms_rd175;
	and.b32 	ms_r2, ms_r202, 65535;
	setp.gt.u32 	ms_p54, ms_r1, 32;
	@ms_p54 bra 	memsys_BB27_6;
	bra.uni 	memsys_BB27_5;
memsys_BB27_6:
	sub.s32 	ms_r314, 48, ms_r1;
	bra.uni 	memsys_BB27_7;
memsys_BB27_30:
	shl.b32 	ms_r137, ms_r8, 4;
	and.b32 	ms_r138, ms_r137, 48;
	mov.b64 	ms_rd71, 658663170978353152;
	shr.u64 	ms_rd72, ms_rd71, ms_r138;
	cvt.u32.u64 	ms_r139, ms_rd72;
	and.b32 	ms_r140, ms_r139, 8174;
	shr.u32 	ms_r141, ms_r8, 2;
	shr.u32 	ms_r320, ms_r140, ms_r141;
memsys_BB27_32:
	@ms_p33 bra 	memsys_BB27_34;
	bra.uni 	memsys_BB27_33;
memsys_BB27_34:
	cvt.u32.u64 	ms_r136, ms_rd175;
	and.b32 	ms_r9, ms_r136, 65535;
	mad.lo.s32 	ms_r142, ms_r320, ms_r9, 65535;
	shr.u32 	ms_r143, ms_r142, 16;
	add.s64 	ms_rd75, ms_rd174, ms_rd9;
	mul.wide.u32 	ms_rd76, ms_r319, 512;
	add.s64 	ms_rd77, ms_rd75, ms_rd76;
	shr.u32 	ms_r144, ms_r142, 19;
	and.b32 	ms_r145, ms_r144, 8184;
	cvt.u64.u32 	ms_rd78, ms_r145;
	add.s64 	ms_rd73, ms_rd77, ms_rd78;
	bfe.u32 	ms_r146, ms_r142, 16, 6;
	mov.b64 	ms_rd79, -2;
	shl.b64 	ms_rd80, ms_rd79, ms_r146;
	neg.s32 	ms_r147, ms_r143;
	and.b32 	ms_r148, ms_r147, 63;
	shr.u64 	ms_rd81, ms_rd79, ms_r148;
	or.b64 	ms_rd74, ms_rd80, ms_rd81;
	red.relaxed.gpu.global.and.b64 [ms_rd73], ms_rd74;
	@ms_p31 bra 	memsys_BB27_71;
	bra.uni 	memsys_BB27_35;
memsys_BB27_33:
	setp.lt.u64 	ms_p35, ms_rd3, ms_rd176;
	@ms_p35 bra 	memsys_BB27_35;
	bra.uni 	memsys_BB27_71;
memsys_BB27_35:
	setp.gt.u32 	ms_p36, ms_r328, 46;
	@ms_p36 bra 	memsys_BB27_41;
	setp.gt.u32 	ms_p37, ms_r329, 33;
	@ms_p37 bra 	memsys_BB27_38;
	bra.uni 	memsys_BB27_37;
memsys_BB27_38:
	sub.s32 	ms_r321, 49, ms_r329;
	bra.uni 	memsys_BB27_39;
memsys_BB27_5:
	shl.b32 	ms_r203, ms_r1, 4;
	and.b32 	ms_r204, ms_r203, 48;
	mov.b64 	ms_rd117, 658663170978353152;
	shr.u64 	ms_rd118, ms_rd117, ms_r204;
	cvt.u32.u64 	ms_r205, ms_rd118;
	and.b32 	ms_r206, ms_r205, 8174;
	shr.u32 	ms_r207, ms_r1, 2;
	shr.u32 	ms_r314, ms_r206, ms_r207;
memsys_BB27_7:
	mad.lo.s32 	ms_r3, ms_r314, ms_r2, 65535;
	shr.u32 	ms_r213, ms_r3, 16;
	mov.u32 ms_r208, %%lanemask_lt;
	and.b32 	ms_r218, ms_r208, ms_r175;
	setp.eq.b32 	ms_p55, ms_r218, 0;
	mov.u32 ms_r209, %%lanemask_lt;
	and.b32 	ms_r211, ms_r209, ms_r175;
	bfind.u32 ms_r210, ms_r211;
	mov.b32 	ms_r214, -1;
	shfl.sync.idx.b32 ms_r212, ms_r213, ms_r210, 31, ms_r214;
	add.s32 	ms_r219, ms_r212, 1;
	setp.ne.b32 	ms_p56, ms_r213, ms_r219;
	bfe.u32 	ms_r4, ms_r3, 16, 6;
	setp.eq.b32 	ms_p57, ms_r4, 0;
	or.pred 	ms_p58, ms_p55, ms_p57;
	or.pred 	ms_p59, ms_p58, ms_p56;
	mov.u32 ms_r215, %%lanemask_lt;
	selp.b32 	ms_r217, 1, 0, ms_p59;
	{ .reg .pred p; setp.ne.u32 p, ms_r217, 0; vote.sync.ballot.b32 ms_r216, p, ms_r214; }
	@ms_p59 bra 	memsys_BB27_10;
	bra.uni 	memsys_BB27_8;
memsys_BB27_10:
	@ms_p53 bra 	memsys_BB27_98;
	bra.uni 	memsys_BB27_11;
memsys_BB27_98:
	not.b32 	ms_r220, ms_r215;
	and.b32 	ms_r221, ms_r175, ms_r220;
	add.s32 	ms_r222, ms_r221, -1;
	and.b32 	ms_r223, ms_r222, ms_r216;
	and.b32 	ms_r224, ms_r223, ms_r221;
	add.s32 	ms_r225, ms_r224, -1;
	not.b32 	ms_r226, ms_r223;
	and.b32 	ms_r227, ms_r225, ms_r226;
	and.b32 	ms_r228, ms_r227, ms_r221;
	popc.b32 	ms_r5, ms_r228;
	add.s64 	ms_rd121, ms_rd174, ms_rd9;
	mul.wide.u32 	ms_rd122, ms_r176, 512;
	add.s64 	ms_rd123, ms_rd121, ms_rd122;
	shr.u32 	ms_r229, ms_r3, 19;
	and.b32 	ms_r230, ms_r229, 8184;
	cvt.u64.u32 	ms_rd124, ms_r230;
	add.s64 	ms_rd119, ms_rd123, ms_rd124;
	neg.s32 	ms_r231, ms_r5;
	and.b32 	ms_r232, ms_r231, 31;
	mov.b32 	ms_r233, -1;
	shr.u32 	ms_r234, ms_r233, ms_r232;
	cvt.u64.u32 	ms_rd125, ms_r234;
	shl.b64 	ms_rd126, ms_rd125, ms_r4;
	not.b64 	ms_rd120, ms_rd126;
	red.relaxed.gpu.global.and.b64 [ms_rd119], ms_rd120;
memsys_BB27_8:
	@ms_p1 bra 	memsys_BB27_9;
	bra.uni 	memsys_BB27_71;
memsys_BB27_9:
	selp.b32 	ms_r315, 1, 0, ms_p53;
	bra.uni 	memsys_BB27_12;
memsys_BB27_48:
	mov.u32 ms_r31, %%lanemask_lt;
	mov.u32 ms_r32, %%lanemask_ge;
	or.b32 	ms_r35, ms_r32, ms_r31;
	and.b32 	ms_r11, ms_r35, ms_r23;
	shr.u64 	ms_rd4, ms_rd175, 16;
	setp.ge.u64 	ms_p7, ms_rd4, ms_rd176;
	setp.lt.u64 	ms_p8, ms_rd4, ms_rd176;
	bar.warp.sync ms_r11;
	fence.acq_rel.gpu;
	cvt.u32.u64 	ms_r36, ms_rd4;
	selp.b32 	ms_r34, ms_r36, -1, ms_p8;
	match.any.sync.b32 ms_r33, ms_r34, ms_r11;
	mov.pred 	ms_p2, 0;
	mov.b32 	ms_r323, 47;
	mov.b32 	ms_r322, 0;
	mov.b32 	ms_r324, ms_r322;
	@ms_p7 bra 	memsys_BB27_50;
	mov.u32 ms_r37, %%lanemask_lt;
	and.b32 	ms_r38, ms_r37, ms_r33;
	setp.eq.b32 	ms_p9, ms_r38, 0;
	mov.b32 	ms_r324, ms_r322;
	@ms_p9 bra 	memsys_BB27_95;
	bra.uni 	memsys_BB27_50;
memsys_BB27_95:
	mov.u32 ms_r39, %%smid;
	shl.b32 	ms_r41, ms_r39, 7;
	and.b32 	ms_r42, ms_r41, 3968;
	add.s32 	ms_r43, ms_r42, 384;
	cvt.u64.u32 	ms_rd21, ms_r43;
	add.s64 	ms_rd17, ms_rd9, ms_rd21;
	ld.relaxed.gpu.global.u32 ms_r40, [ms_rd17];
	popc.b32 	ms_r44, ms_r33;
	shl.b64 	ms_rd22, ms_rd4, 5;
	add.s64 	ms_rd23, ms_rd22, ms_rd11;
	and.b64 	ms_rd24, ms_rd23, 4294967295;
	add.s64 	ms_rd19, ms_rd9, ms_rd24;
	cvt.u64.u32 	ms_rd25, ms_r44;
	neg.s64 	ms_rd20, ms_rd25;
	atom.acquire.gpu.global.add.u64 ms_rd18, [ms_rd19], ms_rd20;
	cvt.u32.u64 	ms_r324, ms_rd18;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r45}, ms_rd18; }
	and.b32 	ms_r46, ms_r45, 127;
	shl.b32 	ms_r47, ms_r40, 8;
	or.b32 	ms_r322, ms_r46, ms_r47;
	and.b64 	ms_rd26, ms_rd18, 549755813888;
	setp.eq.b64 	ms_p10, ms_rd26, 0;
	selp.b32 	ms_r323, 47, 48, ms_p10;
	mov.pred 	ms_p2, -1;
memsys_BB27_50:
	neg.s32 	ms_r52, ms_r33;
	and.b32 	ms_r49, ms_r33, ms_r52;
	bfind.u32 ms_r48, ms_r49;
	shfl.sync.idx.b32 ms_r330, ms_r322, ms_r48, 31, ms_r11;
	and.b32 	ms_r329, ms_r330, 255;
	add.s32 	ms_r328, ms_r329, -1;
	setp.lt.u32 	ms_p11, ms_r328, 47;
	mov.b32 	ms_r51, 15;
	bfind.u32 ms_r50, ms_r51;
	add.s32 	ms_r53, ms_r50, -2;
	shl.b32 	ms_r54, ms_r53, 2;
	and.b32 	ms_r55, ms_r53, 31;
	shr.u32 	ms_r56, ms_r51, ms_r55;
	add.s32 	ms_r57, ms_r54, ms_r56;
	add.s32 	ms_r58, ms_r57, -11;
	min.u32 	ms_r59, ms_r58, 32;
	selp.b32 	ms_r12, ms_r328, ms_r59, ms_p11;
	cvt.u32.u64 	ms_r60, ms_rd175;
	and.b32 	ms_r13, ms_r60, 65535;
	setp.gt.u32 	ms_p12, ms_r12, 32;
	@ms_p12 bra 	memsys_BB27_52;
	bra.uni 	memsys_BB27_51;
memsys_BB27_52:
	sub.s32 	ms_r325, 48, ms_r12;
	bra.uni 	memsys_BB27_53;
memsys_BB27_11:
	mov.b32 	ms_r315, 0;
	@ms_p1 bra 	memsys_BB27_12;
	bra.uni 	memsys_BB27_71;
memsys_BB27_12:
	popc.b32 	ms_r6, ms_r175;
	setp.eq.b32 	ms_p60, ms_r315, 0;
	@ms_p60 bra 	memsys_BB27_18;
	setp.gt.u32 	ms_p61, ms_r328, 32;
	@ms_p61 bra 	memsys_BB27_15;
	bra.uni 	memsys_BB27_14;
memsys_BB27_15:
	sub.s32 	ms_r316, 49, ms_r329;
	bra.uni 	memsys_BB27_16;
memsys_BB27_37:
	shl.b32 	ms_r149, ms_r328, 4;
	and.b32 	ms_r150, ms_r149, 48;
	mov.b64 	ms_rd82, 658663170978353152;
	shr.u64 	ms_rd83, ms_rd82, ms_r150;
	cvt.u32.u64 	ms_r151, ms_rd83;
	and.b32 	ms_r152, ms_r151, 8174;
	shr.u32 	ms_r153, ms_r328, 2;
	shr.u32 	ms_r321, ms_r152, ms_r153;
memsys_BB27_39:
	setp.ne.b32 	ms_p38, ms_r318, ms_r321;
	@ms_p38 bra 	memsys_BB27_41;
	setp.eq.b32 	ms_p40, ms_r318, 1;
	selp.b32 	ms_r317, ms_r317, ms_r328, ms_p40;
	bra.uni 	memsys_BB27_42;
memsys_BB27_41:
	setp.ne.b32 	ms_p39, ms_r318, 1;
	@ms_p39 bra 	memsys_BB27_71;
memsys_BB27_42:
	shr.u32 	ms_r10, ms_r319, 6;
	and.b32 	ms_r154, ms_r319, 63;
	mov.b64 	ms_rd87, 1;
	shl.b64 	ms_rd86, ms_rd87, ms_r154;
	and.b32 	ms_r155, ms_r319, 134217664;
	add.s32 	ms_r156, ms_r317, ms_r155;
	shl.b32 	ms_r157, ms_r156, 5;
	add.s32 	ms_r158, ms_r157, ms_r310;
	cvt.u64.u32 	ms_rd88, ms_r158;
	add.s64 	ms_rd89, ms_rd9, ms_rd88;
	add.s64 	ms_rd85, ms_rd89, 8;
	atom.acquire.gpu.global.or.b64 ms_rd84, [ms_rd85], ms_rd86;
	setp.ne.b64 	ms_p41, ms_rd84, 0;
	@ms_p41 bra 	memsys_BB27_45;
	shr.u32 	ms_r159, ms_r319, 18;
	and.b32 	ms_r160, ms_r10, 63;
	and.b64 	ms_rd93, ms_rd173, 65535;
	mad.lo.s64 	ms_rd94, ms_rd93, 188, 12860;
	and.b64 	ms_rd95, ms_rd94, 508;
	setp.eq.b64 	ms_p42, ms_rd95, 0;
	and.b64 	ms_rd96, ms_rd94, 33553920;
	add.s64 	ms_rd97, ms_rd96, 512;
	selp.b64 	ms_rd98, ms_rd94, ms_rd97, ms_p42;
	shl.b32 	ms_r161, ms_r160, 9;
	shl.b32 	ms_r162, ms_r317, 3;
	cvt.u32.u64 	ms_r163, ms_rd98;
	mad.lo.s32 	ms_r164, ms_r159, 33280, ms_r163;
	add.s32 	ms_r165, ms_r164, ms_r162;
	add.s32 	ms_r166, ms_r165, ms_r161;
	cvt.u64.u32 	ms_rd99, ms_r166;
	add.s64 	ms_rd91, ms_rd9, ms_rd99;
	bfe.u32 	ms_r167, ms_r319, 12, 6;
	shl.b64 	ms_rd92, ms_rd87, ms_r167;
	atom.acquire.gpu.global.or.b64 ms_rd90, [ms_rd91], ms_rd92;
	setp.ne.b64 	ms_p43, ms_rd90, 0;
	@ms_p43 bra 	memsys_BB27_45;
	add.s32 	ms_r168, ms_r165, 32768;
	cvt.u64.u32 	ms_rd100, ms_r168;
	add.s64 	ms_rd102, ms_rd9, ms_rd100;
	shl.b64 	ms_rd103, ms_rd87, ms_r160;
	atom.acquire.gpu.global.or.b64 ms_rd101, [ms_rd102], ms_rd103;
memsys_BB27_45:
	popc.b64 	ms_r169, ms_rd84;
	setp.ne.b32 	ms_p44, ms_r169, 16;
	setp.ne.b32 	ms_p45, ms_r317, 47;
	or.pred 	ms_p46, ms_p45, ms_p44;
	or.pred 	ms_p47, ms_p36, ms_p46;
	@ms_p47 bra 	memsys_BB27_71;
	shl.b32 	ms_r171, ms_r10, 7;
	and.b32 	ms_r172, ms_r171, 3968;
	add.s32 	ms_r173, ms_r172, 384;
	cvt.u64.u32 	ms_rd104, ms_r173;
	add.s64 	ms_rd105, ms_rd9, ms_rd104;
	add.s64 	ms_rd106, ms_rd105, 4;
	shr.u32 	ms_r174, ms_r319, 12;
	ld.relaxed.gpu.global.u32 ms_r170, [ms_rd106];
	setp.ge.u32 	ms_p48, ms_r174, ms_r170;
	@ms_p48 bra 	memsys_BB27_71;
	st.relaxed.gpu.global.u32 [ms_rd106], ms_r174;
	bra.uni 	memsys_BB27_71;
memsys_BB27_51:
	shl.b32 	ms_r61, ms_r12, 4;
	and.b32 	ms_r62, ms_r61, 48;
	mov.b64 	ms_rd27, 658663170978353152;
	shr.u64 	ms_rd28, ms_rd27, ms_r62;
	cvt.u32.u64 	ms_r63, ms_rd28;
	and.b32 	ms_r64, ms_r63, 8174;
	shr.u32 	ms_r65, ms_r12, 2;
	shr.u32 	ms_r325, ms_r64, ms_r65;
memsys_BB27_53:
	mad.lo.s32 	ms_r14, ms_r325, ms_r13, 65535;
	shr.u32 	ms_r71, ms_r14, 16;
	mov.u32 ms_r66, %%lanemask_lt;
	and.b32 	ms_r75, ms_r66, ms_r33;
	setp.eq.b32 	ms_p13, ms_r75, 0;
	mov.u32 ms_r67, %%lanemask_lt;
	and.b32 	ms_r69, ms_r67, ms_r33;
	bfind.u32 ms_r68, ms_r69;
	shfl.sync.idx.b32 ms_r70, ms_r71, ms_r68, 31, ms_r11;
	add.s32 	ms_r76, ms_r70, 1;
	setp.ne.b32 	ms_p14, ms_r71, ms_r76;
	bfe.u32 	ms_r15, ms_r14, 16, 6;
	setp.eq.b32 	ms_p15, ms_r15, 0;
	or.pred 	ms_p16, ms_p13, ms_p15;
	or.pred 	ms_p17, ms_p16, ms_p14;
	mov.u32 ms_r72, %%lanemask_lt;
	selp.b32 	ms_r74, 1, 0, ms_p17;
	{ .reg .pred p; setp.ne.u32 p, ms_r74, 0; vote.sync.ballot.b32 ms_r73, p, ms_r11; }
	@ms_p17 bra 	memsys_BB27_56;
	bra.uni 	memsys_BB27_54;
memsys_BB27_56:
	@ms_p11 bra 	memsys_BB27_99;
	bra.uni 	memsys_BB27_57;
memsys_BB27_99:
	not.b32 	ms_r77, ms_r72;
	and.b32 	ms_r78, ms_r33, ms_r77;
	add.s32 	ms_r79, ms_r78, -1;
	and.b32 	ms_r80, ms_r79, ms_r73;
	and.b32 	ms_r81, ms_r80, ms_r78;
	add.s32 	ms_r82, ms_r81, -1;
	not.b32 	ms_r83, ms_r80;
	and.b32 	ms_r84, ms_r82, ms_r83;
	and.b32 	ms_r85, ms_r84, ms_r78;
	popc.b32 	ms_r16, ms_r85;
	add.s64 	ms_rd31, ms_rd174, ms_rd9;
	mul.wide.u32 	ms_rd32, ms_r34, 512;
	add.s64 	ms_rd33, ms_rd31, ms_rd32;
	shr.u32 	ms_r86, ms_r14, 19;
	and.b32 	ms_r87, ms_r86, 8184;
	cvt.u64.u32 	ms_rd34, ms_r87;
	add.s64 	ms_rd29, ms_rd33, ms_rd34;
	neg.s32 	ms_r88, ms_r16;
	and.b32 	ms_r89, ms_r88, 31;
	mov.b32 	ms_r90, -1;
	shr.u32 	ms_r91, ms_r90, ms_r89;
	cvt.u64.u32 	ms_rd35, ms_r91;
	shl.b64 	ms_rd36, ms_rd35, ms_r15;
	not.b64 	ms_rd30, ms_rd36;
	red.relaxed.gpu.global.and.b64 [ms_rd29], ms_rd30;
memsys_BB27_54:
	@ms_p2 bra 	memsys_BB27_55;
	bra.uni 	memsys_BB27_71;
memsys_BB27_55:
	selp.b32 	ms_r326, 1, 0, ms_p11;
	bra.uni 	memsys_BB27_58;
memsys_BB27_14:
	shl.b32 	ms_r235, ms_r328, 4;
	and.b32 	ms_r236, ms_r235, 48;
	mov.b64 	ms_rd127, 658663170978353152;
	shr.u64 	ms_rd128, ms_rd127, ms_r236;
	cvt.u32.u64 	ms_r237, ms_rd128;
	and.b32 	ms_r238, ms_r237, 8174;
	shr.u32 	ms_r239, ms_r328, 2;
	shr.u32 	ms_r316, ms_r238, ms_r239;
memsys_BB27_16:
	sub.s32 	ms_r240, ms_r313, ms_r316;
	setp.ge.u32 	ms_p62, ms_r240, ms_r6;
	@ms_p62 bra 	memsys_BB27_18;
	setp.eq.b32 	ms_p64, ms_r313, ms_r6;
	selp.b32 	ms_r312, ms_r312, ms_r328, ms_p64;
	bra.uni 	memsys_BB27_19;
memsys_BB27_18:
	setp.ne.b32 	ms_p63, ms_r313, ms_r6;
	@ms_p63 bra 	memsys_BB27_71;
memsys_BB27_19:
	shr.u32 	ms_r7, ms_r176, 6;
	and.b32 	ms_r241, ms_r176, 63;
	mov.b64 	ms_rd132, 1;
	shl.b64 	ms_rd131, ms_rd132, ms_r241;
	and.b32 	ms_r242, ms_r176, 134217664;
	add.s32 	ms_r243, ms_r312, ms_r242;
	shl.b32 	ms_r244, ms_r243, 5;
	add.s32 	ms_r245, ms_r244, ms_r310;
	cvt.u64.u32 	ms_rd133, ms_r245;
	add.s64 	ms_rd134, ms_rd9, ms_rd133;
	add.s64 	ms_rd130, ms_rd134, 8;
	atom.acquire.gpu.global.or.b64 ms_rd129, [ms_rd130], ms_rd131;
	setp.ne.b64 	ms_p65, ms_rd129, 0;
	@ms_p65 bra 	memsys_BB27_22;
	shr.u32 	ms_r246, ms_r176, 18;
	and.b32 	ms_r247, ms_r7, 63;
	and.b64 	ms_rd138, ms_rd173, 65535;
	mad.lo.s64 	ms_rd139, ms_rd138, 188, 12860;
	and.b64 	ms_rd140, ms_rd139, 508;
	setp.eq.b64 	ms_p66, ms_rd140, 0;
	and.b64 	ms_rd141, ms_rd139, 33553920;
	add.s64 	ms_rd142, ms_rd141, 512;
	selp.b64 	ms_rd143, ms_rd139, ms_rd142, ms_p66;
	shl.b32 	ms_r248, ms_r247, 9;
	shl.b32 	ms_r249, ms_r312, 3;
	cvt.u32.u64 	ms_r250, ms_rd143;
	mad.lo.s32 	ms_r251, ms_r246, 33280, ms_r250;
	add.s32 	ms_r252, ms_r251, ms_r249;
	add.s32 	ms_r253, ms_r252, ms_r248;
	cvt.u64.u32 	ms_rd144, ms_r253;
	add.s64 	ms_rd136, ms_rd9, ms_rd144;
	bfe.u32 	ms_r254, ms_r176, 12, 6;
	shl.b64 	ms_rd137, ms_rd132, ms_r254;
	atom.acquire.gpu.global.or.b64 ms_rd135, [ms_rd136], ms_rd137;
	setp.ne.b64 	ms_p67, ms_rd135, 0;
	@ms_p67 bra 	memsys_BB27_22;
	add.s32 	ms_r255, ms_r252, 32768;
	cvt.u64.u32 	ms_rd145, ms_r255;
	add.s64 	ms_rd147, ms_rd9, ms_rd145;
	shl.b64 	ms_rd148, ms_rd132, ms_r247;
	atom.acquire.gpu.global.or.b64 ms_rd146, [ms_rd147], ms_rd148;
memsys_BB27_22:
	popc.b64 	ms_r256, ms_rd129;
	setp.ne.b32 	ms_p68, ms_r256, 16;
	setp.ne.b32 	ms_p69, ms_r312, 47;
	or.pred 	ms_p70, ms_p69, ms_p68;
	or.pred 	ms_p71, ms_p60, ms_p70;
	@ms_p71 bra 	memsys_BB27_71;
	shl.b32 	ms_r258, ms_r7, 7;
	and.b32 	ms_r259, ms_r258, 3968;
	add.s32 	ms_r260, ms_r259, 384;
	cvt.u64.u32 	ms_rd149, ms_r260;
	add.s64 	ms_rd150, ms_rd9, ms_rd149;
	add.s64 	ms_rd151, ms_rd150, 4;
	shr.u32 	ms_r261, ms_r176, 12;
	ld.relaxed.gpu.global.u32 ms_r257, [ms_rd151];
	setp.ge.u32 	ms_p72, ms_r261, ms_r257;
	@ms_p72 bra 	memsys_BB27_71;
	st.relaxed.gpu.global.u32 [ms_rd151], ms_r261;
	bra.uni 	memsys_BB27_71;
memsys_BB27_57:
	mov.b32 	ms_r326, 0;
	@ms_p2 bra 	memsys_BB27_58;
	bra.uni 	memsys_BB27_71;
memsys_BB27_58:
	popc.b32 	ms_r17, ms_r33;
	setp.eq.b32 	ms_p18, ms_r326, 0;
	@ms_p18 bra 	memsys_BB27_64;
	setp.gt.u32 	ms_p19, ms_r328, 32;
	@ms_p19 bra 	memsys_BB27_61;
	bra.uni 	memsys_BB27_60;
memsys_BB27_61:
	sub.s32 	ms_r327, 49, ms_r329;
	bra.uni 	memsys_BB27_62;
memsys_BB27_60:
	shl.b32 	ms_r92, ms_r328, 4;
	and.b32 	ms_r93, ms_r92, 48;
	mov.b64 	ms_rd37, 658663170978353152;
	shr.u64 	ms_rd38, ms_rd37, ms_r93;
	cvt.u32.u64 	ms_r94, ms_rd38;
	and.b32 	ms_r95, ms_r94, 8174;
	shr.u32 	ms_r96, ms_r328, 2;
	shr.u32 	ms_r327, ms_r95, ms_r96;
memsys_BB27_62:
	sub.s32 	ms_r97, ms_r324, ms_r327;
	setp.ge.u32 	ms_p20, ms_r97, ms_r17;
	@ms_p20 bra 	memsys_BB27_64;
	setp.eq.b32 	ms_p22, ms_r324, ms_r17;
	selp.b32 	ms_r323, ms_r323, ms_r328, ms_p22;
	bra.uni 	memsys_BB27_65;
memsys_BB27_64:
	setp.ne.b32 	ms_p21, ms_r324, ms_r17;
	@ms_p21 bra 	memsys_BB27_71;
memsys_BB27_65:
	shr.u32 	ms_r18, ms_r34, 6;
	and.b32 	ms_r98, ms_r34, 63;
	mov.b64 	ms_rd42, 1;
	shl.b64 	ms_rd41, ms_rd42, ms_r98;
	and.b32 	ms_r99, ms_r34, 134217664;
	add.s32 	ms_r100, ms_r323, ms_r99;
	shl.b32 	ms_r101, ms_r100, 5;
	add.s32 	ms_r102, ms_r101, ms_r310;
	cvt.u64.u32 	ms_rd43, ms_r102;
	add.s64 	ms_rd44, ms_rd9, ms_rd43;
	add.s64 	ms_rd40, ms_rd44, 8;
	atom.acquire.gpu.global.or.b64 ms_rd39, [ms_rd40], ms_rd41;
	setp.ne.b64 	ms_p23, ms_rd39, 0;
	@ms_p23 bra 	memsys_BB27_68;
	shr.u32 	ms_r103, ms_r34, 18;
	and.b32 	ms_r104, ms_r18, 63;
	and.b64 	ms_rd48, ms_rd173, 65535;
	mad.lo.s64 	ms_rd49, ms_rd48, 188, 12860;
	and.b64 	ms_rd50, ms_rd49, 508;
	setp.eq.b64 	ms_p24, ms_rd50, 0;
	and.b64 	ms_rd51, ms_rd49, 33553920;
	add.s64 	ms_rd52, ms_rd51, 512;
	selp.b64 	ms_rd53, ms_rd49, ms_rd52, ms_p24;
	shl.b32 	ms_r105, ms_r104, 9;
	shl.b32 	ms_r106, ms_r323, 3;
	cvt.u32.u64 	ms_r107, ms_rd53;
	mad.lo.s32 	ms_r108, ms_r103, 33280, ms_r107;
	add.s32 	ms_r109, ms_r108, ms_r106;
	add.s32 	ms_r110, ms_r109, ms_r105;
	cvt.u64.u32 	ms_rd54, ms_r110;
	add.s64 	ms_rd46, ms_rd9, ms_rd54;
	bfe.u32 	ms_r111, ms_r34, 12, 6;
	shl.b64 	ms_rd47, ms_rd42, ms_r111;
	atom.acquire.gpu.global.or.b64 ms_rd45, [ms_rd46], ms_rd47;
	setp.ne.b64 	ms_p25, ms_rd45, 0;
	@ms_p25 bra 	memsys_BB27_68;
	add.s32 	ms_r112, ms_r109, 32768;
	cvt.u64.u32 	ms_rd55, ms_r112;
	add.s64 	ms_rd57, ms_rd9, ms_rd55;
	shl.b64 	ms_rd58, ms_rd42, ms_r104;
	atom.acquire.gpu.global.or.b64 ms_rd56, [ms_rd57], ms_rd58;
memsys_BB27_68:
	popc.b64 	ms_r113, ms_rd39;
	setp.ne.b32 	ms_p26, ms_r113, 16;
	setp.ne.b32 	ms_p27, ms_r323, 47;
	or.pred 	ms_p28, ms_p27, ms_p26;
	or.pred 	ms_p29, ms_p18, ms_p28;
	@ms_p29 bra 	memsys_BB27_71;
	shl.b32 	ms_r115, ms_r18, 7;
	and.b32 	ms_r116, ms_r115, 3968;
	add.s32 	ms_r117, ms_r116, 384;
	cvt.u64.u32 	ms_rd59, ms_r117;
	add.s64 	ms_rd60, ms_rd9, ms_rd59;
	add.s64 	ms_rd61, ms_rd60, 4;
	shr.u32 	ms_r118, ms_r34, 12;
	ld.relaxed.gpu.global.u32 ms_r114, [ms_rd61];
	setp.ge.u32 	ms_p30, ms_r118, ms_r114;
	@ms_p30 bra 	memsys_BB27_71;
	st.relaxed.gpu.global.u32 [ms_rd61], ms_r118;
memsys_BB27_71:
	setp.lt.u32 	ms_p73, ms_r328, 47;
	@ms_p73 bra 	memsys_BB27_73;
	bra.uni 	memsys_BB27_72;
memsys_BB27_73:
	setp.lt.u32 	ms_p75, ms_r330, 256;
	@ms_p75 bra 	memsys_BB27_93;
	setp.gt.u32 	ms_p76, ms_r329, 33;
	@ms_p76 bra 	memsys_BB27_76;
	bra.uni 	memsys_BB27_75;
memsys_BB27_76:
	cvt.u16.u32 	ms_rs1, ms_r329;
	sub.s16 	ms_rs2, 49, ms_rs1;
	div.u16 	ms_rs3, 256, ms_rs2;
	mul.wide.u16 	ms_r333, ms_rs3, 256;
	bra.uni 	memsys_BB27_77;
memsys_BB27_72:
	setp.eq.b32 	ms_p74, ms_r329, 48;
	selp.b32 	ms_r335, 2, 1, ms_p74;
memsys_BB27_93:
	mov.b32 %0, ms_r335;
	bra memsys_end;
memsys_BB27_75:
	and.b32 	ms_r262, ms_r328, 3;
	or.b32 	ms_r263, ms_r262, 4;
	shr.u32 	ms_r264, ms_r328, 2;
	add.s32 	ms_r265, ms_r264, 2;
	shl.b32 	ms_r333, ms_r263, ms_r265;
memsys_BB27_77:
	activemask.b32 ms_r266;
	setp.ne.b32 	ms_p77, ms_r266, -1;
	@ms_p77 bra 	memsys_BB27_82;
	bra.uni 	memsys_BB27_78;
memsys_BB27_82:
	add.s32 	ms_r267, ms_r266, -1;
	and.b32 	ms_r268, ms_r266, ms_r267;
	setp.eq.b32 	ms_p78, ms_r268, 0;
	mov.b64 	ms_rd177, 1;
	mov.b32 	ms_r334, 0;
	mov.pred 	ms_p89, -1;
	@ms_p78 bra 	memsys_BB27_87;
	mov.u32 ms_r269, %%laneid;
	cvt.u64.u32 	ms_rd152, ms_r269;
	{ .reg .pred p; .reg .b32 peers; match.all.sync.b64 peers|p, ms_rd152, ms_r266; selp.u32 ms_r270, 1, 0, p; }
	setp.ne.b32 	ms_p79, ms_r270, 0;
	@ms_p79 bra 	memsys_BB27_87;
	mov.u32 ms_r271, %%lanemask_lt;
	mov.u32 ms_r272, %%lanemask_ge;
	or.b32 	ms_r274, ms_r272, ms_r271;
	and.b32 	ms_r332, ms_r274, ms_r266;
	shr.u32 	ms_r20, ms_r333, 4;
	cvt.u64.u32 	ms_rd153, ms_r20;
	match.all.sync.b64 ms_r273, ms_rd153, ms_r332;
	setp.ne.b32 	ms_p80, ms_r273, 0;
	@ms_p80 bra 	memsys_BB27_86;
	mov.u32 ms_r275, %%laneid;
	and.b32 	ms_r276, ms_r275, 31;
	mov.b32 	ms_r277, 1;
	shl.b32 	ms_r332, ms_r277, ms_r276;
memsys_BB27_86:
	popc.b32 	ms_r279, ms_r332;
	mul.lo.s32 	ms_r280, ms_r279, ms_r20;
	mov.u32 ms_r278, %%lanemask_lt;
	and.b32 	ms_r281, ms_r278, ms_r332;
	setp.eq.b32 	ms_p89, ms_r281, 0;
	shl.b32 	ms_r333, ms_r280, 4;
	cvt.u64.u32 	ms_rd177, ms_r279;
	bra.uni 	memsys_BB27_87;
memsys_BB27_78:
	shr.u32 	ms_r19, ms_r333, 4;
	cvt.u64.u32 	ms_rd154, ms_r19;
	mov.b32 	ms_r287, -1;
	match.all.sync.b64 ms_r282, ms_rd154, ms_r287;
	setp.ne.b32 	ms_p81, ms_r282, 0;
	@ms_p81 bra 	memsys_BB27_80;
	bra.uni 	memsys_BB27_79;
memsys_BB27_80:
	shl.b32 	ms_r331, ms_r19, 5;
	bra.uni 	memsys_BB27_81;
memsys_BB27_79:
	mov.u32 ms_r283, %%laneid;
	mov.u32 ms_r284, %%laneid;
	xor.b32 	ms_r286, ms_r284, 1;
	shfl.sync.idx.b32 ms_r285, ms_r19, ms_r286, 31, ms_r287;
	add.s32 	ms_r290, ms_r285, ms_r19;
	mov.u32 ms_r288, %%laneid;
	xor.b32 	ms_r291, ms_r288, 2;
	shfl.sync.idx.b32 ms_r289, ms_r290, ms_r291, 31, ms_r287;
	add.s32 	ms_r294, ms_r289, ms_r290;
	mov.u32 ms_r292, %%laneid;
	xor.b32 	ms_r295, ms_r292, 4;
	shfl.sync.idx.b32 ms_r293, ms_r294, ms_r295, 31, ms_r287;
	add.s32 	ms_r298, ms_r293, ms_r294;
	mov.u32 ms_r296, %%laneid;
	xor.b32 	ms_r299, ms_r296, 8;
	shfl.sync.idx.b32 ms_r297, ms_r298, ms_r299, 31, ms_r287;
	add.s32 	ms_r302, ms_r297, ms_r298;
	mov.u32 ms_r300, %%laneid;
	xor.b32 	ms_r303, ms_r300, 16;
	shfl.sync.idx.b32 ms_r301, ms_r302, ms_r303, 31, ms_r287;
	add.s32 	ms_r331, ms_r301, ms_r302;
memsys_BB27_81:
	mov.u32 ms_r304, %%lanemask_lt;
	setp.eq.b32 	ms_p89, ms_r304, 0;
	shr.u32 	ms_r334, ms_r331, 18;
	shl.b32 	ms_r333, ms_r331, 4;
	mov.b64 	ms_rd177, 32;
memsys_BB27_87:
	not.pred 	ms_p82, ms_p89;
	@ms_p82 bra 	memsys_BB27_93;
	and.b32 	ms_r306, ms_r333, 4194288;
	cvt.u64.u32 	ms_rd5, ms_r306;
	neg.s64 	ms_rd156, ms_rd5;
	mov.u32 ms_r305, %%smid;
	shl.b32 	ms_r307, ms_r305, 7;
	and.b32 	ms_r308, ms_r307, 3968;
	add.s32 	ms_r309, ms_r308, 384;
	cvt.u64.u32 	ms_rd158, ms_r309;
	add.s64 	ms_rd159, ms_rd9, ms_rd158;
	add.s64 	ms_rd166, ms_rd159, 8192;
	atom.relaxed.gpu.global.add.u64 ms_rd155, [ms_rd166], ms_rd156;
	add.s64 	ms_rd157, ms_rd159, 4104;
	red.relaxed.gpu.global.add.u64 [ms_rd157], ms_rd177;
	setp.ne.b32 	ms_p83, ms_r334, 0;
	@ms_p83 bra 	memsys_BB27_96;
	bra.uni 	memsys_BB27_89;
memsys_BB27_96:
	cvt.u64.u32 	ms_rd161, ms_r334;
	add.s64 	ms_rd160, ms_rd159, 4120;
	red.relaxed.gpu.global.add.u64 [ms_rd160], ms_rd161;
memsys_BB27_89:
	add.s64 	ms_rd162, ms_rd155, -131072;
	setp.lt.u64 	ms_p84, ms_rd162, -262144;
	sub.s64 	ms_rd163, ms_rd155, ms_rd5;
	add.s64 	ms_rd164, ms_rd163, 131072;
	setp.lt.u64 	ms_p85, ms_rd164, 262144;
	or.pred 	ms_p86, ms_p84, ms_p85;
	@ms_p86 bra 	memsys_BB27_93;
	mov.b64 	ms_rd167, 0;
	atom.relaxed.gpu.global.exch.b64 ms_rd165, [ms_rd166], ms_rd167;
	setp.lt.s64 	ms_p87, ms_rd165, 1;
	@ms_p87 bra 	memsys_BB27_97;
	add.s64 	ms_rd169, ms_rd9, 312;
	ld.relaxed.gpu.global.u64 ms_rd168, [ms_rd169];
	add.s64 	ms_rd171, ms_rd9, 304;
	atom.relaxed.gpu.global.add.u64 ms_rd170, [ms_rd171], ms_rd165;
	add.s64 	ms_rd6, ms_rd170, ms_rd165;
	setp.gt.s64 	ms_p88, ms_rd6, ms_rd168;
	@ms_p88 bra 	memsys_BB27_92;
	bra.uni 	memsys_BB27_93;
memsys_BB27_92:
	red.relaxed.gpu.global.max.u64 [ms_rd169], ms_rd6;
	bra.uni 	memsys_BB27_93;
memsys_BB27_97:
	add.s64 	ms_rd172, ms_rd9, 304;
	red.relaxed.gpu.global.add.u64 [ms_rd172], ms_rd165;
	bra.uni 	memsys_BB27_93;
memsys_end:
})"
    : "=r"(result) : "l"(a), "l"(NRT_binding_3) : "memory");
  return result;
}

__device__ __forceinline__ unsigned memsys::detail::stage_incref(size_t a) {
  unsigned result;
  asm volatile(R"({
	.reg .pred 	ms_p<4>;
	.reg .b32 	ms_r<13>;
	.reg .b64 	ms_rd<6>;
	cvt.u64.u64 ms_rd2, %1;
	mov.u32 ms_r1, %%lanemask_lt;
	shr.u32 	ms_r3, ms_r1, 31;
	cvt.u64.u32 	ms_rd3, ms_r3;
	add.s64 	ms_rd1, ms_rd3, ms_rd2;
	activemask.b32 ms_r2;
	setp.ne.b32 	ms_p1, ms_r2, -1;
	@ms_p1 bra 	memsys_BB28_6;
	bra.uni 	memsys_BB28_1;
memsys_BB28_6:
	mov.b64 	ms_rd4, 1;
	red.relaxed.gpu.global.add.u64 [ms_rd1], ms_rd4;
	bra.uni 	memsys_BB28_7;
memsys_BB28_1:
	mov.b32 	ms_r12, -1;
	match.all.sync.b64 ms_r4, ms_rd1, ms_r12;
	setp.ne.b32 	ms_p2, ms_r4, 0;
	@ms_p2 bra 	memsys_BB28_3;
	mov.u32 ms_r5, %%laneid;
	and.b32 	ms_r6, ms_r5, 31;
	mov.b32 	ms_r7, 1;
	shl.b32 	ms_r12, ms_r7, ms_r6;
memsys_BB28_3:
	mov.u32 ms_r8, %%lanemask_lt;
	and.b32 	ms_r9, ms_r8, ms_r12;
	setp.ne.b32 	ms_p3, ms_r9, 0;
	@ms_p3 bra 	memsys_BB28_5;
	popc.b32 	ms_r10, ms_r12;
	cvt.u64.u32 	ms_rd5, ms_r10;
	red.relaxed.gpu.global.add.u64 [ms_rd1], ms_rd5;
memsys_BB28_5:
	mov.b32 	ms_r11, -1;
	bar.warp.sync ms_r11;
memsys_BB28_7:
	bra memsys_end;
memsys_end:
})"
    : "=r"(result) : "l"(a) : "memory");
  return result;
}

__device__ __forceinline__ unsigned memsys::detail::stage_decref(size_t a) {
  unsigned result;
  asm volatile(R"({
	.reg .pred 	ms_p<6>;
	.reg .b32 	ms_r<14>;
	.reg .b64 	ms_rd<7>;
	cvt.u64.u64 ms_rd1, %1;
	mov.u32 ms_r1, %%lanemask_lt;
	shr.u32 	ms_r3, ms_r1, 31;
	cvt.u64.u32 	ms_rd2, ms_r3;
	add.s64 	ms_rd4, ms_rd2, ms_rd1;
	activemask.b32 ms_r2;
	setp.ne.b32 	ms_p1, ms_r2, -1;
	mov.b64 	ms_rd6, 1;
	@ms_p1 bra 	memsys_BB26_4;
	mov.b32 	ms_r12, -1;
	bar.warp.sync ms_r12;
	match.all.sync.b64 ms_r4, ms_rd4, ms_r12;
	setp.ne.b32 	ms_p2, ms_r4, 0;
	@ms_p2 bra 	memsys_BB26_3;
	mov.u32 ms_r5, %%laneid;
	and.b32 	ms_r6, ms_r5, 31;
	mov.b32 	ms_r7, 1;
	shl.b32 	ms_r12, ms_r7, ms_r6;
memsys_BB26_3:
	mov.u32 ms_r8, %%lanemask_lt;
	and.b32 	ms_r9, ms_r8, ms_r12;
	setp.eq.b32 	ms_p3, ms_r9, 0;
	popc.b32 	ms_r10, ms_r12;
	selp.b32 	ms_r11, ms_r10, 0, ms_p3;
	cvt.u64.u32 	ms_rd6, ms_r11;
memsys_BB26_4:
	setp.eq.b64 	ms_p4, ms_rd6, 0;
	mov.b32 	ms_r13, 0;
	@ms_p4 bra 	memsys_BB26_6;
	neg.s64 	ms_rd5, ms_rd6;
	atom.release.gpu.global.add.u64 ms_rd3, [ms_rd4], ms_rd5;
	setp.le.s64 	ms_p5, ms_rd3, ms_rd6;
	selp.b32 	ms_r13, 1, 0, ms_p5;
memsys_BB26_6:
	mov.b32 %0, ms_r13;
	bra memsys_end;
memsys_end:
})"
    : "=r"(result) : "l"(a) : "memory");
  return result;
}
#endif
