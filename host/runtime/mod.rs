//! The MemSys of a CUDA context.

mod adopted;
mod attachments;
mod device;
mod link;
mod module;
mod sharing;
mod stack;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use parking_lot::Mutex;

pub use self::adopted::Adopted;
use self::adopted::Postponed;
use self::attachments::Attachments;
use self::device::OnStream;
pub use self::link::Linker;
use self::module::Loaded;
pub use self::module::Module;
use crate::driver::{AsContext, AsModule, AsStream, Context, Event, RawModule, Stream};
use crate::error::{Error, OLDEST_GPU, Result};
use crate::files::CONTROL_PTX;
use crate::heap::Options;
use crate::heap::backend::{Control, Queue};
use crate::heap::system::{System, leak_check};
use crate::image::Levels;
use crate::report::{Counter, Report, Stats};
use crate::share::{Member, Party, describe};

/// A heap and its stats in one CUDA context. Clones share them.
///
/// The heap lives until the last clone, [`Module`] and [`Adopted`] is dropped, and
/// then waits for the context's kernels before it goes.
#[derive(Clone)]
pub struct Runtime(Arc<RuntimeInner>);

struct RuntimeInner {
    attachments: Mutex<Attachments>,
    /// Dropped modules, which stay loaded while a live object might have its destructor in one.
    parked: Mutex<Vec<Loaded>>,
    /// The results that the host holds.
    adopted: AtomicUsize,
    /// Those of them that the host has let go of, and a graph may still use.
    postponed: Mutex<Vec<Postponed>>,
    /// It is dropped first, and has the only other reference to `system`.
    member: Option<Member>,
    system: Arc<System>,
    control: RawModule,
    /// For work of our own, which must not wait behind the caller's.
    own: Stream,
    started: Event,
    known_started: AtomicBool,
}

impl Runtime {
    /// A runtime with the settings of the environment, or the defaults.
    pub fn new(context: &impl AsContext) -> Result<Self> {
        Self::with_options(context, Options::new())
    }

    /// A runtime with these settings.
    pub fn with_options(context: &impl AsContext, options: Options) -> Result<Self> {
        let context = context.to_context()?;
        let capability = context.device().capability()?;
        if capability < OLDEST_GPU {
            return Err(Error::OldGpu(capability));
        }
        let spare = options.try_clone();
        let is_short = |result: &Result<Self>| match result {
            Err(Error::Driver(error)) => error.is_out_of_memory(),
            result => matches!(result, Err(Error::NoHeap { .. })),
        };
        let first = Self::start(&context, options);
        if !is_short(&first) {
            return first;
        }
        let party = Party::new(Some(context.device().ordinal()));
        let retry = || Some(Self::start(&context, spare.as_ref()?.try_clone()?));
        party.ask(|| retry().filter(|it| !is_short(it))).unwrap_or(first).map_err(|error| {
            match error {
                Error::NoHeap { bytes, reason } => {
                    Error::NoHeap { bytes, reason: reason + &describe(&party.holdings()) }
                }
                error => error,
            }
        })
    }

    fn start(context: &Context, options: Options) -> Result<Self> {
        let system = Arc::new(System::new(context, options)?);
        let control = RawModule::load(context, CONTROL_PTX.as_bytes())?;
        // Loading a kernel lazily can wait for the whole device, so get that over with.
        Control::ALL.iter().try_for_each(|kernel| control.function(kernel.name()).map(drop))?;
        let (own, started) = (Stream::new(context)?, Event::new(context)?);
        // SAFETY: no kernel can grow the heap before its start binds `control`, and the drop below
        // ends the membership first.
        let member = Some(unsafe { sharing::join(context, &system, &control) }?);
        let (attachments, parked, adopted, postponed, known_started) = Default::default();
        let inner = RuntimeInner {
            attachments,
            parked,
            adopted,
            postponed,
            member,
            system,
            control,
            own,
            started,
            known_started,
        };
        // SAFETY: this is the first use of the heap, and every later one waits for the event.
        unsafe { inner.system.start(&inner.on(&inner.own)) }?;
        inner.started.record(&inner.own)?;
        Ok(Self(Arc::new(inner)))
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
        let RuntimeInner { started, known_started, .. } = &*self.0;
        self.context().check_stream(stream)?;
        // Relaxed: the flag stands for work on the device, and publishes no host memory.
        if known_started.load(Ordering::Relaxed) {
            return Ok(());
        }
        // A graph cannot wait for an event from outside its capture.
        if self.context().is_capturing(stream)? {
            started.synchronize()?;
        }
        match started.is_done()? {
            true => known_started.store(true, Ordering::Relaxed),
            false => started.enqueue_wait(stream)?,
        }
        Ok(())
    }

