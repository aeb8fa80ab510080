//! The thin CUDA driver layer under memsys: owned handles and readable errors.
//!
//! The driver is loaded at run time. Every handle starts from a [`Context`], and every way to make
//! one passes through [`driver_version`], so no call here can meet a missing library or symbol.

mod context;
#[cfg(feature = "cust")]
mod cust;
mod device;
mod error;
mod memory;
mod module;
mod range;
mod stream;

pub use context::{AsContext, Context, Current};
pub use cudarc::driver::sys;
pub use cudarc::nvrtc::sys as nvrtc_sys;
pub use device::{Device, Version, driver_version, under_sanitizer};
pub use error::{Error, Result, check};
pub use memory::{DeviceMemory, HeapBuffer, PinnedMemory};
pub use module::{Arg, AsModule, Function, Grid, RawModule};
pub use range::VirtualRange;
pub use stream::{AsStream, Event, Stream};
