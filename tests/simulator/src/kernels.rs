//! Modules and kernels. Whatever its image, a module has the runtime's variables, the control
//! kernels, those that pack rows, and the kernels of `tests/share/kernels.cu`.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use bytemuck::Zeroable;
use memsys_kernels::abi::{NRT_Allocate, NRT_Free};
use memsys_kernels::control::*;
use memsys_kernels::layout::{ABI_VERSION, Bindings, Config};
use memsys_kernels::ragged;
use memsys_kernels::sys::bind;

use crate::NOT_FOUND;
use crate::hosted::run_grid;
use crate::streams::{enqueue, wait_for_all};

/// It is never freed.
pub struct Module {
    abi_version: u64,
    bindings: Bindings,
}

impl Module {
    /// Makes the calling thread one of its kernels'.
    ///
    /// # Safety
    /// The heap that it is bound to must outlive the thread's use of it.
    pub unsafe fn enter(&self) {
        // SAFETY: the caller's promise is the same.
        unsafe { bind(self.bindings[0].binding, self.bindings[0].module) }
    }
}

/// What one thread does in place of the whole grid, with this many 64-bit arguments.
type Kernel = (usize, unsafe fn(*mut Module, [u64; 3]));

fn kernel(name: &str) -> Option<Kernel> {
    // SAFETY: the launcher passes what the kernel asks for.
    Some(unsafe {
        match name {
            "NRT_MemSys_set" => (1, |module, [state, ..]| {
                (*module).bindings[0].binding = (*(state as *const Config)).binding;
            }),
            "NRT_MemSys_enable_stats" => (0, |_, _| NRT_MemSys_enable_stats()),
            "NRT_MemSys_disable_stats" => (0, |_, _| NRT_MemSys_disable_stats()),
            "NRT_MemSys_print" => (0, |_, _| NRT_MemSys_print()),
            "memsys_reset_stats" => (0, |_, _| memsys_reset_stats()),
            "memsys_count_live" => (0, |_, _| memsys_count_live()),
            "memsys_rebuild" => (0, |_, _| memsys_rebuild()),
            "memsys_grow" => (1, |_, [segments, ..]| memsys_grow(segments)),
            "memsys_retire" => (2, |_, [first, segments, _]| memsys_retire(first, segments)),
            "memsys_take_errors" => (1, |_, [taken, ..]| memsys_take_errors(taken as _)),
            "hold" => (3, |_, [table, count, size]| {
                for at in 0..count {
                    let block = NRT_Allocate(size).cast::<u64>();
                    *(table as *mut *mut u64).add(at as usize) = block;
                    block.as_mut().into_iter().for_each(|stamp| *stamp = at);
                }
            }),
            "release" => (2, |_, [table, count, _]| {
                for at in 0..count {
                    let block = *(table as *mut *mut u64).add(at as usize);
                    if block.as_ref().is_some_and(|stamp| *stamp != at) {
                        std::process::abort();
                    }
                    NRT_Free(block.cast());
                }
            }),
            "write_late" => (2, |_, [gate, to, _]| {
                let start = Instant::now();
                while (gate as *const u8).read_volatile() == 0 && start.elapsed().as_secs() < 60 {
                    std::thread::sleep(Duration::from_millis(1));
                }
                *(to as *mut u8) = 1;
            }),
            _ => return None,
        }
    })
}

enum Function {
    Words(usize, Kernel),
    Ragged(usize, ragged::Kernel),
    Defined(Defined),
}

/// A test's own function that stands in for a whole grid, after the number of its 64-bit arguments.
type Defined = (usize, extern "C" fn(*const u64));

static DEFINED: Mutex<BTreeMap<String, Defined>> = Mutex::new(BTreeMap::new());

driver! {
    fn cuModuleLoadData(module: *mut *mut Module, _: usize) {
        *module = Box::into_raw(Box::new(Module { abi_version: ABI_VERSION, bindings: Zeroable::zeroed() }))
    }
    fn cuModuleUnload(_: usize) { wait_for_all() }
    fn cuModuleGetGlobal_v2(address: *mut usize, len: *mut usize, module: *mut Module, name: *const c_char) {
        (*address, *len) = match &*CStr::from_ptr(name).to_string_lossy() {
            "NRT_abi_version" => (&raw mut (*module).abi_version as usize, 8),
            name if name == format!("NRT_binding_{ABI_VERSION}") => {
                (&raw mut (*module).bindings as usize, size_of::<Bindings>())
            }
            _ => return Err(NOT_FOUND),
        }
    }
    fn cuModuleGetFunction(function: *mut *mut Function, module: *mut Module, name: *const c_char) {
        let (module, name) = (module as usize, CStr::from_ptr(name).to_string_lossy());
        let found = match ragged::Kernel::ALL.iter().find(|it| it.name() == name) {
            Some(&kernel) => Function::Ragged(module, kernel),
            None => match DEFINED.lock().unwrap().get(&*name) {
                Some(&defined) => Function::Defined(defined),
                None => Function::Words(module, kernel(&name).ok_or(NOT_FOUND)?),
            },
        };
        *function = Box::into_raw(Box::new(found))
    }
    // No driver has this. From now on every module has a kernel of that name.
    fn simulatorDefine(name: *const c_char, count: usize, run: extern "C" fn(*const u64)) {
        DEFINED.lock().unwrap().insert(CStr::from_ptr(name).to_string_lossy().into(), (count, run));
    }
    fn cuLaunchHostFunc(stream: usize, function: extern "C" fn(usize), data: usize) {
        enqueue(stream, move || function(data))?;
    }
    fn cuLaunchKernel(
        function: &Function, blocks: u32, _: u32, _: u32, threads: u32, _: u32, _: u32, _: u32,
        stream: usize, values: *const *const u64,
    ) {
        match *function {
            Function::Words(module, (count, run)) => {
                let values = std::array::from_fn(|it| if it < count { (*values.add(it)).read_unaligned() } else { 0 });
                enqueue(stream, move || run_grid(module, 1, |_| run(module as *mut Module, values)))?
            }
            Function::Ragged(module, kernel) => {
                let job = (*values).cast::<ragged::Job>().read_unaligned();
                enqueue(stream, move || run_grid(module, blocks * threads, |_| kernel.call(job)))?
            }
            Function::Defined((count, run)) => {
                let values: Vec<_> = (0..count).map(|it| (*values.add(it)).read_unaligned()).collect();
                enqueue(stream, move || run(values.as_ptr()))?
            }
        };
    }
}
