use crate::settings::{BadSetting, Bytes};

/// Why a use of a pool failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No block is large enough, even after reclaiming and growing.
    #[error(
        "the pool is out of memory: {} requested, {} in use, largest free block {}, limit {}; {}{holders}",
        Bytes(*requested_bytes), Bytes(*live_bytes), Bytes(*largest_free_bytes),
        Bytes(*limit_bytes),
        if *device_full {
            "the device has no more to give, so free some memory"
        } else {
            "free some buffers, or raise max_size or MEMSYS_POOL_MAX_SIZE"
        }
    )]
    #[non_exhaustive]
    OutOfMemory {
        /// The size asked for.
        requested_bytes: u64,
        /// The size of all live buffers.
        live_bytes: u64,
        /// The longest free block.
        largest_free_bytes: u64,
        /// The pool's maximum size.
        limit_bytes: u64,
        /// Whether the device refused before the limit was reached.
        device_full: bool,
        /// Sentences on who else holds the device's memory, each with a stop before it.
        #[doc(hidden)]
        holders: String,
    },
    /// No pool on this device can hold such a buffer.
    #[error(
        "a buffer of {count} values of {size} bytes exceeds the device's largest allocation, {}",
        Bytes(*largest_bytes)
    )]
    #[non_exhaustive]
    TooLarge {
        /// How many values were asked for.
        count: usize,
        /// The size of each.
        size: usize,
        /// The most that one allocation can have.
        largest_bytes: u64,
    },
    /// The type needs more alignment than the memory has.
    #[error("the type needs an alignment of {needed} bytes, and this pool gives {given}")]
    #[non_exhaustive]
    Alignment {
        /// The type's alignment.
        needed: u64,
        /// The pool's.
        given: u64,
    },
    /// The sizes in the options cannot hold.
    #[error(
        "the pool's maximum size, {}, must be above zero and at least its initial size, {}",
        Bytes(*limit_bytes), Bytes(*initial_bytes)
    )]
    #[non_exhaustive]
    BadSizes {
        /// The initial size.
        initial_bytes: u64,
        /// The maximum, which is never above the device's memory.
        limit_bytes: u64,
    },
    /// A view would leave its buffer.
    #[error("the range {start}..{end} does not lie in a buffer of {len} values")]
    #[non_exhaustive]
    OutOfBounds {
        /// The first index asked for.
        start: usize,
        /// The one past the last.
        end: usize,
        /// How many values there are.
        len: usize,
    },
    /// The two sides of a copy differ in length.
    #[error("cannot copy {from} values to {to}; take a view of the longer side")]
    #[non_exhaustive]
    LengthMismatch {
        /// The source's length.
        from: usize,
        /// The destination's.
        to: usize,
    },
    /// The two sides of a copy overlap.
    #[error("the source and the destination of the copy overlap; copy through another buffer")]
    Overlap,
    /// The stream cannot reach the pool's memory.
    #[error("the stream belongs to another context or device than the pool")]
    ForeignStream,
    /// The two sides of a copy come from different pools.
    #[error("the buffers belong to different pools; copy through the host")]
    ForeignBuffer,
    /// The pool had to order work on a stream that is being captured.
    #[error("the stream is being captured into a graph; make this call outside the capture")]
    Capturing,
    /// Stats were read while they are off.
    #[error("pool stats are disabled; call enable_stats() or set MEMSYS_STATS=1")]
    StatsDisabled,
    /// An environment variable cannot be used.
    #[error(transparent)]
    Setting(#[from] BadSetting),
    /// The CUDA driver failed.
    #[error(transparent)]
    Cuda(crate::driver::Error),
    /// Another back end failed.
    #[error(transparent)]
    Backend(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Whether memory that others give back could meet the request.
    #[doc(hidden)]
    pub fn is_device_full(&self) -> bool {
        matches!(self, Self::OutOfMemory { device_full: true, .. })
    }
}

impl From<crate::driver::Error> for Error {
    fn from(source: crate::driver::Error) -> Self {
        match source {
            crate::driver::Error::Capturing => Self::Capturing,
            crate::driver::Error::ForeignContext("stream") => Self::ForeignStream,
            error => Self::Cuda(error),
        }
    }
}

/// The result of a use of a pool.
pub type Result<T> = std::result::Result<T, Error>;
