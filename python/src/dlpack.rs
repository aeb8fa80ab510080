//! An [`Array`] as a DLPack capsule, by the rules of the array API's `__dlpack__`.

use std::ptr::without_provenance_mut;

use dlpark::DlpackFlags;
use dlpark::ffi::{
    DLDataType, DLDataTypeCode, DLDevice, DLManagedTensor, DLManagedTensorVersioned,
};
use dlpark::metadata::Dynamic;
use memsys::cuda::{DeviceMemory, Stream};
use memsys::internal::driver::{AsStream, sys};
use pyo3::exceptions::PyBufferError;
use pyo3::prelude::*;

use crate::array::{Array, compact_strides};
use crate::error::{WaitsOnDrop, waiting};

/// DLPack's type of device, and a number.
type Device = (u32, i32);

pub(crate) fn device(array: &Array) -> Device {
    DLDevice::cuda(array.context.device().ordinal() as i32).into()
}

/// Where an array's elements are.
struct Elements {
    address: u64,
    /// In elements.
    strides: Vec<i64>,
    owner: Box<dyn Send + Sync>,
}

/// A capsule that keeps its elements alive until it, or its consumer, lets go.
pub(crate) fn export<'py>(
    py: Python<'py>,
    array: &Array,
    max_version: Option<(u32, u32)>,
    target: Option<Device>,
    copy: Option<bool>,
) -> PyResult<Bound<'py, PyAny>> {
    let (own, size) = (device(array), array.element.size as i64);
    let to_host = target == Some(DLDevice::CPU.into());
    if !to_host && target.is_some_and(|target| target != own) {
        return Err(PyBufferError::new_err("a memsys.Array is exported to its own GPU or the CPU"));
    }
    let is_whole = array.strides.iter().all(|stride| stride % size == 0);
    // PyTorch aborts the process on a negative stride, so only `copy=False` gives one out.
    let is_reversed = array.strides.iter().any(|&stride| stride < 0);
    let copies = copy.unwrap_or(to_host || !is_whole || is_reversed);
    let Elements { address, strides, owner } = match (copies, to_host) {
        (true, true) => host_copy(py, array)?,
        (true, false) => device_copy(py, array)?,
        (false, true) => return Err(PyBufferError::new_err("an export to the CPU needs a copy")),
        (false, false) if is_whole => {
            let strides = array.strides.iter().map(|stride| stride / size).collect();
            Elements { address: array.shared_address()?, strides, owner: Box::new(array.clone()) }
        }
        (false, false) => {
            return Err(PyBufferError::new_err("strides that are not whole elements need a copy"));
        }
    };
    let code = match array.element.kind {
        'i' => DLDataTypeCode::INT,
        'u' => DLDataTypeCode::UINT,
        'f' => DLDataTypeCode::FLOAT,
        'c' => DLDataTypeCode::COMPLEX,
        _ => DLDataTypeCode::BOOL,
    };
    let flags = if copies { DlpackFlags::IS_COPIED } else { DlpackFlags::empty() };
    macro_rules! capsule {
        ($kind:ty) => {{
            let mut tensor = Dynamic::new(array.shape.as_slice(), strides)
                .initialize_as::<$kind>(Box::new(owner))
                .map_err(|error| PyBufferError::new_err(error.to_string()))?;
            tensor
                .set_data(without_provenance_mut(address as usize))
                .set_device(if to_host { DLDevice::CPU } else { DLDevice::cuda(own.1) })
                .set_dtype(DLDataType::scalar(code, (size * 8) as u8));
            // SAFETY: the tensor describes the elements and has their owner. A copy has no other.
            unsafe {
                tensor.set_flags_unchecked(flags);
                tensor.finish().into_pyobject(py)
            }
        }};
    }
    match max_version {
        Some((1.., _)) => capsule!(DLManagedTensorVersioned),
        _ => capsule!(DLManagedTensor),
    }
}

fn host_copy(py: Python<'_>, array: &Array) -> PyResult<Elements> {
    let copy = array.copy_to_host(py)?;
    let address = copy.getattr("ctypes")?.getattr("data")?.extract()?;
    Ok(Elements {
        address,
        strides: compact_strides(&array.shape, 1),
        owner: Box::new(copy.unbind()),
    })
}

fn device_copy(py: Python<'_>, array: &Array) -> PyResult<Elements> {
    let (strides, size, from) =
        (compact_strides(&array.shape, 1), array.element.size as i64, array.address()?);
    // NumPy puts any other in order.
    let ordered = if array.is_compact() { None } else { Some(host_copy(py, array)?) };
    let (context, len) = (&array.context, (array.size() * size) as usize);
    let memory = waiting(py, || {
        let (memory, stream) = (DeviceMemory::new(context, len)?, Stream::new(context)?);
        context.synchronize()?;
        // SAFETY: the source, on the host or the device, is `len` bytes that their owner keeps.
        unsafe {
            match &ordered {
                _ if len == 0 => {}
                Some(host) => memory
                    .write(std::slice::from_raw_parts(host.address as *const u8, len), &stream)?,
                None => {
                    let _current = context.enter()?;
                    sys::cuMemcpyDtoDAsync_v2(memory.address(), from, len, stream.raw_stream())?
                }
            }
        }
        stream.synchronize()?;
        Ok(memory)
    })?;
    Ok(Elements { address: memory.address(), strides, owner: Box::new(WaitsOnDrop::new(memory)) })
}
