//! Each invariant of the heap, broken on purpose.

use std::mem::offset_of;

use memsys::{Error, Options};
use memsys_kernels::Invariant::{self, *};
use memsys_kernels::class::Class;
use memsys_kernels::layout::{BITMAP_BYTES, Binding, PAGE, Shard, State, index_offset};
use memsys_kernels::page::Record;

use crate::blocks::{Block, MIB, Validated, free_all, map, runtime};

const EMPTY: u64 = Class::COUNT as u64;
const ROOT: u64 = 64;
/// The class of 48 bytes, whose 1,365 slots end within a word of the bitmap.
const CLASS: u64 = 6;

/// A heap with a page of each kind, and the addresses of its words.
struct Specimen {
    runtime: Validated,
    binding: Binding,
    /// A page with one block of [`CLASS`].
    small: u64,
    /// The first page of a run of three.
    run: u64,
    empty: u64,
    /// The last page below the frontier.
    last: u64,
}

impl Specimen {
    /// If it can, it grows and is trimmed, which leaves its last page retired.
    fn new(options: Options) -> Self {
        let runtime = runtime(options);
        let hold = |size| map(&runtime, 1, |_| Block::new(size, 0))[0];
        let [run, small] = [3 * PAGE, 48].map(|size| hold(size).unwrap().address);
        free_all(&runtime, hold(40 * MIB).as_slice());
        runtime.trim().unwrap();
        // SAFETY: the state is at that address, and no launch is running.
        let state = unsafe { *(runtime.memsys_pointer() as *const State) };
        let binding = state.config.binding;
        let [run, small] = [run, small].map(|address| (address - binding.data) / PAGE);
        let empty = (1..).find(|page| *page != small && !(run..=run + 3).contains(page)).unwrap();
        Self { runtime, binding, small, run, empty, last: state.growth.frontier - 1 }
    }

    fn state(&self, offset: usize) -> u64 {
        self.binding.state + offset as u64
    }

    fn record(&self, page: u64, offset: usize) -> u64 {
        self.state(self.binding.records as usize + page as usize * size_of::<Record>() + offset)
    }

    fn header(&self, page: u64) -> u64 {
        self.record(page, offset_of!(Record, header))
    }

    fn bitmap(&self, page: u64, slot: u64) -> u64 {
        self.state(self.binding.bitmaps as usize) + page * BITMAP_BYTES + slot / 64 * 8
    }

    fn segment_word(&self, list: u64, page: u64) -> u64 {
        self.record(page / 64 * 64 + list, offset_of!(Record, list_word))
    }

    fn column_word(&self, list: u64, column: u64) -> u64 {
        let rows = u32::from(self.binding.row_mask) + 1;
        self.binding.state + index_offset(rows) + (column * 64 + list) * 8
    }

    /// Changes the word at `address`, expects `invariant` to be named, and puts the word back.
    #[track_caller]
    fn spoil(&self, invariant: Invariant, address: u64, change: impl Fn(u64) -> u64) -> String {
        self.runtime.validate().unwrap();
        let word = address as *mut u64;
        // SAFETY: the word is in the heap's tables, and no launch runs before it is restored.
        let verdict = unsafe {
            let sound = word.replace(change(*word));
            let verdict = self.runtime.validate();
            *word = sound;
            verdict
        };
        match verdict {
            Err(error @ Error::Corrupt(it)) if it.invariant == invariant => error.to_string(),
            other => panic!("{other:?}, and not {invariant:?}"),
        }
    }
}

/// Its last segment is short.
fn fixed() -> Specimen {
    Specimen::new(Options::new().fixed(10 * MIB))
}

#[test]
fn a_count_must_suit_its_tag() {
    let heap = fixed();
    let said = heap.spoil(Count, heap.header(heap.small), |header| header + 1365);
    let page = heap.small;
    assert_eq!(said, format!("the heap is corrupt: the invariant Count is broken at page {page}"));
    heap.spoil(Count, heap.header(heap.run), |header| header + 4);
    heap.spoil(Count, heap.header(heap.empty), |_| 1);
    heap.spoil(Count, heap.header(heap.small), |header| header | 0xff << 32);
}

