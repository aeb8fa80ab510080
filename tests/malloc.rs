//! `malloc.ptx`: code that knows nothing of memsys, on its heap.

use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use memsys::cuda::{Context, DeviceMemory, Grid, Stream, args};
use memsys::{Error, FaultKind, Module, Options, Runtime};
use memsys_testkit::{Need, tests};

const UNMODIFIED: &str = r#"
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
extern "C" __global__ void make(unsigned** blocks, size_t size) {
  unsigned* block = blocks[THREAD] = static_cast<unsigned*>(malloc(size));
  if (block) block[0] = block[size / 4 - 1] = THREAD;
}
extern "C" __global__ void take(unsigned** blocks, size_t size, unsigned* right) {
  unsigned* block = blocks[THREAD];
  if (block && size_t(block) % 16 == 0 && block[0] == THREAD && block[size / 4 - 1] == THREAD)
    atomicAdd(right, 1);
  free(block);
}

struct Shape {
  __device__ virtual ~Shape() {}
};
struct Polygon : Shape {
  unsigned *corners, *right;
  __device__ Polygon(unsigned* right) : corners(new unsigned[THREAD % 9 + 3]()), right(right) {}
  __device__ ~Polygon() {
    atomicAdd(right, corners[2] == 0);
    delete[] corners;
  }
};
extern "C" __global__ void construct(Shape** shapes, size_t, unsigned* right) {
  shapes[THREAD] = new Polygon(right);
}
extern "C" __global__ void destroy(Shape** shapes) { delete shapes[THREAD]; }
"#;

const ALIGNED: &str = r#"
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
struct alignas(256) Wide { volatile unsigned value; };
extern "C" __global__ void aligned(void**, size_t size, unsigned* right) {
  const size_t align = size_t(1) << THREAD % 21;
  Wide *one = new Wide{THREAD}, *some = new Wide[THREAD % 5 + 1];
  auto* block = static_cast<volatile unsigned char*>(__nv_aligned_device_malloc(size, align));
  block[0] = block[size - 1] = THREAD % 251;
  __syncthreads();
  const bool whole = one->value == THREAD && block[0] == THREAD % 251 && block[size - 1] == block[0];
  atomicAdd(right, whole && (size_t(one) | size_t(some)) % 256 == 0 && size_t(block) % align == 0);
  delete one;
  delete[] some;
  free((void*)block);
}
"#;

const AWARE: &str = r#"
#include <memsys.cuh>
extern "C" __global__ void take(void** blocks) {
  NRT_Free(blocks[blockIdx.x * blockDim.x + threadIdx.x]);
}
"#;

struct Rig {
    runtime: Runtime,
    stream: Stream,
    threads: u32,
    blocks: DeviceMemory,
    right: DeviceMemory,
}

impl Rig {
    fn new(threads: u32) -> Result<Self> {
        let context = Context::primary(0)?;
        let runtime = Runtime::with_options(&context, Options::new().stats(true))?;
        let stream = Stream::new(&context)?;
        let blocks = DeviceMemory::zeroed(&context, threads as usize * 8, &stream)?;
        let right = DeviceMemory::zeroed(&context, 4, &stream)?;
        Ok(Self { runtime, stream, threads, blocks, right })
    }

    fn link(&self, source: &str, replace_malloc: bool) -> Result<Module> {
        let linker = self.runtime.linker().cuda("kernels.cu", source);
        Ok(if replace_malloc { linker.replace_malloc() } else { linker }.link()?)
    }

    fn run(&self, module: &Module, kernel: &str, size: u64) -> memsys::Result<()> {
        let (kernel, grid) = (module.function(kernel)?, Grid::covering(self.threads));
        let (blocks, right) = (self.blocks.address(), self.right.address());
        // SAFETY: each kernel takes some of these from the left, and a pointer for each thread.
        unsafe { kernel.launch(grid, &self.stream, args![blocks, size, right]) }?;
        self.runtime.check(&self.stream)
    }

