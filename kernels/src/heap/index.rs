//! Lists of the pages that may have room: one of empty pages, and one for each class.
//!
//! A list is a three-level bitmap. A segment's word has a bit for each page, a column's word has
//! a bit for every 64th segment of a zone, and the zone's root has a bit for each column.
//!
//! A set bit proves nothing; the header decides. But once all threads are done:
//!
//! - an empty page is in [`EMPTY`], and a page with room is there or in its class's list;
//! - a word that is not zero has its bit set in the level above.
//!
//! That holds because of one handshake, at every level. A *filer* changes the lower word with an
//! acquiring update and then sets the upper bit. A *clearer* clears the upper bit and then reads
//! the lower word with a releasing update. If the clearer's update is the later one, it sees the
//! change and sets the bit again. If it is the earlier one, the filer acquires it, so the set
//! follows the clear. The dear half, the release, falls to the rarer clearer.

use super::Heap;
use crate::class::Class;
use crate::layout::{SEGMENT_PAGES, ZONE_SEGMENTS};
use crate::page::Header;
use crate::sys::Order::{Acquire, Release};

/// The list of empty pages. A class's list has the class's number.
pub(crate) const EMPTY: u32 = Class::COUNT;

/// The columns of a zone. Neighbouring segments are in different ones, so that their filers do not
/// queue on one word.
pub(super) const COLUMNS: u32 = 64;

/// A zone's root is stored as one more column.
pub(super) const ROOT: u32 = COLUMNS;

/// A segment's zone, and its column there.
#[inline(always)]
pub(super) fn column_of(segment: u32) -> (u32, u32) {
    (segment / ZONE_SEGMENTS, segment % COLUMNS)
}

/// A segment's bit in its column's word.
#[inline(always)]
pub(super) fn column_bit(segment: u32) -> u64 {
    1 << (segment / COLUMNS % u64::BITS)
}

/// The segment that a bit of a column's word stands for.
#[inline(always)]
pub(super) fn segment_at(zone: u32, column: u32, bit: u32) -> u32 {
    zone * ZONE_SEGMENTS + bit * COLUMNS + column
}

/// The list that a page with this header belongs in.
#[inline(always)]
pub(super) fn list_for(header: Header) -> Option<u32> {
    if header.count() == 0 {
        return Some(EMPTY);
    }
    header.tag().class().filter(|class| header.count() < class.capacity()).map(|class| class.0)
}

/// The first set bit of `word`, which is not zero, from bit `from` round to the one before it.
#[inline(always)]
pub(super) fn first_from(word: u64, from: u32) -> u32 {
    let upper = word & u64::MAX << (from % 64);
    (if upper != 0 { upper } else { word }).trailing_zeros() % 64
}

impl Heap {
    /// Takes `count` off a page's header, and files the page if that made room.
    #[inline(always)]
    pub(super) fn give_back(self, page: u32, count: u32) {
        let old = self.lower_count(page, count);
        let class = old.tag().class();
        self.file_if_moved(page, class, old.count(), count);
    }

    /// The first half of [`give_back`](Self::give_back). Returns the header as it was.
    #[inline(always)]
    pub(super) fn lower_count(self, page: u32, count: u32) -> Header {
        // Acquire: the filer's half of the handshake.
        Header(self.header(page).fetch_sub(count.into(), Acquire))
    }

    /// The second half, for a page whose count was `before` and has fallen `by` so much.
    #[inline(always)]
    pub(super) fn file_if_moved(self, page: u32, class: Option<Class>, before: u32, by: u32) {
        let unfilled = class.filter(|class| before.wrapping_sub(class.capacity()) < by);
        if let Some(list) = if before == by { Some(EMPTY) } else { unfilled.map(|class| class.0) } {
            self.file_page(list, page);
        }
    }

    #[inline(always)]
    pub(crate) fn file_page(self, list: u32, page: u32) {
        self.file(list, page / SEGMENT_PAGES, 1 << (page % SEGMENT_PAGES));
    }

    /// Puts the `pages` of `segment` in `list`.
    #[inline(always)]
    pub(super) fn file(self, list: u32, segment: u32, pages: u64) {
        if self.segment_word(list, segment).fetch_or(pages, Acquire) == 0 {
            self.file_segment(list, segment);
        }
    }

    #[inline(always)]
    fn file_segment(self, list: u32, segment: u32) {
        let (zone, column) = column_of(segment);
        if self.index_word(list, zone, column).fetch_or(column_bit(segment), Acquire) == 0 {
            self.index_word(list, zone, ROOT).fetch_or(1 << column, Acquire);
        }
    }

    /// Takes a page out of [`EMPTY`] while the caller holds a count on it.
    ///
    /// This needs no second look. The page cannot be empty again before the caller's count is
    /// given back, which follows a fence, and whoever empties it acquires that.
    #[inline(always)]
    pub(super) fn unfile_held(self, page: u32) {
        self.segment_word(EMPTY, page / SEGMENT_PAGES).and(!(1 << (page % SEGMENT_PAGES)));
    }

    /// Takes a page out of `list` and puts it where it belongs now.
    #[inline(always)]
    pub(crate) fn refile(self, list: u32, page: u32) {
        // Acquire: pairs with the fence in `release_run`, whose updates cannot acquire.
        let bit = 1 << (page % SEGMENT_PAGES);
        self.segment_word(list, page / SEGMENT_PAGES).fetch_and(!bit, Acquire);
        if let Some(list) = list_for(Header(self.header(page).fetch_add(0, Release))) {
            self.file_page(list, page);
        }
    }

    /// Looks from the roots for a page in `list`, and clears the first stale bit on its way
    /// instead if it meets one.
    ///
    /// `salt` chooses among the lowest `window` segments that have one. Low addresses come first
    /// so that the top of the heap stays empty, for runs and for trimming.
    #[inline(always)]
    pub(crate) fn descend(self, list: u32, zones: u32, window: u32, salt: u32) -> Descent {
        // Each level takes its own part of the salt: the page six bits, and the others eight each.
        let choose = |word: u64, among: u32, salt: u32| {
            first_from(word, word.trailing_zeros() + (((salt & 0xff) * among.clamp(1, 64)) >> 8))
        };
        // Acquire, here and below: a segment's records are written before it is filed.
        let mut roots = (0..zones).map(|zone| (zone, self.index_word(list, zone, ROOT).acquire()));
        let Some((zone, root)) = roots.find(|(_, root)| *root != 0) else {
            return Descent::Nothing;
        };
        let column = choose(root, window, salt >> 6);
        let rows = self.index_word(list, zone, column);
        let seen = rows.acquire();
        if seen == 0 {
            let root = self.index_word(list, zone, ROOT);
            root.and(!(1 << column));
            if rows.fetch_add(0, Release) != 0 {
                root.fetch_or(1 << column, Acquire);
            }
            return Descent::Stale;
        }
        let row = choose(seen, window / 64, salt >> 14);
        let segment = segment_at(zone, column, row);
        let pages = self.segment_word(list, segment).load();
        if pages == 0 {
            rows.and(!(1 << row));
            if self.segment_word(list, segment).fetch_add(0, Release) != 0 {
                self.file_segment(list, segment);
            }
            return Descent::Stale;
        }
        Descent::Page(segment * SEGMENT_PAGES + first_from(pages, salt))
    }
}

/// Where a look from the roots ended.
pub(crate) enum Descent {
    Page(u32),
    /// At a stale bit, which is now clear.
    Stale,
    /// The list is empty.
    Nothing,
}
