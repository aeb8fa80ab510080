//! A stream-ordered pool for the buffers that a launcher passes to kernels.
//!
//! ```
//! use memsys::pool::{HostStream, Options, Pool};
//!
//! let pool = Pool::host(Options::new().max_size(64 << 20))?; // or `Pool::cuda(&context, ..)`
//! let stream = HostStream::new();
//! let buffer = pool.upload(&[1.0f32, 2.0, 3.0], &stream)?;
//! buffer.view(1..)?.fill(0.5)?;
//! assert_eq!(buffer.to_vec()?, [1.0, 0.5, 0.5]);
//! # Ok::<(), memsys::pool::Error>(())
//! ```

// The layers, each of which uses only those below it:
//
//   drop_in        a pool for libraries that cannot say which stream used a block
//   frontend       `Pool`; sizes and empty buffers are settled here
//   buffer, view   the handles to its memory, and their bounds
//   spare          what it gives back to others, or by the clock
//   central        the slow path: where an arena gets more memory
//   arena          one stream's blocks, and the event that guards the free ones
//   upstream       the pieces taken from the back end
//   stats, nvtx    observers
//   fit            placement: offset arithmetic that knows nothing of streams
//   backend        the interface of cuda, host and OpenCL

mod arena;
mod argument;
pub(crate) mod backend;
mod buffer;
mod central;
mod cuda;
pub(crate) mod drop_in;
mod error;
mod fit;
mod frontend;
mod host;
mod nvtx;
mod options;
mod spare;
mod stats;
mod upstream;
mod view;

pub use backend::Backend;
pub use buffer::Buffer;
pub use cuda::Cuda;
pub use error::{Error, Result};
pub use frontend::Pool;
pub use host::{Host, HostStream};
pub use options::Options;
pub use stats::{Report, Stats};
pub use view::View;
