//! Destructors in other modules, and the stack that nested ones need.

use anyhow::{Result, bail};
use memsys::cuda::{Context, DeviceMemory, Grid, RawModule, Stream, args};
use memsys::{Error, Module, Options, Runtime};

const SOURCE: &str = include_str!("destructors.cu");

/// What a node of the second program adds to the sum. One of the first adds one.
const SECOND: u64 = 1 << 20;

/// It has a context of its own, whose stack limit no other test has raised.
struct Chains {
    runtime: Runtime,
    stream: Stream,
    threads: u32,
    heads: DeviceMemory,
    sum: DeviceMemory,
}

impl Chains {
    fn new(threads: u32) -> Result<Self> {
        let context = Context::create(0)?;
        let (runtime, stream) =
            (Runtime::with_options(&context, Options::new())?, Stream::new(&context)?);
        let heads = DeviceMemory::zeroed(&context, 8 * threads as usize, &stream)?;
        Ok(Self {
            sum: DeviceMemory::zeroed(&context, 8, &stream)?,
            runtime,
            stream,
            threads,
            heads,
        })
    }

    fn image(&self, option: &str) -> Result<Vec<u8>> {
        Ok(self.runtime.linker().cuda("destructors.cu", SOURCE).nvrtc_option(option).image()?)
    }

    fn module(&self, option: &str) -> Result<Module> {
        Ok(self.runtime.load(&self.image(option)?)?)
    }

    fn launch(&self, module: &Module, kernel: &str, count: u64) -> Result<()> {
        let (grid, heads, sum) =
            (Grid::covering(self.threads), self.heads.address(), self.sum.address());
        // SAFETY: each kernel takes some of these from the left, and a pointer for each thread.
        Ok(unsafe {
            module.function(kernel)?.launch(grid, &self.stream, args![heads, sum, count])
        }?)
    }

    /// Asks the runtime nothing, so no waiting destructor runs.
    fn sum_for_each_thread(&self) -> Result<u64> {
        let sum = self.sum.to_vec::<u64>(&self.stream)?[0];
        assert!(sum.is_multiple_of(self.threads.into()), "{sum}");
        Ok(sum / u64::from(self.threads))
    }

    fn expect(&self, sum: u64) -> Result<()> {
        self.runtime.check(&self.stream)?;
        assert_eq!(self.sum_for_each_thread()?, sum);
        assert_eq!(self.runtime.report(&self.stream)?.live_bytes, 0);
        Ok(())
    }
}

pub fn each_runs_once_in_its_own_module_by_the_next_check() -> Result<()> {
    let chains = Chains::new(1 << 18)?;
    let (first, second) = (chains.module("-DFIRST")?, chains.module("-DSECOND")?);
    for module in [&first, &second, &first, &second, &first] {
        chains.launch(module, "extend", 2)?;
    }
    drop(first);
    chains.launch(&second, "drop", 0)?;
    assert_eq!(chains.sum_for_each_thread()?, 0);
    chains.expect(6 + 4 * SECOND)
}

pub fn a_query_runs_those_that_wait() -> Result<()> {
    let chains = Chains::new(256)?;
    let (first, second) = (chains.module("-DFIRST")?, chains.module("-DSECOND")?);
    chains.runtime.leak_check(&chains.stream, || {
        chains.launch(&first, "extend", 1).and_then(|()| chains.launch(&second, "drop", 0))
    })??;
    assert_eq!(chains.sum_for_each_thread()?, 1);
    Ok(())
}

pub fn they_nest_64_deep_at_once_beside_a_large_frame() -> Result<()> {
    let chains = Chains::new(8192)?;
    let first = chains.module("-DFIRST")?;
    for (kernel, count) in [("large_frame", 0), ("extend", 64), ("drop", 0)] {
        chains.launch(&first, kernel, count)?;
    }
    assert_eq!(chains.sum_for_each_thread()?, 65);
    chains.expect(65)
}

pub fn they_nest_64_deep_in_a_module_whose_image_is_unknown() -> Result<()> {
    let chains = Chains::new(8192)?;
    let loaded = RawModule::load(chains.runtime.context(), &chains.image("-DSECOND")?)?;
    let second = chains.runtime.attach(loaded)?;
    chains.launch(&second, "extend", 64)?;
    chains.launch(&second, "drop", 0)?;
    chains.expect(64 * SECOND)
}

pub fn a_module_stays_bound_while_one_of_two_attachments_lives() -> Result<()> {
    let chains = Chains::new(256)?;
    let loaded = RawModule::load(chains.runtime.context(), &chains.image("-DSECOND")?)?;
    let loaded = std::sync::Arc::new(loaded);
    let kept = chains.runtime.attach(loaded.clone())?;
    drop(chains.runtime.attach(loaded)?);
    chains.launch(&kept, "extend", 1)?;
    chains.launch(&kept, "drop", 0)?;
    chains.expect(SECOND)
}

/// It runs in a process of its own, since a crash can take other contexts with it.
pub fn a_crash_after_a_null_names_memory() -> Result<()> {
    const INSIDE: &str = "MEMSYS_TEST_CRASH";
    if std::env::var_os(INSIDE).is_none() {
        let mut alone = std::process::Command::new(std::env::current_exe()?);
        let done = alone.arg("a_crash_after_a_null").env(INSIDE, "1").output()?;
        let log = String::from_utf8_lossy(&done.stdout);
        assert!(done.status.success() && log.contains("1 passed"), "{log}");
        return Ok(());
    }
    let context = Context::primary(0)?;
    let runtime = Runtime::with_options(&context, Options::new().limit(64u64 << 20))?;
    let source = r#"#include <memsys.cuh>
        extern "C" __global__ void unchecked() { if (!NRT_Allocate(12345)) __trap(); }"#;
    let (module, stream) =
        (runtime.linker().cuda("trap.cu", source).link()?, Stream::new(&context)?);
    // SAFETY: it takes no arguments.
    unsafe { module.function("unchecked")?.launch(Grid::covering(1 << 20), &stream, &[]) }?;
    let Err(Error::OutOfMemory(error)) = runtime.check(&stream) else {
        bail!("memory was not named")
    };
    assert!(error.size == 12345 && error.crash.is_some(), "{error}");
    assert!(matches!(runtime.check(&stream), Err(Error::Driver(_))));
    Ok(())
}
