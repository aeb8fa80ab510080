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
__device__ __forceinline__ size_t stage_allocate(size_t size);
__device__ __forceinline__ unsigned stage_free(size_t block);
__device__ __forceinline__ unsigned stage_incref(size_t mi);
__device__ __forceinline__ unsigned stage_decref(size_t mi);
}  // namespace detail
}  // namespace memsys

// nrt.ptx defines these two as well. Inlined, they save no registers to local memory.
// The numbers are the states of a Progress, in kernels/src/heap/mod.rs.
extern "C" __device__ __forceinline__ void* NRT_Allocate(size_t size) {
  size_t progress = memsys::detail::stage_allocate(size);
  if (progress % 16) {
    if (progress % 16 != 1) progress = NRT_stage_allocate_again(size, 0, progress);
    if (progress % 16 == 1) progress = NRT_stage_allocate_slot(size, 0, progress);
    if (progress % 16) progress = NRT_stage_allocate_last(size, 0, progress);
  }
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
extern "C" { extern __device__ __align__(128) char NRT_binding_2[4096]; }

__device__ __forceinline__ size_t memsys::detail::stage_allocate(size_t a) {
  size_t result;
  asm volatile(R"({
	.reg .pred 	ms_p<53>;
	.reg .b32 	ms_r<356>;
	.reg .b64 	ms_rd<130>;
	cvt.u64.u64 ms_rd6, %1;
	mov.u32 ms_r24, %%smid;
	cvta.to.global.u64 ms_rd7, %2;
	shl.b32 	ms_r25, ms_r24, 7;
	and.b32 	ms_r26, ms_r25, 3968;
	cvt.u64.u32 	ms_rd13, ms_r26;
	add.s64 	ms_rd10, ms_rd7, ms_rd13;
	ld.global.nc.v2.u64 {ms_rd8, ms_rd9}, [ms_rd10];
	ld.global.nc.v2.u64 {ms_rd11, ms_rd12}, [ms_rd10+16];
	setp.gt.u64 	ms_p1, ms_rd6, 65536;
	cvt.u32.u64 	ms_r27, ms_rd9;
	setp.eq.b32 	ms_p2, ms_r27, 0;
	or.pred 	ms_p3, ms_p1, ms_p2;
	mov.b64 	ms_rd128, 2;
	@ms_p3 bra 	memsys_BB24_54;
	cvt.u32.u64 	ms_r33, ms_rd6;
	max.u32 	ms_r34, ms_r33, 1;
	add.s32 	ms_r35, ms_r34, -1;
	or.b32 	ms_r29, ms_r35, 15;
	bfind.u32 ms_r28, ms_r29;
	add.s32 	ms_r36, ms_r28, -2;
	shl.b32 	ms_r37, ms_r36, 2;
	and.b32 	ms_r38, ms_r36, 31;
	shr.u32 	ms_r39, ms_r29, ms_r38;
	add.s32 	ms_r40, ms_r37, ms_r39;
	add.s32 	ms_r41, ms_r40, -11;
	setp.gt.u64 	ms_p4, ms_rd6, 32768;
	selp.b32 	ms_r1, 48, ms_r41, ms_p4;
	mov.u32 ms_r30, %%smid;
	shl.b32 	ms_r42, ms_r30, 7;
	and.b32 	ms_r43, ms_r42, 3968;
	add.s32 	ms_r44, ms_r43, 384;
	cvt.u64.u32 	ms_rd15, ms_r44;
	add.s64 	ms_rd14, ms_rd8, ms_rd15;
	ld.relaxed.gpu.global.u32 ms_r31, [ms_rd14];
	activemask.b32 ms_r32;
	setp.ne.b32 	ms_p5, ms_r32, -1;
	and.b32 	ms_r341, ms_r1, 3;
	shr.u32 	ms_r342, ms_r1, 2;
	cvt.u32.u64 	ms_r343, ms_rd12;
	shr.u64 	ms_rd123, ms_rd12, 32;
	bfe.u32 	ms_r344, ms_r1, 2, 5;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r345}, ms_rd9; }
	shr.u64 	ms_rd124, ms_rd9, 48;
	shl.b32 	ms_r346, ms_r1, 2;
	add.s32 	ms_r347, ms_r1, 1;
	@ms_p5 bra 	memsys_BB24_13;
	bra.uni 	memsys_BB24_2;
memsys_BB24_13:
	add.s32 	ms_r45, ms_r32, -1;
	and.b32 	ms_r46, ms_r32, ms_r45;
	setp.eq.b32 	ms_p6, ms_r46, 0;
	@ms_p6 bra 	memsys_BB24_15;
	mov.u32 ms_r47, %%laneid;
	cvt.u64.u32 	ms_rd16, ms_r47;
	{ .reg .pred p; .reg .b32 peers; match.all.sync.b64 peers|p, ms_rd16, ms_r32; selp.u32 ms_r48, 1, 0, p; }
	setp.eq.b32 	ms_p7, ms_r48, 0;
	@ms_p7 bra 	memsys_BB24_23;
memsys_BB24_15:
	shl.b32 	ms_r152, ms_r341, 4;
	mov.b64 	ms_rd46, 658663170978353152;
	shr.u64 	ms_rd47, ms_rd46, ms_r152;
	cvt.u32.u64 	ms_r153, ms_rd47;
	and.b32 	ms_r154, ms_r153, 8174;
	shr.u32 	ms_r10, ms_r154, ms_r344;
	bfind.u32 ms_r145, ms_r10;
	min.u32 	ms_r155, ms_r145, 5;
	mov.u32 ms_r146, %%laneid;
	shr.u32 	ms_r156, ms_r146, ms_r155;
	or.b32 	ms_r157, ms_r341, 4;
	add.s32 	ms_r158, ms_r342, 2;
	and.b32 	ms_r159, ms_r158, 31;
	shl.b32 	ms_r11, ms_r157, ms_r159;
	add.s32 	ms_r160, ms_r11, -1;
	shr.u32 	ms_r148, ms_r160, 9;
	bfind.u32 ms_r147, ms_r148;
	add.s32 	ms_r161, ms_r147, 1;
	mov.u32 ms_r149, %%warpid;
	sub.s32 	ms_r162, 5, ms_r155;
	shl.b32 	ms_r163, ms_r149, ms_r162;
	or.b32 	ms_r164, ms_r163, ms_r156;
	and.b32 	ms_r165, ms_r161, 31;
	mov.b32 	ms_r166, -1;
	shl.b32 	ms_r167, ms_r166, ms_r165;
	not.b32 	ms_r168, ms_r167;
	and.b32 	ms_r169, ms_r164, ms_r168;
	cvt.u32.u64 	ms_r170, ms_rd124;
	mov.u32 ms_r150, %%smid;
	mad.lo.s32 	ms_r171, ms_r169, ms_r170, ms_r150;
	and.b32 	ms_r172, ms_r345, ms_r171;
	and.b32 	ms_r173, ms_r172, 65535;
	mad.lo.s32 	ms_r174, ms_r173, 196, ms_r346;
	add.s32 	ms_r175, ms_r174, 12672;
	cvt.u64.u32 	ms_rd48, ms_r175;
	add.s64 	ms_rd45, ms_rd8, ms_rd48;
	ld.relaxed.gpu.global.u32 ms_r151, [ms_rd45];
	setp.eq.b32 	ms_p18, ms_r151, 0;
	mov.b64 	ms_rd126, 0;
	@ms_p18 bra 	memsys_BB24_17;
	shl.b32 	ms_r176, ms_r151, 5;
	add.s32 	ms_r177, ms_r343, ms_r176;
	add.s32 	ms_r178, ms_r177, -32;
	cvt.u64.u32 	ms_rd49, ms_r178;
	add.s64 	ms_rd50, ms_rd8, ms_rd49;
	mov.b64 	ms_rd51, 1099511627777;
	atom.acquire.gpu.global.add.u64 ms_rd126, [ms_rd50], ms_rd51;
memsys_BB24_17:
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r179}, ms_rd126; }
	and.b32 	ms_r180, ms_r179, 255;
	setp.ne.b32 	ms_p19, ms_r180, ms_r347;
	cvt.u32.u64 	ms_r181, ms_rd126;
	setp.le.u32 	ms_p20, ms_r10, ms_r181;
	or.pred 	ms_p21, ms_p19, ms_p20;
	@ms_p21 bra 	memsys_BB24_56;
	add.s32 	ms_r12, ms_r151, -1;
	shr.u64 	ms_rd52, ms_rd126, 40;
	cvt.u32.u64 	ms_r182, ms_rd52;
	max.u32 	ms_r183, ms_r10, 1;
	rem.u32 	ms_r13, ms_r182, ms_r183;
	and.b32 	ms_r186, ms_r13, 63;
	setp.eq.b32 	ms_p22, ms_r10, ms_r13;
	selp.b64 	ms_rd56, 4294967295, 1, ms_p22;
	cvt.u64.u32 	ms_rd1, ms_r186;
	shl.b64 	ms_rd55, ms_rd56, ms_r186;
	add.s64 	ms_rd57, ms_rd123, ms_rd8;
	mul.wide.u32 	ms_rd58, ms_r12, 512;
	add.s64 	ms_rd59, ms_rd57, ms_rd58;
	shr.u32 	ms_r187, ms_r13, 3;
	and.b32 	ms_r188, ms_r187, 1016;
	cvt.u64.u32 	ms_rd60, ms_r188;
	add.s64 	ms_rd54, ms_rd59, ms_rd60;
	atom.acquire.gpu.global.or.b64 ms_rd53, [ms_rd54], ms_rd55;
	setp.ne.b32 	ms_p23, ms_r10, 1;
	@ms_p23 bra 	memsys_BB24_20;
	shl.b32 	ms_r189, ms_r12, 5;
	and.b32 	ms_r190, ms_r189, -2048;
	add.s32 	ms_r191, ms_r343, ms_r190;
	add.s32 	ms_r192, ms_r191, 1568;
	cvt.u64.u32 	ms_rd63, ms_r192;
	add.s64 	ms_rd64, ms_rd8, ms_rd63;
	add.s64 	ms_rd61, ms_rd64, 8;
	and.b32 	ms_r193, ms_r12, 63;
	mov.b64 	ms_rd65, -2;
	shl.b64 	ms_rd66, ms_rd65, ms_r193;
	neg.s32 	ms_r194, ms_r12;
	and.b32 	ms_r195, ms_r194, 63;
	shr.u64 	ms_rd67, ms_rd65, ms_r195;
	or.b64 	ms_rd62, ms_rd66, ms_rd67;
	red.relaxed.gpu.global.and.b64 [ms_rd61], ms_rd62;
memsys_BB24_20:
	cvt.u32.u64 	ms_r196, ms_rd1;
	shr.u64 	ms_rd68, ms_rd53, ms_r196;
	and.b64 	ms_rd69, ms_rd68, 1;
	setp.ne.b64 	ms_p24, ms_rd69, 0;
	@ms_p24 bra 	memsys_BB24_22;
	bra.uni 	memsys_BB24_21;
memsys_BB24_22:
	shl.b32 	ms_r197, ms_r151, 4;
	or.b32 	ms_r198, ms_r197, 1;
	cvt.u64.u32 	ms_rd128, ms_r198;
	bra.uni 	memsys_BB24_34;
