//! Blocks are disjoint, whoever asks and however the heap runs out.

use anyhow::Result;
use memsys::cuda::{Context, DeviceMemory, Grid, Stream, args};
use memsys::internal::WORKLOADS_PTX;
use memsys::{Cause, HeapKind, Options};

use crate::rig::{Job, MIB, MILLION, Rig, context, image, launch};

pub fn a_million_threads_get_disjoint_blocks() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let fixed = [0, 1, 48, 64, 1000].map(|size| rig.job(MILLION, size));
    for job in fixed.into_iter().chain([rig.mixed(MILLION)]) {
        rig.run("hold", job)?;
        rig.assert_disjoint(job)?;
        rig.run("release", job)?;
        rig.assert_clean()?;
    }
    Ok(())
}

pub fn large_blocks_are_disjoint_from_small_ones() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let job = Job { octaves: 19, ..rig.job(4096, 16) };
    rig.run("hold", job)?;
    rig.assert_disjoint(job)?;
    rig.run("churn", Job { rounds: 4, threads: 1024, ..job })?;
    rig.run("release", job)?;
    rig.assert_clean()
}

pub fn runs_that_share_pages_pass_between_any_lanes() -> Result<()> {
    for options in [Options::new(), Options::new().checked(true)] {
        let rig = Rig::new(options.stats(true))?;
        for lanes in [u32::MAX, 1 << 31, 0x0ff0_0107] {
            // From 4 KiB to 512 KiB.
            let job = Job { lanes, octaves: 7, rounds: 4, slots: 4096, ..rig.job(8191, 4096) };
            rig.run("churn", job)?;
            rig.run("trade", job)?;
            rig.runtime.validate(&rig.stream)?;
            rig.run("end_trade", Job { lanes: u32::MAX, threads: job.slots, ..job })?;
            rig.assert_clean()?;
        }
    }
    Ok(())
}

pub fn partial_and_divergent_warps_are_served() -> Result<()> {
    let rig = Rig::new(Options::new().initial(1024 * MIB))?;
    for lanes in [u32::MAX, 1, 1 << 31, 0x5555_5555, 0x0ff0_0107] {
        for job in [rig.job(250_001, 64), rig.job(250_001, 4096), rig.mixed(250_001)] {
            rig.run("churn", Job { lanes, rounds: 32, ..job })?;
            rig.assert_clean()?;
        }
    }
    Ok(())
}

pub fn blocks_cross_streams_and_modules() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let other = rig.runtime.load(image(&rig.runtime)?)?;
    let streams = (0..4).map(|_| Stream::new(&context()?).map_err(Into::into));
    let (streams, job) = (streams.collect::<Result<Vec<_>>>()?, rig.mixed(1 << 16));
    for (stream, index) in streams.iter().zip(0..) {
        launch(&rig.module, stream, "hold", job.part(index))?;
        launch(&other, stream, "churn", Job { rounds: 8, ..job })?;
    }
    context()?.synchronize()?;
    for (stream, index) in streams.iter().rev().zip(0..) {
        launch(&other, stream, "release", job.part(index))?;
    }
    context()?.synchronize()?;
    rig.assert_clean()
}

pub fn two_contexts_have_two_heaps() -> Result<()> {
    let first = Rig::new(Options::new().stats(true))?;
    let second = Rig::within(&Context::create(0)?, Options::new().stats(true))?;
    for (rig, threads) in [(&first, 1000), (&second, 3000)] {
        rig.launch("hold", rig.mixed(threads))?;
    }
    for (rig, threads) in [(&first, 1000), (&second, 3000)] {
        assert_eq!(rig.runtime.stats(&rig.stream)?.alloc, u64::from(threads));
        rig.run("release", rig.mixed(threads))?;
        rig.assert_clean()?;
    }
    Ok(())
}

pub fn a_full_heap_recovers_for_any_size() -> Result<()> {
    for options in [Options::new().fixed(128 * MIB), Options::new().limit(128 * MIB)] {
        let rig = Rig::new(options)?;
        for size in [64, 1000, 65536, 2 * MIB, 64] {
            let job = rig.job(8192, size);
            let error = rig.exhaust("fill", job)?;
            assert_eq!((error.size, error.cause, error.failures), (size, Cause::Full, 8192));
            let threads = rig.tally()?.done as u32;
            assert!(u64::from(threads) * size >= 128 * MIB * 88 / 100, "{threads} of {size}");
            rig.assert_disjoint(Job { threads, ..job })?;
            rig.run("free_table", Job { threads, ..job })?;
            rig.assert_clean()?;
        }
        rig.run("churn", Job { rounds: 2, ..rig.job(1, 116 * MIB) })?;
        assert!(rig.mapped()? <= 128 * MIB);
    }
    Ok(())
}

pub fn a_request_that_can_never_fit_grows_nothing() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let before = rig.mapped()?;
    let error = rig.exhaust("hold", rig.job(100_000, 1 << 50))?;
    assert_eq!((error.size, error.cause, error.failures), (1 << 50, Cause::TooLarge, 100_000));
    assert_eq!(rig.mapped()?, before);
    Ok(())
}

pub fn eight_mib_serve_mixed_sizes_from_every_sm() -> Result<()> {
    let buffer = DeviceMemory::new(&context()?, 8 << 20)?;
    let kinds = [HeapKind::Fixed, HeapKind::Buffer];
    for (options, kind) in
        [Options::new().fixed(8 * MIB), Options::new().buffer(buffer)].into_iter().zip(kinds)
    {
        let rig = Rig::new(options)?;
        // Two lanes in each of 2,048 warps hold about 3 MiB.
        let job = Job { lanes: 0x0001_0001, ..rig.mixed(1 << 16) };
        rig.run("churn", Job { rounds: 64, ..job })?;
        rig.run("hold", job)?;
        rig.assert_disjoint(job)?;
        rig.run("release", job)?;
        rig.assert_clean()?;
        assert_eq!(rig.runtime.report(&rig.stream)?.kind, kind);
    }
    Ok(())
}

pub fn rust_collections_work() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let module = rig.runtime.linker().ptx("workloads.ptx", WORKLOADS_PTX).link()?;
    let (kernel, threads) = (module.function("digest_collections")?, 1 << 16);
    // SAFETY: it takes room for a u32 from each thread.
    unsafe { kernel.launch(Grid::covering(threads), &rig.stream, args![rig.table.address()]) }?;
    let expected: Vec<_> = (0..threads).map(memsys_workloads::collections::digest).collect();
    assert!(bytemuck::cast_slice::<_, u32>(&rig.blocks(threads / 2)?) == expected);
    rig.assert_clean()
}

/// Blocks pass between threads through a table. Every eighth launch asks for more than fits.
pub fn a_soak_of_ten_billion_operations_loses_nothing() -> Result<()> {
    let rig = Rig::new(Options::new().limit(2048 * MIB))?;
    let (mut operations, mut exhausted) = (0, 0);
    for seed in 0.. {
        let job = Job { seed, slots: MILLION, rounds: 256, ..rig.job(1 << 18, 8) };
        let job = Job { octaves: 3 + seed % 8 / 2, ..job };
        if seed % 8 == 7 {
            rig.exhaust("trade", Job { rounds: 1, octaves: 15, ..job })?;
            exhausted += 1;
            rig.run("end_trade", Job { threads: job.slots, ..job })?;
        } else {
            rig.run("trade", job)?;
        }
        operations += rig.tally()?.done;
        if operations >= 10_000_000_000 && seed % 8 == 7 {
            break;
        }
    }
    println!("{operations} operations, {exhausted} exhaustions");
    rig.assert_clean()
}
