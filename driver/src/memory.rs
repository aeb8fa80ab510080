use bytemuck::Pod;

use crate::{AsStream, Context, Error, Result, cu, sys};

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
        let _current = context.enter()?;
        let mut address = 0;
        // SAFETY: the context is current. The driver refuses a size of zero.
        unsafe { cu!(cuMemAlloc_v2(&mut address, len.max(1))) }?;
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
        self.context.release(|| unsafe { cu!(cuMemFree_v2(self.address)) });
    }
}

impl Context {
    /// Queues the zeroing of `len` bytes at `address`.
    ///
    /// # Safety
    /// The range must be device memory that the caller may overwrite.
    pub unsafe fn zero(&self, address: u64, len: usize, stream: &impl AsStream) -> Result<()> {
        let _current = self.enter()?;
        // SAFETY: the caller answers for the range.
        unsafe { cu!(cuMemsetD8Async(address, 0, len, stream.raw_stream())) }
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
        let _current = self.enter()?;
        let (from, len) = (values.as_ptr().cast(), size_of_val(values));
        // SAFETY: the caller answers for the range, and `values` outlives the wait below.
        unsafe { cu!(cuMemcpyHtoDAsync_v2(address, from, len, stream.raw_stream())) }?;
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
        let _current = self.enter()?;
        let (to, len) = (values.as_mut_ptr().cast(), size_of_val(values));
        // SAFETY: the caller answers for the range, any bytes are a valid `T`, and `values`
        // outlives the wait below.
        unsafe { cu!(cuMemcpyDtoHAsync_v2(to, address, len, stream.raw_stream())) }?;
        self.synchronize_stream(stream)
    }
}

/// Zeroed host memory that running kernels can read and write.
#[derive(Debug)]
pub struct PinnedMemory {
    /// Ordinary memory, registered with the driver: unlike `cuMemHostAlloc`'s, it stays readable
    /// after a context reset.
    pages: *mut [Page],
    context: Context,
}

#[derive(Clone)]
#[repr(C, align(4096))]
struct Page([u8; 4096]);

// SAFETY: it only hands out a raw pointer.
unsafe impl Send for PinnedMemory {}
// SAFETY: as above.
unsafe impl Sync for PinnedMemory {}

impl PinnedMemory {
    /// At least `len` bytes.
    pub fn new(context: &Context, len: usize) -> Result<Self> {
        let _current = context.enter()?;
        let mut pages = vec![Page([0; 4096]); len.div_ceil(4096).max(1)].into_boxed_slice();
        let (start, len) = (pages.as_mut_ptr().cast(), size_of_val(&*pages));
        // SAFETY: the pages live until `drop` has unregistered them.
        unsafe { cu!(cuMemHostRegister_v2(start, len, sys::CU_MEMHOSTREGISTER_DEVICEMAP)) }?;
        Ok(Self { pages: Box::into_raw(pages), context: context.clone() })
    }

    /// Where the host sees it.
    pub fn as_ptr(&self) -> *mut u8 {
        self.pages.cast()
    }

    /// Where kernels see it.
    pub fn device_address(&self) -> Result<u64> {
        let _current = self.context.enter()?;
        let mut address = 0;
        // SAFETY: the memory is registered and the pointer is to a local.
        unsafe { cu!(cuMemHostGetDevicePointer_v2(&mut address, self.pages.cast(), 0)) }?;
        Ok(address)
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        // SAFETY: `new` registered these pages.
        self.context.release(|| unsafe { cu!(cuMemHostUnregister(self.pages.cast())) });
        // SAFETY: `new` leaked this box, and the device no longer maps it.
        drop(unsafe { Box::from_raw(self.pages) });
    }
}
