// Generated from build/memsys.cuh and the Rust source by `cargo xtask ptx`.
// memsys for CUDA C++: the NRT functions of nrt.ptx. Compile with -rdc=true and link nrt.ptx.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// A function that allocates returns null on failure, and the host's next check reports it.
// Every MemInfo pointer may be null.
#pragma once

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
__device__ __forceinline__ void* NRT_Allocate(size_t size);
__device__ void* NRT_Allocate_External(size_t size);
__device__ __forceinline__ void NRT_Free(void* block);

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

// The rest is no API, but for memsys::incref and memsys::decref.

// The heap's stages, which kernels/src/heap/mod.rs describes.
extern "C" {
__device__ size_t NRT_stage_allocate_again(size_t size, unsigned kind, size_t progress);
__device__ size_t NRT_stage_allocate_slot(size_t size, unsigned kind, size_t progress);
__device__ size_t NRT_stage_allocate_last(size_t size, unsigned kind, size_t progress);
__device__ void NRT_stage_free_last(void* block, unsigned kind, unsigned left);
__device__ unsigned NRT_stage_destroy(NRT_MemInfo* mi);
__device__ void NRT_stage_destroy_last(NRT_MemInfo* mi, unsigned left);
}

namespace memsys {
namespace detail {
// The first stages, as the PTX that Rust compiled them to. They are at the end of the file.
__device__ __forceinline__ size_t stage_allocate(size_t size, unsigned kind);
__device__ __forceinline__ unsigned stage_free(size_t block, unsigned kind);
}  // namespace detail
}  // namespace memsys

// nrt.ptx defines these two as well. Inlined, they save no registers to local memory.
extern "C" __device__ __forceinline__ void* NRT_Allocate(size_t size) {
  size_t progress = memsys::detail::stage_allocate(size, 0);
  if (progress % 16) {
    if (progress % 16 != 1) progress = NRT_stage_allocate_again(size, 0, progress);
    if (progress % 16 == 1) progress = NRT_stage_allocate_slot(size, 0, progress);
    if (progress % 16) progress = NRT_stage_allocate_last(size, 0, progress);
  }
  return reinterpret_cast<void*>(progress);
}

extern "C" __device__ __forceinline__ void NRT_Free(void* block) {
  const unsigned left = memsys::detail::stage_free(reinterpret_cast<size_t>(block), 0);
  if (left) NRT_stage_free_last(block, 0, left);
}

// A call into PTX is never inlined. These do what NRT_incref and NRT_decref do, in place, which
// matters where counts change often or are mostly null. The orderings are those of meminfo.rs.
namespace memsys {
namespace detail {

// The owners that this lane speaks for: the whole warp's or none if it has one object, else 1.
__device__ __forceinline__ unsigned long long owners(unsigned lanes, NRT_MemInfo* mi) {
  int same;
  unsigned lower;
  __match_all_sync(lanes, reinterpret_cast<unsigned long long>(mi), &same);
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lower));
  return !same ? 1 : lanes & lower ? 0 : __popc(lanes);
}

}  // namespace detail

__device__ __forceinline__ void incref(NRT_MemInfo* mi) {
  if (!mi) return;
  const unsigned lanes = __activemask();
  if (const unsigned long long n = detail::owners(lanes, mi))
    asm volatile("red.relaxed.gpu.global.add.u64 [%0], %1;" ::"l"(mi), "l"(n) : "memory");
  __syncwarp(lanes);
}

__device__ __forceinline__ void decref(NRT_MemInfo* mi) {
  if (!mi) return;
  const unsigned lanes = __activemask();
  __syncwarp(lanes);
  if (const long long n = detail::owners(lanes, mi)) {
    long long old;
    asm volatile("atom.release.gpu.global.add.u64 %0, [%1], %2;" : "=l"(old) : "l"(mi), "l"(-n) : "memory");
    if (old > n) return;
    if (const unsigned left = NRT_stage_destroy(mi)) NRT_stage_destroy_last(mi, left);
  }
}

}  // namespace memsys

extern "C" { extern __device__ __align__(128) char NRT_binding_1[4096]; }

__device__ __forceinline__ size_t memsys::detail::stage_allocate(size_t a, unsigned b) {
  size_t result;
  asm volatile(R"({
	.reg .pred 	ms_p<51>;
	.reg .b32 	ms_r<358>;
	.reg .b64 	ms_rd<128>;
	cvt.u64.u64 ms_rd6, %1;
	mov.u32 ms_r25, %%smid;
	cvta.to.global.u64 ms_rd7, %3;
	shl.b32 	ms_r26, ms_r25, 7;
	and.b32 	ms_r27, ms_r26, 3968;
	cvt.u64.u32 	ms_rd13, ms_r27;
	add.s64 	ms_rd10, ms_rd7, ms_rd13;
	ld.global.nc.v2.u64 {ms_rd8, ms_rd9}, [ms_rd10];
	ld.global.nc.v2.u64 {ms_rd11, ms_rd12}, [ms_rd10+16];
	setp.gt.u64 	ms_p1, ms_rd6, 65536;
	cvt.u32.u64 	ms_r28, ms_rd9;
	setp.eq.b32 	ms_p2, ms_r28, 0;
	or.pred 	ms_p3, ms_p1, ms_p2;
	mov.b64 	ms_rd126, 2;
	@ms_p3 bra 	memsys_BB24_52;
	cvt.u32.u64 	ms_r34, ms_rd6;
	max.u32 	ms_r35, ms_r34, 1;
	add.s32 	ms_r36, ms_r35, -1;
	or.b32 	ms_r30, ms_r36, 15;
	bfind.u32 ms_r29, ms_r30;
	add.s32 	ms_r37, ms_r29, -2;
	shl.b32 	ms_r38, ms_r37, 2;
	and.b32 	ms_r39, ms_r37, 31;
	shr.u32 	ms_r40, ms_r30, ms_r39;
	add.s32 	ms_r41, ms_r38, ms_r40;
	add.s32 	ms_r42, ms_r41, -11;
	setp.gt.u64 	ms_p4, ms_rd6, 32768;
	selp.b32 	ms_r1, 48, ms_r42, ms_p4;
	mov.u32 ms_r31, %%smid;
	shl.b32 	ms_r43, ms_r31, 7;
	and.b32 	ms_r44, ms_r43, 3968;
	add.s32 	ms_r45, ms_r44, 384;
	cvt.u64.u32 	ms_rd15, ms_r45;
	add.s64 	ms_rd14, ms_rd8, ms_rd15;
	ld.relaxed.gpu.global.u32 ms_r32, [ms_rd14];
	activemask.b32 ms_r33;
	setp.ne.b32 	ms_p5, ms_r33, -1;
	and.b32 	ms_r343, ms_r1, 3;
	shr.u32 	ms_r344, ms_r1, 2;
	cvt.u32.u64 	ms_r345, ms_rd12;
	shr.u64 	ms_rd121, ms_rd12, 32;
	bfe.u32 	ms_r346, ms_r1, 2, 5;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r347}, ms_rd9; }
	shr.u64 	ms_rd122, ms_rd9, 48;
	shl.b32 	ms_r348, ms_r1, 2;
	add.s32 	ms_r349, ms_r1, 1;
	@ms_p5 bra 	memsys_BB24_13;
	bra.uni 	memsys_BB24_2;
memsys_BB24_13:
	add.s32 	ms_r46, ms_r33, -1;
	and.b32 	ms_r47, ms_r33, ms_r46;
	setp.ne.b32 	ms_p6, ms_r47, 0;
	@ms_p6 bra 	memsys_BB24_22;
	shl.b32 	ms_r151, ms_r343, 4;
	mov.b64 	ms_rd45, 658663170978353152;
	shr.u64 	ms_rd46, ms_rd45, ms_r151;
	cvt.u32.u64 	ms_r152, ms_rd46;
	and.b32 	ms_r153, ms_r152, 8174;
	shr.u32 	ms_r10, ms_r153, ms_r346;
	bfind.u32 ms_r144, ms_r10;
	min.u32 	ms_r154, ms_r144, 5;
	mov.u32 ms_r145, %%laneid;
	shr.u32 	ms_r155, ms_r145, ms_r154;
	or.b32 	ms_r156, ms_r343, 4;
	add.s32 	ms_r157, ms_r344, 2;
	and.b32 	ms_r158, ms_r157, 31;
	shl.b32 	ms_r11, ms_r156, ms_r158;
	add.s32 	ms_r159, ms_r11, -1;
	shr.u32 	ms_r147, ms_r159, 9;
	bfind.u32 ms_r146, ms_r147;
	add.s32 	ms_r160, ms_r146, 1;
	mov.u32 ms_r148, %%warpid;
	sub.s32 	ms_r161, 5, ms_r154;
	shl.b32 	ms_r162, ms_r148, ms_r161;
	or.b32 	ms_r163, ms_r162, ms_r155;
	and.b32 	ms_r164, ms_r160, 31;
	mov.b32 	ms_r165, -1;
	shl.b32 	ms_r166, ms_r165, ms_r164;
	not.b32 	ms_r167, ms_r166;
	and.b32 	ms_r168, ms_r163, ms_r167;
	cvt.u32.u64 	ms_r169, ms_rd122;
	mov.u32 ms_r149, %%smid;
	mad.lo.s32 	ms_r170, ms_r168, ms_r169, ms_r149;
	and.b32 	ms_r171, ms_r347, ms_r170;
	and.b32 	ms_r172, ms_r171, 65535;
	mad.lo.s32 	ms_r173, ms_r172, 196, ms_r348;
	add.s32 	ms_r174, ms_r173, 12672;
	cvt.u64.u32 	ms_rd47, ms_r174;
	add.s64 	ms_rd44, ms_rd8, ms_rd47;
	ld.relaxed.gpu.global.u32 ms_r150, [ms_rd44];
	setp.eq.b32 	ms_p17, ms_r150, 0;
	mov.b64 	ms_rd124, 0;
	@ms_p17 bra 	memsys_BB24_16;
	shl.b32 	ms_r175, ms_r150, 5;
	add.s32 	ms_r176, ms_r345, ms_r175;
	add.s32 	ms_r177, ms_r176, -32;
	cvt.u64.u32 	ms_rd48, ms_r177;
	add.s64 	ms_rd49, ms_rd8, ms_rd48;
	mov.b64 	ms_rd50, 1099511627777;
	atom.acquire.gpu.global.add.u64 ms_rd124, [ms_rd49], ms_rd50;
