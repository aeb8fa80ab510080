//! The conformance suite: what a pool does on every back end.

use std::fmt::Debug;

use anyhow::{Result, ensure};
use bytemuck::Pod;
use memsys::pool::{Backend, Buffer, Error, Options, Pool, View};
use memsys_testkit::{Need, Trial};

pub const MIB: usize = 1 << 20;
/// The `u32`s in a MiB.
pub const WORDS: usize = MIB / 4;

pub type Stream<R> = <<R as Rig>::Backend as Backend>::Stream;

/// A back end, its streams and one kernel.
pub trait Rig: Sync + Sized + 'static {
    type Backend: Backend;

    fn pool(&self, options: Options) -> Result<Pool<Self::Backend>>;

    fn stream(&self) -> Result<Stream<Self>>;

    /// Queues a kernel that adds `amount` to each value. A `slow` one starts late enough for any
    /// work that is not ordered after it to overtake it.
    fn add(
        &self,
        view: View<'_, u32, Self::Backend>,
        amount: u32,
        slow: bool,
        stream: &Stream<Self>,
    ) -> Result<()>;

    /// Waits for everything, and fails if the device saw a fault.
    fn finish(&self) -> Result<()>;

    fn pool_of(&self, initial_mib: usize, max_mib: usize) -> Result<Pool<Self::Backend>> {
        let options = Options::new().stats(false).nvtx(false);
        self.pool(options.initial_size((initial_mib * MIB) as u64).max_size((max_mib * MIB) as u64))
    }
}

/// Every case, each on a new rig.
pub fn cases<R: Rig>(
    need: &Need,
    name: &str,
    rig: impl Fn() -> Result<R> + Clone + Send + 'static,
) -> Vec<Trial> {
    macro_rules! named {
        ($($case:ident),* $(,)?) => { [$((stringify!($case), $case as fn(&R) -> Result<()>)),*] };
    }
    let cases = named![
        values_round_trip,
        fill_takes_any_type,
        kernels_see_views,
        empty_buffers_do_everything,
        bad_input_is_refused,
        a_block_is_reused_at_once_on_its_stream,
        a_busy_block_is_not_reused_on_another_stream,
        a_busy_block_is_not_released,
        a_buffer_can_be_used_on_several_streams,
        a_copy_orders_both_streams,
        blocks_outlive_their_stream,
        two_streams_cause_no_false_out_of_memory,
        an_empty_pool_serves_its_maximum,
        many_streams_fill_the_limit,
        free_memory_around_a_buffer_is_traded_in,
        out_of_memory_gives_its_figures,
        stats_are_gated,
        a_buffer_outlives_its_pool,
        many_threads_share_a_pool,
    ];
    let trial = |(case, run): (&str, fn(&R) -> Result<()>)| {
        let rig = rig.clone();
        need.test(format!("{name}::{case}"), move || {
            let rig = rig()?;
            run(&rig)?;
            rig.finish()
        })
    };
    cases.map(trial).into()
}

pub fn holds<B: Backend>(buffer: &Buffer<u32, B>, value: u32) -> Result<()> {
    let wrong = buffer.to_vec()?.into_iter().find(|&found| found != value);
    ensure!(wrong.is_none(), "found {wrong:?} among values that should be {value}");
    Ok(())
}

/// Leaves `mib` of free memory on `stream`, with a slow kernel still to write all of it.
pub fn free_while_busy<R: Rig>(
    rig: &R,
    pool: &Pool<R::Backend>,
    mib: usize,
    stream: &Stream<R>,
) -> Result<()> {
    rig.add(pool.alloc(mib * WORDS, stream)?.as_view(), 1, true, stream)
}

/// Takes all of the pool on `stream`, and checks that no earlier work writes to it.
pub fn is_quiet<R: Rig>(rig: &R, pool: &Pool<R::Backend>, stream: &Stream<R>) -> Result<()> {
    let buffer = pool.alloc(pool.report().limit_bytes as usize / 4, stream)?;
    buffer.fill(7)?;
    rig.finish()?;
    holds(&buffer, 7)
}

fn values_round_trip<R: Rig>(rig: &R) -> Result<()> {
    let (pool, stream) = (rig.pool_of(0, 8)?, rig.stream()?);
    let mut expected: Vec<u16> = (0..1001).collect();
    let (first, second) = (pool.upload(&expected, &stream)?, pool.zeroed(1001, &stream)?);
    assert_eq!(second.to_vec()?, [0; 1001]);
    second.copy_from(&first)?;
    second.view(3..6)?.write(&[9, 8, 7])?;
    second.view(900..)?.view(1..=3)?.copy_from(second.view(3..6)?)?;
    expected[3..6].copy_from_slice(&[9, 8, 7]);
    expected.copy_within(3..6, 901);
    assert_eq!(second.to_vec()?, expected);
    let mut last = [0; 2];
    first.view(999..)?.read(&mut last)?;
    assert_eq!(last, [999, 1000]);
    Ok(())
}

