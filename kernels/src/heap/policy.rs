//! How large a heap would like to be. `grow` is the mechanism.
//!
//! Rows that must share pages lose races, and a search among the last few pages is slow. So a heap
//! that is running out of empty pages grows to its budget, even if it has other room. Beyond that it
//! grows only for a request that fits nowhere, and the host chooses the step.

use super::{Heap, grow, state};
use crate::layout::{PAGE, SEGMENT_PAGES, SHARDS};
use crate::sys::{self, Order::Relaxed};

/// The budget is the live bytes, and those over this, and some pages for each SM up to 416 MiB.
const SPARE_DIVISOR: u32 = 6;
const PAGES_PER_SM: u32 = 50;
const MOST_PAGES_FOR_SMS: u32 = 6656;

/// The heap is judged from this many batches of pages, evenly spaced: first roughly, and then well
/// enough to grow by. They are odd, so that the pages fall at different places in their segments.
const FEW_BATCHES: u32 = if cfg!(loom) { 1 } else { 5 };
const BATCHES: u32 = if cfg!(loom) { 1 } else { 41 };

/// The pages of a batch, whose loads overlap. A kernel may be shorter than 250 loads in a row.
const BATCH: usize = if cfg!(loom) { 1 } else { 7 };

/// Growing ahead by fewer segments than these, 64 MiB, is not worth the wait.
const WORTH_ASKING: u32 = 16;

/// The nanoseconds between a shard's reviews, and after a long one that came to nothing.
const REVIEW_PERIOD: u64 = 1_000_000;
const LONG_PERIOD: u64 = 500_000_000;

/// A heap is running low if less than one page in this many is there for any row to take.
const LOW_DIVISOR: u32 = 3;

/// The segments by which a heap that has run out is under its budget.
#[inline(always)]
pub(super) fn wish() -> u32 {
    shortfall(BATCHES, true)
}

/// The segments by which the heap is under its budget. If it is not `in_need`, that is zero unless
/// it is running low.
#[inline(never)]
fn shortfall(batches: u32, in_need: bool) -> u32 {
    let heap = Heap::bound();
    let mapped = state!(heap, growth.mapped).load() as u32;
    let limit = state!(heap, config.limit).load() as u32;
    if mapped >= limit {
        return 0;
    }
    // Acquire: pairs with the courier's release, after it wrote the records.
    let stride = state!(heap, growth.frontier).acquire() as u32 / (batches * BATCH as u32).max(1);
    let (mut live_bytes, mut spare) = (0, 0);
    for batch in 0..batches {
        let peek = |n| heap.peek((batch * BATCH as u32 + n as u32) * stride);
        for header in core::array::from_fn::<_, BATCH, _>(peek) {
            live_bytes += header.covered_bytes() as u32;
            spare += if header.count() == 0 && !header.is_kept() { stride } else { 0 };
        }
    }
    if !in_need && spare * LOW_DIVISOR >= mapped {
        return 0;
    }
    let live = (u64::from(live_bytes) * u64::from(stride) / PAGE) as u32;
    let for_sms = (heap.multiprocessors() * PAGES_PER_SM).min(MOST_PAGES_FOR_SMS);
    (live + live / SPARE_DIVISOR + for_sms).min(limit).saturating_sub(mapped) / SEGMENT_PAGES
}

/// Whether a search that finds few empty pages should have [`review`] called.
#[inline(always)]
pub(super) fn is_review_due(heap: Heap) -> bool {
    sys::now() >= heap.shard(sys::sm()).next_review().load()
}

/// Grows a heap that is short of empty pages to its budget.
#[inline(never)]
pub(super) fn review() {
    let heap = Heap::bound();
    let now = sys::now();
    // Relaxed, here and below: at worst there is one review more or fewer.
    if !is_review_due(heap)
        || heap.shard(sys::sm()).next_review().swap(now + REVIEW_PERIOD, Relaxed) > now
    {
        return;
    }
    let epoch = grow::epoch(heap);
    if !epoch.is_multiple_of(2) || shortfall(FEW_BATCHES, false) < WORTH_ASKING {
        return;
    }
    let segments = shortfall(BATCHES, true);
    if segments < WORTH_ASKING || grow::grow_ahead(heap, epoch, segments) {
        let next = sys::now() + LONG_PERIOD;
        (0..SHARDS as u32).for_each(|shard| heap.shard(shard).next_review().store(next));
    }
}
