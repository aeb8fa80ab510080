//! Loom models of the heap and the refcounts, over their real source.
//!
//! `RUSTFLAGS="--cfg loom" cargo test -p memsys-kernels --lib models` runs them.

use std::rc::Rc;
use std::vec;

use bytemuck::Zeroable;
use loom::cell::UnsafeCell;
use loom::thread::spawn;

use crate::abi::{NRT_MemInfo_new, NRT_decref, NRT_incref};
use crate::control::{NRT_MemSys_set, memsys_rebuild};
use crate::heap::Heap;
use crate::layout::{ABI_VERSION, Binding, PAGE, State};
use crate::stages::{self, Kind};
use crate::sys::model::{explore, is_complete};

const HALF: u64 = PAGE / 2;

/// A cell for each half of each page. Loom fails a model in which two writes to one race.
#[derive(Clone, Default)]
struct Contents(Rc<[UnsafeCell<()>; 4]>);

impl Contents {
    fn write(&self, block: u64, size: u64) {
        let first = Heap::bound().offset_of(block) / HALF;
        for half in (first..first + size / HALF).filter(|_| is_complete()) {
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

/// Explores `model` on a heap of `pages` pages, in which `prepare` has run.
fn check<T>(pages: u64, prepare: fn() -> T, model: fn(T))
where
    T: 'static,
{
    let (records, bitmaps, mailbox, data) = (48 << 10, 50 << 10, 52 << 10, PAGE);
    let state = vec![0u128; (data + 2 * PAGE) as usize / 16].leak().as_mut_ptr() as u64;
    let prepare = move || {
        let mut first = State::zeroed();
        let (data, fast_pages) = (state + data, pages as u32);
        first.config.binding =
            Binding { state, data, records, bitmaps, fast_pages, ..Binding::zeroed() };
        (first.config.abi_version, first.config.mailbox) = (ABI_VERSION, state + mailbox);
        (first.config.limit, first.growth.frontier, first.growth.mapped) = (pages, pages, pages);
        // SAFETY: the memory is this model's alone, and has room for that layout.
        unsafe {
            (state as *mut u8).write_bytes(0, PAGE as usize);
            (state as *mut State).write(first);
            NRT_MemSys_set(state as _);
            memsys_rebuild();
        }
        prepare()
    };
    // SAFETY: `prepare` rewrites the same memory each time.
    unsafe { explore(prepare, model) }
}

/// The lists lost nothing if the whole heap can be had again.
fn assert_empty(pages: u64) {
    assert_ne!(allocate(pages * PAGE), 0);
}

#[test]
fn two_claims_get_two_slots() {
    check(
        1,
        || (),
        |()| {
            let other = spawn(|| allocate(HALF));
            let blocks = [allocate(HALF), other.join().unwrap()];
            assert!(blocks[0] != blocks[1] && !blocks.contains(&0), "{blocks:x?}");
        },
    );
}

/// One thread writes to a block of `old` bytes and frees it, while another wants `new` bytes.
fn hand_over(block: u64, old: u64, new: u64) {
    let contents = Contents::default();
    let theirs = contents.clone();
    let other = spawn(move || {
        theirs.write(block, old);
        free(block);
    });
    contents.borrow(new);
    other.join().unwrap();
}

#[test]
fn a_freed_slot_is_handed_over() {
    check(
        1,
        || [allocate(HALF), allocate(HALF)],
        |[freed, kept]| {
            hand_over(freed, HALF, HALF);
            assert_eq!(allocate(HALF), freed);
            [freed, kept].into_iter().for_each(free);
            assert_empty(1);
        },
    );
}

#[test]
fn an_emptied_page_is_recut() {
    check(
        1,
        || allocate(HALF),
        |block| {
            hand_over(block, HALF, PAGE);
            assert_empty(1);
        },
    );
}

#[test]
fn a_freed_run_is_cut_up() {
    check(
        2,
        || allocate(2 * PAGE),
        |block| {
            hand_over(block, 2 * PAGE, HALF);
            assert_empty(2);
        },
    );
}

#[test]
fn an_emptied_page_joins_a_run() {
    check(
        2,
        || allocate(HALF),
        |block| {
            hand_over(block, HALF, 2 * PAGE);
            assert_empty(2);
        },
    );
}

#[test]
fn the_last_owner_destroys_once_and_sees_every_write() {
    std::thread_local! {
        static SHARED: core::cell::RefCell<(Option<Contents>, u32)> = Default::default();
    }
    unsafe extern "C" fn destroy(data: *mut u8, size: u64, _: u64) {
        let contents = SHARED.with_borrow_mut(|(contents, calls)| {
            *calls += 1;
            contents.take()
        });
        contents.inspect(|contents| contents.write(data as u64, size));
    }
    let make = || {
        let (data, dtor) = (Heap::bound().address(0, 0) as _, destroy as *const () as u64);
        // SAFETY: the object gets two owners.
        unsafe {
            let object = NRT_MemInfo_new(data, PAGE, dtor, 0);
            NRT_incref(object);
            (object as u64, data as u64)
        }
    };
    check(1, make, |(object, data)| {
        let contents = Contents::default();
        SHARED.set((Some(contents.clone()), 0));
        let leave = move |half| {
            contents.write(data + half * HALF, HALF);
            // SAFETY: each of the two owners lets go once.
            unsafe { NRT_decref(object as _) }
        };
        let theirs = leave.clone();
        let other = spawn(move || theirs(0));
        leave(1);
        other.join().unwrap();
        assert_eq!(SHARED.with_borrow(|shared| shared.1), 1);
        assert_empty(1);
    });
}
