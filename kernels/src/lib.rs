//! The device half of memsys: a heap, refcounted MemInfo and stats that compile to PTX.
//!
//! A crate of kernels in Rust has [`runtime!`] once, and its entry points in [`kernel!`].
//! `memsys-build` compiles it, and the linker of `memsys` joins it to `nrt.ptx` like any other.
//!
//! ```
//! extern crate alloc;
//!
//! use alloc::vec::Vec;
//! use memsys_kernels::prelude::*;
//!
//! memsys_kernels::runtime!();
//!
//! kernel! {
//!     /// The middle divisor of each thread's number.
//!     pub fn middle_divisors(numbers: &[u32], middles: PerThread<u32>) {
//!         let Some(middle) = middles.into_mine() else { return };
//!         let number = numbers[thread::index()];
//!         let divisors: Vec<u32> = (1..=number).filter(|d| number % d == 0).collect();
//!         *middle = divisors[divisors.len() / 2];
//!     }
//! }
//! ```
//!
//! The same source runs on CPU threads, where a warp has one lane.
//!
//! The layers, each of which uses only those below it:
//!
//! | Layer | Job |
//! |---|---|
//! | `macros`, `panic`, `routines`, `per_thread`, `thread`, `float` | What a kernel in Rust needs beside a heap |
//! | `shared`, `allocator`, `malloc` | Rust and C faces, over the C ABI |
//! | `control`, `ragged` | The kernels that the host launches |
//! | `abi`, `row` | The `NRT_*` functions; objects that the lanes of a warp share |
//! | `meminfo` | Refcounted objects |
//! | `destructors` | Which module each destructor is in |
//! | `stages` | The heap's stages as functions, and the order in which they are called |
//! | `heap` | Blocks |
//! | `stats`, `errors` | Their counts, and what went wrong |
//! | `tables` | Where a heap's words are |
//! | `layout`, `class`, `page`, `warp` | What host and device agree on; lanes acting as one |
//! | `sys`, `export` | Atomics and intrinsics, which are all the inline PTX; C linkage |

#![no_std]
#![cfg_attr(target_arch = "nvptx64", feature(abi_ptx, asm_experimental_arch))]
// So that a crate which uses our macros needs no feature of its own.
#![cfg_attr(target_arch = "nvptx64", feature(allow_internal_unstable), allow(internal_features))]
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
mod destructors;
mod errors;
mod export;
mod float;
mod heap;
#[doc(hidden)]
pub mod layout;
mod macros;
#[cfg(all(target_arch = "nvptx64", feature = "malloc"))]
mod malloc;
mod meminfo;
#[cfg(all(test, loom))]
mod models;
#[doc(hidden)]
pub mod page;
#[doc(hidden)]
pub mod panic;
mod per_thread;
#[doc(hidden)]
pub mod ragged;
#[doc(hidden)]
pub mod routines;
#[doc(hidden)]
pub mod row;
mod shared;
#[doc(hidden)]
pub mod stages;
mod stats;
#[doc(hidden)]
pub mod sys;
mod tables;
pub mod thread;
mod warp;

pub use allocator::Allocator;
pub use float::Float;
#[cfg(not(target_arch = "nvptx64"))]
#[doc(hidden)]
pub use heap::validate::{Invariant, Violation, validate};
pub use per_thread::PerThread;
pub use shared::Shared;

/// What most kernels use: `use memsys_kernels::prelude::*;`.
pub mod prelude {
    pub use crate::{Float, PerThread, Shared, kernel, thread};
}

#[cfg(all(
    target_arch = "nvptx64",
    any(feature = "nrt", feature = "control", feature = "malloc", feature = "ragged")
))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    sys::trap()
}
