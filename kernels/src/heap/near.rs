//! The quick searches for a page: the class's home, and a few probes of the index.
//!
//! A probe goes to a place that is random between rows, so that they do not collide, and the same
//! for the warps that share a row, so that they meet on one page. "Hints are relaxed" in
//! `docs/design.md` says why its loads need not acquire.

use super::index::{COLUMNS, EMPTY, KEPT, first_from};
use super::salt::mix;
use super::small::CHANCE_LANES;
use super::take::{Candidate, Found, Source, Wanted, counts, is_wide_launch, suits};
use super::{Heap, policy};
use crate::layout::{SEGMENT_PAGES, ZONE_SEGMENTS};
use crate::page::{Header, PageHint, Tag};
use crate::sys;

/// A party is light if it is one that met by chance, or if a page holds this many like it.
const LIGHT_PARTIES: u32 = 16;

/// Each class has a home for every so many segments of the heap, up to so many homes.
const SEGMENTS_PER_HOME: u32 = 4;
const MOST_HOMES: u32 = 16;

/// The pages that a search tries. Each multiplies the executions of a loom model.
const PROBES: u32 = if cfg!(loom) { 1 } else { 8 };

/// The first probes take only an empty page that [`suits`], if the class may have room elsewhere.
const CHOOSY_PROBES: u32 = if cfg!(loom) { 0 } else { 2 };

/// The bands over which a wide launch spreads its first probes, and those that it adds for parties
/// that take a whole page, and so search every time. Each later probe adds one.
const WIDE_BANDS: u32 = 4;
const BANDS_PER_PAGE: u32 = 12;

/// After this many columns with no empty page, the probes look for kept ones.
const BARE_COLUMNS: u32 = 2;

/// A heap of one band is running low if a segment has fewer empty pages than this.
const LOW_PAGES: u32 = SEGMENT_PAGES / 4;

/// Odd, so that each of an SM's 64 warps starts at another page of a segment.
const WARP_STRIDE: u32 = 23;

/// Tries the row's hint if that is not the one `tried`, and else the class's home.
///
/// Many rows share a home until the class proves busy, by making as many reservations as the page
/// has slots. So a few blocks of many sizes stay at the bottom of the heap. A row that has lost its
/// page may start that trial again.
#[inline(never)]
pub(super) fn go_home(wanted: Wanted, tried: PageHint) -> Found {
    let (heap, (class, row, count)) = (Heap::bound(), wanted.get());
    let (hint, shard) = (heap.hint(row, class), heap.shard(sys::sm()));
    let (top_band, segments) = (shard.top_band().load(), heap.segments());
    let homes = 1 << sys::highest((segments / SEGMENTS_PER_HOME).clamp(1, MOST_HOMES));
    let (mut page, mut source) = (class.0 * homes + (row & (homes - 1)), Source::HOME);
    if hint != tried && counts(hint, top_band) {
        (page, source) = (hint.assume_page(), Source::HINT);
    } else {
        if let Some(page) = hint.page() {
            if hint != tried {
                heap.header(page).and(!Header::KEPT);
            }
            heap.hint_word(row, class).store(PageHint::NONE.0);
        }
        // A heap's only segment may be too short for the homes.
        let is_light = count <= CHANCE_LANES || count * LIGHT_PARTIES <= class.capacity();
        if !is_light || segments < 2 {
            return Found::NOTHING;
        }
    }
    let header = heap.peek(page);
    let is_on_trial = header.ticket() < class.capacity() || header.tag() != Tag::of(class);
    let recuts = source == Source::HOME && header.count() == 0 && !hint.is_none();
    if source == Source::HOME && !is_on_trial && !recuts {
        return Found::NOTHING;
    }
    heap.take(wanted, Candidate { page, header, source, recuts }).unwrap_or(Found::NOTHING)
}

