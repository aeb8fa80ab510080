//! A runtime with the test kernels linked, and buffers for them.

use std::sync::OnceLock;

use anyhow::{Result, bail};
use bytemuck::{Pod, Zeroable};
use memsys::cuda::{Context, DeviceMemory, Grid, Stream, args};
use memsys::{Error, Module, Options, OutOfMemory, Runtime};
use memsys_workloads::scatter;

pub const MIB: u64 = 1 << 20;
pub const MILLION: u32 = 1 << 20;
const SOURCE: &str = concat!(include_str!("blocks.cu"), include_str!("objects.cu"));

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Tally {
    pub failed: u64,
    pub wrong: u64,
    pub done: u64,
    pub destroyed: u64,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Job {
    pub table: u64,
    pub tally: u64,
    pub size: u64,
    pub threads: u32,
    pub octaves: u32,
    pub seed: u32,
    pub rounds: u32,
    /// A bit for each lane that takes part.
    pub lanes: u32,
    pub slots: u32,
}

impl Job {
    pub fn size_of(&self, id: u32) -> u64 {
        if self.octaves == 0 {
            return self.size;
        }
        let random = scatter(id.wrapping_add(self.seed.wrapping_mul(0x9e37_79b9)));
        let low = self.size << ((random >> 20) % self.octaves);
        low + ((low * u64::from(random & 0xf_ffff)) >> 20)
    }

    /// The same job in its `index`th stretch of the table.
    pub fn part(self, index: u32) -> Self {
        Self { table: self.table + u64::from(index * self.threads) * 8, ..self }
    }
}

pub struct Rig {
    pub module: Module,
    pub runtime: Runtime,
    pub stream: Stream,
    pub table: DeviceMemory,
    tally: DeviceMemory,
}

/// The primary context, which is kept so that each test need not start it again.
pub fn context() -> Result<Context> {
    static KEPT: OnceLock<Context> = OnceLock::new();
    let context = Context::primary(0)?;
    Ok(KEPT.get_or_init(|| context).clone())
}

pub fn image(runtime: &Runtime) -> Result<&'static [u8]> {
    static IMAGE: OnceLock<Vec<u8>> = OnceLock::new();
    if let Some(image) = IMAGE.get() {
        return Ok(image);
    }
    let image = runtime.linker().cuda("tests.cu", SOURCE).image()?;
    Ok(IMAGE.get_or_init(|| image))
}

pub fn launch(module: &Module, stream: &Stream, kernel: &str, job: Job) -> Result<()> {
    // SAFETY: every test kernel takes a job, and each test sizes its job to the table.
    Ok(unsafe { module.function(kernel)?.launch(Grid::covering(job.threads), stream, args![job]) }?)
}

impl Rig {
    pub fn new(options: Options) -> Result<Self> {
        Self::within(&context()?, options)
    }

    pub fn within(context: &Context, options: Options) -> Result<Self> {
        let (runtime, stream) = (Runtime::with_options(context, options)?, Stream::new(context)?);
        let table = DeviceMemory::zeroed(context, 4 * MILLION as usize * 8, &stream)?;
        let tally = DeviceMemory::zeroed(context, size_of::<Tally>(), &stream)?;
        stream.synchronize()?;
        Ok(Self { module: runtime.load(image(&runtime)?)?, runtime, stream, table, tally })
    }

    pub fn job(&self, threads: u32, size: u64) -> Job {
        let (table, tally, slots) = (self.table.address(), self.tally.address(), 4 * MILLION);
        Job { table, tally, size, threads, lanes: u32::MAX, slots, ..Job::zeroed() }
    }

    /// Sizes from 16 bytes to 4 KiB.
    pub fn mixed(&self, threads: u32) -> Job {
        Job { octaves: 8, ..self.job(threads, 16) }
    }

    pub fn launch(&self, kernel: &str, job: Job) -> Result<()> {
        launch(&self.module, &self.stream, kernel, job)
    }

    /// Launches a kernel that must have no trouble.
    pub fn run(&self, kernel: &str, job: Job) -> Result<()> {
        self.launch(kernel, job)?;
        Ok(self.runtime.check(&self.stream)?)
    }

    /// Launches a kernel that must run out of memory.
    pub fn exhaust(&self, kernel: &str, job: Job) -> Result<OutOfMemory> {
        self.launch(kernel, job)?;
        match self.runtime.check(&self.stream) {
            Err(Error::OutOfMemory(error)) => Ok(*error),
            other => bail!("{kernel} should run out of memory, and gave {other:?}"),
        }
    }

    /// Returns the tally and zeroes it.
    pub fn tally(&self) -> Result<Tally> {
        let tally = self.tally.to_vec::<Tally>(&self.stream)?[0];
        self.tally.write(&[Tally::zeroed()], &self.stream)?;
        assert_eq!(tally.wrong, 0, "wrong words, or the line of a failed EXPECT");
        Ok(tally)
    }

    pub fn blocks(&self, count: u32) -> Result<Vec<u64>> {
        let mut blocks = vec![0u64; count as usize];
        // SAFETY: tests ask for no more than the table has.
        unsafe { self.stream.context().read(self.table.address(), &mut blocks, &self.stream) }?;
        Ok(blocks)
    }

    /// The job's blocks do not overlap, and the invariants hold. No other stream may be at work.
    pub fn assert_disjoint(&self, job: Job) -> Result<()> {
        let blocks = self.blocks(job.threads)?.into_iter().zip(0..).filter(|block| block.0 != 0);
        let mut spans: Vec<_> = blocks.map(|(at, id)| (at, at + job.size_of(id).max(1))).collect();
        spans.sort_unstable();
        assert_eq!(spans.windows(2).find(|pair| pair[0].1 > pair[1].0), None, "{job:?}");
        Ok(self.runtime.validate(&self.stream)?)
    }

    /// Nothing failed, nothing was overwritten, nothing is left, and the invariants hold.
    pub fn assert_clean(&self) -> Result<()> {
        self.runtime.check(&self.stream)?;
        assert_eq!(self.tally()?.failed, 0);
        assert_eq!(self.runtime.report(&self.stream)?.live_bytes, 0);
        Ok(self.runtime.validate(&self.stream)?)
    }

    pub fn mapped(&self) -> Result<u64> {
        Ok(self.runtime.report(&self.stream)?.mapped_bytes)
    }
}
