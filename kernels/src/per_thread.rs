//! A safe way for a kernel to write its results.

use core::marker::PhantomData;

use crate::thread;

/// A kernel's parameter for a buffer of which each thread may write one value.
///
/// Every thread gets the same arguments, so a `&mut [T]` would have many owners. For any other
/// pattern of writes, take atomics or a raw pointer.
#[derive(Debug)]
#[repr(C)]
pub struct PerThread<'a, T> {
    values: *mut T,
    len: usize,
    buffer: PhantomData<&'a mut [T]>,
}

impl<'a, T> PerThread<'a, T> {
    /// The value at [`thread::index`], or `None` in a thread past the buffer's end.
    #[inline]
    pub fn into_mine(self) -> Option<&'a mut T> {
        let index = thread::index();
        // SAFETY: it lies in the buffer, no other thread has this index, and `self` is used up.
        (index < self.len).then(|| unsafe { &mut *self.values.add(index) })
    }
}

/// For calling a kernel on the CPU.
impl<'a, T> From<&'a mut [T]> for PerThread<'a, T> {
    fn from(values: &'a mut [T]) -> Self {
        Self { values: values.as_mut_ptr(), len: values.len(), buffer: PhantomData }
    }
}

// The host passes a buffer to a `&[T]` as an address and then a length, which Rust does not promise.
const _: () = {
    let slice: &[u8] = &[0; 3];
    // SAFETY: both are a pointer and a length. In the other order, this does not compile.
    assert!(unsafe { core::mem::transmute::<&[u8], PerThread<'_, u8>>(slice) }.len == 3);
};
