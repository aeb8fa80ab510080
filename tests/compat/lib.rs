//! The samples of the release's manual.
#![doc = include_str!("../released/docs/pool.md")]
#![doc = include_str!("../released/docs/opencl.md")]
