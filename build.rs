//! Supplies the PTX: takes `ptx/` if its stamp matches the device crates, and else compiles them.

use std::path::{Path, PathBuf};
use std::{env, fs};

#[path = "build/ptx.rs"]
mod ptx;

fn main() -> anyhow::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (mut folder, mut include) = (root.join("ptx"), root.join("include"));
    println!("cargo::rerun-if-changed=ptx");
    // A packaged crate has only ptx/.
    if root.join("kernels").exists() {
        ptx::SOURCES.iter().for_each(|source| println!("cargo::rerun-if-changed={source}"));
        if fs::read_to_string(folder.join("stamp")).unwrap_or_default().trim()
            != ptx::stamp(root)?.trim()
        {
            folder = PathBuf::from(env::var("OUT_DIR")?);
            ptx::compile(root, &folder.join("device"), &folder)?;
            include.clone_from(&folder);
        }
    }
    println!("cargo::rustc-env=MEMSYS_PTX={}", folder.display());
    println!("cargo::rustc-env=MEMSYS_INCLUDE={}", include.display());
    Ok(())
}
