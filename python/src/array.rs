//! An array on the device, which other libraries can use with no copy.

use std::slice::from_raw_parts_mut;
use std::sync::Arc;

use memsys::cuda::{Context, Stream};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyTuple};

use crate::dlpack;
use crate::error::{WaitsOnDrop, exception, waiting};

/// A NumPy dtype that DLPack has too.
#[derive(Clone, Copy)]
pub(crate) struct Element {
    pub(crate) kind: char,
    pub(crate) size: u64,
}

impl Element {
    pub(crate) const BYTE: Self = Self { kind: 'u', size: 1 };
    pub(crate) const WORD: Self = Self { kind: 'i', size: 8 };

    pub(crate) fn of(dtype: &Bound<'_, PyAny>) -> PyResult<Self> {
        let dtype = dtype.py().import("numpy")?.call_method1("dtype", (dtype,))?;
        let (kind, size) =
            (dtype.getattr("kind")?.extract()?, dtype.getattr("itemsize")?.extract()?);
        match (kind, size) {
            ('b' | 'i' | 'u' | 'f', ..=8) | ('c', ..=16)
                if dtype.getattr("isnative")?.extract()? =>
            {
                Ok(Self { kind, size })
            }
            _ => Err(PyTypeError::new_err(format!(
                "the dtype must be a native bool, integer, float or complex type, not {dtype}"
            ))),
        }
    }

    fn typestr(self) -> String {
        format!("{}{}{}", if self.size == 1 { '|' } else { '<' }, self.kind, self.size)
    }

    pub(crate) fn dtype(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        py.import("numpy")?.call_method1("dtype", (self.typestr(),))
    }
}

/// The strides of C order, for elements of `size`.
pub(crate) fn compact_strides(shape: &[i64], size: u64) -> Vec<i64> {
    let stride =
        |after| shape[after..].iter().fold(size as i64, |all, &len| all.saturating_mul(len));
    (1..=shape.len()).map(stride).collect()
}

/// What keeps an array's memory.
pub(crate) trait Owner: Send + Sync {
    /// Another library is getting the address, and may use it on any stream.
    fn share(&self) {}

    /// A stream to read it on, if it is known that no work writes to it.
    fn quiet_stream(&self) -> Option<Stream> {
        None
    }
}

impl Owner for WaitsOnDrop<memsys::Adopted> {}

/// An array that a kernel allocated, or a part of a `Ragged`. It has `__cuda_array_interface__` and DLPack.
///
/// Its memory lives until it and everything made from it are gone.
#[pyclass(frozen, module = "memsys")]
#[derive(Clone)]
pub(crate) struct Array {
    pub(crate) data: u64,
    pub(crate) shape: Vec<i64>,
    /// In bytes.
    pub(crate) strides: Vec<i64>,
    pub(crate) element: Element,
    pub(crate) context: Context,
    pub(crate) owner: Arc<dyn Owner>,
}

impl Array {
    /// The address of the first element, which is zero if there is none.
    pub(crate) fn address(&self) -> PyResult<u64> {
        // The memory of a context that was destroyed must not be handed out.
        drop(self.context.enter().map_err(exception)?);
        Ok(if self.size() == 0 { 0 } else { self.data })
    }

    /// The same, for another library.
    pub(crate) fn shared_address(&self) -> PyResult<u64> {
        self.owner.share();
        self.address()
    }

    pub(crate) fn is_compact(&self) -> bool {
        self.strides == compact_strides(&self.shape, self.element.size)
    }

    /// The bytes of its elements that lie below the first, and from the first on.
    fn extent(&self) -> (u64, u64) {
        let steps = self.shape.iter().zip(&self.strides).map(|(len, stride)| (len - 1) * stride);
        let (below, above): (Vec<_>, Vec<_>) = steps.partition(|&step| step < 0);
        let sum = |steps: Vec<i64>| steps.iter().sum::<i64>().unsigned_abs();
        if self.size() == 0 { (0, 0) } else { (sum(below), sum(above) + self.element.size) }
    }
}

#[pymethods]
impl Array {
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.shape)
    }

    #[getter]
    fn strides<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.strides)
    }

    #[getter]
    fn dtype<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.element.dtype(py)
    }

    #[getter]
    fn ndim(&self) -> usize {
        self.shape.len()
    }

    #[getter]
    pub(crate) fn size(&self) -> i64 {
        self.shape.iter().product()
    }

    fn __len__(&self) -> usize {
        self.shape[0] as usize
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("<memsys.Array of {}, shape {}>", self.dtype(py)?, self.shape(py)?))
    }

    /// Waits for the work that may write to it, and returns the contents as a NumPy array.
    pub(crate) fn copy_to_host<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (address, (below, above)) = (self.address()?, self.extent());
        let stream = match self.owner.quiet_stream() {
            Some(stream) => stream,
            None => {
                waiting(py, || Ok(self.context.synchronize()?))?;
                crate::heap::poll(py)?;
                Stream::new(&self.context).map_err(exception)?
            }
        };
        // SAFETY: the range runs from one of its elements to another, in the owner's block.
        let read = |bytes: &mut [u8]| unsafe { self.context.read(address - below, bytes, &stream) };
        let (numpy, len) = (py.import("numpy")?, (below + above) as usize);
        if len == 0 || self.is_compact() {
            let array = numpy.call_method1("empty", (self.shape(py)?, self.dtype(py)?))?;
            let to: usize = array.getattr("ctypes")?.getattr("data")?.extract()?;
            if len > 0 {
                // SAFETY: the new array has that many bytes, and nobody else has it.
                waiting(py, || Ok(read(unsafe { from_raw_parts_mut(to as *mut u8, len) })?))?;
            }
            return Ok(array);
        }
        let bytes = PyBytes::new_with(py, len, |bytes| waiting(py, || Ok(read(bytes)?)))?;
        let view = (self.shape(py)?, self.dtype(py)?, bytes, below, self.strides(py)?);
        numpy.call_method1("ndarray", view)?.call_method0("copy")
    }

    /// NumPy would otherwise wrap it in an array of one object.
    #[pyo3(signature = (*_args, **_kwargs))]
    fn __array__(&self, _args: Py<PyTuple>, _kwargs: Option<Py<PyDict>>) -> PyResult<()> {
        Err(PyTypeError::new_err("a memsys.Array is on the GPU; call its copy_to_host()"))
    }

    /// Its kernel has ended, so there is no stream to wait for.
    #[getter]
    fn __cuda_array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("shape", self.shape(py)?)?;
        interface.set_item("strides", self.strides(py)?)?;
        interface.set_item("typestr", self.element.typestr())?;
        interface.set_item("data", (self.shared_address()?, false))?;
        interface.set_item("stream", py.None())?;
        Ok(interface)
    }

    fn __dlpack_device__(&self) -> (u32, i32) {
        dlpack::device(self)
    }

    #[pyo3(signature = (*, stream=None, max_version=None, dl_device=None, copy=None))]
    fn __dlpack__<'py>(
        &self,
        py: Python<'py>,
        stream: Option<Bound<'py, PyAny>>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(u32, i32)>,
        copy: Option<bool>,
    ) -> PyResult<Bound<'py, PyAny>> {
        // No work is pending on it, nor on a copy.
        let _ = stream;
        dlpack::export(py, self, max_version, dl_device, copy)
    }
}
