//! Enqueueing reads, writes, copies and fills. Nothing here waits.

use std::ptr::{from_ref, null, null_mut};

use cl3::command_queue as enqueue;
use cl3::memory::{
    CL_BUFFER_CREATE_TYPE_REGION, cl_buffer_region, create_sub_buffer, release_mem_object,
};

use super::context::Owned;
use super::error::Named;
use super::memory::{In, Piece, Raw, Usm, object, pointer};
use super::{Event, Queue, Result, global_lock};
use crate::pool::backend::{Place, Transfer};

/// A transfer on USM if that is given, and otherwise on SVM.
///
/// # Safety
/// Its ranges must lie in live pieces, and be neither empty nor overlapping. The host memory of a
/// read or a write must stay borrowed until the event has ended.
pub(crate) unsafe fn pointers(
    usm: Option<&Usm>,
    transfer: Transfer<'_, Piece>,
    on: &Queue,
) -> Result<Event> {
    let _lock = global_lock::acquire();
    let (queue, mut event) = (on.raw(), null_mut());
    let (to, from, len, pattern): (Raw, In, usize, Option<usize>) = match transfer {
        Transfer::Write { from, to } => (pointer(to), from.as_ptr().cast(), from.len(), None),
        Transfer::Read { from, to } => (to.as_mut_ptr().cast(), pointer(from), to.len(), None),
        Transfer::Copy { from, to, len } => (pointer(to), pointer(from), len, None),
        Transfer::Fill { pattern, to, len } => {
            (pointer(to), pattern.as_ptr().cast(), len, Some(pattern.len()))
        }
    };
    let outcome = |status, event| if status == 0 { Ok(event) } else { Err(status) };
    // SAFETY: the caller's promise, and a fill copies its pattern before it returns.
    unsafe {
        let (call, enqueued) = match (usm, pattern) {
            (None, None) => (
                "clEnqueueSVMMemcpy",
                enqueue::enqueue_svm_mem_cpy(queue, 0, to, from, len, 0, null()),
            ),
            (None, Some(size)) => (
                "clEnqueueSVMMemFill",
                enqueue::enqueue_svm_mem_fill(queue, to, from, size, len, 0, null()),
            ),
            (Some(usm), None) => {
                let status = (usm.copy)(queue, 0, to, from, len, 0, null(), &mut event);
                ("clEnqueueMemcpyINTEL", outcome(status, event))
            }
            (Some(usm), Some(size)) => {
                let status = (usm.fill)(queue, to, from, size, len, 0, null(), &mut event);
                ("clEnqueueMemFillINTEL", outcome(status, event))
            }
        };
        Event::of(on, call, enqueued)
    }
}

/// The aligned sub-buffer around the bytes from `start` to the offset `end`, and its origin. Blocks
/// are aligned too, so it reaches no neighbour.
///
/// Every use of a plain buffer goes through one. OpenCL leaves the use of a buffer beside its
/// sub-buffers undefined, and PoCL 7.1 can crash on it.
///
/// # Safety
/// The bytes must lie in a live piece.
pub(crate) unsafe fn sub_buffer(
    start: Place<Piece>,
    end: u64,
    alignment: u64,
) -> Result<(Owned, u64)> {
    let origin = start.offset / alignment * alignment;
    let size = (end.next_multiple_of(alignment) - origin) as usize;
    let region = cl_buffer_region { origin: origin as usize, size };
    let (kind, region) = (CL_BUFFER_CREATE_TYPE_REGION, from_ref(&region).cast());
    // SAFETY: the piece is live and the pointer is to a local. Creation gives us a reference.
    unsafe {
        let part = create_sub_buffer(object(start), 0, kind, region).of("clCreateSubBuffer")?;
        Ok((Owned::new(part, release_mem_object), origin))
    }
}

/// A transfer on buffer objects: through sub-buffers, if they have an `alignment`.
///
/// # Safety
/// As for [`pointers`].
pub(crate) unsafe fn objects(
    alignment: Option<u64>,
    transfer: Transfer<'_, Piece>,
    on: &Queue,
) -> Result<Event> {
    use enqueue::{enqueue_copy_buffer as copy, enqueue_fill_buffer as fill};
    use enqueue::{enqueue_read_buffer as read, enqueue_write_buffer as write};
    let _lock = global_lock::acquire();
    let (queue, mut parts) = (on.raw(), Vec::new());
    // The object that has `len` bytes at `start`, and their offset in it.
    let mut open = |start: Place<Piece>, len: usize| -> Result<(Raw, usize)> {
        let Some(alignment) = alignment else { return Ok((object(start), start.offset as usize)) };
        // SAFETY: the caller answers for the range.
        let (part, origin) = unsafe { sub_buffer(start, start.offset + len as u64, alignment) }?;
        let raw = part.raw;
        parts.push(part);
        Ok((raw, (start.offset - origin) as usize))
    };
    // SAFETY: as in `pointers`.
    unsafe {
        let (call, enqueued) = match transfer {
            Transfer::Write { from, to } => {
                let ((to, at), len, from) =
                    (open(to, from.len())?, from.len(), from.as_ptr().cast());
                ("clEnqueueWriteBuffer", write(queue, to, 0, at, len, from, 0, null()))
            }
            Transfer::Read { from, to } => {
                let ((from, at), len, to) =
                    (open(from, to.len())?, to.len(), to.as_mut_ptr().cast());
                ("clEnqueueReadBuffer", read(queue, from, 0, at, len, to, 0, null()))
            }
            Transfer::Copy { from, to, len } => {
                let (low, high, unit) = (from.min(to), from.max(to), alignment.unwrap_or(1));
                let low_end = (low.offset + len as u64).next_multiple_of(unit);
                // OpenCL refuses a copy between sub-buffers that overlap, so those are one.
                let [(from, from_at), (to, to_at)] =
                    if from.handle == to.handle && high.offset < low_end {
                        let (both, at) = open(low, (high.offset - low.offset) as usize + len)?;
                        [from, to].map(|side| (both, at + (side.offset - low.offset) as usize))
                    } else {
                        [open(from, len)?, open(to, len)?]
                    };
                ("clEnqueueCopyBuffer", copy(queue, from, to, from_at, to_at, len, 0, null()))
            }
            Transfer::Fill { pattern, to, len } => {
                let ((to, at), size, word) =
                    (open(to, len)?, pattern.len(), pattern.as_ptr().cast());
                ("clEnqueueFillBuffer", fill(queue, to, word, size, at, len, 0, null()))
            }
        };
        Event::of(on, call, enqueued)
    }
}
