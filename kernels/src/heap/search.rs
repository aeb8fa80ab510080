//! Finds a page with room for a party of small requests.
//!
//! The search starts at a place that is random between rows, so that they do not collide, and
//! the same for the warps that share a row, so that they meet on one page. Each lost race lets
//! the loser stray further from the others.

use super::grow::{self, Grown};
use super::index::{Descent, EMPTY, first_from};
use super::{Heap, state};
use crate::class::Class;
use crate::layout::{Cause, SEGMENT_PAGES, ZONE_SEGMENTS};
use crate::page::{Header, Tag};
use crate::sys;

/// Every step but a few clears a stale bit, sees another thread succeed, or sees the heap grow.
const STEPS: u32 = 1 << 20;

/// A page is in no list for a moment while it moves, so empty lists get a few more looks.
const SECOND_LOOKS: u32 = 3;

/// What a search ends with.
#[derive(Clone, Copy)]
pub(super) struct Found {
    /// The page's header before the party was added to it.
    pub(super) old: Header,
    /// One more than the page, or zero.
    pub(super) hint: u32,
    /// The [`Cause`] of a failure, or zero.
    pub(super) failure: u32,
}

impl Found {
    pub(super) const NOTHING: Self = Self { old: Header(0), hint: 0, failure: 0 };
}

/// Scatters the bits of `x`.
#[inline(always)]
pub(super) fn mix(x: u32) -> u32 {
    let x = (x ^ x >> 15).wrapping_mul(0x9e37_79b1);
    let x = (x ^ x >> 14).wrapping_mul(0x85eb_ca6b);
    x ^ x >> 16
}

/// Reserves `count` blocks of `class` on a page that has room for at least one, and makes it the
/// row's hint. `tried` is the hint that has just failed. An `insistent` search looks again and
/// grows the heap before it fails.
#[inline(always)]
pub(super) fn find_page(class: Class, row: u32, count: u32, tried: u32, insistent: bool) -> Found {
    let heap = Heap::bound();
    let window = heap.shard(sys::sm()).window().load();
    let mut hint = heap.hint(row, class).load();
    let seed = mix(hint << 6 | class.0) ^ row;
    // A warp that shares the row may have found a page already.
    let mut page = if hint == tried { None } else { hint.checked_sub(1) };
    let (mut lost, mut looks, mut epoch) = (0u32, 0, 0);
    let (mut at_home, mut in_empty) = (true, false);

    for step in 0..STEPS {
        if let Some(page) = page.take() {
            if let Some(old) = heap.take(page, class, count, in_empty) {
                heap.hint(row, class).store(page + 1);
                return Found { old, hint: page + 1, failure: 0 };
            }
            lost += u32::from(hint == 0);
        }
        hint = 0;

        let own = mix(sys::sm() << 12 | sys::warp_slot() << 5 | sys::lane()).wrapping_add(step);
        let salt = mix(seed ^ (own & !(u32::MAX << (lost.saturating_sub(1) * 2).min(17))) << 14);
        let mut segment = ((u64::from(salt) * u64::from(window)) >> 32) as u32 / SEGMENT_PAGES;
        if !at_home {
            let zones = (state!(heap, growth.frontier).load() as u32)
                .div_ceil(ZONE_SEGMENTS * SEGMENT_PAGES);
            match heap.descend(class.0, zones, window / SEGMENT_PAGES, salt >> 6) {
                Descent::Segment(found) => segment = found,
                Descent::Stale => continue,
                Descent::Nothing if !insistent => break,
                Descent::Nothing if looks < SECOND_LOOKS => {
                    epoch = grow::epoch(heap);
                    sys::pause(500 << looks);
                    looks += 1;
                    continue;
                }
                Descent::Nothing => match grow::grow(epoch, 1, false) {
                    Grown::Failed(cause) => {
                        return Found { failure: cause as u32, ..Found::NOTHING };
                    }
                    _ => {
                        looks = 0;
                        continue;
                    }
                },
            }
        }

        let partial = heap.segment_word(class.0, segment).load();
        let empty = heap.segment_word(EMPTY, segment).load();
        if partial | empty == 0 {
            if !at_home {
                heap.refile_segment(class.0, segment);
            }
            at_home = false;
            continue;
        }
        // Away from home memory is getting scarce, so share a page before cutting a new one.
        let bit =
            first_from(if at_home || partial == 0 { partial | empty } else { partial }, salt % 64);
        in_empty = empty >> bit & 1 != 0;
        page = Some(segment * SEGMENT_PAGES + bit);
    }
    Found { failure: Cause::Full as u32, ..Found::NOTHING }
}

impl Heap {
    /// Adds `count` to a page if it has room for a block of `class`, recutting it if it is empty,
    /// and returns its header as if from just before. If not, refiles it.
    #[inline(always)]
    fn take(self, page: u32, class: Class, count: u32, in_empty: bool) -> Option<Header> {
        let mut old = self.peek(page);
        if old.count() == 0 {
            // The swap acquires the fence in `free`, for the blocks of the page's last class.
            let new = Header::new(Tag::of(class), count);
            old = match self.header(page).claim(old.0, new.0) {
                true => return Some(self.hold(page, class, count, Header::new(Tag::of(class), 0))),
                false => self.peek(page),
            };
        }
        if old.room_for(class) > 0 {
            old = self.reserve(page, count);
            if old.room_for(class) > 0 {
                return Some(if in_empty { self.hold(page, class, count, old) } else { old });
            }
            self.give_back(page, count);
        }
        self.refile(if in_empty { EMPTY } else { class.0 }, page);
        None
    }

    /// Moves a page that has just been reserved on from [`EMPTY`] to its class's list.
    #[inline(always)]
    fn hold(self, page: u32, class: Class, count: u32, old: Header) -> Header {
        if old.room_for(class) > count {
            self.file_page(class.0, page);
        }
        self.unfile_held(page);
        old
    }
}
