//! Supplies the PTX: takes `ptx/` if its stamp matches the device crates, and else compiles them.
//! Also compiles the pool's C shim over NVIDIA's header-only NVTX library.

use std::path::PathBuf;
use std::{env, fs};

use memsys_build::ptx;

fn main() -> anyhow::Result<()> {
    // A shared target folder outlives the tree, and serves its copies. So neither this program nor
    // its output may hold the tree's path: these two are from host/, whose files include them.
    let root = &PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let (mut folder, mut include) = (PathBuf::from("../ptx"), PathBuf::from("../include"));
    println!("cargo::rerun-if-changed=ptx");
    // A packaged crate has only ptx/.
    if root.join("kernels").exists() {
        ptx::SOURCES.iter().for_each(|source| println!("cargo::rerun-if-changed={source}"));
        if fs::read_to_string(root.join("ptx/stamp")).unwrap_or_default().trim()
            != ptx::stamp(root)?.trim()
        {
            folder = PathBuf::from(env::var("OUT_DIR")?);
            ptx::compile(root, &folder.join("device"), &folder)?;
            include.clone_from(&folder);
        }
    }
    println!("cargo::rustc-env=MEMSYS_PTX={}", folder.display());
    println!("cargo::rustc-env=MEMSYS_INCLUDE={}", include.display());

    println!("cargo::rerun-if-changed=host/pool/nvtx");
    let mut shim = cc::Build::new();
    shim.include("host/pool/nvtx/third_party").file("host/pool/nvtx/shim.c");
    Ok(shim.try_compile("memsys_nvtx")?)
}
