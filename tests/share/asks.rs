//! Whoever is about to fail gets the others' idle memory, and nothing else.

use std::sync::Arc;
use std::thread;

use anyhow::{Result, ensure};
use memsys::cuda::Stream;
use memsys::internal::DropInPool;
use memsys::pool::{self, Pool};
use memsys::{Cause, Options, Runtime};

use crate::rig::{GIB, MIB, MOST, ROOM, Rig};

fn pool(rig: &Rig) -> Result<Pool> {
    Ok(Pool::cuda(&rig.context, pool::Options::new())?)
}

/// A pool like that of Python, whose [`MOST`] idle bytes only `cuMemFree` can give back.
pub fn idle_drop_in(rig: &Rig, options: pool::Options) -> Result<Arc<DropInPool>> {
    let pool = DropInPool::new(&rig.context, options)?;
    drop(pool.alloc(MOST as usize, None, true)?);
    Ok(pool)
}

pub fn a_waiting_kernel_gets_a_pools_idle_memory() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    for stream in [Stream::new(&rig.context)?, Stream::default_of(&rig.context)] {
        let pool = pool(&rig)?;
        let kept = pool.upload(&[7u8; 1000], &stream)?;
        drop(pool.alloc::<u8>(MOST as usize, &stream)?);
        rig.spike(MOST)?;
        ensure!(pool.report().mapped_bytes < ROOM - MOST);
        ensure!(kept.to_vec()? == [7; 1000]);
        rig.runtime.trim(&rig.stream)?;
    }
    Ok(())
}

pub fn memory_that_queued_work_uses_stays() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let (pool, busy) = (pool(&rig)?, Stream::new(&rig.context)?);
    let buffer = pool.alloc::<u8>(MOST as usize, &busy)?;
    rig.write_late(buffer.address() + GIB, &busy)?;
    drop(buffer);
    let error = rig.starve(MOST)?;
    ensure!(error.cause == Cause::DeviceFull && pool.report().mapped_bytes == MOST, "{error}");
    rig.open_gate();
    busy.synchronize()?;
    rig.runtime.before_launch();
    rig.spike(MOST)
}

pub fn a_kernel_is_not_kept_waiting_for_a_free_that_waits_for_it() -> Result<()> {
    let rig = Rig::new(Options::new().headroom(0))?;
    let pool = idle_drop_in(&rig, pool::Options::new())?;
    rig.runtime.before_launch();
    let error = rig.starve(MOST)?;
    let holder = "The pool holds 2.0 GiB, of which up to 2.0 GiB is idle: call memsys.pool.trim()";
    ensure!(error.cause == Cause::DeviceFull && error.to_string().contains(holder), "{error}");
    rig.runtime.before_launch();
    ensure!(pool.pool().report().mapped_bytes == 0);
    rig.spike(MOST)
}

pub fn a_launch_asks_first_only_on_a_nearly_full_device() -> Result<()> {
    for (headroom, left) in [(GIB / 2, MOST), (MOST, 0)] {
        let rig = Rig::new(Options::new().headroom(headroom))?;
        let pool = idle_drop_in(&rig, pool::Options::new())?;
        rig.runtime.before_launch();
        ensure!(pool.pool().report().mapped_bytes == left);
        rig.spike(MOST - left)?;
    }
    Ok(())
}

pub fn a_pool_gets_the_heaps_idle_memory_and_no_live_block() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let pool = pool(&rig)?;
    rig.hold(MOST)?;
    let error = pool.alloc::<u8>(MOST as usize, &rig.stream).unwrap_err().to_string();
    ensure!(error.contains("The heap holds 2.") && error.contains("trim()"), "{error}");
    rig.release(MOST)?;
    drop((pool.alloc::<u8>(MOST as usize, &rig.stream)?, pool));

    rig.spike(MOST)?;
    idle_drop_in(&rig, pool::Options::new())?;
    ensure!(rig.heap_bytes()? < 256 * MIB);
    Ok(())
}

pub fn a_new_heap_or_pool_gets_idle_memory() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    rig.spike(MOST)?;
    let fixed = || Runtime::with_options(&rig.context, Options::new().fixed_size(MOST));
    drop(fixed()?);
    rig.spike(MOST)?;
    let _full = Pool::cuda(&rig.context, pool::Options::new().initial_size(MOST))?;
    // A pool keeps its initial size.
    let error = fixed().unwrap_err().to_string();
    ensure!(error.contains("A pool holds 2.0 GiB") && !error.contains("idle"), "{error}");
    Ok(())
}

pub fn a_pool_takes_nothing_ahead_from_a_nearly_full_device() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let pool = DropInPool::new(&rig.context, pool::Options::new())?;
    let alloc = |bytes: u64| pool.alloc(bytes as usize, Some(&rig.stream), true);
    let blocks: Vec<_> = (0..8).map(|_| alloc(200 * MIB)).collect::<Result<_, _>>()?;
    // SAFETY: the stream is alive.
    blocks.into_iter().for_each(|block| unsafe { block.free_on_its_stream() });
    let _longer = alloc(256 * MIB)?;
    ensure!(pool.pool().report().mapped_bytes == (1600 + 256) * MIB);
    Ok(())
}

/// Each may fail while another has the memory in use. None may hang, or lose a block.
pub fn all_ask_one_another_at_once() -> Result<()> {
    let rig = Rig::new(Options::new().headroom(MOST))?;
    let (pool, stream) = (pool(&rig)?, Stream::new(&rig.context)?);
    let drop_in = DropInPool::new(&rig.context, pool::Options::new())?;
    let unless_full = |result: pool::Result<()>| match result {
        Err(error) if !error.is_device_full() => Err(error.into()),
        _ => anyhow::Ok(()),
    };
    let rounds: [&(dyn Fn() -> Result<()> + Sync); 3] = [
        &|| unless_full(pool.alloc(MOST as usize, &stream).and_then(|it| it.view(..1)?.fill(1u8))),
        &|| unless_full(drop_in.alloc(MOST as usize, None, true).map(drop)),
        &|| {
            rig.runtime.before_launch();
            match rig.hold(MOST).map_err(anyhow::Error::downcast) {
                Ok(()) | Err(Ok(memsys::Error::OutOfMemory(_))) => rig.release(MOST),
                Err(other) => Err(other?.into()),
            }
        },
    ];
    thread::scope(|scope| {
        let threads = rounds.map(|round| scope.spawn(move || (0..10).try_for_each(|_| round())));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })?;
    ensure!(rig.runtime.report(&rig.stream)?.live_bytes == 0);
    drop(pool.alloc::<u8>(MOST as usize, &stream)?);
    Ok(())
}