fn fill_takes_any_type<R: Rig>(rig: &R) -> Result<()> {
    fn check<R: Rig, T: Pod + PartialEq + Debug>(rig: &R, value: T) -> Result<()> {
        let buffer = rig.pool_of(0, 2)?.zeroed(77, &rig.stream()?)?;
        buffer.view(1..76)?.fill(value)?;
        let mut expected = [T::zeroed(); 77];
        expected[1..76].fill(value);
        assert_eq!(buffer.to_vec()?, expected);
        Ok(())
    }
    check(rig, 0xabu8)?;
    check(rig, 0x1234u16)?;
    check(rig, 1.5f32)?;
    check(rig, -0.1f64)?;
    check(rig, [1u8, 2, 3])?;
    check(rig, [1u16, 2, 3])?;
    check(rig, [5u32, 5, 5])?;
    check(rig, std::array::from_fn::<u64, 32, _>(|index| index as u64))
}

fn kernels_see_views<R: Rig>(rig: &R) -> Result<()> {
    let (pool, stream) = (rig.pool_of(0, 8)?, rig.stream()?);
    let (before, buffer) = (pool.zeroed(100, &stream)?, pool.zeroed(4096, &stream)?);
    rig.add(buffer.as_view(), 1, false, &stream)?;
    rig.add(buffer.view(1024..1030)?, 2, false, &stream)?;
    let mut expected = [1; 4096];
    expected[1024..1030].fill(3);
    assert_eq!(buffer.to_vec()?, expected);
    holds(&before, 0)
}

fn empty_buffers_do_everything<R: Rig>(rig: &R) -> Result<()> {
    let (pool, stream, other) = (rig.pool_of(0, 2)?, rig.stream()?, rig.stream()?);
    let mut empty = pool.zeroed::<u32>(0, &stream)?;
    empty.use_on(&other)?;
    let units = pool.upload(&[(); 5], &stream)?;
    units.fill(())?;
    assert_eq!((units.to_vec()?.len(), pool.report().mapped_bytes), (5, 0));
    let full = pool.upload(&[4u32; 9], &other)?;
    for view in [empty.as_view(), empty.view(0..0)?, full.view(3..3)?, full.view(9..)?] {
        view.write(&[])?;
        view.read(&mut [])?;
        view.fill(1)?;
        view.copy_from(&empty)?;
        view.copy_from(view)?;
        rig.add(view, 1, false, &stream)?;
        assert!(view.is_empty() && view.to_vec()?.is_empty());
    }
    holds(&full, 4)
}

fn bad_input_is_refused<R: Rig>(rig: &R) -> Result<()> {
    #[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
    #[repr(C, align(65536))]
    struct Aligned([u8; 0]);

    let (pool, stream) = (rig.pool_of(0, 2)?, rig.stream()?);
    let buffer = pool.upload(&[6u32; 8], &stream)?;
    let foreign = rig.pool_of(0, 2)?.zeroed(8, &stream)?;
    assert!(matches!(buffer.view(4..9), Err(Error::OutOfBounds { end: 9, len: 8, .. })));
    assert!(matches!(buffer.view(9..), Err(Error::OutOfBounds { .. })));
    assert!(matches!(buffer.view(..=usize::MAX), Err(Error::OutOfBounds { .. })));
    assert!(matches!(buffer.write(&[0; 9]), Err(Error::LengthMismatch { from: 9, to: 8, .. })));
    assert!(matches!(buffer.read(&mut [0; 7]), Err(Error::LengthMismatch { .. })));
    assert!(matches!(buffer.view(..4)?.copy_from(buffer.view(3..7)?), Err(Error::Overlap)));
    assert!(matches!(buffer.copy_from(&foreign), Err(Error::ForeignBuffer)));
    assert!(matches!(pool.alloc::<u64>(usize::MAX / 4, &stream), Err(Error::TooLarge { .. })));
    assert!(matches!(pool.alloc::<Aligned>(1, &stream), Err(Error::Alignment { .. })));
    for (initial, max) in [(4, 2), (0, 0)] {
        let error = rig.pool_of(initial, max).expect_err("these sizes cannot hold");
        ensure!(format!("{error:#}").contains("maximum size"), "{error:#}");
    }
    holds(&buffer, 6)
}

fn a_block_is_reused_at_once_on_its_stream<R: Rig>(rig: &R) -> Result<()> {
    let (pool, stream) = (rig.pool_of(0, 8)?, rig.stream()?);
    let first = pool.alloc(2 * WORDS, &stream)?;
    let place = first.as_view().place();
    rig.add(first.as_view(), 1, true, &stream)?;
    drop(first);
    let second = pool.zeroed(2 * WORDS, &stream)?;
    assert_eq!(second.as_view().place(), place);
    rig.finish()?;
    holds(&second, 0)
}

