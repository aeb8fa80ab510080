//! Packing a table of rows into offsets and values, in stream order.
//!
//! Each call only queues kernels. It waits for nothing and allocates nothing, so it can be captured
//! in a graph.

use std::iter::successors;
use std::num::NonZeroU64;

use bytemuck::Zeroable;
pub use memsys_kernels::ragged::Extents;
use memsys_kernels::ragged::{BATCH, CUT_THREADS, Job, Kernel, RADIX, SPAN, Table};

use super::RAGGED_PTX;
use crate::driver::{AsStream, Context, Grid, RawModule, args};
use crate::error::Result;

/// A larger launch could wrap a thread's 32-bit index.
const MOST_THREADS: u64 = 1 << 31;

/// The fewest threads to a row, since a long row may lie among short ones.
const ROW_THREADS: u64 = 4;

/// Where a table of rows is on the device, and what its offsets count.
#[derive(Clone, Copy, Debug)]
pub struct Rows(Table);

impl Rows {
    /// `count` MemInfo pointers at `table`. A row is as many whole items as its MemInfo's size
    /// holds, and null is an empty one.
    pub fn of_meminfos(table: u64, count: u64, item_bytes: NonZeroU64) -> Self {
        let item = item_bytes.get();
        Self(Table { first: table, stride: 8, count, ndim: 0, element: item, axes: 0, item })
    }

    /// `count` records of 64-bit words, `stride` bytes apart. Each is an array's address, its shape,
    /// and its strides in bytes. The offsets count elements, of `element` bytes.
    pub fn of_arrays(first: u64, stride: u64, count: u64, ndim: u64, element: u64) -> Self {
        assert!(ndim > 0 && element > 0);
        Self(Table { first, stride, count, ndim, element, axes: ndim, item: element })
    }

    /// The same arrays, with offsets that count along the first axis. Each must have `item_bytes`
    /// for a step along it, or no steps.
    pub fn by_first_axis(self, item_bytes: u64) -> Self {
        Self(Table { axes: 1, item: item_bytes, ..self.0 })
    }

    /// How many there are.
    pub fn count(&self) -> u64 {
        self.0.count
    }

    fn job(&self) -> Job {
        Job { table: self.0, ..Job::zeroed() }
    }

    fn offsets(&self, offsets: u64) -> Vec<Launch> {
        let (count, job) = (self.count(), Job { offsets, ..self.job() });
        let shifts = successors(Some(0), |shift| Some(shift + u64::from(RADIX.ilog2())));
        let shifts: Vec<_> = shifts.take_while(|&shift| shift < 64 && count >> shift > 1).collect();
        let sums = shifts.iter().map(|&shift| {
            Launch(Kernel::Sum, (count >> shift).div_ceil(RADIX), Job { shift, ..job })
        });
        let spreads = shifts.iter().rev().filter(|&shift| count >> shift > RADIX);
        let spreads =
            spreads.map(|&shift| Launch(Kernel::Spread, count >> shift, Job { shift, ..job }));
        [Launch(Kernel::Lengths, count + 1, job)].into_iter().chain(sums).chain(spreads).collect()
    }

    fn gather(&self, offsets: u64, values: u64, capacity: u64) -> Option<Launch> {
        let Table { count, element, item, .. } = self.0;
        let (kernel, unit) = match (element | values).trailing_zeros() {
            0 => (Kernel::Gather1, 1),
            1 => (Kernel::Gather2, 2),
            2 => (Kernel::Gather4, 4),
            3 => (Kernel::Gather8, 8),
            _ => (Kernel::Gather16, 16),
        };
        // No memory is as large as this, and the kernel's products then fit.
        let capacity = capacity.min((1u64 << 60).checked_div(item)?);
        let units = capacity * (item / unit);
        // A row of the mean length takes one batch.
        let threads = units.checked_div(count)?.div_ceil(BATCH).clamp(ROW_THREADS, CUT_THREADS);
        let shift = threads.next_power_of_two().ilog2().into();
        let tasks = units.div_ceil(SPAN) * CUT_THREADS + (count << shift);
        let job = Job { offsets, out: values, capacity, shift, ..self.job() };
        (units > 0).then_some(Launch(kernel, tasks, job))
    }
}

