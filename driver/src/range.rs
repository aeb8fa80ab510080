use crate::sys::{self, CUmemAllocationProp, CUmemLocation};
use crate::{Context, Result, cu};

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
        let _current = context.enter()?;
        let minimum = sys::CUmemAllocationGranularity_flags::CU_MEM_ALLOC_GRANULARITY_MINIMUM;
        let mut bytes = 0;
        // SAFETY: both pointers are to locals.
        unsafe { cu!(cuMemGetAllocationGranularity(&mut bytes, &properties(context), minimum)) }?;
        Ok(bytes as u64)
    }

    /// Reserves `len` bytes of addresses, with no memory behind them.
    pub fn reserve(context: &Context, len: u64) -> Result<Self> {
        let _current = context.enter()?;
        let mut address = 0;
        // SAFETY: the pointer is to a local.
        unsafe { cu!(cuMemAddressReserve(&mut address, len as usize, 0, 0, 0)) }?;
        Ok(Self { address, len, pieces: Vec::new(), context: context.clone() })
    }

    /// The first address.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// Puts one piece of new memory, of unspecified contents, behind `len` bytes at `offset`.
    /// Kernels may be running.
    ///
    /// # Panics
    /// If the piece would leave the range.
    pub fn map(&mut self, offset: u64, len: u64) -> Result<()> {
        assert!(offset <= self.len && len <= self.len - offset, "the piece leaves the range");
        let _current = self.context.enter()?;
        let (at, size) = (self.address + offset, len as usize);
        let properties = properties(&self.context);
        let access = sys::CUmemAccessDesc {
            location: properties.location,
            flags: sys::CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
        };
        let mut memory = 0;
        // SAFETY: the addresses are ours, and the driver refuses ones that are mapped already.
        // The mapping keeps the memory alive, so its handle can go at once.
        unsafe {
            cu!(cuMemCreate(&mut memory, size, &properties, 0))?;
            let mapped = cu!(cuMemMap(at, size, 0, memory, 0));
            cu!(cuMemRelease(memory))?;
            mapped?;
            cu!(cuMemSetAccess(at, size, &access, 1))
                .inspect_err(|_| drop(cu!(cuMemUnmap(at, size))))?;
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
            let _current = self.context.enter()?;
            // SAFETY: this is a whole mapping of ours, which the caller says is idle.
            unsafe { cu!(cuMemUnmap(self.address + offset, self.pieces[index].1 as usize)) }?;
            self.pieces.swap_remove(index);
        }
        Ok(())
    }
}

impl Drop for VirtualRange {
    fn drop(&mut self) {
        // Unlike `cuMemFree`, unmapping does not wait for kernels that may use the memory.
        drop(self.context.synchronize());
        // Mappings belong to the process, so they need this even when the context has gone.
        // SAFETY: the mappings and the addresses are ours, and the context is idle.
        unsafe {
            for &(offset, len) in &self.pieces {
                drop(cu!(cuMemUnmap(self.address + offset, len as usize)));
            }
            drop(cu!(cuMemAddressFree(self.address, self.len as usize)));
        }
    }
}

fn properties(context: &Context) -> CUmemAllocationProp {
    CUmemAllocationProp {
        type_: sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
        requestedHandleTypes: sys::CUmemAllocationHandleType::CU_MEM_HANDLE_TYPE_NONE,
        location: CUmemLocation {
            type_: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE,
            id: context.device().0,
        },
        win32HandleMetaData: std::ptr::null_mut(),
        allocFlags: sys::CUmemAllocationProp_st__bindgen_ty_1 {
            compressionType: 0,
            gpuDirectRDMACapable: 0,
            usage: 0,
            reserved: [0; 4],
        },
    }
}