fn a_busy_block_is_not_reused_on_another_stream<R: Rig>(rig: &R) -> Result<()> {
    let pool = rig.pool_of(2, 2)?;
    let [first, second, third] = [rig.stream()?, rig.stream()?, rig.stream()?];
    free_while_busy(rig, &pool, 2, &first)?;
    is_quiet(rig, &pool, &second)?;
    // The wait must follow the block through a stream that only holds it.
    free_while_busy(rig, &pool, 2, &first)?;
    let _small = pool.alloc::<u32>(1, &second)?;
    let rest = pool.zeroed(WORDS, &third)?;
    rig.finish()?;
    holds(&rest, 0)
}

fn a_busy_block_is_not_released<R: Rig>(rig: &R) -> Result<()> {
    let (pool, stream) = (rig.pool_of(0, 8)?, rig.stream()?);
    free_while_busy(rig, &pool, 4, &stream)?;
    assert_eq!((pool.trim()?, pool.report().mapped_bytes), (4 * MIB as u64, 0));
    is_quiet(rig, &pool, &rig.stream()?)?;
    free_while_busy(rig, &pool, 8, &stream)?;
    drop(pool);
    is_quiet(rig, &rig.pool_of(8, 8)?, &rig.stream()?)
}

fn a_buffer_can_be_used_on_several_streams<R: Rig>(rig: &R) -> Result<()> {
    let (pool, home, other) = (rig.pool_of(2, 2)?, rig.stream()?, rig.stream()?);
    let mut buffer = pool.alloc(WORDS, &home)?;
    rig.add(buffer.as_view(), 1, true, &home)?;
    buffer.fill(10)?;
    buffer.use_on(&other)?;
    rig.add(buffer.as_view(), 2, false, &other)?;
    holds(&buffer, 12)?;
    rig.add(buffer.as_view(), 3, true, &other)?;
    drop(buffer);
    is_quiet(rig, &pool, &home)
}

fn a_copy_orders_both_streams<R: Rig>(rig: &R) -> Result<()> {
    let (pool, first, second) = (rig.pool_of(0, 8)?, rig.stream()?, rig.stream()?);
    let (source, target) = (pool.zeroed(WORDS, &first)?, pool.zeroed(WORDS, &second)?);
    rig.add(source.as_view(), 5, true, &first)?;
    target.copy_from(&source)?;
    holds(&target, 5)?;
    rig.add(target.as_view(), 1, true, &second)?;
    target.copy_from(&source)?;
    source.fill(9)?;
    holds(&target, 5)
}

fn blocks_outlive_their_stream<R: Rig>(rig: &R) -> Result<()> {
    let pool = rig.pool_of(0, 4)?;
    let survivor = pool.upload(&[3; 100], &rig.stream()?)?;
    free_while_busy(rig, &pool, 2, &rig.stream()?)?;
    holds(&survivor, 3)?;
    drop(survivor);
    is_quiet(rig, &pool, &rig.stream()?)
}

fn two_streams_cause_no_false_out_of_memory<R: Rig>(rig: &R) -> Result<()> {
    let (pool, streams) = (rig.pool_of(8, 8)?, [rig.stream()?, rig.stream()?]);
    let alternate = (0..8).map(|turn| pool.zeroed::<u32>(WORDS, &streams[turn % 2]));
    let mut buffers = alternate.collect::<Result<Vec<_>, _>>()?;
    rig.add(buffers[1].as_view(), 1, true, &streams[1])?;
    // The buffer that stays keeps the pool from starting afresh.
    buffers.truncate(1);
    assert_eq!(pool.report().largest_free_bytes, 7 * MIB as u64);
    let joined = pool.zeroed(7 * WORDS, &streams[0])?;
    rig.finish()?;
    holds(&joined, 0)
}

fn many_streams_fill_the_limit<R: Rig>(rig: &R) -> Result<()> {
    let streams = (0..8).map(|_| rig.stream()).collect::<Result<Vec<_>>>()?;
    for sizes in [&[16 * MIB][..], &[3 * MIB, MIB, 2 * MIB, 9 * MIB, MIB]] {
        let (pool, count) = (rig.pool_of(0, 512)?, 32 * sizes.len());
        let requests = sizes.iter().cycle().zip(streams.iter().cycle()).take(count);
        let buffers = requests.map(|(&size, stream)| pool.alloc::<u8>(size, stream));
        let _buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        ensure!(pool.report().live_bytes == 512 * MIB as u64);
    }
    Ok(())
}

