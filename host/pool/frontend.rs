use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;
use parking_lot::{Mutex, MutexGuard};

use super::arena::{Arena, Blocks};
use super::backend::{Limits, StreamKey};
use super::central::{Central, Refusal, collect};
use super::fit::{Fit, Id, Span, UNIT};
use super::nvtx::Heaps;
use super::spare::Spare;
use super::upstream::Upstream;
use super::{Backend, Buffer, Cuda, Error, Options, Report, Result, Stats};
use crate::settings::Bytes;
use crate::share::{Holder, Member, Party, describe};

/// The buckets of the table of arenas, and the number of arenas from which unused ones are dropped.
const BUCKETS: usize = 64;

/// How many buffers a leak report lists.
const LEAKS_LISTED: usize = 8;

/// A stream-ordered memory pool. Clones share it, and any thread may use it.
///
/// A freed block is reused at once on its own stream, and on another only after the work that was
/// queued before the free. Dropping the last clone logs a warning if buffers are still live; they
/// stay valid, and the memory goes back to the device with the last of them.
pub struct Pool<B: Backend = Cuda>(Arc<PoolInner<B>>);

/// The order of locks: `central`, then a bucket, then arenas.
struct PoolInner<B: Backend> {
    /// It comes first, so that no other thread is in the pool when the rest is dropped.
    member: Member,
    party: Party,
    central: Arc<Mutex<Central<B>>>,
    /// `central.arenas` again, by stream id, so that the fast path takes no common lock.
    buckets: [Bucket<B>; BUCKETS],
    upstream: Arc<Upstream<B>>,
}

#[repr(align(128))]
struct Bucket<B: Backend>(Mutex<Vec<Arc<Arena<B>>>>);

impl<B: Backend> Pool<B> {
    /// A pool over `backend`.
    #[doc(hidden)]
    pub fn with_backend(backend: B, options: Options) -> Result<Self> {
        Self::with_holder(backend, options, |spare| Box::new(spare))
    }

    /// Likewise, with what `holder` makes of it as its face to the device's other users.
    pub(super) fn with_holder(
        backend: B,
        options: Options,
        holder: impl FnOnce(Spare<B>) -> Box<dyn Holder>,
    ) -> Result<Self> {
        let limits = backend.limits();
        let granularity = limits.granularity.max(limits.alignment).max(UNIT);
        let largest_piece = limits.largest_piece / granularity * granularity;
        let limits = Limits { granularity, largest_piece, ..limits };
        let device = backend.shared_device();
        let (settings, party) =
            (options.resolve(device, limits.total, granularity)?, Party::new(device));
        let central = Arc::new(Mutex::new(Central { idle: Fit::new(), arenas: Vec::new() }));
        let upstream = Arc::new(Upstream::new(backend, limits, settings.limit, settings.nvtx)?);
        let spare =
            Spare { central: central.clone(), upstream: upstream.clone(), floor: settings.initial };
        let pool = Self(Arc::new(PoolInner {
            member: party.join(holder(spare), settings.release_after),
            party,
            central,
            buckets: std::array::from_fn(|_| Bucket(Mutex::default())),
            upstream,
        }));
        pool.0.upstream.counting.set(settings.stats);
        pool.0.upstream.annotating.set(settings.nvtx);
        for done in (0..settings.initial).step_by(largest_piece as usize) {
            let acquire = || {
                pool.0.upstream.acquire(0, largest_piece.min(settings.initial - done)).transpose()
            };
            let span = acquire().or_else(|| party.ask(acquire));
            let span = span.ok_or_else(|| pool.0.out_of_memory(settings.initial, true))??;
            pool.0.central.lock().idle.adopt(span);
        }
        Ok(pool)
    }

    /// The back end.
    #[doc(hidden)]
    pub fn backend(&self) -> &B {
        &self.0.upstream.backend
    }

    /// A buffer of `len` values of unspecified contents, for work queued on `stream` from now on.
    #[inline]
    pub fn alloc<T: Pod>(&self, len: usize, stream: &B::Stream) -> Result<Buffer<T, B>> {
        match self.alloc_alone(len, stream) {
            Err(error) if error.is_device_full() => self.alloc_from_others(len, stream),
            allocated => allocated,
        }
    }

