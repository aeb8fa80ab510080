//! A GPU memory runtime for JIT compilers: a heap, refcounted arrays and stats inside kernels.
//!
//! ```no_run
//! use memsys::cuda::{Context, Grid, Stream, args};
//!
//! # fn main() -> memsys::Result<()> {
//! let context = Context::primary(0)?;
//! let (runtime, stream) = (memsys::Runtime::new(&context)?, Stream::new(&context)?);
//! let source = r#"
//!     #include <memsys.cuh>
//!     extern "C" __global__ void scratch(size_t size) { NRT_Free(NRT_Allocate(size)); }
//! "#;
//! let module = runtime.linker().cuda("scratch.cu", source).link()?;
//! // SAFETY: the kernel takes one size_t.
//! unsafe { module.function("scratch")?.launch(Grid::covering(1 << 20), &stream, args![64u64]) }?;
//! runtime.check(&stream)?; // An error if any allocation failed.
//! # Ok(()) }
//! ```
//!
//! # Layers
//!
//! The source is in layers. Each imports only from those in the rows above its own.
//!
//! | Layer | Job |
//! |---|---|
//! | `files` | The PTX and the C++ header |
//! | `settings` | Sizes and switches as people type them |
//! | `image` | What a cubin or a fatbin says about itself |
//! | `driver` | The CUDA driver, loaded at run time. Its public part is [`cuda`] |
//! | `share` | Who is asked for idle memory, and when |
//! | `pool` | The stream-ordered pool for a launcher's buffers |
//! | `opencl` | The pool's OpenCL back ends |
//! | `report` | What the host learns about a heap |
//! | `error` | [`Error`], into which every other layer's error converts |
//! | `linker` | PTX, cubins and CUDA C++ to one cubin |
//! | `heap` | The host's half of a heap: options, storage and growth, on a GPU or on CPU threads |
//! | `runtime` | [`Runtime`], [`Module`] and [`Adopted`]: a heap in a CUDA context |
//! | `internal` | What the program, the bindings and the tests need beyond the API |

mod driver;
mod error;
pub mod files;
mod heap;
mod image;
#[doc(hidden)]
pub mod internal;
mod linker;
#[cfg(feature = "opencl-buffer")]
pub mod opencl;
pub mod pool;
mod report;
mod runtime;
mod settings;
mod share;

pub use error::{Cause, Error, Fault, FaultKind, OutOfMemory, Panic, Result};
pub use heap::Options;
pub use report::{ClassUse, Counter, HeapKind, Leak, Leaks, Report, Stats};
pub use runtime::{Adopted, Linker, Module, Runtime};
pub use settings::{BadSetting, Size};

/// Enough of the CUDA driver to launch kernels, and the traits through which other bindings'
/// contexts, streams and modules are accepted.
pub mod cuda {
    #[doc(inline)]
    pub use crate::driver::{
        Arg, AsContext, AsModule, AsStream, Context, Device, DeviceBuffer, DeviceMemory, Error,
        Function, Grid, HeapBuffer, RawModule, Stream, Version, args,
    };
}

/// Has `cargo test` compile the manual's samples.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../docs/runtime.md")]
    mod runtime {}
    #[doc = include_str!("../docs/rust.md")]
    mod rust {}
    #[doc = include_str!("../docs/pool.md")]
    mod pool {}
    #[cfg(feature = "opencl-buffer")]
    #[doc = include_str!("../docs/opencl.md")]
    mod opencl {}
}
