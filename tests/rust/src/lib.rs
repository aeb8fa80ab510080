//! Kernels in Rust as a user writes them.

#![no_std]

extern crate alloc;

#[cfg(not(feature = "trap"))]
pub mod cases;
pub mod launches;

#[cfg(not(feature = "trap"))]
memsys_kernels::runtime!();
#[cfg(feature = "trap")]
memsys_kernels::runtime!(panic = trap);