memsys_BB24_16:
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r178}, ms_rd124; }
	and.b32 	ms_r179, ms_r178, 255;
	setp.ne.b32 	ms_p18, ms_r179, ms_r349;
	cvt.u32.u64 	ms_r180, ms_rd124;
	setp.le.u32 	ms_p19, ms_r10, ms_r180;
	or.pred 	ms_p20, ms_p18, ms_p19;
	@ms_p20 bra 	memsys_BB24_54;
	add.s32 	ms_r12, ms_r150, -1;
	shr.u64 	ms_rd51, ms_rd124, 40;
	cvt.u32.u64 	ms_r181, ms_rd51;
	max.u32 	ms_r182, ms_r10, 1;
	rem.u32 	ms_r13, ms_r181, ms_r182;
	and.b32 	ms_r185, ms_r13, 63;
	setp.eq.b32 	ms_p21, ms_r10, ms_r13;
	selp.b64 	ms_rd55, 4294967295, 1, ms_p21;
	cvt.u64.u32 	ms_rd1, ms_r185;
	shl.b64 	ms_rd54, ms_rd55, ms_r185;
	add.s64 	ms_rd56, ms_rd121, ms_rd8;
	mul.wide.u32 	ms_rd57, ms_r12, 512;
	add.s64 	ms_rd58, ms_rd56, ms_rd57;
	shr.u32 	ms_r186, ms_r13, 3;
	and.b32 	ms_r187, ms_r186, 1016;
	cvt.u64.u32 	ms_rd59, ms_r187;
	add.s64 	ms_rd53, ms_rd58, ms_rd59;
	atom.acquire.gpu.global.or.b64 ms_rd52, [ms_rd53], ms_rd54;
	setp.ne.b32 	ms_p22, ms_r10, 1;
	@ms_p22 bra 	memsys_BB24_19;
	shl.b32 	ms_r188, ms_r12, 5;
	and.b32 	ms_r189, ms_r188, -2048;
	add.s32 	ms_r190, ms_r345, ms_r189;
	add.s32 	ms_r191, ms_r190, 1568;
	cvt.u64.u32 	ms_rd62, ms_r191;
	add.s64 	ms_rd63, ms_rd8, ms_rd62;
	add.s64 	ms_rd60, ms_rd63, 8;
	and.b32 	ms_r192, ms_r12, 63;
	mov.b64 	ms_rd64, -2;
	shl.b64 	ms_rd65, ms_rd64, ms_r192;
	neg.s32 	ms_r193, ms_r12;
	and.b32 	ms_r194, ms_r193, 63;
	shr.u64 	ms_rd66, ms_rd64, ms_r194;
	or.b64 	ms_rd61, ms_rd65, ms_rd66;
	red.relaxed.gpu.global.and.b64 [ms_rd60], ms_rd61;
memsys_BB24_19:
	cvt.u32.u64 	ms_r195, ms_rd1;
	shr.u64 	ms_rd67, ms_rd52, ms_r195;
	and.b64 	ms_rd68, ms_rd67, 1;
	setp.ne.b64 	ms_p23, ms_rd68, 0;
	@ms_p23 bra 	memsys_BB24_21;
	bra.uni 	memsys_BB24_20;
memsys_BB24_21:
	shl.b32 	ms_r196, ms_r150, 4;
	or.b32 	ms_r197, ms_r196, 1;
	cvt.u64.u32 	ms_rd126, ms_r197;
	bra.uni 	memsys_BB24_33;
memsys_BB24_2:
	shl.b32 	ms_r209, ms_r343, 4;
	mov.b64 	ms_rd73, 658663170978353152;
	shr.u64 	ms_rd74, ms_rd73, ms_r209;
	cvt.u32.u64 	ms_r210, ms_rd74;
	and.b32 	ms_r211, ms_r210, 8174;
	shr.u32 	ms_r200, ms_r211, ms_r346;
	bfind.u32 ms_r199, ms_r200;
	min.u32 	ms_r212, ms_r199, 5;
	mov.u32 ms_r201, %%laneid;
	shr.u32 	ms_r213, ms_r201, ms_r212;
	shl.b32 	ms_r214, ms_r213, 8;
	or.b32 	ms_r203, ms_r214, ms_r1;
	mov.b32 	ms_r242, -1;
	match.any.sync.b32 ms_r202, ms_r203, ms_r242;
	popc.b32 	ms_r2, ms_r202;
	setp.gt.u32 	ms_p24, ms_r2, 4;
	selp.b32 	ms_r215, ms_r2, 1, ms_p24;
	or.b32 	ms_r216, ms_r343, 4;
	add.s32 	ms_r217, ms_r344, 2;
	and.b32 	ms_r218, ms_r217, 31;
	shl.b32 	ms_r3, ms_r216, ms_r218;
	mad.lo.s32 	ms_r219, ms_r215, ms_r3, -1;
	shr.u32 	ms_r205, ms_r219, 9;
	bfind.u32 ms_r204, ms_r205;
	add.s32 	ms_r220, ms_r204, 1;
	mov.u32 ms_r206, %%warpid;
	sub.s32 	ms_r221, 5, ms_r212;
	shl.b32 	ms_r222, ms_r206, ms_r221;
	or.b32 	ms_r223, ms_r222, ms_r213;
	and.b32 	ms_r224, ms_r220, 31;
	shl.b32 	ms_r225, ms_r242, ms_r224;
	not.b32 	ms_r226, ms_r225;
	and.b32 	ms_r227, ms_r223, ms_r226;
	cvt.u32.u64 	ms_r228, ms_rd122;
	mov.u32 ms_r207, %%smid;
	mad.lo.s32 	ms_r229, ms_r227, ms_r228, ms_r207;
	and.b32 	ms_r230, ms_r347, ms_r229;
	and.b32 	ms_r231, ms_r230, 65535;
	mad.lo.s32 	ms_r232, ms_r231, 196, ms_r348;
	add.s32 	ms_r233, ms_r232, 12672;
	cvt.u64.u32 	ms_rd75, ms_r233;
	add.s64 	ms_rd72, ms_rd8, ms_rd75;
	ld.relaxed.gpu.global.u32 ms_r240, [ms_rd72];
	mov.u32 ms_r208, %%lanemask_lt;
	and.b32 	ms_r234, ms_r208, ms_r202;
	setp.ne.b32 	ms_p25, ms_r234, 0;
	setp.eq.b32 	ms_p26, ms_r240, 0;
	or.pred 	ms_p27, ms_p25, ms_p26;
	mov.b64 	ms_rd123, 0;
	@ms_p27 bra 	memsys_BB24_4;
	shl.b32 	ms_r235, ms_r240, 5;
	add.s32 	ms_r236, ms_r345, ms_r235;
	add.s32 	ms_r237, ms_r236, -32;
	cvt.u64.u32 	ms_rd78, ms_r237;
	add.s64 	ms_rd76, ms_rd8, ms_rd78;
	cvt.u64.u32 	ms_rd79, ms_r2;
	shl.b64 	ms_rd80, ms_rd79, 40;
	or.b64 	ms_rd77, ms_rd80, ms_rd79;
	atom.acquire.gpu.global.add.u64 ms_rd123, [ms_rd76], ms_rd77;
memsys_BB24_4:
	neg.s32 	ms_r246, ms_r202;
	and.b32 	ms_r238, ms_r202, ms_r246;
	bfind.u32 ms_r241, ms_r238;
	shfl.sync.idx.b32 ms_r239, ms_r240, ms_r241, 31, ms_r242;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r247}, ms_rd123; }
	and.b32 	ms_r248, ms_r247, -256;
	and.b32 	ms_r249, ms_r247, 255;
	setp.eq.b32 	ms_p28, ms_r249, ms_r349;
	cvt.u32.u64 	ms_r250, ms_rd123;
	max.u32 	ms_r251, ms_r200, ms_r250;
	sub.s32 	ms_r252, ms_r251, ms_r250;
	min.u32 	ms_r253, ms_r2, ms_r252;
	selp.b32 	ms_r254, ms_r253, 0, ms_p28;
	or.b32 	ms_r244, ms_r254, ms_r248;
	shfl.sync.idx.b32 ms_r243, ms_r244, ms_r241, 31, ms_r242;
	mov.u32 ms_r245, %%lanemask_lt;
	add.s32 	ms_r4, ms_r239, -1;
	and.b32 	ms_r255, ms_r245, ms_r202;
	popc.b32 	ms_r5, ms_r255;
	and.b32 	ms_r6, ms_r243, 255;
	shr.u32 	ms_r256, ms_r243, 8;
	add.s32 	ms_r257, ms_r5, ms_r256;
	max.u32 	ms_r258, ms_r200, 1;
	rem.u32 	ms_r7, ms_r257, ms_r258;
	and.b32 	ms_r8, ms_r7, 63;
	min.u32 	ms_r9, ms_r8, ms_r5;
	setp.ne.b32 	ms_p29, ms_r9, 0;
	@ms_p29 bra 	memsys_BB24_53;
	bra.uni 	memsys_BB24_5;
memsys_BB24_53:
	mov.b32 	ms_r259, -1;
	bar.warp.sync ms_r259;
	mov.b32 	ms_r350, 0;
	mov.b32 	ms_r351, ms_r350;
	bra.uni 	memsys_BB24_8;
