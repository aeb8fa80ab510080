//! What the host learns about a heap: its counters, its occupancy and its leaks.

use std::collections::BTreeMap;
use std::fmt;

use memsys_kernels::layout::{PAGE, State};
use memsys_kernels::page::{Record, RunStart, Tag};
use serde::{Deserialize, Serialize};

use crate::settings::Bytes;

/// The counters. Bytes are those of whole blocks, so each request is rounded up to its class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    /// Blocks allocated.
    pub alloc: u64,
    /// Blocks freed.
    pub free: u64,
    /// MemInfos made.
    pub mi_alloc: u64,
    /// MemInfos destroyed.
    pub mi_free: u64,
    /// The bytes of the live blocks, exactly, including those from before stats went on.
    pub live_bytes: u64,
    /// The most that `live_bytes` has been while stats were on, to within 4 MiB and the blocks
    /// that were being allocated or freed at that moment.
    pub peak_bytes: u64,
}

/// One of the four counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Counter {
    /// [`Stats::alloc`].
    Alloc,
    /// [`Stats::free`].
    Free,
    /// [`Stats::mi_alloc`].
    MiAlloc,
    /// [`Stats::mi_free`].
    MiFree,
}

impl Counter {
    pub(crate) fn total(self, state: &State) -> u64 {
        state.counts.iter().map(|counts| counts[self as usize]).sum()
    }
}

impl Stats {
    pub(crate) fn new(state: &State, live_bytes: u64) -> Self {
        let highs: u64 = state.shards.iter().map(|shard| shard.high).sum();
        Self {
            alloc: Counter::Alloc.total(state),
            free: Counter::Free.total(state),
            mi_alloc: Counter::MiAlloc.total(state),
            mi_free: Counter::MiFree.total(state),
            live_bytes,
            peak_bytes: state.peak.max(highs).max(live_bytes),
        }
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { alloc, free, mi_alloc, mi_free, live_bytes, peak_bytes } = *self;
        write!(f, "alloc {alloc}, free {free}, mi_alloc {mi_alloc}, mi_free {mi_free}, ")?;
        write!(f, "live {}, peak {}", Bytes(live_bytes), Bytes(peak_bytes))
    }
}

/// Where a heap's memory comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HeapKind {
    /// It grows on demand.
    Growing,
    /// It was asked to have one size, its limit is too small to grow toward, or compute-sanitizer
    /// is running.
    Fixed,
    /// It has one size because the device has no virtual memory management.
    FixedWithoutVirtualMemory,
    /// It lives in the caller's buffer.
    Buffer,
}

impl fmt::Display for HeapKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Growing => "growing heap",
            Self::Fixed => "fixed heap",
            Self::FixedWithoutVirtualMemory => {
                "fixed heap (the device has no virtual memory management)"
            }
            Self::Buffer => "heap in the caller's buffer",
        })
    }
}

/// The live blocks of one size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassUse {
    /// The size of a block.
    pub block_bytes: u64,
    /// The live ones.
    pub blocks: u64,
    /// How many their pages have room for.
    pub capacity: u64,
    /// The bytes of those pages.
    pub page_bytes: u64,
}

/// A heap at one moment. It is exact if no kernel is using the heap, and needs no stats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// Where its memory comes from.
    pub kind: HeapKind,
    /// The device memory that it holds, tables included.
    pub mapped_bytes: u64,
    /// The most that `mapped_bytes` may be.
    pub limit_bytes: u64,
    /// The bytes of the live blocks.
    pub live_bytes: u64,
    /// With stats on, [`Stats::peak_bytes`]. With them off, an upper bound: every page that was
    /// ever used.
    pub peak_bytes: u64,
    /// Whether `peak_bytes` is only that upper bound.
    pub peak_is_bound: bool,
    /// The longest run of empty pages: the largest request that needs no growth.
    pub largest_free_bytes: u64,
    /// The share of the pages in use that no live block covers, from 0 to 1.
    pub fragmentation: f64,
    /// Each size that has live blocks, smallest first.
    pub classes: Vec<ClassUse>,
}

/// What a heap's records add up to.
#[derive(Default)]
pub(crate) struct Census {
    pub(crate) classes: BTreeMap<u64, ClassUse>,
    pub(crate) live_bytes: u64,
    pub(crate) touched_bytes: u64,
    pub(crate) largest_free_bytes: u64,
}

