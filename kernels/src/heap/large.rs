//! Blocks of more than half a page: runs of grains.
//!
//! Runs may share their first and last pages. The lanes of a warp get theirs end to end, as a pack,
//! and a pack starts in what the run before it has left of a page.

use super::Heap;
use super::stretch::{self, release_pages};
use crate::layout::{Cause, Failure, GRAIN, PAGE};
use crate::page::{PAGE_GRAINS, RunStart};
use crate::sys::{self, Order::Relaxed};
use crate::warp::Warp;

/// A pack has the runs that start within this many grains, 1 MiB.
const PACK_GRAINS: u32 = 256;

/// A longer run than this would gain less than a ninth, and goes alone.
const LONGEST_PACKED: u32 = 128;

/// In one register: a pack's first grain, or a [`Cause`] above all grains.
#[derive(Clone, Copy)]
struct Place(u32);

impl Place {
    const FAILED: u32 = 1 << 31;

    #[inline(always)]
    fn failed(cause: Cause) -> Self {
        Self(Self::FAILED | cause as u32)
    }

    #[inline(always)]
    fn get(self) -> Result<u32, Cause> {
        if self.0 < Self::FAILED { Ok(self.0) } else { Err(Failure(self.0.into()).cause()) }
    }
}

/// Returns a run of `grains`, which are more than half a page and within the heap's limit.
///
/// A pack needs a wide gap. Narrower ones are used before the heap grows for it, and before it fails.
#[inline(always)]
pub(super) fn allocate(grains: u32) -> Result<u64, Cause> {
    let (may_pack, mut placed) = (grains <= LONGEST_PACKED, Place::failed(Cause::Full));
    for step in if may_pack { 0 } else { 3 }..4 {
        placed = try_allocate(grains, step % 2 == 0, step >= 2);
        if placed.get().is_ok() {
            break;
        }
    }
    placed.get().map(|first| Heap::bound().address(0, 0) + u64::from(first) * GRAIN)
}

#[inline(never)]
fn try_allocate(grains: u32, packs: bool, insistent: bool) -> Place {
    let warp = Warp::here();
    let before = warp.sum_before(if packs { grains } else { 0 });
    let pack = warp.by(if packs { before / PACK_GRAINS } else { !sys::lane() });
    let offset = before - pack.share(before);
    let total = pack.share_last(offset + grains);
    let mut placed = Place(pack.share(if pack.leads() { place(total, insistent).0 } else { 0 }));
    // The leader's acquire of the pages serves the others.
    warp.meet();
    if let Ok(first) = placed.get() {
        placed = Place(first + offset);
        mark(Heap::bound(), placed.0, grains, offset != 0 && !placed.0.is_multiple_of(PAGE_GRAINS));
    }
    // No run is freed before its neighbour has counted itself on the page that they share.
    warp.meet();
    placed
}

/// Returns a run of `pages` whole pages, at a multiple of one more page than `spare`.
#[inline(never)]
pub(super) fn allocate_aligned(pages: u32, spare: u32) -> Result<u64, Cause> {
    let (heap, start) = (Heap::bound(), stretch::find(pages + spare, true)?);
    let first = start + (((heap.address(start, 0) / PAGE) as u32).wrapping_neg() & spare);
    release_pages(start, first);
    release_pages(first + pages, start + pages + spare);
    mark(heap, first * PAGE_GRAINS, pages * PAGE_GRAINS, false);
    Ok(heap.address(first, 0))
}

/// Finds room for `grains`, and takes a count of one on each page that they touch.
#[inline(never)]
fn place(grains: u32, insistent: bool) -> Place {
    let (heap, pages) = (Heap::bound(), grains.div_ceil(PAGE_GRAINS));
    let page = match stretch::find(pages, insistent) {
        Ok(page) => page,
        Err(cause) => return Place::failed(cause),
    };
    if grains.is_multiple_of(PAGE_GRAINS) {
        return Place(page * PAGE_GRAINS);
    }
    let first = page * PAGE_GRAINS - page.checked_sub(1).map_or(0, |it| take_leftover(heap, it));
    let (end, last) = (first + grains, page + pages - 1);
    if end <= last * PAGE_GRAINS {
        release_pages(last, last + 1);
    }
    if !end.is_multiple_of(PAGE_GRAINS) {
        heap.leftover(end / PAGE_GRAINS).store((PAGE_GRAINS - end % PAGE_GRAINS).into());
    }
    Place(first)
}

/// The grains at the end of `page` that are now the caller's, with a count on it if there are any.
#[inline(always)]
fn take_leftover(heap: Heap, page: u32) -> u32 {
    if heap.leftover(page).load() == 0 {
        return 0;
    }
    // The count comes first, and keeps the page from being recut. A free withdraws its leftover
    // before it lets go of the page, and the count acquires that, so the swap may be relaxed.
    heap.reserve(page, 1);
    let grains = heap.leftover(page).swap(0, Relaxed) as u32;
    if grains == 0 {
        heap.give_back(page, 1);
    }
    grains
}

/// Records a run on its first page. If it `shares` that with one of its pack, they have one count
/// between them so far.
///
/// The run gets a second count there, since the first stage of a free takes one off before it knows
/// of the run. These are relaxed: whoever frees the block was handed its address, and so sees them.
#[inline(always)]
fn mark(heap: Heap, first: u32, grains: u32, shares: bool) {
    heap.header(first / PAGE_GRAINS).add(1 + u64::from(shares));
    heap.run_word(first).store(RunStart::new(first, grains).0);
}

/// Frees the run at the grain `first`, whose second count has gone, and returns its bytes.
#[inline(always)]
pub(super) fn free_tail(heap: Heap, first: u32) -> u64 {
    let run = heap.run_near(first);
    let end = first + run.grains().max(1);
    let (page, last) = (first / PAGE_GRAINS, (end - 1) / PAGE_GRAINS);
    heap.run_word(first).store(RunStart::NONE.0);
    if !end.is_multiple_of(PAGE_GRAINS) {
        heap.leftover(last).store(0);
    }
    // It fences, which releases those stores through the updates below too.
    release_pages(page + 1, last);
    heap.give_back(page, 1);
    if last != page {
        heap.give_back(last, 1);
    }
    run.bytes()
}