memsys_BB24_22:
	mov.u32 ms_r48, %%lanemask_lt;
	mov.u32 ms_r49, %%lanemask_ge;
	or.b32 	ms_r60, ms_r49, ms_r48;
	and.b32 	ms_r111, ms_r60, ms_r33;
	shl.b32 	ms_r61, ms_r343, 4;
	mov.b64 	ms_rd17, 658663170978353152;
	shr.u64 	ms_rd18, ms_rd17, ms_r61;
	cvt.u32.u64 	ms_r62, ms_rd18;
	and.b32 	ms_r63, ms_r62, 8174;
	shr.u32 	ms_r51, ms_r63, ms_r346;
	bfind.u32 ms_r50, ms_r51;
	min.u32 	ms_r64, ms_r50, 5;
	mov.u32 ms_r52, %%laneid;
	shr.u32 	ms_r65, ms_r52, ms_r64;
	shl.b32 	ms_r66, ms_r65, 8;
	or.b32 	ms_r54, ms_r66, ms_r1;
	match.any.sync.b32 ms_r53, ms_r54, ms_r111;
	popc.b32 	ms_r14, ms_r53;
	setp.gt.u32 	ms_p7, ms_r14, 4;
	selp.b32 	ms_r67, ms_r14, 1, ms_p7;
	or.b32 	ms_r68, ms_r343, 4;
	add.s32 	ms_r69, ms_r344, 2;
	and.b32 	ms_r70, ms_r69, 31;
	shl.b32 	ms_r15, ms_r68, ms_r70;
	mad.lo.s32 	ms_r71, ms_r67, ms_r15, -1;
	shr.u32 	ms_r56, ms_r71, 9;
	bfind.u32 ms_r55, ms_r56;
	add.s32 	ms_r72, ms_r55, 1;
	mov.u32 ms_r57, %%warpid;
	sub.s32 	ms_r73, 5, ms_r64;
	shl.b32 	ms_r74, ms_r57, ms_r73;
	or.b32 	ms_r75, ms_r74, ms_r65;
	and.b32 	ms_r76, ms_r72, 31;
	mov.b32 	ms_r77, -1;
	shl.b32 	ms_r78, ms_r77, ms_r76;
	not.b32 	ms_r79, ms_r78;
	and.b32 	ms_r80, ms_r75, ms_r79;
	cvt.u32.u64 	ms_r81, ms_rd122;
	mov.u32 ms_r58, %%smid;
	mad.lo.s32 	ms_r82, ms_r80, ms_r81, ms_r58;
	and.b32 	ms_r83, ms_r347, ms_r82;
	and.b32 	ms_r84, ms_r83, 65535;
	mad.lo.s32 	ms_r85, ms_r84, 196, ms_r348;
	add.s32 	ms_r86, ms_r85, 12672;
	cvt.u64.u32 	ms_rd19, ms_r86;
	add.s64 	ms_rd16, ms_rd8, ms_rd19;
	ld.relaxed.gpu.global.u32 ms_r93, [ms_rd16];
	mov.u32 ms_r59, %%lanemask_lt;
	and.b32 	ms_r87, ms_r59, ms_r53;
	setp.ne.b32 	ms_p8, ms_r87, 0;
	setp.eq.b32 	ms_p9, ms_r93, 0;
	or.pred 	ms_p10, ms_p8, ms_p9;
	mov.b64 	ms_rd125, 0;
	@ms_p10 bra 	memsys_BB24_24;
	shl.b32 	ms_r88, ms_r93, 5;
	add.s32 	ms_r89, ms_r345, ms_r88;
	add.s32 	ms_r90, ms_r89, -32;
	cvt.u64.u32 	ms_rd22, ms_r90;
	add.s64 	ms_rd20, ms_rd8, ms_rd22;
	cvt.u64.u32 	ms_rd23, ms_r14;
	shl.b64 	ms_rd24, ms_rd23, 40;
	or.b64 	ms_rd21, ms_rd24, ms_rd23;
	atom.acquire.gpu.global.add.u64 ms_rd125, [ms_rd20], ms_rd21;
memsys_BB24_24:
	neg.s32 	ms_r98, ms_r53;
	and.b32 	ms_r91, ms_r53, ms_r98;
	bfind.u32 ms_r94, ms_r91;
	shfl.sync.idx.b32 ms_r92, ms_r93, ms_r94, 31, ms_r111;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r99}, ms_rd125; }
	and.b32 	ms_r100, ms_r99, -256;
	and.b32 	ms_r101, ms_r99, 255;
	setp.eq.b32 	ms_p11, ms_r101, ms_r349;
	cvt.u32.u64 	ms_r102, ms_rd125;
	max.u32 	ms_r103, ms_r51, ms_r102;
	sub.s32 	ms_r104, ms_r103, ms_r102;
	min.u32 	ms_r105, ms_r14, ms_r104;
	selp.b32 	ms_r106, ms_r105, 0, ms_p11;
	or.b32 	ms_r96, ms_r106, ms_r100;
	shfl.sync.idx.b32 ms_r95, ms_r96, ms_r94, 31, ms_r111;
	mov.u32 ms_r97, %%lanemask_lt;
	add.s32 	ms_r16, ms_r92, -1;
	and.b32 	ms_r107, ms_r97, ms_r53;
	popc.b32 	ms_r17, ms_r107;
	and.b32 	ms_r18, ms_r95, 255;
	shr.u32 	ms_r108, ms_r95, 8;
	add.s32 	ms_r109, ms_r17, ms_r108;
	max.u32 	ms_r110, ms_r51, 1;
	rem.u32 	ms_r19, ms_r109, ms_r110;
	and.b32 	ms_r20, ms_r19, 63;
	min.u32 	ms_r21, ms_r20, ms_r17;
	setp.ne.b32 	ms_p12, ms_r21, 0;
	@ms_p12 bra 	memsys_BB24_55;
	bra.uni 	memsys_BB24_25;
memsys_BB24_55:
	bar.warp.sync ms_r111;
	mov.b32 	ms_r352, 0;
	mov.b32 	ms_r353, ms_r352;
	bra.uni 	memsys_BB24_28;
memsys_BB24_54:
	shl.b32 	ms_r183, ms_r150, 4;
	or.b32 	ms_r184, ms_r183, 2;
	cvt.u64.u32 	ms_rd126, ms_r184;
	bra.uni 	memsys_BB24_33;
memsys_BB24_5:
	setp.le.u32 	ms_p30, ms_r6, ms_r5;
	mov.b32 	ms_r260, -1;
	bar.warp.sync ms_r260;
	mov.b32 	ms_r350, 0;
	mov.b32 	ms_r351, ms_r350;
	@ms_p30 bra 	memsys_BB24_8;
	sub.s32 	ms_r261, ms_r6, ms_r5;
	sub.s32 	ms_r262, ms_r200, ms_r7;
	min.u32 	ms_r263, ms_r262, ms_r261;
	neg.s32 	ms_r264, ms_r263;
	and.b32 	ms_r265, ms_r264, 31;
	shr.u32 	ms_r266, ms_r260, ms_r265;
	cvt.u64.u32 	ms_rd84, ms_r266;
	shl.b64 	ms_rd83, ms_rd84, ms_r8;
	add.s64 	ms_rd85, ms_rd121, ms_rd8;
	mul.wide.u32 	ms_rd86, ms_r4, 512;
	add.s64 	ms_rd87, ms_rd85, ms_rd86;
	shr.u32 	ms_r267, ms_r7, 3;
	and.b32 	ms_r268, ms_r267, 1016;
	cvt.u64.u32 	ms_rd88, ms_r268;
	add.s64 	ms_rd82, ms_rd87, ms_rd88;
	atom.acquire.gpu.global.or.b64 ms_rd81, [ms_rd82], ms_rd83;
	shr.u64 	ms_rd89, ms_rd81, ms_r8;
	cvt.u32.u64 	ms_r350, ms_rd89;
	setp.eq.b32 	ms_p31, ms_r6, ms_r200;
	mov.b32 	ms_r351, 1;
	@ms_p31 bra 	memsys_BB24_7;
	bra.uni 	memsys_BB24_8;
memsys_BB24_7:
	shl.b32 	ms_r269, ms_r4, 5;
	and.b32 	ms_r270, ms_r269, -2048;
	add.s32 	ms_r271, ms_r345, ms_r270;
	add.s32 	ms_r272, ms_r271, 1568;
	cvt.u64.u32 	ms_rd92, ms_r272;
	add.s64 	ms_rd93, ms_rd8, ms_rd92;
	add.s64 	ms_rd90, ms_rd93, 8;
	and.b32 	ms_r273, ms_r4, 63;
	mov.b64 	ms_rd94, -2;
	shl.b64 	ms_rd95, ms_rd94, ms_r273;
	neg.s32 	ms_r274, ms_r4;
	and.b32 	ms_r275, ms_r274, 63;
	shr.u64 	ms_rd96, ms_rd94, ms_r275;
	or.b64 	ms_rd91, ms_rd95, ms_rd96;
	red.relaxed.gpu.global.and.b64 [ms_rd90], ms_rd91;
memsys_BB24_8:
	mov.b32 	ms_r276, -1;
	bar.warp.sync ms_r276;
	mov.u32 ms_r277, %%lanemask_lt;
	shl.b32 	ms_r282, ms_r277, 1;
	or.b32 	ms_r283, ms_r282, 1;
	{ .reg .pred p; setp.ne.u32 p, ms_r351, 0; vote.sync.ballot.b32 ms_r278, p, ms_r276; }
	and.b32 	ms_r284, ms_r278, ms_r283;
	and.b32 	ms_r280, ms_r284, ms_r202;
	bfind.u32 ms_r279, ms_r280;
	shfl.sync.idx.b32 ms_r281, ms_r350, ms_r279, 31, ms_r276;
	setp.gt.u32 	ms_p32, ms_r6, ms_r5;
	@ms_p32 bra 	memsys_BB24_10;
	bra.uni 	memsys_BB24_9;
memsys_BB24_10:
	and.b32 	ms_r287, ms_r9, 31;
	shr.u32 	ms_r288, ms_r281, ms_r287;
	and.b32 	ms_r289, ms_r288, 1;
	setp.ne.b32 	ms_p33, ms_r289, 0;
	@ms_p33 bra 	memsys_BB24_12;
	bra.uni 	memsys_BB24_11;
memsys_BB24_12:
	shl.b32 	ms_r290, ms_r239, 4;
	or.b32 	ms_r291, ms_r290, 1;
	cvt.u64.u32 	ms_rd126, ms_r291;
	bra.uni 	memsys_BB24_33;
memsys_BB24_9:
	shl.b32 	ms_r285, ms_r239, 4;
	or.b32 	ms_r286, ms_r285, 2;
	cvt.u64.u32 	ms_rd126, ms_r286;
	bra.uni 	memsys_BB24_33;
memsys_BB24_25:
	setp.le.u32 	ms_p13, ms_r18, ms_r17;
	bar.warp.sync ms_r111;
	mov.b32 	ms_r352, 0;
	mov.b32 	ms_r353, ms_r352;
	@ms_p13 bra 	memsys_BB24_28;
	sub.s32 	ms_r112, ms_r18, ms_r17;
	sub.s32 	ms_r113, ms_r51, ms_r19;
	min.u32 	ms_r114, ms_r113, ms_r112;
	neg.s32 	ms_r115, ms_r114;
	and.b32 	ms_r116, ms_r115, 31;
	mov.b32 	ms_r117, -1;
	shr.u32 	ms_r118, ms_r117, ms_r116;
	cvt.u64.u32 	ms_rd28, ms_r118;
	shl.b64 	ms_rd27, ms_rd28, ms_r20;
	add.s64 	ms_rd29, ms_rd121, ms_rd8;
	mul.wide.u32 	ms_rd30, ms_r16, 512;
	add.s64 	ms_rd31, ms_rd29, ms_rd30;
	shr.u32 	ms_r119, ms_r19, 3;
	and.b32 	ms_r120, ms_r119, 1016;
	cvt.u64.u32 	ms_rd32, ms_r120;
	add.s64 	ms_rd26, ms_rd31, ms_rd32;
	atom.acquire.gpu.global.or.b64 ms_rd25, [ms_rd26], ms_rd27;
	shr.u64 	ms_rd33, ms_rd25, ms_r20;
	cvt.u32.u64 	ms_r352, ms_rd33;
	setp.eq.b32 	ms_p14, ms_r18, ms_r51;
	mov.b32 	ms_r353, 1;
	@ms_p14 bra 	memsys_BB24_27;
	bra.uni 	memsys_BB24_28;
