//! Blocks that know their contents.

use std::ops::Deref;
use std::sync::Mutex;

use memsys::Options;
use memsys::internal::CpuRuntime;
use memsys_kernels::abi::{NRT_Allocate, NRT_Free};
use memsys_workloads::scatter;

pub const MIB: u64 = 1 << 20;

/// A runtime whose invariants are checked when its test is done with it.
pub struct Validated(CpuRuntime);

impl Deref for Validated {
    type Target = CpuRuntime;

    fn deref(&self) -> &CpuRuntime {
        &self.0
    }
}

impl Drop for Validated {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.validate().unwrap();
        }
    }
}

/// A runtime with these options, and stats on.
pub fn runtime(options: Options) -> Validated {
    Validated(CpuRuntime::new(options.stats(true)).unwrap())
}

/// Runs `kernel` on `threads` threads, and returns their results in order.
pub fn map<T: Send>(
    runtime: &CpuRuntime,
    threads: u32,
    kernel: impl Fn(u32) -> T + Sync,
) -> Vec<T> {
    let results: Vec<_> = (0..threads).map(|_| Mutex::new(None)).collect();
    let keep = |thread: u32| *results[thread as usize].lock().unwrap() = Some(kernel(thread));
    // SAFETY: no test uses a block after its runtime.
    unsafe { runtime.launch(threads, keep) };
    results.into_iter().map(|result| result.into_inner().unwrap().unwrap()).collect()
}

/// A size from `low` over `octaves` doublings.
pub fn size(seed: u32, low: u64, octaves: u32) -> u64 {
    let low = low << ((scatter(seed) >> 20) % octaves);
    low + ((low * u64::from(scatter(seed) & 0xf_ffff)) >> 20)
}

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub address: u64,
    pub size: u64,
    stamp: u8,
}

impl Block {
    pub fn new(size: u64, seed: u32) -> Option<Self> {
        // SAFETY: any size may be asked for.
        let address = unsafe { NRT_Allocate(size) } as u64;
        assert_eq!(address % 16, 0);
        let block = (address != 0).then_some(Self { address, size, stamp: scatter(seed) as u8 })?;
        // SAFETY: the bytes lie in the new block.
        block.bytes().for_each(|byte| unsafe { byte.write(block.stamp) });
        Some(block)
    }

    /// Every 16th byte at first, then fewer, and the last.
    fn bytes(self) -> impl Iterator<Item = *mut u8> {
        let dense = (0..self.size.min(512)).step_by(16);
        let offsets = dense.chain((512..self.size).step_by(1024)).chain(self.size.checked_sub(1));
        offsets.map(move |offset| (self.address + offset) as *mut u8)
    }

    /// Verifies and frees it.
    pub fn free(self) {
        // SAFETY: each test frees a block once.
        unsafe {
            assert!(self.bytes().all(|byte| byte.read() == self.stamp), "{self:?} was overwritten");
            NRT_Free(self.address as *mut u8);
        }
    }
}

pub fn free_all(runtime: &CpuRuntime, blocks: &[Block]) {
    map(runtime, blocks.len() as u32, |index| blocks[blocks.len() - 1 - index as usize].free());
}

pub fn assert_empty(runtime: &CpuRuntime) {
    runtime.check().unwrap();
    runtime.validate().unwrap();
    let stats = runtime.stats().unwrap();
    assert!(stats.live_bytes == 0 && stats.alloc == stats.free, "{stats}");
}

#[test]
fn aligned_blocks_are_aligned_disjoint_and_freed_plainly() {
    use memsys_kernels::stages::NRT_stage_allocate_aligned;
    let size = |thread: u32| [0, 1, 100, 4097, 65_536, 70_000][thread as usize / 21 % 6];
    for options in [Options::new(), Options::new().fixed(900 * MIB).checked(true)] {
        let runtime = runtime(options.stats(true));
        // SAFETY: each block is written within its size, and freed once.
        unsafe {
            let blocks =
                map(&runtime, 504, |at| NRT_stage_allocate_aligned(size(at), 1 << (at % 21)));
            let mut spans: Vec<_> =
                blocks.iter().zip(0..).map(|(&block, at)| (block, at)).collect();
            spans.sort_unstable();
            assert!(spans.iter().all(|&(block, at)| block != 0 && block % (1 << (at % 21)) == 0));
            assert!(spans.windows(2).all(|pair| pair[0].0 + size(pair[0].1).max(1) <= pair[1].0));
            map(&runtime, 504, |at| {
                (blocks[at as usize] as *mut u8).write_bytes(7, size(at) as usize);
                NRT_Free(blocks[at as usize] as _)
            });
            assert_empty(&runtime);
            assert_eq!(map(&runtime, 1, |_| NRT_stage_allocate_aligned(8, 48)), [0]);
        }
        assert!(runtime.check().unwrap_err().to_string().contains("no power of two, 0x30"));
    }
}

#[test]
fn a_block_is_reallocated_through_every_kind_of_size() {
    use memsys_kernels::stages::NRT_stage_reallocate;
    for options in [Options::new(), Options::new().checked(true)] {
        let runtime = runtime(options);
        // SAFETY: each block is used within its size, until it is reallocated or freed.
        map(&runtime, 64, |thread| unsafe {
            let (mut block, mut held) = (0, 0);
            for step in 0..40 {
                let next = size(thread * 40 + step, 1, 19) as usize - 1;
                block = NRT_stage_reallocate(block, next as u64);
                let bytes = std::slice::from_raw_parts_mut(block as *mut u8, next);
                assert!(bytes[..next.min(held)].iter().step_by(97).all(|&it| it == step as u8));
                assert!(next.min(held) == 0 || bytes[next.min(held) - 1] == step as u8);
                bytes.fill(step as u8 + 1);
                held = next;
            }
            NRT_Free(block as _);
        });
        assert_empty(&runtime);

        // SAFETY: an address that is no live block is only reported.
        map(&runtime, 1, |_| unsafe {
            let block = NRT_Allocate(64);
            NRT_Free(block);
            assert_eq!(NRT_stage_reallocate(block as u64, 128), 0);
        });
        assert!(matches!(runtime.check(), Err(memsys::Error::Fault(_))));
        assert_empty(&runtime);
    }
}

#[test]
fn stats_and_checked_mode_keep_objects_out_of_local_memory() {
    use memsys::internal::CpuRuntime;
    use memsys_kernels::stages::NRT_stage_is_watched;
    for (stats, checked) in [(false, false), (true, false), (false, true)] {
        let runtime = CpuRuntime::new(Options::new().stats(stats).checked(checked)).unwrap();
        // SAFETY: it only reads the heap's settings.
        let answers = map(&runtime, 1, |_| unsafe { NRT_stage_is_watched() });
        assert_eq!(answers, [u32::from(stats || checked)]);
    }
}
