//! The back end for plain host memory.

use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::Pod;
use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, PROT_READ, PROT_WRITE};
use parking_lot::Mutex;

use super::backend::{Limits, Place, StreamKey, Transfer};
use super::{Backend, Buffer, Error, Options, Pool, Result, View};

const ALIGNMENT: usize = 256;

/// Plain host memory, for code that must also run without a device.
#[derive(Debug)]
pub struct Host {
    /// Views are shared between threads, so transfers take turns.
    transfers: Mutex<()>,
}

/// A stream on which every operation has finished when it returns. Threads that have one each do
/// not contend for the pool.
#[derive(Clone, Debug)]
pub struct HostStream(u64);

impl HostStream {
    /// A new stream.
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        // Relaxed: the numbers only have to differ.
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Default for HostStream {
    fn default() -> Self {
        Self::new()
    }
}

impl Pool<Host> {
    /// A pool of host memory.
    pub fn host(options: Options) -> Result<Self> {
        Self::with_backend(Host { transfers: Mutex::new(()) }, options)
    }
}

impl<T: Pod> View<'_, T, Host> {
    /// Its first value, or null if it has no bytes.
    pub fn as_ptr(&self) -> *mut T {
        self.place().map_or(std::ptr::null_mut(), pointer).cast()
    }
}

impl<T: Pod> Buffer<T, Host> {
    /// Its first value, or null if it has no bytes.
    pub fn as_ptr(&self) -> *mut T {
        self.as_view().as_ptr()
    }
}

fn pointer(place: Place<usize>) -> *mut u8 {
    std::ptr::with_exposed_provenance_mut(place.handle + place.offset as usize)
}

// SAFETY: pieces are separate mappings, and no work is ever pending.
unsafe impl Backend for Host {
    type Stream = HostStream;
    type Event = ();
    type Handle = usize;

    fn limits(&self) -> Limits {
        // SAFETY: `sysconf` has no preconditions.
        let ask = |name| unsafe { libc::sysconf(name) } as u64;
        let total = ask(libc::_SC_PHYS_PAGES) * ask(libc::_SC_PAGESIZE);
        Limits { total, largest_piece: total, granularity: 1, alignment: ALIGNMENT as u64 }
    }

    fn acquire(&self, _: u64, len: u64) -> Result<Option<usize>> {
        let (access, kind) = (PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
        // SAFETY: a new anonymous mapping disturbs nothing. Its pages are aligned, cost nothing
        // until they are used, and read as zero, so a read before any write is defined.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), len as usize, access, kind, -1, 0) };
        Ok((start != MAP_FAILED).then(|| start.expose_provenance()))
    }

    unsafe fn release(&self, piece: Place<usize>, len: u64) -> Result<()> {
        // SAFETY: the caller promises a whole mapping from `acquire` that nothing uses.
        match unsafe { libc::munmap(pointer(piece).cast(), len as usize) } {
            0 => Ok(()),
            _ => Err(Error::Backend(std::io::Error::last_os_error().into())),
        }
    }

    fn address(&self, handle: usize) -> Option<u64> {
        Some(handle as u64)
    }

    fn identify(&self, stream: &HostStream) -> Result<StreamKey> {
        Ok(StreamKey { id: stream.0, eager: false })
    }

    fn record(&self, _: &HostStream, _: Option<()>) -> Result<()> {
        Ok(())
    }

    fn wait(&self, _: &HostStream, (): &()) -> Result<()> {
        Ok(())
    }

    fn is_done(&self, (): &()) -> Result<bool> {
        Ok(true)
    }

    fn finish(&self, (): &()) -> Result<()> {
        Ok(())
    }

    fn synchronize(&self, _: &HostStream) -> Result<()> {
        Ok(())
    }

    unsafe fn transfer(&self, transfer: Transfer<'_, usize>, _: &HostStream) -> Result<()> {
        let _turn = self.transfers.lock();
        // SAFETY: the caller promises disjoint ranges of initialised pieces, and the lock keeps
        // other transfers out of them.
        let bytes = |place, len| unsafe { std::slice::from_raw_parts_mut(pointer(place), len) };
        match transfer {
            Transfer::Write { from, to } => bytes(to, from.len()).copy_from_slice(from),
            Transfer::Read { from, to } => to.copy_from_slice(bytes(from, to.len())),
            Transfer::Copy { from, to, len } => bytes(to, len).copy_from_slice(bytes(from, len)),
            Transfer::Fill { pattern: &[byte], to, len } => bytes(to, len).fill(byte),
            Transfer::Fill { pattern, to, len } => {
                let words = bytes(to, len).chunks_exact_mut(pattern.len());
                words.for_each(|word| word.copy_from_slice(pattern));
            }
        }
        Ok(())
    }
}
