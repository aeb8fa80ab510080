//! The OpenCL part of `info`, `demo` and `bench`.

use std::fmt::{self, Display};
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use memsys::internal::backend::Place;
use memsys::internal::settings::Bytes;
use memsys::opencl::{self, Arg, Context, Device, Kind, OpenCl, Program, Queue, QueueOptions};
use memsys::pool::{Backend, Options, Pool};
use memsys_workloads::neighbours::{common, neighbours};
use serde::Serialize;

use crate::pool_bench::{Subject, Table};
use crate::random_allocations::{MOST_LIVE, Shape, Workload};

/// How many launches the demo spreads its points over.
const BATCHES: u32 = 64;

/// The argument that picks a device.
#[derive(clap::Args, Clone, Copy)]
pub struct Selection {
    /// The OpenCL device, by its number in `memsys info`.
    #[arg(long, default_value_t = 0, value_name = "NUMBER")]
    opencl_device: usize,
}

impl Selection {
    pub fn device(self) -> Result<Device> {
        let (devices, number) = (Device::all()?, self.opencl_device);
        let count = devices.len();
        devices.into_iter().nth(number).with_context(|| {
            format!("no OpenCL device {number}: there are {count}, which `memsys info` lists")
        })
    }
}

#[derive(Serialize)]
pub struct Info {
    available: bool,
    reason: Option<String>,
    devices: Vec<DeviceInfo>,
}

#[derive(Serialize)]
struct DeviceInfo {
    name: String,
    platform: String,
    memory_bytes: u64,
    max_device_queue_bytes: Option<u64>,
    backends: Vec<BackendInfo>,
    chosen: Option<String>,
    /// Why none is chosen.
    reason: Option<String>,
}

#[derive(Serialize)]
struct BackendInfo {
    name: String,
    available: bool,
    reason: Option<String>,
}

impl Info {
    pub fn gather() -> Self {
        match Device::all().and_then(|all| all.iter().map(DeviceInfo::new).collect()) {
            Ok(devices) => Self { available: true, reason: None, devices },
            Err(why) => Self { available: false, reason: Some(why.to_string()), devices: vec![] },
        }
    }
}

impl DeviceInfo {
    fn new(device: &Device) -> opencl::Result<Self> {
        let backend = |&kind: &Kind| {
            let reason = device.supports(kind).err().map(|reason| reason.to_string());
            BackendInfo { name: kind.to_string(), available: reason.is_none(), reason }
        };
        let choice = device.choose();
        Ok(Self {
            name: device.name().into(),
            platform: device.platform_name().into(),
            memory_bytes: device.total_memory()?,
            max_device_queue_bytes: device.max_device_queue_size(),
            backends: Kind::ALL.iter().map(backend).collect(),
            chosen: choice.as_ref().ok().map(|choice| choice.kind.to_string()),
            reason: choice.err().map(|why| why.to_string()),
        })
    }
}

impl Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(reason) = &self.reason {
            writeln!(f, "OpenCL       unavailable: {reason}")?;
        }
        for (number, device) in self.devices.iter().enumerate() {
            let (name, platform) = (&device.name, &device.platform);
            let queues = match device.max_device_queue_bytes {
                Some(bytes) => format!("device-side queues of up to {}", Bytes(bytes)),
                None => "no device-side queues".into(),
            };
            let memory = Bytes(device.memory_bytes);
            writeln!(f, "OpenCL {number:<5} {name} ({platform}, {memory}); {queues}")?;
            for BackendInfo { name, reason, .. } in &device.backends {
                match reason {
                    Some(reason) => writeln!(f, "  {name:<10} unavailable: {reason}"),
                    None if device.chosen.as_ref() == Some(name) => {
                        writeln!(f, "  {name:<10} chosen")
                    }
                    None => writeln!(f, "  {name:<10} available"),
                }?;
            }
            if let Some(reason) = &device.reason {
                writeln!(f, "  none is chosen: {reason}")?;
            }
        }
        Ok(())
    }
}

