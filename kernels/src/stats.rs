//! The counters, which run only while stats are on.
//!
//! Every access is relaxed: the counters publish nothing, and are read after a kernel has ended.

use crate::layout::{PEAK_GRAIN, SHARDS};
use crate::sys::{self, Order::Relaxed};
use crate::tables::{Heap, ShardAt, state};
use crate::warp::{Site, Warp};

/// The counters, in the order of [`State::counts`](crate::layout::State::counts).
pub(crate) const ALLOC: usize = 0;
pub(crate) const FREE: usize = 1;
pub(crate) const MI_ALLOC: usize = 2;
pub(crate) const MI_FREE: usize = 3;

/// What a block counts as.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum Kind {
    /// A plain block.
    Raw,
    /// A block that starts with a MemInfo, and counts as one too.
    Object,
}

#[inline(always)]
pub(crate) fn enabled(heap: Heap) -> bool {
    heap.shard(sys::sm()).enabled().load() != 0
}

/// Counts a MemInfo that was made in memory that the caller already had.
#[inline(always)]
pub(crate) fn initialised(heap: Heap) {
    if heap.is_set() && enabled(heap) {
        let lanes = Warp::here().all();
        if lanes.leads() {
            heap.shard(sys::sm()).count(MI_ALLOC).add(lanes.len().into());
        }
    }
}

/// Counts a block of at most a page, with one set of updates for as many lanes as it can.
/// `counter` is [`ALLOC`] or [`FREE`].
#[inline(always)]
pub(crate) fn note(heap: Heap, counter: usize, bytes: u32, kind: Kind, site: Site) {
    let (leads, blocks, objects, bytes) = Warp::specialise(
        site,
        #[inline(always)]
        |warp| {
            // The objects ride above the bytes, which are in units of 16.
            let (group, sum) = warp.sum((bytes / 16) | (kind as u32) << 18);
            (group.leads(), group.len(), sum >> 18, sum % (1 << 18) * 16)
        },
    );
    if leads {
        update(heap, counter, blocks, objects, bytes.into());
    }
}

/// Counts one block of any size, if stats are on.
#[inline(always)]
pub(crate) fn note_any(heap: Heap, counter: usize, bytes: u64, kind: Kind) {
    if enabled(heap) {
        update(heap, counter, 1, (kind == Kind::Object).into(), bytes);
    }
}

/// Moves a shard's counts and live bytes, and tells the total once it has drifted a whole grain.
#[inline(always)]
fn update(heap: Heap, counter: usize, blocks: u32, objects: u32, bytes: u64) {
    let shard = heap.shard(sys::sm());
    let change = if counter == ALLOC { bytes } else { bytes.wrapping_neg() };
    let old = shard.drift().fetch_add(change, Relaxed);
    let high = if counter == ALLOC { shard.high().load() as i64 } else { i64::MAX };
    shard.count(counter).add(blocks.into());
    if objects != 0 {
        shard.count(counter + MI_ALLOC).add(objects.into());
    }
    let (drift, within) =
        (old.wrapping_add(change), |drift: u64| drift.wrapping_add(PEAK_GRAIN) < 2 * PEAK_GRAIN);
    // Only the update that leaves the range tells, and it takes the later ones along.
    if within(old) && !within(drift) {
        tell_total(heap, shard.drift().swap(0, Relaxed) as i64);
    } else if within(drift) && drift as i64 > high {
        shard.high().max(drift);
    }
}

#[inline(always)]
pub(crate) fn tell_total(heap: Heap, change: i64) {
    if change <= 0 {
        return state!(heap, live).add(change as u64);
    }
    let peak = state!(heap, peak).load() as i64;
    let live = (state!(heap, live).fetch_add(change as u64, Relaxed) as i64).wrapping_add(change);
    if live > peak {
        state!(heap, peak).max(live as u64);
    }
}

fn shards(heap: Heap) -> impl Iterator<Item = ShardAt> {
    (0..SHARDS as u32).map(move |shard| heap.shard(shard))
}

/// Turns the counters on or off. They keep their values; the live bytes are forgotten when off.
pub(crate) fn switch(heap: Heap, on: bool) {
    for shard in shards(heap) {
        shard.enabled().store(on.into());
        if !on {
            shard.drift().store(0);
        }
    }
    if !on {
        state!(heap, live).store(0);
    }
}

/// Zeroes the counters, and starts the peak again from the live bytes.
pub(crate) fn reset(heap: Heap) {
    state!(heap, peak).store(0);
    let mut drifts = 0u64;
    for shard in shards(heap) {
        [ALLOC, FREE, MI_ALLOC, MI_FREE]
            .into_iter()
            .for_each(|counter| shard.count(counter).store(0));
        shard.high().store(0);
        drifts = drifts.wrapping_add(shard.drift().swap(0, Relaxed));
    }
    let live = state!(heap, live).fetch_add(drifts, Relaxed).wrapping_add(drifts);
    state!(heap, peak).max((live as i64).max(0) as u64);
}

/// Counts every block as freed, for a heap that has been emptied.
pub(crate) fn forget_live(heap: Heap) {
    shards(heap).for_each(|shard| shard.drift().store(0));
    state!(heap, live).store(0);
    reset(heap);
}

pub(crate) fn total(heap: Heap, counter: usize) -> u64 {
    shards(heap).map(|shard| shard.count(counter).load()).sum()
}
