//! A device heap that lives in a pool buffer.

use std::process::ExitCode;

use anyhow::Result;
use memsys::cuda::{Context, Grid, Stream, args};
use memsys::internal::WORKLOADS_PTX;
use memsys::pool::{self, Pool};
use memsys::{Error, HeapKind, Options, Runtime};
use memsys_testkit::{Need, tests};
use memsys_workloads::neighbours::{common, neighbours};

const HEAP: usize = 16 << 20;
const GUARD: [u8; 256] = [0x5a; 256];

fn kernels_allocate_inside_a_pool_buffer() -> Result<()> {
    const POINTS: u32 = 10_000;
    let context = Context::primary(0)?;
    let (home, stream) = (Stream::new(&context)?, Stream::new(&context)?);
    let pool = Pool::cuda(&context, pool::Options::new().initial_size(64 << 20))?;
    let below = pool.upload(&GUARD, &home)?;
    let memory = pool.alloc::<u8>(HEAP, &home)?;
    let above = pool.upload(&GUARD, &home)?;
    let inside = memory.address()..memory.address() + HEAP as u64;
    // This is still queued on another stream when the heap is set up.
    (0..2000).try_for_each(|_| memory.fill(0xff))?;

    let runtime = Runtime::with_options(&context, Options::new().buffer(memory))?;
    let module = runtime.linker().ptx("workloads.ptx", WORKLOADS_PTX).link()?;
    let lists = pool.alloc::<u64>(POINTS as usize, &stream)?;
    let triangles = pool.zeroed::<u32>(POINTS as usize, &stream)?;
    for name in ["build_lists", "count_triangles", "drop_lists"] {
        let (table, out, grid) = (lists.address(), triangles.address(), Grid::covering(POINTS));
        // SAFETY: each kernel takes the first two or three of these, sized for `POINTS`.
        unsafe { module.function(name)?.launch(grid, &stream, args![table, POINTS, out]) }?;
        runtime.check(&stream)?;
    }
    assert!(lists.to_vec()?.iter().all(|list| inside.contains(list)));
    let list = |point| neighbours(point, POINTS).collect::<Vec<_>>();
    let expected = |point| -> u32 {
        neighbours(point, POINTS).map(|other| common(&list(point), &list(other))).sum::<u32>() / 2
    };
    assert!((0..POINTS).map(expected).eq(triangles.to_vec()?));
    let report = runtime.report(&stream)?;
    assert_eq!((report.kind, report.live_bytes), (HeapKind::Buffer, 0));
    assert_eq!([below.to_vec()?, above.to_vec()?], [GUARD; 2]);

    drop((below, above, lists, triangles, runtime));
    assert_eq!(pool.report().live_bytes, HEAP as u64, "the module keeps the heap alive");
    drop(module);
    assert_eq!(pool.report().live_bytes, 0);
    Ok(())
}

fn a_full_heap_stays_in_its_buffer() -> Result<()> {
    const POINTS: u32 = 1 << 20;
    let context = Context::primary(0)?;
    let stream = Stream::new(&context)?;
    let pool = Pool::cuda(&context, pool::Options::new().initial_size(64 << 20))?;
    let (memory, above) = (pool.alloc::<u8>(HEAP, &stream)?, pool.upload(&GUARD, &stream)?);
    let inside = memory.address()..memory.address() + HEAP as u64;
    let runtime = Runtime::with_options(&context, Options::new().buffer(memory))?;
    let module = runtime.linker().ptx("workloads.ptx", WORKLOADS_PTX).link()?;
    let (lists, grid) = (pool.alloc::<u64>(POINTS as usize, &stream)?, Grid::covering(POINTS));
    // SAFETY: the table has an entry for each point.
    unsafe {
        module.function("build_lists")?.launch(grid, &stream, args![lists.address(), POINTS])
    }?;
    assert!(matches!(runtime.check(&stream), Err(Error::OutOfMemory(_))));
    let made: Vec<_> = lists.to_vec()?.into_iter().filter(|&list| list != 0).collect();
    assert!(!made.is_empty() && made.iter().all(|list| inside.contains(list)));
    assert_eq!(above.to_vec()?, GUARD);
    Ok(())
}

fn a_buffer_that_is_too_small_goes_back_to_the_pool() -> Result<()> {
    let context = Context::primary(0)?;
    let (pool, stream) = (Pool::cuda(&context, pool::Options::new())?, Stream::new(&context)?);
    for len in [0, 100] {
        let options = Options::new().buffer(pool.alloc::<u8>(len, &stream)?);
        assert!(Runtime::with_options(&context, options).is_err());
        assert_eq!(pool.report().live_buffers, 0);
    }
    Ok(())
}

fn main() -> ExitCode {
    memsys_testkit::run(tests![
        Need::cuda();
        kernels_allocate_inside_a_pool_buffer,
        a_full_heap_stays_in_its_buffer,
        a_buffer_that_is_too_small_goes_back_to_the_pool,
    ])
}
