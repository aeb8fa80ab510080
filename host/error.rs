//! Everything that can go wrong.

use std::fmt;

use memsys_kernels::layout::{self, ErrorLog, PanicRecord};

use crate::driver::Version;
use crate::pool;
use crate::report::{Leaks, Report};
use crate::settings::{BadSetting, Bytes};

/// The oldest GPU that the PTX runs on.
pub const OLDEST_GPU: Version = Version::new(7, 5);

/// The result of a call to memsys.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call to memsys failed. The errors of the driver, the pool and OpenCL convert into it.
///
/// ```
/// use memsys::pool::{self, HostStream, Pool};
///
/// fn too_much() -> memsys::Result<()> {
///     let pool = Pool::host(pool::Options::new().max_size(1 << 20))?;
///     pool.alloc::<u8>(1 << 30, &HostStream::new())?;
///     Ok(())
/// }
/// assert!(matches!(too_much(), Err(memsys::Error::Pool(pool::Error::OutOfMemory { .. }))));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An allocation in a kernel returned null.
    #[error("{0}")]
    OutOfMemory(Box<OutOfMemory>),
    /// A kernel misused the heap.
    #[error("{0}")]
    Fault(Fault),
    /// A kernel written in Rust panicked, which took the context with it.
    #[error("{0}")]
    Panic(Box<Panic>),
    /// Blocks outlived a leak check.
    #[error("{0}")]
    Leak(Leaks),
    /// `validate` found the heap's tables at odds with each other.
    #[doc(hidden)]
    #[error("the heap is corrupt: {0}")]
    Corrupt(memsys_kernels::Violation),
    /// Stats were asked for while they were off.
    #[error("NRT stats are disabled. Enable them by option, with MEMSYS_STATS=1 or at run time")]
    StatsDisabled,
    /// A setting's text cannot be used.
    #[error(transparent)]
    Setting(#[from] BadSetting),
    /// The settings cannot be met.
    #[error("{0}")]
    BadOptions(String),
    /// There was no memory for the heap to start with.
    #[error("cannot get {} for the heap ({reason}); free memory or ask for less", Bytes(*.bytes))]
    #[non_exhaustive]
    NoHeap {
        /// What was asked for.
        bytes: u64,
        /// What the system said.
        reason: String,
    },
    /// The GPU, whose compute capability this is, is too old.
    #[error("the GPU has compute capability {0}, and memsys needs {OLDEST_GPU} or later")]
    OldGpu(Version),
    /// NVRTC could not be loaded.
    #[error(
        "compiling CUDA C++ needs NVRTC ({0}); install the CUDA toolkit, or set MEMSYS_NVRTC to \
         the library's path"
    )]
    NoNvrtc(String),
    /// CUDA C++ did not compile. This is the compiler's log.
    #[error("compilation failed:\n{0}")]
    Compile(String),
    /// The inputs did not link. This is the linker's log.
    #[error("linking failed:\n{0}")]
    Link(String),
    /// A module that was to be attached has no memsys runtime in it.
    #[error("the module is not linked with memsys; link nrt.ptx into it, and no other NRT")]
    NotLinked,
    /// Device code was built with another version's `nrt.ptx` or `memsys.cuh`.
    #[error(
        "the module has memsys ABI {found} and this library has {expected}; compile and link it \
         again with this release"
    )]
    #[non_exhaustive]
    Abi {
        /// The module's version.
        found: u64,
        /// This library's.
        expected: u64,
    },
    /// An address that was to be adopted is not a live MemInfo.
    #[error("{0:#x} is not a live MemInfo on this heap; a failed allocation gives 0")]
    NotAMemInfo(u64),
    /// The heap cannot be reset while the host holds results on it.
    #[error("the heap cannot be reset while the host holds {0} adopted results; release them")]
    ResultsHeld(usize),
    /// A call that waits for a stream was made while the stream was being captured.
    #[error("this call waits for its stream, which is being captured; make it after the capture")]
    Capturing,
    /// The growth helper could not be started.
    #[error("cannot start the thread that grows the heap: {0}")]
    Thread(std::io::Error),
    /// The CUDA driver is missing, or a call to it failed.
    #[error(transparent)]
    Driver(crate::driver::Error),
    /// A pool refused, for a reason that only a pool has.
    #[error(transparent)]
    Pool(pool::Error),
    /// OpenCL is missing, or a use of it failed.
    #[cfg(feature = "opencl-buffer")]
    #[error(transparent)]
    OpenCl(crate::opencl::Error),
}

