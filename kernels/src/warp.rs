//! Lanes that arrive together and act as one.
//!
//! Every collective names all the lanes that arrived, never one group's: the hardware serves
//! different masks one after another. So all of them must make the same calls, and a lane waits
//! only for the bounded work of lanes in its own warp.

use crate::sys;

/// The lanes that arrived together with the same key.
#[derive(Clone, Copy)]
pub(crate) struct Group {
    /// Every lane that arrived, whatever its key.
    lanes: u32,
    peers: u32,
}

impl Group {
    #[inline(always)]
    pub(crate) fn by(key: u32) -> Self {
        let lanes = sys::active();
        Self { lanes, peers: sys::matching(lanes, key) }
    }

    /// Every lane that arrived.
    #[inline(always)]
    pub(crate) fn all() -> Self {
        let lanes = sys::active();
        Self { lanes, peers: lanes }
    }

    /// Every lane that arrived if they all pass the same value, and else this lane alone.
    #[inline(always)]
    pub(crate) fn if_unanimous(value: u64) -> Self {
        let lanes = sys::active();
        Self { lanes, peers: if sys::unanimous(lanes, value) { lanes } else { 1 << sys::lane() } }
    }

    #[inline(always)]
    pub(crate) fn len(self) -> u32 {
        self.peers.count_ones()
    }

    /// How many of the group come before this lane.
    #[inline(always)]
    pub(crate) fn rank(self) -> u32 {
        (self.peers & sys::lower_lanes()).count_ones()
    }

    #[inline(always)]
    pub(crate) fn leads(self) -> bool {
        self.peers & sys::lower_lanes() == 0
    }

    /// The leader's `value`.
    #[inline(always)]
    pub(crate) fn share(self, value: u32) -> u32 {
        sys::shuffle(self.lanes, value, self.peers.trailing_zeros())
    }

    /// The `value` of the peer before this lane. The leader gets an unspecified one.
    #[inline(always)]
    pub(crate) fn previous(self, value: u32) -> u32 {
        let lower = self.peers & sys::lower_lanes();
        sys::shuffle(self.lanes, value, (lower | 1).ilog2())
    }

    /// Cuts the group into runs of consecutive peers, and returns this lane's. The leader and
    /// every lane that says `starts` begin one.
    #[inline(always)]
    pub(crate) fn cut(self, starts: bool) -> Self {
        let firsts = sys::ballot(self.lanes, starts | self.leads()) & self.peers;
        let through_me = sys::lower_lanes() << 1 | 1;
        let first = (firsts & through_me | 1).ilog2();
        let later = firsts & !through_me;
        let before_next = later.wrapping_sub(1) & !later;
        Self { lanes: self.lanes, peers: self.peers & before_next & u32::MAX << first }
    }

    /// How many of the group say yes.
    #[inline(always)]
    pub(crate) fn count(self, yes: bool) -> u32 {
        (sys::ballot(self.lanes, yes) & self.peers).count_ones()
    }

    /// The sum of `value`, which is below `1 << bits`, over the group.
    #[inline(always)]
    pub(crate) fn sum(self, value: u32, bits: u32) -> u32 {
        if sys::unanimous(self.lanes, value.into()) {
            return value * self.len();
        }
        (0..bits).map(|bit| self.count(value >> bit & 1 != 0) << bit).sum()
    }

    /// Orders memory among the lanes, so that a leader's acquire or release serves its group.
    #[inline(always)]
    pub(crate) fn meet(self) {
        sys::meet(self.lanes);
    }
}
