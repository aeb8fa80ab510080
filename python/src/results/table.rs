//! A table of rows in device memory. `python/memsys/_numba_results.py` is the device's side.
//!
//! It is rows of 64-bit words, zero at first. The first is the header, in which kernels say what
//! went wrong. Each later one is a slot: a lock, then numba's array struct (MemInfo, parent, items,
//! item size, data, shape, strides), which owns one reference.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use memsys::cuda::{Grid, Stream, args};
use memsys::internal::ragged::Rows;
use memsys::{Module, Result};
use parking_lot::Mutex;

use super::store::{Memory, Store};
use crate::array::Owner;
use crate::error::WaitsOnDrop;
use crate::heap::Heap;

const MEMINFO: usize = 1;
const DATA: usize = 5;
const SHAPE: usize = 6;

/// The header's words. The last two are a slot's number plus one, or zero.
const HAS_BAD_INDEX: usize = 0;
const BAD_INDEX: usize = 1;
const STUCK: usize = 2;
const OVERFLOW: usize = 3;
const SURROGATE: usize = 4;

/// The slots that the host reads at a time.
pub(super) const PAGE: usize = 4096;

/// What a kernel could not do.
pub(super) enum Complaint {
    /// It gave up waiting for a slot.
    Stuck,
    /// It used this index.
    Index(i64),
    /// It had a number for this slot that does not fit the dtype.
    Overflow(i64),
    /// It had a string for this slot that UTF-8 cannot encode.
    Surrogate(i64),
}

pub(super) struct Table {
    pub(super) heap: Heap,
    pub(super) len: usize,
    pub(super) ndim: usize,
    memory: Memory,
    /// The module of the last kernel that could store a row. With none, all slots are empty.
    module: Mutex<Option<Module>>,
    /// The launches whose end the store does not know, such as those in a graph.
    ///
    /// This and the next are relaxed: a user orders a launch and a read by other means.
    unmarked: AtomicUsize,
    /// Whether another library has had a row, which it may use on any stream.
    has_shared_rows: Arc<AtomicBool>,
    /// Set once its zeroing is known to have ended.
    zeroed: OnceLock<()>,
}

impl Table {
    pub(super) fn new(heap: Heap, len: usize, ndim: usize) -> Result<Self> {
        let store = heap.store()?;
        let memory = store.allocate((8 * (SHAPE + 2 * ndim) * (len + 1)) as u64)?;
        memory.zero()?;
        let (module, unmarked, has_shared_rows, zeroed) = Default::default();
        Ok(Self { heap, len, ndim, memory, module, unmarked, has_shared_rows, zeroed })
    }

    /// A kernel may be on a stream that does not wait for the store's. By the time of its launch
    /// the zeroing has mostly ended.
    pub(super) fn wait_for_zeroing(&self) -> Result<()> {
        if self.zeroed.get().is_none() {
            self.store().stream.synchronize()?;
            self.zeroed.get_or_init(|| ());
        }
        Ok(())
    }

    pub(super) fn store(&self) -> &Arc<Store> {
        &self.memory.store
    }

    /// The words of a slot.
    fn width(&self) -> usize {
        SHAPE + 2 * self.ndim
    }

    fn address_of(&self, slot: usize, word: usize) -> u64 {
        self.memory.address + 8 * ((slot + 1) * self.width() + word) as u64
    }

    /// Its arrays, as a packer takes them.
    pub(super) fn rows(&self, element: u64) -> Rows {
        let (stride, count) = (8 * self.width() as u64, self.len as u64);
        Rows::of_arrays(self.address_of(0, DATA), stride, count, self.ndim as u64, element)
    }

    /// Its address, for one launch of a kernel of `module`.
    pub(super) fn lend(&self, module: Module) -> u64 {
        *self.module.lock() = Some(module);
        self.unmarked.fetch_add(1, Ordering::Relaxed);
        self.memory.address
    }

    /// Follows a `lend`, once the launch is queued. Without it, waits are for the whole context.
    pub(super) fn mark_launch(&self, stream: &Stream) {
        if self.store().mark_launch(stream).unwrap_or(false) {
            let fewer = |count: usize| count.checked_sub(1);
            _ = self.unmarked.fetch_update(Ordering::Relaxed, Ordering::Relaxed, fewer);
        }
    }

    /// Whether a kernel may write to it with no word to the host.
    pub(super) fn is_untracked(&self) -> bool {
        self.unmarked.load(Ordering::Relaxed) > 0
    }

    fn wait(&self, for_the_context: bool) -> Result<()> {
        match for_the_context {
            true => Ok(self.store().context().synchronize()?),
            false => self.store().wait_for_launches(),
        }
    }

    /// Waits for all that may write to it or to its rows, and reports a failed allocation.
    pub(super) fn wait_for_writers(&self) -> Result<()> {
        let waited = self.wait(self.is_untracked() || self.has_shared_rows.load(Ordering::Relaxed));
        // After a crash, this says if memory ran out first.
        self.heap.runtime.poll()?;
        waited
    }

