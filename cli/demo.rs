//! `memsys demo`: ragged neighbour lists, built from refcounted arrays and checked on the host.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use memsys::cuda::{Context, Device, DeviceMemory, Grid, Stream, args};
use memsys::internal::{CpuRuntime, WORKLOADS_PTX};
use memsys::{Options, Report, Runtime, Stats};
use memsys_workloads::neighbours::{build_lists, common, count_triangles, drop_lists, neighbours};

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to run.
    #[arg(long, default_value = "auto", ignore_case = true)]
    backend: Backend,
    /// How many points, each of which gets a thread.
    #[arg(long, default_value_t = 1 << 16, value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    points: u32,
    #[command(flatten)]
    selection: crate::opencl::Selection,
}

#[derive(Clone, Copy, ValueEnum)]
enum Backend {
    /// The first GPU, or CPU threads if there is none.
    Auto,
    /// The first GPU.
    Cuda,
    /// The same heap and MemInfo source on CPU threads.
    Cpu,
    /// The same count on an OpenCL device, in buffers from the host pool.
    Opencl,
}

struct Outcome {
    triangles: Vec<u32>,
    /// Of building the lists, and of counting.
    times: [Duration; 2],
    /// The heap while the lists were alive.
    report: Report,
    stats: Stats,
}

pub fn run(&Arguments { backend, points, selection }: &Arguments) -> Result<()> {
    let outcome = match (backend, Device::get(0)) {
        (Backend::Cuda, device) | (Backend::Auto, device @ Ok(_)) => {
            println!("Running on {}.", device?.name()?);
            on_gpu(points)?
        }
        (Backend::Auto, Err(reason)) => {
            println!(
                "No GPU ({reason}).\nRunning the same heap and MemInfo source on CPU threads."
            );
            on_cpu(points)?
        }
        (Backend::Opencl, _) => return crate::opencl::demo(&selection.device()?, points),
        (Backend::Cpu, _) => {
            println!("Running the heap and MemInfo source on CPU threads.");
            on_cpu(points)?
        }
    };
    let Outcome { triangles, times: [build, count], report, stats } = outcome;

    let lists: Vec<Vec<u32>> =
        (0..points).map(|point| neighbours(point, points).collect()).collect();
    let expected = |list: &Vec<u32>| {
        list.iter().map(|&other| common(list, &lists[other as usize])).sum::<u32>() / 2
    };
    ensure!(
        lists.iter().map(expected).eq(triangles.iter().copied()),
        "the triangle counts are wrong"
    );
    ensure!(stats.live_bytes == 0 && stats.alloc == stats.free, "blocks leaked: {stats}");

    let edges: usize = lists.iter().map(Vec::len).sum();
    let total: u64 = triangles.iter().copied().map(u64::from).sum();
    let rate = stats.alloc as f64 / build.as_secs_f64() / 1e6;
    println!(
        "Built {points} neighbour lists ({edges} entries) in {build:.2?}: {rate:.1} M allocations/s."
    );
    println!("Counted {} triangles through shared lists in {count:.2?}. Verified.", total / 3);
    println!("\nWith the lists alive: {report}\n\nAt the end: {stats}");
    Ok(())
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|()| start.elapsed())
}

fn on_gpu(count: u32) -> Result<Outcome> {
    let context = Context::primary(0)?;
    let runtime = Runtime::with_options(&context, Options::new().stats(true))?;
    let module = runtime.linker().ptx("workloads.ptx", WORKLOADS_PTX).link()?;
    let stream = Stream::new(&context)?;
    let lists = DeviceMemory::new(&context, count as usize * 8)?;
    let triangles = DeviceMemory::zeroed(&context, count as usize * 4, &stream)?;
    let (table, out) = (lists.address(), triangles.address());
    let step = |name| {
        let kernel = module.function(name)?;
        timed(|| {
            // SAFETY: each kernel takes the first two or three of these, sized for `count`.
            unsafe { kernel.launch(Grid::covering(count), &stream, args![table, count, out]) }?;
            Ok(runtime.check(&stream)?)
        })
    };
    let times = [step("build_lists")?, step("count_triangles")?];
    let report = runtime.report(&stream)?;
    step("drop_lists")?;
    Ok(Outcome {
        triangles: triangles.to_vec(&stream)?,
        times,
        report,
        stats: runtime.stats(&stream)?,
    })
}

fn on_cpu(count: u32) -> Result<Outcome> {
    let runtime = CpuRuntime::new(Options::new().stats(true))?;
    let (mut lists, mut triangles) = (vec![0u64; count as usize], vec![0u32; count as usize]);
    let (table, out) = (lists.as_mut_ptr() as usize, triangles.as_mut_ptr() as usize);
    let step = |kernel: &(dyn Fn(u32) + Sync)| {
        timed(|| {
            // SAFETY: the lists are dropped before the runtime is.
            unsafe { runtime.launch(count, kernel) };
            Ok(runtime.check()?)
        })
    };
    // SAFETY: both vectors have an element for each thread, which alone writes it.
    let (times, report, _) = unsafe {
        let build = step(&|_| build_lists(table as _, count))?;
        let times = [build, step(&|_| count_triangles(table as _, count, out as _))?];
        (times, runtime.report()?, step(&|_| drop_lists(table as _, count))?)
    };
    Ok(Outcome { triangles, times, report, stats: runtime.stats()? })
}
