//! Adds memory that the host has mapped to the heap.
//!
//! Its tables hold garbage, and one thread would take longer to clear them than the host takes to
//! map the memory. So each segment is a chore, which any thread that waits for the growth may do.

use super::grow::{COURIER_PAUSE, Grown, wait};
use super::stretch::release_pages;
use super::{Heap, state};
use crate::layout::{BITMAP_BYTES, SEGMENT_PAGES, SHARDS};
use crate::page::{Header, Record, Tag};
use crate::sys::{self, Order::Acquire, Order::Release};

/// The word [`Growth::chores`](crate::layout::Growth::chores). Threads that come too late for the
/// last chore count past the end, by one each.
#[derive(Clone, Copy)]
struct Chores(u64);

impl Chores {
    #[inline(always)]
    fn new(first: u32, end: u32) -> Self {
        Self(u64::from(end) << 32 | u64::from(first))
    }

    #[inline(always)]
    fn next(self) -> Option<u32> {
        (self.0 & 0xffff_ffff < self.0 >> 32).then_some(self.0 as u32)
    }
}

/// Does a chore if there was one when the word was `seen`, and there still is.
#[inline(always)]
pub(super) fn do_chore(seen: u64) {
    if Chores(seen).next().is_some() {
        take_chore();
    }
}

/// Leaves each page of a segment fresh, with a count of one. Says whether there was a chore.
#[inline(never)]
fn take_chore() -> bool {
    let heap = Heap::bound();
    // Acquire: pairs with the courier's release, after it heard that the memory is mapped.
    let Some(segment) = Chores(state!(heap, growth.chores).fetch_add(1, Acquire)).next() else {
        return false;
    };
    let first = segment * SEGMENT_PAGES;
    // Pages below the frontier are retired, and stale hints may be adding to their headers.
    // Those above it have records of garbage, which nobody reads yet.
    let is_new = u64::from(first) >= state!(heap, growth.frontier).load();
    for page in first..first + SEGMENT_PAGES {
        // SAFETY: the host mapped this bitmap, and the page has no users.
        unsafe { sys::zero(heap.bitmap_address(page), BITMAP_BYTES as u32) };
        if is_new {
            // SAFETY: the host mapped this record, and it is above the frontier.
            unsafe { sys::zero(heap.record_address(page), size_of::<Record>() as u32) };
            heap.header(page).store(Header::new(Tag::FRESH, 1).0);
        } else {
            heap.retag(page, Tag::RETIRED, Tag::FRESH);
        }
    }
    // Release: the courier publishes these tables.
    state!(heap, growth.chores_done).fetch_add(1, Release);
    true
}

/// Adds `segments` from `first`, which is not above the frontier, and keeps the first `keep` pages
/// for a run if they fit.
#[inline(always)]
pub(super) fn install(heap: Heap, first: u32, segments: u32, keep: u32) -> Grown {
    let done = state!(heap, growth.chores_done);
    done.store(0);
    state!(heap, growth.chores).release(Chores::new(first, first + segments).0);
    (0..segments).all(|_| take_chore());
    let deadline = sys::now() + state!(heap, config.growth_timeout).load();
    // Acquire: pairs with each chore's release. A chore waits for nothing, so only a broken device
    // leaves one undone, and no page of the grant would then be safe to use or to unmap.
    if !wait(deadline, COURIER_PAUSE, || done.acquire() == segments.into()) {
        sys::trap();
    }

    let (first, pages) = (first * SEGMENT_PAGES, segments * SEGMENT_PAGES);
    let keep = if keep <= pages { keep } else { 0 };
    (first..first + keep).for_each(|page| heap.retag(page, Tag::FRESH, Tag::RUN));
    // Release: whoever sees the frontier sees the records. Searches do not read it, and rely on
    // the records being complete in L2 by now: "Hints are relaxed" in `docs/design.md`.
    let frontier = state!(heap, growth.frontier);
    frontier.release(frontier.load().max((first + pages).into()));
    heap.copy_frontier();
    release_pages(first + keep, first + pages);
    heap.resize(pages.into());
    if keep == 0 { Grown::LookAgain } else { Grown::Kept(first) }
}

impl Heap {
    /// Records that `change` more pages have memory.
    #[inline(always)]
    pub(super) fn resize(self, change: i64) {
        // Release: see the first loads of `grow`.
        state!(self, growth.mapped).fetch_add(change as u64, Release);
    }

    /// Tells each shard where the frontier is.
    #[inline(always)]
    pub(crate) fn copy_frontier(self) {
        let segments = state!(self, growth.frontier).load().div_ceil(SEGMENT_PAGES.into());
        // The copies are hints to the new records, which must be complete first.
        sys::fence();
        (0..SHARDS as u32).for_each(|shard| self.shard(shard).segments().store(segments));
    }
}