memsys_BB24_2:
	shl.b32 	ms_r210, ms_r341, 4;
	mov.b64 	ms_rd74, 658663170978353152;
	shr.u64 	ms_rd75, ms_rd74, ms_r210;
	cvt.u32.u64 	ms_r211, ms_rd75;
	and.b32 	ms_r212, ms_r211, 8174;
	shr.u32 	ms_r201, ms_r212, ms_r344;
	bfind.u32 ms_r200, ms_r201;
	min.u32 	ms_r213, ms_r200, 5;
	mov.u32 ms_r202, %%laneid;
	shr.u32 	ms_r214, ms_r202, ms_r213;
	shl.b32 	ms_r215, ms_r214, 8;
	or.b32 	ms_r204, ms_r215, ms_r1;
	mov.b32 	ms_r243, -1;
	match.any.sync.b32 ms_r203, ms_r204, ms_r243;
	popc.b32 	ms_r2, ms_r203;
	setp.gt.u32 	ms_p25, ms_r2, 4;
	selp.b32 	ms_r216, ms_r2, 1, ms_p25;
	or.b32 	ms_r217, ms_r341, 4;
	add.s32 	ms_r218, ms_r342, 2;
	and.b32 	ms_r219, ms_r218, 31;
	shl.b32 	ms_r3, ms_r217, ms_r219;
	mad.lo.s32 	ms_r220, ms_r216, ms_r3, -1;
	shr.u32 	ms_r206, ms_r220, 9;
	bfind.u32 ms_r205, ms_r206;
	add.s32 	ms_r221, ms_r205, 1;
	mov.u32 ms_r207, %%warpid;
	sub.s32 	ms_r222, 5, ms_r213;
	shl.b32 	ms_r223, ms_r207, ms_r222;
	or.b32 	ms_r224, ms_r223, ms_r214;
	and.b32 	ms_r225, ms_r221, 31;
	shl.b32 	ms_r226, ms_r243, ms_r225;
	not.b32 	ms_r227, ms_r226;
	and.b32 	ms_r228, ms_r224, ms_r227;
	cvt.u32.u64 	ms_r229, ms_rd124;
	mov.u32 ms_r208, %%smid;
	mad.lo.s32 	ms_r230, ms_r228, ms_r229, ms_r208;
	and.b32 	ms_r231, ms_r345, ms_r230;
	and.b32 	ms_r232, ms_r231, 65535;
	mad.lo.s32 	ms_r233, ms_r232, 196, ms_r346;
	add.s32 	ms_r234, ms_r233, 12672;
	cvt.u64.u32 	ms_rd76, ms_r234;
	add.s64 	ms_rd73, ms_rd8, ms_rd76;
	ld.relaxed.gpu.global.u32 ms_r241, [ms_rd73];
	mov.u32 ms_r209, %%lanemask_lt;
	and.b32 	ms_r235, ms_r209, ms_r203;
	setp.ne.b32 	ms_p26, ms_r235, 0;
	setp.eq.b32 	ms_p27, ms_r241, 0;
	or.pred 	ms_p28, ms_p26, ms_p27;
	mov.b64 	ms_rd125, 0;
	@ms_p28 bra 	memsys_BB24_4;
	shl.b32 	ms_r236, ms_r241, 5;
	add.s32 	ms_r237, ms_r343, ms_r236;
	add.s32 	ms_r238, ms_r237, -32;
	cvt.u64.u32 	ms_rd79, ms_r238;
	add.s64 	ms_rd77, ms_rd8, ms_rd79;
	cvt.u64.u32 	ms_rd80, ms_r2;
	shl.b64 	ms_rd81, ms_rd80, 40;
	or.b64 	ms_rd78, ms_rd81, ms_rd80;
	atom.acquire.gpu.global.add.u64 ms_rd125, [ms_rd77], ms_rd78;
memsys_BB24_4:
	neg.s32 	ms_r247, ms_r203;
	and.b32 	ms_r239, ms_r203, ms_r247;
	bfind.u32 ms_r242, ms_r239;
	shfl.sync.idx.b32 ms_r240, ms_r241, ms_r242, 31, ms_r243;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r248}, ms_rd125; }
	and.b32 	ms_r249, ms_r248, -256;
	and.b32 	ms_r250, ms_r248, 255;
	setp.eq.b32 	ms_p29, ms_r250, ms_r347;
	cvt.u32.u64 	ms_r251, ms_rd125;
	max.u32 	ms_r252, ms_r201, ms_r251;
	sub.s32 	ms_r253, ms_r252, ms_r251;
	min.u32 	ms_r254, ms_r2, ms_r253;
	selp.b32 	ms_r255, ms_r254, 0, ms_p29;
	or.b32 	ms_r245, ms_r255, ms_r249;
	shfl.sync.idx.b32 ms_r244, ms_r245, ms_r242, 31, ms_r243;
	mov.u32 ms_r246, %%lanemask_lt;
	add.s32 	ms_r4, ms_r240, -1;
	and.b32 	ms_r256, ms_r246, ms_r203;
	popc.b32 	ms_r5, ms_r256;
	and.b32 	ms_r6, ms_r244, 255;
	shr.u32 	ms_r257, ms_r244, 8;
	add.s32 	ms_r258, ms_r5, ms_r257;
	max.u32 	ms_r259, ms_r201, 1;
	rem.u32 	ms_r7, ms_r258, ms_r259;
	and.b32 	ms_r8, ms_r7, 63;
	min.u32 	ms_r9, ms_r8, ms_r5;
	setp.ne.b32 	ms_p30, ms_r9, 0;
	@ms_p30 bra 	memsys_BB24_55;
	bra.uni 	memsys_BB24_5;
memsys_BB24_55:
	mov.b32 	ms_r260, -1;
	bar.warp.sync ms_r260;
	mov.b32 	ms_r348, 0;
	mov.b32 	ms_r349, ms_r348;
	bra.uni 	memsys_BB24_8;
memsys_BB24_56:
	shl.b32 	ms_r184, ms_r151, 4;
	or.b32 	ms_r185, ms_r184, 2;
	cvt.u64.u32 	ms_rd128, ms_r185;
	bra.uni 	memsys_BB24_34;
memsys_BB24_5:
	setp.le.u32 	ms_p31, ms_r6, ms_r5;
	mov.b32 	ms_r261, -1;
	bar.warp.sync ms_r261;
	mov.b32 	ms_r348, 0;
	mov.b32 	ms_r349, ms_r348;
	@ms_p31 bra 	memsys_BB24_8;
	sub.s32 	ms_r262, ms_r6, ms_r5;
	sub.s32 	ms_r263, ms_r201, ms_r7;
	min.u32 	ms_r264, ms_r263, ms_r262;
	neg.s32 	ms_r265, ms_r264;
	and.b32 	ms_r266, ms_r265, 31;
	shr.u32 	ms_r267, ms_r261, ms_r266;
	cvt.u64.u32 	ms_rd85, ms_r267;
	shl.b64 	ms_rd84, ms_rd85, ms_r8;
	add.s64 	ms_rd86, ms_rd123, ms_rd8;
	mul.wide.u32 	ms_rd87, ms_r4, 512;
	add.s64 	ms_rd88, ms_rd86, ms_rd87;
	shr.u32 	ms_r268, ms_r7, 3;
	and.b32 	ms_r269, ms_r268, 1016;
	cvt.u64.u32 	ms_rd89, ms_r269;
	add.s64 	ms_rd83, ms_rd88, ms_rd89;
	atom.acquire.gpu.global.or.b64 ms_rd82, [ms_rd83], ms_rd84;
	shr.u64 	ms_rd90, ms_rd82, ms_r8;
	cvt.u32.u64 	ms_r348, ms_rd90;
	setp.eq.b32 	ms_p32, ms_r6, ms_r201;
	mov.b32 	ms_r349, 1;
	@ms_p32 bra 	memsys_BB24_7;
	bra.uni 	memsys_BB24_8;
memsys_BB24_7:
	shl.b32 	ms_r270, ms_r4, 5;
	and.b32 	ms_r271, ms_r270, -2048;
	add.s32 	ms_r272, ms_r343, ms_r271;
	add.s32 	ms_r273, ms_r272, 1568;
	cvt.u64.u32 	ms_rd93, ms_r273;
	add.s64 	ms_rd94, ms_rd8, ms_rd93;
	add.s64 	ms_rd91, ms_rd94, 8;
	and.b32 	ms_r274, ms_r4, 63;
	mov.b64 	ms_rd95, -2;
	shl.b64 	ms_rd96, ms_rd95, ms_r274;
	neg.s32 	ms_r275, ms_r4;
	and.b32 	ms_r276, ms_r275, 63;
	shr.u64 	ms_rd97, ms_rd95, ms_r276;
	or.b64 	ms_rd92, ms_rd96, ms_rd97;
	red.relaxed.gpu.global.and.b64 [ms_rd91], ms_rd92;
memsys_BB24_8:
	mov.b32 	ms_r277, -1;
	bar.warp.sync ms_r277;
	mov.u32 ms_r278, %%lanemask_lt;
	shl.b32 	ms_r283, ms_r278, 1;
	or.b32 	ms_r284, ms_r283, 1;
	{ .reg .pred p; setp.ne.u32 p, ms_r349, 0; vote.sync.ballot.b32 ms_r279, p, ms_r277; }
	and.b32 	ms_r285, ms_r279, ms_r284;
	and.b32 	ms_r281, ms_r285, ms_r203;
	bfind.u32 ms_r280, ms_r281;
	shfl.sync.idx.b32 ms_r282, ms_r348, ms_r280, 31, ms_r277;
	setp.gt.u32 	ms_p33, ms_r6, ms_r5;
	@ms_p33 bra 	memsys_BB24_10;
	bra.uni 	memsys_BB24_9;
memsys_BB24_10:
	and.b32 	ms_r288, ms_r9, 31;
	shr.u32 	ms_r289, ms_r282, ms_r288;
	and.b32 	ms_r290, ms_r289, 1;
	setp.ne.b32 	ms_p34, ms_r290, 0;
	@ms_p34 bra 	memsys_BB24_12;
	bra.uni 	memsys_BB24_11;
memsys_BB24_12:
	shl.b32 	ms_r291, ms_r240, 4;
	or.b32 	ms_r292, ms_r291, 1;
	cvt.u64.u32 	ms_rd128, ms_r292;
	bra.uni 	memsys_BB24_34;
memsys_BB24_9:
	shl.b32 	ms_r286, ms_r240, 4;
	or.b32 	ms_r287, ms_r286, 2;
	cvt.u64.u32 	ms_rd128, ms_r287;
	bra.uni 	memsys_BB24_34;
