//! Times the heap's workloads. `docs/performance.md` describes them.

use anyhow::{Result, ensure};
use bytemuck::Zeroable;
use memsys::cuda::{Context, DeviceMemory, Grid, Stream, args};
use memsys::internal::WORKLOADS_PTX;
use memsys::internal::driver::{Event, sys};
use memsys::{Module, Options, Runtime};
use memsys_workloads::bench::{Job, Sizes, Tally};
use serde::Serialize;

const HEAP: u64 = 8 << 30;
const FILL_HEAP: u64 = 256 << 20;
const CROWDED_HEAP: u64 = 1 << 30;
const BULK: u32 = 1 << 20;
const CHURN: u32 = 1 << 18;

const fn fixed(low: u32) -> Sizes {
    Sizes { low, octaves: 0, seed: 0 }
}
const MIXED: Sizes = Sizes { low: 16, octaves: 8, seed: 0 };
const LARGE: Sizes = Sizes { low: 64 << 10, octaves: 4, seed: 0 };

/// One figure for each allocator that ran.
#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub unit: &'static str,
    pub memsys: f64,
    pub cuda_malloc: Option<f64>,
    pub floor: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Bulk,
    Churn { lanes: u32 },
    Fill,
}

/// The heap that a case starts with.
#[derive(Clone, Copy, PartialEq)]
enum Setting {
    /// Empty, and measured beside the other allocators.
    Compared,
    Plain,
    StatsOn,
    /// Ten times smaller.
    Tenth,
    /// With no options, so that it starts small and grows.
    Default,
    /// 90% full of blocks of 64 bytes, packed or with the holes scattered.
    Crowded {
        scattered: bool,
    },
}

const CHURNING: Work = Work::Churn { lanes: 32 };
const CASES: [(&str, Work, Sizes, u32, Setting); 26] = [
    ("churn 64", CHURNING, fixed(64), CHURN, Setting::Compared),
    ("churn mixed", CHURNING, MIXED, CHURN, Setting::Compared),
    ("churn 64, one lane", Work::Churn { lanes: 1 }, fixed(64), CHURN, Setting::Compared),
    ("bulk 16", Work::Bulk, fixed(16), BULK, Setting::Compared),
    ("bulk 64", Work::Bulk, fixed(64), BULK, Setting::Compared),
    ("bulk 256", Work::Bulk, fixed(256), BULK, Setting::Compared),
    ("bulk 1024", Work::Bulk, fixed(1024), BULK, Setting::Compared),
    ("bulk 4096", Work::Bulk, fixed(4096), BULK, Setting::Compared),
    ("bulk mixed", Work::Bulk, MIXED, BULK, Setting::Compared),
    ("bulk large", Work::Bulk, LARGE, 1 << 12, Setting::Compared),
    ("fill 64", Work::Fill, fixed(64), 1 << 13, Setting::Compared),
    ("fill 1000", Work::Fill, fixed(1000), 1 << 13, Setting::Compared),
    ("churn 4096", CHURNING, fixed(4096), CHURN, Setting::Plain),
    ("churn 64, stats on", CHURNING, fixed(64), CHURN, Setting::StatsOn),
    ("churn mixed, stats on", CHURNING, MIXED, CHURN, Setting::StatsOn),
    ("churn 64, 90% full", CHURNING, fixed(64), CHURN, Setting::Crowded { scattered: false }),
    (
        "churn 64, 90% full, scattered",
        CHURNING,
        fixed(64),
        CHURN,
        Setting::Crowded { scattered: true },
    ),
    ("churn 64, 2^16 threads", CHURNING, fixed(64), 1 << 16, Setting::Plain),
    ("churn 64, 2^23 threads", CHURNING, fixed(64), 1 << 23, Setting::Plain),
    ("bulk 64, 2^16 threads", Work::Bulk, fixed(64), 1 << 16, Setting::Plain),
    ("bulk 64, 2^23 threads", Work::Bulk, fixed(64), 1 << 23, Setting::Plain),
    ("churn 64, tenth of the heap", CHURNING, fixed(64), CHURN, Setting::Tenth),
    ("bulk 64, tenth of the heap", Work::Bulk, fixed(64), BULK, Setting::Tenth),
    ("churn 64, default heap", CHURNING, fixed(64), CHURN, Setting::Default),
    ("churn mixed, default heap", CHURNING, MIXED, CHURN, Setting::Default),
    ("bulk 4096, default heap", Work::Bulk, fixed(4096), BULK, Setting::Default),
];

