//! The kernels behind `memsys demo` and `memsys bench`, and an example of using memsys from Rust.

#![no_std]
#![cfg_attr(target_arch = "nvptx64", feature(abi_ptx, asm_experimental_arch))]

extern crate alloc;

/// Defines kernels on the GPU, and plain functions on the CPU.
macro_rules! kernels {
    ($($(#[$doc:meta])* fn $name:ident($($arg:ident: $type:ty),*) $body:block)*) => {$(
        $(#[$doc])*
        ///
        /// # Safety
        /// Each pointer must have the room that the description implies.
        #[cfg(target_arch = "nvptx64")]
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        pub unsafe extern "ptx-kernel" fn $name($($arg: $type),*) {
            // SAFETY: the launcher answers for the pointers.
            unsafe { $body }
        }

        $(#[$doc])*
        ///
        /// # Safety
        /// Each pointer must have the room that the description implies.
        #[cfg(not(target_arch = "nvptx64"))]
        #[allow(unused_unsafe)]
        pub unsafe fn $name($($arg: $type),*) {
            // SAFETY: the launcher answers for the pointers.
            unsafe { $body }
        }
    )*};
}

#[cfg(target_arch = "nvptx64")]
mod allocators;
#[cfg(target_arch = "nvptx64")]
mod apps;
pub mod bench;
pub mod collections;
pub mod neighbours;

#[cfg(target_arch = "nvptx64")]
#[global_allocator]
static HEAP: memsys_kernels::Allocator = memsys_kernels::Allocator;

#[cfg(target_arch = "nvptx64")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    memsys_kernels::sys::trap()
}

/// A bijection that scatters the bits of `x`.
#[inline]
pub fn scatter(x: u32) -> u32 {
    let x = (x ^ x >> 16).wrapping_mul(0x7feb_352d);
    let x = (x ^ x >> 15).wrapping_mul(0x846c_a68b);
    x ^ x >> 16
}
