//! Memory that stays idle goes back unasked, and the program does not notice.

use std::ptr::null_mut;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use memsys::Options;
use memsys::cuda::Stream;
use memsys::internal::driver::{AsStream, sys};
use memsys::pool::{self, Pool};

use crate::asks::idle_drop_in;
use crate::rig::{GIB, MIB, MOST, ROOM, Rig, eventually};

const DELAY: Duration = Duration::from_millis(40);

/// Long enough for a clock that was going to act.
const A_WHILE: Duration = Duration::from_millis(400);

fn timed() -> pool::Options {
    pool::Options::new().release_after(DELAY)
}

fn has_room(rig: &Rig) -> Result<bool> {
    Ok(rig.context.free_memory()? > ROOM - 256 * MIB)
}

pub fn with_no_delay_nothing_goes_back() -> Result<()> {
    let rig = Rig::new(Options::new().release_after(None))?;
    let pool = Pool::cuda(&rig.context, pool::Options::new().release_after(None))?;
    rig.spike(GIB)?;
    drop(pool.alloc::<u8>(GIB as usize, &rig.stream)?);
    sleep(A_WHILE);
    ensure!(rig.heap_bytes()? > GIB && pool.report().mapped_bytes == GIB);
    Ok(())
}

pub fn the_heap_gives_back_a_spike_and_grows_again() -> Result<()> {
    let rig = Rig::new(Options::new().release_after(DELAY))?;
    for _ in 0..2 {
        rig.hold(MOST)?;
        sleep(A_WHILE);
        rig.release(MOST)?;
        eventually("the heap's release", || has_room(&rig))?;
    }
    ensure!(rig.runtime.report(&rig.stream)?.peak_bytes >= MOST);
    Ok(())
}

pub fn a_pool_keeps_its_initial_size_and_what_queued_work_uses() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let pool = Pool::cuda(&rig.context, timed().initial_size(128 * MIB))?;
    let buffer = pool.alloc::<u8>(MOST as usize, &rig.stream)?;
    rig.write_late(buffer.address() + GIB, &rig.stream)?;
    drop(buffer);
    sleep(A_WHILE);
    ensure!(pool.report().mapped_bytes == MOST);
    rig.open_gate();
    eventually("the pool's release", || Ok(pool.report().mapped_bytes == 128 * MIB))?;
    Ok(rig.stream.synchronize()?)
}

/// A free that waited for the kernel would hold the pool's lock, and the launches of other threads.
pub fn a_free_that_would_wait_is_put_off() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let target = memsys::cuda::DeviceMemory::new(&rig.context, 1)?;
    rig.write_late(target.address(), &Stream::default_of(&rig.context))?;
    let pool = idle_drop_in(&rig, timed())?;
    sleep(A_WHILE);
    let block = pool.alloc(1, Some(&rig.stream), false)?;
    ensure!(pool.pool().report().mapped_bytes > MOST);
    rig.open_gate();
    drop(block);
    eventually("the pool's release", || has_room(&rig))
}

pub fn the_clock_spoils_no_capture() -> Result<()> {
    let rig = Rig::new(Options::new().release_after(DELAY))?;
    let (_current, mut raw) = (rig.context.enter()?, null_mut());
    // SAFETY: the stream is never destroyed.
    let blocking = unsafe {
        sys::cuStreamCreate(&mut raw, 0)?;
        Stream::from_raw(&rig.context, raw)
    };
    let (pool, default) = (Pool::cuda(&rig.context, timed())?, Stream::default_of(&rig.context));
    for captured in [&rig.stream, &blocking] {
        let drop_in = memsys::internal::DropInPool::new(&rig.context, timed())?;
        rig.spike(GIB / 2)?;
        let half = GIB as usize / 2;
        let buffers = [pool.alloc::<u8>(half, captured)?, pool.alloc::<u8>(half, &default)?];
        drop((buffers, drop_in.alloc(half, None, true)?));
        // One long capture, and then many short ones, which begin between the clock's calls.
        for pause in [A_WHILE].into_iter().chain([Duration::from_micros(100); 1000]) {
            let (raw, mut graph) = (captured.raw_stream(), null_mut());
            // SAFETY: the stream is valid, and the pointer is to a local.
            unsafe {
                sys::cuStreamBeginCapture_v2(raw, sys::CU_STREAM_CAPTURE_MODE_GLOBAL)?;
                sleep(pause);
                sys::cuStreamEndCapture(raw, &mut graph).context("the capture was spoiled")?;
                sys::cuGraphDestroy(graph)?;
            }
        }
        eventually("the release of all three", || has_room(&rig))?;
    }
    Ok(())
}
