//! The `memsys` program.

mod cli;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// A GPU memory runtime: a heap, refcounted arrays and stats inside JIT kernels.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Builds ragged neighbour lists in a kernel, verifies them and prints stats and speed.
    Demo(cli::demo::Arguments),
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
    Bench(cli::bench::Arguments),
}

fn main() -> ExitCode {
    env_logger::init_from_env(env_logger::Env::new().default_filter_or("warn"));
    let result = match Command::parse() {
        Command::Demo(arguments) => cli::demo::run(&arguments),
        Command::Info { json } => cli::info::run(json),
        Command::Export { dir } => cli::export::run(&dir),
        Command::Bench(arguments) => cli::bench::run(&arguments),
    };
    result.map_or_else(
        |error| {
            eprintln!("memsys: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
