//! `libmemsys`. `include/memsys.h` is generated from this crate, comments and all.
//!
//! Every function is unsafe for C's usual reason: a pointer or a handle must be null or valid.

#![allow(non_camel_case_types, clippy::missing_safety_doc)]

mod options;
mod pool;
mod program;
mod report;
mod rows;
mod status;

use parking_lot::Mutex;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::OnceLock;

pub use options::memsys_options;
use runtime::cuda::{Context, RawModule, Stream};
use runtime::internal::Levels;
use runtime::internal::driver::sys;
use runtime::internal::driver::sys::{CUfunction, CUmodule, CUstream};
use runtime::internal::ragged::Packer;
use runtime::{Module, Options, Runtime};
use status::{Failure, given, guard};
pub use status::{memsys_last_error, memsys_status};

/// A heap and its stats in one CUDA context. Any thread may use it.
pub struct memsys_runtime {
    runtime: Runtime,
    /// The modules that are unbound when it is destroyed.
    modules: Mutex<Vec<Module>>,
    /// Loaded by the first call that packs rows.
    packer: OnceLock<Packer>,
}

/// The counters. Bytes are those of whole blocks.
#[repr(C)]
pub struct memsys_stats {
    /// Blocks allocated.
    pub alloc: u64,
    /// Blocks freed.
    pub free: u64,
    /// MemInfos made.
    pub mi_alloc: u64,
    /// MemInfos destroyed.
    pub mi_free: u64,
    /// The bytes of the live blocks.
    pub live_bytes: u64,
    /// The most that `live_bytes` has been, to within about 4 MiB.
    pub peak_bytes: u64,
}

unsafe fn write_unless_null<T>(to: *mut T, value: T) {
    if !to.is_null() {
        // SAFETY: it is null or valid.
        unsafe { to.write(value) }
    }
}

/// Runs the body of a function that takes a runtime and a stream of its context.
unsafe fn with(
    runtime: *mut memsys_runtime,
    stream: CUstream,
    body: impl FnOnce(&memsys_runtime, Stream) -> Result<(), Failure>,
) -> memsys_status {
    guard(|| {
        // SAFETY: both outlive the call.
        unsafe {
            let this = &*given("runtime", runtime)?;
            body(this, Stream::from_raw(this.runtime.context(), stream))
        }
    })
}

/// Makes a runtime in the current context, which must outlive it. With none current, it takes
/// GPU 0's, as the CUDA runtime API does. `options` may be null. On failure `*runtime` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_create(
    options: *const memsys_options,
    runtime: *mut *mut memsys_runtime,
) -> memsys_status {
    // SAFETY: the pointers are null or valid, and the caller keeps the context.
    guard(|| unsafe {
        given("runtime", runtime)?.write(null_mut());
        let options = options.as_ref().map_or(Ok(Options::new()), |options| options.read())?;
        let context = Context::current_or_primary()?;
        let made = Runtime::with_options(&context, options)?;
        let made =
            memsys_runtime { runtime: made, modules: Mutex::default(), packer: OnceLock::new() };
        runtime.write(Box::into_raw(Box::new(made)));
        Ok(())
    })
}

/// Waits for the context's kernels, and frees the heap. It takes null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_destroy(runtime: *mut memsys_runtime) {
    guard(|| {
        // SAFETY: `memsys_create` leaked this box.
        drop((!runtime.is_null()).then(|| unsafe { Box::from_raw(runtime) }));
        Ok(())
    });
}

/// Binds a module of the runtime's context that was linked with nrt.ptx. It may be unloaded once
/// no live object has a destructor in it. Its kernels must not run after `memsys_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_attach_module(
    runtime: *mut memsys_runtime,
    module: CUmodule,
) -> memsys_status {
    // SAFETY: the comment above asks of the caller what these calls need.
    unsafe {
        with(runtime, null_mut(), |this, stream| {
            let module = RawModule::from_raw(stream.context(), given("module", module)?);
            Ok(this.runtime.attach_unowned(&module)?)
        })
    }
}

