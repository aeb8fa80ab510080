use memsys_settings::{Size, flag, size};

use crate::{Error, Result};

/// How to make a [`Pool`](crate::Pool). What is not set here comes from the environment.
#[derive(Clone, Debug, Default)]
pub struct Options {
    initial_size: Option<Size>,
    max_size: Option<Size>,
    stats: Option<bool>,
    nvtx: Option<bool>,
}

/// [`Options`] with nothing left open.
pub(crate) struct Settings {
    pub initial: u64,
    pub limit: u64,
    pub stats: bool,
    pub nvtx: bool,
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

    pub(crate) fn settle(self, total: u64, granularity: u64) -> Result<Settings> {
        let bytes = |given: Option<Size>, name| -> Result<_> {
            let size = if given.is_some() { given } else { size(name)? };
            Ok(size.map(|size| size.of(total)))
        };
        let switch = |given: Option<bool>, name| -> Result<_> {
            Ok(if given.is_some() { given } else { flag(name)? } == Some(true))
        };
        let initial = bytes(self.initial_size, "MEMSYS_POOL_SIZE")?.unwrap_or(0);
        let limit = bytes(self.max_size, "MEMSYS_POOL_MAX_SIZE")?.unwrap_or(total).min(total);
        if limit == 0 || initial > limit {
            return Err(Error::BadSizes { initial_bytes: initial, limit_bytes: limit });
        }
        Ok(Settings {
            initial: initial.next_multiple_of(granularity),
            limit: limit.next_multiple_of(granularity),
            stats: switch(self.stats, "MEMSYS_STATS")?,
            nvtx: switch(self.nvtx, "MEMSYS_NVTX")?,
        })
    }
}
