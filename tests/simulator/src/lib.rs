//! A stand-in for `libcuda.so.1` with one GPU, whose memory is the host's and can run out.
//!
//! It keeps the rules that sharing memory depends on, as CUDA's manual states them. It shows that
//! memsys is right under those rules, and is no proof that a driver keeps them.
//!
//! | Module | Rules |
//! |---|---|
//! | `memory` | `cuMemFree` waits for all work, and `cuMemUnmap` for none. Memory that has gone faults |
//! | `streams` | Work runs later, in the order of streams, events and the default stream |
//! | `captures` | Which calls spoil a graph capture |
//! | `kernels` | Kernels are known by name, and run the device's source on a CPU thread |
//! | `hosted` | A test program's own functions run as kernels |

use std::cell::RefCell;

/// Defines functions of the driver. A body gives `Ok(())` or a status.
macro_rules! driver {
    ($(fn $name:ident($($parameter:tt: $type:ty),* $(,)?) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe, clippy::redundant_closure_call)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> u32 {
            // SAFETY: the caller keeps to CUDA's manual, and device addresses are the host's.
            let outcome = (|| -> crate::Outcome { unsafe { $body }; Ok(()) })();
            outcome.err().unwrap_or(0)
        }
    )*};
}

mod captures;
mod hosted;
mod kernels;
mod memory;
mod streams;

type Outcome<T = ()> = Result<T, u32>;

const OUT_OF_MEMORY: u32 = 2;
const NOT_FOUND: u32 = 500;
const NOT_READY: u32 = 600;

/// The handle of the one context.
const CONTEXT: usize = 8;

thread_local! {
    static CURRENT: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// Runs `work` on this thread's stack of contexts, unless the thread is ending.
fn contexts<T: Default>(work: impl FnOnce(&mut Vec<usize>) -> T) -> T {
    CURRENT.try_with(|stack| work(&mut stack.borrow_mut())).unwrap_or_default()
}

driver! {
    fn cuInit(_: u32) {}
    // NVRTC asks a driver for the tables of its cache.
    fn cuGetExportTable() { Err(NOT_FOUND)? }
    fn cuDriverGetVersion(version: *mut i32) { *version = 13000 }
    fn cuDeviceGetCount(count: *mut i32) { *count = 1 }
    fn cuDeviceGet(device: *mut i32, _: i32) { *device = 0 }
    fn cuDeviceGetName(name: *mut [u8; 10], _: i32, _: i32) { *name = *b"Simulator\0" }
    fn cuDeviceGetUuid_v2(uuid: *mut [u8; 16], _: i32) { *uuid = [1; 16] }
    fn cuDeviceGetAttribute(value: *mut i32, attribute: u32, _: i32) {
        *value = match attribute {
            14 => 512, // The alignment of textures
            16 => 4,   // Multiprocessors
            75 => 9,   // The compute capability
            102 => 1,  // Virtual memory management
            _ => 0,
        }
    }
    fn cuDevicePrimaryCtxRetain(context: *mut usize, _: i32) { *context = CONTEXT }
    fn cuDevicePrimaryCtxRelease_v2(_: i32) {}
    fn cuDevicePrimaryCtxGetState(_: i32, _: usize, is_active: *mut i32) { *is_active = 1 }
    fn cuCtxGetId(_: usize, id: *mut u64) { *id = 1 }
    fn cuCtxGetDevice(device: *mut i32) { *device = 0 }
    fn cuCtxGetCurrent(context: *mut usize) { *context = contexts(|it| it.last().copied()).unwrap_or(0) }
    fn cuCtxSetCurrent(context: usize) { contexts(|it| (it.pop(), it.push(context))); }
    fn cuCtxPushCurrent_v2(context: usize) { contexts(|it| it.push(context)) }
    fn cuCtxPopCurrent_v2(_: *mut usize) { contexts(Vec::pop); }
}