    /// The threads that found their block intact, and the heap's allocations and frees.
    fn expect(&self, counts: [u32; 3]) -> Result<()> {
        let (right, stats) =
            (self.right.to_vec::<u32>(&self.stream)?, self.runtime.stats(&self.stream)?);
        let found = [right[0].into(), stats.alloc, stats.free];
        ensure!(found == counts.map(u64::from), "found {found:?}, not {counts:?}");
        Ok(())
    }
}

fn malloc_and_free_hold_far_more_than_cudas_heap() -> Result<()> {
    let rig = Rig::new(1 << 20)?;
    let (maker, taker) = (rig.link(UNMODIFIED, true)?, rig.link(UNMODIFIED, true)?);
    rig.run(&maker, "make", 500)?;
    rig.run(&taker, "take", 500)?;
    rig.expect([1 << 20; 3])
}

fn new_and_delete_run_constructors_and_destructors() -> Result<()> {
    let rig = Rig::new(1 << 16)?;
    let module = rig.link(UNMODIFIED, true)?;
    rig.run(&module, "construct", 0)?;
    rig.run(&module, "destroy", 0)?;
    rig.expect([1 << 16, 2 << 16, 2 << 16])
}

fn malloc_is_cudas_unless_asked() -> Result<()> {
    let rig = Rig::new(256)?;
    let module = rig.link(UNMODIFIED, false)?;
    rig.run(&module, "make", 64)?;
    rig.run(&module, "take", 64)?;
    rig.expect([256, 0, 0])
}

fn a_failed_malloc_is_null_and_reported() -> Result<()> {
    let rig = Rig::new(256)?;
    let module = rig.link(UNMODIFIED, true)?;
    match rig.run(&module, "make", 1 << 50) {
        Err(Error::OutOfMemory(error)) => ensure!((error.size, error.failures) == (1 << 50, 256)),
        other => bail!("expected to run out of memory: {other:?}"),
    }
    rig.run(&module, "take", 64)?;
    rig.expect([0; 3])
}

fn a_module_without_it_frees_our_block_with_nrt_free() -> Result<()> {
    let rig = Rig::new(256)?;
    let (maker, taker) = (rig.link(UNMODIFIED, true)?, rig.link(AWARE, false)?);
    rig.run(&maker, "make", 64)?;
    rig.run(&taker, "take", 64)?;
    rig.expect([0, 256, 256])
}

fn our_free_reports_a_block_of_cudas_and_leaves_it_alone() -> Result<()> {
    let rig = Rig::new(256)?;
    let (cudas, ours) = (rig.link(UNMODIFIED, false)?, rig.link(UNMODIFIED, true)?);
    rig.run(&cudas, "make", 64)?;
    match rig.run(&ours, "take", 64) {
        Err(Error::Fault(fault)) => ensure!(fault.kind == FaultKind::ForeignPointer),
        other => bail!("expected a fault: {other:?}"),
    }
    rig.run(&cudas, "take", 64)?;
    rig.expect([512, 0, 0])
}

fn aligned_blocks_move_too() -> Result<()> {
    let rig = Rig::new(2048)?;
    let linker = rig.runtime.linker().cuda("aligned.cu", ALIGNED).nvrtc_option("-std=c++17");
    let module = linker.replace_malloc().link()?;
    [1, 3000, 70_000].into_iter().try_for_each(|size| rig.run(&module, "aligned", size))?;
    ensure!(rig.runtime.report(&rig.stream)?.live_bytes == 0);
    rig.expect([3 * 2048, 9 * 2048, 9 * 2048])
}

fn main() -> ExitCode {
    memsys_testkit::run(tests![Need::cuda();
        malloc_and_free_hold_far_more_than_cudas_heap,
        new_and_delete_run_constructors_and_destructors,
        aligned_blocks_move_too,
        malloc_is_cudas_unless_asked,
        a_failed_malloc_is_null_and_reported,
        a_module_without_it_frees_our_block_with_nrt_free,
        our_free_reports_a_block_of_cudas_and_leaves_it_alone,
    ])
}