fn an_empty_pool_serves_its_maximum<R: Rig>(rig: &R) -> Result<()> {
    let (pool, streams) = (rig.pool_of(2, 32)?, [rig.stream()?, rig.stream()?]);
    let grown = (0..6).map(|turn| pool.zeroed::<u8>((turn + 1) * MIB + 1, &streams[turn % 2]));
    drop(grown.collect::<Result<Vec<_>, _>>()?);
    is_quiet(rig, &pool, &streams[0])?;
    pool.enable_nvtx();
    is_quiet(rig, &pool, &streams[1])
}

fn free_memory_around_a_buffer_is_traded_in<R: Rig>(rig: &R) -> Result<()> {
    let (pool, stream) = (rig.pool_of(0, 10)?, rig.stream()?);
    let [below, pinned, above] = [4, 2, 4].map(|mib| pool.zeroed(mib * WORDS, &stream));
    rig.add(above?.as_view(), 1, true, &stream)?;
    drop(below?);
    holds(&pool.zeroed(8 * WORDS, &stream)?, 0)?;
    holds(&pinned?, 0)
}

fn out_of_memory_gives_its_figures<R: Rig>(rig: &R) -> Result<()> {
    let (pool, stream) = (rig.pool_of(8, 8)?, rig.stream()?);
    let held = pool.zeroed(5 * WORDS, &stream)?;
    for mib in [4, 9] {
        let error = pool.alloc::<u8>(mib * MIB, &stream).expect_err("only 3 MiB are free");
        let figures = format!("{mib}.0 MiB requested, 5.0 MiB in use, largest free block 3.0 MiB");
        ensure!(error.to_string().contains(&format!("{figures}, limit 8.0 MiB")), "{error}");
    }
    holds(&held, 0)?;
    drop(held);
    is_quiet(rig, &pool, &stream)
}

fn stats_are_gated<R: Rig>(rig: &R) -> Result<()> {
    let (pool, stream) = (rig.pool_of(0, 2)?, rig.stream()?);
    let counts = || pool.stats().map(|s| [s.alloc, s.free, s.live_bytes, s.peak_bytes]);
    let early = pool.alloc::<u8>(10, &stream)?;
    assert!(matches!(counts(), Err(Error::StatsDisabled)) && pool.report().peak_bytes.is_none());
    pool.enable_stats();
    drop((pool.alloc::<u32>(25, &stream)?, pool.alloc::<u8>(0, &stream)?));
    assert!(pool.alloc::<u8>(3 * MIB, &stream).is_err());
    assert_eq!(counts()?, [1, 1, 10, 110]);
    assert_eq!(pool.stats()?.to_string(), "alloc 1, free 1, live 10 B, peak 110 B");
    let report = "10 B live in 1 buffer, 2.0 MiB mapped, limit 2.0 MiB, largest free block 2.0 MiB";
    assert_eq!(pool.report().to_string(), format!("{report}, peak 110 B"));
    pool.disable_stats();
    drop(early);
    let _late = pool.alloc::<u8>(999, &stream)?;
    pool.enable_stats();
    assert_eq!(counts()?, [1, 1, 999, 999]);
    drop(pool.alloc::<u8>(1, &stream)?);
    pool.reset_stats();
    assert_eq!(counts()?, [0, 0, 999, 999]);
    assert!(rig.pool(Options::new().max_size(MIB as u64).stats(true))?.stats_enabled());
    Ok(())
}

fn a_buffer_outlives_its_pool<R: Rig>(rig: &R) -> Result<()> {
    let buffer = rig.pool_of(0, 2)?.zeroed(1000, &rig.stream()?)?;
    rig.add(buffer.as_view(), 4, false, buffer.stream())?;
    holds(&buffer, 4)
}

/// Each arena would like 2 MiB, so eight threads must keep taking each other's blocks.
fn many_threads_share_a_pool<R: Rig>(rig: &R) -> Result<()> {
    let (pool, shared) = (rig.pool_of(4, 4)?, rig.stream()?);
    pool.enable_stats();
    let work = |thread: u32| -> Result<()> {
        let stream = if thread < 2 { shared.clone() } else { rig.stream()? };
        for round in 0..60 {
            let tag = thread << 16 | round;
            let buffer = pool.alloc(1 + tag as usize * 7919 % 40_000, &stream)?;
            buffer.fill(tag)?;
            rig.add(buffer.as_view(), 1, false, &stream)?;
            holds(&buffer, tag + 1)?;
            rig.add(buffer.as_view(), 1, false, &stream)?;
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|thread| scope.spawn(move || work(thread))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("a thread panicked"))
    })?;
    let stats = pool.stats()?;
    assert_eq!([stats.alloc, stats.free, stats.live_bytes], [480, 480, 0]);
    is_quiet(rig, &pool, &shared)
}