    /// For a request that the device has refused: asks others for their idle memory.
    #[cold]
    pub(super) fn alloc_from_others<T: Pod>(
        &self,
        len: usize,
        stream: &B::Stream,
    ) -> Result<Buffer<T, B>> {
        let is_settled = |it: &Result<_>| !it.as_ref().is_err_and(Error::is_device_full);
        let settled = self.0.party.ask(|| Some(self.alloc_alone(len, stream)).filter(is_settled));
        // Another thread's ask may have made the room.
        settled.unwrap_or_else(|| self.alloc_alone(len, stream))
    }

    /// Itself, to the other users of its device.
    pub(super) fn party(&self) -> Party {
        self.0.party
    }

    /// Does what it would if another user of its device asked.
    pub(super) fn release_idle(&self) {
        self.0.member.release();
    }

    /// Like [`alloc`](Self::alloc), but it asks nobody.
    #[inline]
    pub(super) fn alloc_alone<T: Pod>(
        &self,
        len: usize,
        stream: &B::Stream,
    ) -> Result<Buffer<T, B>> {
        let Limits { largest_piece, alignment, .. } = self.0.upstream.limits;
        if align_of::<T>() as u64 > alignment {
            return Err(Error::Alignment { needed: align_of::<T>() as u64, given: alignment });
        }
        let bytes = (len as u64).saturating_mul(size_of::<T>() as u64);
        if bytes > largest_piece {
            let size = size_of::<T>();
            return Err(Error::TooLarge { count: len, size, largest_bytes: largest_piece });
        }
        let arena = self.0.arena(stream)?;
        let block = if bytes == 0 { None } else { Some(self.0.allocate(&arena, bytes)?) };
        Ok(Buffer::new(arena, block, len))
    }

    /// A buffer of `len` values that are zero for work queued on `stream` from now on.
    ///
    /// ```
    /// # use memsys::pool::{HostStream, Options, Pool};
    /// let (pool, stream) = (Pool::host(Options::new())?, HostStream::new());
    /// assert_eq!(pool.zeroed::<u16>(3, &stream)?.to_vec()?, [0, 0, 0]);
    /// # Ok::<(), memsys::Error>(())
    /// ```
    pub fn zeroed<T: Pod>(&self, len: usize, stream: &B::Stream) -> Result<Buffer<T, B>> {
        let buffer = self.alloc(len, stream)?;
        buffer.fill(T::zeroed())?;
        Ok(buffer)
    }

    /// A buffer that holds a copy of `values`. It waits for `stream`.
    pub fn upload<T: Pod>(&self, values: &[T], stream: &B::Stream) -> Result<Buffer<T, B>> {
        let buffer = self.alloc(values.len(), stream)?;
        buffer.write(values)?;
        Ok(buffer)
    }

    /// Gives the device back every piece of memory that holds no buffer, and returns how many
    /// bytes that was. It waits for the streams on which that memory was freed.
    ///
    /// ```
    /// # use memsys::pool::{HostStream, Options, Pool};
    /// let (pool, stream) = (Pool::host(Options::new())?, HostStream::new());
    /// drop(pool.alloc::<u8>(1 << 20, &stream)?);
    /// assert!(pool.trim()? >= 1 << 20);
    /// assert_eq!(pool.report().mapped_bytes, 0);
    /// # Ok::<(), memsys::Error>(())
    /// ```
    pub fn trim(&self) -> Result<u64> {
        let central = &mut *self.0.central.lock();
        let before = self.0.upstream.mapped_bytes();
        central.trim(&self.0.upstream)?;
        self.0.drop_unused_arenas(central);
        Ok(before - self.0.upstream.mapped_bytes())
    }

    /// The pool's memory now. It works with stats off, and takes time in proportion to the number
    /// of blocks.
    ///
    /// ```
    /// # use memsys::pool::{HostStream, Options, Pool};
    /// let (pool, stream) = (Pool::host(Options::new())?, HostStream::new());
    /// let values = pool.alloc::<f64>(10, &stream)?;
    /// assert_eq!((pool.report().live_buffers, pool.report().live_bytes), (1, 80));
    /// # Ok::<(), memsys::Error>(())
    /// ```
    pub fn report(&self) -> Report {
        self.0.report()
    }

    /// Starts counting. `live_bytes` includes the buffers that exist already.
    pub fn enable_stats(&self) {
        let upstream = &self.0.upstream;
        self.0.frozen(|_, arenas| {
            upstream.counting.set(true);
            upstream.stats.lock().set_live(buffers(arenas).map(|span| span.len).sum());
        });
    }

