//! Settings, from the program and from the environment.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use crate::driver::HeapBuffer;
use crate::error::{Error, Result};
use crate::settings::{Bytes, Delay, Size, flag, size};
use crate::share;

/// What a heap that grows starts with, tables included.
const DEFAULT_INITIAL: u64 = 32 << 20;

/// What it grows to once a kernel that allocates is loaded, so that most first launches need not
/// wait for memory: this, or the device's memory over that if it is less.
const WORKING_SIZE: (u64, u64) = (256 << 20, 64);

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(2);

/// In seconds. The device's clock counts nanoseconds.
const TIMEOUTS: RangeInclusive<f64> = 1e-9..=3600.0;

/// How to set a runtime up. What is not set here comes from the environment, or is the default.
///
/// Every size counts the heap's own tables, which take about 1% of a large heap.
///
/// ```
/// use memsys::{Options, Size};
///
/// let quarter: Size = "25%".parse()?;
/// let options = Options::new().initial_size(256 << 20).max_size(quarter).stats(true);
/// # Ok::<(), memsys::Error>(())
/// ```
#[derive(Default)]
pub struct Options {
    choices: Choices,
    sharing: share::Choices,
    buffer: Option<Box<dyn HeapBuffer>>,
}

/// The options that are plain values, as the bindings collect them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "each field is the method of `Options` of that name")]
pub struct Choices {
    pub initial_size: Option<Size>,
    pub max_size: Option<Size>,
    pub fixed_size: Option<Size>,
    pub stats: Option<bool>,
    pub checked: Option<bool>,
    /// In seconds.
    pub growth_timeout: Option<f64>,
}

impl Choices {
    fn grows(self) -> bool {
        self.initial_size.is_some() || self.max_size.is_some()
    }

    /// Refuses what no device or environment could make right.
    pub fn validate(self) -> Result<Self> {
        if self.fixed_size.is_some() && self.grows() {
            return bad(
                "choose one kind of heap: `fixed` cannot go with an initial size or a limit",
            );
        }
        if let Some(seconds) = self.growth_timeout.filter(|it| !TIMEOUTS.contains(it)) {
            let most = TIMEOUTS.end();
            return bad(&format!(
                "growth_timeout is {seconds}, and must be more than 0 and at most {most} seconds"
            ));
        }
        Ok(self)
    }

    /// These, with what they leave open taken from `earlier`. A fixed size displaces the sizes of a
    /// growing heap, and the other way round.
    pub fn or(self, earlier: Self) -> Self {
        let unless_fixed = |size: Option<Size>| size.filter(|_| self.fixed_size.is_none());
        Self {
            initial_size: self.initial_size.or(unless_fixed(earlier.initial_size)),
            max_size: self.max_size.or(unless_fixed(earlier.max_size)),
            fixed_size: self.fixed_size.or(earlier.fixed_size.filter(|_| !self.grows())),
            stats: self.stats.or(earlier.stats),
            checked: self.checked.or(earlier.checked),
            growth_timeout: self.growth_timeout.or(earlier.growth_timeout),
        }
    }

    /// The kind and the sizes of the heap, with the environment filled in.
    fn shape(self, total: u64) -> Result<Shape> {
        if let Some(fixed) = self.fixed_size {
            return Ok(Shape::Fixed(fixed.of(total)));
        }
        let bytes = |chosen, name| size(chosen, name).map(|size| size.map(|size| size.of(total)));
        let initial = bytes(self.initial_size, "MEMSYS_HEAP_INITIAL")?;
        let limit = bytes(self.max_size, "MEMSYS_HEAP_LIMIT")?;
        let fixed = if self.grows() { None } else { bytes(None, "MEMSYS_HEAP_FIXED")? };
        match (fixed, initial.or(limit)) {
            (None, _) => growing(initial, limit, total),
            (Some(fixed), None) => Ok(Shape::Fixed(fixed)),
            (Some(_), Some(_)) => {
                bad("MEMSYS_HEAP_FIXED cannot go with MEMSYS_HEAP_INITIAL or MEMSYS_HEAP_LIMIT")
            }
        }
    }
}

impl From<Choices> for Options {
    fn from(choices: Choices) -> Self {
        Self { choices, ..Self::default() }
    }
}

impl Options {
    /// Nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The size that the heap starts with and is trimmed back to: `MEMSYS_HEAP_INITIAL`, 32 MiB.
    /// If neither is set, it grows to as much as 256 MiB once a kernel that allocates is loaded.
    pub fn initial_size(mut self, size: impl Into<Size>) -> Self {
        self.choices.initial_size = Some(size.into());
        self
    }

    /// The size that the heap may grow to: `MEMSYS_HEAP_LIMIT`, or what the device can give.
    pub fn max_size(mut self, size: impl Into<Size>) -> Self {
        self.choices.max_size = Some(size.into());
        self
    }

    /// A heap of one size, which needs no helper thread: `MEMSYS_HEAP_FIXED`.
    pub fn fixed_size(mut self, size: impl Into<Size>) -> Self {
        self.choices.fixed_size = Some(size.into());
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
        self.choices.stats = Some(on);
        self
    }

