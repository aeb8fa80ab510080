//! One MemSys, on either back end.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use bytemuck::{Pod, Zeroable};
use memsys_kernels::layout::{
    ABI_VERSION, Binding, Config, Failure, MemInfo, PAGE, SEGMENT_PAGES, State, Trouble,
};
use memsys_kernels::page::Record;

use crate::backend::{Control, Machine, Queue};
use crate::helper::{Post, lock};
use crate::report::Census;
use crate::storage::Storage;
use crate::{Counter, Error, Fault, Options, OutOfMemory, Report, Result, Stats};

/// The threads of a control kernel that walks the heap.
const WALKERS: u32 = 8192;

/// Kernels must have ended before this is dropped.
pub(crate) struct System {
    config: Config,
    starts_counting: bool,
    storage: Storage,
    post: Arc<Post>,
    /// Held while the mailbox's result area is in use. It keeps a failure that a fault hid.
    unreported: Mutex<Option<Error>>,
    /// The most pages that had been used when a trim or a reset wiped the traces.
    touched_bytes: AtomicU64,
}

impl System {
    /// Gets the memory. [`start`](Self::start) must follow.
    pub(crate) fn new(machine: &dyn Machine, options: Options) -> Result<Self> {
        let settings = options.resolve(machine.total_memory()?)?;
        let post = Arc::new(machine.post()?);
        let storage = Storage::new(machine, settings.shape, &post)?;
        let config = Config {
            abi_version: ABI_VERSION,
            binding: storage.plan.binding(
                storage.address,
                machine.multiprocessors()?,
                settings.checked,
            ),
            mailbox: post.device_address,
            pages: storage.plan.pages,
            limit: storage.plan.limit,
            patience: settings.timeout.as_nanos() as u64,
            reserved: Zeroable::zeroed(),
        };
        let (unreported, touched_bytes) = Default::default();
        Ok(Self {
            config,
            starts_counting: settings.stats,
            storage,
            post,
            unreported,
            touched_bytes,
        })
    }

    /// Queues the making of an empty heap.
    ///
    /// # Safety
    /// It must be called once, before any other work on the heap.
    pub(crate) unsafe fn start(&self, queue: &dyn Queue) -> Result<()> {
        let Storage { address, plan, initial_pages, .. } = self.storage;
        let mut state = State::zeroed();
        state.config = self.config;
        (state.growth.frontier, state.growth.mapped) = (initial_pages, initial_pages);
        state.shards.iter_mut().for_each(|shard| shard.enabled = self.starts_counting.into());
        // SAFETY: the tables up to the initial records are mapped, and nothing uses them yet.
        unsafe {
            queue.zero(address, plan.records_end(initial_pages.div_ceil(SEGMENT_PAGES.into())))?;
            queue.write(address, bytemuck::bytes_of(&state))?;
            queue.run(Control::Set, 1, [address, 0, 0])?;
            queue.run(Control::Rebuild, WALKERS, [0; 3])
        }
    }

    pub(crate) fn binding(&self) -> Binding {
        self.config.binding
    }

    /// Runs a kernel that takes no arguments and is safe beside any other.
    pub(crate) fn command(&self, queue: &dyn Queue, kernel: Control) -> Result<()> {
        // SAFETY: callers name only such kernels.
        unsafe {
            queue.run(
                kernel,
                if matches!(kernel, Control::CountLive) { WALKERS } else { 1 },
                [0; 3],
            )
        }
    }

    pub(crate) fn enable_stats(&self, queue: &dyn Queue) -> Result<()> {
        self.command(queue, Control::CountLive)?;
        self.command(queue, Control::EnableStats)
    }

    /// Reads a value at `offset` from the state.
    ///
    /// # Safety
    /// That part of the heap must be mapped.
    unsafe fn read<T: Pod>(&self, queue: &dyn Queue, offset: u64) -> Result<T> {
        let mut value = T::zeroed();
        // SAFETY: the caller answers for the range.
        unsafe { queue.read(self.storage.address + offset, bytemuck::bytes_of_mut(&mut value)) }?;
        Ok(value)
    }

    fn state(&self, queue: &dyn Queue) -> Result<State> {
        // SAFETY: the state is always mapped.
        unsafe { self.read(queue, 0) }
    }

    pub(crate) fn stats_enabled(&self, queue: &dyn Queue) -> Result<bool> {
        Ok(counting(&self.state(queue)?))
    }

    fn counters(&self, queue: &dyn Queue) -> Result<State> {
        Some(self.state(queue)?).filter(counting).ok_or(Error::StatsDisabled)
    }

    pub(crate) fn stat(&self, queue: &dyn Queue, counter: Counter) -> Result<u64> {
        Ok(counter.total(&self.counters(queue)?))
    }

    pub(crate) fn stats(&self, queue: &dyn Queue) -> Result<Stats> {
        let state = self.counters(queue)?;
        Ok(Stats::new(&state, self.census(queue, &state)?.live_bytes))
    }

    fn census(&self, queue: &dyn Queue, state: &State) -> Result<Census> {
        let mut records =
            vec![Record::zeroed(); state.growth.frontier.min(self.config.pages) as usize];
        let address = self.storage.address + self.storage.plan.records;
        // SAFETY: the records below the frontier stay mapped.
        unsafe { queue.read(address, bytemuck::cast_slice_mut(&mut records)) }?;
        let mut census = Census::of(&records);
        census.touched_bytes =
            census.touched_bytes.max(self.touched_bytes.fetch_max(census.touched_bytes, Relaxed));
        Ok(census)
    }

