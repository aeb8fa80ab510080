use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;

use super::{Arg, AsStream, Context, DeviceMemory, Result};

/// Values of `T` in device memory straight from the driver.
///
/// In [`args!`](crate::args) it stands for a pointer or for a slice, whichever the kernel takes.
///
/// ```no_run
/// use memsys::cuda::{Context, DeviceBuffer, Stream};
///
/// let context = Context::primary(0)?;
/// let stream = Stream::new(&context)?;
/// let primes = DeviceBuffer::from_slice(&context, &[2u32, 3, 5], &stream)?;
/// assert_eq!(primes.to_vec(&stream)?, [2, 3, 5]);
/// # Ok::<(), memsys::Error>(())
/// ```
pub struct DeviceBuffer<T> {
    memory: DeviceMemory,
    values: PhantomData<fn() -> T>,
}

impl<T: Pod> DeviceBuffer<T> {
    /// `len` values that are zero for later work on `stream`.
    pub fn zeroed(context: &Context, len: usize, stream: &impl AsStream) -> Result<Self> {
        // The driver refuses a size that has saturated.
        DeviceMemory::zeroed(context, len.saturating_mul(size_of::<T>()), stream).map(Self::over)
    }

    /// A copy of `values`. It waits for `stream`.
    pub fn from_slice(context: &Context, values: &[T], stream: &impl AsStream) -> Result<Self> {
        let buffer = Self::over(DeviceMemory::new(context, size_of_val(values))?);
        buffer.write(values, stream).map(|()| buffer)
    }

    fn over(memory: DeviceMemory) -> Self {
        const { assert!(size_of::<T>() > 0, "a buffer cannot count values of no size") };
        const { assert!(align_of::<T>() <= 256, "the driver aligns memory to 256 bytes") };
        Self { memory, values: PhantomData }
    }

    /// The device address of its first value.
    pub fn address(&self) -> u64 {
        self.memory.address()
    }

    /// How many values it holds.
    pub fn len(&self) -> usize {
        self.memory.len() / size_of::<T>()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.memory.is_empty()
    }

    /// Copies `values` to its start after the work on `stream`, and waits for that.
    pub fn write(&self, values: &[T], stream: &impl AsStream) -> Result<()> {
        self.memory.write(values, stream)
    }

    /// Waits for `stream` and returns its values.
    pub fn to_vec(&self, stream: &impl AsStream) -> Result<Vec<T>> {
        self.memory.to_vec(stream)
    }
}

impl<'a, T: Pod> From<&'a DeviceBuffer<T>> for Arg<'a> {
    fn from(buffer: &'a DeviceBuffer<T>) -> Self {
        Self::buffer::<T>(buffer.address(), buffer.len())
    }
}

/// What `args![buffer]` needs where `buffer` is a reference.
impl<'a, T: Pod> From<&&'a DeviceBuffer<T>> for Arg<'a> {
    fn from(buffer: &&'a DeviceBuffer<T>) -> Self {
        Self::from(*buffer)
    }
}

impl<T> fmt::Debug for DeviceBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DeviceBuffer").field(&self.memory).finish()
    }
}