    /// Whether to catch misuse of the heap, at a cost: `MEMSYS_CHECKED`, off.
    pub fn checked(mut self, on: bool) -> Self {
        self.choices.checked = Some(on);
        self
    }

    /// How long a kernel waits for the host to grow the heap: 2 seconds, and at most an hour.
    pub fn growth_timeout(mut self, timeout: Duration) -> Self {
        self.choices.growth_timeout = Some(timeout.as_secs_f64());
        self
    }

    /// How long memory stays empty before the heap gives it back unasked, or `None` for never:
    /// `MEMSYS_RELEASE_AFTER`, 2 seconds.
    pub fn release_after(mut self, delay: impl Into<Option<Duration>>) -> Self {
        self.sharing.release_after = Some(Delay(delay.into()));
        self
    }

    /// The free device memory under which [`Runtime::before_launch`](crate::Runtime::before_launch)
    /// asks others for theirs: `MEMSYS_HEADROOM`, 10% of the device.
    pub fn headroom(mut self, size: impl Into<Size>) -> Self {
        self.sharing.headroom = Some(size.into());
        self
    }

    /// Sets both of those, as the bindings collect them.
    #[doc(hidden)]
    pub fn sharing(self, sharing: share::Choices) -> Self {
        Self { sharing, ..self }
    }

    /// Another name for [`initial_size`](Self::initial_size).
    pub fn initial(self, size: impl Into<Size>) -> Self {
        self.initial_size(size)
    }

    /// Another name for [`max_size`](Self::max_size).
    pub fn limit(self, size: impl Into<Size>) -> Self {
        self.max_size(size)
    }

    /// Another name for [`fixed_size`](Self::fixed_size).
    pub fn fixed(self, size: impl Into<Size>) -> Self {
        self.fixed_size(size)
    }

    pub(crate) fn has_buffer(&self) -> bool {
        self.buffer.is_some()
    }

    /// A copy, unless they have a buffer.
    pub(crate) fn try_clone(&self) -> Option<Self> {
        self.buffer.is_none().then_some(Self { buffer: None, ..*self })
    }

    /// Fills in the environment and the defaults, for a `device` with `total` bytes.
    pub(crate) fn resolve(self, device: Option<u32>, total: u64) -> Result<Settings> {
        let choices = self.choices.validate()?;
        let shape = match self.buffer {
            Some(_) if choices.grows() || choices.fixed_size.is_some() => {
                return bad("choose one kind of heap: `buffer` cannot go with a size");
            }
            Some(buffer) => Shape::Buffer(buffer),
            None => choices.shape(total)?,
        };
        Ok(Settings {
            shape,
            stats: flag(choices.stats, "MEMSYS_STATS")?,
            checked: flag(choices.checked, "MEMSYS_CHECKED")?,
            timeout: choices.growth_timeout.map_or(DEFAULT_TIMEOUT, Duration::from_secs_f64),
            release_after: self.sharing.delay(device)?,
            headroom: self.sharing.headroom()?.map(|size| size.of(total)),
        })
    }
}

fn bad<T>(reason: &str) -> Result<T> {
    Err(Error::BadOptions(reason.into()))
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
            working: initial.unwrap_or(WORKING_SIZE.0.min(total / WORKING_SIZE.1).min(most)),
            limit: most,
            // A heap that cannot grow must not take the whole device unasked.
            if_fixed: limit.map(|_| most).or(initial).unwrap_or(total / 16),
        }),
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("choices", &self.choices)
            .field("sharing", &self.sharing)
            .field("buffer", &self.buffer.as_ref().map(|buffer| buffer.device_range()))
            .finish()
    }
}

/// [`Options`] with nothing left open.
pub(crate) struct Settings {
    pub(crate) shape: Shape,
    pub(crate) stats: bool,
    pub(crate) checked: bool,
    pub(crate) timeout: Duration,
    pub(crate) release_after: Delay,
    pub(crate) headroom: Option<u64>,
}

pub(crate) enum Shape {
    Growing { initial: u64, working: u64, limit: u64, if_fixed: u64 },
    Fixed(u64),
    Buffer(Box<dyn HeapBuffer>),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_size_has_two_names() {
        let old = Options::new().initial(1).limit(2).fixed(3);
        assert_eq!(old.choices, Options::new().initial_size(1).max_size(2).fixed_size(3).choices);
    }

    #[test]
    fn a_later_kind_of_heap_displaces_an_earlier_one() {
        let growing = Options::new().initial_size(1).max_size(2).checked(true).choices;
        let fixed = Options::new().fixed_size(3).choices.or(growing);
        assert_eq!(fixed, Options::new().fixed_size(3).checked(true).choices);
        let again = Options::new().max_size(4).choices.or(fixed);
        assert_eq!(again, Options::new().max_size(4).checked(true).choices);
    }

    #[test]
    fn a_timeout_out_of_range_is_named() {
        for seconds in [0.0, -1.0, 3601.0, f64::NAN] {
            let choices = Choices { growth_timeout: Some(seconds), ..Choices::default() };
            let message = choices.validate().unwrap_err().to_string();
            assert!(message.starts_with(&format!("growth_timeout is {seconds},")), "{message}");
        }
    }
}
