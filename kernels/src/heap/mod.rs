//! The heap. `docs/design.md` follows one block through it.
//!
//! A request goes through stages, and leaves at the first that serves it. The first calls nothing,
//! so that it can be inlined into the kernel: a device function saves registers to local memory,
//! and each acquire evicts them, which costs as much as the allocation itself.

mod checked;
mod grow;
mod index;
mod large;
mod search;
mod small;
mod tables;
mod upkeep;

pub(crate) use checked::POISON;
pub(crate) use tables::{Heap, ShardAt, state};

use crate::class::Class;
use crate::layout::{Cause, Fault, PAGE};
use crate::page::Tag;
use crate::stats::{self, ALLOC, FREE, Kind};
use crate::warp::Warp;
use crate::{sys, trouble};

/// How far a request has got. A multiple of 16 is its block, or zero for failure. Any other value
/// is a state in the low four bits, and above them one more than the page on which it holds a
/// count, or zero.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Progress(u64);

impl Progress {
    /// Its count is a reservation, and the slot that the ticket suggested was taken.
    const RESERVED: u32 = 1;
    /// It has no page, or added to the count of one that had no room and must take that back.
    const UNSERVED: u32 = 2;

    #[inline(always)]
    fn done(block: u64) -> Self {
        Self(block)
    }

    #[inline(always)]
    fn new(hint: u32, state: u32) -> Self {
        Self((hint << 4 | state).into())
    }

    #[inline(always)]
    fn hint(self) -> u32 {
        self.0 as u32 >> 4
    }

    #[inline(always)]
    fn is(self, state: u32) -> bool {
        self.0 as u32 & 15 == state
    }

    #[inline(always)]
    pub(crate) fn has_reservation(self) -> bool {
        self.is(Self::RESERVED)
    }

    /// The block, if the request is over.
    #[inline(always)]
    pub(crate) fn block(self) -> Option<u64> {
        self.is(0).then_some(self.0)
    }
}

/// What is left of a free.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum Left {
    /// It is done.
    Nothing,
    /// It has not begun.
    All,
    /// All pages of a run but the first.
    Tail,
}

/// The first stage of an allocation: the page that this warp used last.
#[inline(always)]
pub(crate) fn try_allocate(size: u64, kind: Kind) -> Progress {
    let heap = Heap::bound();
    if size > PAGE || !heap.is_fast() {
        return Progress::new(0, Progress::UNSERVED);
    }
    let class = Class::of(size as u32);
    let counting = stats::enabled(heap);
    let progress = Warp::specialise(
        #[inline(always)]
        |warp| small::try_hint(heap, warp, class),
    );
    count(heap, counting, progress, class, kind);
    progress
}

/// The stage for a request that [has a reservation](Progress::has_reservation): another slot.
#[inline(always)]
pub(crate) fn allocate_slot(size: u64, kind: Kind, progress: Progress) -> Progress {
    let (heap, class) = (Heap::bound(), Class::of(size as u32));
    let counting = stats::enabled(heap);
    let progress = small::try_slot(heap, class, progress);
    count(heap, counting, progress, class, kind);
    progress
}

/// The stage for one that has none: a page that is near at hand.
#[inline(always)]
pub(crate) fn retry_allocate(size: u64, kind: Kind, progress: Progress) -> Progress {
    let heap = Heap::bound();
    if size > PAGE || !heap.is_fast() {
        return progress;
    }
    let class = Class::of(size as u32);
    let counting = stats::enabled(heap);
    let progress = small::try_near(heap, class, progress);
    count(heap, counting, progress, class, kind);
    progress
}

#[inline(always)]
fn count(heap: Heap, counting: bool, progress: Progress, class: Class, kind: Kind) {
    if counting && progress.block().is_some() {
        stats::note(heap, ALLOC, class.size(), kind);
    }
}

/// The last stage. Returns a block of at least `size` bytes, aligned to 16, or zero.
#[inline(always)]
pub(crate) fn finish_allocate(size: u64, kind: Kind, progress: Progress) -> u64 {
    if !Heap::bound().is_set() {
        return 0;
    }
    let overhead = if Heap::bound().is_fast() { 0 } else { checked::OVERHEAD };
    let (block, block_size) = match size.saturating_add(overhead) {
        small @ ..=PAGE => find_small(small as u32, progress),
        large => find_large(large.div_ceil(PAGE)),
    };
    if block == 0 {
        trouble::fail(size, crate::layout::Failure(block_size).cause());
        return 0;
    }
    if !Heap::bound().is_fast() {
        // SAFETY: the block is new, and was asked for with the overhead.
        unsafe { checked::arm(block, size, block_size) };
    }
    stats::note_any(Heap::bound(), ALLOC, block_size, kind);
    block
}

/// Returns a block and its size, or zero and the [`Cause`].
#[inline(never)]
fn find_small(size: u32, progress: Progress) -> (u64, u64) {
    match small::allocate(Class::of(size), progress) {
        Ok((block, class)) => (block, class.size().into()),
        Err(cause) => (0, cause as u64),
    }
}

/// Likewise.
#[inline(never)]
fn find_large(pages: u64) -> (u64, u64) {
    if pages > state!(Heap::bound(), config.limit).load() {
        return (0, Cause::TooLarge as u64);
    }
    match large::allocate(pages as u32) {
        Ok(first) => (Heap::bound().address(first, 0), pages * PAGE),
        Err(cause) => (0, cause as u64),
    }
}

/// The first stage of a free, which is all of it for a block of at most a page.
///
/// # Safety
/// An address inside the heap must be a live block that is not used again. Checked mode reports
/// one that is not.
#[inline(always)]
pub(crate) unsafe fn try_free(block: u64, kind: Kind) -> Left {
    if block == 0 {
        return Left::Nothing;
    }
    let heap = Heap::bound_now();
    let (tag, counting) = Warp::specialise(
        #[inline(always)]
        |warp| small::free(heap, warp, block, heap.is_fast_at(block)),
    );
    match tag.class() {
        Some(class) if counting => stats::note(heap, FREE, class.size(), kind),
        Some(_) => {}
        None if tag == Tag::RUN => return Left::Tail,
        None => return Left::All,
    }
    Left::Nothing
}

/// The last stage of a free. An address outside the heap is reported and left alone.
///
/// # Safety
/// As for [`try_free`], which returned `left`.
#[inline(always)]
pub(crate) unsafe fn finish_free(block: u64, kind: Kind, left: Left) {
    let (heap, mut tag) = (Heap::bound(), Tag::RUN);
    if left == Left::All {
        if !heap.is_set() {
            return;
        }
        let (sound, fault) = if heap.is_fast() {
            (false, Some(Fault::ForeignPointer))
        } else {
            checked::disarm(block)
        };
        if let Some(fault) = fault {
            trouble::fault(fault, block);
        }
        if !sound {
            return;
        }
        tag = small::free(heap, Warp::here(), block, true).0;
    }
    let block_size = match tag.class() {
        Some(class) => class.size().into(),
        None => u64::from(large::free_tail(heap, (heap.offset_of(block) / PAGE) as u32)) * PAGE,
    };
    stats::note_any(heap, FREE, block_size, kind);
}

/// The bytes of the live blocks in this thread's share of the pages.
pub(crate) fn live_share(heap: Heap) -> u64 {
    let pages = state!(heap, growth.frontier).acquire() as u32;
    let mine = (sys::thread_index()..pages).step_by(sys::thread_count().max(1) as usize);
    mine.map(|page| heap.peek(page).live_bytes()).sum()
}