memsys_BB24_27:
	shl.b32 	ms_r121, ms_r16, 5;
	and.b32 	ms_r122, ms_r121, -2048;
	add.s32 	ms_r123, ms_r345, ms_r122;
	add.s32 	ms_r124, ms_r123, 1568;
	cvt.u64.u32 	ms_rd36, ms_r124;
	add.s64 	ms_rd37, ms_rd8, ms_rd36;
	add.s64 	ms_rd34, ms_rd37, 8;
	and.b32 	ms_r125, ms_r16, 63;
	mov.b64 	ms_rd38, -2;
	shl.b64 	ms_rd39, ms_rd38, ms_r125;
	neg.s32 	ms_r126, ms_r16;
	and.b32 	ms_r127, ms_r126, 63;
	shr.u64 	ms_rd40, ms_rd38, ms_r127;
	or.b64 	ms_rd35, ms_rd39, ms_rd40;
	red.relaxed.gpu.global.and.b64 [ms_rd34], ms_rd35;
memsys_BB24_28:
	bar.warp.sync ms_r111;
	mov.u32 ms_r128, %%lanemask_lt;
	shl.b32 	ms_r133, ms_r128, 1;
	or.b32 	ms_r134, ms_r133, 1;
	{ .reg .pred p; setp.ne.u32 p, ms_r353, 0; vote.sync.ballot.b32 ms_r129, p, ms_r111; }
	and.b32 	ms_r135, ms_r129, ms_r134;
	and.b32 	ms_r131, ms_r135, ms_r53;
	bfind.u32 ms_r130, ms_r131;
	shfl.sync.idx.b32 ms_r132, ms_r352, ms_r130, 31, ms_r111;
	setp.gt.u32 	ms_p15, ms_r18, ms_r17;
	@ms_p15 bra 	memsys_BB24_30;
	bra.uni 	memsys_BB24_29;
memsys_BB24_30:
	and.b32 	ms_r138, ms_r21, 31;
	shr.u32 	ms_r139, ms_r132, ms_r138;
	and.b32 	ms_r140, ms_r139, 1;
	setp.ne.b32 	ms_p16, ms_r140, 0;
	@ms_p16 bra 	memsys_BB24_32;
	bra.uni 	memsys_BB24_31;
memsys_BB24_32:
	shl.b32 	ms_r141, ms_r92, 4;
	or.b32 	ms_r142, ms_r141, 1;
	cvt.u64.u32 	ms_rd126, ms_r142;
	bra.uni 	memsys_BB24_33;
memsys_BB24_29:
	shl.b32 	ms_r136, ms_r92, 4;
	or.b32 	ms_r137, ms_r136, 2;
	cvt.u64.u32 	ms_rd126, ms_r137;
	bra.uni 	memsys_BB24_33;
memsys_BB24_11:
	mul.lo.s32 	ms_r292, ms_r7, ms_r3;
	mul.wide.u32 	ms_rd97, ms_r4, 65536;
	add.s64 	ms_rd98, ms_rd97, ms_rd11;
	cvt.u64.u32 	ms_rd99, ms_r292;
	add.s64 	ms_rd126, ms_rd98, ms_rd99;
	bra.uni 	memsys_BB24_33;
memsys_BB24_20:
	cvt.u64.u32 	ms_rd2, ms_r12;
	mul.lo.s32 	ms_r198, ms_r13, ms_r11;
	shl.b64 	ms_rd69, ms_rd2, 16;
	add.s64 	ms_rd70, ms_rd69, ms_rd11;
	cvt.u64.u32 	ms_rd71, ms_r198;
	add.s64 	ms_rd126, ms_rd70, ms_rd71;
	bra.uni 	memsys_BB24_33;
memsys_BB24_31:
	mul.lo.s32 	ms_r143, ms_r19, ms_r15;
	mul.wide.u32 	ms_rd41, ms_r16, 65536;
	add.s64 	ms_rd42, ms_rd41, ms_rd11;
	cvt.u64.u32 	ms_rd43, ms_r143;
	add.s64 	ms_rd126, ms_rd42, ms_rd43;
memsys_BB24_33:
	setp.eq.b32 	ms_p34, ms_r32, 0;
	and.b64 	ms_rd100, ms_rd126, 15;
	setp.ne.b64 	ms_p35, ms_rd100, 0;
	or.pred 	ms_p36, ms_p34, ms_p35;
	@ms_p36 bra 	memsys_BB24_52;
	cvt.u32.u32 ms_r24, %2;
	or.b32 	ms_r294, ms_r343, 4;
	add.s32 	ms_r295, ms_r344, 2;
	and.b32 	ms_r296, ms_r295, 31;
	shl.b32 	ms_r357, ms_r294, ms_r296;
	activemask.b32 ms_r293;
	setp.ne.b32 	ms_p37, ms_r293, -1;
	@ms_p37 bra 	memsys_BB24_39;
	bra.uni 	memsys_BB24_35;
memsys_BB24_39:
	add.s32 	ms_r297, ms_r293, -1;
	and.b32 	ms_r298, ms_r293, ms_r297;
	setp.ne.b32 	ms_p38, ms_r298, 0;
	@ms_p38 bra 	memsys_BB24_41;
	shr.u32 	ms_r312, ms_r357, 22;
	or.b32 	ms_r356, ms_r312, ms_r24;
	mov.pred 	ms_p50, -1;
	mov.b64 	ms_rd127, 1;
	bra.uni 	memsys_BB24_44;
memsys_BB24_35:
	shr.u32 	ms_r314, ms_r357, 4;
	shl.b32 	ms_r315, ms_r24, 18;
	or.b32 	ms_r22, ms_r314, ms_r315;
	cvt.u64.u32 	ms_rd102, ms_r22;
	mov.b32 	ms_r320, -1;
	match.all.sync.b64 ms_r313, ms_rd102, ms_r320;
	setp.ne.b32 	ms_p40, ms_r313, 0;
	@ms_p40 bra 	memsys_BB24_37;
	bra.uni 	memsys_BB24_36;
memsys_BB24_37:
	shl.b32 	ms_r354, ms_r22, 5;
	bra.uni 	memsys_BB24_38;
memsys_BB24_41:
	mov.u32 ms_r299, %%lanemask_lt;
	mov.u32 ms_r300, %%lanemask_ge;
	or.b32 	ms_r302, ms_r300, ms_r299;
	and.b32 	ms_r355, ms_r302, ms_r293;
	shr.u32 	ms_r303, ms_r357, 4;
	shl.b32 	ms_r304, ms_r24, 18;
	or.b32 	ms_r23, ms_r303, ms_r304;
	cvt.u64.u32 	ms_rd101, ms_r23;
	match.all.sync.b64 ms_r301, ms_rd101, ms_r355;
	setp.ne.b32 	ms_p39, ms_r301, 0;
	@ms_p39 bra 	memsys_BB24_43;
	mov.u32 ms_r305, %%laneid;
	and.b32 	ms_r306, ms_r305, 31;
	mov.b32 	ms_r307, 1;
	shl.b32 	ms_r355, ms_r307, ms_r306;
memsys_BB24_43:
	popc.b32 	ms_r309, ms_r355;
	mul.lo.s32 	ms_r310, ms_r309, ms_r23;
	mov.u32 ms_r308, %%lanemask_lt;
	and.b32 	ms_r311, ms_r308, ms_r355;
	setp.eq.b32 	ms_p50, ms_r311, 0;
	shr.u32 	ms_r356, ms_r310, 18;
	shl.b32 	ms_r357, ms_r310, 4;
	cvt.u64.u32 	ms_rd127, ms_r309;
	bra.uni 	memsys_BB24_44;
memsys_BB24_36:
	mov.u32 ms_r316, %%laneid;
	mov.u32 ms_r317, %%laneid;
	xor.b32 	ms_r319, ms_r317, 1;
	shfl.sync.idx.b32 ms_r318, ms_r22, ms_r319, 31, ms_r320;
	add.s32 	ms_r323, ms_r318, ms_r22;
	mov.u32 ms_r321, %%laneid;
	xor.b32 	ms_r324, ms_r321, 2;
	shfl.sync.idx.b32 ms_r322, ms_r323, ms_r324, 31, ms_r320;
	add.s32 	ms_r327, ms_r322, ms_r323;
	mov.u32 ms_r325, %%laneid;
	xor.b32 	ms_r328, ms_r325, 4;
	shfl.sync.idx.b32 ms_r326, ms_r327, ms_r328, 31, ms_r320;
	add.s32 	ms_r331, ms_r326, ms_r327;
	mov.u32 ms_r329, %%laneid;
	xor.b32 	ms_r332, ms_r329, 8;
	shfl.sync.idx.b32 ms_r330, ms_r331, ms_r332, 31, ms_r320;
	add.s32 	ms_r335, ms_r330, ms_r331;
	mov.u32 ms_r333, %%laneid;
	xor.b32 	ms_r336, ms_r333, 16;
	shfl.sync.idx.b32 ms_r334, ms_r335, ms_r336, 31, ms_r320;
	add.s32 	ms_r354, ms_r334, ms_r335;
memsys_BB24_38:
	mov.u32 ms_r337, %%lanemask_lt;
	setp.eq.b32 	ms_p50, ms_r337, 0;
	shr.u32 	ms_r356, ms_r354, 18;
	shl.b32 	ms_r357, ms_r354, 4;
	mov.b64 	ms_rd127, 32;
memsys_BB24_44:
	not.pred 	ms_p41, ms_p50;
	@ms_p41 bra 	memsys_BB24_52;
	and.b32 	ms_r339, ms_r357, 4194288;
	cvt.u64.u32 	ms_rd105, ms_r339;
	mov.u32 ms_r338, %%smid;
	shl.b32 	ms_r340, ms_r338, 7;
	and.b32 	ms_r341, ms_r340, 3968;
	add.s32 	ms_r342, ms_r341, 384;
	cvt.u64.u32 	ms_rd109, ms_r342;
	add.s64 	ms_rd110, ms_rd8, ms_rd109;
	add.s64 	ms_rd104, ms_rd110, 8192;
	atom.relaxed.gpu.global.add.u64 ms_rd103, [ms_rd104], ms_rd105;
	add.s64 	ms_rd107, ms_rd110, 8;
	ld.relaxed.gpu.global.u64 ms_rd106, [ms_rd107];
	add.s64 	ms_rd108, ms_rd110, 4096;
	red.relaxed.gpu.global.add.u64 [ms_rd108], ms_rd127;
	setp.ne.b32 	ms_p42, ms_r356, 0;
	@ms_p42 bra 	memsys_BB24_56;
	bra.uni 	memsys_BB24_46;
