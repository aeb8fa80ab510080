//! Where the calling thread stands in its launch. On the CPU it is a launch of one thread.

use crate::sys;

/// Its number among all the threads of the launch, from zero. In one dimension that is
/// `blockIdx.x * blockDim.x + threadIdx.x`. In more, a block's threads count before the next
/// block's, and x before y and z.
#[inline]
pub fn index() -> usize {
    flat(block(), grid_size()) * volume(block_size()) + flat(in_block(), block_size())
}

/// How many threads the launch has.
#[inline]
pub fn count() -> usize {
    volume(grid_size()) * volume(block_size())
}

/// `threadIdx`, as x, y and z.
#[inline]
pub fn in_block() -> [u32; 3] {
    sys::thread()
}

/// `blockIdx`.
#[inline]
pub fn block() -> [u32; 3] {
    sys::block()
}

/// `blockDim`.
#[inline]
pub fn block_size() -> [u32; 3] {
    sys::block_size()
}

/// `gridDim`.
#[inline]
pub fn grid_size() -> [u32; 3] {
    sys::grid_size()
}

#[inline]
fn flat([x, y, z]: [u32; 3], [width, height, _]: [u32; 3]) -> usize {
    (z as usize * height as usize + y as usize) * width as usize + x as usize
}

#[inline]
fn volume([x, y, z]: [u32; 3]) -> usize {
    x as usize * y as usize * z as usize
}
