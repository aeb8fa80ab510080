use std::ffi::c_void;
use std::ptr::null;
use std::sync::Arc;

use cl3::command_queue::*;

use super::context::Owned;
use super::device::{Quirk, loader};
use super::error::Named;
use super::spare::Spare;
use super::{Context, Device, Error, Event, Result, global_lock};

const OUT_OF_ORDER: u64 = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

fn bit(bit: u64, on: bool) -> u64 {
    if on { bit } else { 0 }
}

/// The properties of a [`Queue`].
#[derive(Clone, Copy, Debug, Default)]
pub struct QueueOptions {
    profiling: bool,
    out_of_order: bool,
}

impl QueueOptions {
    /// In order, without profiling.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether its events take the time.
    pub fn profiling(self, profiling: bool) -> Self {
        Self { profiling, ..self }
    }

    /// Whether kernels may overtake each other. The pool's own operations never do.
    pub fn out_of_order(self, out_of_order: bool) -> Self {
        Self { out_of_order, ..self }
    }
}

/// The properties of a [`DeviceQueue`], which is always on the device and out of order.
#[derive(Clone, Copy, Debug, Default)]
pub struct DeviceQueueOptions {
    profiling: bool,
    default: bool,
    size: Option<u64>,
}

impl DeviceQueueOptions {
    /// Not the default queue, without profiling, and of the size that the device prefers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether its events take the time.
    pub fn profiling(self, profiling: bool) -> Self {
        Self { profiling, ..self }
    }

    /// Whether `get_default_queue()` returns it in kernels.
    pub fn default_queue(self, default: bool) -> Self {
        Self { default, ..self }
    }

    /// Its size in bytes.
    pub fn size(self, bytes: u64) -> Self {
        Self { size: Some(bytes), ..self }
    }
}

fn unsupported(device: &str, property: &'static str, limit: &'static str) -> Error {
    Error::UnsupportedQueue { device: device.into(), property, limit }
}

/// Some drivers exit the process on a property that they lack, so none may reach them.
fn check(device: &str, wanted: u64, supported: u64, limit: &'static str) -> Result<()> {
    let names = [(OUT_OF_ORDER, "out-of-order queues"), (CL_QUEUE_PROFILING_ENABLE, "profiling")];
    let missing = names.into_iter().find(|(bit, _)| wanted & !supported & bit != 0);
    missing.map_or(Ok(()), |(_, property)| Err(unsupported(device, property, limit)))
}

fn create(context: &Context, bits: u64, size: Option<u64>) -> Result<Owned> {
    let _lock = global_lock::acquire();
    let mut properties = vec![CL_QUEUE_PROPERTIES.into(), bits];
    properties.extend(size.map(|size| [CL_QUEUE_SIZE.into(), size]).into_iter().flatten());
    properties.push(0);
    let (raw, device) = (context.raw(), context.device());
    // SAFETY: the device is the context's, the list ends in zero, and the platform has the
    // function. Creation gives us a reference.
    unsafe {
        let queue =
            if device.version >= (2, 0) && loader()?.has_clCreateCommandQueueWithProperties() {
                create_command_queue_with_properties(raw, device.raw(), properties.as_ptr())
                    .of("clCreateCommandQueueWithProperties")?
            } else {
                create_command_queue(raw, device.raw(), bits).of("clCreateCommandQueue")?
            };
        Ok(Owned::new(queue, release_command_queue))
    }
}

/// A command queue on which the host enqueues: the stream of an OpenCL pool. Clones share it.
#[derive(Clone, Debug)]
pub struct Queue {
    handle: Arc<Handle>,
    out_of_order: bool,
}

#[derive(Debug)]
struct Handle {
    raw: Held,
    context: Context,
}

#[derive(Debug)]
enum Held {
    Owned(Owned),
    /// It goes back to its context's spares.
    Lent(Spare),
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Held::Lent(spare) = self.raw {
            self.context.spares().put(spare);
        }
    }
}

impl Queue {
    /// A new queue. A property that the device lacks is refused.
    pub fn new(context: &Context, options: QueueOptions) -> Result<Self> {
        let QueueOptions { profiling, out_of_order } = options;
        let bits = bit(CL_QUEUE_PROFILING_ENABLE, profiling) | bit(OUT_OF_ORDER, out_of_order);
        let device = context.device();
        let supported = device.inner.queue_on_host_properties().of("clGetDeviceInfo")?;
        check(device.name(), bits, supported, "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES")?;
        let raw = match out_of_order && device.quirk == Some(Quirk::FragileOutOfOrder) {
            true => Held::Lent(context.spares().take(bits, || create(context, bits, None))?),
            false => Held::Owned(create(context, bits, None)?),
        };
        Ok(Self { handle: Arc::new(Handle { raw, context: context.clone() }), out_of_order })
    }

