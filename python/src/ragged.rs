//! What `python/memsys/_ragged.py` needs beyond `Results.flatten`.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::array::{Array, Element, compact_strides};
use crate::error::waiting;

/// A copy of a NumPy array, in the current context.
#[pyfunction]
pub(crate) fn upload(py: Python<'_>, array: &Bound<'_, PyAny>) -> PyResult<Array> {
    let array = py.import("numpy")?.call_method1("ascontiguousarray", (array,))?;
    let (element, shape) = (Element::of(&array.getattr("dtype")?)?, array.getattr("shape")?);
    let address: usize = array.getattr("ctypes")?.getattr("data")?.extract()?;
    let (len, heap) = (array.getattr("nbytes")?.extract()?, crate::heap::heap(py)?);
    let memory = waiting(py, || {
        let memory = heap.store()?.allocate(len as u64)?;
        if len > 0 {
            // SAFETY: `array` keeps that many bytes there.
            memory.write(unsafe { std::slice::from_raw_parts(address as *const u8, len) })?;
        }
        Ok(memory)
    })?;
    Ok(memory.into_array(shape.extract()?, element))
}

/// The elements of a compact array from number `first` on, with another shape and no copy.
#[pyfunction]
pub(crate) fn view(array: &Array, first: i64, shape: Vec<i64>) -> PyResult<Array> {
    let size = shape.iter().try_fold(1i64, |size, &len| size.checked_mul(len).filter(|_| len >= 0));
    let end = size.and_then(|size| size.checked_add(first));
    if first < 0
        || shape.is_empty()
        || end.is_none_or(|end| end > array.size())
        || !array.is_compact()
    {
        return Err(PyValueError::new_err(
            "a row lies outside the values of this Ragged, whose offsets or shapes were overwritten",
        ));
    }
    let (data, strides) = (
        array.data + first as u64 * array.element.size,
        compact_strides(&shape, array.element.size),
    );
    Ok(Array { data, shape, strides, ..array.clone() })
}
