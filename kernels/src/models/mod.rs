//! Loom models of the heap and the refcounts, over their real source.
//!
//! `RUSTFLAGS="--cfg loom" cargo test -p memsys-kernels --lib models` runs them. Every execution
//! ends with a check of the heap's invariants.

mod blocks;
mod growth;
mod index;

use core::mem::offset_of;
use std::rc::Rc;
use std::vec;

use bytemuck::Zeroable;
use loom::cell::UnsafeCell;

use crate::control::{NRT_MemSys_set, memsys_rebuild};
use crate::layout::{ABI_VERSION, BITMAP_BYTES, Binding, Mailbox, PAGE, SEGMENT_PAGES, State};
use crate::stages::{self, Kind};
use crate::sys::model::{Bounds, explore, is_complete};
use crate::tables::{Heap, state};
use crate::{sys, validate};

const HALF: u64 = PAGE / 2;

/// Every model's heap has addresses for two segments.
const PAGES: u64 = 2 * SEGMENT_PAGES as u64;

/// A cell for each half of the first two pages of a segment. Loom fails a model in which two writes
/// to one race.
#[derive(Clone, Default)]
struct Contents(Rc<[UnsafeCell<()>; 4]>);

impl Contents {
    fn write(&self, block: u64, size: u64) {
        let first = Heap::bound().offset_of(block) % crate::layout::SEGMENT / HALF;
        for half in (first..first + size.div_ceil(HALF)).filter(|_| is_complete()) {
            self.0[half as usize].with_mut(|_| ());
        }
    }

    /// Allocates, writes and frees. It may find the heap full.
    fn borrow(&self, size: u64) {
        let block = allocate(size);
        if block != 0 {
            self.write(block, size);
            free(block);
        }
    }
}

fn allocate(size: u64) -> u64 {
    stages::allocate(size, Kind::Raw)
}

fn free(block: u64) {
    // SAFETY: each model frees each of its blocks once.
    unsafe { stages::free(block, Kind::Raw) }
}

/// Explores `model` on a fixed heap of `pages` pages, in which `prepare` has run.
fn check<T: 'static>(pages: u64, prepare: fn() -> T, model: fn(T)) {
    check_within(Bounds { preemptions: 3, hints_order: false }, [pages, pages], prepare, model);
}

/// Likewise, on a heap that may grow to `limit` pages.
fn check_within<T: 'static>(
    bounds: Bounds,
    [pages, limit]: [u64; 2],
    prepare: fn() -> T,
    model: fn(T),
) {
    let (mailbox, records, bitmaps) = (48 << 10, 52 << 10, 56 << 10);
    let data = u64::from(bitmaps) + PAGES * BITMAP_BYTES;
    // Only the first pages are ever touched, by the model of a MemInfo.
    let state = vec![0u128; (data + 2 * PAGE) as usize / 16].leak().as_mut_ptr() as u64;
    let prepare = move || {
        let mut first = State::zeroed();
        first.config.binding = Binding {
            state,
            data: state + data,
            records,
            bitmaps,
            fast_pages: PAGES as u32,
            ..Binding::zeroed()
        };
        (first.config.abi_version, first.config.mailbox) = (ABI_VERSION, state + mailbox);
        (first.config.pages, first.config.limit) = (PAGES, limit);
        (first.growth.frontier, first.growth.mapped) = (pages, pages);
        // SAFETY: the memory is this model's alone, and has room for that layout. As on a GPU, the
        // tables beyond the frontier hold garbage.
        unsafe {
            (state as *mut u8).write_bytes(0xa5, data as usize);
            (state as *mut u8).write_bytes(0, records as usize);
            (state as *mut State).write(first);
            NRT_MemSys_set(state as _);
            memsys_rebuild();
        }
        prepare()
    };
    // SAFETY: `prepare` rewrites the same memory each time.
    unsafe { explore(bounds, prepare, model, judge) }
}

/// A word of the mailbox.
macro_rules! mailbox {
    ($field:ident) => {
        Heap::bound().mailbox(offset_of!(Mailbox, $field))
    };
}
use mailbox;

/// Checks the invariants. Only the second segment is ever trimmed.
fn judge() {
    let frontier = state!(Heap::bound(), growth.frontier).load() as u32;
    let mapped = if mailbox!(retired).load() == 0 { frontier } else { SEGMENT_PAGES };
    // SAFETY: the model's threads have ended, and its tables are all in memory.
    unsafe { validate(sys::binding(), |page| page < mapped) }.unwrap();
}