memsys_BB24_56:
	cvt.u64.u32 	ms_rd112, ms_r356;
	add.s64 	ms_rd111, ms_rd110, 4112;
	red.relaxed.gpu.global.add.u64 [ms_rd111], ms_rd112;
memsys_BB24_46:
	add.s64 	ms_rd3, ms_rd103, ms_rd105;
	add.s64 	ms_rd113, ms_rd103, -131072;
	setp.lt.u64 	ms_p43, ms_rd113, -262144;
	add.s64 	ms_rd4, ms_rd3, 131072;
	setp.lt.u64 	ms_p44, ms_rd4, 262144;
	or.pred 	ms_p45, ms_p43, ms_p44;
	@ms_p45 bra 	memsys_BB24_47;
	bra.uni 	memsys_BB24_49;
memsys_BB24_47:
	setp.gt.s64 	ms_p48, ms_rd3, ms_rd106;
	and.pred 	ms_p49, ms_p44, ms_p48;
	@ms_p49 bra 	memsys_BB24_48;
	bra.uni 	memsys_BB24_52;
memsys_BB24_48:
	red.relaxed.gpu.global.max.u64 [ms_rd107], ms_rd3;
	bra.uni 	memsys_BB24_52;
memsys_BB24_49:
	mov.b64 	ms_rd115, 0;
	atom.relaxed.gpu.global.exch.b64 ms_rd114, [ms_rd104], ms_rd115;
	setp.lt.s64 	ms_p46, ms_rd114, 1;
	@ms_p46 bra 	memsys_BB24_57;
	add.s64 	ms_rd117, ms_rd8, 312;
	ld.relaxed.gpu.global.u64 ms_rd116, [ms_rd117];
	add.s64 	ms_rd119, ms_rd8, 304;
	atom.relaxed.gpu.global.add.u64 ms_rd118, [ms_rd119], ms_rd114;
	add.s64 	ms_rd5, ms_rd118, ms_rd114;
	setp.gt.s64 	ms_p47, ms_rd5, ms_rd116;
	@ms_p47 bra 	memsys_BB24_51;
	bra.uni 	memsys_BB24_52;
memsys_BB24_51:
	red.relaxed.gpu.global.max.u64 [ms_rd117], ms_rd5;
	bra.uni 	memsys_BB24_52;
memsys_BB24_57:
	add.s64 	ms_rd120, ms_rd8, 304;
	red.relaxed.gpu.global.add.u64 [ms_rd120], ms_rd114;
memsys_BB24_52:
	mov.b64 %0, ms_rd126;
	bra memsys_end;
memsys_end:
})"
    : "=l"(result) : "l"(a), "r"(b), "l"(NRT_binding_1) : "memory");
  return result;
}

__device__ __forceinline__ unsigned memsys::detail::stage_free(size_t a, unsigned b) {
  unsigned result;
  asm volatile(R"({
	.reg .pred 	ms_p<65>;
	.reg .b32 	ms_r<298>;
	.reg .b64 	ms_rd<162>;
	cvt.u64.u64 ms_rd7, %1;
	setp.eq.b64 	ms_p5, ms_rd7, 0;
	mov.b32 	ms_r297, 0;
	@ms_p5 bra 	memsys_BB30_59;
	mov.u32 ms_r11, %%smid;
	cvta.to.global.u64 ms_rd8, %3;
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
	shr.u64 	ms_rd158, ms_rd11, 32;
	sub.s64 	ms_rd159, ms_rd7, ms_rd13;
	and.b64 	ms_rd160, ms_rd12, 4294967295;
	@ms_p6 bra 	memsys_BB30_15;
	bra.uni 	memsys_BB30_2;
memsys_BB30_15:
	add.s32 	ms_r15, ms_r12, -1;
	and.b32 	ms_r16, ms_r12, ms_r15;
	setp.ne.b32 	ms_p7, ms_r16, 0;
	@ms_p7 bra 	memsys_BB30_28;
	shr.u64 	ms_rd3, ms_rd159, 16;
	setp.ge.u64 	ms_p24, ms_rd3, ms_rd160;
	fence.acq_rel.gpu;
	mov.b32 	ms_r285, -1;
	mov.b32 	ms_r292, 0;
	mov.b32 	ms_r284, ms_r292;
	@ms_p24 bra 	memsys_BB30_18;
	cvt.u32.u64 	ms_r285, ms_rd3;
	mov.u32 ms_r103, %%smid;
	shl.b32 	ms_r105, ms_r103, 7;
	and.b32 	ms_r106, ms_r105, 3968;
	add.s32 	ms_r107, ms_r106, 384;
	cvt.u64.u32 	ms_rd60, ms_r107;
	add.s64 	ms_rd56, ms_rd9, ms_rd60;
	ld.relaxed.gpu.global.u32 ms_r104, [ms_rd56];
	shl.b64 	ms_rd61, ms_rd3, 5;
	add.s64 	ms_rd62, ms_rd61, ms_rd11;
	and.b64 	ms_rd63, ms_rd62, 4294967295;
	add.s64 	ms_rd58, ms_rd63, ms_rd9;
	mov.b64 	ms_rd59, -1;
	atom.acquire.gpu.global.add.u64 ms_rd57, [ms_rd58], ms_rd59;
	cvt.u32.u64 	ms_r284, ms_rd57;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r108}, ms_rd57; }
	and.b32 	ms_r109, ms_r108, 255;
	shl.b32 	ms_r110, ms_r104, 8;
	or.b32 	ms_r292, ms_r109, ms_r110;
memsys_BB30_18:
	and.b32 	ms_r291, ms_r292, 255;
	add.s32 	ms_r290, ms_r291, -1;
	setp.lt.u32 	ms_p25, ms_r290, 49;
	@ms_p25 bra 	memsys_BB30_20;
	bra.uni 	memsys_BB30_19;
memsys_BB30_20:
	cvt.u32.u64 	ms_r111, ms_rd159;
	and.b32 	ms_r112, ms_r111, 65535;
	shl.b32 	ms_r113, ms_r290, 4;
	and.b32 	ms_r114, ms_r113, 48;
	mov.b64 	ms_rd66, 658663170978353152;
	shr.u64 	ms_rd67, ms_rd66, ms_r114;
	cvt.u32.u64 	ms_r115, ms_rd67;
	and.b32 	ms_r116, ms_r115, 8174;
	shr.u32 	ms_r117, ms_r290, 2;
	shr.u32 	ms_r118, ms_r116, ms_r117;
	mad.lo.s32 	ms_r119, ms_r118, ms_r112, 65535;
	shr.u32 	ms_r120, ms_r119, 16;
	add.s64 	ms_rd68, ms_rd158, ms_rd9;
	mul.wide.u32 	ms_rd69, ms_r285, 512;
	add.s64 	ms_rd70, ms_rd68, ms_rd69;
	shr.u32 	ms_r121, ms_r119, 19;
	and.b32 	ms_r122, ms_r121, 2040;
	cvt.u64.u32 	ms_rd71, ms_r122;
	add.s64 	ms_rd64, ms_rd70, ms_rd71;
	bfe.u32 	ms_r123, ms_r119, 16, 6;
	mov.b64 	ms_rd72, -2;
	shl.b64 	ms_rd73, ms_rd72, ms_r123;
	neg.s32 	ms_r124, ms_r120;
	and.b32 	ms_r125, ms_r124, 63;
	shr.u64 	ms_rd74, ms_rd72, ms_r125;
	or.b64 	ms_rd65, ms_rd73, ms_rd74;
	red.relaxed.gpu.global.and.b64 [ms_rd64], ms_rd65;
	@ms_p24 bra 	memsys_BB30_41;
	bra.uni 	memsys_BB30_21;
memsys_BB30_2:
	shr.u64 	ms_rd2, ms_rd159, 16;
	setp.ge.u64 	ms_p34, ms_rd2, ms_rd160;
	setp.lt.u64 	ms_p35, ms_rd2, ms_rd160;
	mov.b32 	ms_r149, -1;
	bar.warp.sync ms_r149;
	fence.acq_rel.gpu;
	cvt.u32.u64 	ms_r150, ms_rd2;
	selp.b32 	ms_r148, ms_r150, -1, ms_p35;
	match.any.sync.b32 ms_r147, ms_r148, ms_r149;
	mov.pred 	ms_p1, 0;
	mov.b32 	ms_r281, 0;
	mov.b32 	ms_r282, ms_r281;
	@ms_p34 bra 	memsys_BB30_4;
	mov.u32 ms_r151, %%lanemask_lt;
	and.b32 	ms_r152, ms_r151, ms_r147;
	setp.eq.b32 	ms_p36, ms_r152, 0;
	mov.b32 	ms_r282, ms_r281;
	@ms_p36 bra 	memsys_BB30_60;
	bra.uni 	memsys_BB30_4;
memsys_BB30_60:
	mov.u32 ms_r153, %%smid;
	shl.b32 	ms_r155, ms_r153, 7;
	and.b32 	ms_r156, ms_r155, 3968;
	add.s32 	ms_r157, ms_r156, 384;
	cvt.u64.u32 	ms_rd101, ms_r157;
	add.s64 	ms_rd97, ms_rd9, ms_rd101;
	ld.relaxed.gpu.global.u32 ms_r154, [ms_rd97];
	popc.b32 	ms_r158, ms_r147;
	shl.b64 	ms_rd102, ms_rd2, 5;
	add.s64 	ms_rd103, ms_rd102, ms_rd11;
	and.b64 	ms_rd104, ms_rd103, 4294967295;
	add.s64 	ms_rd99, ms_rd9, ms_rd104;
	cvt.u64.u32 	ms_rd105, ms_r158;
	neg.s64 	ms_rd100, ms_rd105;
	atom.acquire.gpu.global.add.u64 ms_rd98, [ms_rd99], ms_rd100;
	cvt.u32.u64 	ms_r282, ms_rd98;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r159}, ms_rd98; }
	and.b32 	ms_r160, ms_r159, 255;
	shl.b32 	ms_r161, ms_r154, 8;
	or.b32 	ms_r281, ms_r160, ms_r161;
	mov.pred 	ms_p1, -1;
