//! `memsys bench`: chooses the rows and prints them.

use anyhow::{Context as _, Result, ensure};
use memsys::cuda::Context;
use serde::Serialize;

use super::heap_bench::{self, Row};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON. Progress goes to standard error either way.
    #[arg(long)]
    json: bool,
    /// Only the rows whose name contains this.
    #[arg(long, default_value = "")]
    only: String,
    /// Leave out the other allocators, which take most of the time.
    #[arg(long)]
    alone: bool,
}

#[derive(Serialize)]
struct Results {
    device: String,
    cuda: String,
    heap: Vec<Row>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let context = Context::primary(0).context("the benchmark needs a GPU")?;
    let only = arguments.only.trim().to_lowercase();
    let results = Results {
        device: context.device().name()?,
        cuda: memsys_driver::driver_version()?.to_string(),
        heap: heap_bench::measure(&context, &only, !arguments.alone)?,
    };
    ensure!(!results.heap.is_empty(), "no row's name contains {only:?}");
    if arguments.json {
        println!("{}", serde_json::to_string_pretty(&results)?);
        return Ok(());
    }
    println!("{}, CUDA {}", results.device, results.cuda);
    println!("{:<32}{:>12}{:>12}{:>12}", "", "memsys", "CUDA malloc", "bump floor");
    for Row { name, unit, memsys, cuda_malloc, floor } in &results.heap {
        let [ours, cuda, floor] =
            [Some(*memsys), *cuda_malloc, *floor].map(|figure| match figure {
                None => "-".into(),
                Some(figure) if figure < 100.0 => format!("{figure:.2}"),
                Some(figure) => format!("{figure:.0}"),
            });
        println!("{name:<32}{ours:>12}{cuda:>12}{floor:>12}  {unit}");
    }
    Ok(())
}
