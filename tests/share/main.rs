//! Heaps and pools on one nearly full device. Each case runs on the simulator, in a process of its
//! own since the library path is read at the start, and on a GPU if there is one.

mod asks;
mod clock;
mod growth;
mod rig;

use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use memsys_testkit::{Need, run, simulator_folder};

/// Names the case that this process is to run on the simulator.
const CASE: &str = "MEMSYS_TEST_CASE";

type Case = (&'static str, fn() -> Result<()>);

macro_rules! cases {
    ($($file:ident::$case:ident),* $(,)?) => { &[$((stringify!($case), $file::$case)),*] };
}

const CASES: &[Case] = cases![
    asks::a_waiting_kernel_gets_a_pools_idle_memory,
    asks::memory_that_queued_work_uses_stays,
    asks::a_kernel_is_not_kept_waiting_for_a_free_that_waits_for_it,
    asks::a_launch_asks_first_only_on_a_nearly_full_device,
    asks::a_pool_gets_the_heaps_idle_memory_and_no_live_block,
    asks::a_new_heap_or_pool_gets_idle_memory,
    asks::a_pool_takes_nothing_ahead_from_a_nearly_full_device,
    asks::all_ask_one_another_at_once,
    growth::a_larger_block_takes_in_the_room_of_a_freed_one,
    growth::a_block_that_cannot_be_had_leaves_the_device_its_memory,
    clock::with_no_delay_nothing_goes_back,
    clock::the_heap_gives_back_a_spike_and_grows_again,
    clock::a_pool_keeps_its_initial_size_and_what_queued_work_uses,
    clock::a_free_that_would_wait_is_put_off,
    clock::the_clock_spoils_no_capture,
];

fn on_the_simulator(case: &str) -> Result<()> {
    let mut child = Command::new(std::env::current_exe()?);
    let output = child.env(CASE, case).env("LD_LIBRARY_PATH", simulator_folder()?).output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}: {errors}", output.status);
    Ok(())
}

fn main() -> Result<ExitCode> {
    if let Ok(name) = std::env::var(CASE) {
        let (_, case) = CASES.iter().find(|case| case.0 == name).expect("it is one of the cases");
        // SAFETY: it has no preconditions. A case that hangs then ends with a signal.
        unsafe { libc::alarm(120) };
        return case().map(|()| ExitCode::SUCCESS);
    }
    // A bundle of the tests has no simulator.
    let built = simulator_folder().map(drop).map_err(|error| error.to_string());
    let (simulator, gpu) = (Need::new("simulator", built), Need::cuda());
    let both = |&(name, case): &Case| {
        let simulated =
            simulator.test(format!("simulator::{name}"), move || on_the_simulator(name));
        [simulated, gpu.test(format!("gpu::{name}"), case)]
    };
    Ok(run(CASES.iter().flat_map(both).collect()))
}