/// Binds the module that holds `function`, which must stay loaded until `memsys_destroy` unbinds
/// it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_attach_function(
    runtime: *mut memsys_runtime,
    function: CUfunction,
) -> memsys_status {
    // SAFETY: the caller's promise is the same.
    unsafe { _memsys_attach_program(runtime, function, null_mut(), true) }
}

/// For `memsys_attach_program` alone. `symbol` is null, or a host address in the function's file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _memsys_attach_program(
    runtime: *mut memsys_runtime,
    function: CUfunction,
    symbol: *const c_void,
    relocatable: bool,
) -> memsys_status {
    if !relocatable {
        return guard(|| Err(Failure::not_relocatable()));
    }
    const NAME: &str = "the function, as when a program has no code for this GPU,";
    // SAFETY: the function is valid, and the caller keeps its module loaded.
    unsafe {
        with(runtime, null_mut(), |this, stream| {
            let (context, function, mut module) =
                (stream.context(), given(NAME, function)?, null_mut());
            let _current = context.enter()?;
            sys::cuFuncGetModule(&mut module, function)?;
            let (module, image) = (RawModule::from_raw(context, module), program::fatbins(symbol));
            let module =
                this.runtime.attach_image(module, &image.unwrap_or_default(), Levels::Any)?;
            this.modules.lock().push(module);
            Ok(())
        })
    }
}

/// Call this before a launch on a device that pools may have filled, since a running kernel cannot
/// get their memory. If less than MEMSYS_HEADROOM is free, or a request has failed for want of
/// device memory, it waits while they give back what is idle. Otherwise it does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_before_launch(runtime: *mut memsys_runtime) -> memsys_status {
    guard(|| {
        // SAFETY: it is null, or outlives the call.
        unsafe { &*given("runtime", runtime)? }.runtime.before_launch();
        Ok(())
    })
}

/// Waits for `stream`, and reports a failed allocation or a fault in any kernel so far. Each is
/// reported once, and the heap stays usable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_check(
    runtime: *mut memsys_runtime,
    stream: CUstream,
) -> memsys_status {
    // SAFETY: the arguments are null or valid.
    unsafe { with(runtime, stream, |this, stream| Ok(this.runtime.check(&stream)?)) }
}

/// Turns stats on or off for later work on `stream`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_set_stats(
    runtime: *mut memsys_runtime,
    stream: CUstream,
    on: bool,
) -> memsys_status {
    // SAFETY: the arguments are null or valid.
    unsafe {
        with(runtime, stream, |this, stream| match on {
            true => Ok(this.runtime.enable_stats(&stream)?),
            false => Ok(this.runtime.disable_stats(&stream)?),
        })
    }
}

/// Waits for `stream`, and writes the counters. Stats must be on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_get_stats(
    runtime: *mut memsys_runtime,
    stream: CUstream,
    stats: *mut memsys_stats,
) -> memsys_status {
    // SAFETY: the arguments are null or valid.
    unsafe {
        with(runtime, stream, |this, stream| {
            let stats = given("stats", stats)?;
            let runtime::Stats { alloc, free, mi_alloc, mi_free, live_bytes, peak_bytes, .. } =
                this.runtime.stats(&stream)?;
            stats.write(memsys_stats { alloc, free, mi_alloc, mi_free, live_bytes, peak_bytes });
            Ok(())
        })
    }
}

/// Waits for `stream`, and returns the heap's empty memory to the driver. Unless `bytes` is null,
/// it writes how much.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_trim(
    runtime: *mut memsys_runtime,
    stream: CUstream,
    bytes: *mut u64,
) -> memsys_status {
    // SAFETY: the arguments are null or valid.
    unsafe {
        with(runtime, stream, |this, stream| {
            write_unless_null(bytes, this.runtime.trim(&stream)?);
            Ok(())
        })
    }
}
