//! An [`Array`] as DLPack's `DLManagedTensor`.

use std::ffi::CStr;
use std::ptr::NonNull;

use pyo3::exceptions::PyBufferError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::array::Array;

/// A consumer renames the capsule when it takes the tensor.
const UNCONSUMED: &CStr = c"dltensor";

/// `DLManagedTensor`, with its nested structs flattened, and then what it points to.
#[repr(C)]
struct Managed {
    data: u64,
    device: [i32; 2],
    ndim: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    strides: *const i64,
    byte_offset: u64,
    manager_ctx: usize,
    deleter: unsafe extern "C" fn(*mut Managed),
    kept: (Array, Vec<i64>),
}

/// `kDLCUDA`, and the GPU's number.
pub(crate) fn device(array: &Array) -> (i32, i32) {
    (2, array.context.device().ordinal() as i32)
}

pub(crate) fn export<'py>(py: Python<'py>, array: &Array) -> PyResult<Bound<'py, PyCapsule>> {
    let size = array.element.size as i64;
    if array.strides.iter().any(|stride| stride % size != 0) {
        return Err(PyBufferError::new_err("DLPack needs strides of whole elements"));
    }
    let kept: (_, Vec<_>) = (array.clone(), array.strides.iter().map(|s| s / size).collect());
    let managed = Box::new(Managed {
        data: array.address()?,
        device: device(array).into(),
        ndim: array.shape.len() as i32,
        code: match array.element.kind {
            'i' => 0,
            'u' => 1,
            'f' => 2,
            'c' => 5,
            _ => 6,
        },
        bits: (size * 8) as u8,
        lanes: 1,
        shape: kept.0.shape.as_ptr(),
        strides: kept.1.as_ptr(),
        byte_offset: 0,
        manager_ctx: 0,
        deleter: delete,
        kept,
    });
    let managed = NonNull::from(Box::leak(managed));
    // SAFETY: the box lives until the capsule or its consumer deletes it, or no capsule was made.
    unsafe {
        PyCapsule::new_with_pointer_and_destructor(py, managed.cast(), UNCONSUMED, Some(discard))
            .inspect_err(|_| delete(managed.as_ptr()))
    }
}

/// # Safety
/// It must be called once, on a pointer from [`export`]. Any thread may, with or without the GIL.
unsafe extern "C" fn delete(managed: *mut Managed) {
    // SAFETY: `export` leaked this box.
    drop(unsafe { Box::from_raw(managed) });
}

unsafe extern "C" fn discard(capsule: *mut ffi::PyObject) {
    // SAFETY: Python passes a capsule of `export`'s, which owns the tensor under its first name.
    unsafe {
        if ffi::PyCapsule_IsValid(capsule, UNCONSUMED.as_ptr()) == 1 {
            delete(ffi::PyCapsule_GetPointer(capsule, UNCONSUMED.as_ptr()).cast());
        }
    }
}
