//! Growth while a kernel runs.
//!
//! One thread at a time is the courier. It posts a request in the mailbox, waits for the host to
//! map memory, and adds that to the heap. The host cannot do the last step, since no launch can
//! start while every SM is full of waiting threads. The others wait for the courier's epoch to
//! end. The host says when the growth timeout has passed, since only it knows whether the process
//! was paused. Every wait also has a deadline of its own, far beyond that.

use core::mem::offset_of;

use super::large::release_run;
use super::policy::window_for;
use super::{Heap, state};
use crate::layout::{BITMAP_BYTES, Cause, Failure, Mailbox, Message, SEGMENT_PAGES, SHARDS};
use crate::page::{Header, Record, Tag};
use crate::sys;

/// After a failure, how many nanoseconds like requests fail without asking the host.
const BLOCKED_FOR: u64 = 10_000_000;

/// What the courier may need beyond the growth timeout, in nanoseconds.
const COURIER_TIME: u64 = 5_000_000_000;

/// A wait's first pause, in nanoseconds. Each later one is twice as long, up to one of the next
/// two.
const FIRST_PAUSE: u32 = 1000;
/// The courier is alone in polling the mailbox, and all the others wait for it.
const COURIER_PAUSE: u32 = 4000;
/// A whole GPU's threads may be polling the epoch, on a cache line that the courier needs.
const WAITER_PAUSE: u32 = 100_000;

/// How an attempt to grow ended.
#[derive(Clone, Copy)]
pub(super) enum Grown {
    /// The heap has grown since the caller looked.
    LookAgain,
    /// The caller has a run that starts at this page.
    Kept(u32),
    Failed(Cause),
}

/// Read this before the search that may end in [`grow`].
#[inline(always)]
pub(super) fn epoch(heap: Heap) -> u32 {
    // Acquire: pairs with the courier's release, so the search sees what that epoch added.
    state!(heap, growth.epoch).acquire() as u32
}

/// Gets `pages` pages side by side added to the heap, unless it has grown since the epoch `seen`.
/// With `keep`, the caller wants them as a run.
#[inline(never)]
pub(super) fn grow(seen: u32, pages: u32, keep: bool) -> Grown {
    let heap = Heap::bound();
    // Pairs with the fence in `retire`: if the search missed pages that a trim had claimed, the
    // load of the epoch shows that trim, and the heap is not taken for full.
    sys::fence();
    // Acquire: if these are from a later epoch than `seen`, the load of the epoch shows it.
    let blocked = sys::now() < state!(heap, growth.blocked_until).acquire();
    let mapped = state!(heap, growth.mapped).acquire();
    let last = Failure(state!(heap, growth.blocked).load());
    if blocked && u64::from(pages) >= last.amount() {
        return Grown::Failed(last.cause());
    }
    if seen.is_multiple_of(2) && epoch(heap) == seen {
        let room = state!(heap, config.limit).load().saturating_sub(mapped) as u32;
        if room == 0 {
            return Grown::Failed(Cause::Full);
        }
        if state!(heap, growth.epoch).claim(seen.into(), u64::from(seen) + 1) {
            // With less room than the run needs, the empty end of the heap may make up the rest.
            let grown = ask(heap, pages.min(room), if keep { pages } else { 0 });
            state!(heap, growth.epoch).release(seen.wrapping_add(2).into());
            return grown;
        }
    }
    let deadline = sys::now() + state!(heap, config.growth_timeout).load() + COURIER_TIME;
    match wait(deadline, WAITER_PAUSE, || state!(heap, growth.epoch).load() as u32 != seen | 1) {
        true => Grown::LookAgain,
        false => Grown::Failed(Cause::Stalled),
    }
}

/// Polls `done`, with pauses that double up to `longest` nanoseconds. The last poll is after
/// `deadline`, so time spent descheduled cannot fail a wait.
#[inline(always)]
fn wait(deadline: u64, longest: u32, done: impl Fn() -> bool) -> bool {
    let mut pause = FIRST_PAUSE;
    loop {
        let late = sys::now() > deadline;
        if done() {
            return true;
        }
        if late {
            return false;
        }
        sys::pause(pause);
        pause = (pause * 2).min(longest);
    }
}