/// A kernel, its number of tasks, and its argument.
struct Launch(Kernel, u64, Job);

impl Launch {
    /// The same work in launches of at most `most` tasks, which must be whole blocks.
    fn split(self, most: u64) -> impl Iterator<Item = (Kernel, Grid, Job)> {
        let Self(kernel, tasks, job) = self;
        // A sum has few threads, each with much to load, so they are spread over more SMs.
        let block = if matches!(kernel, Kernel::Sum) { 32 } else { 256 };
        (0..tasks).step_by(most as usize).map(move |task| {
            let threads = (tasks - task).min(most) as u32;
            (kernel, Grid::new(threads.div_ceil(block), block), Job { task, ..job })
        })
    }
}

/// The kernels that pack rows, loaded in one context.
///
/// # Safety
/// For each method, the table and its rows must be device memory as [`Rows`] describes it, and must
/// not change until the last kernel for them has run. The table and each result but the values must
/// be aligned to 8.
#[derive(Debug)]
pub struct Packer(RawModule);

impl Packer {
    /// Loads the kernels, which can wait for the whole device.
    pub fn new(context: &Context) -> Result<Self> {
        let module = RawModule::load(context, RAGGED_PTX.as_bytes())?;
        Kernel::ALL.iter().try_for_each(|kernel| module.function(kernel.name()).map(drop))?;
        Ok(Self(module))
    }

    /// Writes a zero to `offsets`, and then where each row ends, in items.
    ///
    /// # Safety
    /// See [`Packer`]. `offsets` must have room for a `u64` more than there are rows.
    pub unsafe fn offsets(&self, rows: &Rows, offsets: u64, stream: &impl AsStream) -> Result<()> {
        // SAFETY: the caller's promise is what the kernels ask for.
        unsafe { self.queue(rows.offsets(offsets), stream) }
    }

    /// Copies the rows to `values`, one after another. Items past `capacity` are left out.
    ///
    /// # Safety
    /// See [`Packer`]. `offsets` must be those of these rows, and `values` must have the room.
    pub unsafe fn gather(
        &self,
        rows: &Rows,
        offsets: u64,
        values: u64,
        capacity: u64,
        stream: &impl AsStream,
    ) -> Result<()> {
        // SAFETY: as above.
        unsafe { self.queue(rows.gather(offsets, values, capacity), stream) }
    }

    /// Finds the arrays' extents along each axis.
    ///
    /// # Safety
    /// See [`Packer`]. `extents` must be a zeroed [`Extents`] for each axis.
    pub unsafe fn survey(&self, rows: &Rows, extents: u64, stream: &impl AsStream) -> Result<()> {
        let launch = Launch(Kernel::Survey, rows.count(), Job { out: extents, ..rows.job() });
        // SAFETY: as above.
        unsafe { self.queue([launch], stream) }
    }

    /// Writes each array's shape.
    ///
    /// # Safety
    /// See [`Packer`]. `shapes` must have room for a `u64` for each axis of each row.
    pub unsafe fn shapes(&self, rows: &Rows, shapes: u64, stream: &impl AsStream) -> Result<()> {
        let launch = Launch(Kernel::Shapes, rows.count(), Job { out: shapes, ..rows.job() });
        // SAFETY: as above.
        unsafe { self.queue([launch], stream) }
    }

    unsafe fn queue(
        &self,
        launches: impl IntoIterator<Item = Launch>,
        stream: &impl AsStream,
    ) -> Result<()> {
        for (kernel, grid, job) in launches.into_iter().flat_map(|it| it.split(MOST_THREADS)) {
            // SAFETY: each kernel takes one job, for which the caller answers.
            unsafe { self.0.function(kernel.name())?.launch(grid, stream, args![job]) }?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
