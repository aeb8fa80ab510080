//! The thorough search for a page, which ends in growth or in failure.

use super::grow::{self, Grown};
use super::index::{Descent, EMPTY, KEPT};
use super::salt::{mix, thread_seed};
use super::take::{Found, Source, Wanted};
use super::{Heap, near, state};
use crate::layout::{Cause, SEGMENT_PAGES, ZONE_SEGMENTS};
use crate::page::PageHint;
use crate::sys;

/// Every step but a few clears a stale bit, sees another thread succeed, or sees the heap grow.
const STEPS: u32 = 1 << 20;

/// A page is in no list for a moment while it moves, so empty lists get a few more looks.
const SECOND_LOOKS: u32 = 3;

/// The nanoseconds before the first of those. Each later one waits twice as long.
const LOOK_PAUSE: u32 = 500;

/// Each lost race but the first lets two more bits of a thread's own into its salt, up to these.
const MOST_OWN_BITS: u32 = 17;

#[inline(never)]
fn probe_again(wanted: Wanted, tried: PageHint) -> Found {
    near::probe(Heap::bound(), wanted, tried, Heap::bound().segments())
}

/// Finds any page that has room for one block, and reserves there. An `insistent` search looks
/// again and grows the heap before it fails. Each lost race lets it stray further from the others.
#[inline(never)]
pub(super) fn anywhere(wanted: Wanted, tried: PageHint, insistent: bool) -> Found {
    let heap = Heap::bound();
    if insistent {
        let found = probe_again(wanted, tried);
        if !found.hint.is_none() {
            return found;
        }
    }
    let (class, row, _) = wanted.get();
    let seed = mix(heap.hint(row, class).0 << 6 | class.0) ^ row;
    let (mut list, mut lost, mut looks, mut epoch, mut seen) = (EMPTY, 0u32, 0, 0, PageHint::NONE);
    let take = |page, source| heap.take(wanted, heap.candidate(page, source));

    for step in 0..STEPS {
        // A warp that shares the row may have found a page meanwhile.
        let (class, row, _) = wanted.get();
        let latest = heap.hint(row, class);
        if core::mem::replace(&mut seen, latest) != latest
            && let Some(found) = latest.page().and_then(|page| take(page, Source::HINT))
        {
            return found;
        }
        let own = mix(thread_seed()).wrapping_add(step);
        let own_bits = (lost.saturating_sub(1) * 2).min(MOST_OWN_BITS);
        let salt = mix(seed ^ (own & !(u32::MAX << own_bits)) << 14);
        let frontier = state!(heap, growth.frontier).load() as u32;
        let zones = frontier.div_ceil(ZONE_SEGMENTS * SEGMENT_PAGES);
        match heap.descend(list, zones, 1 + lost, salt) {
            Descent::Page(page) => match take(page, Source(list)) {
                Some(found) => return found,
                None => lost += 1,
            },
            Descent::Stale => {}
            Descent::Nothing if list == EMPTY => list = class.0,
            Descent::Nothing if list != KEPT => list = KEPT,
            Descent::Nothing if !insistent => break,
            Descent::Nothing if looks < SECOND_LOOKS => {
                epoch = grow::epoch(heap);
                sys::pause(LOOK_PAUSE << looks);
                (list, looks) = (EMPTY, looks + 1);
            }
            Descent::Nothing => match grow::grow(epoch, 1, false) {
                Grown::Failed(cause) => return Found::failed(cause),
                _ => (list, looks) = (EMPTY, 0),
            },
        }
    }
    Found::failed(Cause::Full)
}
