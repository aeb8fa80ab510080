//! Which parts of a growing heap have memory behind them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memsys_kernels::layout::{SEGMENT, SEGMENT_PAGES};

use crate::plan::Plan;

/// The heap grows by an eighth of its size, and by at least this many segments.
const SMALLEST_STEP: u64 = 8;

/// Memory is mapped, and so trimmed, in pieces of at most this many segments.
const LARGEST_PIECE: u64 = 32;

/// Reserved addresses.
pub(crate) trait Addresses: Send {
    fn start(&self) -> u64;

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
    /// Given up by the device, and waiting for its kernels to end.
    Retired,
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
    /// Read without this value's lock, which a stalled driver call may hold. It orders nothing.
    mapped_bytes: Arc<AtomicU64>,
}

impl Space {
    /// Maps the first `segments`.
    pub(crate) fn new(
        addresses: Box<dyn Addresses>,
        plan: Plan,
        limit_bytes: u64,
        segments: u64,
    ) -> Result<Self, String> {
        let (pieces, tables, mapped_bytes) = Default::default();
        let mut space = Self { addresses, plan, limit_bytes, pieces, tables, mapped_bytes };
        space.map(0..segments, Use::Initial).map(|()| space)
    }

    pub(crate) fn mapped_bytes(&self) -> Arc<AtomicU64> {
        self.mapped_bytes.clone()
    }

    /// Maps at least `need` segments side by side, or returns an empty range.
    pub(crate) fn grow(&mut self, need: u64, serial: u16) -> Range<u64> {
        let sizes = self.pieces.iter().filter(|(_, piece)| piece.1 != Use::Retired);
        let have: u64 = sizes.map(|(first, piece)| piece.0 - first).sum();
        let room = (self.plan.limit / u64::from(SEGMENT_PAGES)).saturating_sub(have);
        let Some(hole) = self.hole(need).filter(|_| need <= room) else { return 0..0 };
        let step = need.max(have / 8).max(SMALLEST_STEP).min(room);
        let goal = hole.end.min(hole.start + step);

        // When the device runs short, smaller pieces get what is left.
        let (mut end, mut piece) = (hole.start, LARGEST_PIECE);
        while end < goal && piece > 0 {
            let next = goal.min(end + piece);
            match self.map(end..next, Use::Granted(serial)) {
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
        hole.start..end
    }

    /// The lowest unmapped range of at least `need` segments.
    fn hole(&self, need: u64) -> Option<Range<u64>> {
        let last = self.plan.pages / u64::from(SEGMENT_PAGES);
        let starts = self.pieces.values().map(|piece| piece.0);
        let ends = self.pieces.keys().skip(1).copied().chain([last]);
        starts.zip(ends).map(|(start, end)| start..end).find(|hole| hole.end - hole.start >= need)
    }

    fn map(&mut self, segments: Range<u64>, purpose: Use) -> Result<(), String> {
        let (granule, len) = (self.plan.granule, (segments.end - segments.start) * SEGMENT);
        let tables = self.plan.tables(segments.clone()).into_iter().flatten();
        let missing: Vec<u64> = tables.filter(|index| !self.tables.contains(index)).collect();
        if self.mapped_bytes.load(Relaxed) + len + missing.len() as u64 * granule > self.limit_bytes
        {
            return Err("it would pass its limit".into());
        }
        for index in missing {
            self.addresses.map(index * granule, granule)?;
            self.tables.insert(index);
            self.mapped_bytes.fetch_add(granule, Relaxed);
        }
        self.addresses.map(self.plan.data + segments.start * SEGMENT, len)?;
        self.pieces.insert(segments.start, (segments.end, purpose));
        self.mapped_bytes.fetch_add(len, Relaxed);
        Ok(())
    }

    /// The pieces that may be trimmed: those that the device has taken in, which are all but
    /// those of the request `pending`.
    pub(crate) fn trimmable(&self, pending: Option<u16>) -> Vec<Range<u64>> {
        let pieces = self.pieces.iter();
        let taken = |purpose| matches!(purpose, Use::Granted(serial) if Some(serial) != pending);
        pieces.filter(|(_, piece)| taken(piece.1)).map(|(first, piece)| *first..piece.0).collect()
    }

    pub(crate) fn mark_retired(&mut self, first: u64) {
        self.pieces.entry(first).and_modify(|piece| piece.1 = Use::Retired);
    }

    /// Unmaps the retired pieces, and returns the bytes that this gave back.
    ///
    /// # Safety
    /// Every kernel that was running when a piece was retired must have ended.
    pub(crate) unsafe fn unmap_retired(&mut self) -> u64 {
        let retired = self.pieces.iter().filter(|(_, piece)| piece.1 == Use::Retired);
        // SAFETY: later kernels touch only the records of a retired page.
        unsafe { self.unmap(retired.map(|(first, _)| *first).collect()) }
    }

    /// Unmaps pieces, and the bitmaps that only they used. Records stay: stale hints name them.
    unsafe fn unmap(&mut self, firsts: Vec<u64>) -> u64 {
        let Plan { data, granule, bitmaps, .. } = self.plan;
        let mut gone = Vec::new();
        for first in firsts {
            let piece = self.pieces.remove(&first);
            gone.extend(piece.map(|piece| (data + first * SEGMENT, (piece.0 - first) * SEGMENT)));
        }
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
        self.mapped_bytes.fetch_sub(bytes, Relaxed);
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
        let before = space.mapped_bytes.load(Relaxed);
        assert!(space.grow(200, 1).is_empty());
        assert_eq!(space.mapped_bytes.load(Relaxed), before);
        assert_eq!(space.grow(100, 2), 4..104);
    }

    #[test]
    fn growth_takes_the_last_segments_of_a_device() {
        let mut space = space(4 * SEGMENT + 3 * GRANULE + 3 * SEGMENT);
        let grants: Vec<_> = (1..=3).map(|serial| space.grow(1, serial)).collect();
        assert_eq!(grants, [4..6, 6..7, 0..0]);
    }

    #[test]
    fn a_hole_is_reused_if_the_request_fits_it() {
        let mut space = space(u64::MAX);
        assert_eq!([space.grow(1, 1), space.grow(1, 2)], [4..12, 12..20]);
        assert_eq!(space.trimmable(Some(2)).len(), 1);
        space.mark_retired(4);
        // SAFETY: there are no kernels.
        assert_eq!(unsafe { space.unmap_retired() }, 8 * SEGMENT);
        assert_eq!([space.grow(9, 3), space.grow(2, 4)], [20..29, 4..12]);
    }
}
