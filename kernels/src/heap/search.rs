//! Finds a page with room for a party of small requests.
//!
//! A search starts at a place that is random between rows, so that they do not collide, and the
//! same for the warps that share a row, so that they meet on one page.

use super::grow::{self, Grown};
use super::index::{Descent, EMPTY, first_from};
use super::{Heap, state};
use crate::class::Class;
use crate::layout::{Cause, PAGE, SEGMENT_PAGES, ZONE_SEGMENTS};
use crate::page::{Header, Tag};
use crate::sys;

/// The segments that a near search looks at.
const PROBES: u32 = 6;

/// Every step but a few clears a stale bit, sees another thread succeed, or sees the heap grow.
const STEPS: u32 = 1 << 20;

/// A page is in no list for a moment while it moves, so empty lists get a few more looks.
const SECOND_LOOKS: u32 = 3;

/// The heap grows so that each row in use can have its own page, until it has this many pages,
/// 128 MiB, and [`SAMPLES`] of them are less than a third full.
const ROOMY: u64 = 2048;
const SAMPLES: u32 = 61;

/// The steps of growth that one row waits for, before it shares a page after all.
const GROWTHS: u32 = 8;

/// What a search ends with.
#[derive(Clone, Copy)]
pub(super) struct Found {
    /// The page's header before the party was added to it. With no page, it has no tag.
    pub(super) old: Header,
    /// One more than the page, or zero.
    pub(super) hint: u32,
}

impl Found {
    pub(super) const NOTHING: Self = Self { old: Header(0), hint: 0 };

    #[inline(always)]
    fn failed(cause: Cause) -> Self {
        Self { old: Header(cause as u64), hint: 0 }
    }

    /// The [`Cause`] of a failure, or zero.
    #[inline(always)]
    pub(super) fn failure(self) -> u32 {
        if self.hint == 0 { self.old.count() } else { 0 }
    }
}

/// Scatters the bits of `x`.
#[inline(always)]
pub(super) fn mix(x: u32) -> u32 {
    let x = (x ^ x >> 15).wrapping_mul(0x9e37_79b1);
    let x = (x ^ x >> 14).wrapping_mul(0x85eb_ca6b);
    x ^ x >> 16
}

/// Looks in a few segments for a page with room, reserves `count` blocks of `class` there, and
/// makes it the row's hint. `tried` is the hint that has just failed.
///
/// The first segment is that of the old page, for locality. The others are at random in the
/// window, and then in twice and four times that, so that the top of the heap is used last.
#[inline(always)]
pub(super) fn near(heap: Heap, class: Class, row: u32, count: u32, tried: u32) -> Found {
    let hint = heap.hint(row, class).load();
    let window = heap.shard(sys::sm()).window().load();
    let mut salt = (tried << 6 | class.0) ^ row << 17;
    // A warp that shares the row may have found a page already.
    let mut page = if hint == tried { None } else { hint.checked_sub(1) };
    // A row's first page is its own, and a large party would leave little of a used one.
    let shares = tried != 0 && 2 * count < class.capacity();
    for probe in u32::from(tried == 0)..PROBES {
        let mut in_empty = false;
        if page.is_none() {
            salt = mix(salt.wrapping_add(1));
            let among = u64::from(window << probe.saturating_sub(1).min(2));
            let at = if probe == 0 { tried - 1 } else { ((u64::from(salt) * among) >> 32) as u32 };
            let first = at / SEGMENT_PAGES * SEGMENT_PAGES;
            let partial = if shares { heap.segment_word(class.0, at / 64).load() } else { 0 };
            let empty = heap.segment_word(EMPTY, at / SEGMENT_PAGES).load();
            let pick = |word| (word != 0).then(|| first + first_from(word, salt));
            page = pick(partial & !empty).filter(|&page| heap.peek(page).room_for(class) >= count);
            in_empty = page.is_none();
            page = page.or_else(|| pick(empty));
        }
        if let Some(found) = page.take().and_then(|at| heap.take(at, class, row, count, in_empty)) {
            return found;
        }
    }
    Found::NOTHING
}

