//! Late events and injected failures, on the fake back end.

#[path = "support/fake.rs"]
mod fake;

use std::sync::Arc;

use fake::{Fake, FakeStream};
use memsys::pool::{Buffer, Error, Options, Pool};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const MIB: usize = 1 << 20;

struct Script {
    fake: Fake,
    pool: Pool<Fake>,
}

impl Script {
    fn new(contiguous: bool, max_mib: usize) -> Self {
        let (fake, options) = (Fake::new(contiguous), Options::new().initial_size(0));
        let options = options.max_size((max_mib * MIB) as u64).stats(true);
        Self { pool: Pool::with_backend(fake.clone(), options).unwrap(), fake }
    }

    fn stream(&self, eager: bool) -> FakeStream {
        self.fake.device.lock().stream(eager)
    }

    fn touch(&self, buffer: &Buffer<u8, Fake>, stream: &FakeStream) {
        self.fake.device.lock().touch(buffer.as_view().place().unwrap(), buffer.len(), stream);
    }

    /// A buffer with work pending on it.
    fn busy(&self, len: usize, stream: &FakeStream) -> Result<Buffer<u8, Fake>, Error> {
        self.pool.alloc(len, stream).inspect(|buffer| self.touch(buffer, stream))
    }

    fn fail_next(&self, calls: usize) {
        let device = &mut *self.fake.device.lock();
        device.failing = (device.calls + 1..=device.calls + calls).collect();
    }

    /// Drops the pool, and checks that it did no wrong and gave everything back.
    fn end(self) {
        drop(self.pool);
        let device = self.fake.device.lock();
        assert_eq!((&device.faults[..], device.pieces.len()), (&[][..], 0));
    }
}

#[test]
fn the_fake_sees_a_use_that_was_not_declared() {
    let script = Script::new(true, 2);
    let buffer = script.busy(100, &script.stream(false)).unwrap();
    script.touch(&buffer, &script.stream(false));
    assert!(script.fake.device.lock().faults[0].contains("race"));
}

#[test]
fn a_warm_stream_makes_no_call_to_the_device() {
    let script = Script::new(true, 8);
    let stream = script.stream(false);
    drop(script.busy(MIB, &stream));
    let calls = script.fake.device.lock().calls;
    (1..1000).for_each(|len| drop(script.busy(len * 1000, &stream).unwrap()));
    assert_eq!(script.fake.device.lock().calls, calls);
    script.end();
}

#[test]
fn finished_memory_is_reused_and_busy_memory_delays_nobody() {
    for (finished, mapped_mib) in [(true, 4), (false, 8)] {
        let script = Script::new(true, 64);
        drop(script.busy(4 * MIB, &script.stream(false)));
        if finished {
            script.fake.device.lock().run_all();
        }
        drop(script.busy(4 * MIB, &script.stream(false)));
        assert_eq!(script.pool.report().mapped_bytes, (mapped_mib * MIB) as u64);
        assert_eq!(script.fake.device.lock().waits, 0);
        script.end();
    }
}

#[test]
fn growth_extends_the_free_end_of_the_range() {
    let script = Script::new(true, 64);
    let stream = script.stream(false);
    drop(script.busy(2 * MIB, &stream));
    drop(script.busy(10 * MIB, &stream));
    assert_eq!(script.pool.report().mapped_bytes, 10 * MIB as u64);
    script.end();
}

#[test]
fn short_lived_streams_are_let_go() {
    let script = Script::new(true, 64);
    let first = script.stream(false);
    drop(script.busy(100, &first));
    for _ in 0..200 {
        script.fake.device.lock().run_all();
        drop(script.busy(100, &script.stream(false)));
    }
    assert_eq!((Arc::strong_count(&first.alive), script.pool.report().mapped_bytes), (1, 2 << 20));
    script.end();
}

#[test]
fn a_full_device_is_named_and_a_partial_growth_is_undone() {
    let script = Script::new(true, 512);
    let stream = script.stream(false);
    script.fake.device.lock().capacity = Some(200 << 20);
    let error = script.busy(300 * MIB, &stream).unwrap_err();
    assert!(error.to_string().contains("the device has no more"), "{error}");
    assert_eq!(script.pool.report().mapped_bytes, 0);
    let buffers = [199, 1].map(|mib| script.busy(mib * MIB, &stream).unwrap());
    drop(buffers);
    script.end();
}

#[test]
fn a_failed_wait_is_reported_and_can_be_tried_again() {
    let script = Script::new(true, 2);
    drop(script.busy(2 * MIB, &script.stream(false)));
    let other = script.stream(false);
    script.fail_next(100);
    assert_eq!(script.busy(MIB, &other).unwrap_err().to_string(), "an injected failure");
    script.fail_next(0);
    drop(script.busy(2 * MIB, &other).unwrap());
    script.end();
}

