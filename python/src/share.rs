//! The binding's part in sharing a GPU's memory: caches that are written in Python.
//!
//! A cache takes the GIL. So it is asked only on the thread of a call from Python, with nothing
//! locked, and never by a thread that a kernel waits for.

use std::cell::Cell;
use std::sync::Arc;

use memsys::cuda::{Context, Device};
use memsys::internal::share::{self, Cache, Holding, Party};
use memsys::{Cause, Error};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

use crate::error::{exception, waiting};
use crate::{heap, pool_torch};

struct PythonCache {
    name: String,
    call: String,
    usage: Py<PyAny>,
    release: Py<PyAny>,
}

/// Runs a cache's `function`. Its failure must not take the place of the asker's own result.
fn call<T>(function: &Py<PyAny>, with: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>) -> Option<T> {
    thread_local! {
        /// A cache may use memsys, and run short itself.
        static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
    }
    if IS_INSIDE.replace(true) {
        return None;
    }
    // A library that selects a device replaces the current context, which a launch is about to use.
    // SAFETY: the handle is dropped before this returns.
    let context = unsafe { Context::current() };
    let _restored = context.as_ref().map(Context::enter);
    let result = Python::try_attach(|py| {
        let report = |error: PyErr| match error.is_instance_of::<PyKeyboardInterrupt>(py) {
            // SAFETY: it may be called at any time. Python raises the interrupt again.
            true => unsafe { pyo3::ffi::PyErr_SetInterrupt() },
            false => error.write_unraisable(py, Some(function.bind(py))),
        };
        with(function.bind(py)).map_err(report).ok()
    });
    IS_INSIDE.set(false);
    result.flatten()
}

impl Cache for PythonCache {
    fn holding(&self, device: u32) -> Holding {
        let usage = call(&self.usage, |usage| usage.call1((device,))?.extract());
        let (held_bytes, idle_bytes) = usage.unwrap_or_default();
        Holding { name: self.name.clone(), call: self.call.clone(), held_bytes, idle_bytes }
    }

    fn release(&self, device: u32) {
        call(&self.release, |release| release.call1((device,)).map(drop));
    }
}

/// The current context's GPU, or with none, GPU 0.
pub(crate) fn current_device() -> u32 {
    // SAFETY: the handle is dropped at once.
    unsafe { Context::current() }.map_or(0, |it| it.device().ordinal())
}

/// Whether memory that others give back could have prevented `error`.
fn is_device_full(error: &Error) -> bool {
    match error {
        Error::OutOfMemory(error) => error.cause == Cause::DeviceFull && error.crash.is_none(),
        Error::NoHeap { .. } => true,
        Error::Driver(error) => error.is_out_of_memory(),
        Error::Pool(error) => error.is_device_full(),
        _ => false,
    }
}

/// Runs `attempt`, and while GPU `device` is too full for it, again after each cache that has idle
/// memory. The caller may hold no lock.
pub(crate) fn with_caches<T>(
    device: u32,
    attempt: impl Fn() -> memsys::Result<T>,
) -> memsys::Result<T> {
    let is_short = |result: &memsys::Result<T>| result.as_ref().is_err_and(is_device_full);
    let mut result = attempt();
    if is_short(&result) {
        Party::new(Some(device)).ask_caches(|| {
            result = attempt();
            (!is_short(&result)).then_some(())
        });
    }
    result
}

/// What the text of `error` lacks: the caches that hold the current GPU's memory, if it is full.
pub(crate) fn describe_caches(error: &Error) -> String {
    if !is_device_full(error) {
        return String::new();
    }
    let party = Party::new(Some(current_device()));
    let caches = party.cache_holdings();
    let mut text = share::describe(&caches);
    let is_idle = |it: &Holding| it.idle_bytes > 0;
    if matches!(error, Error::OutOfMemory(_)) && caches.iter().any(is_idle) {
        text += ". A running kernel cannot get a cache's memory; the next launch asks for it \
                 first, as does every launch that finds less than MEMSYS_HEADROOM free";
    }
    text
}

/// The functions of `memsys.share` and `memsys.torch`.
#[pyclass(frozen, module = "memsys._native")]
pub(crate) struct Sharing;

#[pymethods]
impl Sharing {
    #[staticmethod]
    fn register(name: String, call: String, usage: Py<PyAny>, release: Py<PyAny>) {
        let cache = PythonCache { name: name.clone(), call, usage, release };
        share::register(&name, Arc::new(cache));
    }

    /// Says whether there was such a cache.
    #[staticmethod]
    fn unregister(name: &str) -> bool {
        share::unregister(name)
    }

    /// Has the heaps and the pool of GPU `device`, or of the current one, give back their idle
    /// memory, and with `caches` those too. Says how many bytes the former gave.
    #[staticmethod]
    #[pyo3(signature = (device=None, caches=true))]
    fn make_room(py: Python<'_>, device: Option<u32>, caches: bool) -> PyResult<u64> {
        waiting(py, || {
            let device = Device::get(device.unwrap_or_else(current_device))?.ordinal();
            let heaps = heap::all();
            let contexts = heaps.iter().map(|heap| heap.runtime.context());
            // A kernel that is still running may be about to free what it has.
            contexts
                .filter(|context| context.device().ordinal() == device)
                .try_for_each(Context::synchronize)?;
            Ok(Party::new(Some(device)).ask_all(caches))
        })
    }

    /// Whether `poll_all` may have anything to raise. It makes no call to the driver.
    #[staticmethod]
    fn has_errors() -> bool {
        heap::any(|heap| heap.runtime.has_errors())
    }

    /// Raises what has gone wrong in any context's kernels so far. It waits for nothing.
    #[staticmethod]
    fn poll_all(py: Python<'_>) -> PyResult<()> {
        py.detach(|| {
            heap::all().iter().try_for_each(|heap| {
                // The error describes the current GPU.
                let _current = heap.runtime.context().enter();
                heap.runtime.poll().map_err(exception)
            })
        })
    }

    /// Whether torch has the byte at `address` from the pool.
    #[staticmethod]
    fn is_segment(address: u64) -> bool {
        pool_torch::is_segment(address)
    }

    /// Why the pool refused this thread's latest request from torch, once.
    #[staticmethod]
    fn take_refusal() -> Option<String> {
        pool_torch::REFUSAL.take()
    }
}
