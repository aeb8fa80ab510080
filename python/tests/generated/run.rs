//! Runs a generated program through the Rust linker, for `routes.py`.

use std::{env, fs};

use anyhow::{Result, bail};
use memsys::cuda::{Context, DeviceMemory, Grid, Stream, args};
use memsys::internal::driver::sys;
use memsys::{Options, Runtime};

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [first, second, options, malloc, stats, stack, blocks, width] = &arguments[..] else {
        bail!("routes.py has the arguments");
    };
    let context = Context::primary(0)?;
    let _current = context.enter()?;
    // SAFETY: the context is current.
    unsafe { sys::cuCtxSetLimit(sys::CU_LIMIT_STACK_SIZE, stack.parse()?) }?;
    let runtime = Runtime::with_options(&context, Options::new().stats(stats == "1"))?;
    let (stream, grid) = (Stream::new(&context)?, Grid::new(blocks.parse()?, width.parse()?));
    let words = 1 + 2 * (grid.blocks[0] * grid.threads[0]) as usize;
    let memory = DeviceMemory::zeroed(&context, 8 * words, &stream)?;

    let sources = [fs::read_to_string(first)?, fs::read_to_string(second)?];
    let linker = runtime.linker().cuda(first, &sources[0]);
    let linker = options.split(' ').fold(linker, |linker, option| linker.nvrtc_option(option));
    let maker = if malloc == "1" { linker.replace_malloc() } else { linker }.link()?;
    let dropper = runtime.linker().cuda(second, &sources[1]).link()?;
    for kernel in [maker.function("generated")?, dropper.function("drop")?] {
        // SAFETY: each takes the memory, which has two words for each thread.
        unsafe { kernel.launch(grid, &stream, args![memory.address()]) }?;
    }
    runtime.check(&stream)?;

    runtime.enable_stats(&stream)?;
    let stats = runtime.stats(&stream)?;
    let counts = [stats.alloc, stats.free, stats.mi_alloc, stats.mi_free, stats.live_bytes];
    counts.into_iter().chain(memory.to_vec(&stream)?).for_each(|word| print!("{word} "));
    Ok(())
}
