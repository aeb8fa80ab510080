//! Times the heap's workloads. `docs/performance.md` describes them.

mod cases;
mod trial;

use anyhow::Result;
use memsys::cuda::Context;
use serde::Serialize;

use self::cases::{Case, Setting, Work};
use self::trial::Bench;

/// The heaps of the other allocators, and the largest that a case starts with.
const HEAP: u64 = 8 << 30;

/// One figure for each allocator that ran.
#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub unit: &'static str,
    pub memsys: f64,
    pub cuda_malloc: Option<f64>,
    pub floor: Option<f64>,
}

/// Runs the cases whose name contains `only`, each on a new heap.
pub fn measure(context: &Context, only: &str, compare: bool) -> Result<Vec<Row>> {
    let cases = cases::named(only);
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    // Three heaps exist at once, so a small GPU gets smaller ones, and fewer threads in bulk.
    let shrink = (HEAP * 7 / 2).div_ceil(context.free_memory()?).next_power_of_two();
    let mut bench = Bench::new(context, HEAP / shrink, compare)?;
    let mut rows = Vec::new();
    for (index, &(mut case)) in cases.iter().enumerate() {
        let Case { name, work, setting, .. } = case;
        eprintln!("[{}/{}] {name}", index + 1, cases.len());
        case.threads /= if work == Work::Bulk { shrink as u32 } else { 1 };
        let (trial, threads) = (bench.prepare(case)?, case.threads);
        let compare = compare && setting == Setting::Compared;
        let ours = trial.figures(
            if setting == Setting::Malloc { "cuda" } else { "memsys" },
            threads,
            5,
        )?;
        // CUDA's malloc is so slow that it gets a sixteenth of the threads, and no fill.
        let is_timed = !matches!(work, Work::Fill { .. });
        let cuda = (compare && is_timed).then(|| trial.figures("cuda", threads / 16, 3));
        let (cuda, floor) =
            (cuda.transpose()?, compare.then(|| trial.figures("floor", threads, 5)).transpose()?);
        let (suffixes, unit) = case.rows();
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
