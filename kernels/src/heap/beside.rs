//! The quickest search: an empty page in the segment of the one that has just filled.
//!
//! It makes one try and calls nothing, so it saves half as many registers as the probes do. What it
//! cannot serve goes on to those.

use super::Heap;
use super::index::{EMPTY, any_bit, first_from};
use super::salt::mix;
use super::small::BUSY_LANES;
use super::take::{Found, Wanted, empty_pages, is_wide_launch, suits};
use crate::layout::SEGMENT_PAGES;
use crate::page::{Header, PageHint, Tag};

/// What a party's leader sees around a page.
#[derive(Clone, Copy)]
pub(super) struct Surroundings {
    hint: PageHint,
    empty_pages: u64,
}

impl Surroundings {
    pub(super) const UNSEEN: Self = Self { hint: PageHint::NONE, empty_pages: 0 };

    /// Of the page that has been `tried`.
    #[inline(always)]
    pub(super) fn of(heap: Heap, wanted: Wanted, tried: PageHint) -> Self {
        let (class, row, _) = wanted.get();
        let hint = heap.hint(row, class);
        let segment = tried.assume_page() / SEGMENT_PAGES;
        Self { hint, empty_pages: empty_pages(heap, wanted, EMPTY, segment) }
    }

    /// Adds the party to a page, which may turn out to have no room. Only a wide launch takes an
    /// empty one here, since it need not be a low one.
    #[inline(always)]
    pub(super) fn search(self, heap: Heap, wanted: Wanted, tried: PageHint) -> Found {
        let (Self { hint, empty_pages }, (class, row, count)) = (self, wanted.get());
        // A warp that shares the row may have found a page already, unless each fills its own.
        if hint != tried && !hint.is_none() && count < class.capacity() {
            return Found { hint, old: heap.reserve(hint.assume_page(), count) };
        }
        if empty_pages == 0 || !is_wide_launch() {
            return Found::NOTHING;
        }
        // The warps of a row are to choose alike, though the word changes between their looks. A
        // busy party has few others in its row, and must rather miss those of other rows.
        let salt = mix((tried.0 << 6 | class.0) ^ row << 17);
        let bit = match count > BUSY_LANES {
            true => any_bit(empty_pages, salt),
            false => first_from(empty_pages, salt),
        };
        let page = tried.assume_page() / SEGMENT_PAGES * SEGMENT_PAGES + bit;
        let seen = heap.peek(page);
        if !suits(seen, class, count) || seen.count() != 0 && seen.room_for(class) == 0 {
            return Found::NOTHING;
        }
        take(heap, wanted, page, seen)
    }
}

/// [`Heap::take`] for a page of the empty list, but the party's lanes take back a count that got
/// them nothing.
#[inline(always)]
fn take(heap: Heap, wanted: Wanted, page: u32, seen: Header) -> Found {
    let (class, _, count) = wanted.get();
    let cut = Header::new(Tag::of(class), count).0 | Header::KEPT;
    // The swap acquires the fence in `free`, for the blocks of the page's last class.
    if seen.count() != 0 || !heap.header(page).claim(seen.0, cut) {
        return Found { old: heap.reserve(page, count), hint: PageHint::of(page) };
    }
    let (class, row, count) = wanted.get();
    heap.unfile_recut(page, seen, class);
    let earlier = heap.swap_hint(row, class, page);
    heap.unfile_held(EMPTY, page);
    if count < class.capacity() {
        heap.file_page(class.0, page);
    }
    heap.let_go(earlier, page);
    Found { old: Header::new(Tag::of(wanted.get().0), 0), hint: PageHint::of(page) }
}
