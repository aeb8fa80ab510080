//! `cargo xtask`: chores for people who work on memsys.

mod bundle;
#[path = "../../build/ptx.rs"]
mod ptx;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Parser;

/// Chores for people who work on memsys.
#[derive(Parser)]
enum Chore {
    /// Rebuilds ptx/ from the device crates.
    Ptx {
        /// Fail if ptx/ differs, and leave it alone.
        #[arg(long)]
        check: bool,
    },
    /// Runs clippy on the device crates, for the device target.
    Clippy,
    /// Builds the tests and the CLI into a folder for a GPU machine that has no Rust.
    Bundle {
        /// Where to put them. `run` in that folder runs the tests.
        folder: PathBuf,
        /// Only the tests of these packages.
        #[arg(short, long)]
        package: Vec<String>,
    },
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace");
    let scratch = root.join("target/device");
    match Chore::parse() {
        Chore::Ptx { check } => rebuild_ptx(root, &scratch, check),
        Chore::Clippy => ptx::FILES.iter().try_for_each(|(file, package, feature)| {
            let mut clippy = ptx::cargo(root, &scratch, "clippy");
            clippy.args(["--package", package, "--features", feature, "--", "-Dwarnings"]);
            ensure!(clippy.status()?.success(), "clippy objects to the source of {file}");
            Ok(())
        }),
        Chore::Bundle { folder, package } => bundle::write(root, &folder, &package),
    }
}

fn rebuild_ptx(root: &Path, scratch: &Path, check: bool) -> Result<()> {
    let (stored, fresh) = (root.join("ptx"), scratch.join("fresh"));
    fs::create_dir_all(&fresh)?;
    ptx::compile(root, scratch, &fresh)?;
    fs::write(fresh.join("stamp"), ptx::stamp(root)?)?;
    for file in ptx::FILES.map(|file| file.0).into_iter().chain(["stamp"]) {
        let new = fs::read(fresh.join(file))?;
        if fs::read(stored.join(file)).ok().as_ref() != Some(&new) {
            ensure!(!check, "ptx/{file} is out of date: run `cargo xtask ptx`");
            fs::write(stored.join(file), new)?;
        }
    }
    Ok(())
}
