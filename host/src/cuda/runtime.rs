//! The MemSys of a CUDA context.

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use memsys_driver::{AsContext, AsModule, AsStream, Context, Event, RawModule, Stream};

use super::device::OnStream;
use super::module::Loaded;
use super::{Artifacts, Linker, Module};
use crate::backend::{Control, Queue};
use crate::system::System;
use crate::{Counter, Error, OLDEST_GPU, Options, Report, Result, Stats};

/// A heap and its stats in one CUDA context. Clones share them.
///
/// The heap lives until the last clone, [`Module`] and [`Adopted`](super::Adopted) is dropped, and
/// then waits for the context's kernels before it goes.
#[derive(Clone)]
pub struct Runtime(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub(super) artifacts: Artifacts,
    /// Dropped modules, which stay loaded while a live object might have its destructor in one.
    pub(super) parked: Mutex<Vec<Loaded>>,
    /// The results that the host holds.
    pub(super) adopted: AtomicUsize,
    pub(super) system: System,
    control: RawModule,
    /// For work of our own, which must not wait behind the caller's.
    pub(super) own: Stream,
    started: Event,
    known_started: AtomicBool,
}

impl Runtime {
    /// Maps the heap and queues its initialisation.
    #[doc(hidden)]
    pub fn create(
        context: &impl AsContext,
        options: Options,
        artifacts: Artifacts,
    ) -> Result<Self> {
        let context = context.to_context()?;
        let capability = context.device().capability()?;
        if capability < OLDEST_GPU {
            return Err(Error::OldGpu(capability));
        }
        context.beside_capture(|| {
            let system = System::new(&context, options)?;
            let control = RawModule::load(&context, artifacts.control.as_bytes())?;
            // Loading a kernel lazily can wait for the whole device, so get that over with.
            Control::ALL.iter().try_for_each(|kernel| control.function(kernel.name()).map(drop))?;
            let (own, started) = (Stream::new(&context)?, Event::new(&context)?);
            let (parked, adopted, known_started) = Default::default();
            let shared =
                Shared { artifacts, parked, adopted, system, control, own, started, known_started };
            // SAFETY: this is the first use of the heap, and every later one waits for the event.
            unsafe { shared.system.start(&shared.on(&shared.own)) }?;
            shared.started.record(&shared.own)?;
            Ok(Self(Arc::new(shared)))
        })
    }

    /// The context that it serves.
    pub fn context(&self) -> &Context {
        self.0.own.context()
    }

    /// Makes later work on `stream` wait until the heap is ready. It never resets anything.
    ///
    /// Every method that takes a stream does this, and a bound module's heap is ready, so it is
    /// needed only before a launch of `NRT_MemSys_set`.
    pub fn ensure_initialized(&self, stream: &impl AsStream) -> Result<()> {
        let Shared { started, known_started, .. } = &*self.0;
        // Relaxed: the flag stands for work on the device, and publishes no host memory.
        if known_started.load(Ordering::Relaxed) {
            return Ok(());
        }
        self.context().beside_capture(|| {
            // A graph cannot wait for an event from outside its capture.
            if self.context().is_capturing(stream)? {
                started.synchronize()?;
            }
            match started.is_done()? {
                true => known_started.store(true, Ordering::Relaxed),
                false => started.hold_back(stream)?,
            }
            Ok(())
        })
    }

