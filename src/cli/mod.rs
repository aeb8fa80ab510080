//! The subcommands.

pub mod bench;
pub mod demo;
pub mod export;
mod heap_bench;
pub mod info;
mod opencl;
mod pool_bench;
mod random_allocations;
