//! Which parts of a growing heap have memory behind them.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::replace;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use memsys_kernels::layout::{SEGMENT, SEGMENT_PAGES};

use super::plan::Plan;

/// A heap that needs more grows by at least its size over this, which bounds the number of requests.
const STEP_DIVISOR: u64 = 16;

/// What it only wishes for is at most the machine's free memory over this.
const FREE_DIVISOR: u64 = 8;

/// It grows by at least this many segments.
const SMALLEST_STEP: u64 = 8;

/// Memory is mapped, and so trimmed, in pieces of at most this many segments.
const LARGEST_PIECE: u64 = 32;

/// Reserved addresses.
pub(crate) trait Addresses: Send {
    fn start(&self) -> u64;

    /// The machine's free memory.
    fn free_bytes(&self) -> u64;

    /// Puts a piece of memory, of unspecified contents, behind `len` bytes at `offset`.
    fn map(&mut self, offset: u64, len: u64) -> Result<(), String>;

    /// Takes away the whole piece at `offset`.
    ///
    /// # Safety
    /// Nothing may touch it any more.
    unsafe fn unmap(&mut self, offset: u64, len: u64);
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    /// Mapped at the start, and never trimmed.
    Initial,
    /// Mapped for the request with this serial number.
    Granted(u16),
    /// Likewise, by [`Space::top_up`].
    TopUp(u16),
}

/// The bytes of a [`Space`]. They are read without its lock, which a stalled driver call may hold,
/// and order nothing.
#[derive(Default)]
pub(crate) struct Sizes {
    /// All that is mapped.
    pub(crate) mapped: AtomicU64,
    /// The pieces that growth has added, and that are still mapped.
    pub(crate) granted: AtomicU64,
    /// All that growth has ever added.
    pub(crate) grown: AtomicU64,
    /// Set by each [top-up](Space::top_up).
    pub(crate) topped_up: AtomicBool,
}

/// The mappings of a growing heap.
pub(crate) struct Space {
    addresses: Box<dyn Addresses>,
    plan: Plan,
    limit_bytes: u64,
    /// By first segment: the end, and what it is for.
    pieces: BTreeMap<u64, (u64, Use)>,
    /// The granules of the tables that are mapped.
    tables: BTreeSet<u64>,
    pub(crate) sizes: Arc<Sizes>,
    /// Whether the machine refused memory during the last [`grow`](Self::grow).
    pub(crate) was_refused: bool,
    /// All that [`trim`](Self::trim) has given back.
    pub(crate) trimmed_bytes: u64,
}

impl Space {
    /// Maps the first `segments`.
    pub(crate) fn new(
        addresses: Box<dyn Addresses>,
        plan: Plan,
        limit_bytes: u64,
        segments: u64,
    ) -> Result<Self, String> {
        let (pieces, tables, sizes, was_refused, trimmed_bytes) = Default::default();
        let mut space = Self {
            addresses,
            plan,
            limit_bytes,
            pieces,
            tables,
            sizes,
            was_refused,
            trimmed_bytes,
        };
        space.map(0..segments, Use::Initial).map(|()| space)
    }

    /// Maps at least `need` segments side by side, and up to `wish` if the machine can spare them,
    /// or returns an empty range.
    pub(crate) fn grow(&mut self, need: u64, wish: u64, serial: u16) -> Range<u64> {
        self.was_refused = false;
        let spare = || self.addresses.free_bytes() / FREE_DIVISOR / SEGMENT;
        let wish = if wish > need { wish.min(spare()) } else { 0 };
        let hole = self.holes().find(|hole| hole.end - hole.start >= need.max(1));
        let hole = hole.filter(|_| need > 0 || wish >= SMALLEST_STEP);
        hole.map_or(0..0, |hole| self.fill(hole, need, wish, Use::Granted(serial)))
    }

    /// For a run of `need` segments that [`grow`](Self::grow) could not map: lengthens the longest
    /// mapped stretch by a step, or by as much as makes it that long. Its end may be empty, which
    /// only the device knows. If the run still does not fit, the device asks again.
    pub(crate) fn top_up(&mut self, need: u64, serial: u16) -> Range<u64> {
        let mut start = 0;
        let open = self.holes().filter(|hole| !hole.is_empty());
        let stretches = open.map(|hole| (hole.start - replace(&mut start, hole.end), hole));
        let Some((stretch, hole)) = stretches.max_by_key(|it| it.0) else { return 0..0 };
        let added = self.fill(hole, need.saturating_sub(stretch).max(1), 0, Use::TopUp(serial));
        self.sizes.topped_up.fetch_or(!added.is_empty(), Relaxed);
        added
    }

