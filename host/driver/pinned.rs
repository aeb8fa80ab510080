use std::ffi::c_void;
use std::ptr::null_mut;

use super::sys::{self, CUresult};
use super::{Context, Error, Result};

/// Zeroed host memory that running kernels can read and write.
///
/// It is a mapping of its own, registered with the driver. Unlike `cuMemHostAlloc`'s, it stays
/// readable after a context reset. And a child of `fork` does not share it: if it did, the parent's
/// next write could move the parent to a copy, and leave the GPU with the old page.
#[derive(Debug)]
pub struct PinnedMemory {
    pages: *mut c_void,
    len: usize,
    is_registered: bool,
    context: Context,
}

// SAFETY: it only hands out a raw pointer.
unsafe impl Send for PinnedMemory {}
// SAFETY: as above.
unsafe impl Sync for PinnedMemory {}

impl PinnedMemory {
    /// At least `len` bytes.
    pub fn new(context: &Context, len: usize) -> Result<Self> {
        let _current = context.enter_relaxed()?;
        let len = len.max(1).next_multiple_of(region::page::size());
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: this makes a new mapping.
        let pages = unsafe { libc::mmap(null_mut(), len, access, kind, -1, 0) };
        if pages == libc::MAP_FAILED {
            return Err(Error::Call { call: "mmap", code: CUresult::CUDA_ERROR_OUT_OF_MEMORY });
        }
        let mut memory = Self { pages, len, is_registered: false, context: context.clone() };
        // SAFETY: the pages are ours, and live until `drop` has unregistered them.
        unsafe {
            // A child gets zeros, or before Linux 4.14, nothing.
            if libc::madvise(pages, len, libc::MADV_WIPEONFORK) != 0 {
                libc::madvise(pages, len, libc::MADV_DONTFORK);
            }
            sys::cuMemHostRegister_v2(pages, len, sys::CU_MEMHOSTREGISTER_DEVICEMAP)?;
        }
        memory.is_registered = true;
        Ok(memory)
    }

    /// Where the host sees it.
    pub fn as_ptr(&self) -> *mut u8 {
        self.pages.cast()
    }

    /// Where kernels see it.
    pub fn device_address(&self) -> Result<u64> {
        let _current = self.context.enter_relaxed()?;
        let mut address = 0;
        // SAFETY: the pointer is to a local.
        unsafe { sys::cuMemHostGetDevicePointer_v2(&mut address, self.pages, 0) }?;
        Ok(address)
    }

    /// Takes it from the device. The driver first waits for all work in the context.
    pub(super) fn unregister(&mut self) -> Result<()> {
        if self.is_registered {
            let _current = self.context.enter_relaxed()?;
            // SAFETY: `new` registered these pages.
            unsafe { sys::cuMemHostUnregister(self.pages) }?;
            self.is_registered = false;
        }
        Ok(())
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        if let Ok(()) | Err(Error::ContextGone) = self.unregister() {
            // SAFETY: the mapping is ours, and the device no longer has it.
            unsafe { libc::munmap(self.pages, self.len) };
        }
    }
}
