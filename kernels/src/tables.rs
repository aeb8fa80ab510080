//! Where everything is: from a module's binding to the atomics of its heap.

use core::mem::offset_of;

use crate::class::Class;
use crate::layout::{
    BITMAP_BYTES, Binding, HINT_ROW_BYTES, PAGE, SEGMENT_PAGES, SHARDS, Shard, State,
    ZONE_INDEX_BYTES, index_offset,
};
use crate::page::{Header, PAGE_GRAINS, PageHint, Record, RunStart, Tag};
use crate::sys::{self, Hint, HostWord, Word};

/// Mixed sizes use one row in two to this many, since each row may hold a part-filled page of every
/// class. They then fill 79% of a small heap, and with four times as many rows as little as 73%.
const BUSY_ROW_BITS: u32 = 6;

/// A heap that has two to this many rows is large. There they use two to so many times as many.
const LARGE_ROW_BITS: u32 = 14;
const EXTRA_ROW_BITS: u32 = 3;

/// The [`Word`] of a field of the [`State`].
macro_rules! state {
    ($heap:expr, $($field:tt)+) => {
        $heap.state_word(core::mem::offset_of!($crate::layout::State, $($field)+))
    };
}
pub(crate) use state;

/// A module's view of its heap.
///
/// Only [`is_set`](Self::is_set) and the fast-path tests may be called on an unset one. A page
/// number passed to any method is below the frontier: each comes from a hint, the index or a live
/// block. Every `unsafe` block here rests on those two rules and on the host's layout.
#[derive(Clone, Copy)]
pub(crate) struct Heap(Binding);

impl Heap {
    /// Out-of-line functions call this again, which costs less than eight argument registers.
    #[inline(always)]
    pub(crate) fn bound() -> Self {
        Self(sys::binding())
    }

    /// The heap of a binding that need not be the thread's own.
    #[cfg(not(target_arch = "nvptx64"))]
    pub(crate) fn at(binding: Binding) -> Self {
        Self(binding)
    }

    /// Like [`bound`](Self::bound), but the loads start here and not at their first use.
    #[inline(always)]
    pub(crate) fn bound_now() -> Self {
        let binding = sys::binding();
        sys::keep(bytemuck::cast(binding));
        Self(binding)
    }

    #[inline(always)]
    pub(crate) fn is_set(self) -> bool {
        self.0.state != 0
    }

    /// Whether it is set and not in checked mode.
    #[inline(always)]
    pub(crate) fn is_fast(self) -> bool {
        self.0.fast_pages != 0
    }

    /// Whether it [`is_fast`](Self::is_fast) and `address` is in its range.
    #[inline(always)]
    pub(crate) fn is_fast_at(self, address: u64) -> bool {
        self.offset_of(address) / PAGE < u64::from(self.0.fast_pages)
    }

    #[inline(always)]
    pub(crate) fn offset_of(self, address: u64) -> u64 {
        address.wrapping_sub(self.0.data)
    }

    #[inline(always)]
    pub(crate) fn address(self, page: u32, offset: u32) -> u64 {
        self.0.data + u64::from(page) * PAGE + u64::from(offset)
    }

    #[inline(always)]
    pub(crate) fn state_word(self, offset: usize) -> Word {
        // SAFETY: offsets come from `offset_of!` on the state.
        unsafe { Word::at(self.0.state + offset as u64) }
    }

    /// A word of the mailbox.
    #[inline(always)]
    pub(crate) fn mailbox(self, offset: usize) -> HostWord {
        // SAFETY: offsets come from `offset_of!` on the mailbox, which outlives the state.
        unsafe { HostWord::at(state!(self, config.mailbox).load() + offset as u64) }
    }

    #[inline(always)]
    pub(crate) fn shard(self, index: u32) -> ShardAt {
        let offset = offset_of!(State, shards) + index as usize % SHARDS * size_of::<Shard>();
        ShardAt(self.0.state + offset as u64)
    }

    /// The segments below the frontier, as the calling SM's shard has heard.
    #[inline(always)]
    pub(crate) fn segments(self) -> u32 {
        self.shard(sys::sm()).segments().follow() as u32
    }

    /// The row of hints for one of the calling SM's ways. Only a busy class uses them all.
    #[inline(always)]
    pub(crate) fn row(self, way: u32, is_busy: bool) -> u32 {
        let all = u32::from(self.0.row_mask);
        let extra = EXTRA_ROW_BITS * (all >> (LARGE_ROW_BITS - 1));
        let mask = all >> if is_busy { 0 } else { BUSY_ROW_BITS - extra };
        (sys::sm() + way * u32::from(self.0.row_stride)) & mask
    }

    #[inline(always)]
    pub(crate) fn multiprocessors(self) -> u32 {
        self.0.row_stride.into()
    }

    #[inline(always)]
    pub(crate) fn rows(self) -> u32 {
        u32::from(self.0.row_mask) + 1
    }

    /// The page that `row` last used for `class`.
    #[inline(always)]
    pub(crate) fn hint(self, row: u32, class: Class) -> PageHint {
        PageHint(self.hint_word(row, class).load())
    }

    #[inline(always)]
    pub(crate) fn hint_word(self, row: u32, class: Class) -> Hint {
        let offset = size_of::<State>() as u32 + row * HINT_ROW_BYTES as u32 + class.0 * 4;
        // SAFETY: rows are masked, and classes are below `Class::COUNT`.
        unsafe { Hint::at(self.0.state + u64::from(offset)) }
    }