    /// One thing that went wrong in the kernels, which have ended. Only `Stuck` is told twice.
    pub(super) fn take_complaint(&self) -> Result<Option<Complaint>> {
        // SAFETY: the header is as wide as a slot.
        let mut header = unsafe { self.store().words(self.memory.address, SURROGATE + 1) }?;
        let mut take = |word: usize| std::mem::take(&mut header[word]);
        let complaint = if take(STUCK) != 0 {
            return Ok(Some(Complaint::Stuck));
        } else if take(HAS_BAD_INDEX) != 0 {
            Complaint::Index(take(BAD_INDEX))
        } else if let slot @ 1.. = take(OVERFLOW) {
            Complaint::Overflow(slot - 1)
        } else if let slot @ 1.. = take(SURROGATE) {
            Complaint::Surrogate(slot - 1)
        } else {
            return Ok(None);
        };
        self.memory.write(&header)?;
        Ok(Some(complaint))
    }

    fn slots(&self, first: usize, count: usize) -> Result<Vec<i64>> {
        assert!(first + count <= self.len);
        // SAFETY: they lie in the table.
        unsafe { self.store().words(self.address_of(first, 0), count * self.width()) }
    }

    /// Whether slot `at` still holds what `page` has for it. The page's reference keeps the address
    /// from being that of a newer array.
    pub(super) fn agrees_with(&self, page: &Page, at: usize) -> Result<bool> {
        Ok(self.slots(at, 1)?[MEMINFO..] == page.slot(at)[MEMINFO..])
    }

    /// The page that has slot `at`.
    ///
    /// # Safety
    /// No kernel may be writing to the table.
    pub(super) unsafe fn page(&self, at: usize) -> Result<Page> {
        let (first, width) = (at - at % PAGE, self.width());
        let words = self.slots(first, PAGE.min(self.len - first))?;
        let meminfos: Vec<_> = words.chunks(width).map(|slot| slot[MEMINFO]).collect();
        let column = self.store().allocate_alone(size_of_val(&*meminfos) as u64)?;
        column.write(&meminfos)?;
        let is_shared = self.has_shared_rows.clone();
        let mut page = Page { words, width, column, module: None, is_shared };
        let module = self.module.lock().clone();
        if let Some(module) = module {
            // SAFETY: the table owns each, and no kernel is running that could replace one.
            unsafe { page.references().each(&module, "memsys_incref") }?;
            page.module = Some(module);
        }
        Ok(page)
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        let Some(module) = self.module.get_mut().take() else { return };
        let (first, stride) = (self.address_of(0, MEMINFO), 8 * self.width() as u64);
        let slots = References { first, stride, count: self.len as u64, store: self.store() };
        // SAFETY: this is their last use.
        let release = |()| unsafe { slots.each(&module, "memsys_decref") };
        // If it fails, the context is lost and the heap with it.
        if self.wait(self.is_untracked()).and_then(release).is_err() {
            self.memory.share();
        }
    }
}

/// Up to [`PAGE`] slots at one moment, with references of their own, so that later kernels can
/// overwrite the table's.
pub(super) struct Page {
    words: Vec<i64>,
    width: usize,
    column: Memory,
    /// With none, it has no references.
    module: Option<Module>,
    is_shared: Arc<AtomicBool>,
}

/// An array in a slot. Its strides are `None` if it has no memory.
pub(super) struct Slot<'a> {
    pub(super) data: u64,
    pub(super) shape: &'a [i64],
    pub(super) strides: Option<&'a [i64]>,
}

impl Page {
    fn slot(&self, at: usize) -> &[i64] {
        &self.words[at % PAGE * self.width..][..self.width]
    }

    /// What the table's slot `at` held.
    pub(super) fn array(&self, at: usize) -> Slot<'_> {
        let slot = self.slot(at);
        let (shape, strides) = slot[SHAPE..].split_at((self.width - SHAPE) / 2);
        Slot { data: slot[DATA] as u64, shape, strides: (slot[MEMINFO] != 0).then_some(strides) }
    }

    fn references(&self) -> References<'_> {
        let count = (self.words.len() / self.width) as u64;
        References { first: self.column.address, stride: 8, count, store: &self.column.store }
    }
}

impl Owner for WaitsOnDrop<Page> {
    fn share(&self) {
        self.is_shared.store(true, Ordering::Relaxed);
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        let Some(module) = &self.module else { return };
        // If either fails, the context is lost and the heap with it.
        let context = self.column.store.context();
        if !self.is_shared.load(Ordering::Relaxed) || context.synchronize().is_ok() {
            // SAFETY: this is their last use. A kernel that has a row from a table counts it.
            drop(unsafe { self.references().each(module, "memsys_decref") });
        }
    }
}

/// A column of MemInfo pointers on the device, each of which is null or owns a reference.
struct References<'a> {
    first: u64,
    stride: u64,
    count: u64,
    store: &'a Store,
}

impl References<'_> {
    /// Runs a kernel of `each.ptx`, and waits for it.
    ///
    /// # Safety
    /// The references must be owned before an incref, and are given up by a decref.
    unsafe fn each(&self, module: &Module, kernel: &str) -> Result<()> {
        let (grid, stream) = (Grid::covering(self.count as u32), &self.store.stream);
        // SAFETY: the column is device memory, and holds null or live pointers.
        unsafe {
            module.function(kernel)?.launch(
                grid,
                stream,
                args![self.first, self.stride, self.count],
            )
        }?;
        Ok(stream.synchronize()?)
    }
}
