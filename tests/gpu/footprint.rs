//! How much of a heap requests can use, and how little of it a few blocks pin.

use anyhow::Result;
use memsys::{Options, Runtime};

use crate::rig::{Job, MIB, MILLION, Rig, context};

pub fn mixed_sizes_fill_three_quarters_of_a_fixed_heap() -> Result<()> {
    for (heap, octaves) in [(64, 10), (256, 8), (256, 10), (1024, 10), (4096, 10)] {
        let rig = Rig::new(Options::new().fixed(heap * MIB))?;
        let (mut job, mut requested) = (Job { octaves, ..rig.job(0, 16) }, 0);
        while requested < heap * MIB / 4 * 3 {
            requested += job.size_of(job.threads);
            job.threads += 1;
        }
        rig.run("hold", job).map_err(|error| error.context(format!("{heap} MiB, {octaves}")))?;
        rig.assert_disjoint(job)?;
    }
    Ok(())
}

pub fn one_size_takes_at_most_1_3_times_its_bytes() -> Result<()> {
    for size in [129, 4100, 9000, 12_500, 33 << 10, 70 << 10, 150 << 10, 1400 << 10, 3 * MIB] {
        let rig = Rig::new(Options::new().fixed(512 * MIB))?;
        let job = rig.job(8192, size);
        rig.exhaust("fill", job)?;
        let job = Job { threads: rig.tally()?.done as u32, ..job };
        let ratio = (512 * MIB) as f64 / (u64::from(job.threads) * size) as f64;
        println!("{ratio:.3} for {size}");
        assert!(ratio <= 1.3, "{ratio} for {size}");
        rig.assert_disjoint(job)?;
        rig.run("free_table", job)?;
        rig.assert_clean()?;
    }
    Ok(())
}

/// 12 MiB, in sizes from 16 bytes to 4 KiB.
fn hold_a_few_small_blocks(rig: &Rig) -> Result<()> {
    rig.run("hold", rig.mixed(1 << 14))
}

pub fn a_few_small_blocks_leave_room_for_a_large_one() -> Result<()> {
    let rig = Rig::new(Options::new().fixed(1024 * MIB))?;
    hold_a_few_small_blocks(&rig)?;
    rig.run("hold", rig.job(1, 512 * MIB).part(1 << 14))
}

pub fn a_few_small_blocks_after_a_spike_leave_it_to_be_trimmed() -> Result<()> {
    for (threads, size, octaves) in [(1, 4096, 0), (4, 1000, 0), (4, 16, 8)] {
        let rig = Rig::new(Options::new())?;
        let spike = Job { octaves, ..rig.job(threads * MILLION, size) };
        rig.run("hold", spike)?;
        rig.run("release", spike)?;
        hold_a_few_small_blocks(&rig)?;
        rig.runtime.trim(&rig.stream)?;
        println!("{} MiB mapped after {size}", rig.mapped()? / MIB);
        assert!(rig.mapped()? <= 512 * MIB, "{spike:?}");
    }
    Ok(())
}

pub fn only_a_kernel_that_allocates_makes_a_new_heap_grow() -> Result<()> {
    let runtime = Runtime::new(&context()?)?;
    let stream = memsys::cuda::Stream::new(&context()?)?;
    for (call, least, most) in [("NRT_decref(*it)", 0, 32), ("*it = NRT_MemInfo_alloc(8)", 64, 256)]
    {
        let source =
            format!("#include <memsys.cuh>\n__global__ void k(NRT_MemInfo** it) {{ {call}; }}");
        let _module = runtime.linker().cuda("k.cu", &source).link()?;
        let mapped = runtime.report(&stream)?.mapped_bytes / MIB;
        assert!((least..=most).contains(&mapped), "{mapped} MiB for {call}");
    }
    Ok(())
}