    /// Stops counting. The counters keep their values.
    pub fn disable_stats(&self) {
        self.0.frozen(|_, _| self.0.upstream.counting.set(false));
    }

    /// Whether the pool is counting.
    pub fn stats_enabled(&self) -> bool {
        self.0.upstream.counting.is_on()
    }

    /// The counters, or [`Error::StatsDisabled`].
    ///
    /// ```
    /// use memsys::pool::{HostStream, Options, Pool};
    ///
    /// let pool = Pool::host(Options::new().stats(true))?;
    /// drop(pool.alloc::<u32>(100, &HostStream::new())?);
    /// let stats = pool.stats()?;
    /// assert_eq!((stats.alloc, stats.free, stats.peak_bytes), (1, 1, 400));
    /// # Ok::<(), memsys::Error>(())
    /// ```
    pub fn stats(&self) -> Result<Stats> {
        self.0.stats().ok_or(Error::StatsDisabled)
    }

    /// Zeroes `alloc` and `free`, and brings `peak_bytes` down to `live_bytes`.
    pub fn reset_stats(&self) {
        let upstream = &self.0.upstream;
        self.0.frozen(|_, arenas| {
            let stats = &mut *upstream.stats.lock();
            stats.set_live(buffers(arenas).map(|span| span.len).sum());
            stats.reset();
        });
    }

    /// Starts describing the pool to NVTX tools such as compute-sanitizer. Buffers that exist
    /// already are described too, but only new ones have red zones.
    pub fn enable_nvtx(&self) {
        let upstream = &self.0.upstream;
        self.0.frozen(|_, arenas| {
            if upstream.annotating.set(true) {
                upstream.pieces().into_iter().for_each(|it| upstream.annotate(it, Heaps::add_heap));
                buffers(arenas).for_each(|it| upstream.annotate(it, Heaps::add_region));
            }
        });
    }

    /// Stops describing the pool. A tool then sees all of its memory as in use.
    pub fn disable_nvtx(&self) {
        let upstream = &self.0.upstream;
        self.0.frozen(|_, arenas| {
            buffers(arenas).for_each(|it| upstream.annotate(it, Heaps::remove_region));
            upstream.pieces().into_iter().for_each(|it| upstream.annotate(it, Heaps::cover_heap));
            upstream.annotating.set(false);
        });
    }

    /// Whether the pool is describing itself to NVTX tools.
    pub fn nvtx_enabled(&self) -> bool {
        self.0.upstream.annotating.is_on()
    }
}

type Locked<'a, B> = [MutexGuard<'a, Blocks<B>>];

fn buffers<B: Backend>(arenas: &Locked<'_, B>) -> impl Iterator<Item = Span<B::Handle>> {
    arenas.iter().flat_map(|blocks| blocks.fit.buffers())
}

