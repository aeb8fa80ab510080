//! The CUDA back end.

mod adopted;
mod device;
mod linker;
mod module;
mod nvrtc;
mod runtime;

pub use adopted::Adopted;
pub use linker::{Linker, portable};
pub use module::Module;
pub use nvrtc::{compile, nvrtc_version};
pub use runtime::Runtime;

/// The device code, which the `memsys` crate's build script supplies.
#[derive(Clone, Copy, Debug)]
pub struct Artifacts {
    /// `memsys.ptx`.
    pub control: &'static str,
    /// `nrt.ptx`.
    pub nrt: &'static str,
    /// `malloc.ptx`.
    pub malloc: &'static str,
    /// `memsys.cuh`.
    pub header: &'static str,
}
