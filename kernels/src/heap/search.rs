//! Finds a page with room for a party of small requests.
//!
//! A search starts at a place that is random between rows, so that they do not collide, and the
//! same for the warps that share a row, so that they meet on one page. "Hints are relaxed" in
//! `docs/design.md` says why its loads need not acquire.

use super::grow::{self, Grown};
use super::index::{Descent, EMPTY, first_from};
use super::policy::has_room_to_spare;
use super::{Heap, state};
use crate::class::Class;
use crate::layout::{Cause, SEGMENT_PAGES, ZONE_SEGMENTS};
use crate::page::{Header, PageHint, Tag};
use crate::sys;

/// The segments that a near search looks at.
const PROBES: u32 = 7;

/// The first probes pass other classes' empty pages by. A class that took those while it had room
/// elsewhere would leave a few long-lived blocks on each, and the heap would grow for the others.
const CHOOSY_PROBES: u32 = 4;

/// Every step but a few clears a stale bit, sees another thread succeed, or sees the heap grow.
const STEPS: u32 = 1 << 20;

/// A page is in no list for a moment while it moves, so empty lists get a few more looks.
const SECOND_LOOKS: u32 = 3;

/// The nanoseconds before the first of those. Each later one waits twice as long.
const LOOK_PAUSE: u32 = 500;

/// Probes go round the first window, the second, and the last two together.
const STRETCHES: u32 = 3;

/// Odd, so that each of an SM's 64 warps starts at another page of a segment.
const WARP_STRIDE: u32 = 23;

/// Each lost race but the first lets two more bits of a thread's own into its salt, up to these.
const MOST_OWN_BITS: u32 = 17;

/// What a search ends with.
#[derive(Clone, Copy)]
pub(super) struct Found {
    /// The page's header before the party was added to it. With no page, it has no tag, so
    /// that it offers no room, and its count is the [`failure`](Self::failure).
    pub(super) old: Header,
    pub(super) hint: PageHint,
}

impl Found {
    pub(super) const NOTHING: Self = Self { old: Header(0), hint: PageHint::NONE };

    #[inline(always)]
    fn failed(cause: Cause) -> Self {
        Self { old: Header(cause as u64), hint: PageHint::NONE }
    }

    /// The [`Cause`] of a failure, or zero.
    #[inline(always)]
    pub(super) fn failure(self) -> u32 {
        if self.hint.is_none() { self.old.count() } else { 0 }
    }
}

/// Scatters the bits of `x`. The multipliers are odd, so no two values meet.
#[inline(always)]
pub(super) fn mix(x: u32) -> u32 {
    let x = (x ^ x >> 15).wrapping_mul(0x9e37_79b1);
    let x = (x ^ x >> 14).wrapping_mul(0x85eb_ca6b);
    x ^ x >> 16
}

/// A number that no other running thread has: an SM has at most 128 warps, of 32 lanes.
#[inline(always)]
pub(super) fn thread_seed() -> u32 {
    sys::sm() << 12 | sys::warp_slot() << 5 | sys::lane()
}

/// Looks in a few segments for a page with room, reserves `count` blocks of `class` there, and
/// makes it the row's hint. `tried` is the hint that has just failed.
///
/// The first segment is that of the old page, for locality. The others are at random, in ever
/// higher stretches of the heap, so that its top is used last.
#[inline(always)]
pub(super) fn near(heap: Heap, class: Class, row: u32, count: u32, tried: PageHint) -> Found {
    // A warp that shares the row may have found a page already, unless each party fills its own.
    let hint = if count < class.capacity() { heap.hint_word(row, class).load() } else { tried.0 };
    let hint = PageHint(hint);
    let mut page = if hint == tried { None } else { hint.page() };
    let mut salt = (tried.0 << 6 | class.0) ^ row << 17;
    // A row's first page is its own, and a large party would leave little of a used one.
    let shares = !tried.is_none() && 2 * count < class.capacity();
    for probe in u32::from(tried.is_none())..PROBES {
        let mut in_empty = false;
        if page.is_none() {
            salt = mix(salt.wrapping_add(1));
            let at = if probe == 0 {
                tried.assume_page()
            } else {
                heap.spot((probe - 1) % STRETCHES, salt)
            };
            let first = at / SEGMENT_PAGES * SEGMENT_PAGES;
            let partial =
                if shares { heap.segment_word(class.0, at / SEGMENT_PAGES).load() } else { 0 };
            let empty = heap.segment_word(EMPTY, at / SEGMENT_PAGES).load();
            let pick = |word, salt| (word != 0).then(|| first + first_from(word, salt));
            // A used page may have room for only a few warps, so each looks at another.
            let used = pick(partial & !empty, salt.wrapping_add(sys::warp_slot() * WARP_STRIDE));
            page = used.filter(|&page| heap.peek(page).room_for(class) >= count);
            in_empty = page.is_none();
            let suits = |tag| tag == Tag::of(class) || tag == Tag::FRESH;
            let choosy = shares && probe < CHOOSY_PROBES;
            page = page
                .or_else(|| pick(empty, salt).filter(|&at| !choosy || suits(heap.peek(at).tag())));
        }
        if let Some(found) = page.take().and_then(|at| heap.take(at, class, row, count, in_empty)) {
            return found;
        }
    }
    Found::NOTHING
}

