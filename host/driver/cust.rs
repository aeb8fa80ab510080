//! Lets cust's contexts, streams and modules stand wherever ours do.

use std::ptr::null_mut;

use super::sys::{CUmodule, CUstream};
use super::{AsContext, AsModule, AsStream, Context, Error, Result, sys};

impl AsContext for cust::context::Context {
    /// cust's context is a device's primary context, so this takes a reference of its own.
    fn to_context(&self) -> Result<Context> {
        // SAFETY: `self` keeps the context alive for the life of this temporary.
        let device = unsafe { Context::from_raw(self.as_raw().cast()) }?.device();
        Context::primary(device.ordinal())
    }
}

// SAFETY: a cust stream owns its handle.
unsafe impl AsStream for cust::stream::Stream {
    fn raw_stream(&self) -> CUstream {
        self.as_inner().cast()
    }
}

// SAFETY: a cust module owns its handle.
unsafe impl AsModule for cust::module::Module {
    /// cust has no accessor for the handle, so this goes through the kernel that every module
    /// linked with memsys has.
    fn raw_module(&self) -> Result<CUmodule> {
        const KERNEL: &str = "NRT_MemSys_set";
        let function = self.get_function(KERNEL).map_err(|_| Error::NoSymbol(KERNEL.into()))?;
        let mut module = null_mut();
        // SAFETY: the function is loaded and the pointer is to a local.
        unsafe { sys::cuFuncGetModule(&mut module, function.to_raw().cast()) }?;
        Ok(module)
    }
}
