//! The routines of the C library that `core` calls, which [`runtime!`](crate::runtime) exports.
//!
//! LLVM itself expands `memcpy`, `memmove`, `memset` and 128-bit arithmetic for this target. It
//! knows of no C library there, and so does not turn these loops back into calls.

/// `memcmp`.
///
/// # Safety
/// Both must have `len` bytes.
#[inline]
pub unsafe fn compare(left: *const u8, right: *const u8, len: usize) -> i32 {
    // SAFETY: the caller answers for the bytes.
    let difference = |at| unsafe { i32::from(*left.add(at)) - i32::from(*right.add(at)) };
    (0..len).map(difference).find(|&difference| difference != 0).unwrap_or(0)
}

/// `strlen`.
///
/// # Safety
/// The text must end in NUL.
#[inline]
pub unsafe fn length(text: *const u8) -> usize {
    // SAFETY: it reads no further than the NUL.
    (0..isize::MAX as usize).take_while(|&at| unsafe { *text.add(at) } != 0).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_compare_as_unsigned_and_only_up_to_the_length() {
        let (low, high) = ([1, 0x7f, 9], [1, 0x80, 0]);
        // SAFETY: both have three bytes.
        let sign = |a: &[u8; 3], b: &[u8; 3], len| unsafe { compare(a.as_ptr(), b.as_ptr(), len) };
        assert!(sign(&low, &high, 3) < 0 && sign(&high, &low, 3) > 0);
        assert_eq!([sign(&low, &high, 0), sign(&low, &high, 1), sign(&low, &low, 3)], [0; 3]);
        // SAFETY: it ends in NUL.
        assert_eq!(unsafe { length(high.as_ptr()) }, 2);
    }
}
