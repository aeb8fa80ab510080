//! Where a heap's areas go. Plain arithmetic on offsets.

use std::ops::Range;

use memsys_kernels::layout::{
    BITMAP_BYTES, Binding, PAGE, SEGMENT, SEGMENT_PAGES, State, ZONE_INDEX_BYTES, ZONE_SEGMENTS,
    index_offset,
};
use memsys_kernels::page::Record;

use crate::error::{Error, Result};
use crate::settings::Bytes;

/// What the state, and so every area, is aligned to.
pub(crate) const ALIGN: u64 = 512;

const SMALLEST_HEAP: u64 = 1 << 20;

/// 512 GiB. It keeps the tables' offsets within 32 bits.
const MOST_PAGES: u64 = 1 << 23;

/// A small heap has so many rows for every so many pages.
const GROUP_ROWS: u64 = 8;
const GROUP_PAGES: u64 = 128;

const USUAL_SMS: u64 = 128;

/// Enough for 128 ways on each SM.
const MOST_ROWS: u64 = 128 * USUAL_SMS;

const SEGMENT_RECORDS: u64 = SEGMENT_PAGES as u64 * size_of::<Record>() as u64;
const SEGMENT_BITMAPS: u64 = SEGMENT_PAGES as u64 * BITMAP_BYTES;

/// The offsets of a heap's areas from its state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    rows: u32,
    pub(crate) records: u64,
    pub(crate) bitmaps: u64,
    pub(crate) data: u64,
    /// The pages that have addresses.
    pub(crate) pages: u64,
    /// The pages that may have memory at once.
    pub(crate) limit: u64,
    /// The unit in which the tables are mapped.
    pub(crate) granule: u64,
}

impl Plan {
    fn new(pages: u64, limit: u64, granule: u64) -> Self {
        // Each row may hold a part-filled page of each class, so a small heap has few rows. Rows
        // beyond one for each SM serve only classes that fill pages fast, and so cost less.
        let groups = (limit / GROUP_PAGES).max((limit / GROUP_PAGES).pow(2) / USUAL_SMS);
        let rows = (groups.max(1) * GROUP_ROWS).min(MOST_ROWS);
        let rows = 1 << rows.ilog2();
        let segments = pages.div_ceil(SEGMENT_PAGES.into());
        let records =
            index_offset(rows) + segments.div_ceil(ZONE_SEGMENTS.into()) * ZONE_INDEX_BYTES;
        let bitmaps = (records + segments * SEGMENT_RECORDS).next_multiple_of(granule);
        let data = (bitmaps + pages * BITMAP_BYTES).next_multiple_of(granule);
        Self { rows, records, bitmaps, data, pages, limit, granule }
    }

    /// The most pages that fit in `bytes` with their tables, for a state at `address`. The pages
    /// are aligned to their size, which aligned blocks rely on.
    pub(crate) fn fixed(address: u64, bytes: u64) -> Result<Self> {
        if !(SMALLEST_HEAP - ALIGN..=MOST_PAGES * PAGE).contains(&bytes) {
            return Err(Error::BadOptions(format!(
                "a heap of {bytes} bytes is out of range: its size or limit (MEMSYS_HEAP_FIXED, \
                 MEMSYS_HEAP_LIMIT) must be from {} to {}",
                Bytes(SMALLEST_HEAP),
                Bytes(MOST_PAGES * PAGE),
            )));
        }
        let plans = (1..=bytes / PAGE).rev().map(|pages| {
            let plan = Self::new(pages, pages, ALIGN);
            Self { data: (address + plan.data).next_multiple_of(PAGE) - address, ..plan }
        });
        Ok({ plans }.find(|plan| plan.len() <= bytes).expect("the smallest heap holds a page"))
    }

    /// A heap that maps up to `limit` bytes, or `None` if that leaves it next to no room to grow.
    ///
    /// It has twice as many addresses, so that holes left by trimming cannot shut out a long run.
    pub(crate) fn growing(limit: u64, granule: u64) -> Option<Self> {
        let most = (limit / PAGE).min(MOST_PAGES / 2).next_multiple_of(SEGMENT_PAGES.into());
        let mut plan = Self::new(2 * most, most, granule);
        let segments = plan.segments_within(limit);
        plan.limit = most.min(segments * u64::from(SEGMENT_PAGES));
        (segments >= 8).then_some(plan)
    }

    /// The most segments that `bytes` hold with their tables.
    pub(crate) fn segments_within(&self, bytes: u64) -> u64 {
        let cost = |segments| {
            let tables = self.tables(0..segments).map(|granules| granules.count() as u64);
            segments * SEGMENT + tables.iter().sum::<u64>() * self.granule
        };
        (1..=bytes / SEGMENT).rev().find(|&segments| cost(segments) <= bytes).unwrap_or(0)
    }

    /// The granules that `segments` need: all up to their records, and those of their bitmaps.
    pub(crate) fn tables(&self, segments: Range<u64>) -> [Range<u64>; 2] {
        let bitmap = |segment| self.bitmaps + segment * SEGMENT_BITMAPS;
        [
            0..self.records_end(segments.end).div_ceil(self.granule),
            bitmap(segments.start) / self.granule..bitmap(segments.end).div_ceil(self.granule),
        ]
    }

    /// The offset just past the records of the first `segments` segments.
    pub(crate) fn records_end(&self, segments: u64) -> u64 {
        self.records + segments * SEGMENT_RECORDS
    }

    /// The hints and the index.
    pub(crate) fn lists(&self) -> Range<u64> {
        size_of::<State>() as u64..self.records
    }

    /// The bytes of addresses that it takes.
    pub(crate) fn len(&self) -> u64 {
        self.data + self.pages * PAGE
    }

    /// The binding of a heap at `state`, on a device with `sms` multiprocessors.
    pub(crate) fn binding(&self, state: u64, sms: u32, checked: bool) -> Binding {
        Binding {
            state,
            data: state + self.data,
            records: self.records as u32,
            bitmaps: self.bitmaps as u32,
            fast_pages: if checked { 0 } else { self.pages as u32 },
            row_mask: (self.rows - 1) as u16,
            row_stride: sms as u16,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fixed_heap_spends_about_one_percent_on_tables() {
        for bytes in [256 << 20, (1 << 30) + 12345, 8 << 30, 512 << 30] {
            let plan = Plan::fixed(ALIGN, bytes).unwrap();
            assert!((ALIGN + plan.data).is_multiple_of(PAGE));
            assert!(plan.len() <= bytes && plan.pages * PAGE > bytes / 1000 * 985, "{plan:?}");
            assert!(u32::try_from(plan.bitmaps).is_ok());
        }
    }

    #[test]
    fn sizes_out_of_range_are_refused() {
        assert_eq!(Plan::fixed(0, 1 << 20).unwrap().pages, 15);
        for bytes in [0, 1 << 19, u64::MAX] {
            assert!(Plan::fixed(0, bytes).unwrap_err().to_string().contains("out of range"));
        }
    }

    #[test]
    fn the_largest_device_still_starts_within_32_mib() {
        let plan = Plan::growing(288 << 30, 2 << 20).unwrap();
        assert!(plan.segments_within(32 << 20) >= 5);
        assert!(Plan::growing(32 << 20, 2 << 20).is_none());
    }
}
