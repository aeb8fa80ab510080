//! Growth while a kernel runs.
//!
//! One thread at a time is the courier. It posts a request in the mailbox, waits for the host to
//! map memory, and adds that to the heap. The host cannot do the last step, since no launch can
//! start while every SM is full of waiting threads. The others wait for the courier's epoch to
//! end, and help with that step. The host says when the growth timeout has passed, since only it
//! knows whether the process was paused. Every wait also has a deadline of its own, far beyond that.

use core::mem::offset_of;

use super::install::{do_chore, install};
use super::{Heap, policy, state};
use crate::layout::{Cause, Failure, Mailbox, Message, SEGMENT_PAGES};
use crate::sys;

/// After a failure, how many nanoseconds like requests fail without asking the host.
const BLOCKED_FOR: u64 = 10_000_000;

/// What the courier may need beyond the growth timeout, in nanoseconds.
const COURIER_TIME: u64 = 5_000_000_000;

/// A wait's first pause, in nanoseconds. Each later one is twice as long, up to one of the next
/// two.
const FIRST_PAUSE: u32 = 1000;
/// The courier is alone in polling the mailbox, and all the others wait for it.
pub(super) const COURIER_PAUSE: u32 = 4000;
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
pub(crate) fn epoch(heap: Heap) -> u32 {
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
            let grown = ask(pages.min(room), policy::wish(), if keep { pages } else { 0 });
            state!(heap, growth.epoch).release(seen.wrapping_add(2).into());
            return grown;
        }
    }
    let deadline = sys::now() + state!(heap, config.growth_timeout).load() + COURIER_TIME;
    let has_ended = || {
        let (epoch, chores) =
            (state!(heap, growth.epoch).load(), state!(heap, growth.chores).load());
        do_chore(chores);
        epoch as u32 != seen | 1
    };
    match wait(deadline, WAITER_PAUSE, has_ended) {
        true => Grown::LookAgain,
        false => Grown::Failed(Cause::Stalled),
    }
}

/// Asks for `segments` that nobody needs yet, unless the heap has grown since the epoch `seen` or
/// is growing. No other thread waits for it while it has other room. Says whether the host refused.
#[inline(always)]
pub(crate) fn grow_ahead(heap: Heap, seen: u32, segments: u32) -> bool {
    let lock = state!(heap, growth.epoch);
    if !seen.is_multiple_of(2) || !lock.claim(seen.into(), u64::from(seen) + 1) {
        return false;
    }
    let grown = ask(0, segments, 0);
    lock.release(seen.wrapping_add(2).into());
    matches!(grown, Grown::Failed(_))
}

/// Polls `done`, with pauses that double up to `longest` nanoseconds. The last poll is after
/// `deadline`, so time spent descheduled cannot fail a wait.
#[inline(always)]
pub(super) fn wait(deadline: u64, longest: u32, done: impl Fn() -> bool) -> bool {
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

/// The courier's errand, for `pages` side by side and if possible `wish` segments in all. A request
/// that timed out stays open, for a later courier to collect.
#[inline(never)]
fn ask(pages: u32, wish: u32, keep: u32) -> Grown {
    let heap = Heap::bound();
    let mut serial = state!(heap, growth.serial).load() as u16;
    let mine = state!(heap, growth.open).load() == 0;
    if mine {
        serial = serial.wrapping_add(1);
        state!(heap, growth.serial).store(serial.into());
        state!(heap, growth.open).store(1);
        let request = Message { serial, first: wish, count: pages.div_ceil(SEGMENT_PAGES) };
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
        0 if pages == 0 => Grown::Failed(Cause::Refused),
        0 if mine => block(heap, pages, Cause::Refused),
        0 => Grown::LookAgain,
        _ => install(heap, grant.first, grant.count, keep),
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
