//! Random bits, by which threads choose different places to look.

use crate::sys;

/// About 2^32 over the golden ratio, whose multiples are spread most evenly.
pub(super) const GOLDEN: u32 = 0x9e37_79b1;

/// Scatters the bits of `x`. The multipliers are odd, so no two values meet.
#[inline(always)]
pub(super) fn mix(x: u32) -> u32 {
    let x = (x ^ x >> 15).wrapping_mul(GOLDEN);
    let x = (x ^ x >> 14).wrapping_mul(0x85eb_ca6b);
    x ^ x >> 16
}

/// A number that no other running thread has: an SM has at most 128 warps, of 32 lanes.
#[inline(always)]
pub(super) fn thread_seed() -> u32 {
    sys::sm() << 12 | sys::warp_slot() << 5 | sys::lane()
}
