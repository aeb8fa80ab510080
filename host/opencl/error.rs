use cl3::error_codes::{self, CL_SUCCESS, ClError, error_text};

use super::{Kind, Reason};

/// Why a use of OpenCL failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The loader's library could not be opened.
    #[error(
        "no OpenCL loader: libOpenCL was not found; install one, such as ocl-icd, or set \
         OPENCL_DYLIB_PATH"
    )]
    NoLoader,
    /// The loader knows no platform that has a device.
    #[error(
        "no OpenCL platform has a device; install your device's OpenCL driver, or check \
         OCL_ICD_VENDORS"
    )]
    NoPlatform,
    /// The back end that was asked for cannot be used.
    #[error("the {kind} back end does not work on {device:?}: {reason}")]
    #[non_exhaustive]
    Unavailable {
        /// The back end.
        kind: Kind,
        /// The device's name.
        device: String,
        /// Why not.
        reason: Reason,
    },
    /// No back end has this name.
    #[error(
        "{setting} is {text:?}, which is not an OpenCL back end; write usm, svm, bda or buffer"
    )]
    #[non_exhaustive]
    UnknownBackend {
        /// Where the name came from.
        setting: &'static str,
        /// The name.
        text: String,
    },
    /// The device does not support a queue property.
    #[error("{device:?} does not support {property}: its {limit} rules that out")]
    #[non_exhaustive]
    UnsupportedQueue {
        /// The device's name.
        device: String,
        /// What was asked for.
        property: &'static str,
        /// The device query that says so.
        limit: &'static str,
    },
    /// A device-side queue cannot have this size.
    #[error(
        "a device-side queue of {bytes} bytes is not possible; the size must be from 1 to \
         {max_bytes} (CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE)"
    )]
    #[non_exhaustive]
    QueueSize {
        /// The size asked for.
        bytes: u64,
        /// The device's limit.
        max_bytes: u64,
    },
    /// A device-side queue was given where the host must enqueue.
    #[error("this is a device-side queue, on which the host cannot enqueue; use a host queue")]
    NotAHostQueue,
    /// Plain buffers have no addresses.
    #[error(
        "plain OpenCL buffers have no device address; stored pointers need the usm, svm or bda \
         back end"
    )]
    NoAddress,
    /// A view of a plain buffer starts where no sub-buffer can.
    #[error(
        "a view of a plain buffer can be a kernel argument only if it starts at a multiple of \
         {alignment} bytes (CL_DEVICE_MEM_BASE_ADDR_ALIGN), and this one is {excess} past that; \
         pass the whole buffer and an index"
    )]
    #[non_exhaustive]
    MisalignedView {
        /// The device's alignment.
        alignment: u64,
        /// How far the view is past a multiple of it.
        excess: u64,
    },
    /// A kernel was given a buffer or a queue of another context.
    #[error("argument {0} belongs to another OpenCL context than the kernel")]
    ForeignArgument(usize),
    /// A launch has too few or too many arguments.
    #[error("the kernel takes {expected} arguments, and {given} were given")]
    #[non_exhaustive]
    ArgumentCount {
        /// How many parameters the kernel has.
        expected: u32,
        /// How many arguments there were.
        given: u32,
    },
    /// A launch's sizes do not describe a grid.
    #[error("a launch takes 1 to 3 global sizes, and as many local sizes if it has any")]
    BadGrid,
    /// A program did not compile.
    #[error("the OpenCL program did not build:\n{0}")]
    Build(String),
    /// A program has no kernel of this name.
    #[error("the program has no kernel {0:?}")]
    NoKernel(String),
    /// An OpenCL call returned an error.
    #[error("{call} failed with {} ({code})", error_text(*code))]
    #[non_exhaustive]
    Call {
        /// The OpenCL function.
        call: &'static str,
        /// What it returned.
        code: i32,
    },
    /// The pool refused.
    #[error(transparent)]
    Pool(#[from] crate::pool::Error),
}

/// The result of a use of OpenCL.
pub type Result<T> = std::result::Result<T, Error>;

impl From<Error> for crate::pool::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Pool(error) => error,
            error => Self::Backend(Box::new(error)),
        }
    }
}

/// Puts the name of the OpenCL function in its error.
pub(crate) trait Named<T> {
    fn of(self, call: &'static str) -> Result<T>;
}

impl<T, E: Into<ClError>> Named<T> for std::result::Result<T, E> {
    fn of(self, call: &'static str) -> Result<T> {
        self.map_err(|error| match error.into().0 {
            error_codes::DLOPEN_RUNTIME_LOAD_FAILED => Error::NoLoader,
            code => Error::Call { call, code },
        })
    }
}

impl Named<()> for i32 {
    fn of(self, call: &'static str) -> Result<()> {
        if self == CL_SUCCESS { Ok(()) } else { Err(self).of(call) }
    }
}
