//! What the lanes of a warp do together, under arbitrary masks.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memsys::internal::CpuRuntime;
use memsys::{Error, Options};
use memsys_kernels::abi::{NRT_MemInfo_new, NRT_decref, NRT_incref};
use memsys_kernels::control::{memsys_grow, memsys_retire};
use memsys_kernels::row::NRT_stage_allocate_row;
use memsys_workloads::scatter;

use crate::blocks::{Block, MIB, assert_empty, free_all, map, runtime, size};
use crate::objects::count_call;
use crate::warp;

/// Whole, dense, half, sparse or a range.
fn mask(seed: u32) -> u32 {
    let [a, b, c] = [1, 2, 3].map(|n| scatter(seed * 4 + n));
    [u32::MAX, u32::MAX, a | b, a, a & b & c, u32::MAX >> (a % 32) << (b % 8)][c as usize % 6]
}

/// Runs `work` on each lane of `warps` warps. It is given the warp's number and the thread's.
fn map_lanes<T: Send>(
    runtime: &CpuRuntime,
    warps: u32,
    work: impl Fn(u32, u32) -> T + Sync,
) -> Vec<T> {
    let each = |number| warp::run(number, mask(number), |lane| work(number, number * 32 + lane));
    map(runtime, warps, each).into_iter().flatten().collect()
}

/// Lanes swap blocks through a table and free what they get. Returns the failed requests.
fn trade(options: Options, slots: u32, size_for: impl Fn(u32, u32) -> u64 + Sync) -> u64 {
    let runtime = runtime(options);
    let table: Vec<_> = (0..slots).map(|_| Mutex::new(None)).collect();
    let served = map_lanes(&runtime, 600, |warp, thread| {
        let block = Block::new(size_for(warp, thread), thread);
        // Neighbours mostly free blocks that were neighbours.
        let slot =
            if warp % 3 == 0 { scatter(thread) } else { scatter(warp) % slots + thread % 32 };
        let old = std::mem::replace(&mut *table[(slot % slots) as usize].lock().unwrap(), block);
        old.into_iter().for_each(Block::free);
        block.is_some()
    });
    runtime.validate().unwrap();
    let failed = served.iter().filter(|served| !**served).count() as u64;
    match runtime.check() {
        Err(Error::OutOfMemory(error)) => assert_eq!(error.failures, failed),
        other => assert!(other.is_ok() && failed == 0),
    }
    let left: Vec<_> = table.into_iter().filter_map(|slot| slot.into_inner().unwrap()).collect();
    let (stats, made) = (runtime.stats().unwrap(), served.len() as u64 - failed);
    assert_eq!((stats.alloc, stats.free), (made, made - left.len() as u64));
    free_all(&runtime, &left);
    assert_empty(&runtime);
    failed
}

#[test]
fn a_party_shares_one_class() {
    assert_eq!(trade(Options::new(), 3000, |warp, _| size(warp % 12, 16, 11)), 0);
}

#[test]
fn parties_of_a_few_classes_form_side_by_side() {
    assert_eq!(trade(Options::new(), 3000, |_, thread| size(scatter(thread) % 4, 48, 7)), 0);
}

#[test]
fn blocks_and_packs_of_runs_mix_while_the_heap_grows() {
    let options = Options::new().initial_size(4 * MIB);
    assert_eq!(trade(options, 1000, |_, thread| size(thread, 1, 19)), 0);
}

#[test]
fn some_lanes_of_a_party_fail() {
    assert!(trade(Options::new().fixed(4 * MIB), 3000, |warp, _| size(warp % 5, 1000, 6)) > 0);
}

#[test]
fn checked_mode_raises_no_false_alarm() {
    assert_eq!(trade(Options::new().checked(true), 500, |_, thread| size(thread, 1, 9)), 0);
}

#[test]
fn lanes_count_the_same_object_and_different_ones() {
    let (runtime, calls) = (runtime(Options::new()), AtomicU64::new(0));
    let (dtor, info) = (count_call as *const () as u64, calls.as_ptr() as u64);
    // SAFETY: each object has an owner throughout, and each owner lets go once.
    unsafe {
        let objects = map(&runtime, 3, |_| NRT_MemInfo_new(0 as _, 1, dtor, info) as u64);
        let held = map_lanes(&runtime, 300, |warp, thread| {
            let object = objects[(scatter(thread) % (1 + warp % 3)) as usize];
            NRT_incref(object as _);
            object
        });
        map(&runtime, 3, |at| NRT_decref(objects[at as usize] as _));
        assert_eq!(calls.load(Relaxed), 0);
        let held = Mutex::new(held);
        map_lanes(&runtime, 300, |_, _| {
            let object = held.lock().unwrap().pop().unwrap();
            NRT_decref(object as _);
        });
    }
    assert_eq!(calls.into_inner(), 3);
    assert_empty(&runtime);
}

#[test]
fn rows_that_share_an_object_do_not_overlap() {
    let runtime = CpuRuntime::new(Options::new()).unwrap();
    // SAFETY: each lane owns a count of its object, and lets go once.
    unsafe {
        let mut rows = map_lanes(&runtime, 200, |_, thread| {
            let (bytes, mut start) = (size(thread, 1, 10), 0);
            let object = NRT_stage_allocate_row(bytes, &raw mut start);
            let end = start + bytes.next_multiple_of(16);
            assert!((*object).data <= start && end <= (*object).data + (*object).size);
            (start, end, object as u64)
        });
        rows.sort_unstable();
        assert!(rows.windows(2).all(|pair| pair[0].1 <= pair[1].0 && pair[0].0 % 16 == 0));
        let objects = 1 + rows.windows(2).filter(|pair| pair[0].2 != pair[1].2).count();
        assert!(objects < rows.len() / 4, "{objects} for {} rows", rows.len());
        map(&runtime, rows.len() as u32, |at| NRT_decref(rows[at as usize].2 as _));
    }
    assert_eq!(runtime.report().unwrap().live_bytes, 0);
}

#[test]
fn lanes_retire_a_piece_whole_or_not_at_all() {
    for seed in 0..24 {
        let (runtime, segments) = (runtime(Options::new().initial_size(4 * MIB)), 9 + seed % 24);
        let hold = |count, size| map(&runtime, count, |at| Block::new(size, at).unwrap());
        let is_retired = || {
            // SAFETY: the heap's one piece follows its first segment.
            let retire = |_| unsafe { memsys_retire(1, segments.into()) };
            map(&runtime, 1, |_| warp::run(seed, mask(seed), retire));
            runtime.validate().unwrap();
            runtime.report().unwrap().mapped_bytes < u64::from(segments) * 4 * MIB
        };
        // The piece is mapped in one go, and then all but one of its segments are emptied.
        // SAFETY: it is safe beside any other kernel.
        map(&runtime, 1, |_| unsafe { memsys_grow(segments.into()) });
        let mut blocks = hold(segments / 2, 4 * MIB);
        blocks.sort_by_key(|block| block.address);
        let kept = blocks.remove(1 + scatter(seed) as usize % (blocks.len() - 1));
        free_all(&runtime, &blocks);
        assert!(!is_retired(), "{seed}");
        free_all(&runtime, &[kept]);
        assert!(is_retired(), "{seed}");
        assert_empty(&runtime);
    }
}
