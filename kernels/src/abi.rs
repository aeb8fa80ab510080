//! The `NRT_*` C ABI. `include/memsys.cuh` declares it and `docs/device.md` describes it.
//!
//! `nrt.ptx` exports these functions, any other PTX imports them, and on the CPU they are plain
//! functions. Each is unsafe for the same reason: a pointer must be null or live, as in C.

#![allow(non_snake_case, missing_docs, clippy::missing_safety_doc)]

use crate::heap::{Left, Progress};
use crate::layout::MemInfo;
use crate::stats::Kind;
#[cfg(any(not(target_arch = "nvptx64"), feature = "nrt"))]
use crate::{heap, meminfo::Object, stages};

type Data = *mut u8;
type Info = *mut MemInfo;

macro_rules! abi {
    ($(fn $name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {
        $(
            #[cfg(any(not(target_arch = "nvptx64"), feature = "nrt"))]
            #[cfg_attr(target_arch = "nvptx64", unsafe(no_mangle))]
            #[inline(never)]
            #[allow(unused_unsafe)]
            pub unsafe extern "C" fn $name($($arg: $type),*) $(-> $result)? {
                // SAFETY: the caller passes pointers that are null or live.
                unsafe { $body }
            }
        )*

        #[cfg(all(target_arch = "nvptx64", not(feature = "nrt")))]
        unsafe extern "C" {
            $(pub fn $name($($arg: $type),*) $(-> $result)?;)*
        }
    };
}

abi! {
    fn NRT_Allocate(size: u64) -> Data {
        stages::allocate(size, Kind::Raw) as Data
    }

    fn NRT_Allocate_External(size: u64) -> Data {
        NRT_Allocate(size)
    }

    fn NRT_Free(block: Data) {
        stages::free(block as u64, Kind::Raw)
    }

    fn NRT_MemInfo_init(info: Info, data: Data, size: u64, dtor: u64, dtor_info: u64) {
        if !info.is_null() {
            Object(info).init(data as u64, size, dtor, dtor_info)
        }
    }

    fn NRT_MemInfo_new(data: Data, size: u64, dtor: u64, dtor_info: u64) -> Info {
        Object::over(data as u64, size, dtor, dtor_info).0
    }

    fn NRT_MemInfo_alloc(size: u64) -> Info {
        NRT_MemInfo_alloc_aligned(size, 16)
    }

    fn NRT_MemInfo_alloc_aligned(size: u64, align: u32) -> Info {
        Object::with_data(size, align).0
    }

    fn NRT_MemInfo_alloc_dtor(size: u64, dtor: u64) -> Info {
        let info = NRT_MemInfo_alloc(size);
        if !info.is_null() {
            (*info).dtor = dtor;
        }
        info
    }

    fn NRT_MemInfo_alloc_safe(size: u64) -> Info {
        NRT_MemInfo_alloc_safe_aligned(size, 16)
    }

    fn NRT_MemInfo_alloc_safe_aligned(size: u64, align: u32) -> Info {
        Object(NRT_MemInfo_alloc_aligned(size, align)).made_safe().0
    }

    fn NRT_MemInfo_alloc_dtor_safe(size: u64, dtor: u64) -> Info {
        Object(NRT_MemInfo_alloc_dtor(size, dtor)).made_safe().0
    }

    fn NRT_MemInfo_new_varsize(size: u64) -> Info {
        NRT_MemInfo_new_varsize_dtor(size, 0)
    }

    fn NRT_MemInfo_new_varsize_dtor(size: u64, dtor: u64) -> Info {
        Object::varsize(size, dtor).0
    }

    fn NRT_MemInfo_varsize_alloc(info: Info, size: u64) -> Data {
        (if info.is_null() { 0 } else { Object(info).resize(size, false) }) as Data
    }

    fn NRT_MemInfo_varsize_realloc(info: Info, size: u64) -> Data {
        (if info.is_null() { 0 } else { Object(info).resize(size, true) }) as Data
    }

    fn NRT_MemInfo_varsize_free(info: Info, data: Data) {
        if !info.is_null() {
            Object(info).free_data(data as u64)
        }
    }

    fn NRT_MemInfo_data_fast(info: Info) -> Data {
        (if info.is_null() { 0 } else { (*info).data }) as Data
    }

    fn NRT_incref(info: Info) {
        if !info.is_null() {
            Object(info).incref()
        }
    }

    fn NRT_decref(info: Info) {
        if !info.is_null() && Object(info).decref() {
            let left = NRT_stage_destroy(info);
            if left != Left::Nothing {
                NRT_stage_destroy_last(info, left)
            }
        }
    }

    fn NRT_MemInfo_call_dtor(info: Info) {
        if !info.is_null() {
            Object(info).call_dtor()
        }
    }

    fn NRT_MemInfo_destroy(info: Info) {
        Object(info).destroy()
    }

    fn NRT_dealloc(info: Info) {
        NRT_MemInfo_destroy(info)
    }

    // The stages, which only `stages`, `NRT_decref` and their twins in `memsys.cuh` call.

    fn NRT_stage_allocate(size: u64, kind: Kind) -> Progress {
        heap::try_allocate(size, kind)
    }

    fn NRT_stage_allocate_slot(size: u64, kind: Kind, progress: Progress) -> Progress {
        heap::allocate_slot(size, kind, progress)
    }

    fn NRT_stage_allocate_again(size: u64, kind: Kind, progress: Progress) -> Progress {
        heap::retry_allocate(size, kind, progress)
    }

    fn NRT_stage_allocate_last(size: u64, kind: Kind, progress: Progress) -> u64 {
        heap::finish_allocate(size, kind, progress)
    }

    fn NRT_stage_free(block: u64, kind: Kind) -> Left {
        heap::try_free(block, kind)
    }

    fn NRT_stage_free_last(block: u64, kind: Kind, left: Left) {
        heap::finish_free(block, kind, left)
    }

    fn NRT_stage_destroy(info: Info) -> Left {
        Object(info).try_finish()
    }

    fn NRT_stage_destroy_last(info: Info, left: Left) {
        Object(info).finish(left)
    }
}
