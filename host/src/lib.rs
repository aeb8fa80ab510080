//! The host half of memsys. Programs use it through the `memsys` crate, which supplies the PTX.
//!
//! | Layer | Job |
//! |---|---|
//! | `cuda`, `cpu` | The two back ends, and the linker |
//! | `system` | One MemSys: start, queries, trimming |
//! | `storage`, `backend` | The memory behind it; what it needs of a machine |
//! | `helper`, `space`, `plan` | Growth; what is mapped; where it goes |
//! | `options`, `report`, `error` | What goes in and what comes out |

mod backend;
mod cpu;
mod cuda;
mod error;
mod helper;
mod options;
mod plan;
mod report;
mod space;
mod storage;
mod system;

pub use cpu::CpuRuntime;
pub use cuda::{Adopted, Artifacts, Linker, Module, Runtime, compile, nvrtc_version, portable};
pub use error::{Cause, Error, Fault, FaultKind, OLDEST_GPU, OutOfMemory, Result};
pub use options::Options;
pub use report::{ClassUse, Counter, HeapKind, Leak, Leaks, Report, Stats};
