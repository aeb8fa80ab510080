//! One host pool for each GPU, behind `memsys.pool`.

use std::collections::BTreeMap;
use std::ptr::without_provenance_mut;
use std::sync::Arc;

use memsys::Size;
use memsys::cuda::{Context, Stream};
use memsys::internal::share::Delay;
use memsys::internal::{Block, DropInPool};
use memsys::pool::{self, Options};
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::error::{Error, waiting};
use crate::lease::Lease;
use crate::report::record;
use crate::settings::{delay, size};
use crate::share::{current_device, with_caches};

/// Nothing waits for the GIL while this is locked.
static STATE: Mutex<State> = Mutex::new(State {
    chosen: Chosen {
        initial_size: None,
        max_size: None,
        stats: None,
        nvtx: None,
        release_after: None,
    },
    pools: BTreeMap::new(),
});

struct State {
    chosen: Chosen,
    /// By GPU number.
    pools: BTreeMap<u32, Arc<DropInPool>>,
}

#[derive(Clone, Copy)]
struct Chosen {
    initial_size: Option<Size>,
    max_size: Option<Size>,
    stats: Option<bool>,
    nvtx: Option<bool>,
    release_after: Option<Delay>,
}

impl Chosen {
    fn options(self) -> Options {
        let options = self.initial_size.into_iter().fold(Options::new(), Options::initial_size);
        let options = self.max_size.into_iter().fold(options, Options::max_size);
        let options = self.stats.into_iter().fold(options, Options::stats);
        let options =
            self.release_after.iter().fold(options, |it, delay| it.release_after(delay.0));
        self.nvtx.into_iter().fold(options, Options::nvtx)
    }
}

/// Runs `work` on the pool of the current context's GPU, without the GIL.
fn with_pool<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(Arc<DropInPool>) -> pool::Result<T> + Send,
) -> PyResult<T> {
    waiting(py, || Ok(work(pool_of(current_device())?)?))
}

/// Runs `attempt` on the pool of GPU `device`, without the GIL. If `may_wait`, caches give up their
/// idle memory before it fails.
fn allocate(
    py: Python<'_>,
    device: u32,
    may_wait: bool,
    attempt: impl Fn(Arc<DropInPool>) -> pool::Result<Block> + Sync,
) -> PyResult<Block> {
    let attempt = || Ok(attempt(pool_of(device)?)?);
    waiting(py, || if may_wait { with_caches(device, attempt) } else { attempt() })
}

/// The pool is made on first use, and again after its context was reset.
pub(crate) fn pool_of(device: u32) -> pool::Result<Arc<DropInPool>> {
    let state = &mut *STATE.lock();
    if let Some(pool) = state.pools.get(&device).filter(|pool| is_alive(pool)) {
        return Ok(pool.clone());
    }
    state.pools.remove(&device);
    let pool = DropInPool::new(&Context::primary(device)?, state.chosen.options())?;
    state.pools.insert(device, pool.clone());
    Ok(pool)
}

fn is_alive(pool: &DropInPool) -> bool {
    pool.pool().context().enter().is_ok()
}

/// Device memory that goes back to its pool when this object does.
#[pyclass(frozen, module = "memsys._native")]
pub(crate) struct PoolBlock {
    #[pyo3(get)]
    address: u64,
    block: Option<Block>,
    stream: Option<Lease>,
}

impl PoolBlock {
    fn new(block: Block, stream: Option<Lease>) -> Self {
        Self { address: block.address(), block: Some(block), stream }
    }
}

impl Drop for PoolBlock {
    fn drop(&mut self) {
        // If the interpreter has gone, the field's own drop does it.
        Python::try_attach(|py| {
            let owner = self.stream.as_ref().and_then(|lease| lease.owner(py));
            py.detach(|| match self.block.take() {
                // SAFETY: `owner` keeps the stream alive.
                Some(block) if owner.is_some() => unsafe { block.free_on_its_stream() },
                block => drop(block),
            });
        });
    }
}

/// The functions of `memsys.pool`.
#[pyclass(frozen, module = "memsys._native")]
pub(crate) struct Pool;