memsys_BB24_23:
	mov.u32 ms_r49, %%lanemask_lt;
	mov.u32 ms_r50, %%lanemask_ge;
	or.b32 	ms_r61, ms_r50, ms_r49;
	and.b32 	ms_r112, ms_r61, ms_r32;
	shl.b32 	ms_r62, ms_r341, 4;
	mov.b64 	ms_rd18, 658663170978353152;
	shr.u64 	ms_rd19, ms_rd18, ms_r62;
	cvt.u32.u64 	ms_r63, ms_rd19;
	and.b32 	ms_r64, ms_r63, 8174;
	shr.u32 	ms_r52, ms_r64, ms_r344;
	bfind.u32 ms_r51, ms_r52;
	min.u32 	ms_r65, ms_r51, 5;
	mov.u32 ms_r53, %%laneid;
	shr.u32 	ms_r66, ms_r53, ms_r65;
	shl.b32 	ms_r67, ms_r66, 8;
	or.b32 	ms_r55, ms_r67, ms_r1;
	match.any.sync.b32 ms_r54, ms_r55, ms_r112;
	popc.b32 	ms_r14, ms_r54;
	setp.gt.u32 	ms_p8, ms_r14, 4;
	selp.b32 	ms_r68, ms_r14, 1, ms_p8;
	or.b32 	ms_r69, ms_r341, 4;
	add.s32 	ms_r70, ms_r342, 2;
	and.b32 	ms_r71, ms_r70, 31;
	shl.b32 	ms_r15, ms_r69, ms_r71;
	mad.lo.s32 	ms_r72, ms_r68, ms_r15, -1;
	shr.u32 	ms_r57, ms_r72, 9;
	bfind.u32 ms_r56, ms_r57;
	add.s32 	ms_r73, ms_r56, 1;
	mov.u32 ms_r58, %%warpid;
	sub.s32 	ms_r74, 5, ms_r65;
	shl.b32 	ms_r75, ms_r58, ms_r74;
	or.b32 	ms_r76, ms_r75, ms_r66;
	and.b32 	ms_r77, ms_r73, 31;
	mov.b32 	ms_r78, -1;
	shl.b32 	ms_r79, ms_r78, ms_r77;
	not.b32 	ms_r80, ms_r79;
	and.b32 	ms_r81, ms_r76, ms_r80;
	cvt.u32.u64 	ms_r82, ms_rd124;
	mov.u32 ms_r59, %%smid;
	mad.lo.s32 	ms_r83, ms_r81, ms_r82, ms_r59;
	and.b32 	ms_r84, ms_r345, ms_r83;
	and.b32 	ms_r85, ms_r84, 65535;
	mad.lo.s32 	ms_r86, ms_r85, 196, ms_r346;
	add.s32 	ms_r87, ms_r86, 12672;
	cvt.u64.u32 	ms_rd20, ms_r87;
	add.s64 	ms_rd17, ms_rd8, ms_rd20;
	ld.relaxed.gpu.global.u32 ms_r94, [ms_rd17];
	mov.u32 ms_r60, %%lanemask_lt;
	and.b32 	ms_r88, ms_r60, ms_r54;
	setp.ne.b32 	ms_p9, ms_r88, 0;
	setp.eq.b32 	ms_p10, ms_r94, 0;
	or.pred 	ms_p11, ms_p9, ms_p10;
	mov.b64 	ms_rd127, 0;
	@ms_p11 bra 	memsys_BB24_25;
	shl.b32 	ms_r89, ms_r94, 5;
	add.s32 	ms_r90, ms_r343, ms_r89;
	add.s32 	ms_r91, ms_r90, -32;
	cvt.u64.u32 	ms_rd23, ms_r91;
	add.s64 	ms_rd21, ms_rd8, ms_rd23;
	cvt.u64.u32 	ms_rd24, ms_r14;
	shl.b64 	ms_rd25, ms_rd24, 40;
	or.b64 	ms_rd22, ms_rd25, ms_rd24;
	atom.acquire.gpu.global.add.u64 ms_rd127, [ms_rd21], ms_rd22;
memsys_BB24_25:
	neg.s32 	ms_r99, ms_r54;
	and.b32 	ms_r92, ms_r54, ms_r99;
	bfind.u32 ms_r95, ms_r92;
	shfl.sync.idx.b32 ms_r93, ms_r94, ms_r95, 31, ms_r112;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r100}, ms_rd127; }
	and.b32 	ms_r101, ms_r100, -256;
	and.b32 	ms_r102, ms_r100, 255;
	setp.eq.b32 	ms_p12, ms_r102, ms_r347;
	cvt.u32.u64 	ms_r103, ms_rd127;
	max.u32 	ms_r104, ms_r52, ms_r103;
	sub.s32 	ms_r105, ms_r104, ms_r103;
	min.u32 	ms_r106, ms_r14, ms_r105;
	selp.b32 	ms_r107, ms_r106, 0, ms_p12;
	or.b32 	ms_r97, ms_r107, ms_r101;
	shfl.sync.idx.b32 ms_r96, ms_r97, ms_r95, 31, ms_r112;
	mov.u32 ms_r98, %%lanemask_lt;
	add.s32 	ms_r16, ms_r93, -1;
	and.b32 	ms_r108, ms_r98, ms_r54;
	popc.b32 	ms_r17, ms_r108;
	and.b32 	ms_r18, ms_r96, 255;
	shr.u32 	ms_r109, ms_r96, 8;
	add.s32 	ms_r110, ms_r17, ms_r109;
	max.u32 	ms_r111, ms_r52, 1;
	rem.u32 	ms_r19, ms_r110, ms_r111;
	and.b32 	ms_r20, ms_r19, 63;
	min.u32 	ms_r21, ms_r20, ms_r17;
	setp.ne.b32 	ms_p13, ms_r21, 0;
	@ms_p13 bra 	memsys_BB24_57;
	bra.uni 	memsys_BB24_26;
memsys_BB24_57:
	bar.warp.sync ms_r112;
	mov.b32 	ms_r350, 0;
	mov.b32 	ms_r351, ms_r350;
	bra.uni 	memsys_BB24_29;
memsys_BB24_21:
	cvt.u64.u32 	ms_rd2, ms_r12;
	mul.lo.s32 	ms_r199, ms_r13, ms_r11;
	shl.b64 	ms_rd70, ms_rd2, 16;
	add.s64 	ms_rd71, ms_rd70, ms_rd11;
	cvt.u64.u32 	ms_rd72, ms_r199;
	add.s64 	ms_rd128, ms_rd71, ms_rd72;
	bra.uni 	memsys_BB24_34;
memsys_BB24_11:
	mul.lo.s32 	ms_r293, ms_r7, ms_r3;
	mul.wide.u32 	ms_rd98, ms_r4, 65536;
	add.s64 	ms_rd99, ms_rd98, ms_rd11;
	cvt.u64.u32 	ms_rd100, ms_r293;
	add.s64 	ms_rd128, ms_rd99, ms_rd100;
	bra.uni 	memsys_BB24_34;
memsys_BB24_26:
	setp.le.u32 	ms_p14, ms_r18, ms_r17;
	bar.warp.sync ms_r112;
	mov.b32 	ms_r350, 0;
	mov.b32 	ms_r351, ms_r350;
	@ms_p14 bra 	memsys_BB24_29;
	sub.s32 	ms_r113, ms_r18, ms_r17;
	sub.s32 	ms_r114, ms_r52, ms_r19;
	min.u32 	ms_r115, ms_r114, ms_r113;
	neg.s32 	ms_r116, ms_r115;
	and.b32 	ms_r117, ms_r116, 31;
	mov.b32 	ms_r118, -1;
	shr.u32 	ms_r119, ms_r118, ms_r117;
	cvt.u64.u32 	ms_rd29, ms_r119;
	shl.b64 	ms_rd28, ms_rd29, ms_r20;
	add.s64 	ms_rd30, ms_rd123, ms_rd8;
	mul.wide.u32 	ms_rd31, ms_r16, 512;
	add.s64 	ms_rd32, ms_rd30, ms_rd31;
	shr.u32 	ms_r120, ms_r19, 3;
	and.b32 	ms_r121, ms_r120, 1016;
	cvt.u64.u32 	ms_rd33, ms_r121;
	add.s64 	ms_rd27, ms_rd32, ms_rd33;
	atom.acquire.gpu.global.or.b64 ms_rd26, [ms_rd27], ms_rd28;
	shr.u64 	ms_rd34, ms_rd26, ms_r20;
	cvt.u32.u64 	ms_r350, ms_rd34;
	setp.eq.b32 	ms_p15, ms_r18, ms_r52;
	mov.b32 	ms_r351, 1;
	@ms_p15 bra 	memsys_BB24_28;
	bra.uni 	memsys_BB24_29;
memsys_BB24_28:
	shl.b32 	ms_r122, ms_r16, 5;
	and.b32 	ms_r123, ms_r122, -2048;
	add.s32 	ms_r124, ms_r343, ms_r123;
	add.s32 	ms_r125, ms_r124, 1568;
	cvt.u64.u32 	ms_rd37, ms_r125;
	add.s64 	ms_rd38, ms_rd8, ms_rd37;
	add.s64 	ms_rd35, ms_rd38, 8;
	and.b32 	ms_r126, ms_r16, 63;
	mov.b64 	ms_rd39, -2;
	shl.b64 	ms_rd40, ms_rd39, ms_r126;
	neg.s32 	ms_r127, ms_r16;
	and.b32 	ms_r128, ms_r127, 63;
	shr.u64 	ms_rd41, ms_rd39, ms_r128;
	or.b64 	ms_rd36, ms_rd40, ms_rd41;
	red.relaxed.gpu.global.and.b64 [ms_rd35], ms_rd36;
memsys_BB24_29:
	bar.warp.sync ms_r112;
	mov.u32 ms_r129, %%lanemask_lt;
	shl.b32 	ms_r134, ms_r129, 1;
	or.b32 	ms_r135, ms_r134, 1;
	{ .reg .pred p; setp.ne.u32 p, ms_r351, 0; vote.sync.ballot.b32 ms_r130, p, ms_r112; }
	and.b32 	ms_r136, ms_r130, ms_r135;
	and.b32 	ms_r132, ms_r136, ms_r54;
	bfind.u32 ms_r131, ms_r132;
	shfl.sync.idx.b32 ms_r133, ms_r350, ms_r131, 31, ms_r112;
	setp.gt.u32 	ms_p16, ms_r18, ms_r17;
	@ms_p16 bra 	memsys_BB24_31;
	bra.uni 	memsys_BB24_30;
memsys_BB24_31:
	and.b32 	ms_r139, ms_r21, 31;
	shr.u32 	ms_r140, ms_r133, ms_r139;
	and.b32 	ms_r141, ms_r140, 1;
	setp.ne.b32 	ms_p17, ms_r141, 0;
	@ms_p17 bra 	memsys_BB24_33;
	bra.uni 	memsys_BB24_32;
memsys_BB24_33:
	shl.b32 	ms_r142, ms_r93, 4;
	or.b32 	ms_r143, ms_r142, 1;
	cvt.u64.u32 	ms_rd128, ms_r143;
	bra.uni 	memsys_BB24_34;
memsys_BB24_30:
	shl.b32 	ms_r137, ms_r93, 4;
	or.b32 	ms_r138, ms_r137, 2;
	cvt.u64.u32 	ms_rd128, ms_r138;
	bra.uni 	memsys_BB24_34;
memsys_BB24_32:
	mul.lo.s32 	ms_r144, ms_r19, ms_r15;
	mul.wide.u32 	ms_rd42, ms_r16, 65536;
	add.s64 	ms_rd43, ms_rd42, ms_rd11;
	cvt.u64.u32 	ms_rd44, ms_r144;
	add.s64 	ms_rd128, ms_rd43, ms_rd44;
