//! C's `realloc`, which has to find a block's size from its address.

use super::{Heap, checked};
use crate::errors;

/// The smallest block, and what every block is aligned to.
const UNIT: u64 = 16;

/// Returns a block of at least `size` bytes that starts with `block`'s contents, or zero, and then
/// `block` is as it was. `allocate` and `free` go through all stages.
///
/// # Safety
/// An address inside the heap must be a live block of the caller's.
#[inline(always)]
pub(crate) unsafe fn reallocate(
    block: u64,
    size: u64,
    allocate: impl Fn(u64) -> u64,
    free: impl Fn(u64),
) -> u64 {
    let held = if block == 0 { 0 } else { held_bytes(block) };
    if held == u64::MAX {
        return 0;
    }
    // In checked mode it always moves, which shows up a use of the old address.
    if block != 0 && Heap::bound().is_fast() && size <= held && held <= (2 * size).max(UNIT) {
        return block;
    }
    let new = allocate(size);
    if new != 0 {
        // SAFETY: both blocks are the caller's, and hold this much.
        unsafe { crate::meminfo::copy(block, new, held.min(size)) };
        free(block);
    }
    new
}

/// The bytes of `block` that its owner may use. If it is no live block, that is reported, and the
/// result is all ones.
#[inline(never)]
fn held_bytes(block: u64) -> u64 {
    let heap = Heap::bound();
    if !heap.is_set() {
        return u64::MAX;
    }
    match checked::block_size(heap, block) {
        Ok(whole) if heap.is_fast() => whole,
        // SAFETY: a live block of this size starts there.
        Ok(whole) => unsafe { checked::requested(block, whole) },
        Err(fault) => {
            errors::fault(fault, block);
            u64::MAX
        }
    }
}
