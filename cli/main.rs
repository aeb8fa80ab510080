//! The `memsys` program.

mod bench;
mod demo;
mod export;
mod heap_bench;
mod info;
mod opencl;
mod pool_bench;
mod random_allocations;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// A GPU memory runtime: a heap, refcounted arrays and stats inside JIT kernels.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Builds ragged neighbour lists in a kernel, verifies them and prints stats and speed.
    Demo(demo::Arguments),
    /// Says what this machine has, and why anything is unavailable.
    Info {
        /// Print JSON.
        #[arg(long)]
        json: bool,
    },
    /// Writes the PTX and the header, for linking with another toolchain.
    Export {
        /// The folder, which is made if need be.
        dir: PathBuf,
    },
    /// Measures the heap and the pool beside the allocators that they replace.
    Bench(bench::Arguments),
}

fn main() -> ExitCode {
    // A reader that leaves, as in `memsys demo | head -1`, ends this program as it does any other.
    // Rust ignores the signal, and then panics when it prints.
    // SAFETY: this restores the default action, before there is any other thread.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    env_logger::init_from_env(env_logger::Env::new().default_filter_or("warn"));
    let result = match Command::parse() {
        Command::Demo(arguments) => demo::run(&arguments),
        Command::Info { json } => info::run(json),
        Command::Export { dir } => export::run(&dir),
        Command::Bench(arguments) => bench::run(&arguments),
    };
    result.map_or_else(
        |error| {
            eprintln!("memsys: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
