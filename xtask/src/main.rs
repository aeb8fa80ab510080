//! `cargo xtask`: chores for people who work on memsys.

mod bundle;
mod chart;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Parser;
use memsys_build::ptx;

/// Chores for people who work on memsys.
#[derive(Parser)]
enum Chore {
    /// Rebuilds ptx/ and include/memsys.cuh from the device crates.
    Ptx {
        /// Fail if they differ, and leave them alone.
        #[arg(long)]
        check: bool,
    },
    /// Runs clippy on the device crates, for the device target.
    Clippy,
    /// Draws docs/performance.svg from the output of `memsys bench --json`.
    Chart {
        /// The JSON file.
        results: PathBuf,
    },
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
        Chore::Clippy => ptx::FILES.iter().try_for_each(|(file, folder, feature)| {
            let mut clippy = ptx::clippy(&root.join(folder), feature, &scratch);
            clippy.args(["--", "-Dwarnings"]);
            ensure!(clippy.status()?.success(), "clippy objects to the source of {file}");
            Ok(())
        }),
        Chore::Chart { results } => {
            let page = fs::read_to_string(root.join("docs/performance.md"))?;
            chart::write(&results, &page, &root.join("docs/performance.svg"))
        }
        Chore::Bundle { folder, package } => bundle::write(root, &folder, &package),
    }
}

fn rebuild_ptx(root: &Path, scratch: &Path, check: bool) -> Result<()> {
    let fresh = scratch.join("fresh");
    fs::create_dir_all(&fresh)?;
    ptx::compile(root, scratch, &fresh)?;
    fs::write(fresh.join("stamp"), ptx::stamp(root)?)?;
    let files = ptx::FILES.map(|file| ("ptx", file.0));
    for (folder, file) in files.into_iter().chain([("include", "memsys.cuh"), ("ptx", "stamp")]) {
        let (stored, new) = (root.join(folder).join(file), fs::read(fresh.join(file))?);
        if fs::read(&stored).ok().as_ref() != Some(&new) {
            ensure!(!check, "{folder}/{file} is out of date: run `cargo xtask ptx`");
            fs::write(stored, new)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stamp_covers_what_the_ptx_is_built_from_and_nothing_else() -> Result<()> {
        let (root, copy) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), tempfile::tempdir()?);
        for entry in ptx::SOURCES.iter().flat_map(|it| walkdir::WalkDir::new(root.join(it))) {
            let from = entry?.into_path();
            let to = copy.path().join(from.strip_prefix(&root)?);
            if from.is_dir() { fs::create_dir_all(to)? } else { _ = fs::copy(from, to)? }
        }
        assert_eq!(ptx::stamp(copy.path())?, ptx::stamp(&root)?);
        let counts = |file: &str, line: &str| -> Result<bool> {
            let (before, file) = (ptx::stamp(copy.path())?, copy.path().join(file));
            fs::create_dir_all(file.parent().unwrap())?;
            fs::write(&file, fs::read_to_string(&file).unwrap_or_default() + line)?;
            Ok(ptx::stamp(copy.path())? != before)
        };
        assert!(counts("kernels/Cargo.toml", "default = [\"nrt\"]\n")?);
        assert!(counts("kernels/workloads/Cargo.toml", "libm = \"0.2\"\n")?);
        assert!(counts("Cargo.toml", "edition = \"2027\"\n")?);
        assert!(counts("builder/memsys.cuh", "#define NEW\n")?);
        assert!(!counts("Cargo.toml", "log = \"0.5\"\n")?);
        assert!(!counts("build/generated.rs", "fn from_cmake() {}\n")?);
        Ok(())
    }
}