#[pymethods]
impl Pool {
    /// A block for work on the stream `handle`, which lives as long as `owner`. With none, it may
    /// be destroyed at any time after this call.
    #[staticmethod]
    fn allocate_on(
        py: Python<'_>,
        size: usize,
        device: u32,
        handle: usize,
        owner: Option<Bound<'_, PyAny>>,
    ) -> PyResult<PoolBlock> {
        let block = allocate(py, device, true, |it| {
            // SAFETY: the caller keeps it for this call, and the block uses it only under its lease.
            let stream =
                unsafe { Stream::from_raw(it.pool().context(), without_provenance_mut(handle)) };
            it.alloc(size, Some(&stream), true)
        })?;
        Ok(PoolBlock::new(block, owner.as_ref().map(Lease::of)))
    }

    /// A block for work on any stream, as `cuMemAlloc` gives. Only if `may_wait` can this wait for
    /// the device in order to reuse such blocks.
    #[staticmethod]
    fn allocate(py: Python<'_>, size: usize, device: u32, may_wait: bool) -> PyResult<PoolBlock> {
        let block = allocate(py, device, may_wait, |it| it.alloc(size, None, may_wait))?;
        Ok(PoolBlock::new(block, None))
    }

    #[staticmethod]
    fn configure(
        py: Python<'_>,
        initial_size: Option<Bound<'_, PyAny>>,
        max_size: Option<Bound<'_, PyAny>>,
        stats: Option<bool>,
        nvtx: Option<bool>,
        release_after: Option<Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let release_after = delay("release_after", release_after)?;
        let (initial_size, max_size) =
            (size("initial_size", initial_size)?, size("max_size", max_size)?);
        py.detach(|| {
            let State { chosen, pools } = &mut *STATE.lock();
            let new = Chosen {
                initial_size: initial_size.or(chosen.initial_size),
                max_size: max_size.or(chosen.max_size),
                stats: stats.or(chosen.stats),
                nvtx: nvtx.or(chosen.nvtx),
                release_after: release_after.or(chosen.release_after),
            };
            let fixed = |it: &Chosen| (it.initial_size, it.max_size, it.release_after);
            if fixed(&new) != fixed(chosen) && pools.values().any(|pool| is_alive(pool)) {
                return Err(Error::new_err(
                    "a pool exists already, and only `stats` and `nvtx` can change now; call \
                     memsys.pool.configure() before the first allocation",
                ));
            }
            *chosen = new;
            for pool in pools.values().map(|it| it.pool()) {
                match stats {
                    Some(true) => pool.enable_stats(),
                    Some(false) => pool.disable_stats(),
                    None => {}
                }
                match nvtx {
                    Some(true) => pool.enable_nvtx(),
                    Some(false) => pool.disable_nvtx(),
                    None => {}
                }
            }
            Ok(())
        })
    }

    #[staticmethod]
    fn stats(py: Python<'_>) -> PyResult<PoolStats> {
        with_pool(py, |it| it.drain().and_then(|_| it.pool().stats()).map(PoolStats))
    }

    #[staticmethod]
    fn report(py: Python<'_>) -> PyResult<PoolReport> {
        with_pool(py, |it| it.drain().map(|_| PoolReport(it.pool().report())))
    }

    #[staticmethod]
    fn trim(py: Python<'_>) -> PyResult<u64> {
        with_pool(py, |it| it.drain().and_then(|_| it.pool().trim()))
    }

    /// Gives back the idle memory of GPU `device`'s pool, if it has one, above its initial size.
    #[staticmethod]
    fn release_idle(py: Python<'_>, device: u32) {
        py.detach(|| {
            let pool = STATE.lock().pools.get(&device).cloned();
            pool.inspect(|it| it.release_idle());
        });
    }

    /// Gives back what GPU `device`'s pool, if it has one, is not using. A context is often reset
    /// because it has failed, so this raises nothing.
    #[staticmethod]
    fn before_reset(py: Python<'_>, device: u32) {
        py.detach(|| {
            let Some(it) = STATE.lock().pools.get(&device).cloned() else { return };
            drop(it.drain().and_then(|_| it.pool().trim()));
        });
    }
}

record! {
    /// A pool's counters. Bytes are those that were asked for.
    PoolStats(pool::Stats) { alloc: u64, free: u64, live_bytes: u64, peak_bytes: u64 }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}

record! {
    /// A pool at one moment.
    PoolReport(pool::Report) {
        mapped_bytes: u64, free_bytes: u64, live_bytes: u64, live_buffers: u64,
        peak_bytes: Option<u64>, limit_bytes: u64, largest_free_bytes: u64
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}
