//! The kernels of `ragged.ptx`, which pack a table of rows into offsets and values.
//!
//! No thread meets or waits for another, and none needs scratch memory: each step is a launch of its
//! own, and the scan works in place. A launch is 1-D, with a thread for each task or more.
//! None uses the heap.

use core::mem::MaybeUninit;

use bytemuck::{Pod, Zeroable};

use crate::layout::MemInfo;
use crate::sys::{self, Word};

/// The lengths that one thread of the scan adds up.
pub const RADIX: u64 = 32;

/// The gather cuts the values at each multiple of this many units, so that no piece is longer.
pub const SPAN: u64 = 2048;

/// The threads that copy a piece that starts at a cut.
pub const CUT_THREADS: u64 = 32;

/// The units that a thread loads before it stores any, so that their latencies overlap.
pub const BATCH: u64 = 8;

/// A table of rows in device memory.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Table {
    /// The address of the first row's record.
    pub first: u64,
    /// The bytes from one record to the next.
    pub stride: u64,
    /// The rows.
    pub count: u64,
    /// A record is an array's address, then its shape, then its strides in bytes. With no
    /// dimensions, it is the address of a MemInfo or null.
    pub ndim: u64,
    /// The bytes of an element.
    pub element: u64,
    /// The leading axes whose extents multiply to a row's length, in items.
    pub axes: u64,
    /// The bytes of an item: an element, or all that lie along the other axes.
    pub item: u64,
}

/// What the rows have for one axis. It is zero at first.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Extents {
    /// The largest extent of any row.
    pub largest: u64,
    /// The largest of the rows whose first extent is not zero.
    pub most: u64,
    /// The complement of the smallest of those.
    pub not_least: u64,
}

/// The one argument of each kernel, which uses the fields that it names.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Job {
    /// The rows.
    pub table: Table,
    /// The address of a word for each row, and one more.
    pub offsets: u64,
    /// The address of any other result.
    pub out: u64,
    /// The items that `out` has room for.
    pub capacity: u64,
    /// A logarithm to base 2.
    pub shift: u64,
    /// The task of the launch's first thread, since one launch may not have threads for all.
    pub task: u64,
}

