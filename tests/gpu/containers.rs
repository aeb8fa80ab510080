//! `memsys_containers.cuh`, through the linker's NVRTC.

use anyhow::Result;
use memsys::cuda::{DeviceMemory, Grid, Stream, args};
use memsys::{Error, Options, Runtime};

use crate::rig::{MIB, context};

const SOURCE: &str = include_str!("containers.cu");

/// The kernels that the macro called `kind` defines.
fn cases(kind: &str) -> Vec<&'static str> {
    let name = |line: &'static str| line.strip_prefix(kind)?.strip_prefix('(')?.split(')').next();
    SOURCE.lines().filter_map(name).collect()
}

pub fn each_case_passes_under_nvrtc() -> Result<()> {
    let context = context()?;
    let stream = Stream::new(&context)?;
    let image = Runtime::new(&context)?.linker().cuda("containers.cu", SOURCE).image()?;
    for (checked, is_starved) in [(false, false), (false, true), (true, false), (true, true)] {
        let (kind, threads, options) = match is_starved {
            true => ("STARVED", 1, Options::new().fixed(4 * MIB)),
            false => ("CASE", 512, Options::new()),
        };
        let runtime = Runtime::with_options(&context, options.checked(checked))?;
        let (module, names) = (runtime.load(&image)?, cases(kind));
        assert!(!names.is_empty());
        for name in names {
            let verdict = DeviceMemory::zeroed(&context, 8, &stream)?;
            let grid = Grid::new(threads.max(64) / 64, threads.min(64));
            // SAFETY: each case takes a verdict, of two words, and runs on this many threads.
            unsafe { module.function(name)?.launch(grid, &stream, args![verdict.address()]) }?;
            match runtime.check(&stream) {
                Err(Error::OutOfMemory(_)) if is_starved => {}
                checked => assert!(checked.is_ok() && !is_starved, "{name}: {checked:?}"),
            }
            assert_eq!(verdict.to_vec::<u32>(&stream)?, [0, threads], "{name}: line and threads");
            assert_eq!(runtime.report(&stream)?.live_bytes, 0, "{name}");
        }
    }
    Ok(())
}
