//! The thin CUDA driver layer under memsys: owned handles and readable errors.
//!
//! The driver is loaded at run time. Every handle starts from a [`Context`], and every way to make
//! one passes through [`driver_version`], which starts the driver.

mod arguments;
mod buffer;
mod capture;
mod context;
#[cfg(feature = "cust")]
mod cust;
mod device;
mod error;
mod library;
mod memory;
mod module;
mod pinned;
mod range;
mod stream;
pub mod sys;
mod version;

pub use arguments::{Arg, args};
pub use buffer::DeviceBuffer;
pub(crate) use capture::{GraphLife, Relaxed};
pub use context::{AsContext, Context};
pub use device::{Device, driver_version, under_sanitizer};
pub use error::{Error, Result};
pub use memory::{DeviceMemory, HeapBuffer};
pub use module::{AsModule, Function, Grid, RawModule};
pub use pinned::PinnedMemory;
pub use range::VirtualRange;
pub use stream::{AsStream, Event, Stream};
pub use version::Version;