    #[inline(always)]
    pub(crate) fn record_address(self, page: u32) -> u64 {
        self.0.state + u64::from(self.0.records + page * size_of::<Record>() as u32)
    }

    #[inline(always)]
    fn record(self, page: u32, offset: usize) -> Word {
        // SAFETY: the records of every segment below the frontier stay mapped.
        unsafe { Word::at(self.record_address(page) + offset as u64) }
    }

    #[inline(always)]
    pub(crate) fn header(self, page: u32) -> Word {
        self.record(page, offset_of!(Record, header))
    }

    /// The header as it was a moment ago.
    #[inline(always)]
    pub(crate) fn peek(self, page: u32) -> Header {
        Header(self.header(page).load())
    }

    /// Changes the tag of a page on which the caller holds a count, so that nobody else can.
    #[inline(always)]
    pub(crate) fn retag(self, page: u32, old: Tag, new: Tag) {
        self.header(page).add(u64::from(new.0).wrapping_sub(old.0.into()) << 32);
    }

    /// The [`RunStart`] of the half of a page that has the heap's grain `grain`.
    #[inline(always)]
    pub(crate) fn run_word(self, grain: u32) -> Hint {
        let half = u64::from(grain % PAGE_GRAINS / (PAGE_GRAINS / 2));
        let offset = offset_of!(Record, runs) as u64 + half * size_of::<RunStart>() as u64;
        // SAFETY: as in `record`.
        unsafe { Hint::at(self.record_address(grain / PAGE_GRAINS) + offset) }
    }

    /// The live run that starts in the same half of a page as `grain`, if one does.
    #[inline(always)]
    pub(crate) fn run_near(self, grain: u32) -> RunStart {
        RunStart(self.run_word(grain).load())
    }

    /// [`Record::live_bytes`].
    #[inline(always)]
    pub(crate) fn live_bytes(self, page: u32) -> u64 {
        let runs = [0, PAGE_GRAINS / 2].map(|half| self.run_near(page * PAGE_GRAINS + half));
        Record { header: self.peek(page), runs, list_word: 0, leftover: 0 }.live_bytes()
    }

    #[inline(always)]
    pub(crate) fn leftover(self, page: u32) -> Word {
        self.record(page, offset_of!(Record, leftover))
    }

    /// The word of `list` that has a bit for each page of `segment`.
    #[inline(always)]
    pub(crate) fn segment_word(self, list: u32, segment: u32) -> Word {
        self.record(segment * SEGMENT_PAGES + list, offset_of!(Record, list_word))
    }

    /// The word of `list` for a column of `zone`. Column 64 is the root.
    #[inline(always)]
    pub(crate) fn index_word(self, list: u32, zone: u32, column: u32) -> Word {
        let offset = zone * ZONE_INDEX_BYTES as u32 + (column * 64 + list) * 8;
        // SAFETY: the host lays out an index for every zone that has addresses.
        unsafe { Word::at(self.0.state + u64::from(index_offset(self.rows()) as u32 + offset)) }
    }

    #[inline(always)]
    pub(crate) fn bitmap_address(self, page: u32) -> u64 {
        self.0.state + u64::from(self.0.bitmaps) + u64::from(page) * BITMAP_BYTES
    }

    /// The word with the bit of `slot`, which is set while the slot is in use. The caller holds,
    /// or has just given up, a count on the page.
    #[inline(always)]
    pub(crate) fn bitmap(self, page: u32, slot: u32) -> Word {
        // SAFETY: a bitmap is unmapped only after its page was retired and all kernels ended.
        unsafe { Word::at(self.bitmap_address(page) + u64::from(slot / 64 * 8)) }
    }
}

/// One [`Shard`] of a heap.
#[derive(Clone, Copy)]
pub(crate) struct ShardAt(u64);

impl ShardAt {
    #[inline(always)]
    fn word(self, offset: usize) -> Word {
        // SAFETY: offsets lead into the shard, or into its line of an array of the same stride.
        unsafe { Word::at(self.0 + offset as u64) }
    }

    #[inline(always)]
    fn hint(self, offset: usize) -> Hint {
        // SAFETY: as above.
        unsafe { Hint::at(self.0 + offset as u64) }
    }

    #[inline(always)]
    pub(crate) fn enabled(self) -> Hint {
        self.hint(offset_of!(Shard, enabled))
    }

    #[inline(always)]
    pub(crate) fn top_band(self) -> Hint {
        self.hint(offset_of!(Shard, top_band))
    }

    /// What [`enabled`](Self::enabled) and [`top_band`](Self::top_band) hold, in one load.
    #[inline(always)]
    pub(crate) fn enabled_and_top_band(self) -> [u32; 2] {
        const { assert!(offset_of!(Shard, enabled) == 0 && offset_of!(Shard, top_band) == 4) };
        // SAFETY: the two are the shard's first eight bytes.
        unsafe { self.enabled().load_pair() }
    }

    #[inline(always)]
    pub(crate) fn segments(self) -> Word {
        self.word(offset_of!(Shard, segments))
    }

    #[inline(always)]
    pub(crate) fn next_review(self) -> Word {
        self.word(offset_of!(Shard, next_review))
    }

    #[inline(always)]
    pub(crate) fn count(self, counter: usize) -> Word {
        self.word(offset_of!(State, counts) - offset_of!(State, shards) + counter % 4 * 8)
    }

    #[inline(always)]
    pub(crate) fn drift(self) -> Word {
        self.word(offset_of!(State, drifts) - offset_of!(State, shards))
    }

    #[inline(always)]
    pub(crate) fn high(self) -> Word {
        self.word(offset_of!(Shard, high))
    }
}
