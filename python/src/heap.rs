//! One heap for each CUDA context.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use memsys::Runtime;
use memsys::cuda::{Context, Stream};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::{Error, waiting};
use crate::module::{Foreign, Module};
use crate::report::{Report, Stats};
use crate::settings;

/// Nothing waits for the device or for the GIL while this is locked.
static HEAPS: Mutex<Vec<Heap>> = Mutex::new(Vec::new());

/// No lock here guards an invariant that a panic could break.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The heap of one context. Its queries wait for all the context's work.
#[pyclass(frozen, module = "memsys._native")]
#[derive(Clone)]
pub(crate) struct Heap {
    /// Differs for each heap of the process, so a kernel can tell that it needs binding again.
    #[pyo3(get)]
    pub(crate) id: u64,
    pub(crate) runtime: Runtime,
    /// Every bound module. Any of them may hold a live object's destructor or be in a graph.
    modules: Arc<Mutex<Vec<memsys::Module>>>,
}

/// The context that is current on this thread.
fn current_context() -> memsys_driver::Result<Context> {
    // SAFETY: numba-cuda and CuPy use primary contexts, whose handles stay valid.
    unsafe { Context::current() }
}

fn find(context: &Context) -> Option<Heap> {
    lock(&HEAPS).iter().find(|heap| heap.runtime.context().id() == context.id()).cloned()
}

/// What [`heap`] would give, if that has been made.
pub(crate) fn existing() -> Option<Heap> {
    // With no heap at all, the driver need not be loaded.
    if lock(&HEAPS).is_empty() {
        return None;
    }
    match current_context() {
        Err(memsys_driver::Error::NoContext) => {
            all().into_iter().find(|heap| heap.runtime.context().device().ordinal() == 0)
        }
        current => find(&current.ok()?),
    }
}

/// The heaps of the contexts that have not been reset.
pub(crate) fn all() -> Vec<Heap> {
    let heaps = lock(&HEAPS).clone();
    heaps.into_iter().filter(|heap| heap.runtime.context().enter().is_ok()).collect()
}

/// Drops heaps, outside the lock since that waits for the device.
fn remove(doomed: impl Fn(&Context) -> bool) {
    let removed: Vec<_> =
        lock(&HEAPS).extract_if(.., |heap| doomed(heap.runtime.context())).collect();
    drop(removed);
}

/// The current context's heap, which is made on first use. With no context, it is GPU 0's.
#[pyfunction]
pub(crate) fn heap(py: Python<'_>) -> PyResult<Heap> {
    static MAKING: Mutex<()> = Mutex::new(());
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    waiting(py, || {
        let context = match current_context() {
            Err(memsys_driver::Error::NoContext) => Context::primary(0),
            current => current,
        }?;
        let _making = lock(&MAKING);
        if let Some(heap) = find(&context) {
            return Ok(heap);
        }
        remove(|context| context.enter().is_err());
        let runtime = Runtime::with_options(&context, settings::options())?;
        // Relaxed: the numbers only have to differ.
        let id = SERIAL.fetch_add(1, Ordering::Relaxed);
        let heap = Heap { id, runtime, modules: Arc::default() };
        lock(&HEAPS).push(heap.clone());
        Ok(heap)
    })
}

/// The id of the current context's heap, or 0 if either is missing. Every launch asks.
#[pyfunction]
pub(crate) fn heap_id() -> u64 {
    current_context().ok().and_then(|context| find(&context)).map_or(0, |heap| heap.id)
}

/// Raises what has gone wrong in the current context's kernels so far. It waits for nothing.
#[pyfunction]
pub(crate) fn poll(py: Python<'_>) -> PyResult<()> {
    existing().map_or(Ok(()), |heap| waiting(py, || heap.runtime.poll()))
}

/// Lets go of the heap of the context with this handle, and returns what was never reported.
/// Arrays that the host holds keep their memory.
#[pyfunction]
pub(crate) fn forget(py: Python<'_>, context: usize) -> Option<String> {
    py.detach(|| {
        let is_it = |candidate: &Context| candidate.raw() as usize == context;
        let unreported = all().iter().find(|heap| is_it(heap.runtime.context()))?.unreported();
        remove(is_it);
        unreported
    })
}

