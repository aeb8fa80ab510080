//! Gives a party the page that a search has come upon, and makes that its row's hint.

use super::Heap;
use super::index::{EMPTY, KEPT, band_of};
use super::small::CHANCE_LANES;
use crate::class::Class;
use crate::layout::Cause;
use crate::page::{Header, PageHint, Tag};
use crate::sys;

/// A launch of this many threads fills half of a large GPU.
const WIDE_THREADS: u64 = 1 << 17;

#[inline(always)]
pub(super) fn is_wide_launch() -> bool {
    let volume = |[x, y, z]: [u32; 3]| x.wrapping_mul(y).wrapping_mul(z);
    u64::from(volume(sys::grid_size())) * u64::from(volume(sys::block_size())) >= WIDE_THREADS
}

/// Whether a hint names a page that is to be used. A wide launch uses those of any band: its rows
/// would otherwise all search at once, for as many pages as they had.
#[inline(always)]
pub(super) fn counts(hint: PageHint, top_band: u32) -> bool {
    !hint.is_none() & (is_wide_launch() | (band_of(hint.assume_page()) <= top_band))
}

/// Whether an empty page is one that `count` lanes may take at first sight. With mixed sizes it must
/// be no other class's: small blocks that live long would pin one such page after another, and the
/// heap would grow for the classes that had lost them.
#[inline(always)]
pub(super) fn suits(empty: Header, class: Class, count: u32) -> bool {
    count > CHANCE_LANES || (empty.tag() == Tag::of(class)) | (empty.tag() == Tag::FRESH)
}

/// A segment's word of a `list` of empty pages, or only those that [`suits`] favours if it has any.
/// A page that has emptied is still in its class's list.
#[inline(always)]
pub(super) fn empty_pages(heap: Heap, wanted: Wanted, list: u32, segment: u32) -> u64 {
    let (class, _, count) = wanted.get();
    let [all, own] = [list, class.0].map(|list| heap.segment_word(list, segment).load());
    if (count <= CHANCE_LANES) & (all & own != 0) { all & own } else { all }
}

/// What a party wants, in one register: its row, over a byte of class and a byte of how many.
#[derive(Clone, Copy)]
pub(super) struct Wanted(u32);

impl Wanted {
    #[inline(always)]
    pub(super) fn new(class: Class, row: u32, count: u32) -> Self {
        Self(row << 16 | class.0 << 8 | count)
    }

    /// The class, the row and the count. Each call works them out anew: a search that kept all that
    /// follows from them would run out of registers.
    #[inline(always)]
    pub(super) fn get(self) -> (Class, u32, u32) {
        let word = sys::forget(self.0);
        (Class(word >> 8 & 0xff), word >> 16, word & 0xff)
    }
}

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
    pub(super) fn failed(cause: Cause) -> Self {
        Self { old: Header(cause as u64), hint: PageHint::NONE }
    }

    /// The [`Cause`] of a failure, or zero.
    #[inline(always)]
    pub(super) fn failure(self) -> u32 {
        if self.hint.is_none() { self.old.count() } else { 0 }
    }
}

/// Where a search came upon a page: a list of the index, or one of the constants.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Source(pub(super) u32);

impl Source {
    pub(super) const HINT: Self = Self(KEPT + 1);
    /// The class's home, which becomes no hint.
    pub(super) const HOME: Self = Self(KEPT + 2);

    #[inline(always)]
    fn lists_empty_pages(self) -> bool {
        matches!(self.0, EMPTY | KEPT)
    }
}

/// A page to try, with its header as it was a moment ago.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) page: u32,
    pub(super) header: Header,
    pub(super) source: Source,
    /// Whether to cut it anew if it is empty, even if it has the right class.
    pub(super) recuts: bool,
}

/// Leaves a page that had no room: takes back `count`, and refiles it if `source` is a list.
#[inline(never)]
fn leave(page: u32, count: u32, source: Source) {
    if count > 0 {
        Heap::bound().give_back(page, count);
    }
    if source.0 <= KEPT {
        Heap::bound().refile(source.0, page);
    }
}

impl Heap {
    #[inline(always)]
    pub(super) fn candidate(self, page: u32, source: Source) -> Candidate {
        Candidate { page, header: self.peek(page), source, recuts: source.lists_empty_pages() }
    }

    /// Adds the party to a page if that is empty or has room for a block of its class, and makes it
    /// the row's hint. If it has none, refiles it.
    #[inline(always)]
    pub(super) fn take(self, wanted: Wanted, candidate: Candidate) -> Option<Found> {
        let (class, row, count) = wanted.get();
        let Candidate { page, header: mut old, source, recuts } = candidate;
        let kept = if source == Source::HOME { 0 } else { Header::KEPT };
        let cuts = old.count() == 0 && (recuts || old.tag() != Tag::of(class));
        // The swap acquires the fence in `free`, for the blocks of the page's last class.
        if cuts && self.header(page).claim(old.0, Header::new(Tag::of(class), count).0 | kept) {
            self.unfile_recut(page, old, class);
            old = Header(Header::new(Tag::of(class), 0).0 | kept);
        } else {
            // Whoever won the swap may want the same class.
            let hopeful = cuts || old.room_for(class) > 0;
            if hopeful {
                old = self.reserve(page, count);
            }
            if old.room_for(class) == 0 {
                // A page that another has just cut is about to leave the list.
                leave(
                    page,
                    if hopeful { count } else { 0 },
                    if cuts { Source::HINT } else { source },
                );
                return None;
            }
        }
        let mut earlier = PageHint::NONE;
        if kept != 0 && source != Source::HINT {
            earlier = self.keep(row, class, page, old);
        }
        if cuts || source.lists_empty_pages() {
            self.unfile_held(if source.0 == KEPT { KEPT } else { EMPTY }, page);
            if old.room_for(class) > count {
                self.file_page(class.0, page);
            }
        }
        self.let_go(earlier, page);
        Some(Found { old, hint: PageHint::of(page) })
    }

    /// Makes a page the hint of `row`, and returns the earlier one. It is a swap, since another warp
    /// of the row may have found another page at the same moment. Like all advice, it is relaxed.
    #[inline(always)]
    pub(super) fn swap_hint(self, row: u32, class: Class, page: u32) -> PageHint {
        PageHint(self.hint_word(row, class).swap(PageHint::of(page).0))
    }

    /// Stops keeping the `earlier` hint's page. It comes last, so that nothing waits for the swap.
    #[inline(always)]
    pub(super) fn let_go(self, earlier: PageHint, page: u32) {
        if let Some(earlier) = earlier.page().filter(|it| *it != page) {
            self.header(earlier).and(!Header::KEPT);
        }
    }

    /// [`swap_hint`](Self::swap_hint), for a page that may not be kept yet or be above the top band.
    #[inline(always)]
    fn keep(self, row: u32, class: Class, page: u32, old: Header) -> PageHint {
        let earlier = self.swap_hint(row, class, page);
        if !old.is_kept() {
            self.header(page).or(Header::KEPT);
        }
        let word = self.shard(sys::sm()).top_band();
        if !is_wide_launch() && band_of(page) > 0 && band_of(page) > word.load() {
            word.store(band_of(page));
        }
        earlier
    }
}
