use parking_lot::Mutex;

use super::capture::Relaxed;
use super::sys::{self, CUcontext, CUmemAllocationProp, CUmemLocation};
use super::{Context, Error, Result};

/// Reserved device addresses, behind which memory can be put and taken away piece by piece.
#[derive(Debug)]
pub struct VirtualRange {
    address: u64,
    len: u64,
    /// The mapped pieces, as offset and length.
    pieces: Vec<(u64, u64)>,
    context: Context,
}

impl VirtualRange {
    /// The size of which every offset and length must be a multiple.
    pub fn granularity(context: &Context) -> Result<u64> {
        let _current = context.enter_relaxed()?;
        let minimum = sys::CU_MEM_ALLOC_GRANULARITY_MINIMUM;
        let mut bytes = 0;
        // SAFETY: both pointers are to locals.
        unsafe { sys::cuMemGetAllocationGranularity(&mut bytes, &properties(context), minimum) }?;
        Ok(bytes as u64)
    }

    /// Reserves `len` bytes of addresses, with no memory behind them.
    pub fn reserve(context: &Context, len: u64) -> Result<Self> {
        let _current = context.enter_relaxed()?;
        // SAFETY: a handle names one context at a time.
        unsafe { unmap_orphans(context.raw(), Some(context.id())) };
        let mut address = 0;
        // SAFETY: the pointer is to a local.
        unsafe { sys::cuMemAddressReserve(&mut address, len as usize, 0, 0, 0) }?;
        Ok(Self { address, len, pieces: Vec::new(), context: context.clone() })
    }

    /// The first address.
    pub fn address(&self) -> u64 {
        self.address
    }

    pub(crate) fn context(&self) -> &Context {
        &self.context
    }

    /// Puts one piece of new memory, of unspecified contents, behind `len` bytes at `offset`.
    /// Kernels may be running.
    ///
    /// # Panics
    /// If the piece would leave the range.
    pub fn map(&mut self, offset: u64, len: u64) -> Result<()> {
        assert!(offset <= self.len && len <= self.len - offset, "the piece leaves the range");
        let _current = self.context.enter_relaxed()?;
        let (at, size) = (self.address + offset, len as usize);
        let properties = properties(&self.context);
        let access = sys::CUmemAccessDesc {
            location: properties.location,
            flags: sys::CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
        };
        let mut memory = 0;
        // SAFETY: the addresses are ours, and the driver refuses ones that are mapped already.
        // The mapping keeps the memory alive, so its handle can go at once.
        unsafe {
            sys::cuMemCreate(&mut memory, size, &properties, 0)?;
            let mapped = sys::cuMemMap(at, size, 0, memory, 0);
            sys::cuMemRelease(memory)?;
            mapped?;
            sys::cuMemSetAccess(at, size, &access, 1)
                .inspect_err(|_| drop(sys::cuMemUnmap(at, size)))?;
        }
        self.pieces.push((offset, len));
        Ok(())
    }

    /// Returns the piece that starts at `offset`, if there is one, to the driver.
    ///
    /// # Safety
    /// No running or queued work may touch the piece.
    pub unsafe fn unmap(&mut self, offset: u64) -> Result<()> {
        if let Some(index) = self.pieces.iter().position(|piece| piece.0 == offset) {
            let _current = self.context.enter_relaxed()?;
            // SAFETY: this is a whole mapping of ours, which the caller says is idle.
            unsafe { sys::cuMemUnmap(self.address + offset, self.pieces[index].1 as usize) }?;
            self.pieces.swap_remove(index);
        }
        Ok(())
    }
}

impl Drop for VirtualRange {
    fn drop(&mut self) {
        let Self { address, len, ref context, .. } = *self;
        let pieces = std::mem::take(&mut self.pieces);
        let orphan = Orphan { address, len, pieces, context: (context.raw().addr(), context.id()) };
        // Unlike `cuMemFree`, unmapping does not wait for kernels that may use the memory.
        match context.synchronize() {
            // SAFETY: the context is idle or has gone. Mappings belong to the process, and outlive it.
            Ok(()) | Err(Error::ContextGone) => unsafe { orphan.unmap() },
            Err(error) => {
                log::warn!("device memory stays mapped until its context ends: {error}");
                ORPHANS.lock().push(orphan);
            }
        }
    }
}

/// What is left of a dropped range.
struct Orphan {
    address: u64,
    len: u64,
    pieces: Vec<(u64, u64)>,
    /// Its handle and its id.
    context: (usize, u64),
}

/// Those whose contexts could not be waited for.
static ORPHANS: Mutex<Vec<Orphan>> = Mutex::new(Vec::new());

impl Orphan {
    /// # Safety
    /// No running or queued work may touch it.
    unsafe fn unmap(self) {
        let _relaxed = Relaxed::new();
        // SAFETY: the mappings and the addresses are ours.
        unsafe {
            for (offset, len) in self.pieces {
                drop(sys::cuMemUnmap(self.address + offset, len as usize));
            }
            drop(sys::cuMemAddressFree(self.address, self.len as usize));
        }
    }
}

/// Unmaps what the contexts that had the handle `raw` have left, but for the one with the id `alive`.
///
/// # Safety
/// The others must have ended.
pub(super) unsafe fn unmap_orphans(raw: CUcontext, alive: Option<u64>) {
    let ended = |it: &mut Orphan| it.context.0 == raw.addr() && Some(it.context.1) != alive;
    // SAFETY: the caller's promise is the same.
    ORPHANS.lock().extract_if(.., ended).for_each(|orphan| unsafe { orphan.unmap() });
}

fn properties(context: &Context) -> CUmemAllocationProp {
    CUmemAllocationProp {
        type_: sys::CU_MEM_ALLOCATION_TYPE_PINNED,
        requestedHandleTypes: sys::CU_MEM_HANDLE_TYPE_NONE,
        location: CUmemLocation { type_: sys::CU_MEM_LOCATION_TYPE_DEVICE, id: context.device().0 },
        win32HandleMetaData: std::ptr::null_mut(),
        allocFlags: [0; 8],
    }
}