impl Census {
    pub(crate) fn of(records: &[Record]) -> Self {
        let (mut census, mut free_run, mut last_run) = (Self::default(), 0, 0);
        for record @ Record { header, runs, .. } in records {
            let (tag, live) = (header.tag(), record.live_bytes());
            census.live_bytes += live;
            census.touched_bytes += if matches!(tag, Tag::FRESH | Tag::RETIRED) { 0 } else { PAGE };
            free_run = if header.count() == 0 { free_run + PAGE } else { 0 };
            census.largest_free_bytes = census.largest_free_bytes.max(free_run);
            match tag.class() {
                _ if header.count() == 0 => {}
                Some(class) => {
                    let size = class.size().into();
                    census.add(size, live / size, class.capacity().into(), PAGE);
                }
                None if tag == Tag::RUN => {
                    for bytes in runs.map(RunStart::bytes).into_iter().filter(|bytes| *bytes > 0) {
                        census.add(bytes, 1, 1, 0);
                        last_run = bytes;
                    }
                    // A page that runs share goes to the last of them.
                    census.classes.entry(last_run).and_modify(|class| class.page_bytes += PAGE);
                }
                None => {}
            }
        }
        census
    }

    fn add(&mut self, block_bytes: u64, blocks: u64, capacity: u64, page_bytes: u64) {
        let class = self.classes.entry(block_bytes).or_default();
        class.block_bytes = block_bytes;
        class.blocks += blocks;
        class.capacity += capacity;
        class.page_bytes += page_bytes;
    }

    pub(crate) fn fragmentation(&self) -> f64 {
        let used: u64 = self.classes.values().map(|class| class.page_bytes).sum();
        used.saturating_sub(self.live_bytes) as f64 / used.max(1) as f64
    }
}

impl Report {
    /// The blocks of each size that this report has more of than `earlier`.
    pub fn leaks_since(&self, earlier: &Report) -> Leaks {
        let leak = |now: &ClassUse| {
            let before = earlier.classes.iter().find(|class| class.block_bytes == now.block_bytes);
            let blocks = now.blocks.saturating_sub(before.map_or(0, |class| class.blocks));
            (blocks > 0).then_some(Leak { block_bytes: now.block_bytes, blocks })
        };
        Leaks { sizes: self.classes.iter().filter_map(leak).collect() }
    }

    pub(crate) fn summary(&self) -> String {
        let [live, mapped, limit, free] =
            [self.live_bytes, self.mapped_bytes, self.limit_bytes, self.largest_free_bytes]
                .map(Bytes);
        format!(
            "{live} live, {mapped} mapped, limit {limit}, largest free run {free} ({})",
            self.kind
        )
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (bound, peak) =
            (if self.peak_is_bound { "at most " } else { "" }, Bytes(self.peak_bytes));
        writeln!(f, "{}", self.summary())?;
        write!(f, "peak {bound}{peak}, fragmentation {:.1}%", self.fragmentation * 100.0)?;
        if !self.classes.is_empty() {
            write!(
                f,
                "\n{:>12} {:>12} {:>12} {:>9}",
                "block bytes", "blocks", "pages", "occupied"
            )?;
        }
        self.classes.iter().try_for_each(
            |&ClassUse { block_bytes, blocks, capacity, page_bytes }| {
                let occupied = blocks as f64 * 100.0 / capacity as f64;
                write!(
                    f,
                    "\n{block_bytes:>12} {blocks:>12} {:>12} {occupied:>8.1}%",
                    Bytes(page_bytes)
                )
            },
        )
    }
}

/// Blocks of one size that outlived a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Leak {
    /// The size of a block.
    pub block_bytes: u64,
    /// How many.
    pub blocks: u64,
}

/// The blocks that outlived a scope.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Leaks {
    /// By size, smallest first. It is empty if nothing leaked.
    pub sizes: Vec<Leak>,
}

impl fmt::Display for Leaks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let blocks: u64 = self.sizes.iter().map(|leak| leak.blocks).sum();
        let bytes = self.sizes.iter().map(|leak| leak.blocks * leak.block_bytes).sum();
        write!(
            f,
            "{blocks} {} leaked ({})",
            if blocks == 1 { "block" } else { "blocks" },
            Bytes(bytes)
        )?;
        self.sizes.iter().enumerate().try_for_each(|(index, Leak { block_bytes, blocks })| {
            write!(f, "{} {blocks} of {block_bytes} bytes", if index == 0 { ":" } else { "," })
        })
    }
}