/// The courier's errand. A request that timed out stays open, for a later courier to collect.
#[inline(always)]
fn ask(heap: Heap, pages: u32, keep: u32) -> Grown {
    let mut serial = state!(heap, growth.serial).load() as u16;
    let mine = state!(heap, growth.open).load() == 0;
    if mine {
        serial = serial.wrapping_add(1);
        state!(heap, growth.serial).store(serial.into());
        state!(heap, growth.open).store(1);
        let request = Message { serial, first: 0, count: pages.div_ceil(SEGMENT_PAGES) };
        heap.mailbox(offset_of!(Mailbox, request)).store(request.pack());
    }
    let grant = || Message::unpack(heap.mailbox(offset_of!(Mailbox, grant)).load());
    let stalled = || heap.mailbox(offset_of!(Mailbox, stalled)).load() != 0;
    let deadline = sys::now() + state!(heap, config.growth_timeout).load();
    wait(deadline, COURIER_PAUSE, || grant().serial == serial || stalled());
    if grant().serial != serial {
        return block(heap, 0, Cause::Stalled);
    }
    state!(heap, growth.open).store(0);
    let grant = grant();
    let grown = match grant.count {
        0 if mine => block(heap, pages, Cause::Refused),
        0 => Grown::LookAgain,
        _ => install(heap, grant.first * SEGMENT_PAGES, grant.count * SEGMENT_PAGES, keep),
    };
    heap.mailbox(offset_of!(Mailbox, taken)).store(serial.into());
    grown
}

#[inline(always)]
fn block(heap: Heap, pages: u32, cause: Cause) -> Grown {
    state!(heap, growth.blocked).store(Failure::new(pages.into(), cause).0);
    // Release: whoever sees the time sees the failure.
    state!(heap, growth.blocked_until).release(sys::now() + BLOCKED_FOR);
    Grown::Failed(cause)
}

/// Adds `pages` newly mapped pages to the heap, and keeps the first `keep` as a run if they fit.
#[inline(always)]
fn install(heap: Heap, first: u32, pages: u32, keep: u32) -> Grown {
    let (end, keep) = (first + pages, if keep <= pages { keep } else { 0 });
    // Pages below the frontier are retired, and stale hints may be adding to their headers.
    // Those above it have records of garbage, which nobody reads yet. Make them retired too.
    let frontier = state!(heap, growth.frontier).load() as u32;
    for page in frontier..end {
        // SAFETY: the host mapped this record, and it is above the frontier.
        unsafe { sys::zero(heap.record_address(page), size_of::<Record>() as u32) };
        heap.header(page).store(Header::new(Tag::RETIRED, 1).0);
    }
    for page in first..end {
        // SAFETY: the host mapped this bitmap, and a retired page has no users.
        unsafe { sys::zero(heap.bitmap_address(page), BITMAP_BYTES as u32) };
        let tag = match page - first {
            at if at >= keep => Tag::FRESH,
            0 => Tag::RUN,
            _ => Tag::TAIL,
        };
        heap.retag(page, Tag::RETIRED, tag);
    }
    // Release: whoever sees the frontier sees the records. Searches do not read it, and rely on
    // the records being complete in L2 by now: "Hints are relaxed" in `docs/design.md`.
    state!(heap, growth.frontier).release(frontier.max(end).into());
    release_run(first + keep, end);
    heap.resize(pages.into());
    if keep == 0 { Grown::LookAgain } else { Grown::Kept(first) }
}

impl Heap {
    /// Records that `change` more pages have memory, and sets the window to suit.
    #[inline(always)]
    pub(crate) fn resize(self, change: i64) {
        // Release: see the first loads of `grow`.
        let before = state!(self, growth.mapped).fetch_add(change as u64, sys::Order::Release);
        let window = window_for(before.wrapping_add(change as u64));
        for shard in 0..SHARDS as u32 {
            self.shard(shard).window().store(window);
        }
    }
}