    /// Takes a reference to a queue that was made elsewhere. A device-side queue is refused.
    ///
    /// # Safety
    /// `raw` must be a `cl_command_queue`. If it is on a sub-device, that must outlive the result.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        let query = |name| get_command_queue_info(raw, name).of("clGetCommandQueueInfo");
        let bits = query(CL_QUEUE_PROPERTIES)?.to_ulong();
        if bits & CL_QUEUE_ON_DEVICE != 0 {
            return Err(Error::NotAHostQueue);
        }
        let device = Device::wrap(query(CL_QUEUE_DEVICE)?.to_ptr() as _)?;
        // SAFETY: the queue named this context and device, and we give up the reference we take.
        unsafe {
            let context = Context::retain(query(CL_QUEUE_CONTEXT)?.to_ptr() as _, device)?;
            retain_command_queue(raw).of("clRetainCommandQueue")?;
            let raw = Held::Owned(Owned::new(raw, release_command_queue));
            let out_of_order = bits & OUT_OF_ORDER != 0;
            Ok(Self { handle: Arc::new(Handle { raw, context }), out_of_order })
        }
    }

    /// Its `cl_command_queue`.
    pub fn raw(&self) -> *mut c_void {
        match &self.handle.raw {
            Held::Owned(owned) => owned.raw,
            Held::Lent(spare) => spare.raw(),
        }
    }

    /// Its context.
    pub fn context(&self) -> &Context {
        &self.handle.context
    }

    /// Whether kernels on it may overtake each other.
    pub fn is_out_of_order(&self) -> bool {
        self.out_of_order
    }

    /// Makes later commands wait for those queued so far, as they always do on an in-order queue.
    pub fn barrier(&self) -> Result<()> {
        if self.out_of_order { self.barrier_after(None).map(drop) } else { Ok(()) }
    }

    /// Waits for the commands queued so far.
    pub fn synchronize(&self) -> Result<()> {
        self.barrier_after(None)?.wait()
    }

    /// Makes later commands wait for `event` or, without one, for those queued so far.
    pub(crate) fn barrier_after(&self, event: Option<&Event>) -> Result<Event> {
        let _lock = global_lock::acquire();
        let event = event.map(Event::raw);
        let (count, list) = event.as_ref().map_or((0, null()), |event| (1, event));
        // SAFETY: this is a host queue, and the list has `count` live events.
        unsafe {
            let enqueued = enqueue_barrier_with_wait_list(self.raw(), count, list);
            Event::of(self, "clEnqueueBarrierWithWaitList", enqueued)
        }
    }

    /// Starts the queued commands. Another queue may wait only for one that has been started.
    pub(crate) fn flush(&self) -> Result<()> {
        let _lock = global_lock::acquire();
        flush(self.raw()).of("clFlush")
    }
}

/// A queue on which kernels enqueue other kernels. The host cannot, so it has no way to:
///
/// ```compile_fail,E0308
/// fn pool_on(queue: &memsys::opencl::DeviceQueue) {
///     memsys::opencl::pool(queue, memsys::pool::Options::new());
/// }
/// ```
#[derive(Debug)]
pub struct DeviceQueue {
    pub(crate) owned: Owned,
    pub(crate) context: Context,
}

impl DeviceQueue {
    /// A new device-side queue. A property or a size that the device lacks is refused.
    pub fn new(context: &Context, options: DeviceQueueOptions) -> Result<Self> {
        let (device, limit) = (context.device(), "CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES");
        let max_bytes = device.max_device_queue_size();
        let max_bytes =
            max_bytes.ok_or_else(|| unsupported(device.name(), "device-side queues", limit))?;
        if let Some(bytes) = options.size.filter(|bytes| !(1..=max_bytes).contains(bytes)) {
            return Err(Error::QueueSize { bytes, max_bytes });
        }
        let bits = OUT_OF_ORDER | bit(CL_QUEUE_PROFILING_ENABLE, options.profiling);
        check(device.name(), bits, device.device_queue_properties(), limit)?;
        let bits = bits | CL_QUEUE_ON_DEVICE | bit(CL_QUEUE_ON_DEVICE_DEFAULT, options.default);
        Ok(Self { owned: create(context, bits, options.size)?, context: context.clone() })
    }

    /// Its `cl_command_queue`.
    pub fn raw(&self) -> *mut c_void {
        self.owned.raw
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_property_is_named_with_its_limit() {
        let error = check("X", OUT_OF_ORDER, CL_QUEUE_PROFILING_ENABLE, "LIMIT").unwrap_err();
        let expected = "\"X\" does not support out-of-order queues: its LIMIT rules that out";
        assert_eq!(error.to_string(), expected);
        assert!(check("X", OUT_OF_ORDER, OUT_OF_ORDER, "LIMIT").is_ok());
    }
}
