//! One host pool for each GPU, behind `memsys.pool`.

use std::collections::BTreeMap;
use std::ptr::without_provenance_mut;
use std::sync::{Arc, Mutex};

use memsys::Size;
use memsys::cuda::{Context, Stream};
use memsys::pool::{self, Buffer, Options};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::{Error, OutOfMemoryError, WaitsOnDrop};
use crate::heap::lock;
use crate::report::record;
use crate::settings::size;

/// Blocks that any stream may be using wait until there are this many, or until they make up this
/// part of the pool's limit. Then one wait for the device frees them all.
const MOST_WAITING: usize = 256;
const WAITING_SHARE: u64 = 16;

/// It is locked only without the GIL.
static STATE: Mutex<State> = Mutex::new(State {
    chosen: Chosen { initial_size: None, max_size: None, stats: None, nvtx: None },
    pools: BTreeMap::new(),
});

struct State {
    chosen: Chosen,
    /// By GPU number.
    pools: BTreeMap<u32, Arc<DevicePool>>,
}

#[derive(Clone, Copy)]
struct Chosen {
    initial_size: Option<Size>,
    max_size: Option<Size>,
    stats: Option<bool>,
    nvtx: Option<bool>,
}

impl Chosen {
    fn options(self) -> Options {
        let options = self.initial_size.into_iter().fold(Options::new(), Options::initial_size);
        let options = self.max_size.into_iter().fold(options, Options::max_size);
        let options = self.stats.into_iter().fold(options, Options::stats);
        self.nvtx.into_iter().fold(options, Options::nvtx)
    }
}

struct DevicePool {
    pool: pool::Pool,
    limit_bytes: u64,
    /// The stream of the blocks whose user names none. It runs no work of its own.
    private: Stream,
    /// Such blocks that have been dropped, with their total size.
    waiting: Mutex<(Vec<Buffer<u8>>, u64)>,
}

fn exception(error: pool::Error) -> PyErr {
    use pool::Error::*;
    match error {
        OutOfMemory { .. } | TooLarge { .. } => OutOfMemoryError::new_err(error.to_string()),
        Cuda(error) => crate::error::exception(error),
        Setting(_) | BadSizes { .. } => PyValueError::new_err(error.to_string()),
        StatsDisabled => Error::new_err(
            "pool stats are disabled; call memsys.pool.configure(stats=True) or set MEMSYS_STATS=1",
        ),
        _ => Error::new_err(error.to_string()),
    }
}

/// Runs `work` on the pool of GPU `device`, or of the current context's, without the GIL.
fn with_pool<T: Send>(
    py: Python<'_>,
    device: Option<u32>,
    work: impl FnOnce(Arc<DevicePool>) -> pool::Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| {
        // SAFETY: the handle is dropped at once.
        let current = || unsafe { Context::current() }.map_or(0, |it| it.device().ordinal());
        work(DevicePool::of(device.unwrap_or_else(current))?)
    })
    .map_err(exception)
}

impl DevicePool {
    /// The pool is made on first use, and again after its context was reset.
    fn of(device: u32) -> pool::Result<Arc<Self>> {
        let state = &mut *lock(&STATE);
        if let Some(pool) = state.pools.get(&device).filter(|pool| pool.is_alive()) {
            return Ok(pool.clone());
        }
        state.pools.remove(&device);
        let context = Context::primary(device)?;
        let pool = pool::Pool::cuda(&context, state.chosen.options())?;
        let (limit_bytes, private) = (pool.report().limit_bytes, Stream::new(&context)?);
        let pool = Arc::new(Self { pool, limit_bytes, private, waiting: Mutex::default() });
        state.pools.insert(device, pool.clone());
        Ok(pool)
    }

    fn is_alive(&self) -> bool {
        self.pool.context().enter().is_ok()
    }

    /// Frees the waiting blocks once the device has finished with them. Says if there were any.
    fn drain(&self) -> pool::Result<bool> {
        // Blocks that are dropped during the wait may have later work, so they stay.
        let (blocks, bytes) = std::mem::take(&mut *lock(&self.waiting));
        if blocks.is_empty() {
            return Ok(false);
        }
        if let Err(error) = self.pool.context().synchronize() {
            let waiting = &mut *lock(&self.waiting);
            waiting.0.extend(blocks);
            waiting.1 += bytes;
            return Err(error.into());
        }
        Ok(true)
    }

    fn is_due(&self) -> bool {
        let (blocks, bytes) = &*lock(&self.waiting);
        blocks.len() >= MOST_WAITING || *bytes >= self.limit_bytes / WAITING_SHARE
    }

    fn allocate(&self, size: usize, stream: &Stream, may_wait: bool) -> pool::Result<Buffer<u8>> {
        match self.pool.alloc(size, stream) {
            Err(pool::Error::OutOfMemory { .. }) if may_wait && self.drain()? => {
                self.pool.alloc(size, stream)
            }
            allocated => allocated,
        }
    }
}