/// What has gone wrong in any context and was never reported.
#[pyfunction]
pub(crate) fn check_at_exit(py: Python<'_>) -> Vec<String> {
    py.detach(|| all().iter().filter_map(Heap::unreported).collect())
}

impl Heap {
    pub(crate) fn stream(&self) -> Stream {
        Stream::default_of(self.runtime.context())
    }

    /// Waits for the whole context, since Python's users seldom know which streams are at work.
    fn idle(&self) -> memsys::Result<Stream> {
        self.runtime.context().synchronize()?;
        Ok(self.stream())
    }

    /// Waits for the whole context, and reports a failed allocation or a fault.
    pub(crate) fn checked(&self) -> memsys::Result<Stream> {
        let stream = self.idle()?;
        self.runtime.poll()?;
        Ok(stream)
    }

    fn unreported(&self) -> Option<String> {
        use memsys::Error::{Fault, OutOfMemory};
        let error = self.checked().err()?;
        matches!(error, OutOfMemory(_) | Fault(_)).then(|| error.to_string())
    }

    pub(crate) fn switch_stats(&self, on: bool) -> memsys::Result<()> {
        let stream = self.idle()?;
        match on {
            true => self.runtime.enable_stats(&stream),
            false => self.runtime.disable_stats(&stream),
        }?;
        Ok(stream.synchronize()?)
    }

    fn attach(&self, py: Python<'_>, module: Foreign) -> PyResult<Module> {
        let module = waiting(py, || self.runtime.attach(module))?;
        let mut modules = lock(&self.modules);
        modules.push(module);
        Ok(Module::new(self.id, modules.len() - 1))
    }

    /// The module that was attached as number `index` of the heap `id`, if that is this heap.
    pub(crate) fn module(&self, id: u64, index: usize) -> PyResult<memsys::Module> {
        if id != self.id {
            return Err(Error::new_err(
                "the kernel and its results must belong to one CUDA context, with no reset between",
            ));
        }
        Ok(lock(&self.modules)[index].clone())
    }
}

#[pymethods]
impl Heap {
    fn check(&self, py: Python<'_>) -> PyResult<()> {
        waiting(py, || self.checked().map(drop))
    }

    fn set_stats(&self, py: Python<'_>, on: bool) -> PyResult<()> {
        waiting(py, || self.switch_stats(on))
    }

    fn reset_stats(&self, py: Python<'_>) -> PyResult<()> {
        waiting(py, || {
            self.runtime.reset_stats(&self.idle()?)?;
            Ok(self.stream().synchronize()?)
        })
    }

    fn stats_enabled(&self, py: Python<'_>) -> PyResult<bool> {
        waiting(py, || self.runtime.stats_enabled(&self.idle()?))
    }

    fn stats(&self, py: Python<'_>) -> PyResult<Stats> {
        waiting(py, || self.runtime.stats(&self.checked()?)).map(Stats)
    }

    fn print_stats(&self, py: Python<'_>) -> PyResult<()> {
        waiting(py, || self.runtime.print_stats(&self.idle()?))
    }

    fn report(&self, py: Python<'_>) -> PyResult<Report> {
        waiting(py, || self.runtime.report(&self.checked()?)).map(Report)
    }

    fn trim(&self, py: Python<'_>) -> PyResult<u64> {
        waiting(py, || self.runtime.trim(&self.checked()?))
    }

    /// Links a relocatable cubin with the runtime.
    fn link<'py>(
        &self,
        py: Python<'py>,
        cubin: &[u8],
        replace_malloc: bool,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let image = waiting(py, || {
            let linker = self.runtime.linker().cubin("kernel", cubin);
            if replace_malloc { linker.replace_malloc() } else { linker }.image()
        })?;
        Ok(PyBytes::new(py, &image))
    }

    /// Binds the CUmodule `handle`, which stays loaded while `owner` lives.
    fn attach_module(&self, py: Python<'_>, handle: usize, owner: Py<PyAny>) -> PyResult<Module> {
        self.attach(py, Foreign::module(handle, owner))
    }

    /// Binds the CUlibrary `handle`, which stays loaded while `owner` lives.
    fn attach_library(&self, py: Python<'_>, handle: usize, owner: Py<PyAny>) -> PyResult<Module> {
        let module = waiting(py, || Foreign::library(self.runtime.context(), handle, owner))?;
        self.attach(py, module)
    }
}
