//! `memsys export`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use memsys::files;

pub fn run(dir: &Path) -> Result<()> {
    fs::create_dir_all(dir).with_context(|| format!("cannot make the folder {dir:?}"))?;
    for (name, text) in [
        ("memsys.ptx", files::CONTROL_PTX),
        ("nrt.ptx", files::NRT_PTX),
        ("malloc.ptx", files::MALLOC_PTX),
        ("memsys.cuh", files::HEADER),
        ("memsys_containers.cuh", files::CONTAINERS_HEADER),
    ] {
        let path = dir.join(name);
        fs::write(&path, text).with_context(|| format!("cannot write {path:?}"))?;
        println!("{}", path.display());
    }
    Ok(())
}
