//! The `NRT_*` C ABI. `include/memsys.cuh` declares it and `docs/device.md` describes it.
//!
//! Each function is unsafe for the same reason: a pointer must be null or live, as in C.

use crate::export::export;
use crate::layout::MemInfo;
use crate::meminfo::Object;
use crate::stats::Kind;
use crate::warp::Site;
use crate::{destructors, stages};

type Data = *mut u8;
type Info = *mut MemInfo;

export! {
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
            destructors::register(dtor);
            Object(info).init(data as u64, size, dtor, dtor_info)
        }
    }

    fn NRT_MemInfo_new(data: Data, size: u64, dtor: u64, dtor_info: u64) -> Info {
        destructors::register(dtor);
        Object::over(data as u64, size, dtor, dtor_info).0
    }

    fn NRT_MemInfo_alloc(size: u64) -> Info {
        NRT_MemInfo_alloc_aligned(size, 16)
    }

    fn NRT_MemInfo_alloc_aligned(size: u64, align: u32) -> Info {
        Object::with_data(size, align).0
    }

    fn NRT_MemInfo_alloc_dtor(size: u64, dtor: u64) -> Info {
        destructors::register(dtor);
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
        destructors::register(dtor);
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
            Object(info).incref(Site::Runtime)
        }
    }

    fn NRT_decref(info: Info) {
        if !info.is_null() {
            Object(info).decref()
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
}
