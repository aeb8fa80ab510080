//! `memsys bench`: chooses the rows and prints them.

use anyhow::{Context as _, Result, anyhow, ensure};
use clap::ValueEnum;
use memsys::cuda::Context;
use memsys::internal::settings::Bytes;
use serde::Serialize;

use crate::heap_bench;
use crate::opencl::{self, Selection};
use crate::pool_bench::{self, Table};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON. Progress goes to standard error either way.
    #[arg(long)]
    json: bool,
    /// Only the rows whose name contains this. `heap` and `pool` each choose a whole table.
    #[arg(long, default_value = "")]
    only: String,
    /// Leave out the other allocators, which take most of the time.
    #[arg(long)]
    alone: bool,
    /// Where to run.
    #[arg(long, default_value = "auto", ignore_case = true)]
    backend: Backend,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, ValueEnum)]
enum Backend {
    /// CUDA, or OpenCL if there is no CUDA GPU.
    Auto,
    /// The heap and the pool on the first GPU.
    Cuda,
    /// The pool on each back end of an OpenCL device.
    Opencl,
    /// The pool on host memory.
    Cpu,
}

#[derive(Serialize)]
struct Results {
    device: String,
    cuda: Option<String>,
    heap: Vec<heap_bench::Row>,
    pool: Vec<pool_bench::Row>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let only = arguments.only.trim().to_lowercase();
    let results = measure(arguments, &only)?;
    ensure!(
        !results.heap.is_empty() || !results.pool.is_empty(),
        "no row's name contains {only:?} on {}",
        results.device
    );
    if arguments.json {
        println!("{}", serde_json::to_string_pretty(&results)?);
        return Ok(());
    }
    let cuda = results.cuda.map(|version| format!(", CUDA {version}"));
    println!("{}{}", results.device, cuda.unwrap_or_default());
    print_heap(&results.heap);
    print_pool(&results.pool);
    Ok(())
}

fn measure(
    &Arguments { backend, selection, alone, .. }: &Arguments,
    only: &str,
) -> Result<Results> {
    let (mut table, mut heap, mut cuda) = (Table::new(only, !alone), Vec::new(), None);
    let mut on_opencl = |device: memsys::opencl::Device| {
        let name = format!("{} ({})", device.name(), device.platform_name());
        opencl::bench(&device, &mut table).map(|()| name)
    };
    let device = match (backend, memsys::cuda::Device::get(0)) {
        (Backend::Cuda, device) | (Backend::Auto, device @ Ok(_)) => {
            let name = device.context("the benchmark needs a GPU")?.name()?;
            let context = Context::primary(0)?;
            cuda = Some(memsys::internal::driver::driver_version()?.to_string());
            heap = heap_bench::measure(&context, if only == "heap" { "" } else { only }, !alone)?;
            table.cuda(&context).map(|()| name)?
        }
        (Backend::Auto, Err(no_cuda)) => on_opencl(selection.device().map_err(|no_opencl| {
            anyhow!("the benchmark needs a GPU or an OpenCL device: {no_cuda}; {no_opencl}")
        })?)?,
        (Backend::Opencl, _) => on_opencl(selection.device()?)?,
        (Backend::Cpu, _) => table.host().map(|()| "host memory".into())?,
    };
    Ok(Results { device, cuda, heap, pool: table.rows })
}

fn figure(figure: Option<f64>) -> String {
    match figure {
        None => "-".into(),
        Some(figure) if figure < 100.0 => format!("{figure:.2}"),
        Some(figure) => format!("{figure:.0}"),
    }
}

fn print_heap(rows: &[heap_bench::Row]) {
    if !rows.is_empty() {
        println!("{:<32}{:>12}{:>12}{:>12}", "", "memsys", "CUDA malloc", "bump floor");
    }
    for heap_bench::Row { name, unit, memsys, cuda_malloc, floor } in rows {
        let [ours, cuda, floor] = [Some(*memsys), *cuda_malloc, *floor].map(figure);
        println!("{name:<32}{ours:>12}{cuda:>12}{floor:>12}  {unit}");
    }
}

fn print_pool(rows: &[pool_bench::Row]) {
    for rows in rows.chunk_by(|a, b| a.peer == b.peer) {
        let (title, peer) = ("ns to allocate and free", rows[0].peer);
        println!("\n{title:<40}{:>8}{peer:>23}{:>12}{:>12}", "memsys", "most live", "mapped");
        for row in rows {
            let [ours, peer] = [Some(row.memsys_ns), row.peer_ns].map(figure);
            let [live, mapped] = [row.peak_bytes, row.mapped_bytes].map(Bytes);
            println!("{:<40}{ours:>8}{peer:>23}{live:>12}{mapped:>12}", row.name);
        }
    }
}
