use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::sys::{CUevent, CUevent_flags, CUresult, CUstream, CUstream_flags};
use crate::{Context, Result, cu};

/// Anything that names a CUDA stream.
///
/// # Safety
/// The handle must be a valid stream while `self` is borrowed.
pub unsafe trait AsStream {
    /// The driver's handle.
    fn raw_stream(&self) -> CUstream;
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
}

impl Stream {
    /// A new stream that does not wait for the default stream.
    pub fn new(context: &Context) -> Result<Self> {
        let _current = context.enter()?;
        let mut raw = null_mut();
        // SAFETY: the context is current and the pointer is to a local.
        unsafe { cu!(cuStreamCreate(&mut raw, CUstream_flags::CU_STREAM_NON_BLOCKING as u32)) }?;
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
    #[doc(hidden)]
    pub fn serial(&self) -> Option<u64> {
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
        self.stream.context.release(|| unsafe { cu!(cuStreamDestroy_v2(self.stream.raw)) });
    }
}

impl Context {
    /// Waits for the work queued so far on `stream`.
    pub fn synchronize_stream(&self, stream: &impl AsStream) -> Result<()> {
        let _current = self.enter()?;
        // SAFETY: `AsStream` promises a valid stream.
        unsafe { cu!(cuStreamSynchronize(stream.raw_stream())) }
    }

    /// Whether `stream` is being captured into a graph.
    pub fn is_capturing(&self, stream: &impl AsStream) -> Result<bool> {
        use crate::sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE as NONE;
        let _current = self.enter()?;
        let mut status = NONE;
        // SAFETY: `AsStream` promises a valid stream, and the pointer is to a local.
        unsafe { cu!(cuStreamIsCapturing(stream.raw_stream(), &mut status)) }?;
        Ok(status != NONE)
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
        Self::with_flags(context, CUevent_flags::CU_EVENT_DISABLE_TIMING)
    }

    /// An event that also takes the time.
    pub fn timed(context: &Context) -> Result<Self> {
        Self::with_flags(context, CUevent_flags::CU_EVENT_DEFAULT)
    }

    fn with_flags(context: &Context, flags: CUevent_flags) -> Result<Self> {
        let _current = context.enter()?;
        let mut raw = null_mut();
        // SAFETY: the context is current and the pointer is to a local.
        unsafe { cu!(cuEventCreate(&mut raw, flags as u32)) }?;
        Ok(Self { raw, context: context.clone() })
    }

    /// The driver's handle.
    pub fn raw(&self) -> CUevent {
        self.raw
    }

    /// Marks the work queued so far on `stream`.
    pub fn record(&self, stream: &impl AsStream) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: both handles are valid.
        unsafe { cu!(cuEventRecord(self.raw, stream.raw_stream())) }
    }

    /// Makes later work on `stream` wait for the marked work.
    pub fn hold_back(&self, stream: &impl AsStream) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: both handles are valid.
        unsafe { cu!(cuStreamWaitEvent(stream.raw_stream(), self.raw, 0)) }
    }

    /// Whether the marked work has finished.
    pub fn is_done(&self) -> Result<bool> {
        let _current = self.context.enter()?;
        // SAFETY: the handle is valid.
        match unsafe { cu!(cuEventQuery(self.raw)) } {
            Err(error) if error.is(CUresult::CUDA_ERROR_NOT_READY) => Ok(false),
            done => done.map(|()| true),
        }
    }

    /// Waits for the marked work.
    pub fn synchronize(&self) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: the handle is valid.
        unsafe { cu!(cuEventSynchronize(self.raw)) }
    }

    /// The time from `start` to this event. Both must be [`timed`](Self::timed) and finished.
    pub fn since(&self, start: &Event) -> Result<Duration> {
        let _current = self.context.enter()?;
        let mut ms = 0.0;
        // SAFETY: both handles are valid and the pointer is to a local.
        unsafe { cu!(cuEventElapsedTime(&mut ms, start.raw, self.raw)) }?;
        Ok(Duration::from_secs_f64(f64::from(ms.max(0.0)) / 1e3))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is ours; the driver keeps it until pending work is past it.
        self.context.release(|| unsafe { cu!(cuEventDestroy_v2(self.raw)) });
    }
}
