//! Lists of the pages that may have room: two of empty pages, and one for each class.
//!
//! A list is a three-level bitmap. A segment's word has a bit for each page, a column's word has
//! a bit for every 64th segment of a zone, and the zone's root has a bit for each column. So the
//! same bit of each column's word stands for one of 64 neighbouring segments, which make a band.
//!
//! A set bit proves nothing; the header decides. But once all threads are done:
//!
//! - an empty page is in [`EMPTY`] or [`KEPT`], and a page with room is there or in its class's list;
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

/// The list of empty pages that hints name, which are taken last. A warp that allocates and frees
/// in turn empties its page each time, and would otherwise lose it to each search.
pub(crate) const KEPT: u32 = EMPTY + 1;

/// A segment with this many empty pages is one that the hints above its band should come down to.
const INVITING_PAGES: u32 = SEGMENT_PAGES / 4;

/// The columns of a zone. Neighbouring segments are in different ones, so that their filers do not
/// queue on one word.
pub(super) const COLUMNS: u32 = 64;

/// A zone's root is stored as one more column.
pub(super) const ROOT: u32 = COLUMNS;

#[inline(always)]
pub(crate) fn band_of(page: u32) -> u32 {
    page / (COLUMNS * SEGMENT_PAGES)
}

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
        return Some(if header.is_kept() { KEPT } else { EMPTY });
    }
    header.tag().class().filter(|class| header.count() < class.capacity()).map(|class| class.0)
}

/// The first set bit of `word`, which is not zero, from bit `from` round to the one before it.
#[inline(always)]
pub(super) fn first_from(word: u64, from: u32) -> u32 {
    let upper = word & u64::MAX << (from % 64);
    (if upper != 0 { upper } else { word }).trailing_zeros() % 64
}

/// One of the set bits of `word`, which is not zero. Unlike [`first_from`], it favours none, so
/// threads that choose at once collide less. The high half of `salt` chooses.
#[inline(always)]
pub(super) fn any_bit(word: u64, salt: u32) -> u32 {
    let mut skipped = ((salt >> 16) * word.count_ones()) >> 16;
    let (mut place, mut bits) = (0, word as u32);
    if skipped >= bits.count_ones() {
        (skipped, place, bits) = (skipped - bits.count_ones(), 32, (word >> 32) as u32);
    }
    for width in [16, 8, 4, 2, 1] {
        let lower = (bits & ((1 << width) - 1)).count_ones();
        if skipped >= lower {
            (skipped, place, bits) = (skipped - lower, place + width, bits >> width);
        }
    }
    place
}

/// One of the set bits of `word`, if it has any: at most `among` places above the lowest, or the
/// next after that. The low byte of `salt` chooses.
#[inline(always)]
pub(super) fn low_bit(word: u64, among: u32, salt: u32) -> u32 {
    let lowest = word.trailing_zeros();
    let among = among.min((u64::BITS - word.leading_zeros()).saturating_sub(lowest));
    let from = lowest + (((salt & 0xff) * among) >> 8);
    (from + (word >> (from % 64)).trailing_zeros()) % 64
}

/// A column of some list, with its word as it was a moment ago.
#[derive(Clone, Copy)]
pub(super) struct Column {
    /// Its lowest segment.
    first: u32,
    /// A bit for each band.
    pub(super) bands: u64,
}

impl Column {
    /// One of its segments, as [`low_bit`] chooses.
    #[inline(always)]
    pub(super) fn segment(self, among: u32, salt: u32) -> Option<u32> {
        (self.bands != 0).then_some(self.first + low_bit(self.bands, among, salt) * COLUMNS)
    }

    /// Without the bands below that of `segment`, unless that leaves none.
    #[inline(always)]
    pub(super) fn preferring(self, segment: u32) -> Self {
        let below = (segment / COLUMNS).saturating_sub(self.first / COLUMNS);
        let bands = self.bands & u64::MAX.checked_shl(below).unwrap_or(0);
        Self { bands: if bands != 0 { bands } else { self.bands }, ..self }
    }
}

