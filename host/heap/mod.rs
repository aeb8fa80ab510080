//! The host's half of a heap. Each row uses only those below it.
//!
//! | Module | Job |
//! |---|---|
//! | `cpu` | The back end on CPU threads. The one on CUDA is in `runtime` |
//! | `idle` | Which pieces have stayed empty |
//! | `system` | One MemSys: start, queries, trimming |
//! | `storage`, `snapshot` | The memory behind it; a copy of its tables, to check |
//! | `backend`, `helper` | What it needs of a machine; the thread that grows it |
//! | `watchdog` | When that thread is overdue |
//! | `mailbox`, `space` | The words that host and device share; what is mapped |
//! | `options`, `plan` | What was asked for; where each area goes |

pub(crate) mod backend;
mod cpu;
mod destructors;
mod helper;
pub(crate) mod idle;
pub(crate) mod mailbox;
mod options;
mod plan;
mod snapshot;
pub(crate) mod space;
mod storage;
pub(crate) mod system;
mod watchdog;

pub use cpu::CpuRuntime;
pub use options::{Choices, Options};
