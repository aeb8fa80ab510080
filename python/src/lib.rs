//! `memsys._native`: the logic of the Python package. `python/memsys` is the glue around it.
//!
//! | Module | Job |
//! |---|---|
//! | `heap`, `settings` | One heap per CUDA context, and what `configure` said of it |
//! | `module`, `files` | Binding a loaded module; the device code to link it with |
//! | `results`, `ragged`, `array`, `dlpack` | Arrays that kernels made, on the host |
//! | `pool`, `lease` | One host pool per GPU; its hold on CuPy's streams |
//! | `share`, `pool_torch` | Other libraries' caches; the pool's side of PyTorch's allocator |
//! | `report`, `error` | What Python gets back |
//!
//! The GIL is released around every wait for the device, since a stream's callback may need it.

#![cfg(feature = "extension")]

mod array;
mod dlpack;
mod error;
mod files;
mod heap;
mod lease;
mod module;
mod pool;
mod pool_torch;
mod ragged;
mod report;
mod results;
mod settings;
mod share;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        array::Array,
        error::{Error, LeakError, OutOfMemoryError},
        files::{
            cure_for, fingerprint, header, inline_source, linked_runtime, malloc_ptx, nrt_ptx,
            symbols,
        },
        heap::{Heap, check_at_exit, forget, heap, heap_id, poll},
        module::Module,
        pool::{Pool, PoolBlock, PoolReport, PoolStats},
        ragged::{upload, view},
        report::{Report, SizeClass, Stats, unpickle_record},
        results::Results,
        settings::{configure, flag},
        share::Sharing,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
