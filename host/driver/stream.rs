use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::sys::{CUevent, CUevent_flags, CUresult, CUstream};
use super::{Context, Error, Result, sys};

/// Anything that names a CUDA stream.
///
/// # Safety
/// The handle must be a valid stream while `self` is borrowed.
pub unsafe trait AsStream {
    /// The driver's handle.
    fn raw_stream(&self) -> CUstream;

    /// The [`Context::id`] of its context, which a default stream's handle does not tell.
    #[doc(hidden)]
    fn context_id(&self) -> Option<u64> {
        None
    }
}

/// A CUDA stream. Clones share it.
#[derive(Clone, Debug)]
pub struct Stream {
    raw: CUstream,
    context: Context,
    owner: Option<Arc<Owner>>,
}

/// Destroys a stream that [`Stream::new`] made, after its last clone.
#[derive(Debug)]
struct Owner {
    stream: Stream,
    serial: u64,
}

// SAFETY: the driver allows any thread to use a stream at any time.
unsafe impl Send for Stream {}
// SAFETY: as above.
unsafe impl Sync for Stream {}

// SAFETY: the stream is owned, or `from_raw`'s caller keeps it alive.
unsafe impl AsStream for Stream {
    fn raw_stream(&self) -> CUstream {
        self.raw
    }

    fn context_id(&self) -> Option<u64> {
        Some(self.context.id())
    }
}

impl Stream {
    /// A new stream that does not wait for the default stream.
    pub fn new(context: &Context) -> Result<Self> {
        Self::with_flags(context, sys::CU_STREAM_NON_BLOCKING)
    }

    /// A new stream whose work waits for what was queued on the default stream before it.
    pub(crate) fn blocking(context: &Context) -> Result<Self> {
        Self::with_flags(context, 0)
    }

    fn with_flags(context: &Context, flags: u32) -> Result<Self> {
        let _current = context.enter_relaxed()?;
        let mut raw = null_mut();
        // SAFETY: the context is current and the pointer is to a local.
        unsafe { sys::cuStreamCreate(&mut raw, flags) }?;
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        // Relaxed: the numbers only have to differ.
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        let stream = Self { raw, context: context.clone(), owner: None };
        Ok(Self { owner: Some(Arc::new(Owner { stream: stream.clone(), serial })), ..stream })
    }

    /// The context's default stream.
    pub fn default_of(context: &Context) -> Self {
        Self { raw: null_mut(), context: context.clone(), owner: None }
    }

    /// Borrows a stream that someone else owns.
    ///
    /// # Safety
    /// `raw` must be a stream of `context` that outlives every use of the result.
    pub unsafe fn from_raw(context: &Context, raw: CUstream) -> Self {
        Self { raw, context: context.clone(), owner: None }
    }

    /// The context that it belongs to.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// A number unique to a stream from [`new`](Self::new), which a clone keeps alive. A borrowed
    /// or default stream has none.
    pub(crate) fn serial(&self) -> Option<u64> {
        self.owner.as_ref().map(|owner| owner.serial)
    }

    /// Waits for the work queued so far.
    pub fn synchronize(&self) -> Result<()> {
        self.context.synchronize_stream(self)
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: the stream is ours; the driver lets queued work finish.
        self.stream.context.release(|| unsafe { sys::cuStreamDestroy_v2(self.stream.raw) });
    }
}

impl Context {
    /// Waits for the work queued so far on `stream`.
    pub fn synchronize_stream(&self, stream: &impl AsStream) -> Result<()> {
        let _current = self.enter_relaxed()?;
        // SAFETY: `AsStream` promises a valid stream.
        unsafe { sys::cuStreamSynchronize(self.waitable(stream)?) }
    }

