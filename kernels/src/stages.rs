//! A request's way through the heap's stages. `memsys.cuh` does the same for CUDA C++.

use crate::abi::{
    NRT_stage_allocate, NRT_stage_allocate_again, NRT_stage_allocate_last, NRT_stage_allocate_slot,
    NRT_stage_free, NRT_stage_free_last,
};
use crate::heap::{self, Left, Progress};
pub use crate::stats::Kind;

/// Returns a block of at least `size` bytes, aligned to 16, or zero.
#[inline(always)]
pub fn allocate(size: u64, kind: Kind) -> u64 {
    // SAFETY: any size may be asked for.
    go_on(size, kind, unsafe { NRT_stage_allocate(size, kind) })
}

/// Like [`allocate`], with a copy of the first stage in the caller, which is faster.
#[inline(always)]
pub fn allocate_inline(size: u64, kind: Kind) -> u64 {
    go_on(size, kind, heap::try_allocate(size, kind))
}

#[inline(always)]
fn go_on(size: u64, kind: Kind, mut progress: Progress) -> u64 {
    // SAFETY: each stage gets what the one before it returned for the same request.
    progress.block().unwrap_or_else(|| unsafe {
        if !progress.has_reservation() {
            progress = NRT_stage_allocate_again(size, kind, progress);
        }
        if progress.has_reservation() {
            progress = NRT_stage_allocate_slot(size, kind, progress);
        }
        progress.block().unwrap_or_else(|| NRT_stage_allocate_last(size, kind, progress))
    })
}

/// Frees a block. Zero is no block, and an address outside the heap is reported and left alone.
///
/// # Safety
/// An address inside the heap must be a live block that is not used again.
#[inline(always)]
pub unsafe fn free(block: u64, kind: Kind) {
    // SAFETY: the caller answers for the block.
    unsafe { free_rest(block, kind, NRT_stage_free(block, kind)) }
}

/// Like [`free`], with a copy of the first stage in the caller.
///
/// # Safety
/// As for `free`.
#[inline(always)]
pub unsafe fn free_inline(block: u64, kind: Kind) {
    // SAFETY: the caller answers for the block.
    unsafe { free_rest(block, kind, heap::try_free(block, kind)) }
}

#[inline(always)]
unsafe fn free_rest(block: u64, kind: Kind, left: Left) {
    if left != Left::Nothing {
        // SAFETY: `left` is from the first stage.
        unsafe { NRT_stage_free_last(block, kind, left) }
    }
}
