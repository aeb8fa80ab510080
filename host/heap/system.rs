//! One MemSys, on either back end.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};
use memsys_kernels::layout::{
    ABI_VERSION, Binding, Config, ErrorLog, Failure, MemInfo, PAGE, SEGMENT, SEGMENT_PAGES, State,
};
use memsys_kernels::page::Record;
use parking_lot::Mutex;

use super::Options;
use super::backend::{Control, Machine, Queue};
use super::destructors::DestructorTable;
use super::helper::Helper;
use super::mailbox::HostMailbox;
use super::snapshot;
use super::storage::Storage;
use super::watchdog::LONGEST_PAUSE;
use crate::error::{Cause, Error, Fault, OutOfMemory, Result};
use crate::report::Census;
use crate::report::{Counter, Report, Stats};
use crate::settings::Delay;
use crate::share::{Headroom, Party, describe};

/// The threads of a control kernel that walks the heap.
const WALKERS: u32 = 8192;

/// A piece that held no block when it was looked at.
#[derive(PartialEq)]
pub(crate) struct EmptyPiece {
    pub(crate) segments: Range<u64>,
    /// A digest of its records, which most uses of it change.
    digest: u64,
}

/// Kernels must have ended before this is dropped.
pub(crate) struct System {
    config: Config,
    starts_counting: bool,
    storage: Storage,
    mailbox: Arc<HostMailbox>,
    pub(crate) destructors: DestructorTable,
    /// Held while the mailbox's result area is in use. It keeps a failure that a fault hid.
    unreported: Mutex<Option<Error>>,
    /// Held by a trim, since the mailbox has room for one retired piece, and by a reset.
    trimming: Mutex<()>,
    /// The most pages that had been used when a trim or a reset wiped the traces.
    touched_bytes: AtomicU64,
    /// Whether it has been grown to its working size. It orders nothing.
    is_prepared: AtomicBool,
    pub(crate) party: Party,
    pub(crate) release_after: Delay,
    pub(crate) headroom: Headroom,
}

