//! What the program, the bindings and the tests need beyond the API. It may change in any release.

pub mod ragged;

pub use crate::error::OLDEST_GPU;
pub use crate::heap::{Choices, CpuRuntime};
pub use crate::image::{Levels, StackNeed, stack_need};
pub use crate::linker::{Input, compile, cure_for, cured, link, nvrtc_version, portable};
pub use crate::pool::drop_in::{Block, DropInPool};

/// The kernels of `memsys demo` and `memsys bench`.
pub const WORKLOADS_PTX: &str = include_str!(concat!(env!("MEMSYS_PTX"), "/workloads.ptx"));

/// The kernels of [`ragged`].
pub const RAGGED_PTX: &str = include_str!(concat!(env!("MEMSYS_PTX"), "/ragged.ptx"));

/// The whole driver layer.
pub mod driver {
    pub use crate::driver::*;
}

/// Other libraries' caches, and asking for idle memory.
pub mod share {
    pub use crate::share::{Cache, Choices, Delay, Holding, Party, describe, register, unregister};
}

/// Switches from the environment, and sizes as people read them.
pub mod settings {
    pub use crate::settings::{Bytes, switch};
}

/// The types in the hidden items of [`Backend`](crate::pool::Backend).
pub mod backend {
    pub use crate::pool::backend::{Limits, Place, StreamKey, Transfer};
}