    fn on(&self, stream: &impl AsStream) -> Result<OnStream<'_>> {
        self.ensure_initialized(stream)?;
        Ok(self.0.on(stream))
    }

    /// Waits for `stream`, and for the destructors of all that it dropped.
    fn settle(&self, stream: &impl AsStream) -> Result<OnStream<'_>> {
        let settled = self.on(stream).and_then(|queue| {
            queue.wait()?;
            self.0.release_postponed()?;
            self.0.run_waiting_destructors().map(|()| queue)
        });
        settled.map_err(|error| self.0.explain(error))
    }

    /// Loads and binds an image that is linked already, such as one from [`Linker::image`].
    pub fn load(&self, image: &[u8]) -> Result<Module> {
        let module = RawModule::load(self.context(), image)?;
        self.attach_image(module, image, Levels::Any)
    }

    /// Binds a module that someone else linked with `nrt.ptx` and loaded in this context.
    ///
    /// It stays bound while the result lives. Pass an `Arc` to go on using the module directly.
    pub fn attach(&self, module: impl AsModule + Send + Sync + 'static) -> Result<Module> {
        self.attach_image(module, &[], Levels::Any)
    }

    /// Like [`attach`](Self::attach), with the image that the module was loaded from.
    #[doc(hidden)]
    pub fn attach_image(
        &self,
        module: impl AsModule + Send + Sync + 'static,
        image: &[u8],
        levels: Levels,
    ) -> Result<Module> {
        Module::bind(self, Box::new(module), image, levels)
    }

    /// Binds a module and keeps no hold on it.
    ///
    /// # Safety
    /// The module's kernels must not run after the heap has gone, and it must stay loaded while
    /// an object with a destructor in it is alive.
    pub unsafe fn attach_unowned(&self, module: &impl AsModule) -> Result<()> {
        self.0.attach(module, &[], Levels::Any)
    }

    /// The argument of `NRT_MemSys_set`, which binds a module from the device.
    pub fn memsys_pointer(&self) -> u64 {
        self.0.system.binding().state
    }

    /// Waits for `stream`, and reports a failed allocation or a fault in any kernel so far.
    ///
    /// Each is reported once, and the heap and the context stay usable, unless a kernel crashed.
    /// First it has the destructors run that wait for their own modules, as every query does.
    pub fn check(&self, stream: &impl AsStream) -> Result<()> {
        self.settle(stream)?;
        self.poll()
    }

    /// Like [`check`](Self::check), for a caller that has just waited itself. If all is well it
    /// reads one word of host memory.
    pub fn poll(&self) -> Result<()> {
        self.0.poll()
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
        self.0.system.stats(&self.settle(stream)?)
    }

    /// Waits for `stream`, and returns one counter. It is an error if stats are off.
    pub fn stat(&self, counter: Counter, stream: &impl AsStream) -> Result<u64> {
        self.0.system.stat(&self.settle(stream)?, counter)
    }

    /// Waits for `stream`, and describes the heap.
    pub fn report(&self, stream: &impl AsStream) -> Result<Report> {
        self.0.system.report(&self.settle(stream)?)
    }

    /// Runs `scope`, and fails with [`Error::Leak`] if its work on `stream` leaves more blocks of
    /// any size than there were before.
    pub fn leak_check<T>(&self, stream: &impl AsStream, scope: impl FnOnce() -> T) -> Result<T> {
        leak_check(|| self.report(stream), scope)
    }

    /// Waits for `stream`, returns empty memory to the driver, and says how many bytes.
    ///
    /// Kernels on other streams may be allocating, and lose nothing by it.
    pub fn trim(&self, stream: &impl AsStream) -> Result<u64> {
        let bytes = self.0.system.trim(&self.settle(stream)?)?;
        self.0.unload_parked();
        Ok(bytes)
    }

    /// Waits for `stream`, frees every block with no destructor run, and zeroes the counters.
    ///
    /// # Safety
    /// No kernel may use an earlier block again, nor run on another stream until `stream` has
    /// finished this.
    pub unsafe fn reset(&self, stream: &impl AsStream) -> Result<()> {
        let queue = self.settle(stream)?;
        // Acquire: pairs with the release in a result's drop, after its last kernel was queued.
        match self.0.adopted.load(Ordering::Acquire) {
            // SAFETY: the caller's promise is the same.
            0 => unsafe { self.0.system.reset(&queue) },
            held => Err(Error::ResultsHeld(held)),
        }
    }

    /// Waits for `stream`, and fails if the heap breaks an invariant. It is for tests, and means
    /// nothing while a kernel on another stream uses the heap.
    #[doc(hidden)]
    pub fn validate(&self, stream: &impl AsStream) -> Result<()> {
        self.0.system.validate(&self.settle(stream)?)
    }

    /// Keeps the heap from growing until the result is dropped, for tests of a stalled host.
    #[doc(hidden)]
    pub fn stall_growth(&self) -> impl Sized {
        self.0.system.stall_growth()
    }
}

impl RuntimeInner {
    /// The result borrows the stream's handle: use it only within the caller's borrow.
    fn on(&self, stream: &impl AsStream) -> OnStream<'_> {
        // SAFETY: see above.
        let stream = unsafe { Stream::from_raw(self.own.context(), stream.raw_stream()) };
        OnStream { control: &self.control, stream }
    }

    fn poll(&self) -> Result<()> {
        let polled = self.run_waiting_destructors();
        let polled = polled.and_then(|()| self.system.take_errors(&self.on(&self.own)));
        polled.map_err(|error| self.explain(error))
    }

    /// A crash fails every later call in the context, which tells it from a bad argument.
    fn explain(&self, error: Error) -> Error {
        match error {
            Error::Driver(crash) if self.on(&self.own).wait().is_err() => {
                self.system.explain(crash)
            }
            other => other,
        }
    }
}

impl Drop for RuntimeInner {
    fn drop(&mut self) {
        self.member = None;
        // The helper is still there for kernels that need the heap to grow before they can end.
        match self.own.context().synchronize() {
            Ok(()) | Err(crate::driver::Error::ContextGone) => drop(self.release_postponed()),
            Err(_) => match Arc::get_mut(&mut self.system) {
                Some(system) => system.abandon_buffer(),
                // A child of `fork` never lets go of it.
                None => std::mem::forget(self.system.clone()),
            },
        }
        if let Err(error @ (Error::OutOfMemory(_) | Error::Fault(_) | Error::Panic(_))) =
            self.poll()
        {
            log::error!("never checked: {error}");
        }
        self.unload(std::mem::take(&mut self.parked.lock()));
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").field("context", self.context()).finish_non_exhaustive()
    }
}
