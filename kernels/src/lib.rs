//! The device half of memsys: a heap, refcounted MemInfo and stats that compile to PTX.
//!
//! A kernel written in Rust uses [`Shared`] and [`Allocator`], and is linked with `nrt.ptx` like
//! any other. The same source runs on CPU threads, where a warp has one lane.
//!
//! The layers, each of which uses only those below it:
//!
//! | Layer | Job |
//! |---|---|
//! | `shared`, `allocator`, `malloc` | Rust and C faces, over the C ABI |
//! | `abi`, `control` | The `NRT_*` functions and the control kernels |
//! | `meminfo` | Refcounted objects |
//! | `stages` | The order in which the heap's stages are called |
//! | `heap`, `stats`, `trouble` | Blocks, their counts, and what went wrong |
//! | `layout`, `class`, `page`, `warp` | What host and device agree on; lanes acting as one |
//! | `sys` | Atomics and intrinsics: all the inline PTX |

#![no_std]
#![cfg_attr(target_arch = "nvptx64", feature(abi_ptx, asm_experimental_arch))]
// Each PTX file takes its own part of the crate. The CPU build takes all, and finds dead code.
#![cfg_attr(target_arch = "nvptx64", allow(dead_code))]

#[cfg(not(target_arch = "nvptx64"))]
extern crate std;

#[doc(hidden)]
pub mod abi;
mod allocator;
#[doc(hidden)]
pub mod class;
#[doc(hidden)]
pub mod control;
mod heap;
#[doc(hidden)]
pub mod layout;
#[cfg(all(target_arch = "nvptx64", feature = "malloc"))]
mod malloc;
mod meminfo;
#[cfg(all(test, loom))]
mod models;
#[doc(hidden)]
pub mod page;
mod shared;
#[doc(hidden)]
pub mod stages;
mod stats;
#[doc(hidden)]
pub mod sys;
mod trouble;
mod warp;

pub use allocator::Allocator;
pub use shared::Shared;

#[cfg(all(target_arch = "nvptx64", any(feature = "nrt", feature = "control", feature = "malloc")))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    sys::trap()
}