memsys_BB24_34:
	setp.eq.b32 	ms_p35, ms_r31, 0;
	and.b64 	ms_rd101, ms_rd128, 15;
	setp.ne.b64 	ms_p36, ms_rd101, 0;
	or.pred 	ms_p37, ms_p35, ms_p36;
	@ms_p37 bra 	memsys_BB24_54;
	or.b32 	ms_r295, ms_r341, 4;
	add.s32 	ms_r296, ms_r342, 2;
	and.b32 	ms_r297, ms_r296, 31;
	shl.b32 	ms_r355, ms_r295, ms_r297;
	activemask.b32 ms_r294;
	setp.ne.b32 	ms_p38, ms_r294, -1;
	@ms_p38 bra 	memsys_BB24_40;
	bra.uni 	memsys_BB24_36;
memsys_BB24_40:
	add.s32 	ms_r298, ms_r294, -1;
	and.b32 	ms_r299, ms_r294, ms_r298;
	setp.eq.b32 	ms_p39, ms_r299, 0;
	@ms_p39 bra 	memsys_BB24_42;
	mov.u32 ms_r300, %%laneid;
	cvt.u64.u32 	ms_rd102, ms_r300;
	{ .reg .pred p; .reg .b32 peers; match.all.sync.b64 peers|p, ms_rd102, ms_r294; selp.u32 ms_r301, 1, 0, p; }
	setp.eq.b32 	ms_p40, ms_r301, 0;
	@ms_p40 bra 	memsys_BB24_43;
memsys_BB24_42:
	shr.u32 	ms_r354, ms_r355, 22;
	mov.pred 	ms_p52, -1;
	mov.b64 	ms_rd129, 1;
	bra.uni 	memsys_BB24_46;
memsys_BB24_36:
	shr.u32 	ms_r22, ms_r355, 4;
	cvt.u64.u32 	ms_rd104, ms_r22;
	mov.b32 	ms_r318, -1;
	match.all.sync.b64 ms_r313, ms_rd104, ms_r318;
	setp.ne.b32 	ms_p42, ms_r313, 0;
	@ms_p42 bra 	memsys_BB24_38;
	bra.uni 	memsys_BB24_37;
memsys_BB24_38:
	shl.b32 	ms_r352, ms_r22, 5;
	bra.uni 	memsys_BB24_39;
memsys_BB24_37:
	mov.u32 ms_r314, %%laneid;
	mov.u32 ms_r315, %%laneid;
	xor.b32 	ms_r317, ms_r315, 1;
	shfl.sync.idx.b32 ms_r316, ms_r22, ms_r317, 31, ms_r318;
	add.s32 	ms_r321, ms_r316, ms_r22;
	mov.u32 ms_r319, %%laneid;
	xor.b32 	ms_r322, ms_r319, 2;
	shfl.sync.idx.b32 ms_r320, ms_r321, ms_r322, 31, ms_r318;
	add.s32 	ms_r325, ms_r320, ms_r321;
	mov.u32 ms_r323, %%laneid;
	xor.b32 	ms_r326, ms_r323, 4;
	shfl.sync.idx.b32 ms_r324, ms_r325, ms_r326, 31, ms_r318;
	add.s32 	ms_r329, ms_r324, ms_r325;
	mov.u32 ms_r327, %%laneid;
	xor.b32 	ms_r330, ms_r327, 8;
	shfl.sync.idx.b32 ms_r328, ms_r329, ms_r330, 31, ms_r318;
	add.s32 	ms_r333, ms_r328, ms_r329;
	mov.u32 ms_r331, %%laneid;
	xor.b32 	ms_r334, ms_r331, 16;
	shfl.sync.idx.b32 ms_r332, ms_r333, ms_r334, 31, ms_r318;
	add.s32 	ms_r352, ms_r332, ms_r333;
memsys_BB24_39:
	mov.u32 ms_r335, %%lanemask_lt;
	setp.eq.b32 	ms_p52, ms_r335, 0;
	shr.u32 	ms_r354, ms_r352, 18;
	shl.b32 	ms_r355, ms_r352, 4;
	mov.b64 	ms_rd129, 32;
	bra.uni 	memsys_BB24_46;
memsys_BB24_43:
	mov.u32 ms_r302, %%lanemask_lt;
	mov.u32 ms_r303, %%lanemask_ge;
	or.b32 	ms_r305, ms_r303, ms_r302;
	and.b32 	ms_r353, ms_r305, ms_r294;
	shr.u32 	ms_r23, ms_r355, 4;
	cvt.u64.u32 	ms_rd103, ms_r23;
	match.all.sync.b64 ms_r304, ms_rd103, ms_r353;
	setp.ne.b32 	ms_p41, ms_r304, 0;
	@ms_p41 bra 	memsys_BB24_45;
	mov.u32 ms_r306, %%laneid;
	and.b32 	ms_r307, ms_r306, 31;
	mov.b32 	ms_r308, 1;
	shl.b32 	ms_r353, ms_r308, ms_r307;
memsys_BB24_45:
	popc.b32 	ms_r310, ms_r353;
	mul.lo.s32 	ms_r311, ms_r310, ms_r23;
	mov.u32 ms_r309, %%lanemask_lt;
	and.b32 	ms_r312, ms_r309, ms_r353;
	setp.eq.b32 	ms_p52, ms_r312, 0;
	shr.u32 	ms_r354, ms_r311, 18;
	shl.b32 	ms_r355, ms_r311, 4;
	cvt.u64.u32 	ms_rd129, ms_r310;
memsys_BB24_46:
	not.pred 	ms_p43, ms_p52;
	@ms_p43 bra 	memsys_BB24_54;
	and.b32 	ms_r337, ms_r355, 4194288;
	cvt.u64.u32 	ms_rd107, ms_r337;
	mov.u32 ms_r336, %%smid;
	shl.b32 	ms_r338, ms_r336, 7;
	and.b32 	ms_r339, ms_r338, 3968;
	add.s32 	ms_r340, ms_r339, 384;
	cvt.u64.u32 	ms_rd111, ms_r340;
	add.s64 	ms_rd112, ms_rd8, ms_rd111;
	add.s64 	ms_rd106, ms_rd112, 8192;
	atom.relaxed.gpu.global.add.u64 ms_rd105, [ms_rd106], ms_rd107;
	add.s64 	ms_rd109, ms_rd112, 8;
	ld.relaxed.gpu.global.u64 ms_rd108, [ms_rd109];
	add.s64 	ms_rd110, ms_rd112, 4096;
	red.relaxed.gpu.global.add.u64 [ms_rd110], ms_rd129;
	setp.ne.b32 	ms_p44, ms_r354, 0;
	@ms_p44 bra 	memsys_BB24_58;
	bra.uni 	memsys_BB24_48;
memsys_BB24_58:
	cvt.u64.u32 	ms_rd114, ms_r354;
	add.s64 	ms_rd113, ms_rd112, 4112;
	red.relaxed.gpu.global.add.u64 [ms_rd113], ms_rd114;
memsys_BB24_48:
	add.s64 	ms_rd3, ms_rd105, ms_rd107;
	add.s64 	ms_rd115, ms_rd105, -131072;
	setp.lt.u64 	ms_p45, ms_rd115, -262144;
	add.s64 	ms_rd4, ms_rd3, 131072;
	setp.lt.u64 	ms_p46, ms_rd4, 262144;
	or.pred 	ms_p47, ms_p45, ms_p46;
	@ms_p47 bra 	memsys_BB24_49;
	bra.uni 	memsys_BB24_51;
memsys_BB24_49:
	setp.gt.s64 	ms_p50, ms_rd3, ms_rd108;
	and.pred 	ms_p51, ms_p46, ms_p50;
	@ms_p51 bra 	memsys_BB24_50;
	bra.uni 	memsys_BB24_54;
memsys_BB24_50:
	red.relaxed.gpu.global.max.u64 [ms_rd109], ms_rd3;
	bra.uni 	memsys_BB24_54;
memsys_BB24_51:
	mov.b64 	ms_rd117, 0;
	atom.relaxed.gpu.global.exch.b64 ms_rd116, [ms_rd106], ms_rd117;
	setp.lt.s64 	ms_p48, ms_rd116, 1;
	@ms_p48 bra 	memsys_BB24_59;
	add.s64 	ms_rd119, ms_rd8, 312;
	ld.relaxed.gpu.global.u64 ms_rd118, [ms_rd119];
	add.s64 	ms_rd121, ms_rd8, 304;
	atom.relaxed.gpu.global.add.u64 ms_rd120, [ms_rd121], ms_rd116;
	add.s64 	ms_rd5, ms_rd120, ms_rd116;
	setp.gt.s64 	ms_p49, ms_rd5, ms_rd118;
	@ms_p49 bra 	memsys_BB24_53;
	bra.uni 	memsys_BB24_54;
memsys_BB24_53:
	red.relaxed.gpu.global.max.u64 [ms_rd119], ms_rd5;
	bra.uni 	memsys_BB24_54;
memsys_BB24_59:
	add.s64 	ms_rd122, ms_rd8, 304;
	red.relaxed.gpu.global.add.u64 [ms_rd122], ms_rd116;
memsys_BB24_54:
	mov.b64 %0, ms_rd128;
	bra memsys_end;
memsys_end:
})"
    : "=l"(result) : "l"(a), "l"(NRT_binding_2) : "memory");
  return result;
}

