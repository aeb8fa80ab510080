//! Leaves a panic in host memory, where it outlives the trap that ends the context.

use core::fmt::{self, Display, Write};
use core::mem::offset_of;
use core::panic::Location;

use crate::layout::{PANIC_FILE_BYTES, PANIC_MESSAGE_BYTES, PANIC_OFFSET, PanicRecord};
use crate::tables::{Heap, state};
use crate::{errors, sys};

/// The values of `State::panic` after zero.
const WRITING: u64 = 1;
const WRITTEN: u64 = 2;

/// How many nanoseconds a thread waits for another's message, which its own trap would cut short.
const LONGEST_WAIT: u64 = 1_000_000_000;

/// Records the heap's first panic, and returns once the host can read it.
#[inline]
pub fn report(location: Option<&Location<'_>>, message: impl Display) {
    let heap = Heap::bound();
    if !heap.is_set() {
        return;
    }
    if state!(heap, panic).claim(0, WRITING) {
        // The place goes first. Formatting runs the program's code, which may panic or crash.
        write_place(heap, location);
        _ = write!(Message { heap, len: 0 }, "{message}");
        // The record is complete in host memory before any thread is let go to its trap.
        sys::fence_system();
        state!(heap, panic).store(WRITTEN);
    }
    // Relaxed: a thread that sees it reads nothing, and only traps.
    let start = sys::now();
    while state!(heap, panic).load() != WRITTEN && sys::now().wrapping_sub(start) < LONGEST_WAIT {
        sys::pause(100_000);
    }
}

/// Sets a word of the record, after the bytes that it tells of.
macro_rules! publish {
    ($heap:expr, $field:ident, $value:expr) => {
        $heap.mailbox(PANIC_OFFSET + offset_of!(PanicRecord, $field)).store($value as u64)
    };
}

#[inline]
fn write_place(heap: Heap, location: Option<&Location<'_>>) {
    let (file, line, column) =
        location.map_or(("", 0, 0), |at| (at.file(), at.line(), at.column()));
    let tail = file.bytes().skip(file.len().saturating_sub(PANIC_FILE_BYTES));
    write_bytes(heap, offset_of!(PanicRecord, file), tail);
    publish!(heap, file_len, file.len());
    publish!(heap, position, u64::from(line) | u64::from(column) << 32);
    publish!(heap, thread, errors::packed(sys::thread().map(u64::from)));
    publish!(heap, block, errors::packed(sys::block().map(u64::from)));
    publish!(heap, posted, 1);
    sys::fence_system();
}

/// Callers keep the bytes within the field at `offset`.
#[inline]
fn write_bytes(heap: Heap, offset: usize, bytes: impl Iterator<Item = u8>) {
    let start = state!(heap, config.mailbox).load() as usize + PANIC_OFFSET + offset;
    for (at, byte) in (start..).zip(bytes) {
        // SAFETY: the record follows the mailbox, and only the thread that claimed it writes there.
        unsafe { (at as *mut u8).write_volatile(byte) }
    }
}

/// The record's message. It fails once it is full, which ends the formatting.
struct Message {
    heap: Heap,
    len: usize,
}

impl Write for Message {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = PANIC_MESSAGE_BYTES.checked_sub(self.len).ok_or(fmt::Error)?;
        write_bytes(
            self.heap,
            offset_of!(PanicRecord, message) + self.len,
            text.bytes().take(room),
        );
        self.len += text.len();
        publish!(self.heap, message_len, self.len);
        if text.len() <= room { Ok(()) } else { Err(fmt::Error) }
    }
}
