//! Claiming and freeing blocks, and the last decref.

use loom::thread::spawn;

use super::{Contents, HALF, allocate, check, free};
use crate::abi::{NRT_MemInfo_new, NRT_decref, NRT_incref};
use crate::layout::PAGE;
use crate::sys::{Place, stand_at};
use crate::tables::Heap;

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

/// A size that has a fast path, and so reaches the search beside a full page.
const COMMON: u64 = 4096;

/// Fills one page as a wide launch. Loom's threads share one real thread, and so its place.
fn fill_widely() {
    stand_at(Place { sm: 0, index: 0, count: u32::MAX });
    (0..PAGE / COMMON).for_each(|_| assert_ne!(allocate(COMMON), 0));
}

#[test]
fn two_claims_share_the_page_beside_a_full_one() {
    check(2, fill_widely, |()| {
        let other = spawn(|| allocate(COMMON));
        let blocks = [allocate(COMMON), other.join().unwrap()];
        assert!(blocks[0] != blocks[1] && !blocks.contains(&0), "{blocks:x?}");
    });
}

#[test]
fn a_run_and_a_claim_do_not_share_the_page_beside_a_full_one() {
    check(2, fill_widely, |()| {
        let other = spawn(|| allocate(PAGE));
        let blocks = [allocate(COMMON), other.join().unwrap()];
        assert!(blocks.contains(&0), "{blocks:x?}");
    });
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
            hand_over(block, HALF, HALF / 2);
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

/// A run that leaves a quarter of its page over, which the next one may take.
#[test]
fn a_leftover_is_taken_while_its_run_is_freed() {
    const SIZE: u64 = PAGE / 4 * 3;
    check(
        2,
        || allocate(SIZE),
        |block| {
            let other = spawn(move || free(block));
            let next = allocate(SIZE);
            other.join().unwrap();
            free(next);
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