    /// Maps a step of at least `need` segments at the start of `hole`, or returns an empty range.
    fn fill(&mut self, hole: Range<u64>, need: u64, wish: u64, purpose: Use) -> Range<u64> {
        let have: u64 = self.pieces.iter().map(|(first, piece)| piece.0 - first).sum();
        let room = (self.plan.limit / u64::from(SEGMENT_PAGES)).saturating_sub(have);
        if need > room.min(hole.end - hole.start) {
            return 0..0;
        }
        let least = if need > 0 { need.max(have / STEP_DIVISOR).max(SMALLEST_STEP) } else { 0 };
        let step = least.max(wish).min(room);
        let goal = hole.end.min(hole.start + step);

        // When the device runs short, smaller pieces get what is left.
        let (mut end, mut piece) = (hole.start, LARGEST_PIECE);
        while end < goal && piece > 0 {
            let next = goal.min(end + piece);
            match self.map(end..next, purpose) {
                Ok(()) => end = next,
                Err(_) if end >= hole.start + need => break,
                Err(reason) => {
                    log::debug!("cannot grow the heap: {reason}");
                    piece = (next - end) / 2;
                }
            }
        }
        if end < hole.start + need {
            let partial = self.pieces.range(hole.start..end).map(|(first, _)| *first).collect();
            // SAFETY: the device was never told of these pieces.
            unsafe { self.unmap(partial) };
            return 0..0;
        }
        self.sizes.grown.fetch_add((end - hole.start) * SEGMENT, Relaxed);
        hole.start..end
    }

    /// The unmapped range after each piece, which may be empty, from the lowest.
    fn holes(&self) -> impl Iterator<Item = Range<u64>> {
        let last = self.plan.pages / u64::from(SEGMENT_PAGES);
        let starts = self.pieces.values().map(|piece| piece.0);
        let ends = self.pieces.keys().skip(1).copied().chain([last]);
        starts.zip(ends).map(|(start, end)| start..end)
    }

    fn map(&mut self, segments: Range<u64>, purpose: Use) -> Result<(), String> {
        let (granule, len) = (self.plan.granule, (segments.end - segments.start) * SEGMENT);
        let tables = self.plan.tables(segments.clone()).into_iter().flatten();
        let missing: Vec<u64> = tables.filter(|index| !self.tables.contains(index)).collect();
        if self.sizes.mapped.load(Relaxed) + len + missing.len() as u64 * granule > self.limit_bytes
        {
            return Err("it would pass its limit".into());
        }
        for index in missing {
            self.addresses
                .map(index * granule, granule)
                .inspect_err(|_| self.was_refused = true)?;
            self.tables.insert(index);
            self.sizes.mapped.fetch_add(granule, Relaxed);
        }
        let offset = self.plan.data + segments.start * SEGMENT;
        self.addresses.map(offset, len).inspect_err(|_| self.was_refused = true)?;
        self.pieces.insert(segments.start, (segments.end, purpose));
        self.sizes.mapped.fetch_add(len, Relaxed);
        self.sizes.granted.fetch_add(if purpose == Use::Initial { 0 } else { len }, Relaxed);
        Ok(())
    }

    /// The pieces that may be trimmed: those that the device has taken in, which are all but
    /// those of the request `pending`.
    pub(crate) fn trimmable(&self, pending: Option<u16>) -> Vec<Range<u64>> {
        let pieces = self.pieces.iter();
        let taken = |purpose| matches!(purpose, Use::Granted(serial) | Use::TopUp(serial) if Some(serial) != pending);
        pieces.filter(|(_, piece)| taken(piece.1)).map(|(first, piece)| *first..piece.0).collect()
    }

    /// The first segment of each piece that a [top-up](Self::top_up) added.
    pub(crate) fn top_ups(&self) -> Vec<u64> {
        let pieces = self.pieces.iter().filter(|(_, piece)| matches!(piece.1, Use::TopUp(_)));
        pieces.map(|(first, _)| *first).collect()
    }

    /// Unmaps the piece that starts at the segment `first`.
    ///
    /// # Safety
    /// No kernel may touch its pages or their bitmaps any more.
    pub(crate) unsafe fn trim(&mut self, first: u64) {
        // SAFETY: the caller's promise is the same.
        self.trimmed_bytes += unsafe { self.unmap(vec![first]) };
    }

