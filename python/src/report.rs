//! The counters and the heap report, as Python objects.

use pyo3::prelude::*;

use crate::error::exception;

/// Wraps a record, with a read-only attribute for each field and a `repr` that lists them.
macro_rules! record {
    ($(#[$doc:meta])* $name:ident($inner:ty) { $($field:ident: $type:ty),* } $($more:tt)*) => {
        $(#[$doc])*
        #[pyclass(frozen, eq, module = "memsys")]
        #[derive(PartialEq)]
        pub(crate) struct $name(pub(crate) $inner);

        #[pymethods]
        impl $name {
            $(#[getter]
            fn $field(&self) -> $type {
                self.0.$field
            })*

            fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
                let fields = [$(
                    format!("{}={}", stringify!($field), self.0.$field.into_pyobject(py)?.repr()?)
                ),*];
                Ok(format!("{}({})", stringify!($name), fields.join(", ")))
            }

            $($more)*
        }
    };
}
pub(crate) use record;

record! {
    /// The counters. Bytes are those of whole blocks.
    Stats(memsys::Stats) {
        alloc: u64, free: u64, mi_alloc: u64, mi_free: u64, live_bytes: u64, peak_bytes: u64
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}

record! {
    /// The live blocks of one size.
    SizeClass(memsys::ClassUse) { block_bytes: u64, blocks: u64, capacity: u64, page_bytes: u64 }
}

record! {
    /// A heap at one moment. `str` gives it as a table.
    Report(memsys::Report) {
        mapped_bytes: u64, limit_bytes: u64, live_bytes: u64, peak_bytes: u64, peak_is_bound: bool,
        largest_free_bytes: u64, fragmentation: f64
    }

    #[getter]
    fn classes(&self) -> Vec<SizeClass> {
        self.0.classes.iter().copied().map(SizeClass).collect()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn _refuse_leaks_since(&self, earlier: &Self) -> PyResult<()> {
        let leaks = self.0.leaks_since(&earlier.0);
        if leaks.sizes.is_empty() { Ok(()) } else { Err(exception(memsys::Error::Leak(leaks))) }
    }
}
