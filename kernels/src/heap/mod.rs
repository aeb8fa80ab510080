//! The heap. `docs/design.md` has its terms, and follows one block through it.
//!
//! A request goes through stages, and leaves at the first that serves it. The first calls nothing,
//! so that it can be inlined into the kernel: a device function saves registers to local memory,
//! and each acquire evicts them, which costs as much as the allocation itself.
//!
//! | Module | Job |
//! |---|---|
//! | `aligned`, `resize`, `checked` | Aligned blocks; `realloc`; checked mode |
//! | `small`, `large` | Blocks of at most half a page; runs |
//! | `beside`, `near`, `search`, `take` | Finding a page with room at one try; at a few; thoroughly; reserving in it |
//! | `stretch`, `index`, `salt` | Finding empty pages side by side; the lists of pages; where to look |
//! | `policy`, `grow`, `install` | Whether to grow; asking the host; taking its memory in |
//! | `upkeep`, `validate` | Resetting and trimming; the invariants |

pub(crate) mod aligned;
mod beside;
mod checked;
mod grow;
pub(crate) mod index;
mod install;
mod large;
mod near;
mod policy;
pub(crate) mod resize;
mod salt;
mod search;
mod small;
mod stretch;
mod take;
mod upkeep;
#[cfg(not(target_arch = "nvptx64"))]
pub(crate) mod validate;

pub(crate) use checked::POISON;
pub(crate) use grow::{epoch, grow_ahead};

use crate::class::Class;
use crate::layout::{Cause, Failure, Fault, GRAIN, PAGE};
use crate::page::{PageHint, Tag};
use crate::stats::{self, ALLOC, FREE, Kind};
use crate::tables::{Heap, state};
use crate::warp::{Site, Warp};
use crate::{errors, sys};

/// How far a request has got. A multiple of 16 is its block, or zero for failure. Any other value
/// is a state in the low four bits, and above them the `PageHint` of any page on which it holds a
/// count, or which it has left.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Progress(u64);

impl Progress {
    /// Its count is a reservation, and the slot that the ticket suggested was taken.
    const RESERVED: u32 = 1;
    /// It has no page, or added to the count of one that had no room and must take that back.
    const UNSERVED: u32 = 2;
    /// It has taken that count back, and has found no other page. The page was full. One more
    /// than this says that it had gone to another class.
    const LEFT_FULL: u32 = 3;

    #[inline(always)]
    fn done(block: u64) -> Self {
        Self(block)
    }

    #[inline(always)]
    fn new(hint: PageHint, state: u32) -> Self {
        Self((hint.0 << 4 | state).into())
    }