    /// Unmaps pieces, and the bitmaps that only they used. Records stay: stale hints name them.
    unsafe fn unmap(&mut self, firsts: Vec<u64>) -> u64 {
        let Plan { data, granule, bitmaps, .. } = self.plan;
        let mut gone = Vec::new();
        for first in firsts {
            let piece = self.pieces.remove(&first);
            gone.extend(piece.map(|piece| (data + first * SEGMENT, (piece.0 - first) * SEGMENT)));
        }
        self.sizes.granted.fetch_sub(gone.iter().map(|(_, len)| len).sum(), Relaxed);
        let mut idle = self.tables.split_off(&(bitmaps / granule));
        for (first, piece) in &self.pieces {
            let [_, used] = self.plan.tables(*first..piece.0);
            self.tables.extend(used.filter(|index| idle.remove(index)));
        }
        gone.extend(idle.into_iter().map(|index| (index * granule, granule)));

        let bytes = gone.iter().map(|(_, len)| len).sum();
        for (offset, len) in gone {
            // SAFETY: the caller says that the pieces, and so their bitmaps, are idle.
            unsafe { self.addresses.unmap(offset, len) };
        }
        self.sizes.mapped.fetch_sub(bytes, Relaxed);
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GRANULE: u64 = 2 << 20;

    /// A device with this many bytes left.
    struct Budget(u64);

    impl Addresses for Budget {
        fn start(&self) -> u64 {
            0
        }

        fn free_bytes(&self) -> u64 {
            self.0
        }

        fn map(&mut self, _: u64, len: u64) -> Result<(), String> {
            self.0 = self.0.checked_sub(len).ok_or("full")?;
            Ok(())
        }

        unsafe fn unmap(&mut self, _: u64, len: u64) {
            self.0 += len;
        }
    }

    fn space(device: u64) -> Space {
        Space::new(Box::new(Budget(device)), Plan::growing(4 << 30, GRANULE).unwrap(), 4 << 30, 4)
            .unwrap()
    }

    #[test]
    fn a_request_that_the_device_cannot_meet_leaves_nothing_mapped() {
        let mut space = space(600 << 20);
        let before = space.sizes.mapped.load(Relaxed);
        assert!(space.grow(200, 0, 1).is_empty());
        assert_eq!(space.sizes.mapped.load(Relaxed), before);
        assert_eq!(space.grow(100, 0, 2), 4..104);
    }

    #[test]
    fn growth_takes_the_last_segments_of_a_device() {
        let mut space = space(4 * SEGMENT + 3 * GRANULE + 3 * SEGMENT);
        let grants: Vec<_> = (1..=3).map(|serial| space.grow(1, 0, serial)).collect();
        assert_eq!(grants, [4..6, 6..7, 0..0]);
    }

    #[test]
    fn a_wish_gets_a_small_part_of_what_is_free() {
        assert_eq!(space(u64::MAX).grow(0, 100, 1), 4..104);
        assert_eq!(space(1 << 30).grow(0, 100, 1), 4..35);
        assert_eq!(space(200 << 20).grow(0, 100, 1), 0..0);
        assert_eq!(space(200 << 20).grow(1, 100, 1), 4..12);
    }

    #[test]
    fn a_top_up_makes_the_longest_stretch_long_enough_or_maps_nothing() {
        let mut space = space(600 << 20);
        assert_eq!([space.grow(8, 0, 1), space.grow(80, 0, 2)], [4..12, 12..92]);
        // SAFETY: there are no kernels.
        unsafe { space.trim(4) };
        let before = space.sizes.mapped.load(Relaxed);
        assert!(space.top_up(150, 3).is_empty() && !space.sizes.topped_up.load(Relaxed));
        assert_eq!(space.sizes.mapped.load(Relaxed), before);
        assert_eq!([space.top_up(100, 4), space.top_up(100, 5)], [92..112, 112..120]);
        assert_eq!(space.top_ups(), [92, 112]);
    }

    #[test]
    fn a_hole_is_reused_if_the_request_fits_it() {
        let mut space = space(u64::MAX);
        assert_eq!([space.grow(1, 0, 1), space.grow(1, 0, 2)], [4..12, 12..20]);
        assert_eq!(space.trimmable(Some(2)).len(), 1);
        // SAFETY: there are no kernels.
        unsafe { space.trim(4) };
        assert_eq!(space.trimmed_bytes, 8 * SEGMENT);
        assert_eq!([space.grow(9, 0, 3), space.grow(2, 0, 4)], [20..29, 4..12]);
    }
}
