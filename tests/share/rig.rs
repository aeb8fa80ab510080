//! A heap with the test kernels, on a device of which only a chosen amount is free.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use memsys::cuda::{Arg, Context, DeviceMemory, Grid, Stream, args};
use memsys::internal::WORKLOADS_PTX;
use memsys::internal::driver::PinnedMemory;
use memsys::{Error, Module, Options, OutOfMemory, Runtime};

pub const MIB: u64 = 1 << 20;
pub const GIB: u64 = 1 << 30;

/// What a test has of the device, and what fits in that once but not twice.
pub const ROOM: u64 = 3 * GIB;
pub const MOST: u64 = 2 * GIB;

pub struct Rig {
    pub context: Context,
    pub runtime: Runtime,
    pub stream: Stream,
    module: Module,
    table: DeviceMemory,
    gate: PinnedMemory,
    _rest_of_device: DeviceMemory,
}

impl Rig {
    pub fn new(options: Options) -> Result<Self> {
        let context = Context::primary(0)?;
        let (runtime, stream) = (Runtime::with_options(&context, options)?, Stream::new(&context)?);
        let module = match std::env::var_os(crate::CASE) {
            // The simulator finds these kernels in any image.
            Some(_) => runtime.load(WORKLOADS_PTX.as_bytes())?,
            None => runtime.linker().cuda("kernels.cu", include_str!("kernels.cu")).link()?,
        };
        // Loading one later would wait for the kernels that are running.
        ["hold", "release", "write_late"]
            .iter()
            .try_for_each(|it| module.function(it).map(drop))?;
        let table = DeviceMemory::new(&context, (8 * MOST / MIB) as usize)?;
        let gate = PinnedMemory::new(&context, 1)?;
        let rest = DeviceMemory::new(&context, (context.free_memory()? - ROOM) as usize)?;
        Ok(Self { context, runtime, stream, module, table, gate, _rest_of_device: rest })
    }

    fn launch(&self, kernel: &str, grid: Grid, stream: &Stream, args: &[Arg<'_>]) -> Result<()> {
        // SAFETY: each caller passes what its kernel takes.
        Ok(unsafe { self.module.function(kernel)?.launch(grid, stream, args) }?)
    }

    /// Has a kernel take `bytes`, up to [`MOST`], in blocks that [`release`](Self::release) checks.
    pub fn hold(&self, bytes: u64) -> Result<()> {
        let (table, count) = (self.table.address(), bytes / MIB);
        self.launch("hold", Grid::new(4, 32), &self.stream, args![table, count, MIB])?;
        Ok(self.runtime.check(&self.stream)?)
    }

    pub fn release(&self, bytes: u64) -> Result<()> {
        let (table, count) = (self.table.address(), bytes / MIB);
        self.launch("release", Grid::new(4, 32), &self.stream, args![table, count])?;
        self.runtime.check(&self.stream)?;
        Ok(self.runtime.validate(&self.stream)?)
    }

    /// Has a kernel take one block, in this `slot` of the table, and returns what frees it.
    pub fn hold_block(&self, slot: u64, size: u64) -> Result<impl FnOnce() -> Result<()>> {
        let table = self.table.address() + 8 * slot;
        self.launch("hold", Grid::new(1, 1), &self.stream, args![table, 1u64, size])?;
        self.runtime.check(&self.stream)?;
        Ok(move || self.launch("release", Grid::new(1, 1), &self.stream, args![table, 1u64]))
    }

    /// Leaves the heap with `bytes` of idle memory.
    pub fn spike(&self, bytes: u64) -> Result<()> {
        self.hold(bytes).and_then(|()| self.release(bytes))
    }

    /// A spike that must fail.
    pub fn starve(&self, bytes: u64) -> Result<OutOfMemory> {
        let Err(error) = self.hold(bytes) else { bail!("the kernel got all its memory") };
        self.release(bytes)?;
        match error.downcast()? {
            Error::OutOfMemory(error) => Ok(*error),
            other => Err(other.into()),
        }
    }

    /// Queues a kernel that writes to `address` once the gate is open.
    pub fn write_late(&self, address: u64, stream: &Stream) -> Result<()> {
        let gate = self.gate.device_address()?;
        self.launch("write_late", Grid::new(1, 1), stream, args![gate, address])
    }

    pub fn open_gate(&self) {
        // SAFETY: the byte lives as long as `self`. Relaxed: it carries no data.
        unsafe { AtomicU8::from_ptr(self.gate.as_ptr()) }.store(1, Relaxed);
    }

    pub fn heap_bytes(&self) -> Result<u64> {
        Ok(self.runtime.report(&self.stream)?.mapped_bytes)
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.open_gate();
    }
}

/// Waits until `is_so`, which must happen with no call to memsys but its own.
pub fn eventually(what: &str, is_so: impl Fn() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !is_so()? {
        ensure!(start.elapsed() < Duration::from_secs(30), "{what} did not happen");
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}
