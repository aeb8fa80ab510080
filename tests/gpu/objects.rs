//! MemInfo, the stats, checked mode and results that the host keeps.

use anyhow::{Result, bail};
use memsys::cuda::Stream;
use memsys::{Counter, Error, FaultKind, Leak, Options};

use crate::rig::{Job, MIB, MILLION, Rig, context, image, launch};

fn counts(rig: &Rig) -> Result<[u64; 4]> {
    let stats = rig.runtime.stats(&rig.stream)?;
    Ok([stats.alloc, stats.free, stats.mi_alloc, stats.mi_free])
}

pub fn every_symbol_keeps_the_contract() -> Result<()> {
    for checked in [false, true] {
        let rig = Rig::new(Options::new().stats(true).checked(checked))?;
        assert_eq!(rig.exhaust("contract", rig.job(1, 0))?.failures, 5);
        assert_eq!(counts(&rig)?, [21, 21, 15, 15]);
        rig.assert_clean()?;
    }
    Ok(())
}

pub fn many_owners_destroy_an_object_once() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    for (objects, owners) in [(1, 1 << 18), (1024, 1000), (1 << 17, 3)] {
        for seed in 0..4 {
            let job =
                Job { slots: objects, seed, ..rig.job(objects * owners, u64::from(owners) * 4) };
            rig.launch("make_objects", Job { threads: objects, seed: 0, ..job })?;
            rig.launch("join", job)?;
            rig.run("leave", job)?;
            let tally = rig.tally()?;
            assert_eq!([tally.destroyed, tally.done], [objects, job.threads].map(u64::from));
            rig.assert_clean()?;
        }
    }
    Ok(())
}

pub fn a_partial_warp_counts_objects_that_a_callee_returned() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    rig.run("returned", Job { lanes: 0b1011, ..rig.job(3200, 8) })?;
    rig.assert_clean()
}

pub fn counts_are_exact() -> Result<()> {
    let rig = Rig::new(Options::new().stats(true))?;
    let job = Job { octaves: 14, ..rig.job(100_003, 16) };
    rig.run("arrays", job)?;
    rig.run("arrays", Job { lanes: 0b1011, ..rig.job(3200, 8) })?;
    assert_eq!(counts(&rig)?, [100_303; 4]);

    rig.runtime.reset_stats(&rig.stream)?;
    let job = rig.job(MILLION, 60);
    rig.run("hold", job)?;
    assert_eq!(rig.runtime.stats(&rig.stream)?.live_bytes, 64 * MIB);
    rig.run("release", job)?;
    assert_eq!(counts(&rig)?, [MIB, MIB, 0, 0]);
    let stats = rig.runtime.stats(&rig.stream)?;
    assert!(stats.live_bytes == 0 && stats.peak_bytes.abs_diff(64 * MIB) <= 4 * MIB, "{stats}");
    Ok(rig.runtime.print_stats(&rig.stream)?)
}

pub fn stats_switch_in_stream_order() -> Result<()> {
    let rig = Rig::new(Options::new().stats(false))?;
    let (runtime, stream, job) = (&rig.runtime, &rig.stream, rig.job(1000, 64));
    assert!(matches!(runtime.stats(stream), Err(Error::StatsDisabled)));
    assert!(matches!(runtime.print_stats(stream), Err(Error::StatsDisabled)));
    rig.launch("hold", job)?;
    runtime.enable_stats(stream)?;
    rig.launch("arrays", job)?;
    runtime.disable_stats(stream)?;
    rig.launch("arrays", job)?;
    assert!(!runtime.stats_enabled(stream)?);
    runtime.enable_stats(stream)?;
    assert_eq!(runtime.stat(Counter::MiFree, stream)?, 1000);
    assert_eq!(runtime.stats(stream)?.live_bytes, 64_000);
    Ok(())
}

