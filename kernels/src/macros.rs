//! What a crate of kernels writes to get entry points, a heap and panics.

/// Defines kernels, which the host finds by their names. On the CPU they are plain functions.
///
/// A parameter is plain data, a pointer, a `&[T]` or a [`PerThread`](crate::PerThread). The host
/// passes a typed buffer for any of the last three.
///
/// ```
/// use memsys_kernels::prelude::*;
///
/// kernel! {
///     /// Each thread scales one value.
///     pub fn scale(values: &[f32], factor: f32, scaled: PerThread<f32>) {
///         if let Some(mine) = scaled.into_mine() {
///             *mine = factor * values[thread::index()];
///         }
///     }
/// }
///
/// let mut scaled = [0.0];
/// scale(&[1.5], 2.0, PerThread::from(&mut scaled[..]));
/// assert_eq!(scaled, [3.0]);
/// ```
#[macro_export]
#[cfg_attr(target_arch = "nvptx64", allow_internal_unstable(abi_ptx))]
macro_rules! kernel {
    // The optional group has a variable only so that it can be repeated.
    ($(
        $(#[$attribute:meta])*
        $visibility:vis $(unsafe $(@$is_unsafe:tt)?)? fn $name:ident $parameters:tt $body:block
    )*) => {$(
        #[cfg(target_arch = "nvptx64")]
        $(#[$attribute])*
        #[unsafe(no_mangle)]
        #[allow(improper_ctypes_definitions)]
        $visibility $(unsafe $($is_unsafe)?)? extern "ptx-kernel" fn $name $parameters $body

        #[cfg(not(target_arch = "nvptx64"))]
        $(#[$attribute])*
        #[allow(dead_code)]
        $visibility $(unsafe $($is_unsafe)?)? fn $name $parameters $body
    )*};
}

/// Gives a crate of kernels what `std` gives a program. Write it once; on the CPU it is nothing.
///
/// That is the memsys heap for `alloc`, a panic handler whose message and line reach the host's
/// error, and the routines of the C library that `core` calls.
///
/// ```
/// memsys_kernels::runtime!();
/// ```
///
/// With `runtime!(panic = trap)` a panic ends the launch and leaves no message. Kernels then have
/// no code to format one, and so need fewer registers and less stack.
#[macro_export]
#[cfg_attr(target_arch = "nvptx64", allow_internal_unstable(linkage))]
macro_rules! runtime {
    () => {
        $crate::runtime!(@on_panic |info| $crate::panic::report(info.location(), info.message()));
    };
    (panic = trap) => {
        $crate::runtime!(@on_panic |_info| ());
    };
    (@on_panic |$info:ident| $report:expr) => {
        #[cfg(target_arch = "nvptx64")]
        const _: () = {
            #[global_allocator]
            static HEAP: $crate::Allocator = $crate::Allocator;

            #[panic_handler]
            fn panic($info: &::core::panic::PanicInfo<'_>) -> ! {
                $report;
                $crate::sys::trap()
            }

            // These are weak, so that the PTX of several crates can be linked together.
            #[unsafe(no_mangle)]
            #[linkage = "weak"]
            unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, len: usize) -> i32 {
                // SAFETY: the contract is C's.
                unsafe { $crate::routines::compare(left, right, len) }
            }

            #[unsafe(no_mangle)]
            #[linkage = "weak"]
            unsafe extern "C" fn bcmp(left: *const u8, right: *const u8, len: usize) -> i32 {
                // SAFETY: the contract is C's.
                unsafe { $crate::routines::compare(left, right, len) }
            }

            #[unsafe(no_mangle)]
            #[linkage = "weak"]
            unsafe extern "C" fn strlen(text: *const u8) -> usize {
                // SAFETY: the contract is C's.
                unsafe { $crate::routines::length(text) }
            }
        };
    };
}