impl System {
    /// Gets the memory. [`start`](Self::start) must follow.
    pub(crate) fn new(machine: &dyn Machine, options: Options) -> Result<Self> {
        let (device, total) = (machine.shared_device(), machine.total_memory()?);
        let (settings, party) = (options.resolve(device, total)?, Party::new(device));
        let mailbox = Arc::new(machine.mailbox()?);
        let storage = Storage::new(machine, settings.shape, &mailbox, settings.timeout, party)?;
        let destructors = DestructorTable::new(machine)?;
        let config = Config {
            abi_version: ABI_VERSION,
            binding: storage.plan.binding(
                storage.address,
                machine.multiprocessors()?,
                settings.checked,
            ),
            mailbox: mailbox.device_address,
            pages: storage.plan.pages,
            limit: storage.plan.limit,
            growth_timeout: (settings.timeout + LONGEST_PAUSE).as_nanos() as u64,
            destructors: destructors.address(),
            reserved: Zeroable::zeroed(),
        };
        let (unreported, trimming, touched_bytes, is_prepared) = Default::default();
        Ok(Self {
            config,
            starts_counting: settings.stats,
            storage,
            mailbox,
            destructors,
            unreported,
            trimming,
            touched_bytes,
            is_prepared,
            party,
            release_after: settings.release_after,
            headroom: Headroom::new(party, settings.headroom, total),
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
            self.destructors.start(queue)?;
            queue.write(address, bytemuck::bytes_of(&state))?;
            queue.run(Control::Set, 1, [address, 0, 0])?;
            queue.run(Control::Rebuild, WALKERS, [0; 3])
        }
    }

    /// Grows the heap to its working size for the first module that `allocates`, and waits for that.
    pub(crate) fn prepare_for_kernels(
        &self,
        queue: &dyn Queue,
        allocates: impl FnOnce() -> bool,
    ) -> Result<()> {
        if self.is_prepared.load(Relaxed) || !allocates() {
            return Ok(());
        }
        let wish = self.working_segments().saturating_sub(self.mapped_segments());
        if self.is_prepared.swap(true, Relaxed) || wish == 0 {
            return Ok(());
        }
        // SAFETY: it is safe beside any other kernel.
        unsafe { queue.run(Control::Grow, 1, [wish, 0, 0]) }?;
        queue.wait()
    }

    pub(crate) fn mapped_segments(&self) -> u64 {
        self.storage.initial_pages / u64::from(SEGMENT_PAGES) + self.trimmable_bytes() / SEGMENT
    }

    pub(crate) fn working_segments(&self) -> u64 {
        self.storage.working_segments
    }

    /// See [`Storage::abandon_buffer`].
    pub(crate) fn abandon_buffer(&mut self) {
        self.storage.abandon_buffer();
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

    fn records(&self, queue: &dyn Queue, state: &State) -> Result<Vec<Record>> {
        let mut records =
            vec![Record::zeroed(); state.growth.frontier.min(self.config.pages) as usize];
        let address = self.storage.address + self.storage.plan.records;
        // SAFETY: the records below the frontier stay mapped.
        unsafe { queue.read(address, bytemuck::cast_slice_mut(&mut records)) }?;
        Ok(records)
    }

    fn census(&self, queue: &dyn Queue, state: &State) -> Result<Census> {
        Ok(self.count(&self.records(queue, state)?))
    }

    fn count(&self, records: &[Record]) -> Census {
        let mut census = Census::of(records);
        census.touched_bytes =
            census.touched_bytes.max(self.touched_bytes.fetch_max(census.touched_bytes, Relaxed));
        census
    }

    pub(crate) fn report(&self, queue: &dyn Queue) -> Result<Report> {
        let state = self.state(queue)?;
        let census = self.census(queue, &state)?;
        let measured = counting(&state).then(|| Stats::new(&state, census.live_bytes).peak_bytes);
        Ok(self.describe(census, measured))
    }

    fn describe(&self, census: Census, measured_peak: Option<u64>) -> Report {
        Report {
            kind: self.storage.kind,
            mapped_bytes: self.storage.mapped_bytes(),
            limit_bytes: self.storage.limit_bytes,
            live_bytes: census.live_bytes,
            peak_bytes: measured_peak.unwrap_or(census.touched_bytes),
            peak_is_bound: measured_peak.is_none(),
            largest_free_bytes: census.largest_free_bytes,
            fragmentation: census.fragmentation(),
            classes: census.classes.into_values().collect(),
        }
    }

    /// See [`DestructorTable::run_waiting`].
    pub(crate) fn run_waiting_destructors(
        &self,
        queue: &dyn Queue,
        drain: impl Fn(u64) -> Result<bool>,
    ) -> Result<()> {
        self.destructors.run_waiting(queue, &self.mailbox, drain)
    }

    /// The error for a `crash` that has taken the context: once, any panic or failed request.
    pub(crate) fn explain(&self, crash: crate::driver::Error) -> Error {
        let out_of_memory = self.mailbox.take_failure().map(|failure| {
            let (size, cause) = (failure.amount(), failure.cause().into());
            let (heap, crash) = (self.describe(Census::default(), None), Some(crash.clone()));
            OutOfMemory { failures: 1, size, cause, heap, crash, holders: String::new() }
        });
        Error::of_crash(crash, out_of_memory, self.mailbox.take_panic())
    }

    /// Reports, once, what kernels have recorded so far. It uses the queue only if there is any.
    pub(crate) fn take_errors(&self, queue: &dyn Queue) -> Result<()> {
        let mut unreported = self.unreported.lock();
        if let Some(error) = unreported.take() {
            return Err(error);
        }
        if !self.mailbox.has_errors() {
            return Ok(());
        }
        // SAFETY: the result area has room, and is ours while the lock is held.
        unsafe { queue.run(Control::TakeErrors, 1, [self.mailbox.result_address(), 0, 0]) }?;
        queue.wait()?;
        let log: ErrorLog = bytemuck::cast(self.mailbox.result::<6>());
        if log.failure != 0 {
            self.storage.helper.iter().for_each(Helper::forgive_stall);
            let (failure, failures) = (Failure(log.failure), log.failures.max(1));
            let (size, cause) = (failure.amount(), failure.cause().into());
            let mut holders = String::new();
            if cause == Cause::DeviceFull {
                self.undo_top_ups(queue)?;
                self.headroom.note_failure();
                holders = describe(&self.party.holdings());
            }
            let heap = self.report(queue)?;
            let error = OutOfMemory { failures, size, cause, heap, crash: None, holders };
            *unreported = Some(Error::OutOfMemory(Box::new(error)));
        }
        Fault::from_device(&log).map(Error::Fault).or_else(|| unreported.take()).map_or(Ok(()), Err)
    }

    /// Once the device is full, gives back what was mapped in the hope of completing a run, if it is empty.
    fn undo_top_ups(&self, queue: &dyn Queue) -> Result<()> {
        let helper = self.storage.helper.as_ref();
        let Some(helper) = helper.filter(|_| self.storage.sizes.topped_up.swap(false, Relaxed))
        else {
            return Ok(());
        };
        let firsts = helper.space().top_ups();
        self.report(queue)?;
        self.retire(queue, |piece| firsts.contains(&piece.start)).map(drop)
    }

    /// Returns empty pieces to the machine, and says how many bytes that was. It waits for no
    /// other queue.
    pub(crate) fn trim(&self, queue: &dyn Queue) -> Result<u64> {
        if self.storage.helper.is_some() {
            self.report(queue)?;
        }
        self.retire(queue, |_| true)
    }

    /// Like [`trim`](Self::trim), for the `chosen` pieces. A report or a look must have come first,
    /// since this wipes the traces of the peak.
    pub(crate) fn retire(
        &self,
        queue: &dyn Queue,
        chosen: impl Fn(&Range<u64>) -> bool,
    ) -> Result<u64> {
        let Some(helper) = &self.storage.helper else { return Ok(0) };
        let _trimming = self.trimming.lock();
        let (pieces, before) = {
            let space = helper.space();
            (space.trimmable(self.mailbox.pending_grant()), space.trimmed_bytes)
        };
        let mut after = before;
        for piece in pieces.into_iter().filter(chosen) {
            let segments = piece.end - piece.start;
            // SAFETY: the device has taken these segments in, and the last piece has been collected.
            unsafe { queue.run(Control::Retire, segments as u32, [piece.start, segments, 0]) }?;
            queue.wait()?;
            // This unmaps the piece, unless the helper has done so to make room.
            after = helper.space().trimmed_bytes;
        }
        Ok(after - before)
    }

    /// The pieces that a trim would take now. It runs no kernel.
    pub(crate) fn empty_pieces(&self, queue: &dyn Queue) -> Result<Vec<EmptyPiece>> {
        let helper = self.storage.helper.as_ref().filter(|_| self.trimmable_bytes() > 0);
        let Some(helper) = helper else { return Ok(Vec::new()) };
        let pieces = helper.space().trimmable(self.mailbox.pending_grant());
        let records = self.records(queue, &self.state(queue)?)?;
        self.count(&records);
        let if_empty = |segments: Range<u64>| {
            let page = |segment| segment as usize * SEGMENT_PAGES as usize;
            let records = records.get(page(segments.start)..page(segments.end))?;
            let mix = |sum: u64, it: &Record| {
                sum.wrapping_mul(31).wrapping_add(bytemuck::cast(it.header))
            };
            let is_empty = records.iter().all(|record| record.header.count() == 0);
            is_empty.then(|| EmptyPiece { segments, digest: records.iter().fold(0, mix) })
        };
        Ok(pieces.into_iter().filter_map(if_empty).collect())
    }

    pub(crate) fn mapped_bytes(&self) -> u64 {
        self.storage.mapped_bytes()
    }

    /// The most that a trim could give back, tables aside.
    pub(crate) fn trimmable_bytes(&self) -> u64 {
        self.storage.sizes.granted.load(Relaxed)
    }

    /// See [`Headroom::before_launch`].
    pub(crate) fn before_launch(&self, free: impl FnOnce() -> Option<u64>) {
        let room = self.storage.limit_bytes.saturating_sub(self.mapped_bytes());
        self.headroom.before_launch(room, self.storage.sizes.grown.load(Relaxed), free);
    }

    /// Whether [`take_errors`](Self::take_errors) has anything to report, or is reporting it.
    pub(crate) fn has_errors(&self) -> bool {
        self.mailbox.has_errors() || self.unreported.try_lock().is_none_or(|it| it.is_some())
    }

    /// Empties the heap.
    ///
    /// # Safety
    /// No block may be used again, and no kernel on another queue may use the heap meanwhile.
    pub(crate) unsafe fn reset(&self, queue: &dyn Queue) -> Result<()> {
        let lists = self.storage.plan.lists();
        self.report(queue)?;
        // Another thread may trim unasked, and its kernel must not meet these.
        let _trimming = self.trimming.lock();
        // SAFETY: the hints and the index are always mapped, and the caller has the heap alone.
        unsafe {
            queue.zero(self.storage.address + lists.start, lists.end - lists.start)?;
            queue.run(Control::Rebuild, WALKERS, [0; 3])?;
        }
        queue.wait()
    }

    /// Fails if the heap breaks an invariant. No kernel may be using it, or one may seem broken.
    pub(crate) fn validate(&self, queue: &dyn Queue) -> Result<()> {
        // Another thread may trim unasked.
        let _trimming = self.trimming.lock();
        let frontier = self.state(queue)?.growth.frontier.min(self.config.pages);
        let granted = self.storage.helper.iter();
        let granted = granted.flat_map(|it| it.space().trimmable(self.mailbox.pending_grant()));
        let page = |segment| segment * u64::from(SEGMENT_PAGES);
        let mut mapped: Vec<_> = granted.map(|it| page(it.start)..page(it.end)).collect();
        mapped.push(0..self.storage.initial_pages);
        // SAFETY: records stay mapped, and so do these pieces while no trim can run.
        unsafe { snapshot::validate(queue, &self.storage.plan, self.binding(), frontier, &mapped) }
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
                && self.read::<Record>(queue, record)?.header.covered_bytes() > 0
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

/// Runs `scope` between two calls of `report`, and fails if the second has more blocks.
pub(crate) fn leak_check<T>(
    report: impl Fn() -> Result<Report>,
    scope: impl FnOnce() -> T,
) -> Result<T> {
    let before = report()?;
    let result = scope();
    let leaks = report()?.leaks_since(&before);
    if leaks.sizes.is_empty() { Ok(result) } else { Err(Error::Leak(leaks)) }
}

fn counting(state: &State) -> bool {
    state.shards[0].enabled != 0
}
