//! `malloc.ptx`: the device's `malloc` and `free`, and so `new` and `delete`, on our heap.

use crate::stages::{self, Kind};

#[unsafe(no_mangle)]
extern "C" fn malloc(size: u64) -> *mut u8 {
    stages::allocate(size, Kind::Raw) as *mut u8
}

#[unsafe(no_mangle)]
unsafe extern "C" fn free(block: *mut u8) {
    // SAFETY: C's contract for `free` is the same.
    unsafe { stages::free(block as u64, Kind::Raw) }
}
