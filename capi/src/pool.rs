//! The stream-ordered pool, whose buffers C names by their addresses.

use std::collections::{BTreeMap, HashMap, btree_map::Entry};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use parking_lot::Mutex;
use runtime::cuda::{Context, Stream};
use runtime::internal::driver::sys::CUstream;
use runtime::internal::{Block, DropInPool};
use runtime::pool::{Options, Pool};

use crate::options::memsys_pool_options;
use crate::status::{Failure, given, guard, memsys_status};
use crate::{memsys_stats, write_unless_null};

/// What every buffer is aligned to.
const ALIGNMENT: usize = 256;

/// A stream-ordered pool of device memory in one CUDA context, for the buffers that the host
/// passes to kernels. Any thread may use it.
pub struct memsys_pool {
    /// Each live buffer's block and requested size, by its address.
    live: Mutex<HashMap<u64, (Block, u64)>>,
    blocks: Arc<DropInPool>,
}

/// The default pool of each context, by its id. None is dropped, since a static object's destructor
/// may free into it while the program ends.
static DEFAULTS: Mutex<BTreeMap<u64, &memsys_pool>> = Mutex::new(BTreeMap::new());

impl memsys_pool {
    fn new(context: &Context, options: Options) -> Result<Box<Self>, Failure> {
        Ok(Box::new(Self { live: Mutex::default(), blocks: DropInPool::new(context, options)? }))
    }

    pub(crate) fn context(&self) -> &Context {
        self.blocks.pool().context()
    }

    /// # Safety
    /// The stream must outlive the result's use.
    pub(crate) unsafe fn stream(&self, stream: CUstream) -> Stream {
        // SAFETY: the caller answers for its life, and the pool checks its context.
        unsafe { Stream::from_raw(self.context(), stream) }
    }

    pub(crate) fn alloc(
        &self,
        bytes: usize,
        alignment: usize,
        stream: Option<&Stream>,
    ) -> Result<*mut c_void, Failure> {
        if alignment != 0 && !alignment.is_power_of_two() {
            return Err(Failure::invalid(format!("the alignment {alignment} is no power of two")));
        }
        if bytes == 0 {
            return Ok(null_mut());
        }
        let alignment = alignment.max(ALIGNMENT);
        let block = self.blocks.alloc(bytes.saturating_add(alignment - ALIGNMENT), stream, true)?;
        let address = block.address().next_multiple_of(alignment as u64);
        self.live.lock().insert(address, (block, bytes as u64));
        Ok(address as *mut c_void)
    }

    pub(crate) fn free(&self, buffer: *mut c_void, stream: Option<&Stream>) -> Result<(), Failure> {
        if buffer.is_null() {
            return Ok(());
        }
        let Some((block, _)) = self.live.lock().remove(&(buffer as u64)) else {
            return Err(Failure::invalid(format!(
                "{buffer:p} is not a live buffer of this pool: it was freed already, points into \
                 the middle of one, or is from another allocator"
            )));
        };
        // A block that is only dropped is reused after the pool's next wait for the context.
        stream.map_or(Ok(()), |stream| Ok(block.free_on(stream)?))
    }

    /// The pool, once it has taken back the buffers that were freed with no stream.
    pub(crate) fn drained(&self) -> Result<&Pool, Failure> {
        self.blocks.drain()?;
        Ok(self.blocks.pool())
    }

    /// The requested size of each live buffer.
    pub(crate) fn sizes(&self) -> Vec<u64> {
        self.live.lock().values().map(|&(_, bytes)| bytes).collect()
    }
}

/// Runs the body of a function that takes a pool.
pub(crate) unsafe fn with_pool(
    pool: *mut memsys_pool,
    body: impl FnOnce(&memsys_pool) -> Result<(), Failure>,
) -> memsys_status {
    // SAFETY: it is null, or outlives the call.
    guard(|| body(unsafe { &*given("pool", pool)? }))
}

unsafe fn alloc_to(
    pool: *mut memsys_pool,
    bytes: usize,
    alignment: usize,
    stream: Option<CUstream>,
    buffer: *mut *mut c_void,
) -> memsys_status {
    // SAFETY: the arguments are null or valid.
    guard(|| unsafe {
        given("buffer", buffer)?.write(null_mut());
        let this = &*given("pool", pool)?;
        let stream = stream.map(|stream| this.stream(stream));
        buffer.write(this.alloc(bytes, alignment, stream.as_ref())?);
        Ok(())
    })
}

/// Makes a pool in the context that `memsys_create` would take. It needs no runtime. `options` may
/// be null. On failure `*pool` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_pool_create(
    options: *const memsys_pool_options,
    pool: *mut *mut memsys_pool,
) -> memsys_status {
    // SAFETY: the pointers are null or valid, and the caller keeps the context.
    guard(|| unsafe {
        given("pool", pool)?.write(null_mut());
        let options = options.as_ref().map_or(Ok(Options::new()), |options| options.read())?;
        pool.write(Box::into_raw(memsys_pool::new(&Context::current_or_primary()?, options)?));
        Ok(())
    })
}

