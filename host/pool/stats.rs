use std::fmt;

use serde::{Deserialize, Serialize};

use crate::settings::Bytes;

/// What a pool has done while stats were on. Empty buffers and failed requests do not count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    /// Buffers allocated.
    pub alloc: u64,
    /// Buffers freed.
    pub free: u64,
    /// The requested size of all live buffers, those from before stats were on included.
    pub live_bytes: u64,
    /// The most that `live_bytes` has been.
    pub peak_bytes: u64,
}

impl Stats {
    pub(crate) fn count_alloc(&mut self, bytes: u64) {
        self.alloc += 1;
        self.set_live(self.live_bytes + bytes);
    }

    pub(crate) fn count_free(&mut self, bytes: u64) {
        self.free += 1;
        self.live_bytes -= bytes;
    }

    pub(crate) fn set_live(&mut self, bytes: u64) {
        self.live_bytes = bytes;
        self.peak_bytes = self.peak_bytes.max(bytes);
    }

    pub(crate) fn reset(&mut self) {
        *self = Self { alloc: 0, free: 0, peak_bytes: self.live_bytes, ..*self };
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { alloc, free, live_bytes, peak_bytes } = *self;
        let [live, peak] = [live_bytes, peak_bytes].map(Bytes);
        write!(f, "alloc {alloc}, free {free}, live {live}, peak {peak}")
    }
}

/// A pool's memory at one moment.
///
/// `mapped_bytes - free_bytes - live_bytes` is the padding and the red zones of live buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The memory taken from the device.
    pub mapped_bytes: u64,
    /// The part of it that no buffer holds.
    pub free_bytes: u64,
    /// The requested size of all live buffers.
    pub live_bytes: u64,
    /// How many buffers are live, not counting empty ones.
    pub live_buffers: u64,
    /// [`Stats::peak_bytes`], if stats are on.
    pub peak_bytes: Option<u64>,
    /// The most that `mapped_bytes` can be.
    pub limit_bytes: u64,
    /// The longest free block, once the blocks of all streams are joined.
    pub largest_free_bytes: u64,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [live, mapped, limit, free] =
            [self.live_bytes, self.mapped_bytes, self.limit_bytes, self.largest_free_bytes]
                .map(Bytes);
        let buffers = if self.live_buffers == 1 { "buffer" } else { "buffers" };
        write!(f, "{live} live in {} {buffers}, {mapped} mapped, ", self.live_buffers)?;
        write!(f, "limit {limit}, largest free block {free}")?;
        self.peak_bytes.map_or(Ok(()), |peak| write!(f, ", peak {}", Bytes(peak)))
    }
}
