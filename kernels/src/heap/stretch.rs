//! Finds, claims and releases empty pages side by side.
//!
//! A stretch starts where a gap does, so that it splits none. Threads that must start apart, in the
//! middle of a wide gap, start at multiples of their length, so that like requests leave no room
//! between them.

use super::grow::{self, Grown};
use super::index::{COLUMNS, EMPTY, KEPT, first_from};
use super::salt::{mix, thread_seed};
use super::{Heap, policy, state};
use crate::layout::{Cause, SEGMENT_PAGES, ZONE_SEGMENTS};
use crate::page::{Header, Tag};
use crate::sys::{self, Order::Acquire};

/// Segments tried at random before the whole heap is scanned, or in a loom model one.
const GUESSES: u32 = if cfg!(loom) { 1 } else { 40 };

/// Two misses double the bands that a guess may reach. A lost race counts as this many.
const RACE_REACH: u32 = 4;

/// Every scan but the last few lost a stretch to another thread, or saw the heap grow.
const SCANS: u32 = 1 << 12;

/// A scan that lost a race pauses for up to this many nanoseconds, at random, so that the losers
/// part.
const LONGEST_BACKOFF: u32 = 4096;

/// Each lost race doubles how many lengths a scan may leap, up to this many.
const LONGEST_LEAP: u32 = 256;

/// Why a scan got no stretch.
enum Miss {
    /// It saw none.
    NoRoom,
    /// Another thread took one first.
    Raced,
}

/// The pages of `first..end` that lie in the segment of `first`, as bits of its word.
#[inline(always)]
fn span(first: u32, end: u32) -> u64 {
    let len = (end - first).min(SEGMENT_PAGES - first % SEGMENT_PAGES);
    u64::MAX >> (64 - len) << (first % SEGMENT_PAGES)
}

#[inline(always)]
fn next_segment(page: u32) -> u32 {
    (page / SEGMENT_PAGES + 1) * SEGMENT_PAGES
}

/// The bits of `word` at which `len` set bits start. `len` is from 1 to 64.
#[inline(always)]
fn starts_of(mut word: u64, len: u32) -> u64 {
    let mut have = 1;
    while have < len {
        let step = have.min(len - have);
        word &= word >> step;
        have += step;
    }
    word
}

/// Returns the first of `pages` pages, which are within the heap's limit. Each is tagged as a run's,
/// and has a count of one. Only an `insistent` search scans the heap and grows it.
#[inline(never)]
pub(super) fn find(pages: u32, insistent: bool) -> Result<u32, Cause> {
    if pages <= SEGMENT_PAGES {
        if let Some(first) = guess(pages) {
            return Ok(first);
        }
        let epoch = grow::epoch(Heap::bound());
        policy::review();
        if grow::epoch(Heap::bound()) != epoch
            && let Some(first) = guess(pages)
        {
            return Ok(first);
        }
    }
    if !insistent {
        return Err(Cause::Full);
    }
    let heap = Heap::bound();
    for scans in 0..SCANS {
        let epoch = grow::epoch(heap);
        match scan(heap, pages, mix(scans ^ thread_seed() << 12)) {
            Ok(first) => return Ok(first),
            Err(Miss::Raced) => sys::pause(mix(scans ^ sys::thread_index()) % LONGEST_BACKOFF),
            Err(Miss::NoRoom) => match grow::grow(epoch, pages, true) {
                Grown::Kept(first) => return Ok(first),
                Grown::Failed(cause) => return Err(cause),
                Grown::LookAgain => {}
            },
        }
    }
    Err(Cause::Full)
}

/// Tries segments at random, so that many threads do not fight over the lowest gap. The first is in
/// the lowest band that has an empty page, and each miss has the next start and reach higher.
#[inline(never)]
fn guess(pages: u32) -> Option<u32> {
    let heap = Heap::bound();
    let (mut salt, mut reach, mut lowest) = (thread_seed(), 0u32, 0);
    for _ in 0..GUESSES {
        salt = mix(salt.wrapping_add(1));
        let segments = heap.segments();
        let bands = 1 << (reach / 2).min(u16::BITS - 1);
        let zones = (bands / u64::BITS).min(segments.div_ceil(ZONE_SEGMENTS));
        let mut column = heap.column(EMPTY, ((salt >> 24) * zones) >> 8, salt % COLUMNS);
        if column.bands == 0 {
            column = heap.other_column(EMPTY, salt % COLUMNS, salt >> 6)?;
        }
        let Some(segment) = column.preferring(lowest).segment(bands, salt >> 14) else { continue };
        let word_of = |segment: u32| heap.segment_word(EMPTY, segment).load();
        let word = word_of(segment);
        let below = if segment > 0 { word_of(segment - 1) } else { 0 };
        let above = if segment + 1 < segments { word_of(segment + 1) } else { 0 };
        if word == 0 {
            heap.unfile_segment(EMPTY, segment);
        }
        match start_in(segment, [below, word, above], pages, salt >> 6) {
            Some(first) if claim_pages(first, pages, Tag::RUN) => return Some(first),
            Some(_) => reach += RACE_REACH,
            None => {
                (reach, lowest) = (reach + 1, segment + if reach % 2 == 0 { 0 } else { COLUMNS })
            }
        }
    }
    None
}