#[test]
fn a_bitmap_must_agree_with_its_count() {
    let heap = fixed();
    heap.spoil(Bitmap, heap.header(heap.small), |header| header + 1);
    heap.spoil(Bitmap, heap.header(heap.small), |header| header - 1);
    heap.spoil(Bitmap, heap.bitmap(heap.small, 0), |_| 0);
    heap.spoil(Bitmap, heap.bitmap(heap.small, 1364), |word| word | 1 << (1364 % 64));
    heap.spoil(Bitmap, heap.bitmap(heap.small, 1365), |word| word | 1 << (1365 % 64));
    heap.spoil(Bitmap, heap.bitmap(heap.empty, 4095), |_| 1 << 63);
    heap.spoil(Bitmap, heap.bitmap(heap.run + 1, 0), |_| 1);
}

#[test]
fn a_run_must_be_whole() {
    let heap = fixed();
    // Sixteen grains to a page, over four bits for the first.
    for run in [0, 2 << 8, 4 << 8, 3 << 8 | 1, 3 << 8 | 3 << 40, u32::MAX.into()] {
        heap.spoil(Run, heap.record(heap.run, offset_of!(Record, runs)), |_| run);
    }
    for page in [heap.run + 2, heap.empty] {
        heap.spoil(Run, heap.record(page, offset_of!(Record, leftover)), |_| 1);
    }
    for page in heap.run..heap.run + 3 {
        heap.spoil(Run, heap.header(page), |header| header - 1);
    }
    // SAFETY: the header is in the heap's tables.
    let first = unsafe { *(heap.header(heap.run) as *const u64) };
    heap.spoil(Run, heap.header(heap.last), |_| first);
}

#[test]
fn the_index_must_lead_to_all_room() {
    let heap = fixed();
    heap.spoil(Listed, heap.segment_word(EMPTY, heap.empty), |it| it & !(1 << (heap.empty % 64)));
    heap.spoil(Listed, heap.segment_word(CLASS, heap.small), |_| 0);
    assert!(heap.spoil(Reachable, heap.column_word(EMPTY, 1), |_| 0).ends_with("segment 1"));
    assert!(heap.spoil(Reachable, heap.column_word(EMPTY, ROOT), |_| 1).ends_with("column 1"));
    heap.spoil(Reachable, heap.column_word(CLASS, ROOT), |_| 0);
}

#[test]
fn nothing_may_name_a_page_beyond_the_frontier() {
    let heap = fixed();
    heap.spoil(IndexInRange, heap.segment_word(EMPTY, heap.last), |it| it | 2 << (heap.last % 64));
    heap.spoil(IndexInRange, heap.column_word(EMPTY, 0), |word| word | 2);
    heap.spoil(HintInRange, heap.state(size_of::<State>()), |_| heap.last + 2);
    heap.spoil(Frontier, heap.state(offset_of!(State, growth.frontier)), |pages| pages + 1);
}

#[test]
fn host_and_device_must_agree_on_what_is_mapped() {
    let heap = Specimen::new(Options::new());
    // SAFETY: the header is in the heap's tables.
    let retired = unsafe { *(heap.header(heap.last) as *const u64) };
    heap.spoil(Memory, heap.header(heap.last), |header| header - 1);
    heap.spoil(Memory, heap.header(heap.empty), |_| retired);
    heap.spoil(MappedCount, heap.state(offset_of!(State, growth.mapped)), |pages| pages + 64);
    heap.spoil(MappedCount, heap.state(offset_of!(State, config.limit)), |_| 1);
    heap.spoil(Unlocked, heap.state(offset_of!(State, growth.epoch)), |epoch| epoch + 1);
    let copy = offset_of!(State, shards) + offset_of!(Shard, segments);
    heap.spoil(FrontierCopy, heap.state(copy), |segments| segments + 1);
}
