//! Blocks that start at a multiple of a power of two, and so need no header for `free` to find.
//!
//! The host aligns the pages, so a small block whose size is a multiple of its alignment is aligned,
//! and a run is aligned to a grain.

use super::{Heap, Outcome, hand_out, is_too_large, large, overhead};
use crate::class::Class;
use crate::errors;
use crate::layout::{Cause, Fault, GRAIN, PAGE};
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
    let mut whole = size.max(1).saturating_add(overhead() + align - 1) & !(align - 1);
    if whole > Class::MOST_BYTES.into() {
        if align > GRAIN && Heap::bound().is_set() {
            return hand_out(size, Kind::Raw, whole_pages(size, align));
        }
    } else if whole > Class::COMMON_BYTES.into() && align > Class::FRACTION_UNIT.into() {
        whole = whole.next_power_of_two();
    }
    let block = plain((whole - overhead()).max(size));
    if block & (align - 1) != 0 {
        // Only a heap with no room in the class asked for gives a block of another.
        free(block);
        errors::fail(size, Cause::Full);
        return 0;
    }
    block
}

/// A run that shares no page.
#[inline(always)]
fn whole_pages(size: u64, align: u64) -> Outcome {
    let (pages, spare) =
        (size.max(1).saturating_add(overhead()).div_ceil(PAGE), (align - 1) / PAGE);
    if is_too_large(pages + spare) {
        return Outcome::failed(Cause::TooLarge);
    }
    match large::allocate_aligned(pages as u32, spare as u32) {
        Ok(block) => Outcome::found(block, pages * PAGE),
        Err(cause) => Outcome::failed(cause),
    }
}