impl<B: Backend> PoolInner<B> {
    fn bucket(&self, key: StreamKey) -> MutexGuard<'_, Vec<Arc<Arena<B>>>> {
        self.buckets[key.id as usize % BUCKETS].0.lock()
    }

    #[inline]
    fn find_arena(&self, key: StreamKey) -> Option<Arc<Arena<B>>> {
        self.bucket(key).iter().find(|arena| arena.key.id == key.id).cloned()
    }

    #[inline]
    fn arena(&self, stream: &B::Stream) -> Result<Arc<Arena<B>>> {
        let key = self.upstream.backend.identify(stream)?;
        Ok(self.find_arena(key).unwrap_or_else(|| self.add_arena(stream, key)))
    }

    #[cold]
    fn add_arena(&self, stream: &B::Stream, key: StreamKey) -> Arc<Arena<B>> {
        let central = &mut *self.central.lock();
        self.find_arena(key).unwrap_or_else(|| {
            if central.arenas.len() % BUCKETS == BUCKETS - 1 {
                self.drop_unused_arenas(central);
            }
            let arena = Arc::new(Arena::new(self.upstream.clone(), stream.clone(), key));
            central.arenas.push(arena.clone());
            self.bucket(key).push(arena.clone());
            arena
        })
    }

    /// Lets go of the streams that have no buffers and whose work has finished.
    fn drop_unused_arenas(&self, Central { idle, arenas }: &mut Central<B>) {
        arenas.retain(|arena| {
            // Beyond the two tables, a first reference can only come from this bucket.
            let mut bucket = self.bucket(arena.key);
            if Arc::strong_count(arena) > 2 {
                return true;
            }
            let blocks = &mut *arena.blocks.lock();
            collect(arena, blocks, idle);
            let keep = blocks.fit.free_bytes() > 0;
            bucket.retain(|other| keep || !Arc::ptr_eq(other, arena));
            keep
        });
    }

    #[inline]
    fn allocate(&self, arena: &Arena<B>, bytes: u64) -> Result<(Id, Span<B::Handle>)> {
        if bytes > self.upstream.limit {
            return Err(self.out_of_memory(bytes, false));
        }
        let mut blocks = arena.blocks.lock();
        if let Some(id) = blocks.fit.find(arena.padded(bytes)) {
            return Ok(arena.allocate(&mut blocks, id, bytes));
        }
        drop(blocks);
        self.allocate_slowly(arena, bytes).map_err(|refusal| match refusal {
            Refusal::Limit => self.out_of_memory(bytes, false),
            Refusal::DeviceFull => self.out_of_memory(bytes, true),
            Refusal::Failed(error) => error,
        })
    }

    #[cold]
    fn allocate_slowly(
        &self,
        arena: &Arena<B>,
        bytes: u64,
    ) -> std::result::Result<(Id, Span<B::Handle>), Refusal> {
        let central = &mut *self.central.lock();
        let blocks = &mut *arena.blocks.lock();
        let id = central.refill(arena, blocks, arena.padded(bytes))?;
        Ok(arena.allocate(blocks, id, bytes))
    }

    #[cold]
    fn out_of_memory(&self, requested_bytes: u64, device_full: bool) -> Error {
        let Report { live_bytes, largest_free_bytes, limit_bytes, .. } = self.report();
        Error::OutOfMemory {
            requested_bytes,
            live_bytes,
            largest_free_bytes,
            limit_bytes,
            device_full,
            holders: if device_full { describe(&self.party.holdings()) } else { String::new() },
        }
    }

    /// Runs `work` on the idle blocks and the arenas while nothing can change.
    fn frozen<T>(&self, work: impl FnOnce(&Fit<B::Handle>, &Locked<'_, B>) -> T) -> T {
        let central = self.central.lock();
        let arenas: Vec<_> = central.arenas.iter().map(|arena| arena.blocks.lock()).collect();
        work(&central.idle, &arenas)
    }

    fn stats(&self) -> Option<Stats> {
        self.upstream.counting.is_on().then(|| *self.upstream.stats.lock())
    }

    fn report(&self) -> Report {
        self.frozen(|idle, arenas| {
            let fits = arenas.iter().map(|blocks| &blocks.fit).chain([idle]);
            let mut free: Vec<_> =
                fits.flat_map(|fit| fit.free_blocks().map(|id| fit[id])).collect();
            free.sort_unstable();
            let total = |spans: &[Span<B::Handle>]| spans.iter().map(|span| span.len).sum();
            let joined = free.chunk_by(|below, above| below.end() == above.start);
            Report {
                mapped_bytes: self.upstream.mapped_bytes(),
                free_bytes: total(&free),
                live_bytes: buffers(arenas).map(|span| span.len).sum(),
                live_buffers: buffers(arenas).count() as u64,
                peak_bytes: self.stats().map(|stats| stats.peak_bytes),
                limit_bytes: self.upstream.limit,
                largest_free_bytes: joined.map(total).max().unwrap_or(0),
            }
        })
    }
}

impl<B: Backend> Drop for PoolInner<B> {
    fn drop(&mut self) {
        let mut live: Vec<_> = self.frozen(|_, arenas| buffers(arenas).collect());
        if live.is_empty() {
            return;
        }
        live.sort_by_key(|span| std::cmp::Reverse(span.len));
        let describe = |span: &Span<_>| match self.upstream.address(span.start) {
            Some(address) => format!("{} at {address:#x}", Bytes(span.len)),
            None => Bytes(span.len).to_string(),
        };
        log::warn!(
            "a pool was dropped with {} in {} live buffer(s); the largest: {}",
            Bytes(live.iter().map(|span| span.len).sum()),
            live.len(),
            live.iter().take(LEAKS_LISTED).map(describe).collect::<Vec<_>>().join(", ")
        );
    }
}

impl<B: Backend> Clone for Pool<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<B: Backend> fmt::Debug for Pool<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pool").field(&self.report()).finish()
    }
}
