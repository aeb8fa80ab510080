//! Kernels in Rust: on a GPU, through NVIDIA's tools, and in an interpreter of their PTX.

mod answers;
mod arguments;
mod example;
mod interpreter;
mod panics;
mod toolkit;

use std::process::ExitCode;

use anyhow::Result;
use memsys_rust_tests::cases::CASES;
use memsys_testkit::{Need, Trial, run, tests};

use crate::answers::{Gpu, Machine};
use crate::interpreter::Interpreter;

/// Both are empty if the build had no `rust-src`. The second has only `launches`.
const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"));
const TRAP_PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/trap.ptx"));

fn answers<M: Machine + 'static>(need: &Need, machine: &str) -> Vec<Trial> {
    let cases = CASES.iter().map(|&case| {
        need.test(format!("{machine}::{}", case.0), move || answers::case(&mut M::start()?, case))
    });
    let close = answers::elementary_functions_are_close::<M>;
    let places = answers::threads_know_their_places_in_three_dimensions::<M>;
    let others = [
        need.test(format!("{machine}::elementary_functions_are_close"), close),
        need.test(format!("{machine}::threads_know_their_places_in_three_dimensions"), places),
    ];
    cases.chain(others).collect()
}

fn main() -> Result<ExitCode> {
    if let Some(image) = std::env::var_os(arguments::IMAGE) {
        return arguments::with_the_stand_in(&std::fs::read(image)?).map(|()| ExitCode::SUCCESS);
    }
    let built = match PTX {
        "" => {
            Err("the build lacked the source of `core`: run `rustup component add rust-src`".into())
        }
        _ => Ok(()),
    };
    let tools = built.clone().and_then(|()| toolkit::is_there().map_err(|error| error.to_string()));
    let gpu = if built.is_ok() { Need::cuda() } else { Need::new("cuda", built.clone()) };
    let (built, tools) = (Need::new("toolkit", built), Need::new("toolkit", tools));
    let all = [
        tests![Need::new("host", Ok(()));
            arguments::the_driver_is_asked_if_there_is_no_cubin,
            arguments::they_still_arrive_if_nobody_knows_the_parameters,
            example::the_manual_shows_it_as_it_is,
        ],
        answers::<Interpreter>(&built, "interpreted"),
        tests![built;
            arguments::the_ptx_takes_them_as_the_host_lays_them_out,
            panics::an_assertion_leaves_its_message_and_place,
            panics::a_bounds_check_leaves_its_numbers,
            panics::alloc_says_that_memory_ran_out,
            panics::a_trap_leaves_nothing_and_formats_nothing,
        ],
        tests![tools;
            arguments::an_old_driver_needs_only_the_cubin,
            toolkit::every_case_links_diverges_and_fits_its_stack,
            toolkit::two_crates_link_together,
            toolkit::a_sort_with_no_heap_gets_its_stack,
        ],
        tests![Need::new("example", example::path().map(drop).map_err(|error| error.to_string()));
            example::it_links_and_counts_words,
        ],
        answers::<Gpu>(&gpu, "gpu"),
        tests![gpu;
            arguments::they_are_checked_and_arrive,
            arguments::a_pools_buffers_and_views_serve_too,
            panics::one_of_a_million_reaches_the_error_whole,
            panics::a_trap_is_the_drivers_error,
            panics::a_failed_vec_is_out_of_memory,
        ],
    ];
    Ok(run(all.into_iter().flatten().collect()))
}