__device__ __forceinline__ unsigned memsys::detail::stage_free(size_t a) {
  unsigned result;
  asm volatile(R"({
	.reg .pred 	ms_p<67>;
	.reg .b32 	ms_r<298>;
	.reg .b64 	ms_rd<164>;
	cvt.u64.u64 ms_rd7, %1;
	setp.eq.b64 	ms_p5, ms_rd7, 0;
	mov.b32 	ms_r297, 0;
	@ms_p5 bra 	memsys_BB26_61;
	mov.u32 ms_r11, %%smid;
	cvta.to.global.u64 ms_rd8, %2;
	shl.b32 	ms_r13, ms_r11, 7;
	and.b32 	ms_r14, ms_r13, 3968;
	cvt.u64.u32 	ms_rd14, ms_r14;
	add.s64 	ms_rd10, ms_rd8, ms_rd14;
	ld.global.nc.v2.u64 {ms_rd9, ms_rd12}, [ms_rd10];
	ld.global.nc.v2.u64 {ms_rd13, ms_rd11}, [ms_rd10+16];
	shr.u64 	ms_rd1, ms_rd12, 32;
	activemask.b32 ms_r12;
	setp.ne.b32 	ms_p6, ms_r12, -1;
	cvt.u32.u64 	ms_r280, ms_rd11;
	shr.u64 	ms_rd160, ms_rd11, 32;
	sub.s64 	ms_rd161, ms_rd7, ms_rd13;
	and.b64 	ms_rd162, ms_rd12, 4294967295;
	@ms_p6 bra 	memsys_BB26_15;
	bra.uni 	memsys_BB26_2;
memsys_BB26_15:
	add.s32 	ms_r15, ms_r12, -1;
	and.b32 	ms_r16, ms_r12, ms_r15;
	setp.eq.b32 	ms_p7, ms_r16, 0;
	@ms_p7 bra 	memsys_BB26_17;
	mov.u32 ms_r17, %%laneid;
	cvt.u64.u32 	ms_rd15, ms_r17;
	{ .reg .pred p; .reg .b32 peers; match.all.sync.b64 peers|p, ms_rd15, ms_r12; selp.u32 ms_r18, 1, 0, p; }
	setp.eq.b32 	ms_p8, ms_r18, 0;
	@ms_p8 bra 	memsys_BB26_29;
memsys_BB26_17:
	shr.u64 	ms_rd3, ms_rd161, 16;
	setp.ge.u64 	ms_p25, ms_rd3, ms_rd162;
	fence.acq_rel.gpu;
	mov.b32 	ms_r285, -1;
	mov.b32 	ms_r292, 0;
	mov.b32 	ms_r284, ms_r292;
	@ms_p25 bra 	memsys_BB26_19;
	cvt.u32.u64 	ms_r285, ms_rd3;
	mov.u32 ms_r105, %%smid;
	shl.b32 	ms_r107, ms_r105, 7;
	and.b32 	ms_r108, ms_r107, 3968;
	add.s32 	ms_r109, ms_r108, 384;
	cvt.u64.u32 	ms_rd61, ms_r109;
	add.s64 	ms_rd57, ms_rd9, ms_rd61;
	ld.relaxed.gpu.global.u32 ms_r106, [ms_rd57];
	shl.b64 	ms_rd62, ms_rd3, 5;
	add.s64 	ms_rd63, ms_rd62, ms_rd11;
	and.b64 	ms_rd64, ms_rd63, 4294967295;
	add.s64 	ms_rd59, ms_rd64, ms_rd9;
	mov.b64 	ms_rd60, -1;
	atom.acquire.gpu.global.add.u64 ms_rd58, [ms_rd59], ms_rd60;
	cvt.u32.u64 	ms_r284, ms_rd58;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r110}, ms_rd58; }
	and.b32 	ms_r111, ms_r110, 255;
	shl.b32 	ms_r112, ms_r106, 8;
	or.b32 	ms_r292, ms_r111, ms_r112;
memsys_BB26_19:
	and.b32 	ms_r291, ms_r292, 255;
	add.s32 	ms_r290, ms_r291, -1;
	setp.lt.u32 	ms_p26, ms_r290, 49;
	@ms_p26 bra 	memsys_BB26_21;
	bra.uni 	memsys_BB26_20;
memsys_BB26_21:
	cvt.u32.u64 	ms_r113, ms_rd161;
	and.b32 	ms_r114, ms_r113, 65535;
	shl.b32 	ms_r115, ms_r290, 4;
	and.b32 	ms_r116, ms_r115, 48;
	mov.b64 	ms_rd67, 658663170978353152;
	shr.u64 	ms_rd68, ms_rd67, ms_r116;
	cvt.u32.u64 	ms_r117, ms_rd68;
	and.b32 	ms_r118, ms_r117, 8174;
	shr.u32 	ms_r119, ms_r290, 2;
	shr.u32 	ms_r120, ms_r118, ms_r119;
	mad.lo.s32 	ms_r121, ms_r120, ms_r114, 65535;
	shr.u32 	ms_r122, ms_r121, 16;
	add.s64 	ms_rd69, ms_rd160, ms_rd9;
	mul.wide.u32 	ms_rd70, ms_r285, 512;
	add.s64 	ms_rd71, ms_rd69, ms_rd70;
	shr.u32 	ms_r123, ms_r121, 19;
	and.b32 	ms_r124, ms_r123, 2040;
	cvt.u64.u32 	ms_rd72, ms_r124;
	add.s64 	ms_rd65, ms_rd71, ms_rd72;
	bfe.u32 	ms_r125, ms_r121, 16, 6;
	mov.b64 	ms_rd73, -2;
	shl.b64 	ms_rd74, ms_rd73, ms_r125;
	neg.s32 	ms_r126, ms_r122;
	and.b32 	ms_r127, ms_r126, 63;
	shr.u64 	ms_rd75, ms_rd73, ms_r127;
	or.b64 	ms_rd66, ms_rd74, ms_rd75;
	red.relaxed.gpu.global.and.b64 [ms_rd65], ms_rd66;
	@ms_p25 bra 	memsys_BB26_42;
	bra.uni 	memsys_BB26_22;
memsys_BB26_2:
	shr.u64 	ms_rd2, ms_rd161, 16;
	setp.ge.u64 	ms_p35, ms_rd2, ms_rd162;
	setp.lt.u64 	ms_p36, ms_rd2, ms_rd162;
	mov.b32 	ms_r151, -1;
	bar.warp.sync ms_r151;
	fence.acq_rel.gpu;
	cvt.u32.u64 	ms_r152, ms_rd2;
	selp.b32 	ms_r150, ms_r152, -1, ms_p36;
	match.any.sync.b32 ms_r149, ms_r150, ms_r151;
	mov.pred 	ms_p1, 0;
	mov.b32 	ms_r281, 0;
	mov.b32 	ms_r282, ms_r281;
	@ms_p35 bra 	memsys_BB26_4;
	mov.u32 ms_r153, %%lanemask_lt;
	and.b32 	ms_r154, ms_r153, ms_r149;
	setp.eq.b32 	ms_p37, ms_r154, 0;
	mov.b32 	ms_r282, ms_r281;
	@ms_p37 bra 	memsys_BB26_62;
	bra.uni 	memsys_BB26_4;
memsys_BB26_62:
	mov.u32 ms_r155, %%smid;
	shl.b32 	ms_r157, ms_r155, 7;
	and.b32 	ms_r158, ms_r157, 3968;
	add.s32 	ms_r159, ms_r158, 384;
	cvt.u64.u32 	ms_rd102, ms_r159;
	add.s64 	ms_rd98, ms_rd9, ms_rd102;
	ld.relaxed.gpu.global.u32 ms_r156, [ms_rd98];
	popc.b32 	ms_r160, ms_r149;
	shl.b64 	ms_rd103, ms_rd2, 5;
	add.s64 	ms_rd104, ms_rd103, ms_rd11;
	and.b64 	ms_rd105, ms_rd104, 4294967295;
	add.s64 	ms_rd100, ms_rd9, ms_rd105;
	cvt.u64.u32 	ms_rd106, ms_r160;
	neg.s64 	ms_rd101, ms_rd106;
	atom.acquire.gpu.global.add.u64 ms_rd99, [ms_rd100], ms_rd101;
	cvt.u32.u64 	ms_r282, ms_rd99;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r161}, ms_rd99; }
	and.b32 	ms_r162, ms_r161, 255;
	shl.b32 	ms_r163, ms_r156, 8;
	or.b32 	ms_r281, ms_r162, ms_r163;
	mov.pred 	ms_p1, -1;
memsys_BB26_4:
	neg.s32 	ms_r177, ms_r149;
	and.b32 	ms_r165, ms_r149, ms_r177;
	bfind.u32 ms_r164, ms_r165;
	shfl.sync.idx.b32 ms_r292, ms_r281, ms_r164, 31, ms_r151;
	and.b32 	ms_r291, ms_r292, 255;
	add.s32 	ms_r290, ms_r291, -1;
	setp.lt.u32 	ms_p2, ms_r290, 49;
	mov.b32 	ms_r167, 15;
	bfind.u32 ms_r166, ms_r167;
	add.s32 	ms_r178, ms_r166, -2;
	shl.b32 	ms_r179, ms_r178, 2;
	and.b32 	ms_r180, ms_r178, 31;
	shr.u32 	ms_r181, ms_r167, ms_r180;
	add.s32 	ms_r182, ms_r179, ms_r181;
	add.s32 	ms_r183, ms_r182, -11;
	selp.b32 	ms_r184, ms_r290, ms_r183, ms_p2;
	cvt.u32.u64 	ms_r185, ms_rd161;
	and.b32 	ms_r186, ms_r185, 65535;
	shl.b32 	ms_r187, ms_r184, 4;
	and.b32 	ms_r188, ms_r187, 48;
	mov.b64 	ms_rd107, 658663170978353152;
	shr.u64 	ms_rd108, ms_rd107, ms_r188;
	cvt.u32.u64 	ms_r189, ms_rd108;
	and.b32 	ms_r190, ms_r189, 8174;
	bfe.u32 	ms_r191, ms_r184, 2, 5;
	shr.u32 	ms_r192, ms_r190, ms_r191;
	mad.lo.s32 	ms_r1, ms_r192, ms_r186, 65535;
	shr.u32 	ms_r173, ms_r1, 16;
	mov.u32 ms_r168, %%lanemask_lt;
	and.b32 	ms_r193, ms_r168, ms_r149;
	setp.eq.b32 	ms_p38, ms_r193, 0;
	mov.u32 ms_r169, %%lanemask_lt;
	and.b32 	ms_r171, ms_r169, ms_r149;
	bfind.u32 ms_r170, ms_r171;
	shfl.sync.idx.b32 ms_r172, ms_r173, ms_r170, 31, ms_r151;
	add.s32 	ms_r194, ms_r172, 1;
	setp.ne.b32 	ms_p39, ms_r173, ms_r194;
	bfe.u32 	ms_r2, ms_r1, 16, 6;
	setp.eq.b32 	ms_p40, ms_r2, 0;
	or.pred 	ms_p41, ms_p38, ms_p40;
	or.pred 	ms_p42, ms_p41, ms_p39;
	mov.u32 ms_r174, %%lanemask_lt;
	selp.b32 	ms_r176, 1, 0, ms_p42;
	{ .reg .pred p; setp.ne.u32 p, ms_r176, 0; vote.sync.ballot.b32 ms_r175, p, ms_r151; }
	@ms_p42 bra 	memsys_BB26_6;
	bra.uni 	memsys_BB26_5;
memsys_BB26_6:
	setp.lt.u32 	ms_p43, ms_r290, 49;
	@ms_p43 bra 	memsys_BB26_63;
	bra.uni 	memsys_BB26_7;
memsys_BB26_63:
	not.b32 	ms_r195, ms_r174;
	and.b32 	ms_r196, ms_r149, ms_r195;
	add.s32 	ms_r197, ms_r196, -1;
	and.b32 	ms_r198, ms_r197, ms_r175;
	and.b32 	ms_r199, ms_r198, ms_r196;
	add.s32 	ms_r200, ms_r199, -1;
	not.b32 	ms_r201, ms_r198;
	and.b32 	ms_r202, ms_r200, ms_r201;
	and.b32 	ms_r203, ms_r202, ms_r196;
	popc.b32 	ms_r3, ms_r203;
	add.s64 	ms_rd111, ms_rd160, ms_rd9;
	mul.wide.u32 	ms_rd112, ms_r150, 512;
	add.s64 	ms_rd113, ms_rd111, ms_rd112;
	shr.u32 	ms_r204, ms_r1, 19;
	and.b32 	ms_r205, ms_r204, 2040;
	cvt.u64.u32 	ms_rd114, ms_r205;
	add.s64 	ms_rd109, ms_rd113, ms_rd114;
	neg.s32 	ms_r206, ms_r3;
	and.b32 	ms_r207, ms_r206, 31;
	mov.b32 	ms_r208, -1;
	shr.u32 	ms_r209, ms_r208, ms_r207;
	cvt.u64.u32 	ms_rd115, ms_r209;
	shl.b64 	ms_rd116, ms_rd115, ms_r2;
	not.b64 	ms_rd110, ms_rd116;
	red.relaxed.gpu.global.and.b64 [ms_rd109], ms_rd110;