/// Gives that context's default pool, which the first call makes with the environment's options.
/// It lasts as long as the process. On failure `*pool` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_pool_get_default(pool: *mut *mut memsys_pool) -> memsys_status {
    // SAFETY: the pointer is null or valid, and the caller keeps the context while it uses the pool.
    // No function writes through a pool's pointer.
    guard(|| unsafe {
        given("pool", pool)?.write(null_mut());
        let context = Context::current_or_primary()?;
        let found = match DEFAULTS.lock().entry(context.id()) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                *entry.insert(Box::leak(memsys_pool::new(&context, Options::new())?))
            }
        };
        pool.write(std::ptr::from_ref(found).cast_mut());
        Ok(())
    })
}

/// Waits for the context's work, and frees the pool with all its buffers. It leaves null and a
/// default pool alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_pool_destroy(pool: *mut memsys_pool) {
    guard(|| {
        let is_default = DEFAULTS.lock().values().any(|&it| std::ptr::eq(it, pool));
        // SAFETY: `memsys_pool_create` leaked this box.
        drop((!pool.is_null() && !is_default).then(|| unsafe { Box::from_raw(pool) }));
        Ok(())
    });
}

/// Allocates a buffer for work on any stream. It is aligned to 256, or to `alignment` if that is
/// more, which must be zero or a power of two. `*buffer` is null for no bytes, and on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_pool_alloc(
    pool: *mut memsys_pool,
    bytes: usize,
    alignment: usize,
    buffer: *mut *mut c_void,
) -> memsys_status {
    // SAFETY: the arguments are null or valid.
    unsafe { alloc_to(pool, bytes, alignment, None, buffer) }
}

/// Likewise, for work that is queued on `stream` from now on, or that comes after such work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_pool_alloc_async(
    pool: *mut memsys_pool,
    bytes: usize,
    alignment: usize,
    stream: CUstream,
    buffer: *mut *mut c_void,
) -> memsys_status {
    // SAFETY: the arguments are null or valid.
    unsafe { alloc_to(pool, bytes, alignment, Some(stream), buffer) }
}

/// Frees a buffer after the work that is queued so far on all streams. It takes a null buffer. It
/// does not wait: once many have gathered, or memory is short, an allocation waits for them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_pool_free(
    pool: *mut memsys_pool,
    buffer: *mut c_void,
) -> memsys_status {
    // SAFETY: the pool is null or valid.
    unsafe { with_pool(pool, |this| this.free(buffer, None)) }
}

/// Frees a buffer after the work that is queued so far on `stream`, which must come after every
/// other use of it. If it was allocated for that stream, the stream can reuse it at once. If not, or
/// if `stream` is refused, it is freed as by `memsys_pool_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_pool_free_async(
    pool: *mut memsys_pool,
    buffer: *mut c_void,
    stream: CUstream,
) -> memsys_status {
    // SAFETY: the arguments are null or valid.
    unsafe { with_pool(pool, |this| this.free(buffer, Some(&this.stream(stream)))) }
}

/// Waits for the work behind the freed buffers, and returns the pool's empty memory to the driver.
/// Unless `bytes` is null, it writes how much.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_pool_trim(
    pool: *mut memsys_pool,
    bytes: *mut u64,
) -> memsys_status {
    // SAFETY: the arguments are null or valid.
    unsafe {
        with_pool(pool, |this| {
            write_unless_null(bytes, this.drained()?.trim()?);
            Ok(())
        })
    }
}

/// Turns the pool's stats on or off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_pool_set_stats(pool: *mut memsys_pool, on: bool) -> memsys_status {
    // SAFETY: the pool is null or valid.
    unsafe {
        with_pool(pool, |this| {
            let pool = this.drained()?;
            if on {
                pool.enable_stats()
            } else {
                pool.disable_stats()
            }
            Ok(())
        })
    }
}

/// Writes the pool's counters. Stats must be on. Bytes are those requested, with what an alignment
/// above 256 adds, and there are no MemInfos.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_pool_get_stats(
    pool: *mut memsys_pool,
    stats: *mut memsys_stats,
) -> memsys_status {
    // SAFETY: the arguments are null or valid.
    unsafe {
        with_pool(pool, |this| {
            let stats = given("stats", stats)?;
            let runtime::pool::Stats { alloc, free, live_bytes, peak_bytes, .. } =
                this.drained()?.stats()?;
            let (mi_alloc, mi_free) = (0, 0);
            stats.write(memsys_stats { alloc, free, mi_alloc, mi_free, live_bytes, peak_bytes });
            Ok(())
        })
    }
}
