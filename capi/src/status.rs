//! Status codes, the last error, and the wall that no panic crosses.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use runtime::Error;

/// What a call came to. Later releases may add codes. `memsys_last_error` has the details.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum memsys_status {
    /// It worked.
    MEMSYS_OK = 0,
    /// An allocation in a kernel returned null, or a pool or a new heap could get no memory.
    MEMSYS_OUT_OF_MEMORY = 1,
    /// A kernel misused the heap.
    MEMSYS_FAULT = 2,
    /// An argument, an option or an environment variable cannot be used.
    MEMSYS_INVALID = 3,
    /// The module was not linked with this release's nrt.ptx.
    MEMSYS_NOT_LINKED = 4,
    /// Stats were asked for while they were off.
    MEMSYS_STATS_DISABLED = 5,
    /// There is no CUDA driver or GPU, or the driver is too old.
    MEMSYS_NO_DEVICE = 6,
    /// A call to the CUDA driver failed.
    MEMSYS_DRIVER = 7,
    /// Anything else, such as a bug in memsys.
    MEMSYS_OTHER = 8,
    /// A leak check found blocks that were not freed.
    MEMSYS_LEAK = 9,
}
use memsys_status::*;

pub(crate) struct Failure(memsys_status, String);

impl Failure {
    pub(crate) fn not_relocatable() -> Self {
        let why = "the file that calls memsys_attach_program was compiled without -rdc=true, so its \
                   kernels are not linked with nrt.ptx; add that option, or use CMake's memsys_link";
        Self(MEMSYS_NOT_LINKED, why.into())
    }

    pub(crate) fn leak(message: String) -> Self {
        Self(MEMSYS_LEAK, message)
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self(MEMSYS_INVALID, message.into())
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        use runtime::cuda::Error::{DriverTooOld, ForeignContext, NoDevice, NoDriver};
        use runtime::pool::Error as Pool;
        let error = error.into();
        let status = match error {
            Error::OutOfMemory(_) | Error::NoHeap { .. } => MEMSYS_OUT_OF_MEMORY,
            Error::Fault(_) => MEMSYS_FAULT,
            Error::Setting(_) | Error::BadOptions(_) | Error::Capturing => MEMSYS_INVALID,
            Error::NotLinked => {
                return Self(
                    MEMSYS_NOT_LINKED,
                    format!("{error}. CUDA C++ needs -rdc=true for that"),
                );
            }
            Error::Abi { .. } => MEMSYS_NOT_LINKED,
            Error::Pool(Pool::OutOfMemory { .. } | Pool::TooLarge { .. }) => MEMSYS_OUT_OF_MEMORY,
            Error::Pool(Pool::BadSizes { .. } | Pool::ForeignStream) => MEMSYS_INVALID,
            Error::Pool(Pool::StatsDisabled) => {
                let why =
                    "pool stats are disabled; call memsys_pool_set_stats or set MEMSYS_STATS=1";
                return Self(MEMSYS_STATS_DISABLED, why.into());
            }
            Error::StatsDisabled => MEMSYS_STATS_DISABLED,
            Error::Driver(NoDriver | DriverTooOld { .. } | NoDevice { .. }) => MEMSYS_NO_DEVICE,
            Error::Driver(ForeignContext(_)) => MEMSYS_INVALID,
            Error::Driver(_) => MEMSYS_DRIVER,
            _ => MEMSYS_OTHER,
        };
        Self(status, error.to_string())
    }
}

/// The argument called `name`, unless it is null.
pub(crate) fn given<T>(name: &str, pointer: *mut T) -> Result<*mut T, Failure> {
    if pointer.is_null() { Err(Failure::invalid(format!("{name} is null"))) } else { Ok(pointer) }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The text of this thread's last failure, or "". It is valid until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn memsys_last_error() -> *const c_char {
    // A program's destructors may run after the thread's own variables have gone.
    LAST_ERROR.try_with(|text| text.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of an exported function.
pub(crate) fn guard(body: impl FnOnce() -> Result<(), Failure>) -> memsys_status {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(Failure(MEMSYS_OTHER, format!("a bug in memsys: {text}")))
    });
    let Err(Failure(status, message)) = outcome else { return MEMSYS_OK };
    let message = CString::new(message.replace('\0', "\\0")).unwrap_or_default();
    drop(LAST_ERROR.try_with(|text| text.replace(message)));
    status
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    fn last_error() -> String {
        // SAFETY: the text is a C string, and no call comes between.
        unsafe { CStr::from_ptr(memsys_last_error()) }.to_string_lossy().into_owned()
    }

    #[test]
    fn a_panic_becomes_a_status_on_its_own_thread() {
        assert_eq!(guard(|| panic!("planted\0{}", 7)), MEMSYS_OTHER);
        assert_eq!(last_error(), "a bug in memsys: planted\\07");
        assert_eq!(std::thread::spawn(last_error).join().unwrap(), "");
    }
}