memsys_BB26_5:
	@ms_p1 bra 	memsys_BB26_8;
	bra.uni 	memsys_BB26_42;
memsys_BB26_20:
	setp.lt.u64 	ms_p27, ms_rd3, ms_rd162;
	@ms_p27 bra 	memsys_BB26_22;
	bra.uni 	memsys_BB26_42;
memsys_BB26_22:
	setp.gt.u32 	ms_p28, ms_r290, 48;
	@ms_p28 bra 	memsys_BB26_25;
	shl.b32 	ms_r128, ms_r290, 4;
	and.b32 	ms_r129, ms_r128, 48;
	mov.b64 	ms_rd76, 658663170978353152;
	shr.u64 	ms_rd77, ms_rd76, ms_r129;
	cvt.u32.u64 	ms_r130, ms_rd77;
	and.b32 	ms_r131, ms_r130, 8174;
	shr.u32 	ms_r132, ms_r290, 2;
	shr.u32 	ms_r133, ms_r131, ms_r132;
	setp.ne.b32 	ms_p29, ms_r284, ms_r133;
	@ms_p29 bra 	memsys_BB26_25;
	setp.eq.b32 	ms_p31, ms_r284, 1;
	selp.b32 	ms_r286, 49, ms_r290, ms_p31;
	bra.uni 	memsys_BB26_26;
memsys_BB26_25:
	setp.ne.b32 	ms_p30, ms_r284, 1;
	mov.b32 	ms_r286, 49;
	@ms_p30 bra 	memsys_BB26_42;
memsys_BB26_26:
	and.b32 	ms_r134, ms_r285, 63;
	mov.b64 	ms_rd81, 1;
	shl.b64 	ms_rd80, ms_rd81, ms_r134;
	and.b32 	ms_r135, ms_r285, 134217664;
	add.s32 	ms_r136, ms_r286, ms_r135;
	shl.b32 	ms_r137, ms_r136, 5;
	add.s32 	ms_r138, ms_r137, ms_r280;
	cvt.u64.u32 	ms_rd82, ms_r138;
	add.s64 	ms_rd83, ms_rd9, ms_rd82;
	add.s64 	ms_rd79, ms_rd83, 8;
	atom.acquire.gpu.global.or.b64 ms_rd78, [ms_rd79], ms_rd80;
	setp.ne.b64 	ms_p32, ms_rd78, 0;
	@ms_p32 bra 	memsys_BB26_42;
	shr.u32 	ms_r139, ms_r285, 18;
	bfe.u32 	ms_r140, ms_r285, 6, 6;
	and.b64 	ms_rd87, ms_rd1, 65535;
	mad.lo.s64 	ms_rd88, ms_rd87, 196, 12868;
	and.b64 	ms_rd89, ms_rd88, 508;
	setp.eq.b64 	ms_p33, ms_rd89, 0;
	and.b64 	ms_rd90, ms_rd88, 33553920;
	add.s64 	ms_rd91, ms_rd90, 512;
	selp.b64 	ms_rd92, ms_rd88, ms_rd91, ms_p33;
	shl.b32 	ms_r141, ms_r140, 9;
	shl.b32 	ms_r142, ms_r286, 3;
	cvt.u32.u64 	ms_r143, ms_rd92;
	mad.lo.s32 	ms_r144, ms_r139, 33280, ms_r143;
	add.s32 	ms_r145, ms_r144, ms_r142;
	add.s32 	ms_r146, ms_r145, ms_r141;
	cvt.u64.u32 	ms_rd93, ms_r146;
	add.s64 	ms_rd85, ms_rd9, ms_rd93;
	bfe.u32 	ms_r147, ms_r285, 12, 6;
	shl.b64 	ms_rd86, ms_rd81, ms_r147;
	atom.acquire.gpu.global.or.b64 ms_rd84, [ms_rd85], ms_rd86;
	setp.ne.b64 	ms_p34, ms_rd84, 0;
	@ms_p34 bra 	memsys_BB26_42;
	add.s32 	ms_r148, ms_r145, 32768;
	cvt.u64.u32 	ms_rd94, ms_r148;
	add.s64 	ms_rd96, ms_rd9, ms_rd94;
	shl.b64 	ms_rd97, ms_rd81, ms_r140;
	atom.acquire.gpu.global.or.b64 ms_rd95, [ms_rd96], ms_rd97;
	bra.uni 	memsys_BB26_42;
memsys_BB26_29:
	mov.u32 ms_r19, %%lanemask_lt;
	mov.u32 ms_r20, %%lanemask_ge;
	or.b32 	ms_r24, ms_r20, ms_r19;
	and.b32 	ms_r23, ms_r24, ms_r12;
	shr.u64 	ms_rd4, ms_rd161, 16;
	setp.ge.u64 	ms_p9, ms_rd4, ms_rd162;
	setp.lt.u64 	ms_p10, ms_rd4, ms_rd162;
	bar.warp.sync ms_r23;
	fence.acq_rel.gpu;
	cvt.u32.u64 	ms_r25, ms_rd4;
	selp.b32 	ms_r22, ms_r25, -1, ms_p10;
	match.any.sync.b32 ms_r21, ms_r22, ms_r23;
	mov.pred 	ms_p3, 0;
	mov.b32 	ms_r287, 0;
	mov.b32 	ms_r288, ms_r287;
	@ms_p9 bra 	memsys_BB26_31;
	mov.u32 ms_r26, %%lanemask_lt;
	and.b32 	ms_r27, ms_r26, ms_r21;
	setp.eq.b32 	ms_p11, ms_r27, 0;
	mov.b32 	ms_r288, ms_r287;
	@ms_p11 bra 	memsys_BB26_64;
	bra.uni 	memsys_BB26_31;
memsys_BB26_64:
	mov.u32 ms_r28, %%smid;
	shl.b32 	ms_r30, ms_r28, 7;
	and.b32 	ms_r31, ms_r30, 3968;
	add.s32 	ms_r32, ms_r31, 384;
	cvt.u64.u32 	ms_rd20, ms_r32;
	add.s64 	ms_rd16, ms_rd9, ms_rd20;
	ld.relaxed.gpu.global.u32 ms_r29, [ms_rd16];
	popc.b32 	ms_r33, ms_r21;
	shl.b64 	ms_rd21, ms_rd4, 5;
	add.s64 	ms_rd22, ms_rd21, ms_rd11;
	and.b64 	ms_rd23, ms_rd22, 4294967295;
	add.s64 	ms_rd18, ms_rd9, ms_rd23;
	cvt.u64.u32 	ms_rd24, ms_r33;
	neg.s64 	ms_rd19, ms_rd24;
	atom.acquire.gpu.global.add.u64 ms_rd17, [ms_rd18], ms_rd19;
	cvt.u32.u64 	ms_r288, ms_rd17;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r34}, ms_rd17; }
	and.b32 	ms_r35, ms_r34, 255;
	shl.b32 	ms_r36, ms_r29, 8;
	or.b32 	ms_r287, ms_r35, ms_r36;
	mov.pred 	ms_p3, -1;
memsys_BB26_31:
	neg.s32 	ms_r50, ms_r21;
	and.b32 	ms_r38, ms_r21, ms_r50;
	bfind.u32 ms_r37, ms_r38;
	shfl.sync.idx.b32 ms_r292, ms_r287, ms_r37, 31, ms_r23;
	and.b32 	ms_r291, ms_r292, 255;
	add.s32 	ms_r290, ms_r291, -1;
	setp.lt.u32 	ms_p4, ms_r290, 49;
	mov.b32 	ms_r40, 15;
	bfind.u32 ms_r39, ms_r40;
	add.s32 	ms_r51, ms_r39, -2;
	shl.b32 	ms_r52, ms_r51, 2;
	and.b32 	ms_r53, ms_r51, 31;
	shr.u32 	ms_r54, ms_r40, ms_r53;
	add.s32 	ms_r55, ms_r52, ms_r54;
	add.s32 	ms_r56, ms_r55, -11;
	selp.b32 	ms_r57, ms_r290, ms_r56, ms_p4;
	cvt.u32.u64 	ms_r58, ms_rd161;
	and.b32 	ms_r59, ms_r58, 65535;
	shl.b32 	ms_r60, ms_r57, 4;
	and.b32 	ms_r61, ms_r60, 48;
	mov.b64 	ms_rd25, 658663170978353152;
	shr.u64 	ms_rd26, ms_rd25, ms_r61;
	cvt.u32.u64 	ms_r62, ms_rd26;
	and.b32 	ms_r63, ms_r62, 8174;
	bfe.u32 	ms_r64, ms_r57, 2, 5;
	shr.u32 	ms_r65, ms_r63, ms_r64;
	mad.lo.s32 	ms_r5, ms_r65, ms_r59, 65535;
	shr.u32 	ms_r46, ms_r5, 16;
	mov.u32 ms_r41, %%lanemask_lt;
	and.b32 	ms_r66, ms_r41, ms_r21;
	setp.eq.b32 	ms_p12, ms_r66, 0;
	mov.u32 ms_r42, %%lanemask_lt;
	and.b32 	ms_r44, ms_r42, ms_r21;
	bfind.u32 ms_r43, ms_r44;
	shfl.sync.idx.b32 ms_r45, ms_r46, ms_r43, 31, ms_r23;
	add.s32 	ms_r67, ms_r45, 1;
	setp.ne.b32 	ms_p13, ms_r46, ms_r67;
	bfe.u32 	ms_r6, ms_r5, 16, 6;
	setp.eq.b32 	ms_p14, ms_r6, 0;
	or.pred 	ms_p15, ms_p12, ms_p14;
	or.pred 	ms_p16, ms_p15, ms_p13;
	mov.u32 ms_r47, %%lanemask_lt;
	selp.b32 	ms_r49, 1, 0, ms_p16;
	{ .reg .pred p; setp.ne.u32 p, ms_r49, 0; vote.sync.ballot.b32 ms_r48, p, ms_r23; }
	@ms_p16 bra 	memsys_BB26_33;
	bra.uni 	memsys_BB26_32;
memsys_BB26_33:
	setp.lt.u32 	ms_p17, ms_r290, 49;
	@ms_p17 bra 	memsys_BB26_65;
	bra.uni 	memsys_BB26_34;
