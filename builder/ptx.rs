//! Compiles memsys's own device crates to PTX, for its `build.rs` and `cargo xtask`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use regex_lite::{Captures, Regex};
use sha2::{Digest, Sha256};

use crate::Kernels;

#[path = "header.rs"]
mod header;
#[path = "registers.rs"]
mod registers;

/// Each PTX file, with the package's folder and the feature that it is built from.
pub const FILES: [(&str, &str, &str); 5] = [
    ("nrt.ptx", "kernels", "nrt"),
    ("memsys.ptx", "kernels", "control"),
    ("malloc.ptx", "kernels", "malloc"),
    ("ragged.ptx", "kernels", "ragged"),
    ("workloads.ptx", "kernels/workloads", ""),
];

/// What the PTX depends on, from the root. `builder/` holds the flags.
pub const SOURCES: [&str; 6] = [
    "kernels/src",
    "kernels/Cargo.toml",
    "kernels/workloads/src",
    "kernels/workloads/Cargo.toml",
    "builder",
    WORKSPACE,
];

/// Of the workspace's manifest, only the lines that the device crates inherit count.
const WORKSPACE: &str = "Cargo.toml";
const INHERITED: [&str; 2] = ["edition = ", "bytemuck = "];

/// A hash of the sources.
pub fn stamp(root: &Path) -> Result<String> {
    let mut hash = Sha256::new();
    for source in SOURCES {
        for entry in walkdir::WalkDir::new(root.join(source)).sort_by_file_name() {
            let path = entry?.into_path();
            if !path.extension().is_some_and(|it| it == "rs" || it == "cuh" || it == "toml") {
                continue;
            }
            hash.update(path.strip_prefix(root)?.as_os_str().as_encoded_bytes());
            for line in fs::read_to_string(path)?.lines() {
                if source != WORKSPACE || INHERITED.iter().any(|key| line.starts_with(key)) {
                    hash.update([line, "\n"].concat());
                }
            }
        }
    }
    Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).chain(["\n".into()]).collect())
}

/// The cargo that runs clippy on the source of one of [`FILES`], for the GPU.
pub fn clippy(folder: &Path, feature: &str, scratch: &Path) -> Command {
    Kernels::new(folder).feature(feature).cargo(scratch, "clippy")
}

/// Writes all of [`FILES`], and `memsys.cuh`, to `out`.
pub fn compile(root: &Path, scratch: &Path, out: &Path) -> Result<()> {
    for (file, folder, feature) in FILES {
        let kernels = Kernels::new(root.join(folder)).feature(feature);
        let built = kernels.build(scratch, &out.join(file)).with_context(|| {
            format!("the device code differs from what ptx/{file} was built from")
        })?;
        let mut ptx = tidy(&built.ptx);
        if file == "nrt.ptx" {
            let template = fs::read_to_string(root.join("builder/memsys.cuh"))?;
            fs::write(out.join("memsys.cuh"), header::complete(&template, &mut ptx)?)?;
            ptx = registers::limit_nrt(&ptx);
        } else if file == "malloc.ptx" {
            ptx = registers::guard_malloc(&ptx);
        }
        fs::write(out.join(file), ptx)?;
    }
    Ok(())
}

/// Makes the text the same on every machine, and easier to read. rustc's names hold hashes that
/// depend on where it is installed, so each becomes its last word and a number.
fn tidy(ptx: &str) -> String {
    let names = Regex::new(r"\b(_R\w+?|anon_\$_[0-9a-f]{32})(_param_\d+|_\$_\d+)?\b");
    let mut seen = Vec::new();
    let ptx = names.expect("the pattern is valid").replace_all(ptx, |found: &Captures| {
        let index = seen.iter().position(|name| *name == found[1]).unwrap_or_else(|| {
            seen.push(found[1].to_owned());
            seen.len() - 1
        });
        let path = rustc_demangle::try_demangle(&found[1]).map(|name| format!("{name:#}"));
        let path = path.unwrap_or("data".into());
        let word =
            path.split(|c: char| !c.is_alphanumeric() && c != '_').rfind(|word| !word.is_empty());
        let suffix = found.get(2).map_or("", |suffix| suffix.as_str());
        format!("memsys${}${index}{suffix}", word.unwrap_or_default())
    });
    let lines = ptx.lines().map(|line| line.split("//").next().unwrap_or_default().trim_end());
    let lines = lines.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]);
    ["// Generated from Rust by `cargo xtask ptx`. Do not edit.\n"]
        .into_iter()
        .chain(lines)
        .collect()
}
