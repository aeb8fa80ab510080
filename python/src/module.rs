//! Modules that another library loaded.

use std::ptr::null_mut;
use std::sync::Arc;

use memsys::cuda::{AsModule, Context};
use memsys::internal::driver::sys;
use memsys::internal::driver::sys::{CUlibrary, CUmodule};
use pyo3::prelude::*;

use crate::array::{Array, Element};
use crate::error::{WaitsOnDrop, waiting};
use crate::heap::Heap;

/// A module that a Python object keeps loaded.
pub(crate) struct Foreign {
    handle: usize,
    _owner: Py<PyAny>,
}

impl Foreign {
    pub(crate) fn module(handle: usize, owner: Py<PyAny>) -> Self {
        Self { handle, _owner: owner }
    }

    /// A library's module in `context`.
    pub(crate) fn library(
        context: &Context,
        handle: usize,
        owner: Py<PyAny>,
    ) -> memsys::Result<Self> {
        let _current = context.enter()?;
        let mut module = null_mut();
        // SAFETY: the owner keeps the library loaded, and the pointer is to a local.
        context.beside_capture(|| unsafe {
            sys::cuLibraryGetModule(&mut module, handle as CUlibrary)
        })?;
        Ok(Self::module(module as usize, owner))
    }
}

// SAFETY: the package's own glue makes these, each with the object that would unload the module.
// For a bare handle, `memsys.attach` has its caller promise never to unload it.
unsafe impl AsModule for Foreign {
    fn raw_module(&self) -> memsys::internal::driver::Result<CUmodule> {
        Ok(self.handle as CUmodule)
    }
}

/// A module that is bound to a heap.
///
/// The heap owns the binding, so that a kernel's object does not keep a reset context's heap.
#[pyclass(frozen, module = "memsys")]
pub(crate) struct Module {
    heap: u64,
    index: usize,
}

impl Module {
    pub(crate) fn new(heap: u64, index: usize) -> Self {
        Self { heap, index }
    }

    pub(crate) fn bound(&self, heap: &Heap) -> PyResult<memsys::Module> {
        heap.module(self.heap, self.index)
    }
}

#[pymethods]
impl Module {
    /// The data of the `NRT_MemInfo` at the address `meminfo`, as a 1-D array with no copy.
    ///
    /// The array takes over one reference, which a kernel of this module must have left for it.
    fn adopt(&self, py: Python<'_>, meminfo: u64, dtype: &Bound<'_, PyAny>) -> PyResult<Array> {
        let (element, heap) = (Element::of(dtype)?, crate::heap::heap(py)?);
        let module = self.bound(&heap)?;
        // SAFETY: the docstring asks the same of its caller, who wrote the kernel in C++.
        let held = waiting(py, || unsafe { module.adopt(meminfo, &heap.checked()?) })?;
        let (data, len) = (held.address(), held.size() / element.size);
        let (shape, strides) = (vec![len as i64], vec![element.size as i64]);
        let owner = Arc::new(WaitsOnDrop::new(held));
        Ok(Array { data, shape, strides, element, context: heap.runtime.context().clone(), owner })
    }
}
