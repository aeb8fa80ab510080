//! The pool as the source of a `torch.cuda.MemPool`'s segments.
//!
//! torch's caching allocator stays on top, and orders streams and graphs. It calls these functions
//! where it would call `cudaMalloc` and `cudaFree`, with its own lock held. A thread with the GIL
//! may be waiting for that lock, so they never take the GIL, and ask no cache.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};

use memsys::internal::Block;
use parking_lot::Mutex;

use crate::pool::pool_of;

/// Each segment's size and block, by address. Nothing waits while it is locked.
static SEGMENTS: Mutex<BTreeMap<u64, (u64, Block)>> = Mutex::new(BTreeMap::new());

thread_local! {
    /// Why this thread's latest request failed, which torch's error does not say.
    pub(crate) static REFUSAL: Cell<Option<String>> = const { Cell::new(None) };
}

/// A segment for work on any stream, or null, which torch reports as its own out-of-memory error.
#[unsafe(no_mangle)]
extern "C" fn memsys_torch_alloc(size: usize, device: c_int, _stream: *mut c_void) -> u64 {
    let allocated = pool_of(device as u32).and_then(|pool| pool.alloc(size, None, true));
    _ = REFUSAL.try_with(|it| it.set(allocated.as_ref().err().map(ToString::to_string)));
    let Some(block) = allocated.ok().filter(|_| size > 0) else { return 0 };
    let address = block.address();
    SEGMENTS.lock().insert(address, (size as u64, block));
    address
}

/// torch frees a segment only so that the driver has the memory, and may call `cudaMalloc` next.
/// So this waits for the device, as `cudaFree` does, and passes the memory on.
#[unsafe(no_mangle)]
extern "C" fn memsys_torch_free(address: u64, _size: usize, _device: c_int, _stream: *mut c_void) {
    let segment = SEGMENTS.lock().remove(&address);
    if let Some((_, block)) = segment {
        block.give_back();
    }
}

pub(crate) fn is_segment(address: u64) -> bool {
    let segments = SEGMENTS.lock();
    segments.range(..=address).next_back().is_some_and(|(start, it)| address - start < it.0)
}
