//! The CUDA back end on a GPU: the conformance suite, graph capture and compute-sanitizer.

#[path = "support/suite.rs"]
mod suite;

use std::process::{Command, ExitCode};
use std::ptr::{null_mut, without_provenance_mut};

use anyhow::{Context as _, Result, ensure};
use memsys::internal::driver::sys::CU_STREAM_CAPTURE_MODE_GLOBAL;
use memsys::internal::driver::{AsStream, Context, Grid, RawModule, Stream, args, sys};
use memsys::pool::{Cuda, Error, Options, Pool, View};
use memsys_testkit::{Need, tests};
use parking_lot::Mutex;
use suite::{MIB, Rig, WORDS, free_while_busy, holds, is_quiet};

const SCENE: &str = "MEMSYS_TEST_SCENE";

struct Gpu {
    module: RawModule,
    /// The owners of the streams, if the pool only borrows them.
    lenders: Option<Mutex<Vec<Stream>>>,
    context: Context,
}

impl Gpu {
    fn new(borrowed: bool) -> Result<Self> {
        static KEPT: std::sync::OnceLock<Context> = std::sync::OnceLock::new();
        let context = Context::primary(0)?;
        // Starting a context for each test would take most of the run.
        KEPT.get_or_init(|| context.clone());
        let module = RawModule::load(&context, include_bytes!("support/add.ptx"))?;
        Ok(Self { module, lenders: borrowed.then(Mutex::default), context })
    }

    fn launch(&self, at: u64, count: usize, amount: u32, slow: bool, on: &Stream) -> Result<()> {
        let (add, delay) = (self.module.function("add")?, u64::from(slow) * 40_000_000);
        // SAFETY: the arguments match. The sanitizer's scenes stray only within the pool.
        Ok(unsafe { add.launch(Grid::new(1, 1024), on, args![at, count as u32, amount, delay]) }?)
    }

    fn borrow(&self, lender: &Stream) -> Stream {
        // SAFETY: callers keep the lender until its buffers have gone.
        unsafe { Stream::from_raw(&self.context, lender.raw_stream()) }
    }
}

impl Rig for Gpu {
    type Backend = Cuda;

    fn pool(&self, options: Options) -> Result<Pool> {
        Ok(Pool::cuda(&self.context, options)?)
    }

    fn stream(&self) -> Result<Stream> {
        let stream = Stream::new(&self.context)?;
        let Some(lenders) = &self.lenders else { return Ok(stream) };
        lenders.lock().push(stream.clone());
        Ok(self.borrow(&stream))
    }

    fn add(&self, view: View<'_, u32>, amount: u32, slow: bool, stream: &Stream) -> Result<()> {
        self.launch(view.address(), view.len(), amount, slow, stream)
    }

    fn finish(&self) -> Result<()> {
        Ok(self.context.synchronize()?)
    }
}

fn a_borrowed_stream_can_be_destroyed_with_work_pending() -> Result<()> {
    let gpu = Gpu::new(false)?;
    let pool = gpu.pool_of(2, 2)?;
    for _ in 0..4 {
        let lender = gpu.stream()?;
        free_while_busy(&gpu, &pool, 2, &gpu.borrow(&lender))?;
        drop(lender);
        is_quiet(&gpu, &pool, &gpu.borrow(&gpu.stream()?))?;
    }
    Ok(())
}

fn the_default_streams_are_ordered_across_threads() -> Result<()> {
    let gpu = Gpu::new(false)?;
    let pool = gpu.pool_of(2, 2)?;
    for handle in 0..=2 {
        // SAFETY: these are the null, legacy and per-thread streams, which are always valid.
        let stream = unsafe { Stream::from_raw(&gpu.context, without_provenance_mut(handle)) };
        free_while_busy(&gpu, &pool, 2, &stream)?;
        let elsewhere = || is_quiet(&gpu, &pool, &stream);
        std::thread::scope(|scope| scope.spawn(elsewhere).join().expect("it panicked"))?;
        free_while_busy(&gpu, &pool, 2, &stream)?;
        is_quiet(&gpu, &pool, &gpu.stream()?)?;
    }
    Ok(())
}