#[test]
fn a_block_that_cannot_be_ordered_is_never_reused_or_released() {
    let script = Script::new(false, 2);
    let stream = script.stream(true);
    let buffer = script.busy(2 * MIB, &stream);
    script.fail_next(2);
    drop(buffer);
    assert!(matches!(script.busy(1, &stream), Err(Error::OutOfMemory { live_bytes: 0, .. })));
    drop(script.pool);
    let device = script.fake.device.lock();
    assert_eq!((device.faults.len(), device.pieces.len()), (0, 1));
}

#[derive(Clone, Debug)]
enum Step {
    Alloc { stream: usize, len: usize },
    Free(prop::sample::Index),
    Share(prop::sample::Index, usize),
    Run(usize),
    Replace(usize),
    Trim,
}

fn step() -> impl Strategy<Value = Step> {
    let len = prop_oneof![1..2000usize, 1..MIB, MIB..6 * MIB];
    prop_oneof![
        10 => (0..4usize, len).prop_map(|(stream, len)| Step::Alloc { stream, len }),
        8 => any::<prop::sample::Index>().prop_map(Step::Free),
        2 => (any::<prop::sample::Index>(), 0..4usize).prop_map(|(it, on)| Step::Share(it, on)),
        1 => (0..4usize).prop_map(Step::Run),
        1 => (0..4usize).prop_map(Step::Replace),
        1 => Just(Step::Trim),
    ]
}

/// Odd streams are eager, and are destroyed under the pool's feet.
fn play(script: &Script, steps: Vec<Step>) {
    let mut streams = [0, 1, 2, 3].map(|slot| script.stream(slot % 2 == 1));
    // Each buffer, with the streams that use it.
    let mut live: Vec<(Buffer<u8, Fake>, Vec<usize>)> = Vec::new();
    for step in steps {
        match step {
            Step::Alloc { stream, len } => match script.busy(len, &streams[stream]) {
                Ok(buffer) => live.push((buffer, vec![stream])),
                Err(Error::OutOfMemory { largest_free_bytes, .. }) => {
                    assert!(largest_free_bytes < len as u64);
                }
                Err(error) => assert_eq!(error.to_string(), "an injected failure"),
            },
            Step::Free(_) | Step::Share(..) if live.is_empty() => {}
            Step::Free(index) => drop(live.swap_remove(index.index(live.len()))),
            Step::Share(index, stream) => {
                let (buffer, users) = index.get_mut(&mut live);
                if users.len() == 1 && buffer.use_on(&streams[stream]).is_ok() {
                    script.touch(buffer, &streams[stream]);
                    users.push(stream);
                }
            }
            Step::Run(stream) => script.fake.device.lock().run(&streams[stream]),
            Step::Replace(slot) => {
                live.retain(|(_, users)| !users.contains(&slot));
                let old = std::mem::replace(&mut streams[slot], script.stream(slot % 2 == 1));
                if slot % 2 == 1 {
                    script.fake.device.lock().destroy(&old);
                }
            }
            Step::Trim => drop(script.pool.trim()),
        }
        let range = |(it, _): &(Buffer<u8, Fake>, _)| (it.as_view().place().unwrap(), it.len());
        let mut ranges: Vec<_> = live.iter().map(range).collect();
        ranges.sort();
        assert!(ranges.windows(2).all(|pair| pair[0].0.plus(pair[0].1 as u64) <= pair[1].0));
        let padded: u64 = ranges.iter().map(|range| range.1.next_multiple_of(256) as u64).sum();
        let report = script.pool.report();
        assert_eq!(report.free_bytes + padded, report.mapped_bytes);
        assert_eq!(report.mapped_bytes, script.fake.device.lock().pieces.values().sum::<u64>());
        assert_eq!(report.live_bytes, script.pool.stats().unwrap().live_bytes);
        assert!(report.mapped_bytes <= report.limit_bytes);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn no_early_reuse_no_overlap_and_nothing_lost(
        contiguous: bool,
        steps in prop::collection::vec(step(), 0..150),
        failing in prop::collection::btree_set(0..60usize, 0..20),
    ) {
        let script = Script::new(contiguous, 16);
        // Failures are apart, so the blocking fallback of a free succeeds.
        script.fake.device.lock().failing = failing.into_iter().map(|call| 3 * call).collect();
        play(&script, steps);
        script.fail_next(0);
        drop(script.busy(16 * MIB, &script.stream(false)).unwrap());
        script.end();
    }
}

#[test]
fn separate_pieces_stop_growing_under_mixed_sizes() {
    let (pool, stream) = (Pool::host(Options::new()).unwrap(), memsys::pool::HostStream::new());
    let mut live = std::collections::VecDeque::new();
    // Each request is longer than every earlier one, so no piece of just its size serves again.
    for size in (4 << 20..16 << 20).step_by(64 << 10) {
        live.push_back(pool.alloc::<u8>(size, &stream).unwrap());
        if live.len() > 2 {
            live.pop_front();
        }
    }
    assert!(pool.report().mapped_bytes <= 160 << 20, "{}", pool.report());
}
