//! `malloc.ptx`: the device's `malloc` and `free`, and so `new` and `delete`, on our heap.

use crate::abi::{NRT_Allocate, NRT_Free};

#[unsafe(no_mangle)]
unsafe extern "C" fn malloc(size: u64) -> *mut u8 {
    // SAFETY: any size may be asked for.
    unsafe { NRT_Allocate(size) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn free(block: *mut u8) {
    // SAFETY: C's contract for `free` is that of `NRT_Free`.
    unsafe { NRT_Free(block) }
}
