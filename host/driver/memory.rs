use std::ptr::null_mut;

use bytemuck::Pod;

use super::{AsStream, Context, Error, Result, sys};

/// Device memory straight from the driver.
#[derive(Debug)]
pub struct DeviceMemory {
    address: u64,
    len: usize,
    context: Context,
}

impl DeviceMemory {
    /// `len` bytes of unspecified contents.
    pub fn new(context: &Context, len: usize) -> Result<Self> {
        let _current = context.enter_relaxed()?;
        let mut address = 0;
        // SAFETY: the context is current. The driver refuses a size of zero.
        unsafe { sys::cuMemAlloc_v2(&mut address, len.max(1)) }?;
        Ok(Self { address, len, context: context.clone() })
    }

    /// `len` bytes that are zero for later work on `stream`.
    pub fn zeroed(context: &Context, len: usize, stream: &impl AsStream) -> Result<Self> {
        let memory = Self::new(context, len)?;
        // SAFETY: the range is the new allocation.
        unsafe { context.zero(memory.address, len, stream) }?;
        Ok(memory)
    }

    /// The device address of its first byte.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// Its size in bytes.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether its size is zero.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Copies `values` to its start after the work on `stream`, and waits for that.
    pub fn write<T: Pod>(&self, values: &[T], stream: &impl AsStream) -> Result<()> {
        if size_of_val(values) > self.len {
            return Err(Error::OutOfBounds { bytes: size_of_val(values), capacity: self.len });
        }
        // SAFETY: the range lies in this allocation.
        unsafe { self.context.write(self.address, values, stream) }
    }

    /// Waits for `stream` and returns as many whole values as the memory holds.
    pub fn to_vec<T: Pod>(&self, stream: &impl AsStream) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.len / size_of::<T>().max(1)];
        // SAFETY: the range lies in this allocation.
        unsafe { self.context.read(self.address, &mut values, stream) }?;
        Ok(values)
    }
}

/// Device memory that a heap can take over.
///
/// # Safety
/// The range must be device memory that stays valid, and that nothing else uses, until `self` is
/// dropped.
pub unsafe trait HeapBuffer: Send + Sync + 'static {
    /// Its device address and its size in bytes.
    fn device_range(&self) -> (u64, u64);

    /// The [`Context::id`] of its context, which an address in a reserved range does not tell.
    #[doc(hidden)]
    fn context_id(&self) -> Option<u64> {
        None
    }
}

// SAFETY: the allocation is this value's alone.
unsafe impl HeapBuffer for DeviceMemory {
    fn device_range(&self) -> (u64, u64) {
        (self.address, self.len as u64)
    }
}

impl Drop for DeviceMemory {
    fn drop(&mut self) {
        // SAFETY: the allocation is ours, and `cuMemFree` waits for work that may use it.
        self.context.release(|| unsafe { sys::cuMemFree_v2(self.address) });
    }
}

impl Context {
    /// Fails, naming it `what`, if the memory at `address` is of another context or GPU.
    #[doc(hidden)]
    pub fn check_address(&self, address: u64, what: &'static str) -> Result<()> {
        let _current = self.enter_relaxed()?;
        let (mut owner, mut device): (sys::CUcontext, i32) = (null_mut(), 0);
        // SAFETY: each pointer is to a local of its attribute's type.
        unsafe {
            let ask = |to, attribute| sys::cuPointerGetAttribute(to, attribute, address);
            ask((&raw mut owner).cast(), sys::CU_POINTER_ATTRIBUTE_CONTEXT)?;
            ask((&raw mut device).cast(), sys::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)?;
        }
        // Memory from a stream-ordered pool or a reserved range is of a GPU, and of no context.
        let is_ours = owner == self.raw() || owner.is_null() && device == self.device().0;
        if is_ours { Ok(()) } else { Err(Error::ForeignContext(what)) }
    }

    /// Queues the zeroing of `len` bytes at `address`.
    ///
    /// # Safety
    /// The range must be device memory that the caller may overwrite.
    pub unsafe fn zero(&self, address: u64, len: usize, stream: &impl AsStream) -> Result<()> {
        let _current = self.enter_relaxed()?;
        // SAFETY: the caller answers for the range.
        unsafe { sys::cuMemsetD8Async(address, 0, len, self.usable(stream)?) }
    }

    /// Copies `values` to `address` after the work on `stream`, and waits for that.
    ///
    /// # Safety
    /// The range must be device memory that the caller may overwrite.
    pub unsafe fn write<T: Pod>(
        &self,
        address: u64,
        values: &[T],
        stream: &impl AsStream,
    ) -> Result<()> {
        let _current = self.enter_relaxed()?;
        let (from, len) = (values.as_ptr().cast(), size_of_val(values));
        // SAFETY: the caller answers for the range, and `values` outlives the wait below.
        unsafe { sys::cuMemcpyHtoDAsync_v2(address, from, len, self.waitable(stream)?) }?;
        self.synchronize_stream(stream)
    }

    /// Waits for `stream` and fills `values` from `address`.
    ///
    /// # Safety
    /// The range must be device memory.
    pub unsafe fn read<T: Pod>(
        &self,
        address: u64,
        values: &mut [T],
        stream: &impl AsStream,
    ) -> Result<()> {
        let _current = self.enter_relaxed()?;
        let (to, len) = (values.as_mut_ptr().cast(), size_of_val(values));
        // SAFETY: the caller answers for the range, any bytes are a valid `T`, and `values`
        // outlives the wait below.
        unsafe { sys::cuMemcpyDtoHAsync_v2(to, address, len, self.waitable(stream)?) }?;
        self.synchronize_stream(stream)
    }
}
