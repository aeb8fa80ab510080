//! One heap for each CUDA context.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use memsys::Runtime;
use memsys::cuda::{Context, Stream};
use memsys::internal::Levels;
use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::{Error, waiting};
use crate::module::{Foreign, Module};
use crate::report::{Report, Stats};
use crate::results::store::{LazyStore, Store};
use crate::{settings, share};

/// Nothing waits for the device or for the GIL while this is locked.
static HEAPS: Mutex<Vec<Heap>> = Mutex::new(Vec::new());

/// The heap of one context. Its queries wait for all the context's work.
#[pyclass(frozen, module = "memsys._native")]
#[derive(Clone)]
pub(crate) struct Heap {
    /// Differs for each heap of the process, so a kernel can tell that it needs binding again.
    #[pyo3(get)]
    pub(crate) id: u64,
    pub(crate) runtime: Runtime,
    /// For our own work. A use of the default stream could spoil a graph capture.
    stream: Stream,
    /// Every bound module. Any of them may hold a live object's destructor or be in a graph.
    modules: Arc<Mutex<Vec<memsys::Module>>>,
    store: LazyStore,
}

/// The context that is current on this thread.
fn current_context() -> memsys::internal::driver::Result<Context> {
    // SAFETY: numba-cuda and CuPy use primary contexts, whose handles stay valid.
    unsafe { Context::current() }
}

fn find(context: &Context) -> Option<Heap> {
    HEAPS.lock().iter().find(|heap| heap.runtime.context().id() == context.id()).cloned()
}

/// What [`heap`] would give, if that has been made.
pub(crate) fn existing() -> Option<Heap> {
    // With no heap at all, the driver need not be loaded.
    if HEAPS.lock().is_empty() {
        return None;
    }
    match current_context() {
        Err(memsys::cuda::Error::NoContext) => {
            all().into_iter().find(|heap| heap.runtime.context().device().ordinal() == 0)
        }
        current => find(&current.ok()?),
    }
}

/// The heaps of the contexts that have not been reset.
pub(crate) fn all() -> Vec<Heap> {
    let heaps = HEAPS.lock().clone();
    heaps.into_iter().filter(|heap| heap.runtime.context().enter().is_ok()).collect()
}

/// Whether `test`, which may not wait, holds for any heap.
pub(crate) fn any(test: impl FnMut(&Heap) -> bool) -> bool {
    HEAPS.lock().iter().any(test)
}

/// Drops heaps, outside the lock since that waits for the device.
fn remove(doomed: impl Fn(&Context) -> bool) {
    let removed: Vec<_> =
        HEAPS.lock().extract_if(.., |heap| doomed(heap.runtime.context())).collect();
    drop(removed);
}

/// The current context's heap, which is made on first use. With no context, it is GPU 0's.
#[pyfunction]
pub(crate) fn heap(py: Python<'_>) -> PyResult<Heap> {
    waiting(py, || {
        // SAFETY: as in `current_context`.
        let context = unsafe { Context::current_or_primary() }?;
        if let Some(heap) = find(&context) {
            return Ok(heap);
        }
        let heap = share::with_caches(context.device().ordinal(), || make(&context))?;
        // A launch that found no heap comes next.
        heap.runtime.before_launch();
        Ok(heap)
    })
}

/// Makes the heap of `context`, unless another thread has.
fn make(context: &Context) -> memsys::Result<Heap> {
    static MAKING: Mutex<()> = Mutex::new(());
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    let _making = MAKING.lock();
    if let Some(heap) = find(context) {
        return Ok(heap);
    }
    remove(|context| context.enter().is_err());
    let runtime = Runtime::with_options(context, settings::options())?;
    // Relaxed: the numbers only have to differ.
    let id = SERIAL.fetch_add(1, Ordering::Relaxed);
    let (modules, store) = Default::default();
    let heap = Heap { id, runtime, stream: Stream::new(context)?, modules, store };
    HEAPS.lock().push(heap.clone());
    Ok(heap)
}

/// The id of the current context's heap, or 0 if either is missing. Every launch asks, so this is
/// also where the heap makes room on a nearly full device.
#[pyfunction]
pub(crate) fn heap_id(py: Python<'_>) -> u64 {
    let Some(heap) = current_context().ok().and_then(|context| find(&context)) else { return 0 };
    let id = heap.id;
    if heap.runtime.may_ask() {
        py.detach(move || heap.runtime.before_launch());
    }
    id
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
        self.stream.clone()
    }

    pub(crate) fn store(&self) -> memsys::Result<Arc<Store>> {
        self.store.get(self.stream())
    }

    /// Waits for the whole context, since Python's users seldom know which streams are at work.
    fn idle(&self) -> memsys::Result<Stream> {
        self.runtime.context().synchronize()?;
        Ok(self.stream())
    }

    /// Waits for the whole context, and reports a failed allocation or a fault.
    pub(crate) fn checked(&self) -> memsys::Result<Stream> {
        let idle = self.idle();
        // After a crash, this says if memory ran out first.
        self.runtime.poll()?;
        idle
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

    fn attach(
        &self,
        py: Python<'_>,
        module: Foreign,
        image: &[u8],
        levels: Levels,
    ) -> PyResult<Module> {
        let module = waiting(py, || self.runtime.attach_image(module, image, levels))?;
        let mut modules = self.modules.lock();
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
        Ok(self.modules.lock()[index].clone())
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
        waiting(py, || {
            let stream = self.checked()?;
            self.store.trim()?;
            self.runtime.trim(&stream)
        })
    }

    /// Links a relocatable cubin or PTX with the runtime, and with a static `library` if there is one.
    fn link<'py>(
        &self,
        py: Python<'py>,
        code: &[u8],
        library: Option<&[u8]>,
        replace_malloc: bool,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let image = waiting(py, || {
            let linker = match str::from_utf8(code).map(|text| text.trim_end_matches('\0')) {
                Ok(text) if !text.starts_with("\x7fELF") => {
                    self.runtime.linker().ptx("kernel", text)
                }
                _ => self.runtime.linker().cubin("kernel", code),
            };
            let linker = library.into_iter().fold(linker, |it, file| it.library("library", file));
            if replace_malloc { linker.replace_malloc() } else { linker }.image()
        })?;
        Ok(PyBytes::new(py, &image))
    }

    /// Binds the CUmodule `handle`, which stays loaded while `owner` lives.
    fn attach_module(
        &self,
        py: Python<'_>,
        handle: usize,
        owner: Py<PyAny>,
        image: &[u8],
    ) -> PyResult<Module> {
        self.attach(py, Foreign::module(handle, owner), image, Levels::Any)
    }

    /// Binds the CUlibrary `handle`, which stays loaded while `owner` lives. With `typed`, all its
    /// destructors are numba's own, which nest no deeper than its types do.
    fn attach_library(
        &self,
        py: Python<'_>,
        handle: usize,
        owner: Py<PyAny>,
        image: &[u8],
        typed: bool,
    ) -> PyResult<Module> {
        let module = waiting(py, || Foreign::library(self.runtime.context(), handle, owner))?;
        self.attach(py, module, image, if typed { Levels::EachOnce } else { Levels::Any })
    }
}