/// Runs the cases whose name contains `only`, each on a new heap.
pub fn measure(context: &Context, only: &str, compare: bool) -> Result<Vec<Row>> {
    let cases: Vec<_> = CASES.iter().filter(|case| case.0.contains(only)).collect();
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    // Three heaps exist at once, so a small GPU gets smaller ones, and fewer threads in bulk.
    let shrink = (HEAP * 7 / 2).div_ceil(context.free_memory()?).next_power_of_two();
    let mut bench = Bench::new(context, HEAP / shrink, compare)?;
    let mut rows = Vec::new();
    for (index, &&(name, work, sizes, threads, setting)) in cases.iter().enumerate() {
        eprintln!("[{}/{}] {name}", index + 1, cases.len());
        let threads = if work == Work::Bulk { threads / shrink as u32 } else { threads };
        let trial = bench.prepare(work, sizes, threads, setting)?;
        let compare = compare && setting == Setting::Compared;
        let ours = trial.figures("memsys", threads, 5)?;
        // CUDA's malloc is so slow that it gets a sixteenth of the threads, and no fill.
        let cuda = (compare && work != Work::Fill).then(|| trial.figures("cuda", threads / 16, 3));
        let (cuda, floor) =
            (cuda.transpose()?, compare.then(|| trial.figures("floor", threads, 5)).transpose()?);
        let (suffixes, unit): (&[&str], _) = match work {
            Work::Bulk if setting == Setting::Compared => {
                (&[" alloc", " free", ", first pass"], "M/s")
            }
            Work::Bulk if setting == Setting::Default => (&[", alloc", ", free", ", first"], "M/s"),
            Work::Bulk => (&[", alloc"], "M/s"),
            Work::Churn { .. } => (&[""], "M pairs/s"),
            Work::Fill => (&[""], "% of the heap"),
        };
        rows.extend(suffixes.iter().enumerate().map(|(figure, suffix)| Row {
            name: format!("{name}{suffix}"),
            unit,
            memsys: ours[figure],
            cuda_malloc: cuda.map(|figures| figures[figure]),
            floor: floor.filter(|_| *suffix != " free").map(|figures| figures[figure]),
        }));
    }
    Ok(rows)
}

struct Bench {
    stream: Stream,
    heap_bytes: u64,
    image: Option<Vec<u8>>,
    blocks: DeviceMemory,
    tally: DeviceMemory,
    floor: DeviceMemory,
}

impl Bench {
    fn new(context: &Context, heap_bytes: u64, compare: bool) -> Result<Self> {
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
            image: None,
        })
    }

    fn prepare(
        &mut self,
        work: Work,
        sizes: Sizes,
        threads: u32,
        setting: Setting,
    ) -> Result<Trial<'_>> {
        let context = self.stream.context();
        let options = Options::new().stats(setting == Setting::StatsOn).checked(false);
        let (options, heap_bytes) = match (work, setting) {
            (Work::Fill, _) => (options.fixed(FILL_HEAP), FILL_HEAP),
            (_, Setting::Crowded { .. }) => (options.fixed(CROWDED_HEAP), CROWDED_HEAP),
            (_, Setting::Tenth) => (options.initial(self.heap_bytes / 10), self.heap_bytes),
            (_, Setting::Default) => (options, self.heap_bytes),
            _ => (options.initial(self.heap_bytes), self.heap_bytes),
        };
        let runtime = Runtime::with_options(context, options)?;
        let image = match self.image.take() {
            Some(image) => image,
            None => runtime.linker().ptx("workloads.ptx", WORKLOADS_PTX).image()?,
        };
        let module = runtime.load(self.image.insert(image))?;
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
            rounds: 16,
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

struct Trial<'a> {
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
        self.launch(&format!("{allocator}_fill"), 1 << 13, job)?;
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
    fn figures(&self, allocator: &str, threads: u32, repetitions: u32) -> Result<[f64; 3]> {
        let mut job = Job { threads, ..self.job };
        if self.work == Work::Fill {
            self.rewind_floor()?;
            job.threads = self.fill(allocator, job)?;
            self.verify(job)?;
            self.take_tally()?;
            return Ok(
                [f64::from(job.threads) * f64::from(job.sizes.low) * 100.0 / FILL_HEAP as f64; 3],
            );
        }
        let mut passes = Vec::new();
        for pass in 0..=repetitions {
            job.sizes.seed = pass;
            passes.push(self.pass(allocator, job, pass == 0)?);
        }
        let cold = passes.remove(0)[0];
        let mut median = |kernel: usize| {
            passes.sort_by(|a, b| a[kernel].total_cmp(&b[kernel]));
            passes[passes.len() / 2][kernel]
        };
        Ok([median(0), median(1), cold])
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
        let mark = || -> Result<Event> {
            let event = Event::timed(stream.context())?;
            Ok(event.record(stream).map(|()| event)?)
        };
        // Launches with no work load the kernels outside the timing.
        self.launch(&first, 0, Job { threads: 0, ..job })?;
        self.launch(&second, 0, Job { threads: 0, ..job })?;
        self.rewind_floor()?;
        self.spin(300_000)?;
        let start = mark()?;
        self.launch(&first, job.threads, job)?;
        let middle = mark()?;
        if bulk {
            if verify {
                self.verify(job)?;
            }
            self.launch(&second, job.threads, job)?;
        }
        let end = mark()?;
        if bulk {
            self.launch("count_null", job.threads, job)?;
        }
        let operations = if bulk { job.threads } else { job.threads / 32 * job.lanes * job.rounds };
        let good = (u64::from(operations) - self.take_tally()?.failed) as f64 / 1e6;
        self.runtime.check(stream)?;
        Ok([middle.since(&start)?, end.since(&middle)?].map(|time| good / time.as_secs_f64()))
    }
}
