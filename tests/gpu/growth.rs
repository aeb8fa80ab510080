//! The heap grows under running kernels, and no further than it must.

use std::time::Duration;

use anyhow::Result;
use memsys::cuda::{DeviceMemory, Stream};
use memsys::internal::driver::sys;
use memsys::{Cause, Options};

use crate::rig::{Job, MIB, MILLION, Rig, context, image, launch};

fn is_in_budget(mapped: u64, peak: u64) -> bool {
    mapped <= peak * 13 / 10 + 512 * MIB
}

pub fn four_gib_appear_in_one_launch_and_are_trimmed() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let (start, job) = (rig.mapped()?, rig.job(MILLION, 4096));
    assert!(start <= 256 * MIB);
    for _ in 0..2 {
        rig.run("hold", job)?;
        let report = rig.runtime.report(&rig.stream)?;
        println!("{} MiB mapped", report.mapped_bytes / MIB);
        assert!(
            report.live_bytes == 4096 * MIB && is_in_budget(report.mapped_bytes, 4096 * MIB),
            "{report}"
        );
        rig.assert_disjoint(job)?;
        rig.run("release", job)?;
        let free = context()?.free_memory()?;
        assert!(rig.runtime.trim(&rig.stream)? >= 4000 * MIB);
        assert!(context()?.free_memory()? >= free + 4000 * MIB);
        assert!(rig.mapped()? <= 36 * MIB);
    }
    rig.assert_clean()
}

pub fn four_streams_grow_it_at_once_beside_trims() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let streams = (0..4).map(|_| Stream::new(&context()?).map_err(Into::into));
    let streams = streams.collect::<Result<Vec<_>>>()?;
    for round in 0..6 {
        let jobs = [rig.job(1 << 16, 4096), rig.mixed(1 << 16), rig.job(1 << 10, 300_000)];
        for (stream, index) in streams.iter().zip(0..) {
            let job =
                Job { table: jobs[0].part(index).table, ..jobs[(index + round) as usize % 3] };
            launch(&rig.module, stream, "hold", job)?;
            launch(&rig.module, stream, "release", job)?;
        }
        rig.runtime.trim(&rig.stream)?;
    }
    context()?.synchronize()?;
    rig.assert_clean()
}

pub fn it_grows_whatever_the_host_thread_is_doing() -> Result<()> {
    let context = context()?;
    for wait in ["context", "stream", "copy", "free", "load", "stack", "unload"] {
        let rig = Rig::new(Options::new())?;
        let (spare, job) = (DeviceMemory::new(&context, 64 << 20)?, rig.job(1 << 19, 2048));
        let loaded = memsys::cuda::RawModule::load(&context, image(&rig.runtime)?)?;
        rig.launch("hold", job)?;
        match wait {
            "context" => context.synchronize()?,
            "stream" => rig.stream.synchronize()?,
            "copy" => drop(spare.to_vec::<u64>(&rig.stream)?),
            "free" => drop(spare),
            "load" => drop(rig.runtime.load(image(&rig.runtime)?)?.function("churn")?),
            // Binding a module can raise the limit, which the driver does between kernels.
            "stack" => {
                let _current = context.enter()?;
                // SAFETY: the context is current.
                unsafe { sys::cuCtxSetLimit(sys::CU_LIMIT_STACK_SIZE, 12 << 10) }?;
                // SAFETY: as above, and no later kernel of the tests needs more.
                unsafe { sys::cuCtxSetLimit(sys::CU_LIMIT_STACK_SIZE, 8 << 10) }?;
            }
            _ => drop(loaded),
        }
        rig.run("release", job).map_err(|error| error.context(wait))?;
        rig.assert_clean()?;
    }
    Ok(())
}

pub fn a_stalled_host_fails_the_request_and_says_so() -> Result<()> {
    let rig = Rig::new(Options::new().growth_timeout(Duration::from_millis(100)))?;
    let (job, stall) = (rig.job(MILLION, 1024), rig.runtime.stall_growth());
    let error = rig.exhaust("hold", job)?;
    assert_eq!(error.cause, Cause::HostStalled);
    assert!(error.to_string().contains("did not grow the heap in time"), "{error}");
    assert_eq!(rig.tally()?.failed, error.failures);
    drop(stall);
    rig.run("release", job)?;
    rig.run("hold", job)?;
    rig.run("release", job)?;
    rig.assert_clean()
}

pub fn it_starts_with_200_mib_free_and_reports_a_full_device() -> Result<()> {
    let context = context()?;
    drop(Rig::new(Options::new())?);
    let ballast = DeviceMemory::new(&context, (context.free_memory()? - 200 * MIB) as usize)?;
    let rig = Rig::new(Options::new())?;
    rig.run("churn", Job { rounds: 4, ..rig.mixed(1 << 14) })?;
    let job = rig.job(1 << 17, 4096);
    assert_eq!(rig.exhaust("hold", job)?.cause, Cause::DeviceFull);
    rig.run("release", job)?;
    rig.tally()?;
    drop(ballast);
    rig.run("hold", job)?;
    rig.run("release", job)?;
    rig.assert_clean()
}

/// Each round holds 2^20 mixed blocks, 768 MiB, and keeps one in a hundred for good.
pub fn survivors_keep_a_bounded_footprint() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    for seed in 1..=200 {
        let job = Job { seed, rounds: 100, ..rig.mixed(MILLION) };
        rig.run("hold", job)?;
        let report = rig.runtime.report(&rig.stream)?;
        let (mapped, live) = (report.mapped_bytes / MIB, report.live_bytes / MIB);
        if [1, 10, 50, 200].contains(&seed) {
            println!("round {seed}: {mapped} MiB mapped for {live} MiB live");
        }
        assert!(
            is_in_budget(mapped * MIB, live * MIB),
            "round {seed}: {mapped} MiB for {live} MiB"
        );
        rig.run("release", job)?;
    }
    assert_eq!(rig.tally()?.failed, 0);
    Ok(())
}

/// Each round holds 512 MiB in blocks of one size, which moves from 128 bytes to 1 MiB and back.
pub fn shifting_sizes_keep_a_bounded_footprint() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    for shift in (7..=20).chain((7..20).rev()) {
        let job = rig.job(1 << (29 - shift), 1 << shift);
        rig.run("hold", job)?;
        rig.run("release", job)?;
    }
    let mapped = rig.mapped()?;
    println!("{} MiB mapped for at most 512 MiB live", mapped / MIB);
    assert!(is_in_budget(mapped, 512 * MIB));
    rig.assert_clean()
}
