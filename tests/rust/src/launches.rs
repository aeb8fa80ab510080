//! Kernels for the tests of indices, arguments, stacks and panics.

use alloc::vec;
use core::hint::black_box;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use memsys_kernels::prelude::*;

/// The line of the `assert!` in `panics`, and of the indexing below it.
pub const ASSERT_LINE: u32 = line!() + 5;

kernel! {
    /// Each thread from `first` on fails an assertion. Each one past `values` fails a bounds check.
    pub fn panics(values: &[u32], first: u64) {
        assert!((thread::index() as u64) < first, "thread {} is not {:?}", thread::index(), "wanted");
        black_box(values[thread::index()]);
    }

    /// Each thread makes a vector of `len` bytes.
    pub fn allocates(len: u64) {
        black_box(vec![1u8; len as usize]);
    }

    /// Each thread sorts a row, by recursion and with no call of the runtime.
    pub fn sorts(rows: PerThread<[u64; 20_000]>) {
        if let Some(row) = rows.into_mine() {
            row.sort_unstable();
        }
    }

    /// Stores each thread's index in its block, its block's, the sizes of both, the count, its
    /// own number and the length of `any`.
    pub fn places(any: &[u8], places: PerThread<[[u32; 3]; 5]>) {
        if let Some(place) = places.into_mine() {
            let (block_size, grid_size) = (thread::block_size(), thread::grid_size());
            let numbers = [thread::count(), thread::index(), any.len()].map(|it| it as u32);
            *place = [thread::in_block(), thread::block(), block_size, grid_size, numbers];
        }
    }

    /// Adds every argument to `sum`, with a weight for each.
    ///
    /// # Safety
    /// `pointer` must lead to a value.
    pub unsafe fn parameters(
        byte: u8,
        slice: &[u16],
        triple: [u32; 3],
        pointer: *const u16,
        float: f32,
        sum: &[AtomicU32],
    ) {
        // SAFETY: the launcher answers for it.
        let first = u32::from(unsafe { *pointer });
        let slice = slice.iter().map(|&value| u32::from(value)).sum();
        let all = [byte.into(), slice, triple[0], triple[1], triple[2], first, float as u32];
        sum[0].fetch_add(all.into_iter().fold(0, |sum, digit| sum * 10 + digit), Relaxed);
    }
}
