//! Settings from C.

use std::ffi::{CStr, c_char};

use runtime::internal::Choices;
use runtime::{Options, Size, pool};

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
        zeroed("memsys_options", &self.reserved)?;
        // SAFETY: the caller's promise is the same.
        let size = |name, text| unsafe { size(name, text) };
        let timeout = f64::from(self.growth_timeout_ms) / 1e3;
        let choices = Choices {
            initial_size: size("memsys_options.initial", self.initial)?,
            max_size: size("memsys_options.limit", self.limit)?,
            fixed_size: size("memsys_options.fixed", self.fixed)?,
            stats: self.stats.then_some(true),
            checked: self.checked.then_some(true),
            growth_timeout: (timeout > 0.0).then_some(timeout),
        };
        Ok(choices.validate()?.into())
    }
}

/// How to set a pool up. Zero it first, as with `memsys_options`.
#[repr(C)]
pub struct memsys_pool_options {
    /// The memory to take at once.
    pub initial_size: *const c_char,
    /// The most memory to hold.
    pub max_size: *const c_char,
    /// Start with stats on.
    pub stats: bool,
    /// Describe each buffer to tools such as compute-sanitizer.
    pub nvtx: bool,
    /// For later releases.
    pub reserved: [u64; 8],
}

impl memsys_pool_options {
    /// # Safety
    /// Each size must be null or a C string.
    pub(crate) unsafe fn read(&self) -> Result<pool::Options, Failure> {
        zeroed("memsys_pool_options", &self.reserved)?;
        // SAFETY: the caller's promise is the same.
        let size = |name, text| unsafe { size(name, text) };
        let mut options = pool::Options::new();
        if let Some(size) = size("memsys_pool_options.initial_size", self.initial_size)? {
            options = options.initial_size(size);
        }
        if let Some(size) = size("memsys_pool_options.max_size", self.max_size)? {
            options = options.max_size(size);
        }
        if self.stats {
            options = options.stats(true);
        }
        Ok(if self.nvtx { options.nvtx(true) } else { options })
    }
}

fn zeroed(name: &str, reserved: &[u64]) -> Result<(), Failure> {
    match reserved.iter().all(|&word| word == 0) {
        true => Ok(()),
        false => Err(Failure::invalid(format!("{name}.reserved is not zero; zero the struct"))),
    }
}

/// # Safety
/// `text` must be null or a C string.
unsafe fn size(name: &str, text: *const c_char) -> Result<Option<Size>, Failure> {
    // SAFETY: see above.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    Ok(text.map(|text| Size::parse(name, &text.to_string_lossy())).transpose()?)
}
