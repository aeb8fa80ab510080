//! A safe handle over MemInfo.

use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ops::Deref;
use core::ptr::NonNull;
use core::slice;

use bytemuck::Pod;

use crate::abi::{NRT_MemInfo_alloc_aligned, NRT_decref, NRT_incref};
use crate::layout::MemInfo;
use crate::meminfo::Object;

/// A refcounted array on the memsys heap: a kernel's `Arc<[T]>`.
///
/// It is a MemInfo, so numba and CUDA C++ kernels can share it and the host can adopt it. Its
/// elements are plain data, so it has no destructor and may outlive the module that made it.
#[repr(transparent)]
pub struct Shared<T: Pod>(NonNull<MemInfo>, PhantomData<T>);

// SAFETY: the count is atomic, and the data is written only through the sole owner.
unsafe impl<T: Pod + Send + Sync> Send for Shared<T> {}
// SAFETY: as above.
unsafe impl<T: Pod + Send + Sync> Sync for Shared<T> {}

impl<T: Pod> Shared<T> {
    /// An array whose element `i` is `element(i)`, or `None` if the heap is exhausted.
    #[inline]
    pub fn from_fn(len: usize, mut element: impl FnMut(usize) -> T) -> Option<Self> {
        const { assert!(size_of::<T>() > 0, "a MemInfo cannot count elements of no size") };
        let size = len.saturating_mul(size_of::<T>()) as u64;
        // SAFETY: the data is aligned, holds `len` elements, and is written before it is read.
        unsafe {
            let info = NonNull::new(NRT_MemInfo_alloc_aligned(size, align_of::<T>() as u32))?;
            let array = Self(info, PhantomData);
            let data = (*info.as_ptr()).data as *mut T;
            (0..len).for_each(|index| data.add(index).write(element(index)));
            Some(array)
        }
    }

    /// A copy of `elements`, or `None` if the heap is exhausted.
    #[inline]
    pub fn from_slice(elements: &[T]) -> Option<Self> {
        Self::from_fn(elements.len(), |index| elements[index])
    }

    /// The elements, if this is their only owner.
    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut [T]> {
        let (data, len) = self.parts();
        // SAFETY: a count of one means no other owner, and none can appear while `self` is
        // borrowed. The load acquires the releases of those that have gone.
        unsafe {
            let alone = Object(self.0.as_ptr()).count().acquire() == 1;
            alone.then(|| slice::from_raw_parts_mut(data, len))
        }
    }

    /// The address of the MemInfo. The reference goes with it.
    #[inline]
    pub fn into_raw(self) -> u64 {
        ManuallyDrop::new(self).0.as_ptr() as u64
    }

    /// Takes over a reference, or returns `None` for zero.
    ///
    /// # Safety
    /// `address` must be zero or a MemInfo to which the caller has a reference. Its data must be
    /// aligned and initialised as `T`, and not be written while it has other owners.
    #[inline]
    pub unsafe fn from_raw(address: u64) -> Option<Self> {
        NonNull::new(address as *mut MemInfo).map(|info| Self(info, PhantomData))
    }

    #[inline]
    fn parts(&self) -> (*mut T, usize) {
        let info = self.0.as_ptr();
        // SAFETY: this owner keeps the MemInfo alive, and these fields do not change.
        unsafe { ((*info).data as *mut T, (*info).size as usize / size_of::<T>()) }
    }
}

impl<T: Pod> Deref for Shared<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        let (data, len) = self.parts();
        // SAFETY: the data is initialised, and lives as long as this owner.
        unsafe { slice::from_raw_parts(data, len) }
    }
}

impl<T: Pod> Clone for Shared<T> {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: this is an owner.
        unsafe { NRT_incref(self.0.as_ptr()) };
        Self(self.0, PhantomData)
    }
}

impl<T: Pod> Drop for Shared<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this is an owner, and is not used again.
        unsafe { NRT_decref(self.0.as_ptr()) }
    }
}