macro_rules! kernels {
    ($($(#[$doc:meta])* $variant:ident = $name:ident($body:expr);)*) => {
        /// One of the kernels.
        #[derive(Clone, Copy, Debug)]
        pub enum Kernel {
            $($(#[$doc])* $variant,)*
        }

        #[cfg(not(target_arch = "nvptx64"))]
        impl Kernel {
            /// All of them.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in `ragged.ptx`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($name),)*
                }
            }

            /// Runs it on the calling thread.
            ///
            /// # Safety
            /// The job must be what the kernel asks for.
            pub unsafe fn call(self, job: Job) {
                match self {
                    // SAFETY: the caller answers for the job.
                    $(Self::$variant => unsafe { $body(job) },)*
                }
            }
        }

        $(
            #[cfg(all(target_arch = "nvptx64", feature = "ragged"))]
            #[unsafe(no_mangle)]
            unsafe extern "ptx-kernel" fn $name(job: Job) {
                // SAFETY: the launcher answers for the job.
                unsafe { $body(job) }
            }
        )*
    };
}

kernels! {
    /// Fills an [`Extents`] at `out` for each axis.
    Survey = memsys_ragged_survey(survey);
    /// Writes each row's shape to `out`.
    Shapes = memsys_ragged_shapes(shapes);
    /// Writes a zero to `offsets`, and then each row's length.
    Lengths = memsys_ragged_lengths(lengths);
    /// Takes every `1 << shift`-th length, and gives each [`RADIX`] of them their running sums.
    Sum = memsys_ragged_sum(sum);
    /// Completes those sums, given that the last of each [`RADIX`] is complete.
    Spread = memsys_ragged_spread(spread);
    /// Copies the rows to `out`, with `1 << shift` threads to a row, from 4 to 32.
    Gather1 = memsys_ragged_gather_1(gather::<u8>);
    /// Likewise in units of 2 bytes, of which `out` and an element's size are multiples.
    Gather2 = memsys_ragged_gather_2(gather::<u16>);
    /// Likewise, of 4.
    Gather4 = memsys_ragged_gather_4(gather::<u32>);
    /// Likewise, of 8.
    Gather8 = memsys_ragged_gather_8(gather::<u64>);
    /// Likewise, of 16.
    Gather16 = memsys_ragged_gather_16(gather::<u128>);
}

impl Job {
    /// Runs this thread's task, if it is one of the first `count`.
    #[inline(always)]
    fn run(&self, count: u64, task: impl FnOnce(u64)) {
        let at = self.task + u64::from(sys::thread_index());
        if at < count {
            task(at);
        }
    }
}

/// A loop that is written out, so that an array that it indexes stays in registers.
macro_rules! unrolled {
    ($n:ident in [$($high:literal)*] + $low:tt $body:block) => {
        $(unrolled!($n in $high + $low $body);)*
    };
    ($n:ident in $high:literal + [$($low:literal)*] $body:block) => {
        $({
            let $n: usize = [$high, $low].iter().sum();
            $body
        })*
    };
}

const _: () = assert!(RADIX == 32 && BATCH == 8, "their loops are written out");

/// The place of word `index` from `address`.
#[inline(always)]
fn word(address: u64, index: u64) -> *mut u64 {
    (address + 8 * index) as *mut u64
}

/// A row of a table.
#[derive(Clone, Copy)]
struct Row {
    record: u64,
    ndim: u64,
}

impl Table {
    #[inline(always)]
    fn row(&self, index: u64) -> Row {
        Row { record: self.first + index * self.stride, ndim: self.ndim }
    }
}

/// # Safety
/// For each method, the record must be one of its table's, and an axis one that it has.
impl Row {
    #[inline(always)]
    unsafe fn extent(self, axis: u64) -> u64 {
        // SAFETY: the word lies in the record.
        unsafe { *word(self.record, 1 + axis) }
    }

    /// A negative stride is one that wraps.
    #[inline(always)]
    unsafe fn stride(self, axis: u64) -> u64 {
        // SAFETY: the word lies in the record.
        unsafe { *word(self.record, 1 + self.ndim + axis) }
    }

    /// The address of its first element, and its bytes if it is a MemInfo's.
    #[inline(always)]
    unsafe fn data(self) -> (u64, u64) {
        // SAFETY: the word lies in the record, and a MemInfo that it names is live.
        unsafe {
            match *word(self.record, 0) {
                info if self.ndim == 0 && info != 0 => {
                    let info = info as *const MemInfo;
                    ((*info).data, (*info).size)
                }
                data => (data, 0),
            }
        }
    }

    /// Whether its elements lie side by side, in C order.
    #[inline(always)]
    unsafe fn is_dense(self, element: u64) -> bool {
        let mut expected = element;
        for axis in (0..self.ndim).rev() {
            // SAFETY: it has the axis.
            let (extent, stride) = unsafe { (self.extent(axis), self.stride(axis)) };
            if (extent != 1) & (stride != expected) {
                return false;
            }
            expected = expected.wrapping_mul(extent);
        }
        true
    }

    /// The bytes from its first element to the one that is number `index` in C order.
    #[inline(always)]
    unsafe fn distance(self, mut index: u64, element: u64) -> u64 {
        if self.ndim == 0 {
            return index * element;
        }
        let mut bytes = 0u64;
        // SAFETY: it has each axis.
        unsafe {
            for axis in (1..self.ndim).rev() {
                // A loop with two exits is not unrolled, which would take many registers.
                if index == 0 {
                    break;
                }
                let extent = self.extent(axis).max(1);
                bytes = bytes.wrapping_add((index % extent).wrapping_mul(self.stride(axis)));
                index /= extent;
            }
            bytes.wrapping_add(index.wrapping_mul(self.stride(0)))
        }
    }
}

#[inline(always)]
unsafe fn survey(job @ Job { table, out, .. }: Job) {
    // Relaxed: only the host reads the result, after the kernel. The load spares most atomics.
    let raise = |word: Word, value| {
        if word.load() < value {
            word.max(value);
        }
    };
    // SAFETY: each row has each axis, for which `out` has the three words.
    job.run(table.count, |index| unsafe {
        let row = table.row(index);
        for axis in 0..table.ndim {
            let (extent, field) = (row.extent(axis), |n| Word::at(out + 8 * (3 * axis + n)));
            raise(field(0), extent);
            if row.extent(0) != 0 {
                raise(field(1), extent);
                raise(field(2), !extent);
            }
        }
    });
}

#[inline(always)]
unsafe fn shapes(job @ Job { table, out, .. }: Job) {
    // SAFETY: each row has each axis, for which `out` has a word.
    job.run(table.count, |index| unsafe {
        for axis in 0..table.ndim {
            *word(out, index * table.ndim + axis) = table.row(index).extent(axis);
        }
    });
}

/// Lengths and their sums saturate, so a total that is too large for any memory stays so.
#[inline(always)]
unsafe fn lengths(job @ Job { table, offsets, .. }: Job) {
    // SAFETY: each row has the axes, and `offsets` has the words.
    job.run(table.count + 1, |index| unsafe {
        *word(offsets, index) = match index.checked_sub(1).map(|index| table.row(index)) {
            None => 0,
            Some(row) if table.ndim == 0 => row.data().1 / table.item.max(1),
            Some(row) => (0..table.axes).fold(1, |len, axis| row.extent(axis).saturating_mul(len)),
        }
    });
}

#[inline(always)]
unsafe fn sum(job @ Job { table, offsets, shift, .. }: Job) {
    let (count, place) = (table.count >> shift, |at: u64| word(offsets, (at + 1) << shift));
    // SAFETY: each place below `count` lies in `offsets`, and is one task's.
    job.run(count.div_ceil(RADIX), |group| unsafe {
        let (first, mut total) = (group * RADIX, 0u64);
        let mut lengths = [0; RADIX as usize];
        unrolled!(n in [0 8 16 24] + [0 1 2 3 4 5 6 7] {
            lengths[n] = *place((first + n as u64).min(count - 1));
        });
        unrolled!(n in [0 8 16 24] + [0 1 2 3 4 5 6 7] {
            total = total.saturating_add(lengths[n]);
            if first + (n as u64) < count {
                *place(first + n as u64) = total;
            }
        });
    });
}

#[inline(always)]
unsafe fn spread(job @ Job { table, offsets, shift, .. }: Job) {
    let place = |at: u64| word(offsets, (at + 1) << shift);
    // SAFETY: each place lies in `offsets`. The last of a group is only read, and any other is one
    // task's.
    job.run(table.count >> shift, |at| unsafe {
        if at >= RADIX && at % RADIX != RADIX - 1 {
            *place(at) = (*place(at)).saturating_add(*place(at - at % RADIX - 1));
        }
    });
}

/// A piece runs from a cut or from the start of a row, to the next of either. So a huge row is
/// shared by many warps, and a small one needs no search.
#[inline(always)]
unsafe fn gather<Unit: Copy>(job @ Job { table, offsets, out, capacity, shift, .. }: Job) {
    let per_item = table.item / size_of::<Unit>() as u64;
    // SAFETY: no row is past `table.count`, for which `offsets` has a word.
    let offset = |row| unsafe { *word(offsets, row) };
    // In units. The product fits, since `out` has that many.
    let start = |row| offset(row).min(capacity) * per_item;
    let at_cuts = (capacity * per_item).div_ceil(SPAN) * CUT_THREADS;
    job.run(at_cuts + (table.count << shift), |task| {
        let (row, threads, cut) = match task.checked_sub(at_cuts) {
            Some(task) => (task >> shift, 1 << shift, None),
            None => {
                let cut = task / CUT_THREADS * SPAN;
                (last(table.count, |row| start(row) <= cut), CUT_THREADS, Some(cut))
            }
        };
        let (first, end) = (start(row), start(row + 1));
        let (from, to) = cut.map_or((first, first.next_multiple_of(SPAN)), |cut| (cut, cut + SPAN));
        // `threads` divides `at_cuts`, so the low bits of `task` are the thread's place among them.
        let from = from + (task & (threads - 1)) - first;
        let target = (out as *mut Unit).wrapping_add(first as usize);
        // SAFETY: the row has `end - first` units or more, and `out` has `end`.
        unsafe { copy(table.row(row), table.element, target, from, to.min(end) - first, threads) }
    });
}

/// The last number below `count` that passes, given that zero does and that none does after one
/// that fails. It takes at most 64 steps, each of three tests whose loads overlap.
#[inline(always)]
fn last(count: u64, passes: impl Fn(u64) -> bool) -> u64 {
    let (mut low, mut high) = (0, count);
    while high - low > 1 {
        let quarter = (high - low).div_ceil(4);
        let test = |n: u64| u64::from(passes((low + n * quarter).min(high - 1)));
        low = (low + (test(1) + test(2) + test(3)) * quarter).min(high - 1);
        high = high.min(low + quarter);
    }
    low
}

/// Copies every `step`-th unit of a row, from number `at` to before `end`. A step is 4, 8, 16 or 32.
///
/// # Safety
/// The row and `target` must have `end` units, and a unit's size must divide `element`.
#[inline(always)]
unsafe fn copy<Unit: Copy>(
    row: Row,
    element: u64,
    target: *mut Unit,
    mut at: u64,
    end: u64,
    step: u64,
) {
    let size = size_of::<Unit>() as u64;
    // SAFETY: each access is to a unit below `end`.
    unsafe {
        let (data, is_dense) = (row.data().0, row.is_dense(element));
        if is_dense && data % size == 0 {
            let source = (data as *const Unit).wrapping_add(at as usize);
            // A piece is at most `SPAN` units, so its length fits.
            let (target, len) = (target.wrapping_add(at as usize), end.saturating_sub(at) as i32);
            match step {
                4 => copy_dense::<Unit, 4>(source, target, len),
                8 => copy_dense::<Unit, 8>(source, target, len),
                16 => copy_dense::<Unit, 16>(source, target, len),
                _ => copy_dense::<Unit, 32>(source, target, len),
            }
            return;
        }
        let parts = (element / size).max(1);
        while at < end {
            let (index, part) = if parts == 1 { (at, 0) } else { (at / parts, at % parts) };
            let source = data.wrapping_add(row.distance(index, element)) + part * size;
            *target.add(at as usize) = match source % size {
                0 => (source as *const Unit).read_volatile(),
                _ => (source as *const Unit).read_unaligned(),
            };
            at += step;
        }
    }
}

/// Copies every `STEP`-th of `left` units. A constant step needs no register for each address.
///
/// # Safety
/// Both ranges must have that many.
#[inline(always)]
unsafe fn copy_dense<Unit: Copy, const STEP: usize>(
    mut source: *const Unit,
    mut target: *mut Unit,
    mut left: i32,
) {
    let batch = BATCH as usize * STEP;
    while left > 0 {
        let mut units = [MaybeUninit::uninit(); BATCH as usize];
        // SAFETY: each unit is below `left`, and is stored under the test that it was loaded under.
        unsafe {
            unrolled!(n in 0 + [0 1 2 3 4 5 6 7] {
                if ((n * STEP) as i32) < left {
                    units[n].write(*source.add(n * STEP));
                }
            });
            unrolled!(n in 0 + [0 1 2 3 4 5 6 7] {
                if ((n * STEP) as i32) < left {
                    *target.add(n * STEP) = units[n].assume_init();
                }
            });
        }
        (source, target) = (source.wrapping_add(batch), target.wrapping_add(batch));
        left -= batch as i32;
    }
}