    pub(super) fn on(&self, stream: &impl AsStream) -> Result<OnStream<'_>> {
        self.ensure_initialized(stream)?;
        Ok(self.0.on(stream))
    }

    /// Starts a link of kernels with the runtime.
    pub fn linker(&self) -> Linker<'_> {
        Linker::new(self)
    }

    /// Loads and binds an image that is linked already, such as one from [`Linker::image`].
    pub fn load(&self, image: &[u8]) -> Result<Module> {
        self.attach(self.context().beside_capture(|| RawModule::load(self.context(), image))?)
    }

    /// Binds a module that someone else linked with `nrt.ptx` and loaded in this context.
    ///
    /// It stays bound while the result lives. Pass an `Arc` to go on using the module directly.
    pub fn attach(&self, module: impl AsModule + Send + Sync + 'static) -> Result<Module> {
        Module::bind(self, Box::new(module))
    }

    /// Binds a module and keeps no hold on it.
    ///
    /// # Safety
    /// The module's kernels must not run after the heap has gone, and it must stay loaded while
    /// an object with a destructor in it is alive.
    pub unsafe fn attach_unowned(&self, module: &impl AsModule) -> Result<()> {
        self.0.bind(module, self.0.system.binding())
    }

    /// The argument of `NRT_MemSys_set`, which binds a module from the device.
    pub fn memsys_pointer(&self) -> u64 {
        self.0.system.binding().state
    }

    /// Waits for `stream`, and reports a failed allocation or a fault in any kernel so far.
    ///
    /// Each is reported once, and the heap and the context stay usable.
    pub fn check(&self, stream: &impl AsStream) -> Result<()> {
        self.on(stream)?.wait()?;
        self.poll()
    }

    /// Like [`check`](Self::check), for a caller that has just waited itself. If all is well it
    /// reads one word of host memory.
    pub fn poll(&self) -> Result<()> {
        self.0.system.take_trouble(&self.0.on(&self.0.own))
    }

    /// Turns stats on for later work on `stream`.
    pub fn enable_stats(&self, stream: &impl AsStream) -> Result<()> {
        self.0.system.enable_stats(&self.on(stream)?)
    }

    /// Turns stats off for later work on `stream`. The counters keep their values.
    pub fn disable_stats(&self, stream: &impl AsStream) -> Result<()> {
        self.0.system.command(&self.on(stream)?, Control::DisableStats)
    }

    /// Zeroes the counters and restarts the peak, in stream order.
    pub fn reset_stats(&self, stream: &impl AsStream) -> Result<()> {
        self.0.system.command(&self.on(stream)?, Control::ResetStats)
    }

    /// Has the device print the counters to standard output, and waits for that.
    pub fn print_stats(&self, stream: &impl AsStream) -> Result<()> {
        self.stat(Counter::Alloc, stream)?;
        let queue = self.on(stream)?;
        self.0.system.command(&queue, Control::Print)?;
        queue.wait()
    }

    /// Waits for `stream`, and says whether stats are on.
    pub fn stats_enabled(&self, stream: &impl AsStream) -> Result<bool> {
        self.0.system.stats_enabled(&self.on(stream)?)
    }

    /// Waits for `stream`, and returns the counters. It is an error if stats are off.
    pub fn stats(&self, stream: &impl AsStream) -> Result<Stats> {
        self.0.system.stats(&self.on(stream)?)
    }

    /// Waits for `stream`, and returns one counter. It is an error if stats are off.
    pub fn stat(&self, counter: Counter, stream: &impl AsStream) -> Result<u64> {
        self.0.system.stat(&self.on(stream)?, counter)
    }

    /// Waits for `stream`, and describes the heap.
    pub fn report(&self, stream: &impl AsStream) -> Result<Report> {
        self.0.system.report(&self.on(stream)?)
    }

    /// Runs `scope`, and fails with [`Error::Leak`] if its work on `stream` leaves more blocks of
    /// any size than there were before.
    pub fn leak_check<T>(&self, stream: &impl AsStream, scope: impl FnOnce() -> T) -> Result<T> {
        self.0.system.leak_check(&self.on(stream)?, scope)
    }

    /// Waits for `stream`, returns empty memory to the driver, and says how many bytes.
    ///
    /// Kernels on other streams may be allocating. If there is memory to return, it waits for them.
    pub fn trim(&self, stream: &impl AsStream) -> Result<u64> {
        let bytes = self.0.system.trim(&self.on(stream)?)?;
        self.0.unload_parked();
        Ok(bytes)
    }

    /// Waits for `stream`, frees every block with no destructor run, and zeroes the counters.
    ///
    /// # Safety
    /// No kernel may use an earlier block again, nor run on another stream until `stream` has
    /// finished this.
    pub unsafe fn reset(&self, stream: &impl AsStream) -> Result<()> {
        // Acquire: pairs with the release in a result's drop, after its last kernel was queued.
        match self.0.adopted.load(Ordering::Acquire) {
            // SAFETY: the caller's promise is the same.
            0 => unsafe { self.0.system.reset(&self.on(stream)?) },
            held => Err(Error::ResultsHeld(held)),
        }
    }

    /// Keeps the heap from growing until the result is dropped, for tests of a stalled host.
    #[doc(hidden)]
    pub fn stall_growth(&self) -> impl Sized {
        self.0.system.stall_growth()
    }
}

impl Shared {
    /// The result borrows the stream's handle: use it only within the caller's borrow.
    pub(super) fn on(&self, stream: &impl AsStream) -> OnStream<'_> {
        // SAFETY: see above.
        let stream = unsafe { Stream::from_raw(self.own.context(), stream.raw_stream()) };
        OnStream { control: &self.control, stream }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // The helper is still there for kernels that need the heap to grow before they can end.
        drop(self.own.context().synchronize());
        if let Err(error @ (Error::OutOfMemory(_) | Error::Fault(_))) =
            self.system.take_trouble(&self.on(&self.own))
        {
            log::error!("never checked: {error}");
        }
        self.unload(std::mem::take(&mut crate::helper::lock(&self.parked)));
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").field("context", self.context()).finish_non_exhaustive()
    }
}