/// Counts the demo's triangles in batches on two queues. Each batch has a scratch buffer that is
/// freed while its kernel is still queued.
pub fn demo(device: &Device, points: u32) -> Result<()> {
    println!("Running on {} through OpenCL, back end {}.", device.name(), device.choose()?);
    println!("Allocation inside kernels is CUDA only, so the host allocates from a pool.");
    let context = Context::new(device)?;
    let queue = || Queue::new(&context, QueueOptions::new());
    let queues = [queue()?, queue()?];
    let pool = opencl::pool(&queues[0], Options::new().stats(true))?;
    let program = Program::build(&context, include_str!("triangles.cl"), "")?;
    let mut kernel = program.kernel("count_triangles")?;

    let (mut starts, mut entries) = (vec![0], Vec::new());
    for point in 0..points {
        entries.extend(neighbours(point, points));
        starts.push(entries.len() as u64);
    }

    let start = Instant::now();
    let mut their_starts = pool.upload(&starts, &queues[0])?;
    let mut their_entries = pool.upload(&entries, &queues[0])?;
    their_starts.use_on(&queues[1])?;
    their_entries.use_on(&queues[1])?;
    let triangles = pool.alloc::<u32>(points as usize, &queues[0])?;
    let batch = points.div_ceil(BATCHES);
    for (first, queue) in (0..points).step_by(batch as usize).zip(queues.iter().cycle()) {
        let range = first as usize..points.min(first + batch) as usize;
        let scratch = pool.alloc::<u32>(range.len(), queue)?;
        let (starts, entries) = (Arg::buffer(&their_starts), Arg::buffer(&their_entries));
        let args = [starts, entries, Arg::value(&first), Arg::buffer(&scratch)];
        // SAFETY: the arguments match, `scratch` has a value for each work-item, and the lists
        // name only points that exist.
        unsafe { kernel.launch(queue, &[range.len()], None, &args) }?;
        triangles.view(range)?.copy_from(&scratch)?;
    }
    let (found, time, report) = (triangles.to_vec()?, start.elapsed(), pool.report());
    drop((triangles, their_starts, their_entries));

    let list =
        |point: u32| &entries[starts[point as usize] as usize..starts[point as usize + 1] as usize];
    let expected =
        |point| list(point).iter().map(|&other| common(list(point), list(other))).sum::<u32>() / 2;
    ensure!((0..points).map(expected).eq(found.iter().copied()), "the triangle counts are wrong");
    let stats = pool.stats()?;
    ensure!(stats.live_bytes == 0 && stats.alloc == stats.free, "buffers leaked: {stats}");

    let total = found.iter().copied().map(u64::from).sum::<u64>() / 3;
    println!("Counted {total} triangles among {points} points in {time:.2?}. Verified.");
    println!("\nWith the lists alive: {report}\n\nAt the end: {stats}");
    Ok(())
}

/// Measures every back end of `device`, or the one that the environment forces.
pub fn bench(device: &Device, table: &mut Table<'_>) -> Result<()> {
    let context = Context::new(device)?;
    // A CPU device's memory is the machine's, which other programs need too.
    let most_live = MOST_LIVE.min(device.total_memory()? / 16);
    let forced = Kind::forced()?;
    let wanted = |kind: &&Kind| forced.map_or(device.supports(**kind).is_ok(), |it| it == **kind);
    for &kind in Kind::ALL.iter().filter(wanted) {
        let (subject, label) =
            (Memory { context: &context, kind, most_live }, format!("pool {kind}"));
        let (few, many) = (Shape::new(1000, 1), Shape::new(100_000, 1));
        for shape in [few, many, Shape::new(1000, 64), many.on_threads(8)] {
            table.compare(&subject, &label, shape)?;
        }
    }
    Ok(())
}

struct Memory<'a> {
    context: &'a Context,
    kind: Kind,
    most_live: u64,
}

/// An allocation straight from the OpenCL runtime.
struct Raw<'a>(&'a OpenCl, <OpenCl as Backend>::Handle, u64);

impl Drop for Raw<'_> {
    fn drop(&mut self) {
        // SAFETY: it is a whole piece, on which no work was ever queued.
        drop(unsafe { self.0.release(Place { handle: self.1, offset: 0 }, self.2) });
    }
}

impl Subject for Memory<'_> {
    type Backend = OpenCl;

    fn peer(&self) -> &'static str {
        match self.kind {
            Kind::Usm => "clDeviceMemAllocINTEL",
            Kind::Svm => "clSVMAlloc",
            _ => "clCreateBuffer",
        }
    }

    fn most_live(&self) -> u64 {
        self.most_live
    }

    fn pool(&self, options: Options) -> Result<Pool<OpenCl>> {
        Ok(opencl::pool_with(&self.stream()?, self.kind, options)?)
    }

    fn stream(&self) -> Result<Queue> {
        Ok(Queue::new(self.context, QueueOptions::new())?)
    }

    fn time_peer(&self, workload: &Workload) -> Result<f64> {
        let empty = self.pool(Options::new().initial_size(0))?;
        let backend = empty.backend();
        let allocate = |(): &(), size: usize| {
            let piece = backend.acquire(0, size as u64)?.context("the device is out of memory")?;
            Ok(Raw(backend, piece, size as u64))
        };
        workload.time(|| Ok(()), allocate)
    }
}