#[inline(never)]
fn near_again(class: Class, row: u32, count: u32, tried: PageHint) -> Found {
    near(Heap::bound(), class, row, count, tried)
}

/// Like [`near`], but it finds any page that has room for one block. An `insistent` search looks
/// again and grows the heap before it fails. Each lost race lets it stray further from the others.
#[inline(never)]
pub(super) fn anywhere(
    class: Class,
    row: u32,
    count: u32,
    tried: PageHint,
    insistent: bool,
) -> Found {
    let heap = Heap::bound();
    // The last page that the party found had room for only some of it.
    if !tried.is_none()
        && let found @ Found { hint: PageHint(1..), .. } = near_again(class, row, count, tried)
    {
        return found;
    }
    let hint = heap.hint(row, class);
    // Memory is getting scarce, so share a page before cutting a new one, unless this row is to
    // have its own: it then looks only for empty pages, until the heap will grow no more.
    let has_no_page =
        insistent && (hint.is_none() || heap.peek(hint.assume_page()).tag() != Tag::of(class));
    let mut shares = !(has_no_page && has_room_to_spare(hint.is_none()));
    let mut list = if shares { class.0 } else { EMPTY };
    let seed = mix(hint.0 << 6 | class.0) ^ row;
    let (mut lost, mut looks, mut epoch, mut seen) = (0u32, 0, 0, PageHint::NONE);

    for step in 0..STEPS {
        // A warp that shares the row may have found a page meanwhile.
        let latest = heap.hint(row, class);
        if core::mem::replace(&mut seen, latest) != latest
            && let Some(page) = latest.page()
            && let Some(found) = heap.take(page, class, row, count, false)
        {
            return found;
        }
        let own = mix(thread_seed()).wrapping_add(step);
        let own_bits = (lost.saturating_sub(1) * 2).min(MOST_OWN_BITS);
        let salt = mix(seed ^ (own & !(u32::MAX << own_bits)) << 14);
        let window = heap.shard(sys::sm()).window().load() / SEGMENT_PAGES;
        let frontier = state!(heap, growth.frontier).load() as u32;
        let zones = frontier.div_ceil(ZONE_SEGMENTS * SEGMENT_PAGES);
        match heap.descend(list, zones, window, salt) {
            Descent::Page(page) => match heap.take(page, class, row, count, list == EMPTY) {
                Some(found) => return found,
                None => lost += 1,
            },
            Descent::Stale => {}
            Descent::Nothing if list != EMPTY => list = EMPTY,
            Descent::Nothing if !insistent => break,
            Descent::Nothing => {
                if looks < SECOND_LOOKS {
                    epoch = grow::epoch(heap);
                    sys::pause(LOOK_PAUSE << looks);
                    looks += 1;
                } else {
                    match grow::grow(epoch, 1, false) {
                        Grown::Failed(cause) if shares => return Found::failed(cause),
                        Grown::Failed(_) => shares = true,
                        _ => shares = shares || !has_room_to_spare(hint.is_none()),
                    }
                    looks = 0;
                }
                list = if shares { class.0 } else { EMPTY };
            }
        }
    }
    Found::failed(Cause::Full)
}

impl Heap {
    /// A page in the window, in the second window, or in the third and fourth: `stretch` says.
    #[inline(always)]
    fn spot(self, stretch: u32, salt: u32) -> u32 {
        let len = self.shard(sys::sm()).window().load() << (stretch / 2);
        len * stretch.min(1) + ((u64::from(salt) * u64::from(len)) >> 32) as u32
    }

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
        self.set_hint(row, class, page);
        if in_empty || was_empty {
            if old.room_for(class) > count {
                self.file_page(class.0, page);
            }
            self.unfile_held(page);
        }
        Some(Found { old, hint: PageHint::of(page) })
    }
}
