//! Settings, from the program and from the environment.

use std::fmt;
use std::time::Duration;

use memsys_driver::HeapBuffer;
use memsys_settings::{Bytes, Size};

use crate::{Error, Result};

/// What a heap that grows starts with, tables included.
const DEFAULT_INITIAL: u64 = 32 << 20;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(2);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(3600);

/// How to set a runtime up. What is not set here comes from the environment, or is the default.
///
/// Every size counts the heap's own tables, which take about 1% of a large heap.
#[derive(Default)]
pub struct Options {
    sizes: Sizes,
    buffer: Option<Box<dyn HeapBuffer>>,
    stats: Option<bool>,
    checked: Option<bool>,
    growth_timeout: Option<Duration>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Sizes {
    initial: Option<Size>,
    limit: Option<Size>,
    fixed: Option<Size>,
}

impl Sizes {
    fn grows(self) -> bool {
        self.initial.is_some() || self.limit.is_some()
    }
}

impl Options {
    /// Nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The size that the heap starts with and is trimmed back to: `MEMSYS_HEAP_INITIAL`, 32 MiB.
    pub fn initial(mut self, size: impl Into<Size>) -> Self {
        self.sizes.initial = Some(size.into());
        self
    }

    /// The size that the heap may grow to: `MEMSYS_HEAP_LIMIT`, or what the device can give.
    pub fn limit(mut self, size: impl Into<Size>) -> Self {
        self.sizes.limit = Some(size.into());
        self
    }

    /// A heap of one size, which needs no helper thread: `MEMSYS_HEAP_FIXED`.
    pub fn fixed(mut self, size: impl Into<Size>) -> Self {
        self.sizes.fixed = Some(size.into());
        self
    }

    /// A fixed heap inside `buffer`, which is dropped when the heap ends. Work that is queued on
    /// the buffer must have finished.
    pub fn buffer(mut self, buffer: impl HeapBuffer) -> Self {
        self.buffer = Some(Box::new(buffer));
        self
    }

    /// Whether stats start on: `MEMSYS_STATS`, off.
    pub fn stats(mut self, on: bool) -> Self {
        self.stats = Some(on);
        self
    }

    /// Whether to catch misuse of the heap, at a cost: `MEMSYS_CHECKED`, off.
    pub fn checked(mut self, on: bool) -> Self {
        self.checked = Some(on);
        self
    }

    /// How long a kernel waits for the host to grow the heap: 2 seconds, and at most an hour.
    pub fn growth_timeout(mut self, timeout: Duration) -> Self {
        self.growth_timeout = Some(timeout);
        self
    }

    pub(crate) fn has_buffer(&self) -> bool {
        self.buffer.is_some()
    }

    /// Fills in the environment and the defaults, for a device with `total` bytes.
    pub(crate) fn resolve(self, total: u64) -> Result<Settings> {
        let bad = |reason: &str| Err(Error::BadOptions(reason.into()));
        let (set, fixed) = (self.sizes, self.sizes.fixed.is_some());
        if usize::from(set.grows()) + usize::from(fixed) + usize::from(self.buffer.is_some()) > 1 {
            return bad("choose one kind of heap: `buffer`, `fixed`, or `initial` and `limit`");
        }
        let environment = Sizes {
            initial: memsys_settings::size("MEMSYS_HEAP_INITIAL")?,
            limit: memsys_settings::size("MEMSYS_HEAP_LIMIT")?,
            fixed: memsys_settings::size("MEMSYS_HEAP_FIXED")?,
        };
        let shape = match (self.buffer, set.fixed, environment.fixed) {
            (Some(buffer), ..) => Shape::Buffer(buffer),
            (_, Some(size), _) => Shape::Fixed(size.of(total)),
            (.., Some(_)) if !set.grows() && environment.grows() => {
                return bad(
                    "MEMSYS_HEAP_FIXED cannot go with MEMSYS_HEAP_INITIAL or MEMSYS_HEAP_LIMIT",
                );
            }
            (.., Some(size)) if !set.grows() => Shape::Fixed(size.of(total)),
            _ => {
                let bytes = |size: Option<Size>| size.map(|size| size.of(total));
                growing(
                    bytes(set.initial.or(environment.initial)),
                    bytes(set.limit.or(environment.limit)),
                    total,
                )?
            }
        };
        let timeout = self.growth_timeout.unwrap_or(DEFAULT_TIMEOUT);
        if timeout.is_zero() || timeout > LONGEST_TIMEOUT {
            return bad("the growth timeout must be more than zero and at most an hour");
        }
        let flag = |set: Option<bool>, name| -> Result<bool> {
            Ok(set.or(memsys_settings::flag(name)?).unwrap_or(false))
        };
        let (stats, checked) =
            (flag(self.stats, "MEMSYS_STATS")?, flag(self.checked, "MEMSYS_CHECKED")?);
        Ok(Settings { shape, stats, checked, timeout })
    }
}

fn growing(initial: Option<u64>, limit: Option<u64>, total: u64) -> Result<Shape> {
    let most = limit.unwrap_or(total).min(total);
    match initial {
        Some(initial) if initial > most => Err(Error::BadOptions(format!(
            "the heap's initial size (MEMSYS_HEAP_INITIAL) is {}, which is more than {}, {}",
            Bytes(initial),
            if most < total { "its limit (MEMSYS_HEAP_LIMIT)" } else { "the device's memory" },
            Bytes(most),
        ))),
        _ => Ok(Shape::Growing {
            initial: initial.unwrap_or(DEFAULT_INITIAL.min(most)),
            limit: most,
            // A heap that cannot grow must not take the whole device unasked.
            if_fixed: limit.map(|_| most).or(initial).unwrap_or(total / 16),
        }),
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("sizes", &self.sizes)
            .field("buffer", &self.buffer.as_ref().map(|buffer| buffer.device_range()))
            .field("stats", &self.stats)
            .field("checked", &self.checked)
            .field("growth_timeout", &self.growth_timeout)
            .finish()
    }
}

/// [`Options`] with nothing left open.
pub(crate) struct Settings {
    pub(crate) shape: Shape,
    pub(crate) stats: bool,
    pub(crate) checked: bool,
    pub(crate) timeout: Duration,
}

pub(crate) enum Shape {
    Growing { initial: u64, limit: u64, if_fixed: u64 },
    Fixed(u64),
    Buffer(Box<dyn HeapBuffer>),
}
