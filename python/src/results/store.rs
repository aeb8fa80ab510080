//! A context's memory for tables and ragged arrays, and its record of the kernels that use tables.
//!
//! All our work on that memory is on one stream, and the host waits for it before it hands any out.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use memsys::cuda::{Context, Stream};
use memsys::internal::driver::Event;
use memsys::internal::ragged::Packer;
use memsys::internal::{Block, DropInPool};
use memsys::pool::Options;
use memsys::{Result, Size};
use parking_lot::Mutex;

use crate::array::{Array, Element, Owner, compact_strides};
use crate::error::WaitsOnDrop;
use crate::share::with_caches;

/// Freed memory is kept for reuse while it is no more than this part of the device's.
const IDLE_SHARE: u64 = 32;

/// A heap's store, which is made on first use.
#[derive(Clone, Default)]
pub(crate) struct LazyStore(Arc<Mutex<Option<Arc<Store>>>>);

impl LazyStore {
    pub(crate) fn get(&self, stream: Stream) -> Result<Arc<Store>> {
        match &mut *self.0.lock() {
            Some(store) => Ok(store.clone()),
            none => Ok(none.insert(Arc::new(Store::new(stream)?)).clone()),
        }
    }

    /// Gives the idle memory back to the driver.
    pub(crate) fn trim(&self) -> Result<()> {
        let store = self.0.lock().clone();
        store.map_or(Ok(()), |store| store.trim())
    }
}

pub(crate) struct Store {
    pub(crate) stream: Stream,
    /// Not `memsys.pool`'s, whose settings and counters are the user's.
    pool: Arc<DropInPool>,
    most_idle: u64,
    /// The bytes freed since the idle ones were last counted.
    freed: AtomicU64,
    packer: Mutex<Option<Arc<Packer>>>,
    /// The ends of the launches that were given a table. They are not each table's own, since two
    /// tables can hold one array. Nothing waits while this is locked.
    launches: Mutex<VecDeque<Arc<Event>>>,
}

impl Store {
    fn new(stream: Stream) -> Result<Self> {
        let total = stream.context().device().total_memory()?;
        let options = Options::new().initial_size(Size::bytes(0)).max_size(total).stats(false);
        let pool = DropInPool::new(stream.context(), options)?;
        let (freed, packer, launches) = Default::default();
        Ok(Self { stream, pool, most_idle: total / IDLE_SHARE, freed, packer, launches })
    }

    pub(crate) fn context(&self) -> &Context {
        self.stream.context()
    }

    /// `len` bytes of unspecified contents, aligned to 256. On a full device it asks other libraries'
    /// caches, so the caller may hold no lock.
    pub(crate) fn allocate(self: &Arc<Self>, len: u64) -> Result<Memory> {
        with_caches(self.context().device().ordinal(), || self.allocate_alone(len))
    }

    /// The same, asking no cache.
    pub(crate) fn allocate_alone(self: &Arc<Self>, len: u64) -> Result<Memory> {
        let block = self.pool.alloc(len as usize, Some(&self.stream), true)?;
        let (address, is_shared) = (block.address(), false.into());
        Ok(Memory { address, len, block: Some(block), store: self.clone(), is_shared })
    }

    /// The first `count` words at `address`.
    ///
    /// # Safety
    /// They must be device memory.
    pub(crate) unsafe fn words(&self, address: u64, count: usize) -> Result<Vec<i64>> {
        let mut words = vec![0; count];
        if count > 0 {
            // SAFETY: the caller's promise is the same.
            unsafe { self.context().read(address, &mut words, &self.stream) }?;
        }
        Ok(words)
    }

    pub(crate) fn packer(&self) -> Result<Arc<Packer>> {
        match &mut *self.packer.lock() {
            Some(packer) => Ok(packer.clone()),
            none => Ok(none.insert(Arc::new(Packer::new(self.context())?)).clone()),
        }
    }

    /// Notes the end of the launch that was just queued on `stream`, and says whether it could. A
    /// launch that went into a graph has no end.
    pub(crate) fn mark_launch(&self, stream: &Stream) -> Result<bool> {
        if self.context().is_capturing(stream)? {
            return Ok(false);
        }
        let end = Event::new(self.context())?;
        end.record(stream)?;
        let mut launches = self.launches.lock();
        launches.push_back(Arc::new(end));
        while launches.len() > 1 && launches[0].is_done().unwrap_or(false) {
            launches.pop_front();
        }
        Ok(true)
    }

    /// Waits for the launches that were marked.
    pub(crate) fn wait_for_launches(&self) -> Result<()> {
        let launches = self.launches.lock().clone();
        Ok(launches.iter().try_for_each(|end| end.synchronize())?)
    }

    fn trim(&self) -> Result<()> {
        self.pool.drain()?;
        Ok(self.pool.pool().trim().map(drop)?)
    }

    /// Counting takes time, so it waits until much has been freed.
    fn limit_idle(&self, freed: u64) -> Result<()> {
        // Relaxed: it only says when to look.
        if self.freed.fetch_add(freed, Ordering::Relaxed) + freed > self.most_idle / 4 {
            self.freed.store(0, Ordering::Relaxed);
            if self.pool.pool().report().free_bytes > self.most_idle {
                self.trim()?;
            }
        }
        Ok(())
    }
}

/// A block of a [`Store`].
pub(crate) struct Memory {
    /// It is zero if there are no bytes.
    pub(crate) address: u64,
    len: u64,
    block: Option<Block>,
    pub(crate) store: Arc<Store>,
    /// Whether work that we know nothing of may use it.
    is_shared: AtomicBool,
}

impl Memory {
    /// From now on any stream may use it, so its drop waits for the context.
    pub(crate) fn share(&self) {
        // Relaxed: whoever queues such work is ordered before a read or the drop by other means.
        self.is_shared.store(true, Ordering::Relaxed);
    }

    /// It as an array in C order, for which it must have the room.
    pub(crate) fn into_array(self, shape: Vec<i64>, element: Element) -> Array {
        let (data, strides) = (self.address, compact_strides(&shape, element.size));
        let (context, owner) = (self.store.context().clone(), Arc::new(WaitsOnDrop::new(self)));
        Array { data, shape, strides, element, context, owner }
    }

    /// Queues its zeroing.
    pub(crate) fn zero(&self) -> Result<()> {
        let Store { stream, .. } = &*self.store;
        // SAFETY: the range is this block.
        Ok(unsafe { stream.context().zero(self.address, self.len as usize, stream) }?)
    }

    /// Overwrites its start, and waits for that.
    pub(crate) fn write<T: bytemuck::Pod>(&self, values: &[T]) -> Result<()> {
        assert!(size_of_val(values) as u64 <= self.len);
        if !values.is_empty() {
            // SAFETY: the range lies in this block.
            unsafe { self.store.context().write(self.address, values, &self.store.stream) }?;
        }
        Ok(())
    }
}

impl Owner for WaitsOnDrop<Memory> {
    fn share(&self) {
        Memory::share(self);
    }

    fn quiet_stream(&self) -> Option<Stream> {
        (!self.is_shared.load(Ordering::Relaxed)).then(|| self.store.stream.clone())
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // If the wait fails, the pool keeps the block until a later one succeeds.
        if *self.is_shared.get_mut() && self.store.context().synchronize().is_err() {
            return;
        }
        if let Some(block) = self.block.take() {
            // SAFETY: the store has the stream.
            unsafe { block.free_on_its_stream() };
            // If it fails, the memory is only kept for longer.
            drop(self.store.limit_idle(self.len));
        }
    }
}
