//! Times the pool beside the allocator beneath it, on CUDA and on host memory.

use anyhow::Result;
use memsys::cuda::{AsStream, Context, Stream};
use memsys::internal::driver::sys;
use memsys::pool::{Backend, HostStream, Options, Pool};
use serde::Serialize;

use crate::random_allocations::{MOST_LIVE, Shape, Workload};

/// The shape on which the switches are measured: the one where the pool itself takes least time.
const SWITCHED: Shape = Shape::new(1000, 1);

/// Times are of one allocation and its free.
#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub memsys_ns: f64,
    /// The call that the pool replaces.
    pub peer: &'static str,
    pub peer_ns: Option<f64>,
    /// What the pool had taken at the end, and the most that the workload held.
    pub mapped_bytes: u64,
    pub peak_bytes: u64,
}

/// Collects the rows that were asked for.
pub struct Table<'a> {
    only: &'a str,
    compare: bool,
    pub rows: Vec<Row>,
}

/// A kind of memory to measure.
pub trait Subject: Sync {
    type Backend: Backend;

    /// The name of the peer.
    fn peer(&self) -> &'static str;
    /// How much may be live at once.
    fn most_live(&self) -> u64;
    fn pool(&self, options: Options) -> Result<Pool<Self::Backend>>;
    fn stream(&self) -> Result<<Self::Backend as Backend>::Stream>;
    fn time_peer(&self, workload: &Workload) -> Result<f64>;
}

/// No setting of the environment reaches a measured pool.
fn plain() -> Options {
    let all: memsys::Size = "100%".parse().expect("it is a size");
    Options::new().initial_size(0).max_size(all).stats(false).nvtx(false)
}

impl<'a> Table<'a> {
    /// `only` is in lower case.
    pub fn new(only: &'a str, compare: bool) -> Self {
        Self { only, compare, rows: Vec::new() }
    }

    /// Measures `shape` on a new pool, and on the peer.
    pub fn compare(&mut self, subject: &impl Subject, label: &str, shape: Shape) -> Result<()> {
        self.add(subject, format!("{label} {shape}"), shape, plain(), self.compare)
    }

    fn add(
        &mut self,
        subject: &impl Subject,
        name: String,
        shape: Shape,
        options: Options,
        compare: bool,
    ) -> Result<()> {
        if !name.to_lowercase().contains(self.only) {
            return Ok(());
        }
        if !shape.fits(subject.most_live()) {
            eprintln!("{name}: left out, since the device has too little memory");
            return Ok(());
        }
        eprint!("{name}: ");
        let (workload, pool) = (Workload::new(shape, subject.most_live()), subject.pool(options)?);
        let memsys_ns =
            workload.time(|| subject.stream(), |on, size| Ok(pool.alloc::<u8>(size, on)?))?;
        let mapped_bytes = pool.report().mapped_bytes;
        drop(pool);
        let (peer, peak_bytes) = (subject.peer(), workload.peak_bytes());
        let peer_ns = compare.then(|| subject.time_peer(&workload.for_peer())).transpose()?;
        let theirs = peer_ns.map(|time| format!(", {peer} {time:.0} ns")).unwrap_or_default();
        eprintln!("{memsys_ns:.0} ns{theirs}");
        self.rows.push(Row { name, memsys_ns, peer, peer_ns, mapped_bytes, peak_bytes });
        Ok(())
    }

    fn every_shape(&mut self, subject: &impl Subject) -> Result<()> {
        for count in [1000, 10_000, 100_000] {
            for largest_mib in [1, 4, 64, 256, 1024, 4096] {
                self.compare(subject, "pool", Shape::new(count, largest_mib))?;
            }
        }
        for count in [1000, 100_000] {
            self.compare(subject, "pool", Shape::new(count, 1).on_threads(8))?;
        }
        for (switch, options) in [("stats", plain().stats(true)), ("NVTX", plain().nvtx(true))] {
            self.add(subject, format!("pool {SWITCHED}, {switch} on"), SWITCHED, options, false)?;
        }
        Ok(())
    }

