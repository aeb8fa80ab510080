//! Seeded random programs, against a list of what should be live.

use memsys::{Error, Options};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::blocks::{Block, MIB, assert_empty, free_all, map, runtime};

#[derive(Clone, Debug)]
enum Step {
    Allocate { size: u64, blocks: u32 },
    Free { from: Index, blocks: usize },
    Trim,
    Reset,
}

fn step() -> impl Strategy<Value = Step> {
    let size = (0..22u32, any::<u64>()).prop_map(|(bits, size)| size % (2 << bits));
    prop_oneof![
        10 => (size, 1..40u32).prop_map(|(size, blocks)| Step::Allocate { size, blocks }),
        8 => (any::<Index>(), 1..60usize).prop_map(|(from, blocks)| Step::Free { from, blocks }),
        2 => Just(Step::Trim),
        1 => Just(Step::Reset),
    ]
}

/// The sizes of the manual.
fn block_size(size: u64) -> u64 {
    let fractions = (2..16).rev().map(|parts| 65536 / parts / 256 * 256);
    match size.max(1) {
        size @ ..=128 => size.next_multiple_of(16),
        size @ ..=4096 => size.next_multiple_of(size.next_power_of_two() / 8),
        size => { fractions }.find(|&it| it >= size).unwrap_or(size.next_multiple_of(4096)),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_heap_agrees_with_the_model(steps in prop::collection::vec(step(), 1..40)) {
        let runtime = runtime(Options::new().initial(12 * MIB).limit(2048 * MIB));
        let (mut live, mut allocated, mut peak) = (Vec::<Block>::new(), 0, 0);
        for step in steps {
            match step {
                Step::Allocate { size, blocks } => {
                    live.extend(map(&runtime, blocks, |seed| Block::new(size, seed).unwrap()));
                    allocated += u64::from(blocks);
                }
                Step::Free { from, blocks } => {
                    let from = from.index(live.len() + 1);
                    let gone: Vec<_> = live.drain(from..live.len().min(from + blocks)).collect();
                    free_all(&runtime, &gone);
                }
                Step::Trim => _ = runtime.trim().unwrap(),
                Step::Reset => {
                    // SAFETY: the blocks are forgotten.
                    unsafe { runtime.reset() }.unwrap();
                    (live, allocated, peak) = (Vec::new(), 0, 0);
                }
            }
            runtime.validate().unwrap();
            let mut spans: Vec<_> = live.iter().map(|block| (block.address, block.size)).collect();
            spans.sort_unstable();
            prop_assert!(spans.windows(2).all(|pair| pair[0].0 + pair[0].1.max(1) <= pair[1].0));

            let (stats, report) = (runtime.stats().unwrap(), runtime.report().unwrap());
            let bytes: u64 = live.iter().map(|block| block_size(block.size)).sum();
            peak = bytes.max(peak);
            prop_assert_eq!((stats.live_bytes, report.live_bytes), (bytes, bytes));
            prop_assert_eq!((stats.alloc, stats.alloc - stats.free), (allocated, live.len() as u64));
            prop_assert!(stats.peak_bytes.abs_diff(peak) <= 4 * MIB);
            for class in report.classes {
                let same = live.iter().filter(|block| block_size(block.size) == class.block_bytes);
                prop_assert_eq!(class.blocks, same.count() as u64);
            }
        }
        free_all(&runtime, &live);
        assert_empty(&runtime);
    }
}

#[test]
fn a_leak_check_names_what_outlived_it() {
    let runtime = runtime(Options::new());
    let earlier = map(&runtime, 5, |seed| Block::new(64, seed).unwrap());
    let leak = || map(&runtime, 4, |seed| Block::new(if seed < 3 { 60 } else { MIB }, seed));
    let Err(Error::Leak(leaks)) = runtime.leak_check(leak) else { panic!("no leak") };
    assert_eq!(leaks.to_string(), "4 blocks leaked (1.0 MiB): 3 of 64 bytes, 1 of 1048576 bytes");
    runtime.leak_check(|| free_all(&runtime, &earlier)).unwrap();
}

#[test]
fn a_report_needs_no_stats() {
    let runtime = runtime(Options::new());
    runtime.disable_stats().unwrap();
    map(&runtime, 1, |_| (0..16).for_each(|seed| _ = Block::new(1024, seed)));
    assert!(runtime.stats().unwrap_err().to_string().starts_with("NRT stats are disabled."));
    let report = runtime.report().unwrap();
    assert_eq!((report.live_bytes, report.peak_bytes, report.fragmentation), (16384, 65536, 0.75));
    assert!(report.to_string().contains("peak at most 64.0 KiB, fragmentation 75.0%"), "{report}");
}
