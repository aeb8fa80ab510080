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

use std::ops::Deref;

pub use memsys_host::{
    Adopted, Cause, ClassUse, Counter, Error, Fault, FaultKind, HeapKind, Leak, Leaks, Linker,
    Module, Options, OutOfMemory, Report, Result, Stats,
};
#[cfg(feature = "opencl")]
#[doc(inline)]
pub use memsys_opencl as opencl;
#[doc(inline)]
pub use memsys_pool as pool;
pub use memsys_settings::{BadSetting, Size};

/// Enough of the CUDA driver to launch kernels, and the traits through which other bindings'
/// contexts, streams and modules are accepted.
pub mod cuda {
    pub use memsys_driver::{
        Arg, AsContext, AsModule, AsStream, Context, Device, DeviceMemory, Error, Function, Grid,
        HeapBuffer, RawModule, Stream, Version, args,
    };
}

/// The files that another toolchain needs in order to link kernels with memsys.
pub mod files {
    /// `nrt.ptx`: the `NRT_*` functions, to link into each module that allocates. It needs an
    /// assembler from CUDA 12.9 or later, which [`Linker`](crate::Linker) does not.
    pub const NRT_PTX: &str = include_str!(concat!(env!("MEMSYS_PTX"), "/nrt.ptx"));
    /// `malloc.ptx`: link it too, to put `malloc`, `free`, `new` and `delete` on the heap.
    pub const MALLOC_PTX: &str = include_str!(concat!(env!("MEMSYS_PTX"), "/malloc.ptx"));
    /// `memsys.ptx`: the control kernels, which are a module of their own.
    pub const CONTROL_PTX: &str = include_str!(concat!(env!("MEMSYS_PTX"), "/memsys.ptx"));
    /// `memsys.cuh`: the declarations for CUDA C++.
    pub const HEADER: &str = include_str!(concat!(env!("MEMSYS_INCLUDE"), "/memsys.cuh"));
}

/// What the CLI and the tests need beyond the API. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use memsys_host::{CpuRuntime, compile, nvrtc_version, portable};

    pub const WORKLOADS_PTX: &str = include_str!(concat!(env!("MEMSYS_PTX"), "/workloads.ptx"));
}

/// A heap and its stats in one CUDA context. Clones share them.
///
/// The heap lives until the last clone, [`Module`] and [`Adopted`] is dropped, and then waits for
/// the context's kernels before it goes.
#[derive(Clone, Debug)]
pub struct Runtime(memsys_host::Runtime);

impl Runtime {
    /// A runtime with the settings of the environment, or the defaults.
    pub fn new(context: &impl cuda::AsContext) -> Result<Self> {
        Self::with_options(context, Options::new())
    }

    /// A runtime with these settings.
    pub fn with_options(context: &impl cuda::AsContext, options: Options) -> Result<Self> {
        let artifacts = memsys_host::Artifacts {
            control: files::CONTROL_PTX,
            nrt: files::NRT_PTX,
            malloc: files::MALLOC_PTX,
            header: files::HEADER,
        };
        memsys_host::Runtime::create(context, options, artifacts).map(Self)
    }
}

/// The methods are in the host crate, which cannot hold the PTX that this crate's build supplies.
impl Deref for Runtime {
    type Target = memsys_host::Runtime;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
