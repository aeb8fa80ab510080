//! Blocks that start at a multiple of a power of two, and so need no header for `free` to find.
//!
//! The host aligns the pages, so a block whose size is a multiple of its alignment is aligned.

use super::{Heap, Outcome, find_large, hand_out, large, overhead};
use crate::errors;
use crate::layout::{Cause, Fault, PAGE};
use crate::stats::Kind;

/// Returns a block of at least `size` bytes, or zero. `plain` and `free` go through all stages.
#[inline(always)]
pub(crate) fn allocate(
    size: u64,
    align: u64,
    plain: impl Fn(u64) -> u64,
    free: impl Fn(u64),
) -> u64 {
    if !align.is_power_of_two() {
        errors::fault(Fault::BadAlignment, align);
        return 0;
    }
    if align > PAGE && Heap::bound().is_set() {
        return within_run(size, align);
    }
    let whole = size.max(1).saturating_add(overhead() + align - 1) & !(align - 1);
    let block = plain((whole - overhead()).max(size));
    if block & (align - 1) != 0 {
        // Only a heap with no room in the class asked for gives a block of another.
        free(block);
        errors::fail(size, Cause::Full);
        return 0;
    }
    block
}

/// Takes a run that is long enough to hold an aligned one, and gives its ends back.
#[inline(always)]
fn within_run(size: u64, align: u64) -> u64 {
    let pages = size.saturating_add(overhead()).div_ceil(PAGE).max(2);
    let Outcome { block: run, size_or_cause } = find_large(pages + align / PAGE - 1);
    if run == 0 {
        return hand_out(size, Kind::Raw, Outcome { block: 0, size_or_cause });
    }
    let block = (run + align - 1) & !(align - 1);
    let page = |address| (Heap::bound().offset_of(address) / PAGE) as u32;
    large::shrink(page(run)..page(run + size_or_cause), page(block), pages as u32);
    hand_out(size, Kind::Raw, Outcome::found(block, pages * PAGE))
}
