//! Everything that can go wrong.

use std::fmt;

use memsys_driver::Version;
use memsys_kernels::layout::{self, Trouble};
use memsys_settings::{BadSetting, Bytes};

use crate::{Leaks, Report};

/// The oldest GPU that the PTX runs on.
pub const OLDEST_GPU: Version = Version::new(7, 5);

/// The result of a call to memsys.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call to memsys failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An allocation in a kernel returned null.
    #[error("{0}")]
    OutOfMemory(Box<OutOfMemory>),
    /// A kernel misused the heap.
    #[error("{0}")]
    Fault(Fault),
    /// Blocks outlived a leak check.
    #[error("{0}")]
    Leak(Leaks),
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
    /// A module was linked with another version's `nrt.ptx`.
    #[error("the module has memsys ABI {found} and this library has {expected}; link it again")]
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
    Driver(#[from] memsys_driver::Error),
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
        write!(f, ". {why}. Now {}", self.heap.summary())
    }
}

/// The first misuse of the heap since the last check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// What happened.
    pub kind: FaultKind,
    /// The pointer that was passed.
    pub address: u64,
    /// The `threadIdx` of the thread that passed it.
    pub thread: [u32; 3],
    /// That thread's `blockIdx`.
    pub block: [u32; 3],
}

/// A kind of misuse. All but a foreign pointer are caught reliably only in checked mode.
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
}

impl Fault {
    pub(crate) fn from_device(trouble: &Trouble) -> Option<Self> {
        let kind = match layout::Fault::from_code(trouble.fault)? {
            layout::Fault::DoubleFree => FaultKind::DoubleFree,
            layout::Fault::ForeignPointer => FaultKind::ForeignPointer,
            layout::Fault::InteriorPointer => FaultKind::InteriorPointer,
            layout::Fault::DeadObject => FaultKind::DeadObject,
            layout::Fault::Overrun => FaultKind::Overrun,
        };
        let index = |word: u64| [word as u32, (word >> 32) as u32 & 0xffff, (word >> 48) as u32];
        let (thread, block) = (index(trouble.thread), index(trouble.block));
        Some(Self { kind, address: trouble.address, thread, block })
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
        };
        let Self { address, thread, block, .. } = self;
        write!(f, "heap fault: {what} {address:#x}, met by thread {thread:?} of block {block:?}")
    }
}
