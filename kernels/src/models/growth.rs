//! Growing and trimming beside other threads.
//!
//! The host is no thread here, since loom cannot bound two threads that both poll. Its answer to
//! the first request is in the mailbox from the start, and it is overdue with any other.

use core::mem::offset_of;

use loom::thread::spawn;

use super::{Contents, HALF, PAGES, allocate, check_within, free, mailbox};
use crate::control::memsys_retire;
use crate::heap::index::EMPTY;
use crate::layout::{Mailbox, Message, PAGE, SEGMENT, SEGMENT_PAGES};
use crate::sys::Order::Relaxed;
use crate::sys::model::{Bounds, is_complete};
use crate::tables::Heap;

const BOUNDS: Bounds = Bounds { preemptions: 3, hints_order: false };

/// Fills the first segment, and has the host answer with `count` segments after it.
fn fill_and_answer(count: u32) {
    assert_ne!(allocate(SEGMENT), 0);
    mailbox!(grant).store(Message { serial: 1, first: 1, count }.pack());
    mailbox!(stalled).store(1);
}

/// Two threads want `SIZE` bytes of a full heap, and one request to the host serves both.
fn grow_for_two<const SIZE: u64>(preemptions: usize) {
    check_within(
        Bounds { preemptions, hints_order: true },
        [SEGMENT_PAGES.into(), PAGES],
        || fill_and_answer(1),
        |()| {
            let other = spawn(|| allocate(SIZE));
            let blocks = [allocate(SIZE), other.join().unwrap()];
            let served = !blocks.contains(&0) && blocks[0].abs_diff(blocks[1]) >= SIZE;
            assert!(served || !is_complete(), "{blocks:x?}");
            assert_eq!(mailbox!(taken).load(), 1);
        },
    );
}

#[test]
fn one_growth_serves_two_runs() {
    grow_for_two::<{ 2 * PAGE }>(1);
}

#[test]
fn one_growth_serves_two_small_blocks() {
    grow_for_two::<HALF>(1);
}

/// Tries to retire the second segment, and says whether the host may unmap it.
fn trim() -> bool {
    // SAFETY: the segment is below the frontier.
    unsafe { memsys_retire(1, 1) };
    mailbox!(retired).load() != 0
}

#[test]
fn a_page_is_unmapped_only_after_its_last_free_has_ended() {
    let prepare = || {
        let (first, second) = (allocate(SEGMENT), allocate(2 * PAGE));
        let rest = allocate(SEGMENT - 2 * PAGE);
        free(second);
        let block = allocate(HALF);
        free(rest);
        assert!(block > first);
        // With a stale bit, the trim need not wait for the free to file the page.
        Heap::bound().file_page(EMPTY, (Heap::bound().offset_of(block) / PAGE) as u32);
        block
    };
    check_within(BOUNDS, [PAGES, PAGES], prepare, |block| {
        let (heap, contents) = (Heap::bound(), Contents::default());
        let theirs = contents.clone();
        let other = spawn(move || {
            theirs.write(block, HALF);
            free(block);
        });
        if trim() && is_complete() {
            contents.write(block, HALF);
            // An update sees the latest value, where a load need not.
            let bitmap = heap.bitmap((heap.offset_of(block) / PAGE) as u32, 0);
            assert_eq!(bitmap.fetch_add(0, Relaxed), 0, "the free has yet to touch the bitmap");
        }
        other.join().unwrap();
    });
}

#[test]
fn a_request_beside_a_trim_is_served_or_asks_a_host_that_knows_of_it() {
    check_within(
        BOUNDS,
        [PAGES, PAGES],
        || fill_and_answer(0),
        |()| {
            let other = spawn(trim);
            if allocate(2 * PAGE) == 0 && is_complete() {
                assert_ne!(mailbox!(request).load(), 0, "it took the heap for full");
                assert_ne!(mailbox!(retired).load(), 0, "the host would take the heap for full");
            }
            other.join().unwrap();
        },
    );
}