impl Heap {
    /// Takes `count` off a page's header, and files the page if that made room. Returns the header
    /// as it was.
    #[inline(always)]
    pub(super) fn give_back(self, page: u32, count: u32) -> Header {
        let old = self.lower_count(page, count);
        self.file_if_moved(page, old.tag().class(), old.count(), count, old.is_kept());
        old
    }

    /// The first half of [`give_back`](Self::give_back). Returns the header as it was.
    #[inline(always)]
    pub(super) fn lower_count(self, page: u32, count: u32) -> Header {
        // Acquire: the filer's half of the handshake.
        Header(self.header(page).fetch_sub(count.into(), Acquire))
    }

    /// The second half, for a page whose count was `before` and has fallen `by` so much.
    #[inline(always)]
    pub(super) fn file_if_moved(
        self,
        page: u32,
        class: Option<Class>,
        before: u32,
        by: u32,
        is_kept: bool,
    ) {
        let unfilled = class.filter(|class| before.wrapping_sub(class.capacity()) < by);
        let emptied = if is_kept { KEPT } else { EMPTY };
        let Some(list) = (if before == by { Some(emptied) } else { unfilled.map(|it| it.0) })
        else {
            return;
        };
        let others = self.file_page(list, page).count_ones();
        // After a spike, hints name pages at the top of the heap, where a few new blocks would keep
        // it from being trimmed. Each segment speaks to one shard.
        if others == INVITING_PAGES && list == EMPTY && class.is_some() {
            let top_band = self.shard(page / SEGMENT_PAGES).top_band();
            if band_of(page) < top_band.load() {
                top_band.store(band_of(page));
            }
        }
    }

    /// Returns the segment's word as it was.
    #[inline(always)]
    pub(crate) fn file_page(self, list: u32, page: u32) -> u64 {
        self.file(list, page / SEGMENT_PAGES, 1 << (page % SEGMENT_PAGES))
    }

    /// Puts the `pages` of `segment` in `list`, and returns those that were there.
    #[inline(always)]
    pub(super) fn file(self, list: u32, segment: u32, pages: u64) -> u64 {
        let old = self.segment_word(list, segment).fetch_or(pages, Acquire);
        if old == 0 {
            self.file_segment(list, segment);
        }
        old
    }

    #[inline(always)]
    fn file_segment(self, list: u32, segment: u32) {
        let (zone, column) = column_of(segment);
        if self.index_word(list, zone, column).fetch_or(column_bit(segment), Acquire) == 0 {
            self.index_word(list, zone, ROOT).fetch_or(1 << column, Acquire);
        }
    }

    /// Takes a page out of a list in which it does not belong while the caller holds a count on it:
    /// [`EMPTY`], [`KEPT`] or another class's.
    ///
    /// This needs no second look. The page cannot be empty again before the caller's count is
    /// given back, which follows a fence, and whoever empties it acquires that.
    #[inline(always)]
    pub(super) fn unfile_held(self, list: u32, page: u32) {
        self.segment_word(list, page / SEGMENT_PAGES).and(!(1 << (page % SEGMENT_PAGES)));
    }

    /// Takes a page that the caller has cut for `class` out of the list of the one that it `was`.
    /// Stale bits would else gather there, until probes found little else.
    #[inline(always)]
    pub(super) fn unfile_recut(self, page: u32, was: Header, class: Class) {
        if let Some(last) = was.tag().class().filter(|last| *last != class) {
            self.unfile_held(last.0, page);
        }
    }

    /// Takes a page out of `list` and puts it where it belongs now.
    #[inline(always)]
    pub(crate) fn refile(self, list: u32, page: u32) {
        // Acquire: pairs with the fence in `release_pages`, whose updates cannot acquire.
        let bit = 1 << (page % SEGMENT_PAGES);
        self.segment_word(list, page / SEGMENT_PAGES).fetch_and(!bit, Acquire);
        if let Some(list) = list_for(Header(self.header(page).fetch_add(0, Release))) {
            self.file_page(list, page);
        }
    }

