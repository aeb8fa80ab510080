//! The heap's invariants, as code. They hold whenever no thread is inside the heap.
//!
//! This runs on the CPU alone. The host checks a GPU's heap by copying its tables.

use core::fmt;

use super::index::{COLUMNS, EMPTY, KEPT, ROOT, column_bit, column_of, list_for, segment_at};
use super::{Heap, state};
use crate::class::Class;
use crate::layout::{BITMAP_BYTES, Binding, SEGMENT_PAGES, SHARDS, ZONE_SEGMENTS};
use crate::page::{PAGE_GRAINS, RunStart, Tag};

/// What must hold of a heap at rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invariant {
    /// The frontier is within the heap's addresses.
    Frontier,
    /// Nobody holds the courier's lock.
    Unlocked,
    /// The count of mapped pages is that of the pages that are not retired, and within the limit.
    MappedCount,
    /// A page has memory unless it is retired.
    Memory,
    /// Each shard's copy of the frontier is right.
    FrontierCopy,
    /// A page's count is one that its tag allows.
    Count,
    /// A page's bitmap has a bit for each block that it counts, and no other.
    Bitmap,
    /// Runs overlap neither one another nor a leftover, and their pages count them and no more.
    Run,
    /// An empty page is in a list of those, and a page with room is there or in its class's.
    Listed,
    /// A word of the index that is not zero has its bit set in the level above.
    Reachable,
    /// The index names nothing beyond the frontier.
    IndexInRange,
    /// Neither does a hint.
    HintInRange,
}

/// An invariant that does not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Violation {
    /// Which.
    pub invariant: Invariant,
    /// Where: a kind of thing, such as a page, and its number.
    pub place: (&'static str, u64),
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { invariant, place: (kind, number) } = self;
        write!(f, "the invariant {invariant:?} is broken at {kind} {number}")
    }
}

type Verdict = Result<(), Violation>;

fn require(holds: bool, invariant: Invariant, kind: &'static str, at: impl Into<u64>) -> Verdict {
    holds.then_some(()).ok_or(Violation { invariant, place: (kind, at.into()) })
}

/// Returns the first broken invariant of a heap, in which `has_memory` says which pages are mapped.
///
/// # Safety
/// `binding` must lead to a heap's tables, or to a copy of them, that nothing writes meanwhile:
/// all up to the records below the frontier, and the bitmap of each page that has memory.
pub unsafe fn validate(binding: Binding, has_memory: impl Fn(u32) -> bool) -> Verdict {
    let heap = Heap::at(binding);
    let (frontier, pages) =
        (state!(heap, growth.frontier).load(), state!(heap, config.pages).load());
    require(frontier <= pages, Invariant::Frontier, "page", frontier)?;
    let frontier = frontier as u32;
    extent(heap, frontier, has_memory)?;
    (0..frontier).try_for_each(|page| blocks(heap, page))?;
    runs(heap, frontier)?;
    (0..frontier).try_for_each(|page| listed(heap, page))?;
    (0..=KEPT).try_for_each(|list| levels(heap, list, frontier))?;
    hints(heap, frontier)
}

fn extent(heap: Heap, frontier: u32, has_memory: impl Fn(u32) -> bool) -> Verdict {
    let epoch = state!(heap, growth.epoch).load();
    require(epoch.is_multiple_of(2), Invariant::Unlocked, "epoch", epoch)?;
    let mut in_use = 0;
    for page in 0..frontier {
        require(has_memory(page) != heap.peek(page).is_retired(), Invariant::Memory, "page", page)?;
        in_use += u64::from(has_memory(page));
    }
    let (mapped, limit) = (state!(heap, growth.mapped).load(), state!(heap, config.limit).load());
    require(mapped == in_use && mapped <= limit, Invariant::MappedCount, "a count of", mapped)?;
    (0..SHARDS as u32).try_for_each(|shard| {
        let is_right =
            heap.shard(shard).segments().load() == frontier.div_ceil(SEGMENT_PAGES).into();
        require(is_right, Invariant::FrontierCopy, "shard", shard)
    })
}

