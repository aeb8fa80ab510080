//! Compiles this package's library for the GPU. Without `rust-src` the PTX is empty, and the tests
//! that need it show as ignored.

use std::path::Path;
use std::{env, fs};

use memsys_build::Kernels;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = env::var("OUT_DIR")?;
    let plain = Kernels::new(".");
    for (file, kernels) in [("trap.ptx", plain.clone().feature("trap")), ("kernels.ptx", plain)] {
        match kernels.try_compile(file) {
            Err(error) if error.to_string().contains("rustup component add rust-src") => {
                fs::write(Path::new(&out).join(file), "")?
            }
            other => other?,
        }
    }
    Ok(())
}
