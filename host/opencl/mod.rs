//! The memsys pool on OpenCL devices. The OpenCL loader is opened at run time.
//!
//! ```no_run
//! use memsys::opencl::{Context, Device, Queue, QueueOptions};
//!
//! let context = Context::new(&Device::all()?[0])?;
//! let queue = Queue::new(&context, QueueOptions::new())?;
//! let pool = memsys::opencl::pool(&queue, memsys::pool::Options::new())?;
//! let buffer = pool.upload(&[1.0f32, 2.0, 3.0], &queue)?;
//! # Ok::<(), memsys::opencl::Error>(())
//! ```
//!
//! Allocation inside kernels is CUDA only.

mod backend;
mod choice;
mod context;
mod device;
mod error;
mod event;
mod global_lock;
mod kernel;
mod memory;
mod queue;
mod spare;
mod transfer;

pub use backend::{OpenCl, address, kind_of, pool, pool_with};
pub use choice::{Choice, Kind, Reason};
pub use context::Context;
pub use device::Device;
pub use error::{Error, Result};
pub use event::Event;
pub use kernel::{Arg, Kernel, Program};
pub use queue::{DeviceQueue, DeviceQueueOptions, Queue, QueueOptions};
