//! No call or drop spoils a graph capture, in any mode, on any thread.

use std::ptr::null_mut;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use memsys::cuda::{self, DeviceMemory, Grid, Stream};
use memsys::internal::driver::{AsStream, Event, sys};
use memsys::pool::{self, Pool};
use memsys::{Adopted, Error, Options, Runtime};

use crate::rig::{Job, MIB, Rig, context, image};

const MODES: [u32; 3] = [
    sys::CU_STREAM_CAPTURE_MODE_GLOBAL,
    sys::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,
    sys::CU_STREAM_CAPTURE_MODE_RELAXED,
];

/// Captures what `body` queues on `stream`. It fails if the capture was spoiled.
fn capture(stream: &Stream, mode: u32, body: impl FnOnce() -> Result<()>) -> Result<sys::CUgraph> {
    let (_current, mut graph) = (stream.context().enter()?, null_mut());
    // SAFETY: the stream is valid, and the pointer is to a local.
    unsafe {
        sys::cuStreamBeginCapture_v2(stream.raw_stream(), mode)?;
        let done = body();
        let ended = sys::cuStreamEndCapture(stream.raw_stream(), &mut graph);
        done.and(ended.map(|()| graph).context("the capture was spoiled"))
    }
}

fn result(rig: &Rig) -> Result<Adopted> {
    rig.run("make_objects", Job { seed: 1, ..rig.job(1, 400) })?;
    // SAFETY: the kernel left its reference in the table.
    Ok(unsafe { rig.module.adopt(rig.blocks(1)?[0], &rig.stream) }?)
}

/// A whole life of each of our types, none of it on the `captured` stream.
fn live_beside(captured: &Stream, is_blocking: bool) -> Result<()> {
    let (context, rig) = (context()?, Rig::new(Options::new().stats(true))?);
    let job = rig.job(1 << 15, 4096);
    rig.run("hold", job)?;
    rig.run("release", job)?;
    ensure!(rig.runtime.trim(&rig.stream)? > 0);
    rig.exhaust("hold", rig.job(1, 1 << 50))?;
    drop(result(&rig)?);
    ensure!(rig.tally()?.destroyed == 1);
    drop(rig.runtime.load(image(&rig.runtime)?)?);
    context.synchronize()?;
    context.free_memory()?;

    let pool = Pool::cuda(&context, pool::Options::new())?;
    ensure!(pool.upload(&[7u8], &rig.stream)?.to_vec()? == [7]);
    pool.trim()?;
    let buffer = pool.alloc::<u8>(8 << 20, &rig.stream)?;
    drop(Runtime::with_options(&context, Options::new().buffer(buffer))?);

    // The default stream would join the capture of a blocking one.
    let default = Stream::default_of(&context);
    for stream in [captured].into_iter().chain(is_blocking.then_some(&default)) {
        ensure!(stream.synchronize() == Err(cuda::Error::Capturing));
        ensure!(rig.table.to_vec::<u8>(stream) == Err(cuda::Error::Capturing));
        ensure!(rig.table.write(&[0u8], stream) == Err(cuda::Error::Capturing));
        ensure!(matches!(rig.runtime.trim(stream), Err(Error::Capturing)));
    }
    ensure!(!is_blocking || matches!(rig.runtime.enable_stats(&default), Err(Error::Capturing)));
    Ok(())
}

pub fn nothing_spoils_a_capture() -> Result<()> {
    let context = context()?;
    let (_current, mut raw) = (context.enter()?, null_mut());
    // SAFETY: the stream is never destroyed.
    let blocking = unsafe {
        sys::cuStreamCreate(&mut raw, 0)?;
        Stream::from_raw(&context, raw)
    };
    for mode in MODES {
        for (stream, is_blocking) in [(&blocking, true), (&Stream::new(&context)?, false)] {
            let live = || live_beside(stream, is_blocking);
            let elsewhere = || std::thread::scope(|it| it.spawn(live).join().expect("it panicked"));
            let graph = capture(stream, mode, || live().and_then(|()| elsewhere()));
            let graph = graph.with_context(|| format!("mode {mode}, blocking: {is_blocking}"))?;
            // SAFETY: the graph is ours.
            unsafe { sys::cuGraphDestroy(graph) }?;
        }
    }
    Ok(())
}

/// The wait is a side effect of another call, which the driver's manual does not promise.
pub fn a_wait_for_the_context_covers_every_stream_and_a_full_device() -> Result<()> {
    let source = r#"extern "C" __global__ void nap() { for (int i = 0; i < 100; i++) __nanosleep(1000000); }"#;
    let context = context()?;
    let module = Runtime::new(&context)?.linker().cuda("nap.cu", source).link()?;
    let (nap, ended) = (module.function("nap")?, Event::new(&context)?);
    let (busy, captured) = (Stream::new(&context)?, Stream::new(&context)?);
    let wait = || {
        // SAFETY: it takes no arguments.
        unsafe { nap.launch(Grid::new(1, 1), &busy, &[]) }?;
        ended.record(&busy)?;
        ensure!(!ended.is_done()?);
        let graph = capture(&captured, MODES[0], || Ok(context.synchronize()?))?;
        ensure!(ended.is_done()?);
        // SAFETY: the graph is ours.
        Ok(unsafe { sys::cuGraphDestroy(graph) }?)
    };
    wait()?;
    let mut ballast = Vec::new();
    for shift in (0..=32).rev().step_by(4) {
        ballast.extend(std::iter::from_fn(|| DeviceMemory::new(&context, 1 << shift).ok()));
    }
    ensure!(context.free_memory()? < 64 * MIB);
    wait()
}

pub fn a_captured_release_happens_once_after_the_graph() -> Result<()> {
    let (rig, context) = (Rig::new(Options::new().checked(true))?, context()?);
    let (result, _current, mut ready) = (result(&rig)?, context.enter()?, null_mut());
    let graph = capture(&rig.stream, MODES[0], || {
        rig.launch("double_data", Job { table: result.address(), ..rig.job(100, 0) })?;
        Ok(result.release(&rig.stream)?)
    })?;
    // SAFETY: each handle is made before it is used, and the reset is refused.
    unsafe {
        sys::cuGraphInstantiateWithFlags(&mut ready, graph, 0)?;
        sys::cuGraphDestroy(graph)?;
        for _ in 0..3 {
            sys::cuGraphLaunch(ready, rig.stream.raw_stream())?;
            rig.runtime.check(&rig.stream)?;
        }
        assert!(matches!(rig.runtime.reset(&rig.stream), Err(Error::ResultsHeld(1))));
        assert_eq!(rig.tally()?.destroyed, 0);
        sys::cuGraphExecDestroy(ready)?;
    }
    // The driver tells of a graph's end on a thread of its own.
    for _ in 0..1000 {
        if rig.runtime.report(&rig.stream)?.live_bytes == 0 {
            break;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    let tally = rig.tally()?;
    assert_eq!((tally.destroyed, tally.done), (1, 8 * 4950));
    rig.assert_clean()
}
