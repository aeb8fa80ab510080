//! Settings from C.

use std::ffi::{CStr, c_char};
use std::time::Duration;

use runtime::{Options, Size};

use crate::status::Failure;

/// How to set a runtime up. Zero it first: a zero field comes from the environment, or is the
/// default. Sizes are text, such as "512M", "1.5 gb" or "25%".
#[repr(C)]
pub struct memsys_options {
    /// The size that the heap starts with.
    pub initial: *const c_char,
    /// The size that it may grow to.
    pub limit: *const c_char,
    /// The size of a heap that does not grow.
    pub fixed: *const c_char,
    /// How long a kernel waits for the heap to grow.
    pub growth_timeout_ms: u32,
    /// Start with stats on.
    pub stats: bool,
    /// Catch misuse of the heap, at a cost.
    pub checked: bool,
    /// For later releases.
    pub reserved: [u64; 8],
}

impl memsys_options {
    /// # Safety
    /// Each size must be null or a C string.
    pub(crate) unsafe fn read(&self) -> Result<Options, Failure> {
        if self.reserved != [0; 8] {
            return Err(Failure::invalid("memsys_options.reserved is not zero; zero the struct"));
        }
        let mut options = Options::new();
        for (name, text, set) in [
            ("memsys_options.initial", self.initial, Options::initial as fn(_, Size) -> _),
            ("memsys_options.limit", self.limit, Options::limit),
            ("memsys_options.fixed", self.fixed, Options::fixed),
        ] {
            if !text.is_null() {
                // SAFETY: the caller says that it is a C string.
                let text = unsafe { CStr::from_ptr(text) }.to_string_lossy();
                options = set(options, Size::parse(name, &text)?);
            }
        }
        if self.growth_timeout_ms != 0 {
            options = options.growth_timeout(Duration::from_millis(self.growth_timeout_ms.into()));
        }
        options = if self.stats { options.stats(true) } else { options };
        Ok(if self.checked { options.checked(true) } else { options })
    }
}
