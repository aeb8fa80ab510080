//! A CUDA context as a [`Machine`], and a stream as a [`Queue`].

use crate::driver::{
    Arg, Context, DeviceMemory, Grid, HeapBuffer, PinnedMemory, RawModule, Stream, VirtualRange,
};
use crate::error::Result;
use crate::heap::backend::{Control, Machine, Queue};
use crate::heap::mailbox::{HostMailbox, SharedPage};
use crate::heap::space::Addresses;

impl Machine for Context {
    fn total_memory(&self) -> Result<u64> {
        Ok(self.device().total_memory()?)
    }

    fn shared_device(&self) -> Option<u32> {
        Some(self.device().ordinal())
    }

    fn multiprocessors(&self) -> Result<u32> {
        Ok(self.device().multiprocessors()?)
    }

    fn granule(&self) -> Result<Option<u64>> {
        Ok(self
            .device()
            .has_virtual_memory()?
            .then(|| VirtualRange::granularity(self))
            .transpose()?)
    }

    fn reserve(&self, len: u64) -> Result<Box<dyn Addresses>> {
        Ok(Box::new(VirtualRange::reserve(self, len)?))
    }

    fn allocate(&self, len: u64) -> std::result::Result<Box<dyn HeapBuffer>, String> {
        Ok(Box::new(DeviceMemory::new(self, len as usize).map_err(|error| error.to_string())?))
    }

    fn check(&self, buffer: &dyn HeapBuffer, address: u64) -> Result<()> {
        match buffer.context_id() {
            Some(id) if id == self.id() => Ok(()),
            Some(_) => Err(crate::driver::Error::ForeignContext("buffer").into()),
            None => Ok(self.check_address(address, "buffer")?),
        }
    }

    fn mailbox(&self) -> Result<HostMailbox> {
        let page = PinnedMemory::new(self, HostMailbox::LEN)?;
        let address = page.device_address()?;
        Ok(HostMailbox::new(Box::new(page), address))
    }
}

impl SharedPage for PinnedMemory {
    fn host_address(&self) -> *mut u8 {
        self.as_ptr()
    }
}

impl Addresses for VirtualRange {
    fn start(&self) -> u64 {
        self.address()
    }

    fn free_bytes(&self) -> u64 {
        self.context().free_memory().unwrap_or(0)
    }

    fn map(&mut self, offset: u64, len: u64) -> std::result::Result<(), String> {
        self.map(offset, len).map_err(|error| error.to_string())
    }

    unsafe fn unmap(&mut self, offset: u64, _: u64) {
        // SAFETY: the caller says that the piece is idle.
        if let Err(error) = unsafe { self.unmap(offset) } {
            log::warn!("cannot unmap a piece of the heap: {error}");
        }
    }
}

/// A stream, with the control module.
pub(super) struct OnStream<'a> {
    pub(super) control: &'a RawModule,
    pub(super) stream: Stream,
}

impl Queue for OnStream<'_> {
    unsafe fn zero(&self, address: u64, len: u64) -> Result<()> {
        // SAFETY: the caller answers for the range.
        Ok(unsafe { self.stream.context().zero(address, len as usize, &self.stream) }?)
    }

    unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        // SAFETY: the caller answers for the range.
        Ok(unsafe { self.stream.context().write(address, bytes, &self.stream) }?)
    }

    unsafe fn read(&self, address: u64, bytes: &mut [u8]) -> Result<()> {
        // The copy holds a driver lock while it waits, which must not keep the heap from growing.
        self.wait()?;
        // SAFETY: the caller answers for the range.
        Ok(unsafe { self.stream.context().read(address, bytes, &self.stream) }?)
    }

    unsafe fn run(&self, kernel: Control, threads: u32, args: [u64; 3]) -> Result<()> {
        let grid = Grid::new(threads.div_ceil(64), threads.min(64));
        let args = args.each_ref().map(Arg::from);
        // SAFETY: each control kernel takes up to three 64-bit arguments, which the caller
        // answers for.
        Ok(unsafe { self.control.function(kernel.name())?.launch(grid, &self.stream, &args) }?)
    }

    fn wait(&self) -> Result<()> {
        Ok(self.stream.synchronize()?)
    }
}
