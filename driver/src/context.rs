use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::Arc;

use crate::sys::{CUcontext, CUstreamCaptureMode};
use crate::{Device, Error, Result, cu, driver_version};

/// A CUDA context. Clones share it.
#[derive(Clone, Debug)]
pub struct Context(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    raw: CUcontext,
    /// Unique for the life of the process. A primary context keeps its handle across a reset,
    /// and gets a new id.
    id: u64,
    device: Device,
    owner: Owner,
}

#[derive(Debug)]
enum Owner {
    Primary,
    Created,
    Caller,
}

// SAFETY: the driver allows any thread to use a context at any time.
unsafe impl Send for Shared {}
// SAFETY: as above.
unsafe impl Sync for Shared {}

impl Context {
    /// The primary context of GPU `ordinal`: the one that the CUDA runtime API uses.
    pub fn primary(ordinal: u32) -> Result<Self> {
        let device = Device::get(ordinal)?;
        let mut raw = null_mut();
        // SAFETY: the device is valid; `drop` releases the context.
        unsafe { cu!(cuDevicePrimaryCtxRetain(&mut raw, device.0)) }?;
        Self::wrap(raw, Owner::Primary)
    }

    /// A new context of its own on GPU `ordinal`.
    pub fn create(ordinal: u32) -> Result<Self> {
        let device = Device::get(ordinal)?;
        let mut raw = null_mut();
        // SAFETY: the device is valid; the pop undoes the push that creation makes.
        unsafe {
            cu!(cuCtxCreate_v2(&mut raw, 0, device.0))?;
            cu!(cuCtxPopCurrent_v2(null_mut()))?;
        }
        Self::wrap(raw, Owner::Created)
    }

    /// Borrows the context that is current on this thread.
    ///
    /// # Safety
    /// As for [`from_raw`](Self::from_raw).
    pub unsafe fn current() -> Result<Self> {
        driver_version()?;
        let mut raw = null_mut();
        // SAFETY: the driver is started, and the caller answers for the context's life.
        unsafe {
            cu!(cuCtxGetCurrent(&mut raw))?;
            Self::from_raw(raw)
        }
    }

    /// Borrows a context that someone else owns.
    ///
    /// # Safety
    /// `raw` must stay a valid handle while anything made from the result exists. A primary
    /// context may be reset: later calls then fail with [`Error::ContextGone`].
    pub unsafe fn from_raw(raw: CUcontext) -> Result<Self> {
        driver_version()?;
        if raw.is_null() {
            return Err(Error::NoContext);
        }
        Self::wrap(raw, Owner::Caller)
    }

    fn wrap(raw: CUcontext, owner: Owner) -> Result<Self> {
        let (mut id, mut device) = (0, 0);
        // SAFETY: `raw` is a live context, and the pop undoes the push.
        unsafe {
            cu!(cuCtxGetId(raw, &mut id))?;
            cu!(cuCtxPushCurrent_v2(raw))?;
            let found = cu!(cuCtxGetDevice(&mut device));
            cu!(cuCtxPopCurrent_v2(null_mut()))?;
            found?;
        }
        Ok(Self(Arc::new(Shared { raw, id, device: Device(device), owner })))
    }

    /// The driver's handle.
    pub fn raw(&self) -> CUcontext {
        self.0.raw
    }

    /// A number that no other context of this process has had, not even this one before a reset.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    /// The GPU that it runs on.
    pub fn device(&self) -> Device {
        self.0.device
    }

    /// Makes it current on this thread until the guard is dropped.
    ///
    /// This fails after a reset, so no handle that died with the context reaches the driver.
    pub fn enter(&self) -> Result<Current<'_>> {
        let mut id = 0;
        // SAFETY: the handle is valid for the life of `self`.
        if unsafe { cu!(cuCtxGetId(self.0.raw, &mut id)) }.is_err() || id != self.0.id {
            return Err(Error::ContextGone);
        }
        // SAFETY: as above; the guard pops it on this same thread.
        unsafe { cu!(cuCtxPushCurrent_v2(self.0.raw)) }?;
        Ok(Current(PhantomData))
    }

    /// Waits for all work in the context.
    pub fn synchronize(&self) -> Result<()> {
        let _current = self.enter()?;
        // SAFETY: the context is current.
        unsafe { cu!(cuCtxSynchronize()) }
    }

    /// The bytes that the driver can still give.
    pub fn free_memory(&self) -> Result<u64> {
        let _current = self.enter()?;
        let (mut free, mut total) = (0, 0);
        // SAFETY: the context is current and the pointers are to locals.
        unsafe { cu!(cuMemGetInfo_v2(&mut free, &mut total)) }?;
        Ok(free as u64)
    }

    /// Runs `work`, whose driver calls must touch no capturing stream, without spoiling a graph
    /// capture that is in progress elsewhere.
    pub fn beside_capture<T>(&self, work: impl FnOnce() -> T) -> T {
        let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: this swaps a thread-local mode, and cannot fail for a valid one.
        let mut swap = || drop(unsafe { cu!(cuThreadExchangeStreamCaptureMode(&mut mode)) });
        swap();
        let result = work();
        swap();
        result
    }

    /// Frees a handle from `Drop`. There is nothing to free if the context has gone.
    pub(crate) fn release(&self, free: impl FnOnce() -> Result<()>) {
        if let Ok(_current) = self.enter() {
            drop(self.beside_capture(free));
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // SAFETY: this was the last user, and each arm undoes what its constructor did.
        drop(unsafe {
            match self.owner {
                Owner::Primary => cu!(cuDevicePrimaryCtxRelease_v2(self.device.0)),
                Owner::Created => cu!(cuCtxDestroy_v2(self.raw)),
                Owner::Caller => Ok(()),
            }
        });
    }
}

/// Keeps a [`Context`] current on this thread.
#[derive(Debug)]
pub struct Current<'a>(PhantomData<(&'a Context, *const ())>);

impl Drop for Current<'_> {
    fn drop(&mut self) {
        // SAFETY: `enter` pushed a context on this thread, which the guard cannot leave.
        drop(unsafe { cu!(cuCtxPopCurrent_v2(null_mut())) });
    }
}

/// Anything that names a CUDA context.
pub trait AsContext {
    /// A handle that keeps the context alive.
    fn to_context(&self) -> Result<Context>;
}

impl AsContext for Context {
    fn to_context(&self) -> Result<Context> {
        Ok(self.clone())
    }
}
