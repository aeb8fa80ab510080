//! Blocks that know their contents.

use std::sync::Mutex;

use memsys::Options;
use memsys::internal::CpuRuntime;
use memsys_kernels::abi::{NRT_Allocate, NRT_Free};
use memsys_workloads::scatter;

pub const MIB: u64 = 1 << 20;

/// A runtime with these options, and stats on.
pub fn runtime(options: Options) -> CpuRuntime {
    CpuRuntime::new(options.stats(true)).unwrap()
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
    let stats = runtime.stats().unwrap();
    assert!(stats.live_bytes == 0 && stats.alloc == stats.free, "{stats}");
}
