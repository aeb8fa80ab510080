//! Workloads in the shape of applications. `docs/performance.md` describes them.

use core::arch::asm;

use memsys_kernels::sys::thread_index;
use memsys_kernels::thread;

use crate::allocators::{Allocator, Memsys};
use crate::bench::{Job, RING_BLOCKS, Sizes, count};
use crate::scatter;

impl Job {
    /// Null on failure, which is counted.
    #[inline(always)]
    unsafe fn take<T>(&self, bytes: u32) -> *mut T {
        // SAFETY: any size may be asked for, and the job has a tally.
        unsafe {
            let block = Memsys::allocate(self, bytes);
            if block.is_null() {
                count!(self, failed, 1);
            }
            block.cast()
        }
    }

    #[inline(always)]
    unsafe fn expect(&self, is_right: bool) {
        if !is_right {
            // SAFETY: the job has a tally.
            unsafe { count!(self, wrong, 1) };
        }
    }
}

/// From 5 to 66, log-uniform.
#[inline(always)]
fn row_length(row: u32) -> u32 {
    Sizes::log_uniform(5, (scatter(row) >> 8) / 100 * 373)
}

#[inline(always)]
fn letter(row: u32, at: u32) -> u8 {
    b'A' + (row.wrapping_add(at) % 26) as u8
}

/// A byte at a time, with four loads in flight, as nvcc compiles such a loop.
#[inline(always)]
unsafe fn copy(to: *mut u8, from: *const u8, len: u32) {
    // SAFETY: the caller answers for both ranges.
    unsafe {
        for at in (0..len as usize & !3).step_by(4) {
            to.add(at).cast::<[u8; 4]>().write(from.add(at).cast::<[u8; 4]>().read());
        }
        for at in len as usize & !3..len as usize {
            to.add(at).write_volatile(from.add(at).read());
        }
    }
}

/// Replaces one block of the thread's ring, or only frees it. A block's first word is its length,
/// and its last names its place.
#[inline(always)]
unsafe fn replace(job: &Job, which: u32, id: Option<u32>) {
    let place = which % RING_BLOCKS * job.threads + thread_index();
    // SAFETY: the table has a ring for each thread, and each block is null or as described.
    unsafe {
        let old = *job.block(place);
        if !old.is_null() {
            job.expect(*old.add(*old as usize - 1) == place);
            Memsys::free(old);
        }
        let words = id.map_or(0, |id| job.sizes.of(id) / 4);
        let new: *mut u32 = if words > 0 { job.take(4 * words) } else { core::ptr::null_mut() };
        *job.block(place) = new;
        if !new.is_null() {
            (*new, *new.add(words as usize - 1)) = (words, place);
        }
    }
}

fn meet_block() {
    // SAFETY: every thread of the block calls it.
    unsafe { asm!("bar.sync 0;", options(nostack)) }
}

kernels! {
    /// Makes `a`, `b = a + "-" + a` and `c = b + a`, and keeps `c` without its first third.
    fn strings(job: Job) {
        let (row, n) = (thread_index(), row_length(thread_index()));
        *job.block(row) = core::ptr::null_mut();
        let a: *mut u8 = job.take(n);
        if a.is_null() { return }
        (0..n).for_each(|at| *a.add(at as usize) = letter(row, at));
        let b: *mut u8 = job.take(2 * n + 1);
        if b.is_null() { return }
        copy(b, a, n);
        *b.add(n as usize) = b'-';
        copy(b.add(n as usize + 1), a, n);
        let c: *mut u8 = job.take(3 * n + 1);
        if c.is_null() { return }
        copy(c, b, 2 * n + 1);
        copy(c.add(2 * n as usize + 1), a, n);
        Memsys::free(a.cast());
        Memsys::free(b.cast());
        let result: *mut u8 = job.take(2 * n + 1);
        if result.is_null() { return }
        copy(result, c.add(n as usize), 2 * n + 1);
        *job.block(row) = result.cast();
        Memsys::free(c.cast());
    }

    /// Counts the wrong bytes of those results.
    fn strings_check(job: Job) {
        let (row, n) = (thread_index(), row_length(thread_index()));
        let text = (*job.block(row)).cast::<u8>();
        for at in (0..=2 * n).filter(|_| !text.is_null()) {
            job.expect(*text.add(at as usize) == if at == 0 { b'-' } else { letter(row, (at - 1) % n.max(1)) });
        }
    }

    /// Frees them in a shuffled order. The threads are a power of two.
    fn strings_free(job: Job) {
        // Each step is a bijection.
        let row = thread_index().wrapping_mul(0x2c1b_3c6d) & (job.threads - 1);
        let row = (row ^ row >> 9).wrapping_mul(0x297a_2d39) & (job.threads - 1);
        Memsys::free(*job.block(row ^ row >> 11));
    }

    /// Gives each thread its ring of blocks, in a table that holds anything.
    fn ring_fill(job: Job) {
        for which in 0..RING_BLOCKS {
            *job.block(which * job.threads + thread_index()) = core::ptr::null_mut();
            replace(&job, which, Some(which * job.threads + thread_index()));
        }
    }

    /// Replaces a random block of each ring, over and over.
    fn ring(job: Job) {
        for round in RING_BLOCKS..RING_BLOCKS + job.rounds {
            let id = round * job.threads + thread_index();
            replace(&job, scatter(!id), Some(id));
        }
    }

    /// Frees the rings.
    fn ring_free(job: Job) {
        (0..RING_BLOCKS).for_each(|which| replace(&job, which, None));
    }

    /// One thread of each block allocates, and all of them write that and read it back.
    fn scratch(job: Job) {
        let ([block, ..], [me, ..], [step, ..]) = (thread::block(), thread::in_block(), thread::block_size());
        let len = job.sizes.of(block) as usize / 16;
        if me == 0 {
            *job.block(block) = job.take(16 * len as u32);
        }
        meet_block();
        let data = job.block(block).read_volatile().cast::<u128>();
        if data.is_null() { return }
        let (mine, value) = (|| (me as usize..len).step_by(step.max(1) as usize), |at| (at as u128) << 64 | u128::from(block));
        mine().for_each(|at| *data.add(at) = value(at));
        meet_block();
        job.expect(mine().fold(true, |all, at| all & (*data.add(len - 1 - at) == value(len - 1 - at))));
        meet_block();
        if me == 0 {
            Memsys::free(data.cast());
        }
    }
}
