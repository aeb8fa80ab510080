//! `malloc.ptx`: every entry point of CUDA's device heap, and so `new` and `delete`, on ours.
//!
//! ptxas takes these names for system calls, which keep every register from R32 up. So nothing
//! that they reach may use one, which `builder/registers.rs` sees to.

use crate::stages::{self, Kind};

#[unsafe(no_mangle)]
extern "C" fn malloc(size: u64) -> *mut u8 {
    stages::allocate(size, Kind::Raw) as *mut u8
}

/// What an over-aligned `new`, `__nv_aligned_device_malloc` and `cuda::std::aligned_alloc` call.
#[unsafe(no_mangle)]
extern "C" fn __cuda_syscall_aligned_malloc(size: u64, align: u64) -> *mut u8 {
    // SAFETY: any size and any alignment may be asked for.
    unsafe { stages::NRT_stage_allocate_aligned(size, align) as *mut u8 }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn free(block: *mut u8) {
    // SAFETY: C's contract for `free` is the same.
    unsafe { stages::free(block as u64, Kind::Raw) }
}

/// Never launched. The build limits its registers, and so a link that breaks the rule fails.
#[unsafe(no_mangle)]
unsafe extern "ptx-kernel" fn NRT_stage_malloc_needs_nrt_within_32_registers(size: u64) {
    // SAFETY: each block is new.
    unsafe {
        stages::free(stages::allocate(size, Kind::Raw), Kind::Raw);
        stages::free(stages::NRT_stage_allocate_aligned(size, size), Kind::Raw);
    }
}
