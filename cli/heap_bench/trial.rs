//! Runs one case on a new heap.

use anyhow::{Result, ensure};
use bytemuck::Zeroable;
use memsys::cuda::{Context, DeviceMemory, Grid, Stream, args};
use memsys::internal::WORKLOADS_PTX;
use memsys::internal::driver::{Event, sys};
use memsys::{Module, Options, Runtime};
use memsys_workloads::bench::{Job, Tally};

use super::cases::{App, Case, Setting, Work};

const CROWDED_HEAP: u64 = 1 << 30;
const FOOTPRINT_HEAP: u64 = 2 << 30;

const CHURN_ROUNDS: u32 = 16;
const RING_ROUNDS: u32 = 64;
const LATENCY_PAIRS: u32 = 10_000;

/// The threads of a fill.
const FILLERS: u32 = 1 << 13;

pub struct Bench {
    stream: Stream,
    heap_bytes: u64,
    /// With CUDA's `malloc`, and with ours.
    images: [Option<Vec<u8>>; 2],
    blocks: DeviceMemory,
    tally: DeviceMemory,
    floor: DeviceMemory,
}

impl Bench {
    pub fn new(context: &Context, heap_bytes: u64, compare: bool) -> Result<Self> {
        let others = if compare { heap_bytes as usize } else { 1 << 20 };
        let _current = context.enter()?;
        // SAFETY: the context is current.
        unsafe { sys::cuCtxSetLimit(sys::CU_LIMIT_MALLOC_HEAP_SIZE, others) }?;
        let stream = Stream::new(context)?;
        Ok(Self {
            blocks: DeviceMemory::new(context, CROWDED_HEAP as usize / 64 * 8)?,
            tally: DeviceMemory::zeroed(context, size_of::<Tally>(), &stream)?,
            floor: DeviceMemory::new(context, others)?,
            stream,
            heap_bytes,
            images: [None, None],
        })
    }

    pub fn prepare(&mut self, case: Case) -> Result<Trial<'_>> {
        let Case { work, sizes, threads, setting, .. } = case;
        let context = self.stream.context();
        let options = Options::new().stats(setting == Setting::StatsOn).checked(false);
        let (options, heap_bytes) = match (work, setting) {
            (Work::Fill { bytes }, _) => (options.fixed(bytes), bytes),
            (Work::Footprint, _) => (options.fixed(FOOTPRINT_HEAP), FOOTPRINT_HEAP),
            (_, Setting::Crowded { .. }) => (options.fixed(CROWDED_HEAP), CROWDED_HEAP),
            (_, Setting::Preset { divisor }) => {
                (options.initial(self.heap_bytes / divisor), self.heap_bytes)
            }
            _ => (options, self.heap_bytes),
        };
        let runtime = Runtime::with_options(context, options)?;
        let (linker, replaces) =
            (runtime.linker().ptx("workloads.ptx", WORKLOADS_PTX), setting == Setting::Malloc);
        let image = match &mut self.images[usize::from(replaces)] {
            Some(image) => image,
            none => none.insert(if replaces { linker.replace_malloc() } else { linker }.image()?),
        };
        let module = runtime.load(image)?;
        let shards = context.device().multiprocessors()?;
        let job = Job {
            blocks: self.blocks.address(),
            tally: self.tally.address(),
            floor: self.floor.address(),
            shard_bytes: (heap_bytes / u64::from(shards) - 256) & !255,
            shards,
            capacity: (self.blocks.len() / 8) as u32,
            threads,
            lanes: if let Work::Churn { lanes } = work { lanes } else { 32 },
            rounds: match work {
                Work::App(App::Ring) => RING_ROUNDS,
                Work::App(App::Latency) => LATENCY_PAIRS,
                _ => CHURN_ROUNDS,
            },
            sizes,
        };
        let trial = Trial { bench: self, runtime, module, work, job };
        if let Setting::Crowded { scattered } = setting {
            trial.crowd(scattered)?;
        }
        trial.spin(20_000_000)?;
        Ok(trial)
    }
}

pub struct Trial<'a> {
    bench: &'a Bench,
    runtime: Runtime,
    module: Module,
    work: Work,
    job: Job,
}

