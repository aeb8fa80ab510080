//! The settings of sharing, and their defaults.

use std::time::Duration;

use crate::settings::{BadSetting, Delay, Size, delay, size};

/// How long memory stays idle before a heap or a pool on a GPU gives it back, unless that is set.
const DEFAULT_DELAY: Delay = Delay(Some(Duration::from_secs(2)));

/// What a program has said. What it leaves open comes from the environment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Choices {
    /// How long memory may stay idle.
    pub release_after: Option<Delay>,
    /// The free memory under which a launch first asks for more.
    pub headroom: Option<Size>,
}

impl Choices {
    /// The delay of a holder on `device`. The variable and the default are for CUDA alone.
    pub(crate) fn delay(self, device: Option<u32>) -> Result<Delay, BadSetting> {
        Ok(match device {
            Some(_) => delay(self.release_after, "MEMSYS_RELEASE_AFTER")?.unwrap_or(DEFAULT_DELAY),
            None => self.release_after.unwrap_or(Delay(None)),
        })
    }

    pub(crate) fn headroom(self) -> Result<Option<Size>, BadSetting> {
        size(self.headroom, "MEMSYS_HEADROOM")
    }
}
