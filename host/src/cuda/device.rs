//! A CUDA context as a [`Machine`], and a stream as a [`Queue`].

use memsys_driver::{
    Arg, Context, DeviceMemory, Grid, HeapBuffer, PinnedMemory, RawModule, Stream, VirtualRange,
};

use crate::backend::{Control, Machine, Queue};
use crate::helper::{Post, SharedPage};
use crate::space::Addresses;
use crate::{Error, Result};

impl Machine for Context {
    fn total_memory(&self) -> Result<u64> {
        Ok(self.device().total_memory()?)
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
        Ok(Box::new((VirtualRange::reserve(self, len)?, self.clone())))
    }

    fn allocate(&self, len: u64) -> std::result::Result<Box<dyn HeapBuffer>, String> {
        Ok(Box::new(DeviceMemory::new(self, len as usize).map_err(|error| error.to_string())?))
    }

    fn post(&self) -> Result<Post> {
        let page = PinnedMemory::new(self, Post::LEN)?;
        let address = page.device_address()?;
        Ok(Post::new(Box::new(page), address))
    }
}

impl SharedPage for PinnedMemory {
    fn host_address(&self) -> *mut u8 {
        self.as_ptr()
    }
}

impl Addresses for (VirtualRange, Context) {
    fn start(&self) -> u64 {
        self.0.address()
    }

    fn map(&mut self, offset: u64, len: u64) -> std::result::Result<(), String> {
        // Another thread may be capturing a graph.
        self.1.beside_capture(|| self.0.map(offset, len)).map_err(|error| error.to_string())
    }

    unsafe fn unmap(&mut self, offset: u64, _: u64) {
        // SAFETY: the caller says that the piece is idle.
        if let Err(error) = self.1.beside_capture(|| unsafe { self.0.unmap(offset) }) {
            log::warn!("cannot unmap a piece of the heap: {error}");
        }
    }
}

/// A stream, with the control module.
pub(super) struct OnStream<'a> {
    pub(super) control: &'a RawModule,
    pub(super) stream: Stream,
}

impl OnStream<'_> {
    /// Waiting for a stream that is being captured would spoil the capture.
    fn refuse_capture(&self) -> Result<&Context> {
        let context = self.stream.context();
        if context.is_capturing(&self.stream)? { Err(Error::Capturing) } else { Ok(context) }
    }
}

impl Queue for OnStream<'_> {
    unsafe fn zero(&self, address: u64, len: u64) -> Result<()> {
        // SAFETY: the caller answers for the range.
        Ok(unsafe { self.stream.context().zero(address, len as usize, &self.stream) }?)
    }

    unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        let context = self.refuse_capture()?;
        // SAFETY: the caller answers for the range.
        Ok(context.beside_capture(|| unsafe { context.write(address, bytes, &self.stream) })?)
    }

    unsafe fn read(&self, address: u64, bytes: &mut [u8]) -> Result<()> {
        // The copy holds a driver lock while it waits, which must not keep the heap from growing.
        self.wait()?;
        let context = self.stream.context();
        // SAFETY: the caller answers for the range.
        Ok(context.beside_capture(|| unsafe { context.read(address, bytes, &self.stream) })?)
    }

    unsafe fn run(&self, kernel: Control, threads: u32, args: [u64; 3]) -> Result<()> {
        let grid = Grid::new(threads.div_ceil(64), threads.min(64));
        let args = args.each_ref().map(Arg::from);
        // SAFETY: each control kernel takes up to three 64-bit arguments, which the caller
        // answers for.
        Ok(unsafe { self.control.function(kernel.name())?.launch(grid, &self.stream, &args) }?)
    }

    fn wait(&self) -> Result<()> {
        Ok(self.refuse_capture()?.beside_capture(|| self.stream.synchronize())?)
    }

    fn wait_for_all(&self) -> Result<()> {
        Ok(self.stream.context().synchronize()?)
    }
}
