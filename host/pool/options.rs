use std::time::Duration;

use super::{Error, Result};
use crate::settings::{Delay, Size, flag, size};
use crate::share::Choices;

/// How to make a [`Pool`](super::Pool). What is not set here comes from the environment.
#[derive(Clone, Debug, Default)]
pub struct Options {
    initial_size: Option<Size>,
    max_size: Option<Size>,
    stats: Option<bool>,
    nvtx: Option<bool>,
    release_after: Option<Delay>,
}

/// [`Options`] with nothing left open.
pub(crate) struct Settings {
    pub initial: u64,
    pub limit: u64,
    pub stats: bool,
    pub nvtx: bool,
    pub release_after: Delay,
}

impl Options {
    /// An empty pool that may grow to the device's memory, with stats and NVTX off.
    pub fn new() -> Self {
        Self::default()
    }

    /// The memory to take at once (`MEMSYS_POOL_SIZE`).
    pub fn initial_size(self, size: impl Into<Size>) -> Self {
        Self { initial_size: Some(size.into()), ..self }
    }

    /// The most memory to hold (`MEMSYS_POOL_MAX_SIZE`). It is rounded up to the unit in which the
    /// device gives memory, and is never above the device's memory.
    pub fn max_size(self, size: impl Into<Size>) -> Self {
        Self { max_size: Some(size.into()), ..self }
    }

    /// Whether to start with stats on (`MEMSYS_STATS`).
    pub fn stats(self, on: bool) -> Self {
        Self { stats: Some(on), ..self }
    }

    /// Whether to start with NVTX annotations on (`MEMSYS_NVTX`).
    pub fn nvtx(self, on: bool) -> Self {
        Self { nvtx: Some(on), ..self }
    }

    /// How long memory stays idle before the pool gives it back unasked, or `None` for never. On
    /// CUDA it is `MEMSYS_RELEASE_AFTER`, or 2 seconds, and elsewhere never.
    pub fn release_after(self, delay: impl Into<Option<Duration>>) -> Self {
        Self { release_after: Some(Delay(delay.into())), ..self }
    }

    pub(crate) fn resolve(
        self,
        device: Option<u32>,
        total: u64,
        granularity: u64,
    ) -> Result<Settings> {
        let bytes = |chosen, name| size(chosen, name).map(|size| size.map(|size| size.of(total)));
        let initial = bytes(self.initial_size, "MEMSYS_POOL_SIZE")?.unwrap_or(0);
        let limit = bytes(self.max_size, "MEMSYS_POOL_MAX_SIZE")?.unwrap_or(total).min(total);
        if limit == 0 || initial > limit {
            return Err(Error::BadSizes { initial_bytes: initial, limit_bytes: limit });
        }
        Ok(Settings {
            initial: initial.next_multiple_of(granularity),
            limit: limit.next_multiple_of(granularity),
            stats: flag(self.stats, "MEMSYS_STATS")?,
            nvtx: flag(self.nvtx, "MEMSYS_NVTX")?,
            release_after: Choices { release_after: self.release_after, headroom: None }
                .delay(device)?,
        })
    }
}
