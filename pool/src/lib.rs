//! A stream-ordered pool for the buffers that a launcher passes to kernels.
//!
//! ```
//! use memsys_pool::{HostStream, Options, Pool};
//!
//! let pool = Pool::host(Options::new().max_size(64 << 20))?; // or `Pool::cuda(&context, ..)`
//! let stream = HostStream::new();
//! let buffer = pool.upload(&[1.0f32, 2.0, 3.0], &stream)?;
//! buffer.view(1..)?.fill(0.5)?;
//! assert_eq!(buffer.to_vec()?, [1.0, 0.5, 0.5]);
//! # Ok::<(), memsys_pool::Error>(())
//! ```

// The layers, each of which uses only those below it:
//
//   pool, buffer, view   the public handles; sizes, bounds and empty buffers are settled here
//   central              the slow path: where a lane gets more memory
//   lane                 one stream's blocks, and the event that guards the free ones
//   upstream             the pieces taken from the back end
//   stats, nvtx          observers
//   fit                  placement: offset arithmetic that knows nothing of streams
//   backend              the interface of cuda, host and the OpenCL crate

#[doc(hidden)]
pub mod backend;
mod buffer;
mod central;
mod cuda;
mod error;
mod fit;
mod host;
mod lane;
mod nvtx;
mod options;
mod pool;
mod stats;
mod upstream;
mod view;

pub use backend::Backend;
pub use buffer::Buffer;
pub use cuda::Cuda;
pub use error::{Error, Result};
pub use host::{Host, HostStream};
pub use options::Options;
pub use pool::Pool;
pub use stats::{Report, Stats};
pub use view::View;