fn a_stream_of_another_context_is_refused() -> Result<()> {
    let (pool, stream) = (Gpu::new(false)?.pool_of(0, 2)?, Stream::new(&Context::create(0)?)?);
    assert!(matches!(pool.alloc::<u8>(1, &stream), Err(Error::ForeignStream)));
    Ok(())
}

fn a_full_device_is_an_error_and_trim_gives_memory_back() -> Result<()> {
    let gpu = Gpu::new(false)?;
    let (pool, stream) = (gpu.pool(Options::new())?, gpu.stream()?);
    let error = pool.alloc::<u8>(pool.report().limit_bytes as usize, &stream).unwrap_err();
    assert!(matches!(error, Error::OutOfMemory { device_full: true, .. }), "{error}");
    let free = gpu.context.free_memory()?;
    drop(pool.zeroed::<u8>(1024 * MIB, &stream)?);
    assert!(gpu.context.free_memory()? <= free - (1 << 30));
    assert_eq!(pool.trim()?, 1 << 30);
    assert!(gpu.context.free_memory()? > free - (1 << 29));
    Ok(())
}

fn a_graph_capture_is_left_intact() -> Result<()> {
    let gpu = Gpu::new(false)?;
    let (pool, stream, other) = (gpu.pool_of(0, 8)?, gpu.stream()?, gpu.stream()?);
    free_while_busy(&gpu, &pool, 4, &stream)?;
    let (_current, raw) = (gpu.context.enter()?, stream.raw_stream());
    // SAFETY: the stream is valid.
    unsafe { sys::cuStreamBeginCapture_v2(raw, CU_STREAM_CAPTURE_MODE_GLOBAL) }?;
    let (inside, _beside) = (pool.zeroed(WORDS, &stream)?, pool.alloc::<u32>(4 * WORDS, &other)?);
    gpu.add(inside.as_view(), 5, false, &stream)?;
    assert!(matches!(inside.to_vec(), Err(Error::Capturing)));
    assert!(matches!(pool.alloc::<u32>(WORDS, &other), Err(Error::Capturing)));
    let (mut graph, mut runnable) = (null_mut(), null_mut());
    // SAFETY: each call gets what the one before made, and `inside` outlives the launch.
    unsafe {
        sys::cuStreamEndCapture(raw, &mut graph)?;
        sys::cuGraphInstantiateWithFlags(&mut runnable, graph, 0)?;
        sys::cuGraphLaunch(runnable, raw)?;
        sys::cuGraphExecDestroy(runnable)?;
        sys::cuGraphDestroy(graph)?;
    }
    holds(&inside, 5)
}

fn a_borrowed_stream_can_allocate_in_a_capture() -> Result<()> {
    let gpu = Gpu::new(true)?;
    let (pool, stream) = (gpu.pool_of(0, 8)?, gpu.stream()?);
    let result = pool.zeroed::<u32>(64, &stream)?;
    let (_current, raw) = (gpu.context.enter()?, stream.raw_stream());
    // SAFETY: the stream is valid.
    unsafe { sys::cuStreamBeginCapture_v2(raw, CU_STREAM_CAPTURE_MODE_GLOBAL) }?;
    let scratch = pool.zeroed::<u32>(WORDS, &stream)?;
    gpu.add(scratch.as_view(), 5, false, &stream)?;
    // SAFETY: both ranges are live, and the stream is valid.
    unsafe { sys::cuMemcpyDtoDAsync_v2(result.address(), scratch.address(), 256, raw) }?;
    drop(scratch);
    let (mut graph, mut runnable) = (null_mut(), null_mut());
    // SAFETY: the stream is capturing.
    unsafe { sys::cuStreamEndCapture(raw, &mut graph) }?;
    // The graph still uses the scratch buffer, so nothing else may get its memory.
    let later: Vec<_> = std::iter::from_fn(|| pool.zeroed(WORDS / 4, &stream).ok()).collect();
    assert!(later.len() >= 20);
    // SAFETY: each call gets what the one before made, and the pool outlives the launch.
    unsafe {
        sys::cuGraphInstantiateWithFlags(&mut runnable, graph, 0)?;
        sys::cuGraphLaunch(runnable, raw)?;
        sys::cuGraphExecDestroy(runnable)?;
        sys::cuGraphDestroy(graph)?;
    }
    holds(&result, 5)?;
    later.iter().try_for_each(|buffer| holds(buffer, 0))
}

