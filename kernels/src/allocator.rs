//! The heap as Rust's global allocator.

use core::alloc::{GlobalAlloc, Layout};

use crate::stages::{self, Kind};

/// What every block is aligned to.
const ALIGN: usize = 16;

/// Puts `Vec`, `Box` and `String` on the memsys heap.
///
/// ```no_run
/// #[cfg_attr(target_arch = "nvptx64", global_allocator)]
/// static HEAP: memsys_kernels::Allocator = memsys_kernels::Allocator;
/// ```
///
/// When the heap is exhausted, `try_reserve` and its kind return an error. The others panic.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allocator;

// SAFETY: the heap's blocks are disjoint and aligned to `ALIGN`. For a larger alignment, the
// result is 16 to `align` bytes into a block that is `align` longer, with the block's address in
// the word before it.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let extra = if layout.align() > ALIGN { layout.align() } else { 0 };
        // SAFETY: a layout's size and alignment cannot overflow, and see above.
        unsafe {
            let block = stages::allocate((layout.size() + extra) as u64, Kind::Raw) as *mut u8;
            if extra == 0 || block.is_null() {
                return block;
            }
            let aligned = block.add(extra - (block as usize & (extra - 1)));
            aligned.cast::<*mut u8>().sub(1).write(block);
            aligned
        }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `alloc` made the pointer for this layout.
        unsafe {
            let aligned = layout.align() > ALIGN;
            let block = if aligned { pointer.cast::<*mut u8>().sub(1).read() } else { pointer };
            stages::free(block as u64, Kind::Raw);
        }
    }
}
