//! The benchmark's workloads, over any allocator. `docs/performance.md` describes them.

use bytemuck::{Pod, Zeroable};

use crate::scatter;

/// The blocks that each thread of the workload `ring` keeps.
pub const RING_BLOCKS: u32 = 8;

/// Request sizes: log-uniform from `low` over `octaves` doublings, in multiples of four.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Sizes {
    /// The smallest.
    pub low: u32,
    /// Zero for one fixed size.
    pub octaves: u32,
    /// Picks the sequence.
    pub seed: u32,
}

impl Sizes {
    /// The size of request `id`.
    #[inline]
    pub fn of(self, id: u32) -> u32 {
        if self.octaves == 0 {
            return self.low;
        }
        let power =
            (scatter(id.wrapping_add(self.seed.wrapping_mul(0x9e37_79b9))) >> 8) * self.octaves;
        Self::log_uniform(self.low, power) & !3
    }

    /// `low` times two to the `power`, which has 24 bits of fraction.
    #[inline]
    pub(crate) fn log_uniform(low: u32, power: u32) -> u32 {
        let fraction = (power & 0xff_ffff) as f32 / (1 << 24) as f32;
        // 2^fraction, to within 0.02%.
        let factor = 1.0 + fraction * (0.695_976 + fraction * (0.224_940 + fraction * 0.079_083));
        ((low << (power >> 24)) as f32 * factor) as u32
    }
}

/// The arguments of every benchmark kernel.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Job {
    /// The address of `capacity` block addresses.
    pub blocks: u64,
    /// The address of the [`Tally`].
    pub tally: u64,
    /// The floor's memory: a counter every 256 bytes for each shard, then the shards.
    pub floor: u64,
    /// The bytes of one of the floor's shards.
    pub shard_bytes: u64,
    /// The floor's shards.
    pub shards: u32,
    /// The room in `blocks`.
    pub capacity: u32,
    /// The threads that take part.
    pub threads: u32,
    /// The lanes of each warp that churn.
    pub lanes: u32,
    /// The rounds of churn.
    pub rounds: u32,
    /// What is asked for.
    pub sizes: Sizes,
}

/// What the kernels count.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tally {
    /// Requests that returned null.
    pub failed: u64,
    /// Words that did not hold what their owner wrote.
    pub wrong: u64,
    /// Blocks that a fill got.
    pub filled: u64,
}

/// Adds to a field of the tally, and returns its old value.
#[cfg(target_arch = "nvptx64")]
macro_rules! count {
    ($job:expr, $field:ident, $amount:expr) => {{
        use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
        let tally = $job.tally as *mut $crate::bench::Tally;
        AtomicU64::from_ptr(&raw mut (*tally).$field).fetch_add($amount, Relaxed)
    }};
}
#[cfg(target_arch = "nvptx64")]
pub(crate) use count;

#[cfg(target_arch = "nvptx64")]
mod device {
    use memsys_kernels::sys::{now, thread_index};

    use super::Job;
    use crate::allocators::{Allocator, Cuda, Floor, Memsys};
    use crate::scatter;

    impl Job {
        pub(crate) fn block(&self, index: u32) -> *mut *mut u32 {
            (self.blocks as *mut *mut u32).wrapping_add(index as usize)
        }

        /// A warp to a block: calls `each` with every word of the block and its pattern.
        unsafe fn each_word(&self, mut each: impl FnMut(*mut u32, u32)) {
            let (id, lane) = (thread_index() / 32, thread_index() % 32);
            // SAFETY: the table has `threads` blocks, each null or of its request's size.
            unsafe {
                if id < self.threads && !(*self.block(id)).is_null() {
                    for word in (lane..self.sizes.of(id) / 4).step_by(32) {
                        each(
                            (*self.block(id)).add(word as usize),
                            scatter(id + 1).wrapping_add(word),
                        );
                    }
                }
            }
        }
    }

    macro_rules! workloads {
        ($allocator:ident: $alloc:ident, $free:ident, $churn:ident, $fill:ident) => {
            kernels! {
                /// Each thread allocates one block.
                fn $alloc(job: Job) {
                    let thread = thread_index();
                    if thread < job.threads {
                        *job.block(thread) = $allocator::allocate(&job, job.sizes.of(thread));
                    }
                }

                /// Each thread frees its block.
                fn $free(job: Job) {
                    let thread = thread_index();
                    if thread < job.threads && !(*job.block(thread)).is_null() {
                        $allocator::free(*job.block(thread));
                    }
                }

                /// Each thread allocates, writes and frees, over and over. It carries a sum through
                /// the loop, since a kernel with no state of its own would flatter occupancy.
                fn $churn(job: Job) {
                    let thread = thread_index();
                    if thread < job.threads && thread % 32 < job.lanes {
                        let (mut sum, mut failed) = (0u64, 0u32);
                        for round in 0..job.rounds {
                            let id = round * job.threads + thread;
                            let block = $allocator::allocate(&job, job.sizes.of(id));
                            if block.is_null() {
                                failed += 1;
                            } else {
                                block.write_volatile(id);
                                sum = sum.wrapping_add(block as u64);
                                $allocator::free(block);
                            }
                        }
                        *job.block(thread) = sum as *mut u32;
                        if failed != 0 {
                            count!(job, failed, failed.into());
                        }
                    }
                }

                /// Each thread allocates until it gets null.
                fn $fill(job: Job) {
                    for _ in 0..job.capacity {
                        let block = $allocator::allocate(&job, job.sizes.low);
                        let index = if block.is_null() { break } else { count!(job, filled, 1) };
                        if index < job.capacity.into() {
                            *job.block(index as u32) = block;
                        }
                    }
                }
            }
        };
    }

    workloads!(Memsys: memsys_alloc, memsys_free, memsys_churn, memsys_fill);
    workloads!(Cuda: cuda_alloc, cuda_free, cuda_churn, cuda_fill);
    workloads!(Floor: floor_alloc, floor_free, floor_churn, floor_fill);

    kernels! {
        /// Keeps the stream busy, so that timed work is queued before it starts.
        fn spin(nanoseconds: u64) {
            let end = now() + nanoseconds;
            while now() < end {}
        }

        /// Frees a tenth of the blocks, at random.
        fn memsys_thin(job: Job) {
            if thread_index() < job.threads && scatter(thread_index()).is_multiple_of(10) {
                Memsys::free(*job.block(thread_index()));
            }
        }

        /// Counts the null blocks.
        fn count_null(job: Job) {
            if thread_index() < job.threads && (*job.block(thread_index())).is_null() {
                count!(job, failed, 1);
            }
        }

        /// Fills every block with its own pattern.
        fn write_patterns(job: Job) {
            job.each_word(|word, pattern| *word = pattern)
        }

        /// Counts the words that lost their pattern, as some do if two blocks overlap.
        fn check_patterns(job: Job) {
            job.each_word(|word, pattern| {
                if *word != pattern {
                    count!(job, wrong, 1);
                }
            })
        }
    }
}
