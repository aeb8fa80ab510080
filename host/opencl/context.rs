use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use cl3::context::{create_context, release_context, retain_context};

use super::device::Quirk;
use super::error::Named;
use super::spare::Spares;
use super::{Device, Kind, Result, global_lock};

/// One reference to an OpenCL object.
#[derive(Debug)]
pub(crate) struct Owned {
    pub raw: *mut c_void,
    release: unsafe fn(*mut c_void) -> std::result::Result<(), i32>,
}

// SAFETY: OpenCL lets any thread use an object at any time. The one exception, setting a kernel's
// arguments, takes `&mut Kernel`.
unsafe impl Send for Owned {}
// SAFETY: as above.
unsafe impl Sync for Owned {}

impl Owned {
    /// # Safety
    /// `raw` must be a reference that the caller gives up, of the type that `release` takes.
    pub unsafe fn new(
        raw: *mut c_void,
        release: unsafe fn(*mut c_void) -> std::result::Result<(), i32>,
    ) -> Self {
        Self { raw, release }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        let _lock = global_lock::acquire();
        // SAFETY: the reference is ours. OpenCL keeps the object while queued work needs it.
        let _ = unsafe { (self.release)(self.raw) };
    }
}

/// An OpenCL context, and the device in it that memsys uses. Clones share it.
#[derive(Clone, Debug)]
pub struct Context(Arc<(Owned, Device, Spares)>);

impl Context {
    /// A new context on `device`.
    pub fn new(device: &Device) -> Result<Self> {
        device.require(Kind::Buffer)?;
        let raw =
            create_context(&[device.raw()], null(), None, null_mut()).of("clCreateContext")?;
        // SAFETY: creation gave us a reference.
        let owned = unsafe { Owned::new(raw, release_context) };
        Ok(Self::wrap(owned, device.clone()))
    }

    /// # Safety
    /// `raw` must be a context that has `device`.
    pub(crate) unsafe fn retain(raw: *mut c_void, device: Device) -> Result<Self> {
        device.require(Kind::Buffer)?;
        // SAFETY: the caller promises a context, and we give up the reference that we take.
        let owned = unsafe { retain_context(raw).map(|()| Owned::new(raw, release_context)) };
        Ok(Self::wrap(owned.of("clRetainContext")?, device))
    }

    fn wrap(owned: Owned, device: Device) -> Self {
        if device.quirk == Some(Quirk::NeedsTurns) {
            global_lock::enable();
        }
        Self(Arc::new((owned, device, Spares::default())))
    }

    /// Its `cl_context`.
    pub fn raw(&self) -> *mut c_void {
        self.0.0.raw
    }

    /// Its device.
    pub fn device(&self) -> &Device {
        &self.0.1
    }

    pub(crate) fn spares(&self) -> &Spares {
        &self.0.2
    }
}