/// A program with the fault that `scene` names, or none.
fn act(scene: &str) -> Result<()> {
    let gpu = Gpu::new(false)?;
    let (pool, stream) = (gpu.pool(Options::new().max_size(64 << 20))?, gpu.stream()?);
    if scene == "late_overrun" {
        pool.enable_nvtx();
    }
    let [first, _neighbour, freed] = [(); 3].map(|()| pool.zeroed::<u32>(64, &stream));
    let (first, freed) = (first?, freed?.address());
    match scene {
        "overrun" | "late_overrun" => gpu.launch(first.address(), 65, 1, false, &stream)?,
        "use_after_free" => gpu.launch(freed, 1, 1, false, &stream)?,
        _ => {
            gpu.add(first.as_view(), 1, false, &stream)?;
            // This one needs a second piece.
            let long = pool.zeroed(3 * WORDS, &stream)?;
            gpu.add(long.as_view(), 2, false, &stream)?;
            holds(&long, 2)?;
            pool.disable_nvtx();
            gpu.add(long.as_view(), 2, false, &stream)?;
            holds(&pool.zeroed(100, &stream)?, 0)?;
            pool.enable_nvtx();
            gpu.add(long.as_view(), 2, true, &stream)?;
            drop(long);
            free_while_busy(&gpu, &pool, 8, &gpu.stream()?)?;
            pool.trim()?;
            holds(&first, 1)?;
        }
    }
    gpu.finish()
}

/// Whether compute-sanitizer finds an invalid access in `scene`.
fn sanitizer_objects(scene: &str, nvtx: &str) -> Result<bool> {
    let output = Command::new("compute-sanitizer")
        .args(["--tool", "memcheck", "--nvtx", "yes"])
        .arg(std::env::current_exe()?)
        .envs([(SCENE, scene), ("MEMSYS_NVTX", nvtx)])
        .output()
        .context("cannot run compute-sanitizer")?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let objects = text.contains("Invalid __global__");
    ensure!(objects || output.status.success() && text.contains("SUMMARY: 0 errors"), "{text}");
    Ok(objects)
}

fn the_sanitizer_catches_an_overrun_only_with_nvtx() -> Result<()> {
    assert!(sanitizer_objects("overrun", "on")? && !sanitizer_objects("overrun", "off")?);
    Ok(())
}

fn the_sanitizer_follows_a_switch_at_run_time() -> Result<()> {
    assert!(sanitizer_objects("late_overrun", "off")?);
    Ok(())
}

fn the_sanitizer_catches_a_use_after_free() -> Result<()> {
    assert!(sanitizer_objects("use_after_free", "on")?);
    Ok(())
}

fn the_sanitizer_passes_a_correct_program() -> Result<()> {
    assert!(!sanitizer_objects("correct", "on")?);
    Ok(())
}

fn main() -> Result<ExitCode> {
    if let Ok(scene) = std::env::var(SCENE) {
        return act(&scene).map(|()| ExitCode::SUCCESS);
    }
    let need = Need::cuda();
    let mut tests = suite::cases(&need, "owned_streams", || Gpu::new(false));
    tests.extend(suite::cases(&need, "borrowed_streams", || Gpu::new(true)));
    tests.extend(tests![
        need;
        a_borrowed_stream_can_be_destroyed_with_work_pending,
        the_default_streams_are_ordered_across_threads,
        a_stream_of_another_context_is_refused,
        a_full_device_is_an_error_and_trim_gives_memory_back,
        a_graph_capture_is_left_intact,
        a_borrowed_stream_can_allocate_in_a_capture,
        the_sanitizer_catches_an_overrun_only_with_nvtx,
        the_sanitizer_follows_a_switch_at_run_time,
        the_sanitizer_catches_a_use_after_free,
        the_sanitizer_passes_a_correct_program,
    ]);
    Ok(memsys_testkit::run(tests))
}