    /// Fails if `stream` is of another context.
    pub(crate) fn check_stream(&self, stream: &impl AsStream) -> Result<()> {
        let (raw, foreign) = (stream.raw_stream(), Err(Error::ForeignContext("stream")));
        let _current = self.enter()?;
        // The driver takes a default stream to be the current context's.
        if raw.addr() <= sys::CU_STREAM_PER_THREAD {
            return if stream.context_id().is_none_or(|id| id == self.id()) {
                Ok(())
            } else {
                foreign
            };
        }
        let (mut owner, mut green) = (null_mut(), null_mut());
        // SAFETY: `AsStream` promises a valid stream, and the pointers are to locals.
        let is_ours = unsafe {
            sys::cuStreamGetCtx(raw, &mut owner)?;
            // A green context is a part of a primary one, with a handle of its own.
            owner == self.raw()
                || sys::cuStreamGetGreenCtx(raw, &mut green).is_ok() && !green.is_null()
        };
        if is_ours { Ok(()) } else { foreign }
    }
}

/// A CUDA event.
#[derive(Debug)]
pub struct Event {
    raw: CUevent,
    context: Context,
}

// SAFETY: the driver allows any thread to use an event at any time.
unsafe impl Send for Event {}
// SAFETY: as above.
unsafe impl Sync for Event {}

impl Event {
    /// An event for ordering work.
    pub fn new(context: &Context) -> Result<Self> {
        Self::with_flags(context, sys::CU_EVENT_DISABLE_TIMING)
    }

    /// An event that also takes the time.
    pub fn timed(context: &Context) -> Result<Self> {
        Self::with_flags(context, sys::CU_EVENT_DEFAULT)
    }

    fn with_flags(context: &Context, flags: CUevent_flags) -> Result<Self> {
        let _current = context.enter_relaxed()?;
        let mut raw = null_mut();
        // SAFETY: the context is current and the pointer is to a local.
        unsafe { sys::cuEventCreate(&mut raw, flags) }?;
        Ok(Self { raw, context: context.clone() })
    }

    /// The driver's handle.
    pub fn raw(&self) -> CUevent {
        self.raw
    }

    /// Marks the work queued so far on `stream`.
    pub fn record(&self, stream: &impl AsStream) -> Result<()> {
        let _current = self.context.enter_relaxed()?;
        // SAFETY: both handles are valid.
        unsafe { sys::cuEventRecord(self.raw, self.context.usable(stream)?) }
    }

    /// Makes later work on `stream` wait for the marked work.
    pub fn enqueue_wait(&self, stream: &impl AsStream) -> Result<()> {
        let _current = self.context.enter_relaxed()?;
        // SAFETY: both handles are valid.
        unsafe { sys::cuStreamWaitEvent(self.context.usable(stream)?, self.raw, 0) }
    }

    /// Whether the marked work has finished.
    pub fn is_done(&self) -> Result<bool> {
        let _current = self.context.enter_relaxed()?;
        // SAFETY: the handle is valid.
        match unsafe { sys::cuEventQuery(self.raw) } {
            Err(error) if error.is(CUresult::CUDA_ERROR_NOT_READY) => Ok(false),
            done => done.map(|()| true),
        }
    }

    /// Waits for the marked work.
    pub fn synchronize(&self) -> Result<()> {
        let _current = self.context.enter_relaxed()?;
        // SAFETY: the handle is valid.
        unsafe { sys::cuEventSynchronize(self.raw) }
    }

    /// The time from `start` to this event. Both must be [`timed`](Self::timed) and finished.
    pub fn since(&self, start: &Event) -> Result<Duration> {
        let _current = self.context.enter_relaxed()?;
        let mut ms = 0.0;
        // SAFETY: both handles are valid and the pointer is to a local.
        unsafe { sys::cuEventElapsedTime(&mut ms, start.raw, self.raw) }?;
        Ok(Duration::from_secs_f64(f64::from(ms.max(0.0)) / 1e3))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is ours; the driver keeps it until pending work is past it.
        self.context.release(|| unsafe { sys::cuEventDestroy_v2(self.raw) });
    }
}