impl Error {
    /// The error for a `crash` that has taken the context, from what kernels left in host memory.
    pub(crate) fn of_crash(
        crash: crate::driver::Error,
        out_of_memory: Option<OutOfMemory>,
        panic: Option<Panic>,
    ) -> Self {
        // That is how `alloc` says it, and the heap knows more.
        let is_allocs = |panic: &Panic| panic.message.starts_with("memory allocation of ");
        match (panic.filter(|it| out_of_memory.is_none() || !is_allocs(it)), out_of_memory) {
            (Some(panic), out_of_memory) => Self::Panic(Box::new(Panic { out_of_memory, ..panic })),
            (None, Some(out_of_memory)) => Self::OutOfMemory(Box::new(out_of_memory)),
            (None, None) => crash.into(),
        }
    }
}

/// A cause has one variant, whichever layer it came through.
impl From<crate::driver::Error> for Error {
    fn from(source: crate::driver::Error) -> Self {
        match source {
            crate::driver::Error::Capturing => Self::Capturing,
            error => Self::Driver(error),
        }
    }
}

impl From<pool::Error> for Error {
    fn from(error: pool::Error) -> Self {
        match error {
            pool::Error::Cuda(error) => Self::Driver(error),
            pool::Error::Setting(error) => Self::Setting(error),
            pool::Error::Capturing => Self::Capturing,
            #[cfg(feature = "opencl-buffer")]
            pool::Error::Backend(error) => match error.downcast() {
                Ok(error) => Self::OpenCl(*error),
                Err(error) => Self::Pool(pool::Error::Backend(error)),
            },
            error => Self::Pool(error),
        }
    }
}

#[cfg(feature = "opencl-buffer")]
impl From<crate::opencl::Error> for Error {
    fn from(error: crate::opencl::Error) -> Self {
        pool::Error::from(error).into()
    }
}

/// Allocations that failed since the last check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OutOfMemory {
    /// How many.
    pub failures: u64,
    /// The bytes that the largest asked for. 2^61 or more reads as `u64::MAX`.
    pub size: u64,
    /// Why that one failed.
    pub cause: Cause,
    /// The heap at the time of the check.
    pub heap: Report,
    /// The driver's error, if a kernel then crashed and took the context with it. Only one failure
    /// is known then, and of the heap only its kind, its mapped bytes and its limit.
    pub crash: Option<crate::driver::Error>,
    /// Sentences on who else holds the device's memory, each with a stop before it.
    pub(crate) holders: String,
}

/// Why an allocation failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The heap was at its limit and had no room.
    Full,
    /// The request was larger than the heap can ever be.
    TooLarge,
    /// The device had no memory to grow the heap with.
    DeviceFull,
    /// The host did not grow the heap in time.
    HostStalled,
}

impl From<layout::Cause> for Cause {
    fn from(cause: layout::Cause) -> Self {
        match cause {
            layout::Cause::Full => Self::Full,
            layout::Cause::TooLarge => Self::TooLarge,
            layout::Cause::Refused => Self::DeviceFull,
            layout::Cause::Stalled => Self::HostStalled,
        }
    }
}

impl fmt::Display for OutOfMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "out of device heap: a kernel's request for {} bytes failed", self.size)?;
        if self.failures > 1 {
            write!(f, ", the largest of {} that did", self.failures)?;
        }
        let why = match self.cause {
            Cause::Full => "The heap was full and at its limit; hold less or raise the limit",
            Cause::TooLarge => "That is more than the heap's limit can hold",
            Cause::DeviceFull => "The device had no memory left to grow the heap with",
            Cause::HostStalled => {
                "The host did not grow the heap in time; raise the growth timeout or the initial \
                 size (MEMSYS_HEAP_INITIAL)"
            }
        };
        match &self.crash {
            None => write!(f, ". {why}. Now {}{}", self.heap.summary(), self.holders),
            Some(crash) => write!(
                f,
                ". {why}. It had {} mapped, of a limit of {}. A kernel then crashed, as one does \
                 that uses the null, and the context is lost ({crash})",
                Bytes(self.heap.mapped_bytes),
                Bytes(self.heap.limit_bytes),
            ),
        }
    }
}

