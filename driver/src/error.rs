use crate::Version;
use crate::sys::CUresult;

/// Why a use of the CUDA driver failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The driver's library could not be loaded.
    #[error("no CUDA driver: libcuda was not found; install the NVIDIA driver")]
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

/// Turns the status of the driver function `call` into a result.
pub fn check(call: &'static str, code: CUresult) -> Result<()> {
    match code {
        CUresult::CUDA_SUCCESS => Ok(()),
        code => Err(Error::Call { call, code }),
    }
}

/// Calls a driver function and names it in the error. The caller supplies the `unsafe` block.
#[doc(hidden)]
#[macro_export]
macro_rules! cu {
    ($call:ident($($argument:expr),* $(,)?)) => {
        $crate::check(stringify!($call), $crate::sys::$call($($argument),*))
    };
}
