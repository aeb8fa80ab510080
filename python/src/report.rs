//! The counters and the heap report, as Python objects.

use pyo3::prelude::*;

use crate::error::{Error, exception};

/// Wraps a record, with a read-only attribute for each field, a `repr` that lists them, and pickling.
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

            fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<$crate::report::Reduced<'py>> {
                let unpickle = py.import("memsys._native")?.getattr("unpickle_record")?;
                let json = serde_json::to_string(&self.0).map_err($crate::report::malformed)?;
                Ok((unpickle, (stringify!($name), json)))
            }

            #[staticmethod]
            fn _from_json(json: &str) -> PyResult<Self> {
                serde_json::from_str(json).map(Self).map_err($crate::report::malformed)
            }

            $($more)*
        }
    };
}
pub(crate) use record;

/// A function, and the arguments with which it makes a record again.
pub(crate) type Reduced<'py> = (Bound<'py, PyAny>, (&'static str, String));

/// Pickles name this.
#[pyfunction]
pub(crate) fn unpickle_record<'py>(
    py: Python<'py>,
    class: &str,
    json: &str,
) -> PyResult<Bound<'py, PyAny>> {
    py.import("memsys._native")?.getattr(class)?.call_method1("_from_json", (json,))
}

pub(crate) fn malformed(error: serde_json::Error) -> PyErr {
    Error::new_err(format!("the pickle is not from this release of memsys: {error}"))
}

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
