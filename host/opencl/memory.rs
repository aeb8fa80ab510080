//! The calls in which the four kinds of memory differ.

use std::ffi::{CStr, c_void};
use std::ptr::{from_ref, null, null_mut, with_exposed_provenance_mut};

use cl3::command_queue::enqueue_migrate_mem_object;
use cl3::error_codes::*;
use cl3::kernel::*;
use cl3::memory::*;

use super::context::Owned;
use super::device::loader;
use super::error::Named;
use super::transfer::{self, sub_buffer};
use super::{Context, Device, Error, Event, Kind, Queue, Result, global_lock};
use crate::pool::backend::{Place, Transfer};

/// The most that every runtime accepts for SVM and USM: that of OpenCL C's largest type.
pub(crate) const POINTER_ALIGNMENT: u32 = 128;

// From the specifications of cl_ext_buffer_device_address and cl_intel_unified_shared_memory.
const CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT: u64 = 0x5000;
const CL_MEM_DEVICE_ADDRESS_EXT: u32 = 0x5001;
const CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT: u32 = 0x5002;
const CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL: u32 = 0x4201;

pub(crate) type Raw = *mut c_void;
pub(crate) type In = *const c_void;

/// The functions of `cl_intel_unified_shared_memory`.
#[derive(Debug)]
pub(crate) struct Usm {
    alloc: unsafe extern "system" fn(Raw, Raw, *const u64, usize, u32, *mut i32) -> Raw,
    free: unsafe extern "system" fn(Raw, Raw) -> i32,
    pub copy: unsafe extern "system" fn(Raw, u32, Raw, In, usize, u32, In, *mut Raw) -> i32,
    pub fill: unsafe extern "system" fn(Raw, Raw, In, usize, usize, u32, In, *mut Raw) -> i32,
    set_arg: unsafe extern "system" fn(Raw, u32, In) -> i32,
}

#[derive(Debug)]
pub(crate) enum Memory {
    Usm(Usm),
    Svm,
    Bda {
        set_arg: unsafe extern "system" fn(Raw, u32, u64) -> i32,
    },
    /// With the multiple of bytes at which a sub-buffer can start.
    Buffer {
        alignment: u64,
    },
}

/// One upstream allocation. What a kind of memory does not have is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Piece {
    object: usize,
    pub(crate) address: u64,
}

pub(crate) fn object(place: Place<Piece>) -> Raw {
    with_exposed_provenance_mut(place.handle.object)
}

pub(crate) fn pointer(place: Place<Piece>) -> Raw {
    with_exposed_provenance_mut((place.handle.address + place.offset) as usize)
}

/// # Safety
/// `F` must be the type of a pointer to the function `name`.
unsafe fn function<F: Copy>(device: &Device, name: &CStr) -> Option<F> {
    let (loader, platform) = (loader().ok()?, device.platform.id());
    let address = loader.clGetExtensionFunctionAddressForPlatform(platform, name.as_ptr())?;
    // SAFETY: the caller's promise.
    (!address.is_null()).then(|| unsafe { std::mem::transmute_copy(&address) })
}

impl Memory {
    /// `None` if the platform lacks a function of the extension.
    pub fn load(device: &Device, kind: Kind) -> Option<Self> {
        // SAFETY: each field has the type that the extension's specification gives.
        Some(unsafe {
            match kind {
                Kind::Usm => Self::Usm(Usm {
                    alloc: function(device, c"clDeviceMemAllocINTEL")?,
                    free: function(device, c"clMemFreeINTEL")?,
                    copy: function(device, c"clEnqueueMemcpyINTEL")?,
                    fill: function(device, c"clEnqueueMemFillINTEL")?,
                    set_arg: function(device, c"clSetKernelArgMemPointerINTEL")?,
                }),
                Kind::Svm => Self::Svm,
                Kind::Bda => {
                    Self::Bda { set_arg: function(device, c"clSetKernelArgDevicePointerEXT")? }
                }
                Kind::Buffer => Self::Buffer { alignment: device.base_alignment },
            }
        })
    }

    /// `None` if the device is out of memory.
    pub fn allocate(&self, queue: &Queue, len: usize) -> Result<Option<Piece>> {
        let context = queue.context();
        let (raw, flags) = (context.raw(), CL_MEM_READ_WRITE);
        let at = |start: Raw| Piece { object: 0, address: start.expose_provenance() as u64 };
        let of = |object: Raw| Piece { object: object.expose_provenance(), address: 0 };
        // SAFETY: the context is live, property lists end in zero, and no host memory is named.
        let allocated = unsafe {
            match self {
                Self::Usm(usm) => {
                    let (device, mut status) = (context.device().raw(), 0);
                    let start =
                        (usm.alloc)(raw, device, null(), len, POINTER_ALIGNMENT, &mut status);
                    status.of("clDeviceMemAllocINTEL").map(|()| at(start))
                }
                // `clSVMAlloc` gives no reason, and with these arguments there is only one.
                Self::Svm => return Ok(svm_alloc(raw, flags, len, POINTER_ALIGNMENT).ok().map(at)),
                Self::Bda { .. } => {
                    let properties = [CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, 1, 0];
                    create_buffer_with_properties(raw, properties.as_ptr(), flags, len, null_mut())
                        .of("clCreateBufferWithProperties")
                        .and_then(|object| {
                            let address = back(object, queue).and_then(|()| device_address(object));
                            let address =
                                address.inspect_err(|_| _ = release_mem_object(object))?;
                            Ok(Piece { address, ..of(object) })
                        })
                }
                Self::Buffer { .. } => create_buffer(raw, flags, len, null_mut())
                    .of("clCreateBuffer")
                    .and_then(|object| {
                        back(object, queue).inspect_err(|_| _ = release_mem_object(object))?;
                        Ok(of(object))
                    }),
            }
        };
        match allocated {
            Err(Error::Call {
                code: CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY,
                ..
            }) => Ok(None),
            allocated => allocated.map(Some),
        }
    }