memsys_BB26_65:
	not.b32 	ms_r68, ms_r47;
	and.b32 	ms_r69, ms_r21, ms_r68;
	add.s32 	ms_r70, ms_r69, -1;
	and.b32 	ms_r71, ms_r70, ms_r48;
	and.b32 	ms_r72, ms_r71, ms_r69;
	add.s32 	ms_r73, ms_r72, -1;
	not.b32 	ms_r74, ms_r71;
	and.b32 	ms_r75, ms_r73, ms_r74;
	and.b32 	ms_r76, ms_r75, ms_r69;
	popc.b32 	ms_r7, ms_r76;
	add.s64 	ms_rd29, ms_rd160, ms_rd9;
	mul.wide.u32 	ms_rd30, ms_r22, 512;
	add.s64 	ms_rd31, ms_rd29, ms_rd30;
	shr.u32 	ms_r77, ms_r5, 19;
	and.b32 	ms_r78, ms_r77, 2040;
	cvt.u64.u32 	ms_rd32, ms_r78;
	add.s64 	ms_rd27, ms_rd31, ms_rd32;
	neg.s32 	ms_r79, ms_r7;
	and.b32 	ms_r80, ms_r79, 31;
	mov.b32 	ms_r81, -1;
	shr.u32 	ms_r82, ms_r81, ms_r80;
	cvt.u64.u32 	ms_rd33, ms_r82;
	shl.b64 	ms_rd34, ms_rd33, ms_r6;
	not.b64 	ms_rd28, ms_rd34;
	red.relaxed.gpu.global.and.b64 [ms_rd27], ms_rd28;
memsys_BB26_32:
	@ms_p3 bra 	memsys_BB26_35;
	bra.uni 	memsys_BB26_42;
memsys_BB26_7:
	mov.pred 	ms_p2, 0;
	@ms_p1 bra 	memsys_BB26_8;
	bra.uni 	memsys_BB26_42;
memsys_BB26_8:
	popc.b32 	ms_r4, ms_r149;
	not.pred 	ms_p44, ms_p2;
	@ms_p44 bra 	memsys_BB26_11;
	shl.b32 	ms_r210, ms_r290, 4;
	and.b32 	ms_r211, ms_r210, 48;
	mov.b64 	ms_rd117, 658663170978353152;
	shr.u64 	ms_rd118, ms_rd117, ms_r211;
	cvt.u32.u64 	ms_r212, ms_rd118;
	and.b32 	ms_r213, ms_r212, 8174;
	bfe.u32 	ms_r214, ms_r290, 2, 5;
	shr.u32 	ms_r215, ms_r213, ms_r214;
	sub.s32 	ms_r216, ms_r282, ms_r215;
	setp.ge.u32 	ms_p45, ms_r216, ms_r4;
	@ms_p45 bra 	memsys_BB26_11;
	setp.eq.b32 	ms_p47, ms_r282, ms_r4;
	selp.b32 	ms_r283, 49, ms_r290, ms_p47;
	bra.uni 	memsys_BB26_12;
memsys_BB26_11:
	setp.ne.b32 	ms_p46, ms_r282, ms_r4;
	mov.b32 	ms_r283, 49;
	@ms_p46 bra 	memsys_BB26_42;
memsys_BB26_12:
	and.b32 	ms_r217, ms_r150, 63;
	mov.b64 	ms_rd122, 1;
	shl.b64 	ms_rd121, ms_rd122, ms_r217;
	and.b32 	ms_r218, ms_r150, 134217664;
	add.s32 	ms_r219, ms_r283, ms_r218;
	shl.b32 	ms_r220, ms_r219, 5;
	add.s32 	ms_r221, ms_r220, ms_r280;
	cvt.u64.u32 	ms_rd123, ms_r221;
	add.s64 	ms_rd124, ms_rd9, ms_rd123;
	add.s64 	ms_rd120, ms_rd124, 8;
	atom.acquire.gpu.global.or.b64 ms_rd119, [ms_rd120], ms_rd121;
	setp.ne.b64 	ms_p48, ms_rd119, 0;
	@ms_p48 bra 	memsys_BB26_42;
	shr.u32 	ms_r222, ms_r150, 18;
	bfe.u32 	ms_r223, ms_r150, 6, 6;
	and.b64 	ms_rd128, ms_rd1, 65535;
	mad.lo.s64 	ms_rd129, ms_rd128, 196, 12868;
	and.b64 	ms_rd130, ms_rd129, 508;
	setp.eq.b64 	ms_p49, ms_rd130, 0;
	and.b64 	ms_rd131, ms_rd129, 33553920;
	add.s64 	ms_rd132, ms_rd131, 512;
	selp.b64 	ms_rd133, ms_rd129, ms_rd132, ms_p49;
	shl.b32 	ms_r224, ms_r223, 9;
	shl.b32 	ms_r225, ms_r283, 3;
	cvt.u32.u64 	ms_r226, ms_rd133;
	mad.lo.s32 	ms_r227, ms_r222, 33280, ms_r226;
	add.s32 	ms_r228, ms_r227, ms_r225;
	add.s32 	ms_r229, ms_r228, ms_r224;
	cvt.u64.u32 	ms_rd134, ms_r229;
	add.s64 	ms_rd126, ms_rd9, ms_rd134;
	bfe.u32 	ms_r230, ms_r150, 12, 6;
	shl.b64 	ms_rd127, ms_rd122, ms_r230;
	atom.acquire.gpu.global.or.b64 ms_rd125, [ms_rd126], ms_rd127;
	setp.ne.b64 	ms_p50, ms_rd125, 0;
	@ms_p50 bra 	memsys_BB26_42;
	add.s32 	ms_r231, ms_r228, 32768;
	cvt.u64.u32 	ms_rd135, ms_r231;
	add.s64 	ms_rd137, ms_rd9, ms_rd135;
	shl.b64 	ms_rd138, ms_rd122, ms_r223;
	atom.acquire.gpu.global.or.b64 ms_rd136, [ms_rd137], ms_rd138;
	bra.uni 	memsys_BB26_42;
memsys_BB26_34:
	mov.pred 	ms_p4, 0;
	@ms_p3 bra 	memsys_BB26_35;
	bra.uni 	memsys_BB26_42;
memsys_BB26_35:
	popc.b32 	ms_r8, ms_r21;
	not.pred 	ms_p18, ms_p4;
	@ms_p18 bra 	memsys_BB26_38;
	shl.b32 	ms_r83, ms_r290, 4;
	and.b32 	ms_r84, ms_r83, 48;
	mov.b64 	ms_rd35, 658663170978353152;
	shr.u64 	ms_rd36, ms_rd35, ms_r84;
	cvt.u32.u64 	ms_r85, ms_rd36;
	and.b32 	ms_r86, ms_r85, 8174;
	bfe.u32 	ms_r87, ms_r290, 2, 5;
	shr.u32 	ms_r88, ms_r86, ms_r87;
	sub.s32 	ms_r89, ms_r288, ms_r88;
	setp.ge.u32 	ms_p19, ms_r89, ms_r8;
	@ms_p19 bra 	memsys_BB26_38;
	setp.eq.b32 	ms_p21, ms_r288, ms_r8;
	selp.b32 	ms_r289, 49, ms_r290, ms_p21;
	bra.uni 	memsys_BB26_39;
memsys_BB26_38:
	setp.ne.b32 	ms_p20, ms_r288, ms_r8;
	mov.b32 	ms_r289, 49;
	@ms_p20 bra 	memsys_BB26_42;
memsys_BB26_39:
	and.b32 	ms_r90, ms_r22, 63;
	mov.b64 	ms_rd40, 1;
	shl.b64 	ms_rd39, ms_rd40, ms_r90;
	and.b32 	ms_r91, ms_r22, 134217664;
	add.s32 	ms_r92, ms_r289, ms_r91;
	shl.b32 	ms_r93, ms_r92, 5;
	add.s32 	ms_r94, ms_r93, ms_r280;
	cvt.u64.u32 	ms_rd41, ms_r94;
	add.s64 	ms_rd42, ms_rd9, ms_rd41;
	add.s64 	ms_rd38, ms_rd42, 8;
	atom.acquire.gpu.global.or.b64 ms_rd37, [ms_rd38], ms_rd39;
	setp.ne.b64 	ms_p22, ms_rd37, 0;
	@ms_p22 bra 	memsys_BB26_42;
	shr.u32 	ms_r95, ms_r22, 18;
	bfe.u32 	ms_r96, ms_r22, 6, 6;
	and.b64 	ms_rd46, ms_rd1, 65535;
	mad.lo.s64 	ms_rd47, ms_rd46, 196, 12868;
	and.b64 	ms_rd48, ms_rd47, 508;
	setp.eq.b64 	ms_p23, ms_rd48, 0;
	and.b64 	ms_rd49, ms_rd47, 33553920;
	add.s64 	ms_rd50, ms_rd49, 512;
	selp.b64 	ms_rd51, ms_rd47, ms_rd50, ms_p23;
	shl.b32 	ms_r97, ms_r96, 9;
	shl.b32 	ms_r98, ms_r289, 3;
	cvt.u32.u64 	ms_r99, ms_rd51;
	mad.lo.s32 	ms_r100, ms_r95, 33280, ms_r99;
	add.s32 	ms_r101, ms_r100, ms_r98;
	add.s32 	ms_r102, ms_r101, ms_r97;
	cvt.u64.u32 	ms_rd52, ms_r102;
	add.s64 	ms_rd44, ms_rd9, ms_rd52;
	bfe.u32 	ms_r103, ms_r22, 12, 6;
	shl.b64 	ms_rd45, ms_rd40, ms_r103;
	atom.acquire.gpu.global.or.b64 ms_rd43, [ms_rd44], ms_rd45;
	setp.ne.b64 	ms_p24, ms_rd43, 0;
	@ms_p24 bra 	memsys_BB26_42;
	add.s32 	ms_r104, ms_r101, 32768;
	cvt.u64.u32 	ms_rd53, ms_r104;
	add.s64 	ms_rd55, ms_rd9, ms_rd53;
	shl.b64 	ms_rd56, ms_rd40, ms_r96;
	atom.acquire.gpu.global.or.b64 ms_rd54, [ms_rd55], ms_rd56;
memsys_BB26_42:
	setp.lt.u32 	ms_p51, ms_r290, 49;
	@ms_p51 bra 	memsys_BB26_44;
	bra.uni 	memsys_BB26_43;
memsys_BB26_44:
	setp.lt.u32 	ms_p53, ms_r292, 256;
	@ms_p53 bra 	memsys_BB26_61;
	and.b32 	ms_r233, ms_r290, 3;
	or.b32 	ms_r234, ms_r233, 4;
	shr.u32 	ms_r235, ms_r290, 2;
	add.s32 	ms_r236, ms_r235, 2;
	shl.b32 	ms_r295, ms_r234, ms_r236;
	activemask.b32 ms_r232;
	setp.ne.b32 	ms_p54, ms_r232, -1;
	@ms_p54 bra 	memsys_BB26_50;
	bra.uni 	memsys_BB26_46;
