//! Growth, limits, trimming and the footprint.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use memsys::internal::CpuRuntime;
use memsys::{Cause, Error, Options};
use memsys_workloads::scatter;

use crate::blocks::{Block, MIB, assert_empty, free_all, map, runtime, size};

fn mapped(runtime: &CpuRuntime) -> u64 {
    runtime.report().unwrap().mapped_bytes
}

fn cause(runtime: &CpuRuntime) -> Cause {
    match runtime.check() {
        Err(Error::OutOfMemory(error)) => error.cause,
        other => panic!("{other:?}"),
    }
}

fn hold(runtime: &CpuRuntime, blocks: u32, size: u64) -> Vec<Block> {
    map(runtime, blocks, |seed| Block::new(size, seed)).into_iter().flatten().collect()
}

#[test]
fn it_grows_on_demand_and_is_trimmed_back() {
    let runtime = runtime(Options::new());
    let start = mapped(&runtime);
    assert!(start <= 32 * MIB);
    for (blocks, size) in [(1 << 16, 4096), (1, 256 * MIB), (256, MIB)] {
        let blocks = hold(&runtime, blocks, size);
        assert!((256 * MIB..=384 * MIB).contains(&mapped(&runtime)));
        runtime.trim().unwrap();
        runtime.validate().unwrap();
        free_all(&runtime, &blocks);
        runtime.trim().unwrap();
        assert_eq!(mapped(&runtime), start);
    }
    assert_empty(&runtime);
}

#[test]
fn trimming_beside_a_launch_loses_nothing() {
    let runtime = runtime(Options::new().initial(12 * MIB));
    for _ in 0..10 {
        std::thread::scope(|scope| {
            scope.spawn(|| free_all(&runtime, &hold(&runtime, 400, 100_000)));
            (0..3).for_each(|_| _ = runtime.trim().unwrap());
        });
    }
    assert_empty(&runtime);
}

#[test]
fn trimming_fails_no_request_within_the_limit() {
    let (runtime, done) = (runtime(Options::new().limit(100 * MIB)), AtomicBool::new(false));
    let (served, trimmed) = std::thread::scope(|scope| {
        let trims = scope.spawn(|| {
            let trims = std::iter::repeat_with(|| runtime.trim().unwrap());
            trims.take_while(|_| !done.load(Relaxed)).sum::<u64>()
        });
        let served = [0; 40].map(|_| {
            let blocks = hold(&runtime, 2600, 32768);
            free_all(&runtime, &blocks);
            blocks.len()
        });
        done.store(true, Relaxed);
        (served, trims.join().unwrap())
    });
    assert!(served == [2600; 40] && trimmed > 0, "{served:?}, {trimmed}");
    assert_empty(&runtime);
}

#[test]
fn the_limit_holds() {
    let runtime = runtime(Options::new().limit(100 * MIB));
    let start = mapped(&runtime);
    assert!(hold(&runtime, 1, 101 * MIB).is_empty());
    assert_eq!((cause(&runtime), mapped(&runtime)), (Cause::TooLarge, start));
    let blocks = hold(&runtime, 2000, 65536);
    assert_eq!(cause(&runtime), Cause::Full);
    assert!(blocks.len() >= 1400 && mapped(&runtime) <= 100 * MIB);
    free_all(&runtime, &blocks);
    free_all(&runtime, &hold(&runtime, 1, 88 * MIB));
    assert_empty(&runtime);
}

#[test]
fn runs_that_come_one_at_a_time_share_pages() {
    for size in [33 << 10, 70 << 10, 150 << 10] {
        let runtime = runtime(Options::new().fixed(64 * MIB));
        let fill = |_| Vec::from_iter((0..).map_while(|seed| Block::new(size, seed)));
        let blocks = map(&runtime, 1, fill).remove(0);
        assert_eq!(cause(&runtime), Cause::Full);
        assert!(blocks.len() as u64 * size * 13 / 10 >= 64 * MIB, "{} of {size}", blocks.len());
        runtime.validate().unwrap();
        free_all(&runtime, &blocks);
        assert_empty(&runtime);
    }
}

#[test]
fn a_stalled_host_fails_the_request_and_says_so() {
    let runtime = runtime(Options::new().growth_timeout(Duration::from_secs(2)));
    let stall = runtime.stall_growth();
    assert!(hold(&runtime, 8, 64 * MIB).is_empty());
    assert_eq!(cause(&runtime), Cause::HostStalled);
    // The request is still open, and the next launch waits for it afresh.
    std::thread::scope(|scope| {
        let next = scope.spawn(|| hold(&runtime, 1, 40 * MIB));
        std::thread::sleep(Duration::from_millis(50));
        drop(stall);
        assert_eq!(next.join().unwrap().len(), 1);
    });
}

#[test]
fn survivors_keep_a_bounded_footprint() {
    let (runtime, mut peak) = (runtime(Options::new()), 0);
    for round in 0..50 {
        let id = |thread| (round << 18) + thread;
        let mut blocks = map(&runtime, 1 << 18, |t| Block::new(size(id(t), 16, 8), t).unwrap());
        peak = runtime.report().unwrap().live_bytes;
        blocks.retain(|block| !scatter(block.address as u32 ^ round).is_multiple_of(100));
        free_all(&runtime, &blocks);
    }
    assert!(mapped(&runtime) <= peak * 2, "{} for {peak}", mapped(&runtime));
}

#[test]
fn shifting_sizes_keep_a_bounded_footprint() {
    let runtime = runtime(Options::new());
    for shift in (10..=20).chain((10..20).rev()) {
        free_all(&runtime, &hold(&runtime, 1 << (28 - shift), 1 << shift));
    }
    assert!(mapped(&runtime) <= 384 * MIB, "{}", mapped(&runtime));
    assert_empty(&runtime);
}
