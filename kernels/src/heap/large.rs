//! Blocks of several pages: runs, each page of which holds a count of one.

use super::grow::{self, Grown};
use super::index::{EMPTY, first_from};
use super::search::{mix, thread_seed};
use super::{Heap, state};
use crate::layout::{Cause, SEGMENT_PAGES};
use crate::page::{Header, Tag};
use crate::sys::{self, Order::Acquire};

/// Segments tried at random before the whole heap is scanned.
const GUESSES: u32 = 12;

/// The guesses reach one window further after each of this many.
const GUESSES_PER_WINDOW: u32 = 4;

/// Every scan but the last few lost a run to another thread, or saw the heap grow.
const SCANS: u32 = 1 << 12;

/// A scan that lost a race pauses for up to this many nanoseconds, at random, so that the losers
/// part.
const LONGEST_BACKOFF: u32 = 4096;

/// Why a scan got no run.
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
fn run_starts(mut word: u64, len: u32) -> u64 {
    let mut have = 1;
    while have < len {
        let step = have.min(len - have);
        word &= word >> step;
        have += step;
    }
    word
}

/// Returns the first of `pages` pages, which are at least two and within the heap's limit.
#[inline(always)]
pub(super) fn allocate(pages: u32) -> Result<u32, Cause> {
    let heap = Heap::bound();
    let first = match guess(heap, pages) {
        Some(first) => first,
        None => scan_or_grow(pages)?,
    };
    // Whoever frees the block was handed its address, and so sees this.
    heap.run_pages(first).store(pages.into());
    Ok(first)
}

/// Tries segments at random, so that many threads do not fight over the lowest run.
#[inline(always)]
fn guess(heap: Heap, pages: u32) -> Option<u32> {
    if pages > SEGMENT_PAGES / 2 {
        return None;
    }
    let window = heap.shard(sys::sm()).window().load();
    let mut salt = thread_seed();
    for tries in 0..GUESSES {
        salt = mix(salt + 1) >> 1;
        // The window is at most a quarter of the heap, so three times it is in range.
        let among = window * (1 + tries / GUESSES_PER_WINDOW);
        let segment = ((u64::from(salt) * u64::from(among)) >> 31) as u32 / SEGMENT_PAGES;
        let starts = run_starts(heap.segment_word(EMPTY, segment).load(), pages);
        if starts != 0 {
            // Only the start of a gap, so that a run never splits one in two.
            let first = segment * SEGMENT_PAGES + first_from(starts & !(starts << 1), salt % 64);
            if claim_run(first, pages, Tag::RUN) {
                return Some(first);
            }
        }
    }
    None
}

#[inline(always)]
fn scan_or_grow(pages: u32) -> Result<u32, Cause> {
    let heap = Heap::bound();
    for scans in 0..SCANS {
        let epoch = grow::epoch(heap);
        match scan(heap, pages) {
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

/// Takes the lowest run that it can.
#[inline(always)]
fn scan(heap: Heap, pages: u32) -> Result<u32, Miss> {
    // Acquire: pairs with the courier's release, after it wrote the records.
    let segments = (state!(heap, growth.frontier).acquire() as u32).div_ceil(SEGMENT_PAGES);
    // The empty pages just below the segment.
    let (mut below, mut miss) = (0, Miss::NoRoom);
    for segment in 0..segments {
        let word = heap.segment_word(EMPTY, segment).load();
        let within = if pages <= SEGMENT_PAGES { run_starts(word, pages) } else { 0 };
        let first = if below + word.trailing_ones() >= pages {
            segment * SEGMENT_PAGES - below
        } else if within != 0 {
            segment * SEGMENT_PAGES + within.trailing_zeros()
        } else {
            below = word.leading_ones() + if word == u64::MAX { below } else { 0 };
            continue;
        };
        if claim_run(first, pages, Tag::RUN) {
            return Ok(first);
        }
        (below, miss) = (0, Miss::Raced);
    }
    Err(miss)
}

/// Takes all of `pages` pages from `first`, or none. A [`Tag::RUN`] goes on the first page only.
#[inline(never)]
pub(super) fn claim_run(first: u32, pages: u32, tag: Tag) -> bool {
    let heap = Heap::bound();
    let (mut page, end) = (first, first + pages);
    while page < end {
        // Taking the bits first settles most races with other runs before a header changes.
        // Acquire: as in `refile`.
        let (segment, wanted) = (page / SEGMENT_PAGES, span(page, end));
        let mut got = heap.segment_word(EMPTY, segment).fetch_and(!wanted, Acquire) & wanted;
        let whole = got == wanted;
        while whole && got != 0 {
            let old = heap.peek(page);
            let tag = if tag == Tag::RUN && page != first { Tag::TAIL } else { tag };
            got &= got - 1;
            // The swap acquires the fence in `free` or `release_run`.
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
            release_run(first, page);
            return false;
        }
    }
    true
}

/// Gives back the count that the caller holds on each page of `first..end`.
#[inline(never)]
pub(super) fn release_run(first: u32, end: u32) {
    let heap = Heap::bound();
    // Releases the writes to the pages to whoever takes one next.
    sys::fence();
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

/// Cuts the caller's new `run` down to `pages` pages from `first`.
#[inline(always)]
pub(super) fn shrink(run: core::ops::Range<u32>, first: u32, pages: u32) {
    let heap = Heap::bound();
    if first != run.start {
        heap.retag(first, Tag::TAIL, Tag::RUN);
    }
    heap.run_pages(first).store(pages.into());
    release_run(run.start, first);
    release_run(first + pages, run.end);
}

/// Frees the rest of the run whose first page has been freed, and returns its length.
#[inline(always)]
pub(super) fn free_tail(heap: Heap, first: u32) -> u32 {
    let pages = heap.run_pages(first).load() as u32;
    release_run(first + 1, first + pages);
    pages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_found_where_they_start() {
        assert_eq!(run_starts(0b0111_0110, 2), 0b0011_0010);
        assert_eq!(run_starts(0b0111_0110, 3), 0b0001_0000);
        assert_eq!(run_starts(u64::MAX, 64), 1);
        assert_eq!(run_starts(u64::MAX - 1, 64), 0);
    }

    #[test]
    fn a_span_ends_with_its_segment() {
        assert_eq!(span(66, 69), 0b11100);
        assert_eq!(span(62, 200), 0b11 << 62);
        assert_eq!(span(64, 200), u64::MAX);
    }
}
