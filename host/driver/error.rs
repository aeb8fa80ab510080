use cudarc::driver::sys::CUresult;

use super::version::Version;

/// Why a use of the CUDA driver failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The driver's library could not be loaded.
    #[error("no CUDA driver: libcuda.so.1 was not found; install the NVIDIA driver")]
    NoDriver,
    /// The driver predates a call that memsys makes.
    #[error(
        "the NVIDIA driver supports CUDA {found}, and memsys needs {needed}; update the driver"
    )]
    DriverTooOld {
        /// What the driver supports.
        found: Version,
        /// The oldest version that works.
        needed: Version,
    },
    /// There is no GPU with this number.
    #[error("no CUDA device {ordinal}: the driver sees {count}; check CUDA_VISIBLE_DEVICES")]
    NoDevice {
        /// The number asked for.
        ordinal: u32,
        /// How many there are.
        count: u32,
    },
    /// The calling thread has no current context.
    #[error("no CUDA context is current on this thread")]
    NoContext,
    /// The context was destroyed or reset after the handle was made.
    #[error("the CUDA context was destroyed or reset")]
    ContextGone,
    /// A module has no kernel or variable of this name.
    #[error("the module has no symbol {0:?}")]
    NoSymbol(String),
    /// A copy does not fit its buffer.
    #[error("a copy of {bytes} bytes does not fit a buffer of {capacity}")]
    OutOfBounds {
        /// The size of the copy.
        bytes: usize,
        /// The size of the buffer.
        capacity: usize,
    },
    /// A driver call returned an error.
    #[error("{call} failed with {code:?}")]
    Call {
        /// The driver function.
        call: &'static str,
        /// What it returned.
        code: CUresult,
    },
    /// A driver call returned an error that not every `CUresult` has, as a newer driver may.
    #[error("{call} failed with {name} (code {code})")]
    #[non_exhaustive]
    UnknownCode {
        /// The driver function.
        call: &'static str,
        /// What it returned.
        code: u32,
        /// What the driver calls that.
        name: String,
    },
    /// The driver's library lacks this function.
    #[error("the CUDA driver has no function {0}; update or reinstall the driver")]
    NoFunction(&'static str),
    /// An image cannot be loaded, for this reason.
    #[error("cannot load the image: {0}")]
    BadImage(&'static str),
    /// A stream, a module or a buffer, as this says, is not of the context that it was used with.
    #[error("the {0} belongs to another CUDA context")]
    ForeignContext(&'static str),
    /// A launch's arguments do not fit the kernel's parameters, as this says.
    #[error("{0}")]
    BadArguments(String),
    /// The call would have spoiled a graph capture.
    #[error("the stream is being captured into a graph; make this call outside the capture")]
    Capturing,
}

impl Error {
    /// Whether the driver ran out of memory.
    pub fn is_out_of_memory(&self) -> bool {
        self.is(CUresult::CUDA_ERROR_OUT_OF_MEMORY)
    }

    pub(crate) fn is(&self, wanted: CUresult) -> bool {
        matches!(self, Self::Call { code, .. } if *code == wanted)
    }
}

/// The result of a use of the CUDA driver.
pub type Result<T> = std::result::Result<T, Error>;
