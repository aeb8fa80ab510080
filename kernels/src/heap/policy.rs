//! When a heap grows though it has room, and how much of it searches spread over.
//!
//! Rows that must share pages lose races, and their tickets meet live blocks, which is several
//! times slower. So a small heap grows to give each row a page of its own. `grow` is the mechanism,
//! and the host chooses the size of each step.

use super::{Heap, state};
use crate::layout::PAGE;

/// Up to this many pages, 128 MiB, the heap grows so that each row in use can have its own.
const OWN_PAGES_LIMIT: u64 = 2048;

/// Up to this many, 768 MiB, it does so for a row's first page, if the heap is busy.
const FIRST_PAGES_LIMIT: u64 = 12288;

/// A heap is busy if live blocks cover over one part in [`BUSY_DIVISOR`] of this many pages, evenly
/// spaced. It is a prime, so that they fall at different places in their segments.
const SAMPLES: u32 = 61;
const BUSY_DIVISOR: u64 = 8;

/// The mapped pages make this many windows, all of which a search may probe.
const WINDOWS: u64 = 4;

/// The window never exceeds what a whole GPU's warps can take at once.
const WIDEST_WINDOW: u64 = 1 << 15;

/// Whether the heap may grow just so that a row can have its own page.
#[inline(never)]
pub(super) fn has_room_to_spare(first_page: bool) -> bool {
    let heap = Heap::bound();
    let mapped = state!(heap, growth.mapped).load();
    // Acquire: pairs with the courier's release, after it wrote the records.
    let stride = state!(heap, growth.frontier).acquire() as u32 / SAMPLES;
    let live = || (0..SAMPLES).map(|sample| heap.peek(sample * stride).live_bytes()).sum::<u64>();
    mapped < FIRST_PAGES_LIMIT.min(state!(heap, config.limit).load())
        && (mapped < OWN_PAGES_LIMIT
            || (first_page && BUSY_DIVISOR * live() > u64::from(SAMPLES) * PAGE))
}

/// The window of a heap with `mapped` pages.
#[inline(always)]
pub(super) fn window_for(mapped: u64) -> u32 {
    (mapped / WINDOWS).min(WIDEST_WINDOW) as u32
}
