//! Many threads, with verified contents.

use std::sync::Mutex;

use memsys::{Cause, Error, Options};
use memsys_workloads::scatter;

use crate::blocks::{Block, MIB, assert_empty, free_all, map, runtime, size};

/// Threads swap blocks through a table, and free what they get. Returns the failed requests.
fn trade(options: Options, slots: u32, octaves: u32) -> usize {
    let runtime = runtime(options);
    let table: Vec<_> = (0..slots).map(|_| Mutex::new(None)).collect();
    let failed = map(&runtime, 400_000, |thread| {
        let block = Block::new(size(thread, 1, octaves), thread);
        let slot = &table[(scatter(!thread) % slots) as usize];
        let old = std::mem::replace(&mut *slot.lock().unwrap(), block);
        old.into_iter().for_each(Block::free);
        block.is_none()
    });
    runtime.validate().unwrap();
    let failed = failed.into_iter().filter(|&failed| failed).count();
    match runtime.check() {
        Err(Error::OutOfMemory(error)) => assert_eq!(error.failures, failed as u64),
        other => assert!(other.is_ok() && failed == 0),
    }
    let left: Vec<_> = table.into_iter().filter_map(|slot| slot.into_inner().unwrap()).collect();
    free_all(&runtime, &left);
    assert_empty(&runtime);
    failed
}

#[test]
fn threads_trade_blocks_of_every_size() {
    assert_eq!(trade(Options::new(), 4000, 19), 0);
}

#[test]
fn a_few_pages_change_class_all_the_time() {
    assert_eq!(trade(Options::new().fixed(4 * MIB), 4, 16), 0);
}

#[test]
fn trade_goes_on_through_exhaustion() {
    assert!(trade(Options::new().fixed(16 * MIB), 4000, 18) > 0);
}

#[test]
fn checked_mode_raises_no_false_alarm() {
    assert_eq!(trade(Options::new().checked(true), 500, 12), 0);
}

#[test]
fn a_full_heap_recovers_for_any_size() {
    let runtime = runtime(Options::new().fixed(16 * MIB));
    for size in [64, 1000, 65536, MIB, 64] {
        let fill = |thread| std::iter::from_fn(|| Block::new(size, thread)).collect::<Vec<_>>();
        let blocks = map(&runtime, 8, fill).concat();
        runtime.validate().unwrap();
        assert!(blocks.len() as u64 * size >= 13 * MIB, "{} of {size}", blocks.len());
        let Err(Error::OutOfMemory(error)) = runtime.check() else { panic!("no error") };
        assert_eq!((error.size, error.cause), (size, Cause::Full));
        assert!(error.to_string().contains(&format!("request for {size} bytes")), "{error}");
        free_all(&runtime, &blocks);
        assert_empty(&runtime);
    }
}