memsys_BB30_4:
	neg.s32 	ms_r175, ms_r147;
	and.b32 	ms_r163, ms_r147, ms_r175;
	bfind.u32 ms_r162, ms_r163;
	shfl.sync.idx.b32 ms_r292, ms_r281, ms_r162, 31, ms_r149;
	and.b32 	ms_r291, ms_r292, 255;
	add.s32 	ms_r290, ms_r291, -1;
	setp.lt.u32 	ms_p2, ms_r290, 49;
	mov.b32 	ms_r165, 15;
	bfind.u32 ms_r164, ms_r165;
	add.s32 	ms_r176, ms_r164, -2;
	shl.b32 	ms_r177, ms_r176, 2;
	and.b32 	ms_r178, ms_r176, 31;
	shr.u32 	ms_r179, ms_r165, ms_r178;
	add.s32 	ms_r180, ms_r177, ms_r179;
	add.s32 	ms_r181, ms_r180, -11;
	selp.b32 	ms_r182, ms_r290, ms_r181, ms_p2;
	cvt.u32.u64 	ms_r183, ms_rd159;
	and.b32 	ms_r184, ms_r183, 65535;
	shl.b32 	ms_r185, ms_r182, 4;
	and.b32 	ms_r186, ms_r185, 48;
	mov.b64 	ms_rd106, 658663170978353152;
	shr.u64 	ms_rd107, ms_rd106, ms_r186;
	cvt.u32.u64 	ms_r187, ms_rd107;
	and.b32 	ms_r188, ms_r187, 8174;
	bfe.u32 	ms_r189, ms_r182, 2, 5;
	shr.u32 	ms_r190, ms_r188, ms_r189;
	mad.lo.s32 	ms_r1, ms_r190, ms_r184, 65535;
	shr.u32 	ms_r171, ms_r1, 16;
	mov.u32 ms_r166, %%lanemask_lt;
	and.b32 	ms_r191, ms_r166, ms_r147;
	setp.eq.b32 	ms_p37, ms_r191, 0;
	mov.u32 ms_r167, %%lanemask_lt;
	and.b32 	ms_r169, ms_r167, ms_r147;
	bfind.u32 ms_r168, ms_r169;
	shfl.sync.idx.b32 ms_r170, ms_r171, ms_r168, 31, ms_r149;
	add.s32 	ms_r192, ms_r170, 1;
	setp.ne.b32 	ms_p38, ms_r171, ms_r192;
	bfe.u32 	ms_r2, ms_r1, 16, 6;
	setp.eq.b32 	ms_p39, ms_r2, 0;
	or.pred 	ms_p40, ms_p37, ms_p39;
	or.pred 	ms_p41, ms_p40, ms_p38;
	mov.u32 ms_r172, %%lanemask_lt;
	selp.b32 	ms_r174, 1, 0, ms_p41;
	{ .reg .pred p; setp.ne.u32 p, ms_r174, 0; vote.sync.ballot.b32 ms_r173, p, ms_r149; }
	@ms_p41 bra 	memsys_BB30_6;
	bra.uni 	memsys_BB30_5;
memsys_BB30_6:
	setp.lt.u32 	ms_p42, ms_r290, 49;
	@ms_p42 bra 	memsys_BB30_61;
	bra.uni 	memsys_BB30_7;
memsys_BB30_61:
	not.b32 	ms_r193, ms_r172;
	and.b32 	ms_r194, ms_r147, ms_r193;
	add.s32 	ms_r195, ms_r194, -1;
	and.b32 	ms_r196, ms_r195, ms_r173;
	and.b32 	ms_r197, ms_r196, ms_r194;
	add.s32 	ms_r198, ms_r197, -1;
	not.b32 	ms_r199, ms_r196;
	and.b32 	ms_r200, ms_r198, ms_r199;
	and.b32 	ms_r201, ms_r200, ms_r194;
	popc.b32 	ms_r3, ms_r201;
	add.s64 	ms_rd110, ms_rd158, ms_rd9;
	mul.wide.u32 	ms_rd111, ms_r148, 512;
	add.s64 	ms_rd112, ms_rd110, ms_rd111;
	shr.u32 	ms_r202, ms_r1, 19;
	and.b32 	ms_r203, ms_r202, 2040;
	cvt.u64.u32 	ms_rd113, ms_r203;
	add.s64 	ms_rd108, ms_rd112, ms_rd113;
	neg.s32 	ms_r204, ms_r3;
	and.b32 	ms_r205, ms_r204, 31;
	mov.b32 	ms_r206, -1;
	shr.u32 	ms_r207, ms_r206, ms_r205;
	cvt.u64.u32 	ms_rd114, ms_r207;
	shl.b64 	ms_rd115, ms_rd114, ms_r2;
	not.b64 	ms_rd109, ms_rd115;
	red.relaxed.gpu.global.and.b64 [ms_rd108], ms_rd109;
memsys_BB30_5:
	@ms_p1 bra 	memsys_BB30_8;
	bra.uni 	memsys_BB30_41;
memsys_BB30_28:
	mov.u32 ms_r17, %%lanemask_lt;
	mov.u32 ms_r18, %%lanemask_ge;
	or.b32 	ms_r22, ms_r18, ms_r17;
	and.b32 	ms_r21, ms_r22, ms_r12;
	shr.u64 	ms_rd4, ms_rd159, 16;
	setp.ge.u64 	ms_p8, ms_rd4, ms_rd160;
	setp.lt.u64 	ms_p9, ms_rd4, ms_rd160;
	bar.warp.sync ms_r21;
	fence.acq_rel.gpu;
	cvt.u32.u64 	ms_r23, ms_rd4;
	selp.b32 	ms_r20, ms_r23, -1, ms_p9;
	match.any.sync.b32 ms_r19, ms_r20, ms_r21;
	mov.pred 	ms_p3, 0;
	mov.b32 	ms_r287, 0;
	mov.b32 	ms_r288, ms_r287;
	@ms_p8 bra 	memsys_BB30_30;
	mov.u32 ms_r24, %%lanemask_lt;
	and.b32 	ms_r25, ms_r24, ms_r19;
	setp.eq.b32 	ms_p10, ms_r25, 0;
	mov.b32 	ms_r288, ms_r287;
	@ms_p10 bra 	memsys_BB30_62;
	bra.uni 	memsys_BB30_30;
memsys_BB30_62:
	mov.u32 ms_r26, %%smid;
	shl.b32 	ms_r28, ms_r26, 7;
	and.b32 	ms_r29, ms_r28, 3968;
	add.s32 	ms_r30, ms_r29, 384;
	cvt.u64.u32 	ms_rd19, ms_r30;
	add.s64 	ms_rd15, ms_rd9, ms_rd19;
	ld.relaxed.gpu.global.u32 ms_r27, [ms_rd15];
	popc.b32 	ms_r31, ms_r19;
	shl.b64 	ms_rd20, ms_rd4, 5;
	add.s64 	ms_rd21, ms_rd20, ms_rd11;
	and.b64 	ms_rd22, ms_rd21, 4294967295;
	add.s64 	ms_rd17, ms_rd9, ms_rd22;
	cvt.u64.u32 	ms_rd23, ms_r31;
	neg.s64 	ms_rd18, ms_rd23;
	atom.acquire.gpu.global.add.u64 ms_rd16, [ms_rd17], ms_rd18;
	cvt.u32.u64 	ms_r288, ms_rd16;
	{ .reg .b32 tmp; mov.b64 {tmp, ms_r32}, ms_rd16; }
	and.b32 	ms_r33, ms_r32, 255;
	shl.b32 	ms_r34, ms_r27, 8;
	or.b32 	ms_r287, ms_r33, ms_r34;
	mov.pred 	ms_p3, -1;
memsys_BB30_30:
	neg.s32 	ms_r48, ms_r19;
	and.b32 	ms_r36, ms_r19, ms_r48;
	bfind.u32 ms_r35, ms_r36;
	shfl.sync.idx.b32 ms_r292, ms_r287, ms_r35, 31, ms_r21;
	and.b32 	ms_r291, ms_r292, 255;
	add.s32 	ms_r290, ms_r291, -1;
	setp.lt.u32 	ms_p4, ms_r290, 49;
	mov.b32 	ms_r38, 15;
	bfind.u32 ms_r37, ms_r38;
	add.s32 	ms_r49, ms_r37, -2;
	shl.b32 	ms_r50, ms_r49, 2;
	and.b32 	ms_r51, ms_r49, 31;
	shr.u32 	ms_r52, ms_r38, ms_r51;
	add.s32 	ms_r53, ms_r50, ms_r52;
	add.s32 	ms_r54, ms_r53, -11;
	selp.b32 	ms_r55, ms_r290, ms_r54, ms_p4;
	cvt.u32.u64 	ms_r56, ms_rd159;
	and.b32 	ms_r57, ms_r56, 65535;
	shl.b32 	ms_r58, ms_r55, 4;
	and.b32 	ms_r59, ms_r58, 48;
	mov.b64 	ms_rd24, 658663170978353152;
	shr.u64 	ms_rd25, ms_rd24, ms_r59;
	cvt.u32.u64 	ms_r60, ms_rd25;
	and.b32 	ms_r61, ms_r60, 8174;
	bfe.u32 	ms_r62, ms_r55, 2, 5;
	shr.u32 	ms_r63, ms_r61, ms_r62;
	mad.lo.s32 	ms_r5, ms_r63, ms_r57, 65535;
	shr.u32 	ms_r44, ms_r5, 16;
	mov.u32 ms_r39, %%lanemask_lt;
	and.b32 	ms_r64, ms_r39, ms_r19;
	setp.eq.b32 	ms_p11, ms_r64, 0;
	mov.u32 ms_r40, %%lanemask_lt;
	and.b32 	ms_r42, ms_r40, ms_r19;
	bfind.u32 ms_r41, ms_r42;
	shfl.sync.idx.b32 ms_r43, ms_r44, ms_r41, 31, ms_r21;
	add.s32 	ms_r65, ms_r43, 1;
	setp.ne.b32 	ms_p12, ms_r44, ms_r65;
	bfe.u32 	ms_r6, ms_r5, 16, 6;
	setp.eq.b32 	ms_p13, ms_r6, 0;
	or.pred 	ms_p14, ms_p11, ms_p13;
	or.pred 	ms_p15, ms_p14, ms_p12;
	mov.u32 ms_r45, %%lanemask_lt;
	selp.b32 	ms_r47, 1, 0, ms_p15;
	{ .reg .pred p; setp.ne.u32 p, ms_r47, 0; vote.sync.ballot.b32 ms_r46, p, ms_r21; }
	@ms_p15 bra 	memsys_BB30_32;
	bra.uni 	memsys_BB30_31;
memsys_BB30_32:
	setp.lt.u32 	ms_p16, ms_r290, 49;
	@ms_p16 bra 	memsys_BB30_63;
	bra.uni 	memsys_BB30_33;