memsys_BB26_50:
	add.s32 	ms_r237, ms_r232, -1;
	and.b32 	ms_r238, ms_r232, ms_r237;
	setp.eq.b32 	ms_p55, ms_r238, 0;
	mov.b64 	ms_rd163, 1;
	mov.b32 	ms_r296, 0;
	mov.pred 	ms_p66, -1;
	@ms_p55 bra 	memsys_BB26_55;
	mov.u32 ms_r239, %%laneid;
	cvt.u64.u32 	ms_rd139, ms_r239;
	{ .reg .pred p; .reg .b32 peers; match.all.sync.b64 peers|p, ms_rd139, ms_r232; selp.u32 ms_r240, 1, 0, p; }
	setp.ne.b32 	ms_p56, ms_r240, 0;
	@ms_p56 bra 	memsys_BB26_55;
	mov.u32 ms_r241, %%lanemask_lt;
	mov.u32 ms_r242, %%lanemask_ge;
	or.b32 	ms_r244, ms_r242, ms_r241;
	and.b32 	ms_r294, ms_r244, ms_r232;
	shr.u32 	ms_r10, ms_r295, 4;
	cvt.u64.u32 	ms_rd140, ms_r10;
	match.all.sync.b64 ms_r243, ms_rd140, ms_r294;
	setp.ne.b32 	ms_p57, ms_r243, 0;
	@ms_p57 bra 	memsys_BB26_54;
	mov.u32 ms_r245, %%laneid;
	and.b32 	ms_r246, ms_r245, 31;
	mov.b32 	ms_r247, 1;
	shl.b32 	ms_r294, ms_r247, ms_r246;
memsys_BB26_54:
	popc.b32 	ms_r249, ms_r294;
	mul.lo.s32 	ms_r250, ms_r249, ms_r10;
	mov.u32 ms_r248, %%lanemask_lt;
	and.b32 	ms_r251, ms_r248, ms_r294;
	setp.eq.b32 	ms_p66, ms_r251, 0;
	shl.b32 	ms_r295, ms_r250, 4;
	cvt.u64.u32 	ms_rd163, ms_r249;
	bra.uni 	memsys_BB26_55;
memsys_BB26_43:
	setp.eq.b32 	ms_p52, ms_r291, 50;
	selp.b32 	ms_r297, 2, 1, ms_p52;
memsys_BB26_61:
	mov.b32 %0, ms_r297;
	bra memsys_end;
memsys_BB26_46:
	shr.u32 	ms_r9, ms_r295, 4;
	cvt.u64.u32 	ms_rd141, ms_r9;
	mov.b32 	ms_r257, -1;
	match.all.sync.b64 ms_r252, ms_rd141, ms_r257;
	setp.ne.b32 	ms_p58, ms_r252, 0;
	@ms_p58 bra 	memsys_BB26_48;
	bra.uni 	memsys_BB26_47;
memsys_BB26_48:
	shl.b32 	ms_r293, ms_r9, 5;
	bra.uni 	memsys_BB26_49;
memsys_BB26_47:
	mov.u32 ms_r253, %%laneid;
	mov.u32 ms_r254, %%laneid;
	xor.b32 	ms_r256, ms_r254, 1;
	shfl.sync.idx.b32 ms_r255, ms_r9, ms_r256, 31, ms_r257;
	add.s32 	ms_r260, ms_r255, ms_r9;
	mov.u32 ms_r258, %%laneid;
	xor.b32 	ms_r261, ms_r258, 2;
	shfl.sync.idx.b32 ms_r259, ms_r260, ms_r261, 31, ms_r257;
	add.s32 	ms_r264, ms_r259, ms_r260;
	mov.u32 ms_r262, %%laneid;
	xor.b32 	ms_r265, ms_r262, 4;
	shfl.sync.idx.b32 ms_r263, ms_r264, ms_r265, 31, ms_r257;
	add.s32 	ms_r268, ms_r263, ms_r264;
	mov.u32 ms_r266, %%laneid;
	xor.b32 	ms_r269, ms_r266, 8;
	shfl.sync.idx.b32 ms_r267, ms_r268, ms_r269, 31, ms_r257;
	add.s32 	ms_r272, ms_r267, ms_r268;
	mov.u32 ms_r270, %%laneid;
	xor.b32 	ms_r273, ms_r270, 16;
	shfl.sync.idx.b32 ms_r271, ms_r272, ms_r273, 31, ms_r257;
	add.s32 	ms_r293, ms_r271, ms_r272;
memsys_BB26_49:
	mov.u32 ms_r274, %%lanemask_lt;
	setp.eq.b32 	ms_p66, ms_r274, 0;
	shr.u32 	ms_r296, ms_r293, 18;
	shl.b32 	ms_r295, ms_r293, 4;
	mov.b64 	ms_rd163, 32;
memsys_BB26_55:
	not.pred 	ms_p59, ms_p66;
	@ms_p59 bra 	memsys_BB26_61;
	and.b32 	ms_r276, ms_r295, 4194288;
	cvt.u64.u32 	ms_rd5, ms_r276;
	neg.s64 	ms_rd143, ms_rd5;
	mov.u32 ms_r275, %%smid;
	shl.b32 	ms_r277, ms_r275, 7;
	and.b32 	ms_r278, ms_r277, 3968;
	add.s32 	ms_r279, ms_r278, 384;
	cvt.u64.u32 	ms_rd145, ms_r279;
	add.s64 	ms_rd146, ms_rd9, ms_rd145;
	add.s64 	ms_rd153, ms_rd146, 8192;
	atom.relaxed.gpu.global.add.u64 ms_rd142, [ms_rd153], ms_rd143;
	add.s64 	ms_rd144, ms_rd146, 4104;
	red.relaxed.gpu.global.add.u64 [ms_rd144], ms_rd163;
	setp.ne.b32 	ms_p60, ms_r296, 0;
	@ms_p60 bra 	memsys_BB26_66;
	bra.uni 	memsys_BB26_57;
memsys_BB26_66:
	cvt.u64.u32 	ms_rd148, ms_r296;
	add.s64 	ms_rd147, ms_rd146, 4120;
	red.relaxed.gpu.global.add.u64 [ms_rd147], ms_rd148;
memsys_BB26_57:
	add.s64 	ms_rd149, ms_rd142, -131072;
	setp.lt.u64 	ms_p61, ms_rd149, -262144;
	sub.s64 	ms_rd150, ms_rd142, ms_rd5;
	add.s64 	ms_rd151, ms_rd150, 131072;
	setp.lt.u64 	ms_p62, ms_rd151, 262144;
	or.pred 	ms_p63, ms_p61, ms_p62;
	@ms_p63 bra 	memsys_BB26_61;
	mov.b64 	ms_rd154, 0;
	atom.relaxed.gpu.global.exch.b64 ms_rd152, [ms_rd153], ms_rd154;
	setp.lt.s64 	ms_p64, ms_rd152, 1;
	@ms_p64 bra 	memsys_BB26_67;
	add.s64 	ms_rd156, ms_rd9, 312;
	ld.relaxed.gpu.global.u64 ms_rd155, [ms_rd156];
	add.s64 	ms_rd158, ms_rd9, 304;
	atom.relaxed.gpu.global.add.u64 ms_rd157, [ms_rd158], ms_rd152;
	add.s64 	ms_rd6, ms_rd157, ms_rd152;
	setp.gt.s64 	ms_p65, ms_rd6, ms_rd155;
	@ms_p65 bra 	memsys_BB26_60;
	bra.uni 	memsys_BB26_61;
memsys_BB26_60:
	red.relaxed.gpu.global.max.u64 [ms_rd156], ms_rd6;
	bra.uni 	memsys_BB26_61;
memsys_BB26_67:
	add.s64 	ms_rd159, ms_rd9, 304;
	red.relaxed.gpu.global.add.u64 [ms_rd159], ms_rd152;
	bra.uni 	memsys_BB26_61;
memsys_end:
})"
    : "=r"(result) : "l"(a), "l"(NRT_binding_2) : "memory");
  return result;
}

__device__ __forceinline__ unsigned memsys::detail::stage_incref(size_t a) {
  unsigned result;
  asm volatile(R"({
	.reg .pred 	ms_p<4>;
	.reg .b32 	ms_r<11>;
	.reg .b64 	ms_rd<4>;
	cvt.u64.u64 ms_rd1, %1;
	activemask.b32 ms_r1;
	setp.ne.b32 	ms_p1, ms_r1, -1;
	@ms_p1 bra 	memsys_BB27_6;
	bra.uni 	memsys_BB27_1;
memsys_BB27_6:
	mov.b64 	ms_rd2, 1;
	red.relaxed.gpu.global.add.u64 [ms_rd1], ms_rd2;
	bra.uni 	memsys_BB27_7;
memsys_BB27_1:
	mov.b32 	ms_r10, -1;
	match.all.sync.b64 ms_r2, ms_rd1, ms_r10;
	setp.ne.b32 	ms_p2, ms_r2, 0;
	@ms_p2 bra 	memsys_BB27_3;
	mov.u32 ms_r3, %%laneid;
	and.b32 	ms_r4, ms_r3, 31;
	mov.b32 	ms_r5, 1;
	shl.b32 	ms_r10, ms_r5, ms_r4;
memsys_BB27_3:
	mov.u32 ms_r6, %%lanemask_lt;
	and.b32 	ms_r7, ms_r6, ms_r10;
	setp.ne.b32 	ms_p3, ms_r7, 0;
	@ms_p3 bra 	memsys_BB27_5;
	popc.b32 	ms_r8, ms_r10;
	cvt.u64.u32 	ms_rd3, ms_r8;
	red.relaxed.gpu.global.add.u64 [ms_rd1], ms_rd3;
memsys_BB27_5:
	mov.b32 	ms_r9, -1;
	bar.warp.sync ms_r9;
memsys_BB27_7:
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
	.reg .b32 	ms_r<12>;
	.reg .b64 	ms_rd<5>;
	cvt.u64.u64 ms_rd2, %1;
	activemask.b32 ms_r1;
	setp.eq.b32 	ms_p1, ms_r1, -1;
	@ms_p1 bra 	memsys_BB25_2;
	mov.b64 	ms_rd4, 1;
	bra.uni 	memsys_BB25_5;
memsys_BB25_2:
	mov.b32 	ms_r10, -1;
	bar.warp.sync ms_r10;
	match.all.sync.b64 ms_r2, ms_rd2, ms_r10;
	setp.ne.b32 	ms_p2, ms_r2, 0;
	@ms_p2 bra 	memsys_BB25_4;
	mov.u32 ms_r3, %%laneid;
	and.b32 	ms_r4, ms_r3, 31;
	mov.b32 	ms_r5, 1;
	shl.b32 	ms_r10, ms_r5, ms_r4;
memsys_BB25_4:
	mov.u32 ms_r6, %%lanemask_lt;
	and.b32 	ms_r7, ms_r6, ms_r10;
	setp.eq.b32 	ms_p3, ms_r7, 0;
	popc.b32 	ms_r8, ms_r10;
	selp.b32 	ms_r9, ms_r8, 0, ms_p3;
	cvt.u64.u32 	ms_rd4, ms_r9;
memsys_BB25_5:
	setp.eq.b64 	ms_p4, ms_rd4, 0;
	mov.b32 	ms_r11, 0;
	@ms_p4 bra 	memsys_BB25_7;
	neg.s64 	ms_rd3, ms_rd4;
	atom.release.gpu.global.add.u64 ms_rd1, [ms_rd2], ms_rd3;
	setp.le.s64 	ms_p5, ms_rd1, ms_rd4;
	selp.b32 	ms_r11, 1, 0, ms_p5;
memsys_BB25_7:
	mov.b32 %0, ms_r11;
	bra memsys_end;
memsys_end:
})"
    : "=r"(result) : "l"(a) : "memory");
  return result;
}
#endif