pub fn checked_mode_names_each_fault() -> Result<()> {
    use FaultKind::*;
    let kinds = [DoubleFree, ForeignPointer, InteriorPointer, DeadObject, Overrun];
    let rig = Rig::new(Options::new().checked(true))?;
    for size in [64, 1001, 100_000] {
        rig.run("misuse", rig.job(512, size))?;
        for (kind, seed) in kinds.into_iter().zip(1..) {
            rig.launch("misuse", Job { seed, ..rig.job(512, size) })?;
            let Err(Error::Fault(fault)) = rig.runtime.check(&rig.stream) else {
                bail!("{kind:?} of {size} bytes was missed");
            };
            assert_eq!((fault.kind, fault.address), (kind, rig.blocks(1)?[0]), "{size} bytes");
            assert_eq!((fault.thread, fault.block), ([44, 0, 0], [1, 0, 0]));
            rig.assert_clean()?;
        }
    }
    rig.run("read_freed", rig.job(1, 0))?;
    assert_eq!(rig.blocks(1)?, [0xdede_dede_dede_dede]);
    rig.run("churn", Job { rounds: 4, ..rig.mixed(1 << 16) })?;
    rig.assert_clean()
}

pub fn a_thousand_leaks_are_named_and_reset() -> Result<()> {
    let rig = Rig::new(Options::new().limit(64 * MIB))?;
    for round in 0..1000 {
        let (blocks, block_bytes) = (1 + round % 100, 16 << (round % 15));
        let job = rig.job(blocks, block_bytes);
        let leaked = rig.runtime.leak_check(&rig.stream, || rig.run("hold", job));
        let Err(Error::Leak(leaks)) = leaked else { bail!("round {round} gave {leaked:?}") };
        let sizes = leaks.sizes.iter().map(|leak: &Leak| (leak.blocks, leak.block_bytes));
        assert!(sizes.eq([(blocks.into(), block_bytes)]), "{leaks}");
        rig.assert_disjoint(job)?;
        // SAFETY: the blocks are not used again.
        unsafe { rig.runtime.reset(&rig.stream) }?;
    }
    rig.assert_clean()
}

pub fn the_host_keeps_a_result_after_its_module_is_dropped() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let (maker, other) = (rig.runtime.load(image(&rig.runtime)?)?, Stream::new(&context()?)?);
    launch(&maker, &rig.stream, "make_objects", Job { seed: 1, ..rig.job(1, 400) })?;
    // SAFETY: the kernel left its reference in the table, and the others are refused.
    let result = unsafe {
        assert!(matches!(maker.adopt(0, &rig.stream), Err(Error::NotAMemInfo(0))));
        maker.adopt(rig.blocks(1)?[0], &rig.stream)?
    };
    drop(maker);
    let copy = result.clone();
    rig.launch("double_data", Job { table: result.address(), ..rig.job(100, 0) })?;
    assert!(copy.to_vec::<u32>(&rig.stream)?.into_iter().eq((0..200).step_by(2)));
    // SAFETY: it is refused.
    assert!(matches!(unsafe { rig.runtime.reset(&rig.stream) }, Err(Error::ResultsHeld(1))));

    // The destructor must see this launch, though the last release is on another stream.
    rig.launch("double_data", Job { table: result.address(), ..rig.job(100, 0) })?;
    result.release(&rig.stream)?;
    copy.release(&other)?;
    other.synchronize()?;
    let tally = rig.tally()?;
    assert_eq!((tally.destroyed, tally.done), (1, 4 * 4950));
    rig.assert_clean()
}

pub fn a_destructor_outlives_its_dropped_module() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let (maker, job) =
        (rig.runtime.load(image(&rig.runtime)?)?, Job { slots: 99, ..rig.job(99, 4) });
    launch(&maker, &rig.stream, "make_objects", job)?;
    drop(maker);
    rig.run("leave", job)?;
    assert_eq!(rig.tally()?.destroyed, 99);
    rig.assert_clean()
}