    pub(crate) fn report(&self, queue: &dyn Queue) -> Result<Report> {
        let state = self.state(queue)?;
        let census = self.census(queue, &state)?;
        let measured = counting(&state).then(|| Stats::new(&state, census.live_bytes).peak_bytes);
        Ok(Report {
            kind: self.storage.kind,
            mapped_bytes: self.storage.mapped_bytes(),
            limit_bytes: self.storage.limit_bytes,
            live_bytes: census.live_bytes,
            peak_bytes: measured.unwrap_or(census.touched_bytes),
            peak_is_bound: measured.is_none(),
            largest_free_bytes: census.largest_free_bytes,
            fragmentation: census.fragmentation(),
            classes: census.classes.into_values().collect(),
        })
    }

    pub(crate) fn leak_check<T>(&self, queue: &dyn Queue, scope: impl FnOnce() -> T) -> Result<T> {
        let before = self.report(queue)?;
        let result = scope();
        let leaks = self.report(queue)?.leaks_since(&before);
        if leaks.sizes.is_empty() { Ok(result) } else { Err(Error::Leak(leaks)) }
    }

    /// Reports, once, what kernels have recorded so far. It uses the queue only if there is any.
    pub(crate) fn take_trouble(&self, queue: &dyn Queue) -> Result<()> {
        let mut unreported = lock(&self.unreported);
        if let Some(error) = unreported.take() {
            return Err(error);
        }
        if !self.post.has_trouble() {
            return Ok(());
        }
        // SAFETY: the result area has room, and is ours while the lock is held.
        unsafe { queue.run(Control::TakeTrouble, 1, [self.post.result_address(), 0, 0]) }?;
        queue.wait()?;
        let trouble: Trouble = bytemuck::cast(self.post.result::<6>());
        if trouble.failure != 0 {
            let (failure, failures) = (Failure(trouble.failure), trouble.failures.max(1));
            let (size, cause, heap) =
                (failure.amount(), failure.cause().into(), self.report(queue)?);
            *unreported =
                Some(Error::OutOfMemory(Box::new(OutOfMemory { failures, size, cause, heap })));
        }
        Fault::from_device(&trouble)
            .map(Error::Fault)
            .or_else(|| unreported.take())
            .map_or(Ok(()), Err)
    }

    /// Returns empty pieces to the machine, and says how many bytes that was.
    pub(crate) fn trim(&self, queue: &dyn Queue) -> Result<u64> {
        let Some(helper) = &self.storage.helper else { return Ok(0) };
        self.report(queue)?;
        let _result_area = lock(&self.unreported);
        let pieces = {
            let space = helper.space();
            space.trimmable(self.post.pending_grant())
        };
        let mut any = false;
        for piece in pieces {
            let args = [piece.start, piece.end - piece.start, self.post.result_address()];
            // SAFETY: the device has taken these segments in, and the result area is ours.
            unsafe { queue.run(Control::Retire, 1, args) }?;
            queue.wait()?;
            if self.post.result() == [1] {
                helper.space().mark_retired(piece.start);
                any = true;
            }
        }
        if !any {
            return Ok(0);
        }
        // A free that emptied a page may not have cleared its bit in the bitmap yet.
        queue.wait_for_all()?;
        // SAFETY: all kernels have ended since, and the lock kept other trims out.
        Ok(unsafe { helper.space().unmap_retired() })
    }

    /// Empties the heap.
    ///
    /// # Safety
    /// No block may be used again, and no kernel on another queue may use the heap meanwhile.
    pub(crate) unsafe fn reset(&self, queue: &dyn Queue) -> Result<()> {
        let lists = self.storage.plan.lists();
        self.report(queue)?;
        // SAFETY: the hints and the index are always mapped, and the caller has the heap alone.
        unsafe {
            queue.zero(self.storage.address + lists.start, lists.end - lists.start)?;
            queue.run(Control::Rebuild, WALKERS, [0; 3])
        }
    }

    /// The MemInfo at `address`, if that could be a live one.
    pub(crate) fn meminfo(&self, queue: &dyn Queue, address: u64) -> Result<MemInfo> {
        let (plan, offset) = (&self.storage.plan, address.wrapping_sub(self.config.binding.data));
        let record = plan.records + offset / PAGE * size_of::<Record>() as u64;
        // SAFETY: a page below the frontier has a record, and one with live blocks has memory.
        unsafe {
            if address.is_multiple_of(16)
                && offset % PAGE + size_of::<MemInfo>() as u64 <= PAGE
                && offset / PAGE < self.state(queue)?.growth.frontier
                && self.read::<Record>(queue, record)?.header.live_bytes() > 0
            {
                let info: MemInfo = self.read(queue, plan.data + offset)?;
                if info.refct as i64 > 0 {
                    return Ok(info);
                }
            }
        }
        Err(Error::NotAMemInfo(address))
    }

    /// Keeps the heap from growing until the result is dropped, as a stalled host would.
    pub(crate) fn stall_growth(&self) -> impl Sized {
        self.storage.helper.as_ref().map(|helper| helper.space())
    }
}

fn counting(state: &State) -> bool {
    state.shards[0].enabled != 0
}