memsys_BB30_63:
	not.b32 	ms_r66, ms_r45;
	and.b32 	ms_r67, ms_r19, ms_r66;
	add.s32 	ms_r68, ms_r67, -1;
	and.b32 	ms_r69, ms_r68, ms_r46;
	and.b32 	ms_r70, ms_r69, ms_r67;
	add.s32 	ms_r71, ms_r70, -1;
	not.b32 	ms_r72, ms_r69;
	and.b32 	ms_r73, ms_r71, ms_r72;
	and.b32 	ms_r74, ms_r73, ms_r67;
	popc.b32 	ms_r7, ms_r74;
	add.s64 	ms_rd28, ms_rd158, ms_rd9;
	mul.wide.u32 	ms_rd29, ms_r20, 512;
	add.s64 	ms_rd30, ms_rd28, ms_rd29;
	shr.u32 	ms_r75, ms_r5, 19;
	and.b32 	ms_r76, ms_r75, 2040;
	cvt.u64.u32 	ms_rd31, ms_r76;
	add.s64 	ms_rd26, ms_rd30, ms_rd31;
	neg.s32 	ms_r77, ms_r7;
	and.b32 	ms_r78, ms_r77, 31;
	mov.b32 	ms_r79, -1;
	shr.u32 	ms_r80, ms_r79, ms_r78;
	cvt.u64.u32 	ms_rd32, ms_r80;
	shl.b64 	ms_rd33, ms_rd32, ms_r6;
	not.b64 	ms_rd27, ms_rd33;
	red.relaxed.gpu.global.and.b64 [ms_rd26], ms_rd27;
memsys_BB30_31:
	@ms_p3 bra 	memsys_BB30_34;
	bra.uni 	memsys_BB30_41;
memsys_BB30_19:
	setp.lt.u64 	ms_p26, ms_rd3, ms_rd160;
	@ms_p26 bra 	memsys_BB30_21;
	bra.uni 	memsys_BB30_41;
memsys_BB30_21:
	setp.gt.u32 	ms_p27, ms_r290, 48;
	@ms_p27 bra 	memsys_BB30_24;
	shl.b32 	ms_r126, ms_r290, 4;
	and.b32 	ms_r127, ms_r126, 48;
	mov.b64 	ms_rd75, 658663170978353152;
	shr.u64 	ms_rd76, ms_rd75, ms_r127;
	cvt.u32.u64 	ms_r128, ms_rd76;
	and.b32 	ms_r129, ms_r128, 8174;
	shr.u32 	ms_r130, ms_r290, 2;
	shr.u32 	ms_r131, ms_r129, ms_r130;
	setp.ne.b32 	ms_p28, ms_r284, ms_r131;
	@ms_p28 bra 	memsys_BB30_24;
	setp.eq.b32 	ms_p30, ms_r284, 1;
	selp.b32 	ms_r286, 49, ms_r290, ms_p30;
	bra.uni 	memsys_BB30_25;
memsys_BB30_24:
	setp.ne.b32 	ms_p29, ms_r284, 1;
	mov.b32 	ms_r286, 49;
	@ms_p29 bra 	memsys_BB30_41;
memsys_BB30_25:
	and.b32 	ms_r132, ms_r285, 63;
	mov.b64 	ms_rd80, 1;
	shl.b64 	ms_rd79, ms_rd80, ms_r132;
	and.b32 	ms_r133, ms_r285, 134217664;
	add.s32 	ms_r134, ms_r286, ms_r133;
	shl.b32 	ms_r135, ms_r134, 5;
	add.s32 	ms_r136, ms_r135, ms_r280;
	cvt.u64.u32 	ms_rd81, ms_r136;
	add.s64 	ms_rd82, ms_rd9, ms_rd81;
	add.s64 	ms_rd78, ms_rd82, 8;
	atom.acquire.gpu.global.or.b64 ms_rd77, [ms_rd78], ms_rd79;
	setp.ne.b64 	ms_p31, ms_rd77, 0;
	@ms_p31 bra 	memsys_BB30_41;
	shr.u32 	ms_r137, ms_r285, 18;
	bfe.u32 	ms_r138, ms_r285, 6, 6;
	and.b64 	ms_rd86, ms_rd1, 65535;
	mad.lo.s64 	ms_rd87, ms_rd86, 196, 12868;
	and.b64 	ms_rd88, ms_rd87, 508;
	setp.eq.b64 	ms_p32, ms_rd88, 0;
	and.b64 	ms_rd89, ms_rd87, 33553920;
	add.s64 	ms_rd90, ms_rd89, 512;
	selp.b64 	ms_rd91, ms_rd87, ms_rd90, ms_p32;
	shl.b32 	ms_r139, ms_r138, 9;
	shl.b32 	ms_r140, ms_r286, 3;
	cvt.u32.u64 	ms_r141, ms_rd91;
	mad.lo.s32 	ms_r142, ms_r137, 33280, ms_r141;
	add.s32 	ms_r143, ms_r142, ms_r140;
	add.s32 	ms_r144, ms_r143, ms_r139;
	cvt.u64.u32 	ms_rd92, ms_r144;
	add.s64 	ms_rd84, ms_rd9, ms_rd92;
	bfe.u32 	ms_r145, ms_r285, 12, 6;
	shl.b64 	ms_rd85, ms_rd80, ms_r145;
	atom.acquire.gpu.global.or.b64 ms_rd83, [ms_rd84], ms_rd85;
	setp.ne.b64 	ms_p33, ms_rd83, 0;
	@ms_p33 bra 	memsys_BB30_41;
	add.s32 	ms_r146, ms_r143, 32768;
	cvt.u64.u32 	ms_rd93, ms_r146;
	add.s64 	ms_rd95, ms_rd9, ms_rd93;
	shl.b64 	ms_rd96, ms_rd80, ms_r138;
	atom.acquire.gpu.global.or.b64 ms_rd94, [ms_rd95], ms_rd96;
	bra.uni 	memsys_BB30_41;
memsys_BB30_7:
	mov.pred 	ms_p2, 0;
	@ms_p1 bra 	memsys_BB30_8;
	bra.uni 	memsys_BB30_41;
memsys_BB30_8:
	popc.b32 	ms_r4, ms_r147;
	not.pred 	ms_p43, ms_p2;
	@ms_p43 bra 	memsys_BB30_11;
	shl.b32 	ms_r208, ms_r290, 4;
	and.b32 	ms_r209, ms_r208, 48;
	mov.b64 	ms_rd116, 658663170978353152;
	shr.u64 	ms_rd117, ms_rd116, ms_r209;
	cvt.u32.u64 	ms_r210, ms_rd117;
	and.b32 	ms_r211, ms_r210, 8174;
	bfe.u32 	ms_r212, ms_r290, 2, 5;
	shr.u32 	ms_r213, ms_r211, ms_r212;
	sub.s32 	ms_r214, ms_r282, ms_r213;
	setp.ge.u32 	ms_p44, ms_r214, ms_r4;
	@ms_p44 bra 	memsys_BB30_11;
	setp.eq.b32 	ms_p46, ms_r282, ms_r4;
	selp.b32 	ms_r283, 49, ms_r290, ms_p46;
	bra.uni 	memsys_BB30_12;
memsys_BB30_11:
	setp.ne.b32 	ms_p45, ms_r282, ms_r4;
	mov.b32 	ms_r283, 49;
	@ms_p45 bra 	memsys_BB30_41;
memsys_BB30_12:
	and.b32 	ms_r215, ms_r148, 63;
	mov.b64 	ms_rd121, 1;
	shl.b64 	ms_rd120, ms_rd121, ms_r215;
	and.b32 	ms_r216, ms_r148, 134217664;
	add.s32 	ms_r217, ms_r283, ms_r216;
	shl.b32 	ms_r218, ms_r217, 5;
	add.s32 	ms_r219, ms_r218, ms_r280;
	cvt.u64.u32 	ms_rd122, ms_r219;
	add.s64 	ms_rd123, ms_rd9, ms_rd122;
	add.s64 	ms_rd119, ms_rd123, 8;
	atom.acquire.gpu.global.or.b64 ms_rd118, [ms_rd119], ms_rd120;
	setp.ne.b64 	ms_p47, ms_rd118, 0;
	@ms_p47 bra 	memsys_BB30_41;
	shr.u32 	ms_r220, ms_r148, 18;
	bfe.u32 	ms_r221, ms_r148, 6, 6;
	and.b64 	ms_rd127, ms_rd1, 65535;
	mad.lo.s64 	ms_rd128, ms_rd127, 196, 12868;
	and.b64 	ms_rd129, ms_rd128, 508;
	setp.eq.b64 	ms_p48, ms_rd129, 0;
	and.b64 	ms_rd130, ms_rd128, 33553920;
	add.s64 	ms_rd131, ms_rd130, 512;
	selp.b64 	ms_rd132, ms_rd128, ms_rd131, ms_p48;
	shl.b32 	ms_r222, ms_r221, 9;
	shl.b32 	ms_r223, ms_r283, 3;
	cvt.u32.u64 	ms_r224, ms_rd132;
	mad.lo.s32 	ms_r225, ms_r220, 33280, ms_r224;
	add.s32 	ms_r226, ms_r225, ms_r223;
	add.s32 	ms_r227, ms_r226, ms_r222;
	cvt.u64.u32 	ms_rd133, ms_r227;
	add.s64 	ms_rd125, ms_rd9, ms_rd133;
	bfe.u32 	ms_r228, ms_r148, 12, 6;
	shl.b64 	ms_rd126, ms_rd121, ms_r228;
	atom.acquire.gpu.global.or.b64 ms_rd124, [ms_rd125], ms_rd126;
	setp.ne.b64 	ms_p49, ms_rd124, 0;
	@ms_p49 bra 	memsys_BB30_41;
	add.s32 	ms_r229, ms_r226, 32768;
	cvt.u64.u32 	ms_rd134, ms_r229;
	add.s64 	ms_rd136, ms_rd9, ms_rd134;
	shl.b64 	ms_rd137, ms_rd121, ms_r221;
	atom.acquire.gpu.global.or.b64 ms_rd135, [ms_rd136], ms_rd137;
	bra.uni 	memsys_BB30_41;
memsys_BB30_33:
	mov.pred 	ms_p4, 0;
	@ms_p3 bra 	memsys_BB30_34;
	bra.uni 	memsys_BB30_41;
memsys_BB30_34:
	popc.b32 	ms_r8, ms_r19;
	not.pred 	ms_p17, ms_p4;
	@ms_p17 bra 	memsys_BB30_37;
	shl.b32 	ms_r81, ms_r290, 4;
	and.b32 	ms_r82, ms_r81, 48;
	mov.b64 	ms_rd34, 658663170978353152;
	shr.u64 	ms_rd35, ms_rd34, ms_r82;
	cvt.u32.u64 	ms_r83, ms_rd35;
	and.b32 	ms_r84, ms_r83, 8174;
	bfe.u32 	ms_r85, ms_r290, 2, 5;
	shr.u32 	ms_r86, ms_r84, ms_r85;
	sub.s32 	ms_r87, ms_r288, ms_r86;
	setp.ge.u32 	ms_p18, ms_r87, ms_r8;
	@ms_p18 bra 	memsys_BB30_37;
	setp.eq.b32 	ms_p20, ms_r288, ms_r8;
	selp.b32 	ms_r289, 49, ms_r290, ms_p20;
	bra.uni 	memsys_BB30_38;
