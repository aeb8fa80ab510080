//! Compiles the device crates to PTX. `build.rs` and `cargo xtask` both use this.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use regex_lite::{Captures, Regex};
use sha2::{Digest, Sha256};

#[path = "header.rs"]
mod header;

/// Each PTX file, with the package and the feature that it is built from.
pub const FILES: [(&str, &str, &str); 4] = [
    ("nrt.ptx", "memsys-kernels", "nrt"),
    ("memsys.ptx", "memsys-kernels", "control"),
    ("malloc.ptx", "memsys-kernels", "malloc"),
    ("workloads.ptx", "memsys-workloads", ""),
];

/// What the PTX depends on, from the root. This file holds the flags.
pub const SOURCES: [&str; 3] = ["kernels/src", "workloads/src", "build"];

pub const TARGET: &str = "nvptx64-nvidia-cuda";

/// Jump threading would copy a warp's collectives into both arms of a branch, where they are slow.
const RUSTFLAGS: &str = "-Ctarget-cpu=sm_75 -Ctarget-feature=+ptx70 \
    -Cllvm-args=-jump-threading-threshold=0 \
    -Csymbol-mangling-version=v0 -Zmerge-functions=disabled";

const PROFILE: [&str; 4] = ["lto='fat'", "codegen-units=1", "panic='abort'", "opt-level=3"];

/// A hash of the sources.
pub fn stamp(root: &Path) -> Result<String> {
    let mut hash = Sha256::new();
    for source in SOURCES {
        for entry in walkdir::WalkDir::new(root.join(source)).sort_by_file_name() {
            let entry = entry?;
            if entry
                .path()
                .extension()
                .is_some_and(|extension| extension == "rs" || extension == "cuh")
            {
                hash.update(entry.file_name().as_encoded_bytes());
                hash.update(fs::read_to_string(entry.path())?.replace("\r\n", "\n"));
            }
        }
    }
    Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).chain(["\n".into()]).collect())
}

/// A cargo `subcommand` for the device target, free of the settings of the cargo that runs us.
pub fn cargo(root: &Path, scratch: &Path, subcommand: &str) -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    for (name, _) in std::env::vars_os() {
        let inherited =
            ["CARGO_ENCODED", "CARGO_PROFILE", "CARGO_BUILD", "RUSTC_WORKSPACE", "CLIPPY"];
        if inherited.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    // The target's `core` is built from source, which stable Rust does only with this variable.
    cargo.current_dir(root).env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", RUSTFLAGS);
    cargo.args([subcommand, "--release", "--target", TARGET, "-Zbuild-std=core,alloc"]);
    cargo.args(PROFILE.iter().map(|setting| format!("--config=profile.release.{setting}")));
    cargo.arg("--target-dir").arg(scratch);
    cargo
}

/// Writes all of [`FILES`], and `memsys.cuh`, to `out`.
pub fn compile(root: &Path, scratch: &Path, out: &Path) -> Result<()> {
    for (file, package, feature) in FILES {
        let raw: PathBuf = scratch.join(file);
        let status = cargo(root, scratch, "rustc")
            .args(["--package", package, "--features", feature, "--crate-type", "staticlib", "--"])
            .arg(format!("--emit=asm={}", raw.display()))
            .status()
            .context("cannot run cargo")?;
        ensure!(
            status.success(),
            "cannot compile {file}. The device code differs from what ptx/ was built from, and \
             compiling it needs the source of `core`: run `rustup component add rust-src`"
        );
        let ptx = tidy(&fs::read_to_string(&raw)?);
        fs::write(out.join(file), if file == "nrt.ptx" { cap_registers(&ptx) } else { ptx })?;
    }
    let template = fs::read_to_string(root.join("build/memsys.cuh"))?;
    let header = header::complete(&template, &fs::read_to_string(out.join("nrt.ptx"))?)?;
    Ok(fs::write(out.join("memsys.cuh"), header)?)
}

/// Holds each function to 32 registers, with which an SM is full. Left alone, ptxas spends over
/// 200 on the slow paths, and every kernel that links them would need as many.
///
/// Only PTX 8.8 can say this of a function. The host's linker says it with an option instead, so
/// that it works with older drivers too. The kernel that calls destructors is exempt from that.
fn cap_registers(ptx: &str) -> String {
    let bodies = Regex::new(r"(?m)^((?:\.visible )?\.func[^;{]*\n)\{").expect("it is valid");
    let ptx = bodies.replace_all(ptx, "${1}.local_maxnreg 32\n{");
    let exempt = "NRT_MemInfo_release_param_0\n)\n";
    ptx.replace(exempt, &format!("{exempt}.maxnreg 255\n")).replace(".version 7.0", ".version 8.8")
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