/// Where `pages` empty pages start in `segment`, given its word and its neighbours'.
#[inline(always)]
fn start_in(
    segment: u32,
    [below, mut word, above]: [u64; 3],
    pages: u32,
    salt: u32,
) -> Option<u32> {
    let base = segment * SEGMENT_PAGES;
    if below >> 63 & word != 0 {
        word &= u64::MAX << (base.next_multiple_of(pages.max(1)) - base);
    }
    match (starts_of(word, pages), word.leading_ones()) {
        (0, top) if top > 0 && top + above.trailing_ones() >= pages => Some(base + 64 - top),
        (0, _) => None,
        (starts, _) => Some(base + first_from(starts & !(starts << 1), salt)),
    }
}

/// Takes the lowest stretch that it can, of kept pages too.
#[inline(always)]
fn scan(heap: Heap, pages: u32, salt: u32) -> Result<u32, Miss> {
    // Acquire: pairs with the courier's release, after it wrote the records.
    let frontier = state!(heap, growth.frontier).acquire() as u32;
    // `below` is the empty pages just below the segment.
    let (mut from, mut below, mut leap) = (0, 0, 0);
    while from < frontier {
        let (segment, base) = (from / SEGMENT_PAGES, from / SEGMENT_PAGES * SEGMENT_PAGES);
        let word =
            heap.segment_word(EMPTY, segment).load() | heap.segment_word(KEPT, segment).load();
        let word = word & u64::MAX << (from - base);
        let within = if pages <= SEGMENT_PAGES { starts_of(word, pages) } else { 0 };
        let first = if below + word.trailing_ones() >= pages {
            base - below
        } else if within != 0 {
            base + within.trailing_zeros()
        } else {
            below = word.leading_ones() + if word == u64::MAX { below } else { 0 };
            from = base + SEGMENT_PAGES;
            continue;
        };
        if claim_pages(first, pages, Tag::RUN) {
            return Ok(first);
        }
        (below, leap) = (0, (2 * leap).clamp(1, LONGEST_LEAP));
        from = (first / pages.max(1) + 1 + (mix(salt ^ first) & (leap - 1))).saturating_mul(pages);
    }
    Err(if leap == 0 { Miss::NoRoom } else { Miss::Raced })
}

/// Takes all of `pages` pages from `first`, or none.
#[inline(never)]
pub(super) fn claim_pages(first: u32, pages: u32, tag: Tag) -> bool {
    let heap = Heap::bound();
    let (mut page, end) = (first, first + pages);
    while page < end {
        // Taking the bits first settles most races with other stretches before a header changes.
        let (segment, wanted) = (page / SEGMENT_PAGES, span(page, end));
        // Acquire: as in `refile`.
        let unfile = |list| heap.segment_word(list, segment).fetch_and(!wanted, Acquire) & wanted;
        let has_kept = heap.segment_word(KEPT, segment).load() & wanted != 0;
        let mut got = unfile(EMPTY) | if has_kept { unfile(KEPT) } else { 0 };
        let whole = got == wanted;
        let mut next = if whole { heap.peek(page) } else { Header(0) };
        while whole && got != 0 {
            got &= got - 1;
            // The next header is on its way during this one's swap.
            let old = core::mem::replace(&mut next, heap.peek(page + u32::from(got != 0)));
            // The swap acquires the fence in `free` or `release_pages`.
            if old.count() != 0 || !heap.header(page).claim(old.0, Header::new(tag, 1).0) {
                heap.refile(EMPTY, page);
                break;
            }
            page += 1;
        }
        if page < end.min((segment + 1) * SEGMENT_PAGES) {
            if got != 0 {
                heap.file(EMPTY, segment, got);
            }
            if page > first {
                release_pages(first, page);
            }
            return false;
        }
    }
    true
}

/// Gives back the count that the caller holds on each page of `first..end`, which no block shares.
#[inline(never)]
pub(super) fn release_pages(first: u32, end: u32) {
    let heap = Heap::bound();
    // Releases the writes to the pages to whoever takes one next.
    sys::fence();
    if first >= end {
        return;
    }
    for page in first..end {
        heap.header(page).add(1u64.wrapping_neg());
    }
    // These updates return nothing, so they cannot acquire as a filer should. Instead this
    // releases them to the clearer of any bit that is set below.
    sys::fence();
    let mut page = first;
    while page < end {
        heap.file(EMPTY, page / SEGMENT_PAGES, span(page, end));
        page = next_segment(page);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stretches_are_found_where_they_start() {
        assert_eq!(starts_of(0b0111_0110, 2), 0b0011_0010);
        assert_eq!(starts_of(0b0111_0110, 3), 0b0001_0000);
        assert_eq!(starts_of(u64::MAX, 64), 1);
        assert_eq!(starts_of(u64::MAX - 1, 64), 0);
    }

    #[test]
    fn a_guess_starts_at_a_gap_or_at_a_multiple_of_its_length() {
        const ALL: u64 = u64::MAX;
        assert_eq!(start_in(1, [0, ALL, ALL], 48, 0), Some(64));
        assert_eq!(start_in(1, [ALL, ALL, ALL], 48, 0), Some(96));
        assert_eq!(start_in(1, [ALL, ALL, 0xff], 48, 0), None);
        assert_eq!(start_in(1, [ALL, ALL << 5, 0], 48, 9), Some(69));
    }

    #[test]
    fn a_span_ends_with_its_segment() {
        assert_eq!(span(66, 69), 0b11100);
        assert_eq!(span(62, 200), 0b11 << 62);
        assert_eq!(span(64, 200), u64::MAX);
    }
}
