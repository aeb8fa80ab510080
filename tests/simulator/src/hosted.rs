//! Kernels that are functions of the test program, such as CUDA C++ that the host's compiler took,
//! and the functions of `nrt.ptx` for them to call.

use std::thread;

use memsys_kernels::layout::MemInfo;
use memsys_kernels::stages::{Kind, Remaining};
use memsys_kernels::sys::{Place, stand_at};
use memsys_kernels::{abi, stages};

use crate::kernels::Module;
use crate::streams::enqueue;

/// The CPU's threads that a grid runs on. Each stands for a multiprocessor.
const WORKERS: u32 = 4;

/// Calls `kernel` once for each of `count` threads of `module`.
pub fn run_grid(module: usize, count: u32, kernel: impl Fn(u32) + Sync) {
    let work = |sm| {
        // SAFETY: modules are never freed, and the host keeps a heap while one is bound to it.
        unsafe { (*(module as *const Module)).enter() };
        for index in (sm..count).step_by(WORKERS as usize) {
            stand_at(Place { sm, index, count });
            kernel(index);
        }
    };
    thread::scope(|scope| (0..WORKERS.min(count)).for_each(|sm| _ = scope.spawn(move || work(sm))));
}

driver! {
    // No driver has this. It queues `kernel(data, index)` for each index, and then `end(data)`.
    fn simulatorLaunch(
        module: usize, count: u32, stream: usize, kernel: extern "C" fn(usize, u32),
        end: extern "C" fn(usize), data: usize,
    ) {
        enqueue(stream, move || {
            run_grid(module, count, |index| kernel(data, index));
            end(data)
        })?;
    }
}

macro_rules! device {
    ($($module:ident::$name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) $(-> $result)? {
            // SAFETY: the caller's promise is the same.
            unsafe { $module::$name($($parameter),*) }
        }
    )*};
}

device! {
    abi::NRT_Allocate(size: u64) -> *mut u8;
    abi::NRT_Allocate_External(size: u64) -> *mut u8;
    abi::NRT_Free(block: *mut u8);
    abi::NRT_MemInfo_alloc_aligned(size: u64, align: u32) -> *mut MemInfo;
    abi::NRT_MemInfo_alloc_dtor(size: u64, dtor: u64) -> *mut MemInfo;
    abi::NRT_incref(info: *mut MemInfo);
    abi::NRT_decref(info: *mut MemInfo);
    stages::NRT_stage_allocate_aligned(size: u64, align: u64) -> u64;
    stages::NRT_stage_reallocate(block: u64, size: u64) -> u64;
    stages::NRT_stage_free(block: u64, kind: Kind) -> Remaining;
    stages::NRT_stage_free_last(block: u64, kind: Kind, remaining: Remaining);
}
