//! What the host has done to a heap between kernels: emptying it, and retiring pages.

use super::index::EMPTY;
use super::large::claim_run;
use super::{Heap, state};
use crate::layout::{BITMAP_BYTES, SEGMENT_PAGES};
use crate::page::{Record, Tag};
use crate::sys;

impl Heap {
    /// Empties a segment below the frontier, unless it is retired, and files its pages.
    ///
    /// # Safety
    /// Nothing else may use the heap, and the index above the segments must have been zeroed.
    pub(crate) unsafe fn rebuild(self, segment: u32) {
        let first = segment * SEGMENT_PAGES;
        let header = self.peek(first);
        if header.tag() == Tag::RETIRED && header.count() > 0 {
            for list in 0..=EMPTY {
                self.segment_word(list, segment).store(0);
            }
            return;
        }
        let pages = (state!(self, growth.frontier).load() as u32 - first).min(SEGMENT_PAGES);
        // SAFETY: the segment has memory, and the caller says that it has no users.
        unsafe {
            sys::zero(self.record_address(first), SEGMENT_PAGES * size_of::<Record>() as u32);
            sys::zero(self.bitmap_address(first), pages * BITMAP_BYTES as u32);
        }
        self.file(EMPTY, segment, u64::MAX >> (SEGMENT_PAGES - pages));
    }

    /// Takes whole segments out of use if they are all empty, so that the host can unmap them.
    /// Other kernels may be running.
    pub(crate) fn retire(self, first: u32, segments: u32) -> bool {
        let pages = segments * SEGMENT_PAGES;
        let retired = claim_run(first * SEGMENT_PAGES, pages, Tag::RETIRED);
        if retired {
            self.resize(-i64::from(pages));
        }
        retired
    }
}