    /// Clears the bit of a segment whose word was seen to be zero.
    #[inline(always)]
    pub(super) fn unfile_segment(self, list: u32, segment: u32) {
        let (zone, column) = column_of(segment);
        self.index_word(list, zone, column).and(!column_bit(segment));
        if self.segment_word(list, segment).fetch_add(0, Release) != 0 {
            self.file_segment(list, segment);
        }
    }

    /// Likewise for a column.
    #[inline(always)]
    fn unfile_column(self, list: u32, zone: u32, column: u32) {
        let root = self.index_word(list, zone, ROOT);
        root.and(!(1 << column));
        if self.index_word(list, zone, column).fetch_add(0, Release) != 0 {
            root.fetch_or(1 << column, Acquire);
        }
    }

    #[inline(always)]
    pub(super) fn column(self, list: u32, zone: u32, column: u32) -> Column {
        let bands = self.index_word(list, zone, column).follow();
        Column { first: segment_at(zone, column, 0), bands }
    }

    /// In place of a column that has nothing in the first zone: the same in a higher one, or else
    /// another, which `salt` chooses. That too may have nothing, if the root's bit was stale.
    #[inline(always)]
    pub(super) fn other_column(self, list: u32, column: u32, salt: u32) -> Option<Column> {
        let zones = self.segments().div_ceil(ZONE_SEGMENTS);
        let mut higher = (1..zones).map(|zone| self.column(list, zone, column));
        higher.find(|it| it.bands != 0).or_else(|| {
            let mut roots = (0..zones).map(|zone| (zone, self.index_word(list, zone, ROOT).load()));
            let (zone, root) = roots.find(|(_, root)| *root != 0)?;
            let column = low_bit(root, COLUMNS, salt);
            let found = self.column(list, zone, column);
            if found.bands == 0 {
                self.unfile_column(list, zone, column);
            }
            Some(found)
        })
    }

    /// Looks from the roots for a page in `list`, and clears the first stale bit on its way
    /// instead if it meets one.
    ///
    /// `salt` chooses a column, and one of its lowest `bands`. Low addresses come first so that the
    /// top of the heap stays empty, for runs and for trimming.
    #[inline(always)]
    pub(crate) fn descend(self, list: u32, zones: u32, bands: u32, salt: u32) -> Descent {
        // Acquire, here and below: a segment's records are written before it is filed.
        let mut roots = (0..zones).map(|zone| (zone, self.index_word(list, zone, ROOT).acquire()));
        let Some((zone, root)) = roots.find(|(_, root)| *root != 0) else {
            return Descent::Nothing;
        };
        // Each level takes its own part of the salt: the page six bits, and the others eight each.
        let column = low_bit(root, COLUMNS, salt >> 6);
        let seen = self.index_word(list, zone, column).acquire();
        if seen == 0 {
            self.unfile_column(list, zone, column);
            return Descent::Stale;
        }
        let segment = segment_at(zone, column, low_bit(seen, bands, salt >> 14));
        let pages = self.segment_word(list, segment).load();
        if pages == 0 {
            self.unfile_segment(list, segment);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_set_bit_is_chosen_as_often() {
        for word in [1, 1 << 63, 0b1111 << 30, 0x8000_0100_0003_f001, u64::MAX] {
            let mut times = [0u32; 64];
            (0..1 << 16).for_each(|salt| times[any_bit(word, salt << 16) as usize] += 1);
            for (place, times) in times.into_iter().enumerate() {
                let share = (word >> place & 1) as u32 * (1 << 16) / word.count_ones();
                assert!(times.abs_diff(share) <= share.min(1), "{word:#x}: {place}");
            }
        }
    }

    #[test]
    fn a_low_bit_is_set_and_within_reach() {
        let picks =
            |word, among| (0..256).fold(0u64, |all, salt| all | 1 << low_bit(word, among, salt));
        assert_eq!(picks(0b1011_0100, 1), 0b100);
        assert_eq!(picks(0b1011_0100, 2), 0b1_0100);
        for word in [0b1011_0100, 1 << 63, u64::MAX] {
            assert_eq!(picks(word, 1000), word);
        }
    }
}
