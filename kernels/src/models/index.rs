//! The handshake between a filer and a clearer, at each level of the index.
//!
//! The check of the invariants shows that no page is lost. It cannot show that the handshake is
//! ordered, since loom never moves one update past another. So a clearer also leaves a note, which
//! a filer that comes after it must be able to read with no race.

use core::cell::Cell;
use std::rc::Rc;

use loom::cell::UnsafeCell;
use loom::thread::spawn;

use super::{allocate, check, free};
use crate::heap::index::{Descent, EMPTY};
use crate::layout::PAGE;
use crate::sys::model::is_complete;
use crate::tables::Heap;

/// Clears the lowest stale bit above the segments' words.
fn descend() -> Descent {
    Heap::bound().descend(EMPTY, 1, 1, 0)
}

/// Fills a heap of one page, which leaves the page's bits stale in the column and in the root.
fn fill() -> u64 {
    allocate(PAGE)
}

/// One thread frees `block`, which files its page, while another runs `clear`.
fn file_beside(block: u64, clear: fn()) {
    let shared = Rc::new((UnsafeCell::new(()), Cell::new(false)));
    let theirs = shared.clone();
    let clearer = spawn(move || {
        let (note, done) = &*theirs;
        note.with_mut(|_| ());
        clear();
        done.set(true);
    });
    // The clearer goes first in some executions. Loom does not see the flag, so it orders nothing.
    loom::thread::yield_now();
    let (note, comes_after) = (&shared.0, shared.1.get());
    free(block);
    if comes_after && is_complete() {
        note.with(|_| ());
    }
    clearer.join().unwrap();
}

#[test]
fn a_page_is_filed_while_its_stale_bit_is_cleared() {
    check(1, fill, |block| file_beside(block, || Heap::bound().refile(EMPTY, 0)));
}

#[test]
fn a_segment_is_filed_while_its_stale_bit_is_cleared() {
    check(1, fill, |block| file_beside(block, || _ = descend()));
}

#[test]
fn a_column_is_filed_while_its_stale_bit_is_cleared() {
    let prepare = || {
        let block = fill();
        assert!(matches!(descend(), Descent::Stale));
        block
    };
    check(1, prepare, |block| file_beside(block, || _ = descend()));
}
