use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::Arc;

use super::capture::Relaxed;
use super::sys::{CUcontext, CUresult};
use super::{Device, Error, PinnedMemory, Result, driver_version, range, sys};

/// A CUDA context. Clones share it.
#[derive(Clone, Debug)]
pub struct Context(Arc<ContextInner>);

#[derive(Debug)]
struct ContextInner {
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
unsafe impl Send for ContextInner {}
// SAFETY: as above.
unsafe impl Sync for ContextInner {}

impl Context {
    /// The primary context of GPU `ordinal`: the one that the CUDA runtime API uses.
    pub fn primary(ordinal: u32) -> Result<Self> {
        let device = Device::get(ordinal)?;
        let mut raw = null_mut();
        // SAFETY: the device is valid; `drop` releases the context.
        unsafe { sys::cuDevicePrimaryCtxRetain(&mut raw, device.0) }?;
        Self::wrap(raw, Owner::Primary)
    }

    /// A new context of its own on GPU `ordinal`.
    pub fn create(ordinal: u32) -> Result<Self> {
        let device = Device::get(ordinal)?;
        let mut raw = null_mut();
        // SAFETY: the device is valid; the pop undoes the push that creation makes.
        unsafe {
            sys::cuCtxCreate_v2(&mut raw, 0, device.0)?;
            sys::cuCtxPopCurrent_v2(null_mut())?;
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
            sys::cuCtxGetCurrent(&mut raw)?;
            Self::from_raw(raw)
        }
    }

    /// The context that a call of the CUDA runtime API would use now: the current one, started again
    /// if its device was reset, or with none current, GPU 0's.
    ///
    /// # Safety
    /// As for [`from_raw`](Self::from_raw).
    #[doc(hidden)]
    pub unsafe fn current_or_primary() -> Result<Self> {
        // SAFETY: the caller's promise is the same.
        match unsafe { Self::current() } {
            Err(Error::NoContext) => Self::primary(0),
            Err(error) if error.is(CUresult::CUDA_ERROR_CONTEXT_IS_DESTROYED) => {
                let mut device = 0;
                // SAFETY: the pointer is to a local. A context that was reset still has its device.
                unsafe { sys::cuCtxGetDevice(&mut device) }.map_err(|_| error)?;
                Self::primary(Device(device).ordinal())
            }
            current => current,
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
            sys::cuCtxGetId(raw, &mut id)?;
            sys::cuCtxPushCurrent_v2(raw)?;
            let found = sys::cuCtxGetDevice(&mut device);
            sys::cuCtxPopCurrent_v2(null_mut())?;
            found?;
        }
        Ok(Self(Arc::new(ContextInner { raw, id, device: Device(device), owner })))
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
        if unsafe { sys::cuCtxGetId(self.0.raw, &mut id) }.is_err() || id != self.0.id {
            return Err(Error::ContextGone);
        }
        // SAFETY: as above; the guard pops it on this same thread.
        unsafe { sys::cuCtxPushCurrent_v2(self.0.raw) }?;
        Ok(Current(PhantomData))
    }

    /// Like [`enter`](Self::enter), for driver calls of ours, which must spoil no graph capture.
    pub(crate) fn enter_relaxed(&self) -> Result<(Current<'_>, Relaxed)> {
        Ok((self.enter()?, Relaxed::new()))
    }

    /// Waits for all work in the context. A graph capture in progress is left intact. Other threads'
    /// launches and copies wait meanwhile, as they do for `cuMemFree`.
    pub fn synchronize(&self) -> Result<()> {
        // CUDA has no way to ask whether any stream is being captured, and `cuCtxSynchronize` would
        // spoil the capture. But the driver cannot take memory away until all work has ended.
        let (_current, mut address) = (self.enter_relaxed()?, 0);
        // SAFETY: the context is current, and the allocation is ours.
        match unsafe { sys::cuMemAlloc_v2(&mut address, 1).map(|()| sys::cuMemFree_v2(address)) } {
            Err(error) if error.is_out_of_memory() => PinnedMemory::new(self, 1)?.unregister(),
            freed => freed?,
        }
    }

    /// The bytes that the driver can still give.
    pub fn free_memory(&self) -> Result<u64> {
        let _current = self.enter_relaxed()?;
        let (mut free, mut total) = (0, 0);
        // SAFETY: the context is current and the pointers are to locals.
        unsafe { sys::cuMemGetInfo_v2(&mut free, &mut total) }?;
        Ok(free as u64)
    }

    /// The bytes of stack that a thread has if the linker could not size its kernel's.
    pub fn stack_limit(&self) -> Result<u64> {
        let (_current, mut bytes) = (self.enter_relaxed()?, 0);
        // SAFETY: the context is current and the pointer is to a local.
        unsafe { sys::cuCtxGetLimit(&mut bytes, sys::CU_LIMIT_STACK_SIZE) }?;
        Ok(bytes as u64)
    }

    /// Sets [`stack_limit`](Self::stack_limit), for deep recursion. The driver takes that much
    /// memory for every thread that can be resident.
    pub fn set_stack_limit(&self, bytes: u64) -> Result<()> {
        let _current = self.enter_relaxed()?;
        // SAFETY: the context is current.
        unsafe { sys::cuCtxSetLimit(sys::CU_LIMIT_STACK_SIZE, bytes as usize) }
    }

    /// Frees a handle from `Drop`. There is nothing to free if the context has gone.
    pub(crate) fn release(&self, free: impl FnOnce() -> Result<()>) {
        if let Ok(_current) = self.enter_relaxed() {
            drop(free());
        }
    }
}

impl Drop for ContextInner {
    fn drop(&mut self) {
        // SAFETY: this was the last user, and each arm undoes what its constructor did. A primary
        // context's handle stays valid.
        let has_ended = unsafe {
            match self.owner {
                Owner::Primary => {
                    drop(sys::cuDevicePrimaryCtxRelease_v2(self.device.0));
                    let asked = sys::cuCtxGetId(self.raw, &mut 0);
                    asked.is_err_and(|error| error.is(CUresult::CUDA_ERROR_CONTEXT_IS_DESTROYED))
                }
                Owner::Created => sys::cuCtxDestroy_v2(self.raw).is_ok(),
                Owner::Caller => false,
            }
        };
        if has_ended {
            // SAFETY: no work of a context outlives it.
            unsafe { range::unmap_orphans(self.raw, None) };
        }
    }
}

/// Keeps a [`Context`] current on this thread.
#[derive(Debug)]
pub struct Current<'a>(PhantomData<(&'a Context, *const ())>);

impl Drop for Current<'_> {
    fn drop(&mut self) {
        // SAFETY: `enter` pushed a context on this thread, which the guard cannot leave.
        drop(unsafe { sys::cuCtxPopCurrent_v2(null_mut()) });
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
