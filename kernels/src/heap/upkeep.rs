//! What the host has done to a heap between kernels: emptying it, and retiring pages.

use core::mem::offset_of;

use super::index::{EMPTY, KEPT};
use super::stretch::{claim_pages, release_pages};
use super::{Heap, grow, state};
use crate::layout::{BITMAP_BYTES, Mailbox, Message, SEGMENT_PAGES};
use crate::page::{Record, Tag};
use crate::sys;
use crate::warp::Warp;

impl Heap {
    /// Empties a segment below the frontier, unless it is retired, and files its pages.
    ///
    /// # Safety
    /// Nothing else may use the heap, and the index above the segments must have been zeroed.
    pub(crate) unsafe fn rebuild(self, segment: u32) {
        let first = segment * SEGMENT_PAGES;
        if self.peek(first).is_retired() {
            for list in 0..=KEPT {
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

    /// Takes whole segments out of use if they are all empty, and tells the host, which may unmap
    /// them at once. Other kernels may be running.
    ///
    /// It holds the courier's lock, so a search that misses these pages looks again or asks a host
    /// that knows of them. If a courier has the lock, the heap is short of room and keeps them.
    ///
    /// A page takes microseconds, so the lanes that arrive with the grid's first thread share the
    /// segments. Any others do nothing.
    pub(crate) fn retire(self, first: u32, segments: u32) {
        let (warp, seen) = (Warp::here(), grow::epoch(self));
        let is_courier = sys::thread_index() == 0
            && seen.is_multiple_of(2)
            && state!(self, growth.epoch).claim(seen.into(), u64::from(seen) + 1);
        if !warp.any(is_courier) {
            return;
        }
        // These release the odd epoch to a search that sees a claim below: see the start of `grow`.
        warp.meet();
        sys::fence();
        let lanes = warp.all();
        let start_of = |rank| (first + segments * rank / lanes.len().max(1)) * SEGMENT_PAGES;
        let (start, end) = (start_of(lanes.rank()), start_of(lanes.rank() + 1));
        let is_held = claim_pages(start, end - start, Tag::RETIRED);
        let is_in_use =
            warp.any(!is_held) || warp.any(!(start..end).all(|page| self.bitmap_is_clear(page)));
        if is_held && is_in_use {
            release_pages(start, end);
        }
        // The courier's releases below then cover what every lane has done.
        warp.meet();
        if !is_courier {
            return;
        }
        if !is_in_use {
            self.resize(-i64::from(segments * SEGMENT_PAGES));
            let retired = Message { serial: 0, first, count: segments };
            self.mailbox(offset_of!(Mailbox, retired)).store(retired.pack());
        }
        // Release: the next courier's request follows the word above.
        state!(self, growth.epoch).release(seen.wrapping_add(2).into());
    }

    /// Whether every free of a held page's old blocks has ended. A free lowers the count first, and
    /// its last touch of the page or its bitmap is to clear its bit.
    fn bitmap_is_clear(self, page: u32) -> bool {
        // Relaxed: the claim acquired the setting of each bit, so a zero is from its clearing.
        (0..BITMAP_BYTES as u32 / 8).fold(0, |set, word| set | self.bitmap(page, word * 64).load())
            == 0
    }
}
