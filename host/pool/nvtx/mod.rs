//! Tells an attached tool, through NVTX, which bytes of the pool hold buffers.
//!
//! Each upstream piece is a heap. A region cannot leave its heap, so a buffer that crosses pieces
//! is one region in each.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::OnceLock;

/// The unregistered bytes after each buffer, so that an overrun does not land in a neighbour.
pub(crate) const RED_ZONE: u64 = 256;

/// A token from the tool, or null without one.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Token(*mut c_void);

// SAFETY: it is only ever handed back to NVTX, which any thread may call.
unsafe impl Send for Token {}
// SAFETY: as above.
unsafe impl Sync for Token {}

// SAFETY: these match shim.c. Addresses are only described to the tool, never followed, and
// tokens come from nowhere but these functions.
unsafe extern "C" {
    safe fn memsys_nvtx_domain() -> Token;
    safe fn memsys_nvtx_add_heap(domain: Token, at: usize, size: usize) -> Token;
    safe fn memsys_nvtx_remove_heap(domain: Token, heap: Token);
    safe fn memsys_nvtx_add_region(domain: Token, heap: Token, at: usize, size: usize);
    safe fn memsys_nvtx_remove_region(domain: Token, at: usize);
}

fn domain() -> Token {
    static DOMAIN: OnceLock<Token> = OnceLock::new();
    *DOMAIN.get_or_init(|| memsys_nvtx_domain())
}

/// Whether a tool may be told of a pool's memory and have to follow it. A profiler is left out
/// unless annotations start on, so that it measures the pool as it usually is.
pub(crate) fn tool_is_watching(starts_on: bool) -> bool {
    let tool = std::env::var_os("NVTX_INJECTION64_PATH").unwrap_or_default();
    !tool.is_empty() && (starts_on || crate::driver::under_sanitizer())
}

/// The registered heaps, by first address.
#[derive(Default)]
pub(crate) struct Heaps(BTreeMap<u64, Heap>);

struct Heap {
    end: u64,
    token: Token,
    /// Whether one region covers all of it.
    covered: bool,
}

impl Heap {
    fn uncover(&mut self, start: u64) {
        if std::mem::take(&mut self.covered) {
            memsys_nvtx_remove_region(domain(), start as usize);
        }
    }
}

impl Heaps {
    pub fn add_heap(&mut self, Range { start, end }: Range<u64>) {
        let heap = self.0.entry(start).or_insert_with(|| {
            let token = memsys_nvtx_add_heap(domain(), start as usize, (end - start) as usize);
            Heap { end, token, covered: false }
        });
        heap.uncover(start);
    }

    /// Makes all of a heap without regions usable. Unregistering it would make none of it so.
    pub fn cover_heap(&mut self, Range { start, end }: Range<u64>) {
        if let Some(heap) = self.0.get_mut(&start) {
            memsys_nvtx_add_region(domain(), heap.token, start as usize, (end - start) as usize);
            heap.covered = true;
        }
    }

    pub fn remove_heap(&mut self, piece: Range<u64>) {
        if let Some(mut heap) = self.0.remove(&piece.start) {
            heap.uncover(piece.start);
            memsys_nvtx_remove_heap(domain(), heap.token);
        }
    }

    pub fn add_region(&mut self, buffer: Range<u64>) {
        for (heap, Range { start, end }) in self.parts(buffer) {
            memsys_nvtx_add_region(domain(), heap, start as usize, (end - start) as usize);
        }
    }

    pub fn remove_region(&mut self, buffer: Range<u64>) {
        for (_, part) in self.parts(buffer) {
            memsys_nvtx_remove_region(domain(), part.start as usize);
        }
    }

    fn parts(&self, buffer: Range<u64>) -> impl Iterator<Item = (Token, Range<u64>)> {
        self.0.range(..buffer.end).rev().map_while(move |(&start, &Heap { end, token, .. })| {
            (end > buffer.start).then(|| (token, start.max(buffer.start)..end.min(buffer.end)))
        })
    }
}
