//! memsys with cust's context, stream and module: `cargo run --example cust --features cust`.

use std::sync::Arc;

use cust::prelude::*;
use memsys::{Options, Runtime};

const SOURCE: &str = r#"
#include <memsys.cuh>
extern "C" __global__ void scratch(size_t size) { NRT_decref(NRT_MemInfo_alloc(size)); }
"#;

fn main() -> anyhow::Result<()> {
    let context = cust::quick_init()?;
    let stream = Stream::new(StreamFlags::NON_BLOCKING, None)?;
    let runtime = Runtime::with_options(&context, Options::new().stats(true))?;

    // cust loads the linked image, and the runtime binds it for as long as `_bound` lives.
    let image = runtime.linker().cuda("scratch.cu", SOURCE).image()?;
    let module = Arc::new(Module::from_cubin(image, &[])?);
    let _bound = runtime.attach(module.clone())?;

    // SAFETY: the kernel takes one size_t.
    unsafe { launch!(module.scratch<<<1024, 256, 0, stream>>>(100u64)) }?;
    runtime.check(&stream)?;
    println!("{}", runtime.stats(&stream)?);
    Ok(())
}