    #[inline(always)]
    fn hint(self) -> PageHint {
        PageHint(self.0 as u32 >> 4)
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

/// How the last stage's search ended. It is a `Result` that a call returns in two registers.
#[derive(Clone, Copy)]
struct Outcome {
    /// Zero for failure.
    block: u64,
    size_or_cause: u64,
}

impl Outcome {
    #[inline(always)]
    fn found(block: u64, size: u64) -> Self {
        Self { block, size_or_cause: size }
    }

    #[inline(always)]
    fn failed(cause: Cause) -> Self {
        Self { block: 0, size_or_cause: cause as u64 }
    }

    /// The block and its size.
    #[inline(always)]
    fn get(self) -> Result<(u64, u64), Cause> {
        match self.block {
            0 => Err(Failure(self.size_or_cause).cause()),
            block => Ok((block, self.size_or_cause)),
        }
    }
}

/// What is left of a free.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum Remaining {
    /// It is done.
    Nothing,
    /// The first stage could do none of it.
    All,
    /// Of a run, all but one of the counts on its first page.
    Tail,
}

/// The first stage of an allocation: the page that this warp used last.
#[inline(always)]
pub(crate) fn try_allocate(size: u64, kind: Kind, site: Site) -> Progress {
    let heap = Heap::bound();
    if size > Class::COMMON_BYTES.into() || !heap.is_fast() {
        return Progress::new(PageHint::NONE, Progress::UNSERVED);
    }
    let class = Class::of(size as u32);
    let [counting, top_band] = heap.shard(sys::sm()).enabled_and_top_band();
    let progress = Warp::specialise(
        site,
        #[inline(always)]
        |warp| small::try_hint(heap, warp, class, top_band),
    );
    count(heap, counting != 0, progress, class, kind, site);
    progress
}

/// The stage for a request that [has a reservation](Progress::has_reservation): another slot.
#[inline(always)]
pub(crate) fn allocate_slot(size: u64, kind: Kind, progress: Progress) -> Progress {
    let (heap, class) = (Heap::bound(), Class::of(size as u32));
    let counting = stats::enabled(heap);
    let progress = small::try_slot(heap, class, progress);
    if counting { count_apart(progress, class, kind) } else { progress }
}

/// Counts a block, in a function of its own so that its registers are saved only if stats are on.
#[inline(never)]
fn count_apart(progress: Progress, class: Class, kind: Kind) -> Progress {
    count(Heap::bound(), true, progress, class, kind, Site::Runtime);
    progress
}

/// The stage for one that has none: an empty page beside the one that was full.
#[inline(always)]
pub(crate) fn allocate_beside(size: u64, kind: Kind, progress: Progress) -> Progress {
    if progress.hint().is_none() {
        return progress;
    }
    // Only a common size has tried a page. The bound is for the compiler.
    let (heap, class) = (Heap::bound(), Class::of((size as u32).min(Class::COMMON_BYTES)));
    let counting = stats::enabled(heap);
    let progress = small::try_beside(heap, class, progress);
    count(Heap::bound(), counting, progress, class, kind, Site::Runtime);
    progress
}

/// The stage for one that still has none: a page that is near at hand.
#[inline(always)]
pub(crate) fn retry_allocate(size: u64, kind: Kind, progress: Progress) -> Progress {
    let heap = Heap::bound();
    if size > Class::MOST_BYTES.into() || !heap.is_fast() {
        return progress;
    }
    let class = Class::of(size as u32);
    let counting = stats::enabled(heap);
    let progress = small::try_near(heap, class, progress);
    if counting { count_apart(progress, class, kind) } else { progress }
}

#[inline(always)]
fn count(heap: Heap, counting: bool, progress: Progress, class: Class, kind: Kind, site: Site) {
    if counting && progress.block().is_some() {
        stats::note(heap, ALLOC, class.size(), kind, site);
    }
}

/// The last stage. Returns a block of at least `size` bytes, aligned to 16, or zero.
#[inline(always)]
pub(crate) fn finish_allocate(size: u64, kind: Kind, progress: Progress) -> u64 {
    if !Heap::bound().is_set() {
        return 0;
    }
    let outcome = match size.saturating_add(overhead()) {
        small if small <= Class::MOST_BYTES.into() => find_small(small as u32, progress),
        large => find_large(large.div_ceil(GRAIN)),
    };
    hand_out(size, kind, outcome)
}

/// What a request needs beyond its own bytes.
#[inline(always)]
fn overhead() -> u64 {
    if Heap::bound().is_fast() { 0 } else { checked::OVERHEAD }
}

/// Ends a request with what [`find_small`] or [`find_large`] returned.
#[inline(always)]
fn hand_out(size: u64, kind: Kind, outcome: Outcome) -> u64 {
    let (block, block_size) = match outcome.get() {
        Ok(found) => found,
        Err(cause) => {
            errors::fail(size, cause);
            return 0;
        }
    };
    if !Heap::bound().is_fast() {
        // SAFETY: the block is new, and was asked for with the overhead.
        unsafe { checked::arm(block, size, block_size) };
    }
    stats::note_any(Heap::bound(), ALLOC, block_size, kind);
    block
}

#[inline(never)]
fn find_small(size: u32, progress: Progress) -> Outcome {
    match small::allocate(Class::of(size), progress) {
        Ok((block, class)) => Outcome::found(block, class.size().into()),
        Err(cause) => Outcome::failed(cause),
    }
}

#[inline(never)]
fn find_large(grains: u64) -> Outcome {
    if is_too_large(grains.div_ceil(PAGE / GRAIN)) {
        return Outcome::failed(Cause::TooLarge);
    }
    match large::allocate(grains as u32) {
        Ok(block) => Outcome::found(block, grains * GRAIN),
        Err(cause) => Outcome::failed(cause),
    }
}

#[inline(always)]
fn is_too_large(pages: u64) -> bool {
    pages > state!(Heap::bound(), config.limit).load()
}

/// The first stage of a free, which is all of it for a block of at most half a page.
///
/// # Safety
/// An address inside the heap must be a live block that is not used again. Checked mode reports
/// one that is not.
#[inline(always)]
pub(crate) unsafe fn try_free(block: u64, kind: Kind, site: Site) -> Remaining {
    if block == 0 {
        return Remaining::Nothing;
    }
    let (heap, block) = (Heap::bound_now(), site.address(block));
    let (tag, counting) = Warp::specialise(
        site,
        #[inline(always)]
        |warp| small::free(heap, warp, block, heap.is_fast_at(block)),
    );
    match tag.class() {
        Some(class) if counting => stats::note(heap, FREE, class.size(), kind, site),
        Some(_) => {}
        None if tag == Tag::RUN => return Remaining::Tail,
        None => return Remaining::All,
    }
    Remaining::Nothing
}

/// The last stage of a free. An address outside the heap is reported and left alone.
///
/// # Safety
/// As for [`try_free`], which returned `remaining`.
#[inline(always)]
pub(crate) unsafe fn finish_free(block: u64, kind: Kind, remaining: Remaining) {
    let (heap, mut tag) = (Heap::bound(), Tag::RUN);
    if remaining == Remaining::All {
        if !heap.is_set() {
            return;
        }
        let (sound, fault) = if heap.is_fast() {
            (false, Some(Fault::ForeignPointer))
        } else {
            checked::disarm(block)
        };
        if let Some(fault) = fault {
            errors::fault(fault, block);
        }
        if !sound {
            return;
        }
        tag = small::free(heap, Warp::here(), block, true).0;
    }
    let block_size = match tag.class() {
        Some(class) => class.size().into(),
        None => large::free_tail(heap, (heap.offset_of(block) / GRAIN) as u32),
    };
    stats::note_any(heap, FREE, block_size, kind);
}

/// The bytes of the live blocks in this thread's share of the pages.
pub(crate) fn live_share(heap: Heap) -> u64 {
    let pages = state!(heap, growth.frontier).acquire() as u32;
    let mine = (sys::thread_index()..pages).step_by(sys::thread_count().max(1) as usize);
    mine.map(|page| heap.live_bytes(page)).sum()
}
