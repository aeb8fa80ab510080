//! The counters, which run only while stats are on.
//!
//! Every access is relaxed: the counters publish nothing, and are read after a kernel has ended.

use crate::heap::{Heap, ShardAt, state};
use crate::layout::{PAGE, PEAK_GRAIN, SHARDS};
use crate::sys::{self, Order::Relaxed};
use crate::warp::Group;

/// The counters, in the order of [`Shard::counts`](crate::layout::Shard::counts).
pub(crate) const ALLOC: usize = 0;
pub(crate) const FREE: usize = 1;
pub(crate) const MI_ALLOC: usize = 2;
pub(crate) const MI_FREE: usize = 3;

/// What a block counts as.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub(crate) enum Kind {
    Raw,
    /// A block that starts with a MemInfo, and counts as one too.
    Object,
}

#[inline(always)]
pub(crate) fn enabled(heap: Heap) -> bool {
    heap.shard(sys::sm()).enabled().load() != 0
}

#[inline(always)]
pub(crate) fn allocated(heap: Heap, bytes: u64, kind: Kind) {
    note(heap, ALLOC, bytes, kind);
}

#[inline(always)]
pub(crate) fn freed(heap: Heap, bytes: u64, kind: Kind) {
    note(heap, FREE, bytes, kind);
}

/// Counts a MemInfo that was made in memory that the caller already had.
#[inline(always)]
pub(crate) fn initialised(heap: Heap) {
    if heap.is_set() && enabled(heap) {
        let warp = Group::all();
        if warp.leads() {
            heap.shard(sys::sm()).count(MI_ALLOC).add(warp.len().into());
        }
    }
}

/// Counts a block with one set of updates for the whole warp.
#[inline(always)]
fn note(heap: Heap, counter: usize, bytes: u64, kind: Kind) {
    let (shard, warp) = (heap.shard(sys::sm()), Group::all());
    let objects = warp.count(kind == Kind::Object);
    let small = warp.sum(if bytes <= PAGE { bytes as u32 / 16 } else { 0 }, PAGE.ilog2() - 3);
    let mut change = if bytes <= PAGE { 0 } else { bytes };
    if warp.leads() {
        change += u64::from(small) * 16;
        shard.count(counter).add(warp.len().into());
        if objects != 0 {
            shard.count(counter + MI_ALLOC).add(objects.into());
        }
    }
    if change != 0 {
        drift(heap, shard, if counter == ALLOC { change as i64 } else { -(change as i64) });
    }
}

/// Moves the live bytes, and tells the total once the shard has drifted a whole grain from it.
#[inline(always)]
fn drift(heap: Heap, shard: ShardAt, change: i64) {
    let high = if change > 0 { shard.high().load() as i64 } else { i64::MAX };
    let drift = (shard.drift().fetch_add(change as u64, Relaxed) as i64).wrapping_add(change);
    if drift.unsigned_abs() >= PEAK_GRAIN {
        tell_total(heap, shard.drift().swap(0, Relaxed) as i64);
    } else if drift > high {
        shard.high().max(drift as u64);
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
