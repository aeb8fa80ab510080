/// What a pool has done while stats were on. Empty buffers and failed requests do not count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

/// A pool's memory at one moment.
///
/// `mapped_bytes - free_bytes - live_bytes` is the padding and the red zones of live buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