    pub fn host(&mut self) -> Result<()> {
        self.every_shape(&HostMemory(Pool::host(plain())?.report().limit_bytes))
    }

    pub fn cuda(&mut self, context: &Context) -> Result<()> {
        let most_live = MOST_LIVE.min(context.free_memory()? / 4);
        self.every_shape(&Gpu { context, most_live, lender: None })?;
        let borrowing = Gpu { context, most_live, lender: Some(Stream::new(context)?) };
        self.add(&borrowing, format!("pool {SWITCHED}, borrowed stream"), SWITCHED, plain(), false)
    }
}

/// With the machine's memory.
struct HostMemory(u64);

impl Subject for HostMemory {
    type Backend = memsys::pool::Host;

    fn peer(&self) -> &'static str {
        "malloc"
    }

    fn most_live(&self) -> u64 {
        MOST_LIVE.min(self.0 / 16)
    }

    fn pool(&self, options: Options) -> Result<Pool<Self::Backend>> {
        Ok(Pool::host(options)?)
    }

    fn stream(&self) -> Result<HostStream> {
        Ok(HostStream::new())
    }

    fn time_peer(&self, workload: &Workload) -> Result<f64> {
        workload.time(|| Ok(()), |(), size| Ok(Vec::<u8>::with_capacity(size)))
    }
}

struct Gpu<'a> {
    context: &'a Context,
    most_live: u64,
    /// If there is one, the pool gets only its handle, as it does from another library.
    lender: Option<Stream>,
}

/// An address from `cuMemAllocAsync`, on a thread whose context and stream outlive it.
struct AsyncBlock(u64, sys::CUstream);

impl Drop for AsyncBlock {
    fn drop(&mut self) {
        // SAFETY: the block is ours, and a workload drops its blocks before their stream.
        drop(unsafe { sys::cuMemFreeAsync(self.0, self.1) });
    }
}

impl Subject for Gpu<'_> {
    type Backend = memsys::pool::Cuda;

    fn peer(&self) -> &'static str {
        "cuMemAllocAsync"
    }

    fn most_live(&self) -> u64 {
        self.most_live
    }

    fn pool(&self, options: Options) -> Result<Pool> {
        Ok(Pool::cuda(self.context, options)?)
    }

    fn stream(&self) -> Result<Stream> {
        Ok(match &self.lender {
            // SAFETY: the lender outlives the pools that `self` makes.
            Some(lender) => unsafe { Stream::from_raw(self.context, lender.raw_stream()) },
            None => Stream::new(self.context)?,
        })
    }

    fn time_peer(&self, workload: &Workload) -> Result<f64> {
        use sys::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD as THRESHOLD;
        let _current = self.context.enter()?;
        let (mut pool, mut keep_all) = (std::ptr::null_mut(), u64::MAX);
        // SAFETY: the context is current, and the pointers are to locals of the right types.
        unsafe {
            sys::cuDeviceGetDefaultMemPool(&mut pool, self.context.device().ordinal() as i32)?;
            sys::cuMemPoolSetAttribute(pool, THRESHOLD, (&raw mut keep_all).cast())?;
        }
        let allocate = |(stream, _): &(Stream, _), size| {
            let (mut address, stream) = (0, stream.raw_stream());
            // SAFETY: the context is current, the stream is valid and the pointer is to a local.
            unsafe { sys::cuMemAllocAsync(&mut address, size, stream) }?;
            Ok(AsyncBlock(address, stream))
        };
        // The driver's pool is fastest when it has all of its memory in one piece.
        let stream = (self.stream()?, self.context.enter()?);
        drop(allocate(&stream, (self.most_live + self.most_live / 2) as usize)?);
        stream.0.synchronize()?;
        let time = workload.time(|| Ok((self.stream()?, self.context.enter()?)), allocate)?;
        self.context.synchronize()?;
        Ok(time)
    }
}