/// Like [`near`], but it finds any page that has room for one block. An `insistent` search looks
/// again and grows the heap before it fails. Each lost race lets it stray further from the others.
#[inline(never)]
pub(super) fn anywhere(class: Class, row: u32, count: u32, tried: u32, insistent: bool) -> Found {
    let heap = Heap::bound();
    let hint = heap.hint(row, class).load();
    if insistent && let Some(found) = own_page(class, row, count, hint) {
        return found;
    }
    let seed = mix(hint << 6 | class.0) ^ row;
    let mut page = if hint == tried { None } else { hint.checked_sub(1) };
    let (mut lost, mut looks, mut epoch, mut in_empty) = (0u32, 0, 0, false);

    for step in 0..STEPS {
        if let Some(page) = page.take() {
            if let Some(found) = heap.take(page, class, row, count, in_empty) {
                return found;
            }
            lost += 1;
        }
        let own = mix(sys::sm() << 12 | sys::warp_slot() << 5 | sys::lane()).wrapping_add(step);
        let salt = mix(seed ^ (own & !(u32::MAX << (lost.saturating_sub(1) * 2).min(17))) << 14);
        let window = heap.shard(sys::sm()).window().load() / SEGMENT_PAGES;
        let frontier = state!(heap, growth.frontier).load() as u32;
        let zones = frontier.div_ceil(ZONE_SEGMENTS * SEGMENT_PAGES);
        let segment = match heap.descend(class.0, zones, window, salt >> 6) {
            Descent::Segment(segment) => segment,
            Descent::Stale => continue,
            Descent::Nothing if !insistent => break,
            Descent::Nothing if looks < SECOND_LOOKS => {
                epoch = grow::epoch(heap);
                sys::pause(500 << looks);
                looks += 1;
                continue;
            }
            Descent::Nothing => match grow::grow(epoch, 1, false) {
                Grown::Failed(cause) => return Found::failed(cause),
                _ => {
                    looks = 0;
                    continue;
                }
            },
        };
        let partial = heap.segment_word(class.0, segment).load();
        let empty = heap.segment_word(EMPTY, segment).load();
        if partial | empty == 0 {
            heap.refile_segment(class.0, segment);
            continue;
        }
        // Memory is getting scarce, so share a page before cutting a new one.
        let bit = first_from(if partial == 0 { empty } else { partial }, salt);
        in_empty = empty >> bit & 1 != 0;
        page = Some(segment * SEGMENT_PAGES + bit);
    }
    Found::failed(Cause::Full)
}

/// Grows the heap for a row that has no page. Rows that must share pages lose races, and
/// their tickets meet live blocks, which is many times slower.
#[inline(never)]
fn own_page(class: Class, row: u32, count: u32, hint: u32) -> Option<Found> {
    let heap = Heap::bound();
    if hint != 0 && heap.peek(hint - 1).tag() == Tag::of(class) {
        return None;
    }
    for _ in 0..GROWTHS {
        let (epoch, mapped) = (grow::epoch(heap), state!(heap, growth.mapped).load());
        if mapped >= state!(heap, config.limit).load() || (mapped >= ROOMY && is_sparse(heap)) {
            break;
        }
        let found = near(heap, class, row, count, 0);
        if found.hint != 0 {
            return Some(found);
        }
        if let Grown::Failed(_) = grow::grow(epoch, 1, false) {
            break;
        }
    }
    None
}

#[inline(always)]
fn is_sparse(heap: Heap) -> bool {
    // Acquire: pairs with the courier's release, after it wrote the records.
    let stride = state!(heap, growth.frontier).acquire() as u32 / SAMPLES;
    let live: u64 = (0..SAMPLES).map(|sample| heap.peek(sample * stride).live_bytes()).sum();
    3 * live < u64::from(SAMPLES) * PAGE
}

impl Heap {
    /// Adds `count` to a page if it has room for a block of `class`, recutting it if it is empty,
    /// and makes it the row's hint. If it has none, refiles it.
    #[inline(always)]
    fn take(self, page: u32, class: Class, row: u32, count: u32, in_empty: bool) -> Option<Found> {
        let mut old = self.peek(page);
        // The swap acquires the fence in `free`, for the blocks of the page's last class.
        let was_empty = old.count() == 0;
        if was_empty && self.header(page).claim(old.0, Header::new(Tag::of(class), count).0) {
            old = Header::new(Tag::of(class), 0);
        } else {
            // Whoever won the swap may want the same class.
            let hopeful = was_empty || old.room_for(class) > 0;
            if hopeful {
                old = self.reserve(page, count);
            }
            if old.room_for(class) == 0 {
                if hopeful {
                    self.lower_count(page, count);
                }
                self.refile(if in_empty { EMPTY } else { class.0 }, page);
                return None;
            }
        }
        self.hint(row, class).store(page + 1);
        if in_empty || was_empty {
            if old.room_for(class) > count {
                self.file_page(class.0, page);
            }
            self.unfile_held(page);
        }
        Some(Found { old, hint: page + 1 })
    }
}