/// Tries a few pages, and reserves blocks in the first that has room. `tried` is the hint that has
/// just failed, and `segments` are the heap's.
///
/// Each probe looks at a used page of the class and at an empty one, from one column of their lists.
/// The empty one is in a low band, so that the top of the heap is used last. The used one wins if it
/// is half empty and is no other row's. Where empty pages are scarce, less will do.
///
/// The loads of each step go out together, since each costs a trip to L2. Those that are not needed
/// go to segment zero, which costs fewer registers than a branch.
#[inline(always)]
pub(super) fn probe(heap: Heap, wanted: Wanted, tried: PageHint, segments: u32) -> Found {
    let (class, row, _) = wanted.get();
    let (mut seen, mut salt) = (tried, (tried.0 << 6 | class.0) ^ row << 17);
    let (mut zone, mut bare_columns, mut is_low, mut found) = (0, 0, false, Found::NOTHING);
    for probe in 0..PROBES {
        // The column takes six bits of the salt, and each of two bands and a page a byte.
        salt = mix(salt.wrapping_add(1));
        let (class, row, count) = wanted.get();
        let list = if bare_columns >= BARE_COLUMNS { KEPT } else { EMPTY };
        let column = salt % COLUMNS * segments.min(COLUMNS) / COLUMNS;
        let hint = heap.hint(row, class);
        let [empty, used] = [list, class.0].map(|list| heap.column(list, zone, column));
        let is_last_zone = (zone + 1) * ZONE_SEGMENTS >= segments;
        let is_scarce = (list == KEPT) | (empty.bands == 0) & is_last_zone;
        // Large parties do not meet then, since a used page has room for only a few of them.
        let parts = is_scarce & (count > CHANCE_LANES);

        // A warp that shares the row may have found a page already.
        let is_news = (core::mem::replace(&mut seen, hint) != hint) & !hint.is_none() & !parts;
        let candidate = if is_news {
            heap.candidate(hint.assume_page(), Source::HINT)
        } else {
            let empty_segment = empty.segment(bands(wanted, probe), salt >> 14);
            let used_segment = used.segment(u64::BITS, salt >> 6);
            let empty_word = heap.segment_word(list, empty_segment.unwrap_or(0)).load();
            let used_word = heap.segment_word(class.0, used_segment.unwrap_or(0)).load();
            // The last empty pages are slow to find, so the heap grows before it is down to those.
            let is_last_band = is_last_zone & (empty.bands & empty.bands.wrapping_sub(1) == 0);
            is_low |= is_scarce
                | is_last_band & ((segments > COLUMNS) | (empty_word.count_ones() < LOW_PAGES));

            let own = if parts { sys::warp_slot() * WARP_STRIDE } else { 0 };
            let empty_page = pick(empty_segment, empty_word, salt >> 24);
            let used_page = pick(used_segment, used_word, (salt >> 24) + own);
            let [empty_header, header] =
                [empty_page, used_page].map(|page| heap.peek(page.page().unwrap_or(0)));

            let (class, _, count) = wanted.get();
            let halvings = if is_scarce { 1 + probe / 2 } else { 1 };
            let least = if parts { count } else { count.max(class.capacity() >> halvings) };
            let is_anothers = !is_scarce & (header.is_kept() | (header.count() == 0));
            if !used_page.is_none() & !is_anothers & (header.room_for(class) >= least) {
                Candidate {
                    page: used_page.assume_page(),
                    header,
                    source: Source(class.0),
                    recuts: false,
                }
            } else if let Some(page) = empty_page.page() {
                let is_choosy = (0..CHOOSY_PROBES).contains(&probe);
                if is_choosy && used.bands != 0 && !suits(empty_header, class, count) {
                    continue;
                }
                Candidate { page, header: empty_header, source: Source(list), recuts: true }
            } else {
                match empty_segment {
                    Some(segment) => unfile_segment(list, segment),
                    None if is_last_zone => (zone, bare_columns) = (0, bare_columns + 1),
                    None => zone += 1,
                }
                continue;
            }
        };
        if let Some(taken) = heap.take(wanted, candidate) {
            found = taken;
            break;
        }
    }
    if is_low && policy::is_review_due(heap) {
        policy::review();
    }
    found
}

/// How many bands a probe may choose from. The more rows search at once, the more they need in
/// order not to collide. A launch that is not wide keeps to one, which leaves the most to trim.
#[inline(always)]
fn bands(wanted: Wanted, probe: u32) -> u32 {
    let (class, _, count) = wanted.get();
    let for_size = (count * BANDS_PER_PAGE) >> sys::highest(class.capacity());
    if is_wide_launch() { WIDE_BANDS + for_size + probe } else { 1 }
}

/// A page of a segment's `word`, if there is a segment and it has one.
#[inline(always)]
fn pick(segment: Option<u32>, word: u64, from: u32) -> PageHint {
    let page = segment.filter(|_| word != 0).map(|it| it * SEGMENT_PAGES + first_from(word, from));
    page.map_or(PageHint::NONE, PageHint::of)
}

#[inline(never)]
fn unfile_segment(list: u32, segment: u32) {
    Heap::bound().unfile_segment(list, segment);
}