    /// # Safety
    /// `piece` must come from `allocate`, and no queued work may use it: unlike a buffer, SVM and
    /// USM go at once.
    pub unsafe fn free(&self, context: &Context, piece: Place<Piece>) -> Result<()> {
        let _lock = global_lock::acquire();
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Usm(usm) => (usm.free)(context.raw(), pointer(piece)).of("clMemFreeINTEL"),
                Self::Svm => svm_free(context.raw(), pointer(piece)).of("clSVMFree"),
                _ => release_mem_object(object(piece)).of("clReleaseMemObject"),
            }
        }
    }

    /// Enqueues `transfer`, and waits for it if it names host memory.
    ///
    /// # Safety
    /// Its ranges must lie in live pieces, and be neither empty nor overlapping.
    pub unsafe fn transfer(&self, transfer: Transfer<'_, Piece>, queue: &Queue) -> Result<()> {
        let borrows = matches!(transfer, Transfer::Write { .. } | Transfer::Read { .. });
        // SAFETY: the caller's promise, and host memory stays borrowed until the wait has ended.
        let event = unsafe {
            match *self {
                Self::Usm(ref usm) => transfer::pointers(Some(usm), transfer, queue),
                Self::Svm => transfer::pointers(None, transfer, queue),
                Self::Bda { .. } => transfer::objects(None, transfer, queue),
                Self::Buffer { alignment } => transfer::objects(Some(alignment), transfer, queue),
            }
        }?;
        if borrows { event.wait() } else { Ok(()) }
    }

    /// Points a kernel's parameter at `len` bytes, or at null. The result must be kept until the
    /// launch has been enqueued.
    ///
    /// # Safety
    /// The bytes must lie in a live piece of the kernel's context, at an offset where a sub-buffer
    /// can start. No other thread may be setting the kernel's arguments.
    pub unsafe fn set_arg(
        &self,
        kernel: Raw,
        index: u32,
        place: Option<Place<Piece>>,
        len: usize,
    ) -> Result<Option<Owned>> {
        // SAFETY: the caller's promise; each pointer is to a local.
        unsafe {
            let set_object = |object: Raw| {
                set_kernel_arg(kernel, index, size_of::<Raw>(), from_ref(&object).cast())
                    .of("clSetKernelArg")
            };
            match (self, place) {
                (_, None) => set_object(null_mut()),
                (Self::Usm(usm), Some(place)) => {
                    (usm.set_arg)(kernel, index, pointer(place)).of("clSetKernelArgMemPointerINTEL")
                }
                (Self::Svm, Some(place)) => {
                    set_kernel_arg_svm_pointer(kernel, index, pointer(place))
                        .of("clSetKernelArgSVMPointer")
                }
                (Self::Bda { set_arg }, Some(Place { handle, offset })) => {
                    set_arg(kernel, index, handle.address + offset)
                        .of("clSetKernelArgDevicePointerEXT")
                }
                (&Self::Buffer { alignment }, Some(place)) => {
                    let part = sub_buffer(place, place.offset + len as u64, alignment)?.0;
                    return set_object(part.raw).map(|()| Some(part));
                }
            }
        }
        .map(|()| None)
    }

    /// Lets `kernel` follow stored pointers to this memory, or returns the `clSetKernelExecInfo`
    /// name under which their targets must be listed.
    ///
    /// # Safety
    /// `kernel` must be live, and no other thread may be setting its arguments.
    pub unsafe fn allow_indirect(&self, kernel: Raw) -> Result<Option<u32>> {
        match self {
            // USM has a list too, but Intel's runtime cannot empty it, and then refuses to launch
            // the kernel once a listed piece has been released.
            Self::Usm(_) => {
                let name = CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL;
                // SAFETY: the caller's promise, and the value is a `cl_bool`.
                let set = unsafe { set_kernel_exec_info(kernel, name, 4, from_ref(&1u32).cast()) };
                set.of("clSetKernelExecInfo").map(|()| None)
            }
            Self::Svm => Ok(Some(CL_KERNEL_EXEC_INFO_SVM_PTRS)),
            Self::Bda { .. } => Ok(Some(CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT)),
            Self::Buffer { .. } => Err(Error::NoAddress),
        }
    }
}

/// Makes the runtime find device memory for a new buffer object. It may otherwise wait for the first
/// use, where a full device would fail some unrelated command and the pool could not reclaim.
///
/// # Safety
/// `object` must be a buffer of `queue`'s context whose contents do not matter.
unsafe fn back(object: Raw, queue: &Queue) -> Result<()> {
    let flags = CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    // SAFETY: the caller's promise, and the list has one object.
    unsafe {
        let turn = global_lock::acquire();
        let enqueued = enqueue_migrate_mem_object(queue.raw(), 1, &object, flags, 0, null());
        drop(turn);
        Event::of(queue, "clEnqueueMigrateMemObjects", enqueued)?.wait()
    }
}

fn device_address(object: Raw) -> Result<u64> {
    let bytes = get_mem_object_data(object, CL_MEM_DEVICE_ADDRESS_EXT).of("clGetMemObjectInfo")?;
    // There is one address for each device of the context, and the pool can know only one.
    let mut addresses = bytes.as_chunks().0.iter().map(|&address| u64::from_ne_bytes(address));
    let first = addresses.next().filter(|&first| addresses.all(|other| other == first));
    first.ok_or(CL_INVALID_DEVICE).of("clGetMemObjectInfo(CL_MEM_DEVICE_ADDRESS_EXT)")
}