memsys_BB30_37:
	setp.ne.b32 	ms_p19, ms_r288, ms_r8;
	mov.b32 	ms_r289, 49;
	@ms_p19 bra 	memsys_BB30_41;
memsys_BB30_38:
	and.b32 	ms_r88, ms_r20, 63;
	mov.b64 	ms_rd39, 1;
	shl.b64 	ms_rd38, ms_rd39, ms_r88;
	and.b32 	ms_r89, ms_r20, 134217664;
	add.s32 	ms_r90, ms_r289, ms_r89;
	shl.b32 	ms_r91, ms_r90, 5;
	add.s32 	ms_r92, ms_r91, ms_r280;
	cvt.u64.u32 	ms_rd40, ms_r92;
	add.s64 	ms_rd41, ms_rd9, ms_rd40;
	add.s64 	ms_rd37, ms_rd41, 8;
	atom.acquire.gpu.global.or.b64 ms_rd36, [ms_rd37], ms_rd38;
	setp.ne.b64 	ms_p21, ms_rd36, 0;
	@ms_p21 bra 	memsys_BB30_41;
	shr.u32 	ms_r93, ms_r20, 18;
	bfe.u32 	ms_r94, ms_r20, 6, 6;
	and.b64 	ms_rd45, ms_rd1, 65535;
	mad.lo.s64 	ms_rd46, ms_rd45, 196, 12868;
	and.b64 	ms_rd47, ms_rd46, 508;
	setp.eq.b64 	ms_p22, ms_rd47, 0;
	and.b64 	ms_rd48, ms_rd46, 33553920;
	add.s64 	ms_rd49, ms_rd48, 512;
	selp.b64 	ms_rd50, ms_rd46, ms_rd49, ms_p22;
	shl.b32 	ms_r95, ms_r94, 9;
	shl.b32 	ms_r96, ms_r289, 3;
	cvt.u32.u64 	ms_r97, ms_rd50;
	mad.lo.s32 	ms_r98, ms_r93, 33280, ms_r97;
	add.s32 	ms_r99, ms_r98, ms_r96;
	add.s32 	ms_r100, ms_r99, ms_r95;
	cvt.u64.u32 	ms_rd51, ms_r100;
	add.s64 	ms_rd43, ms_rd9, ms_rd51;
	bfe.u32 	ms_r101, ms_r20, 12, 6;
	shl.b64 	ms_rd44, ms_rd39, ms_r101;
	atom.acquire.gpu.global.or.b64 ms_rd42, [ms_rd43], ms_rd44;
	setp.ne.b64 	ms_p23, ms_rd42, 0;
	@ms_p23 bra 	memsys_BB30_41;
	add.s32 	ms_r102, ms_r99, 32768;
	cvt.u64.u32 	ms_rd52, ms_r102;
	add.s64 	ms_rd54, ms_rd9, ms_rd52;
	shl.b64 	ms_rd55, ms_rd39, ms_r94;
	atom.acquire.gpu.global.or.b64 ms_rd53, [ms_rd54], ms_rd55;
memsys_BB30_41:
	setp.lt.u32 	ms_p50, ms_r290, 49;
	@ms_p50 bra 	memsys_BB30_43;
	bra.uni 	memsys_BB30_42;
memsys_BB30_43:
	setp.lt.u32 	ms_p52, ms_r292, 256;
	@ms_p52 bra 	memsys_BB30_59;
	cvt.u32.u32 ms_r296, %2;
	and.b32 	ms_r231, ms_r290, 3;
	or.b32 	ms_r232, ms_r231, 4;
	shr.u32 	ms_r233, ms_r290, 2;
	add.s32 	ms_r234, ms_r233, 2;
	shl.b32 	ms_r295, ms_r232, ms_r234;
	activemask.b32 ms_r230;
	setp.ne.b32 	ms_p53, ms_r230, -1;
	@ms_p53 bra 	memsys_BB30_49;
	bra.uni 	memsys_BB30_45;
memsys_BB30_49:
	add.s32 	ms_r235, ms_r230, -1;
	and.b32 	ms_r236, ms_r230, ms_r235;
	setp.eq.b32 	ms_p54, ms_r236, 0;
	mov.b64 	ms_rd161, 1;
	mov.pred 	ms_p64, -1;
	@ms_p54 bra 	memsys_BB30_53;
	mov.u32 ms_r237, %%lanemask_lt;
	mov.u32 ms_r238, %%lanemask_ge;
	or.b32 	ms_r240, ms_r238, ms_r237;
	and.b32 	ms_r294, ms_r240, ms_r230;
	shr.u32 	ms_r241, ms_r295, 4;
	shl.b32 	ms_r242, ms_r296, 18;
	or.b32 	ms_r10, ms_r241, ms_r242;
	cvt.u64.u32 	ms_rd138, ms_r10;
	match.all.sync.b64 ms_r239, ms_rd138, ms_r294;
	setp.ne.b32 	ms_p55, ms_r239, 0;
	@ms_p55 bra 	memsys_BB30_52;
	mov.u32 ms_r243, %%laneid;
	and.b32 	ms_r244, ms_r243, 31;
	mov.b32 	ms_r245, 1;
	shl.b32 	ms_r294, ms_r245, ms_r244;
memsys_BB30_52:
	popc.b32 	ms_r247, ms_r294;
	mul.lo.s32 	ms_r248, ms_r247, ms_r10;
	mov.u32 ms_r246, %%lanemask_lt;
	and.b32 	ms_r249, ms_r246, ms_r294;
	setp.eq.b32 	ms_p64, ms_r249, 0;
	shr.u32 	ms_r296, ms_r248, 18;
	shl.b32 	ms_r295, ms_r248, 4;
	cvt.u64.u32 	ms_rd161, ms_r247;
	bra.uni 	memsys_BB30_53;
memsys_BB30_42:
	setp.eq.b32 	ms_p51, ms_r291, 50;
	selp.b32 	ms_r297, 2, 1, ms_p51;
memsys_BB30_59:
	mov.b32 %0, ms_r297;
	bra memsys_end;
memsys_BB30_45:
	shr.u32 	ms_r251, ms_r295, 4;
	shl.b32 	ms_r252, ms_r296, 18;
	or.b32 	ms_r9, ms_r251, ms_r252;
	cvt.u64.u32 	ms_rd139, ms_r9;
	mov.b32 	ms_r257, -1;
	match.all.sync.b64 ms_r250, ms_rd139, ms_r257;
	setp.ne.b32 	ms_p56, ms_r250, 0;
	@ms_p56 bra 	memsys_BB30_47;
	bra.uni 	memsys_BB30_46;
memsys_BB30_47:
	shl.b32 	ms_r293, ms_r9, 5;
	bra.uni 	memsys_BB30_48;
memsys_BB30_46:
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
memsys_BB30_48:
	mov.u32 ms_r274, %%lanemask_lt;
	setp.eq.b32 	ms_p64, ms_r274, 0;
	shr.u32 	ms_r296, ms_r293, 18;
	shl.b32 	ms_r295, ms_r293, 4;
	mov.b64 	ms_rd161, 32;
memsys_BB30_53:
	not.pred 	ms_p57, ms_p64;
	@ms_p57 bra 	memsys_BB30_59;
	and.b32 	ms_r276, ms_r295, 4194288;
	cvt.u64.u32 	ms_rd5, ms_r276;
	neg.s64 	ms_rd141, ms_rd5;
	mov.u32 ms_r275, %%smid;
	shl.b32 	ms_r277, ms_r275, 7;
	and.b32 	ms_r278, ms_r277, 3968;
	add.s32 	ms_r279, ms_r278, 384;
	cvt.u64.u32 	ms_rd143, ms_r279;
	add.s64 	ms_rd144, ms_rd9, ms_rd143;
	add.s64 	ms_rd151, ms_rd144, 8192;
	atom.relaxed.gpu.global.add.u64 ms_rd140, [ms_rd151], ms_rd141;
	add.s64 	ms_rd142, ms_rd144, 4104;
	red.relaxed.gpu.global.add.u64 [ms_rd142], ms_rd161;
	setp.ne.b32 	ms_p58, ms_r296, 0;
	@ms_p58 bra 	memsys_BB30_64;
	bra.uni 	memsys_BB30_55;
memsys_BB30_64:
	cvt.u64.u32 	ms_rd146, ms_r296;
	add.s64 	ms_rd145, ms_rd144, 4120;
	red.relaxed.gpu.global.add.u64 [ms_rd145], ms_rd146;
memsys_BB30_55:
	add.s64 	ms_rd147, ms_rd140, -131072;
	setp.lt.u64 	ms_p59, ms_rd147, -262144;
	sub.s64 	ms_rd148, ms_rd140, ms_rd5;
	add.s64 	ms_rd149, ms_rd148, 131072;
	setp.lt.u64 	ms_p60, ms_rd149, 262144;
	or.pred 	ms_p61, ms_p59, ms_p60;
	@ms_p61 bra 	memsys_BB30_59;
	mov.b64 	ms_rd152, 0;
	atom.relaxed.gpu.global.exch.b64 ms_rd150, [ms_rd151], ms_rd152;
	setp.lt.s64 	ms_p62, ms_rd150, 1;
	@ms_p62 bra 	memsys_BB30_65;
	add.s64 	ms_rd154, ms_rd9, 312;
	ld.relaxed.gpu.global.u64 ms_rd153, [ms_rd154];
	add.s64 	ms_rd156, ms_rd9, 304;
	atom.relaxed.gpu.global.add.u64 ms_rd155, [ms_rd156], ms_rd150;
	add.s64 	ms_rd6, ms_rd155, ms_rd150;
	setp.gt.s64 	ms_p63, ms_rd6, ms_rd153;
	@ms_p63 bra 	memsys_BB30_58;
	bra.uni 	memsys_BB30_59;
memsys_BB30_58:
	red.relaxed.gpu.global.max.u64 [ms_rd154], ms_rd6;
	bra.uni 	memsys_BB30_59;
memsys_BB30_65:
	add.s64 	ms_rd157, ms_rd9, 304;
	red.relaxed.gpu.global.add.u64 [ms_rd157], ms_rd150;
	bra.uni 	memsys_BB30_59;
memsys_end:
})"
    : "=r"(result) : "l"(a), "r"(b), "l"(NRT_binding_1) : "memory");
  return result;
}