fn blocks(heap: Heap, page: u32) -> Verdict {
    let header = heap.peek(page);
    let slots = header.tag().class().map_or(0, Class::capacity);
    let most = match header.tag() {
        // The end of one run, and the starts of two.
        Tag::RUN => 5,
        Tag::RETIRED => 1,
        _ => slots,
    };
    require(header.count() <= most, Invariant::Count, "page", page)?;
    if header.is_retired() {
        return Ok(());
    }
    let mut set = 0;
    for first in (0..8 * BITMAP_BYTES as u32).step_by(64) {
        let word = heap.bitmap(page, first).load();
        let beyond = word.checked_shr(slots.saturating_sub(first)).unwrap_or(0);
        require(beyond == 0, Invariant::Bitmap, "page", page)?;
        set += word.count_ones();
    }
    require(set == header.count().min(slots), Invariant::Bitmap, "page", page)
}

fn runs(heap: Heap, frontier: u32) -> Verdict {
    // The grain after the last run so far.
    let mut end = 0;
    for page in 0..frontier {
        let (first, header) = (page * PAGE_GRAINS, heap.peek(page));
        let (mut count, mut is_sound) = (u32::from(end > first), true);
        for half in [first, first + PAGE_GRAINS / 2] {
            let run = heap.run_near(half);
            if run != RunStart::NONE {
                let start = first + run.first_in_page();
                is_sound &= (half.max(end)..half + PAGE_GRAINS / 2).contains(&start);
                is_sound &= run.bytes() > Class::MOST_BYTES.into();
                (count, end) = (count + 2, start + run.grains());
            }
        }
        let leftover = heap.leftover(page).load();
        is_sound &= leftover == 0
            || (count > 0
                && leftover.checked_add(end.into()) == Some((first + PAGE_GRAINS).into()));
        is_sound &= count == if header.tag() == Tag::RUN { header.count() } else { 0 };
        require(is_sound, Invariant::Run, "page", page)?;
    }
    require(end <= frontier * PAGE_GRAINS, Invariant::Run, "page", frontier)
}

fn listed(heap: Heap, page: u32) -> Verdict {
    let is_in = |list| {
        heap.segment_word(list, page / SEGMENT_PAGES).load() >> (page % SEGMENT_PAGES) & 1 != 0
    };
    let found =
        list_for(heap.peek(page)).is_none_or(|list| is_in(list) || is_in(EMPTY) || is_in(KEPT));
    require(found, Invariant::Listed, "page", page)
}

fn levels(heap: Heap, list: u32, frontier: u32) -> Verdict {
    let segments = frontier.div_ceil(SEGMENT_PAGES);
    for segment in 0..segments {
        let (word, (zone, column)) = (heap.segment_word(list, segment).load(), column_of(segment));
        let beyond = word.checked_shr(frontier - segment * SEGMENT_PAGES).unwrap_or(0);
        require(beyond == 0, Invariant::IndexInRange, "segment", segment)?;
        let in_column = heap.index_word(list, zone, column).load() & column_bit(segment) != 0;
        require(word == 0 || in_column, Invariant::Reachable, "segment", segment)?;
    }
    for zone in 0..segments.div_ceil(ZONE_SEGMENTS) {
        let root = heap.index_word(list, zone, ROOT).load();
        for column in 0..COLUMNS {
            let word = heap.index_word(list, zone, column).load();
            let Some(highest) = word.checked_ilog2() else { continue };
            let last = segment_at(zone, column, highest);
            require(last < segments, Invariant::IndexInRange, "segment", last)?;
            require(root >> column & 1 != 0, Invariant::Reachable, "column", column)?;
        }
    }
    Ok(())
}

fn hints(heap: Heap, frontier: u32) -> Verdict {
    (0..heap.rows()).try_for_each(|row| {
        let in_range = (0..Class::COUNT)
            .all(|class| heap.hint(row, Class(class)).page().is_none_or(|page| page < frontier));
        require(in_range, Invariant::HintInRange, "row", row)
    })
}