impl Trial<'_> {
    fn launch(&self, name: &str, threads: u32, job: Job) -> Result<()> {
        let kernel = self.module.function(name)?;
        // SAFETY: every kernel named here takes a job, whose buffers the bench owns.
        Ok(unsafe { kernel.launch(Grid::covering(threads), &self.bench.stream, args![job]) }?)
    }

    fn spin(&self, nanoseconds: u64) -> Result<()> {
        let kernel = self.module.function("spin")?;
        // SAFETY: it takes one u64.
        Ok(unsafe { kernel.launch(Grid::new(1, 1), &self.bench.stream, args![nanoseconds]) }?)
    }

    fn take_tally(&self) -> Result<Tally> {
        let Bench { tally, stream, .. } = self.bench;
        stream.synchronize()?;
        let taken = tally.to_vec::<Tally>(stream)?[0];
        tally.write(&[Tally::zeroed()], stream)?;
        ensure!(taken.wrong == 0, "blocks overlap: {} words were overwritten", taken.wrong);
        Ok(taken)
    }

    fn verify(&self, job: Job) -> Result<()> {
        self.launch("write_patterns", job.threads * 32, job)?;
        self.launch("check_patterns", job.threads * 32, job)
    }

    /// Fills the heap, and returns how many blocks that took.
    fn fill(&self, allocator: &str, job: Job) -> Result<u32> {
        self.launch(&format!("{allocator}_fill"), FILLERS, job)?;
        let filled = self.take_tally()?.filled as u32;
        match self.runtime.check(&self.bench.stream) {
            Ok(()) | Err(memsys::Error::OutOfMemory(_)) => Ok(filled),
            Err(other) => Err(other.into()),
        }
    }

    fn crowd(&self, scattered: bool) -> Result<()> {
        let (kernel, threads) = match scattered {
            true => ("memsys_thin", self.fill("memsys", self.job)?),
            false => ("memsys_alloc", self.job.capacity / 10 * 9),
        };
        self.launch(kernel, threads, Job { threads, ..self.job })
    }

    /// The median rates of the first and second kernel, and the first kernel's rate when cold.
    /// An application has its median time, and then its first.
    pub fn figures(&self, allocator: &str, threads: u32, repetitions: u32) -> Result<[f64; 3]> {
        let mut job = Job { threads, ..self.job };
        if let Work::Fill { .. } | Work::Footprint = self.work {
            self.rewind_floor()?;
            job.threads = self.fill(allocator, job)?;
            self.verify(job)?;
            self.take_tally()?;
            let requested = f64::from(job.threads) * f64::from(job.sizes.low);
            return Ok(match self.work {
                Work::Fill { bytes } => [requested * 100.0 / bytes as f64; 3],
                _ => [FOOTPRINT_HEAP as f64 / requested; 3],
            });
        }
        let mut passes = Vec::new();
        for pass in 0..=repetitions {
            job.sizes.seed = pass;
            passes.push(match self.work {
                Work::App(app) => [self.app_pass(app, job)?; 2],
                _ => self.pass(allocator, job, pass == 0)?,
            });
        }
        let cold = passes.remove(0)[0];
        let mut median = |kernel: usize| {
            passes.sort_by(|a, b| a[kernel].total_cmp(&b[kernel]));
            passes[passes.len() / 2][kernel]
        };
        Ok([median(0), if let Work::App(_) = self.work { cold } else { median(1) }, cold])
    }

    fn mark(&self) -> Result<Event> {
        let event = Event::timed(self.bench.stream.context())?;
        Ok(event.record(&self.bench.stream).map(|()| event)?)
    }

    /// The milliseconds of one launch.
    fn time(&self, name: &str, job: Job) -> Result<f64> {
        // This loads the kernel outside the timing.
        self.module.function(name)?;
        self.spin(300_000)?;
        let start = self.mark()?;
        self.launch(name, job.threads, job)?;
        let end = self.mark()?;
        end.synchronize()?;
        Ok(end.since(&start)?.as_secs_f64() * 1e3)
    }

    fn app_pass(&self, app: App, job: Job) -> Result<f64> {
        let untimed = |name| self.launch(name, job.threads, job);
        let time = match app {
            App::Ring => {
                untimed("ring_fill")?;
                let time = self.time("ring", job)?;
                untimed("ring_free").map(|()| time)?
            }
            App::Strings => {
                let time = self.time("strings", job)?;
                untimed("strings_check")?;
                time + self.time("strings_free", job)?
            }
            App::Scratch => self.time("scratch", job)?,
            App::Latency => self.time("memsys_churn", job)? * 1e6 / f64::from(job.rounds),
        };
        self.take_tally()?;
        Ok(self.runtime.check(&self.bench.stream).map(|()| time)?)
    }

    fn rewind_floor(&self) -> Result<()> {
        let Bench { floor, stream, .. } = self.bench;
        Ok(floor.write(&vec![0u8; self.job.shards as usize * 256], stream)?)
    }

    /// Millions of successful operations a second, for each kernel of one pass.
    fn pass(&self, allocator: &str, job: Job, verify: bool) -> Result<[f64; 2]> {
        let (stream, bulk) = (&self.bench.stream, self.work == Work::Bulk);
        let first = format!("{allocator}_{}", if bulk { "alloc" } else { "churn" });
        let second = format!("{allocator}_free");
        // Launches with no work load the kernels outside the timing.
        self.launch(&first, 0, Job { threads: 0, ..job })?;
        self.launch(&second, 0, Job { threads: 0, ..job })?;
        self.rewind_floor()?;
        self.spin(300_000)?;
        let start = self.mark()?;
        self.launch(&first, job.threads, job)?;
        let middle = self.mark()?;
        if bulk {
            if verify {
                self.verify(job)?;
            }
            self.launch(&second, job.threads, job)?;
        }
        let end = self.mark()?;
        if bulk {
            self.launch("count_null", job.threads, job)?;
        }
        let operations = if bulk { job.threads } else { job.threads / 32 * job.lanes * job.rounds };
        let good = (u64::from(operations) - self.take_tally()?.failed) as f64 / 1e6;
        self.runtime.check(stream)?;
        Ok([middle.since(&start)?, end.since(&middle)?].map(|time| good / time.as_secs_f64()))
    }
}