/// The first misuse of the heap since the last check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// What happened.
    pub kind: FaultKind,
    /// The pointer, or the alignment, that was passed.
    pub address: u64,
    /// The `threadIdx` of the thread that passed it.
    pub thread: [u32; 3],
    /// That thread's `blockIdx`.
    pub block: [u32; 3],
}

/// A kind of misuse. A double free, an interior pointer, a dead object and an overrun are caught
/// reliably only in checked mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// A block was freed twice.
    DoubleFree,
    /// A pointer that the heap never gave out was freed.
    ForeignPointer,
    /// A pointer into the middle of a block was freed.
    InteriorPointer,
    /// The count of a destroyed MemInfo was lowered.
    DeadObject,
    /// Something wrote past the end of the block, as was seen when it was freed.
    Overrun,
    /// An aligned allocation was asked for with an alignment that is no power of two.
    BadAlignment,
    /// The modules of one heap passed it more distinct destructors than it can tell apart.
    TooManyDestructors,
}

/// A thread's or a block's index, from the word that a kernel packed it into.
fn index(word: u64) -> [u32; 3] {
    [word as u32, (word >> 32) as u32 & 0xffff, (word >> 48) as u32]
}

impl Fault {
    pub(crate) fn from_device(log: &ErrorLog) -> Option<Self> {
        let kind = match layout::Fault::from_code(log.fault)? {
            layout::Fault::DoubleFree => FaultKind::DoubleFree,
            layout::Fault::ForeignPointer => FaultKind::ForeignPointer,
            layout::Fault::InteriorPointer => FaultKind::InteriorPointer,
            layout::Fault::DeadObject => FaultKind::DeadObject,
            layout::Fault::Overrun => FaultKind::Overrun,
            layout::Fault::BadAlignment => FaultKind::BadAlignment,
            layout::Fault::TooManyDestructors => FaultKind::TooManyDestructors,
        };
        let (thread, block) = (index(log.thread), index(log.block));
        Some(Self { kind, address: log.address, thread, block })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            FaultKind::DoubleFree => "double free of",
            FaultKind::ForeignPointer => "free of a pointer that is not from this heap,",
            FaultKind::InteriorPointer => "free of a pointer into the middle of a block,",
            FaultKind::DeadObject => "decref of the dead object at",
            FaultKind::Overrun => "overrun past the end of the block at",
            FaultKind::BadAlignment => "an alignment that is no power of two,",
            FaultKind::TooManyDestructors => "no room among 8,192 destructors for the one at",
        };
        let Self { address, thread, block, .. } = self;
        write!(f, "heap fault: {what} {address:#x}, met by thread {thread:?} of block {block:?}")
    }
}

/// The first panic in a kernel whose crate has `memsys_kernels::runtime!()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Panic {
    /// Its message. One of over 1,024 bytes is cut there, and ends in `...`.
    pub message: String,
    /// The path of its source. One of over 256 bytes starts with `...`.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
    /// The `threadIdx` of the thread that panicked.
    pub thread: [u32; 3],
    /// That thread's `blockIdx`.
    pub block: [u32; 3],
    /// A request that had failed since the last check, which may be the cause.
    pub out_of_memory: Option<OutOfMemory>,
}

impl Panic {
    pub(crate) fn from_device(record: &PanicRecord) -> Self {
        let text = |kept: &[u8], len: u64| match kept.get(..len as usize) {
            Some(whole) => (String::from_utf8_lossy(whole).into_owned(), ""),
            // The cut may fall inside a character.
            None => (kept.utf8_chunks().map(|chunk| chunk.valid()).collect(), "..."),
        };
        let (message, more) = text(&record.message, record.message_len);
        let (file, earlier) = text(&record.file, record.file_len);
        Self {
            message: message + more,
            file: format!("{earlier}{file}"),
            line: record.position as u32,
            column: (record.position >> 32) as u32,
            thread: index(record.thread),
            block: index(record.block),
            out_of_memory: None,
        }
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { message, file, line, column, thread, block, .. } = self;
        write!(f, "thread {thread:?} of block {block:?} panicked at {file}:{line}:{column}, ")?;
        write!(f, "and the context is lost: {message}")?;
        match &self.out_of_memory {
            Some(failed) => write!(f, " (a request for {} bytes of heap had failed)", failed.size),
            None => Ok(()),
        }
    }
}