/// A buffer that any stream may have used.
struct Unordered(Option<Buffer<u8>>, Arc<DevicePool>);

impl Drop for Unordered {
    fn drop(&mut self) {
        let Some(buffer) = self.0.take() else { return };
        let mut waiting = lock(&self.1.waiting);
        waiting.1 += buffer.len() as u64;
        waiting.0.push(buffer);
        drop(waiting);
        // A tool should see the free now. If the wait fails, the next allocation reports it.
        if self.1.pool.nvtx_enabled() {
            drop(self.1.drain());
        }
    }
}

/// Device memory that goes back to its pool when this object does.
#[pyclass(frozen, module = "memsys._native")]
pub(crate) struct PoolBlock {
    #[pyo3(get)]
    address: u64,
    _memory: WaitsOnDrop<Box<dyn Send + Sync>>,
    /// The owner of the stream, which the free above still needs.
    _stream: Option<Py<PyAny>>,
}

/// The functions of `memsys.pool`.
#[pyclass(frozen, module = "memsys._native")]
pub(crate) struct Pool;

#[pymethods]
impl Pool {
    /// A block for work on the stream `handle`, which `owner` keeps alive.
    #[staticmethod]
    fn allocate_on(
        py: Python<'_>,
        size: usize,
        device: u32,
        handle: usize,
        owner: Py<PyAny>,
    ) -> PyResult<PoolBlock> {
        let buffer = with_pool(py, Some(device), |it| {
            // SAFETY: it is a stream of this GPU's primary context, and the block keeps its owner.
            let stream =
                unsafe { Stream::from_raw(it.pool.context(), without_provenance_mut(handle)) };
            it.allocate(size, &stream, true)
        })?;
        let address = buffer.address();
        Ok(PoolBlock { address, _memory: WaitsOnDrop::new(Box::new(buffer)), _stream: Some(owner) })
    }

    /// A block for work on any stream, as `cuMemAlloc` gives. Only if `may_wait` can this wait for
    /// the device in order to reuse such blocks.
    #[staticmethod]
    fn allocate(py: Python<'_>, size: usize, device: u32, may_wait: bool) -> PyResult<PoolBlock> {
        with_pool(py, Some(device), |it| {
            if may_wait && it.is_due() {
                it.drain()?;
            }
            let buffer = it.allocate(size, &it.private, may_wait)?;
            // The memory may come from another stream, whose work the private one now waits for.
            it.private.synchronize()?;
            let address = buffer.address();
            let _memory = WaitsOnDrop::new(Box::new(Unordered(Some(buffer), it)) as _);
            Ok(PoolBlock { address, _memory, _stream: None })
        })
    }

    #[staticmethod]
    fn configure(
        py: Python<'_>,
        initial_size: Option<Bound<'_, PyAny>>,
        max_size: Option<Bound<'_, PyAny>>,
        stats: Option<bool>,
        nvtx: Option<bool>,
    ) -> PyResult<()> {
        let (initial_size, max_size) =
            (size("initial_size", initial_size)?, size("max_size", max_size)?);
        py.detach(|| {
            let State { chosen, pools } = &mut *lock(&STATE);
            let new = Chosen {
                initial_size: initial_size.or(chosen.initial_size),
                max_size: max_size.or(chosen.max_size),
                stats: stats.or(chosen.stats),
                nvtx: nvtx.or(chosen.nvtx),
            };
            let resized =
                (new.initial_size, new.max_size) != (chosen.initial_size, chosen.max_size);
            if resized && pools.values().any(|pool| pool.is_alive()) {
                return Err(Error::new_err(
                    "a pool exists already, and only `stats` and `nvtx` can change now; call \
                     memsys.pool.configure() before the first allocation",
                ));
            }
            *chosen = new;
            for DevicePool { pool, .. } in pools.values().map(|pool| &**pool) {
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
        with_pool(py, None, |it| it.drain().and_then(|_| it.pool.stats()).map(PoolStats))
    }

    #[staticmethod]
    fn report(py: Python<'_>) -> PyResult<PoolReport> {
        with_pool(py, None, |it| it.drain().map(|_| PoolReport(it.pool.report())))
    }

    #[staticmethod]
    fn trim(py: Python<'_>) -> PyResult<u64> {
        with_pool(py, None, |it| it.drain().and_then(|_| it.pool.trim()))
    }

    /// Gives back what GPU `device`'s pool, if it has one, is not using. A context is often reset
    /// because it has failed, so this raises nothing.
    #[staticmethod]
    fn before_reset(py: Python<'_>, device: u32) {
        py.detach(|| {
            let Some(it) = lock(&STATE).pools.get(&device).cloned() else { return };
            drop(it.drain().and_then(|_| it.pool.trim()));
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
